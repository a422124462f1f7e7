//! The handle through which music is played. None of its methods waits for a device.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Sender};
use std::thread;

use ringbuf::traits::{Observer, Producer, Split};
use ringbuf::{HeapProd, HeapRb};

use super::device::{Keeper, USUAL_RATE};
use super::feed::Feed;
use super::loader::{Change, Loaded, Loader, Request};
use super::mixing::{Command, Mixing, Playing, Rings};
use super::score::Score;
use super::shared::Shared;
use super::snapshot::{self, Heard, Serial, Viewer};
use super::{DeviceOptions, Output, Snapshot};
use crate::cue::Cue;
use crate::engine::Call;
use crate::error::{Error, Result};
use crate::mixer::StudioOptions;
use crate::render::{MixerKind, RenderOptions};

/// The length of each ring of messages.
const MESSAGES: usize = 256;

/// Plays cues on a sound device. Without one it plays silently in real time and keeps trying.
pub struct Player {
    shared: Arc<Shared>,
    commands: HeapProd<Command>,
    requests: Sender<Request>,
    devices: Sender<DeviceOptions>,
    viewer: Viewer,
    music: Heard,
    audition: Heard,
    latest_serial: Serial,
    /// A cue's calls are tied to frames, so a cue that has any cannot be timed anew.
    has_timed_calls: bool,
    is_responsive: bool,
}

impl Player {
    /// Returns at once, and opens the device meanwhile: see [`Self::output`].
    ///
    /// # Errors
    /// If a thread cannot be started.
    pub fn new(options: &DeviceOptions) -> Result<Self> {
        let mut player = Self::start(Output::Opening)?;
        player.set_device(options);
        Ok(player)
    }

    /// A player that touches no device until [`Self::set_device`], and runs by the clock.
    ///
    /// # Errors
    /// As [`Self::new`].
    pub fn silent() -> Result<Self> {
        Self::start(Output::Missing("no sound device was asked for".into()))
    }

    fn start(output: Output) -> Result<Self> {
        let (player, mixing, loader, keeper) = Self::assemble(output);
        let shared = &player.shared;
        let start_threads = || {
            shared.feed.mixing.spawn("mixing", move || mixing.run())?;
            shared.loader.spawn("loader", move || loader.run())?;
            shared.keeper.spawn("device", move || keeper.run())
        };
        start_threads()
            .map_err(|error| Error::from(error).during("starting the sound's threads"))?;
        shared.wake_all();
        Ok(player)
    }

    fn assemble(output: Output) -> (Self, Mixing, Loader, Keeper) {
        let (samples, feed) = Feed::new();
        let shared = Arc::new(Shared::new(feed, output));
        let (commands_in, commands) = HeapRb::new(MESSAGES).split();
        let (deliveries_in, deliveries) = HeapRb::new(MESSAGES).split();
        let (retired, retired_out) = HeapRb::new(MESSAGES).split();
        let (requests, requests_out) = mpsc::channel();
        let (devices, devices_out) = mpsc::channel();
        let (camera, viewer) = snapshot::camera();

        let rings = Rings { commands, deliveries, retired, samples, camera };
        let mixing = Mixing::new(Arc::clone(&shared), rings);
        let loader = Loader::new(Arc::clone(&shared), requests_out, deliveries_in, retired_out);
        let keeper = Keeper::new(Arc::clone(&shared), devices_out);
        let player = Self {
            shared,
            commands: commands_in,
            requests,
            devices,
            viewer,
            music: Heard::default(),
            audition: Heard::default(),
            latest_serial: Serial::default(),
            has_timed_calls: false,
            is_responsive: false,
        };
        (player, mixing, loader, keeper)
    }

    fn command(&mut self, command: Command) {
        while self.commands.is_full() && self.commands.read_is_held() {
            self.shared.feed.mixing.ring();
            thread::yield_now();
        }
        // A thread that has panicked has said so itself.
        let _ = self.commands.try_push(command);
        self.shared.feed.mixing.ring();
    }

    fn request(&self, request: Request) {
        let _ = self.requests.send(request);
        self.shared.loader.ring();
    }

    fn change(&self, change: Change) {
        self.request(Request::Change(change));
    }

    fn new_serial(&mut self) -> Serial {
        self.latest_serial = self.latest_serial.next();
        self.latest_serial
    }

    fn build(
        &mut self,
        cue: Cue,
        options: &RenderOptions,
        frame: u64,
    ) -> Result<(Playing, Loaded)> {
        let rate = self.shared.rate().unwrap_or(USUAL_RATE);
        let mut score = Box::new(Score::new(cue, options, rate));
        let deck = score.deck_at(frame)?;
        let serial = self.new_serial();
        Ok((Playing { serial, deck }, Loaded { serial, score }))
    }

    /// Moves to another device, or another length of buffer. The music keeps its place.
    pub fn set_device(&mut self, options: &DeviceOptions) {
        let options = options.clamped();
        self.command(Command::Buffer(options.buffer_ms));
        let _ = self.devices.send(options);
        self.shared.keeper.ring();
    }

    /// Makes sound 32 ms ahead in place of 100, for playing notes and effects by hand. A
    /// [`DeviceOptions::buffer_ms`] holds either way.
    pub(crate) fn set_responsive(&mut self, is_responsive: bool) {
        if self.is_responsive != is_responsive {
            self.is_responsive = is_responsive;
            self.command(Command::Responsive(is_responsive));
        }
    }

    /// Replaces the music, and plays it from `frame` unless paused. The device decides the rate.
    ///
    /// # Errors
    /// As [`Renderer::new`](crate::render::Renderer::new). What was playing then goes on.
    pub fn load(&mut self, cue: impl Into<Cue>, options: &RenderOptions, frame: u64) -> Result<()> {
        let cue = cue.into();
        let has_timed_calls = !cue.events.is_empty();
        let (playing, loaded) = self.build(cue, options, frame)?;
        self.has_timed_calls = has_timed_calls;
        self.music = Heard { serial: playing.serial, snapshot: Some(Snapshot::of(&playing.deck)) };
        self.command(Command::Music(Some(playing)));
        self.request(Request::Music(Some(loaded)));
        Ok(())
    }

    /// Unloads the music.
    pub fn stop(&mut self) {
        self.music = Heard { serial: self.new_serial(), snapshot: None };
        self.command(Command::Music(None));
        self.request(Request::Music(None));
    }

    /// Holds the music or lets it go on. An audition sounds either way.
    pub fn set_paused(&mut self, paused: bool) {
        self.command(Command::Pause(paused));
    }

    /// Goes on from a video frame, as [`Renderer::seek`](crate::render::Renderer::seek) does.
    pub fn seek(&mut self, frame: u64) {
        self.change(Change::Seek(frame));
    }

    /// Repeats these frames until told otherwise, or until the next load.
    pub fn loop_range(&mut self, frames: Option<Range<u64>>) {
        self.change(Change::Loop(frames));
    }

    /// Lets a song that loops go round without a gap in place of its fade, until told otherwise or
    /// until the next load. A song that rings out, or whose fade has begun, still finishes.
    pub(crate) fn set_repeating(&mut self, is_repeating: bool) {
        self.change(Change::Repeat(is_repeating));
    }

    /// As [`RenderOptions::muted_channels`], until the next load.
    pub fn set_muted_channels(&mut self, mask: u32) {
        self.command(Command::Mute(mask));
        self.change(Change::Mute(mask));
    }

    /// What all sound is multiplied by. It starts at 1.
    pub fn set_volume(&mut self, volume: f32) {
        self.command(Command::Volume(if volume.is_finite() { volume } else { 0.0 }));
    }

    /// Changes the music's mixer and keeps its place. Options out of range change nothing.
    pub fn set_mixer(&mut self, mixer: MixerKind, studio: StudioOptions) {
        self.change(Change::Mixer(mixer, studio));
    }

    /// Makes a driver call in the music's engine: an effect over the music, for instance.
    ///
    /// [`Call::SpeedAdjust`] keeps the row and times the song anew, so that frames then count as in
    /// [`Timing::adjusted`](crate::engine::Timing::adjusted). Other calls last until the next seek.
    pub fn call(&mut self, call: Call) {
        match call {
            Call::SpeedAdjust { frames } if !self.has_timed_calls => {
                self.change(Change::Speed(frames));
            }
            _ => self.command(Command::Call(call)),
        }
    }

    /// Starts an effect over the music as games do: `start` is [`Call::Fx`] or [`Call::FxEx`], and
    /// the voice that the driver gives it is set to `volume`, since the last effect's would remain.
    pub fn fire(&mut self, start: Call, volume: u32) {
        self.command(Command::Fire(start, volume));
    }

    /// How many of the effects given to [`Self::fire`] got no voice.
    pub(crate) fn refusals(&self) -> u64 {
        self.shared.refusals.load(Ordering::Relaxed)
    }

    /// Sounds a second cue on top of the music, in place of any earlier one; `None` ends it.
    ///
    /// # Errors
    /// As [`Self::load`].
    pub(crate) fn audition(&mut self, cue: Option<Cue>, options: &RenderOptions) -> Result<()> {
        let (playing, loaded) = cue.map(|cue| self.build(cue, options, 0)).transpose()?.unzip();
        let serial = match &playing {
            Some(playing) => playing.serial,
            None => self.new_serial(),
        };
        self.audition = Heard { serial, snapshot: None };
        self.command(Command::Audition(playing));
        self.request(Request::Audition(loaded));
        Ok(())
    }

    /// Makes a driver call in the audition's engine.
    pub(crate) fn audition_call(&mut self, call: Call) {
        self.command(Command::AuditionCall(call));
    }

    /// The audition as it is being heard. `None` if there is none, or it has ended.
    pub(crate) fn audition_now(&mut self) -> Option<&Snapshot> {
        self.catch_up();
        self.audition.snapshot.as_ref().filter(|snapshot| !snapshot.finished)
    }

    /// The music as it is being heard, not as it was last rendered. `None` if nothing is loaded.
    pub fn now(&mut self) -> Option<&Snapshot> {
        self.catch_up();
        self.music.snapshot.as_ref()
    }

    fn catch_up(&mut self) {
        let was_behind = self.viewer.is_behind();
        self.viewer.catch_up(self.shared.feed.heard(), [&mut self.music, &mut self.audition]);
        if was_behind {
            self.shared.feed.mixing.ring();
        }
    }

    /// Where the sound is going.
    pub fn output(&self) -> Output {
        self.shared.output().clone()
    }

    /// How many gaps there have been in the sound, because the player or the device ran dry.
    pub(crate) fn underruns(&self) -> u64 {
        self.shared.feed.gaps()
    }
}

impl Drop for Player {
    /// The threads end by themselves, since closing a device can take any time.
    fn drop(&mut self) {
        self.shared.close();
    }
}

impl std::fmt::Debug for Player {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Player").field("output", &self.output()).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests;
