//! The script machine: VMs in two lists, run once a frame.

mod arguments;
mod changes;
mod creation;
mod easing;
mod execute;
pub(super) mod geometry;
mod interpolator;
mod lists;
mod random;
mod run;
mod timer;
pub(super) mod vm;
mod warnings;

use serde::Deserialize;

use self::lists::Population;
use self::random::Random;
use self::run::Context;
use self::vm::{Slot, Vm};
pub(super) use self::warnings::{Topic, Warnings};
use super::file::AnmFile;
use super::flags::Life;
use super::limits::{MAX_FRAME_INSTRUCTIONS, MAX_WINDOW_SCALE};
use crate::error::{Error, Result};

/// What a [`Machine`] is started with.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The first state of the animation generator, which most random numbers come from.
    pub seed: u16,
    /// The first state of the replay generator.
    pub seed_replay: u16,
    /// The size of the game's window over 640×480. The game offers 1, 1.5 and 2.
    pub window_scale: f32,
    /// Step over an unknown opcode with a warning, as the game silently does, instead of failing.
    pub skip_unknown: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { seed: 0, seed_replay: 0, window_scale: 1.0, skip_unknown: false }
    }
}

/// One of the two lists of VMs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum List {
    /// Runs first in each frame, and while the game is paused.
    Ui,
    /// Stands still while the game is paused.
    #[default]
    World,
}

/// Something that the game does to its VMs, which are numbered from 0 as their creation begins.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Event {
    /// Creates a VM, runs it once and puts it at the back of a list.
    Spawn {
        /// The script's index.
        script: u32,
        /// The list that it joins.
        #[serde(default)]
        list: List,
        /// The position of the game object that owns it.
        #[serde(default)]
        owner: [f32; 3],
    },
    /// Sends a VM to a label on its next run.
    Interrupt {
        /// The VM's number.
        vm: u64,
        /// The number of an `interruptLabel`. Zero takes back an interrupt.
        label: i32,
    },
    /// Interrupts a VM and its direct children.
    InterruptTree {
        /// The VM's number.
        vm: u64,
        /// As for [`Self::Interrupt`].
        label: i32,
    },
    /// Marks a VM and its descendants for deletion.
    Delete {
        /// The VM's number.
        vm: u64,
    },
    /// Sets the speed of time.
    Speed {
        /// Normally 1.
        value: f32,
    },
    /// Stops or resumes the world list.
    Pause {
        /// True to stop it.
        value: bool,
    },
}

/// Runs the scripts of one file.
///
/// A VM that fails is deleted with its descendants, and the machine stays usable.
#[derive(Debug)]
pub struct Machine<'a> {
    pub(super) file: &'a AnmFile,
    pub(super) settings: Settings,
    pub(super) vms: Population,
    pub(super) warnings: Warnings,
    /// Indexed by [`super::variables::Generator`].
    pub(super) generators: [Random; 2],
    /// What each script's VMs start as. A script that fails here fails only those who use it.
    templates: Vec<Result<Vm>>,
    speed: f32,
    paused: bool,
    instructions_left: u32,
}

impl<'a> Machine<'a> {
    /// Loads a version 8 file, which runs the instructions of each script that have a negative time.
    pub fn new(file: &'a AnmFile, settings: Settings) -> Result<Self> {
        if file.entries.iter().any(|entry| entry.header.version != 8) {
            let message = "the scripts of version 7 can be listed, but only those of version 8 run";
            return Err(file.blame(Error::unsupported(message)));
        }
        let scale = settings.window_scale;
        if !(scale > 0.0 && scale <= MAX_WINDOW_SCALE) {
            return Err(Error::request(format!(
                "the window scale is {scale}, but must be above 0 and at most {MAX_WINDOW_SCALE}"
            )));
        }
        let mut machine = Self {
            file,
            settings,
            vms: Population::default(),
            warnings: Warnings::default(),
            generators: [settings.seed, settings.seed_replay].map(Random),
            templates: Vec::new(),
            speed: 1.0,
            paused: false,
            instructions_left: MAX_FRAME_INSTRUCTIONS,
        };
        machine.templates = (0..file.scripts.len()).map(|index| machine.template(index)).collect();
        machine.instructions_left = MAX_FRAME_INSTRUCTIONS;
        Ok(machine)
    }

    /// Carries out an event. One for a VM that has gone does nothing.
    pub fn apply(&mut self, event: Event) -> Result<()> {
        match event {
            Event::Spawn { script, list, owner } => {
                self.spawn(script, list, owner).map_err(|error| self.file.blame(error))?;
            }
            Event::Interrupt { vm, label } | Event::InterruptTree { vm, label } => {
                let Some(slot) = self.addressee(vm) else { return Ok(()) };
                self.vms[slot].pending = label;
                if matches!(event, Event::InterruptTree { .. }) {
                    for child in self.vms[slot].children.clone() {
                        self.vms[child].pending = label;
                    }
                }
            }
            Event::Delete { vm } => {
                let Some(slot) = self.addressee(vm) else { return Ok(()) };
                self.vms.doom(slot, Life::Marked);
            }
            Event::Speed { value } if value.is_finite() => self.speed = value,
            Event::Speed { value } => {
                return Err(Error::request(format!("the speed must be finite, but is {value}")));
            }
            Event::Pause { value } => self.paused = value,
        }
        Ok(())
    }

    fn addressee(&mut self, number: u64) -> Option<Slot> {
        if number >= self.vms.created() {
            let message = || format!("an event is for VM {number}, which has not been created");
            self.warnings.once(Topic::NoSuchVm, message);
        }
        self.vms.find(number)
    }

    /// Runs one frame: the UI list, then the world list unless it is paused.
    ///
    /// If VMs fail, the others still run, and the first failure is returned.
    pub fn step(&mut self) -> Result<()> {
        let ui = self.pass(List::Ui);
        let world = if self.paused { Ok(()) } else { self.pass(List::World) };
        self.instructions_left = MAX_FRAME_INSTRUCTIONS;
        ui.and(world).map_err(|error| self.file.blame(error))
    }

    fn pass(&mut self, list: List) -> Result<()> {
        let mut outcome = Ok(());
        let mut cursor = self.vms.first(list);
        while let Some(position) = cursor {
            // The successor is noted first, so what the last VM appends waits for the next frame.
            cursor = self.vms.after(list, position);
            let slot = self.vms.at(list, position);
            let survives = match self.vms[slot].flags.life() {
                Life::Dead => continue,
                Life::Marked => false,
                Life::Alive => match self.run(slot, Context::at(self.speed)) {
                    Ok(survives) => survives,
                    Err(error) => {
                        outcome = outcome.and(Err(error));
                        false
                    }
                },
            };
            if survives {
                self.vms[slot].queue();
            } else {
                self.vms.doom(slot, Life::Dead);
            }
        }
        self.vms.sweep();
        outcome
    }

    /// The numbers of the VMs in the UI list and then of those in the world list, in list order.
    pub fn vms(&self) -> impl Iterator<Item = u64> {
        self.vms.slots().map(|slot| self.vms[slot].number)
    }

    /// What has been left out or approximated so far: one line for each kind of thing.
    pub fn warnings(&self) -> &[String] {
        self.warnings.lines()
    }
}
