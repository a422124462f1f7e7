//! `gaxdeck pack`.

use std::path::{Path, PathBuf};

use super::patch::{IntoArgs, finish_patch, open_game};
use super::{contents, warn};
use crate::app::kinds;
use crate::app::projects::PatchOutput;
use crate::args::outcome::{Failure, Outcome};
use crate::args::print;
use crate::cli::save::is_stdout;
use crate::files::{self, Overwrite};
use crate::gax::Driver;
use crate::project::{PackOptions, Project};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The project's folder
    #[arg(value_name = "DIR")]
    project: PathBuf,
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The kind of file [default: gax if the name ends in .gax, else gba]
    #[arg(long, conflicts_with = "into")]
    format: Option<Format>,
    /// Write for this GAX version, such as 2.01D, 3.01 or 3.05A [default: the project's]
    #[arg(long, value_name = "VERSION", conflicts_with = "into")]
    driver: Option<Driver>,
    /// Patch this game: FILE becomes a changed copy of it, or a .bps or .ips patch
    #[arg(long, value_name = "ROM")]
    into: Option<PathBuf>,
    /// Use this profile for the game
    #[arg(long, value_name = "FILE", requires = "into")]
    profile: Option<PathBuf>,
    #[command(flatten)]
    how: IntoArgs,
    /// Replace files that exist
    #[arg(short, long)]
    force: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// A cartridge image that holds only data
    Gba,
    /// A .gax file, with the effects in NAME-fx.gax beside it
    Gax,
}

pub(super) fn run(args: &Args) -> Outcome {
    let project = Project::open(&args.project)?;
    warn(project.warnings());
    match &args.into {
        Some(rom) => patch(args, &project, rom),
        None => pack(args, &project),
    }
}

fn patch(args: &Args, project: &Project, rom: &Path) -> Outcome {
    if is_stdout(&args.output) {
        return Err(Failure::Usage(
            "--into lists its changes on standard output, so -o needs a name".into(),
        ));
    }
    if same_file::is_same_file(rom, &args.output).unwrap_or(false) {
        let message = "the ROM is an input, which --into never changes; -o needs another name";
        return Err(Failure::Usage(message.into()));
    }
    let game = open_game(rom, args.profile.as_deref())?;
    let output = PatchOutput::new(&args.output, Overwrite::replace_if(args.force))?;
    let (rom, patched) = args.how.patch(project, &game, output.format())?;
    finish_patch(&output, &rom, &patched)
}

fn pack(args: &Args, project: &Project) -> Outcome {
    let by_name = if kinds::extension(&args.output) == "gax" { Format::Gax } else { Format::Gba };
    let format = args.format.unwrap_or(by_name);
    let allowed: &[&str] = match args.format {
        Some(Format::Gba) => &["gba", "agb"],
        Some(Format::Gax) => &["gax"],
        None => &["gba", "agb", "gax"],
    };
    kinds::require(&args.output, allowed)?;
    let options = PackOptions {
        driver: args.driver.clone(),
        insist: args.how.insist,
        ..PackOptions::default()
    };
    let packed = match format {
        Format::Gax => project.pack_gax(&options),
        Format::Gba => project.pack(&options).map(|image| vec![image]),
    };
    let packed = packed.map_err(|error| error.in_file(&args.project))?;
    let paths: Vec<_> = (0..packed.len()).map(|index| nth_path(&args.output, index)).collect();
    let overwrite = Overwrite::replace_if(args.force);
    if is_stdout(&args.output) {
        if packed.len() > 1 {
            return Err(Failure::Usage(
                "songs and effects make two .gax files, so -o needs a name".into(),
            ));
        }
        print::refuse_terminal()?;
        print::bytes(packed[0].image.bytes())?;
    } else {
        for path in &paths {
            overwrite.check(path)?;
        }
        for (file, path) in packed.iter().zip(&paths) {
            files::write(path, file.image.bytes(), overwrite)?;
        }
    }
    for file in &packed {
        warn(&file.warnings);
    }
    warn(&packed[0].clipping());
    let names: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
    print::note(format_args!("Wrote {} to {}", contents(project), names.join(" and ")));
    Ok(())
}

/// `music.gax`, then `music-fx.gax`, `music-fx2.gax` and so on.
fn nth_path(first: &Path, index: usize) -> PathBuf {
    let mut name = first.file_stem().unwrap_or_default().to_owned();
    match index {
        0 => return first.to_owned(),
        1 => name.push("-fx.gax"),
        _ => name.push(format!("-fx{index}.gax")),
    }
    first.with_file_name(name)
}
