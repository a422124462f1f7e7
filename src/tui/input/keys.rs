//! Every key and what it does. The help and the hint line are drawn from these tables.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use crate::tui::actions::Action::{self, *};
use crate::tui::state::{App, Motion, Overlay, Pane, View};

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

const fn bind(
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
    bind("o", "open", "Open a file or folder", &[("o", Browse)]),
    bind("e", "export", "Export the selection", &[("e", AskExport)]),
    bind("E", "", "Cancel the export", &[("E", CancelExport)]),
    bind("O", "", "Settings", &[("O", AskSettings)]),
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
const PLAYBACK: Section = Section { title: "Playback", bindings: &[
    bind("space", "pause", "Pause or play", &[("space", TogglePause)]),
    bind("S", "", "Stop", &[("S", Stop)]),
    bind("n p", "next/previous", "Next or previous song", &[("n", NextSong), ("p", PreviousSong)]),
    bind(", .", "", "Seek 5 seconds", &[(",", SeekSeconds(-5)), (".", SeekSeconds(5))]),
    bind("t", "", "Go to a time", &[("t", AskTime)]),
    bind("- +", "volume", "Volume", &[("- _", Volume(-1)), ("+ =", Volume(1))]),
    bind("< >", "tempo", "Slower or faster", &[("<", Tempo(-1)), (">", Tempo(1))]),
    bind("x", "exact/studio", "Exact or studio sound", &[("x", SwitchMixer)]),
    bind("r", "repeat", "What follows a song", &[("r", NextRepeat)]),
    bind("z", "shuffle", "Shuffle", &[("z", ToggleShuffle)]),
]};

#[rustfmt::skip]
const LIBRARY: Section = Section { title: "Library", bindings: &[
    bind("enter", "play", "Play the song", &[("enter", Activate)]),
    bind("/", "search", "Search", &[("/", Search)]),
    bind("a", "queue", "Add to the queue", &[("a", Enqueue)]),
    bind("d", "", "Remove from the queue", &[("d delete", Dequeue)]),
    bind("s", "sort", "Change the order", &[("s", NextSort)]),
    bind("c", "rename", "Rename the song", &[("c f2", AskTitle)]),
    bind("C", "", "Close the game", &[("C", CloseGame)]),
]};

#[rustfmt::skip]
const PLAYER: Section = Section { title: "Player", bindings: &[
    bind("← →, h l", "seek", "Seek 5 seconds", &[("left h", SeekSeconds(-5)), ("right l", SeekSeconds(5))]),
    bind("↑ ↓, k j", "order", "Seek by order", &[]),
    bind("[ ]", "channel", "Choose a channel", &[("[", NextChannel(-1)), ("]", NextChannel(1))]),
    bind("m", "mute", "Mute the channel", &[("m", Mute)]),
    bind("s", "solo", "Solo the channel", &[("s", Solo)]),
    bind("u", "", "Unmute all channels", &[("u", UnmuteAll)]),
    bind("enter", "loop order", "Loop this order", &[("enter L", LoopOrder)]),
]};

#[rustfmt::skip]
const INSTRUMENTS: Section = Section { title: "Instruments", bindings: &[
    bind("enter", "piano", "Play it as a piano", &[("enter i", Activate)]),
    bind("← →, h l", "wave", "Choose a wave", &[("left h", NextWave(-1)), ("right l", NextWave(1))]),
]};

/// The other keys are notes: see [`piano_key`].
#[rustfmt::skip]
const PIANO: Section = Section { title: "Piano", bindings: &[
    bind("z-m q-p", "notes", "Two octaves of notes", &[]),
    bind("← →", "octave", "Lower or higher octave", &[("left", NextOctave(-1)), ("right", NextOctave(1))]),
    bind("↑ ↓", "instrument", "Choose an instrument", &[
        ("up", Move(Motion::Lines(-1))), ("down", Move(Motion::Lines(1))),
    ]),
    bind("space", "pause", "Pause or play the song", &[("space", TogglePause)]),
    bind("esc", "leave", "Leave the piano", &[("esc enter", Back)]),
]};

#[rustfmt::skip]
const EFFECTS: Section = Section { title: "Effects", bindings: &[
    bind("enter", "fire", "Fire the effect", &[("enter", Activate)]),
    bind("s", "stop", "Stop the effects", &[("s", StopEffects)]),
    bind("f", "find table", "Find tables to try", &[("f", FindTable)]),
    bind("c", "change", "Change the row", &[("c f2", AskRow)]),
    bind("a", "add", "Add a row", &[("a", AskNewRow)]),
    bind("d", "", "Delete the row", &[("d delete", DeleteRow)]),
    bind("w", "save", "Save the table", &[("w ctrl-s", SaveTable)]),
    bind("u", "", "Undo all unsaved changes", &[("u", RevertTable)]),
    bind("b", "", "Next bank, if any", &[("b", NextBank)]),
    bind("[ ]", "game", "Choose the game", &[("[", NextGame(-1)), ("]", NextGame(1))]),
]};

#[rustfmt::skip]
const PROPOSALS: Section = Section { title: "Proposed tables", bindings: &[
    bind("enter", "try", "Try the table", &[("enter", Activate)]),
    bind("esc", "close", "Close the list", &[("esc", Back)]),
]};

#[rustfmt::skip]
const USES: Section = Section { title: "Used in", bindings: &[
    bind("enter", "play scene", "Play the scene", &[("enter", Activate)]),
]};

#[rustfmt::skip]
const COMPARE: Section = Section { title: "Compare", bindings: &[
    bind("← →, h l", "hear left/right", "Hear either side", &[("left h enter", Hear(0)), ("right l", Hear(1))]),
    bind("s", "stop", "Stop the effect", &[("s", StopEffects)]),
    bind("[ ]", "left game", "Choose the left game", &[("[", NextGame(-1)), ("]", NextGame(1))]),
    bind("{ }", "right game", "Choose the right game", &[("{", NextRival(-1)), ("}", NextRival(1))]),
]};

#[rustfmt::skip]
const PICKER: Section = Section { title: "Opening files", bindings: &[
    bind("enter", "open", "Open file, enter folder", &[("enter right l", Activate)]),
    bind("←, h", "up", "Go up a folder", &[("left h backspace", ParentFolder)]),
    bind("a", "open whole folder", "Open all that is in it", &[("a", OpenWhole)]),
    bind("/", "search or path", "Search, or type a path", &[("/", Search)]),
    bind("esc", "close", "Close", &[("esc q o", Back)]),
]};

#[rustfmt::skip]
const READING: Section = Section { title: "Reading", bindings: &[
    bind("↑ ↓", "scroll", "Scroll", &[]),
    bind("esc", "close", "Close", &[("esc q ? ! enter f1", Back)]),
]};

#[rustfmt::skip]
const TYPING: Section = Section { title: "Typing", bindings: &[
    bind("enter", "accept", "Accept", &[("enter", Accept)]),
    bind("esc", "cancel", "Cancel", &[("esc", Back)]),
    bind("↑ ↓", "move", "Move", &[("up backtab", Move(Motion::Lines(-1))), ("down tab", Move(Motion::Lines(1)))]),
]};

/// These work even while typing.
#[rustfmt::skip]
const TERMINAL: Section = Section { title: "Terminal", bindings: &[
    bind("ctrl-z", "", "Suspend", &[("ctrl-z", Suspend)]),
    bind("ctrl-l", "", "Redraw", &[("ctrl-l", Repaint)]),
    bind("ctrl-c", "", "Quit without asking", &[("ctrl-c", QuitNow)]),
]};

/// The help's sections, with those for `view` first.
pub(crate) fn help_sections(view: View) -> Vec<&'static Section> {
    let mut all = vec![&PLAYBACK, &GENERAL, &LISTS, &LIBRARY, &PLAYER, &INSTRUMENTS, &PIANO];
    all.extend([&EFFECTS, &PROPOSALS, &USES, &COMPARE, &PICKER, &TERMINAL]);
    all.sort_by_key(|section| section.title != view.name());
    all
}

/// The sections that apply now. Of two that have a key, the earlier takes it.
pub(crate) fn sections(app: &App) -> Vec<&'static Section> {
    let of_pane = match app.focus() {
        Pane::Proposals => Some(&PROPOSALS),
        Pane::Uses => Some(&USES),
        _ => None,
    };
    let in_view =
        |own| of_pane.into_iter().chain([own, &PLAYBACK, &GENERAL, &LISTS, &TERMINAL]).collect();
    match (&app.overlay, app.view) {
        _ if app.is_typing() => vec![&TYPING, &TERMINAL],
        (Some(Overlay::Picker), _) => vec![&PICKER, &LISTS, &TERMINAL],
        (Some(_), _) => vec![&READING, &LISTS, &TERMINAL],
        _ if app.instruments.piano.is_some() => vec![&PIANO, &TERMINAL],
        (None, View::Library) => in_view(&LIBRARY),
        (None, View::Player) => in_view(&PLAYER),
        (None, View::Instruments) => in_view(&INSTRUMENTS),
        (None, View::Effects) => in_view(&EFFECTS),
        (None, View::Compare) => in_view(&COMPARE),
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

/// The keys of the two rows that trackers use as a piano, by semitone. The second row starts an
/// octave above the first.
pub(crate) const PIANO_ROWS: [&str; 2] = ["zsxdcvgbhnjm,l.;/", "q2w3er5t6y7ui9o0p"];

/// The semitone that a key plays, from the piano's lowest C.
pub(super) fn piano_key(key: KeyEvent) -> Option<u8> {
    let letter = key.code.as_char()?.to_ascii_lowercase();
    let in_row = |(octave, row): (u8, &str)| Some(12 * octave + row.find(letter)? as u8);
    (0..).zip(PIANO_ROWS).find_map(in_row)
}
