//! `gaxdeck anm textures`.

use std::path::PathBuf;

use crate::anm::AnmFile;
use crate::app::kinds;
use crate::files::Overwrite;
use crate::{Error, ErrorKind};

use crate::args::outcome::Outcome;
use crate::args::print;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// An .anm file of version 8 or 7
    file: PathBuf,
    /// The folder to write to
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Write a file for each sprite instead of each texture
    #[arg(long)]
    sprites: bool,
    /// Replace files that exist
    #[arg(short, long)]
    force: bool,
}

pub(super) fn run(args: &Args) -> Outcome {
    let file = AnmFile::open(&args.file)?;
    kinds::require(&args.output, &[])?;
    let overwrite = Overwrite::replace_if(args.force);
    let (noun, paths) = if args.sprites {
        ("sprite", file.export_sprites(&args.output, overwrite)?)
    } else {
        ("texture", file.export_textures(&args.output, overwrite)?)
    };
    let written = paths.iter().flatten().count();
    if written == 0 {
        let message = format!("no {noun} has pixels in the file, so nothing was written");
        return Err(Error::new(ErrorKind::Request, message).in_file(&args.file).into());
    }
    let skipped = match paths.len() - written {
        0 => String::new(),
        count => format!("; skipped {count} without pixels in the file"),
    };
    let (written, folder) = (print::counted(written, noun), args.output.display());
    print::note(format_args!("Wrote {written} to {folder}{skipped}"));
    Ok(())
}
