//! Taking a draft from data that was read.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::bank::after_silent_block;
use super::bytes::check_len;
use super::{BankDraft, Draft, SPEECH_FRAME_LEN, Score, Settings, SongDraft, Stored};
use crate::error::Result;
use crate::gax::{
    Bank, Driver, FxBank, Generation, Instrument, Layout, Note, Order, Song, Step, Wave,
};
use crate::image::Address;

/// How much is kept of a gap between two samples. A voice that strays seldom gets further.
pub(crate) const MAX_FILLER_LEN: u32 = 4096;

impl Draft {
    pub(crate) fn of(songs: &[Arc<Song>], fx_banks: &[Arc<FxBank>]) -> Result<Self> {
        let mut draft = Self::default();
        let mut len = 0;
        let mut indices = HashMap::new();
        for song in songs {
            let bank = *indices.entry(Arc::as_ptr(&song.bank)).or_insert(draft.banks.len());
            if bank == draft.banks.len() {
                draft.banks.push(BankDraft::of(&song.bank, &song.driver)?);
                len += draft.banks[bank].len();
            }
            let index_of = |jingle: &Address| songs.iter().position(|it| it.address == *jingle);
            let jingles = song.jingles.iter().filter_map(index_of).collect();
            let song = SongDraft { bank, jingles, ..SongDraft::of(song)? };
            len += song.score.len();
            check_len(len)?;
            draft.songs.push(song);
        }
        for effects in fx_banks {
            let bank = BankDraft::of(&effects.bank, &effects.driver)?;
            len += bank.len();
            check_len(len)?;
            draft.effects.push(bank);
        }
        Ok(draft)
    }
}

impl SongDraft {
    /// Without its ties to a bank and to jingles.
    fn of(song: &Song) -> Result<Self> {
        let mut score = Score::new(song.rows, song.loop_order);
        let mut offsets = HashMap::new();
        for index in 0..song.order_count() {
            let mut order = Vec::new();
            for Order { pattern, transpose } in song.channels.iter().map(|list| list[index]) {
                let stored = match offsets.get(&pattern) {
                    Some(&stored) => stored,
                    None => score.store(song.pattern(pattern)).map_err(|e| e.at(song.address))?,
                };
                offsets.insert(pattern, stored);
                order.push(Order { pattern: stored, transpose });
            }
            score.orders.push(order);
        }
        let Song {
            volume, rate, fx_rate, fx_voices, half_rate_fx, reverb, jingle_channels, ..
        } = *song;
        let settings =
            Settings { volume, rate, fx_rate, fx_voices, half_rate_fx, reverb, jingle_channels };
        let (title, artist) = (song.title.clone(), song.artist.clone());
        Ok(Self { bank: 0, title, artist, score, settings, jingles: Vec::new() })
    }
}

impl BankDraft {
    fn of(bank: &Bank, driver: &Driver) -> Result<Self> {
        let instruments =
            bank.numbered_instruments().map(|(number, it)| (number, tidied(it, bank.layout)));
        // A banner may name a version whose own layout cannot hold what the data has.
        let fits = driver.layout() == bank.layout
            || (driver.generation() == Generation::Gax3 && bank.layout == Layout::Gax301);
        let driver = if fits { driver.clone() } else { bank.layout.usual_driver() };
        Ok(Self { driver, instruments: instruments.collect(), stored: stored(bank)? })
    }
}

/// Without the bytes that only happen to lie where the record has no field, or none that is read.
fn tidied(instrument: &Instrument, layout: Layout) -> Instrument {
    let mut tidy = instrument.clone();
    for step in &mut tidy.steps {
        step.fixed &= step.note != Note::NONE;
    }
    let is_needed = |slot: usize| {
        let starts_it = |step: &Step| usize::from(step.wave) == slot + 1;
        instrument.waves[slot].sample != 0 || instrument.steps.iter().any(starts_it)
    };
    if layout > Layout::Gax30 {
        for slot in (0..4).rev().take_while(|&slot| !is_needed(slot)) {
            tidy.waves[slot] = Wave::default();
        }
    }
    tidy
}

/// An entry of the sample table.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    address: Address,
    len: u32,
    number: u16,
    is_speech: bool,
}

fn entries_in_memory_order(bank: &Bank) -> Vec<Entry> {
    let samples = (0..).zip(&bank.samples).filter_map(|(number, sample)| {
        sample.map(|it| Entry { address: it.address, len: it.len, number, is_speech: false })
    });
    let speech = (bank.speech.iter()).map(|it| Entry {
        address: it.address,
        len: it.len,
        number: it.number,
        is_speech: true,
    });
    let mut entries: Vec<_> = samples.chain(speech).collect();
    entries.sort();
    // A trimmed rip has lost the length of a sample that only ever looped.
    for index in 0..entries.len() {
        if entries[index].len == 0 {
            let looped = looped_len(bank, entries[index].number);
            entries[index].len = looped.min(room(bank, &entries, index));
        }
    }
    entries
}

/// The bytes from the start of an entry's data to whatever comes next.
fn room(bank: &Bank, entries: &[Entry], index: usize) -> u32 {
    let next = entries.get(index + 1).map_or(bank.sample_table, |next| next.address);
    next.0.saturating_sub(entries[index].address.0)
}

/// The stretches of a bank's sample data that a draft keeps whole, so that a voice which stays in
/// one sounds the same afterwards. Usually there is just one.
pub(crate) fn kept_stretches(bank: &Bank) -> Vec<Range<Address>> {
    let entries = entries_in_memory_order(bank);
    let blocks = entries.iter().filter_map(|entry| silent_block(bank, entry.number));
    let mut pieces: Vec<_> = blocks.map(|block| (block, after_silent_block(block))).collect();
    pieces.extend(entries.iter().map(|entry| (entry.address, entry.address + entry.len)));
    pieces.sort();
    pieces.dedup();
    let joins = |a: &(Address, Address), b: &(Address, Address)| {
        b.0.0.checked_sub(a.1.0).is_some_and(|gap| gap <= MAX_FILLER_LEN)
    };
    pieces.chunk_by(joins).map(|run| run[0].0..run[run.len() - 1].1).collect()
}

fn stored(bank: &Bank) -> Result<Vec<Stored>> {
    let entries = entries_in_memory_order(bank);
    let bytes = |start: Address, len: u32| {
        let tail = bank.image.tail(start);
        &tail[..tail.len().min(len as usize)]
    };
    let pcm = |bytes: &[u8]| bytes.iter().map(|byte| (byte ^ bank.silence()) as i8).collect();
    let mut stored = Vec::new();
    let (mut end, mut total) = (None, 0);
    for (index, &Entry { address, len, number, is_speech }) in entries.iter().enumerate() {
        // A silent block is no filler: the writer places those itself.
        let start = end.max(silent_block(bank, number).map(after_silent_block)).unwrap_or(address);
        let filler = bytes(start, address.0.saturating_sub(start.0).min(MAX_FILLER_LEN));
        if !filler.is_empty() {
            stored.push(Stored::Filler(pcm(filler)));
        }
        let piece = if is_speech {
            let frames = bytes(address, len);
            let gate = gate(
                bytes(address + len, room(bank, &entries, index).saturating_sub(len)),
                frames.len(),
            );
            Stored::Speech { number, frames: frames.to_vec(), gate: gate.to_vec() }
        } else {
            Stored::Sample { number, pcm: pcm(bytes(address, len)) }
        };
        end = end.max(Some(address + piece.len() as u32));
        total += piece.len();
        check_len(total)?;
        stored.push(piece);
    }
    Ok(stored)
}

fn silent_block(bank: &Bank, number: u16) -> Option<Address> {
    let block = bank.samples.get(usize::from(number))?.as_ref()?.silent_block;
    let exists = bank.layout.generation() == Generation::Gax3 && bank.image.contains(block);
    exists.then_some(block)
}

fn looped_len(bank: &Bank, number: u16) -> u32 {
    let waves = bank.instruments.iter().flatten().flat_map(|instrument| &instrument.waves);
    let of_sample = waves.filter(|wave| number != 0 && u16::from(wave.sample) == number);
    of_sample.map(|wave| wave.high.max(0) as u32).max().unwrap_or(0)
}

/// The start of `after` that has a set bit for each frame of `data_len` bytes of speech.
fn gate(after: &[u8], data_len: usize) -> &[u8] {
    let mut missing = data_len / SPEECH_FRAME_LEN;
    let is_needed = |byte: &&u8| {
        let needed = missing > 0;
        missing = missing.saturating_sub(byte.count_ones() as usize);
        needed
    };
    &after[..after.iter().take_while(is_needed).count()]
}
