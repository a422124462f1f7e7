//! What the commands that patch a game share.

use std::path::Path;

use super::warn;
use crate::app::profiles;
use crate::app::projects::{self, PatchOutput};
use crate::args::input::print_warnings;
use crate::args::outcome::Outcome;
use crate::args::print;
use crate::error::{Error, Result};
use crate::game::{Game, OpenOptions};
use crate::project::{PackOptions, PatchFormat, Patched, Project, Rom};

/// How a project goes into a game.
#[derive(Debug, clap::Args)]
pub(crate) struct IntoArgs {
    /// Replace the game's effects and its table too, although the project is not from that game
    #[arg(long, requires = "into")]
    effects: bool,
    /// Pack what the game's memory or its driver may not bear
    #[arg(long)]
    pub(super) insist: bool,
}

impl IntoArgs {
    /// Puts `project` into `game`, and says so if its effects stay out.
    pub(crate) fn patch(
        &self,
        project: &Project,
        game: &Game,
        format: PatchFormat,
    ) -> Result<(Rom, Patched)> {
        let mut rom = projects::rom_of(game)?;
        if project.effect_count() > 0 && !self.effects && !project.is_of(&rom) {
            let cause = "the project was not unpacked from this game, so the game's effects stay \
                         as they are (--effects replaces them all)";
            if project.song_count() == 0 {
                return Err(Error::request(cause));
            }
            print::warning(cause);
        }
        let options =
            PackOptions { driver: None, insist: self.insist, effects: self.effects, format };
        let patched = projects::patch(project, game, &mut rom, &options)?;
        Ok((rom, patched))
    }
}

/// Opens the game that a project is meant for.
pub(super) fn open_game(path: &Path, profile: Option<&Path>) -> Result<Game> {
    let options = OpenOptions {
        profile: profile.map(Into::into),
        profiles: profiles::load(),
        ..OpenOptions::default()
    };
    Game::open(path, &options).inspect(print_warnings)
}

/// Writes a patched game, and says what is in it.
pub(crate) fn finish_patch(output: &PatchOutput, rom: &Rom, patched: &Patched) -> Outcome {
    let warnings = output.write(rom, patched)?;
    for change in &patched.changes {
        print::line(change)?;
    }
    warn(&patched.warnings);
    warn(&warnings);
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
