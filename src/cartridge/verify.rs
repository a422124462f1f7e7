//! Playing a cue both ways: through the exact mixer, and through the cartridge's driver.

use serde::Serialize;

use super::Cartridge;
use crate::cue::{Cue, Runner};
use crate::error::Result;
use crate::mixer::ExactMixer;

/// The size of a sample at full scale.
const FULL_SCALE: f64 = 128.0;

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "verdict", rename_all = "snake_case")]
pub(crate) enum Verdict {
    Identical { frames: u64 },
    Differs(Difference),
    NotRun { reason: String },
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub(crate) struct Difference {
    pub(crate) frames: u64,
    pub(crate) first_frame: u64,
    pub(crate) differing_frames: u64,
    /// The greatest difference, in decibels from full scale.
    pub(crate) peak_db: f64,
    /// Its mean power over all frames, likewise.
    pub(crate) rms_db: f64,
    /// The rates in Hz of the cartridge's streams, if they are not gaxdeck's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) cartridge_rates: Option<Vec<u32>>,
}

#[derive(Default)]
struct Tally {
    samples: u64,
    squares: u64,
    peak: u8,
}

impl Tally {
    /// Says whether the two differ. What only one of them has is compared with silence.
    fn add(&mut self, ours: &[i8], theirs: &[i8]) -> bool {
        let len = ours.len().max(theirs.len());
        self.samples += len as u64;
        if ours == theirs {
            return false;
        }
        let squares = self.squares;
        for index in 0..len {
            let sample = |stream: &[i8]| stream.get(index).copied().unwrap_or(0);
            let distance = sample(ours).abs_diff(sample(theirs));
            self.squares += u64::from(distance).pow(2);
            self.peak = self.peak.max(distance);
        }
        self.squares > squares
    }
}

/// To a tenth of a decibel.
fn decibels(level: f64) -> f64 {
    (200.0 * (level / FULL_SCALE).log10()).round() / 10.0
}

impl Cartridge {
    /// Compares the first `frames` of a cue, byte for byte. `tick` is called for each.
    pub(crate) fn verify(&self, cue: &Cue, frames: u64, tick: impl FnMut()) -> Verdict {
        self.compare(cue, frames, tick)
            .unwrap_or_else(|error| Verdict::NotRun { reason: error.to_string() })
    }

    fn compare(&self, cue: &Cue, frames: u64, mut tick: impl FnMut()) -> Result<Verdict> {
        let mut console = self.start(&cue.setup)?;
        let mut runner = Runner::new(cue)?;
        let mut mixer = ExactMixer::new(runner.engine())?;
        let mut tally = Tally::default();
        let mut first_frame = None;
        let mut differing_frames = 0;
        for frame in 0..frames {
            for event in runner.due() {
                console.call(&event.call)?;
            }
            let ours = mixer.mix(runner.step());
            let theirs = console
                .next_frame()
                .map_err(|error| error.during(format_args!("frame {frame}")))?;
            let music_differs = tally.add(ours.music, theirs.music);
            let effects_differ =
                tally.add(ours.effects.unwrap_or_default(), theirs.effects.unwrap_or_default());
            if music_differs || effects_differ {
                first_frame.get_or_insert(frame);
                differing_frames += 1;
            }
            tick();
        }
        let Some(first_frame) = first_frame else { return Ok(Verdict::Identical { frames }) };
        let (music, effects) = console.rates();
        let has_other_rates =
            music != runner.engine().rate() || effects != runner.engine().fx_rate();
        let rates = [Some(music), effects].into_iter().flatten().map(|rate| rate.nominal());
        Ok(Verdict::Differs(Difference {
            frames,
            first_frame,
            differing_frames,
            peak_db: decibels(tally.peak.into()),
            rms_db: decibels((tally.squares as f64 / tally.samples as f64).sqrt()),
            cartridge_rates: has_other_rates.then(|| rates.collect()),
        }))
    }
}
