//! The player: channels, pattern, orders and spectrum.

use ratatui::layout::Rect;

use super::channels::{self, Grid};
use super::{orders, pattern};
use crate::engine::Position;
use crate::gax::Song;
use crate::tui::deck::{HIGHEST_HZ, LOWEST_HZ};
use crate::tui::shell::App;
use crate::tui::widgets::notation::about_song;
use crate::tui::widgets::{Ink, Screen, below, columns, split_bottom, split_right, strip};
use crate::tui::{effects, library};

/// From this width on, the order list stands beside the pattern.
const WIDE: u16 = 120;
/// The least that the details and the queue need.
const SIDEBAR_WIDTH: u16 = 34;
const SPECTRUM_LABELS: [(f32, &str); 8] = [
    (50.0, "50"),
    (100.0, "100"),
    (200.0, "200"),
    (500.0, "500"),
    (1e3, "1k"),
    (2e3, "2k"),
    (5e3, "5k"),
    (1e4, "10k"),
];

pub(crate) fn draw(screen: &mut Screen<'_>, area: Rect, app: &App) {
    let Some(now) = &app.deck.now else {
        let why = match app.deck.piece {
            Some(_) => "Loading…",
            None => "Nothing is playing. Space plays the song chosen in the library.",
        };
        return screen.notice(area, why);
    };
    let band_height = if area.height < 14 { 0 } else { (area.height / 5).clamp(4, 12) };
    let (upper, band) = split_bottom(area, band_height);
    let Some(song) = app.deck.song() else {
        effects::voices(screen, upper, app);
        return spectrum(screen, band, app);
    };
    let mut main = upper;
    if area.width >= WIDE {
        let has_room = orders::table_width(song) <= area.width / 4;
        let width = if has_room { orders::table_width(song) } else { orders::brief_width(song) };
        let (rest, side) = split_right(upper, width.max(SIDEBAR_WIDTH));
        main = rest;
        sidebar(screen, side, song, now.position, app);
        spectrum(screen, band, app);
    } else {
        let (left, right) = split_right(band, band.width * 3 / 5);
        orders::draw_run(screen, left, song, now.position, app);
        spectrum(screen, right, app);
    }

    let main = screen.pane(main, "Channels", &about_song(song), false);
    let count = song.channels.len();
    // In one row the scopes stand over their columns of the pattern.
    let beside_gutter = strip(main, pattern::GUTTER, main.width);
    let scopes = if Grid::new(count, beside_gutter.width).down == 1 { beside_gutter } else { main };
    let grid = Grid { is_aligned: scopes != main, ..Grid::new(count, scopes.width) };
    let height = grid.height(area.height).min(main.height * 2 / 3);
    let height = channels::draw(screen, Rect { height, ..scopes }, grid, app);
    pattern::draw(screen, below(main, height), grid, song, now.position, app);
}

/// The order list, and below it as much else as fits.
fn sidebar(screen: &mut Screen<'_>, area: Rect, song: &Song, at: Position, app: &App) {
    let voices = app.deck.effect_voices().len() as u16;
    let (upper, lower) =
        split_bottom(area, if voices > 0 { (voices + 2).min(area.height / 3) } else { 0 });
    effects::voices(screen, lower, app);
    orders::draw_table(screen, upper, song, at, app);
    let rest = below(upper, song.order_count() as u16 + 2);
    if let Some(piece) = &app.deck.piece
        && rest.height >= library::DETAILS_HEIGHT - 1
    {
        library::details(screen, rest, piece.game, piece.song, app);
    }
    let rest = below(rest, library::DETAILS_HEIGHT);
    if rest.height >= 2 {
        library::queue(screen, rest, app);
    }
}

/// The channels and the spectrum, as far as they fit, for the room that another view has to spare.
pub(crate) fn glimpse(screen: &mut Screen<'_>, area: Rect, app: &App) {
    if area.is_empty() {
        return;
    }
    let grid = Grid::new(app.deck.channels().len(), area.width);
    let height = 1 + grid.height(2 * area.height) + u16::from(area.height >= 24);
    let fits = height <= area.height && !app.deck.channels().is_empty();
    let rest = if fits { area.height - height } else { area.height };
    let (scopes, bars) = split_bottom(area, if rest >= 4 { rest } else { 0 });
    if fits {
        let scopes = screen.pane(scopes, "Channels", "", false);
        channels::draw(screen, scopes, grid, app);
    }
    spectrum(screen, bars, app);
}

fn spectrum(screen: &mut Screen<'_>, area: Rect, app: &App) {
    let area = screen.pane(area, "Spectrum", "", false);
    let (bars, axis) = split_bottom(area, (area.height >= 6).into());
    columns(screen, bars, |from, to| app.meters.band(from, to));
    for (hz, label) in SPECTRUM_LABELS {
        let at = (hz / LOWEST_HZ).log(HIGHEST_HZ / LOWEST_HZ);
        screen.pen(axis, 0).skip((at * f32::from(area.width)) as u16).put(label, Ink::Muted);
    }
}
