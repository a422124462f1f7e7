//! The Player view: channels, pattern, orders and spectrum.

mod channels;
mod draw;
mod keys;
mod orders;
mod pattern;

pub(crate) use draw::{draw, glimpse};
pub(crate) use keys::KEYS;

use super::shell::App;
use super::widgets::{Cursor, Motion, cycle};

const ORDERS_PER_PAGE: isize = 4;

#[derive(Debug, Default)]
pub(crate) struct PlayerView {
    /// The channel that mute and solo apply to.
    channel: usize,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Command {
    NextChannel(isize),
    PickChannel(usize),
    Mute,
    Solo,
    UnmuteAll,
    LoopOrder,
}

impl App {
    pub(crate) fn command_player(&mut self, command: Command) {
        let count = self.deck.channels().len();
        let chosen = 1_u32.unbounded_shl(self.player.channel as u32);
        match command {
            Command::NextChannel(steps) => {
                let channels: Vec<_> = (0..count).collect();
                self.player.channel = cycle(&channels, self.player.channel, steps);
            }
            Command::PickChannel(channel) => self.player.channel = channel,
            Command::Mute => self.deck.set_muted(self.deck.muted ^ chosen),
            Command::Solo => {
                let all = !u32::MAX.unbounded_shl(count as u32);
                let others = all & !chosen;
                self.deck.set_muted(if self.deck.muted == others { 0 } else { others });
            }
            Command::UnmuteAll => self.deck.set_muted(0),
            Command::LoopOrder if self.deck.looped_order.is_some() => self.deck.loop_order(None),
            Command::LoopOrder => self.deck.loop_order(self.deck.order()),
        }
    }

    pub(crate) fn go_by_order(&mut self, motion: Motion) {
        let (Some(order), Some(timeline)) = (self.deck.order(), &self.deck.timeline) else {
            return;
        };
        let motion = match motion {
            Motion::Pages(pages) => Motion::Lines(pages * ORDERS_PER_PAGE),
            other => other,
        };
        let mut cursor = Cursor::default();
        cursor.go(Motion::To(order), timeline.order_count());
        cursor.go(motion, timeline.order_count());
        self.deck.seek_order(cursor.index());
    }

    pub(crate) fn settle_player(&mut self) {
        if let Some(last) = self.deck.channels().len().checked_sub(1) {
            self.player.channel = self.player.channel.min(last);
        }
    }
}
