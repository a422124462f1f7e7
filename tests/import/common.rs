//! Importing a module, and playing the result.

use std::sync::Arc;

use gaxdeck::engine::{Engine, Setup};
use gaxdeck::gax::{self, Song};
use gaxdeck::import::{Target, import};
use gaxdeck::mixer::ExactMixer;
use gaxdeck::project::PackOptions;

/// The song, and the list of what is lost.
#[track_caller]
pub(crate) fn imported(file: &[u8], target: &Target) -> (Arc<Song>, Vec<String>) {
    let imported = import(file, "file", target).unwrap();
    let packed = imported.project.pack(&PackOptions::default()).unwrap();
    (gax::scan(&packed.image, None).unwrap().songs.remove(0), imported.losses)
}

pub(crate) fn play(song: &Arc<Song>, frames: u64) -> Vec<i8> {
    let mut engine = Engine::new(&Setup::new(Some(Arc::clone(song)), None)).unwrap();
    let mut mixer = ExactMixer::new(&engine).unwrap();
    (0..frames).flat_map(|_| mixer.mix(engine.step()).music.to_vec()).collect()
}
