//! What nothing in a game reaches.
