//! What reads a cartridge's data or code besides playback: exports, unpacking and the effect tools.

#![no_main]

use gaxdeck::engine::Timing;
use gaxdeck::export::Soundtrack;
use gaxdeck::project::{PackOptions, Project};
use gaxdeck::{export, fx};

/// Longer songs only slow the fuzzer down.
const MAX_FRAMES: u64 = 2500;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some(game) = gaxdeck_fuzz::cartridge(bytes) else { return };
    // One job and one song each time, chosen by the data, so that many inputs are tried.
    let (job, song) = (game.crc32() % 7, game.crc32() as usize / 7);
    let is_variant = bytes.len() % 2 == 1;
    let track = (game.tracks().get(song % game.tracks().len().max(1)))
        .filter(|track| Timing::of(&track.song).frames < MAX_FRAMES);
    match (job, game.fx_banks().first(), track) {
        (0, Some(bank), _) => _ = fx::find(game.image(), bank),
        (1, Some(bank), _) => _ = fx::compare(bank, bank),
        (2, _, Some(track)) => {
            let mut options = export::MidiOptions::default();
            options.plain = is_variant;
            _ = options.export(&game.piece(track));
        }
        (3, _, Some(track)) => {
            let mut options = export::XmOptions::default();
            options.small = is_variant;
            _ = options.export(&game.piece(track));
        }
        (4, _, Some(track)) => _ = export::soundfont(&game, &[track]),
        (5, _, Some(track)) => _ = export::samples(&game, Some(track)),
        (6, _, Some(track)) => {
            let songs = std::slice::from_ref(&track.song);
            let project = Project::unpack(game.image(), songs, &[], game.profile());
            let _ = project.and_then(|project| project.pack(&PackOptions::default()));
        }
        _ => {}
    }
});
