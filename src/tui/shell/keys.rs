//! The keys that work everywhere, and which view's keys apply. The help and the hint line are
//! drawn from the same tables.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::Action::{self, *};
use super::{App, Overlay, Pane, View};
use crate::tui::dialogs::Command::{AskExport, AskSettings, Browse, CancelExport};
use crate::tui::widgets::Motion;
use crate::tui::{compare, deck, dialogs, effects, instruments, library, player, uses};

/// A few related keys, which share a line of the help.
pub(crate) struct Binding {
    /// The keys as the help writes them. The hint line takes what comes before a comma.
    pub(crate) label: &'static str,
    /// A word for the hint line, or nothing to stay out of it.
    pub(crate) hint: &'static str,
    pub(crate) help: &'static str,
    /// Key names with spaces between, and what any of them does.
    pub(crate) keys: &'static [(&'static str, Action)],
}

pub(crate) struct Section {
    pub(crate) title: &'static str,
    pub(crate) bindings: &'static [Binding],
}

pub(crate) const fn bind(
    label: &'static str,
    hint: &'static str,
    help: &'static str,
    keys: &'static [(&'static str, Action)],
) -> Binding {
    Binding { label, hint, help, keys }
}

#[rustfmt::skip]
const GENERAL: Section = Section { title: "Everywhere", bindings: &[
    bind("1-5, tab", "", "Change view", &[
        ("1", Show(View::Library)), ("2", Show(View::Player)), ("3", Show(View::Instruments)),
        ("4", Show(View::Effects)), ("5", Show(View::Compare)),
        ("tab", NextView(1)), ("backtab", NextView(-1)),
    ]),
    bind("o", "open", "Open a file or folder", &[("o", Dialog(Browse))]),
    bind("e", "export", "Export the selection", &[("e", Dialog(AskExport))]),
    bind("E", "", "Cancel the export", &[("E", Dialog(CancelExport))]),
    bind("O", "", "Settings", &[("O", Dialog(AskSettings))]),
    bind("!", "", "Show past messages", &[("!", ShowLog)]),
    bind("?", "", "Show this help", &[("? f1", ShowHelp)]),
    bind("esc", "", "Close, or clear a search", &[("esc", Back)]),
    bind("q", "quit", "Quit", &[("q", Quit)]),
]};

#[rustfmt::skip]
const LISTS: Section = Section { title: "Lists", bindings: &[
    bind("↑ ↓, k j", "", "Move", &[("up k", Move(Motion::Lines(-1))), ("down j", Move(Motion::Lines(1)))]),
    bind("pgup pgdn", "", "Move a page", &[
        ("pageup ctrl-b ctrl-u", Move(Motion::Pages(-1))), ("pagedown ctrl-f ctrl-d", Move(Motion::Pages(1))),
    ]),
    bind("g G", "", "First, last", &[("home g", Move(Motion::FIRST)), ("end G", Move(Motion::LAST))]),
    bind("← →, h l", "", "Change list", &[("left h", NextPane(-1)), ("right l", NextPane(1))]),
]};

#[rustfmt::skip]
const TYPING: Section = Section { title: "Typing", bindings: &[
    bind("enter", "accept", "Accept", &[("enter", Accept)]),
    bind("esc", "cancel", "Cancel", &[("esc", Back)]),
    bind("↑ ↓", "move", "Move", &[("up backtab", Move(Motion::Lines(-1))), ("down tab", Move(Motion::Lines(1)))]),
]};

/// These work even while typing. The event loop sees to those without an action.
#[rustfmt::skip]
const TERMINAL: Section = Section { title: "Terminal", bindings: &[
    bind("ctrl-z", "", "Suspend", &[]),
    bind("ctrl-l", "", "Redraw", &[("ctrl-l", Repaint)]),
    bind("ctrl-c", "", "Quit without asking", &[]),
]};

/// The help's sections, with those for `view` first.
pub(crate) fn help_sections(view: View) -> Vec<&'static Section> {
    let mut all = vec![
        &deck::KEYS,
        &GENERAL,
        &LISTS,
        &library::KEYS,
        &library::QUEUE_KEYS,
        &player::KEYS,
        &instruments::KEYS,
        &instruments::PIANO_KEYS,
        &effects::KEYS,
        &effects::PROPOSAL_KEYS,
        &uses::KEYS,
        &compare::KEYS,
        &dialogs::PICKER_KEYS,
        &TERMINAL,
    ];
    all.sort_by_key(|section| section.title != view.name());
    all
}

/// The sections that apply now. Of two that have a key, the earlier takes it.
pub(super) fn sections(app: &App) -> Vec<&'static Section> {
    let mut sections = match app.overlay {
        _ if app.is_typing() => vec![&TYPING],
        Some(Overlay::Picker) => vec![&dialogs::PICKER_KEYS, &LISTS],
        Some(_) => vec![&dialogs::READING_KEYS, &LISTS],
        None if app.instruments.has_piano() => vec![&instruments::PIANO_KEYS],
        None => {
            let mut sections = of_view(app);
            sections.extend([&deck::KEYS, &GENERAL, &LISTS]);
            sections
        }
    };
    sections.push(&TERMINAL);
    sections
}

fn of_view(app: &App) -> Vec<&'static Section> {
    let own = match app.view {
        View::Library => &library::KEYS,
        View::Player => &player::KEYS,
        View::Instruments => &instruments::KEYS,
        View::Effects => &effects::KEYS,
        View::Compare => &compare::KEYS,
    };
    match app.focus() {
        Pane::Queue => vec![&library::QUEUE_KEYS, own],
        Pane::Proposals => vec![&effects::PROPOSAL_KEYS, own],
        Pane::Uses => vec![&uses::KEYS, own],
        _ => vec![own],
    }
}

pub(super) fn action(app: &App, key: KeyEvent) -> Option<Action> {
    let name = name_of(key)?;
    let bindings = sections(app).into_iter().flat_map(|section| section.bindings);
    let mut keys = bindings.flat_map(|binding| binding.keys);
    keys.find(|(names, _)| names.split(' ').any(|known| known == name)).map(|&(_, action)| action)
}

fn name_of(key: KeyEvent) -> Option<String> {
    let held = key.modifiers & (KeyModifiers::CONTROL | KeyModifiers::ALT);
    Some(match key.code {
        KeyCode::Char(letter) if held == KeyModifiers::CONTROL => format!("ctrl-{letter}"),
        // Both together are AltGr, with which many layouts type brackets.
        KeyCode::Char(_) if held == KeyModifiers::ALT => return None,
        KeyCode::Char(' ') => "space".into(),
        KeyCode::Char(letter) => letter.into(),
        KeyCode::F(number) => format!("f{number}"),
        named => format!("{named:?}").to_lowercase(),
    })
}
