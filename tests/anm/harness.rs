//! Runs assembled scripts and reads PNG files.

use std::io::Cursor;

use gaxdeck::Result;
use gaxdeck::anm::{AnmFile, Event, List, Machine, Settings};

use crate::assemble;

pub(crate) const SPAWN: Event = Event::Spawn { script: 0, list: List::World, owner: [0.0; 3] };

pub(crate) fn load(bytes: Vec<u8>) -> Machine<'static> {
    let file = Box::leak(Box::new(AnmFile::parse(bytes).unwrap()));
    Machine::new(file, Settings::default()).unwrap()
}

/// Spawns the first script and then steps.
pub(crate) fn try_run(sources: &[&str], steps: u32) -> Result<Machine<'static>> {
    let mut machine = load(assemble::file(sources));
    machine.apply(SPAWN)?;
    (0..steps).try_for_each(|_| machine.step())?;
    Ok(machine)
}

pub(crate) fn run(sources: &[&str], steps: u32) -> Machine<'static> {
    try_run(sources, steps).unwrap()
}

/// The values of the columns named, with spaces between, in `columns`.
pub(crate) fn values(machine: &Machine, vm: u64, columns: &str) -> Vec<f64> {
    columns.split(' ').map(|column| machine.value(vm, column).expect(column)).collect()
}

pub(crate) struct Png {
    pub(crate) size: (u32, u32),
    pub(crate) frames: Vec<Vec<[u8; 4]>>,
}

pub(crate) fn decode(bytes: &[u8]) -> Png {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::ALPHA);
    let mut reader = decoder.read_info().unwrap();
    let count = reader.info().animation_control.map_or(1, |control| control.num_frames);
    let size = reader.info().size();
    let read = |_| {
        let mut frame = vec![[0; 4]; (size.0 * size.1) as usize];
        reader.next_frame(frame.as_flattened_mut()).unwrap();
        frame
    };
    Png { size, frames: (0..count).map(read).collect() }
}
