//! What the fuzz targets share. An error is a fine answer; a panic, a hang or runaway memory is not.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use gaxdeck::cue::Cue;
use gaxdeck::engine::{Call, Timing};
use gaxdeck::game::{Game, OpenOptions};
use gaxdeck::render::{Length, MixerKind, Rate, RenderOptions, Renderer};
use gaxdeck::{Address, Image};
use tempfile::TempDir;

/// This process's own folder.
pub fn folder() -> &'static Path {
    static FOLDER: LazyLock<TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());
    FOLDER.path()
}

pub fn saved(name: &str, bytes: &[u8]) -> PathBuf {
    let path = folder().join(name);
    std::fs::write(&path, bytes).unwrap();
    path
}

pub fn project_file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name)
}

pub fn cartridge(bytes: &[u8]) -> Option<Game> {
    Game::from_image(
        "fuzz",
        Image::new(Address::CARTRIDGE, bytes.to_vec()),
        &OpenOptions::default(),
    )
    .ok()
}

pub fn render(cue: &Cue, mixer: MixerKind, rate: Rate, frames: u64) {
    let mut options = RenderOptions::default();
    options.mixer = mixer;
    options.rate = rate;
    options.length = Some(Length::Frames(frames));
    if let Ok(mut renderer) = Renderer::new(cue, &options) {
        while let Some(block) = renderer.next_block() {
            assert!(block.iter().all(|value| value.is_finite()));
        }
    }
}

/// Plays the start of each song, with an effect over it, through both mixers.
pub fn play(game: &Game) {
    for (id, track) in (1..).zip(game.tracks().iter().take(16)) {
        assert!(Timing::of(&track.song).frames > 0);
        let mut cue = Cue::new(track.setup());
        cue.push(0, Call::Fx { id });
        render(&cue, MixerKind::Exact, Rate::Native, 30);
        render(&cue, MixerKind::Studio, Rate::Native, 8);
    }
}
