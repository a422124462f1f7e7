//! Putting a recording in the place of one effect.

use super::{DEFAULT_PERIOD, FULL_LEVEL, Role};
use crate::error::{Error, Result};
use crate::gax::write::{BankDraft, MAX_FILLER_LEN, Stored};
use crate::gax::{Instrument, Wave};
use crate::project::recording::{self, Recording};

/// The effect becomes what a bank's file makes of a section with only `sample`.
pub(in crate::project) fn replace_effect(
    bank: &mut BankDraft,
    number: u8,
    file: &[u8],
    max_rate: u32,
) -> Result<()> {
    let Recording { pcm, tuning, .. } = recording::read(file, max_rate, None)?;
    if let Some(old) = bank.instruments.remove(&number) {
        for wave in old.waves {
            drop_if_unused(bank, wave.sample.into());
        }
    }
    let is_free = |sample: &u8| {
        let stored = bank.stored.iter().filter_map(Stored::number);
        !stored.chain(bank.named_samples()).any(|taken| taken == u16::from(*sample))
    };
    let sample = (1..=u8::MAX).find(is_free);
    let sample = sample.ok_or_else(|| Error::limit("over the limit of 255 samples in a bank"))?;
    bank.stored.push(Stored::Sample { number: sample.into(), pcm });

    let mut wave = Wave { sample, tune: tuning.tune(tuning.root) as i16, ..Wave::default() };
    if let Some(looped) = tuning.looped {
        tuning.set_loop(&mut wave, looped);
    }
    let mut effect = Instrument { period: DEFAULT_PERIOD, ..Instrument::default() };
    effect.waves[0] = wave;
    effect.envelope.points.push(FULL_LEVEL);
    effect.steps.push(Role::Effects.default_step(tuning.root));
    bank.instruments.insert(number, effect);
    Ok(())
}

/// Its first bytes stay, since the voice of the sample before may read on into them.
fn drop_if_unused(bank: &mut BankDraft, sample: u16) {
    if sample == 0 || bank.named_samples().any(|named| named == sample) {
        return;
    }
    for piece in &mut bank.stored {
        if let Stored::Sample { number, pcm } = piece
            && *number == sample
        {
            *piece = Stored::Filler(pcm[..pcm.len().min(MAX_FILLER_LEN as usize)].to_vec());
        }
    }
}
