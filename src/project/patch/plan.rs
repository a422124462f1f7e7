//! What differs between a project and a ROM, and so has to be written.

use std::collections::HashMap;
use std::sync::Arc;

use super::{memory, pairing};
use crate::error::{Error, Result};
use crate::gax::write::{BankDraft, Draft, SongDraft, Tables};
use crate::gax::{Contents, Driver, FxBank, Song};
use crate::project::{PackOptions, Project};

#[derive(Default)]
pub(super) struct Plan {
    /// The banks to write.
    pub(super) banks: Vec<BankDraft>,
    pub(super) songs: Vec<SongJob>,
    /// Each of the ROM's effect banks that changes, with an index into `banks`.
    pub(super) effects: Vec<(Arc<FxBank>, usize)>,
    pub(super) warnings: Vec<String>,
}

pub(super) struct SongJob {
    pub(super) name: String,
    /// The ROM's song that it replaces. A song that is added takes only its driver from it.
    pub(super) model: Arc<Song>,
    pub(super) replaces_model: bool,
    pub(super) driver: Driver,
    /// `None` if only the bank changes.
    pub(super) new: Option<SongDraft>,
    pub(super) bank: BankSource,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum BankSource {
    Rom(Tables),
    /// An index into [`Plan::banks`].
    New(usize),
}

impl BankSource {
    fn of(song: &Song) -> Self {
        Self::Rom(Tables {
            instruments: song.bank.instrument_table,
            samples: song.bank.sample_table,
        })
    }
}

impl Plan {
    pub(super) fn new(
        project: &Project,
        contents: &Contents,
        options: &PackOptions,
    ) -> Result<Self> {
        let mut rom = Draft::of(&contents.songs, &contents.fx_banks)?;
        rom.adapt(None);
        let mut plan = Self::default();
        plan.songs(project, &rom, contents, options)?;
        plan.effects(&project.draft.effects, &rom.effects, contents)?;
        for bank in &plan.banks {
            options.check_size(bank, &mut plan.warnings)?;
        }
        Ok(plan)
    }

    fn songs(
        &mut self,
        project: &Project,
        rom: &Draft,
        contents: &Contents,
        options: &PackOptions,
    ) -> Result<()> {
        let mut sources = HashMap::new();
        let pairs = pairing::songs(project, rom, &contents.songs)?;
        for (index, (song, pair)) in project.draft.songs.iter().zip(pairs).enumerate() {
            let (old, model) = (&rom.songs[pair.unwrap_or(0)], &contents.songs[pair.unwrap_or(0)]);
            let (own_bank, old_bank) = (&project.draft.banks[song.bank], &rom.banks[old.bank]);
            let (name, driver) = (song.name(index + 1), old_bank.driver.clone());
            let bank = *sources.entry((song.bank, old.bank)).or_insert_with(|| {
                let bank = self.adapted(own_bank, &driver);
                if bank == *old_bank {
                    BankSource::of(model)
                } else {
                    BankSource::New(self.add(bank))
                }
            });
            let mut new = song.clone();
            let lost = new.adapt(&own_bank.driver, &driver);
            self.warnings.extend(lost.iter().map(|loss| format!("{name}: {loss}")));
            let is_changed = pair.is_none() || !pairing::is_same(&new, old);
            if is_changed && let Some(excess) = memory::excess(&new, &driver, rom) {
                options.risk(format!("{name} {excess}"), &mut self.warnings)?;
            }
            if is_changed || bank != BankSource::of(model) {
                let (model, new) = (Arc::clone(model), is_changed.then_some(new));
                self.songs.push(SongJob {
                    name,
                    model,
                    replaces_model: pair.is_some(),
                    driver,
                    new,
                    bank,
                });
            }
        }
        Ok(())
    }

    fn effects(&mut self, own: &[BankDraft], rom: &[BankDraft], contents: &Contents) -> Result<()> {
        if !own.is_empty() && own.len() != rom.len() {
            return Err(Error::request(format!(
                "the project has {} effect banks and the ROM has {}, so which replaces which is \
                 unclear; list as many under `effects`, or none",
                own.len(),
                rom.len()
            )));
        }
        for ((bank, old), effects) in own.iter().zip(rom).zip(&contents.fx_banks) {
            let bank = self.adapted(bank, &old.driver);
            if bank != *old {
                let index = self.add(bank);
                self.effects.push((Arc::clone(effects), index));
            }
        }
        Ok(())
    }

    fn adapted(&mut self, bank: &BankDraft, driver: &Driver) -> BankDraft {
        let mut bank = bank.clone();
        for change in bank.adapt(driver) {
            if !self.warnings.contains(&change) {
                self.warnings.push(change);
            }
        }
        bank
    }

    fn add(&mut self, bank: BankDraft) -> usize {
        self.banks.iter().position(|known| *known == bank).unwrap_or_else(|| {
            self.banks.push(bank);
            self.banks.len() - 1
        })
    }
}
