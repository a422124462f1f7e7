//! The few bytes in which a minigsf chooses its song.

use crate::image::{Address, Record};

/// The bytes with which a minigsf tells its start-up code what to play.
#[derive(Debug, Clone, Default)]
pub(crate) struct Patch {
    /// In the image.
    pub(crate) offset: usize,
    pub(crate) bytes: Vec<u8>,
}

/// What gaxtapper's start-up code passes to the driver.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Stub {
    pub(crate) song: Address,
    pub(crate) fx_bank: Option<Address>,
    pub(crate) flags: u16,
    pub(crate) mixing_rate: Option<u16>,
    pub(crate) volume: Option<u16>,
}

impl Stub {
    pub(super) const LEN: usize = 16;
    /// Where it has an effect's number, which gaxtapper always leaves at "none".
    const EFFECT: std::ops::Range<usize> = 8..10;
    /// It asks for these whatever the song says.
    pub(crate) const FX_VOICES: u8 = 4;
}

impl Patch {
    /// A longer program is part of the image, and only this much of it is searched for a choice.
    pub(super) const MAX_LEN: usize = 4096;

    /// The choice that a complete file makes at `offset`: all of a stub if one is there, and else
    /// the one word.
    pub(super) fn at(image: &[u8], offset: usize) -> Option<Self> {
        let tail = image.get(offset..)?;
        let is_stub = tail.get(Stub::EFFECT) == Some(&[0xFF; 2]);
        let bytes = tail.get(..if is_stub { Stub::LEN } else { 4 })?;
        Some(Self { offset, bytes: bytes.to_vec() })
    }

    /// The patch as gaxtapper would mean it, if it has that size.
    pub(crate) fn stub(&self) -> Option<Stub> {
        let record = Record::<{ Stub::LEN }>(self.bytes[..].try_into().ok()?);
        let chosen = |offset| Some(record.u16(offset)).filter(|&value| value != 0xFFFF);
        Some(Stub {
            song: record.address(0),
            fx_bank: Some(record.address(4)).filter(|bank| bank.0 != 0),
            flags: record.u16(10),
            mixing_rate: chosen(12),
            volume: chosen(14),
        })
    }

    /// Each aligned word.
    pub(crate) fn words(&self) -> impl Iterator<Item = Address> {
        let aligned = self.bytes.get(self.offset.wrapping_neg() % 4..).unwrap_or_default();
        aligned.as_chunks().0.iter().map(|word| Address(u32::from_le_bytes(*word)))
    }

    /// The patch as a number, if it is no longer than one.
    pub(crate) fn index(&self) -> Option<usize> {
        let value = || self.bytes.iter().rfold(0, |high, &byte| high << 8 | usize::from(byte));
        (1..=4).contains(&self.bytes.len()).then(value)
    }

    pub(super) fn overlay(&mut self, offset: usize, data: &[u8]) {
        let start = self.offset.max(offset);
        let end = (self.offset + self.bytes.len()).min(offset + data.len());
        if start < end {
            self.bytes[start - self.offset..end - self.offset]
                .copy_from_slice(&data[start - offset..end - offset]);
        }
    }
}
