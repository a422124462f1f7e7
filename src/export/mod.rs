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
pub(crate) mod gsf;
mod midi;
mod patch;
mod piece;
mod samples;
mod soundfont;
mod transcript;
mod xm;

pub use midi::{Metre, MidiOptions, midi};
pub use piece::{Origin, Piece, Soundtrack};
pub(crate) use samples::samples_of;
pub use samples::{SampleSet, samples};
pub use soundfont::soundfont;
pub(crate) use soundfont::soundfont_of;
pub use xm::{XmOptions, xm};

/// A finished file.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Exported {
    /// Its contents.
    pub bytes: Vec<u8>,
    /// What the format could not carry over, as statements for people to read.
    pub losses: Vec<String>,
}

/// `text` in the nearest ASCII letters, since trackers and SoundFonts have no others.
fn ascii(text: &str) -> String {
    let printable = |c: char| if c.is_ascii_control() { ' ' } else { c };
    deunicode::deunicode_with_tofu(text, "?").chars().map(printable).collect()
}

/// [`ascii`] text in a field of `N` bytes, padded with zeros.
fn ascii_field<const N: usize>(text: &str) -> [u8; N] {
    let mut field = [0; N];
    for (place, byte) in field.iter_mut().zip(ascii(text).bytes()) {
        *place = byte;
    }
    field
}
