//! Profiles, effect tables, their search, and the comparison of banks.

#[path = "../support/mod.rs"]
mod support;

mod compare;
mod find;

use std::path::PathBuf;
use std::sync::Arc;

use gaxdeck::gax::{self, FxBank};
use gaxdeck::{Address, Image};

/// An invented game's cartridge.
fn rom(name: &str) -> PathBuf {
    support::vector(&format!("games/{name}.gba"))
}

fn truth(name: &str) -> serde_json::Value {
    support::read_json(support::vector(&format!("games/{name}.truth.json")))
}

fn image(name: &str) -> Image {
    Image::new(Address::CARTRIDGE, std::fs::read(rom(name)).unwrap())
}

fn bank_in(image: &Image) -> Arc<FxBank> {
    gax::scan(image, None).unwrap().fx_banks.remove(0)
}

/// The same noise on every run.
fn noise(seed: u64) -> impl Iterator<Item = u8> {
    let next = |state: &u64| Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1));
    std::iter::successors(Some(seed), next).skip(2).map(|state| (state >> 56) as u8)
}
