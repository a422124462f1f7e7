//! The files that a project is saved as. No address is in them, so equal data gives equal text.

use super::bank::{self, Role};
use super::notation::{Keys, quoted};
use super::{FORMAT, MANIFEST, Project, song, table};
use crate::error::{Error, Result};
use crate::gax::Layout;
use crate::gax::write::SongDraft;

const TABLE: &str = "table.toml";
const MAX_TITLE_CHARS: usize = 40;
/// The most text for all songs. A game's comes to a few megabytes.
const MAX_SONG_TEXT: usize = 256 << 20;

/// The manifest comes last, so that a folder is a project only once it is complete.
pub(super) fn files(project: &Project) -> Result<Vec<(String, Vec<u8>)>> {
    let draft = &project.draft;
    let first_bank = draft.banks.first().or(draft.effects.first());
    let driver = first_bank.map_or(Layout::Gax304.usual_driver(), |bank| bank.driver.clone());
    let mut files = Vec::new();
    for (index, it) in draft.banks.iter().enumerate() {
        let folder = numbered("samples", index);
        files.extend(bank::files(it, Role::Music, &bank_name(index), &folder, &driver));
    }
    let mut effects = Vec::new();
    for (index, it) in draft.effects.iter().enumerate() {
        let folder = numbered("effects", index);
        let name = format!("{folder}.toml");
        files.extend(bank::files(it, Role::Effects, &name, &folder, &driver));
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

fn songs(project: &Project, manifest: &mut Keys, files: &mut Vec<(String, Vec<u8>)>) -> Result<()> {
    let songs = &project.draft.songs;
    let names: Vec<_> = (1..).zip(songs).map(|(number, it)| song_name(number, it)).collect();
    let listed = |indices: &[usize]| indices.iter().map(|&index| quoted(&names[index])).collect();
    manifest.set_list("songs", names.iter().map(|name| quoted(name)));
    let shared = songs.first().map_or(&[][..], |first| &first.jingles);
    if !shared.is_empty() {
        manifest.set_list("jingles", listed(shared));
    }
    let mut len = 0;
    for (it, name) in songs.iter().zip(&names) {
        let jingles: Option<Vec<_>> = (it.jingles != shared).then(|| listed(&it.jingles));
        let text = song::text(it, &project.draft, &bank_name(it.bank), jingles);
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

/// A number, then only letters, digits and dashes: distinct and legal on every system.
fn song_name(number: usize, song: &SongDraft) -> String {
    let title: String = song.title.to_lowercase().chars().take(MAX_TITLE_CHARS).collect();
    let words = title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    format!("songs/{number:02}{}.song", words.flat_map(|word| ["-", word]).collect::<String>())
}
