//! M3U playlists. They are opened from memory, so no line can lead to a file on disk.

#![no_main]

use std::path::Path;

use gaxdeck::game::{Game, OpenOptions};

const LIBRARY: &[u8] = include_bytes!("../../../test_vectors/containers/set/AGB-ZGXE-USA.gsflib");
const MINIGSF: &[u8] = include_bytes!("../../../test_vectors/containers/set/meadow.minigsf");
const ARCHIVE: &[u8] = include_bytes!("../../../test_vectors/containers/set.zip");

fn neighbour(path: &Path) -> Option<Vec<u8>> {
    match path.extension()?.to_str()? {
        "gsflib" => Some(LIBRARY.into()),
        "minigsf" => Some(MINIGSF.into()),
        "zip" => Some(ARCHIVE.into()),
        _ => None,
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(game) = Game::from_bytes("a.m3u", bytes.into(), neighbour, &OpenOptions::default()) {
        assert!(game.tracks().is_sorted_by(|one, next| one.place < next.place));
    }
});
