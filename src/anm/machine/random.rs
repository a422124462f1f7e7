//! The game's random number generator.

const TWO_TO_THE_31: f32 = (1_u32 << 31) as f32;

/// Its 16 bits of state.
#[derive(Debug, Clone, Copy)]
pub(in crate::anm) struct Random(pub(in crate::anm) u16);

impl Random {
    fn half(&mut self) -> u32 {
        let value = (self.0 ^ 0x9630).wrapping_sub(0x6553);
        self.0 = value.rotate_left(2);
        value.into()
    }

    pub(super) fn word(&mut self) -> u32 {
        self.half() << 16 | self.half()
    }

    /// From 0 to 1.
    pub(super) fn unit(&mut self) -> f32 {
        self.word() as f32 / (2.0 * TWO_TO_THE_31)
    }

    /// From -1 to 1.
    pub(super) fn signed(&mut self) -> f32 {
        self.word() as f32 / TWO_TO_THE_31 - 1.0
    }

    /// The bound counts as unsigned, and one of 0 draws nothing.
    pub(super) fn below(&mut self, bound: i32) -> i32 {
        if bound == 0 { 0 } else { (self.word() % bound.cast_unsigned()).cast_signed() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sequence_from_state_zero_is_the_games() {
        let mut random = Random(0);
        assert_eq!([(); 3].map(|()| random.word()), [0x30DD_EFF1, 0xC4A4_1F50, 0x861D_28F3]);
        assert_eq!(random.0, 41932);
    }
}
