//! `gaxdeck play`, and the playing of any recordings with a status line.

mod jukebox;
mod keys;
mod line;
mod queue;

use std::sync::Arc;
use std::time::Duration;

use super::render;
use crate::album;
use crate::args::device::DeviceArgs;
use crate::args::input::{Input, SongChoice};
use crate::args::outcome::Outcome;
use crate::args::sound::SoundArgs;
use crate::export::audio::Recording;
use crate::render::Length;
use jukebox::Jukebox;
use queue::Maker;

#[derive(Debug, clap::Args)]
#[command(after_help = keys::HELP)]
pub(crate) struct Args {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    song: SongChoice,
    /// Go on with the following songs. Without a choice of song, all are played
    #[arg(short, long)]
    all: bool,
    /// Loop each song until a key is pressed
    #[arg(long, conflicts_with_all = ["loops", "stop_at_end", "length", "frames", "fade"])]
    repeat: bool,
    #[command(flatten)]
    device: DeviceArgs,
    #[command(flatten)]
    sound: SoundArgs,
}

pub(crate) fn run(args: Args) -> Outcome {
    let game = args.input.open()?;
    let chosen = args.song.chosen(&game)?;
    if game.tracks().is_empty() {
        return Err(render::no_songs(&game).into());
    }
    let options = args.sound.options()?;
    args.sound.mixer.warn_if_trimmed(&game, &options);
    let recordings = game.tracks().iter().map(|track| {
        let mut options = options.clone();
        if args.repeat && crate::engine::Timing::of(&track.song).loop_frame.is_some() {
            (options.length, options.start) = (Some(Length::LONGEST), Duration::ZERO);
        }
        let mut recording = album::recording(&game, track, &options);
        args.sound.mixer.override_params(&mut recording.cue.setup.params);
        recording
    });
    let first = chosen
        .and_then(|chosen| game.tracks().iter().position(|track| track.number == chosen.number));
    let mut jukebox = Jukebox::new(&args.device)?;
    jukebox.queue.extend(recordings.map(ready));
    jukebox.queue.go_to(first.unwrap_or(0));
    jukebox.goes_on = args.all || chosen.is_none();
    jukebox.play()
}

/// Plays recordings one after another, from the one at index `first`. Their titles are shown.
pub(crate) fn play(recordings: &[Recording], first: usize, device: &DeviceArgs) -> Outcome {
    let mut jukebox = Jukebox::new(device)?;
    jukebox.queue.extend(recordings.iter().cloned().map(ready));
    jukebox.queue.go_to(first);
    jukebox.play()
}

fn ready(recording: Recording) -> Maker {
    Arc::new(move || Ok(recording.clone()))
}
