//! Packing a project into a file of its own.

use super::{PatchFormat, Project, Rom, clipping};
use crate::engine::Timing;
use crate::error::{Error, Remedy, Result};
use crate::gax::write::{self, BankDraft, Draft};
use crate::gax::{Driver, Generation, Layout};
use crate::image::Image;

/// About five hours, for all songs together.
const MAX_CHECKED_FRAMES: u64 = 1_000_000;

/// How to pack a project.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct PackOptions {
    /// Write for this version, and not the project's own. A patch always follows its ROM.
    pub driver: Option<Driver>,
    /// Only warn of what the game or its driver may not bear.
    pub insist: bool,
    /// Let a patch replace the effects of a game that the project was not unpacked from.
    pub effects: bool,
    /// What a patch will be written as, which bounds where its data may go.
    pub(crate) format: PatchFormat,
}

impl PackOptions {
    /// Refuses what is risky, unless the user insists.
    pub(super) fn risk(&self, risk: String, warnings: &mut Vec<String>) -> Result<()> {
        if !self.insist {
            return Err(Error::limit(risk).with_remedy(Remedy::Insist));
        }
        warnings.push(risk);
        Ok(())
    }

    pub(super) fn check_size(&self, bank: &BankDraft, warnings: &mut Vec<String>) -> Result<()> {
        if bank.driver.layout() >= Layout::Gax304 || !bank.is_over_a_megabyte() {
            return Ok(());
        }
        let (len, driver) = (bank.len(), &bank.driver);
        let risk = format!(
            "a bank has {len} bytes of samples, over the limit of 1 MB for GAX {driver}; \
             3.04 and later take more"
        );
        self.risk(risk, warnings)
    }
}

/// The bytes of one file.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Packed {
    /// The file, at the address where it would be loaded.
    pub image: Image,
    /// Where the sound is not the project's own, and what was insisted on.
    pub warnings: Vec<String>,
}

impl Packed {
    /// A warning for each song that clips. It mixes them all.
    pub fn clipping(&self) -> Vec<String> {
        let songs = Rom::new(self.image.clone()).map(|rom| rom.songs).unwrap_or_default();
        let mut warnings = Vec::new();
        let mut frames = 0;
        for (index, it) in songs.iter().enumerate() {
            warnings.extend(clipping::warning(&it.setup(), &it.name(index)));
            frames += Timing::of(&it.song).frames.min(clipping::MAX_FRAMES);
            if frames > MAX_CHECKED_FRAMES {
                break;
            }
        }
        warnings
    }
}

impl Project {
    /// A cartridge image that holds only data: a header, a version banner, the songs and the effects.
    pub fn pack(&self, options: &PackOptions) -> Result<Packed> {
        let (draft, warnings) = self.adapted(options.driver.as_ref(), options)?;
        Ok(Packed { image: write::cartridge(&draft, &self.label)?, warnings })
    }

    /// `.gax` files: one with the songs, if there are any, and then one for each effect bank.
    ///
    /// Such files name no version and play as 3.05, so the driver must be 3.01 or later if one is given.
    pub fn pack_gax(&self, options: &PackOptions) -> Result<Vec<Packed>> {
        let driver = options.driver.clone().unwrap_or(Layout::Gax304.usual_driver());
        if driver.layout() < Layout::Gax301 {
            return Err(Error::request(format!(
                "a .gax file holds GAX 3.01 or later, not {driver}"
            )));
        }
        let (mut music, mut warnings) = self.adapted(Some(&driver), options)?;
        let effects = std::mem::take(&mut music.effects);
        let mut drafts = if music.songs.is_empty() { Vec::new() } else { vec![music] };
        drafts.extend(
            effects.into_iter().map(|bank| Draft { effects: vec![bank], ..Draft::default() }),
        );
        let mut files = Vec::new();
        for draft in drafts {
            // The first file carries them all.
            let warnings = std::mem::take(&mut warnings);
            files.push(Packed { image: write::gax_file(&draft)?, warnings });
        }
        Ok(files)
    }

    fn adapted(
        &self,
        driver: Option<&Driver>,
        options: &PackOptions,
    ) -> Result<(Draft, Vec<String>)> {
        let mut draft = self.draft.clone();
        let mut warnings = draft.adapt(driver);
        // GAX 2 has no silent block to reach, so by itself a large bank plays well.
        let banks = draft.banks.iter().chain(&draft.effects);
        for bank in banks.filter(|bank| bank.driver.generation() == Generation::Gax3) {
            options.check_size(bank, &mut warnings)?;
        }
        Ok((draft, warnings))
    }
}
