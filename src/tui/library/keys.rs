//! The Library view's keys.

use super::Command::*;
use crate::tui::shell::Action::{Activate, Library, Search};
use crate::tui::shell::keys::{Section, bind};

#[rustfmt::skip]
pub(crate) const KEYS: Section = Section { title: "Library", bindings: &[
    bind("enter", "play", "Play", &[("enter", Activate)]),
    bind("/", "search", "Search", &[("/", Search)]),
    bind("a", "queue", "Add to the queue", &[("a", Library(Enqueue))]),
    bind("A", "", "Queue all that is shown", &[("A", Library(EnqueueShown))]),
    bind("N", "", "Play next", &[("N", Library(PlayNext))]),
    bind("f", "favourite", "Favourite, or not", &[("f", Library(ToggleFavourite))]),
    bind("P", "playlist", "Add to a playlist", &[("P", Library(AskPlaylist))]),
    bind("d", "", "Take off list or queue", &[("d delete", Library(Remove))]),
    bind("D", "", "Clear the queue", &[("D", Library(ClearQueue))]),
    bind("K J", "", "Move in a playlist", &[("K", Library(Shift(-1))), ("J", Library(Shift(1)))]),
    bind("w", "", "Save as .m3u8", &[("w ctrl-s", Library(AskPlaylistFile))]),
    bind("c", "edit", "Edit song, or rename", &[("c f2", Library(AskEdit))]),
    bind("s", "sort", "Sort songs, or games", &[("s", Library(NextSort))]),
    bind("← →, h l", "fold", "Fold, unfold", &[("left h", Library(Fold)), ("right l", Library(Unfold))]),
    bind("Z", "", "Fold or unfold all", &[("Z", Library(FoldAll))]),
    bind("[ ]", "game", "Previous or next game", &[("[", Library(PreviousGroup)), ("]", Library(NextGroup))]),
    bind("i", "playing song", "Go to the playing song", &[("i", Library(ShowPlaying))]),
    bind("H", "", "Show hidden songs", &[("H", Library(ToggleHidden))]),
    bind("C", "", "Remove game or playlist", &[("C", Library(RemoveGroup))]),
    bind("R", "", "Look for changed files", &[("R f5", Library(Rescan))]),
]};

#[rustfmt::skip]
pub(crate) const QUEUE_KEYS: Section = Section { title: "Queue", bindings: &[
    bind("enter", "play", "Play it now", &[("enter", Activate)]),
    bind("K J", "move", "Move it up or down", &[("K", Library(Shift(-1))), ("J", Library(Shift(1)))]),
    bind("N", "next", "Move it to the top", &[("N", Library(PlayNext))]),
    bind("d", "remove", "Remove it", &[("d delete", Library(Remove))]),
    bind("D", "clear", "Clear the queue", &[("D", Library(ClearQueue))]),
]};
