//! Songs: order lists, patterns and settings.

use std::sync::Arc;

use super::{Bank, Driver, Generation, MixRate, PatternReader, Row};
use crate::image::{Address, Image};

/// A tracker module. All its channels share one order number and one row number.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Song {
    /// What a game gives the driver: the header in GAX 3, the song record in GAX 2.
    pub address: Address,
    /// The version that plays it.
    pub driver: Driver,
    /// The name stored with the song, or empty. It may hold any character: see [`crate::text`].
    pub title: String,
    /// The artist stored with the song, or empty.
    pub artist: String,
    /// Rows in every pattern.
    pub rows: u16,
    /// Each channel's order list. There are 1 to 32, all of one length.
    pub channels: Vec<Vec<Order>>,
    /// The order that follows the last.
    pub loop_order: u16,
    /// 256 is unity.
    pub volume: u16,
    /// The mixing rate that the song asks for, in Hz. See [`Self::mix_rate`].
    pub rate: u16,
    /// From 2.3: the rate that it asks for effects; 0 for the music's.
    pub fx_rate: u16,
    /// The number of voices for effects. In GAX 2 it also changes the music's loudness.
    pub fx_voices: u8,
    /// GAX 2: whether effects are mixed at half the rate.
    pub half_rate_fx: bool,
    /// 2.3 to 2.35: whether it asks for the driver's other mixer, whose arithmetic is not known.
    /// Only the cartridge's own code plays such a song exactly.
    pub has_other_mixer: bool,
    /// The echo settings, which [`Self::has_reverb`] may find to be off.
    pub reverb: Reverb,
    /// The instruments and samples, which a game's songs usually share.
    pub bank: Arc<Bank>,
    /// What could not be read, and plays as silence. The bank has its own.
    pub warnings: Vec<String>,
    /// Where pattern offsets count from.
    pub(crate) pattern_base: Address,
    /// GAX 2: the songs for which the driver keeps memory, so that they can play as jingles.
    pub(crate) jingles: Vec<Address>,
    /// GAX 3: the channels kept for jingles.
    pub(crate) jingle_channels: u32,
}

/// One entry of a channel's order list.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub struct Order {
    /// The pattern's offset in the song's pattern data, which is its only name.
    pub pattern: u16,
    /// In semitones. It also bends a note held over from the order before.
    pub transpose: i8,
}

/// A feedback echo with up to three taps.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub struct Reverb {
    /// Channels below this number pass through it.
    pub wet_channels: u32,
    /// The taps end at the first later one without a delay. The driver takes the third's gain as 1.
    pub taps: [Tap; 3],
    /// The length of the delay line, in milliseconds.
    pub(crate) memory_ms: u32,
    /// Its length when the game allows jingles and the song keeps room for them.
    pub(crate) jingle_memory_ms: u32,
}

/// One echo of a [`Reverb`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Tap {
    /// How late it comes.
    pub delay_ms: u32,
    /// 16 is unity.
    pub gain: u32,
}

impl Reverb {
    /// The longest delay line. A GBA's whole memory holds less at the usual rates.
    pub(crate) const MAX_MEMORY_MS: u32 = 10_000;

    pub(crate) fn longest_delay_ms(&self) -> u32 {
        self.taps.iter().map(|tap| tap.delay_ms).max().unwrap_or(0)
    }
}

impl Song {
    pub(crate) const MAX_CHANNELS: usize = 32;
    pub(crate) const MAX_ROWS: u16 = 511;
    pub(crate) const MAX_ORDERS: u16 = 255;
    /// The rate of data that names none, as in GAX 1.99, where it is in the game's code.
    pub(crate) const DEFAULT_RATE: u16 = 15769;

    /// The song that a driver plays when a game names none, so that effects can play alone.
    pub(crate) fn silent(driver: Driver) -> Self {
        let bank = Bank {
            layout: driver.layout(),
            instrument_table: Address(0),
            sample_table: Address(0),
            instruments: Vec::new(),
            samples: Vec::new(),
            speech: Vec::new(),
            warnings: Vec::new(),
            image: Image::new(Address::CARTRIDGE, Vec::new()),
        };
        Self::blank(Address(0), driver, Arc::new(bank))
    }

    /// Whether this is [`Self::silent`].
    pub(crate) fn is_silence(&self) -> bool {
        self.address == Address(0)
    }

    /// One empty row on one channel, with the settings that hold where a header has none.
    pub(super) fn blank(address: Address, driver: Driver, bank: Arc<Bank>) -> Self {
        Self {
            address,
            driver,
            title: String::new(),
            artist: String::new(),
            rows: 1,
            channels: vec![vec![Order::default()]],
            loop_order: 0,
            volume: 256,
            rate: Self::DEFAULT_RATE,
            fx_rate: 0,
            fx_voices: 1,
            half_rate_fx: false,
            has_other_mixer: false,
            reverb: Reverb::default(),
            bank,
            warnings: Vec::new(),
            pattern_base: Address(0),
            jingles: Vec::new(),
            jingle_channels: 0,
        }
    }

    /// The length of the order lists.
    pub fn order_count(&self) -> usize {
        self.channels.first().map_or(0, Vec::len)
    }

    /// The rate at which the driver mixes the song unless a game asks for another.
    pub fn mix_rate(&self) -> MixRate {
        MixRate::for_request(self.rate.into(), &self.driver)
    }

    /// Whether the reverb runs. GAX 2 goes by the first delay, and GAX 3 by the wet channels.
    pub fn has_reverb(&self) -> bool {
        match self.driver.generation() {
            Generation::Gax2 => self.reverb.taps[0].delay_ms != 0,
            Generation::Gax3 => self.reverb.wet_channels != 0,
        }
    }

    /// The rows of the pattern that an [`Order`] names. Any that lie outside the image are empty.
    pub fn pattern(&self, pattern: u16) -> impl Iterator<Item = Row> {
        let data = self.pattern_data();
        let mut reader = PatternReader::open(data, pattern);
        (0..self.rows).map(move |_| reader.next_row(data))
    }

    pub(crate) fn pattern_data(&self) -> &[u8] {
        self.bank.image.tail(self.pattern_base)
    }

    /// The first byte after the last pattern that an order names.
    pub(crate) fn patterns_end(&self) -> Address {
        let data = self.pattern_data();
        let last = self.channels.iter().flatten().map(|order| order.pattern).max().unwrap_or(0);
        let mut reader = PatternReader::open(data, last);
        for _ in 0..self.rows {
            reader.next_row(data);
        }
        self.pattern_base + reader.offset() as u32
    }
}
