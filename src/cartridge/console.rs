//! The cartridge's driver at work: calls go in, and a frame of sound comes out.

use super::Cartridge;
use super::block::{Block, Field};
use super::entry_points::{EntryPoints, Routine};
use super::host::{self, MAX_FRAMES_PER_CALL};
use super::machine::{Fifo, Machine};
use super::spans::Spans;
use crate::engine::{Call, Setup};
use crate::error::{Error, Result};
use crate::gax::{Driver, FRAMES_PER_SECOND, MixRate, Pitch};
use crate::image::Address;
use crate::mixer::Mixed;

/// How long a GSF may wait between starting the driver and playing.
const MAX_FRAMES_BEFORE_SOUND: u64 = 120;
/// What the driver's calls take for any voice, for all voices, and for no note.
const NONE: u32 = u32::MAX;

/// Who calls `GAX_irq` and `GAX_play` in each frame.
#[derive(Debug, Clone, Copy)]
pub(super) enum Caller {
    Gaxdeck,
    /// The GSF's own code. A frame then runs from one call of `GAX_play` to the next, so that
    /// other calls fall between the same frames as in the engine.
    Program {
        play: Address,
    },
    /// The same, where `GAX_play` was not found.
    UnknownProgram,
}

/// A machine on which the driver has been started.
#[derive(Debug, Clone)]
pub(super) struct Started {
    pub(super) machine: Machine,
    pub(super) entry_points: EntryPoints,
    pub(super) caller: Caller,
    pub(super) block: Block,
    pub(super) block_address: u32,
}

impl Started {
    /// Afterwards the DMA is about to read what the frame has mixed.
    pub(super) fn run_frame(&mut self) -> Result<()> {
        match self.caller {
            Caller::Gaxdeck => {
                self.call(Routine::Play, &[])?;
                self.call(Routine::Irq, &[])?;
                Ok(())
            }
            Caller::Program { play } => {
                self.machine.run_one_instruction()?;
                host::run_to(&mut self.machine, &self.entry_points, play, MAX_FRAMES_PER_CALL)
            }
            Caller::UnknownProgram => self.machine.run_frame(),
        }
    }

    fn call(&mut self, routine: Routine, arguments: &[u32]) -> Result<u32> {
        if matches!(self.caller, Caller::UnknownProgram) {
            return Err(Error::unsupported("the GAX_play that this GSF calls was not found"));
        }
        host::call(&mut self.machine, &self.entry_points, routine, arguments)
    }

    /// Changes a parameter that the driver reads in every frame.
    fn set(&mut self, field: Field, value: u32) -> Result<()> {
        let lacking = || Error::unsupported("this version of the driver has no such parameter");
        let (offset, size) = self.block.place(field).ok_or_else(lacking)?;
        let address = self.block_address + offset as u32;
        self.machine.bus.write_bytes(address, &value.to_le_bytes()[..size]);
        Ok(())
    }

    /// Runs up to the first frame that sounds, and gives the samples that each queue gets in it.
    fn wait_for_sound(&mut self) -> Result<[usize; 2]> {
        match self.caller {
            Caller::Gaxdeck => {
                self.call(Routine::Irq, &[])?;
            }
            Caller::Program { play } => {
                host::run_to(&mut self.machine, &self.entry_points, play, MAX_FRAMES_BEFORE_SOUND)?;
            }
            Caller::UnknownProgram => {}
        }
        let mut samples = Vec::new();
        for _ in 0..MAX_FRAMES_BEFORE_SOUND {
            let mut ahead = self.clone();
            ahead.run_frame()?;
            let lens = [Fifo::A, Fifo::B].map(|fifo| {
                ahead.machine.take_sound(fifo, &mut samples);
                samples.len()
            });
            if lens != [0, 0] {
                return Ok(lens);
            }
            *self = ahead;
        }
        Err(Error::unsupported("the driver starts, but never feeds the sound hardware"))
    }
}

/// One of the hardware's queues, and its latest frame.
#[derive(Debug, Clone)]
struct Stream {
    fifo: Fifo,
    rate: MixRate,
    samples: Vec<i8>,
}

impl Stream {
    fn new(fifo: Fifo, len: usize, driver: &Driver) -> Result<Self> {
        let hz = (len as f64 * FRAMES_PER_SECOND) as u32;
        // A nominal rate lies a little to either side of the true one.
        let rate = MixRate::for_request(hz.saturating_sub(100), driver);
        if rate.samples_per_frame() != len {
            return Err(Error::unsupported(format!(
                "the driver plays at {hz} Hz, which is no rate of GAX {driver}"
            )));
        }
        Ok(Self { fifo, rate, samples: vec![0; len] })
    }

    fn take(&mut self, machine: &mut Machine) -> Result<()> {
        machine.take_sound(self.fifo, &mut self.samples);
        let len = self.rate.samples_per_frame();
        if !self.samples.is_empty() && self.samples.len() != len {
            return Err(Error::unsupported("the driver changes its rate while it plays"));
        }
        self.samples.resize(len, 0);
        Ok(())
    }
}

/// A cartridge's own driver, running. Its frames line up with those of an
/// [`Engine`](crate::engine::Engine) that has the same setup. A clone is a saved state.
#[derive(Debug, Clone)]
pub struct Console {
    cartridge: Cartridge,
    setup: Setup,
    started: Started,
    music: Stream,
    effects: Option<Stream>,
    is_paused: bool,
}

impl Console {
    pub(super) fn new(cartridge: &Cartridge, setup: &Setup, mut started: Started) -> Result<Self> {
        let (driver, _) = super::subject(setup)?;
        let (music, effects) = match started.wait_for_sound()? {
            [a, 0] => (Stream::new(Fifo::A, a, driver)?, None),
            [0, b] => (Stream::new(Fifo::B, b, driver)?, None),
            [a, b] => (Stream::new(Fifo::A, a, driver)?, Some(Stream::new(Fifo::B, b, driver)?)),
        };
        let cartridge = cartridge.clone();
        Ok(Self { cartridge, setup: setup.clone(), started, music, effects, is_paused: false })
    }

    /// The rate of the music, and that of the effects if they have a stream of their own.
    pub fn rates(&self) -> (MixRate, Option<MixRate>) {
        (self.music.rate, self.effects.as_ref().map(|stream| stream.rate))
    }

    /// Mixes a frame, and gives the bytes that the sound DMA reads for it.
    ///
    /// # Errors
    /// If the driver hangs, crashes or needs more of a console than there is here.
    pub fn next_frame(&mut self) -> Result<Mixed<'_>> {
        if !self.is_paused {
            self.started.run_frame()?;
        }
        for stream in std::iter::once(&mut self.music).chain(&mut self.effects) {
            if self.is_paused {
                stream.samples.fill(0);
            } else {
                stream.take(&mut self.started.machine)?;
            }
        }
        let effects = self.effects.as_ref().map(|stream| stream.samples.as_slice());
        Ok(Mixed { music: &self.music.samples, effects })
    }

    /// Makes a call, and gives back the driver's return value where there is one.
    ///
    /// # Errors
    /// If this driver lacks the function or it was not found, and as [`Self::next_frame`].
    pub fn call(&mut self, call: &Call) -> Result<Option<i32>> {
        let any = |channel: Option<u32>| channel.unwrap_or(NONE);
        let pitch = |note: Option<Pitch>| note.map_or(NONE, |note| note.0.cast_unsigned());
        let started = &mut self.started;
        let result = match *call {
            Call::Fx { id } => started.call(Routine::Fx, &[id.into()]),
            Call::FxEx { id, channel, priority, note } => {
                let arguments = [id.into(), any(channel), priority.cast_unsigned(), pitch(note)];
                started.call(Routine::FxEx, &arguments)
            }
            Call::FxParams { id, channel, priority, note, volume } => {
                let block = [
                    u32::from(id) | any(channel) << 16,
                    priority.unwrap_or(-1).cast_unsigned(),
                    pitch(note),
                    volume.map_or(NONE, |volume| volume.min(0xFF)),
                ];
                let address = started.machine.push(block.map(u32::to_le_bytes).as_flattened());
                let result = started.call(Routine::FxParams, &[address]);
                started.machine.pop(size_of_val(&block));
                result
            }
            Call::FxStatus { channel } => started.call(Routine::FxStatus, &[channel]),
            _ => return self.change_state(call).map(|()| None),
        };
        Ok(Some(result?.cast_signed()))
    }

    fn change_state(&mut self, call: &Call) -> Result<()> {
        let all = |channel: Option<u32>| channel.unwrap_or(NONE);
        let started = &mut self.started;
        let (routine, arguments) = match *call {
            Call::FxNote { channel, note } => (Routine::FxNote, [channel, note.0.cast_unsigned()]),
            Call::StopFx { channel } => (Routine::StopFx, [all(channel), 0]),
            Call::FxVolume { channel, volume } => (Routine::FxVolume, [all(channel), volume]),
            Call::MusicVolume { channel, volume } => (Routine::MusicVolume, [all(channel), volume]),
            Call::PauseMusic => (Routine::PauseMusic, [0, 0]),
            Call::ResumeMusic => (Routine::ResumeMusic, [0, 0]),
            Call::Jingle { ref song } => {
                self.cartridge.check_holds(&song.bank.image, song.address)?;
                self.is_paused = false;
                (Routine::Jingle, [song.address.0, 0])
            }
            Call::MasterVolume { volume } => return started.set(Field::Volume, volume.min(0xFF)),
            Call::FilterDepth { depth } => return started.set(Field::FilterDepth, depth.min(0xFF)),
            Call::SpeedAdjust { frames } => return started.set(Field::SpeedAdjust, frames as u32),
            // The driver's own pause lets the DMA run off its buffer, which makes a click.
            Call::Pause | Call::Resume => {
                self.is_paused = matches!(call, Call::Pause);
                return Ok(());
            }
            Call::Start { ref song } => {
                let mut setup = Setup { song: song.clone(), ..self.setup.clone() };
                let (music, effects) = self.rates();
                setup.params.mixing_rate = Some(music.nominal());
                setup.params.fx_mixing_rate = Some(effects.unwrap_or(music).nominal());
                *self = self.cartridge.start(&setup)?;
                return Ok(());
            }
            _ => {
                return Err(Error::unsupported(
                    "effects cannot be saved and restored through the cartridge's driver",
                ));
            }
        };
        started.call(routine, &arguments)?;
        Ok(())
    }

    /// What has been read from the cartridge, if it was started so as to note that.
    pub(crate) fn reads(&self) -> Spans {
        let image = self.cartridge.image();
        let offsets = self.started.machine.reads().map(|reads| reads.ranges()).unwrap_or_default();
        let ranges = offsets.iter().map(|it| image.address_of(it.start)..image.address_of(it.end));
        Spans::joined(ranges, 0)
    }
}
