//! Reading the manifest, and joining the files that it leads to.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::Spanned;

use super::bank::{self, Context, Role};
use super::folder::{Folder, read_text};
use super::song::{self, JingleRoom};
use super::text::TextFile;
use super::{DEFAULT_BANK, FORMAT, Link, Project, table};
use crate::error::{Error, Result};
use crate::gax::write::{BankDraft, Draft, Label, SongDraft, check_len};
use crate::gax::{Contents, Layout, MixRate, Song};
use crate::header;

const MAX_JINGLES: usize = 256;

type Names = Vec<Spanned<String>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Manifest {
    #[serde(rename = "format")]
    _format: u32,
    driver: Option<Spanned<String>>,
    title: Option<Spanned<String>>,
    code: Option<Spanned<String>>,
    #[serde(default)]
    songs: Names,
    #[serde(default)]
    jingles: Names,
    #[serde(default)]
    effects: Names,
    table: Option<Spanned<String>>,
}

pub(super) fn project(folder: &Folder<'_>, file: &TextFile) -> Result<Project> {
    let at_start = |message: &str| file.fault(&file.text[..0], message);
    if file.format("project", FORMAT)?.is_none() {
        return Err(at_start("expected a key like format = 1"));
    }
    let manifest: Manifest = file.toml()?;
    file.at_most(&manifest.songs, Contents::MAX_SONGS, "files under `songs`")?;
    file.at_most(&manifest.effects, Contents::MAX_FX_BANKS, "files under `effects`")?;
    let songs = paths(folder, file, &manifest.songs)?;
    let effects = paths(folder, file, &manifest.effects)?;
    if songs.is_empty() && effects.is_empty() {
        return Err(at_start("expected songs = [\"first.song\"] or effects = [\"effects.toml\"]"));
    }
    let driver = match &manifest.driver {
        Some(name) => file.parsed(name, str::parse)?,
        None => Layout::Gax304.usual_driver(),
    };
    let label = Label {
        title: header_text(file, manifest.title.as_ref(), header::TITLE.len())?,
        code: header_text(file, manifest.code.as_ref(), header::CODE.len())?,
    };
    let mut project = Project { label, ..Project::of(Draft::default(), driver) };
    if let Some(name) = &manifest.table {
        let path = file.parsed(name, |name| folder.file(name))?;
        let definition = table::read(&read_text(path)?, &mut project.warnings)?;
        project.table = Some(definition.rows.unwrap_or_default().named(&definition.names));
        project.effect_names = definition.bank_names;
    }
    let mut loader = Loader {
        project,
        jingles: jingles(folder, file, &manifest.jingles, &songs)?,
        folder,
        songs: &songs,
        banks: Vec::new(),
        pending: Vec::new(),
        len: 0,
    };
    for path in &songs {
        loader.song(path).map_err(|error| error.in_file(path))?;
    }
    loader.finish(&effects)
}

fn header_text(file: &TextFile, written: Option<&Spanned<String>>, len: usize) -> Result<String> {
    let Some(written) = written else { return Ok(String::new()) };
    let text = written.get_ref();
    if text.len() > len || !text.bytes().all(Label::is_printable) {
        return Err(file.expected(written, format_args!("at most {len} ASCII characters")));
    }
    Ok(text.clone())
}

fn paths(folder: &Folder<'_>, file: &TextFile, names: &Names) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for name in names {
        let path = file.parsed(name, |name| folder.file(name))?;
        if paths.contains(&path) {
            return Err(file.expected(name, "each file only once"));
        }
        paths.push(path);
    }
    Ok(paths)
}

fn jingles(
    folder: &Folder<'_>,
    file: &TextFile,
    names: &Names,
    songs: &[PathBuf],
) -> Result<Vec<usize>> {
    file.at_most(names, MAX_JINGLES, "songs under `jingles`")?;
    let index = |name: &Spanned<String>| {
        let path = file.parsed(name, |name| folder.file(name))?;
        let index = songs.iter().position(|song| *song == path);
        index.ok_or_else(|| file.expected(name, "a file that the manifest lists under `songs`"))
    };
    names.iter().map(index).collect()
}

struct Loader<'a> {
    project: Project,
    folder: &'a Folder<'a>,
    songs: &'a [PathBuf],
    /// Those of a song that names none.
    jingles: Vec<usize>,
    banks: Vec<PathBuf>,
    pending: Vec<Pending>,
    /// The bytes of data so far.
    len: usize,
}

/// What can be settled for a song only when all files are read.
struct Pending {
    jingle_channels: Option<u32>,
    jingle_memory_ms: Option<u32>,
    /// The warning for each instrument, should the bank lack it.
    if_missing: BTreeMap<u8, Error>,
}

impl Loader<'_> {
    fn song(&mut self, path: &Path) -> Result<()> {
        let file = read_text(path.to_owned())?;
        let read = song::read(&file, &mut self.project.warnings)?;
        let header = read.header;
        let missing = "the bank has no such instrument, so this silences the channel";
        let mentions = read.instruments.iter().filter(|(number, _)| **number != 0);
        self.pending.push(Pending {
            jingle_channels: header.jingle_channels,
            jingle_memory_ms: header.jingle_memory_ms,
            if_missing: mentions
                .map(|(&number, cell)| (number, file.fault(cell, missing)))
                .collect(),
        });
        self.count(read.score.len())?;
        let jingles = match &header.jingles {
            Some(names) => jingles(self.folder, &file, names, self.songs)?,
            None => self.jingles.clone(),
        };
        self.project.links.push(Link {
            replaces: header.target(&file)?,
            states_effects: header.states_effects(),
            states_jingle_room: header.states_jingle_room() || !jingles.is_empty(),
        });
        let (title, artist) = header.names(&file)?;
        let bank = self.bank_of(&file, header.instruments.as_ref())?;
        let settings = header.settings(&file)?;
        let song = SongDraft { bank, title, artist, score: read.score, settings, jingles };
        self.project.draft.songs.push(song);
        Ok(())
    }

    fn bank_of(&mut self, song: &TextFile, name: Option<&Spanned<String>>) -> Result<usize> {
        let path = match name {
            Some(name) => song.parsed(name, |name| self.folder.file(name))?,
            None => self.folder.file(DEFAULT_BANK).map_err(|error| {
                error.during(format_args!("its instruments should be in {DEFAULT_BANK}"))
            })?,
        };
        let index = self.banks.iter().position(|known| *known == path).unwrap_or(self.banks.len());
        if index == self.banks.len() {
            self.banks.push(path);
        }
        Ok(index)
    }

    fn finish(mut self, effects: &[PathBuf]) -> Result<Project> {
        for path in std::mem::take(&mut self.banks) {
            let bank = self.bank(path, Role::Music)?;
            self.project.draft.banks.push(bank);
        }
        for path in effects {
            let bank = self.bank(path.clone(), Role::Effects)?;
            self.project.draft.effects.push(bank);
        }
        let Draft { banks, songs, .. } = &mut self.project.draft;
        for (index, pending) in self.pending.into_iter().enumerate() {
            let needed = JingleRoom::needed(&songs[index], songs);
            let SongDraft { settings, bank, .. } = &mut songs[index];
            settings.jingle_channels = pending.jingle_channels.unwrap_or(needed.channels);
            settings.reverb.jingle_memory_ms = pending.jingle_memory_ms.unwrap_or(needed.memory_ms);
            let mut mentions = pending.if_missing.iter();
            let missing =
                mentions.find(|(number, _)| !banks[*bank].instruments.contains_key(number));
            self.project.warnings.extend(missing.map(|(_, warning)| warning.to_string()));
        }
        Ok(self.project)
    }

    fn bank(&mut self, path: PathBuf, role: Role) -> Result<BankDraft> {
        // The driver does not filter, so anything above the mixing rate would only alias.
        let rates = self.project.draft.songs.iter().map(|song| song.settings.rate);
        let highest = rates.max().unwrap_or(Song::DEFAULT_RATE);
        let driver = &self.project.driver;
        let max_rate = MixRate::for_request(highest.into(), driver).nominal();
        let context = Context { folder: self.folder, driver, max_rate };
        let bank = bank::read(&read_text(path)?, role, &context, &mut self.project.warnings)?;
        self.count(bank.len())?;
        Ok(bank)
    }

    fn count(&mut self, len: usize) -> Result<()> {
        self.len += len;
        check_len(self.len)
    }
}
