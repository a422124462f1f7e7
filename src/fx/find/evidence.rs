//! Reasons in plain words, each with a weight.

#[derive(Debug, Clone, Default)]
pub(super) struct Evidence {
    pub(super) weight: i32,
    pub(super) reasons: Vec<String>,
}

impl Evidence {
    /// The weight of a call that is known to be the driver's.
    pub(super) const SETTLED: i32 = 12;

    pub(super) fn add(&mut self, weight: i32, reason: impl Into<String>) {
        self.weight += weight;
        self.reasons.push(reason.into());
    }

    pub(super) fn absorb(&mut self, other: &Self) {
        self.weight += other.weight;
        self.reasons.extend_from_slice(&other.reasons);
    }
}
