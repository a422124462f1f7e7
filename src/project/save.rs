//! The files that a project is saved as. No address is in them, so equal data gives equal text.

use std::collections::BTreeMap;

use super::bank::{self, BankFile, Role};
use super::notation::{Keys, quoted};
use super::{FORMAT, MANIFEST, Project, song, table};
use crate::error::{Error, Result};
use crate::gax::write::SongDraft;

const TABLE: &str = "table.toml";
const MAX_TITLE_CHARS: usize = 40;
/// The most text for all songs. A game's comes to a few megabytes.
const MAX_SONG_TEXT: usize = 256 << 20;

/// Each file's name within the project's folder, and its bytes.
pub(super) type Files = Vec<(String, Vec<u8>)>;

/// The manifest comes last, so that a folder is a project only once it is complete.
pub(super) fn files(project: &Project) -> Result<Files> {
    let Project { draft, driver, .. } = project;
    let mut files = Files::new();
    let no_remarks = BTreeMap::new();
    for (index, it) in draft.banks.iter().enumerate() {
        let file = BankFile {
            role: Role::Music,
            name: &bank_name(index),
            folder: &numbered("samples", index),
            project_driver: driver,
            remarks: if index == 0 { &project.remarks } else { &no_remarks },
        };
        files.extend(bank::files(it, &file));
    }
    let mut effects = Vec::new();
    for (index, it) in draft.effects.iter().enumerate() {
        let folder = numbered("effects", index);
        let name = format!("{folder}.toml");
        let file = BankFile {
            role: Role::Effects,
            name: &name,
            folder: &folder,
            project_driver: driver,
            remarks: &no_remarks,
        };
        files.extend(bank::files(it, &file));
        effects.push(quoted(&name));
    }
    let mut manifest = Keys::default();
    manifest.set("format", FORMAT);
    manifest.set("driver", quoted(&driver.to_string()));
    manifest.set_unless("title", quoted(&project.label.title), quoted(""));
    manifest.set_unless("code", quoted(&project.label.code), quoted(""));
    songs(project, &mut manifest, &mut files)?;
    if !effects.is_empty() {
        manifest.set_list("effects", effects);
    }
    if let Some(it) = &project.table {
        manifest.set("table", quoted(TABLE));
        files.push((TABLE.into(), table::text(it).into_bytes()));
    }
    files.push((MANIFEST.into(), manifest.lines().into_bytes()));
    Ok(files)
}

fn songs(project: &Project, manifest: &mut Keys, files: &mut Files) -> Result<()> {
    let songs = &project.draft.songs;
    let names: Vec<_> = (1..).zip(songs).map(|(number, it)| song_name(number, it)).collect();
    let listed = |indices: &[usize]| indices.iter().map(|&index| quoted(&names[index])).collect();
    manifest.set_list("songs", names.iter().map(|name| quoted(name)));
    let shared = songs.first().map_or(&[][..], |first| &first.jingles);
    if !shared.is_empty() {
        manifest.set_list("jingles", listed(shared));
    }
    let mut len = 0;
    for (index, (it, name)) in songs.iter().zip(&names).enumerate() {
        let jingles: Option<Vec<_>> = (it.jingles != shared).then(|| listed(&it.jingles));
        let text = song::text(project, index, &bank_name(it.bank), jingles);
        len += text.len();
        if len > MAX_SONG_TEXT {
            let limit = MAX_SONG_TEXT >> 20;
            return Err(Error::limit(format!("over the limit of {limit} MiB of songs as text")));
        }
        files.push((name.clone(), text.into_bytes()));
    }
    Ok(())
}

fn numbered(stem: &str, index: usize) -> String {
    if index == 0 { stem.into() } else { format!("{stem}-{}", index + 1) }
}

fn bank_name(index: usize) -> String {
    format!("{}.toml", numbered("instruments", index))
}

fn song_name(number: usize, song: &SongDraft) -> String {
    let title: String = song.title.chars().take(MAX_TITLE_CHARS).collect();
    format!("songs/{}.song", slug(&format!("{number:02} {title}")))
}

/// Only letters, digits and dashes.
pub(super) fn slug(text: &str) -> String {
    let text = text.to_lowercase();
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-")
}
