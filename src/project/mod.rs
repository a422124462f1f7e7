//! GAX data as a folder of text and WAV files, and back.
//!
//! ```no_run
//! use gaxdeck::project::{PackOptions, Project};
//!
//! let packed = Project::open("my-game")?.pack(&PackOptions::default())?;
//! std::fs::write("my-game.gba", packed.image.bytes())?;
//! # Ok::<(), gaxdeck::Error>(())
//! ```

mod addition;
mod bank;
mod clipping;
mod demo;
mod excerpt;
mod folder;
mod load;
mod notation;
mod pack;
mod patch;
mod receipt;
pub(crate) mod recording;
mod save;
mod song;
mod stray;
mod table;
mod text;
mod unpack;

use std::collections::BTreeMap;
use std::fmt;

pub(crate) use bank::usual_slope;
pub(crate) use clipping::Loudness;
pub(crate) use demo::DEMO_MODULE_NAME;
pub use demo::{DEMOS, Demo, save_demos};
pub(crate) use folder::folder_of;
pub(crate) use folder::is_project;
pub use pack::{PackOptions, Packed};
pub(crate) use patch::{Demand, PatchFormat, moved_len};
pub use patch::{Patched, Rom};
pub(crate) use song::LONGEST_PLAIN_ROW;

use crate::fx::{Table, TableDefinition};
use crate::gax::write::{Draft, Label};
use crate::gax::{BankNumber, Driver};
use crate::image::Address;

/// The file that makes a folder a project.
const MANIFEST: &str = "project.toml";
/// The version of the folder format.
const FORMAT: u32 = 1;
/// The bank of a song that names none.
const DEFAULT_BANK: &str = "instruments.toml";

/// A game's songs, instruments, samples and effects, free of addresses.
#[derive(Debug, Clone)]
pub struct Project {
    draft: Draft,
    /// The version of a bank that names none.
    driver: Driver,
    label: Label,
    table: Option<Table>,
    /// Names for effects, whichever rows play them.
    effect_names: BTreeMap<BankNumber, String>,
    /// One for each song.
    links: Vec<Link>,
    /// Comments for the instruments of the first bank.
    remarks: BTreeMap<u8, String>,
    warnings: Vec<String>,
}

/// What a song's file says about its place in a game.
#[derive(Debug, Clone)]
struct Link {
    replaces: Option<Target>,
    /// Whether it has a key for the effects' voices or rate.
    states_effects: bool,
    /// Whether it or the manifest says what to keep for jingles.
    states_jingle_room: bool,
}

/// A song in a ROM.
#[derive(Debug, Clone)]
pub(crate) enum Target {
    Number(usize),
    Address(Address),
    /// By the game's own number.
    Game(u16),
    Title(String),
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(f, "song {number}"),
            Self::Address(address) => write!(f, "the song at {address}"),
            Self::Game(number) => write!(f, "the game's song {number}"),
            Self::Title(title) => write!(f, "\"{title}\""),
        }
    }
}

impl Project {
    fn of(draft: Draft, driver: Driver) -> Self {
        let link = Link { replaces: None, states_effects: true, states_jingle_room: true };
        Self {
            links: vec![link; draft.songs.len()],
            draft,
            driver,
            label: Label::default(),
            table: None,
            effect_names: BTreeMap::new(),
            remarks: BTreeMap::new(),
            warnings: Vec::new(),
        }
    }

    /// The table and the names of effects, as a profile would have them.
    pub(crate) fn table_definition(&self) -> Option<TableDefinition> {
        let mut definition = TableDefinition::from(self.table.clone()?);
        definition.bank_names.clone_from(&self.effect_names);
        Some(definition)
    }

    /// The game's own numbers for its effects. Packed data has no place for them.
    pub fn table(&self) -> Option<&Table> {
        self.table.as_ref()
    }

    /// What is allowed, but probably not meant.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// How many songs there are.
    pub fn song_count(&self) -> usize {
        self.draft.songs.len()
    }

    /// How many effects there are, in all banks.
    pub fn effect_count(&self) -> usize {
        self.draft.effects.iter().map(|bank| bank.instruments.len()).sum()
    }
}
