//! A game's effects: which table is in force, and the rate at which they sound.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::{Container, Game, Track};
use crate::engine::{Flags, Params};
use crate::error::{Error, Result};
use crate::fx::{self, Effects, Origin, Searched, TableDefinition, TableInForce, TableLayout};
use crate::gax::{FxBank, MixRate, Song};

/// A true table may have one row in this many that names no effect. Other bytes give far more.
const ROWS_PER_STRAY: usize = 10;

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
    pub(crate) fn search_table(&self, bank: &FxBank) -> Searched {
        // The code knows nothing of a bank that was taken from another file.
        if !std::ptr::eq(bank.bank.image.bytes(), self.image.bytes()) {
            return Searched::Unsure;
        }
        Searched::from(&fx::find(&self.image, bank))
    }

    /// Where the ROM has the table for `bank`, so that rows can be written into it.
    pub(crate) fn table_layout(&self, bank: &FxBank) -> Result<TableLayout> {
        let stated = self.profile.effects().for_bank(bank.address);
        if let Some(layout) = stated.layout {
            return Ok(layout);
        }
        let search = || self.search_table(bank);
        // Rows that are written out in a profile say nothing of the ROM, so the search is asked.
        let searched = if stated.rows.is_some() {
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
        let mut definition = self.profile.effects().for_bank(bank.address);
        let relative = self.closest_relative(bank);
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
    fn closest_relative(&self, bank: &FxBank) -> Option<(PathBuf, TableDefinition)> {
        if self.profile.effects_file().is_some() || self.container == Container::Project {
            return None;
        }
        let relatives = self.profile.relatives().iter();
        let relatives = relatives.map(|(path, table)| (path.clone(), table.for_bank(bank.address)));
        relatives.max_by_key(|(_, it)| (it.names.len() + it.bank_names.len(), it.has_rows()))
    }

    /// Whether another image's table makes sense here. In another release it may lie elsewhere.
    fn suits(&self, table: &TableDefinition, bank: &FxBank) -> bool {
        let Ok(Some(rows)) = table.read(&self.image) else { return false };
        rows.dangling(bank).len() <= rows.rows().len() / ROWS_PER_STRAY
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

    /// The parameters that make effects alone sound as they do while most of the songs play.
    pub(crate) fn usual_effect_params(&self, bank: &FxBank) -> Params {
        let generation = bank.driver.generation();
        let mut stated = self.cartridge().start_up(None).params;
        self.profile.lay_params_over(&mut stated, generation);
        // The songs' rates are those that the game asks for, where that is known.
        let mut votes = BTreeMap::<u32, usize>::new();
        for track in self.songs().into_iter().filter(|it| it.song.driver.generation() == generation)
        {
            *votes.entry(track.effect_rate()).or_default() += 1;
        }
        // A tie goes to the driver's own default, and else to the higher rate.
        let rank = |&(hz, songs): &(u32, usize)| (songs, hz == u32::from(Song::DEFAULT_RATE));
        let commonest = votes.into_iter().max_by_key(rank).map(|(hz, _)| hz);
        let for_effects = self.profile.rates().effects.map(u32::from).or(stated.fx_mixing_rate);
        Params {
            mixing_rate: for_effects.or(commonest).or(stated.mixing_rate),
            fx_channels: stated.fx_channels.filter(|&voices| voices > 0),
            volume: stated.volume,
            flags: stated.flags & Flags::HALFRATE_FX,
            ..Params::default()
        }
    }
}

impl Track {
    /// The parameters that make effects alone sound as they do during this song.
    pub(crate) fn effect_params(&self) -> Params {
        let voices = self.params.fx_channels.unwrap_or(self.song.fx_voices);
        let mut flags = self.params.flags & Flags::HALFRATE_FX;
        if self.song.half_rate_fx {
            flags.insert(Flags::HALFRATE_FX);
        }
        Params {
            mixing_rate: Some(self.effect_rate()),
            fx_channels: Some(voices.max(1)),
            volume: self.params.volume,
            flags,
            ..Params::default()
        }
    }

    /// The nominal rate at which effects are mixed while it plays.
    fn effect_rate(&self) -> u32 {
        let in_header = if self.song.fx_rate == 0 { None } else { Some(self.song.fx_rate.into()) };
        match self.params.fx_mixing_rate.or(in_header) {
            Some(hz) => MixRate::for_request(hz, &self.song.driver).nominal(),
            None => self.mix_rate().nominal(),
        }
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
