//! The parameter block that a game fills between `GAX2_new` and `GAX2_init`.

use super::code::is_ram;
use crate::engine::{Flags, Params};
use crate::image::{Address, Image, Record};

/// What a rate, a count of voices or a volume holds to ask for the default.
const DEFAULT: u32 = 0xFFFF;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Field {
    WorkMemory,
    WorkMemoryLen,
    MixingRate,
    FxMixingRate,
    FilterDepth,
    Flags,
    FxChannels,
    Volume,
    SpeedAdjust,
    FxBank,
    Song,
}

impl Field {
    pub(super) const ALL: [Self; 11] = [
        Self::WorkMemory,
        Self::WorkMemoryLen,
        Self::MixingRate,
        Self::FxMixingRate,
        Self::FilterDepth,
        Self::Flags,
        Self::FxChannels,
        Self::Volume,
        Self::SpeedAdjust,
        Self::FxBank,
        Self::Song,
    ];
}

/// The bytes of a block. They show for themselves which version's it is.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Block {
    pub(crate) bytes: [u8; Self::LEN],
    /// From 2.3 at the latest.
    has_fx_rate: bool,
    /// From 3.05, where it moves the two pointers on by a word.
    has_speed_adjust: bool,
}

impl Block {
    /// That of 3.05. Before, it is 4 bytes shorter.
    pub(crate) const LEN: usize = 0x40;

    /// A block that `GAX2_new` has just filled on zeroed memory, or one that names a song.
    pub(super) fn new(bytes: [u8; Self::LEN], image: &Image) -> Self {
        let record = Record(&bytes);
        let shows_errors_late = record.u32(0x30) == 0 && record.u8(0x3C) == 1;
        Self {
            bytes,
            // Where there is no such rate, this is the filter's depth.
            has_fx_rate: record.u16(0x0A) > 0xFF,
            has_speed_adjust: shows_errors_late || image.contains(record.address(0x34)),
        }
    }

    /// The offset and the size of a field, if this version has it.
    pub(super) fn place(&self, field: Field) -> Option<(usize, usize)> {
        let after_rates = if self.has_fx_rate { 0x0C } else { 0x0A };
        let pointers = if self.has_speed_adjust { 0x30 } else { 0x2C };
        match field {
            Field::WorkMemory => Some((0, 4)),
            Field::WorkMemoryLen => Some((4, 4)),
            Field::MixingRate => Some((8, 2)),
            Field::FxMixingRate => self.has_fx_rate.then_some((0x0A, 2)),
            Field::FilterDepth => Some((after_rates, 2)),
            Field::Flags => Some((after_rates + 2, 2)),
            Field::FxChannels => Some((after_rates + 4, 2)),
            Field::Volume => Some((after_rates + 6, 2)),
            Field::SpeedAdjust => self.has_speed_adjust.then_some((0x14, 1)),
            Field::FxBank => Some((pointers, 4)),
            Field::Song => Some((pointers + 4, 4)),
        }
    }

    /// The block's own bytes, without what follows a short one.
    pub(super) fn own_bytes(&self) -> &[u8] {
        &self.bytes[..if self.has_speed_adjust { Self::LEN } else { Self::LEN - 4 }]
    }

    pub(super) fn get(&self, field: Field) -> Option<u32> {
        let (offset, size) = self.place(field)?;
        let mut word = [0; 4];
        word[..size].copy_from_slice(&self.bytes[offset..offset + size]);
        Some(u32::from_le_bytes(word))
    }

    /// Does nothing in a version without the field.
    pub(super) fn set(&mut self, field: Field, value: u32) {
        if let Some((offset, size)) = self.place(field) {
            self.bytes[offset..offset + size].copy_from_slice(&value.to_le_bytes()[..size]);
        }
    }

    /// Whether the block names work memory and a song, as one that is ready for `GAX2_init` does.
    pub(super) fn is_ready(&self, image: &Image) -> bool {
        let song = Address(self.get(Field::Song).unwrap_or(0));
        self.get(Field::WorkMemory).is_some_and(is_ram)
            && matches!(self.get(Field::WorkMemoryLen), Some(0x100..=0x4_0000))
            && image.holds_aligned(song)
    }

    /// Writes the flags, and each other parameter that is given.
    pub(super) fn set_params(&mut self, params: &Params) {
        // The largest number asks for the default, so a greater one must not be cut down to it.
        let half = |value: u32| value.min(DEFAULT - 1);
        let unknown_flags = self.get(Field::Flags).unwrap_or(0) & !u32::from(Flags::all().bits());
        let given = [
            (Field::MixingRate, params.mixing_rate.map(half)),
            (Field::FxMixingRate, params.fx_mixing_rate.map(half)),
            (Field::FxChannels, params.fx_channels.map(u32::from)),
            (Field::Volume, params.volume.map(half)),
            (Field::FilterDepth, params.filter_depth.map(|depth| depth.min(0xFF))),
            (Field::SpeedAdjust, params.speed_adjust.map(|frames| frames as u32)),
            (Field::Flags, Some(unknown_flags | u32::from(params.flags.bits()))),
        ];
        for (field, value) in given {
            if let Some(value) = value {
                self.set(field, value);
            }
        }
    }
}

/// What a game or a minigsf passes to `GAX2_init`. Anything left at its default, or in doubt, is
/// absent.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StartUp {
    /// The song.
    pub song: Option<Address>,
    /// The effect bank.
    pub fx_bank: Option<Address>,
    /// The rates, voices, volume and flags.
    pub params: Params,
    /// The bytes of work memory.
    pub work_memory: Option<u32>,
}

impl StartUp {
    pub(super) fn from_fields(get: impl Fn(Field) -> Option<u32>) -> Self {
        let chosen = |field| get(field).filter(|&value| value != DEFAULT);
        let non_zero = |field| get(field).filter(|&value| value != 0);
        Self {
            song: non_zero(Field::Song).map(Address),
            fx_bank: non_zero(Field::FxBank).map(Address),
            work_memory: non_zero(Field::WorkMemoryLen),
            params: Params {
                mixing_rate: chosen(Field::MixingRate),
                fx_mixing_rate: chosen(Field::FxMixingRate),
                fx_channels: chosen(Field::FxChannels).and_then(|count| count.try_into().ok()),
                volume: chosen(Field::Volume),
                filter_depth: non_zero(Field::FilterDepth),
                speed_adjust: non_zero(Field::SpeedAdjust).map(|frames| frames as i8),
                flags: Flags::from_bits_truncate(get(Field::Flags).unwrap_or(0) as u16),
            },
        }
    }
}
