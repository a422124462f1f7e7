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

mod action;
mod collision;
mod decoder;
mod fields;
mod fixed;
mod footer;
mod glyphs;
mod keyframe;
mod labels;
mod legend;
mod level;
mod object;
mod object_search;
mod palette;
mod password;
mod picture;
mod readings;
mod save;
mod scan;
mod script;
mod script_search;
mod settings;
mod song_table;
mod sprite;
mod text;
mod tilemap;

pub use action::Action;
pub use collision::{Collision, CollisionValue};
pub use decoder::Decoder;
pub use fields::Unknown;
pub use fixed::Fixed;
pub use glyphs::Glyphs;
pub use keyframe::{Keyframe, SoundTrigger, Subsprite};
pub use labels::{DebugMenu, Label};
pub use level::{Layer, Level, LevelEntry, ObjectChunk};
pub use object::{Animation, Object};
pub use palette::Palette;
pub use password::{Password, PasswordForm};
pub use picture::Picture;
pub use readings::{Basis, Reading, Readings};
pub use save::{Save, SaveHeader, SaveLayout, SaveSlot};
pub use scan::Scan;
pub use script::{Command, Script, Skip, Stride};
pub use settings::{
    CollisionSource, LevelSource, ObjectSource, ScriptSource, Settings, TilemapSource,
};
pub use song_table::SongTable;
pub use sprite::Sprite;
pub use text::TextRecord;
pub use tilemap::{Compression, MetatileEntry, Tilemap};
