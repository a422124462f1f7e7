//! Cutting a bank down to what some songs play.

use std::collections::BTreeSet;
use std::ops::Range;

use super::stray::Reads;
use crate::gax::write::{BankDraft, MAX_FILLER_LEN, Stored};
use crate::gax::{Bank, Sample};
use crate::image::Address;

/// Leaves only `instruments` in `draft`, which was taken from `bank`, and their samples. What the
/// songs' `reads` take from around a sample stays beside it.
pub(super) fn trim(draft: &mut BankDraft, bank: &Bank, instruments: &BTreeSet<u8>, reads: &Reads) {
    draft.instruments.retain(|number, _| instruments.contains(number));
    let named: BTreeSet<_> = draft.named_samples().collect();
    let filler = |range: Range<Address>| {
        let len = range.end.0 - range.start.0;
        let pcm = bank.pcm(Sample { address: range.start, len, silent_block: Address(0) });
        (!pcm.is_empty()).then_some(Stored::Filler(pcm))
    };
    let mut stored = Vec::new();
    for piece in std::mem::take(&mut draft.stored) {
        let Stored::Sample { number, pcm } = &piece else { continue };
        let found = bank.samples.get(usize::from(*number)).copied().flatten();
        let (Some(sample), true) = (found, named.contains(number)) else { continue };
        let own = sample.address..sample.address + pcm.len() as u32;
        let (kept, read) = (surroundings(&own), reads.of(sample).unwrap_or(own.clone()));
        stored.extend(filler(read.start.clamp(kept.start, own.start)..own.start));
        stored.push(piece);
        stored.extend(filler(own.end..read.end.clamp(own.end, kept.end)));
    }
    draft.stored = stored;
}

/// The most that is kept with the sample at `own`.
pub(super) fn surroundings(own: &Range<Address>) -> Range<Address> {
    Address(own.start.0.saturating_sub(MAX_FILLER_LEN))
        ..Address(own.end.0.saturating_add(MAX_FILLER_LEN))
}
