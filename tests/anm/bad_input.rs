//! Each kind of bad input gives an error that names its cause and its place.

use gaxdeck::ErrorKind;
use gaxdeck::anm::{AnmFile, Event, List, Machine, Picture, Settings};

use crate::assemble::{file, patch};
use crate::harness::{run, try_run};
use crate::support::vector;

/// Places in `file(&["sprite 0"])`.
const SCRIPT: usize = 104;
const THTX: usize = 124;

#[test]
fn a_broken_container_is_refused() {
    let cases = [
        (0, 9, "not an ANM entry of version 7 or 8: the version field holds 9"),
        (0x0A, 0xFFFF_FFFF, "a texture of 65535x65535 is over the limit of 8192 pixels a side"),
        (0x10, 999, "the name at file offset 999 reaches past the end of the file (144 bytes)"),
        (0x1C, 0, "expected THTX at file offset 0"),
        (0x24, 100, "the next entry at file offset 100 reaches past the end"),
        (64, 130, "sprite 0 at file offset 130 reaches past the end"),
        (72, u32::MAX, "script 0 at file offset 4294967295 reaches past the end"),
        (72, 140, "script 0, offset 0: the file ends before the script's end marker"),
        (SCRIPT, 300, "script 0, offset 0: the instruction's length, 0, is below 8"),
        (SCRIPT, 8 << 16 | 300, "script 0, offset 0: sprite needs 4 bytes of arguments, but has 0"),
        (SCRIPT + 12, 99 << 16, "script 0, offset 12: the instruction's length, 99, reaches past"),
        (THTX + 4, 9 << 16, "texture format 9 is not one of 1 to 8"),
        (THTX + 8, 2 << 16 | 2, "the texture needs 16 bytes of pixel data, but has 4"),
        (THTX + 8, u32::MAX, "a texture of 65535x65535 is over the limit"),
        (THTX + 12, 5, "the pixel data at file offset 140 reaches past the end"),
    ];
    for (offset, value, expected) in cases {
        let mut bytes = file(&["sprite 0"]);
        patch(&mut bytes, offset, value);
        let message = AnmFile::parse(bytes).unwrap_err().to_string();
        assert!(message.starts_with(&format!("entry 0: {expected}")), "{message}");
    }
}

#[test]
fn a_chain_of_entries_that_loops_is_refused() {
    let mut bytes = file(&[]).repeat(2);
    let second = bytes.len() / 2;
    patch(&mut bytes, 0x24, second as u32);
    patch(&mut bytes, second + 0x24, (second as u32).wrapping_neg());
    let message = AnmFile::parse(bytes).unwrap_err().to_string();
    assert_eq!(message, "entry 1: the chain of entries loops back to entry 0 at file offset 0");
}

#[test]
fn scripts_that_overlap_cannot_multiply_a_small_file() {
    let long = "nop;".repeat(2000) + "nop";
    let mut sources = vec!["nop"; 1000];
    sources[0] = &long;
    let mut bytes = file(&sources);
    (1..1000).for_each(|script| bytes.copy_within(72..76, 72 + 8 * script));
    let message = AnmFile::parse(bytes).unwrap_err().to_string();
    assert!(message.ends_with("over the limit of 8 MiB of scripts"), "{message}");
}

#[test]
fn a_script_that_fails_is_named_with_its_offset() {
    let cases = [
        ("idiv $I0 0", 0, "division by zero"),
        ("nop; 1: isetMod $I0 1 $I1", 8, "division by zero"),
        ("-1: imod 5 0", 0, "division by zero"),
        ("nop; 439 1", 8, "unknown opcode 439"),
        ("jmp 4 0", 0, "a jump to 4, where no instruction starts"),
        ("sprite 1", 0, "there is no sprite 1: the file has 0 to 0"),
        ("scriptNew -1", 0, "there is no script -1"),
        ("nop; jmp @1 0", 8, "the script never yields: over the limit of 1000000 instructions"),
        ("caseReturn", 0, "the script never yields"),
        ("scriptNew 0; scriptNew 0", 0, "scripts spawn without end: over the limit of 256 nested"),
        (
            "1: scriptNewRoot 0; jmp @0 0",
            0,
            "scripts spawn without end: over the limit of 65536 VMs",
        ),
    ];
    for (source, offset, expected) in cases {
        let message = try_run(&[source], 30).unwrap_err().to_string();
        assert!(
            message.starts_with(&format!("script 0, offset {offset}: {expected}")),
            "{message}"
        );
    }
}

#[test]
fn many_long_runs_in_one_frame_are_over_a_limit_too() {
    let scripts = ["iset $I0 99; scriptNew 1; jmpDec $I0 @1 0", "iset $I0 900000; jmpDec $I0 @1 0"];
    let message = try_run(&scripts, 0).unwrap_err().to_string();
    assert_eq!(
        message,
        "script 1, offset 16: over the limit of 16000000 instructions in one frame"
    );
}

#[test]
fn a_template_that_fails_spares_the_other_scripts() {
    let mut machine = run(&["stop", "-1: jmp @0 -1"], 1);
    let error = machine.apply(Event::Spawn { script: 1, list: List::Ui, owner: [0.0; 3] });
    assert_eq!(error.unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn drawing_is_bounded() {
    let drawn = |scripts: &[&str]| {
        let mut picture = Picture::new(1, 8192, [0; 3]).unwrap();
        run(scripts, 1).draw(&mut picture).unwrap_err().to_string()
    };
    let message = drawn(&["sprite 0; drawPoly 9.0 2000000000; stop"]);
    assert_eq!(
        message,
        "script 0, offset 28: a shape of 2000000000 points (I0) is over the limit of 4096"
    );
    let band = "sprite 0; pos 0.5 4096.0 0.0; drawRing 0.0 999999.0 4096; stop";
    let message = drawn(&["iset $I0 99; scriptNew 1; jmpDec $I0 @1 0; stop", band]);
    assert!(
        message.ends_with("over the limit of 134217728 pixels painted in a frame"),
        "{message}"
    );
}

#[test]
fn version_7_is_not_run() {
    let file = AnmFile::open(vector("anm/v7.anm")).unwrap();
    assert_eq!(
        Machine::new(&file, Settings::default()).unwrap_err().kind(),
        ErrorKind::Unsupported
    );
}
