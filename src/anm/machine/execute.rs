//! Executes one instruction.

use std::f32::consts::PI;

use super::Topic;
use super::run::{Context, Halt, Step};
use super::timer::Timer;
use crate::anm::action::{Action, Computation, Kinship, Operator, Place};
use crate::anm::file::script::Word;
use crate::anm::flags::Flag;
use crate::anm::math::{add, polar};
use crate::anm::variables::Generator;
use crate::error::{Error, Remedy, Result};

/// The render mode that draws a fan with random radii, and how many numbers setting it up takes.
const FAN_MODE: u8 = 10;
const FAN_DRAWS: usize = 65;

/// Where a run goes after an instruction.
#[derive(Debug, Clone, Copy)]
pub(super) enum Flow {
    Next,
    Jump(usize),
    Halt(Halt),
}

impl Step<'_, '_> {
    pub(super) fn execute(&mut self) -> Result<Flow> {
        let Some(opcode) = self.instruction.opcode else { return self.unknown() };
        let values = &self.read_arguments(opcode)[..self.instruction.words.len()];
        match opcode.action {
            Action::Nop | Action::InterruptLabel => {}
            Action::Delete => return Ok(self.halt(Halt::Deleted, true)),
            Action::Static => return Ok(self.halt(Halt::Frozen, false)),
            Action::Stop => return Ok(self.halt(Halt::Stopped, false)),
            Action::StopHide => return Ok(self.halt(Halt::Stopped, true)),
            Action::Wait => self.vm().time.rewind(values[0].0 as f32),
            Action::CaseReturn => {
                let vm = self.vm();
                vm.time = Timer::at(vm.return_time);
                return Ok(Flow::Jump(vm.return_pc));
            }
            Action::Jump => return self.jump_if(true, values),
            Action::JumpDec => {
                self.update_int(|count| count.wrapping_sub(1));
                let taken = self.read_int(0) > 0;
                return self.jump_if(taken, &values[1..]);
            }
            Action::JumpIfInt(comparison) => {
                return self.jump_if(comparison.holds(values[0].0, values[1].0), &values[2..]);
            }
            Action::JumpIfFloat(comparison) => {
                let taken = comparison.holds(values[0].float(), values[1].float());
                return self.jump_if(taken, &values[2..]);
            }
            Action::Compute(computation) => self.compute(computation, values)?,
            Action::Change(change) => self.vm().change(change, values),
            Action::Sprite => self.set_sprite(values[0].0)?,
            Action::SpriteRand => {
                let choice = self.random(Generator::Animation).below(values[1].0);
                self.set_sprite(values[0].0.wrapping_add(choice))?;
            }
            Action::RenderMode => self.set_render_mode(values[0].low_byte()),
            Action::UvFromQuad => self.machine.take_uv_from_quad(self.slot),
            Action::Create(kinship, place) => self.create(kinship, place)?,
            Action::Effect => self.warn("effectNew (508) does nothing: its effects are not known"),
            Action::CopyVars => self.copy_variables(),
        }
        Ok(Flow::Next)
    }

    fn unknown(&mut self) -> Result<Flow> {
        let number = self.instruction.number;
        if !self.machine.settings.skip_unknown {
            let error = Error::unsupported(format!("unknown opcode {number}"));
            return Err(self.fault(error.with_remedy(Remedy::SkipUnknown)));
        }
        self.warn(format_args!("stepped over unknown opcode {number}"));
        Ok(Flow::Next)
    }

    fn warn(&mut self, message: impl std::fmt::Display) {
        let place = self.instruction.place(self.vm().script);
        let topic = Topic::Opcode(self.instruction.number);
        self.machine.warnings.once(topic, || format!("{place}: {message}"));
    }

    fn halt(&mut self, halt: Halt, hide: bool) -> Flow {
        let flags = &mut self.vm().flags;
        if hide {
            flags.clear(Flag::VISIBLE);
        }
        if matches!(halt, Halt::Stopped) {
            flags.raise(Flag::STOPPED);
        }
        Flow::Halt(halt)
    }

    /// `destination` is the offset and the time.
    fn jump_if(&mut self, taken: bool, destination: &[Word]) -> Result<Flow> {
        if !taken {
            return Ok(Flow::Next);
        }
        let (Word(offset), Word(time)) = (destination[0], destination[1]);
        self.vm().time = Timer::at(time);
        self.script.index_at(offset).map(Flow::Jump).ok_or_else(|| {
            self.fault(Error::malformed(format!("a jump to {offset}, where no instruction starts")))
        })
    }

    fn compute(&mut self, computation: Computation, values: &[Word]) -> Result<()> {
        let (a, b) = (values[values.len().saturating_sub(2)], values[values.len() - 1]);
        let (x, y) = (a.float(), b.float());
        match computation {
            Computation::IntSet => self.update_int(|_| b.0),
            Computation::FloatSet => self.update_float(0, |_| y),
            Computation::IntUpdate(operator) => {
                // A division by zero fails even where the write would be discarded.
                self.on_ints(operator, 0, b.0)?;
                self.update_int(|old| operator.on_ints(old, b.0).unwrap_or(old));
            }
            Computation::FloatUpdate(operator) => {
                self.update_float(0, |old| operator.on_floats(old, y));
            }
            Computation::IntOf(operator) => {
                let result = self.on_ints(operator, a.0, b.0)?;
                self.update_int(|_| result);
            }
            Computation::FloatOf(operator) => self.update_float(0, |_| operator.on_floats(x, y)),
            Computation::IntRand => {
                let result = self.random(Generator::Animation).below(b.0);
                self.update_int(|_| result);
            }
            Computation::FloatRand => {
                let result = self.random(Generator::Animation).unit() * y;
                self.update_float(0, |_| result);
            }
            Computation::Function(function) => self.update_float(0, |_| function(y)),
            Computation::CirclePos => self.write_point(polar(x, y)),
            Computation::CirclePosRand => {
                let random = self.random(Generator::Animation);
                let radius = random.signed() * (y - x) + x;
                let angle = random.signed() * PI;
                self.write_point(polar(angle, radius));
            }
        }
        Ok(())
    }

    fn on_ints(&self, operator: Operator, a: i32, b: i32) -> Result<i32> {
        operator.on_ints(a, b).ok_or_else(|| self.fault(Error::malformed("division by zero")))
    }

    fn write_point(&mut self, [x, y]: [f32; 2]) {
        self.update_float(0, |_| x);
        self.update_float(1, |_| y);
    }

    fn set_sprite(&mut self, index: i32) -> Result<()> {
        // For a negative index the game borrows a sprite from another file.
        if index >= 0 {
            let file = self.machine.file;
            let sprite =
                file.sprite(index.into()).map_err(|error| self.fault(Error::malformed(error)))?;
            let header = &file.entries[sprite.entry].header;
            let to_uv =
                |[x, y]: [f32; 2]| [x / f32::from(header.width), y / f32::from(header.height)];
            let [left, top] = to_uv(sprite.corner);
            let [right, bottom] = to_uv(add(sprite.corner, sprite.size));
            self.vm().size = sprite.size;
            self.vm().uv = [[left, top], [right, top], [left, bottom], [right, bottom]];
        }
        self.vm().sprite = index.max(-1);
        self.vm().flags.raise(Flag::VISIBLE);
        Ok(())
    }

    fn set_render_mode(&mut self, mode: u8) {
        self.vm().flags.set(Flag::RENDER_MODE, mode);
        if self.vm().flags.get(Flag::RENDER_MODE) == FAN_MODE {
            for _ in 0..FAN_DRAWS {
                self.random(Generator::Replay).word();
            }
        }
    }

    fn create(&mut self, kinship: Kinship, place: Place) -> Result<()> {
        if self.context.is_template {
            return Ok(());
        }
        let script = self.read_int(0);
        let (slot, at_front) = (self.machine)
            .conceive(self.slot, script, (kinship, place), self.context)
            .map_err(|error| self.fault(error))?;
        let context = Context { nesting: self.context.nesting + 1, ..self.context };
        self.machine.start(slot, at_front, context)?;
        for argument in 1..self.instruction.words.len() {
            self.machine.vms[slot].pos2[argument - 1] = self.read_float(argument);
        }
        Ok(())
    }

    fn copy_variables(&mut self) {
        if let Some(parent) = self.vm().parent {
            let parent = &self.machine.vms[parent];
            let (ints, floats) = (parent.ints, parent.floats);
            (self.vm().ints, self.vm().floats) = (ints, floats);
        }
    }
}
