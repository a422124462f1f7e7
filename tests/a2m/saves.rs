//! Save headers, byte orders and slots.

use std::io::Write;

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

fn counted(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_le_bytes(), bytes].concat()
}

fn rzip(file: &[u8]) -> Vec<u8> {
    let mut packed = [&b"#RZIPv\x01#\0\0\x02\0"[..], &(file.len() as u64).to_le_bytes()].concat();
    for chunk in file.chunks(0x20000) {
        let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(chunk).unwrap();
        packed.extend(counted(&encoder.finish().unwrap()));
    }
    packed
}

/// One EEPROM as each emulator and device writes it.
fn wrapped(chip: &[u8]) -> Vec<(&'static str, Vec<u8>)> {
    let vba_next = [&[0xFF; 0x20000], chip, &[0xFF; 0x1E00]].concat();
    let no_cash = [&b"NocashGbaBackupMediaSavDataFile\x1A"[..], &[0; 32], b"SRAM"].concat();
    let mut runs: Vec<u8> =
        chip.chunks(100).flat_map(|part| [&[part.len() as u8], part].concat()).collect();
    runs.extend([0x85, 0xFF, 0x80, 0xFF, 0x00, 0x01, 0]);
    let lengths = [runs.len() as u32, 773].map(u32::to_le_bytes).concat();
    let shark_port = [
        &counted(b"SharkPortSave")[..],
        &[0, 0, 0x0F, 0],
        &counted(b"a title"),
        &counted(b"a date"),
        &counted(b""),
        &counted(&[&[7; 0x1C], chip].concat()),
        &[1, 2, 3, 4],
    ];
    vec![
        ("", [chip, &[0xFF; 0x7E00]].concat()),
        ("", chip.repeat(16)),
        ("rzip", rzip(chip)),
        ("rzip vba-next", rzip(&vba_next)),
        ("vba-next", vba_next),
        ("no-cash-gba", [&no_cash[..], &[0; 4], &counted(chip)].concat()),
        ("no-cash-gba", [&no_cash[..], &[1, 0, 0, 0], &lengths, &runs].concat()),
        ("shark-port", shark_port.concat()),
        ("game-shark-sp", [&b"ADVSAVEG"[..], &[0; 0x428], chip].concat()),
    ]
}

#[test]
fn a_save_reads_the_same_as_each_emulator_writes_it() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let read = |bytes: &[u8], line: &str| {
        std::fs::write(&file, bytes).unwrap();
        json_of(&mut command_on(file.path(), line))
    };
    let chip = std::fs::read(vector("games/reversed.sav")).unwrap();
    for line in ["save --json", "save --json --game bkme"] {
        let plain = read(&chip, line);
        assert!(!items(&plain["slots"]).is_empty());
        for (wrappers, bytes) in wrapped(&chip) {
            let mut expected = plain.clone();
            expected["wrappers"] = wrappers.split_whitespace().collect();
            assert_eq!(read(&bytes, line), expected);
        }
    }
}

#[test]
fn a_wrapper_that_is_cut_short_and_a_save_state_are_named() {
    let chip = std::fs::read(vector("games/reversed.sav")).unwrap();
    let cause = |file: &[u8]| Save::parse(file, &settings("")).unwrap_err().to_string();
    for (wrappers, bytes) in wrapped(&chip) {
        if !["", "vba-next"].contains(&wrappers) {
            assert!(cause(&bytes[..bytes.len().min(100) - 9]).contains("cut short"), "{wrappers}");
        }
    }
    assert!(cause(&rzip(&vec![0; 1 << 21])).contains("damaged"));
    assert!(cause(&[&vec![1; 0x9000][..], &chip].concat()).contains("save state"));
}
