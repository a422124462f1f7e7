//! How far ahead sound is made: far enough to survive a busy machine, near enough to answer a key.

/// With a frame of 17 ms and the time that a seek takes, a key is heard within 150 ms.
const LISTENING_MS: u32 = 110;
/// With a frame of 17 ms, a note is heard within 60 ms.
const RESPONSIVE_MS: u32 = 40;
/// What each gap adds, and each calm spell gives back.
const STEP_MS: u32 = 10;
const MAX_EXTRA_MS: u32 = 200;
const CALM_SECONDS: u64 = 5;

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
            self.extra_ms = (self.extra_ms + STEP_MS).min(MAX_EXTRA_MS);
            self.changed_at = time;
        } else if time - self.changed_at >= CALM_SECONDS * u64::from(rate) {
            self.extra_ms = self.extra_ms.saturating_sub(STEP_MS);
            self.changed_at = time;
        }
        let usual_ms = if self.is_responsive { RESPONSIVE_MS } else { LISTENING_MS };
        let ms = self.buffer_ms.unwrap_or(usual_ms) + self.extra_ms;
        ms as usize * rate as usize / 1000
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_gaps_add_is_given_back() {
        let mut lead = Lead { is_responsive: true, ..Lead::default() };
        let mut ms_at = |seconds: u64, gaps| lead.samples(seconds * 1000, gaps, 1000);
        assert_eq!([ms_at(0, 0), ms_at(1, 1), ms_at(2, 2), ms_at(6, 2)], [40, 50, 60, 60]);
        assert_eq!([ms_at(7, 2), ms_at(12, 2), ms_at(17, 2)], [50, 40, 40]);
    }
}
