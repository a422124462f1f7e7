//! `gaxdeck speech`.

use super::input::Input;
use super::outcome::Outcome;
use super::print;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    input: Input,
}

pub(crate) fn run(args: Args) -> Outcome {
    let game = args.input.open()?;
    for track in game.tracks() {
        print::line(format_args!(
            "{} {} {} {}",
            track.number, track.song.address, track.song.driver, track.title
        ))?;
    }
    for bank in game.fx_banks() {
        print::line(format_args!("fx {} {}", bank.address, bank.effects().count()))?;
    }
    Ok(())
}
