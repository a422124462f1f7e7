//! Sound on a device.
//!
//! A render thread keeps a ring of samples full, and the device's callback only copies from it.
//! Commands reach that thread, and snapshots for a display leave it, through rings of their own.

mod deck;
mod device;
mod feed;
mod sink;
mod smoother;
mod snapshot;
mod stderr;
mod worker;

use std::ops::Range;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};

use ringbuf::traits::{Consumer, Producer, Split};
use ringbuf::{HeapCons, HeapProd, HeapRb};

pub use device::{DeviceInfo, DeviceOptions, Output, devices};
pub use snapshot::{Snapshot, VoiceView};

use crate::cue::Cue;
use crate::engine::Call;
use crate::error::Result;
use crate::mixer::StudioOptions;
use crate::render::{MixerKind, RenderOptions};
use deck::Deck;
use feed::Clock;
use worker::{Command, Worker};

const COMMANDS: usize = 256;
/// Two seconds' worth of music and audition, which covers the largest buffer.
const SNAPSHOTS: usize = 256;

/// What the render thread shares with the player besides the rings.
#[derive(Debug)]
struct Shared {
    output: Mutex<Output>,
    sample_rate: AtomicU32,
    refusals: AtomicU64,
    clock: Arc<Clock>,
}

/// Plays cues on a sound device. Without one it plays silently in real time and keeps trying.
pub struct Player {
    commands: HeapProd<Command>,
    snapshots: HeapCons<Snapshot>,
    shared: Arc<Shared>,
    worker: Option<JoinHandle<()>>,
    heard: Option<Snapshot>,
    audition_heard: Option<Snapshot>,
    /// Each load and audition gets a new number, so that an earlier one's snapshots are not taken for its.
    serial: u64,
    audition_serial: u64,
}

impl Player {
    /// Opens the device and starts the render thread. [`Self::output`] says whether there is sound.
    ///
    /// # Errors
    /// If the thread cannot be started.
    pub fn new(options: &DeviceOptions) -> Result<Self> {
        let (commands, incoming) = HeapRb::new(COMMANDS).split();
        let (outgoing, snapshots) = HeapRb::new(SNAPSHOTS).split();
        let worker = Worker::connect(options.clone(), incoming, outgoing);
        let shared = worker.shared();
        let worker = thread::Builder::new().name("render".into()).spawn(move || worker.run())?;
        Ok(Self {
            commands,
            snapshots,
            shared,
            worker: Some(worker),
            heard: None,
            audition_heard: None,
            serial: 0,
            audition_serial: 0,
        })
    }

    fn send(&mut self, mut command: Command) {
        let Some(worker) = &self.worker else { return };
        while let Err(refused) = self.commands.try_push(command) {
            if worker.is_finished() {
                return;
            }
            command = refused;
            worker.thread().unpark();
            thread::yield_now();
        }
        worker.thread().unpark();
    }

    fn next_serial(&self) -> u64 {
        self.serial.max(self.audition_serial) + 1
    }

    fn deck(&self, cue: Cue, options: &RenderOptions) -> Result<Box<Deck>> {
        Deck::new(cue, options, self.shared.sample_rate.load(Ordering::Relaxed)).map(Box::new)
    }

    /// Replaces the music, and plays it from `frame` unless paused. The device decides the rate.
    ///
    /// # Errors
    /// As [`Renderer::new`](crate::render::Renderer::new). What was playing then goes on.
    pub fn load(&mut self, cue: impl Into<Cue>, options: &RenderOptions, frame: u64) -> Result<()> {
        let mut deck = self.deck(cue.into(), options)?;
        deck.seek(frame);
        self.serial = self.next_serial();
        self.heard = Some(Snapshot::of(&deck, self.serial));
        self.send(Command::Load(Some(deck), self.serial));
        Ok(())
    }

    /// Unloads the music.
    pub fn stop(&mut self) {
        self.serial = self.next_serial();
        self.heard = None;
        self.send(Command::Load(None, self.serial));
    }

    /// Holds the music or lets it go on. An audition sounds either way.
    pub fn set_paused(&mut self, paused: bool) {
        self.send(Command::Pause(paused));
    }

    /// Goes on from a video frame, as [`Renderer::seek`](crate::render::Renderer::seek) does.
    pub fn seek(&mut self, frame: u64) {
        self.send(Command::Seek(frame));
    }

    /// Repeats these frames until told otherwise, or until the next load.
    pub fn loop_range(&mut self, frames: Option<Range<u64>>) {
        self.send(Command::Loop(frames));
    }

    /// Lets a song that loops go round without a gap in place of its fade, until told otherwise or
    /// until the next load. A song that rings out, or whose fade has begun, still finishes.
    pub fn set_repeating(&mut self, is_repeating: bool) {
        self.send(Command::Repeat(is_repeating));
    }

    /// As [`RenderOptions::muted_channels`], until the next load.
    pub fn set_muted_channels(&mut self, mask: u32) {
        self.send(Command::Mute(mask));
    }

    /// What all sound is multiplied by. It starts at 1.
    pub fn set_volume(&mut self, volume: f32) {
        self.send(Command::Volume(if volume.is_finite() { volume } else { 0.0 }));
    }

    /// Changes the music's mixer and keeps its place. Options out of range change nothing.
    pub fn set_mixer(&mut self, mixer: MixerKind, studio: StudioOptions) {
        self.send(Command::Mixer(mixer, studio));
    }

    /// Makes a driver call in the music's engine: an effect over the music, for instance.
    ///
    /// [`Call::SpeedAdjust`] keeps the row and times the song anew, so that frames then count as in
    /// [`Timing::adjusted`](crate::engine::Timing::adjusted). Other calls last until the next seek.
    pub fn call(&mut self, call: Call) {
        self.send(Command::Call(call));
    }

    /// Starts an effect over the music as games do: `start` is [`Call::Fx`] or [`Call::FxEx`], and
    /// the voice that the driver gives it is set to `volume`, since the last effect's would remain.
    pub fn fire(&mut self, start: Call, volume: u32) {
        self.send(Command::Fire(start, volume));
    }

    /// How many of the effects given to [`Self::fire`] got no voice.
    pub fn refusals(&self) -> u64 {
        self.shared.refusals.load(Ordering::Relaxed)
    }

    /// Sounds a second cue on top of the music, in place of any earlier one; `None` ends it.
    ///
    /// # Errors
    /// As [`Self::load`].
    pub fn audition(&mut self, cue: Option<Cue>, options: &RenderOptions) -> Result<()> {
        let deck = cue.map(|cue| self.deck(cue, options)).transpose()?;
        (self.audition_serial, self.audition_heard) = (self.next_serial(), None);
        self.send(Command::Audition(deck, self.audition_serial));
        Ok(())
    }

    /// Makes a driver call in the audition's engine.
    pub fn audition_call(&mut self, call: Call) {
        self.send(Command::AuditionCall(call));
    }

    /// The audition as it is being heard. `None` if there is none, or it has ended.
    pub fn audition_now(&mut self) -> Option<&Snapshot> {
        self.catch_up();
        self.audition_heard.as_ref().filter(|snapshot| !snapshot.finished)
    }

    /// The music as it is being heard, not as it was last rendered. `None` if nothing is loaded.
    pub fn now(&mut self) -> Option<&Snapshot> {
        self.catch_up();
        self.heard.as_ref()
    }

    fn catch_up(&mut self) {
        let heard_time = self.shared.clock.heard();
        while self.snapshots.first().is_some_and(|next| next.time <= heard_time) {
            match self.snapshots.try_pop() {
                Some(next) if next.serial == self.serial => self.heard = Some(next),
                Some(next) if next.serial == self.audition_serial => {
                    self.audition_heard = Some(next)
                }
                _ => {}
            }
        }
    }

    /// Where the sound is going.
    pub fn output(&self) -> Output {
        self.shared.output.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// How many gaps there have been in the sound, because the player or the device ran dry.
    pub fn underruns(&self) -> u64 {
        self.shared.clock.gaps()
    }
}

impl Drop for Player {
    fn drop(&mut self) {
        self.send(Command::Quit);
        // A panic there has been reported by its own thread.
        let _ = self.worker.take().map(JoinHandle::join);
    }
}

impl std::fmt::Debug for Player {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Player").field("output", &self.output()).finish_non_exhaustive()
    }
}
