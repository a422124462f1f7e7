//! Writing a plan into a copy of the ROM, and saying what was written.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use super::blocks::{self, Origin};
use super::plan::{BankSource, EffectsJob, Plan, SongJob};
use super::space::{self, Kind};
use super::{Patched, Rom, memory};
use crate::error::{Error, Result};
use crate::fx::RowPatch;
use crate::gax::write::{self, BankDraft, Engine, Tables, Writer};
use crate::gax::{BankNumber, Reader};
use crate::image::{Address, Image};
use crate::project::{PackOptions, clipping};

pub(super) fn apply(plan: &Plan, rom: &Rom, options: &PackOptions) -> Result<Patched> {
    let mut patch = Patch {
        rom,
        released: released(plan, rom),
        bytes: rom.image.bytes().to_vec(),
        changes: Vec::new(),
        warnings: plan.warnings.clone(),
    };
    for bank in &plan.banks {
        options.check_size(bank, &mut patch.warnings)?;
    }
    let data = patch.place(plan, options)?;
    let mut addresses = Vec::new();
    for (job, record) in plan.songs.iter().zip(&data.songs) {
        addresses.push(patch.link_song(job, record.as_ref(), data.tables(job.bank))?);
    }
    for job in &plan.effects {
        patch.link_effects(job, &plan.banks[job.bank], data.banks[job.bank])?;
    }
    for row in &plan.rows {
        patch.change_row(row);
    }
    let Patch { bytes, changes, mut warnings, .. } = patch;
    let image = Image::new(rom.image.base(), bytes);

    let mut reader = Reader::new(&image, None);
    let mut after = rom.songs.clone();
    for (job, address) in plan.songs.iter().zip(addresses) {
        let mut new = rom.songs[job.model].clone();
        new.song = Arc::new(reader.song(address)?);
        new.title.clone_from(&job.title);
        warnings.extend(clipping::warning(&new.setup(), &job.name()));
        match job.place.song {
            Some(index) => after[index] = new,
            None => after.push(new),
        }
    }
    if plan.songs.iter().any(|job| job.new.is_some())
        && let Some(excess) = memory::excess(rom, &image, &after)
    {
        options.risk(excess, &mut warnings)?;
    }
    Ok(Patched { image, changes, warnings })
}

/// The blocks of earlier patches that nothing needs once `plan` is done. Neighbours are joined.
fn released(plan: &Plan, rom: &Rom) -> Vec<Range<Address>> {
    let mut needed = BTreeSet::new();
    for (index, it) in rom.songs.iter().enumerate() {
        let job = plan.songs.iter().find(|job| job.place.song == Some(index));
        if job.is_none_or(|job| job.new.is_none()) {
            needed.insert(it.song.pattern_base);
        }
        if job.is_none() {
            needed.insert(it.song.bank.instrument_table);
        }
    }
    for job in &plan.songs {
        if let BankSource::Rom(tables) = job.bank {
            needed.insert(tables.instruments);
        }
    }
    for (index, effects) in rom.fx_banks.iter().enumerate() {
        if plan.effects.iter().all(|job| job.target != index) {
            needed.insert(effects.bank.instrument_table);
        }
    }
    let mut ranges: Vec<Range<Address>> = Vec::new();
    for block in rom.blocks.iter().filter(|it| needed.range(it.range.clone()).next().is_none()) {
        match ranges.last_mut() {
            Some(last) if last.end == block.range.start => last.end = block.range.end,
            _ => ranges.push(block.range.clone()),
        }
    }
    ranges
}

fn damaged(name: &str) -> Error {
    Error::malformed(format!("the ROM's header for {name} is damaged"))
}

fn len_of(range: &Range<Address>) -> usize {
    (range.end.0 - range.start.0) as usize
}

impl SongJob {
    fn name(&self) -> String {
        match (self.title.as_str(), self.place.song) {
            ("", Some(index)) => format!("the new song {}", index + 1),
            ("", None) => "a song without a title".into(),
            (title, _) => format!("\"{title}\""),
        }
    }
}

/// The new data, and where each part of the plan is in it.
#[derive(Default)]
struct NewData {
    bytes: Vec<u8>,
    banks: Vec<Tables>,
    /// `None` for a song whose notes stay where they are.
    songs: Vec<Option<SongRecord>>,
}

/// What the game hands to the driver for a song.
enum SongRecord {
    /// To be written over the old song's.
    InPlace(Vec<u8>),
    /// It is among the new data.
    At(Address),
}

impl NewData {
    /// The last block is lengthened so that all come to at least `min_len` bytes.
    fn of(plan: &Plan, rom: &Rom, start: Address, min_len: usize) -> Result<Self> {
        let mut data = Self::default();
        let mut blocks = Vec::new();
        let mut next = start;
        let mut add_block =
            |origin: Option<Origin>, fill: &mut dyn FnMut(&mut Writer) -> Result<()>| {
                let body_start = next + blocks::mark(0, origin.as_ref()).len() as u32;
                let mut out = Writer::new(body_start);
                fill(&mut out)?;
                let body = out.finish()?;
                next = body_start + body.len() as u32;
                blocks.push((origin, body));
                Ok::<_, Error>(())
            };
        for bank in &plan.banks {
            add_block(None, &mut |out| {
                data.banks.push(bank.write(out));
                Ok(())
            })?;
        }
        for job in &plan.songs {
            let Some(song) = &job.new else {
                data.songs.push(None);
                continue;
            };
            let model = &rom.songs[job.model].song;
            let engine = Engine::of(&rom.image, model.address).unwrap_or(Engine::ABSENT);
            let origin = job.place.song.and_then(|index| rom.origin(index));
            let unmoved = origin.as_ref().filter(|origin| origin.address == model.address);
            let room = unmoved.map_or(0, |origin| origin.room);
            add_block(origin, &mut |out| {
                let record = write::song(out, song, data.tables(job.bank), &model.driver, &engine)?;
                data.songs.push(Some(if record.len() <= room {
                    SongRecord::InPlace(record)
                } else {
                    SongRecord::At(out.record(&record))
                }));
                Ok(())
            })?;
        }
        let spare = min_len.saturating_sub(len_of(&(start..next)));
        if let Some((_, body)) = blocks.last_mut() {
            body.resize(body.len() + spare, blocks::SPARE);
        }
        for (origin, body) in blocks {
            let len = blocks::mark(0, origin.as_ref()).len() + body.len();
            data.bytes.extend(blocks::mark(len, origin.as_ref()));
            data.bytes.extend(body);
        }
        Ok(data)
    }

    fn tables(&self, source: BankSource) -> Tables {
        match source {
            BankSource::Rom(tables) => tables,
            BankSource::New(index) => self.banks[index],
        }
    }
}

struct Patch<'a> {
    rom: &'a Rom,
    released: Vec<Range<Address>>,
    bytes: Vec<u8>,
    changes: Vec<String>,
    warnings: Vec<String>,
}

impl Patch<'_> {
    /// Writes the new data, to which nothing points yet.
    fn place(&mut self, plan: &Plan, options: &PackOptions) -> Result<NewData> {
        // The size of the data does not depend on where it goes.
        let trial = NewData::of(plan, self.rom, Address::CARTRIDGE, 0)?;
        let len = trial.bytes.len();
        let mut data = trial;
        let mut taken = None;
        if len > 0 {
            let (range, kind) = space::find(self.rom, &self.released, len, options.format.reach())?;
            data = NewData::of(plan, self.rom, range.start, len_of(&range))?;
            let place = match kind {
                Kind::Reused => "in the space of an earlier patch",
                Kind::Appended => "after the end of the ROM",
                Kind::Padding => "in padding that nothing points into",
            };
            self.put(range.start, &data.bytes, format!("{len} bytes of new data, {place}"));
            taken = Some(range.start);
        }
        for range in self.released.clone() {
            let mut spare = blocks::mark(len_of(&range), None);
            spare.resize(len_of(&range), blocks::SPARE);
            let is_spare_already = self.rom.image.get(range.start, spare.len()) == Some(&spare);
            if taken != Some(range.start) && !is_spare_already {
                let text = format!("{} bytes of an earlier patch, cleared", spare.len());
                self.put(range.start, &spare, text);
            }
        }
        Ok(data)
    }

    /// Gives the song's address.
    fn link_song(
        &mut self,
        job: &SongJob,
        record: Option<&SongRecord>,
        tables: Tables,
    ) -> Result<Address> {
        let rom = self.rom;
        let (old, old_name) = (&rom.songs[job.model].song, rom.song_name(job.model));
        let name = job.name();
        let address = match record {
            Some(SongRecord::InPlace(bytes)) => {
                self.put(old.address, bytes, format!("{name}, in place of {old_name}"));
                old.address
            }
            Some(&SongRecord::At(new)) if job.place.song.is_some() => {
                self.move_song(job, new)?;
                new
            }
            Some(&SongRecord::At(new)) => {
                self.changes.push(format!("{new}: {name}, which is added"));
                if job.place.slot.is_none() {
                    self.warnings.push(format!("nothing in the game points at {name}"));
                }
                new
            }
            None if tables == Tables::of(&old.bank) => old.address,
            None => {
                let at = write::song_tables_at(&rom.image, old);
                self.set_tables(&format!("the instruments of {old_name}"), at, tables)?;
                old.address
            }
        };
        if let Some((number, slot)) = job.place.slot {
            let text = format!("the game's song {number}, which was empty, is {name}");
            self.put(slot, &address.0.to_le_bytes(), text);
        }
        Ok(address)
    }

    /// A GAX 2 record grows with its channels, and a song that a patch added lies among its data.
    fn move_song(&mut self, job: &SongJob, new: Address) -> Result<()> {
        let rom = self.rom;
        let (old, old_name) = (&rom.songs[job.model].song, rom.song_name(job.model));
        let name = job.name();
        self.changes.push(format!("{new}: {name}, in place of {old_name} at {}", old.address));
        let pointers = rom.pointers().filter(|(_, target)| *target == old.address);
        let pointers: Vec<_> =
            pointers.map(|(at, _)| at).filter(|at| !self.is_released(*at)).collect();
        if pointers.is_empty() {
            self.warnings.push(format!(
                "no pointer to {old_name} was found, so the game may never play {name}"
            ));
        }
        if new != old.address {
            for at in pointers {
                let text = format!("a pointer to {old_name}, now to {name}");
                self.put(at, &new.0.to_le_bytes(), text);
            }
        }
        if self.is_released(old.address) {
            return Ok(());
        }
        if rom.is_patched(job.model) {
            self.put(old.address, &[0; 4], "the record of an earlier patch, cleared".into());
        } else {
            let (at, mark) =
                write::retirement(&rom.image, old).ok_or_else(|| damaged(&old_name))?;
            self.put(at, &mark, "2 bytes that hide the old song from scans".into());
        }
        Ok(())
    }

    fn link_effects(&mut self, job: &EffectsJob, bank: &BankDraft, tables: Tables) -> Result<()> {
        let rom = self.rom;
        let effects = &rom.fx_banks[job.target];
        self.set_tables("the effect bank", write::fx_tables_at(&rom.image, effects), tables)?;
        let table = if job.target == 0 { rom.table.as_ref() } else { None };
        for &number in &job.changed {
            let change = match (effects.bank.instrument(number), bank.instruments.get(&number)) {
                (None, _) => "is new",
                (_, None) => "is removed",
                _ => "changes",
            };
            let entry = tables.instruments + 4 * u32::from(number);
            self.changes.push(format!("{entry}: effect {number} {change}"));
            for row in table.iter().flat_map(|table| table.reaching(BankNumber(number))) {
                let name = row.name.as_ref().map(|name| format!(" \"{name}\"")).unwrap_or_default();
                self.changes.push(format!("{entry}: game number {}{name} plays it", row.game));
            }
        }
        Ok(())
    }

    fn change_row(&mut self, row: &RowPatch) {
        for &(at, byte) in &row.bytes {
            self.bytes[(at.0 - self.rom.image.base().0) as usize] = byte;
        }
        if let Some((at, _)) = row.bytes.iter().min() {
            self.changes.push(format!("{at}: {row}"));
        }
    }

    fn is_released(&self, at: Address) -> bool {
        self.released.iter().any(|range| range.contains(&at))
    }

    fn set_tables(&mut self, name: &str, at: Option<Address>, tables: Tables) -> Result<()> {
        let at = at.ok_or_else(|| damaged(name))?;
        let Tables { instruments, samples } = tables;
        let pointers = [instruments, samples].map(|it| it.0.to_le_bytes());
        let text = format!("the two table pointers of {name}, to {instruments} and {samples}");
        self.put(at, pointers.as_flattened(), text);
        Ok(())
    }

    fn put(&mut self, at: Address, bytes: &[u8], what: String) {
        let start = (at.0 - self.rom.image.base().0) as usize;
        let end = start + bytes.len();
        self.bytes.resize(self.bytes.len().max(end), 0xFF);
        self.bytes[start..end].copy_from_slice(bytes);
        self.changes.push(format!("{at}: {what}"));
    }
}
