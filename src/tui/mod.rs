//! The terminal workstation.
//!
//! [`shell`] holds the state of the whole and turns keys into actions. Each view has a folder with
//! its state, its keys and its drawing. [`games`] and [`deck`] hold what the views share: the
//! library's games, and what plays.

mod compare;
mod deck;
mod dialogs;
mod effects;
mod games;
mod instruments;
mod library;
mod player;
mod shell;
mod uses;
mod widgets;

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::mpsc;

use self::deck::Deck;
use self::games::{Contents, Games, Wish};
use self::shell::{App, Jobs, events};
use crate::app::library::Library;
use crate::app::settings::Settings;
use crate::args::device::DeviceArgs;
use crate::args::input::{OpenArgs, SongChoice};
use crate::args::outcome::{Failure, Outcome};
use crate::args::sound::SoundArgs;
use crate::playback::Player;
use crate::{Error, files};

#[derive(Debug, clap::Args)]
#[command(mut_args = |arg| {
    // The short help is for finding a command.
    let is_detail = arg.get_help_heading().is_some();
    arg.hide_short_help(is_detail)
})]
pub(crate) struct Args {
    /// ROMs, GSF sets, .gax files, archives, playlists or folders to add to the library and show [default: the library, or the demos]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    song: SongChoice,
    #[command(flatten)]
    how: OpenArgs,
    #[command(flatten)]
    sound: SoundArgs,
    #[command(flatten)]
    device: DeviceArgs,
}

pub(crate) fn run(args: Args) -> Outcome {
    if !io::stdout().is_terminal() {
        return Err(Failure::Usage(
            "the workstation needs a terminal; use `gaxdeck info FILE` to list songs, `gaxdeck play FILE` \
             to hear them, or `gaxdeck render FILE -o PATH` to write audio"
                .into(),
        ));
    }
    let options = args.sound.options()?;
    let player = Player::new(&args.device.options(&Settings::load()?))?;
    let (library, notes) = Library::open()?;
    let listening = library.listening()?;
    let listened: Vec<_> = listening.queue.iter().copied().chain(listening.song).collect();
    let contents = Contents::read(&library, &listened)?;

    let (sender, receiver) = mpsc::channel();
    let deck = Deck::new(player, options, args.sound.mixer);
    let mut app = App::new(Games::new(library, contents), deck, Jobs::new(sender.clone())?);
    for note in notes {
        app.messages.warning(note);
    }
    app.start_up(Wish { paths: args.files, options: args.how.options(), songs: Some(args.song) });
    app.restore_listening(listening);
    app.settle();

    let outcome = events::run(app, sender, &receiver);
    files::discard_unfinished();
    Ok(outcome.map_err(|error| Error::from(error).in_file("the terminal"))?)
}
