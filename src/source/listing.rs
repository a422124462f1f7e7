//! Files, sorted into things that open as one game each or hold more.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::archive::{self, Format};
use super::gsf::{Scope, Set};
use super::names::{self, NameOrder};
use super::playlist::{self, Line, Target};
use super::{Disk, File, Kind, disk, member};
use crate::error::{Error, Result};

#[derive(Debug)]
pub(crate) enum Entry {
    /// A file that stands alone. `songs` are those that a playlist wants of it, if not all.
    File {
        file: File,
        kind: Kind,
        songs: Vec<usize>,
    },
    Set(Set),
    Archive {
        file: File,
        format: Format,
        wanted: Wanted,
    },
    /// A folder that was not looked into, or a name that is no file's.
    Other {
        path: PathBuf,
        songs: Vec<usize>,
    },
    Failed(Error),
}

/// What is wanted of a folder or archive.
#[derive(Debug, Clone)]
pub(crate) enum Wanted {
    All,
    Member(PathBuf),
    /// A member that may as well be in another archive.
    MemberIfThere(PathBuf),
}

impl Entry {
    pub(crate) fn location(&self) -> Option<&Path> {
        match self {
            Self::File { file, .. } | Self::Archive { file, .. } => Some(file.location()),
            Self::Set(set) => Some(set.location()),
            Self::Other { path, .. } => Some(path),
            Self::Failed(_) => None,
        }
    }

    /// The file, or any one of a set's.
    pub(crate) fn file(&self) -> Option<&File> {
        match self {
            Self::File { file, .. } | Self::Archive { file, .. } => Some(file),
            Self::Set(set) => Some(set.first_file()),
            Self::Other { .. } | Self::Failed(_) => None,
        }
    }

    /// Whether the archive that it is in has passed a limit, which has been reported.
    pub(crate) fn is_cut_off(&self) -> bool {
        self.file().is_some_and(File::is_cut_off)
    }
}

/// The entries for what the user named, in that order. The files of a set are one, and a playlist
/// stands for its lines. With `in_playlist_order`, lines are one entry only where they are adjacent.
pub(crate) fn of_named(mut targets: Vec<Target>, in_playlist_order: bool) -> Vec<Entry> {
    // `set/*` names the notes and the pictures too.
    let is_side_file =
        |it: &Target| matches!(it, Target::File(it) if names::is_side_file(it.location()));
    if !targets.iter().all(is_side_file) {
        targets.retain(|target| !is_side_file(target));
    }
    let lines = targets.into_iter().map(|target| Line { target, song: None });
    let entries = sort(lines.collect(), Scope::Named, false);
    let sets =
        entries.iter().filter_map(|it| if let Entry::Set(set) = it { Some(set) } else { None });
    let in_sets: HashSet<_> = sets.flat_map(Set::files).map(File::identity).collect();
    let mut expanded = Vec::new();
    for entry in entries {
        match entry {
            Entry::File { file, kind: Kind::Playlist, .. } => match playlist::lines(&file) {
                // And the set's own playlist.
                Ok(lines) if is_playlist_of(&lines, &in_sets) => {}
                Ok(lines) => expanded.extend(sort(lines, Scope::Listed, in_playlist_order)),
                Err(error) => expanded.push(Entry::Failed(error)),
            },
            other => expanded.push(other),
        }
    }
    expanded
}

fn is_playlist_of(lines: &[Line], files: &HashSet<PathBuf>) -> bool {
    !files.is_empty()
        && lines.iter().all(|line| match &line.target {
            Target::File(file) => files.contains(&file.identity()),
            Target::Other(_) => false,
            Target::Failed(_) => true,
        })
}

/// The entries in and under a folder. One that `is_whole` is not looked into.
pub(crate) fn of_folder(
    folder: &Path,
    is_whole: impl Fn(&Path) -> bool,
    wanted: &Wanted,
) -> Result<Vec<Entry>> {
    let disk = Disk::default();
    let mut targets = Vec::new();
    for found in disk::files_under(folder, is_whole)? {
        match found {
            Ok(path) if path.is_dir() => targets.push(Target::Other(path)),
            Ok(path) if names::is_side_file(&path) => {}
            Ok(path) => targets.push(Target::File(disk.file(path))),
            Err(error) => targets.push(Target::Failed(error)),
        }
    }
    of_collection(folder, targets, wanted)
}

pub(crate) fn of_archive(file: &File, format: Format, wanted: &Wanted) -> Result<Vec<Entry>> {
    let targets = archive::files(file, format)?.into_iter().map(Target::File);
    of_collection(file.location(), targets.collect(), wanted)
}

fn of_collection(root: &Path, targets: Vec<Target>, wanted: &Wanted) -> Result<Vec<Entry>> {
    let (Wanted::Member(name) | Wanted::MemberIfThere(name)) = wanted else {
        return Ok(found(targets));
    };
    let entries = of_member(root, targets, name)?;
    if entries.is_empty() && matches!(wanted, Wanted::Member(_)) {
        return Err(no_member(root, name));
    }
    Ok(entries)
}

pub(crate) fn no_member(root: &Path, name: &Path) -> Error {
    Error::request(format!("it has no member `{}`", name.display())).in_file(root)
}

/// The entries that a member's name means, or else the archives that it may be in.
fn of_member(root: &Path, mut targets: Vec<Target>, name: &Path) -> Result<Vec<Entry>> {
    targets.retain(|target| target.location().is_some());
    let locations: Vec<_> = targets.iter().filter_map(Target::location).collect();
    let matches = member::matches(root, &locations, name);
    match &matches[..] {
        [] => Ok(of_unlisted_member(root, found(targets), name)),
        [only] if only.inner.is_none() => of_one_member(targets, only.index),
        _ => {
            let inner: HashMap<_, _> = matches
                .iter()
                .map(|it| (locations[it.index].to_owned(), it.inner.clone()))
                .collect();
            targets.retain(|target| target.location().is_some_and(|it| inner.contains_key(it)));
            let mut entries = found(targets);
            let as_wanted = if matches.len() == 1 { Wanted::Member } else { Wanted::MemberIfThere };
            entries.retain_mut(|entry| {
                let inner = entry.location().and_then(|location| inner.get(location)?.clone());
                match (entry, inner) {
                    (_, None) => true,
                    (Entry::Archive { wanted, .. }, Some(inner)) => {
                        *wanted = as_wanted(inner);
                        true
                    }
                    (_, Some(_)) => false,
                }
            });
            Ok(entries)
        }
    }
}

/// A set that goes by a name which no file has, or else every archive, to be searched.
fn of_unlisted_member(root: &Path, mut entries: Vec<Entry>, name: &Path) -> Vec<Entry> {
    let mut sets: Vec<_> = entries.extract_if(.., |it| matches!(it, Entry::Set(_))).collect();
    let locations: Vec<_> = sets.iter().filter_map(Entry::location).collect();
    if let [only] = &member::matches(root, &locations, name)[..] {
        return vec![sets.swap_remove(only.index)];
    }
    entries.retain_mut(|entry| {
        let Entry::Archive { wanted, .. } = entry else { return false };
        *wanted = Wanted::MemberIfThere(name.into());
        true
    });
    entries
}

/// A library stands for its whole set, a playlist for its lines, and a minigsf for itself.
fn of_one_member(mut targets: Vec<Target>, index: usize) -> Result<Vec<Entry>> {
    let target = targets.remove(index);
    if let Target::File(file) = &target
        && file.clone().examine()? == Kind::Gsf
    {
        targets.push(Target::File(file.clone()));
        let mut entries = found(targets);
        entries.retain(|entry| matches!(entry, Entry::Set(set) if set.has_library(file)));
        if !entries.is_empty() {
            return Ok(entries);
        }
    }
    Ok(of_named(vec![target], false))
}

/// The entries for files that were come upon, by name, without those that cannot be games.
fn found(mut targets: Vec<Target>) -> Vec<Entry> {
    targets.retain(|target| !target.location().is_some_and(names::is_playlist));
    targets.sort_by_cached_key(|target| target.location().map(NameOrder::of));
    let lines = targets.into_iter().map(|target| Line { target, song: None });
    let mut entries = sort(lines.collect(), Scope::Found, false);
    entries.retain(|entry| match entry {
        Entry::File { file, kind: Kind::Unrelated(_) | Kind::Playlist, .. } => {
            names::promises_music(file.location())
        }
        _ => true,
    });
    entries.sort_by_cached_key(|entry| entry.location().map(NameOrder::of));
    entries
}

/// Makes one entry of the files of a set, and of the lines that name songs of one file.
fn sort(lines: Vec<Line>, scope: Scope, only_adjacent: bool) -> Vec<Entry> {
    let mut entries: Vec<(usize, Entry)> = Vec::new();
    let mut gsfs = Vec::new();
    // For each file whose songs are listed: its index in `entries`, and its latest line.
    let mut with_songs: HashMap<PathBuf, (usize, usize)> = HashMap::new();
    for (position, Line { target, song }) in lines.into_iter().enumerate() {
        if matches!(&target, Target::File(file) if file.is_cut_off()) {
            continue;
        }
        if let (Some(song), Some(location)) = (song, target.location()) {
            if let Some((index, latest)) = with_songs.get_mut(location)
                && (!only_adjacent || *latest + 1 == position)
                && let Some((_, Entry::File { songs, .. } | Entry::Other { songs, .. })) =
                    entries.get_mut(*index)
            {
                songs.push(song);
                *latest = position;
                continue;
            }
            with_songs.insert(location.into(), (entries.len(), position));
        }
        match entry_of(target, song) {
            Entry::File { file, kind: Kind::Gsf, songs } if songs.is_empty() => {
                gsfs.push((position, file));
            }
            entry => entries.push((position, entry)),
        }
    }
    let (sets, errors) = Set::all(&gsfs, scope);
    for set in sets {
        if only_adjacent {
            entries.extend(set.runs().map(|run| (run.position(), Entry::Set(run))));
        } else {
            entries.push((set.position(), Entry::Set(set)));
        }
    }
    entries.extend(errors.into_iter().map(|(position, error)| (position, Entry::Failed(error))));
    entries.sort_by_key(|(position, _)| *position);
    entries.into_iter().map(|(_, entry)| entry).collect()
}

fn entry_of(target: Target, song: Option<usize>) -> Entry {
    let songs = Vec::from_iter(song);
    let mut file = match target {
        Target::File(file) => file,
        Target::Other(path) => return Entry::Other { path, songs },
        Target::Failed(error) => return Entry::Failed(error),
    };
    match file.examine() {
        Ok(Kind::Archive(format)) => Entry::Archive { file, format, wanted: Wanted::All },
        Ok(Kind::Text | Kind::Unknown) if names::is_playlist(file.location()) => {
            Entry::File { file, kind: Kind::Playlist, songs }
        }
        Ok(kind) => Entry::File { file, kind, songs },
        Err(error) => Entry::Failed(error),
    }
}

impl Target {
    fn location(&self) -> Option<&Path> {
        match self {
            Self::File(file) => Some(file.location()),
            Self::Other(path) => Some(path),
            Self::Failed(_) => None,
        }
    }
}
