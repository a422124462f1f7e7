//! `gaxdeck render`.

use std::path::PathBuf;

use super::save::{self, Named, SaveArgs};
use crate::album::{self, NameTemplate};
use crate::app::open::Album;
use crate::args::input::{Input, SongChoice};
use crate::args::outcome::Outcome;
use crate::args::print;
use crate::args::sound::SoundArgs;
use crate::game::{Game, SongOrder, Track};
use crate::render::{Ending, RenderOptions};
use crate::{Error, ErrorKind};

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
    #[arg(long, value_name = "ORDER", default_value = "album", requires = "all")]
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
        args.render_chosen(&args.input.open()?, &options)
    }
}

fn no_songs(game: &Game) -> Error {
    Error::new(ErrorKind::Request, "holds effects but no songs: see `gaxdeck fx`")
        .in_file(game.location())
}

impl Args {
    fn named(&self, game: &Game, track: &Track, options: &RenderOptions) -> Named {
        let mut recording = album::recording(game, track, options);
        if self.save.is_raw(&self.output) {
            // The driver knows nothing of a minigsf's tags.
            let RenderOptions { mixer, cartridge, .. } = recording.options;
            recording.options = RenderOptions { mixer, cartridge, ..options.clone() };
        }
        self.sound.mixer.override_params(&mut recording.cue.setup.params);
        Named { name: self.name.clone().unwrap_or_default().fill(game, track), recording }
    }

    fn render_chosen(&self, game: &Game, options: &RenderOptions) -> Outcome {
        let first = game.tracks().first().ok_or_else(|| no_songs(game))?;
        let chosen = self.song.tracks(game)?;
        self.sound.mixer.warn_if_trimmed(game, options);
        if chosen.len() > 1 {
            let songs = chosen.iter().map(|track| self.named(game, track, options));
            return self.save.save_all(songs.collect(), &self.output, None);
        }
        let track = chosen.first().copied().unwrap_or(first);
        self.save.save_one(self.named(game, track, options), &self.output)?;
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
                return Err(no_songs(game).into());
            }
            // Among many games, a file of effects is no failure.
            print::note(no_songs(game));
            return Ok(());
        }
        self.sound.mixer.warn_if_trimmed(game, options);
        let songs = game.album().into_iter().map(|track| self.named(game, track, options));
        self.save.save_all(songs.collect(), &album.folder_in(&self.output), Some(game.name()))
    }
}
