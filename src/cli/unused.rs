//! `gaxdeck unused`.

use std::path::PathBuf;

use super::fx::{TableChoice, numbering, print_filled};
use super::save::{self, SaveArgs};
use crate::Result;
use crate::app;
use crate::args::input::Input;
use crate::args::outcome::{Failure, Outcome};
use crate::args::print;
use crate::args::sound::MixerArgs;
use crate::unused::{HEADINGS, Unused};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Write each as a sound file in this folder, with a page and a table for a wiki
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Print one JSON object for each game
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    table: TableChoice,
    #[command(flatten)]
    mixer: MixerArgs,
    #[command(flatten)]
    save: SaveArgs,
}

pub(crate) fn run(args: Args) -> Outcome {
    if let Some(folder) = &args.output {
        save::require_folder(folder)?;
    }
    let options = args.mixer.options()?;
    let audio = args.save.audio_for_folder()?;
    if audio.stems {
        return Err(Failure::Usage(
            "the page plays one file for each, so --stems does not apply".into(),
        ));
    }
    args.input.each_album(|album| {
        let game = &album.game;
        let has_effects = !game.fx_banks().is_empty();
        let effects = if has_effects { Some(args.table.effects(game)?) } else { None };
        if let Some(effects) = &effects {
            print::note(numbering(effects));
        }
        let unused = Unused::of(game, effects.as_ref());
        if args.json {
            print::json(&unused.to_json())?;
        } else {
            print_text(&unused)?;
            if !album.is_alone() {
                print::line("")?;
            }
        }
        match &args.output {
            Some(output) if !unused.items.is_empty() => {
                let folder = album.folder_in(output);
                let adjust = |params: &mut _| args.mixer.override_params(params);
                let export = app::unused::export(&unused, &folder, &options, &audio, adjust);
                save::run(export, args.save.existing(), &folder)
            }
            _ => Ok(()),
        }
    })
}

fn print_text(unused: &Unused<'_>) -> Result<()> {
    print::line(format_args!("{}: {}", unused.game.name(), unused.summary()))?;
    for note in &unused.unknown {
        print::line(note)?;
    }
    if unused.items.is_empty() {
        return Ok(());
    }
    print::line("")?;
    print_filled(HEADINGS, &unused.items.iter().map(|item| unused.cells(item)).collect::<Vec<_>>())
}
