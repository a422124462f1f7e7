//! Taking songs out of a cartridge, together with the code that plays them.
//!
//! Each song is played on the machine, which notes what it reads. A library has only those bytes
//! and a start-up stub, at the cartridge's own addresses.

use std::ops::Range;

use memchr::memmem;

use super::block::Block;
use super::spans::{Spans, patterns_of, samples_of};
use super::{COMPARED_LEN, Cartridge, Console, host, stub};
use crate::engine::Setup;
use crate::error::{Error, Result};
use crate::gax::write::fx_tables_at;
use crate::header;
use crate::image::{Address, Image};

/// A shorter gap between two reads is kept. A player that loops for longer than the tags say may
/// come to other entries of a pitch table, or other branches of a function.
const KEPT_GAP: u32 = 256;
/// The driver checks its banner, and programs learn its version there.
const BANNER: &[u8] = b"GAX Sound Engine ";
const BANNER_LEN: u32 = 80;
/// More work memory than the driver asks for, since that may depend on where it lies.
const SPARE_WORK_MEMORY: u32 = 64;
/// How long each finished minigsf is compared with the cartridge.
const CHECKED_FRAMES: u64 = 120;

/// One song that has been played.
#[derive(Debug, Clone)]
pub(crate) struct Traced {
    setup: Setup,
    reads: Spans,
    /// What its minigsf holds.
    pub(crate) choice: Vec<u8>,
}

/// The image that the minigsfs of a set share.
#[derive(Debug, Clone)]
pub(crate) struct Library {
    /// By itself it plays the first song.
    pub(crate) image: Image,
    /// Where a minigsf's bytes go.
    pub(crate) choice_offset: usize,
}

impl Cartridge {
    /// Plays `frames` of a song as its minigsf will. `tick` is called for each.
    pub(crate) fn trace(
        &self,
        setup: &Setup,
        frames: u64,
        mut tick: impl FnMut(),
    ) -> Result<Traced> {
        if self.image().base() != Address::CARTRIDGE {
            return Err(Error::unsupported("a GSF set can be made only from a cartridge's image"));
        }
        let linked = self.linked(setup)?;
        let len = Block::LEN as u32 + self.work_memory_needed(setup)? + SPARE_WORK_MEMORY;
        // The driver runs its mixer in the work memory, and the external RAM is slow.
        let mut ram = linked.free_ram(self.image(), host::INTERNAL);
        if (ram.len() as u32) < len {
            ram = linked.free_ram(self.image(), host::EXTERNAL);
        }
        let mut block = self.block_for(linked, setup)?;
        block.lend(ram.start..ram.start + len);
        let mut machine = self.machine();
        machine.note_reads();
        let started = self.start_rom(machine, linked, block, ram.start)?;
        let mut console = Console::new(self, setup, started)?;
        for _ in 0..frames {
            console.next_frame()?;
            tick();
        }
        let choice = stub::choice(&linked.entry_points, &block, ram.start)?;
        Ok(Traced { setup: setup.clone(), reads: console.reads(), choice })
    }

    /// The library for `songs`, each of which is tried on it.
    pub(crate) fn library(&self, songs: &[Traced]) -> Result<Library> {
        let first = songs.first().ok_or_else(|| Error::request("there are no songs to export"))?;
        let source = self.image();
        let banners = memmem::find_iter(source.bytes(), BANNER).map(|at| source.address_of(at));
        let banners = banners.map(|banner| banner..banner + BANNER_LEN);
        let needed = songs.iter().flat_map(|song| self.needed_by(song));
        let kept = Spans::joined(needed.chain(banners), KEPT_GAP);

        // The logo stays behind. No player asks for it.
        let mut bytes = vec![0; header::LEN];
        let names = header::TITLE.start..header::LEN;
        if let Some(own) = source.bytes().get(names.clone()) {
            bytes[names].copy_from_slice(own);
        }
        let stub_len = stub::CODE_LEN + stub::CHOICE_LEN;
        let mut stub_offset = None;
        for range in kept.ranges() {
            let Some(start) = source.offset_of(range.start) else { continue };
            let end = source.offset_of(range.end).unwrap_or(source.bytes().len());
            let free = bytes.len().next_multiple_of(4);
            if free + stub_len <= start {
                stub_offset.get_or_insert(free);
            }
            bytes.resize(bytes.len().max(start), 0);
            bytes.extend_from_slice(source.bytes().get(bytes.len()..end).unwrap_or_default());
        }
        forget_unplayed_instruments(&mut bytes, source, songs);
        let stub_offset = stub_offset.unwrap_or(bytes.len().next_multiple_of(4));
        let choice_offset = stub_offset + stub::CODE_LEN;
        bytes.resize(bytes.len().max(stub_offset + stub_len).next_multiple_of(4), 0);
        bytes[..4].copy_from_slice(&stub::branch_to(stub_offset));
        bytes[stub_offset..choice_offset].copy_from_slice(&stub::code());
        bytes[choice_offset..][..stub::CHOICE_LEN].copy_from_slice(&first.choice);

        let library = Library { image: Image::new(Address::CARTRIDGE, bytes), choice_offset };
        for song in songs {
            self.check(&library, song)?;
        }
        Ok(library)
    }

    /// What the song has read, and the rest of each thing that it has read a part of.
    fn needed_by(&self, traced: &Traced) -> Vec<Range<Address>> {
        let mut ranges = traced.reads.ranges().to_vec();
        if let Some(song) = &traced.setup.song {
            ranges.push(song.address..song.address + COMPARED_LEN as u32);
            ranges.push(patterns_of(song));
            ranges.extend(samples_of(&song.bank).filter(|sample| traced.reads.overlaps(sample)));
        }
        // Without its header, a reader would miss that GAX 2's effect voices change the loudness.
        if let Some(bank) = &traced.setup.fx_bank
            && let Some(tables) = fx_tables_at(self.image(), bank)
        {
            ranges.push(bank.address..bank.address + COMPARED_LEN as u32);
            ranges.push(Address(tables.0.saturating_sub(16))..tables + 16);
        }
        ranges
    }

    /// Runs the minigsf from its entry point, and compares its start with the cartridge's.
    fn check(&self, library: &Library, song: &Traced) -> Result<()> {
        let Library { image, choice_offset } = library;
        let minigsf = Self::of_gsf(image, image.base(), *choice_offset, &song.choice)?;
        let mut copy = minigsf.start(&song.setup)?;
        let mut original = self.start(&song.setup)?;
        for frame in 0..CHECKED_FRAMES {
            if copy.next_frame()?.music != original.next_frame()?.music {
                return Err(Error::unsupported(format!(
                    "the set would not sound like the cartridge, from frame {frame} on"
                )));
            }
        }
        Ok(())
    }
}

/// A table's gaps have been kept, but not the instruments that they point at.
fn forget_unplayed_instruments(bytes: &mut [u8], source: &Image, songs: &[Traced]) {
    let reads = Spans::joined(songs.iter().flat_map(|song| song.reads.ranges().to_vec()), 0);
    for song in songs.iter().filter_map(|traced| traced.setup.song.as_ref()) {
        for number in 1..song.bank.instruments.len() as u32 {
            let entry = song.bank.instrument_table + 4 * number;
            if !reads.contains(entry)
                && let Some(offset) = source.offset_of(entry)
                && let Some(pointer) = bytes.get_mut(offset..offset + 4)
            {
                pointer.fill(0);
            }
        }
    }
}
