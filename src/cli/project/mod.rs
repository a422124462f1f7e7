//! `gaxdeck unpack`, `pack` and `demo`.

mod pack;

pub(crate) use pack::finish_patch;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::files::Overwrite;
use crate::project::{DEMOS, Project, save_demos};

use crate::args::input::{Input, print_warnings};
use crate::args::outcome::Outcome;
use crate::args::print::{self, counted};
use crate::error::Result;
use crate::game::{Game, OpenOptions};

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// Write a file's songs and effects as a folder of text and WAV files
    Unpack(UnpackArgs),
    /// Turn such a folder into a cartridge image or .gax file, or patch a copy of a ROM
    Pack(pack::Args),
    /// Write out the two built-in games, as cartridge images and as folders to edit
    Demo(DemoArgs),
}

#[derive(Debug, clap::Args)]
pub(crate) struct DemoArgs {
    /// The folder to write them into
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Replace files that exist
    #[arg(short, long)]
    force: bool,
}

#[derive(Debug, clap::Args)]
pub(crate) struct UnpackArgs {
    #[command(flatten)]
    input: Input,
    /// The folder to write
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Replace files that exist
    #[arg(short, long)]
    force: bool,
}

pub(crate) fn run(command: Command) -> Outcome {
    match command {
        Command::Unpack(args) => unpack(&args),
        Command::Pack(args) => pack::run(&args),
        Command::Demo(args) => demo(&args),
    }
}

fn demo(args: &DemoArgs) -> Outcome {
    save_demos(&args.folder, Overwrite::replace_if(args.force))?;
    for demo in DEMOS {
        let project = args.folder.join(demo.name());
        print::note(format_args!("Wrote {0}.gba and its project {0}", project.display()));
    }
    Ok(())
}

fn unpack(args: &UnpackArgs) -> Outcome {
    let game = args.input.open()?;
    let songs: Vec<_> = game.tracks().iter().map(|track| Arc::clone(&track.song)).collect();
    let project = Project::unpack(game.image(), &songs, game.fx_banks(), game.profile())
        .map_err(|error| error.in_file(game.location()))?;
    project.save(&args.output, Overwrite::replace_if(args.force))?;
    if game.is_trimmed() {
        print::warning("this rip is trimmed: its samples have holes where its songs never read");
    }
    project.warnings().iter().for_each(print::warning);
    print::note(format_args!("Wrote {} to {}", contents(&project), args.output.display()));
    Ok(())
}

/// Opens the game that a project is meant for.
fn open_rom(path: &Path, profile: Option<&Path>) -> Result<Game> {
    let options = OpenOptions { profile: profile.map(Into::into), ..OpenOptions::default() };
    Game::open(path, &options).inspect(print_warnings)
}

fn contents(project: &Project) -> String {
    format!(
        "{} and {}",
        counted(project.song_count(), "song"),
        counted(project.effect_count(), "effect")
    )
}
