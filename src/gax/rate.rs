//! The driver's clock and its mixing rates.

use super::Driver;

/// The GBA's video frames per second. All of GAX's timing counts these frames.
pub const FRAMES_PER_SECOND: f64 = 16_777_216.0 / 280_896.0;

const NOMINAL_RATES: [u32; 13] =
    [5735, 9079, 10513, 11469, 13380, 15769, 18158, 21025, 26760, 31537, 36316, 40138, 42049];
/// The one rate that drivers before 2.3 lack.
const LATE_RATE: u32 = 9079;

/// One of the rates at which the driver can mix.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct MixRate(u32);

impl MixRate {
    /// The samples in a frame at the highest rate.
    pub(crate) const MAX_SAMPLES_PER_FRAME: usize = 704;

    /// The rate that `driver` uses when asked for `hz`: the next one up, or else the highest.
    pub fn for_request(hz: u32, driver: &Driver) -> Self {
        let known = |rate: &u32| *rate != LATE_RATE || driver.is_at_least_2_3();
        let highest = NOMINAL_RATES[NOMINAL_RATES.len() - 1];
        Self(NOMINAL_RATES.into_iter().filter(known).find(|&rate| rate >= hz).unwrap_or(highest))
    }

    /// The whole number by which the rate is known, and with which the driver calculates.
    pub fn nominal(self) -> u32 {
        self.0
    }

    /// The samples that each frame yields.
    pub fn samples_per_frame(self) -> usize {
        (self.0 * 1000 / 59_727) as usize
    }

    /// The rate at which the hardware really plays: 15768.06 Hz for the nominal 15769.
    pub fn hardware_hz(self) -> f64 {
        self.samples_per_frame() as f64 * FRAMES_PER_SECOND
    }

    /// The length of `milliseconds` in samples, as the reverb reckons it.
    pub(crate) fn samples_in(self, milliseconds: u32) -> usize {
        (u64::from(milliseconds) * u64::from(self.0) / 1000) as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rate_9079_exists_from_2_3() {
        let rate = |driver: &str| MixRate::for_request(8000, &driver.parse().unwrap()).nominal();
        assert_eq!(["2.2", "2.3B", "3.0"].map(rate), [10513, 9079, 9079]);
    }
}
