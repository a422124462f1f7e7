//! The render thread: it obeys commands, mixes the decks and keeps the ring full.

use std::ops::Range;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use ringbuf::traits::{Consumer, Producer};
use ringbuf::{HeapCons, HeapProd};

use super::deck::Deck;
use super::feed::Stereo;
use super::sink::Sink;
use super::smoother::Smoother;
use super::{DeviceOptions, Shared, Snapshot};
use crate::engine::Call;
use crate::mixer::StudioOptions;
use crate::render::MixerKind;

/// The device is stopped after this many seconds of silence have been heard.
const IDLE_SECONDS: u64 = 1;
/// Longer after an audition: another is likely, and a stopped device is slow to answer.
const AUDITION_IDLE_SECONDS: u64 = 15;

pub(super) enum Command {
    Load(Option<Box<Deck>>, u64),
    Audition(Option<Box<Deck>>, u64),
    AuditionCall(Call),
    Pause(bool),
    Seek(u64),
    Loop(Option<Range<u64>>),
    Repeat(bool),
    Mute(u32),
    Volume(f32),
    Mixer(MixerKind, StudioOptions),
    Call(Call),
    Fire(Call, u32),
    Quit,
}

pub(super) struct Worker {
    commands: HeapCons<Command>,
    snapshots: HeapProd<Snapshot>,
    shared: Arc<Shared>,
    sink: Sink,
    music: Option<Box<Deck>>,
    audition: Option<Box<Deck>>,
    serial: u64,
    audition_serial: u64,
    paused: bool,
    smoother: Smoother,
    /// Samples enter the ring together, so that a device that is starting gets no ragged few.
    block: Vec<Stereo>,
    /// Of the next sample to be pushed.
    time: u64,
    /// When the device may stop, unless there is more to play.
    idle_from: u64,
    /// Whether the display has yet to be told of a change.
    changed: bool,
}

impl Worker {
    pub(super) fn connect(
        options: DeviceOptions,
        commands: HeapCons<Command>,
        snapshots: HeapProd<Snapshot>,
    ) -> Self {
        let sink = Sink::open(options);
        let (output, clock) = (Mutex::new(sink.output.clone()), Arc::clone(&sink.clock));
        Self {
            commands,
            snapshots,
            shared: Arc::new(Shared {
                output,
                sample_rate: sink.rate.into(),
                refusals: 0.into(),
                clock,
            }),
            sink,
            music: None,
            audition: None,
            serial: 0,
            audition_serial: 0,
            paused: false,
            smoother: Smoother::new(),
            block: Vec::new(),
            time: 0,
            idle_from: 0,
            changed: false,
        }
    }

    pub(super) fn shared(&self) -> Arc<Shared> {
        Arc::clone(&self.shared)
    }

    pub(super) fn run(mut self) {
        loop {
            while let Some(command) = self.commands.try_pop() {
                if matches!(command, Command::Quit) {
                    return;
                }
                self.obey(command);
            }
            if self.sink.tend(self.time) {
                *self.shared.output.lock().unwrap_or_else(PoisonError::into_inner) =
                    self.sink.output.clone();
                self.shared.sample_rate.store(self.sink.rate, Ordering::Relaxed);
                self.match_rate();
            }
            self.fill();
            let preparing = self.music.as_mut().is_some_and(|music| music.prepare_seeks());
            if self.sink.is_running() || !preparing {
                thread::park_timeout(self.sink.patience());
            }
        }
    }

    fn match_rate(&mut self) {
        self.music
            .iter_mut()
            .chain(&mut self.audition)
            .for_each(|deck| deck.set_rate(self.sink.rate));
    }

    fn obey(&mut self, command: Command) {
        let cuts_the_sound = match command {
            Command::Load(..) | Command::Seek(_) | Command::Mixer(..) => true,
            Command::Pause(paused) => paused != self.paused,
            _ => false,
        };
        if cuts_the_sound {
            self.smoother.cut();
        }
        match (command, &mut self.music) {
            (Command::Load(deck, serial), _) => (self.music, self.serial) = (deck, serial),
            (Command::Audition(deck, serial), _) => {
                self.smoother.let_go(self.audition.as_ref().map_or([0.0; 2], |old| old.upcoming()));
                self.audition = deck;
                self.audition_serial = serial;
            }
            (Command::AuditionCall(call), _) => {
                self.audition.iter_mut().for_each(|deck| deck.call(&call))
            }
            (Command::Pause(paused), _) => self.paused = paused,
            (Command::Volume(volume), _) => self.smoother.set_volume(volume),
            (Command::Seek(frame), Some(music)) => music.seek(frame),
            (Command::Loop(frames), Some(music)) => music.set_loop(frames),
            (Command::Repeat(is_on), Some(music)) => music.set_repeating(is_on),
            (Command::Mute(mask), Some(music)) => music.set_muted_channels(mask),
            (Command::Mixer(mixer, studio), Some(music)) => music.set_mixer(mixer, studio),
            (Command::Call(call), Some(music)) => music.call(&call),
            (Command::Fire(start, volume), Some(music)) => {
                let is_refused = !music.fire(&start, volume);
                self.shared.refusals.fetch_add(is_refused.into(), Ordering::Relaxed);
            }
            (Command::Quit, _) | (_, None) => {}
        }
        self.match_rate();
        self.changed = true;
    }

    fn fill(&mut self) {
        self.audition.take_if(|deck| deck.is_finished());
        let playing = !self.paused && self.music.as_ref().is_some_and(|music| !music.is_finished());
        if playing || self.audition.is_some() {
            let seconds = if playing { IDLE_SECONDS } else { AUDITION_IDLE_SECONDS };
            self.idle_from = self.time + seconds * u64::from(self.sink.rate);
        }
        let active = self.sink.clock.heard() < self.idle_from;
        if self.changed {
            // When nothing plays the clock may stand still, so the display must not wait for it.
            self.publish(if active { self.time } else { 0 });
        }
        if !active {
            return self.sink.wind_down();
        }
        (0..self.sink.wanted()).for_each(|_| self.mix_sample());
        self.sink.ring.push_slice(&self.block);
        self.block.clear();
        self.sink.keep_running();
    }

    fn mix_sample(&mut self) {
        let music = self.music.as_mut().filter(|_| !self.paused);
        let (music, starts_frame) = music.map(|deck| deck.next()).unwrap_or_default();
        let (audition, audition_moves) =
            self.audition.as_mut().map(|deck| deck.next()).unwrap_or_default();
        if let Some(deck) = self.audition.as_ref().filter(|_| audition_moves) {
            // A display that has fallen behind misses a frame.
            let _ = self
                .snapshots
                .try_push(Snapshot { time: self.time, ..Snapshot::of(deck, self.audition_serial) });
        }
        if starts_frame {
            self.publish(self.time);
        }
        self.block.push(self.smoother.apply([music[0] + audition[0], music[1] + audition[1]]));
        self.time += 1;
    }

    fn publish(&mut self, time: u64) {
        let snapshot =
            self.music.as_ref().map(|music| Snapshot { time, ..Snapshot::of(music, self.serial) });
        self.changed = snapshot.is_some_and(|snapshot| self.snapshots.try_push(snapshot).is_err());
    }
}
