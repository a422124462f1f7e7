//! The data of the 2D engine in A2M's games: text, dialogue, levels, sprites, saves and passwords.
//!
//! Start with a [`Decoder`]. The notes behind it are unfinished, so each result keeps its
//! [`Unknown`] fields and names every [`Reading`] that it rests on.
//!
//! ```
//! use gaxdeck::a2m::{Decoder, Settings};
//! use gaxdeck::{Address, Image};
//!
//! let record = b"\x03\0\xC8\0\0\0\0\0#HEATS\xFF\xFE".to_vec();
//! let decoder = Decoder::new(&Image::new(Address::CARTRIDGE, record), &Settings::default());
//! assert_eq!(decoder.text(Address::CARTRIDGE)?[0].text, "Cheats");
//! # Ok::<(), gaxdeck::Error>(())
//! ```

mod decoder;
mod dialogue;
mod fields;
mod labels;
mod level;
mod palette;
mod picture;
mod readings;
mod save;
mod scan;
mod settings;
mod song_table;
mod sprite;
mod text;

pub use decoder::Decoder;
pub use dialogue::{Action, Command, Script, Skip, Stride};
pub use fields::Unknown;
pub use labels::{DebugMenu, Label};
pub use level::{
    Collision, CollisionValue, Compression, Fixed, Layer, Level, LevelEntry, MetatileEntry,
    ObjectChunk, Tilemap,
};
pub use palette::Palette;
pub use picture::Picture;
pub use readings::{Basis, Reading, Readings};
pub use save::{Password, PasswordForm, Save, SaveHeader, SaveLayout, SaveSlot, SaveWrapper};
pub use scan::Scan;
pub use settings::{
    CollisionSource, LevelSource, ObjectSource, ScriptSource, Settings, TilemapSource,
};
pub use song_table::SongTable;
pub use sprite::{Animation, Keyframe, Object, SoundTrigger, Sprite, Subsprite};
pub use text::{Glyphs, TextRecord};
