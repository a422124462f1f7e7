//! The files of a folder or archive, sorted into things that open as one game each.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::gsf::{Libraries, Set, Stack};
use super::{File, Kind, archive};
use crate::error::{Error, Result};
use crate::text;

/// A folder with more is probably a whole disk, named by mistake.
const MAX_FOLDER_FILES: usize = 100_000;
/// Where macOS puts what it adds to an archive.
const MAC_FOLDER: &str = "__MACOSX";

#[derive(Debug)]
pub(crate) enum Entry {
    /// A file that stands alone. It may be an archive, with entries of its own.
    File(File),
    Set(Set),
    /// A folder that is one thing, and was not looked into.
    Folder(PathBuf),
    Failed(Error),
}

impl Entry {
    pub(crate) fn location(&self) -> Option<&Path> {
        match self {
            Self::File(file) | Self::Set(Set { file, .. }) => Some(file.location()),
            Self::Folder(path) => Some(path),
            Self::Failed(_) => None,
        }
    }
}

/// The entries in and under a folder, but for hidden folders and those that are `whole`.
pub(crate) fn of_folder(
    folder: &Path,
    whole: impl Fn(&Path) -> bool,
    member: Option<&Path>,
) -> Result<Vec<Entry>> {
    let (mut files, mut others) = (Vec::new(), Vec::new());
    let mut walk = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
    for count in 0.. {
        let Some(found) = walk.next() else { break };
        if count == MAX_FOLDER_FILES {
            let message = format!("over the limit of {MAX_FOLDER_FILES} files in a folder");
            return Err(Error::limit(message).in_file(folder));
        }
        let found = match found {
            Ok(found) => found,
            Err(error) => {
                let path = error.path().unwrap_or(folder).to_owned();
                let cause = error
                    .into_io_error()
                    .unwrap_or_else(|| std::io::Error::other("a loop of links"));
                others.push(Entry::Failed(Error::from(cause).in_file(path)));
                continue;
            }
        };
        let name = found.file_name();
        let is_hidden = name == MAC_FOLDER || name.as_encoded_bytes().starts_with(b".");
        if found.file_type().is_dir() && (is_hidden || whole(found.path())) {
            walk.skip_current_dir();
            others.extend((!is_hidden).then(|| Entry::Folder(found.into_path())));
        } else if found.path().is_file() {
            files.push(File::on_disk(found.into_path()));
        }
    }
    entries(folder, files, others, member)
}

pub(crate) fn of_archive(file: &File, member: Option<&Path>) -> Result<Vec<Entry>> {
    let mut files = archive::files(file)?;
    let is_clutter = |name: &Path| name.iter().any(|step| step == MAC_FOLDER);
    files.retain(|found| !found.location().strip_prefix(file.location()).is_ok_and(is_clutter));
    entries(file.location(), files, Vec::new(), member)
}

/// All the entries under `root`, or the one that `member` names or leads into.
fn entries(
    root: &Path,
    files: Vec<File>,
    others: Vec<Entry>,
    member: Option<&Path>,
) -> Result<Vec<Entry>> {
    let Some(member) = member else {
        let mut entries = group(&files);
        entries.extend(others);
        entries.sort_by_cached_key(|entry| entry.location().map(folded));
        return Ok(entries);
    };
    let locations =
        files.iter().map(File::location).chain(others.iter().filter_map(Entry::location));
    let named = named(root, &locations.collect::<Vec<_>>(), member)?;
    let is_named = |location: &Path| named.contains(location);
    let mut chosen: Vec<_> =
        files.iter().filter(|file| is_named(file.location())).cloned().collect();
    let mut entries: Vec<_> =
        others.into_iter().filter(|it| it.location().is_some_and(is_named)).collect();
    if chosen.len() != 1 {
        entries.extend(group(&chosen));
        return Ok(entries);
    }
    // A library stands for its whole set, and a minigsf for itself.
    let file = chosen.remove(0);
    let is_its_set =
        |entry: &Entry| matches!(entry, Entry::Set(set) if set.location() == file.location());
    let set = file
        .kind()
        .is_ok_and(|kind| kind == Kind::Gsf)
        .then(|| group(&files).into_iter().find(is_its_set));
    entries.push(set.flatten().unwrap_or(Entry::File(file)));
    Ok(entries)
}

/// A path as it is compared: in lower case, whatever its encoding.
fn folded(path: &Path) -> PathBuf {
    path.iter().map(|step| text::decode(step.as_encoded_bytes()).to_lowercase()).collect()
}

/// What `member` means: a file by its path or the end of that, all in a folder, or an archive that
/// it leads into.
fn named(root: &Path, locations: &[&Path], member: &Path) -> Result<HashSet<PathBuf>> {
    let lower = folded(member);
    let tests: [&dyn Fn(&Path) -> bool; 4] = [
        &|name| member.starts_with(name),
        // JSON has only this form of a name that is not UTF-8.
        &|name| lower.starts_with(folded(name)) || member.starts_with(&*name.to_string_lossy()),
        &|name| folded(name).starts_with(&lower),
        &|name| folded(name).ends_with(&lower),
    ];
    let fitting = |fits: &dyn Fn(&Path) -> bool| -> HashSet<PathBuf> {
        let found = locations.iter().filter(|location| location.strip_prefix(root).is_ok_and(fits));
        found.map(PathBuf::from).collect()
    };
    tests.into_iter().map(fitting).find(|found| !found.is_empty()).ok_or_else(|| {
        Error::request(format!("it has no member `{}`", member.display())).in_file(root)
    })
}

/// Makes one entry of the minigsfs that share their music, and leaves out what cannot be a game.
fn group(files: &[File]) -> Vec<Entry> {
    let mut entries = Vec::new();
    let mut libraries = Libraries::default();
    let mut stacks = Vec::new();
    // A damaged library would otherwise be reported once for each minigsf.
    let mut reported = HashSet::new();
    for file in files {
        let outcome = file.kind().and_then(|kind| {
            match kind {
                Kind::Gsf => stacks.push(libraries.stack(file)?),
                Kind::Empty | Kind::Unrelated(_) => {}
                _ => entries.push(Entry::File(file.clone())),
            }
            Ok(())
        });
        let fresh = outcome.err().filter(|error| reported.insert(error.to_string()));
        entries.extend(fresh.map(Entry::Failed));
    }
    entries.extend(gsf_entries(stacks));
    entries
}

fn gsf_entries(mut stacks: Vec<Stack>) -> Vec<Entry> {
    let libraries: HashSet<PathBuf> = (stacks.iter())
        .flat_map(|stack| {
            stack.layers.iter().filter(|layer| layer.identity != stack.outermost.identity)
        })
        .map(|layer| layer.identity.clone())
        .collect();
    let listed: HashMap<PathBuf, File> = stacks
        .iter()
        .map(|it| (it.outermost.identity.clone(), it.outermost.file.clone()))
        .collect();
    stacks.retain(|stack| !libraries.contains(&stack.outermost.identity));
    stacks.sort_by_cached_key(|stack| folded(stack.outermost.file.location()));

    let mut entries = Vec::new();
    let mut sets: Vec<Set> = Vec::new();
    let mut set_numbers = HashMap::new();
    for stack in stacks {
        let music: Vec<_> = stack.layers.iter().filter(|layer| layer.holds_music).collect();
        let Some(last) = music.last().filter(|_| !stack.outermost.holds_music) else {
            entries.push(Entry::File(stack.outermost.file.clone()));
            continue;
        };
        let key: Vec<_> = music.iter().map(|layer| layer.identity.clone()).collect();
        let number = *set_numbers.entry(key).or_insert_with(|| {
            let file = listed.get(&last.identity).unwrap_or(&stack.outermost.file).clone();
            sets.push(Set { file, members: Vec::new() });
            sets.len() - 1
        });
        sets[number].members.push(stack);
    }
    entries.extend(sets.into_iter().map(Entry::Set));
    entries
}
