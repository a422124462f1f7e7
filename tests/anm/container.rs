//! What the vectors leave out of the container and the disassembler.

use gaxdeck::anm::AnmFile;

use crate::assemble::{entry, file};
use crate::support::vector;

#[test]
fn the_formats_without_a_sample_widen_their_channels_by_repeating_bits() {
    let cases: [(u16, &[u8], [u8; 4]); 6] = [
        (2, &0xC03F_u16.to_le_bytes(), [0x84, 0x08, 0xFF, 0xFF]),
        (2, &0x7C00_u16.to_le_bytes(), [0xFF, 0, 0, 0]),
        (3, &0x8401_u16.to_le_bytes(), [0x84, 0x82, 0x08, 0xFF]),
        (4, &[1, 2, 3], [3, 2, 1, 0xFF]),
        (6, &[0x86, 0x40], [0x92, 0x24, 0xAA, 0x40]),
        (8, &[0xE9], [0xFF, 0x49, 0x55, 0xFF]),
    ];
    for (format, bytes, pixel) in cases {
        let file = AnmFile::parse(entry(format, 1, bytes, &[])).unwrap();
        assert_eq!(file.texture(0).unwrap().pixels(), [pixel], "format {format}");
    }
}

#[test]
fn a_script_is_listed_with_its_time_labels_jump_labels_and_oddities() {
    let source = "-1: sprite 0; 0: fadd %POS_X 0.5; 3: jmpDec $I0 @1 0; 439 7 $I1; \
                  1: blendMode $I1; iset $20000 1; jmp 5 0; jmp @8 0";
    let file = AnmFile::parse(file(&[source])).unwrap();
    let text = file.disassemble_script(0).unwrap();
    let lines =
        Vec::from_iter(text.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" ")));
    let expected = [
        "script 0 {",
        "-1:",
        "sprite(0); // @0",
        "0:",
        "offset12:",
        "fadd(%POS_X, 0.5f); // @12",
        "+3: // 3",
        "jmpDec($I0, offset12, 0); // @28",
        "ins_439(7, $I1); // @48, unknown opcode",
        "1:",
        "blendMode($I1); // @64, takes the variable's number, not its value",
        "iset([20000], 1); // @76",
        "jmp(5, 0); // @92, jumps to no instruction",
        "jmp(offset124, 0); // @108",
        "offset124:",
        "}",
    ];
    assert_eq!(lines, expected);
    assert_eq!(file.warnings(), ["script 0, offset 48: unknown opcode 439"]);
}

#[test]
fn version_7_opcodes_take_the_names_of_version_8() {
    let file = AnmFile::open(vector("anm/v7.anm")).unwrap();
    let text = file.disassemble_script(0).unwrap() + &file.disassemble_script(1).unwrap();
    for call in ["sprite(", "alphaTimeLinear(", "ins_111(", "rotateTime2D(", "texArc("] {
        assert!(text.contains(call), "{call}");
    }
    assert!(file.warnings().is_empty());
    assert_eq!(file.texture(1).map(|texture| (texture.width(), texture.height())), Some((5, 3)));
}

#[test]
fn a_name_is_shift_jis_and_cannot_steer_a_terminal() {
    let mut bytes = file(&[]);
    bytes[68..74].copy_from_slice(b"\x93\x8C\x1B[2J");
    assert!(AnmFile::parse(bytes).unwrap().disassemble().starts_with("entry 0 \"東\u{FFFD}[2Jg\""));
}
