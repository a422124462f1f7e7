//! The game's ARM code: reading it, and running the sound driver in it.
//!
//! Each ROM and GSF carries the very driver that its music was made for. A [`Cartridge`] finds
//! that driver and what the game passes to it, and starts it as a [`Console`].

mod block;
mod boot;
pub(crate) mod code;
mod console;
mod entry_points;
mod host;
pub(crate) mod locate;
mod machine;
mod memory;
pub(crate) mod probe;
pub(crate) mod rip;
mod sound;
pub(crate) mod spans;
mod starts;
mod stub;
pub(crate) mod verify;

use std::fmt;
use std::sync::{Arc, OnceLock};

pub use block::StartUp;
pub use console::Console;
pub use entry_points::EntryPoints;
pub(crate) use entry_points::Routine;
pub(crate) use spans::Spans;

use self::block::{Block, Field};
use self::boot::Boot;
use self::console::{Caller, Started};
use self::locate::Linked;
use self::machine::{Machine, Overlay};
use self::starts::Starts;
use crate::cue::Cue;
use crate::engine::{Engine, Setup};
use crate::error::{Error, Result};
use crate::gax::{Driver, Generation, MixRate, Song};
use crate::image::{Address, Image};

/// How many bytes of a song or a bank are compared, to tell that it comes from this image.
const COMPARED_LEN: usize = 24;

/// An image, with the way in which its driver is started. Clones share everything.
#[derive(Clone)]
pub struct Cartridge(Arc<Shared>);

struct Shared {
    image: Image,
    overlay: Overlay,
    /// What a profile says.
    named: EntryPoints,
    /// A GSF starts the driver by itself.
    boot: Option<Boot>,
    /// These are looked for only once something needs them.
    drivers: OnceLock<Vec<(Linked, OnceLock<Starts>)>>,
}

impl fmt::Debug for Cartridge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Cartridge({:?})", self.0.image)
    }
}

/// The version that a setup is for, and the address of its song or else of its bank.
fn subject(setup: &Setup) -> Result<(&Driver, Address)> {
    match (&setup.song, &setup.fx_bank) {
        (Some(song), _) => Ok((&song.driver, song.address)),
        (None, Some(bank)) => Ok((&bank.driver, bank.address)),
        (None, None) => Err(Error::request("there is neither a song nor an effect bank to play")),
    }
}

impl Cartridge {
    /// Any image, with or without code. `named` entry points win over those that are found.
    pub fn of_rom(image: &Image, named: &EntryPoints) -> Self {
        Self::new(image, Overlay::default(), named.clone(), None)
    }

    /// Runs a GSF from `entry` up to the start of its driver. `patch` is the minigsf's bytes, which
    /// lie over the image from `patch_offset` on.
    ///
    /// # Errors
    /// If the code cannot be run, or starts no GAX song.
    pub fn of_gsf(
        image: &Image,
        entry: Address,
        patch_offset: usize,
        patch: &[u8],
    ) -> Result<Self> {
        let overlay = Overlay::new(image, patch_offset, patch);
        let boot = Boot::run(image, &overlay, entry)?;
        Ok(Self::new(image, overlay, EntryPoints::default(), Some(boot)))
    }

    fn new(image: &Image, overlay: Overlay, named: EntryPoints, boot: Option<Boot>) -> Self {
        let image = image.clone();
        Self(Arc::new(Shared { image, overlay, named, boot, drivers: OnceLock::new() }))
    }

    pub(crate) fn image(&self) -> &Image {
        &self.0.image
    }

    fn drivers(&self) -> &[(Linked, OnceLock<Starts>)] {
        self.0.drivers.get_or_init(|| {
            if ![Address::CARTRIDGE, Address::MULTIBOOT].contains(&self.image().base()) {
                return Vec::new();
            }
            let found = locate::drivers(self.image(), &self.0.named);
            found.into_iter().map(|linked| (linked, OnceLock::new())).collect()
        })
    }

    /// The copy of the driver for the data at `data`. A game's code comes before its data.
    fn driver_for(
        &self,
        generation: Option<Generation>,
        data: Address,
    ) -> Option<&(Linked, OnceLock<Starts>)> {
        let can_play = |linked: &Linked| match (linked.generation, generation) {
            (Some(own), Some(wanted)) => own == wanted,
            _ => true,
        };
        self.drivers().iter().filter(|(linked, _)| can_play(linked)).min_by_key(|(linked, _)| {
            let code = linked.entry_points.get(Routine::Init).unwrap_or_default();
            (!linked.is_in_place, code > data, code.0.abs_diff(data.0))
        })
    }

    pub(crate) fn linked(&self, setup: &Setup) -> Result<&Linked> {
        let (driver, data) = subject(setup)?;
        let absent = || Error::unsupported(format!("there is no code of GAX {driver} to run here"));
        let (linked, _) = self.driver_for(Some(driver.generation()), data).ok_or_else(absent)?;
        Ok(linked)
    }

    /// Whether there is a driver to run for data of this version's generation.
    pub fn has_driver(&self, driver: &Driver) -> bool {
        let is_whole = |(linked, _): &(Linked, _)| {
            Routine::ESSENTIAL.iter().all(|&routine| linked.entry_points.get(routine).is_some())
        };
        let end = Address(u32::MAX);
        self.0.boot.is_some()
            || self.driver_for(Some(driver.generation()), end).is_some_and(is_whole)
    }

    /// What the game's code is sure to pass to the driver for `song`, or for effects alone. For a
    /// GSF it is what the file passes, with the song that it chooses.
    pub fn start_up(&self, song: Option<&Song>) -> StartUp {
        if let Some(boot) = &self.0.boot {
            return StartUp::from_fields(|field| boot.block.get(field));
        }
        let generation = song.map(|song| song.driver.generation());
        let address = song.map(|song| song.address);
        let Some((linked, starts)) = self.driver_for(generation, address.unwrap_or_default())
        else {
            return StartUp::default();
        };
        let read = || match linked.fresh_block(self.image(), &self.0.overlay) {
            Ok(fresh) => Starts::read(self.image(), &linked.entry_points, &fresh),
            Err(_) => Starts::default(),
        };
        starts.get_or_init(read).for_song(address)
    }

    /// Starts the driver. The song and the bank must be this image's own.
    ///
    /// # Errors
    /// If there is no driver to run, or it refuses the setup, hangs or crashes.
    pub fn start(&self, setup: &Setup) -> Result<Console> {
        if let Some(boot) = &self.0.boot {
            return self.start_gsf(boot, setup);
        }
        let linked = self.linked(setup)?;
        let ram = linked.free_ram(self.image(), host::EXTERNAL);
        let mut block = self.block_for(linked, setup)?;
        block.lend(ram.clone());
        Console::new(self, setup, self.start_rom(self.machine(), linked, block, ram.start)?)
    }

    /// The first `frames` of a cue: its effects' stream if they have one, and else the only one.
    ///
    /// # Errors
    /// As [`Self::start`] and [`Console::call`].
    pub fn record(&self, cue: &Cue, frames: u64) -> Result<(MixRate, Vec<i8>)> {
        let mut console = self.start(&cue.setup)?;
        let mut samples = Vec::new();
        for frame in 0..frames {
            for event in cue.events.iter().filter(|event| event.frame == frame) {
                console.call(&event.call)?;
            }
            let mixed = console.next_frame()?;
            samples.extend_from_slice(mixed.effects.unwrap_or(mixed.music));
        }
        let (music, effects) = console.rates();
        Ok((effects.unwrap_or(music), samples))
    }

    fn machine(&self) -> Machine {
        Machine::new(self.image(), &self.0.overlay, self.image().base())
    }

    fn start_rom(
        &self,
        mut machine: Machine,
        linked: &Linked,
        block: Block,
        block_address: u32,
    ) -> Result<Started> {
        let entry_points = linked.entry_points.clone();
        host::init(&mut machine, &entry_points, &block, block_address)?;
        Ok(Started { machine, entry_points, caller: Caller::Gaxdeck, block, block_address })
    }

    /// The GSF's code runs as in any player, but the driver finds `setup` in its block.
    fn start_gsf(&self, boot: &Boot, setup: &Setup) -> Result<Console> {
        let mut machine = boot.replay(self.image(), &self.0.overlay)?;
        let mut block = boot.block;
        self.fill(&mut block, setup)?;
        let block_address = boot.block_address.0;
        machine.bus.write_bytes(block_address, block.own_bytes());
        let entry_points = self.linked(setup).map(|it| it.entry_points.clone()).unwrap_or_default();
        let caller = Caller::UnknownProgram;
        let started = Started { machine, entry_points, caller, block, block_address };
        let Some(play) = started.entry_points.get(Routine::Play) else {
            return Console::new(self, setup, started);
        };
        // The program may use another copy of the driver than the one that was found.
        let watched = Started { caller: Caller::Program { play }, ..started.clone() };
        Console::new(self, setup, watched)
            .or_else(|error| Console::new(self, setup, started).map_err(|_| error))
    }

    /// The block for `setup`, still without work memory.
    fn block_for(&self, linked: &Linked, setup: &Setup) -> Result<Block> {
        let mut block = linked.fresh_block(self.image(), &self.0.overlay)?;
        self.fill(&mut block, setup)?;
        Ok(block)
    }

    fn fill(&self, block: &mut Block, setup: &Setup) -> Result<()> {
        let mut params = setup.params.clone();
        if let Some(bank) = &setup.fx_bank {
            if bank.is_of_instruments() {
                return Err(Error::unsupported(
                    "the driver cannot play an instrument as an effect",
                ));
            }
            self.check_holds(&bank.bank.image, bank.address)?;
            block.set(Field::FxBank, bank.address.0);
        }
        if let Some(song) = &setup.song {
            self.check_holds(&song.bank.image, song.address)?;
            block.set(Field::Song, song.address.0);
        } else {
            // The driver then takes its own silent song, whose settings differ from build to build.
            let rate = Engine::new(setup)?.rate().nominal();
            params.mixing_rate = Some(rate);
            params.fx_mixing_rate = Some(rate);
            params.fx_channels.get_or_insert(1);
            block.set(Field::Song, 0);
        }
        block.set_params(&params);
        Ok(())
    }

    fn check_holds(&self, source: &Image, address: Address) -> Result<()> {
        let start_in = |image| Image::tail(image, address).iter().take(COMPARED_LEN);
        if !self.image().contains(address) || !start_in(self.image()).eq(start_in(source)) {
            return Err(Error::unsupported(
                "the cartridge's driver cannot play another file's data",
            ));
        }
        Ok(())
    }
}
