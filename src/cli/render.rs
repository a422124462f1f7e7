//! `gaxdeck render`.

use std::path::PathBuf;

use super::save::{self, Named, SaveArgs};
use crate::album::{self, NameTemplate};
use crate::app::open::Album;
use crate::args::input::{Input, SongChoice};
use crate::args::outcome::{Failure, Outcome};
use crate::args::print;
use crate::args::sound::SoundArgs;
use crate::game::{Game, SongOrder, Track};
use crate::render::{Ending, MixerKind, RenderOptions};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    song: SongChoice,
    /// Every song, into a folder, with a playlist
    #[arg(short, long, conflicts_with = "SongChoice")]
    all: bool,
    /// The file to write, the folder for several, or - for standard output
    #[arg(short, long, value_name = "PATH")]
    output: PathBuf,
    /// File names, from {track}, {number}, {game_number}, {title}, {artist}, {game} and {address} [default: "{track} {title}"]
    #[arg(long, value_name = "TEMPLATE")]
    name: Option<NameTemplate>,
    /// The order of the album, for its names, tags and playlist
    #[arg(
        long,
        value_name = "ORDER",
        default_value = "album",
        requires = "all",
        conflicts_with = "SongChoice"
    )]
    sort: SongOrder,
    #[command(flatten)]
    save: SaveArgs,
    /// One pass that loops without a seam, with loop points for samplers and game engines
    #[arg(long, conflicts_with_all = ["loops", "stop_at_end", "fade", "length", "frames", "start", "fade_in"])]
    loop_points: bool,
    #[command(flatten)]
    sound: SoundArgs,
}

pub(crate) fn run(args: Args) -> Outcome {
    let mut options = args.sound.options()?;
    if args.loop_points {
        options.ending = Ending::LoopPoints;
    }
    if args.all {
        save::require_folder(&args.output)?;
        args.input.each_album(|album| args.render_album(album, &options))
    } else {
        args.render_chosen(&args.input.open_without_all()?, &options)
    }
}

impl Args {
    fn named(&self, game: &Game, track: &Track, options: &RenderOptions) -> Outcome<Named> {
        let mut recording = album::recording(game, track, options);
        let is_raw = self.save.is_raw(&self.output);
        if is_raw {
            // The driver knows nothing of a minigsf's tags.
            let RenderOptions { mixer, cartridge, .. } = recording.options;
            recording.options = RenderOptions { mixer, cartridge, ..options.clone() };
        }
        let driver_stops = is_raw || recording.options.mixer == MixerKind::Cartridge;
        if driver_stops && options.ending == Ending::Stop && options.loops > 1 {
            return Err(Failure::Usage(
                "in s8 and with the cartridge's mixer the driver can stop only after its first \
                 pass: leave out --loops or --stop-at-end"
                    .into(),
            ));
        }
        self.sound.mixer.override_params(&mut recording.cue.setup.params);
        Ok(Named { name: self.name.clone().unwrap_or_default().fill(game, track), recording })
    }

    fn render_chosen(&self, game: &Game, options: &RenderOptions) -> Outcome {
        if game.tracks().is_empty() {
            return Err(game.no_songs().into());
        }
        let chosen = self.song.tracks(game)?;
        self.sound.mixer.warn_if_trimmed(game, options);
        let track = match chosen[..] {
            [] => game.default_track()?,
            [only] => only,
            _ => {
                let songs = chosen.iter().map(|track| self.named(game, track, options));
                return self.save.save_all(songs.collect::<Outcome<_>>()?, &self.output, None);
            }
        };
        self.sound.check_solo(track)?;
        self.save.save_one(self.named(game, track, options)?, &self.output)?;
        let count = game.album().len();
        if chosen.is_empty() && count > 1 {
            print::note(format_args!(
                "That was song {} of {count}, \"{}\". --song or --all chooses others.",
                track.number, track.title
            ));
        }
        Ok(())
    }

    fn render_album(&self, mut album: Album, options: &RenderOptions) -> Outcome {
        album.game.sort(self.sort);
        let game = &album.game;
        if game.tracks().is_empty() {
            if album.is_alone() {
                return Err(game.no_songs().into());
            }
            // Among many games, a file of effects is no failure.
            print::note(game.no_songs());
            return Ok(());
        }
        self.sound.mixer.warn_if_trimmed(game, options);
        let songs = game.album().into_iter().map(|track| self.named(game, track, options));
        let songs = songs.collect::<Outcome<_>>()?;
        self.save.save_all(songs, &album.folder_in(&self.output), Some(game.name()))
    }
}
