//! A song with a bank of its own, as files for a project that may exist already.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use toml_edit::{Array, DocumentMut, Item, Value};

use super::bank::{self, BankFile, Role};
use super::folder::{self, read_text};
use super::notation::{Keys, quoted};
use super::save::slug;
use super::{FORMAT, Link, MANIFEST, Project, Target, song};
use crate::error::{Error, ErrorKind, Remedy, Result};
use crate::files::{OutputFolder, Overwrite};
use crate::gax::Driver;
use crate::gax::write::{Draft, Settings};

impl Project {
    /// `remarks` are comments for the instruments. Unless the song was made for a game, its file
    /// will leave the settings for effects and jingles to the game that it is patched into.
    pub(crate) fn of_one_song(
        draft: Draft,
        remarks: BTreeMap<u8, String>,
        is_for_a_game: bool,
    ) -> Self {
        let driver = draft.banks[0].driver.clone();
        let link = Link {
            replaces: None,
            states_effects: is_for_a_game,
            states_jingle_room: is_for_a_game,
        };
        Self { links: vec![link], remarks, ..Self::of(draft, driver) }
    }

    pub(crate) fn driver(&self) -> Driver {
        self.driver.clone()
    }

    pub(crate) fn first_settings(&self) -> Option<Settings> {
        self.draft.songs.first().map(|song| song.settings)
    }

    /// The channels of the first song, and its instruments.
    pub(crate) fn first_song_size(&self) -> (usize, usize) {
        let song = &self.draft.songs[0];
        (song.score.channels(), self.draft.banks[song.bank].instruments.len())
    }

    /// Says which song of a game the first song replaces.
    pub(crate) fn set_replaces(&mut self, target: Target) {
        self.links[0].replaces = Some(target);
    }

    /// Writes the first song and its bank into `folder` under `name`, and lists it in the manifest.
    /// `existing` is the project that is there, if any. Gives the name of the song's file.
    pub(crate) fn add_to(
        &self,
        folder: &Path,
        existing: Option<&Self>,
        name: &str,
        overwrite: Overwrite,
    ) -> Result<String> {
        let stem = Some(slug(name)).filter(|stem| !stem.is_empty()).unwrap_or("song".into());
        let song_name = format!("songs/{stem}.song");
        let bank_name = format!("instruments/{stem}.toml");
        let bank_file = BankFile {
            role: Role::Music,
            name: &bank_name,
            folder: &format!("samples/{stem}"),
            project_driver: existing.map_or(&self.driver, |project| &project.driver),
            remarks: &self.remarks,
        };
        let mut files = bank::files(&self.draft.banks[0], &bank_file);
        // The manifest's jingles would otherwise decide what the song keeps room for.
        let jingles = self.links[0].states_jingle_room.then(Vec::new);
        files.push((song_name.clone(), song::text(self, 0, &bank_name, jingles).into_bytes()));

        let mut output = OutputFolder::create(folder, overwrite)?;
        if existing.is_none() {
            let mut manifest = Keys::default();
            manifest.set("format", FORMAT);
            manifest.set("driver", quoted(&self.driver.to_string()));
            manifest.set_list("songs", [quoted(&song_name)]);
            files.push((MANIFEST.into(), manifest.lines().into_bytes()));
            folder::write(output, &files)?;
            return Ok(song_name);
        }
        let manifest = listing(&read_text(folder.join(MANIFEST))?.text, &song_name)?;
        for (name, bytes) in files.iter().rev() {
            // An earlier import's files were read with the project, but are meant to be replaced.
            match overwrite {
                Overwrite::Replace => output.update(name, bytes)?,
                Overwrite::Refuse if folder.join(name).exists() => {
                    let error =
                        Error::new(ErrorKind::Io(io::ErrorKind::AlreadyExists), "already exists");
                    return Err(error.with_remedy(Remedy::Replace).in_file(folder.join(name)));
                }
                Overwrite::Refuse => output.write(name, bytes)?,
            }
        }
        output.update(MANIFEST, manifest.as_bytes())?;
        output.finish()?;
        Ok(song_name)
    }
}

/// The manifest with `song` last among its songs, and all else as it was written.
fn listing(manifest: &str, song: &str) -> Result<String> {
    let mut document: DocumentMut = manifest.parse().map_err(Error::malformed)?;
    let songs = document.entry("songs").or_insert(Item::Value(Array::new().into()));
    let songs = songs.as_array_mut().ok_or_else(|| Error::malformed("expected a list of songs"))?;
    if !songs.iter().any(|listed| listed.as_str() == Some(song)) {
        let before = songs.iter().last().and_then(|last| last.decor().prefix()?.as_str());
        let indent = before.and_then(|text| text.rfind('\n').map(|at| text[at..].to_owned()));
        match indent {
            Some(indent) => songs.push_formatted(Value::from(song).decorated(indent, "")),
            None => songs.push(song),
        }
    }
    Ok(document.to_string())
}
