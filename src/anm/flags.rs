//! A VM's 64 flag bits. The game keeps them as two words: `flags_hi` is bits 32 to 63 here.

/// A run of flag bits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Flag {
    shift: u8,
    width: u8,
}

impl Flag {
    #[inline]
    fn mask(self) -> u64 {
        ((1 << self.width) - 1) << self.shift
    }

    /// The flag with this name, in either case.
    pub(super) fn named(name: &str) -> Option<Self> {
        NAMED.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|&(_, flag)| flag)
    }
}

macro_rules! flags {
    ($($(#[$doc:meta])* $name:ident = $shift:expr, $width:literal;)*) => {
        impl Flag {
            $($(#[$doc])* pub(super) const $name: Self = Self { shift: $shift, width: $width };)*
        }
        const NAMED: &[(&str, Flag)] = &[$((stringify!($name), Flag::$name)),*];
    };
}

const HI: u8 = 32;

// The game leaves bits 9 and 19 of the low word, and 17 and 27 to 31 of the high one, unused.
flags! {
    VISIBLE = 0, 1;
    /// Lets the game hide a VM without its script knowing.
    SHOWN = 1, 1;
    ROT_DIRTY = 2, 1;
    SCALE_DIRTY = 3, 1;
    UV_DIRTY = 4, 1;
    BLEND = 5, 4;
    /// Would send movement to `pos2`. No instruction sets it.
    MOVE_POS2 = 10, 1;
    FLIP_X = 11, 1;
    FLIP_Y = 12, 1;
    NO_Z_WRITE = 13, 1;
    STOPPED = 14, 1;
    FOLLOW_CAMERA = 15, 1;
    /// Would keep the 3D matrix from being rebuilt. Nothing sets it.
    KEEP_MATRIX = 16, 1;
    COLOR_MODE = 17, 2;
    /// Would suspend the script. Nothing sets it.
    SUSPENDED = 20, 1;
    ANCHOR_X = 21, 2;
    ANCHOR_Y = 23, 2;
    RENDER_MODE = 25, 5;
    ADDRESS_V = 30, 2;
    ADDRESS_U = HI, 2;
    ROTATION_ORDER = HI + 2, 3;
    /// See [`Life`].
    LIFE = HI + 5, 2;
    AUTO_ROTATE = HI + 7, 1;
    FLAG431 = HI + 8, 1;
    SLOWDOWN_IMMUNE = HI + 9, 1;
    RAND_MODE = HI + 10, 1;
    POINT_FILTER = HI + 11, 1;
    /// Set by the game's code only.
    NO_TEXT_OUTLINE = HI + 12, 1;
    UV_FROM_QUAD = HI + 13, 1;
    PAUSE_CLASS = HI + 14, 2;
    IGNORE_PARENT = HI + 16, 1;
    ORIGIN = HI + 18, 2;
    RESOLUTION = HI + 20, 3;
    ORBIT_ROOT = HI + 23, 1;
    HAS_VELOCITY = HI + 24, 1;
    COLORIZE = HI + 25, 1;
    /// Set by the game's code only.
    SAVED_COPY = HI + 26, 1;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Life {
    Alive = 0,
    /// The host has asked for its deletion, which the next pass carries out.
    Marked = 1,
    /// It leaves its list when the pass ends.
    Dead = 2,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Flags(u64);

impl Flags {
    pub(super) fn initial() -> Self {
        let mut flags = Self(0);
        flags.raise(Flag::SHOWN);
        flags.raise(Flag::ROT_DIRTY);
        flags.set(Flag::PAUSE_CLASS, 2);
        flags
    }

    #[inline]
    pub(super) fn get(self, flag: Flag) -> u8 {
        ((self.0 & flag.mask()) >> flag.shift) as u8
    }

    #[inline]
    pub(super) fn has(self, flag: Flag) -> bool {
        self.0 & flag.mask() != 0
    }

    /// Keeps the low bits of `value` that fit.
    #[inline]
    pub(super) fn set(&mut self, flag: Flag, value: u8) {
        self.0 = self.0 & !flag.mask() | u64::from(value) << flag.shift & flag.mask();
    }

    #[inline]
    pub(super) fn raise(&mut self, flag: Flag) {
        self.set(flag, 1);
    }

    pub(super) fn clear(&mut self, flag: Flag) {
        self.set(flag, 0);
    }

    pub(super) fn toggle(&mut self, flag: Flag) {
        self.0 ^= flag.mask();
    }

    #[inline]
    pub(super) fn life(self) -> Life {
        match self.get(Flag::LIFE) {
            0 => Life::Alive,
            1 => Life::Marked,
            _ => Life::Dead,
        }
    }

    /// `flags_lo` and `flags_hi`.
    pub(super) fn words(self) -> [u32; 2] {
        [self.0 as u32, (self.0 >> HI) as u32]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_bit_that_the_game_uses_has_exactly_one_name() {
        let named = NAMED.iter().fold(0, |seen, (name, flag)| {
            assert_eq!(seen & flag.mask(), 0, "{name} overlaps another flag");
            seen | flag.mask()
        });
        assert_eq!(Flags(!named).words(), [1 << 9 | 1 << 19, 1 << 17 | 0b11111 << 27]);
    }
}
