//! A game's effects: which table is in force, and the rate at which they sound.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::{Container, Game, Track};
use crate::engine::{Flags, Params};
use crate::error::{Error, Result};
use crate::fx::{self, Effects, Origin, Searched, TableDefinition, TableInForce, TableLayout};
use crate::gax::{FxBank, Generation, MixRate};

impl Game {
    /// The first effect bank, as [`Self::effects_in`] gives it.
    ///
    /// # Errors
    /// If the game has no effects, or its profile's table cannot be read.
    pub fn effects(&self) -> Result<Effects> {
        self.effects_in(self.first_fx_bank()?)
    }

    pub(crate) fn first_fx_bank(&self) -> Result<&Arc<FxBank>> {
        let none = || Error::request("there are no sound effects here").in_file(self.location());
        self.fx_banks.first().ok_or_else(none)
    }

    /// One of [`Self::fx_banks`], with the profile's table or else one that the search is sure of.
    /// The search can take a second.
    pub fn effects_in(&self, bank: &Arc<FxBank>) -> Result<Effects> {
        self.effects_with(bank, &self.table_in_force(bank, || self.search_table(bank)))
    }

    /// Searches the game's code for the table in front of `bank`.
    pub fn search_table(&self, bank: &FxBank) -> Searched {
        // The code knows nothing of a bank that was taken from another file.
        if !std::ptr::eq(bank.bank.image.bytes(), self.image.bytes()) {
            return Searched::Unsure;
        }
        Searched::from(&fx::find(&self.image, bank))
    }

    /// Where the ROM has the table for `bank`, so that rows can be written into it.
    pub(crate) fn table_layout(&self, bank: &FxBank) -> Result<TableLayout> {
        if let Some(layout) = &self.profile.effects().layout {
            return Ok(layout.clone());
        }
        let search = || self.search_table(bank);
        // Rows that are written out in a profile say nothing of the ROM, so the search is asked.
        let searched = if self.profile.effects().states_table() {
            search()
        } else {
            let TableInForce { definition, origin } = self.table_in_force(bank, search);
            match origin {
                Origin::Direct => Searched::Direct,
                Origin::Unknown => Searched::Unsure,
                _ => Searched::Table(Box::new(definition)),
            }
        };
        let reason = match searched {
            Searched::Table(table) => match table.layout {
                Some(layout) => return Ok(layout),
                None => "its numbers are not kept in a table that can be written to",
            },
            Searched::Direct => "it has no effect table: its code passes bank numbers",
            Searched::Unsure => "the place of its effect table is not known",
        };
        Err(Error::request(reason).in_file(self.location()))
    }

    /// `search` is called only if no profile states a table.
    pub(crate) fn table_in_force(
        &self,
        bank: &FxBank,
        search: impl FnOnce() -> Searched,
    ) -> TableInForce {
        let mut definition = self.profile.effects().clone().with_names_apart();
        let relative = self.closest_relative();
        if let Some((_, relative)) = &relative {
            definition.fill_names_from(relative);
        }
        if definition.states_table() {
            return TableInForce { origin: self.stated_origin(), definition };
        }
        let relative = relative.filter(|(_, table)| self.suits(table, bank));
        let (table, origin) = match (search(), relative) {
            (Searched::Table(found), relative) => found_table(*found, relative),
            (_, Some((path, table))) => (table, Origin::File(path)),
            (Searched::Direct, None) => (TableDefinition::default(), Origin::Direct),
            (Searched::Unsure, None) => (TableDefinition::default(), Origin::Unknown),
        };
        definition.layout = table.layout;
        // The ROM of a patched copy knows better than the changes that its original's profile has.
        definition.rows = if definition.layout.is_some() { None } else { table.rows };
        TableInForce { definition, origin }
    }

    fn stated_origin(&self) -> Origin {
        match self.profile.effects_file() {
            _ if !self.profile.effects().has_rows() => Origin::SwitchedOff,
            Some(path) => Origin::File(path.to_owned()),
            None if self.container == Container::Project => Origin::Project,
            None => Origin::BuiltIn,
        }
    }

    /// The profile that a patched copy takes after: of those for other images with the game's code,
    /// the one with the most names. A table of the copy's own puts an end to that.
    fn closest_relative(&self) -> Option<(PathBuf, TableDefinition)> {
        if self.profile.effects_file().is_some() || self.container == Container::Project {
            return None;
        }
        let relatives = self.profile.relatives().iter().cloned();
        let relatives = relatives.map(|(path, table)| (path, table.with_names_apart()));
        relatives.max_by_key(|(_, it)| (it.names.len() + it.bank_names.len(), it.has_rows()))
    }

    /// Whether another image's table makes sense here. In another release it may lie elsewhere.
    fn suits(&self, table: &TableDefinition, bank: &FxBank) -> bool {
        let Ok(Some(rows)) = table.read(&self.image) else { return false };
        let nonsense = rows.dangling(bank).len();
        10 * nonsense <= rows.rows().len()
    }

    pub(crate) fn effects_with(&self, bank: &Arc<FxBank>, table: &TableInForce) -> Result<Effects> {
        let mut effects = Effects::new(&self.name, Arc::clone(bank), None);
        effects.file = self.location();
        effects.crc32 = Some(self.crc32());
        effects.origin = table.origin.clone();
        effects.params = self.usual_effect_params(bank);
        let defined = effects.define(&table.definition, &self.image);
        defined.map_err(|error| error.in_file(self.location()))?;
        Ok(effects)
    }

    /// The parameters for effects alone. The workstation's last use of it goes with its move to
    /// `Effects::cue`.
    pub(crate) fn effect_params(&self, _: Option<&Track>) -> Params {
        self.fx_banks.first().map(|bank| self.usual_effect_params(bank)).unwrap_or_default()
    }

    /// The parameters that make effects alone sound as they do while most of the songs play.
    fn usual_effect_params(&self, bank: &FxBank) -> Params {
        let generation = bank.driver.generation();
        let mut votes = BTreeMap::<EffectRate, usize>::new();
        for track in self.tracks.iter().filter(|it| it.song.driver.generation() == generation) {
            *votes.entry(EffectRate::during(track)).or_default() += 1;
        }
        let mut params = Params::default();
        if let Some((commonest, _)) = votes.into_iter().max_by_key(|(_, songs)| *songs) {
            commonest.set(&mut params);
        }
        let mut stated = Params::default();
        self.profile.lay_params_over(&mut stated, generation);
        let for_effects = stated.fx_mixing_rate.or(self.profile.rates().effects.map(u32::from));
        params.mixing_rate = for_effects.or(params.mixing_rate).or(stated.mixing_rate);
        params
    }
}

impl Track {
    /// The parameters that make effects alone sound as they do during this song.
    pub fn effect_params(&self) -> Params {
        let voices = self.params.fx_channels.unwrap_or(self.song.fx_voices);
        let mut params = Params { fx_channels: Some(voices.max(1)), ..Params::default() };
        EffectRate::during(self).set(&mut params);
        params
    }
}

/// The table that the search is sure of, unless a relative has a corrected layout of the same.
fn found_table(
    found: TableDefinition,
    relative: Option<(PathBuf, TableDefinition)>,
) -> (TableDefinition, Origin) {
    let address = |table: &TableDefinition| table.layout.as_ref().map(|layout| layout.address);
    let found_at = address(&found);
    match relative {
        Some((path, table))
            if found_at.is_some()
                && address(&table) == found_at
                && table.layout != found.layout =>
        {
            (table, Origin::File(path))
        }
        _ => (found, Origin::Found(found_at)),
    }
}

/// How finely effects are mixed. The finer is the greater, and wins a tie.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct EffectRate {
    rate: MixRate,
    is_full: bool,
}

impl EffectRate {
    fn during(track: &Track) -> Self {
        let Track { song, params, .. } = track;
        let in_header = if song.fx_rate == 0 { None } else { Some(song.fx_rate.into()) };
        let rate = match params.fx_mixing_rate.or(in_header) {
            Some(hz) => MixRate::for_request(hz, &song.driver),
            None => track.mix_rate(),
        };
        let asks_for_half = song.half_rate_fx || params.flags.contains(Flags::HALFRATE_FX);
        let is_halved = asks_for_half && song.driver.generation() == Generation::Gax2;
        Self { rate, is_full: !is_halved }
    }

    fn set(self, params: &mut Params) {
        params.mixing_rate = Some(self.rate.nominal());
        params.flags.set(Flags::HALFRATE_FX, !self.is_full);
    }
}
