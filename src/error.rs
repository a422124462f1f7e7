//! The library's one error type.

use std::fmt;
use std::io;
use std::path::Path;

use crate::image::Address;
use crate::text::printable;

/// The result of anything in this library that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// What kind of thing went wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The data breaks the rules of its format.
    Malformed,
    /// The data is of a kind that gaxdeck does not read.
    Unsupported,
    /// The file is sound, but holds no GAX music or effects.
    NoGaxData,
    /// The data or the job is over one of gaxdeck's stated limits.
    Limit,
    /// The request cannot be met: a song that does not exist, options that contradict each other.
    Request,
    /// The operating system refused.
    Io(io::ErrorKind),
}

/// What the caller could do differently. A front end words it, since it has the options and keys.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Remedy {
    /// Allow what exists to be replaced.
    Replace,
    /// Name one of the games.
    ChooseGame,
    /// Name one member of the folder or archive.
    ChooseMember,
    /// Choose the song by its number.
    ChooseSong,
    /// Choose the song by its title.
    ChooseTitle,
    /// Name the profile to use.
    NameProfile,
    /// Go on in spite of the risk.
    Insist,
    /// Step over opcodes that are not known.
    SkipUnknown,
}

/// A failure, with the file and the address where they are known.
///
/// It displays as one line without control codes, whatever text from a file it quotes.
#[derive(Debug, Clone)]
pub struct Error {
    kind: ErrorKind,
    file: Option<Box<str>>,
    address: Option<Address>,
    message: Box<str>,
    remedy: Option<Remedy>,
}

impl Error {
    /// An error whose `message` names the cause: what was found, and what was expected.
    pub fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self { kind, file: None, address: None, message: message.to_string().into(), remedy: None }
    }

    pub(crate) fn malformed(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Malformed, message)
    }

    pub(crate) fn unsupported(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Unsupported, message)
    }

    pub(crate) fn limit(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Limit, message)
    }

    pub(crate) fn request(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Request, message)
    }

    /// A mistake in the TOML `text`, with its line.
    pub(crate) fn of_toml(text: &str, error: &toml::de::Error) -> Self {
        let start = error.span().map_or(0, |span| span.start);
        let line = 1 + text.bytes().take(start).filter(|&byte| byte == b'\n').count();
        let written = text.lines().nth(line - 1).unwrap_or_default();
        let cause = toml_cause(written, error.message());
        Self::malformed(format!("line {line}: {cause}"))
    }

    /// Names the file at fault, unless a more precise caller already has.
    #[must_use]
    pub fn in_file(mut self, file: impl AsRef<Path>) -> Self {
        self.file.get_or_insert_with(|| file.as_ref().to_string_lossy().into());
        self
    }

    pub(crate) fn at(mut self, address: Address) -> Self {
        self.address.get_or_insert(address);
        self
    }

    /// Puts what was being done in front of the cause.
    pub(crate) fn during(mut self, context: impl fmt::Display) -> Self {
        self.message = format!("{context}: {}", self.message).into();
        self
    }

    pub(crate) fn with_remedy(mut self, remedy: Remedy) -> Self {
        self.remedy = Some(remedy);
        self
    }

    /// What the caller could do differently, if anything.
    pub fn remedy(&self) -> Option<Remedy> {
        self.remedy
    }

    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The address of the data at fault.
    pub fn address(&self) -> Option<Address> {
        self.address
    }
}

/// The TOML parser's `message` about `line`, or the cause behind it where people's habits are known.
pub(crate) fn toml_cause<'a>(line: &str, message: &'a str) -> &'a str {
    let starts_curly = |part: &str| part.trim_start().starts_with(['“', '”', '„', '‘', '’']);
    if line.split(['=', '[', ',']).any(starts_curly) {
        "curly quotes, as a word processor writes them; use straight ones"
    } else if line.contains('\\') && (message.contains("escape") || message.contains("unicode")) {
        "a backslash in double quotes starts an escape; write / instead, or use single quotes"
    } else {
        message
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(f, "{}: ", printable(file))?;
        }
        if let Some(address) = self.address {
            write!(f, "at {address}: ")?;
        }
        f.write_str(&printable(&self.message))
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        let text = error.to_string();
        let cause = text.split(" (os error").next().unwrap_or(&text);
        Self::new(ErrorKind::Io(error.kind()), cause)
    }
}
