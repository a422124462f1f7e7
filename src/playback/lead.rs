//! How far ahead sound is made: far enough to survive a busy machine, near enough to answer a key.

/// With a frame of 17 ms and the time that a seek takes, a key is heard within 150 ms.
const LISTENING_MS: u32 = 100;
/// With a frame of 17 ms, a note is heard within 60 ms.
const RESPONSIVE_MS: u32 = 32;
/// What each gap adds: about as long as a gap lasts on an overloaded machine.
const GROWTH_MS: u32 = 40;
/// What each calm spell gives back. It is less, since one gap foretells others.
const DECAY_MS: u32 = 10;
/// Someone who plays by hand minds a delay more than a gap, and gets this part of the extra.
const RESPONSIVE_PARTS: u32 = 4;
const MAX_EXTRA_MS: u32 = 200;
const CALM_SECONDS: u64 = 10;

/// The least lead that may be asked for with this option, which a stream has to be opened for.
pub(super) fn shortest_ms(buffer_ms: Option<u32>) -> u32 {
    buffer_ms.unwrap_or(RESPONSIVE_MS)
}

#[derive(Debug, Default)]
pub(super) struct Lead {
    /// The user's own choice, which holds at all times.
    pub(super) buffer_ms: Option<u32>,
    pub(super) is_responsive: bool,
    extra_ms: u32,
    gaps: u64,
    /// The sample at which `extra_ms` last changed.
    changed_at: u64,
}

impl Lead {
    /// The lead in samples at sample `time`, after this many gaps in all.
    pub(super) fn samples(&mut self, time: u64, gaps: u64, rate: u32) -> usize {
        if gaps != self.gaps {
            self.gaps = gaps;
            self.extra_ms = (self.extra_ms + GROWTH_MS).min(MAX_EXTRA_MS);
            self.changed_at = time;
        } else if time - self.changed_at >= CALM_SECONDS * u64::from(rate) {
            self.extra_ms = self.extra_ms.saturating_sub(DECAY_MS);
            self.changed_at = time;
        }
        let usual_ms = if self.is_responsive { RESPONSIVE_MS } else { LISTENING_MS };
        let parts = if self.is_responsive { RESPONSIVE_PARTS } else { 1 };
        let ms = self.buffer_ms.unwrap_or(usual_ms) + self.extra_ms / parts;
        ms as usize * rate as usize / 1000
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_gaps_add_is_given_back() {
        let mut lead = Lead::default();
        let mut ms_at = |seconds: u64, gaps| lead.samples(seconds * 1000, gaps, 1000);
        assert_eq!([ms_at(0, 0), ms_at(1, 1), ms_at(10, 1)], [100, 140, 140]);
        assert_eq!([11, 21, 31, 41, 51].map(|time| ms_at(time, 1)), [130, 120, 110, 100, 100]);
    }
}
