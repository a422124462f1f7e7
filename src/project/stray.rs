//! Finding the songs and effects that read outside their bank's sample data. What lies there is
//! not in a project, so they alone can sound different once packed.

use std::ops::Range;
use std::sync::Arc;

use crate::engine::{Call, Engine, POSITION_BITS, Setup, Sounding, Timing};
use crate::gax::write::{Draft, kept_stretches};
use crate::gax::{FxBank, Song};
use crate::image::Address;

/// A later pass starts with the notes that the one before left sounding.
const PASSES: u64 = 3;
/// How long an effect, or what a song leaves sounding, is followed: about half a minute.
const TAIL_FRAMES: u64 = 1800;
/// For all songs and effects together: about a day of sound.
const MAX_FRAMES: u64 = 5_000_000;
const CONSEQUENCE: &str =
    "reads outside its bank's sample data, so it may sound different once packed";

pub(super) fn warnings(
    songs: &[Arc<Song>],
    fx_banks: &[Arc<FxBank>],
    draft: &Draft,
) -> Vec<String> {
    let mut search = Search { frames_left: MAX_FRAMES, kept: Vec::new() };
    let mut warnings = Vec::new();
    for (number, (song, drafted)) in (1..).zip(songs.iter().zip(&draft.songs)) {
        search.kept = kept_stretches(&song.bank);
        let setup = Setup::new(Some(Arc::clone(song)), None);
        if search.strays(&setup, None, || PASSES * Timing::of(song).frames + TAIL_FRAMES) {
            warnings.push(format!("{} at {} {CONSEQUENCE}", drafted.name(number), song.address));
        }
    }
    for effects in fx_banks {
        search.kept = kept_stretches(&effects.bank);
        let setup = Setup::new(None, Some(Arc::clone(effects)));
        for (number, _) in effects.effects() {
            if search.strays(&setup, Some(Call::Fx { id: number.0.into() }), || TAIL_FRAMES) {
                warnings.push(format!(
                    "effect {number} of the bank at {} {CONSEQUENCE}",
                    effects.address
                ));
            }
        }
    }
    if search.frames_left == 0 {
        warnings.push(format!(
            "only the first {MAX_FRAMES} frames were checked for reads outside the sample data"
        ));
    }
    warnings
}

struct Search {
    frames_left: u64,
    kept: Vec<Range<Address>>,
}

impl Search {
    fn strays(&mut self, setup: &Setup, call: Option<Call>, frames: impl FnOnce() -> u64) -> bool {
        let Some(mut engine) = Engine::new(setup).ok().filter(|_| self.frames_left > 0) else {
            return false;
        };
        if let Some(call) = call {
            engine.call(&call);
        }
        let frames = frames().min(self.frames_left);
        self.frames_left -= frames;
        (0..frames).any(|_| engine.step().soundings().iter().any(|it| self.is_outside(it)))
    }

    fn is_outside(&self, sounding: &Sounding) -> bool {
        let sample = sounding.sample;
        // An ended one-shot sound goes on in the silent block, wherever that is.
        let is_kept = |ends: [Address; 2]| {
            let is_own =
                |it: &&Range<_>| it.contains(&sample.address) || it.contains(&sample.silent_block);
            self.kept.iter().filter(is_own).any(|it| ends.iter().all(|end| it.contains(end)))
        };
        let mut outside = false;
        sounding.walk(|run| {
            let last = run.position.wrapping_add(run.step.wrapping_mul(run.count as i32 - 1));
            let ends = [run.position, last].map(|it| sample.address + (it >> POSITION_BITS) as u32);
            outside |= !is_kept(ends);
        });
        outside && sounding.level > 0
    }
}
