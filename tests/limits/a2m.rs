//! The A2M engine's structures, in images that are full of them.

use crate::build::{ROM, poke, words};
use crate::trial::{MIB, Trial};

/// An image of 32 MiB that holds `bytes`, in a game that is known to use the engine.
fn image(bytes: impl AsRef<[u8]>) -> Trial {
    let trial = Trial::new();
    trial.add_padded("a.gba", bytes, 32 * MIB).add("a.toml", "[a2m]\nengine = true");
    trial
}

fn a2m(line: &str) -> String {
    format!("a2m {line} a.gba --profile a.toml")
}

#[test]
fn a_compressed_save_unpacks_to_under_a_mib() {
    let header =
        [&b"NocashGbaBackupMediaSavDataFile\x1A"[..], &[0; 32], b"SRAM\x01\0\0\0", &[0; 8]];
    let runs = [0x80, 0xFF, 0xFF, 0xFF].repeat(200_000);
    let trial = Trial::new();
    trial.add("a.sav", [header.concat(), runs, vec![0]].concat());
    trial.refuses("a2m save a.sav", "damaged");
}

fn text_record(number: usize, len: usize) -> Vec<u8> {
    let glyphs = vec![1 + (number % 90) as u8; len - 2];
    [&[1, 0, 1, 0, 0, 0, 0, 0], &glyphs[..], &[0xFF, 0xFE]].concat()
}

#[test]
fn text_has_4096_bytes_in_a_record_and_131072_records_or_8_mib_in_all() {
    let bank =
        |count, len| image((0..count).flat_map(|it| text_record(it, len)).collect::<Vec<_>>());
    bank(2048, 4096).says(&a2m("text"), "2048 records");
    bank(2049, 4096).refuses(&a2m("text"), "131072 records or 8 MiB");
    bank(131_072, 64).says(&a2m("scan --json"), "\"text\":[{");
    bank(2_000_000, 4).refuses(&a2m("text"), "131072 records or 8 MiB");
    bank(1, 4100).refuses(&a2m("text --at 0x08000000"), "limit of 4096 bytes");
}

/// Commands of 8 bytes that play an effect, each after `wait` frames, and then the end.
pub(crate) fn script(commands: usize, wait: u8) -> Vec<u8> {
    [[wait, 0, 0, 5, 0xC, 1, 0, 0].repeat(commands - 1), vec![0, 0, 0, 5, 5, 0, 2, 0]].concat()
}

#[test]
fn a_script_has_4096_commands_and_the_search_follows_65536_ends() {
    let dialogue = a2m("dialogue --at 0x08000000 --stride 8");
    image(script(4096, 0)).says(&dialogue, "0x08007ff8");
    image(script(4097, 0)).refuses(&dialogue, "limit of 4096 commands");
    let scan = image(script(4, 0).repeat(1_000_000)).output(&a2m("scan --json"));
    assert_eq!(scan.matches("\"stride\":8").count(), 65_536);
    image(script(4096, 0).repeat(1000)).says(&a2m("scan"), "script");
}

#[test]
fn sounds_come_from_262144_commands_and_a_scene_has_216000_frames_and_32768_sounds() {
    image(script(4096, 0).repeat(1000)).says(&a2m("sounds"), "limit of 262144 commands");
    let scene =
        |repeat| a2m(&format!("sounds --script 0x08000000 --repeat {repeat} --sheet a.json"));
    image(script(2, 250)).refuses(&scene(865), "limit of 216000");
    image(script(4096, 0)).refuses(&scene(9), "limit of 32768 sounds");
}

/// A level's footer at 0x08100000, whose pointer list of `side` by 256 leads to the image's start.
fn level(layers: u32, side: u32) -> Trial {
    let mut bytes = [vec![0; MIB / 2], words(&[ROM]).repeat(MIB / 8), vec![0; 0x6C]].concat();
    let footer = ROM + MIB as u32;
    poke(&mut bytes, footer, b"Level");
    poke(&mut bytes, footer + 0x20, &words(&[layers]));
    poke(&mut bytes, footer + 0x4C, &words(&[side | 256 << 16, MIB as u32 / 2]));
    poke(&mut bytes, footer + 0x58, &words(&[MIB as u32 - 8 * layers]));
    image(bytes)
}

#[test]
fn a_level_has_16_layers_65536_pointers_and_65536_entries() {
    let line = a2m("level --at 0x08100000 --reading footer=gap");
    level(16, 256).says(&line, "65536 at 0x08000000");
    level(17, 256).refuses(&line, "limit of 16");
    level(16, 257).refuses(&line, "limit of 65536 pointers");
}

#[test]
fn a_map_has_1048576_cells_and_a_picture_67108864_pixels() {
    let collision = |rest| a2m(&format!("collision --at 0x08000000 --tiles 0x08200000 {rest}"));
    let trial = image([1; 4]);
    trial.says(&collision("--size 1024x1024"), "1024x1024 blocks");
    trial.refuses(&collision("--size 1025x1024"), "limit of 1048576");
    trial.refuses(&collision("--size 1024x1024 -o a.png"), "limit of 67108864 pixels");
    let tilemap = |side: u32| image(words(&[0xF8F8_0080, side | side << 16]));
    let draw = a2m(
        "tilemap --at 0x08000000 --tiles 0x08000000 --metatiles 0x08000100 --absolute=no -o a.png",
    );
    tilemap(1025).refuses(&draw, "limit of 1048576");
    image(words(&[0x0101_0080, 1024 | 1024 << 16])).says(&draw, "8192x8192 pixels");
}

/// An object at 0x08500000 with one animation, whose keyframes start the image.
fn object(keyframes: usize) -> Trial {
    let mut keyframe = vec![0; 0x18 + 4 * 128];
    poke(&mut keyframe, ROM, &words(&[0x18 + 4 * 128, 0, 0, 0, 0x0180]));
    let mut bytes = keyframe.repeat(keyframes);
    bytes.resize(5 * MIB, 0);
    image([bytes, words(&[0, 0, 0x0100, (5 * MIB as u32).wrapping_neg(), 0, 0])].concat())
}

#[test]
fn an_object_has_8192_keyframes_of_128_subsprites() {
    let sprite = |rest| a2m(&format!("sprite --at 0x08500000 --asset-base 0x08000000 {rest}"));
    object(8192).says(&sprite("--json"), "\"subsprite_count\":128");
    object(8192).says(&sprite("--animate -o a.png"), "8192 keyframes");
    object(8193).refuses(&sprite("--json"), "limit of 8192 keyframes");
}

#[test]
fn a_song_table_has_1024_slots_and_a_save_one_mib() {
    let mut bytes = crate::build::album();
    let table = ROM + bytes.len() as u32;
    bytes.extend(words(&crate::build::SONGS).repeat(1000));
    let trial = image(bytes);
    let scan = trial.command(&a2m(&format!("scan --json --song-table {table:#x}")));
    let scan = crate::support::json_of(&mut { scan });
    assert_eq!(scan["song_table"]["entries"].as_array().unwrap().len(), 1024);
    let header = b"\0\0\0\0\0\0\0\0A2M4\0\0\0\0";
    trial.add("a.sav", header.repeat(MIB / 16)).says("a2m save a.sav", "A2M4");
    trial.add_padded("a.sav", header, MIB + 1).refuses("a2m save a.sav", "limit of 1 MiB");
}
