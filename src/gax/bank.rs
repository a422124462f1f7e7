//! Banks: the instruments and samples that songs share, or that make up a game's effects.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Driver, Generation, Instrument, Layout, Song};
use crate::image::{Address, Image};

/// An effect's place in its bank, from 1: what the driver's calls take. Games often use other numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BankNumber(pub u8);

impl fmt::Display for BankNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// An instrument table and a sample table, with the memory that they point into.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Bank {
    /// How the data is arranged.
    pub layout: Layout,
    /// The address of the instrument table, which identifies the bank.
    pub instrument_table: Address,
    /// The address of the sample table.
    pub sample_table: Address,
    /// By instrument number. Blank ones are `None`, as number 0 always is.
    pub instruments: Vec<Option<Instrument>>,
    /// By sample number. Deleted ones and speech are `None`.
    pub samples: Vec<Option<Sample>>,
    /// The entries of the sample table that hold speech.
    pub speech: Vec<SpeechClip>,
    /// What could not be read, and plays as silence.
    pub warnings: Vec<String>,
    /// The driver reads past the ends of samples, so playback needs what lies around them too.
    pub(crate) image: Image,
}

/// Where an 8-bit recording lies. It has no rate of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Sample {
    /// The first byte.
    pub address: Address,
    /// In bytes. A trimmed GSF set has 0 here for a sample that only ever looped.
    pub len: u32,
    /// Where GAX 3 reads on after a one-shot sound has ended.
    pub(crate) silent_block: Address,
}

/// GSM 06.10 frames of 33 bytes, stored among a bank's samples.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct SpeechClip {
    /// Its entry in the sample table. A game plays it as effect 256 plus this.
    pub number: u16,
    /// The first byte.
    pub address: Address,
    /// In bytes, without the gate bits that follow.
    pub len: u32,
}

impl Bank {
    /// Instrument `number`, unless it is blank or beyond the table.
    pub fn instrument(&self, number: u8) -> Option<&Instrument> {
        self.instruments.get(usize::from(number))?.as_ref()
    }

    /// Every instrument that is not blank, with its number.
    pub fn numbered_instruments(&self) -> impl Iterator<Item = (u8, &Instrument)> {
        (0..=u8::MAX)
            .zip(&self.instruments)
            .filter_map(|(number, slot)| Some((number, slot.as_ref()?)))
    }

    /// Sample `number`, unless it is deleted, is speech or lies beyond the table.
    pub fn sample(&self, number: u8) -> Option<Sample> {
        *self.samples.get(usize::from(number))?
    }

    /// A sample's values, signed whichever way the bank stores them. What lies outside the image is
    /// left out.
    pub fn pcm(&self, sample: Sample) -> Vec<i8> {
        let silence = self.silence();
        let stored = self.image.tail(sample.address).iter().take(sample.len as usize);
        stored.map(|byte| (byte ^ silence) as i8).collect()
    }

    /// The stored byte that means silence: GAX 2 samples are signed and GAX 3 ones unsigned.
    pub(crate) fn silence(&self) -> u8 {
        match self.layout.generation() {
            Generation::Gax2 => 0,
            Generation::Gax3 => 0x80,
        }
    }
}

/// A game's sound effects. Nothing in the data ties it to a song: the game passes both at start-up.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct FxBank {
    /// What a game gives the driver: the header in GAX 3, the voice list in GAX 2.
    pub address: Address,
    /// The version that plays it.
    pub driver: Driver,
    /// Effect `n` is its instrument `n`.
    pub bank: Arc<Bank>,
}

impl FxBank {
    /// Whether it has nothing to play, as in a trimmed GSF set.
    pub(crate) fn is_empty(&self) -> bool {
        self.effects().next().is_none() && self.bank.speech.is_empty()
    }

    /// A song's instruments as effects, so that calls can play them at any note.
    pub fn of_instruments(song: &Song) -> Self {
        Self {
            address: song.bank.instrument_table,
            driver: song.driver.clone(),
            bank: Arc::clone(&song.bank),
        }
    }

    /// Their fixed steps stay fixed at any note, as in a song. An effect's follow the note in GAX 3.
    pub(crate) fn is_of_instruments(&self) -> bool {
        self.address == self.bank.instrument_table
    }

    /// Every effect, with its number. Blank slots are left out.
    pub fn effects(&self) -> impl Iterator<Item = (BankNumber, &Instrument)> {
        self.bank.numbered_instruments().map(|(number, effect)| (BankNumber(number), effect))
    }
}
