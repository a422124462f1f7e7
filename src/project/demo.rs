//! The built-in games: the folders under `examples/`, and what they pack to.

use std::path::Path;

use include_dir::{Dir, DirEntry, include_dir};

use super::folder;
use super::save::Files;
use crate::error::Result;
use crate::files::{OutputFolder, Overwrite};
use crate::image::{Address, Image};

/// The built-in games. The first plays when no file is named.
pub static DEMOS: &[Demo] = &[
    Demo {
        name: "comet-courier",
        packed: include_bytes!("../../data/demo/comet-courier.gba"),
        sources: include_dir!("$CARGO_MANIFEST_DIR/examples/comet-courier"),
    },
    Demo {
        name: "lantern-bay",
        packed: include_bytes!("../../data/demo/lantern-bay.gba"),
        sources: include_dir!("$CARGO_MANIFEST_DIR/examples/lantern-bay"),
    },
];

/// A small tracker module, to try importing with.
const MODULE: &[u8] = include_bytes!("../../data/demo/paper-boats.xm");
pub(crate) const DEMO_MODULE_NAME: &str = "paper-boats.xm";

/// A small invented game. It has no code, so its effect table is in a built-in profile.
#[derive(Debug)]
pub struct Demo {
    name: &'static str,
    packed: &'static [u8],
    sources: Dir<'static>,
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

    fn add_sources(&self, folder: &Dir<'_>, files: &mut Files) {
        for entry in folder.entries() {
            match entry {
                DirEntry::Dir(inner) => self.add_sources(inner, files),
                DirEntry::File(file) => {
                    let name = format!("{}/{}", self.name, file.path().display());
                    files.push((name, file.contents().into()));
                }
            }
        }
    }
}

/// Writes each built-in game into `folder` twice, as `NAME.gba` and as the project `NAME`, and a
/// tracker module beside them: all of it, or nothing.
pub fn save_demos(folder: impl AsRef<Path>, overwrite: Overwrite) -> Result<()> {
    let mut files = vec![(DEMO_MODULE_NAME.into(), MODULE.into())];
    for demo in DEMOS {
        files.push((format!("{}.gba", demo.name), demo.packed.into()));
        demo.add_sources(&demo.sources, &mut files);
    }
    folder::write(OutputFolder::create(folder, overwrite)?, &files)
}
