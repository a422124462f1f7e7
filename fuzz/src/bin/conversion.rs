//! What reads a cartridge's data or code besides playback: exports, unpacking and the effect tools.

#![no_main]

use gaxdeck::engine::Timing;
use gaxdeck::project::{PackOptions, Project};
use gaxdeck::{export, fx};

/// Longer songs only slow the fuzzer down.
const MAX_FRAMES: u64 = 7000;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some(game) = gaxdeck_fuzz::cartridge(bytes) else { return };
    if let Some(bank) = game.fx_banks().first() {
        fx::find(game.image(), bank);
        fx::compare(bank, bank);
    }
    let short: Vec<_> =
        game.tracks().iter().filter(|it| Timing::of(&it.song).frames < MAX_FRAMES).collect();
    // One song each time, chosen by the data.
    let Some(&track) = short.get(game.crc32() as usize % short.len().max(1)) else { return };
    let _ = export::midi(&game, track);
    let _ = export::xm(&game, track);
    let _ = export::soundfont(&game, &[track]);
    let _ = export::samples(&game, Some(track));
    if let Ok(project) =
        Project::unpack(game.image(), std::slice::from_ref(&track.song), &[], game.profile())
    {
        let _ = project.pack(&PackOptions::default());
    }
});
