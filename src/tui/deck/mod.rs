//! What plays: the player, what it has been told, and what comes next.

mod commands;
mod desktop;
mod draw;
mod keys;
mod memory;
mod meters;
mod order;
mod timeline;

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub(crate) use commands::Command;
pub(crate) use draw::{TRANSPORT_HEIGHT, draw};
pub(crate) use keys::KEYS;
pub(crate) use meters::{HIGHEST_HZ, LOWEST_HZ, Meters};
pub(crate) use order::PlayOrder;
pub(crate) use timeline::Timeline;

use crate::Result;
use crate::app::library::{GameId, Listening, SongId};
use crate::args::sound::MixerArgs;
use crate::cue::Cue;
use crate::engine::{Call, Timing, VoiceId, VoiceStatus};
use crate::export::audio::Recording;
use crate::game::Game;
use crate::gax::{FRAMES_PER_SECOND, FxBank, Song};
use crate::playback::{DeviceOptions, Output, Player, Snapshot, VoiceView};
use crate::render::{MixerKind, RenderOptions};

const FULL_VOLUME: u16 = 100;
const MAX_VOLUME: u16 = 200;
/// Frames taken from each row.
const TEMPO_STEPS: RangeInclusive<i8> = -12..=12;
/// A seek is heard well within this time, even with the largest buffer.
const SEEK_PATIENCE: Duration = Duration::from_secs(2);
/// How far past its goal a seek may have played on by the time that it is seen.
const SEEK_SLACK_FRAMES: u64 = 15;

/// A song or a scene, as the screen names it.
#[derive(Debug, Clone)]
pub(crate) struct Piece {
    pub(crate) game: GameId,
    /// `None` for a scene.
    pub(crate) song: Option<SongId>,
    pub(crate) title: String,
    pub(crate) artist: String,
    pub(crate) album: String,
    /// Its length as the library knows it, for as long as the player does not have it.
    pub(crate) frames: u64,
}

#[derive(Debug, Clone, Copy)]
struct Seek {
    frame: u64,
    since: Instant,
}

#[derive(Debug)]
pub(crate) struct Deck {
    player: Player,
    /// The user's own, from which each piece's are made.
    pub(crate) options: RenderOptions,
    /// The command line's changes to the driver's parameters.
    pub(crate) overrides: MixerArgs,
    pub(crate) output: Output,
    pub(crate) piece: Option<Piece>,
    /// Absent while the piece waits for its game to be loaded.
    music: Option<Recording>,
    /// Where a piece that waits will start.
    start_frame: u64,
    /// A scene has none, since it may change songs.
    pub(crate) timeline: Option<Timeline>,
    pub(crate) now: Option<Snapshot>,
    /// The voices of what is sounding beside the music.
    pub(crate) audition: Vec<VoiceStatus>,
    /// One that has yet to be heard. The next starts from there.
    seek: Option<Seek>,
    refusals: u64,
    is_repeating: bool,
    pub(crate) is_paused: bool,
    pub(crate) muted: u32,
    volume_percent: u16,
    tempo: i8,
    pub(crate) looped_order: Option<usize>,
    /// The mixer that was switched to by its key. It is remembered, but is no setting.
    switched_mixer: Option<MixerKind>,
    /// The mixer that its key goes back to from the studio's.
    faithful_mixer: MixerKind,
    /// What the library was last told.
    remembered: Listening,
}

impl Deck {
    pub(crate) fn new(player: Player, options: RenderOptions, overrides: MixerArgs) -> Self {
        Self {
            faithful_mixer: faithful(options.mixer),
            output: Output::Opening,
            player,
            options,
            overrides,
            piece: None,
            music: None,
            start_frame: 0,
            timeline: None,
            now: None,
            audition: Vec::new(),
            seek: None,
            refusals: 0,
            is_repeating: false,
            is_paused: false,
            muted: 0,
            volume_percent: FULL_VOLUME,
            tempo: 0,
            looped_order: None,
            switched_mixer: None,
            remembered: Listening::default(),
        }
    }

    pub(crate) fn set_device(&mut self, device: &DeviceOptions) {
        self.player.set_device(device);
    }

    /// Catches up with what is being heard.
    pub(crate) fn catch_up(&mut self) {
        self.now = self.player.now().cloned();
        let voices = self.player.audition_now().into_iter().flat_map(|now| &now.voices);
        self.audition =
            voices.map(|it| it.status).filter(|it| matches!(it.id, VoiceId::Effect(_))).collect();
        let heard = self.now.as_ref().map_or(0, |now| now.frame);
        if let Some(Seek { frame, since }) = self.seek
            && (heard.abs_diff(frame) <= SEEK_SLACK_FRAMES || since.elapsed() > SEEK_PATIENCE)
        {
            self.seek = None;
        }
    }

    /// Stops what plays, and shows `piece` at `frame` until [`Self::start`] brings its music.
    fn prepare(&mut self, piece: Piece, frame: u64) {
        self.stop();
        self.start_frame = frame.min(piece.frames.saturating_sub(1));
        self.piece = Some(piece);
    }

    pub(crate) fn is_waiting(&self) -> bool {
        self.piece.is_some() && self.music.is_none()
    }

    /// Plays a piece whose music is at hand, from `frame`.
    pub(crate) fn play(&mut self, piece: Piece, music: Recording, frame: u64) -> Result<()> {
        self.prepare(piece, 0);
        self.start_frame = frame;
        self.set_paused(false);
        let started = self.start(music);
        if started.is_err() {
            self.stop();
        }
        started
    }

    fn start(&mut self, music: Recording) -> Result<()> {
        self.load(music.cue.clone(), &music.options, self.start_frame)?;
        self.muted = music.options.muted_channels;
        self.timeline = self.timeline_of(&music, 0);
        self.music = Some(music);
        self.catch_up();
        Ok(())
    }

    /// Goes on with a new version of the song, from the same place and with the same settings.
    fn swap(&mut self, music: Recording) -> Result<()> {
        let timeline = self.timeline_of(&music, self.tempo);
        let mut cue = music.cue.clone();
        cue.setup.params.speed_adjust = Some(speed_adjust(&music, self.tempo));
        let options = RenderOptions { muted_channels: self.muted, ..music.options.clone() };
        self.load(cue, &options, self.frame_in(timeline.as_ref()))?;
        self.music = Some(music);
        self.timeline = timeline;
        self.seek = None;
        self.catch_up();
        self.loop_order(self.looped_order);
        Ok(())
    }

    fn load(&mut self, cue: Cue, options: &RenderOptions, frame: u64) -> Result<()> {
        self.player.load(cue, options, frame)?;
        self.player.set_repeating(self.is_repeating);
        Ok(())
    }

    fn timeline_of(&self, music: &Recording, tempo: i8) -> Option<Timeline> {
        match (self.song_id(), &music.cue.setup.song) {
            (Some(_), Some(song)) => {
                Some(Timeline::new(Timing::adjusted(song, speed_adjust(music, tempo))))
            }
            _ => None,
        }
    }

    fn set_repeating(&mut self, is_repeating: bool) {
        if self.is_repeating != is_repeating {
            self.is_repeating = is_repeating;
            self.player.set_repeating(is_repeating);
        }
    }

    /// Mutes, tempo and a looped order end with their piece.
    pub(crate) fn stop(&mut self) {
        self.player.stop();
        self.piece = None;
        self.music = None;
        self.timeline = None;
        self.now = None;
        self.seek = None;
        self.muted = 0;
        self.tempo = 0;
        self.looped_order = None;
    }

    pub(crate) fn is_playing(&self) -> bool {
        self.piece.is_some() && !self.is_paused
    }

    pub(crate) fn has_finished(&self) -> bool {
        self.is_playing() && self.seek.is_none() && self.now.as_ref().is_some_and(|it| it.finished)
    }

    pub(crate) fn song_id(&self) -> Option<SongId> {
        self.piece.as_ref()?.song
    }

    /// The song being heard. In a scene that is the latest to have been started.
    pub(crate) fn song(&self) -> Option<&Arc<Song>> {
        let cue = &self.music.as_ref()?.cue;
        let past = cue.events.iter().filter(|event| event.frame <= self.frame());
        let starts = past.filter_map(|event| match &event.call {
            Call::Start { song } => Some((event.frame, song)),
            _ => None,
        });
        starts.max_by_key(|&(frame, _)| frame).map_or(&cue.setup.song, |(_, song)| song).as_ref()
    }

    pub(crate) fn channels(&self) -> &[VoiceView] {
        let voices = self.now.as_ref().map_or(&[][..], |now| &now.voices);
        &voices[..voices.partition_point(|voice| matches!(voice.status.id, VoiceId::Channel(_)))]
    }

    pub(crate) fn effect_voices(&self) -> &[VoiceView] {
        self.now.as_ref().map_or(&[], |now| &now.voices[self.channels().len()..])
    }

    /// Whether the running music's own driver can play effects of this bank.
    pub(crate) fn can_fire(&self, bank: &Arc<FxBank>) -> bool {
        let own = self.music.as_ref().and_then(|music| music.cue.setup.fx_bank.as_ref());
        let has_voices = !self.effect_voices().is_empty();
        self.is_playing() && has_voices && own.is_some_and(|own| Arc::ptr_eq(own, bank))
    }

    pub(crate) fn frame(&self) -> u64 {
        match (self.seek, &self.now) {
            (Some(seek), _) => seek.frame,
            (None, Some(now)) => now.frame,
            (None, None) if self.is_waiting() => self.start_frame,
            (None, None) => 0,
        }
    }

    /// The same place with the tempo unchanged, as it is at the next start.
    fn frame_at_own_tempo(&self) -> u64 {
        match &self.music {
            Some(music) if self.tempo != 0 => self.frame_in(self.timeline_of(music, 0).as_ref()),
            _ => self.frame(),
        }
    }

    fn total_frames(&self) -> u64 {
        match (&self.now, &self.piece) {
            (Some(now), _) => now.total_frames,
            (None, Some(piece)) => piece.frames,
            (None, None) => 0,
        }
    }

    pub(crate) fn order(&self) -> Option<usize> {
        Some(self.timeline.as_ref()?.order_at(self.frame()))
    }

    fn frame_in(&self, other: Option<&Timeline>) -> u64 {
        match (&self.timeline, other) {
            (Some(own), Some(other)) => own.carry(self.frame(), other),
            _ => 0,
        }
    }

    pub(crate) fn set_paused(&mut self, is_paused: bool) {
        self.is_paused = is_paused;
        self.player.set_paused(is_paused);
    }

    /// Leaves a looped order if `frame` is outside it.
    fn seek(&mut self, frame: u64) {
        let frame = frame.min(self.total_frames().saturating_sub(1));
        if self.is_waiting() {
            self.start_frame = frame;
            return;
        }
        let looped = self.looped_order.and_then(|order| self.timeline.as_ref()?.order(order));
        if looped.is_some_and(|looped| !looped.contains(&frame)) {
            self.loop_order(None);
        }
        self.player.seek(frame);
        self.expect_frame(frame);
    }

    fn expect_frame(&mut self, frame: u64) {
        self.seek = Some(Seek { frame, since: Instant::now() });
    }

    fn seek_seconds(&mut self, seconds: f64) {
        let frames = (seconds * FRAMES_PER_SECOND).round() as i64;
        self.seek(self.frame().saturating_add_signed(frames));
    }

    /// A loop moves along.
    pub(crate) fn seek_order(&mut self, order: usize) {
        let Some(frames) = self.timeline.as_ref().and_then(|it| it.order(order)) else { return };
        let was_looping = self.looped_order.is_some();
        self.seek(frames.start);
        if was_looping {
            self.loop_order(Some(order));
        }
    }

    pub(crate) fn loop_order(&mut self, order: Option<usize>) {
        let Some(timeline) = &self.timeline else { return };
        let Some(frames) = order.and_then(|order| timeline.order(order)) else {
            self.looped_order = None;
            self.player.loop_range(None);
            return;
        };
        // The loop lies in the first pass, where nothing fades.
        let folded = timeline.fold(self.frame());
        if folded.loops > 0 {
            self.player.seek(folded.frame);
            self.expect_frame(folded.frame);
        }
        self.looped_order = order;
        self.player.loop_range(Some(frames));
    }

    pub(crate) fn is_muted(&self, channel: usize) -> bool {
        self.muted.unbounded_shr(channel as u32) & 1 != 0
    }

    pub(crate) fn set_muted(&mut self, mask: u32) {
        self.muted = mask;
        self.player.set_muted_channels(mask);
    }

    fn set_volume(&mut self, percent: u16) {
        self.volume_percent = percent.min(MAX_VOLUME);
        self.player.set_volume(self.volume() as f32);
    }

    /// What the sound is multiplied by.
    fn volume(&self) -> f64 {
        f64::from(self.volume_percent) / f64::from(FULL_VOLUME)
    }

    /// Says whether the song can go at that tempo.
    fn change_tempo(&mut self, steps: i8) -> bool {
        let tempo = self.tempo + steps;
        let (Some(music), Some(old)) = (&self.music, &self.timeline) else { return false };
        let Some(new) = self.timeline_of(music, tempo) else { return false };
        if !TEMPO_STEPS.contains(&tempo) || !new.is_retiming_of(old, 0.cmp(&steps)) {
            return false;
        }
        self.player.call(Call::SpeedAdjust { frames: speed_adjust(music, tempo) });
        self.expect_frame(self.frame_in(Some(&new)));
        self.tempo = tempo;
        self.timeline = Some(new);
        true
    }

    /// The one that is heard. A song that only the cartridge's driver can play has its own.
    fn mixer(&self) -> MixerKind {
        self.music.as_ref().map_or(self.options.mixer, |music| music.options.mixer)
    }

    /// Takes the mixer of the settings, in place of any that was switched to.
    pub(crate) fn set_usual_mixer(&mut self, mixer: MixerKind) {
        self.options.mixer = mixer;
        self.options.mixer_is_chosen = false;
        self.switched_mixer = None;
        self.faithful_mixer = faithful(mixer);
    }

    /// Chooses the mixer for what is played from now on.
    fn switch_mixer_to(&mut self, mixer: MixerKind) {
        self.options.mixer = mixer;
        // The exact mixer leaves it to the cartridge's driver to play what only that can.
        self.options.mixer_is_chosen = mixer != MixerKind::Exact;
        self.switched_mixer = Some(mixer);
    }

    /// Changes the mixer of what is playing.
    fn set_mixer(&mut self, mixer: MixerKind) {
        if let Some(music) = &mut self.music {
            music.options.mixer = mixer;
            self.player.set_mixer(mixer, self.options.studio);
        }
    }

    pub(crate) fn fire(&mut self, start: Call, volume: u32) {
        self.player.fire(start, volume);
    }

    pub(crate) fn stop_effects(&mut self) -> Result<()> {
        self.player.call(Call::StopFx { channel: None });
        self.end_audition()
    }

    /// Whether the driver has refused an effect since this was last asked.
    pub(crate) fn take_refusal(&mut self) -> bool {
        let known = self.refusals;
        self.refusals = self.player.refusals();
        self.refusals > known
    }

    /// The user's mixer, without the length and fade that are meant for songs.
    pub(crate) fn plain_options(&self) -> RenderOptions {
        let RenderOptions { mixer, studio, gain, .. } = self.options;
        RenderOptions { mixer, studio, gain, ..RenderOptions::default() }
    }

    /// An effect or a scene of a game, as it is played and exported.
    pub(crate) fn plain_recording(&self, cue: Cue, game: &Game) -> Recording {
        let mut recording = Recording::new(cue, self.plain_options());
        recording.offer_cartridge(game.cartridge());
        recording
    }

    pub(crate) fn audition_effect(&mut self, cue: Cue, game: &Game) -> Result<()> {
        let Recording { cue, options, .. } = self.plain_recording(cue, game);
        self.player.audition(Some(cue), &options)
    }

    /// The cartridge's driver cannot play a bank that is not in the cartridge.
    pub(crate) fn audition_piano(&mut self, cue: Cue) -> Result<()> {
        let mut options = self.plain_options();
        if options.mixer == MixerKind::Cartridge {
            options.mixer = MixerKind::Exact;
        }
        self.player.audition(Some(cue), &options)
    }

    pub(crate) fn end_audition(&mut self) -> Result<()> {
        self.player.audition(None, &self.options)
    }

    pub(crate) fn audition_call(&mut self, call: Call) {
        self.player.audition_call(call);
    }

    pub(crate) fn underruns(&self) -> u64 {
        self.player.underruns()
    }
}

fn faithful(mixer: MixerKind) -> MixerKind {
    if mixer == MixerKind::Studio { MixerKind::Exact } else { mixer }
}

fn speed_adjust(music: &Recording, tempo: i8) -> i8 {
    music.cue.setup.params.speed_adjust.unwrap_or(0).saturating_sub(tempo)
}
