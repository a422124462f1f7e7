//! Touhou 16's ANM files, script machine and renderer.
//!
//! An [`AnmFile`] holds textures, sprites and scripts. A [`Machine`] runs the scripts, each as a
//! *VM*: one sprite or shape with its position, rotation, scale and colours. A [`Case`] is a list of
//! timed [`Event`]s that drives a machine to a trace or to a PNG file.
//!
//! ```
//! use gaxdeck::anm::{AnmFile, Event, List, Machine, Picture, Settings};
//!
//! let file = AnmFile::open("test_vectors/anm/draw.anm")?;
//! let mut machine = Machine::new(&file, Settings::default())?;
//! machine.apply(Event::Spawn { script: 2, list: List::World, owner: [0.0; 3] })?;
//! machine.step()?;
//! assert_eq!(machine.value(0, "screen_x"), Some(16.0));
//!
//! let mut picture = Picture::new(64, 48, [0, 0, 0])?;
//! machine.draw(&mut picture)?;
//! # Ok::<(), gaxdeck::Error>(())
//! ```

mod action;
mod case;
mod draw;
mod file;
mod flags;
mod limits;
mod machine;
mod math;
mod opcodes;
mod picture;
mod render;
mod sheet;
mod trace;
mod variables;

pub use case::Case;
pub use file::AnmFile;
pub use machine::{Event, List, Machine, Settings};
pub use picture::Picture;
pub use render::Layout;
