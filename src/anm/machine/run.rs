//! One run of one VM: its interrupt, its due instructions, and then its motion.

use super::Machine;
use super::execute::Flow;
use super::timer::Timer;
use super::vm::{Slot, Vm};
use crate::anm::file::script::{Instruction, Script};
use crate::anm::flags::Flag;
use crate::anm::limits::{MAX_FRAME_INSTRUCTIONS, MAX_RUN_INSTRUCTIONS};
use crate::error::{Error, Result};

/// What a run passes on to the first runs of the VMs that it creates.
#[derive(Debug, Clone, Copy)]
pub(super) struct Context {
    pub(super) speed: f32,
    /// How many runs are waiting for this one.
    pub(super) nesting: u32,
    pub(super) is_template: bool,
}

impl Context {
    #[inline]
    pub(super) fn at(speed: f32) -> Self {
        Self { speed, nesting: 0, is_template: false }
    }
}

/// An instruction being executed by a VM.
pub(super) struct Step<'m, 'a> {
    pub(super) machine: &'m mut Machine<'a>,
    pub(super) slot: Slot,
    pub(super) context: Context,
    pub(super) script: &'a Script,
    pub(super) instruction: &'a Instruction,
}

impl Step<'_, '_> {
    pub(super) fn vm(&mut self) -> &mut Vm {
        &mut self.machine.vms[self.slot]
    }

    /// Names the script and the offset in an error.
    pub(super) fn fault(&self, error: Error) -> Error {
        error.during(self.instruction.place(self.machine.vms[self.slot].script))
    }

    /// Counts the instruction, which is this run's `count`th, against the limits.
    fn charge(&mut self, count: u32) -> Result<()> {
        let message = if count > MAX_RUN_INSTRUCTIONS {
            format!(
                "the script never yields: over the limit of {MAX_RUN_INSTRUCTIONS} instructions \
                 in one run"
            )
        } else if self.machine.instructions_left == 0 {
            format!("over the limit of {MAX_FRAME_INSTRUCTIONS} instructions in one frame")
        } else {
            self.machine.instructions_left -= 1;
            return Ok(());
        };
        Err(self.fault(Error::limit(message)))
    }
}

/// Why a run executes no more instructions.
#[derive(Debug, Clone, Copy)]
pub(super) enum Halt {
    NotDue,
    /// Time stands still.
    Stopped,
    Frozen,
    Deleted,
}

impl Machine<'_> {
    /// Returns whether the VM wants to live on.
    pub(super) fn run(&mut self, slot: Slot, mut context: Context) -> Result<bool> {
        let vm = &mut self.vms[slot];
        let Some(mut pc) = vm.pc else { return Ok(true) };
        let script = &self.file.scripts[vm.script];
        if vm.flags.has(Flag::SLOWDOWN_IMMUNE) {
            context.speed = 1.0;
        }
        let halt = if vm.pending != 0 && !vm.take_interrupt(script, &mut pc) {
            Halt::Stopped
        } else {
            self.execute_due(slot, pc, context)?
        };
        let vm = &mut self.vms[slot];
        match halt {
            Halt::NotDue => {}
            Halt::Stopped => vm.time.back(context.speed),
            Halt::Frozen | Halt::Deleted => {
                vm.pc = None;
                return Ok(matches!(halt, Halt::Frozen));
            }
        }
        self.evolve(slot, context.speed);
        Ok(true)
    }

    fn execute_due(&mut self, slot: Slot, mut pc: usize, context: Context) -> Result<Halt> {
        let script = &self.file.scripts[self.vms[slot].script];
        let mut count = 0;
        let halt = loop {
            let instruction = &script.instructions[pc];
            if i32::from(instruction.time) > self.vms[slot].time.whole {
                break Halt::NotDue;
            }
            let mut step = Step { machine: self, slot, context, script, instruction };
            count += 1;
            step.charge(count)?;
            match step.execute()? {
                // The end marker always halts, so there is a next instruction.
                Flow::Next => pc += 1,
                Flow::Jump(target) => pc = target,
                Flow::Halt(halt) => break halt,
            }
        };
        self.vms[slot].pc = Some(pc);
        Ok(halt)
    }

    fn evolve(&mut self, slot: Slot, speed: f32) {
        let flags = self.vms[slot].flags;
        if flags.has(Flag::HAS_VELOCITY) {
            self.vms[slot].apply_velocities(speed);
        }
        if flags.has(Flag::UV_FROM_QUAD) {
            self.take_uv_from_quad(slot);
        }
        let vm = &mut self.vms[slot];
        vm.step_interpolators(speed);
        vm.time.tick(speed);
    }
}

impl Vm {
    /// Returns whether the script has a label for the pending interrupt.
    fn take_interrupt(&mut self, script: &Script, pc: &mut usize) -> bool {
        self.flags.clear(Flag::STOPPED);
        let Some(label) = script.label(std::mem::take(&mut self.pending)) else { return false };
        self.return_pc = *pc;
        self.return_time = self.time.whole;
        self.time = Timer::at(script.instructions[label].time.into());
        self.flags.raise(Flag::VISIBLE);
        *pc = label + 1;
        true
    }
}
