//! The order list: a table where there is room, and otherwise a run of numbers.

use std::collections::HashMap;

use ratatui::layout::Rect;

use crate::args::print;
use crate::engine::Position;
use crate::gax::{Order, Row, Song};
use crate::tui::deck::Timeline;
use crate::tui::shell::{App, Pane, Target};
use crate::tui::widgets::{Ink, Screen, line_of, strip};

/// For an order's mark, number and time.
const LABEL_WIDTH: u16 = 12;

/// The width at which the table shows every channel's pattern.
pub(super) fn table_width(song: &Song) -> u16 {
    LABEL_WIDTH + 3 * song.channels.len() as u16
}

/// The width at which it shows only whether each channel has one.
pub(super) fn brief_width(song: &Song) -> u16 {
    LABEL_WIDTH + song.channels.len() as u16
}

fn heading(screen: &mut Screen<'_>, area: Rect, song: &Song, at: Position) -> Rect {
    let last = song.order_count().saturating_sub(1);
    let note = format!("{:02}/{last:02} · speed {}", at.order, at.speed);
    screen.clickable(area, Target::Pane(Pane::Orders));
    screen.pane(area, "Order", &note, false)
}

fn mark(order: usize, song: &Song, app: &App) -> &'static str {
    let loops = app.deck.timeline.as_ref().is_some_and(Timeline::loops);
    match app.deck.looped_order {
        Some(looped) if looped == order => "∞",
        _ if loops && order == usize::from(song.loop_order) => "↻",
        _ => " ",
    }
}

/// The first of `count` items to show in `room`, with `current` near the middle.
fn first_shown(current: usize, count: usize, room: u16) -> usize {
    current.saturating_sub(usize::from(room) / 2).min(count.saturating_sub(room.into()))
}

pub(super) fn draw_run(screen: &mut Screen<'_>, area: Rect, song: &Song, at: Position, app: &App) {
    let area = heading(screen, area, song, at);
    let width = if song.order_count() > 100 { 4 } else { 3 };
    let across = usize::from(area.width / width).max(1);
    let first =
        across * first_shown(at.order / across, song.order_count().div_ceil(across), area.height);
    for (place, order) in
        (first..song.order_count()).take(across * usize::from(area.height)).enumerate()
    {
        let cell =
            strip(line_of(area, (place / across) as u16), (place % across) as u16 * width, width);
        let ink = Ink::Cursor.when(order == at.order, Ink::Text.when(order > at.order, Ink::Muted));
        screen
            .pen(cell, 0)
            .put(mark(order, song, app), Ink::Warning)
            .put(&format!("{order:02}"), ink);
        screen.clickable(cell, Target::Row(Pane::Orders, order));
    }
}

pub(super) fn draw_table(
    screen: &mut Screen<'_>,
    area: Rect,
    song: &Song,
    at: Position,
    app: &App,
) {
    let area = heading(screen, area, song, at);
    let first = first_shown(at.order, song.order_count(), area.height);
    let shown = first..song.order_count().min(first + usize::from(area.height));
    let has_numbers = area.width >= table_width(song);
    let forms: Vec<_> = song.channels.iter().map(|it| form(song, &it[..shown.end])).collect();
    for (y, order) in (0..).zip(shown) {
        let line = line_of(area, y);
        let frames = app.deck.timeline.as_ref().and_then(|timeline| timeline.order(order));
        let start = frames.map(|frames| print::position(frames.start)).unwrap_or_default();
        let mut pen = screen.pen(line, 0);
        pen.put(mark(order, song, app), Ink::Warning).put_count(order, Ink::Text).skip(1);
        pen.put(&format!("{start:>5}  "), Ink::Muted);
        for (channel, form) in forms.iter().enumerate() {
            let ink = Ink::Faint.when(app.deck.is_muted(channel), Ink::Channel(channel));
            match form[order] {
                Some(number) if has_numbers => pen.put(&format!("{number:<3}"), ink),
                Some(_) => pen.mark('▪', ink),
                None => pen.marks(if has_numbers { "·  " } else { "·" }, Ink::Faint),
            };
        }
        screen.clickable(line, Target::Row(Pane::Orders, order));
        if order == at.order {
            screen.tint(line, Ink::Cursor);
        }
    }
}

/// A channel's patterns numbered as they first appear, which shows the song's form. An empty one
/// has no number.
fn form(song: &Song, orders: &[Order]) -> Vec<Option<usize>> {
    let mut numbers = HashMap::new();
    let mut count = 0;
    let mut form = Vec::new();
    for order in orders {
        let number = numbers.entry(order.pattern).or_insert_with(|| {
            if song.pattern(order.pattern).all(|row| row == Row::default()) {
                return None;
            }
            count += 1;
            Some(count)
        });
        form.push(*number);
    }
    form
}
