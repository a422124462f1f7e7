//! `gaxdeck play`, and the playing of any recordings with a status line.

mod jukebox;
mod keys;
mod line;
mod queue;
mod songs;

use std::thread;

use crate::Error;
use crate::args::device::DeviceArgs;
use crate::args::input::{Input, SongChoice};
use crate::args::outcome::Outcome;
use crate::args::sound::SoundArgs;
use crate::export::audio::Recording;
use jukebox::{Event, Jukebox, Start};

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
    /// Play the songs of all the files in a random order
    #[arg(long)]
    shuffle: bool,
    /// Loop each song until a key is pressed
    #[arg(long, conflicts_with_all = ["loops", "stop_at_end", "length", "frames", "fade"])]
    repeat: bool,
    #[command(flatten)]
    device: DeviceArgs,
    #[command(flatten)]
    sound: SoundArgs,
}

pub(crate) fn run(args: Args) -> Outcome {
    let options = args.sound.options()?;
    let jukebox = Jukebox::new(&args.device, args.shuffle)?;
    let events = jukebox.sender();
    // A large collection is read while its first songs play.
    thread::Builder::new()
        .name("files".into())
        .spawn(move || songs::find(&args, &options, &events))
        .map_err(|error| Error::from(error).during("starting a thread to read the files"))?;
    jukebox.play()
}

/// Plays recordings one after another, from the one at index `first`. Their titles are shown.
pub(crate) fn play(recordings: &[Recording], first: usize, device: &DeviceArgs) -> Outcome {
    let jukebox = Jukebox::new(device, false)?;
    let makers = recordings.iter().cloned().map(queue::ready).collect();
    for event in [Event::Found(makers, Start::From(first)), Event::AllFound(Ok(()))] {
        // The jukebox holds the other end.
        let _ = jukebox.sender().send(event);
    }
    jukebox.play()
}
