//! The playing position of one song.

use super::rules::Rules;
use crate::gax::{RowAction, Song};

/// What a frame is to the channels.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Tick {
    pub(super) starts_row: bool,
    pub(super) starts_order: bool,
    /// The frame after the last row of a song that stops there.
    pub(super) halts: bool,
}

#[derive(Debug, Clone)]
pub(super) struct Transport {
    /// `None` before the first frame.
    order: Option<u16>,
    pub(super) row: u16,
    /// Frames per row.
    pub(super) speed: u8,
    alternate_speed: u8,
    row_timer: u8,
    break_pending: bool,
    pub(super) stops_at_end: bool,
    /// Not the driver's: spares the last notes the jump to the loop order's transpose.
    pub(super) keeps_last_transpose: bool,
    /// Set in the first frame of each repeat, and while the song is stopped.
    pub(super) song_end: bool,
    /// How many times the last order has been played to its end.
    pub(super) passes: u32,
}

impl Transport {
    pub(super) fn new(stops_at_end: bool) -> Self {
        Self {
            order: None,
            row: 0,
            speed: 6,
            alternate_speed: 0,
            row_timer: 0,
            break_pending: true,
            stops_at_end,
            keeps_last_transpose: false,
            song_end: false,
            passes: 0,
        }
    }

    pub(super) fn order(&self) -> usize {
        self.order.unwrap_or(0).into()
    }

    /// Whether channels no longer read rows. Command `70y` stops the song without this.
    pub(super) fn is_halted(&self) -> bool {
        self.speed == 0 && self.alternate_speed == 0
    }

    pub(super) fn advance(&mut self, song: &Song, rules: Rules, speed_adjust: i8) -> Tick {
        self.song_end = self.speed == 0;
        if self.song_end || rules.is_running(self.row_timer) {
            self.row_timer = self.row_timer.wrapping_sub(1);
            return Tick::default();
        }
        if self.alternate_speed != 0 {
            std::mem::swap(&mut self.speed, &mut self.alternate_speed);
        }
        self.row_timer = (i32::from(self.speed) - 1 + i32::from(speed_adjust)).max(0) as u8;
        self.row += 1;
        let starts_order = std::mem::take(&mut self.break_pending) || self.row >= song.rows;
        if starts_order {
            self.next_order(song);
        }
        Tick { starts_row: true, starts_order, halts: self.speed == 0 }
    }

    fn next_order(&mut self, song: &Song) {
        let next = self.order.map_or(0, |order| order.saturating_add(1));
        self.row = 0;
        self.song_end = usize::from(next) >= song.order_count();
        self.order = Some(if self.song_end { song.loop_order } else { next });
        self.passes = self.passes.saturating_add(self.song_end.into());
        if self.song_end && self.stops_at_end {
            self.speed = 0;
            self.alternate_speed = 0;
        }
    }

    /// Applies a row's command, if it is one for the transport.
    pub(super) fn apply(&mut self, action: RowAction) {
        match action {
            RowAction::Speed { frames, alternate } => {
                self.speed = frames;
                self.alternate_speed = alternate;
                self.row_timer = frames.wrapping_sub(1);
            }
            RowAction::Break => self.break_pending = true,
            _ => {}
        }
    }

    /// Skips the frames in which a row only waits, and counts them.
    pub(super) fn skip_to_next_row(&mut self, rules: Rules) -> u8 {
        let timer = std::mem::take(&mut self.row_timer);
        if rules.is_running(timer) { timer } else { 0 }
    }
}
