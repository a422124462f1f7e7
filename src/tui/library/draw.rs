//! The list of songs, the queue, and what is known of the chosen song.

use ratatui::layout::Rect;

use super::{Group, Member, Row};
use crate::app::library::{GameId, SongId};
use crate::args::print::{self, counted};
use crate::tui::games::Progress;
use crate::tui::shell::{App, Pane};
use crate::tui::widgets::notation::{about_song, listed};
use crate::tui::widgets::{
    Cell, Column, Ink, List, Screen, below, blank, split_bottom, split_right,
};
use crate::tui::{player, uses};

/// From this width on, the details stand beside the songs.
const WIDE: u16 = 120;
/// The heading, six facts and a gap.
pub(crate) const DETAILS_HEIGHT: u16 = 8;
/// Less spare room than this is not worth filling.
const LEAST_SPARE: u16 = 5;

pub(crate) fn draw(screen: &mut Screen<'_>, area: Rect, app: &App) {
    if area.width >= WIDE { draw_wide(screen, area, app) } else { draw_narrow(screen, area, app) }
}

/// The lines that the songs leave empty.
fn spare(area: Rect, app: &App) -> u16 {
    let needed = app.library.rows.len().max(3) + 3;
    usize::from(area.height).saturating_sub(needed) as u16
}

fn draw_wide(screen: &mut Screen<'_>, area: Rect, app: &App) {
    let is_live = app.deck.now.is_some() && area.height >= 30;
    let live_height = spare(area, app).clamp(area.height / 3, area.height * 3 / 5);
    let (upper, live) = split_bottom(area, if is_live { live_height } else { 0 });
    let (list, side) = split_right(upper, (area.width / 3).min(60));
    songs(screen, list, app);
    chosen_details(screen, side, app);
    let rest = below(side, DETAILS_HEIGHT);
    let uses_height = match app.uses.places.len() as u16 {
        0 => 0,
        count => (count + 2).min(rest.height / 2),
    };
    uses::draw(screen, Rect { height: uses_height, ..rest }, app);
    queue(screen, below(rest, uses_height), app);
    player::glimpse(screen, live, app);
}

fn draw_narrow(screen: &mut Screen<'_>, area: Rect, app: &App) {
    let longest = app.uses.places.len().max(app.order.queue.len()).min((area.height / 4).into());
    let lists_height = if longest == 0 { 0 } else { longest as u16 + 1 };
    let spare = spare(area, app).saturating_sub(lists_height).min(area.height / 2);
    let (upper, lower) = split_bottom(area, if spare >= LEAST_SPARE { spare } else { 0 });
    let (list, lists) = split_bottom(upper, lists_height);
    songs(screen, list, app);
    let queue_width = match (app.uses.places.is_empty(), app.order.queue.is_empty()) {
        (_, true) => 0,
        (true, false) => lists.width,
        (false, false) => lists.width * 2 / 5,
    };
    let (left, right) = split_right(lists, queue_width);
    uses::draw(screen, left, app);
    queue(screen, right, app);
    match app.deck.now {
        Some(_) => player::glimpse(screen, lower, app),
        None => chosen_details(screen, lower, app),
    }
}

fn note(app: &App) -> String {
    let library = &app.library;
    let count = library.song_count;
    let mut parts = vec![match library.search_words() {
        "" => format!("{count} in {}", counted(library.shown_games.len(), "game")),
        words => format!("{count} with “{words}”"),
    }];
    parts.push(format!("by {}", library.song_sort.name()));
    if library.shows_hidden {
        parts.push("hidden too".into());
    }
    if let Some(Progress { done, total }) = app.games.progress {
        parts.push(format!("reading file {done} of {total}"));
    }
    parts.join(" · ")
}

fn songs(screen: &mut Screen<'_>, area: Rect, app: &App) {
    let App { library, games, .. } = app;
    let has_focus = app.focus() == Pane::Songs;
    let area = screen.pane(area, "Songs", &note(app), has_focus);
    if library.rows.is_empty() {
        let why = if library.is_searching() {
            "No song fits the search. Escape clears it."
        } else if games.is_opening() {
            "Opening…"
        } else {
            "No game is open. Press o to choose a ROM, GSF set, .gax file, archive or folder."
        };
        return screen.notice(area, why);
    }
    let mut shown = library.shown_games.iter().filter_map(|&game| games.entry(game));
    let columns = [
        Column::number("#", 5),
        Column::text("Game #", 7).only_if(shown.any(|game| game.has_game_numbers)),
        Column::rest("Title"),
        Column::text("Artist", (area.width / 4).min(32)).needing(70),
        Column::number("Length", 7),
        Column::number("Ch", 2).needing(50),
        Column::number("Loop", 5).needing(50),
    ];
    let len = library.rows.len();
    let list = List { columns, len, cursor: &library.cursor, pane: Pane::Songs, has_focus };
    list.draw(screen, area, |index| match &library.rows[index] {
        Row { group, member: Some(member) } => song_cells(group, *member, app),
        Row { group, member: None } => heading_cells(group, app),
    });
}

fn frames_of(songs: &[SongId], app: &App) -> u64 {
    let entries = songs.iter().filter_map(|&song| app.games.song(song));
    entries.map(|(_, song)| song.frames(&app.deck.options)).sum()
}

fn heading_cells(group: &Group, app: &App) -> [Cell; 7] {
    let songs = app.library.songs_of(group, &app.games);
    let count = counted(songs.len(), "song");
    let game = if let Group::Game(game) = group { app.games.entry(*game) } else { None };
    let (name_ink, about) = match game {
        Some(game) if game.is_missing => (Ink::Faint, ("missing".into(), Ink::Warning)),
        Some(_) => (Ink::Key, (count, Ink::Muted)),
        None => (Ink::Special, (count, Ink::Muted)),
    };
    let is_folded = app.library.is_folded(group);
    let hides_playing = is_folded && app.deck.song_id().is_some_and(|song| songs.contains(&song));
    let playing = if hides_playing { '►' } else { ' ' };
    let fold = if is_folded { '▸' } else { '▾' };
    [
        (format!("{playing}   {fold}"), Ink::Good.when(hides_playing, Ink::Muted)),
        blank(),
        (group.name(&app.games).into(), name_ink),
        about,
        (print::length(frames_of(&songs, app)), Ink::Muted),
        blank(),
        blank(),
    ]
}

fn song_cells(group: &Group, member: Member, app: &App) -> [Cell; 7] {
    let Some((game, song)) = app.games.song(member.song) else {
        return std::array::from_fn(|_| blank());
    };
    let is_playing = app.deck.song_id() == Some(song.id);
    let queued = if app.order.queue.contains(&song.id) { '+' } else { ' ' };
    let state = if is_playing { '►' } else { queued };
    let star = if app.games.favourites.contains(&song.id) { '★' } else { ' ' };
    // In a list of several games, the game says more than the artist.
    let (place, credit) = match group {
        Group::Game(_) => (song.place, &song.artist),
        _ => (member.index + 1, &game.name),
    };
    let extra = if song.is_extra { " (extra)" } else { "" };
    let remark = if song.is_hidden { " (hidden)" } else { extra };
    let cells = [
        (format!("{state}{star}{place:>3}"), Ink::Good.when(is_playing, Ink::Muted)),
        match &song.game_numbers[..] {
            [] if game.has_game_numbers => ("unused".into(), Ink::Warning),
            numbers => (listed(numbers, ","), Ink::Special),
        },
        (format!("{}{remark}", song.title), Ink::Good.when(is_playing, Ink::Text)),
        (credit.clone(), Ink::Muted),
        (print::length(song.frames(&app.deck.options)), Ink::Text),
        (song.channels.to_string(), Ink::Muted),
        (song.loop_frame.map_or("ends".into(), print::position), Ink::Muted),
    ];
    if game.is_missing || song.is_hidden {
        cells.map(|(text, _)| (text, Ink::Faint))
    } else {
        cells
    }
}

fn chosen_details(screen: &mut Screen<'_>, area: Rect, app: &App) {
    if let Some(game) = app.library.selected_game() {
        details(screen, area, game, app.library.selected_song(), app);
    }
}

pub(crate) fn details(
    screen: &mut Screen<'_>,
    area: Rect,
    game: GameId,
    song: Option<SongId>,
    app: &App,
) {
    let Some(game) = app.games.entry(game) else { return };
    let entry = song.and_then(|song| game.song(song));
    let location = entry.and_then(|song| song.minigsf()).map_or(game.location(), Into::into);
    let holds = [counted(game.songs.len(), "song"), counted(game.effect_count, "effect")];
    let mut facts = vec![
        ("Game", listed(std::iter::once(&game.name).chain(&game.code), " · ")),
        ("File", location.file_name().unwrap_or_default().to_string_lossy().into()),
        ("Holds", holds.join(", ")),
    ];
    if let Some(entry) = entry {
        let pass = print::length(entry.pass_frames);
        facts.push(("Song", format!("{} at {} · {pass} a pass", entry.number, entry.address)));
    }
    match song.and_then(|song| app.games.track(song)) {
        Some((_, track)) => {
            let song = &track.song;
            let form = [counted(song.order_count(), "order"), counted(song.rows.into(), "row")];
            facts.extend([("Driver", about_song(song)), ("Form", form.join(" of "))]);
        }
        None => facts.push(("Driver", format!("GAX {}", game.drivers))),
    }
    let inside = screen.pane(area, "Details", "", false);
    for (y, (label, fact)) in (0..).zip(facts) {
        screen.pen(inside, y).put(&format!(" {label:<8}"), Ink::Muted).put(&fact, Ink::Text);
    }
}

pub(crate) fn queue(screen: &mut Screen<'_>, area: Rect, app: &App) {
    let queue = &app.order.queue;
    let has_focus = app.focus() == Pane::Queue;
    let area = screen.pane(area, "Queue", &counted(queue.len(), "song"), has_focus);
    if queue.is_empty() {
        screen.pen(area, 0).put(" In the library, a adds a song", Ink::Muted);
        return;
    }
    let columns = [
        Column::number("", queue.len().to_string().len().max(2) as u16),
        Column::rest(""),
        Column::rest("").needing(50),
        Column::number("", 5),
    ];
    let cursor = &app.library.queue_cursor;
    let list = List { columns, len: queue.len(), cursor, pane: Pane::Queue, has_focus };
    list.draw(screen, area, |index| {
        let number = ((index + 1).to_string(), Ink::Muted);
        let Some((game, song)) = app.games.song(queue[index]) else {
            return [number, blank(), blank(), blank()];
        };
        [
            number,
            (song.title.clone(), Ink::Faint.when(game.is_missing, Ink::Text)),
            (game.name.clone(), Ink::Muted),
            (print::length(song.frames(&app.deck.options)), Ink::Muted),
        ]
    });
}
