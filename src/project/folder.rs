//! The files of a project: paths that stay inside it, and text that knows its lines.

use std::fmt::Display;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::error::{Error, ErrorKind, Result};
use crate::files::{self, Overwrite};
use crate::text;

/// Room for a song of 255 orders that all differ, each with 511 rows of 32 channels.
const MAX_TEXT_LEN: u64 = 64 << 20;
/// How much of the text at fault an error quotes.
const MAX_QUOTE_CHARS: usize = 60;

pub(super) struct Folder<'a> {
    /// As the user wrote it, for messages.
    path: &'a Path,
    canonical: PathBuf,
}

impl<'a> Folder<'a> {
    pub(super) fn open(path: &'a Path) -> Result<Self> {
        let canonical = fs::canonicalize(path).map_err(|error| Error::from(error).in_file(path))?;
        Ok(Self { path, canonical })
    }

    /// The file that a project calls `name`. Two spellings of one name give the same path.
    pub(super) fn file(&self, name: &str) -> Result<PathBuf> {
        let outside = || Error::malformed("expected a path that stays inside the project's folder");
        let parts = name.split(['/', '\\']).filter(|part| !matches!(*part, "" | "."));
        if name.starts_with(['/', '\\']) || parts.clone().any(|it| it == ".." || it.contains(':')) {
            return Err(outside());
        }
        let path = parts.fold(self.path.to_owned(), |path, part| path.join(part));
        // A link can lead outside too.
        let target = fs::canonicalize(&path)?;
        if !target.starts_with(&self.canonical) {
            return Err(outside());
        }
        if !target.is_file() {
            return Err(Error::malformed("expected the path of a file"));
        }
        Ok(path)
    }
}

/// A text file, with its line ends made plain.
pub(super) struct TextFile {
    path: PathBuf,
    pub(super) text: String,
}

impl TextFile {
    pub(super) fn read(path: PathBuf) -> Result<Self> {
        let bytes = files::read(&path, MAX_TEXT_LEN, "a project's text file")?;
        // DOS editors end a file with Ctrl-Z.
        let text = text::decode(&bytes).trim_end_matches('\x1a').replace("\r\n", "\n");
        Ok(Self { path, text: text.replace('\r', "\n") })
    }

    /// The text in `span`, or the whole line if that holds nothing to see.
    pub(super) fn part(&self, span: Range<usize>) -> &str {
        let text = &self.text;
        let start = text.floor_char_boundary(span.start);
        let found = text[start..text.ceil_char_boundary(span.end.max(start))].trim();
        let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
        if found.is_empty() { &text[line_start..] } else { found }
    }

    /// A mistake at `part`, which is a slice of the text.
    pub(super) fn fault(&self, part: &str, message: impl Display) -> Error {
        self.blame(part, Error::malformed(message))
    }

    /// A limit that is passed at `part`, which is a slice of the text.
    pub(super) fn over_limit(&self, part: &str, limit: impl Display) -> Error {
        self.blame(part, Error::new(ErrorKind::Limit, format!("over the limit of {limit}")))
    }

    /// Puts the file, the line and the text of `part` in front of `error`.
    pub(super) fn blame(&self, part: &str, error: Error) -> Error {
        let offset = part.as_ptr().addr().wrapping_sub(self.text.as_ptr().addr());
        let before = self.text.as_bytes().get(..offset).unwrap_or_default();
        let line = 1 + memchr::memchr_iter(b'\n', before).count();
        let first_line = part.lines().next().unwrap_or_default().trim();
        let mut quote: String = first_line.chars().take(MAX_QUOTE_CHARS).collect();
        if quote.len() < first_line.len() {
            quote.push('…');
        }
        match quote.is_empty() {
            true => error.during(format_args!("line {line}")),
            false => error.during(format_args!("line {line}: `{quote}`")),
        }
        .in_file(&self.path)
    }
}

/// Writes files in order, unless any of them would be refused.
pub(super) fn write(
    folder: &Path,
    files: &[(String, impl AsRef<[u8]>)],
    overwrite: Overwrite,
) -> Result<()> {
    files.iter().rev().try_for_each(|(name, _)| overwrite.check(&folder.join(name)))?;
    for (name, bytes) in files {
        let path = folder.join(name);
        files::create_folder(path.parent().unwrap_or(folder))?;
        files::write(&path, bytes.as_ref(), overwrite)?;
    }
    Ok(())
}
