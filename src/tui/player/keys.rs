//! The Player view's keys.

use super::Command::*;
use crate::tui::deck::Command::Seek;
use crate::tui::shell::Action::{Deck, Player};
use crate::tui::shell::keys::{Section, bind};

#[rustfmt::skip]
pub(crate) const KEYS: Section = Section { title: "Player", bindings: &[
    bind("← →, h l", "seek", "Seek 5 seconds", &[("left h", Deck(Seek(-1))), ("right l", Deck(Seek(1)))]),
    bind("↑ ↓, k j", "order", "Seek by order", &[]),
    bind("[ ]", "channel", "Choose a channel", &[("[", Player(NextChannel(-1))), ("]", Player(NextChannel(1)))]),
    bind("m", "mute", "Mute the channel", &[("m", Player(Mute))]),
    bind("s", "solo", "Solo the channel", &[("s", Player(Solo))]),
    bind("u", "", "Unmute all channels", &[("u", Player(UnmuteAll))]),
    bind("enter", "loop order", "Loop this order", &[("enter L", Player(LoopOrder))]),
]};
