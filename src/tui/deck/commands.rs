//! What the keys for playback do.

use crate::Result;
use crate::app::library::Repeat;
use crate::gax::FRAMES_PER_SECOND;
use crate::render::MixerKind;
use crate::text::time;
use crate::tui::dialogs::{Answered, Field, Form};
use crate::tui::shell::App;
use crate::tui::widgets::cycle;

const SEEK_STEP_SECONDS: f64 = 5.0;
const VOLUME_STEP: i16 = 5;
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
}
