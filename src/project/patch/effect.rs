//! Replacing one effect of a ROM by a recording.

use super::plan::Plan;
use super::{Demand, Patched, Rom, apply};
use crate::error::{Error, Result};
use crate::gax::{BankNumber, FxBank, MixRate, Song};
use crate::project::{PackOptions, bank};

impl Rom {
    /// Makes effect `number` of `effects` play a WAV file as it was recorded. Nothing of the old
    /// effect stays, and no other effect changes, even one that shared its sample.
    pub(crate) fn replace_effect(
        &self,
        effects: &FxBank,
        number: BankNumber,
        wav: &[u8],
        options: &PackOptions,
    ) -> Result<Patched> {
        let target = self.fx_banks.iter().position(|it| it.address == effects.address);
        let target = target.ok_or_else(|| Error::request("these effects are not the ROM's own"))?;
        let old = &self.draft.effects[target];
        let max_rate = MixRate::for_request(self.highest_fx_rate(), &old.driver).nominal();
        let mut new = old.clone();
        bank::replace_effect(&mut new, number.0, wav, max_rate)?;
        let mut plan = Plan::default();
        plan.change_effects(target, &new, old);
        apply::apply(&plan, self, options)
    }

    fn highest_fx_rate(&self) -> u32 {
        let demands = self.songs.iter().map(|it| Demand::of(it, &[]));
        let rates = demands.map(|it| it.fx_rate.unwrap_or(it.rate).nominal());
        rates.max().unwrap_or(Song::DEFAULT_RATE.into())
    }
}
