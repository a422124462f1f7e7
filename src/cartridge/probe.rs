//! Running one of the game's functions by itself, to see what it passes to others.

use super::code::Place;
use super::machine::{EXTERNAL_RAM, LR, Machine, Overlay, RETURN};
use crate::image::{Address, Image};

/// A function that starts an effect takes some tens of steps, and a search of a list some hundreds.
const MAX_STEPS: usize = 4000;
/// What a method is given as its object.
pub(crate) const OBJECT: u32 = EXTERNAL_RAM + 0x2_0000;

/// A call of one of the watched functions.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Arrival {
    pub(crate) callee: Address,
    pub(crate) arguments: [u32; 4],
    /// What the first argument points at.
    pub(crate) block: [u8; 16],
}

/// A machine on which the game has never started. What its variables would hold is not known, so
/// all of RAM holds one word.
#[derive(Debug)]
pub(crate) struct Probe {
    machine: Machine,
    filler: u32,
}

impl Probe {
    pub(crate) fn new(image: &Image, filler: u32) -> Self {
        let mut machine = Machine::new(image, &Overlay::default(), image.base());
        machine.bus.fill_ram(filler);
        Self { machine, filler }
    }

    /// Calls `function` with `number` in `register`. The `watched` functions do not run, but return
    /// 0. `None` if the function crashes or hangs before it has reached one.
    pub(crate) fn run(
        &self,
        function: Place,
        register: usize,
        number: u32,
        watched: &[Address],
    ) -> Option<Vec<Arrival>> {
        let mut machine = self.machine.clone();
        let mut arguments = [OBJECT, self.filler, self.filler, self.filler];
        arguments[register] = number;
        machine.enter(function.0, &arguments);
        let mut arrivals = Vec::new();
        for _ in 0..MAX_STEPS {
            let callee = machine.place();
            if callee == RETURN {
                return Some(arrivals);
            }
            if watched.contains(&callee) {
                let [a, b, c, d, ..] = machine.cpu.registers;
                let block = machine.bus.read_bytes(a);
                arrivals.push(Arrival { callee, arguments: [a, b, c, d], block });
                machine.cpu.registers[0] = 0;
                machine.cpu.exchange(machine.cpu.registers[LR]);
            } else if machine.step().is_err() {
                break;
            }
        }
        (!arrivals.is_empty()).then_some(arrivals)
    }
}
