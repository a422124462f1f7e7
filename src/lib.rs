//! Play, render, compare and edit music made with Shin'en's GAX Sound Engine.

mod error;
mod image;
mod source;

pub mod a2m;
pub mod album;
#[cfg(feature = "anm")]
pub mod anm;
pub mod cue;
pub mod engine;
pub mod export;
pub mod files;
pub mod fx;
pub mod game;
pub mod gax;
pub mod mixer;
#[cfg(feature = "playback")]
pub mod playback;
pub mod profile;
pub mod project;
pub mod render;
pub mod settings;
pub mod text;

pub use error::{Error, ErrorKind, Result};
pub use image::{Address, Image};
