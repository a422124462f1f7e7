//! The sequencer and the driver's calls. It decides what each voice plays in each frame, and makes
//! no sound: a [mixer](crate::mixer) does that with each [`Frame`].
//!
//! Voices advance by arithmetic alone, so an engine that nobody listens to still knows when each
//! note ends and which effect gets a voice.

mod call;
mod effect;
mod frame;
mod modulation;
mod parts;
mod pitch;
mod playhead;
mod rules;
mod sequencer;
mod setup;
mod status;
mod timing;
mod transport;
mod voice;

use std::sync::Arc;

pub use call::Call;
pub use frame::{Frame, VoiceId};
pub(crate) use frame::{Route, Sounding};
pub(crate) use parts::{Controls, HeldFrame, held_note};
pub(crate) use playhead::{POSITION_BITS, Run};
pub use setup::{Flags, Params, Setup};
pub use status::{Position, VoiceStatus};
pub use timing::Timing;
pub(crate) use timing::{RowTime, row_times};

use crate::error::Result;
use crate::gax::{FxBank, Generation, MixRate, Song, Tap};
use effect::EffectVoice;
use frame::Output;
use rules::Rules;
use sequencer::Sequencer;
use setup::Startup;
use transport::Tick;

/// Whether the music's transport and voices run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Music {
    On,
    Held,
    /// For the one silent frame before a jingle.
    Starting,
}

/// What sounds in the latest frame.
#[derive(Debug)]
struct Soundings(Vec<Sounding>);

impl Clone for Soundings {
    /// Keeps the room too, so that a saved state plays on without allocating.
    fn clone(&self) -> Self {
        let mut soundings = Vec::with_capacity(self.0.capacity());
        soundings.extend_from_slice(&self.0);
        Self(soundings)
    }
}

impl std::ops::Deref for Soundings {
    type Target = [Sounding];

    fn deref(&self) -> &[Sounding] {
        &self.0
    }
}

/// One running GAX driver, of any version. A clone is a saved state.
#[derive(Debug, Clone)]
pub struct Engine {
    rules: Rules,
    startup: Startup,
    song: Sequencer,
    jingle: Option<Sequencer>,
    /// A finished jingle is kept until the next call or frame, since its last frame names its samples.
    jingle_is_over: bool,
    effects: Vec<EffectVoice>,
    /// The game's buffer for `backup_fx`, which outlives a restart.
    backup: Vec<Option<EffectVoice>>,
    paused: bool,
    music: Music,
    master_volume: u8,
    filter_depth: u8,
    speed_adjust: i8,
    /// GAX 2 loads its taps from each jingle, and never again from the song.
    latest_taps: [Tap; 3],
    muted_channels: u32,
    frames_played: u64,
    /// Counts start-ups, each of which clears the reverb and the filter.
    epoch: u32,
    soundings: Soundings,
    reverb_runs: bool,
    tick: Tick,
}

impl Engine {
    /// Starts the driver, as a game does for each song.
    ///
    /// # Errors
    /// If there is neither song nor bank, if they are of different generations, or if the driver
    /// itself would refuse the parameters.
    pub fn new(setup: &Setup) -> Result<Self> {
        let (startup, song) = Startup::resolve(setup)?;
        Ok(Self::start(startup, song))
    }

    /// The length of the reverb's memory, in samples.
    pub(crate) fn reverb_len(&self) -> usize {
        self.startup.reverb_len
    }

    /// Changes at each start-up, which clears the reverb and the filter.
    pub(crate) fn epoch(&self) -> u32 {
        self.epoch
    }

    fn start(startup: Startup, song: Arc<Song>) -> Self {
        let startup = startup.for_song(&song);
        let params = &startup.params;
        Self {
            rules: Rules::of(&song.driver),
            effects: vec![EffectVoice::default(); startup.fx_voices],
            backup: vec![None; startup.fx_voices],
            jingle: None,
            jingle_is_over: false,
            paused: false,
            music: Music::On,
            master_volume: params.volume.map_or(u8::MAX, call::level),
            filter_depth: params.filter_depth.map_or(0, call::level),
            speed_adjust: params.speed_adjust.unwrap_or(0),
            latest_taps: song.reverb.taps,
            muted_channels: 0,
            frames_played: 0,
            epoch: 0,
            soundings: Soundings(Vec::with_capacity(Song::MAX_CHANNELS + startup.fx_voices)),
            reverb_runs: false,
            tick: Tick::default(),
            song: Sequencer::new(song, params.flags.contains(Flags::STOP_ON_SONG_END)),
            startup,
        }
    }

    /// Plays one video frame, and says what sounds in it. It does not allocate.
    pub fn step(&mut self) -> Frame<'_> {
        self.drop_finished_jingle();
        self.soundings.0.clear();
        self.tick = Tick::default();
        self.frames_played += 1;
        if !self.paused {
            self.run_voices();
        }
        Frame::new(self)
    }

    fn run_voices(&mut self) {
        let music_is_on = self.music == Music::On;
        let (rules, speed_adjust) = (self.rules, self.speed_adjust);
        if music_is_on {
            self.tick = self.current_mut().advance(rules, speed_adjust);
        }
        let song = self.song();
        let channels = if music_is_on { song.channels.len() } else { 0 };
        let wet = channels.min(song.reverb.wet_channels as usize);

        self.run_channels(0..wet, Route::Wet);
        if self.startup.fx_through_reverb {
            // In GAX 2 it is the first channel that tells the effects of a halt.
            let sees_halt = wet > 0 || rules.effects_always_see_halt;
            self.run_effects(Route::Wet, self.tick.halts && sees_halt);
        }
        self.reverb_runs = self.song().has_reverb() && !self.skips_reverb();
        self.run_channels(wet..channels, Route::Dry);
        if !self.startup.fx_through_reverb {
            self.run_effects(Route::Effects, self.tick.halts);
        }

        if self.music == Music::Starting {
            self.music = Music::On;
        }
        self.jingle_is_over = self.jingle.as_ref().is_some_and(|jingle| jingle.transport.song_end);
    }

    fn output(&self, rate: MixRate, route: Route) -> Output {
        let volume = self.song().volume;
        Output::new(self.rules, rate, route, self.master_volume, volume)
    }

    fn run_channels(&mut self, channels: std::ops::Range<usize>, route: Route) {
        let output = self.output(self.startup.rate, route);
        let sequencer = self.jingle.as_mut().unwrap_or(&mut self.song);
        sequencer.run(channels, self.tick, &output, self.muted_channels, &mut self.soundings.0);
    }

    fn run_effects(&mut self, route: Route, halting: bool) {
        let Some(fx_bank) = &self.startup.fx_bank else { return };
        let mut output = self.output(self.startup.fx_rate.unwrap_or(self.startup.rate), route);
        output.half_rate = self.startup.half_rate_fx;
        for (index, effect) in (0..=u8::MAX).zip(&mut self.effects) {
            effect.unfixed &= !fx_bank.is_of_instruments();
            effect.run(index, &fx_bank.bank, halting, &output, &mut self.soundings.0);
        }
    }

    /// Whether the reverb stands still because the driver thinks that nothing of it can be heard.
    fn skips_reverb(&self) -> bool {
        let sequencer = self.current();
        let muted =
            || self.master_volume == 0 || sequencer.voices().all(|voice| voice.user_level == 0);
        let idle = || {
            sequencer.transport.is_halted()
                || (self.music == Music::Held && !self.startup.fx_through_reverb)
        };
        (self.rules.reverb_rests_when_muted && muted())
            || (self.rules.reverb_rests_when_idle && idle())
    }

    fn drop_finished_jingle(&mut self) {
        if std::mem::take(&mut self.jingle_is_over) {
            self.jingle = None;
        }
    }

    fn current(&self) -> &Sequencer {
        self.jingle.as_ref().unwrap_or(&self.song)
    }

    fn current_mut(&mut self) -> &mut Sequencer {
        self.jingle.as_mut().unwrap_or(&mut self.song)
    }

    /// The song that is playing: the jingle, while there is one.
    pub fn song(&self) -> &Arc<Song> {
        &self.current().song
    }

    /// The effects that calls can start.
    pub fn fx_bank(&self) -> Option<&Arc<FxBank>> {
        self.startup.fx_bank.as_ref()
    }

    /// The rate of the music, and of the effects unless [`Self::fx_rate`] gives them their own.
    pub fn rate(&self) -> MixRate {
        self.startup.rate
    }

    /// The rate of the second stream, when effects are mixed apart from the music.
    pub fn fx_rate(&self) -> Option<MixRate> {
        self.startup.fx_rate
    }

    /// How many times [`Self::step`] has been called.
    pub fn frames_played(&self) -> u64 {
        self.frames_played
    }

    /// Silences the channels whose bits are set, channel 0 being the lowest. They keep their place.
    pub fn set_muted_channels(&mut self, mask: u32) {
        self.muted_channels = mask;
    }

    pub(crate) fn generation(&self) -> Generation {
        self.rules.generation
    }

    /// Whether the music will play no more rows unless a call makes it.
    pub(crate) fn music_has_stopped(&self) -> bool {
        let song_is_over = self.song.transport.song_end && self.song.transport.speed == 0;
        self.paused
            || self.music == Music::Held
            || (self.jingle.is_none() && (song_is_over || self.song().is_silence()))
    }

    /// How many times the song itself, never a jingle, has reached its end.
    pub(crate) fn passes(&self) -> u32 {
        self.song.transport.passes
    }

    /// Lets held notes go into their release, as when a player's hands leave the keys.
    /// The driver never does this: it would drone on after a song's end.
    pub(crate) fn release_notes(&mut self) {
        self.current_mut().release_notes();
    }

    /// Makes the song halt at the end of the present pass, with its last notes at the pitch they have.
    pub(crate) fn stop_at_end(&mut self) {
        self.song.transport.stops_at_end = true;
        self.song.transport.keeps_last_transpose = true;
    }
}
