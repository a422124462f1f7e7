//! Reading each layout into the model.

mod bank;
pub(super) mod gax2;
pub(super) mod gax3;
mod instrument;
mod misfit;
mod title;

use std::collections::HashMap;
use std::sync::Arc;

pub(super) use self::bank::END_OF_TABLE;
use self::misfit::Misfits;
pub(super) use self::misfit::{Misfit, Recognised};
use super::{Bank, Driver, FxBank, Layout, Order, Reverb, Song, driver};
use crate::error::{Error, Result};
use crate::image::{Address, Image, Record};

/// The count of channels with which a patch marks the header of a song that it has replaced.
pub(super) const RETIRED: u16 = 0xFFFF;
/// The most memory that one game's decoded banks may take. Real ones take under a megabyte.
const MAX_BANK_MEMORY: usize = 64 << 20;

/// Reads songs and effect banks at known addresses, and lets those with the same tables share a bank.
///
/// It checks only what playing needs, so it also reads what a trimmed GSF set has left.
pub(crate) struct Reader<'a> {
    image: &'a Image,
    chosen: Option<&'a Driver>,
    banners: Vec<(Address, Driver)>,
    banks: HashMap<Tables, Arc<Bank>>,
    /// What the banks take so far. A game of several images carries it from one to the next.
    pub(crate) bank_memory: usize,
}

/// What a header says of its bank.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
struct Tables {
    instruments: Address,
    samples: Address,
    /// Known from the header in GAX 2. In GAX 3 only the tables tell.
    layout: Option<Layout>,
}

/// What is known of an effect bank before its tables are read.
struct FxHeader {
    address: Address,
    tables: Tables,
    is_late_gax2: bool,
}

/// What is known of a song before its order lists and tables are read.
struct SongHeader<'a> {
    shape: Shape,
    pattern_base: Address,
    order_lists: &'a [Address],
    tables: Tables,
    /// Whether it has the 32 bytes of 2.3 to 2.35.
    is_late_gax2: bool,
}

/// The four numbers with which every song header starts.
#[derive(Debug, Clone, Copy)]
struct Shape {
    channels: usize,
    rows: u16,
    orders: u16,
    loop_order: u16,
}

impl Shape {
    fn of<const N: usize>(header: Record<'_, N>) -> Self {
        let [channels, rows, orders, loop_order] = [0, 2, 4, 6].map(|offset| header.u16(offset));
        Self { channels: channels.into(), rows, orders, loop_order }
    }

    fn is_playable(self) -> bool {
        (1..=Song::MAX_CHANNELS).contains(&self.channels)
            && (1..=Song::MAX_ROWS).contains(&self.rows)
            && (1..=Song::MAX_ORDERS).contains(&self.orders)
    }

    fn check(self, misfits: &mut Misfits) {
        misfits.require(self.is_playable(), Misfit::Shape);
        misfits.require(self.loop_order < self.orders.max(1), Misfit::LoopOrder);
    }
}

impl<'a> Reader<'a> {
    /// `chosen` overrides the image's banners for the data that it can play.
    pub(crate) fn new(image: &'a Image, chosen: Option<&'a Driver>) -> Self {
        Self {
            image,
            chosen,
            banners: driver::banners(image),
            banks: HashMap::new(),
            bank_memory: 0,
        }
    }

    pub(crate) fn banners(&self) -> impl Iterator<Item = &Driver> {
        self.banners.iter().map(|(_, driver)| driver)
    }

    /// The song at the address that a game would give the driver.
    pub(crate) fn song(&mut self, address: Address) -> Result<Song> {
        let start = self.image.read_record::<4>(address, "a song")?;
        // Where a GAX 3 header has its row count, a GAX 2 record has the top of a small number.
        let song =
            if start.u16(2) == 0 { gax2::song(self, address) } else { gax3::song(self, address) };
        let mut song =
            song.ok_or_else(|| Error::malformed("there is no GAX song here").at(address))??;
        if song.has_reverb() && song.reverb.memory_ms > Reverb::MAX_MEMORY_MS {
            let limit = Reverb::MAX_MEMORY_MS / 1000;
            song.warnings.push(format!("its reverb memory is cut to the limit of {limit} seconds"));
        }
        Ok(song)
    }

    /// The effect bank at the address that a game would give the driver, or at a GAX 2 effect node.
    pub(crate) fn fx_bank(&mut self, address: Address) -> Result<FxBank> {
        let found = gax3::fx_tables(self.image, address)
            .map(|tables| FxHeader { address, tables, is_late_gax2: false })
            .or_else(|| gax2::fx_tables(self.image, address))
            .ok_or_else(|| Error::malformed("there is no GAX effect bank here").at(address))?;
        let bank = self.bank(found.tables)?;
        let driver = self.driver(found.address, bank.layout, found.is_late_gax2);
        Ok(FxBank { address: found.address, driver, bank })
    }

    /// The part of a song that all layouts share.
    fn song_body(&mut self, address: Address, header: SongHeader<'_>) -> Result<Song> {
        let SongHeader { shape, pattern_base, order_lists, tables, is_late_gax2 } = header;
        let channels = order_lists
            .iter()
            .map(|&list| self.order_list(list, shape.orders))
            .collect::<Result<_>>()
            .map_err(|error| error.during(format_args!("the song at {address} is damaged")))?;
        let bank = self.bank(tables)?;
        let mut song = Song {
            rows: shape.rows,
            loop_order: shape.loop_order,
            channels,
            pattern_base,
            ..Song::blank(address, self.driver(address, bank.layout, is_late_gax2), bank)
        };
        if shape.loop_order >= shape.orders {
            song.loop_order = 0;
            song.warnings.push(format!(
                "its loop order {} lies past its {} orders, so it starts over from the first",
                shape.loop_order, shape.orders
            ));
        }
        let patterns_end = song.patterns_end();
        if self.image.get(patterns_end, 0).is_none() {
            song.warnings.push("some patterns lie outside the data and play as empty".into());
        }
        if let Some(&first_list) = order_lists.iter().min() {
            (song.title, song.artist) = title::read(self.image, patterns_end, first_list);
        }
        Ok(song)
    }

    fn order_list(&self, address: Address, orders: u16) -> Result<Vec<Order>> {
        let bytes = self.image.read(address, usize::from(orders) * 4, "an order list")?;
        let entries = bytes.as_chunks::<4>().0.iter().map(Record);
        Ok(entries
            .map(|entry| Order { pattern: entry.u16(0), transpose: entry.u8(2) as i8 })
            .collect())
    }

    fn bank(&mut self, tables: Tables) -> Result<Arc<Bank>> {
        if let Some(bank) = self.banks.get(&tables) {
            return Ok(Arc::clone(bank));
        }
        let bank = Arc::new(bank::read(self.image, tables));
        self.bank_memory += bank::memory(&bank);
        if self.bank_memory > MAX_BANK_MEMORY {
            let limit = MAX_BANK_MEMORY >> 20;
            return Err(Error::limit(format!("over the limit of {limit} MiB of instruments")));
        }
        self.banks.insert(tables, Arc::clone(&bank));
        Ok(bank)
    }

    /// The user's choice, or else the nearest banner that fits, in case the cartridge holds two games.
    fn driver(&self, address: Address, layout: Layout, is_late_gax2: bool) -> Driver {
        let plays_it = |driver: &&Driver| driver.generation() == layout.generation();
        let nearest = || {
            let fitting = self.banners.iter().filter(|(_, driver)| plays_it(&driver));
            fitting.min_by_key(|(at, driver)| (driver.layout() != layout, at.0.abs_diff(address.0)))
        };
        let named = self.chosen.filter(plays_it).or_else(|| nearest().map(|(_, driver)| driver));
        match named {
            Some(driver) => driver.clone(),
            None if is_late_gax2 => Driver::last_of_gax2(),
            None => layout.usual_driver(),
        }
    }
}
