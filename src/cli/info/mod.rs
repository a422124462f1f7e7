//! `gaxdeck info`.

mod json;
mod text;

use std::path::{Path, PathBuf};

use crate::ErrorKind;
use crate::engine::Timing;
use crate::game::{Game, Games, Track};

use crate::args::input::{self, OpenArgs, SongOrder};
use crate::args::outcome::{Failure, Outcome};
use crate::args::print;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// ROMs, GSFs, .gax files, archives or folders [default: the built-in demo]
    #[arg(value_name = "FILE", default_value = Game::DEMO, hide_default_value = true)]
    files: Vec<PathBuf>,
    /// Print one JSON object for each game
    #[arg(long)]
    json: bool,
    /// List every game's songs, even in a folder or archive of many games
    #[arg(short, long)]
    all: bool,
    /// Print one line for each game
    #[arg(long, conflicts_with_all = ["json", "all"])]
    summary: bool,
    /// The order of the songs
    #[arg(long, value_name = "ORDER", default_value = "number")]
    sort: SongOrder,
    #[command(flatten)]
    how: OpenArgs,
}

/// A song with its length.
struct Row<'a> {
    track: &'a Track,
    timing: Timing,
}

fn rows(game: &Game, order: SongOrder) -> Vec<Row<'_>> {
    order
        .tracks(game)
        .into_iter()
        .map(|track| Row { track, timing: Timing::of(&track.song) })
        .collect()
}

pub(crate) fn run(args: Args) -> Outcome {
    let mut lister = Lister { args: &args, last: None };
    let mut any_failure = false;
    for file in &args.files {
        any_failure |= input::failed(lister.file(file))?;
    }
    if any_failure { Err(Failure::Reported) } else { Ok(()) }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Full,
    Summary,
}

struct Lister<'a> {
    args: &'a Args,
    /// What was printed last.
    last: Option<Form>,
}

impl Lister<'_> {
    fn file(&mut self, file: &Path) -> Outcome {
        let Args { json, all, summary, sort, .. } = *self.args;
        let mut games: Games = Game::open_all(file, &self.args.how.options())?;
        if json {
            return input::each_game(games, |game| {
                Ok(print::json(&json::of(&game, &rows(&game, sort)))?)
            });
        }
        let is_collection = games.is_collection();
        let start: Vec<_> = games.by_ref().take(2).collect();
        let is_summary = summary || start.len() > 1 && !all;
        let games = start.into_iter().chain(games);
        if is_summary {
            return self.summary(games, is_collection.then_some(file));
        }
        input::each_game(games, |game| {
            self.begin(Form::Full)?;
            Ok(text::full(&game, &rows(&game, sort))?)
        })
    }

    /// A file without GAX data gets its line too. A damaged one is an error.
    fn summary(
        &mut self,
        games: impl Iterator<Item = crate::Result<Game>>,
        folder: Option<&Path>,
    ) -> Outcome {
        let (mut any_game, mut any_failure) = (false, false);
        for game in games {
            match game {
                Ok(game) => {
                    any_game = true;
                    self.begin(Form::Summary)?;
                    text::summary(&game, &rows(&game, SongOrder::Number))?;
                }
                Err(error) if error.kind() == ErrorKind::Unsupported && folder.is_some() => {
                    self.begin(Form::Summary)?;
                    text::summary_without_game(&error)?;
                }
                Err(error) => any_failure |= input::failed(Err(error.into()))?,
            }
        }
        match folder {
            _ if any_failure => Err(Failure::Reported),
            Some(folder) if !any_game => {
                Err(crate::Error::new(ErrorKind::Unsupported, "none of its files holds GAX data")
                    .in_file(folder)
                    .into())
            }
            _ => Ok(()),
        }
    }

    fn begin(&mut self, form: Form) -> crate::Result<()> {
        let last = self.last.replace(form);
        if form == Form::Summary && last == Some(form) {
            return Ok(());
        }
        if last.is_some() {
            print::line("")?;
        }
        if form == Form::Summary { text::summary_heading() } else { Ok(()) }
    }
}
