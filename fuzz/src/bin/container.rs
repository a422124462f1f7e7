//! GSF, GAX! files, data.gob, ELF, archives and compressed files.

#![no_main]

use gaxdeck::game::{Game, OpenOptions};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let games = Game::open_all(gaxdeck_fuzz::saved("input", bytes), &OpenOptions::default());
    for game in games.into_iter().flatten().flatten().take(4) {
        gaxdeck_fuzz::play(&game);
    }
});
