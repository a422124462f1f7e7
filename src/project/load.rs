//! Reading the manifest, and joining the files that it leads to.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::bank::{self, Context, Role};
use super::fields::{Document, Field, Fields};
use super::folder::{Folder, TextFile};
use super::song::{self, Header, JingleRoom};
use super::{DEFAULT_BANK, FORMAT, Link, MANIFEST, Project, table};
use crate::error::{Error, Result};
use crate::gax::write::{BankDraft, Draft, Label, SongDraft, check_len};
use crate::gax::{Contents, Driver, Layout, MixRate, Song};
use crate::header;

const KEYS: [&str; 8] =
    ["format", "driver", "title", "code", "songs", "jingles", "effects", "table"];

pub(super) fn project(path: &Path) -> Result<Project> {
    let folder = Folder::open(path)?;
    if !super::is_project(path) {
        return Err(
            Error::request(format!("expected a project: a folder with a {MANIFEST}")).in_file(path)
        );
    }
    let file = TextFile::read(path.join(MANIFEST))?;
    let document = Document::parse(&file)?;
    // A later format may have other keys, so its number is the first thing to report.
    document.get("format").map(|it| check_format(it, FORMAT)).transpose()?;
    let manifest = document.fields(&KEYS)?;
    manifest.require("format", FORMAT)?;
    let driver = manifest.read("driver", |it| it.parsed(str::parse))?;
    let songs = paths(&folder, manifest, "songs", Contents::MAX_SONGS)?;
    let effects = paths(&folder, manifest, "effects", Contents::MAX_FX_BANKS)?;
    if songs.is_empty() && effects.is_empty() {
        return Err(
            manifest.fault("expected songs = [\"first.song\"] or effects = [\"effects.toml\"]")
        );
    }
    let table = manifest.read("table", |it| it.parsed(|name| folder.file(name)))?;
    let mut loader = Loader {
        project: Project {
            draft: Draft::default(),
            label: label(manifest)?,
            table: table.map(|path| table::read(&TextFile::read(path)?)).transpose()?,
            links: Vec::new(),
            warnings: Vec::new(),
        },
        driver: driver.unwrap_or(Layout::Gax304.usual_driver()),
        jingles: jingles(&folder, manifest, &songs)?.unwrap_or_default(),
        folder: &folder,
        songs: &songs,
        banks: Vec::new(),
        pending: Vec::new(),
        len: 0,
    };
    songs.iter().try_for_each(|path| loader.song(path))?;
    loader.finish(&effects).map_err(|error| error.in_file(path))
}

pub(super) fn check_format(field: Field<'_>, known: u32) -> Result<()> {
    match field.number::<u32>()? {
        format if format == known => Ok(()),
        _ => {
            Err(field.blame(Error::unsupported(format!("this gaxdeck reads only format {known}"))))
        }
    }
}

fn label(manifest: Fields<'_>) -> Result<Label> {
    let text = |key, len: usize| {
        let fitting = manifest.read(key, |field| {
            let fits = |text: &&str| text.len() <= len && text.bytes().all(Label::is_printable);
            let text = Some(field.text()?).filter(fits);
            text.ok_or_else(|| field.expected(format_args!("at most {len} ASCII characters")))
        });
        fitting.map(|text| text.unwrap_or_default().to_owned())
    };
    Ok(Label {
        title: text("title", header::TITLE.len())?,
        code: text("code", header::CODE.len())?,
    })
}

fn paths(folder: &Folder<'_>, fields: Fields<'_>, key: &str, limit: usize) -> Result<Vec<PathBuf>> {
    let items = fields.items(key)?;
    if let Some(extra) = items.get(limit) {
        return Err(extra.over_limit(format_args!("{limit} files under `{key}`")));
    }
    let mut paths = Vec::new();
    for item in items {
        let path = item.parsed(|name| folder.file(name))?;
        if paths.contains(&path) {
            return Err(item.expected("each file only once"));
        }
        paths.push(path);
    }
    Ok(paths)
}

fn jingles(
    folder: &Folder<'_>,
    fields: Fields<'_>,
    songs: &[PathBuf],
) -> Result<Option<Vec<usize>>> {
    let index = |item: Field<'_>| {
        let path = item.parsed(|name| folder.file(name))?;
        let index = songs.iter().position(|song| *song == path);
        index.ok_or_else(|| item.expected("a file that the manifest lists under `songs`"))
    };
    let list = |it: Field<'_>| {
        it.tuple(0..=256, "a list of at most 256 songs")?.into_iter().map(index).collect()
    };
    fields.read("jingles", list)
}

struct Loader<'a> {
    project: Project,
    folder: &'a Folder<'a>,
    driver: Driver,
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
        let file = TextFile::read(path.to_owned())?;
        let settings = song::settings(&file)?;
        let read = song::read(&file, &settings)?;
        let Header { fields, title, artist, settings, replaces, .. } = read.header;
        if let Some(reverb) = fields.get("reverb") {
            let channels = read.score.channels();
            if settings.reverb.wet_channels as usize > channels {
                let wanted = format!("reverb on at most the song's {channels} channels");
                self.project.warnings.push(reverb.expected(wanted).to_string());
            }
        }
        let missing = "the bank has no such instrument, so this silences the channel";
        let mentions = read.instruments.iter().filter(|(number, _)| **number != 0);
        self.pending.push(Pending {
            jingle_channels: fields.read("jingle_channels", Field::number)?,
            jingle_memory_ms: fields.read("jingle_memory_ms", Field::number)?,
            if_missing: mentions
                .map(|(&number, cell)| (number, file.fault(cell, missing)))
                .collect(),
        });
        self.count(read.score.len()).map_err(|error| error.in_file(path))?;
        let song = SongDraft {
            bank: self.bank_of(fields).map_err(|error| error.in_file(path))?,
            title: title.into(),
            artist: artist.into(),
            score: read.score,
            settings,
            jingles: jingles(self.folder, fields, self.songs)?.unwrap_or(self.jingles.clone()),
        };
        let states = |keys: &[&str]| keys.iter().any(|key| fields.get(key).is_some());
        self.project.links.push(Link {
            replaces,
            states_effects: states(&["fx_voices", "fx_rate", "half_rate_fx"]),
            states_jingle_room: states(&["jingles", "jingle_channels", "jingle_memory_ms"])
                || !song.jingles.is_empty(),
        });
        self.project.draft.songs.push(song);
        Ok(())
    }

    fn bank_of(&mut self, song: Fields<'_>) -> Result<usize> {
        let path = match song.get("instruments") {
            Some(field) => field.parsed(|name| self.folder.file(name))?,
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
        let max_rate = MixRate::for_request(highest.into(), &self.driver).nominal();
        let context = Context { folder: self.folder, driver: &self.driver, max_rate };
        let bank = bank::read(&TextFile::read(path)?, role, &context, &mut self.project.warnings)?;
        self.count(bank.len()).and(Ok(bank))
    }

    fn count(&mut self, len: usize) -> Result<()> {
        self.len += len;
        check_len(self.len)
    }
}
