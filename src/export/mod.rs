//! Music for other tools: MIDI with a SoundFont, XM modules, samples, and [`audio`] files.
//!
//! Songs are not translated from their patterns. The engine plays them, and what its voices do is
//! written down.
//!
//! ```
//! use gaxdeck::game::{Game, OpenOptions};
//!
//! let game = Game::open(Game::DEMO, &OpenOptions::default())?;
//! let module = gaxdeck::export::xm(&game, &game.tracks()[0])?;
//! assert!(module.bytes.starts_with(b"Extended Module: "));
//! for loss in &module.losses {
//!     println!("{loss}");
//! }
//! # Ok::<(), gaxdeck::Error>(())
//! ```

pub mod audio;
mod losses;
mod midi;
mod patch;
mod performance;
mod samples;
mod soundfont;
mod xm;

pub use midi::midi;
pub use samples::{SampleSet, samples};
pub use soundfont::soundfont;
pub use xm::xm;

/// A finished file.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Exported {
    /// Its contents.
    pub bytes: Vec<u8>,
    /// What the format could not carry over, as statements for people to read.
    pub losses: Vec<String>,
}

/// `text` in a field of `N` bytes, padded with zeros. Tracker and SoundFont names are ASCII.
fn ascii_field<const N: usize>(text: &str) -> [u8; N] {
    let mut field = [0; N];
    for (byte, c) in field.iter_mut().zip(text.chars()) {
        *byte = if (' '..='~').contains(&c) { c as u8 } else { b'?' };
    }
    field
}
