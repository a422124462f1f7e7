//! The cartridge as a source of sound for `render`, which does not know the machine.

use super::{Cartridge, Console};
use crate::engine::{Call, Setup};
use crate::error::Result;
use crate::gax::MixRate;
use crate::mixer::Mixed;
use crate::render::{self, RunningDriver};

impl render::Cartridge for Cartridge {
    fn start(&self, setup: &Setup) -> Result<Box<dyn RunningDriver>> {
        Ok(Box::new(Cartridge::start(self, setup)?))
    }
}

impl RunningDriver for Console {
    fn frame_lens(&self) -> (usize, Option<usize>) {
        let (music, effects) = self.rates();
        (music.samples_per_frame(), effects.map(MixRate::samples_per_frame))
    }

    fn call(&mut self, call: &Call) -> Result<()> {
        Console::call(self, call)?;
        Ok(())
    }

    fn mix(&mut self) -> Result<Mixed<'_>> {
        self.next_frame()
    }

    fn save(&self) -> Box<dyn RunningDriver> {
        Box::new(self.clone())
    }
}
