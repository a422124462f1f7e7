//! The library: the open games and their songs, the queue, and what is known of the chosen one.

use crate::game::Track;
use ratatui::layout::Rect;

use super::channels::{self, Grid};
use super::notation::{about_song, clock, listed};
use super::{player, uses};
use crate::args::print::counted;
use crate::tui::state::{App, Entry, OpenGame, Pane, SongId};
use crate::tui::theme::Ink;
use crate::tui::widgets::{Column, Screen, Table, below, split_bottom, split_right};

/// From this width on, the details stand beside the songs.
const WIDE: u16 = 120;

/// The heading, six facts and a gap.
pub(super) const DETAILS_HEIGHT: u16 = 8;

pub(super) fn draw(screen: &mut Screen<'_>, area: Rect, app: &App) {
    if area.width >= WIDE { draw_wide(screen, area, app) } else { draw_narrow(screen, area, app) }
}

/// The lines that the songs leave empty.
fn spare(area: Rect, app: &App) -> u16 {
    let needed = app.library.entries().len().max(3) + 3;
    usize::from(area.height).saturating_sub(needed) as u16
}

fn draw_wide(screen: &mut Screen<'_>, area: Rect, app: &App) {
    let is_live = app.deck.now.is_some() && area.height >= 30;
    let live_height = spare(area, app).clamp(area.height / 3, area.height * 3 / 5);
    let (upper, live) = split_bottom(area, if is_live { live_height } else { 0 });
    let (list, side) = split_right(upper, (area.width / 3).min(60));
    songs(screen, list, app);
    details(screen, side, app.library.selected(), app);
    let rest = below(side, DETAILS_HEIGHT);
    let uses_height =
        if app.uses.is_empty() { 0 } else { (app.uses.len() as u16 + 2).min(rest.height / 2) };
    uses::draw(screen, Rect { height: uses_height, ..rest }, app);
    queue(screen, below(rest, uses_height), app);
    now_playing(screen, live, app);
}

fn draw_narrow(screen: &mut Screen<'_>, area: Rect, app: &App) {
    let longest = app.uses.len().max(app.playlist.queue.len()).min((area.height / 4).into());
    let lists_height = if longest == 0 { 0 } else { longest as u16 + 1 };
    let spare = spare(area, app).saturating_sub(lists_height).min(area.height / 2);
    let (upper, lower) = split_bottom(area, if spare >= 5 { spare } else { 0 });
    let (list, lists) = split_bottom(upper, lists_height);
    songs(screen, list, app);
    let queue_width = match (app.uses.is_empty(), app.playlist.queue.is_empty()) {
        (_, true) => 0,
        (true, false) => lists.width,
        (false, false) => lists.width * 2 / 5,
    };
    let (left, right) = split_right(lists, queue_width);
    uses::draw(screen, left, app);
    queue(screen, right, app);
    match app.deck.now {
        Some(_) => now_playing(screen, lower, app),
        None => details(screen, lower, app.library.selected(), app),
    }
}

fn songs(screen: &mut Screen<'_>, area: Rect, app: &App) {
    let library = &app.library;
    let count = library.entries().iter().filter(|entry| entry.song().is_some()).count();
    let found = match library.search() {
        "" => format!("{count} in {}", counted(library.games().count(), "game")),
        words => format!("{count} with “{words}”"),
    };
    let has_focus = app.focus() == Pane::Songs;
    let area =
        screen.pane(area, "Songs", &format!("{found} · by {}", library.sort().name()), has_focus);
    if library.entries().is_empty() {
        let why = match library.games().next() {
            Some(_) => "No song fits the search. Escape clears it.",
            None if app.opening > 0 => "Opening…",
            None => {
                "No game is open. Press o to choose a ROM, GSF set, .gax file, archive or folder."
            }
        };
        return screen.notice(area, why);
    }
    let has_game_numbers = library.games().any(|(_, open)| open.game.has_game_numbers());
    let columns = [
        Column::number("#", 5),
        Column::text("Game #", 7).only_if(has_game_numbers),
        Column::rest("Title"),
        Column::text("Artist", (area.width / 4).min(32)).needing(70),
        Column::number("Length", 6),
        Column::number("Ch", 2).needing(50),
        Column::number("Loop", 5).needing(50),
    ];
    let table = Table {
        columns,
        len: library.entries().len(),
        cursor: &library.cursor,
        pane: Pane::Songs,
        has_focus,
    };
    table.draw(screen, area, |index| {
        let cells = match library.entries()[index] {
            Entry::Game(game) => library.get(game).map(game_cells),
            Entry::Song(song) => {
                library.track(song).map(|(open, track)| song_cells(song, open, track, app))
            }
        };
        cells.unwrap_or_else(|| std::array::from_fn(|_| (String::new(), Ink::Text)))
    });
}

fn game_cells(open: &OpenGame) -> [(String, Ink); 7] {
    let mut cells = std::array::from_fn(|_| (String::new(), Ink::Text));
    cells[2] = (open.game.name().into(), Ink::Key);
    cells[3] = (format!("GAX {}", listed(open.game.drivers(), ", ")), Ink::Muted);
    cells[4] = (clock(open.timings.iter().map(|timing| timing.frames).sum()), Ink::Muted);
    cells
}

fn song_cells(song: SongId, open: &OpenGame, track: &Track, app: &App) -> [(String, Ink); 7] {
    let timing = &open.timings[song.index];
    let is_playing = app.deck.song_id() == Some(song);
    let mark = if is_playing {
        "►"
    } else if app.playlist.queue.contains(&song) {
        "+"
    } else {
        ""
    };
    [
        (format!("{mark}{:>3}", track.number), Ink::Good.when(is_playing, Ink::Muted)),
        match &track.game_numbers[..] {
            [] if open.game.has_game_numbers() => ("unused".into(), Ink::Warning),
            numbers => (listed(numbers, ","), Ink::Special),
        },
        (track.title.clone(), Ink::Good.when(is_playing, Ink::Text)),
        (track.artist.clone(), Ink::Muted),
        (clock(timing.frames), Ink::Text),
        (track.song.channels.len().to_string(), Ink::Muted),
        (timing.loop_frame.map_or("ends".into(), clock), Ink::Muted),
    ]
}

pub(super) fn details(screen: &mut Screen<'_>, area: Rect, entry: Option<Entry>, app: &App) {
    let Some(open) = entry.and_then(|it| app.library.get(it.game())) else { return };
    let game = &open.game;
    let effects = open.effects.as_ref().map_or(0, |table| table.numbers.len());
    let mut facts = vec![
        ("Game", listed(std::iter::once(game.name()).chain(game.code()), " · ")),
        ("File", game.location().file_name().unwrap_or_default().to_string_lossy().into()),
        (
            "Holds",
            format!("{}, {}", counted(game.tracks().len(), "song"), counted(effects, "effect")),
        ),
    ];
    if let Some((_, track)) = entry.and_then(|it| app.library.track(it.song()?)) {
        let song = &track.song;
        let form = [counted(song.order_count(), "order"), counted(song.rows.into(), "row")];
        facts.extend([
            ("Song", format!("{} at {}", track.number, song.address)),
            ("Driver", about_song(song)),
            ("Form", listed(form, " of ")),
        ]);
    }
    let inside = screen.pane(area, "Details", "", false);
    for (y, (label, fact)) in (0..).zip(facts) {
        screen.pen(inside, y).put(&format!(" {label:<8}"), Ink::Muted).put(&fact, Ink::Text);
    }
}

pub(super) fn queue(screen: &mut Screen<'_>, area: Rect, app: &App) {
    let (queue, has_focus) = (&app.playlist.queue, app.focus() == Pane::Queue);
    let area = screen.pane(area, "Queue", &counted(queue.len(), "song"), has_focus);
    if queue.is_empty() {
        screen.pen(area, 0).put(" In the library, a adds a song", Ink::Muted);
        return;
    }
    let columns = [Column::number("", 2), Column::rest(""), Column::number("", 5)];
    let table = Table {
        columns,
        len: queue.len(),
        cursor: &app.playlist.cursor,
        pane: Pane::Queue,
        has_focus,
    };
    table.draw(screen, area, |index| {
        let song = queue[index];
        let known = app
            .library
            .track(song)
            .map(|(open, it)| (it.title.clone(), clock(open.timings[song.index].frames)));
        let (title, length) = known.unwrap_or_default();
        [((index + 1).to_string(), Ink::Muted), (title, Ink::Text), (length, Ink::Muted)]
    });
}

fn now_playing(screen: &mut Screen<'_>, area: Rect, app: &App) {
    if area.is_empty() {
        return;
    }
    let grid = Grid::new(app.deck.channels().len(), area.width);
    let height = 1 + grid.height(2 * area.height) + u16::from(area.height >= 24);
    let fits = height <= area.height && !app.deck.channels().is_empty();
    let rest = if fits { area.height - height } else { area.height };
    let (scopes, spectrum) = split_bottom(area, if rest >= 4 { rest } else { 0 });
    if fits {
        let scopes = screen.pane(scopes, "Channels", "", false);
        channels::draw(screen, scopes, grid, app);
    }
    player::spectrum(screen, spectrum, app);
}
