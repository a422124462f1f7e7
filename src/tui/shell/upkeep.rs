//! What happens without being asked for: time passes, and one part follows another.

use std::time::Duration;

use super::{App, Pane, View};
use crate::app::library::GameId;

impl App {
    /// Whether the picture changes all the time.
    pub(super) fn is_moving(&self) -> bool {
        let is_heard = self.deck.audition.iter().any(|voice| voice.gain > 0.0);
        self.deck.is_playing() || is_heard || self.exports.running.is_some()
    }

    /// Says whether there is something new to show.
    pub(super) fn tick(&mut self, passed: Duration) -> bool {
        let was_moving = self.is_moving();
        let last_frame = self.deck.now.as_ref().map(|now| now.frame);
        self.deck.catch_up();
        // On a busy machine a seek may be done long after its key.
        let has_moved = self.deck.now.as_ref().map(|now| now.frame) != last_frame;
        let has_new_output = self.follow_output();
        if self.deck.take_refusal() {
            self.messages.news("Refused: the effect's priority is too low to get a voice");
        }
        if self.deck.has_finished() {
            self.play_on();
            self.settle();
        }
        let has_released = self.release_piano_keys();
        // A paused picture shows its own frame, with nothing left over from those before.
        let seconds = if self.deck.is_paused { f32::INFINITY } else { passed.as_secs_f32() };
        self.meters.update(self.deck.now.as_ref(), seconds);
        self.remember_listening();
        let has_lost_message = self.messages.expire();
        has_lost_message || has_new_output || has_released || has_moved || was_moving
    }

    /// Brings everything that depends on something else up to date.
    pub(crate) fn settle(&mut self) {
        self.library.follow(&self.games);
        self.settle_arrival();
        self.settle_deck();
        let has_game = self.game.is_some_and(|game| self.games.entry(game).is_some());
        if self.view == View::Library || !has_game {
            let first = self.shown_games().first().copied();
            self.game = self.library.selected_game().or(self.game).or(first);
        }
        self.settle_player();
        self.settle_instruments();
        self.settle_effects();
        self.settle_compare();
        self.settle_uses();
        let in_use = self.games_in_use();
        self.keep_loaded(&in_use);
        for pane in [Pane::Queue, Pane::Uses] {
            if let Some((len, cursor)) = self.list(pane) {
                cursor.keep_within(len);
            }
        }
        if self.overlay.is_none() {
            // A pane that has gone must not take the keys back when it returns.
            self.pane = self.focus();
        }
    }

    /// The games that must be in memory now. Browsing the library needs none.
    fn games_in_use(&self) -> Vec<GameId> {
        let mut games: Vec<_> = self.effects.unsaved_games().collect();
        games.extend(self.games.arriving());
        if let Some(piece) = &self.deck.piece
            && self.needs_sound()
        {
            games.push(piece.game);
        }
        match self.view {
            View::Instruments if self.deck.piece.is_none() => {
                games.extend(self.library.selected_game());
            }
            View::Effects => games.extend(self.game),
            View::Compare => games.extend(self.compared_games().into_iter().flatten()),
            _ => {}
        }
        games
    }
}
