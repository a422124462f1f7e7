//! A file of any kind as images, and hints about what to play.

mod tags;

pub use tags::Tags;
