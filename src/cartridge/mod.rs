//! The game's own ARM code: reading it and running it.
