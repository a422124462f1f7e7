//! Packing a project into a copy of a game's ROM.
//!
//! Only what differs from the ROM is written. A changed song is written anew and every pointer to
//! it is updated. A changed bank is written anew and the headers that use it are updated.

mod memory;
mod pairing;
mod plan;
mod space;

use std::path::Path;

use super::{PackOptions, Project};
use crate::error::{Error, Result};
use crate::gax::write::{self, Engine, Tables, Writer};
use crate::gax::{self, Contents};
use crate::image::{Address, Image};
use plan::{BankSource, Plan};

/// A copy of a ROM with a project's changes.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Patched {
    /// The whole ROM.
    pub image: Image,
    /// Everything that was written, in words. Empty if the ROM has it all already.
    pub changes: Vec<String>,
    /// What may not sound or work as meant.
    pub warnings: Vec<String>,
}

impl Project {
    /// Puts what differs from the ROM at `path` into a copy of it, in the ROM's own layout.
    ///
    /// # Errors
    /// If the ROM has no room, or it is unclear which song one of the project's replaces. Unless
    /// [`PackOptions::insist`] is set, also if a song needs more of the driver's memory than any of
    /// the game's own, or a bank is over 1 MB before 3.04.
    pub fn pack_into(&self, path: impl AsRef<Path>, options: &PackOptions) -> Result<Patched> {
        let bytes = crate::files::read(path.as_ref(), Image::MAX_LEN as u64, "a cartridge image")?;
        self.patch(&Image::new(Address::CARTRIDGE, bytes), options).map_err(|it| it.in_file(path))
    }

    fn patch(&self, rom: &Image, options: &PackOptions) -> Result<Patched> {
        let contents = gax::scan(rom, None)?;
        if contents.songs.is_empty() && contents.fx_banks.is_empty() {
            return Err(Error::unsupported(
                "expected a cartridge image with GAX data, not in an archive",
            ));
        }
        let plan = Plan::new(self, &contents, options)?;
        let mut patch = Patch {
            rom,
            contents: &contents,
            bytes: rom.bytes().to_vec(),
            changes: Vec::new(),
            warnings: plan.warnings.clone(),
        };
        // The size of the data does not depend on where it goes.
        let len = patch.new_data(&plan, Address::CARTRIDGE)?.bytes.len();
        let start = if len == 0 { rom.base() } else { space::find(rom, len)? };
        let data = patch.new_data(&plan, start)?;
        patch.apply(&plan, start, &data)?;
        let Patch { bytes, changes, warnings, .. } = patch;
        Ok(Patched { image: Image::new(rom.base(), bytes), changes, warnings })
    }
}

struct Patch<'a> {
    rom: &'a Image,
    contents: &'a Contents,
    bytes: Vec<u8>,
    changes: Vec<String>,
    warnings: Vec<String>,
}

/// The new data, and where each part of the plan is in it.
struct NewData {
    bytes: Vec<u8>,
    banks: Vec<Tables>,
    /// `None` for a song that stays where it is.
    songs: Vec<Option<Address>>,
}

impl NewData {
    fn tables(&self, source: BankSource) -> Tables {
        match source {
            BankSource::Rom(tables) => tables,
            BankSource::New(index) => self.banks[index],
        }
    }
}

impl Patch<'_> {
    fn new_data(&self, plan: &Plan, start: Address) -> Result<NewData> {
        let mut out = Writer::new(start);
        let banks = plan.banks.iter().map(|bank| bank.write(&mut out)).collect();
        let mut data = NewData { bytes: Vec::new(), banks, songs: Vec::new() };
        for job in &plan.songs {
            let engine = Engine::of(self.rom, job.model.address).unwrap_or(Engine::ABSENT);
            let tables = data.tables(job.bank);
            let write = |song| write::song(&mut out, song, tables, &job.driver, &engine);
            data.songs.push(job.new.as_ref().map(write).transpose()?);
        }
        Ok(NewData { bytes: out.finish()?, ..data })
    }

    fn apply(&mut self, plan: &Plan, start: Address, data: &NewData) -> Result<()> {
        if !data.bytes.is_empty() {
            self.put(start, &data.bytes);
            let place = match self.bytes.len() - self.rom.bytes().len() {
                0 => "in free space".into(),
                more => format!("at the end, which makes the ROM {more} bytes longer"),
            };
            self.changes.push(format!("{start}: {} bytes of new data, {place}", data.bytes.len()));
        }
        for (job, &new) in plan.songs.iter().zip(&data.songs) {
            match new {
                Some(new) if job.replaces_model => self.replace(&job.name, &job.model, new)?,
                Some(new) => {
                    self.changes.push(format!("{new}: {}, which is new", job.name));
                    self.warnings
                        .push(format!("nothing in the game points at the new {}", job.name));
                }
                None => {
                    let at = write::song_tables_at(self.rom, &job.model);
                    self.set_tables(&job.name, at, data.tables(job.bank))?;
                }
            }
        }
        for (effects, bank) in &plan.effects {
            let at = write::fx_tables_at(self.rom, effects);
            self.set_tables("the effect bank", at, data.banks[*bank])?;
        }
        Ok(())
    }

    fn replace(&mut self, name: &str, old: &gax::Song, new: Address) -> Result<()> {
        self.changes.push(format!("{new}: {name}, in place of the song at {}", old.address));
        let pointers = self.pointers_to(old.address);
        if pointers.is_empty() {
            self.warnings.push(format!(
                "no pointer to the song at {} was found, so the game may never play {name}",
                old.address
            ));
        }
        for at in pointers {
            self.put(at, &new.0.to_le_bytes());
            self.changes.push(format!("{at}: a pointer, from {} to {new}", old.address));
        }
        let (at, mark) = write::retirement(self.rom, old).ok_or_else(|| damaged(name))?;
        self.put(at, &mark);
        self.changes.push(format!("{at}: 2 bytes that hide the old song from scans"));
        Ok(())
    }

    /// Every aligned word that holds `target`, but for those that are only sound.
    fn pointers_to(&self, target: Address) -> Vec<Address> {
        let Contents { songs, fx_banks, .. } = self.contents;
        let banks = songs.iter().map(|song| &song.bank).chain(fx_banks.iter().map(|it| &it.bank));
        let samples = banks.flat_map(|bank| bank.samples.iter().flatten());
        let is_sound =
            |at: Address| samples.clone().any(|it| at.0.wrapping_sub(it.address.0) < it.len);
        let words = self.rom.bytes().as_chunks::<4>().0.iter().enumerate();
        let found = words.filter(|(_, word)| **word == target.0.to_le_bytes());
        found.map(|(index, _)| self.rom.address_of(4 * index)).filter(|&at| !is_sound(at)).collect()
    }

    fn set_tables(&mut self, name: &str, at: Option<Address>, tables: Tables) -> Result<()> {
        let at = at.ok_or_else(|| damaged(name))?;
        let Tables { instruments, samples } = tables;
        self.put(at, [instruments, samples].map(|it| it.0.to_le_bytes()).as_flattened());
        self.changes.push(format!(
            "{at}: the two table pointers of {name}, to {instruments} and {samples}"
        ));
        Ok(())
    }

    fn put(&mut self, at: Address, bytes: &[u8]) {
        let start = (at.0 - self.rom.base().0) as usize;
        let end = start + bytes.len();
        self.bytes.resize(self.bytes.len().max(end), 0xFF);
        self.bytes[start..end].copy_from_slice(bytes);
    }
}

fn damaged(name: &str) -> Error {
    Error::malformed(format!("the ROM's header for {name} is damaged"))
}
