//! A project on disk. The rest of the module works on bytes.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::save::{self, Files};
use super::text::TextFile;
use super::{MANIFEST, Project, load, receipt};
use crate::error::{Error, Result};
use crate::files::{self, OutputFolder, Overwrite};

/// Room for a song of 255 orders that all differ, each with 511 rows of 32 channels.
const MAX_TEXT_LEN: u64 = 64 << 20;
/// The longest sample, as stereo floating point at 192 kHz, is smaller.
const MAX_SAMPLE_FILE_LEN: u64 = 128 << 20;
/// What Notepad and a careless hand make of the manifest's name.
const MISNAMED_MANIFESTS: [&str; 4] =
    ["project.toml.txt", "Project.toml", "project.TOML", "PROJECT.TOML"];

impl Project {
    /// Reads a project folder, given the folder or its `project.toml`.
    ///
    /// # Errors
    /// A mistake in a text file is reported with the file, the line and the text at fault.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = folder_of(path.as_ref());
        let folder = Folder::open(path)?;
        load::project(&folder, &folder.manifest()?).map_err(|error| error.in_file(path))
    }

    /// Writes the project into `folder`, which is made if need be: all of it, or nothing.
    ///
    /// With [`Overwrite::Replace`], the files of an earlier save go too, unless they have been
    /// edited since. All others stay.
    pub fn save(&self, folder: impl AsRef<Path>, overwrite: Overwrite) -> Result<()> {
        let (folder, files) = (folder.as_ref(), save::files(self)?);
        let mut output = OutputFolder::create(folder, overwrite)?;
        if overwrite == Overwrite::Replace {
            for old in receipt::unedited_files(&Folder::open(folder)?) {
                if files.iter().all(|(name, _)| *name != old) {
                    output.remove(old)?;
                }
            }
        }
        output.update(receipt::NAME, receipt::text(&files).as_bytes())?;
        write(output, &files)
    }
}

pub(super) fn write(mut output: OutputFolder, files: &Files) -> Result<()> {
    for (name, bytes) in files {
        output.write(name, bytes)?;
    }
    output.finish()
}

/// Whether `path` is a project folder or the `project.toml` in one. A misnamed manifest counts, so
/// that opening it can say what is wrong.
pub(crate) fn is_project(path: impl AsRef<Path>) -> bool {
    let folder = folder_of(path.as_ref());
    folder.is_dir() && manifest_names().any(|name| folder.join(name).is_file())
}

fn manifest_names() -> impl Iterator<Item = &'static str> {
    [MANIFEST].into_iter().chain(MISNAMED_MANIFESTS)
}

/// The folder of a project that may be named by its manifest.
pub(crate) fn folder_of(path: &Path) -> &Path {
    if manifest_names().any(|name| path.ends_with(name)) { files::folder_of(path) } else { path }
}

pub(super) struct Folder<'a> {
    /// As the user wrote it, for messages.
    path: &'a Path,
    canonical: PathBuf,
}

impl<'a> Folder<'a> {
    fn open(path: &'a Path) -> Result<Self> {
        let canonical = fs::canonicalize(path).map_err(|error| Error::from(error).in_file(path))?;
        Ok(Self { path, canonical })
    }

    fn manifest(&self) -> Result<TextFile> {
        let message = match manifest_names().find(|name| self.path.join(name).is_file()) {
            Some(MANIFEST) => return read_text(self.path.join(MANIFEST)),
            Some(other) => format!("the manifest is called {other}; rename it to {MANIFEST}"),
            None => format!("expected a project: a folder with a {MANIFEST}"),
        };
        Err(Error::request(message).in_file(self.path))
    }

    /// The file that a project calls `name`. Two spellings of one name give the same path.
    pub(super) fn file(&self, name: &str) -> Result<PathBuf> {
        if name.contains(char::is_control) {
            return Err(Error::malformed(
                "a backslash in double quotes starts an escape; write / instead, or use single quotes",
            ));
        }
        let outside = || Error::malformed("expected a path that stays inside the project's folder");
        let parts = name.split(['/', '\\']).filter(|part| !matches!(*part, "" | "."));
        if name.starts_with(['/', '\\']) || parts.clone().any(|it| it == ".." || it.contains(':')) {
            return Err(outside());
        }
        let path = parts.clone().fold(self.path.to_owned(), |path, part| path.join(part));
        // A link can lead outside too.
        let target = fs::canonicalize(&path).map_err(|error| self.missing(parts, error))?;
        if !target.starts_with(&self.canonical) {
            return Err(outside());
        }
        if !target.is_file() {
            return Err(Error::malformed("expected the path of a file"));
        }
        Ok(path)
    }

    /// `error`, or else the name that was probably meant.
    fn missing<'p>(&self, parts: impl Iterator<Item = &'p str>, error: io::Error) -> Error {
        let mut found: Vec<String> = Vec::new();
        for part in parts {
            let entries = fs::read_dir(self.path.join(found.join("/"))).into_iter().flatten();
            let names =
                entries.flatten().map(|entry| entry.file_name().to_string_lossy().into_owned());
            let is_near =
                |name: &String| name.to_lowercase().trim_end_matches(".txt") == part.to_lowercase();
            match names.filter(is_near).max_by_key(|name| name == part) {
                Some(name) => found.push(name),
                None => return error.into(),
            }
        }
        let found = found.join("/");
        let cause = if found.ends_with(".txt") { "has .txt added" } else { "differs in case" };
        if error.kind() == io::ErrorKind::NotFound && self.path.join(&found).exists() {
            Error::malformed(format!("there is no such file, but {found}, whose name {cause}"))
        } else {
            error.into()
        }
    }
}

pub(super) fn read_text(path: PathBuf) -> Result<TextFile> {
    let bytes = files::read(&path, MAX_TEXT_LEN, "a project's text file")?;
    Ok(TextFile::new(path, &bytes))
}

pub(super) fn read_sample(path: &Path) -> Result<Vec<u8>> {
    files::read(path, MAX_SAMPLE_FILE_LEN, "a sample's file")
}
