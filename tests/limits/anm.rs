//! ANM files, the machine and the renderer.

use crate::assemble::{entry, file, patch, script};
use crate::trial::{MIB, Trial};

const LIST: &str = "anm list a.anm";

fn chain(entry: &[u8], count: usize) -> Vec<u8> {
    let mut bytes = entry.repeat(count);
    (0..count - 1)
        .for_each(|index| patch(&mut bytes, index * entry.len() + 0x24, entry.len() as u32));
    bytes
}

/// An entry whose `count` sprites are one square of `side` pixels.
fn sprites(count: u32, side: f32) -> Vec<u8> {
    let mut bytes = entry(1, 1, &[255; 4], &vec![Vec::new(); count as usize / 2]);
    let sprite = *bytes[64..].first_chunk::<4>().unwrap();
    patch(&mut bytes, 4, count);
    bytes[64..][..4 * count as usize].copy_from_slice(&sprite.repeat(count as usize));
    let at = u32::from_le_bytes(sprite) as usize;
    [12, 16].into_iter().for_each(|field| patch(&mut bytes, at + field, side.to_bits()));
    bytes
}

#[test]
fn a_file_has_256_mib_4096_entries_65536_sprites_and_as_many_scripts() {
    let trial = Trial::new();
    trial.add_padded("a.anm", file(&["nop"]), 256 * MIB).says(LIST, "row.png");
    trial.add_padded("a.anm", file(&["nop"]), 256 * MIB + 1).refuses(LIST, "limit of 256 MiB");
    trial.add("a.anm", chain(&file(&["nop"; 16]), 4096)).says(LIST, "65535");
    trial.add("a.anm", chain(&file(&[]), 4097)).refuses(LIST, "limit of 4096 entries");
    trial.add("a.anm", chain(&file(&["nop"; 17]), 4096)).refuses(LIST, "limit of 65536 scripts");
    trial.add("a.anm", chain(&sprites(16, 1.0), 4096)).says(LIST, "65535");
    trial.add("a.anm", chain(&sprites(18, 1.0), 4096)).refuses(LIST, "limit of 65536 sprites");
}

#[test]
fn scripts_have_8_mib_and_a_name_1024_bytes() {
    let nops = |len| entry(1, 1, &[255; 4], &[script("nop").repeat(len / 8)]);
    let trial = Trial::new();
    trial.add("a.anm", nops(8 * MIB - 8)).says("anm list a.anm --json", "\"offset\":8388592");
    trial.add("a.anm", nops(8 * MIB + 8)).refuses(LIST, "limit of 8 MiB");
    let named = |len| {
        let (mut bytes, end) = (file(&[]), file(&[]).len() as u32);
        patch(&mut bytes, 0x10, end);
        [bytes, vec![b'x'; len], vec![0]].concat()
    };
    trial.add("a.anm", named(1024)).says(LIST, "xxx");
    trial.add("a.anm", named(1025)).refuses(LIST, "limit of 1024 bytes");
}

#[test]
fn a_picture_has_8192_pixels_a_side_and_an_export_268435456() {
    let (trial, export) = (Trial::new(), "anm textures a.anm --sprites -o out");
    trial.add("a.anm", sprites(2, 8193.0)).refuses(export, "8192");
    trial.add("a.anm", sprites(6, 8192.0)).refuses(export, "limit of 268435456");
    trial.add("a.anm", sprites(4, 8192.0)).says(export, "4 sprites");
    let render = |rest| format!("anm render a.anm --script 0 --frames 2 -fo a.png {rest}");
    trial.add("a.anm", file(&["sprite 0; stop"])).says(&render("--size 8192x8192"), "Wrote a.png");
    trial.refuses(&render("--size 8193x1"), "8192");
    trial
        .says(&render("--window-scale 8"), "Wrote a.png")
        .refuses(&render("--window-scale 9"), "8");
    trial.refuses(&render("--format sheet --from 0 --size 8000x5000"), "limit of 67108864 pixels");
}

#[test]
fn the_machine_and_its_drawing_are_bounded() {
    let band = "sprite 0; pos 0.5 4096.0 0.0; drawRing 0.0 999999.0 4096; stop";
    let hundred = "iset $I0 99; scriptNew 1; jmpDec $I0 @1 0; stop";
    for (scripts, limit) in [
        (&["nop; jmp @1 0"][..], "limit of 1000000 instructions"),
        (&[hundred, "iset $I0 900000; jmpDec $I0 @1 0"], "limit of 16000000 instructions"),
        (&["scriptNew 0"], "limit of 256 nested"),
        (&["1: scriptNewRoot 0; jmp @0 0"], "limit of 65536 VMs"),
        (&["sprite 0; drawPoly 9.0 4097; stop"], "limit of 4096"),
        (&[hundred, band], "limit of 134217728 pixels"),
    ] {
        let trial = Trial::new();
        trial.add("a.anm", file(scripts));
        trial.refuses("anm render a.anm --script 0 --size 1x8192 -o a.png", limit);
    }
}

#[test]
fn a_case_has_4_mib_and_216000_frames() {
    let event = r#"{"frame": 1, "do": "speed", "value": 1},"#;
    let case = |frames: u32, len: usize| {
        let (events, spawn) =
            (event.repeat(len / event.len()), r#"{"frame": 0, "do": "spawn", "script": 0}"#);
        format!(r#"{{"file": "a.anm", "frames": {frames}, "events": [{events}{spawn}]}}"#)
    };
    let (trial, trace) = (Trial::new(), "anm trace a.json --columns frame");
    trial.add("a.anm", file(&["sprite 0; stop"]));
    trial.add("a.json", case(216_000, 4 * MIB - 200)).says(trace, "\n215999\n");
    trial.add("a.json", case(216_001, 0)).refuses(trace, "limit of 216000");
    trial.add("a.json", case(1, 4 * MIB)).refuses(trace, "limit of 4 MiB");
}
