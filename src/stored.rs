//! The version that every file of gaxdeck's own carries.

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};

/// The format that a file states, if this release reads it. A file that states none has format 1.
///
/// `what` is the file's kind, such as "cue sheet". Check this before the rest is read: a later
/// format may have keys that this release would call mistakes.
pub(crate) fn check_format(what: &str, stated: Option<u64>, newest: u32) -> Result<u32> {
    let stated = stated.unwrap_or(1);
    if let Some(format) = (1..=newest).find(|&format| u64::from(format) == stated) {
        return Ok(format);
    }
    let known = if newest == 1 { "format 1".into() } else { format!("formats 1 to {newest}") };
    Err(Error::unsupported(format!("{what} format {stated}, but this gaxdeck reads {known}")))
}

/// As [`check_format`], for the `format` key of a TOML file.
pub(crate) fn toml_format(text: &str, what: &str, newest: u32) -> Result<u32> {
    #[derive(Deserialize)]
    struct Versioned {
        format: Option<u64>,
    }
    check_format(what, from_toml::<Versioned>(text)?.format, newest)
}

/// Reads TOML, and names the line of a mistake.
pub(crate) fn from_toml<T: DeserializeOwned>(text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| Error::of_toml(text, &error))
}
