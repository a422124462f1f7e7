//! Instrument tables and sample tables. Neither stores its length.

use std::collections::BTreeSet;

use super::{Tables, instrument};
use crate::error::Error;
use crate::gax::{Bank, Generation, Instrument, Layout, Sample, SpeechClip};
use crate::image::{Address, Image, Record};

const MAX_INSTRUMENTS: u32 = 256;
/// Instruments can name 256 samples, but speech clips are numbered on beyond that.
const MAX_SAMPLE_ENTRIES: u32 = 2048;
/// A block serves a megabyte, and an image has 32.
const MAX_SILENT_BLOCKS: u32 = 256;
/// A silent block serves the samples that end within its megabyte.
const BLOCK_REACH_BITS: u32 = 20;
/// What a writer of ours puts after a table that nothing else would end.
pub(in crate::gax) const END_OF_TABLE: u32 = 0xFFFF_FFFF;
const SILENT_WORD: u32 = 0x8080_8080;
/// How many bad entries in a row an instrument table may have and still go on.
const MAX_BAD_ENTRIES: u32 = 8;
const SPEECH_FLAG: u32 = 1 << 31;
const SPEECH_LEN_MASK: u32 = (1 << 29) - 1;

pub(super) fn read(image: &Image, tables: Tables) -> Bank {
    let entries = instrument_entries(image, tables);
    let layout = tables.layout.unwrap_or_else(|| {
        let records: Vec<_> = entries.iter().filter_map(|entry| entry.record()).collect();
        if !silent_block_list(image, tables.samples).is_empty() {
            Layout::Gax304
        } else if instrument::are_of_3_0(image, &records) {
            Layout::Gax30
        } else {
            Layout::Gax301
        }
    });
    let mut bank = Bank {
        layout,
        instrument_table: tables.instruments,
        sample_table: tables.samples,
        instruments: Vec::new(),
        samples: Vec::new(),
        speech: Vec::new(),
        warnings: Vec::new(),
        image: image.clone(),
    };
    for (number, &entry) in entries.iter().enumerate() {
        let found = match entry {
            Entry::Record(address) if number > 0 => instrument::read(image, address, layout),
            Entry::Bad(address) if number > 0 => {
                Err(Error::malformed(format!("its pointer {address} is damaged")))
            }
            _ => Ok(None),
        };
        bank.instruments.push(found.unwrap_or_else(|error| {
            bank.warnings.push(format!("instrument {number} cannot be read: {error}"));
            None
        }));
    }
    read_samples(&mut bank);
    bank
}

/// A word of an instrument table.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Entry {
    /// A trimmed rip has null for each unused instrument.
    Null,
    Record(Address),
    Bad(Address),
}

impl Entry {
    fn record(self) -> Option<Address> {
        if let Self::Record(address) = self { Some(address) } else { None }
    }
}

/// The table's entries. It ends where the samples begin, since signed sound can look like
/// pointers, or at a word that is no pointer and has no more of the table behind it.
fn instrument_entries(image: &Image, tables: Tables) -> Vec<Entry> {
    let sample_data =
        (0..4).filter_map(|number| image.word(tables.samples + 8 * number).map(Address));
    let end = sample_data.chain([tables.samples]).filter(|&start| start > tables.instruments).min();
    let is_inside = |place: Address| end.is_none_or(|end| place + 4 <= end);
    let mut entries = Vec::new();
    let mut latest_record = None;
    for place in (0..MAX_INSTRUMENTS).map(|number| tables.instruments + 4 * number) {
        let Some(word) = image.word(place) else { break };
        if !is_inside(place) || word == SILENT_WORD {
            break;
        }
        // The converter writes the records in order, just before their table.
        let goes_on_at = |later: Address| {
            let is_next = |record| latest_record < Some(record) && record < tables.instruments;
            is_inside(later) && image.pointer(later).is_some_and(is_next)
        };
        let is_last = image.word(place + 4) == Some(SILENT_WORD) || end == Some(place + 4);
        if word == 0 {
            entries.push(Entry::Null);
        } else if image.holds_aligned(Address(word)) {
            latest_record = Some(Address(word));
            entries.push(Entry::Record(Address(word)));
        } else if (1..=MAX_BAD_ENTRIES).any(|ahead| goes_on_at(place + 4 * ahead))
            || (is_last && word != END_OF_TABLE)
        {
            entries.push(Entry::Bad(Address(word)));
        } else {
            break;
        }
    }
    while entries.last() == Some(&Entry::Null) {
        entries.pop();
    }
    entries
}

/// A GAX 3 bank's silent blocks, of which there is at least one.
pub(super) fn silent_blocks(image: &Image, sample_table: Address) -> Vec<Address> {
    let listed = silent_block_list(image, sample_table);
    if listed.is_empty() { vec![Address(image.word(sample_table).unwrap_or(0))] } else { listed }
}

/// From 3.03A or 3.04, sample entry 0 points at a list of silent blocks. Before, it points at the only block.
fn silent_block_list(image: &Image, sample_table: Address) -> Vec<Address> {
    let Some(list) = image.word(sample_table).map(Address).filter(|&list| image.contains(list))
    else {
        return Vec::new();
    };
    let words = (0..MAX_SILENT_BLOCKS).map_while(|index| image.word(list + 4 * index).map(Address));
    words.take_while(|&block| image.contains(block)).collect()
}

fn read_samples(bank: &mut Bank) {
    let (image, table) = (bank.image.clone(), bank.sample_table);
    let is_gax3 = bank.layout.generation() == Generation::Gax3;
    let waves = bank.instruments.iter().flatten().flat_map(|instrument| &instrument.waves);
    let named: BTreeSet<u32> = waves.map(|wave| wave.sample.into()).collect();
    let blocks = silent_blocks(&image, table);
    for number in 0..MAX_SAMPLE_ENTRIES {
        let Some(entry) = image.record::<8>(table + 8 * number) else { break };
        let address = entry.address(0);
        let is_speech = entry.u32(4) & SPEECH_FLAG != 0;
        let len = if is_speech { entry.u32(4) & SPEECH_LEN_MASK } else { entry.u32(4) };
        let beyond_named = named.last().is_none_or(|&last| number > last);
        if beyond_named && !is_plausible(&image, table, entry, len) {
            break;
        }
        // GAX 3's entry 0 is no sample. The driver would play on through the whole bank.
        let is_sample = address.0 != 0 && !(is_gax3 && number == 0);
        if is_sample && named.contains(&number) && image.get(address, len as usize).is_none() {
            bank.warnings
                .push(format!("sample {number} at {address} is not wholly inside the data"));
        }
        if is_sample && is_speech {
            bank.speech.push(SpeechClip { number: number as u16, address, len });
        }
        let reach = address.0.wrapping_add(len).saturating_sub(blocks[0].0) >> BLOCK_REACH_BITS;
        let silent_block = blocks[(reach as usize).min(blocks.len() - 1)];
        bank.samples.push((is_sample && !is_speech).then_some(Sample {
            address,
            len,
            silent_block,
        }));
    }
    while bank.samples.last() == Some(&None) {
        bank.samples.pop();
    }
}

/// Whether an entry that no instrument vouches for still belongs to the table: it is deleted, or
/// its data lies before the table, where the converter puts it.
fn is_plausible(image: &Image, table: Address, entry: Record<'_, 8>, len: u32) -> bool {
    match entry.address(0) {
        Address(0) => len == 0,
        start => image.contains(start) && u64::from(start.0) + u64::from(len) <= u64::from(table.0),
    }
}

/// About how many bytes a decoded bank takes.
pub(super) fn memory(bank: &Bank) -> usize {
    let lists = |it: &Instrument| size_of_val(&it.steps[..]) + size_of_val(&it.envelope.points[..]);
    size_of_val(&bank.instruments[..])
        + bank.samples.capacity() * size_of::<Option<Sample>>()
        + size_of_val(&bank.speech[..])
        + bank.warnings.iter().map(String::len).sum::<usize>()
        + bank.instruments.iter().flatten().map(lists).sum::<usize>()
}
