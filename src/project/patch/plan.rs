//! What differs between a project and a ROM, and so has to be written.

use std::collections::{BTreeSet, HashMap};

use super::Rom;
use super::pairing::{self, Place};
use crate::engine::Params;
use crate::error::{Error, Result};
use crate::fx::RowPatch;
use crate::gax::Driver;
use crate::gax::write::{BankDraft, SongDraft, Tables};
use crate::project::{Link, PackOptions, Project};

#[derive(Default)]
pub(super) struct Plan {
    /// The banks to write.
    pub(super) banks: Vec<BankDraft>,
    pub(super) songs: Vec<SongJob>,
    pub(super) effects: Vec<EffectsJob>,
    pub(super) rows: Vec<RowPatch>,
    pub(super) warnings: Vec<String>,
}

pub(super) struct SongJob {
    pub(super) title: String,
    pub(super) place: Place,
    /// The index of the ROM's song that it replaces, or else takes its driver from.
    pub(super) model: usize,
    /// `None` if the ROM has the song's notes and settings already.
    pub(super) new: Option<SongDraft>,
    pub(super) bank: BankSource,
}

pub(super) struct EffectsJob {
    /// An index into the ROM's effect banks.
    pub(super) target: usize,
    /// An index into [`Plan::banks`].
    pub(super) bank: usize,
    /// The numbers of the effects that are new, gone or different.
    pub(super) changed: BTreeSet<u8>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum BankSource {
    Rom(Tables),
    /// An index into [`Plan::banks`].
    New(usize),
}

impl Plan {
    pub(super) fn of_project(project: &Project, rom: &Rom, options: &PackOptions) -> Result<Self> {
        let is_same_game = project.is_of(rom);
        let mut plan = Self::default();
        plan.songs(project, rom, is_same_game)?;
        if is_same_game || options.effects {
            plan.effects(&project.draft.effects, &rom.draft.effects)?;
            plan.rows(project, rom)?;
        }
        Ok(plan)
    }

    fn songs(&mut self, project: &Project, rom: &Rom, is_same_game: bool) -> Result<()> {
        let theirs = &rom.draft;
        let places = pairing::places(project, rom, is_same_game)?;
        let mut adapted = HashMap::new();
        for ((song, link), &place) in project.draft.songs.iter().zip(&project.links).zip(&places) {
            if place.is_nowhere() && pairing::gives_way(song, project, &places, rom) {
                continue;
            }
            let model = place.song.unwrap_or(0);
            let old = &theirs.songs[model];
            let (own_bank, old_bank) = (&project.draft.banks[song.bank], &theirs.banks[old.bank]);
            let driver = &old_bank.driver;
            let name = song.name(model + 1);

            let mut new = song.clone();
            if !is_same_game {
                self.keep_effects_playing(&mut new, link, old, &rom.songs[model].params, &name);
            }
            let lost = new.adapt(&own_bank.driver, driver);
            self.warnings.extend(lost.iter().map(|loss| format!("{name}: {loss}")));
            let is_changed = place.song.is_none() || !pairing::is_same(&new, old);

            let bank = adapted
                .entry((song.bank, old.bank))
                .or_insert_with(|| self.adapted(own_bank, driver));
            let old_tables = BankSource::Rom(Tables::of(&rom.songs[model].song.bank));
            let bank = if bank == old_bank || is_excerpt(bank, old_bank, song) {
                old_tables
            } else {
                BankSource::New(self.add(bank))
            };
            if is_changed || bank != old_tables || place.slot.is_some() {
                let new = if is_changed { Some(new) } else { None };
                self.songs.push(SongJob { title: song.title.clone(), place, model, new, bank });
            }
        }
        Ok(())
    }

    /// A song's header also says how the game's effects and jingles play while it does. What a
    /// song from elsewhere does not say of that stays as it was.
    fn keep_effects_playing(
        &mut self,
        new: &mut SongDraft,
        link: &Link,
        old: &SongDraft,
        params: &Params,
        name: &str,
    ) {
        let (settings, old) = (&mut new.settings, old.settings);
        if !link.states_effects {
            settings.fx_voices = old.fx_voices;
            settings.fx_rate = old.fx_rate;
            settings.half_rate_fx = old.half_rate_fx;
        } else if settings.fx_voices < old.fx_voices && params.fx_channels.is_none() {
            self.warnings.push(format!(
                "{name} has `fx_voices = {}` where the song that it replaces has {}, so the \
                 game's effects cut each other off sooner",
                settings.fx_voices, old.fx_voices
            ));
        }
        if !link.states_jingle_room {
            settings.jingle_channels = old.jingle_channels;
            let for_jingles =
                if old.jingle_channels == 0 { 0 } else { old.reverb.jingle_memory_ms };
            settings.reverb.jingle_memory_ms = settings.reverb.memory_ms.max(for_jingles);
        }
    }

    fn effects(&mut self, own: &[BankDraft], theirs: &[BankDraft]) -> Result<()> {
        if !own.is_empty() && own.len() != theirs.len() {
            return Err(Error::request(format!(
                "the project has {} effect banks and the ROM has {}, so which replaces which is \
                 unclear; list as many under `effects`, or none",
                own.len(),
                theirs.len()
            )));
        }
        for (target, (bank, old)) in own.iter().zip(theirs).enumerate() {
            let bank = self.adapted(bank, &old.driver);
            self.change_effects(target, &bank, old);
        }
        Ok(())
    }

    pub(super) fn change_effects(&mut self, target: usize, new: &BankDraft, old: &BankDraft) {
        if new != old {
            let numbers = new.instruments.keys().chain(old.instruments.keys()).copied();
            let changed = numbers.filter(|&number| !new.sounds_like(old, number)).collect();
            let bank = self.add(new);
            self.effects.push(EffectsJob { target, bank, changed });
        }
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

    fn add(&mut self, bank: &BankDraft) -> usize {
        self.banks.iter().position(|known| known == bank).unwrap_or_else(|| {
            self.banks.push(bank.clone());
            self.banks.len() - 1
        })
    }
}

/// Whether `bank` is only the part of `whole` that `song` plays.
fn is_excerpt(bank: &BankDraft, whole: &BankDraft, song: &SongDraft) -> bool {
    let played = song.score.instruments();
    bank.instruments.len() < whole.instruments.len()
        && bank.instruments.keys().all(|number| played.contains(number))
        && played.iter().all(|&number| bank.sounds_like(whole, number))
}
