//! All that the workstation knows. Actions change it, and views only read it.

mod compare;
mod cursor;
mod deck;
mod effects;
mod export;
mod form;
mod instruments;
mod library;
mod messages;
mod meters;
mod picker;
mod playlist;
mod timeline;
mod uses;

use std::path::PathBuf;

use crate::fx::Effects;
use crate::game::OpenOptions;
use tui_input::Input;

pub(super) use compare::{Comparison, Pair, Side};
pub(super) use cursor::{Cursor, Motion, Scroll, cycle};
pub(super) use deck::{Deck, Piece};
pub(super) use effects::{EffectTable, Proposals, row_fields, row_of};
pub(super) use export::{ExportFormat, Exporting, Selection, Subject};
pub(super) use form::{Field, Form, Purpose, Value, typed_path};
pub(super) use instruments::{Instruments, Piano};
pub(super) use library::{Entry, GameId, Library, OpenGame, SongId, Sort};
pub(super) use messages::{Level, Messages};
pub(super) use meters::{HIGHEST_HZ, LOWEST_HZ, Meters};
pub(super) use picker::{Kind as ItemKind, Picker};
pub(super) use playlist::{Playlist, Repeat};
pub(super) use uses::{Use, Uses};

use super::actions::Action;
use super::jobs::Jobs;
use crate::args::input::SongChoice;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum View {
    Library,
    Player,
    Instruments,
    Effects,
    Compare,
}

impl View {
    pub(super) const ALL: [Self; 5] =
        [Self::Library, Self::Player, Self::Instruments, Self::Effects, Self::Compare];

    pub(super) fn name(self) -> &'static str {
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
pub(super) enum Pane {
    Songs,
    Queue,
    Uses,
    Orders,
    Instruments,
    Rows,
    Bank,
    Proposals,
    Pairs,
    Files,
    /// The help, or past messages.
    Text,
}

/// What lies over the view and takes the keys.
#[derive(Debug)]
pub(super) enum Overlay {
    Help,
    Log,
    Picker,
    Form(Form),
}

/// What the event loop is to do next.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Request {
    Quit,
    /// Quit, and then let this signal end the process.
    #[cfg(unix)]
    Die(i32),
    Suspend,
    Repaint,
}

pub(super) struct App {
    pub(super) view: View,
    pub(super) overlay: Option<Overlay>,
    /// What has been typed while searching the library or the file picker.
    pub(super) search: Option<Input>,
    /// The pane last chosen. See [`Self::focus`].
    pub(super) pane: Pane,
    pub(super) library: Library,
    /// The game whose effects are shown and compared.
    pub(super) game: Option<GameId>,
    pub(super) playlist: Playlist,
    pub(super) deck: Deck,
    pub(super) meters: Meters,
    /// The channel that mute and solo apply to.
    pub(super) channel: usize,
    pub(super) instruments: Instruments,
    /// The uses of the chosen song or effect.
    pub(super) uses: Vec<Use>,
    pub(super) uses_cursor: Cursor,
    pub(super) comparison: Comparison,
    pub(super) picker: Picker,
    pub(super) scroll: Scroll,
    pub(super) messages: Messages,
    pub(super) exporting: Option<Exporting>,
    /// The format and the folder of the latest export, which the next one offers again.
    pub(super) last_export: (ExportFormat, PathBuf),
    pub(super) open_options: OpenOptions,
    pub(super) jobs: Jobs,
    /// How many requests to open files are still being served.
    pub(super) opening: usize,
    /// Project folders that could not be opened, and are tried again when their stamp changes.
    pub(super) broken_projects: Vec<(PathBuf, u64)>,
    /// Whether the cursor is to go to the next game that is opened.
    pub(super) shows_next_opened: bool,
    /// The song that the command line asks for, until the first game has been opened.
    pub(super) first_song: Option<SongChoice>,
    /// An action that would lose work, and goes ahead if it is asked for again at once.
    pub(super) doubted: Option<Action>,
    pub(super) request: Option<Request>,
}

impl App {
    pub(super) fn new(deck: Deck, open_options: OpenOptions, jobs: Jobs) -> Self {
        Self {
            view: View::Library,
            overlay: None,
            search: None,
            pane: Pane::Songs,
            library: Library::default(),
            game: None,
            playlist: Playlist::default(),
            deck,
            meters: Meters::default(),
            channel: 0,
            instruments: Instruments::default(),
            uses: Vec::new(),
            uses_cursor: Cursor::default(),
            comparison: Comparison::default(),
            picker: Picker::default(),
            scroll: Scroll::default(),
            messages: Messages::default(),
            exporting: None,
            last_export: (ExportFormat::Wav, PathBuf::new()),
            open_options,
            jobs,
            opening: 0,
            broken_projects: Vec::new(),
            shows_next_opened: false,
            first_song: None,
            doubted: None,
            request: None,
        }
    }

    pub(super) fn is_typing(&self) -> bool {
        self.search.is_some() || matches!(self.overlay, Some(Overlay::Form(_)))
    }

    pub(super) fn current_game(&self) -> Option<&OpenGame> {
        self.library.get(self.game?)
    }

    pub(super) fn effects(&self) -> Option<&EffectTable> {
        self.current_game()?.effects.as_ref().ok()
    }

    pub(super) fn effects_mut(&mut self) -> Option<&mut EffectTable> {
        self.library.get_mut(self.game?)?.effects.as_mut().ok()
    }

    /// The effects on one side of the comparison.
    pub(super) fn compared(&self, side: Side) -> Option<&Effects> {
        let open = self.library.get(self.comparison.games?[side])?;
        open.effects.as_ref().ok().map(|table| &table.effects)
    }

    /// The view's panes that have something to choose, from left to right.
    pub(super) fn panes(&self) -> Vec<Pane> {
        let uses = (!self.uses.is_empty()).then_some(Pane::Uses);
        let panes = match self.view {
            View::Library => {
                let queue = (!self.playlist.queue.is_empty()).then_some(Pane::Queue);
                vec![Some(Pane::Songs), uses, queue]
            }
            View::Effects => {
                let proposals = self.effects().and_then(|effects| effects.proposals.as_ref());
                let last = proposals.map(|_| Pane::Proposals).or(uses);
                vec![Some(Pane::Rows), Some(Pane::Bank), last]
            }
            View::Player => vec![Some(Pane::Orders)],
            View::Instruments => vec![Some(Pane::Instruments)],
            View::Compare => vec![Some(Pane::Pairs)],
        };
        panes.into_iter().flatten().collect()
    }

    /// The pane that takes the keys.
    pub(super) fn focus(&self) -> Pane {
        match self.overlay {
            Some(Overlay::Picker) => Pane::Files,
            Some(_) => Pane::Text,
            None => Some(self.panes())
                .filter(|it| !it.contains(&self.pane))
                .map_or(self.pane, |it| it[0]),
        }
    }

    /// A pane's cursor and the length of its list.
    pub(super) fn list(&mut self, pane: Pane) -> Option<(usize, &mut Cursor)> {
        match pane {
            Pane::Songs => Some((self.library.entries().len(), &mut self.library.cursor)),
            Pane::Queue => Some((self.playlist.queue.len(), &mut self.playlist.cursor)),
            Pane::Uses => Some((self.uses.len(), &mut self.uses_cursor)),
            Pane::Instruments => {
                Some((self.instruments.numbers.len(), &mut self.instruments.cursor))
            }
            Pane::Rows => {
                self.effects_mut().map(|it| (it.table().rows().len(), &mut it.row_cursor))
            }
            Pane::Bank => self.effects_mut().map(|it| (it.numbers.len(), &mut it.bank_cursor)),
            Pane::Proposals => {
                let proposals = self.effects_mut()?.proposals.as_mut()?;
                Some((proposals.candidates().len(), &mut proposals.cursor))
            }
            Pane::Pairs => Some((self.comparison.pairs().len(), &mut self.comparison.cursor)),
            Pane::Files => Some((self.picker.items.len(), &mut self.picker.cursor)),
            Pane::Orders | Pane::Text => None,
        }
    }
}
