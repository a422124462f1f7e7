//! The terminal workstation.
//!
//! [`input`] turns keys and clicks into [`actions`], which change the [`state`], which [`views`]
//! draw. [`events`] runs that loop, and [`jobs`] keeps slow work out of it.

mod actions;
mod events;
mod input;
mod jobs;
mod state;
mod terminal;
mod theme;
mod views;
mod widgets;

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::mpsc;

use crate::app::settings::Settings;
use crate::game::Game;
use crate::playback::{DeviceOptions, Output, Player};
use crate::{Error, files};

use self::jobs::Jobs;
use self::state::{App, Deck};
use self::terminal::Terminal;
use crate::args::device::DeviceArgs;
use crate::args::input::{OpenArgs, SongChoice};
use crate::args::outcome::{Failure, Outcome};
use crate::args::sound::SoundArgs;

#[derive(Debug, clap::Args)]
#[command(mut_args = |arg| {
    // The short help is for finding a command.
    let is_detail = arg.get_help_heading().is_some();
    arg.hide_short_help(is_detail)
})]
pub(crate) struct Args {
    /// ROMs, GSF sets, .gax files, archives or folders to open in the workstation [default: the built-in demo]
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
    let player = Player::new(&DeviceOptions::from(&args.device.over(Settings::load()?)))?;
    let (sender, receiver) = mpsc::channel();
    let deck = Deck::new(player, options, args.sound.mixer);
    let mut app = App::new(deck, args.how.options(), Jobs(sender.clone()));
    app.first_song = Some(args.song);
    app.open(if args.files.is_empty() { demos() } else { args.files });
    if !matches!(app.deck.output, Output::Device(_)) {
        app.tell_output();
    }
    let mut work = || {
        events::listen_for_signals(&sender)?;
        let mut terminal = Terminal::take(files::discard_unfinished)?;
        events::listen_for_input(&sender)?;
        events::run(&mut app, &mut terminal, &receiver)
    };
    let outcome = work();
    files::discard_unfinished();
    #[cfg(unix)]
    if let Ok(state::Request::Die(signal)) = outcome {
        signal_hook::low_level::emulate_default_handler(signal).map_err(Error::from)?;
    }
    outcome.map(drop).map_err(|error| Error::from(error).in_file("the terminal").into())
}

fn demos() -> Vec<PathBuf> {
    crate::project::DEMOS
        .iter()
        .map(|demo| format!("{}{}", Game::DEMO, demo.name()).into())
        .collect()
}
