//! The built-in games: the folders under `examples/`, and what they pack to.

use std::path::Path;

use super::folder;
use crate::error::Result;
use crate::files::Overwrite;
use crate::image::{Address, Image};

macro_rules! demo {
    ($name:literal songs [$($song:literal)*] samples [$($sample:literal)*] effects [$($effect:literal)*]) => {
        Demo {
            name: $name,
            packed: include_bytes!(concat!("../../data/demo/", $name, ".gba")),
            sources: &[
                $(source!($name, "songs/", $song, ".song"),)*
                $(source!($name, "samples/", $sample, ".wav"),)*
                $(source!($name, "effects/", $effect, ".wav"),)*
                source!($name, "instruments.toml"),
                source!($name, "effects.toml"),
                source!($name, "table.toml"),
                source!($name, "project.toml"),
            ],
        }
    };
}

macro_rules! source {
    ($name:literal, $($part:literal),*) => {
        (concat!($name, "/", $($part),*), include_bytes!(concat!("../../examples/", $name, "/", $($part),*)))
    };
}

/// The built-in games. The first plays when no file is named.
pub static DEMOS: &[Demo] = &[
    demo! {
        "comet-courier"
        songs [
            "meteor-alley" "signed-for" "slow-orbit" "special-delivery"
        ]
        samples [
            "bell" "cymbal" "filter" "flute" "harp" "kick" "pulse" "round" "snare"
            "tom"
        ]
        effects [
            "alarm" "bounce" "cancel" "chime" "coin" "confirm" "cursor" "door"
            "explosion" "extra-life" "gem" "hurt" "jump" "land" "laser" "pause"
            "radio" "shield" "splash" "step" "switch" "teleport" "thruster" "whoosh"
        ]
    },
    demo! {
        "lantern-bay"
        songs [
            "catch-of-the-day" "harbour-lights" "low-tide-shuffle"
        ]
        samples [
            "bell" "cymbal" "flute" "harp" "kick" "marimba" "pulse" "round" "snare"
            "tom"
        ]
        effects [
            "bounce" "bubble" "cancel" "chime" "coin" "confirm" "cursor" "door"
            "explosion" "extra-life" "foghorn" "frog" "gem" "gull" "hurt" "jump"
            "land" "match" "pause" "reel" "splash" "step" "switch" "whoosh"
        ]
    },
];

/// A small invented game. It has no code, so its effect table is in a built-in profile.
#[derive(Debug)]
pub struct Demo {
    name: &'static str,
    packed: &'static [u8],
    /// Each file of its project, with a path that starts with the name.
    sources: &'static [(&'static str, &'static [u8])],
}

impl Demo {
    /// The name of its folder, and of its image without the extension.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What its project packs to.
    pub fn image(&self) -> Image {
        Image::new(Address::CARTRIDGE, self.packed.into())
    }
}

/// Writes each built-in game into `folder` twice: as `NAME.gba`, and as the project `NAME`.
///
/// With [`Overwrite::Refuse`] nothing is written if any of the files exists.
pub fn save_demos(folder: impl AsRef<Path>, overwrite: Overwrite) -> Result<()> {
    let mut files = Vec::new();
    for demo in DEMOS {
        files.extend(demo.sources.iter().map(|&(path, bytes)| (path.to_owned(), bytes)));
        files.push((format!("{}.gba", demo.name), demo.packed));
    }
    folder::write(folder.as_ref(), &files, overwrite)
}
