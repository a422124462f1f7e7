//! `gaxdeck pack`.

use std::path::{Path, PathBuf};

use crate::app::projects::{PatchOutput, rom_of};
use crate::error::Error;
use crate::files::{self, Overwrite};
use crate::gax::Driver;
use crate::project::{PackOptions, PatchFormat, Patched, Project, Rom};

use super::{contents, open_rom};
use crate::args::outcome::{Failure, Outcome};
use crate::args::print;
use crate::cli::save::is_stdout;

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
    /// Patch this ROM: FILE becomes a changed copy of it, or a .bps or .ips patch
    #[arg(long, value_name = "ROM")]
    into: Option<PathBuf>,
    /// Use this game profile for the ROM
    #[arg(long, value_name = "FILE", requires = "into")]
    profile: Option<PathBuf>,
    /// Replace the ROM's effects too, although the project was not unpacked from that game
    #[arg(long, requires = "into")]
    effects: bool,
    /// Pack what the game's memory or its driver may not bear
    #[arg(long)]
    insist: bool,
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
    let is_gax = args.output.extension().is_some_and(|it| it.eq_ignore_ascii_case("gax"));
    let project = Project::open(&args.project)?;
    project.warnings().iter().for_each(print::warning);
    if let Some(rom) = &args.into {
        return patch(args, &project, rom);
    }
    let options =
        PackOptions { driver: args.driver.clone(), insist: args.insist, ..PackOptions::default() };
    let packed = match args.format.map_or(is_gax, |format| format == Format::Gax) {
        true => project.pack_gax(&options),
        false => project.pack(&options).map(|image| vec![image]),
    };
    let packed = packed.map_err(|error| error.in_file(&args.project))?;
    let paths: Vec<_> = (0..packed.len()).map(|index| nth_path(&args.output, index)).collect();
    if paths.len() > 1 && is_stdout(&args.output) {
        return Err(Failure::Usage(
            "songs and effects make two .gax files, so -o needs a name".into(),
        ));
    }
    paths[1..].iter().try_for_each(|path| Overwrite::replace_if(args.force).check(path))?;
    for (file, path) in packed.iter().zip(&paths) {
        write(path, file.image.bytes(), args.force)?;
        file.warnings.iter().for_each(print::warning);
    }
    let names: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
    print::note(format_args!("Wrote {} to {}", contents(&project), names.join(" and ")));
    Ok(())
}

fn write(path: &Path, bytes: &[u8], force: bool) -> Outcome {
    if is_stdout(path) {
        print::refuse_terminal()?;
        return Ok(print::bytes(bytes)?);
    }
    Ok(files::write(path, bytes, Overwrite::replace_if(force))?)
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

fn patch(args: &Args, project: &Project, rom_path: &Path) -> Outcome {
    if is_stdout(&args.output) {
        return Err(Failure::Usage(
            "--into lists its changes on standard output, so -o needs a name".into(),
        ));
    }
    let rom = rom_of(&open_rom(rom_path, args.profile.as_deref())?)?;
    let output = PatchOutput::new(&args.output, Overwrite::replace_if(args.force))?;
    let mut options = output.options();
    options.insist = args.insist;
    options.effects = args.effects;
    if project.effect_count() > 0 && !args.effects && !project.is_of(&rom) {
        let cause = "the project was not unpacked from this game, so the game's effects stay as \
                     they are (--effects replaces them all)";
        if project.song_count() == 0 {
            return Err(Error::request(cause).into());
        }
        print::warning(cause);
    }
    let patched = project.pack_into(&rom, &options).map_err(|error| error.in_file(rom_path))?;
    finish_patch(&output, &rom, &patched)
}

/// Writes a patched game, and says what is in it.
pub(crate) fn finish_patch(output: &PatchOutput, rom: &Rom, patched: &Patched) -> Outcome {
    let warnings = output.write(rom, patched)?;
    for change in &patched.changes {
        print::line(change)?;
    }
    for warning in patched.warnings.iter().chain(&warnings) {
        print::warning(warning);
    }
    let kind = match output.format() {
        PatchFormat::Rom => "a copy of the ROM",
        PatchFormat::Bps => "a BPS patch",
        PatchFormat::Ips => "an IPS patch",
    };
    let path = output.path().display();
    print::note(match patched.changes.len() {
        0 => format!("Wrote {path}, {kind} that changes nothing: the ROM has it all already"),
        count => format!("Wrote {path}, {kind} with {}", print::counted(count, "change")),
    });
    Ok(())
}
