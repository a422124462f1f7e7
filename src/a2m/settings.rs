//! What a profile says about a game's A2M data.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Glyphs, PasswordForm, Readings, SaveLayout, Stride};
use crate::image::Address;

/// The `[a2m]` table of a profile. What it leaves out is searched for, where that can be done.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    /// Whether the game uses the engine, if that is known. It overrules the search.
    pub engine: Option<bool>,
    /// False for a game whose cutscenes are not made of dialogue commands.
    pub dialogue: Option<bool>,
    /// The signature of the game's saves.
    pub tag: Option<String>,
    /// The address that relative offsets count from.
    pub asset_base: Option<Address>,
    /// The address of slot 0 of the song table.
    pub song_table: Option<Address>,
    /// How many slots the song table has.
    pub song_count: Option<u16>,
    /// The length of a dialogue command, for every script that does not give its own.
    pub stride: Option<Stride>,
    /// The first record of each text bank that the search misses.
    pub text: Vec<Address>,
    /// The readings chosen where the notes allow more than one.
    pub readings: Readings,
    /// The game's own glyphs.
    pub glyphs: Glyphs,
    /// What the values of a collision map mean.
    #[serde(with = "super::fields::hex_keys")]
    pub collision_names: BTreeMap<u16, String>,
    /// Palettes, by name.
    pub palettes: BTreeMap<String, Address>,
    /// Where the slots of a save lie.
    pub save: Option<SaveLayout>,
    /// The game's passwords.
    pub password: Option<PasswordForm>,
    /// Dialogue scripts.
    pub scripts: Vec<ScriptSource>,
    /// Levels.
    pub levels: Vec<LevelSource>,
    /// Objects.
    pub objects: Vec<ObjectSource>,
    /// Tilemaps.
    pub tilemaps: Vec<TilemapSource>,
    /// Collision maps.
    pub collisions: Vec<CollisionSource>,
}

/// Where a dialogue script is.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ScriptSource {
    /// What to call it.
    pub name: Option<String>,
    /// The address of the first command.
    pub address: Address,
    /// The length of a command, if it is not to be found from the data.
    pub stride: Option<Stride>,
}

/// Where a level is.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct LevelSource {
    /// What to call it. The search gives the name in the footer.
    pub name: Option<String>,
    /// The address of the name in the footer.
    pub address: Address,
    /// Its object chunks, which no known field points to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub chunks: Vec<Address>,
}

/// Where an object is.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ObjectSource {
    /// What to call it.
    pub name: Option<String>,
    /// The address of the object header.
    pub address: Address,
    /// The address of its colours. Without one it is drawn in greys.
    pub palette: Option<Address>,
    /// The row of 16 colours to use, in place of the header's palette offset.
    pub palette_row: Option<u8>,
}

/// Where a tilemap and its graphics are.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TilemapSource {
    /// What to call it.
    pub name: Option<String>,
    /// The address of the header.
    pub address: Address,
    /// The address of tile 0. Drawing needs it.
    pub tiles: Option<Address>,
    /// The address of its colours. Without one it is drawn in greys.
    pub palette: Option<Address>,
    /// The address of the metatiles, in place of the header's relative address.
    pub metatiles: Option<Address>,
    /// Whether the metatiles have the absolute form, as a level's footer says. Without this it is
    /// found from the data.
    pub absolute: Option<bool>,
}

/// Where a collision map and its tiles are. The map has no header, so its size must be given.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct CollisionSource {
    /// What to call it.
    pub name: Option<String>,
    /// The address of the map.
    pub address: Address,
    /// The address of the first stored tile.
    pub tiles: Address,
    /// How many tiles are stored. Without it, as many as the map uses.
    pub tile_count: Option<u8>,
    /// The width in blocks of 16 pixels.
    pub width: u16,
    /// The height in blocks of 16 pixels.
    pub height: u16,
}
