//! A game's effects, by its own numbers.
