//! The driver checks nothing, and gaxdeck has to survive whatever that lets through.

use gaxdeck::cue::Cue;
use gaxdeck::engine::{Call, Flags, Setup, Timing};
use gaxdeck::gax::{self, Pitch};
use gaxdeck::{Address, Image};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::support::{seeded, vector};
use crate::vectors::mix;

const IMAGES: [&str; 5] = [
    "gax3/corners.gba",
    "gax3/layout-30.gba",
    "gax3/layout-305.gba",
    "gax2/effects.gba",
    "gax2/cues.gba",
];
const FRAMES: u64 = 40;

fn scan(bytes: Vec<u8>) -> gax::Contents {
    gax::scan(&Image::new(Address::CARTRIDGE, bytes), None).unwrap()
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn damaged_data_plays_to_full_length(
        image in prop::sample::select(&IMAGES[..]),
        damage in prop::collection::vec((any::<Index>(), prop_oneof![any::<u8>(), Just(0xFF), Just(0x80), Just(0x7F)]), 1..400),
        flags in 0..64_u16,
        effects in prop::collection::vec((0..FRAMES, 0..20_u16, -500..5000), 8),
    ) {
        let mut bytes = std::fs::read(vector(image)).unwrap();
        for (place, byte) in damage {
            *place.get_mut(&mut bytes) = byte;
        }
        let found = scan(bytes);
        for song in &found.songs {
            prop_assert!(Timing::of(song).frames > 0);
            let mut cue = Cue::new(Setup::new(Some(song.clone()), found.fx_banks.first().cloned()));
            let params = &mut cue.setup.params;
            (params.mixing_rate, params.fx_mixing_rate, params.filter_depth) = (Some(5735), Some(5735), Some(30));
            params.flags = Flags::from_bits_truncate(flags);
            cue.frames = Some(FRAMES);
            for &(frame, id, note) in &effects {
                cue.push(frame, Call::FxEx { id, channel: None, priority: 0, note: Some(Pitch(note)) });
            }
            cue.push(FRAMES / 2, Call::Jingle { song: found.songs[0].clone() });
            prop_assert_eq!(mix(&cue).0.len(), FRAMES as usize * 96);
        }
    }
}

#[test]
fn reverb_memory_is_cut_to_the_limit_with_a_warning() {
    let mut bytes = std::fs::read(vector("gax3/soundtrack.gba")).unwrap();
    let header = (scan(bytes.clone()).songs[1].address.0 - Address::CARTRIDGE.0) as usize;
    bytes[header + 0xA4..header + 0xC8].fill(0xFF);
    let song = scan(bytes).songs[1].clone();
    assert_eq!(song.warnings, ["its reverb memory is cut to the limit of 10 seconds"]);
    let mut cue = Cue::new(Setup::new(Some(song), None));
    cue.frames = Some(2);
    let counted = allocation_counter::measure(|| _ = mix(&cue));
    assert!(counted.bytes_max < 1 << 20);
}

#[test]
fn a_damaged_song_does_not_hide_the_others() {
    let mut bytes = std::fs::read(vector("gax3/soundtrack.gba")).unwrap();
    let header = (scan(bytes.clone()).songs[3].address.0 - Address::CARTRIDGE.0) as usize;
    let last_word = Address::CARTRIDGE.0 + bytes.len() as u32 - 4;
    bytes[header + 0x20..][..4].copy_from_slice(&last_word.to_le_bytes());
    let found = scan(bytes);
    assert_eq!((found.songs.len(), found.damaged.len()), (10, 1));
    assert!(
        found.damaged[0].to_string().contains("expected an order list"),
        "{}",
        found.damaged[0]
    );
}
