//! The built-in games, which have paths of the form `demo:NAME`.

use std::path::Path;

use super::Game;
use crate::error::{Error, Result};
use crate::image::Image;
use crate::project::{DEMOS, Demo};

fn name(path: &Path) -> Option<&str> {
    path.to_str()?.strip_prefix(Game::DEMO)
}

/// A real file of that name comes first.
pub(super) fn is_named_by(path: &Path) -> bool {
    name(path).is_some() && !path.exists()
}

pub(super) fn image(path: &Path) -> Result<Image> {
    let name = name(path).unwrap_or_default();
    let Some(demo) = DEMOS.iter().find(|demo| name.is_empty() || demo.name() == name) else {
        let names: Vec<_> = DEMOS.iter().map(Demo::name).collect();
        let message = format!("there is no such demo, only {}", names.join(" and "));
        return Err(Error::request(message).in_file(path));
    };
    Ok(demo.image())
}
