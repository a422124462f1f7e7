//! The mixing thread: it obeys commands, mixes the decks and keeps the ring full.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::thread;

use ringbuf::traits::{Consumer, Observer, Producer};
use ringbuf::{HeapCons, HeapProd};

use super::Stereo;
use super::deck::{Deck, Loop};
use super::device::USUAL_RATE;
use super::lead::Lead;
use super::score::Successor;
use super::shared::{Shared, ask_for_priority};
use super::smoother::Smoother;
use super::snapshot::{Camera, Serial};
use crate::engine::Call;
use crate::mixer::Limiter;

/// The stream is stopped after this many seconds of silence have been heard.
const IDLE_SECONDS: u64 = 1;
/// Longer after an audition: another is likely, and a stopped device is slow to answer.
const AUDITION_IDLE_SECONDS: u64 = 15;
/// Samples are mixed this many at a time.
const BLOCK_SAMPLES: usize = 256;

/// From the player. None of these waits for the loader.
pub(super) enum Command {
    Music(Option<Playing>),
    Audition(Option<Playing>),
    AuditionCall(Call),
    Pause(bool),
    Mute(u32),
    Volume(f32),
    Call(Call),
    Fire(Call, u32),
    Responsive(bool),
    Buffer(Option<u32>),
}

/// From the loader.
pub(super) enum Delivery {
    Deck(Successor),
    Loop(Option<Box<Loop>>),
}

/// For the loader to free.
pub(super) enum Retired {
    Deck(Box<Deck>),
    UnusedLoop(Option<Box<Loop>>),
    SpentLoop(Box<Loop>),
}

pub(super) struct Playing {
    pub(super) serial: Serial,
    pub(super) deck: Box<Deck>,
}

impl Playing {
    /// A deck at another rate than the stream's waits for its successor.
    fn can_sound_at(&self, rate: u32) -> bool {
        !self.deck.is_finished() && self.deck.renderer().sample_rate() == rate
    }

    fn add_to(&mut self, block: &mut [Stereo], start_time: u64, camera: &mut Camera) {
        for (time, sum) in (start_time..).zip(block) {
            let starts_frame = self.deck.is_between_frames();
            let [left, right] = self.deck.next();
            sum[0] += left;
            sum[1] += right;
            if starts_frame {
                camera.capture(&self.deck, self.serial, time);
            }
        }
    }
}

/// The mixing thread's ends of the rings.
pub(super) struct Rings {
    pub(super) commands: HeapCons<Command>,
    pub(super) deliveries: HeapCons<(Serial, Delivery)>,
    pub(super) retired: HeapProd<Retired>,
    pub(super) samples: HeapProd<Stereo>,
    pub(super) camera: Camera,
}

pub(super) struct Mixing {
    shared: Arc<Shared>,
    rings: Rings,
    music: Option<Playing>,
    audition: Option<Playing>,
    is_paused: bool,
    /// The latest since the music was loaded, which a deck that was being built may have missed.
    muted_channels: Option<u32>,
    lead: Lead,
    smoother: Smoother,
    /// For a volume above 1, and for an audition on top of loud music.
    limiter: Limiter<2>,
    /// Of the next sample to be mixed.
    time: u64,
    /// When the stream may stop, unless there is more to play.
    idle_from: u64,
    /// Whether the music has changed since it was last captured.
    has_changed: bool,
}

impl Mixing {
    pub(super) fn new(shared: Arc<Shared>, rings: Rings) -> Self {
        Self {
            shared,
            rings,
            music: None,
            audition: None,
            is_paused: false,
            muted_channels: None,
            lead: Lead::default(),
            smoother: Smoother::new(),
            // At another rate it is only quicker or slower, so one does for every stream.
            limiter: Limiter::new(USUAL_RATE, BLOCK_SAMPLES, 1.0),
            time: 0,
            idle_from: 0,
            has_changed: false,
        }
    }

    pub(super) fn run(mut self) {
        ask_for_priority();
        while !self.shared.is_closed() {
            self.turn();
            thread::park();
        }
    }

    pub(super) fn turn(&mut self) {
        // Each of these may retire one thing, so each waits for room.
        while !self.rings.retired.is_full() {
            // Looked at first, so that the load that a delivery is for has been obeyed by then.
            let has_delivery = !self.rings.deliveries.is_empty();
            if let Some(command) = self.rings.commands.try_pop() {
                self.obey(command);
            } else if has_delivery && let Some((serial, item)) = self.rings.deliveries.try_pop() {
                let retired = self.accept(serial, item);
                self.retire(retired);
            } else {
                break;
            }
        }
        let is_running = self.shared.rate().is_some_and(|rate| self.fill(rate));
        self.capture_changes(is_running);
        self.retire_spent_loop();
    }

    fn obey(&mut self, command: Command) {
        match command {
            Command::Music(music) => {
                self.smoother.cut();
                self.muted_channels = None;
                if let Some(old) = std::mem::replace(&mut self.music, music) {
                    self.retire(Retired::Deck(old.deck));
                }
            }
            Command::Audition(audition) => {
                if let Some(old) = std::mem::replace(&mut self.audition, audition) {
                    self.smoother.let_go(old.deck.upcoming());
                    self.retire(Retired::Deck(old.deck));
                }
                if let Some(new) = &self.audition {
                    self.rings.camera.capture(&new.deck, new.serial, self.time);
                }
            }
            Command::AuditionCall(call) => {
                if let Some(audition) = &mut self.audition {
                    audition.deck.call(&call);
                }
            }
            Command::Pause(is_paused) => {
                if is_paused != self.is_paused {
                    self.smoother.cut();
                }
                self.is_paused = is_paused;
            }
            Command::Mute(mask) => {
                self.muted_channels = Some(mask);
                if let Some(music) = &mut self.music {
                    music.deck.set_muted_channels(mask);
                }
            }
            Command::Call(call) => {
                if let Some(music) = &mut self.music {
                    music.deck.call(&call);
                }
            }
            Command::Fire(start, volume) => {
                if let Some(music) = &mut self.music
                    && !music.deck.fire(&start, volume)
                {
                    self.shared.refusals.fetch_add(1, Ordering::Relaxed);
                }
            }
            Command::Volume(volume) => self.smoother.set_volume(volume),
            Command::Responsive(is_responsive) => self.lead.is_responsive = is_responsive,
            Command::Buffer(buffer_ms) => self.lead.buffer_ms = buffer_ms,
        }
        self.has_changed = true;
    }

    /// Returns what the delivery replaces, or itself if what it was made for has been unloaded.
    fn accept(&mut self, serial: Serial, delivery: Delivery) -> Retired {
        let is_music = self.music.as_ref().is_some_and(|music| music.serial == serial);
        let playing =
            self.music.iter_mut().chain(&mut self.audition).find(|it| it.serial == serial);
        match (delivery, playing) {
            (Delivery::Loop(next), Some(it)) => Retired::UnusedLoop(it.deck.replace_loop(next)),
            (Delivery::Loop(next), None) => Retired::UnusedLoop(next),
            (Delivery::Deck(successor), None) => Retired::Deck(successor.deck),
            (Delivery::Deck(Successor { mut deck, from_frame }), Some(playing)) => {
                if is_music && let Some(mask) = self.muted_channels {
                    deck.set_muted_channels(mask);
                }
                if let Some(frame) = from_frame {
                    deck.catch_up_with(&playing.deck, frame);
                }
                self.smoother.cut();
                self.has_changed = true;
                Retired::Deck(std::mem::replace(&mut playing.deck, deck))
            }
        }
    }

    /// The caller has seen to it that there is room.
    fn retire(&mut self, retired: Retired) {
        let _ = self.rings.retired.try_push(retired);
        self.shared.loader.ring();
    }

    fn retire_spent_loop(&mut self) {
        if !self.rings.retired.is_full()
            && let Some(spent) = self.music.as_mut().and_then(|it| it.deck.take_spent_loop())
        {
            self.retire(Retired::SpentLoop(spent));
        }
    }

    /// Tops the ring up, unless the silence has lasted long enough. Says which.
    fn fill(&mut self, rate: u32) -> bool {
        let feed = &self.shared.feed;
        let has_music =
            !self.is_paused && self.music.as_ref().is_some_and(|it| it.can_sound_at(rate));
        let has_audition = self.audition.as_ref().is_some_and(|it| it.can_sound_at(rate));
        let was_wanted = feed.is_wanted();
        feed.set_sounding(has_music || has_audition);
        if has_music || has_audition {
            let seconds = if has_music { IDLE_SECONDS } else { AUDITION_IDLE_SECONDS };
            self.idle_from = self.time + seconds * u64::from(rate);
        } else if !was_wanted || feed.heard() >= self.idle_from {
            feed.set_wanted(false);
            return false;
        }

        let lead = self.lead.samples(self.time, feed.gaps(), rate);
        feed.set_lead(lead);
        if !was_wanted {
            // A stream that starts is empty, and takes its own share at once.
            feed.refill(lead, 0);
        }
        let share = feed.ring_share();
        let ring = &self.rings.samples;
        let mut wanted = share.saturating_sub(ring.occupied_len()).min(ring.vacant_len());
        if self.has_changed {
            self.capture_music(self.time);
        }
        while wanted > 0 {
            let count = wanted.min(BLOCK_SAMPLES);
            self.mix(count, has_music, has_audition);
            wanted -= count;
        }
        if !was_wanted {
            self.shared.feed.set_wanted(true);
            self.shared.keeper.ring();
        }
        true
    }

    fn mix(&mut self, count: usize, has_music: bool, has_audition: bool) {
        let block = &mut [[0.0; 2]; BLOCK_SAMPLES][..count];
        if has_music && let Some(music) = &mut self.music {
            music.add_to(block, self.time, &mut self.rings.camera);
        }
        if has_audition && let Some(audition) = &mut self.audition {
            audition.add_to(block, self.time, &mut self.rings.camera);
        }
        let [left, right] = &mut [[0.0; BLOCK_SAMPLES]; 2];
        for (index, &sample) in block.iter().enumerate() {
            [left[index], right[index]] = self.smoother.apply(sample);
        }
        self.limiter.run([&left[..count], &right[..count]], None, block.as_flattened_mut());
        self.rings.samples.push_slice(block);
        self.time += count as u64;
    }

    /// Makes up for changes that no frame has shown, and for frames that the display had no room
    /// for: it must learn of an ending.
    fn capture_changes(&mut self, is_running: bool) {
        // When nothing plays the clock stands still, so the display must not wait for it.
        let time = if is_running { self.time } else { 0 };
        if self.rings.camera.take_has_missed() {
            self.has_changed = true;
            if let Some(audition) = &self.audition {
                self.rings.camera.capture(&audition.deck, audition.serial, time);
            }
        }
        if self.has_changed {
            self.capture_music(time);
        }
    }

    fn capture_music(&mut self, time: u64) {
        self.has_changed = false;
        if let Some(music) = &self.music {
            self.rings.camera.capture(&music.deck, music.serial, time);
        }
    }
}
