//! `gaxdeck completions` and `gaxdeck man`.

use std::path::PathBuf;

use crate::Result;
use crate::files::{self, Overwrite};
use clap_complete::Shell;
use clap_mangen::Man;

use crate::args::outcome::Outcome;
use crate::args::print;

pub(crate) fn script(mut usage: clap::Command, shell: Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut usage, "gaxdeck", &mut script);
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

pub(crate) fn man(usage: clap::Command, args: ManArgs) -> Outcome {
    let mut command = usage.disable_help_subcommand(true);
    command.build();
    let Some(folder) = args.output else { return Ok(print::bytes(&roff(&Man::new(command))?)?) };
    let (overwrite, pages) = (Overwrite::replace_if(args.force), pages(&command));
    let path = |page: &Man| folder.join(page.get_filename());
    pages.iter().try_for_each(|page| overwrite.check(&path(page)))?;
    files::create_folder(&folder)?;
    Ok(pages.iter().try_for_each(|page| files::write(path(page), &roff(page)?, overwrite))?)
}

fn roff(page: &Man) -> Result<Vec<u8>> {
    let mut text = Vec::new();
    page.render(&mut text)?;
    Ok(text)
}

fn pages(command: &clap::Command) -> Vec<Man> {
    let below = command.get_subcommands().flat_map(pages);
    std::iter::once(Man::new(command.clone())).chain(below).collect()
}
