//! What is being listened to, kept in the library for the next start.

use crate::app::library::Listening;
use crate::gax::FRAMES_PER_SECOND;
use crate::tui::shell::App;

/// The most of the position that a crash may lose, in seconds.
const POSITION_SLACK: f64 = 2.0;

impl App {
    /// Comes back paused, and without opening the song's game.
    pub(crate) fn restore_listening(&mut self, listening: Listening) {
        self.order.queue.clone_from(&listening.queue);
        self.order.source = listening.source.clone();
        self.order.repeat = listening.repeat;
        self.order.set_shuffled(listening.is_shuffled);
        if let Some(percent) = listening.volume_percent {
            self.deck.set_volume(percent);
        }
        self.deck.switched_mixer = listening.mixer;
        if let Some(mixer) = listening.mixer
            && !self.deck.overrides.chooses_mixer()
        {
            self.deck.switch_mixer_to(mixer);
        }
        if let Some(song) = listening.song
            && let Some(piece) = self.piece_of(song)
        {
            self.order.started(song);
            self.deck.prepare(piece, listening.frame);
            self.deck.set_paused(true);
            self.show_playing_song();
        }
        // Until something changes, what another workstation has stored is left alone.
        self.deck.remembered = self.listening();
    }

    fn listening(&self) -> Listening {
        Listening {
            queue: self.order.queue.clone(),
            source: self.order.source.clone(),
            song: self.deck.song_id(),
            frame: self.deck.frame_at_own_tempo(),
            volume_percent: Some(self.deck.volume_percent),
            mixer: self.deck.switched_mixer,
            repeat: self.order.repeat,
            is_shuffled: self.order.is_shuffled,
        }
    }

    /// Stores every change at once, but the position of a playing song only now and then.
    pub(crate) fn remember_listening(&mut self) {
        let mut now = self.listening();
        let moved = now.frame.abs_diff(self.deck.remembered.frame) as f64 / FRAMES_PER_SECOND;
        if self.deck.is_playing() && now.song == self.deck.remembered.song && moved < POSITION_SLACK
        {
            now.frame = self.deck.remembered.frame;
        }
        if now == self.deck.remembered {
            return;
        }
        self.deck.remembered = now.clone();
        let library = self.games.library.clone();
        self.jobs.save(move || library.save_listening(&now));
    }
}
