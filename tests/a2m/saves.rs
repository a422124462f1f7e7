//! Save headers, byte orders and slots.

use gaxdeck::a2m::Save;
use serde_json::json;

use crate::common::*;
use crate::support::{json_of, read_json, vector};

const REAL_FILE: &str = "31 4D 32 41 00 00 01 18 00 00 05 09 05 08 05 07";

#[test]
fn the_real_header_of_the_specification_holds() {
    let save = Save::parse(&hex(REAL_FILE), &settings("")).unwrap();
    assert_eq!((save.reversed, &*save.tag, save.tag_offset), (true, "A2M1", 4));
    let header = &save.headers[0];
    assert_eq!(header.header, hex("18 01 00 00 41 32 4D 31 07 05 08 05 09 05 00 00"));
    assert_eq!((header.computed_checksum, header.valid), (0x118, true));
}

#[test]
fn every_save_is_reproduced() {
    for truth in items(&read_json(vector("games/saves.truth.json"))["saves"]) {
        let found =
            json_of(&mut command_on(&vector("games").join(str_of(&truth["file"])), "save --json"));
        assert_has(&found, truth, &["file", "game", "slots", "slot_stride"]);
        assert_has(&found["headers"], &truth["slots"], &[]);
        // One header cannot show how far apart the slots are.
        let stride =
            if items(&truth["slots"]).len() > 1 { &truth["slot_stride"] } else { &json!(null) };
        assert_eq!(found["slot_stride"], *stride);
    }
}

fn header(tag: &[u8; 4], place: usize, error: u16) -> Vec<u8> {
    let mut header = vec![3; 16];
    header[place..place + 4].copy_from_slice(tag);
    let sum = header[2..].iter().copied().map(u16::from).sum::<u16>() + error;
    header[..2].copy_from_slice(&sum.to_le_bytes());
    header
}

#[test]
fn each_tag_position_is_found_in_both_orders_whatever_the_checksum_and_padding() {
    for case in 0..12 {
        let (place, reversed, error) = ([4, 8, 12][case % 3], case / 3 % 2 == 1, case as u16 / 6);
        let mut file = header(b"A2CX", place, error);
        file.resize(8192, 0xFF);
        if reversed {
            file.chunks_mut(8).for_each(<[u8]>::reverse);
        }
        let save = Save::parse(&file, &settings("")).unwrap();
        assert_eq!(
            (usize::from(save.tag_offset), save.reversed, save.headers[0].valid),
            (place, reversed, error == 0)
        );
    }
}

#[test]
fn a_tag_of_another_form_counts_only_with_a_good_checksum() {
    assert_eq!(Save::parse(&header(b"GAME", 8, 0), &settings("")).unwrap().tag, "GAME");
    assert!(Save::parse(&header(b"GAME", 8, 1), &settings("")).is_err());
}

#[test]
fn slots_come_from_the_tags_game_or_from_the_chosen_one() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let slots = |mut bytes: Vec<u8>, line: &str, expected| {
        bytes.resize(512, 0xFF);
        std::fs::write(&file, bytes).unwrap();
        assert_has(&json_of(&mut command_on(file.path(), line)), &expected, &[]);
    };
    let three = json!([{ "offset": 0, "erased": false }, { "offset": 0xA0, "erased": true }, { "offset": 0x140 }]);
    slots(
        header(b"A2M4", 8, 0),
        "save --json",
        json!({ "games": ["Chicken Little"], "slots": three }),
    );
    slots(hex(REAL_FILE), "save --json", json!({ "slots": [] }));
    let after_header = json!([{ "offset": 0x40 }, { "offset": 0x88 }, { "offset": 0xD0 }]);
    slots(hex(REAL_FILE), "save --json --game bkme", json!({ "slots": after_header }));
}

#[test]
fn what_is_no_save_is_named() {
    for (file, cause) in [(&[0xFF; 512][..], "blank"), (&[0; 512], "no header"), (&[], "shorter")] {
        assert!(Save::parse(file, &settings("")).unwrap_err().to_string().contains(cause));
    }
}
