//! Play, render, compare and edit music made with Shin'en's GAX Sound Engine for the Game Boy Advance.
//!
//! ```
//! use gaxdeck::game::{Game, OpenOptions};
//! use gaxdeck::render::{RenderOptions, Renderer};
//!
//! // Any ROM, GSF, `.gax` file or project folder opens the same way.
//! let game = Game::open(Game::DEMO, &OpenOptions::default())?;
//! let song = game.tracks()[0].setup();
//! let mut renderer = Renderer::new(&song.into(), &RenderOptions::default())?;
//! let first_samples = renderer.next_block();
//! assert!(first_samples.is_some());
//! # Ok::<(), gaxdeck::Error>(())
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | open a file and list its songs | [`game::Game`] |
//! | get samples, or write audio files | [`render::Renderer`], [`album::recording`] |
//! | run the driver from a game loop | [`engine::Engine`], [`mixer::ExactMixer`] |
//! | read patterns, instruments and samples | [`gax::Song`] |
//! | convert for other music tools | [`export`] |
//! | find and compare effect tables | [`fx`] |
//! | edit GAX data as text | [`project::Project`] |
//! | decode an A2M game | [`a2m::Decoder`] |
//!
//! The feature `playback` adds sound on a device, `anm` adds Touhou 16's script machine, and `cli`
//! builds the program. Without them the library needs no system package.

#![cfg_attr(
    not(all(feature = "cli", feature = "flac", feature = "opus")),
    allow(dead_code, unused_imports, reason = "the program and the encoders use these")
)]

#[cfg(feature = "cli")]
mod app;
#[cfg(feature = "cli")]
mod args;
#[cfg(feature = "cli")]
mod cli;
mod error;
mod header;
mod image;
mod losses;
mod png_file;
#[cfg(feature = "cli")]
mod program;
mod riff;
mod source;
mod stored;
#[cfg(feature = "cli")]
mod tui;
#[cfg(feature = "cli")]
mod unused;
mod wav;

pub mod a2m;
pub mod album;
#[cfg(feature = "anm")]
pub mod anm;
pub mod cartridge;
pub mod cue;
pub mod engine;
pub mod export;
pub mod files;
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub mod fuzzing;
pub mod fx;
pub mod game;
pub mod gax;
#[cfg(feature = "import")]
pub mod import;
pub mod mixer;
#[cfg(feature = "playback")]
pub mod playback;
pub mod profile;
pub mod project;
pub mod render;
pub mod text;

pub use error::{Error, ErrorKind, Remedy, Result};
pub use image::{Address, Image};
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use program::main;
