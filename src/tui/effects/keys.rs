//! The Effects view's keys.

use super::Command::*;
use crate::tui::shell::Action::{Activate, Back, Effects};
use crate::tui::shell::keys::{Section, bind};

#[rustfmt::skip]
pub(crate) const KEYS: Section = Section { title: "Effects", bindings: &[
    bind("enter", "fire", "Fire the effect", &[("enter", Activate)]),
    bind("s", "stop", "Stop the effects", &[("s", Effects(Stop))]),
    bind("f", "find table", "Find tables to try", &[("f", Effects(FindTable))]),
    bind("c", "change", "Change row, name effect", &[("c f2", Effects(AskChange))]),
    bind("a", "add", "Add a row", &[("a", Effects(AskNewRow))]),
    bind("d", "", "Delete the row", &[("d delete", Effects(DeleteRow))]),
    bind("w", "save", "Save table and names", &[("w ctrl-s", Effects(Save))]),
    bind("W", "patch", "Write rows into the game", &[("W", Effects(AskPatch))]),
    bind("u", "", "Undo all unsaved changes", &[("u", Effects(Undo))]),
    bind("b", "", "Next bank, if any", &[("b", Effects(NextBank))]),
    bind("[ ]", "game", "Choose the game", &[("[", Effects(NextGame(-1))), ("]", Effects(NextGame(1)))]),
]};

#[rustfmt::skip]
pub(crate) const PROPOSAL_KEYS: Section = Section { title: "Proposed tables", bindings: &[
    bind("enter", "try", "Try the table", &[("enter", Activate)]),
    bind("esc", "close", "Close the list", &[("esc", Back)]),
]};
