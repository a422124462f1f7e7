//! Where the user's own files are kept.

use std::path::{Path, PathBuf};

use directories::ProjectDirs;

use crate::error::{Error, Result};

/// The folder of the settings and profiles.
pub(crate) fn config() -> Result<PathBuf> {
    chosen_or(ProjectDirs::config_dir)
}

/// The folder of the library.
pub(crate) fn data() -> Result<PathBuf> {
    chosen_or(ProjectDirs::data_local_dir)
}

/// `GAXDECK_CONFIG`, or else the platform's own folder.
fn chosen_or(usual: fn(&ProjectDirs) -> &Path) -> Result<PathBuf> {
    if let Some(chosen) = std::env::var_os("GAXDECK_CONFIG")
        && !chosen.is_empty()
    {
        return Ok(chosen.into());
    }
    let folders = ProjectDirs::from("", "", "gaxdeck").ok_or_else(|| {
        Error::request("there is no home folder for settings; name a folder in GAXDECK_CONFIG")
    })?;
    Ok(usual(&folders).to_owned())
}
