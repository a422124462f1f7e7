//! A file of any kind as images, and hints about what to play.
