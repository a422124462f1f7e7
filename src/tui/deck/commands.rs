//! Choosing what plays, and bringing its music to the player.

use super::Piece;
use crate::app::library::{GameId, Repeat, SongId};
use crate::export::audio::Recording;
use crate::gax::FRAMES_PER_SECOND;
use crate::playback::Output;
use crate::render::MixerKind;
use crate::text::time;
use crate::tui::dialogs::{Answered, Field, Form};
use crate::tui::shell::{App, View};
use crate::tui::widgets::cycle;
use crate::{Error, Result, album};

const SEEK_STEP_SECONDS: f64 = 5.0;
const VOLUME_STEP: i16 = 5;
/// Later in a song than this, the key for the previous song starts it again.
const RESTART_AFTER_SECONDS: f64 = 3.0;
const TIME: &str = "Time";

/// Those with a number go that many steps.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Command {
    TogglePause,
    Stop,
    NextSong,
    PreviousSong,
    Seek(i8),
    SeekFraction(f64),
    AskTime,
    Volume(i8),
    Tempo(i8),
    SwitchMixer,
    NextRepeat,
    ToggleShuffle,
}

impl App {
    pub(crate) fn command_deck(&mut self, command: Command) -> Result<()> {
        let deck = &mut self.deck;
        match command {
            Command::TogglePause if deck.is_playing() => deck.set_paused(true),
            Command::TogglePause => self.resume(),
            Command::Stop => deck.stop(),
            Command::NextSong => self.play_next(),
            Command::PreviousSong => self.play_previous(),
            Command::Seek(steps) => deck.seek_seconds(f64::from(steps) * SEEK_STEP_SECONDS),
            Command::SeekFraction(at) => deck.seek((deck.total_frames() as f64 * at) as u64),
            Command::AskTime => self.ask_time(),
            Command::Volume(steps) => {
                let change = i16::from(steps) * VOLUME_STEP;
                deck.set_volume(deck.volume_percent.saturating_add_signed(change));
            }
            Command::Tempo(steps) => self.change_tempo(steps),
            Command::SwitchMixer => self.switch_mixer()?,
            Command::NextRepeat => self.order.repeat = cycle(&Repeat::ALL, self.order.repeat, 1),
            Command::ToggleShuffle => self.order.set_shuffled(!self.order.is_shuffled),
        }
        Ok(())
    }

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
    fn music_of(&self, song: SongId) -> Option<Recording> {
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

    fn play_next(&mut self) {
        let song = self.order.next(&self.playable_songs());
        self.run_on(song);
    }

    fn play_previous(&mut self) {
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
            matches!(self.view, View::Instruments | View::Effects | View::Compare);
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

    fn change_tempo(&mut self, steps: i8) {
        if self.deck.timeline.is_some() && !self.deck.change_tempo(steps) {
            let way = if steps > 0 { "faster" } else { "slower" };
            self.messages.news(format_args!("It can go no {way}"));
        }
    }

    fn switch_mixer(&mut self) -> Result<()> {
        let is_studio = self.deck.mixer() == MixerKind::Studio;
        let mixer = if is_studio { self.deck.faithful_mixer } else { MixerKind::Studio };
        self.deck.switch_mixer_to(mixer);
        let song = self.deck.song_id().and_then(|song| self.music_of(song));
        self.deck.set_mixer(song.map_or(mixer, |song| song.options.mixer));
        let game = self.game.and_then(|game| self.games.game(game));
        if mixer == MixerKind::Studio && game.is_some_and(|it| it.is_trimmed()) {
            self.messages
                .news("This set is trimmed, so missing parts of its samples are filled in");
        }
        if self.instruments.has_piano() { self.open_piano() } else { Ok(()) }
    }

    fn ask_time(&mut self) {
        if self.deck.piece.is_some() {
            let fields = vec![Field::text(TIME, "", "such as 1:30 or 90")];
            self.ask(Form::new("Go to", fields, Self::go_to_time));
        }
    }

    fn go_to_time(&mut self, form: &Form) -> Answered {
        let frame = (time::parse(form.text(TIME))?.as_secs_f64() * FRAMES_PER_SECOND).ceil() as u64;
        if frame >= self.deck.total_frames() {
            return Err("That is past the end".into());
        }
        self.deck.seek(frame);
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
