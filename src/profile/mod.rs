//! What is known about one game, as data.
