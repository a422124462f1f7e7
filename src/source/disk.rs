//! Files on disk. No other part of `source` knows of them.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use walkdir::WalkDir;

use super::file::{Store, Stream};
use super::names::{self, has_extension};
use super::{File, MAX_FILE_LEN, too_large};
use crate::error::{Error, Result};
use crate::text;

/// A folder with more is probably a whole disk, named by mistake.
const MAX_FOLDER_FILES: usize = 100_000;

/// The disk as it is during one opening. Clones share what it has read of folders, because all of
/// a set's files ask the same.
#[derive(Debug, Clone, Default)]
pub(crate) struct Disk(Arc<Folders>);

#[derive(Debug, Default)]
struct Folders(Mutex<HashMap<PathBuf, Arc<Folder>>>);

#[derive(Debug)]
struct Folder {
    names: Vec<OsString>,
    /// Indexes into `names`. Of those that fold alike, the first is kept.
    by_folded_name: HashMap<String, usize>,
}

impl Disk {
    /// The file at a path that the user gave. A pipe can be read only once, so that is done now.
    pub(crate) fn named(&self, path: &Path) -> Result<File> {
        let file = self.file(path.into());
        if path.is_file() {
            return Ok(file);
        }
        match fs::File::open(path) {
            Ok(pipe) => self.piped(path, pipe),
            Err(error) => Err(file.blame(self.explain(path, error))),
        }
    }

    /// A file that is read now. Its neighbours are those that `name` would have.
    pub(crate) fn piped(&self, name: &Path, pipe: impl Read) -> Result<File> {
        let file = self.file(name.into());
        let mut bytes = Vec::new();
        pipe.take(MAX_FILE_LEN + 1).read_to_end(&mut bytes).map_err(|error| file.blame(error))?;
        if bytes.len() as u64 > MAX_FILE_LEN {
            return Err(file.blame(too_large("what comes through the pipe", MAX_FILE_LEN)));
        }
        Ok(file.with_bytes(bytes))
    }

    pub(super) fn file(&self, path: PathBuf) -> File {
        File::new(path, self.0.clone())
    }

    fn explain(&self, path: &Path, error: io::Error) -> Error {
        let folder = path.parent().unwrap_or(path);
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        match self.0.child(folder, &name) {
            Some(twin) if error.kind() == io::ErrorKind::NotFound && twin != path => {
                let twin = twin.display();
                let message =
                    format!("there is no such file, but `{twin}` differs only in case or accents");
                Error::new(Error::from(error).kind(), message)
            }
            _ => error.into(),
        }
    }
}

impl Folders {
    fn read(&self, folder: &Path) -> Arc<Folder> {
        let mut folders = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let found = folders.entry(folder.into()).or_insert_with(|| Arc::new(Folder::read(folder)));
        Arc::clone(found)
    }

    fn child(&self, folder: &Path, name: &str) -> Option<PathBuf> {
        let exact = folder.join(name);
        if exact.exists() {
            return Some(exact);
        }
        // By its real path, a folder is kept once however many ways lead to it.
        let listed = self.read(&fs::canonicalize(folder.join(".")).ok()?);
        let index = *listed.by_folded_name.get(&text::folded(name))?;
        Some(folder.join(&listed.names[index]))
    }
}

impl Folder {
    fn read(folder: &Path) -> Self {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let mut names: Vec<_> = entries.map(|entry| entry.file_name()).collect();
        names.sort();
        let mut by_folded_name = HashMap::new();
        for (index, name) in names.iter().enumerate() {
            for spelling in text::spellings(name.as_encoded_bytes()) {
                by_folded_name.entry(text::folded(&spelling)).or_insert(index);
            }
        }
        Self { names, by_folded_name }
    }
}

impl Store for Folders {
    fn len(&self, file: &Path) -> Result<u64> {
        Ok(fs::metadata(file)?.len())
    }

    fn stream(&self, file: &Path) -> Result<Box<dyn Stream>> {
        Ok(Box::new(BufReader::new(fs::File::open(file)?)))
    }

    fn find(&self, folder: &Path, steps: &[&str]) -> Option<PathBuf> {
        let mut path = folder.to_owned();
        for step in steps {
            path = self.child(&path, step)?;
        }
        // Reading a pipe or a device might never end.
        path.is_file().then_some(path)
    }

    fn files_in(&self, folder: &Path, extensions: &[&str]) -> Vec<PathBuf> {
        let Ok(real) = fs::canonicalize(folder.join(".")) else { return Vec::new() };
        let listed = self.read(&real);
        let names = listed.names.iter().filter(|name| has_extension(Path::new(name), extensions));
        names.map(|name| folder.join(name)).filter(|path| path.is_file()).collect()
    }

    fn is_disk(&self) -> bool {
        true
    }

    fn identity(&self, file: &Path) -> PathBuf {
        fs::canonicalize(file).unwrap_or_else(|_| file.into())
    }
}

/// The files in and under a folder, none of which is opened. Hidden folders are left out, and one
/// that `is_whole` is an item itself.
pub(crate) fn files_under(
    folder: &Path,
    is_whole: impl Fn(&Path) -> bool,
) -> Result<Vec<Result<PathBuf>>> {
    let mut items = Vec::new();
    let mut walk = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
    let mut count = 0;
    while let Some(found) = walk.next() {
        count += 1;
        if count > MAX_FOLDER_FILES {
            let message = format!("over the limit of {MAX_FOLDER_FILES} files in a folder");
            return Err(Error::limit(message).in_file(folder));
        }
        match found {
            Err(error) => {
                let path = error.path().unwrap_or(folder).to_owned();
                let cause = error.into_io_error().unwrap_or(io::Error::other("a loop of links"));
                items.push(Err(Error::from(cause).in_file(path)));
            }
            Ok(found) if found.file_type().is_dir() => {
                if names::is_hidden_folder(found.file_name()) {
                    walk.skip_current_dir();
                } else if is_whole(found.path()) {
                    walk.skip_current_dir();
                    items.push(Ok(found.into_path()));
                }
            }
            Ok(found) if found.path().is_file() => items.push(Ok(found.into_path())),
            Ok(_) => {}
        }
    }
    Ok(items)
}
