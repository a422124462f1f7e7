//! Instrument tables and sample tables. Neither stores its length.

use std::collections::BTreeSet;

use super::{Tables, instrument};
use crate::gax::{Bank, Generation, Instrument, Layout, Sample, SpeechClip};
use crate::image::{Address, Image, Record};

const MAX_INSTRUMENTS: u32 = 256;
/// Instruments can name 256 samples, but speech clips are numbered on beyond that.
const MAX_SAMPLE_ENTRIES: u32 = 2048;
/// A block serves a megabyte, and an image has 32.
const MAX_SILENT_BLOCKS: u32 = 256;
const SPEECH_FLAG: u32 = 1 << 31;
const SPEECH_LEN_MASK: u32 = (1 << 29) - 1;

pub(super) fn read(image: &Image, tables: Tables) -> Bank {
    let records = instrument_records(image, tables);
    let block_list = silent_block_list(image, tables.samples);
    let layout = tables.layout.unwrap_or_else(|| match block_list.is_empty() {
        true if instrument::are_of_3_0(image, &records) => Layout::Gax30,
        true => Layout::Gax301,
        false => Layout::Gax304,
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
    for (number, &record) in records.iter().enumerate() {
        let found = record
            .filter(|_| number > 0)
            .map_or(Ok(None), |at| instrument::read(image, at, layout));
        bank.instruments.push(found.unwrap_or_else(|error| {
            bank.warnings.push(format!("instrument {number} cannot be read: {error}"));
            None
        }));
    }
    read_samples(&mut bank, &block_list);
    bank
}

/// The table's entries. It ends at the first word that is no pointer, or where the samples begin,
/// since signed sound can look like pointers. A trimmed rip has null for each unused entry.
fn instrument_records(image: &Image, tables: Tables) -> Vec<Option<Address>> {
    let sample_data =
        (0..4).filter_map(|number| image.word(tables.samples + 8 * number).map(Address));
    let end = sample_data.chain([tables.samples]).filter(|&start| start > tables.instruments).min();
    let mut records: Vec<_> = (0..MAX_INSTRUMENTS)
        .map(|number| tables.instruments + 4 * number)
        .take_while(|&entry| end.is_none_or(|end| entry + 4 <= end))
        .map_while(|entry| match image.word(entry)? {
            0 => Some(None),
            _ => image.pointer(entry).map(Some),
        })
        .collect();
    while records.last() == Some(&None) {
        records.pop();
    }
    records
}

/// From 3.04, sample entry 0 points at a list of silent blocks. Before, it points at the only block.
fn silent_block_list(image: &Image, sample_table: Address) -> Vec<Address> {
    let Some(list) = image.word(sample_table).map(Address).filter(|&list| image.contains(list))
    else {
        return Vec::new();
    };
    let words = (0..MAX_SILENT_BLOCKS).map_while(|index| image.word(list + 4 * index).map(Address));
    words.take_while(|&block| image.contains(block)).collect()
}

fn read_samples(bank: &mut Bank, block_list: &[Address]) {
    let (image, table) = (bank.image.clone(), bank.sample_table);
    let is_gax3 = bank.layout.generation() == Generation::Gax3;
    let waves = bank.instruments.iter().flatten().flat_map(|instrument| &instrument.waves);
    let named: BTreeSet<u32> = waves.map(|wave| wave.sample.into()).collect();
    let only_block = Address(image.word(table).unwrap_or(0));
    for number in 0..MAX_SAMPLE_ENTRIES {
        let Some(entry) = image.record::<8>(table + 8 * number) else { break };
        let address = entry.address(0);
        let is_speech = is_gax3 && entry.u32(4) & SPEECH_FLAG != 0;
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
        let below = block_list.iter().filter(|&&block| block <= address).max();
        let silent_block = *below.or(block_list.first()).unwrap_or(&only_block);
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
