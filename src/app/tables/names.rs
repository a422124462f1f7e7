//! Carrying names from one game to the matching sounds of another.

use std::collections::BTreeMap;

use super::TableEditor;
use crate::error::Result;
use crate::files::Overwrite;
use crate::fx::{self, Effects, Match, MatchKind};
use crate::gax::BankNumber;

/// A name that went from one game's effect to another's.
#[derive(Debug)]
pub(crate) struct Carried {
    pub(crate) from: BankNumber,
    pub(crate) to: BankNumber,
    pub(crate) kind: MatchKind,
    pub(crate) name: String,
}

impl TableEditor {
    /// Gives each effect the name of its closest named match in `source`, if that is at least as
    /// close as `loosest`. One that has a name keeps it, unless `overwrite` says otherwise.
    pub(crate) fn carry_names(
        &mut self,
        source: &Effects,
        loosest: MatchKind,
        overwrite: Overwrite,
    ) -> Result<Vec<Carried>> {
        let mut closest = BTreeMap::<BankNumber, Carried>::new();
        for Match { a: from, b: to, kind } in fx::compare(&source.bank, &self.effects.bank) {
            let Some(name) = source.effect_name(from) else { continue };
            if kind <= loosest && closest.get(&to).is_none_or(|best| kind < best.kind) {
                closest.insert(to, Carried { from, to, kind, name: name.to_owned() });
            }
        }
        let is_wanted = |carried: &Carried| match self.effects.effect_name(carried.to) {
            Some(name) => overwrite == Overwrite::Replace && name != carried.name,
            None => true,
        };
        let carried: Vec<_> = closest.into_values().filter(is_wanted).collect();
        for Carried { to, name, .. } in &carried {
            self.name_effect(*to, name)?;
        }
        Ok(carried)
    }
}
