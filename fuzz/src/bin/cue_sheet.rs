//! Cue sheets, and any sequence of driver calls.

#![no_main]

use std::sync::LazyLock;

use gaxdeck::cue::Sheet;
use gaxdeck::game::{Game, OpenOptions};
use gaxdeck::render::{MixerKind, Rate, RenderOptions};

static GAME: LazyLock<Game> = LazyLock::new(|| {
    Game::open(
        gaxdeck_fuzz::project_file("test_vectors/gax3/features.gba"),
        &OpenOptions::default(),
    )
    .unwrap()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(sheet) = Sheet::parse(&String::from_utf8_lossy(bytes)) else { return };
    let songs: Vec<_> = GAME.songs().iter().map(|track| track.song.clone()).collect();
    let Ok(cue) = sheet.resolve(GAME.image(), &songs, GAME.fx_banks()) else { return };
    sheet.warnings(&cue);
    Sheet::parse(&Sheet::of(&cue, "game.gba").to_json().unwrap()).unwrap();
    gaxdeck_fuzz::render(&cue, MixerKind::Exact, Rate::Native, 100);
    gaxdeck_fuzz::render(&cue, MixerKind::Exact, RenderOptions::default().rate, 20);
    gaxdeck_fuzz::render(&cue, MixerKind::Studio, Rate::Native, 40);
});
