//! The A2M engine's decoders and commands.

#[path = "../support/mod.rs"]
mod support;

mod arguments;
mod bad_input;
mod common;
mod dialogue;
mod graphics;
mod passwords;
mod properties;
mod readings;
mod saves;
mod scan;
mod sounds;
mod text;
