//! The order list: a table where there is room, and otherwise a run of numbers.

use std::collections::HashMap;

use crate::engine::Position;
use crate::gax::{Row, Song};
use ratatui::layout::Rect;

use super::notation::clock;
use crate::tui::input::Target;
use crate::tui::state::{App, Pane};
use crate::tui::theme::Ink;
use crate::tui::widgets::{Screen, line_of, strip};

/// For an order's mark, number and time.
const LABEL_WIDTH: u16 = 12;

/// The width at which the table shows every channel's pattern.
pub(super) fn table_width(song: &Song) -> u16 {
    LABEL_WIDTH + 3 * song.channels.len() as u16
}

fn heading(screen: &mut Screen<'_>, area: Rect, song: &Song, at: Position) -> Rect {
    let last = song.order_count().saturating_sub(1);
    let note = format!("{:02}/{last:02} · speed {}", at.order, at.speed);
    screen.clickable(area, Target::Pane(Pane::Orders));
    screen.pane(area, "Order", &note, false)
}

fn mark(order: usize, song: &Song, app: &App) -> &'static str {
    let loops = app.deck.timeline.as_ref().is_some_and(|it| it.0.loop_frame.is_some());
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
    // Each channel's patterns are numbered as they first appear, which shows the song's form.
    let mut numbers = vec![HashMap::new(); song.channels.len()];
    for (order, y) in (0..shown.end).map(|order| (order, order.checked_sub(first))) {
        let line = y.map_or(Rect::ZERO, |y| line_of(area, y as u16));
        let start = app.deck.timeline.as_ref().and_then(|it| it.order(order));
        let mut pen = screen.pen(line, 0);
        pen.put(mark(order, song, app), Ink::Warning).put_count(order, Ink::Text).skip(1);
        pen.put(
            &format!("{:>5}  ", start.map(|it| clock(it.start)).unwrap_or_default()),
            Ink::Muted,
        );
        for (channel, (orders, numbers)) in song.channels.iter().zip(&mut numbers).enumerate() {
            let (pattern, count) =
                (orders[order].pattern, numbers.values().filter(|it| Option::is_some(it)).count());
            let is_heard = || song.pattern(pattern).any(|row| row != Row::default());
            let number = *numbers.entry(pattern).or_insert_with(|| is_heard().then_some(count + 1));
            let ink = Ink::Faint.when(app.deck.is_muted(channel), Ink::Channel(channel));
            match (number, has_numbers) {
                (Some(number), true) => _ = pen.put(&format!("{number:<3}"), ink),
                (Some(_), false) => pen.mark('▪', ink),
                (None, _) => pen.marks(if has_numbers { "·  " } else { "·" }, Ink::Faint),
            }
        }
        screen.clickable(line, Target::Row(Pane::Orders, order));
        if order == at.order {
            screen.tint(line, Ink::Cursor);
        }
    }
}
