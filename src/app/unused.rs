//! A folder with a game's unused content: a sound file for each, a page, and a table for a wiki.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::export::{AudioOptions, Export, Job, Named};
use super::tables::{EffectRecorder, Numbering};
use crate::album;
use crate::engine::Params;
use crate::export::audio::Recording;
use crate::files;
use crate::fx::{Effects, GameNumber, Row};
use crate::game::Track;
use crate::gax::{BankNumber, FxBank, Order, Song};
use crate::render::{Ending, MixerKind, RenderOptions};
use crate::text::FileNames;
use crate::unused::{MIDDLE_C, SampleOf, Thing, Unused, is_plain_in_wikis};
use crate::wav;

const PAGE: &str = "index.html";
const WIKI_TABLE: &str = "table.wiki";

/// Samples are WAV files of the stored bytes, whatever `audio` says. `adjust` has the last word on
/// the driver's parameters.
pub(crate) fn export(
    unused: &Unused<'_>,
    folder: &Path,
    options: &RenderOptions,
    audio: &AudioOptions,
    adjust: impl Fn(&mut Params),
) -> Export {
    let mut names = FileNames::default();
    let mut files = Vec::new();
    let mut recordings = Vec::new();
    let mut jobs = Vec::new();
    for thing in unused.items.iter().map(|item| &item.thing) {
        let name = names.unique(&file_stem(unused, thing));
        if let Thing::Sample(sample) = thing {
            files.push(format!("{name}.wav"));
            jobs.push(sample_job(folder.join(format!("{name}.wav")), sample.clone()));
        } else if let Some(mut recording) = recording(unused, thing, options) {
            files.push(format!("{name}.{}", audio.format.extension()));
            adjust(&mut recording.cue.setup.params);
            recording.metadata.title = title(unused, thing);
            recording.metadata.album = unused.game.name().into();
            recording.metadata.track = None;
            recordings.push(Named { name, recording });
        }
    }
    jobs.push(text_job(folder.join(PAGE), unused.to_html(&files)));
    jobs.push(text_job(folder.join(WIKI_TABLE), unused.to_wiki(&files)));
    let mut export = Export::folder(recordings, folder, None, audio);
    export.add_jobs(jobs);
    export
}

fn title(unused: &Unused<'_>, thing: &Thing<'_>) -> String {
    match unused.name(thing) {
        Some(name) => format!("{} {name}", unused.label(thing)),
        None => unused.label(thing),
    }
}

/// A wiki keeps all games' files in one place, so the name starts with the game's.
fn file_stem(unused: &Unused<'_>, thing: &Thing<'_>) -> String {
    const MAX_GAME_CHARS: usize = 40;
    let game: String = unused.game.name().chars().take(MAX_GAME_CHARS).collect();
    let stem = format!("{game} - {}", title(unused, thing));
    stem.replace(|c| !is_plain_in_wikis(c), "_")
}

fn recording(unused: &Unused<'_>, thing: &Thing<'_>, options: &RenderOptions) -> Option<Recording> {
    match *thing {
        Thing::Song(track) => Some(album::recording(unused.game, track, options)),
        Thing::Effect(effect) => {
            let recorder = EffectRecorder {
                game: unused.game,
                effects: unused.effects?,
                numbering: Numbering::Bank,
                hold: Effects::USUAL_HOLD,
                options: options.clone(),
            };
            Some(recorder.recording(&Row::new(GameNumber(0), Some(effect))).recording)
        }
        Thing::Instrument { track, number } => Some(instrument_recording(track, number, options)),
        Thing::Pattern { track, offset } => Some(pattern_recording(track, offset, options)),
        Thing::Sample(_) => None,
    }
}

/// One note at middle C.
fn instrument_recording(track: &Track, number: u8, options: &RenderOptions) -> Recording {
    let mut instruments = Effects::new("", Arc::new(FxBank::of_instruments(&track.song)), None);
    instruments.params.mixing_rate = Some(track.mix_rate().nominal());
    let mut row = Row::new(GameNumber(0), Some(BankNumber(number)));
    row.note = Some(MIDDLE_C.pitch().0);
    Recording::new(instruments.cue(&row, Effects::USUAL_HOLD), own_mixer(options))
}

/// The pattern alone, once, at the speed with which every song starts.
fn pattern_recording(track: &Track, offset: u16, options: &RenderOptions) -> Recording {
    let channels = vec![vec![Order { pattern: offset, transpose: 0 }]];
    let mut setup = track.setup();
    setup.song = Some(Arc::new(Song { channels, loop_order: 0, ..Song::clone(&track.song) }));
    let mut options = own_mixer(options);
    options.loops = 1;
    options.ending = Ending::Stop;
    Recording::new(setup, options)
}

/// The cartridge's driver can only play what is in the cartridge.
fn own_mixer(options: &RenderOptions) -> RenderOptions {
    let mut options = options.clone();
    if options.mixer == MixerKind::Cartridge {
        options.mixer = MixerKind::Exact;
    }
    options
}

fn sample_job(path: PathBuf, of: SampleOf) -> Job {
    Job::new(path, move |path, overwrite| {
        files::write(path, &wav::mono(&of.bank.pcm(of.sample), of.rate, None), overwrite)?;
        Ok(Vec::new())
    })
}

fn text_job(path: PathBuf, text: String) -> Job {
    Job::new(path, move |path, overwrite| {
        files::write(path, text.as_bytes(), overwrite)?;
        Ok(Vec::new())
    })
}
