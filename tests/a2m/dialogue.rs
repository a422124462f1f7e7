//! Dialogue commands, the rules that skip them, and the search for the stride.

use gaxdeck::a2m::{Script, Skip};

use crate::common::*;

/// Commands as wait, skip, magic, type and parameters, each padded to `len_of` its length.
fn script(commands: &[&str], len_of: impl Fn(usize) -> usize) -> Vec<u8> {
    let padded = |command: &&str| {
        let mut bytes = hex(command);
        bytes.insert(1, 0);
        bytes.resize(len_of(bytes.len()), 0);
        bytes
    };
    commands.iter().flat_map(padded).collect()
}

const END: &str = "00 00 05 05 00 02 00";

fn decode(commands: &[&str], toml: &str) -> Script {
    decoder(&script(commands, |_| 12), toml).script(&source(BASE, "")).unwrap()
}

#[test]
fn every_command_of_the_games_is_reproduced() {
    for game in games() {
        let found = game.json("dialogue");
        assert_eq!(items(&found["scripts"]).len(), 4);
        for (script, truth) in items(&found["scripts"]).iter().zip(game.all("scripts")) {
            assert_has(script, truth, &["name", "stride_detectable", "commands"]);
            assert_has(&script["commands"], &truth["commands"], &["bank"]);
            let basis = if truth["stride_detectable"] == true { "detected" } else { "assumed" };
            assert_eq!(script["readings"][0]["basis"], basis);
        }
    }
}

#[test]
fn text_needs_its_portrait_on_show() {
    let text = "00 00 05 00 07 01";
    let commands = [
        text,
        "00 01 05 01 07",
        text,
        "00 00 05 01 07",
        text,
        "00 00 05 02 07",
        "00 00 05 03 07",
        END,
    ];
    let skipped: Vec<_> =
        decode(&commands, "").commands.iter().map(|command| command.skipped).collect();
    let absent = Some(Skip::NoPortrait);
    assert_eq!(skipped, [absent, Some(Skip::SkipByte), absent, None, None, None, absent, None]);
}

#[test]
fn a_skipped_command_waits_unless_the_user_says_otherwise() {
    let frames = |toml| {
        let script = decode(&["0A 01 05 0D", "05 00 05 0E", END], toml);
        script.commands.iter().map(|command| command.frame).collect::<Vec<_>>()
    };
    assert_eq!(frames(""), [10, 15, 15]);
    assert_eq!(frames("readings.skipped-wait = 'dropped'"), [0, 5, 5]);
}

#[test]
fn a_skipped_end_does_not_end_the_script() {
    assert_eq!(decode(&["00 01 05 05 00 02 00", "00 00 05 0D", END], "").commands.len(), 3);
    assert_eq!(decode(&["00 00 05 0D", "00 01 05 05 00 02 00"], "").commands.len(), 2);
}

#[test]
fn every_stride_of_the_specification_is_detected_and_found() {
    let commands =
        ["1E 00 05 14 01", "00 00 05 01 02 01 00 00", "0A 00 05 0C 09", "00 00 05 0D", END];
    let strides: [(&str, &dyn Fn(usize) -> usize); 6] = [
        ("8", &|_| 8),
        ("10", &|_| 10),
        ("12", &|_| 12),
        ("16", &|_| 16),
        ("listed-2", &|len| len.next_multiple_of(2)),
        ("listed-4", &|len| len.next_multiple_of(4)),
    ];
    for (stride, len_of) in strides {
        let decoder = decoder(&[vec![0xEE; 32], script(&commands, len_of)].concat(), "");
        assert_eq!(decoder.scripts(), [source(BASE + 32, "")], "{stride}");
        let script = decoder.script(&source(BASE + 32, "")).unwrap();
        assert_eq!((script.stride.to_string().as_str(), script.commands.len()), (stride, 5));
    }
}

#[test]
fn a_lone_script_with_an_ignored_command_needs_its_stride() {
    let decoder = decoder(&script(&["00 00 05 0D", "00 00 04 0C 01", END], |_| 12), "");
    assert!(decoder.script(&source(BASE, "")).unwrap_err().to_string().contains("give its stride"));
    let script = decoder.script(&source(BASE, "stride = 12")).unwrap();
    assert_eq!(script.commands[1].skipped, Some(Skip::Magic));
}

#[test]
fn the_listing_shows_unknown_bytes_and_why_a_command_does_not_run() {
    let listing = Game::new("moon-llama").listing("dialogue");
    assert!(listing.contains("[15 45 00 00 00 00 00]"), "{listing}");
    assert!(listing.contains("effect=33 (does not run: its magic byte is not 5)"), "{listing}");
}
