//! What holds the views together: the state of the whole, the way from a key to an action, the
//! event loop, jobs and the terminal.

mod actions;
mod draw;
pub(crate) mod events;
mod inbox;
mod input;
mod jobs;
pub(crate) mod keys;
mod messages;
mod mouse;
pub(crate) mod paths;
mod terminal;
#[cfg(test)]
mod tests;
mod upkeep;

use tui_input::Input;

pub(crate) use actions::Action;
pub(crate) use jobs::{Jobs, Reporter};
pub(crate) use messages::Messages;
pub(crate) use mouse::{Target, Targets};

use super::compare::CompareView;
use super::deck::{Deck, Meters, PlayOrder};
use super::dialogs::{Exports, Form, Picker};
use super::effects::EffectsView;
use super::games::Games;
use super::instruments::InstrumentsView;
use super::library::LibraryView;
use super::player::PlayerView;
use super::uses::UseList;
use super::widgets::{Cursor, Scroll};
use crate::app::library::GameId;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum View {
    Library,
    Player,
    Instruments,
    Effects,
    Compare,
}

impl View {
    const ALL: [Self; 5] =
        [Self::Library, Self::Player, Self::Instruments, Self::Effects, Self::Compare];

    fn name(self) -> &'static str {
        match self {
            Self::Library => "Library",
            Self::Player => "Player",
            Self::Instruments => "Instruments",
            Self::Effects => "Effects",
            Self::Compare => "Compare",
        }
    }
}

/// Something that the arrow keys can move through.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pane {
    Songs,
    Queue,
    Uses,
    Orders,
    Instruments,
    Rows,
    Bank,
    Proposals,
    Differences,
    Files,
    /// The help, or past messages.
    Text,
}

/// What lies over the view and takes the keys.
pub(crate) enum Overlay {
    Help,
    Log,
    Picker,
    Form(Form),
}

/// What the event loop is to do next.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Request {
    Quit,
    Repaint,
}

/// All that the workstation knows. Actions change it, and drawing only reads it.
pub(crate) struct App {
    pub(crate) view: View,
    pub(crate) overlay: Option<Overlay>,
    /// What is being typed to search the list that has the keys.
    pub(crate) search: Option<Input>,
    /// The pane last chosen. See [`Self::focus`].
    pub(crate) pane: Pane,
    pub(crate) messages: Messages,
    pub(crate) jobs: Jobs,
    /// An action that would lose work, and goes ahead if it is asked for again at once.
    doubted: Option<Action>,
    pub(crate) request: Option<Request>,

    pub(crate) games: Games,
    /// The game whose effects are shown and compared.
    pub(crate) game: Option<GameId>,
    pub(crate) deck: Deck,
    pub(crate) order: PlayOrder,
    pub(crate) meters: Meters,

    pub(crate) library: LibraryView,
    pub(crate) player: PlayerView,
    pub(crate) instruments: InstrumentsView,
    pub(crate) effects: EffectsView,
    pub(crate) compare: CompareView,
    pub(crate) uses: UseList,
    pub(crate) picker: Picker,
    pub(crate) scroll: Scroll,
    pub(crate) exports: Exports,
}

impl App {
    pub(crate) fn new(games: Games, deck: Deck, jobs: Jobs) -> Self {
        Self {
            view: View::Library,
            overlay: None,
            search: None,
            pane: Pane::Songs,
            messages: Messages::default(),
            jobs,
            doubted: None,
            request: None,
            games,
            game: None,
            deck,
            order: PlayOrder::default(),
            meters: Meters::default(),
            library: LibraryView::default(),
            player: PlayerView::default(),
            instruments: InstrumentsView::default(),
            effects: EffectsView::default(),
            compare: CompareView::default(),
            uses: UseList::default(),
            picker: Picker::default(),
            scroll: Scroll::default(),
            exports: Exports::default(),
        }
    }

    pub(crate) fn is_typing(&self) -> bool {
        self.search.is_some() || matches!(self.overlay, Some(Overlay::Form(_)))
    }

    /// The view's panes that have something to choose, from left to right.
    fn panes(&self) -> Vec<Pane> {
        match self.view {
            View::Library => self.library_panes(),
            View::Player => vec![Pane::Orders],
            View::Instruments => vec![Pane::Instruments],
            View::Effects => self.effects_panes(),
            View::Compare => vec![Pane::Differences],
        }
    }

    /// The pane that takes the keys.
    pub(crate) fn focus(&self) -> Pane {
        match self.overlay {
            Some(Overlay::Picker) => Pane::Files,
            Some(_) => Pane::Text,
            None if self.panes().contains(&self.pane) => self.pane,
            None => self.panes()[0],
        }
    }

    /// The length of a pane's list, and its cursor.
    fn list(&mut self, pane: Pane) -> Option<(usize, &mut Cursor)> {
        match pane {
            Pane::Songs => Some((self.library.rows().len(), &mut self.library.cursor)),
            Pane::Queue => Some((self.order.queue.len(), &mut self.library.queue_cursor)),
            Pane::Uses => Some((self.uses.places.len(), &mut self.uses.cursor)),
            Pane::Instruments => Some(self.instruments.list()),
            Pane::Rows | Pane::Bank | Pane::Proposals => self.table_mut()?.list(pane),
            Pane::Differences => Some(self.compare.list()),
            Pane::Files => Some(self.picker.list()),
            Pane::Orders | Pane::Text => None,
        }
    }
}
