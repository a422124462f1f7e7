//! The player, and what it has been told.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::Result;
use crate::cue::Cue;
use crate::engine::{Call, Timing, VoiceId, VoiceStatus};
use crate::gax::{FRAMES_PER_SECOND, FxBank, Song};
use crate::playback::{DeviceOptions, Output, Player, Snapshot, VoiceView};
use crate::render::{MixerKind, RenderOptions};

use super::library::{GameId, SongId};
use super::timeline::Timeline;
use crate::args::sound::MixerArgs;

const VOLUME_STEP: i16 = 5;
const VOLUME_PERCENT: RangeInclusive<i16> = 0..=200;
/// Frames taken from each row.
const TEMPO_STEPS: RangeInclusive<i8> = -12..=12;
/// A seek is heard well within this time, even with the largest buffer.
const SEEK_PATIENCE: Duration = Duration::from_secs(2);
/// How far past its goal a seek may have played on by the time that it is seen.
const SEEK_SLACK_FRAMES: u64 = 15;

/// A song or a scene, ready to play.
#[derive(Debug, Clone)]
pub(crate) struct Piece {
    pub(crate) game: GameId,
    /// `None` for a scene.
    pub(crate) song: Option<SongId>,
    pub(crate) title: String,
    pub(crate) credit: String,
    pub(crate) cue: Cue,
    pub(crate) options: RenderOptions,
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
    /// A scene has none, since it may change songs.
    pub(crate) timeline: Option<Timeline>,
    pub(crate) now: Option<Snapshot>,
    /// The voices of what is sounding beside the music.
    pub(crate) audition: Vec<VoiceStatus>,
    /// A seek that has yet to be heard. The next one starts from there.
    goal: Option<(u64, Instant)>,
    refusals: u64,
    is_repeating: bool,
    pub(crate) is_paused: bool,
    pub(crate) muted: u32,
    pub(crate) volume_percent: i16,
    pub(crate) tempo: i8,
    pub(crate) looped_order: Option<usize>,
}

impl Deck {
    pub(crate) fn new(player: Player, options: RenderOptions, overrides: MixerArgs) -> Self {
        Self {
            output: player.output(),
            player,
            options,
            overrides,
            piece: None,
            timeline: None,
            now: None,
            audition: Vec::new(),
            goal: None,
            refusals: 0,
            is_repeating: false,
            is_paused: false,
            muted: 0,
            volume_percent: 100,
            tempo: 0,
            looped_order: None,
        }
    }

    /// Moves to another device. Follow it with [`Self::swap`] or [`Self::stop`].
    pub(crate) fn reconnect(&mut self, device: &DeviceOptions) -> Result<()> {
        self.player = Player::new(device)?;
        self.set_paused(self.is_paused);
        self.change_volume(0);
        Ok(())
    }

    /// Catches up with what is being heard, and says whether the sound now goes somewhere else.
    pub(crate) fn listen(&mut self) -> bool {
        self.now = self.player.now().cloned();
        let voices = self.player.audition_now().into_iter().flat_map(|now| &now.voices);
        self.audition =
            voices.map(|it| it.status).filter(|it| matches!(it.id, VoiceId::Effect(_))).collect();
        let heard = self.now.as_ref().map_or(0, |now| now.frame);
        self.goal.take_if(|(goal, since)| {
            heard.abs_diff(*goal) <= SEEK_SLACK_FRAMES || since.elapsed() > SEEK_PATIENCE
        });
        let before = std::mem::replace(&mut self.output, self.player.output());
        std::mem::discriminant(&before) != std::mem::discriminant(&self.output)
    }

    /// Plays a piece from its start. Mutes, tempo and a looped order were the last piece's.
    pub(crate) fn play(&mut self, piece: Piece) -> Result<()> {
        self.load(piece.cue.clone(), &piece.options, 0)?;
        self.timeline = timeline_of(&piece, 0);
        (self.muted, self.tempo, self.looped_order) = (piece.options.muted_channels, 0, None);
        (self.piece, self.goal) = (Some(piece), None);
        self.set_paused(false);
        self.listen();
        Ok(())
    }

    /// Goes on with a new version of the song, from the same place and with the same settings.
    pub(crate) fn swap(&mut self, piece: Piece) -> Result<()> {
        let timeline = timeline_of(&piece, self.tempo);
        let frame = self.frame_in(timeline.as_ref());
        let (mut cue, mut options) = (piece.cue.clone(), piece.options.clone());
        cue.setup.params.speed_adjust = Some(speed_adjust(&piece, self.tempo));
        options.muted_channels = self.muted;
        self.load(cue, &options, frame)?;
        (self.piece, self.timeline, self.goal) = (Some(piece), timeline, None);
        self.listen();
        self.loop_order(self.looped_order);
        Ok(())
    }

    fn load(&mut self, cue: Cue, options: &RenderOptions, frame: u64) -> Result<()> {
        self.player.load(cue, options, frame)?;
        self.player.set_repeating(self.is_repeating);
        Ok(())
    }

    pub(crate) fn set_repeating(&mut self, is_repeating: bool) {
        if std::mem::replace(&mut self.is_repeating, is_repeating) != is_repeating {
            self.player.set_repeating(is_repeating);
        }
    }

    pub(crate) fn stop(&mut self) {
        self.player.stop();
        (self.piece, self.timeline, self.now) = (None, None, None);
        (self.muted, self.tempo, self.looped_order) = (0, 0, None);
    }

    pub(crate) fn is_playing(&self) -> bool {
        self.piece.is_some() && !self.is_paused
    }

    pub(crate) fn has_finished(&self) -> bool {
        self.is_playing() && self.goal.is_none() && self.now.as_ref().is_some_and(|it| it.finished)
    }

    pub(crate) fn song_id(&self) -> Option<SongId> {
        self.piece.as_ref()?.song
    }

    /// The song being heard. In a scene that is the latest to have been started.
    pub(crate) fn song(&self) -> Option<&Arc<Song>> {
        let cue = &self.piece.as_ref()?.cue;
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
        let own = self.piece.as_ref().and_then(|piece| piece.cue.setup.fx_bank.as_ref());
        let has_voices = !self.effect_voices().is_empty();
        self.is_playing() && has_voices && own.is_some_and(|own| Arc::ptr_eq(own, bank))
    }

    pub(crate) fn frame(&self) -> u64 {
        self.goal.map(|(goal, _)| goal).or(self.now.as_ref().map(|now| now.frame)).unwrap_or(0)
    }

    pub(crate) fn total_frames(&self) -> u64 {
        self.now.as_ref().map_or(0, |now| now.total_frames)
    }

    pub(crate) fn order(&self) -> Option<usize> {
        Some(self.timeline.as_ref()?.order_at(self.frame()))
    }

    fn frame_in(&self, other: Option<&Timeline>) -> u64 {
        let both = self.timeline.as_ref().zip(other);
        both.map_or(0, |(own, other)| own.carry(self.frame(), other))
    }

    pub(crate) fn set_paused(&mut self, is_paused: bool) {
        self.is_paused = is_paused;
        self.player.set_paused(is_paused);
    }

    /// Leaves a looped order if `frame` is outside it.
    pub(crate) fn seek(&mut self, frame: u64) {
        let frame = frame.min(self.total_frames().saturating_sub(1));
        let looped = self.looped_order.and_then(|order| self.timeline.as_ref()?.order(order));
        if looped.is_some_and(|looped| !looped.contains(&frame)) {
            self.loop_order(None);
        }
        self.player.seek(frame);
        self.goal = Some((frame, Instant::now()));
    }

    pub(crate) fn seek_seconds(&mut self, seconds: i8) {
        let frames = (f64::from(seconds) * FRAMES_PER_SECOND).round() as i64;
        self.seek(self.frame().saturating_add_signed(frames));
    }

    /// A loop moves along.
    pub(crate) fn seek_order(&mut self, order: usize) {
        let Some(frames) = self.timeline.as_ref().and_then(|it| it.order(order)) else { return };
        let looped = self.looped_order.map(|_| order);
        self.seek(frames.start);
        self.loop_order(looped);
    }

    pub(crate) fn loop_order(&mut self, order: Option<usize>) {
        let frames = order.and_then(|order| self.timeline.as_ref()?.order(order));
        self.looped_order = order.filter(|_| frames.is_some());
        // The loop lies in the first pass, where nothing fades.
        let folded = frames.as_ref().and(self.timeline.as_ref()).map(|it| it.fold(self.frame()));
        if let Some((1.., frame)) = folded {
            self.player.seek(frame);
            self.goal = Some((frame, Instant::now()));
        }
        self.player.loop_range(frames);
    }

    pub(crate) fn is_muted(&self, channel: usize) -> bool {
        self.muted.unbounded_shr(channel as u32) & 1 != 0
    }

    pub(crate) fn set_muted(&mut self, mask: u32) {
        self.muted = mask;
        self.player.set_muted_channels(mask);
    }

    pub(crate) fn change_volume(&mut self, steps: i8) {
        let (lowest, highest) = VOLUME_PERCENT.into_inner();
        self.volume_percent =
            (self.volume_percent + i16::from(steps) * VOLUME_STEP).clamp(lowest, highest);
        self.player.set_volume(f32::from(self.volume_percent) / 100.0);
    }

    /// Says whether the song can go at that tempo.
    pub(crate) fn change_tempo(&mut self, steps: i8) -> bool {
        let tempo = self.tempo + steps;
        let Some((piece, old)) = self.piece.as_ref().zip(self.timeline.as_ref()) else {
            return false;
        };
        // A row that is left with no frames stops the song, or wraps round to the slowest speed.
        let is_sound = |new: &Timeline| {
            new.0.loop_frame.is_some() == old.0.loop_frame.is_some()
                && new.0.order_frames.len() == old.0.order_frames.len()
                && old.0.frames.cmp(&new.0.frames) == steps.cmp(&0)
        };
        let timeline = timeline_of(piece, tempo).filter(is_sound);
        if timeline.is_none() || !TEMPO_STEPS.contains(&tempo) {
            return false;
        }
        self.player.call(Call::SpeedAdjust { frames: speed_adjust(piece, tempo) });
        self.goal = Some((self.frame_in(timeline.as_ref()), Instant::now()));
        (self.tempo, self.timeline) = (tempo, timeline);
        true
    }

    pub(crate) fn switch_mixer(&mut self) {
        let is_exact = self.options.mixer == MixerKind::Exact;
        self.options.mixer = if is_exact { MixerKind::Studio } else { MixerKind::Exact };
        self.player.set_mixer(self.options.mixer, self.options.studio);
    }

    pub(crate) fn call(&mut self, call: Call) {
        self.player.call(call);
    }

    pub(crate) fn fire(&mut self, start: Call, volume: u32) {
        self.player.fire(start, volume);
    }

    /// Whether the driver has refused an effect since this was last asked.
    pub(crate) fn take_refusal(&mut self) -> bool {
        std::mem::replace(&mut self.refusals, self.player.refusals()) < self.refusals
    }

    /// The user's mixer, without the length and fade that are meant for songs.
    pub(crate) fn plain_options(&self) -> RenderOptions {
        let mut options = RenderOptions::default();
        (options.mixer, options.studio) = (self.options.mixer, self.options.studio);
        options.gain = self.options.gain;
        options
    }

    pub(crate) fn audition(&mut self, cue: Option<Cue>) -> Result<()> {
        self.player.audition(cue, &self.plain_options())
    }

    pub(crate) fn audition_call(&mut self, call: Call) {
        self.player.audition_call(call);
    }

    pub(crate) fn underruns(&self) -> u64 {
        self.player.underruns()
    }
}

fn speed_adjust(piece: &Piece, tempo: i8) -> i8 {
    piece.cue.setup.params.speed_adjust.unwrap_or(0).saturating_sub(tempo)
}

fn timeline_of(piece: &Piece, tempo: i8) -> Option<Timeline> {
    let song = piece.song.and(piece.cue.setup.song.as_ref())?;
    Some(Timeline(Timing::adjusted(song, speed_adjust(piece, tempo))))
}
