//! The thread that does for the mixing thread whatever takes time or memory.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::thread;

use ringbuf::traits::{Consumer, Observer, Producer};
use ringbuf::{HeapCons, HeapProd};

use super::mixing::{Delivery, Retired};
use super::score::{Score, Successor};
use super::shared::Shared;
use super::snapshot::Serial;
use crate::mixer::StudioOptions;
use crate::render::{MixerKind, Rate, RenderOptions};

pub(super) enum Request {
    Music(Option<Loaded>),
    Audition(Option<Loaded>),
    Change(Change),
}

/// A change to the music.
pub(super) enum Change {
    Seek(u64),
    Loop(Option<Range<u64>>),
    Repeat(bool),
    Mute(u32),
    Mixer(MixerKind, StudioOptions),
    Speed(i8),
}

pub(super) struct Loaded {
    pub(super) serial: Serial,
    pub(super) score: Box<Score>,
}

pub(super) struct Loader {
    shared: Arc<Shared>,
    requests: Receiver<Request>,
    deliveries: HeapProd<(Serial, Delivery)>,
    retired: HeapCons<Retired>,
    pending: VecDeque<Request>,
    music: Option<Loaded>,
    audition: Option<Loaded>,
    /// Whether the music's deck has used its loop, or is to have another.
    owes_loop: bool,
}

impl Loader {
    pub(super) fn new(
        shared: Arc<Shared>,
        requests: Receiver<Request>,
        deliveries: HeapProd<(Serial, Delivery)>,
        retired: HeapCons<Retired>,
    ) -> Self {
        Self {
            shared,
            requests,
            deliveries,
            retired,
            pending: VecDeque::new(),
            music: None,
            audition: None,
            owes_loop: false,
        }
    }

    pub(super) fn run(mut self) {
        while !self.shared.is_closed() {
            if !self.turn() {
                thread::park();
            }
        }
    }

    /// Does the most urgent piece of work, and says whether there was any.
    pub(super) fn turn(&mut self) -> bool {
        self.free_retired();
        // The mixing thread retires something for each delivery, and so ends this wait.
        if self.deliveries.is_full() {
            return false;
        }
        let delivery = if let Some(request) = self.next_request() {
            self.obey(request)
        } else if let Some(delivery) = self.follow_rate() {
            Some(delivery)
        } else if self.owes_loop {
            self.owes_loop = false;
            self.music.as_mut().map(|music| (music.serial, Delivery::Loop(music.score.next_loop())))
        } else {
            return self.music.as_mut().is_some_and(|music| music.score.prepare_seeks());
        };
        if let Some(delivery) = delivery {
            // There is room, as seen above.
            let _ = self.deliveries.try_push(delivery);
            self.shared.feed.mixing.ring();
        }
        true
    }

    fn free_retired(&mut self) {
        if self.retired.is_empty() {
            return;
        }
        while let Some(retired) = self.retired.try_pop() {
            match retired {
                Retired::Deck(deck) => drop(deck),
                Retired::UnusedLoop(unused) => drop(unused),
                Retired::SpentLoop(spent) => {
                    drop(spent);
                    self.owes_loop = true;
                }
            }
        }
        self.shared.feed.mixing.ring();
    }

    /// Of a run of seeks, as from a key that is held, only the last is made.
    fn next_request(&mut self) -> Option<Request> {
        let is_seek = |request: &Request| matches!(request, Request::Change(Change::Seek(_)));
        self.pending.extend(self.requests.try_iter());
        loop {
            let request = self.pending.pop_front()?;
            if !(is_seek(&request) && self.pending.front().is_some_and(is_seek)) {
                return Some(request);
            }
        }
    }

    fn obey(&mut self, request: Request) -> Option<(Serial, Delivery)> {
        match request {
            Request::Music(music) => self.music = music,
            Request::Audition(audition) => self.audition = audition,
            Request::Change(change) => return self.change_music(change),
        }
        None
    }

    fn change_music(&mut self, change: Change) -> Option<(Serial, Delivery)> {
        let Loaded { serial, score } = self.music.as_mut()?;
        let delivery = match change {
            Change::Seek(frame) => {
                Delivery::Deck(Successor { deck: score.deck_at(frame).ok()?, from_frame: None })
            }
            Change::Speed(speed_adjust) => Delivery::Deck(score.retime(speed_adjust)?),
            Change::Mixer(mixer, studio) => {
                let options = RenderOptions { mixer, studio, ..score.options().clone() };
                if options == *score.options() {
                    return None;
                }
                Delivery::Deck(score.change(options).ok()?)
            }
            Change::Loop(frames) => {
                score.set_loop(frames);
                Delivery::Loop(score.next_loop())
            }
            Change::Repeat(is_repeating) => {
                score.set_repeating(is_repeating);
                Delivery::Loop(score.next_loop())
            }
            Change::Mute(mask) => {
                score.set_muted_channels(mask);
                return None;
            }
        };
        Some((*serial, delivery))
    }

    /// Rebuilds one deck that is not at the stream's rate.
    fn follow_rate(&mut self) -> Option<(Serial, Delivery)> {
        let rate = Rate::Hz(self.shared.rate()?);
        let mut loaded = self.music.iter_mut().chain(&mut self.audition);
        let Loaded { serial, score } = loaded.find(|it| it.score.options().rate != rate)?;
        let successor = score.change(RenderOptions { rate, ..score.options().clone() }).ok()?;
        Some((*serial, Delivery::Deck(successor)))
    }
}
