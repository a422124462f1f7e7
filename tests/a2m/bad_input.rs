//! Wrong addresses and impossible sizes.

use gaxdeck::{Address, ErrorKind};

use crate::common::*;
use crate::support::error_of;

#[test]
fn a_wrong_address_says_what_was_expected_there() {
    let game = Game::new("moon-llama");
    for (line, what) in [
        ("text --at", "a text record"),
        ("dialogue --at", "a dialogue script"),
        ("dialogue --stride 12 --at", "a dialogue script"),
        ("level --at", "a level footer"),
        ("tilemap --at", "a tilemap header"),
        ("sprite --at", "an object header"),
        ("scan --song-table", "a song table"),
        ("collision --at 0x0803FB20 --size 26x10 --tiles", "collision tiles"),
    ] {
        for address in ["0x08000400", "0x08000401", "0x09000000", "0xfffffffc"] {
            let error = error_of(&mut game.command(&format!("{line} {address}")));
            assert!(
                error.contains(&format!("moon-llama.gba: at {address}: expected {what}")),
                "{error}"
            );
        }
    }
}

#[test]
fn a_wrong_name_lists_the_right_ones() {
    assert!(
        error_of(&mut Game::new("moon-llama").command("level --at Beach"))
            .contains("Beach01a, Beach01b")
    );
}

#[test]
fn sizes_are_checked_before_anything_is_allocated() {
    let mut bytes = hex("80 00 F8 F8 FF FF FF FF 00 00 00 00 00 00 00 00 00 00 00 00");
    bytes.resize(1 << 21, 0);
    let map = source(BASE, "tiles = 0x08000000\nmetatiles = 0x08000100\nabsolute = false");
    assert_eq!(decoder(&bytes, "").tilemap(&map).unwrap_err().kind(), ErrorKind::Limit);
    put(&mut bytes, BASE + 4, &[0, 4, 0, 4]);
    let decoder = decoder(&bytes, "");
    assert!(
        decoder.draw_tilemap(&map).unwrap_err().to_string().contains("limit of 67108864 pixels")
    );
    let huge = source(BASE, "tiles = 0x08000100\nwidth = 65535\nheight = 65535");
    assert_eq!(decoder.collision(&huge).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn keyframes_far_apart_do_not_make_a_huge_sheet() {
    let mut bytes = Game::new("moon-llama").bytes();
    put(&mut bytes, Address(0x0804_33E2 + 8), &hex("FF 7F FF 7F"));
    let sprite = decoder(&bytes, "").sprite(&source(Address(0x0804_347C), "")).unwrap();
    let animations = &sprite.object().animations;
    assert_eq!(sprite.sheet(animations).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(
        sprite.write_animated_png(&animations[0], std::io::sink()).unwrap_err().kind(),
        ErrorKind::Limit
    );
}
