//! `gaxdeck import`, `unpack`, `pack` and `demo`.

mod import;
mod pack;
mod patch;

pub(crate) use patch::{IntoArgs, finish_patch};

use std::path::PathBuf;
use std::sync::Arc;

use crate::app::kinds;
use crate::args::input::{Input, SongChoice};
use crate::args::outcome::Outcome;
use crate::args::print::{self, counted};
use crate::error::Result;
use crate::files::Overwrite;
use crate::game::{Game, Track};
use crate::project::{DEMO_MODULE_NAME, DEMOS, Project, save_demos};

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// Turn an XM, MOD, S3M or IT module into a song of a new or existing project
    Import(import::Args),
    /// Write a file's songs and effects as a project: a folder of text and WAV files
    Unpack(UnpackArgs),
    /// Turn a project into a cartridge image or .gax file, or patch a game with it
    Pack(pack::Args),
    /// Write out the two built-in games, as cartridge images and as projects, and a module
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
#[command(
    after_help = "Songs that are chosen are taken with just their instruments, and no effects."
)]
pub(crate) struct UnpackArgs {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    choice: SongChoice,
    /// The folder to write
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Replace the project that is there; other files in the folder stay
    #[arg(short, long)]
    force: bool,
}

pub(crate) fn run(command: Command) -> Outcome {
    match command {
        Command::Import(args) => import::run(&args),
        Command::Unpack(args) => unpack(&args),
        Command::Pack(args) => pack::run(&args),
        Command::Demo(args) => demo(&args),
    }
}

fn demo(args: &DemoArgs) -> Outcome {
    kinds::require(&args.folder, &[])?;
    save_demos(&args.folder, Overwrite::replace_if(args.force))?;
    for demo in DEMOS {
        let project = args.folder.join(demo.name());
        print::note(format_args!("Wrote {0}.gba and its project {0}", project.display()));
    }
    print::note(format_args!("Wrote {}", args.folder.join(DEMO_MODULE_NAME).display()));
    Ok(())
}

fn unpack(args: &UnpackArgs) -> Outcome {
    kinds::require(&args.output, &[])?;
    let game = args.input.open()?;
    let project = if args.choice.is_given() {
        some_songs(&game, args.choice.tracks(&game)?)
    } else {
        whole_game(&game)
    };
    let project = project.map_err(|error| error.in_file(game.location()))?;
    project.save(&args.output, Overwrite::replace_if(args.force))?;
    if game.is_trimmed() {
        print::warning("this rip is trimmed: its samples have holes where its songs never read");
    }
    warn(project.warnings());
    print::note(format_args!("Wrote {} to {}", contents(&project), args.output.display()));
    Ok(())
}

fn some_songs(game: &Game, mut tracks: Vec<&Track>) -> Result<Project> {
    tracks.sort_by_key(|track| track.number);
    tracks.dedup_by_key(|track| track.number);
    let songs: Vec<_> = tracks.iter().map(|track| Arc::clone(&track.song)).collect();
    Project::unpack_songs(game.image(), &songs, game.profile())
}

fn whole_game(game: &Game) -> Result<Project> {
    let songs: Vec<_> = game.songs().iter().map(|track| Arc::clone(&track.song)).collect();
    let mut project = Project::unpack(game.image(), &songs, game.fx_banks(), game.profile())?;
    if let Ok(effects) = game.effects()
        && effects.has_table
    {
        project.set_table(effects.table);
    }
    Ok(project)
}

fn warn(warnings: &[String]) {
    for warning in warnings {
        print::warning(warning);
    }
}

fn contents(project: &Project) -> String {
    format!(
        "{} and {}",
        counted(project.song_count(), "song"),
        counted(project.effect_count(), "effect")
    )
}
