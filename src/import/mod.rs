//! Tracker modules as GAX songs: XM, MOD, S3M and IT.
//!
//! A module is first played without sound, which gives each note's pitch and level in every tick.
//! Rows then follow those as far as one command can, and instruments do the rest.
//!
//! ```no_run
//! use gaxdeck::files::Overwrite;
//! use gaxdeck::import::{Target, import};
//!
//! let imported = import(&std::fs::read("song.xm")?, "Song", &Target::default())?;
//! imported.project.save("song", Overwrite::Refuse)?;
//! # Ok::<(), gaxdeck::Error>(())
//! ```

mod arrange;
mod module;
mod play;
mod target;

pub use target::Target;

use std::sync::Arc;

use crate::engine::Setup;
use crate::error::{Error, Result};
use crate::gax::write::{self, Draft, Label, SongDraft, encode_title};
use crate::gax::{self, FxBank, Song};
use crate::losses::Losses;
use crate::project::{Loudness, Project};

/// The highest sample of an imported song. It leaves a little room, as rounding differs by version.
const PEAK: u8 = 124;
const MAX_VOLUME: u16 = 512;

/// A module as a project of one song.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Imported {
    /// The song and its bank.
    pub project: Project,
    /// What could not be carried over.
    pub losses: Vec<String>,
}

/// Converts the bytes of a module's file. `name` is the title of a module that has none.
pub fn import(bytes: &[u8], name: &str, target: &Target) -> Result<Imported> {
    import_from(bytes, 0, name, target)
}

/// As [`import`], for a module with several songs: the one that starts at `first_order`, from 0.
pub fn import_from(
    bytes: &[u8],
    first_order: usize,
    name: &str,
    target: &Target,
) -> Result<Imported> {
    let module = module::read(bytes)?;
    let mut losses = Losses::default();
    if module.is_cut_short {
        losses.state("the file is cut short, so its last sample lacks its end");
    }
    let played = play::perform(&module, first_order, &mut losses)?;
    if played.notes.is_empty() {
        return Err(Error::unsupported("the module plays no sample"));
    }
    let arranged = arrange::arrange(&module, &played, target, &mut losses)?;
    let song = SongDraft {
        bank: 0,
        title: storable(if module.title.is_empty() { name } else { &module.title }),
        artist: String::new(),
        score: arranged.score,
        settings: target.settings,
        jingles: Vec::new(),
    };
    let mut draft = Draft { banks: vec![arranged.bank], songs: vec![song], effects: Vec::new() };
    draft.adapt(None);
    draft.songs[0].settings.volume = loudest_volume(&draft, target)?;
    let project = Project::of_one_song(draft, arranged.remarks, target.is_for_a_game);
    Ok(Imported { project, losses: losses.into_list() })
}

/// In the characters that a song's title can have.
fn storable(title: &str) -> String {
    const MAX_CHARS: usize = 200;
    let mut stored = String::new();
    for c in title.chars().filter(|c| !c.is_control()).take(MAX_CHARS) {
        if encode_title(&c.to_string(), "").is_ok() {
            stored.push(c);
        } else {
            stored += deunicode::deunicode_char(c).unwrap_or("?");
        }
    }
    stored.chars().take(MAX_CHARS).collect::<String>().trim().into()
}

/// The highest volume at which the driver plays the song without clipping.
fn loudest_volume(draft: &Draft, target: &Target) -> Result<u16> {
    let image = write::cartridge(draft, &Label::default())?;
    let song = gax::scan(&image, None)?.songs.pop();
    let song = song.ok_or_else(|| Error::malformed("the converted song cannot be read"))?;
    let peak_at = |volume: u16| {
        let song = Arc::new(Song { volume, ..Song::clone(&song) });
        // In GAX 2 the voices for effects make the music louder.
        let effects = Arc::new(FxBank::of_instruments(&song));
        let mut setup = Setup::new(Some(song), Some(effects));
        setup.params = target.params.clone();
        Loudness::of(&setup, u64::MAX).map(|found| found.peak)
    };
    let mut volume = 48;
    let mut peak = peak_at(volume)?;
    if peak < PEAK {
        let scaled = u32::from(volume) * u32::from(PEAK) / u32::from(peak.max(1) + 1);
        volume = scaled.min(MAX_VOLUME.into()) as u16;
        peak = peak_at(volume)?;
    }
    while peak > PEAK && volume > 1 {
        volume -= (volume / 25).max(1);
        peak = peak_at(volume)?;
    }
    Ok(volume)
}
