//! Edits to a game's effect table and names.
