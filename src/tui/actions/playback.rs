//! Choosing what plays, and the piano.

use crate::cue::Cue;
use crate::engine::Call;
use crate::export::audio::Recording;
use crate::gax::FRAMES_PER_SECOND;
use crate::render::MixerKind;
use crate::{Result, album};

use crate::tui::state::{App, Cursor, Entry, Motion, Piano, Piece, SongId, View, cycle};

/// Later in a song than this, the key for the previous song starts it again.
const RESTART_AFTER_SECONDS: f64 = 3.0;
/// A scene starts no longer than this before the chosen sound.
const SCENE_LEAD_FRAMES: u64 = 180;
const ORDERS_PER_PAGE: isize = 4;

impl App {
    /// A song as it is played and exported.
    pub(super) fn recording(&self, song: SongId) -> Option<Recording> {
        let (open, track) = self.library.track(song)?;
        let mut recording = album::recording(&open.game, track, &self.deck.options);
        self.deck.overrides.override_params(&mut recording.cue.setup.params);
        Some(recording)
    }

    pub(super) fn piece(&self, song: SongId) -> Option<Piece> {
        let ((open, track), recording) = self.library.track(song).zip(self.recording(song))?;
        let credits = [&*track.artist, open.game.name()];
        let credits: Vec<_> = credits.into_iter().filter(|text| !text.is_empty()).collect();
        Some(Piece {
            game: song.game,
            song: Some(song),
            title: track.title.clone(),
            credit: credits.join(" · "),
            cue: recording.cue,
            options: recording.options,
        })
    }

    /// A cursor that was on the playing song follows to this one.
    pub(super) fn play(&mut self, song: SongId) -> Result<()> {
        let Some(piece) = self.piece(song) else { return Ok(()) };
        if self.library.selected() == self.deck.song_id().map(Entry::Song) {
            self.library.select(Entry::Song(song));
        }
        self.playlist.started(song);
        // A song that starts by itself must not take away the table that is being worked on.
        if !matches!(self.view, View::Effects | View::Compare) {
            self.game = Some(song.game);
        }
        self.deck.play(piece)
    }

    fn play_any(&mut self, song: Option<SongId>) -> Result<()> {
        song.map_or(Ok(()), |song| self.play(song))
    }

    pub(super) fn play_selection(&mut self) -> Result<()> {
        self.play_any(self.library.selected_songs().first().copied())
    }

    pub(super) fn play_from_queue(&mut self) -> Result<()> {
        let song = self.playlist.queue.remove(self.playlist.cursor.index());
        self.play(song)
    }

    pub(super) fn play_next(&mut self) -> Result<()> {
        let song = self.playlist.next(&self.library.songs());
        self.play_any(song)
    }

    pub(super) fn play_previous(&mut self) -> Result<()> {
        if self.deck.frame() as f64 > RESTART_AFTER_SECONDS * FRAMES_PER_SECOND {
            self.deck.seek(0);
            return Ok(());
        }
        let song = self.playlist.previous(&self.library.songs());
        self.play_any(song)
    }

    /// Goes on after a song has ended, past any that the driver refuses. Nothing follows a scene.
    pub(super) fn play_on(&mut self) {
        let songs = if self.deck.song_id().is_some() { self.library.songs() } else { Vec::new() };
        for _ in &songs {
            let Some(song) = self.playlist.after_end(&songs) else { break };
            match self.play(song) {
                Ok(()) => return,
                Err(error) => self.messages.error(error),
            }
        }
        self.deck.stop();
    }

    /// The title and the soundtrack of the use under the cursor.
    pub(super) fn chosen_scene(&self) -> Result<Option<(String, Cue)>> {
        let chosen = self.uses.get(self.uses_cursor.index()).zip(self.current_game());
        chosen
            .map(|(it, open)| Ok((it.scene().to_string(), it.soundtrack(&open.game)?)))
            .transpose()
    }

    pub(super) fn play_scene(&mut self) -> Result<()> {
        let Some(((title, cue), game)) = self.chosen_scene()?.zip(self.game) else { return Ok(()) };
        let credit = self.current_game().map_or("", |open| open.game.name()).to_owned();
        self.deck.play(Piece {
            game,
            song: None,
            title,
            credit,
            cue,
            options: self.deck.plain_options(),
        })?;
        let sound = self.uses[self.uses_cursor.index()].frame;
        if let Some(start @ 1..) = sound.checked_sub(SCENE_LEAD_FRAMES) {
            self.deck.seek(start);
        }
        Ok(())
    }

    pub(super) fn toggle_pause(&mut self) -> Result<()> {
        match (&self.deck.piece, self.playlist.queue.is_empty()) {
            (Some(_), _) => self.deck.set_paused(!self.deck.is_paused),
            (None, true) => self.play_selection()?,
            (None, false) => self.play_next()?,
        }
        Ok(())
    }

    pub(super) fn go_by_order(&mut self, motion: Motion) {
        let (Some(order), Some(timeline)) = (self.deck.order(), &self.deck.timeline) else {
            return;
        };
        let (mut cursor, len) = (Cursor::default(), timeline.0.order_frames.len());
        cursor.go(Motion::To(order), len);
        match motion {
            Motion::Pages(pages) => cursor.go(Motion::Lines(pages * ORDERS_PER_PAGE), len),
            _ => cursor.go(motion, len),
        }
        self.deck.seek_order(cursor.index());
    }

    pub(super) fn toggle_order_loop(&mut self) {
        self.deck.loop_order(self.deck.order().filter(|_| self.deck.looped_order.is_none()));
    }

    pub(super) fn change_tempo(&mut self, steps: i8) {
        if self.deck.piece.is_some() && !self.deck.change_tempo(steps) {
            self.messages.news(if steps > 0 {
                "It can go no faster"
            } else {
                "It can go no slower"
            });
        }
    }

    pub(super) fn switch_mixer(&mut self) -> Result<()> {
        self.deck.switch_mixer();
        let is_trimmed = self.current_game().is_some_and(|open| open.game.is_trimmed());
        if is_trimmed && self.deck.options.mixer != MixerKind::Exact {
            self.messages
                .news("This set is trimmed, so missing parts of its samples are filled in");
        }
        if self.instruments.piano.is_some() { self.open_piano() } else { Ok(()) }
    }

    pub(super) fn next_channel(&mut self, steps: isize) {
        let channels: Vec<_> = (0..self.deck.channels().len()).collect();
        self.channel = cycle(&channels, self.channel, steps);
    }

    pub(super) fn channel_bit(&self) -> u32 {
        1_u32.unbounded_shl(self.channel as u32)
    }

    pub(super) fn solo(&mut self) {
        let all = !u32::MAX.unbounded_shl(self.deck.channels().len() as u32);
        let others = all & !self.channel_bit();
        self.deck.set_muted(if self.deck.muted == others { 0 } else { others });
    }

    pub(super) fn open_piano(&mut self) -> Result<()> {
        if self.instruments.selected().is_some() {
            self.deck.audition(self.instruments.piano_cue())?;
            self.instruments.piano.get_or_insert_default();
        }
        Ok(())
    }

    pub(super) fn close_piano(&mut self) -> Result<()> {
        self.instruments.piano = None;
        self.deck.audition(None)
    }

    /// `play` is given the chosen instrument's number, and may have a call for the piano's driver.
    pub(super) fn with_piano(&mut self, play: impl FnOnce(&mut Piano, u8) -> Option<Call>) {
        let number = self.instruments.selected().map(|(number, _)| number);
        let piano = self.instruments.piano.as_mut().zip(number);
        if let Some(call) = piano.and_then(|(piano, number)| play(piano, number)) {
            self.deck.audition_call(call);
        }
    }
}
