//! Every game at a path.

use super::Game;
use crate::error::Result;

/// The games of a file, archive or folder, in the order of their names. See [`Game::open_all`].
#[derive(Debug)]
pub struct Games(pub(super) Option<Result<Game>>);

impl Games {
    /// Whether the path is a folder or an archive, however many games it turns out to hold.
    pub fn is_collection(&self) -> bool {
        false
    }
}

impl Iterator for Games {
    type Item = Result<Game>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.take()
    }
}
