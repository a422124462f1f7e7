//! How VMs come to be: templates, and copies of them made by the host or by a script.

use super::lists::Population;
use super::run::Context;
use super::timer::Timer;
use super::vm::{Slot, Vm};
use super::{List, Machine};
use crate::anm::action::{Kinship, Place};
use crate::anm::flags::{Flag, Life};
use crate::anm::limits::MAX_NESTING;
use crate::error::{Error, Result};

impl Machine<'_> {
    /// Runs a fresh VM at time -1. Every VM of the script starts as a copy of the result.
    pub(super) fn template(&mut self, script: usize) -> Result<Vm> {
        let slot = self.vms.add(Vm { time: Timer::at(-1), ..Vm::new(script) })?;
        let outcome = self.run(slot, Context { is_template: true, ..Context::at(1.0) });
        let template = Vm { time: Timer::at(0), ..self.vms[slot].clone() };
        self.vms = Population::default();
        outcome.map(|_| template)
    }

    fn copy_of_template(&self, script: i64, list: List) -> Result<Vm> {
        self.file.script(script)?;
        self.templates[script as usize].clone().map(|template| Vm { list, ..template })
    }

    /// Creation by the host.
    pub(super) fn spawn(&mut self, script: u32, list: List, owner: [f32; 3]) -> Result<()> {
        let mut vm = self.copy_of_template(script.into(), list)?;
        vm.owner = owner;
        vm.rot[2] = 0.0;
        vm.flags.raise(Flag::RAND_MODE);
        let slot = self.vms.add(vm)?;
        let outcome = self.start(slot, false, Context::at(self.speed));
        if list == List::Ui {
            self.vms[slot].flags.clear(Flag::PAUSE_CLASS);
        }
        self.vms.sweep();
        outcome
    }

    /// Creation by a script, up to the first run. Returns whether it goes to the front of its list.
    pub(super) fn conceive(
        &mut self,
        creator: Slot,
        script: i32,
        (kinship, place): (Kinship, Place),
        context: Context,
    ) -> Result<(Slot, bool)> {
        if context.nesting >= MAX_NESTING {
            return Err(Error::limit(format!(
                "scripts spawn without end: over the limit of {MAX_NESTING} nested creations"
            )));
        }
        let (list, at_front) = match place {
            Place::WorldBack => (List::World, false),
            Place::WorldFront => (List::World, true),
            Place::UiBack => (List::Ui, false),
            Place::UiFront => (List::Ui, true),
        };
        let mut vm = self.copy_of_template(script.into(), list)?;
        let maker = &self.vms[creator];
        vm.flags.set(Flag::COLORIZE, maker.flags.get(Flag::COLORIZE));
        match kinship {
            Kinship::Child => (vm.parent, vm.root) = (Some(creator), maker.root.or(Some(creator))),
            Kinship::Unattached => {
                vm.layer = maker.layer;
                vm.owner = maker.owner;
                vm.pos2 = maker.pos;
                vm.rot = maker.rot;
                vm.flags.raise(Flag::RAND_MODE);
            }
        }
        Ok((self.vms.add(vm)?, at_front))
    }

    /// The first run comes before the listing, so the VMs that it appends go before this one.
    pub(super) fn start(&mut self, slot: Slot, at_front: bool, context: Context) -> Result<()> {
        // A script that ends here stays listed, as in the game.
        let outcome = self.run(slot, context);
        self.vms.enlist(slot, at_front);
        if outcome.is_err() {
            self.vms.doom(slot, Life::Dead);
        }
        outcome.map(drop)
    }
}
