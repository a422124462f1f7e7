//! Making a project of a game's data.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::stray::{CONSEQUENCE, Reads, Search};
use super::{Project, excerpt};
use crate::error::Result;
use crate::fx::Table;
use crate::gax::write::{Draft, Label};
use crate::gax::{FxBank, Layout, Song};
use crate::image::Image;
use crate::profile::Profile;

impl Project {
    /// Takes songs and effect banks out of `image`, with the effect table that `profile` knows.
    ///
    /// Its [warnings](Self::warnings) name each song and effect that may not sound the same once
    /// packed, because it reads outside its bank's sample data.
    pub fn unpack(
        image: &Image,
        songs: &[Arc<Song>],
        fx_banks: &[Arc<FxBank>],
        profile: &Profile,
    ) -> Result<Self> {
        let mut project = Self::of_game(image, songs, fx_banks, profile)?;
        let mut search = Search::new();
        for (index, song) in songs.iter().enumerate() {
            if !search.song(song).stay_in_bank(&song.bank) {
                project.warn_of_straying(index, song);
            }
        }
        for effects in fx_banks {
            project.warnings.extend(search.effects(effects));
        }
        project.warnings.extend(search.finish());
        match profile.effects().read(image) {
            Ok(table) => project.table = table,
            Err(error) => project.warnings.push(format!("the effect table is left out: {error}")),
        }
        Ok(project)
    }

    /// As [`Self::unpack`], with only the instruments and samples that `songs` play, and no effects.
    pub fn unpack_songs(image: &Image, songs: &[Arc<Song>], profile: &Profile) -> Result<Self> {
        let mut project = Self::of_game(image, songs, &[], profile)?;
        let mut search = Search::new();
        for bank in 0..project.draft.banks.len() {
            let mut instruments = BTreeSet::new();
            let mut all_reads = Reads::default();
            let users: Vec<_> =
                (0..songs.len()).filter(|&index| project.draft.songs[index].bank == bank).collect();
            for &index in &users {
                instruments.extend(project.draft.songs[index].score.instruments());
                let reads = search.song(&songs[index]);
                if !reads
                    .stay_within(|it| [excerpt::surroundings(&(it.address..it.address + it.len))])
                {
                    project.warn_of_straying(index, &songs[index]);
                }
                all_reads.add(&reads);
            }
            let source = &songs[users[0]].bank;
            excerpt::trim(&mut project.draft.banks[bank], source, &instruments, &all_reads);
        }
        project.warnings.extend(search.finish());
        Ok(project)
    }

    /// Gives the project a table that no profile has.
    pub(crate) fn set_table(&mut self, table: Table) {
        self.table = Some(table);
    }

    fn of_game(
        image: &Image,
        songs: &[Arc<Song>],
        fx_banks: &[Arc<FxBank>],
        profile: &Profile,
    ) -> Result<Self> {
        let draft = Draft::of(songs, fx_banks)?;
        let first_bank = draft.banks.first().or(draft.effects.first());
        let driver = first_bank.map_or(Layout::Gax304.usual_driver(), |bank| bank.driver.clone());
        let mut label = Label::of(image);
        // The game's code would lead to this profile, whose addresses a packed image does not have.
        let has_song_table = profile.song_order(image).map_or(true, |order| !order.is_empty());
        if profile.effects().layout.is_some() || has_song_table {
            label.code.clear();
        }
        Ok(Self { label, ..Self::of(draft, driver) })
    }

    fn warn_of_straying(&mut self, index: usize, song: &Song) {
        let name = self.draft.songs[index].name(index + 1);
        self.warnings.push(format!("{name} at {} {CONSEQUENCE}", song.address));
    }
}
