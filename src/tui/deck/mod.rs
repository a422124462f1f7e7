//! What plays: the player, what it has been told, and what comes next.

mod audition;
mod commands;
mod desktop;
mod draw;
mod keys;
mod memory;
mod meters;
mod order;
mod playing;
mod position;
mod sound;
mod timeline;

use std::sync::Arc;

pub(crate) use commands::Command;
pub(crate) use draw::{TRANSPORT_HEIGHT, draw};
pub(crate) use keys::KEYS;
pub(crate) use meters::{HIGHEST_HZ, LOWEST_HZ, Meters};
pub(crate) use order::PlayOrder;
pub(crate) use timeline::Timeline;

use self::position::Seek;
use self::sound::{FULL_VOLUME, faithful};
use crate::Result;
use crate::app::library::{GameId, Listening, SongId};
use crate::args::sound::MixerArgs;
use crate::cue::Cue;
use crate::engine::{Call, Timing, VoiceId, VoiceStatus};
use crate::export::audio::Recording;
use crate::gax::Song;
use crate::playback::{DeviceOptions, Output, Player, Snapshot, VoiceView};
use crate::render::{MixerKind, RenderOptions};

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
        if self.seek.is_some_and(|seek| seek.is_over(heard)) {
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

    pub(crate) fn set_paused(&mut self, is_paused: bool) {
        self.is_paused = is_paused;
        self.player.set_paused(is_paused);
    }

    pub(crate) fn underruns(&self) -> u64 {
        self.player.underruns()
    }
}

fn speed_adjust(music: &Recording, tempo: i8) -> i8 {
    music.cue.setup.params.speed_adjust.unwrap_or(0).saturating_sub(tempo)
}
