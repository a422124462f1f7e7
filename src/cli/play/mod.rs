//! `gaxdeck play`, and the playing of any recordings with a status line.

mod status;

use std::time::Duration;

use crate::app::settings::Settings;
use crate::export::audio::Recording;
use crate::playback::{DeviceOptions, Output, Player};
use crate::render::Length;
use crate::{Error, ErrorKind, Result, album};

#[cfg(unix)]
pub(crate) use status::restore_terminal;

use super::render;
use crate::args::device::DeviceArgs;
use crate::args::input::{self, Input, SongChoice};
use crate::args::outcome::{Failure, Outcome};
use crate::args::print;
use crate::args::sound::SoundArgs;
use status::{Key, StatusLine};

/// Nothing here has to answer a key within a frame, so the buffer can be a safe one.
const BUFFER_MS: u32 = 200;
const REFRESH: Duration = Duration::from_millis(50);
/// Five seconds.
const SEEK_FRAMES: u64 = 300;

#[derive(Debug, clap::Args)]
#[command(
    after_help = "Keys: space pauses, n and p go to the next and previous song, left and right seek, q quits."
)]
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

impl DeviceArgs {
    fn open(&self) -> Result<Player> {
        let mut settings = self.over(Settings::load()?);
        settings.buffer_ms.get_or_insert(BUFFER_MS);
        let player = Player::new(&DeviceOptions::from(&settings))?;
        let Output::Missing(reason) = player.output() else { return Ok(player) };
        let advice = match settings.device {
            Some(_) => "`gaxdeck devices` lists them, and `gaxdeck render` writes a file instead",
            None => "`gaxdeck render` writes the sound to a file instead",
        };
        Err(Error::new(ErrorKind::Request, format!("{reason}; {advice}")))
    }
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
    let list = Playlist {
        recordings: &recordings.collect::<Vec<_>>(),
        goes_on: args.all || chosen.is_none(),
    };
    list.play(first.unwrap_or(0), &args.device)
}

/// Plays recordings one after another, from the one at index `first`. Their titles are shown.
pub(crate) fn play(recordings: &[Recording], first: usize, device: &DeviceArgs) -> Outcome {
    Playlist { recordings, goes_on: true }.play(first, device)
}

struct Playlist<'a> {
    recordings: &'a [Recording],
    /// Whether the next follows by itself, or only by a key.
    goes_on: bool,
}

impl Playlist<'_> {
    fn play(&self, first: usize, device: &DeviceArgs) -> Outcome {
        let mut player = device.open()?;
        let (mut next, mut any_failed) = (Some(first), false);
        while let Some((index, recording)) =
            next.and_then(|index| Some((index, self.recordings.get(index)?)))
        {
            let following = Some(index + 1).filter(|_| self.goes_on);
            let loaded = player.load(recording.cue.clone(), &recording.options, 0);
            let title = &recording.metadata.title;
            if input::failed(loaded.map_err(|error| error.in_file(title).into()))? {
                (next, any_failed) = (following, true);
                continue;
            }
            let count = self.recordings.len();
            let label =
                if count > 1 { format!("{}/{count}  {title}", index + 1) } else { title.clone() };
            next = match listen(&mut player, label)? {
                Some(Key::Next) => Some(index + 1),
                Some(Key::Previous) => Some(index.saturating_sub(1)),
                Some(_) => None,
                None => following,
            };
        }
        if any_failed { Err(Failure::Reported) } else { Ok(()) }
    }
}

/// Waits for the end of what is loaded, or for a key that leaves it.
fn listen(player: &mut Player, label: String) -> Outcome<Option<Key>> {
    let mut status = StatusLine::open(label);
    let mut paused = false;
    player.set_paused(false);
    loop {
        let silent = !matches!(player.output(), Output::Device(_));
        if silent && !status.takes_keys() {
            print::error("the sound device went away");
            return Err(Failure::Reported);
        }
        let Some(now) = player.now().filter(|now| !now.finished) else { return Ok(None) };
        status.draw(now, paused, silent);
        let frame = now.frame;
        match status.wait(REFRESH) {
            Some(Key::Pause) => {
                paused = !paused;
                player.set_paused(paused);
            }
            Some(Key::Back) => player.seek(frame.saturating_sub(SEEK_FRAMES)),
            Some(Key::Forward) => player.seek(frame + SEEK_FRAMES),
            Some(Key::Suspend) => status.suspend(),
            Some(leaving) => return Ok(Some(leaving)),
            None => {}
        }
    }
}
