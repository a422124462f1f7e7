//! The built-in games, which have paths of the form `demo:NAME`.

use std::path::Path;

use super::Game;
use crate::error::{Error, Result};
use crate::image::Image;
use crate::project::{DEMOS, Demo};

/// The built-in image that `path` names. A real file of that name comes first.
pub(super) fn image(path: &Path) -> Result<Option<Image>> {
    let name = path.to_str().and_then(|path| path.strip_prefix(Game::DEMO));
    let Some(name) = name.filter(|_| !path.exists()) else { return Ok(None) };
    let demo =
        DEMOS.iter().find(|demo| name.is_empty() || demo.name() == name).ok_or_else(|| {
            let names: Vec<_> = DEMOS.iter().map(Demo::name).collect();
            Error::request(format!("there is no such demo, only {}", names.join(" and ")))
                .in_file(path)
        })?;
    Ok(Some(demo.image()))
}
