//! Finding out whether a song is too loud for the driver's 8 bits.

use crate::engine::{Engine, Setup, Timing};
use crate::error::Result;
use crate::gax::FRAMES_PER_SECOND;
use crate::mixer::ExactMixer;

/// About ten minutes.
pub(super) const MAX_FRAMES: u64 = 36_000;
/// Games let a song touch the limit now and then, which nobody hears.
const AUDIBLE_SHARE: f64 = 0.001;

/// How loud one pass of a song is.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Loudness {
    /// Up to 128.
    pub(crate) peak: u8,
    samples: u64,
    /// The samples at either limit.
    clipped: u64,
    first_clipped_frame: Option<u64>,
}

impl Loudness {
    /// Measures at most `max_frames`.
    pub(crate) fn of(setup: &Setup, max_frames: u64) -> Result<Self> {
        let frames = setup.song.as_ref().map_or(0, |song| Timing::of(song).frames);
        let mut engine = Engine::new(setup)?;
        let mut mixer = ExactMixer::new(&engine)?;
        let mut found = Self::default();
        for frame in 0..frames.min(max_frames) {
            let sound = mixer.mix(engine.step()).music;
            let peak = sound.iter().map(|value| value.unsigned_abs()).max().unwrap_or(0);
            found.peak = found.peak.max(peak);
            found.samples += sound.len() as u64;
            if peak >= i8::MAX as u8 {
                let clipped = sound.iter().filter(|&&value| matches!(value, i8::MIN | i8::MAX));
                found.clipped += clipped.count() as u64;
                found.first_clipped_frame.get_or_insert(frame);
            }
        }
        Ok(found)
    }
}

/// Says so if the song of `setup` clips audibly. `name` is how to speak of it.
pub(crate) fn warning(setup: &Setup, name: &str) -> Option<String> {
    let found = Loudness::of(setup, MAX_FRAMES).ok()?;
    let seconds = found.first_clipped_frame? as f64 / FRAMES_PER_SECOND;
    let share = found.clipped as f64 / found.samples as f64;
    (share >= AUDIBLE_SHARE).then(|| {
        format!(
            "{name} clips in {:.1}% of its samples, first at {seconds:.1} s; lower its `volume`",
            100.0 * share
        )
    })
}
