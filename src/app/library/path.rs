//! Paths as the library keeps them: absolute, and stored without loss.

use std::ffi::OsString;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::error::{Error, Result};
use crate::game::Game;
use crate::project::{self, DEMOS};

/// A path that JSON can hold even if it is not Unicode.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct StoredPath(#[serde(with = "self")] pub(super) PathBuf);

impl Deref for StoredPath {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.0
    }
}

impl AsRef<Path> for StoredPath {
    fn as_ref(&self) -> &Path {
        &self.0
    }
}

impl From<&Path> for StoredPath {
    fn from(path: &Path) -> Self {
        Self(path.to_owned())
    }
}

pub(super) fn serialize<S: Serializer>(
    path: &Path,
    serializer: S,
) -> std::result::Result<S::Ok, S::Error> {
    match path.to_str() {
        Some(text) => text.serialize(serializer),
        None => path.as_os_str().serialize(serializer),
    }
}

pub(super) fn deserialize<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> std::result::Result<PathBuf, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Written {
        Text(String),
        Native(OsString),
    }
    Ok(match Written::deserialize(deserializer)? {
        Written::Text(text) => text.into(),
        Written::Native(name) => name.into(),
    })
}

pub(super) fn demos() -> impl Iterator<Item = PathBuf> {
    DEMOS.iter().map(|demo| format!("{}{}", Game::DEMO, demo.name()).into())
}

pub(super) fn is_demo(path: &Path) -> bool {
    demos().any(|demo| demo == path)
}

/// The one spelling of a place, however it was typed. It may be missing, or lie inside an archive.
///
/// Links to folders are followed. A link to a file stays, as it does in a walk through its folder.
pub(super) fn resolved(path: &Path) -> Result<PathBuf> {
    let demo = demos().find(|demo| demo == path || path == Path::new(Game::DEMO));
    if let Some(demo) = demo
        && !path.exists()
    {
        return Ok(demo);
    }
    let failed = |error| Error::from(error).in_file(path);
    let absolute = std::path::absolute(path).map_err(failed)?;
    let Some(folder) = absolute.ancestors().find(|folder| folder.is_dir()) else {
        return Ok(absolute);
    };
    let mut location = folder.canonicalize().map_err(failed)?;
    let is_manifest = absolute.is_file() && project::is_project(&absolute);
    if !is_manifest {
        location.extend(absolute.components().skip(folder.components().count()));
    }
    Ok(location)
}
