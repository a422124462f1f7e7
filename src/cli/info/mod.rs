//! `gaxdeck info`.

mod json;
mod params;
mod text;

use std::iter;

use crate::app::open;
use crate::args::input::{Batch, Input};
use crate::args::outcome::Outcome;
use crate::args::print;
use crate::engine::Timing;
use crate::game::{Game, Item, SongOrder, Track, is_fault};
use crate::{Error, ErrorKind, Result};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    input: Input,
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
    #[arg(long, value_name = "ORDER", default_value = "album")]
    sort: SongOrder,
}

/// A song with its length.
struct Row<'a> {
    track: &'a Track,
    timing: Timing,
}

fn rows(tracks: Vec<&Track>) -> Vec<Row<'_>> {
    let listed = tracks.into_iter().filter(|track| !track.is_unlisted());
    listed.map(|track| Row { track, timing: Timing::of(&track.song) }).collect()
}

pub(crate) fn run(args: Args) -> Outcome {
    let mut games = open::games(args.input.files(), &args.input.how.options());
    let mut items = iter::from_fn(|| games.next_item()).peekable();
    let mut lister = Lister { args: &args, last: None, batch: Batch::default() };
    let mut last_collection = None;
    while let Some(Item { game, collection }) = items.next() {
        let is_one_of_many = collection.is_some()
            && (collection == last_collection
                || items.peek().is_some_and(|next| next.collection == collection));
        let form = if args.json {
            Form::Json
        } else if args.summary || is_one_of_many && !args.all {
            Form::Summary
        } else {
            Form::Full
        };
        lister.list(game, form, collection.is_some())?;
        last_collection = collection;
    }
    if let (Some(folder), Some(Form::Summary)) = (last_collection, lister.last)
        && lister.batch.is_empty()
    {
        let error = Error::new(ErrorKind::NoGaxData, "none of its files could be played");
        return Err(error.in_file(folder).into());
    }
    lister.batch.outcome()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Json,
    Full,
    Summary,
}

struct Lister<'a> {
    args: &'a Args,
    /// What was printed last.
    last: Option<Form>,
    batch: Batch,
}

impl Lister<'_> {
    /// A file in a folder gets its line even without GAX data. A damaged one is an error.
    fn list(&mut self, game: Result<Game>, form: Form, was_found: bool) -> Outcome {
        match game {
            Ok(game) => {
                if form != Form::Summary {
                    self.batch.warn_of(&game);
                }
                let printed = self.print(&game, form);
                self.batch.did(printed.map_err(Into::into))
            }
            Err(error) if is_fault(&error) => self.batch.fail(error),
            Err(error) if form == Form::Summary && was_found => {
                self.begin(form)?;
                Ok(text::summary_without_game(&error)?)
            }
            Err(error) => {
                print::failure(&error);
                Ok(())
            }
        }
    }

    fn print(&mut self, game: &Game, form: Form) -> Result<()> {
        self.begin(form)?;
        match form {
            Form::Json => print::json(&json::of(game, &rows(self.args.sort.tracks(game)))),
            Form::Full => text::full(game, &rows(self.args.sort.tracks(game))),
            Form::Summary => text::summary(game, &rows(game.album())),
        }
    }

    fn begin(&mut self, form: Form) -> Result<()> {
        let last = self.last.replace(form);
        if form == Form::Json || form == Form::Summary && last == Some(form) {
            return Ok(());
        }
        if last.is_some() {
            print::line("")?;
        }
        if form == Form::Summary { text::summary_heading() } else { Ok(()) }
    }
}
