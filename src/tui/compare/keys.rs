//! The Compare view's keys.

use super::Command::*;
use super::Side::{Left, Right};
use crate::tui::effects::Command::{NextGame, Save, Stop};
use crate::tui::shell::Action::{Compare, Effects, Search};
use crate::tui::shell::keys::{Section, bind};

#[rustfmt::skip]
pub(crate) const KEYS: Section = Section { title: "Compare", bindings: &[
    bind("← →, h l", "hear A/B", "Hear either side", &[("left h enter", Compare(Hear(Left))), ("right l", Compare(Hear(Right)))]),
    bind("v", "by sound/number", "By sound or by number", &[("v", Compare(SwitchView))]),
    bind("f", "filter", "Show one status", &[("f", Compare(NextFilter))]),
    bind("/", "search", "Search", &[("/", Search)]),
    bind("[ ]", "game A", "Choose game A", &[("[", Effects(NextGame(-1))), ("]", Effects(NextGame(1)))]),
    bind("{ }", "game B", "Choose game B", &[("{", Compare(NextRival(-1))), ("}", Compare(NextRival(1)))]),
    bind("c", "", "Carry B's names to A", &[("c", Compare(CarryNames))]),
    bind("w", "", "Save A's names", &[("w ctrl-s", Effects(Save))]),
    bind("s", "stop", "Stop the effect", &[("s", Effects(Stop))]),
]};
