//! MIDI, SoundFont, XM and sample exports, judged by other people's players and parsers.

#[path = "../support/mod.rs"]
mod support;

mod command;
mod fidelity;
mod listen;
mod metre;
mod midi;
mod plain;
mod samples;
mod small;
mod songs;
mod xm;
