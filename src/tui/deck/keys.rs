//! The keys for playback, which work in every view.

use super::Command::*;
use crate::tui::shell::Action::Deck;
use crate::tui::shell::keys::{Section, bind};

#[rustfmt::skip]
pub(crate) const KEYS: Section = Section { title: "Playback", bindings: &[
    bind("space", "pause", "Pause or play", &[("space", Deck(TogglePause))]),
    bind("S", "", "Stop", &[("S", Deck(Stop))]),
    bind("n p", "next/previous", "Next or previous song", &[("n", Deck(NextSong)), ("p", Deck(PreviousSong))]),
    bind(", .", "", "Seek 5 seconds", &[(",", Deck(Seek(-1))), (".", Deck(Seek(1)))]),
    bind("t", "", "Go to a time", &[("t", Deck(AskTime))]),
    bind("- +", "volume", "Volume", &[("- _", Deck(Volume(-1))), ("+ =", Deck(Volume(1)))]),
    bind("< >", "tempo", "Slower or faster", &[("<", Deck(Tempo(-1))), (">", Deck(Tempo(1)))]),
    bind("x", "exact/studio", "Exact or studio sound", &[("x", Deck(SwitchMixer))]),
    bind("r", "repeat", "What follows a song", &[("r", Deck(NextRepeat))]),
    bind("z", "shuffle", "Shuffle", &[("z", Deck(ToggleShuffle))]),
]};
