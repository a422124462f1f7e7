//! Finding what songs and effects read around their samples. What lies outside a bank's sample data
//! is not in a project, so those that read it can sound different once packed.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use crate::engine::{Call, Engine, POSITION_BITS, Setup, Sounding, Timing};
use crate::gax::write::{after_silent_block, kept_stretches};
use crate::gax::{Bank, FxBank, Sample, Song};
use crate::image::Address;

/// A later pass starts with the notes that the one before left sounding.
const PASSES: u64 = 3;
/// How long an effect, or what a song leaves sounding, is followed: about half a minute.
const TAIL_FRAMES: u64 = 1800;
/// For all songs and effects together: about a day of sound.
const MAX_FRAMES: u64 = 5_000_000;
pub(super) const CONSEQUENCE: &str =
    "reads outside its bank's sample data, so it may sound different once packed";

/// For each sample that was heard, the memory that its voices read, but for the silent block.
#[derive(Default)]
pub(super) struct Reads(HashMap<Sample, Range<Address>>);

impl Reads {
    pub(super) fn of(&self, sample: Sample) -> Option<Range<Address>> {
        self.0.get(&sample).cloned()
    }

    pub(super) fn add(&mut self, other: &Self) {
        for (&sample, range) in &other.0 {
            self.include(sample, range.clone());
        }
    }

    fn include(&mut self, sample: Sample, range: Range<Address>) {
        let known = self.0.entry(sample).or_insert(range.clone());
        *known = known.start.min(range.start)..known.end.max(range.end);
    }

    fn take(&mut self, sounding: &Sounding) {
        let sample = sounding.sample;
        let silence = sample.silent_block..after_silent_block(sample.silent_block);
        sounding.walk(|run| {
            let last = run.position.wrapping_add(run.step.wrapping_mul(run.count as i32 - 1));
            for position in [run.position, last] {
                let address = sample.address + (position >> POSITION_BITS) as u32;
                if !silence.contains(&address) {
                    self.include(sample, address..address + 1);
                }
            }
        });
    }

    /// Whether each sample's reads are within one of the stretches that `kept` gives for it.
    pub(super) fn stay_within<I: IntoIterator<Item = Range<Address>>>(
        &self,
        kept: impl Fn(Sample) -> I,
    ) -> bool {
        self.0.iter().all(|(&sample, read)| {
            kept(sample).into_iter().any(|it| it.start <= read.start && read.end <= it.end)
        })
    }

    pub(super) fn stay_in_bank(&self, bank: &Bank) -> bool {
        let stretches = kept_stretches(bank);
        self.stay_within(|sample| {
            stretches.iter().filter(move |it| it.contains(&sample.address)).cloned()
        })
    }
}

pub(super) struct Search {
    frames_left: u64,
}

impl Search {
    pub(super) fn new() -> Self {
        Self { frames_left: MAX_FRAMES }
    }

    pub(super) fn song(&mut self, song: &Arc<Song>) -> Reads {
        if self.frames_left == 0 {
            return Reads::default();
        }
        let frames = PASSES * Timing::of(song).frames + TAIL_FRAMES;
        self.follow(&Setup::new(Some(Arc::clone(song)), None), None, frames)
    }

    /// A warning for each effect that strays.
    pub(super) fn effects(&mut self, effects: &Arc<FxBank>) -> Vec<String> {
        let setup = Setup::new(None, Some(Arc::clone(effects)));
        let mut warnings = Vec::new();
        for (number, _) in effects.effects() {
            let reads = self.follow(&setup, Some(Call::Fx { id: number.0.into() }), TAIL_FRAMES);
            if !reads.stay_in_bank(&effects.bank) {
                let bank = effects.address;
                warnings.push(format!("effect {number} of the bank at {bank} {CONSEQUENCE}"));
            }
        }
        warnings
    }

    /// A warning, if not all could be followed.
    pub(super) fn finish(self) -> Option<String> {
        (self.frames_left == 0).then(|| {
            format!(
                "only the first {MAX_FRAMES} frames were checked for reads outside the sample data"
            )
        })
    }

    fn follow(&mut self, setup: &Setup, call: Option<Call>, frames: u64) -> Reads {
        let mut reads = Reads::default();
        let Ok(mut engine) = Engine::new(setup) else { return reads };
        if let Some(call) = call {
            engine.call(&call);
        }
        let frames = frames.min(self.frames_left);
        self.frames_left -= frames;
        for _ in 0..frames {
            for sounding in engine.step().soundings().iter().filter(|it| it.level > 0) {
                reads.take(sounding);
            }
        }
        reads
    }
}
