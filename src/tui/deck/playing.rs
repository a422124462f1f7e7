//! Starting songs and going on to the next, and bringing their music to the player.

use super::Piece;
use crate::app::library::{GameId, Repeat, SongId};
use crate::export::audio::Recording;
use crate::gax::FRAMES_PER_SECOND;
use crate::playback::Output;
use crate::tui::shell::{App, View};
use crate::{Error, Result, album};

/// Later in a song than this, the key for the previous song starts it again.
const RESTART_AFTER_SECONDS: f64 = 3.0;

impl App {
    pub(super) fn piece_of(&self, song: SongId) -> Option<Piece> {
        let (game, entry) = self.games.song(song)?;
        Some(Piece {
            game: song.game,
            song: Some(song),
            title: entry.title.clone(),
            artist: entry.artist.clone(),
            album: game.name.clone(),
            frames: entry.frames(&self.deck.options),
        })
    }

    /// A song as it is played, if its game is loaded.
    pub(super) fn music_of(&self, song: SongId) -> Option<Recording> {
        let (game, track) = self.games.track(song)?;
        let mut recording = album::recording(game, track, &self.deck.options);
        self.deck.overrides.override_params(&mut recording.cue.setup.params);
        Some(recording)
    }

    /// Plays a song that the user has chosen.
    pub(crate) fn play(&mut self, song: SongId) {
        self.order.failed.clear();
        self.order.is_running_on = false;
        self.begin(song);
    }

    fn run_on(&mut self, song: Option<SongId>) {
        if let Some(song) = song {
            self.order.is_running_on = true;
            self.begin(song);
        }
    }

    /// The sound follows once the game has been loaded.
    fn begin(&mut self, song: SongId) {
        let Some(piece) = self.piece_of(song) else { return };
        if let Some(playing) = self.deck.song_id() {
            self.library.follow_playing(playing, song, &self.order.source);
        }
        // A song that starts by itself must not take away the table that is being worked on.
        if !matches!(self.view, View::Effects | View::Compare) {
            self.game = Some(song.game);
        }
        self.order.started(song);
        self.games.forget_failure(song.game);
        self.deck.prepare(piece, 0);
        self.deck.set_paused(false);
    }

    /// The list that play goes on in, less what cannot be played.
    fn playable_songs(&self) -> Vec<SongId> {
        let mut songs = self.library.songs_from(&self.order.source, &self.games);
        songs.retain(|song| !self.order.failed.contains(song));
        songs
    }

    pub(super) fn resume(&mut self) {
        if self.deck.piece.is_some() {
            self.deck.set_paused(false);
        } else if self.order.queue.is_empty() {
            self.play_selection();
        } else {
            self.play_next();
        }
    }

    pub(super) fn play_next(&mut self) {
        let song = self.order.next(&self.playable_songs());
        self.run_on(song);
    }

    pub(super) fn play_previous(&mut self) {
        if self.deck.frame() as f64 > RESTART_AFTER_SECONDS * FRAMES_PER_SECOND {
            self.deck.seek(0);
        } else if let Some(song) = self.order.previous(&self.playable_songs()) {
            self.order.is_running_on = false;
            self.begin(song);
        }
    }

    /// Goes on after a piece has ended. Nothing follows a scene.
    pub(crate) fn play_on(&mut self) {
        let song = match self.deck.song_id() {
            Some(_) => self.order.after_end(&self.playable_songs()),
            None => None,
        };
        match song {
            Some(_) => self.run_on(song),
            None => self.deck.stop(),
        }
    }

    /// Whether the piece is heard or looked at. One that is merely remembered needs no game.
    pub(crate) fn needs_sound(&self) -> bool {
        !self.deck.is_waiting()
            || !self.deck.is_paused
            || matches!(self.view, View::Player | View::Instruments)
    }

    /// Starts the song that waits as soon as it can, and goes past any that fail.
    pub(crate) fn settle_deck(&mut self) {
        self.order.queue.retain(|&song| self.games.song(song).is_some());
        while let Some(song) = self.deck.song_id()
            && let Err(error) = self.start_waiting(song)
        {
            self.messages.error(error);
            self.deck.stop();
            if self.order.is_running_on {
                let goes_round = self.order.repeat == Repeat::All;
                let next = self.order.following(&self.playable_songs(), goes_round);
                self.run_on(next);
            }
        }
        self.deck.set_repeating(self.order.repeats_song());
        let is_played_by_hand =
            self.instruments.has_piano() || matches!(self.view, View::Effects | View::Compare);
        self.deck.player.set_responsive(is_played_by_hand);
    }

    fn start_waiting(&mut self, song: SongId) -> Result<()> {
        if !self.deck.is_waiting() {
            return Ok(());
        }
        let started = match self.games.loaded(song.game) {
            None => return Ok(()),
            Some(Err(error)) => {
                let others = self.games.entry(song.game).into_iter().flat_map(|it| &it.songs);
                self.order.failed.extend(others.map(|other| other.id));
                Err(error.clone())
            }
            Some(Ok(open)) => match self.music_of(song) {
                Some(music) => self.deck.start(music),
                None => Err(Error::request("the song is no longer there").in_file(open.location())),
            },
        };
        if started.is_err() {
            self.order.failed.insert(song);
        }
        started
    }

    /// Goes on with the playing song as it is now, after its game or a setting has changed.
    pub(crate) fn renew_song(&mut self, game: GameId) -> Result<()> {
        let Some(song) = self.deck.song_id().filter(|song| song.game == game) else {
            return Ok(());
        };
        self.deck.piece = self.piece_of(song);
        match self.music_of(song) {
            _ if self.deck.is_waiting() => {}
            Some(music) => self.deck.swap(music)?,
            None => self.deck.stop(),
        }
        Ok(())
    }

    /// Tells where the sound goes whenever that changes, and says whether it has.
    pub(crate) fn follow_output(&mut self) -> bool {
        let output = self.deck.player.output();
        if output == self.deck.output {
            return false;
        }
        if matches!(self.deck.output, Output::Lost(_) | Output::Fallback { .. }) {
            self.messages.dismiss();
        }
        match &output {
            Output::Opening => {}
            Output::Device(_) if self.deck.output == Output::Opening => {}
            Output::Device(name) => self.messages.news(format_args!("Playing on {name}")),
            Output::Fallback { name, wanted } => self.messages.warning(format_args!(
                "The sound device {wanted} is absent. Playing on {name} until it returns."
            )),
            Output::Lost(name) => self.messages.warning(format_args!(
                "The sound device ({name}) has gone. Playing silently until there is one again."
            )),
            Output::Missing(why) => self.messages.news(format_args!("Playing silently: {why}")),
        }
        self.deck.output = output;
        true
    }
}
