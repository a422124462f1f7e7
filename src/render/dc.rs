//! Taking the constant part out of a sound, as the console's output capacitor does.

/// The frames in which an offset falls by 60 dB.
pub(super) const SETTLING_FRAMES: u64 = 17;
