//! Text in both directions.

use gaxdeck::a2m::Settings;

use crate::common::*;
use crate::support::{gaxdeck, stdout_of};

#[test]
fn the_real_bytes_of_the_specification_decode_and_encode() {
    let decoder = decoder(&[], "");
    for (bytes, text) in [
        ("30 21 33 33 37 2F 32 24", "PASSWORD"),
        ("23 48 45 41 54 53", "Cheats"),
        ("24 45 42 55 47 FF FC 23 48 45 41 54 53", "Debug Cheats"),
        ("27 4F 4F 44 FF FC 4D 4F 52 4E 49 4E 47 0E", "Good morning."),
        ("21 53 53 45 54 FF FC 36 49 45 57 45 52", "Asset Viewer"),
    ] {
        let ended = hex(&format!("{bytes} FF FE"));
        assert_eq!(decoder.decode_text(&hex(bytes)).unwrap(), text);
        assert_eq!(decoder.decode_text(&ended).unwrap(), text);
        assert_eq!(decoder.encode_text(text).unwrap(), ended);
    }
}

#[test]
fn the_real_header_of_the_specification_decodes() {
    let record = &decoder(&hex("03 00 C8 00 00 00 00 00 21 FF FE 00"), "").text(BASE).unwrap()[0];
    assert_eq!((record.font, record.palette, record.portrait, &*record.text), (3, 0xC8, 0, "A"));
}

#[test]
fn every_record_of_the_games_encodes_to_its_own_bytes() {
    for game in games() {
        let decoder = decoder(&game.bytes(), "");
        let records = decoder.all_text().unwrap();
        assert_eq!(records.len(), 53);
        for record in records {
            assert_eq!(decoder.encode_text(&record.text).unwrap(), record.stream);
        }
    }
}

#[test]
fn the_word_before_each_header_is_kept() {
    let [plain, prefixed] = games().map(|game| game.json("text")["text"][1]["prefix"].as_u64());
    assert_eq!((plain, prefixed), (None, Some(0x0001_0001)));
}

#[test]
fn unusual_forms_get_escapes_of_their_own() {
    let text =
        decoder(&[], "").decode_text(&hex("00 5B 5D 7B 80 7B 80 21 80 FF FE 01 FF FD")).unwrap();
    assert_eq!(text, "{0000}{{}{7B}{007B}{8021}{00FF}{7E01}{FFFD}");
}

#[test]
fn a_glyph_table_adds_to_the_published_glyphs_and_displaces_them() {
    let decoder = decoder(&[], r#"glyphs = { 0x6E = "ù", 0x65 = "é", 0xFF10 = "Ⓐ" }"#);
    assert_eq!(decoder.decode_text(&hex("6E 65 64 61 FF 10")).unwrap(), "ùé{0064}àⒶ");
    assert_eq!(decoder.encode_text("éⒶ").unwrap(), hex("65 FF 10 FF FE"));
}

#[test]
fn a_glyph_table_that_could_not_be_encoded_is_refused() {
    for (table, cause) in [
        (r#"0x61 = "x", 0x62 = "x""#, "are both `x`"),
        (r#"0xFFFE = "x""#, "neither a glyph nor"),
        (r#"0x8000 = "x""#, "neither a glyph nor"),
        (r#"97 = "x""#, "like 0x2c"),
        (r#"0x61 = "x", 0x061 = "y""#, "given twice"),
    ] {
        let error = toml::from_str::<Settings>(&format!("glyphs = {{ {table} }}")).unwrap_err();
        assert!(error.message().contains(cause), "{error}");
    }
}

#[test]
fn text_that_cannot_be_encoded_names_the_cause() {
    let decoder = decoder(&[], "");
    for (text, cause) in [
        ("ü", "U+00FC"),
        ("{FFFE}", "ends a text"),
        ("{7F00}", "escape"),
        ("a{b", "escape"),
        ("{+001}", "escape"),
    ] {
        assert!(decoder.encode_text(text).unwrap_err().to_string().contains(cause), "{text}");
    }
    assert!(decoder.decode_text(&[0x21, 0x80]).unwrap_err().to_string().contains("first of two"));
}

#[test]
fn the_command_converts_without_a_game_and_takes_glyphs_from_a_profile() {
    let convert = |args: [&str; 2]| stdout_of(gaxdeck().args(["a2m", "text"]).args(args));
    assert_eq!(convert(["--encode", "Hi あ"]), b"28 49 ff fc 80 c1 ff fe\n");
    assert_eq!(convert(["--decode", "0x28, 49FFFC 80c1"]), "Hi あ\n".as_bytes());

    let profile = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&profile, "[a2m.glyphs]\n0x6E = \"ù\"\n0x64 = \"\\u001b\"").unwrap();
    let mut command = Game::new("moon-llama").command("text --find OÙ --profile");
    let listing = String::from_utf8(stdout_of(command.arg(profile.path()))).unwrap();
    assert!(
        listing.contains("1 record") && listing.contains("Où est la cl\u{FFFD} ?"),
        "{listing}"
    );
}
