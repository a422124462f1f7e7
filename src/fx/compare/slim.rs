//! A bank without the cartridge around it.

use std::ops::Range;
use std::sync::Arc;

use crate::fx::Effects;
use crate::gax::{Bank, FxBank};
use crate::image::{Address, Image};

/// The driver reads past the ends of a sample by up to a frame's worth at its highest pitch.
const OVERRUN: usize = 16 << 10;

impl Effects {
    /// The same effects, holding only the parts of the image that they read. A comparison of many
    /// games then takes the memory of their banks, and not of their ROMs.
    #[must_use]
    pub fn slimmed(mut self) -> Self {
        let bank = &self.bank.bank;
        let parts = parts_read(bank);
        let start = parts.iter().map(|part| part.start).min().unwrap_or(0);
        let end = parts.iter().map(|part| part.end).max().unwrap_or(0);
        // Zeros that are never written take no memory, however far apart the parts lie.
        let mut bytes = vec![0; end - start];
        let mut copied = start;
        for part in parts {
            let new = part.start.max(copied)..part.end.max(copied);
            copied = new.end;
            bytes[new.start - start..new.end - start].copy_from_slice(&bank.image.bytes()[new]);
        }
        let image = Image::new(bank.image.address_of(start), bytes);
        let bank = Arc::new(Bank { image, ..Bank::clone(bank) });
        self.bank = Arc::new(FxBank { bank, ..FxBank::clone(&self.bank) });
        self
    }
}

/// Offsets in the image, in order of their starts. They may overlap.
fn parts_read(bank: &Bank) -> Vec<Range<usize>> {
    let mut places: Vec<(Address, usize)> = Vec::new();
    for wave in bank.instruments.iter().flatten().flat_map(|effect| &effect.waves) {
        if let Some(sample) = bank.sample(wave.sample) {
            let loop_end = usize::try_from(wave.high).unwrap_or(0);
            places.push((sample.address, loop_end.max(sample.len as usize)));
            places.push((sample.silent_block, 0));
        }
    }
    for clip in &bank.speech {
        places.push((clip.address, clip.len as usize));
    }
    places.sort_unstable();
    places.dedup();
    let image_len = bank.image.bytes().len();
    let part = |(address, len): (Address, usize)| {
        let start = bank.image.offset_of(address)?;
        Some(start.saturating_sub(OVERRUN)..image_len.min(start + len + OVERRUN))
    };
    places.into_iter().filter_map(part).collect()
}
