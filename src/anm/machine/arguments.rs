//! Reading and writing an instruction's arguments, which may name variables.

use super::random::Random;
use super::run::Step;
use crate::anm::file::script::Word;
use crate::anm::math::trunc;
use crate::anm::opcodes::{MAX_ARGUMENTS, Opcode, Parameter};
use crate::anm::variables::{Generator, RAND_RANGE, RANDF_SCALE, RANDRAD_SCALE, Variable};

impl Step<'_, '_> {
    pub(super) fn random(&mut self, generator: Generator) -> &mut Random {
        &mut self.machine.generators[generator as usize]
    }

    /// The values of the arguments, read in the game's order.
    pub(super) fn read_arguments(&mut self, opcode: &Opcode) -> [Word; MAX_ARGUMENTS] {
        let mut values = [Word::default(); MAX_ARGUMENTS];
        for index in opcode.reads.iter().copied().map(usize::from) {
            let word = self.instruction.words[index];
            values[index] = match opcode.parameter(index) {
                Parameter::Int => Word(self.read_int(index)),
                Parameter::Float => self.read_float(index).into(),
                Parameter::Byte => Word(word.low_byte().into()),
                _ => word,
            };
        }
        values
    }

    fn variable(&self, index: usize, number: i32) -> Option<Variable> {
        self.instruction.names_variable(index).then(|| Variable::numbered(number))?
    }

    fn int_variable(&self, index: usize) -> Option<Variable> {
        self.variable(index, self.instruction.words[index].0)
    }

    fn float_variable(&self, index: usize) -> Option<Variable> {
        self.variable(index, trunc(self.instruction.words[index].float()))
    }

    /// A variable that cannot be read as an integer gives its own number.
    pub(super) fn read_int(&mut self, index: usize) -> i32 {
        match self.int_variable(index) {
            Some(Variable::Int(which)) => self.vm().ints[which],
            Some(Variable::Float(which)) => trunc(self.vm().floats[which]),
            Some(Variable::Rand) => {
                let range = self.vm().ints[RAND_RANGE];
                self.random(Generator::Animation).below(range)
            }
            _ => self.instruction.words[index].0,
        }
    }

    pub(super) fn read_float(&mut self, index: usize) -> f32 {
        let Some(variable) = self.float_variable(index) else {
            return self.instruction.words[index].float();
        };
        match variable {
            Variable::Int(which) => self.vm().ints[which] as f32,
            Variable::Float(which) => self.vm().floats[which],
            Variable::Pos(axis) => self.vm().pos[axis],
            Variable::Rot(axis) => self.vm().rot[axis],
            Variable::TotalRotZ => self.machine.take_total_rotation(self.slot)[2],
            Variable::Camera => 0.0,
            Variable::Rand => self.random(Generator::Animation).word() as f32,
            Variable::RandRad(from) => self.random(from).signed() * self.vm().floats[RANDRAD_SCALE],
            Variable::RandF(from) => self.random(from).unit() * self.vm().floats[RANDF_SCALE],
            Variable::RandF2(from) => self.random(from).signed() * self.vm().floats[RANDF_SCALE],
        }
    }

    /// Replaces the integer variable that the first argument names. Any other write is discarded.
    pub(super) fn update_int(&mut self, update: impl FnOnce(i32) -> i32) {
        if let Some(Variable::Int(which)) = self.int_variable(0) {
            let target = &mut self.vm().ints[which];
            *target = update(*target);
        }
    }

    /// Replaces the float variable that an argument names. Any other write is discarded.
    pub(super) fn update_float(&mut self, index: usize, update: impl FnOnce(f32) -> f32) {
        let target = match self.float_variable(index) {
            Some(Variable::Float(which)) => &mut self.vm().floats[which],
            Some(Variable::Pos(axis)) => &mut self.vm().pos[axis],
            Some(Variable::Rot(axis)) => &mut self.vm().rot[axis],
            _ => return,
        };
        *target = update(*target);
    }
}
