//! The built-in games, which have paths of the form `demo:NAME`.

use std::path::Path;

use super::Game;
use crate::error::{Error, Result};
use crate::image::{Address, Image};

/// The built-in image that `path` names. A real file of that name comes first.
pub(super) fn image(path: &Path) -> Result<Option<Image>> {
    let name = path.to_str().and_then(|path| path.strip_prefix(Game::DEMO));
    match name.filter(|_| !path.exists()) {
        None => Ok(None),
        Some("") => Ok(Some(Image::new(
            Address::CARTRIDGE,
            include_bytes!("../../data/soundtrack.gba").into(),
        ))),
        Some(_) => Err(Error::request("there is no such demo").in_file(path)),
    }
}
