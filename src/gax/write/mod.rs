//! Songs and banks without addresses, and how to write them in each layout.
//!
//! A [`Draft`] is taken from the model or built from text, and holds all that decides the sound:
//! the order of the samples, the unused ones among them, and envelope slopes as they were stored.

mod adapt;
mod bank;
mod bytes;
mod draft;
mod file;
mod gax2;
mod gax3;
mod linked;
mod score;

use std::collections::BTreeMap;

pub(crate) use bank::{
    MAX_SAMPLE_LEN, MAX_SAMPLE_NUMBER, SPEECH_FRAME_LEN, Tables, after_silent_block,
};
pub(crate) use bytes::{Writer, check_len};
pub(crate) use draft::{MAX_FILLER_LEN, kept_stretches};
pub(crate) use file::{Label, cartridge, gax_file, record_len, song};
pub(crate) use gax2::Engine;
pub(crate) use linked::{fx_tables_at, retirement, song_tables_at};
pub(crate) use score::{MAX_NOTE, Score, encode_title};

use super::{Driver, Instrument, Reverb};

/// All the GAX data of a game.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Draft {
    /// The banks that songs play.
    pub(crate) banks: Vec<BankDraft>,
    pub(crate) songs: Vec<SongDraft>,
    pub(crate) effects: Vec<BankDraft>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct BankDraft {
    /// The version that the bank, and each song that plays it, is written for.
    pub(crate) driver: Driver,
    /// By number, from 1.
    pub(crate) instruments: BTreeMap<u8, Instrument>,
    /// In the order of memory, which is heard when a voice reads past the end of a sample.
    pub(crate) stored: Vec<Stored>,
}

/// A piece of a bank's sample data.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Stored {
    Sample {
        number: u16,
        pcm: Vec<i8>,
    },
    /// GSM frames, and a bit for each video frame that says whether to play the next.
    Speech {
        number: u16,
        frames: Vec<u8>,
        gate: Vec<u8>,
    },
    /// What lies between two samples and belongs to neither.
    Filler(Vec<i8>),
}

impl Stored {
    pub(crate) fn number(&self) -> Option<u16> {
        match self {
            Self::Sample { number, .. } | Self::Speech { number, .. } => Some(*number),
            Self::Filler(_) => None,
        }
    }

    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Sample { pcm, .. } | Self::Filler(pcm) => pcm.len(),
            Self::Speech { frames, gate, .. } => frames.len() + gate.len(),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct SongDraft {
    /// An index into [`Draft::banks`].
    pub(crate) bank: usize,
    pub(crate) title: String,
    pub(crate) artist: String,
    pub(crate) score: Score,
    pub(crate) settings: Settings,
    /// Indices into [`Draft::songs`]: those for which GAX 2 keeps memory.
    pub(crate) jingles: Vec<usize>,
}

/// A song's header fields, as [`Song`](super::Song) describes them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Settings {
    pub(crate) volume: u16,
    pub(crate) rate: u16,
    pub(crate) fx_rate: u16,
    pub(crate) fx_voices: u8,
    pub(crate) half_rate_fx: bool,
    pub(crate) reverb: Reverb,
    pub(crate) jingle_channels: u32,
}

/// What a header without these fields means.
impl Default for Settings {
    fn default() -> Self {
        Self {
            volume: 256,
            rate: super::Song::DEFAULT_RATE,
            fx_rate: 0,
            fx_voices: 1,
            half_rate_fx: false,
            reverb: Reverb::default(),
            jingle_channels: 0,
        }
    }
}
