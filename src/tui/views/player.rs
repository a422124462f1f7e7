//! The player: channels, pattern, orders and spectrum.

use crate::engine::Position;
use crate::gax::Song;
use ratatui::layout::Rect;

use super::channels::{self, Grid};
use super::notation::about_song;
use super::{effects, library, orders, pattern};
use crate::tui::state::{App, Entry, HIGHEST_HZ, LOWEST_HZ};
use crate::tui::theme::Ink;
use crate::tui::widgets::{Screen, below, columns, split_bottom, split_right, strip};

/// From this width on, the order list stands beside the pattern.
const WIDE: u16 = 120;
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

pub(super) fn draw(screen: &mut Screen<'_>, area: Rect, app: &App) {
    let Some(now) = &app.deck.now else {
        return screen
            .notice(area, "Nothing is playing. Space plays the song chosen in the library.");
    };
    let band_height = if area.height < 14 { 0 } else { (area.height / 5).clamp(4, 12) };
    let (upper, band) = split_bottom(area, band_height);
    let Some(song) = app.deck.song() else {
        effects::voices(screen, upper, app);
        return spectrum(screen, band, app);
    };
    let mut main = upper;
    if area.width >= WIDE {
        let wanted = Some(orders::table_width(song)).filter(|&width| width <= area.width / 4);
        let width = wanted.unwrap_or(orders::table_width(song) - 2 * song.channels.len() as u16);
        let side;
        (main, side) = split_right(upper, width.max(34));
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
    if rest.height >= library::DETAILS_HEIGHT - 1 {
        library::details(screen, rest, app.deck.song_id().map(Entry::Song), app);
    }
    let rest = below(rest, library::DETAILS_HEIGHT);
    if rest.height >= 2 {
        library::queue(screen, rest, app);
    }
}

pub(super) fn spectrum(screen: &mut Screen<'_>, area: Rect, app: &App) {
    let area = screen.pane(area, "Spectrum", "", false);
    let (bars, axis) = split_bottom(area, (area.height >= 6).into());
    columns(screen, bars, |from, to| app.meters.band(from, to));
    for (hz, label) in SPECTRUM_LABELS {
        let at = (hz / LOWEST_HZ).log(HIGHEST_HZ / LOWEST_HZ);
        screen.pen(axis, 0).skip((at * f32::from(area.width)) as u16).put(label, Ink::Muted);
    }
}
