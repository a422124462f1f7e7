//! GSF, GAX! files, data.gob, ELF, zip and 7z.

#![no_main]

use gaxdeck::game::{Game, OpenOptions};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let games = Game::open_all(gaxdeck_fuzz::saved("input", bytes), &OpenOptions::default());
    games.into_iter().flatten().flatten().take(4).for_each(|game| gaxdeck_fuzz::play(&game));
});
