//! `gaxdeck completions` and `gaxdeck man`.

use std::path::{Path, PathBuf};

use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;
use gaxdeck::Result;
use gaxdeck::files::{self, Overwrite};

use super::outcome::Outcome;
use super::{Cli, print};

pub(crate) fn script(shell: Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "gaxdeck", &mut script);
    Ok(print::bytes(&script)?)
}

#[derive(Debug, clap::Args)]
pub(crate) struct ManArgs {
    /// Write a page for each command into this folder
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Replace files that exist
    #[arg(short, long)]
    force: bool,
}

pub(crate) fn man(args: ManArgs) -> Outcome {
    let mut command = Cli::command().disable_help_subcommand(true);
    command.build();
    let Some(folder) = args.output else { return Ok(print::bytes(&roff(&Man::new(command))?)?) };
    files::create_folder(&folder)?;
    Ok(write_pages(&command, &folder, Overwrite::replace_if(args.force))?)
}

fn roff(page: &Man) -> Result<Vec<u8>> {
    let mut text = Vec::new();
    page.render(&mut text)?;
    Ok(text)
}

fn write_pages(command: &clap::Command, folder: &Path, overwrite: Overwrite) -> Result<()> {
    let page = Man::new(command.clone());
    files::write(folder.join(page.get_filename()), &roff(&page)?, overwrite)?;
    command.get_subcommands().try_for_each(|command| write_pages(command, folder, overwrite))
}
