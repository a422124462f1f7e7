//! A stand-in for a cartridge, which plays bytes of a test's choosing.

use std::sync::{Arc, Mutex};

use gaxdeck::engine::{Call, Setup};
use gaxdeck::mixer::Mixed;
use gaxdeck::render::{Cartridge, MixerKind, RenderOptions, RunningDriver, SharedCartridge};
use gaxdeck::{Error, ErrorKind, Result};

/// Fails when the bytes run out.
#[derive(Debug, Clone)]
pub(crate) struct Tape {
    bytes: Arc<[i8]>,
    frame_len: usize,
    frame: usize,
    /// Each call, after the frame that it came before.
    pub(crate) calls: Arc<Mutex<Vec<String>>>,
}

impl Tape {
    pub(crate) fn new(bytes: impl IntoIterator<Item = i8>, frame_len: usize) -> Self {
        Self { bytes: bytes.into_iter().collect(), frame_len, frame: 0, calls: Arc::default() }
    }

    pub(crate) fn put_in(&self, options: &mut RenderOptions) {
        options.mixer = MixerKind::Cartridge;
        options.cartridge = Some(SharedCartridge::new(self.clone()));
    }
}

impl Cartridge for Tape {
    fn start(&self, _: &Setup) -> Result<Box<dyn RunningDriver>> {
        Ok(self.save())
    }
}

impl RunningDriver for Tape {
    fn frame_lens(&self) -> (usize, Option<usize>) {
        (self.frame_len, None)
    }

    fn call(&mut self, call: &Call) -> Result<()> {
        self.calls.lock().unwrap().push(format!("{} {call:?}", self.frame));
        Ok(())
    }

    fn mix(&mut self) -> Result<Mixed<'_>> {
        let bytes = self.bytes.chunks_exact(self.frame_len).nth(self.frame);
        self.frame += 1;
        let bytes = bytes.ok_or_else(|| Error::new(ErrorKind::Limit, "the tape ran out"))?;
        Ok(Mixed::new(bytes, None))
    }

    fn save(&self) -> Box<dyn RunningDriver> {
        Box::new(self.clone())
    }
}
