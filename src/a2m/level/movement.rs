//! Positions and speeds in 16.16 fixed point.

use crate::a2m::Decoder;
use crate::a2m::decoder::require_aligned;
use crate::error::Result;
use crate::image::{Address, Record};

/// A position in pixels, or a speed in pixels per frame, as the word that stores it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fixed(pub i32);

impl Fixed {
    /// The exact value.
    pub fn to_f64(self) -> f64 {
        f64::from(self.0) / 65536.0
    }
}

impl Decoder {
    /// Reads `count` fixed-point values.
    pub fn fixed(&self, address: Address, count: u16) -> Result<Vec<Fixed>> {
        const WHAT: &str = "16.16 values";
        require_aligned(WHAT, address, 4)?;
        self.array(address, count.into(), WHAT, |word: Record<'_, 4>| Fixed(word.i32(0)))
    }
}
