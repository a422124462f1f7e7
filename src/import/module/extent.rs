//! What a module's headers say of its samples, against what its file holds.
//!
//! xmrs reads a MOD or an XM that is cut short as if the rest were empty, and makes room for an IT
//! sample of whatever length is stated.

use xmrs::tracker::import::raw::{RawModule, RawPcm};

use super::Cell;
use crate::error::{Error, Result};
use crate::image::{Address, Image};

/// The index of the instrument in whose sample a MOD ends early.
pub(super) fn mod_cut(file: &Image, module: &impl RawModule) -> Option<usize> {
    (0..).zip(module.raw_samples()).position(|(index, sample)| {
        let words = file.record::<2>(Address(42 + 30 * index));
        let words = words.map_or(0, |it| u16::from_be_bytes([it.u8(0), it.u8(1)]));
        let present = if let RawPcm::Mono8(data) = sample.pcm { data.len() } else { 0 };
        // One word is how trackers write an empty sample.
        words > 1 && present < 2 * usize::from(words)
    })
}

/// The index of the instrument in whose samples an XM ends early.
pub(super) fn xm_cut(file: &Image) -> Option<usize> {
    const USUAL_VERSION: u16 = 0x104;
    const SAMPLE_HEADER_LEN: u32 = 40;
    const ADPCM: u8 = 0xAD;
    let header = file.record::<74>(Address(0))?;
    if header.u16(58) != USUAL_VERSION {
        return None;
    }
    let mut at = header.u32(60).checked_add(60)?;
    for _ in 0..header.u16(70) {
        let pattern = file.record::<9>(Address(at))?;
        at = at.checked_add(pattern.u32(0))?.checked_add(pattern.u16(7).into())?;
    }
    for index in 0..header.u16(72).into() {
        let Some(instrument) = file.record::<29>(Address(at)) else { return Some(index) };
        let mut data_len: u32 = 0;
        at = at.checked_add(instrument.u32(0))?;
        for _ in 0..instrument.u16(27) {
            let Some(sample) = file.record::<18>(Address(at)) else { return Some(index) };
            let len = sample.u32(0);
            let stored = if sample.u8(17) == ADPCM { 16 + len.div_ceil(2) } else { len };
            data_len = data_len.saturating_add(stored);
            at = at.checked_add(SAMPLE_HEADER_LEN)?;
        }
        at = at.saturating_add(data_len);
        if data_len > 0 && at as usize > file.bytes().len() {
            return Some(index);
        }
    }
    None
}

/// Fails if the patterns play an instrument after the one that is `cut`. Returns whether they play
/// that one: packers and rippers do drop the end of a last sample.
pub(super) fn check_cut(patterns: &[Vec<Vec<Cell>>], cut: usize) -> Result<bool> {
    let cells = patterns.iter().flatten().flatten();
    let highest = cells.filter_map(|cell| cell.instrument).max().map(usize::from);
    if highest > Some(cut) {
        let number = cut + 1;
        return Err(Error::malformed(format!("the file is cut short, in instrument {number}")));
    }
    Ok(highest == Some(cut))
}

/// How many frames an IT file's samples say that they have.
pub(super) fn it_frames(file: &Image) -> u64 {
    const HAS_DATA: u8 = 1;
    let Some(header) = file.record::<0x26>(Address(0)) else { return 0 };
    let pointers = Address(0xC0) + u32::from(header.u16(0x20)) + 4 * u32::from(header.u16(0x22));
    let frames = |index: u16| {
        let sample = file.record::<0x34>(Address(file.word(pointers + 4 * u32::from(index))?))?;
        (sample.u8(0x12) & HAS_DATA != 0).then(|| u64::from(sample.u32(0x30)))
    };
    (0..header.u16(0x24)).filter_map(frames).sum()
}
