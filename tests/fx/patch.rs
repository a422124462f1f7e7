//! Writing rows and effects back into a game.

use gaxdeck::fx::{Field, FieldType, Table, TableLayout};
use gaxdeck::{Address, Image};
use serde_json::json;

use crate::{Desk, LLAMA_TABLE, rom, support, truth};

/// Each byte that differs from the invented game's, with its offset.
fn differences(game: &str, patched: &[u8]) -> Vec<(usize, u8)> {
    let original = std::fs::read(rom(game)).unwrap();
    assert_eq!(original.len(), patched.len());
    (0..).zip(patched.iter().copied()).filter(|&(at, byte)| byte != original[at]).collect()
}

#[test]
fn changed_rows_go_into_the_table_and_no_other_byte_changes() {
    let desk = Desk::new();
    desk.write("edits.csv", "game,bank,name\n0,66,Same\n2,7,\n3,none,");
    let log = desk.text("patch @moon-llama --table edits.csv -o hack.gba");
    assert_eq!(log, "game 2: bank 24 to 7\ngame 3: bank 25 to none\n");
    let wanted = [(LLAMA_TABLE + 4, 7), (LLAMA_TABLE + 6, 0xFF), (LLAMA_TABLE + 7, 0xFF)];
    assert_eq!(differences("moon-llama", &desk.bytes("hack.gba")), wanted);
    desk.text("patch @moon-llama --table edits.csv -o hack.ips");
    let ips = desk.bytes("hack.ips");
    assert!(ips.starts_with(b"PATCH") && ips.len() < 32);
}

#[test]
fn without_a_sheet_the_profile_s_rows_are_written() {
    let desk = Desk::new();
    let game = "@turbo-turnip";
    assert!(desk.failure("patch @turbo-turnip -o hack.gba").contains("no row differs"));
    desk.import(game, "game,priority,volume\n4,-7,99");
    desk.text("patch @turbo-turnip -o hack.gba");
    let fresh = Desk::new();
    fresh.write("hack.gba", desk.bytes("hack.gba"));
    assert_eq!(fresh.json("list hack.gba")["rows"], desk.json("list @turbo-turnip")["rows"]);
    assert_eq!(fresh.row("hack.gba", 4)["priority"], -7);
}

#[test]
fn what_the_game_cannot_hold_is_refused() {
    let desk = Desk::new();
    for (game, csv, message) in [
        ("moon-llama", "game,bank\n78,1", "has 78 rows from number 0, and cannot grow"),
        ("moon-llama", "game,bank,volume\n2,7,100", "has no volume column"),
        ("moon-llama", "game,bank\n2,200", "the bank has no effect 200"),
        ("pebble-knight", "game,bank\n0,255", "would take bank number 255 for \"no sound\""),
        ("moon-llama-2", "game,volume\n0,256", "a volume of 256 does not fit the u8"),
        ("attic-golf", "game,bank\n1,2", "it has no effect table"),
    ] {
        desk.write("edits.csv", csv);
        let error = desk.failure(&format!("patch @{game} --table edits.csv -o hack.gba"));
        assert!(error.contains(message), "{error}");
        assert!(!desk.path("hack.gba").exists());
    }
}

fn patched(layout: &TableLayout, bytes: &[u8], csv: &str) -> Result<Vec<(u32, u8)>, String> {
    let image = Image::new(Address(0x100), bytes.to_vec());
    let patches = layout.patch(&image, &Table::from_csv(csv.as_bytes()).unwrap());
    let patches = patches.map_err(|error| error.to_string())?.into_iter();
    Ok(patches.flat_map(|it| it.bytes).map(|(address, byte)| (address.0, byte)).collect())
}

#[test]
fn columns_that_share_a_halfword_keep_each_other_s_bits() {
    let masked = |mask| {
        let mut field = Field::new(0, FieldType::U16);
        field.mask = Some(mask);
        field
    };
    let mut layout = TableLayout::new(Address(0x100), 1, 2, masked(0x007F));
    let mut volume = masked(0x0F80);
    volume.scale = Some(8);
    layout.volume = Some(volume);
    let patch = |row| patched(&layout, &[0x05, 0xA0], &format!("game,bank,volume\n{row}"));
    assert_eq!(patch("0,6,24"), Ok(vec![(0x100, 0x06), (0x100, 0x86), (0x101, 0xA1)]));
    for (row, message) in [
        ("0,5,20", "steps of 8, which miss 20"),
        ("0,128,", "does not fit 7 bits"),
        ("0,none,", "no way to say \"no sound\""),
    ] {
        assert!(patch(row).unwrap_err().contains(message), "{row}");
    }
}

#[test]
fn rows_behind_pointers_are_written_unless_another_row_shares_them() {
    let mut layout = TableLayout::new(Address(0x100), 4, 4, Field::new(0, FieldType::U8));
    layout.pointers = true;
    let mut bytes = [0x110_u32, 0x111, 0x111, 0].map(u32::to_le_bytes).concat();
    bytes.extend([5, 6]);
    let patch = |rows| patched(&layout, &bytes, &format!("game,bank\n{rows}"));
    assert_eq!(patch("0,9"), Ok(vec![(0x110, 9)]));
    assert_eq!(patch("1,9\n2,9"), Ok(vec![(0x111, 9)]));
    assert!(patch("1,9").unwrap_err().contains("game number 2 shares its place"));
    assert!(patch("3,9").unwrap_err().contains("its pointer is null"));
}

#[test]
fn a_replaced_effect_plays_the_new_sound_under_every_row_that_had_it() {
    let desk = Desk::new();
    let spec = hound::WavSpec {
        channels: 1,
        sample_rate: 8000,
        bits_per_sample: 8,
        sample_format: hound::SampleFormat::Int,
    };
    let mut wav = hound::WavWriter::create(desk.path("boom.wav"), spec).unwrap();
    for index in 0..4000 {
        wav.write_sample(if index / 8 % 2 == 0 { 100_i8 } else { -100 }).unwrap();
    }
    wav.finalize().unwrap();
    let truth = truth("moon-llama");
    let rows = truth["rows"].as_array().unwrap().iter();
    let sharing: Vec<_> = rows.filter(|row| row["bank"] == 66).map(|row| &row["game"]).collect();
    let log = desk.text("replace @moon-llama -g 0 boom.wav -o hack.gba");
    assert!(sharing.iter().all(|game| log.contains(&format!("game number {game} "))), "{log}");

    let compared = desk.json("compare @moon-llama hack.gba");
    let rows = compared["rows"].as_array().unwrap().iter();
    let differing: Vec<_> =
        rows.filter(|row| row["status"] != "same").map(|it| &it["game"]).collect();
    assert_eq!(differing, sharing);
    assert_eq!(desk.row("hack.gba", 0)["frames"], json!(30));
    let sound = support::stdout_of(&mut desk.fx("render hack.gba -g 0 --format s8 -o -"));
    let is_high: Vec<_> = sound.iter().map(|&byte| byte as i8 > 20).collect();
    // Half a second of 500 Hz.
    assert_eq!(is_high.chunk_by(|a, b| a == b).filter(|run| run[0]).count(), 250);
}
