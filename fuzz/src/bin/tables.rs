//! What people type: effect tables as CSV, and profiles.

#![no_main]

use gaxdeck::fx::{Sheet, Table};
use gaxdeck::game::{Game, OpenOptions};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(table) = Table::from_csv(bytes) {
        Table::from_csv(table.to_csv().as_bytes()).unwrap();
    }
    let _ = Sheet::parse(bytes);
    let path = gaxdeck_fuzz::saved("input.toml", bytes);
    let mut options = OpenOptions::default();
    options.profile = Some(path);
    if let Ok(game) = Game::open("demo:lantern-bay", &options) {
        let _ = game.effects();
        if let Some(layout) = &game.profile().effects().layout {
            let rows = game.profile().effects().rows.clone().unwrap_or_default();
            let _ = layout.patch(game.image(), &rows);
        }
    }
});
