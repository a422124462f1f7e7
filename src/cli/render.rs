//! `gaxdeck render`.

use std::path::{Path, PathBuf};

use crate::album::{self, NameTemplate};
use crate::game::{Game, Track};
use crate::render::{Ending, RenderOptions};
use crate::text::FileNames;
use crate::{Error, ErrorKind};

use super::save::{Named, SaveArgs};
use crate::args::input::{self, Input, SongChoice, SongOrder};
use crate::args::outcome::Outcome;
use crate::args::print;
use crate::args::sound::SoundArgs;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    song: SongChoice,
    /// Every song, into a folder, with a playlist
    #[arg(short, long, conflicts_with = "SongChoice")]
    all: bool,
    /// The file to write, a folder, or - for standard output
    #[arg(short, long, value_name = "PATH")]
    output: PathBuf,
    /// File names, from {number}, {game_number}, {title}, {artist}, {game} and {address} [default: "{number} {title}"]
    #[arg(long, value_name = "TEMPLATE")]
    name: Option<NameTemplate>,
    /// The order of the playlist and of the track numbers in the tags
    #[arg(long, value_name = "ORDER", default_value = "number", requires = "all")]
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
    if !args.all {
        return args.render_one(&args.input.open()?, &options);
    }
    let games = args.input.open_all()?;
    let is_collection = games.is_collection();
    let mut games = games.peekable();
    let first = games.next();
    // An archive of one game is that game.
    let a_folder_each = is_collection && (games.peek().is_some() || args.input.file.is_dir());
    let mut folders = FileNames::default();
    input::each_game(first.into_iter().chain(games), |game| {
        let mut folder = args.output.clone();
        if a_folder_each {
            folder.push(
                folders.unique(&game.location().file_stem().unwrap_or_default().to_string_lossy()),
            );
        }
        args.render_all(&game, &options, &folder)
    })
}

pub(crate) fn no_songs(game: &Game) -> Error {
    Error::new(ErrorKind::Request, "holds effects but no songs: see `gaxdeck fx`")
        .in_file(game.location())
}

impl Args {
    fn named(&self, game: &Game, track: &Track, options: &RenderOptions) -> Named {
        let mut recording = album::recording(game, track, options);
        if self.save.is_raw(&self.output) {
            // The driver knows nothing of a minigsf's tags.
            recording.options.clone_from(options);
        }
        self.sound.mixer.override_params(&mut recording.cue.setup.params);
        Named { name: self.name.clone().unwrap_or_default().fill(game, track), recording }
    }

    fn render_one(&self, game: &Game, options: &RenderOptions) -> Outcome {
        let chosen = self.song.chosen(game)?;
        let track = chosen.or(game.tracks().first()).ok_or_else(|| no_songs(game))?;
        self.sound.mixer.warn_if_trimmed(game, options);
        self.save.save_one(self.named(game, track, options), &self.output)?;
        if chosen.is_none() && game.tracks().len() > 1 {
            let count = game.tracks().len();
            print::note(format_args!(
                "That was song 1 of {count}, \"{}\". --song or --all chooses others.",
                track.title
            ));
        }
        Ok(())
    }

    fn render_all(&self, game: &Game, options: &RenderOptions, folder: &Path) -> Outcome {
        if game.tracks().is_empty() {
            if folder == self.output {
                return Err(no_songs(game).into());
            }
            // Among many games, a file of effects is no failure.
            print::note(no_songs(game));
            return Ok(());
        }
        self.sound.mixer.warn_if_trimmed(game, options);
        let songs = (1..).zip(self.sort.tracks(game)).map(|(place, track)| {
            let mut named = self.named(game, track, options);
            named.recording.metadata.track = Some(place);
            named
        });
        self.save.save_all(songs.collect(), folder, Some(game.name()))
    }
}
