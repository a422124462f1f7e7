//! `gaxdeck anm list`.

use std::path::PathBuf;

use crate::anm::AnmFile;

use crate::args::outcome::{Failure, Outcome};
use crate::args::print;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// .anm files of version 8 or 7
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Show only the script with this index
    #[arg(long, value_name = "INDEX", conflicts_with = "json")]
    script: Option<u32>,
    /// Print one JSON object for each file
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: &Args) -> Outcome {
    let mut outcome = Ok(());
    for path in &args.files {
        let listed = AnmFile::open(path).and_then(|file| {
            let text = match args.script {
                Some(script) => Some(file.disassemble_script(script)?),
                None => (!args.json).then(|| file.disassemble()),
            };
            Ok((file, text))
        });
        let Ok((file, text)) = listed.map_err(print::error) else {
            outcome = Err(Failure::Reported);
            continue;
        };
        if let Some(text) = text {
            if args.files.len() > 1 {
                print::line(format_args!("// {}", path.display()))?;
            }
            print::bytes(text.as_bytes())?;
        } else {
            print::json(&file)?;
        }
        for warning in file.warnings() {
            print::warning(format_args!("{}: {warning}", path.display()));
        }
    }
    outcome
}
