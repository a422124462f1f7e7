//! The pattern, scrolling under the row that is heard.

use ratatui::layout::Rect;

use super::channels::Grid;
use crate::engine::Position;
use crate::gax::{Command, Note, Order, Row, Song};
use crate::tui::deck::Timeline;
use crate::tui::shell::{App, Pane, Target};
use crate::tui::widgets::{Ink, Pen, Screen, below, line_of, notation, strip};

/// For the row numbers.
pub(super) const GUTTER: u16 = 4;
/// The widths of `C-4 12 C80`, `C-4 12` and `C-4`.
const CELL_WIDTHS: [u16; 3] = [10, 6, 3];
/// A taller pattern has a heading even where that would be empty.
const ROOMY_HEIGHT: u16 = 20;
const ROWS_PER_BEAT: usize = 4;
/// The command that ends an order early.
const BREAK: u8 = 0xD;

/// One order's rows, by channel and then by row.
struct Block(Vec<Vec<Row>>);

impl Block {
    fn of(song: &Song, order: Option<usize>) -> Self {
        let rows = |orders: &Vec<Order>| {
            order
                .and_then(|it| orders.get(it))
                .map_or(Vec::new(), |it| song.pattern(it.pattern).collect())
        };
        let mut channels: Vec<Vec<Row>> = song.channels.iter().map(rows).collect();
        let breaks =
            channels.iter().filter_map(|it| it.iter().position(|row| row.command.code == BREAK));
        if let Some(last) = breaks.min() {
            for rows in &mut channels {
                rows.truncate(last + 1);
            }
        }
        Self(channels)
    }

    fn len(&self) -> usize {
        self.0.first().map_or(0, Vec::len)
    }
}

/// Which channels show, and how wide.
#[derive(Clone, Copy)]
struct Columns {
    first: usize,
    count: usize,
    pitch: u16,
}

impl Columns {
    /// Under the scopes if possible. Otherwise the chosen channel is kept in sight.
    fn new(grid: Grid, channels: usize, chosen: usize, width: u16) -> Self {
        let fitting = ((width + 1) / channels.max(1) as u16).max(CELL_WIDTHS[2] + 1);
        let pitch = if grid.is_aligned { grid.pitch } else { fitting };
        let count = usize::from((width + 1) / pitch.max(1)).min(channels);
        Self { first: chosen.saturating_sub(count / 2).min(channels - count), count, pitch }
    }

    fn places(self, area: Rect) -> impl Iterator<Item = (usize, Rect)> {
        let place = move |index| strip(area, GUTTER + index * self.pitch, self.pitch - 1);
        (self.first..self.first + self.count).zip((0..).map(place))
    }
}

pub(super) fn draw(
    screen: &mut Screen<'_>,
    area: Rect,
    grid: Grid,
    song: &Song,
    at: Position,
    app: &App,
) {
    let columns = Columns::new(
        grid,
        song.channels.len(),
        app.player.channel,
        area.width.saturating_sub(GUTTER),
    );
    let is_ever_transposed = song.channels.iter().flatten().any(|order| order.transpose != 0);
    let has_heading = !grid.is_aligned || is_ever_transposed || area.height > ROOMY_HEIGHT;
    if has_heading {
        for (channel, place) in columns.places(area) {
            let mut pen = screen.pen(place, 0);
            if !grid.is_aligned {
                let ink = Ink::Cursor.when(channel == app.player.channel, Ink::Channel(channel));
                pen.put(&(channel + 1).to_string(), ink).skip(1);
            }
            let transpose = song.channels[channel].get(at.order).map_or(0, |it| it.transpose);
            if transpose != 0 && pen.room() >= 3 {
                pen.put(&format!("{transpose:+}"), Ink::Special);
            }
            screen.clickable(line_of(place, 0), Target::Channel(channel));
        }
    }

    let area = below(area, has_heading.into());
    screen.clickable(area, Target::Pane(Pane::Orders));
    let loops = app.deck.timeline.as_ref().is_some_and(Timeline::loops);
    let following = Some(at.order + 1).filter(|&next| next < song.order_count());
    let next = app.deck.looped_order.or(following).or(loops.then_some(song.loop_order.into()));
    let before = app.deck.looped_order.or(at.order.checked_sub(1));
    let [before, current, next] = [before, Some(at.order), next].map(|it| Block::of(song, it));
    let middle = area.height.saturating_sub(1) / 2;
    for y in 0..area.height {
        let row = at.row as isize + y as isize - middle as isize;
        let (block, index) = match usize::try_from(row) {
            Ok(row) if row < current.len() => (&current, Some(row)),
            Ok(row) => (&next, Some(row - current.len())),
            Err(_) => (&before, before.len().checked_add_signed(row)),
        };
        let line = line_of(area, y);
        if let Some(index) = index.filter(|&index| index < block.len()) {
            draw_row(screen, line, columns, block, index, app);
        }
        if y == middle {
            screen.tint(line, Ink::Cursor);
        } else if !std::ptr::eq(block, &current) {
            screen.tint(line, Ink::Faint);
        }
    }
}

fn draw_row(
    screen: &mut Screen<'_>,
    line: Rect,
    columns: Columns,
    block: &Block,
    index: usize,
    app: &App,
) {
    let is_beat = index.is_multiple_of(ROWS_PER_BEAT);
    screen.pen(line, 0).put_count(index, Ink::Text.when(is_beat, Ink::Faint));
    for (channel, place) in columns.places(line) {
        let empty = Ink::Muted.when(is_beat, Ink::Faint);
        draw_cell(&mut screen.pen(place, 0), block.0[channel][index], Ink::Channel(channel), empty);
        if app.deck.is_muted(channel) {
            screen.tint(place, Ink::Faint);
        }
    }
}

/// Where there is no room for a command's own column, it shows on rows without a note.
fn draw_cell(pen: &mut Pen<'_>, row: Row, ink: Ink, empty: Ink) {
    let [full, medium, _] = CELL_WIDTHS.map(|width| pen.room() >= width);
    if !full && row.note == Note::NONE && row.command != Command::default() {
        return notation::command(pen.skip(if medium { 3 } else { 0 }), row.command);
    }
    match row.note {
        Note::NONE => pen.marks("···", empty),
        Note::OFF => pen.marks("===", Ink::Muted),
        note => pen.put(&note.to_string(), Ink::Text),
    };
    if medium {
        match row.instrument {
            0 => pen.marks(" ··", Ink::Faint),
            number => pen.put_count(number.into(), ink),
        };
    }
    if full {
        notation::command(pen.skip(1), row.command);
    }
}
