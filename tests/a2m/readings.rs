//! The readings that the invented games do not use: each is detected, or can be chosen.

use gaxdeck::Address;
use gaxdeck::a2m::{Object, Reading, Settings};

use crate::common::*;

fn words(readings: &[Reading]) -> Vec<String> {
    readings.iter().map(Reading::to_string).collect()
}

#[test]
fn footers_without_the_gap_are_detected() {
    let game = Game::new("moon-llama");
    let mut bytes = game.bytes();
    let with_gap = decoder(&bytes, "");
    for level in with_gap.levels() {
        let name = (level.address.0 - BASE.0) as usize;
        bytes.copy_within(name + 0x18..name + 0x6C, name + 0x10);
    }
    let without = decoder(&bytes, "");
    assert_eq!(
        (without.levels(), without.asset_base()),
        (with_gap.levels(), with_gap.asset_base())
    );
    let [found, expected] =
        [&without, &with_gap].map(|decoder| decoder.level(&decoder.levels()[1]).unwrap());
    assert_eq!(
        (found.layers, found.entries, found.palette),
        (expected.layers, expected.entries, expected.palette)
    );
    assert_eq!(words(&found.readings)[0], "footer=no-gap (detected)");
    assert_eq!(decoder(&bytes, "readings.footer = 'gap'").levels(), []);
}

#[test]
fn the_notes_own_metatile_entry_can_be_chosen() {
    let bytes =
        hex("80 00 01 01 01 00 01 00 00 00 00 00 18 00 00 00 00 00 00 00 00 00 00 00 05 7C 34 12");
    let entry = |reading: &str, absolute: bool| {
        let decoder =
            decoder(&bytes, &format!("asset_base = {BASE}\nreadings.metatile-entry = '{reading}'"));
        let map = decoder.tilemap(&source(BASE, &format!("absolute = {absolute}"))).unwrap();
        assert!(words(&map.readings).contains(&format!("metatile-entry={reading} (given)")));
        let entry = map.metatiles[0][0];
        (entry.tile, entry.flip_x, entry.flip_y, entry.palette_row)
    };
    assert_eq!(entry("hardware", false), (5, true, true, 7));
    assert_eq!(entry("notes", false), (0xC05, false, false, 7));
    assert_eq!(entry("hardware", true), (0x1234, true, false, 1));
    assert_eq!(entry("notes", true), (0x1234, false, false, 0));
}

#[test]
fn a_tilemaps_header_length_and_unit_can_be_chosen() {
    let game = Game::new("moon-llama");
    let map = &game.json(
        "tilemap --at 0x08030C38 --reading tilemap-header=long --reading metatile-size=tiles",
    )["tilemaps"][0];
    assert_eq!(
        (&map["data_address"], &map["metatile_size_in_tiles"][0]),
        (&"0x08030c50".into(), &16.into())
    );
}

#[test]
fn a_collision_tile_can_be_four_quarters_and_numbered_from_zero() {
    let mut bytes = vec![0; 257];
    bytes[1 + 64] = 1;
    let solid = |toml: &str| {
        let decoder = decoder(
            &bytes,
            &format!("readings = {{ first-collision-tile = 0, collision-tile = '{toml}' }}"),
        );
        let map =
            decoder.collision(&source(BASE, "tiles = 0x08000001\nwidth = 1\nheight = 1")).unwrap();
        (0..256).map(|at| (at % 16, at / 16)).find(|&(x, y)| map.is_solid(x, y).unwrap())
    };
    assert_eq!((solid("rows"), solid("quarters")), (Some((0, 4)), Some((8, 0))));
}

const FISH: Address = Address(0x0804_347C);

fn keyframe_addresses(object: &Object) -> Vec<Address> {
    object.animations.iter().flat_map(|a| &a.keyframes).map(|keyframe| keyframe.address).collect()
}

#[test]
fn keyframe_offsets_are_followed_from_any_base_to_either_start() {
    let original = Game::new("moon-llama").bytes();
    let expected = decoder(&original, "").object(&source(FISH, "")).unwrap();
    for (base, start) in
        ["asset", "header", "entry"].into_iter().flat_map(|base| [(base, "size"), (base, "record")])
    {
        let mut bytes = original.clone();
        for (index, animation) in (1..).zip(&expected.animations) {
            let entry = FISH + 12 * index;
            let from = match base {
                "asset" => 0x0802_F410,
                "header" => FISH.0,
                _ => entry.0,
            };
            let target = animation.keyframes[0].address.0 - if start == "record" { 2 } else { 0 };
            put(&mut bytes, entry, &target.wrapping_sub(from).to_le_bytes());
        }
        let decoder = decoder(&bytes, "");
        let object = decoder.object(&source(FISH, "")).unwrap();
        assert_eq!(keyframe_addresses(&object), keyframe_addresses(&expected));
        assert_eq!(
            words(&object.readings)[..2],
            [
                format!("keyframe-base={base} (detected)"),
                format!("keyframe-start={start} (detected)")
            ]
        );
        assert_eq!(decoder.objects().len(), 3);
    }
}

#[test]
fn a_keyframe_of_an_odd_size_is_kept_with_a_warning() {
    let mut bytes = Game::new("moon-llama").bytes();
    put(&mut bytes, Address(0x0804_3456), &[36 + 6]);
    let object = decoder(&bytes, "").object(&source(FISH, "")).unwrap();
    assert_eq!(object.animations[1].keyframes.len(), 1);
    assert!(object.warnings[0].starts_with("keyframe at 0x08043456: its size is 0x2a"));
}

#[test]
fn an_animation_without_an_end_mark_stops_at_the_next() {
    let mut bytes = Game::new("moon-llama").bytes();
    // The first animation's last keyframe now reaches up to the second's first.
    put(&mut bytes, Address(0x0804_342A), &[40 + 4]);
    let object = decoder(&bytes, "").object(&source(FISH, "")).unwrap();
    assert_eq!(object.animations[0].keyframes.len(), 3);
}

#[test]
fn a_negative_speed_lasts_its_magnitude_or_one_frame() {
    let mut bytes = Game::new("moon-llama").bytes();
    put(&mut bytes, Address(0x0804_33E2 + 0x11), &[-128_i8 as u8]);
    let frames =
        |toml| decoder(&bytes, toml).object(&source(FISH, "")).unwrap().animations[0].frames();
    assert_eq!((frames(""), frames("readings.negative-speed = 'one-frame'")), (136, 9));
    let sprite = decoder(&bytes, "").sprite(&source(FISH, "")).unwrap();
    let mut file = Vec::new();
    sprite.write_animated_png(&sprite.object().animations[0], &mut file).unwrap();
    let delay = Png::frames(&file)[0].1;
    assert!((delay * 59.7275 - 128.0).abs() < 0.01);
}

#[test]
fn glyphs_can_be_held_to_ascii() {
    assert_eq!(
        decoder(&[], "readings.glyphs = 'ascii'").decode_text(&hex("21 64 80 C1")).unwrap(),
        "A{0064}{00C1}"
    );
}

#[test]
fn a_wrong_reading_is_answered_with_the_right_ones() {
    let error = toml::from_str::<Settings>("readings.footer = 'wide'").unwrap_err();
    assert!(error.message().contains("footer can be gap or no-gap"));
    Game::new("moon-llama").command("level --reading foot=gap").assert().code(2);
}

#[test]
fn the_manual_lists_every_reading() {
    let manual = include_str!("../../docs/a2m.md");
    for (topic, choices) in gaxdeck::a2m::Readings::topics() {
        let row =
            manual.lines().find(|line| line.starts_with(&format!("| `{topic}` |"))).expect(topic);
        assert!(choices.iter().all(|choice| row.contains(&format!("`{choice}`"))), "{row}");
    }
}
