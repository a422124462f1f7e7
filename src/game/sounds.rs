//! Where a game uses each sound.
