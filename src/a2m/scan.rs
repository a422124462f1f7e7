//! Everything that can be found without help.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::labels::find_tag;
use super::{
    DebugMenu, Decoder, Label, LevelSource, ObjectSource, Reading, ScriptSource, SongTable,
    TextRecord,
};
use crate::error::Result;
use crate::image::Address;

/// What a search of an image found, with what its settings add. It is empty for a game that does
/// not use the engine.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Scan {
    /// Whether the game uses the engine.
    pub engine: bool,
    /// The signs of that, in plain words.
    pub evidence: Vec<&'static str>,
    /// The run of debug labels, with the level names among them.
    pub labels: Vec<Label>,
    /// Debug labels outside that run.
    pub other_label_hits: Vec<Label>,
    /// The table that points at the labels.
    pub debug_menu: Option<DebugMenu>,
    /// The save signature. It can occur by chance, so it only supports the other signs.
    pub tag: Option<Label>,
    /// The songs in the game's order.
    pub song_table: Option<SongTable>,
    /// The address that relative offsets count from.
    pub asset_base: Option<Address>,
    /// Every text record.
    pub text: Vec<TextRecord>,
    /// The level footers.
    pub levels: Vec<LevelSource>,
    /// The dialogue scripts whose stride is given, or can be told from their own commands.
    pub scripts: Vec<ScriptSource>,
    /// Scripts with ignored commands, which were found by taking the stride of the others.
    pub irregular_scripts: Vec<ScriptSource>,
    /// The object headers.
    pub objects: Vec<ObjectSource>,
    /// What this result rests on.
    pub readings: Vec<Reading>,
}

impl Decoder {
    /// Searches the image. `songs` are the addresses of its songs.
    pub fn scan(&self, songs: &[Address]) -> Result<Scan> {
        if !self.is_engine() {
            return Ok(Scan::default());
        }
        let run = self.label_run();
        let debug_menu = run.and_then(|run| run.menu(&self.image));
        let tag = find_tag(&self.image, debug_menu, self.settings.tag.as_deref());
        let signs = [
            (self.settings.engine.is_some(), "profile"),
            (run.is_some(), "debug labels"),
            (self.has_text(), "text records"),
            (self.footers().is_some(), "level footers"),
            (tag.is_some(), "tag"),
        ];
        let mut readings = self.text_readings();
        readings.extend(self.footers().map(|found| self.settings.readings.settled(found.layout)));
        readings.extend(self.asset_base_reading());
        let found = self.found_scripts();
        let given: BTreeSet<_> = self.settings.scripts.iter().map(|it| it.address).collect();
        let source =
            |(&address, &stride)| ScriptSource { name: None, address, stride: Some(stride) };
        let irregular = found.irregular.iter().filter(|(address, _)| !given.contains(address));
        let mut scripts =
            merged(&self.settings.scripts, found.regular.iter().map(source), |it| it.address);
        for script in &mut scripts {
            script.stride = self.stride_of(script).ok().map(|(stride, _)| stride);
        }
        Ok(Scan {
            engine: true,
            evidence: signs.into_iter().filter_map(|(seen, sign)| seen.then_some(sign)).collect(),
            labels: run.map_or(Vec::new(), |run| run.0.clone()),
            other_label_hits: run.map_or(Vec::new(), |run| run.others(&self.image)),
            debug_menu,
            tag,
            song_table: self.song_table(songs)?,
            asset_base: self.asset_base(),
            text: self.all_text()?,
            levels: self.levels(),
            scripts,
            irregular_scripts: irregular.map(source).collect(),
            objects: self.objects(),
            readings,
        })
    }

    /// The scripts in the settings and those found, irregular ones included, in address order.
    pub fn scripts(&self) -> Vec<ScriptSource> {
        let found = self.found_scripts();
        // Decoding finds the stride again, and can then say how it did.
        let bare = |&address| ScriptSource { address, ..ScriptSource::default() };
        let found = found.regular.keys().chain(found.irregular.keys()).map(bare);
        merged(&self.settings.scripts, found, |script| script.address)
    }

    /// The levels in the settings and those found, in address order.
    pub fn levels(&self) -> Vec<LevelSource> {
        let names = self.footers().map(|found| &found.names);
        let found = names.into_iter().flat_map(BTreeMap::keys);
        let found = found.map(|&address| LevelSource { address, ..LevelSource::default() });
        let mut levels = merged(&self.settings.levels, found, |level| level.address);
        for level in levels.iter_mut().filter(|level| level.name.is_none()) {
            level.name = names.and_then(|names| names.get(&level.address)).cloned();
        }
        levels
    }

    /// The objects in the settings and those found, in address order.
    pub fn objects(&self) -> Vec<ObjectSource> {
        merged(&self.settings.objects, self.find_objects(), |object| object.address)
    }
}

/// Where both lists have an address, the given entry stands.
fn merged<T: Clone>(
    given: &[T],
    found: impl IntoIterator<Item = T>,
    address: impl Fn(&T) -> Address,
) -> Vec<T> {
    let mut all: Vec<T> = given.iter().cloned().chain(found).collect();
    all.sort_by_key(&address);
    all.dedup_by_key(|item| address(item));
    all
}
