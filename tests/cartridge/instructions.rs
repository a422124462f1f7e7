//! Random instructions, run here and in mGBA. Each frame's sound is the registers after some.

use crate::mgba;
use crate::toy::{self, Content, Random, Tape, words};
use crate::{as_gsf, data_for, record, setup};

const FRAMES: usize = 500;
const FRAME_LEN: usize = 192;
const INSTRUCTIONS: usize = 12;
const ALWAYS: u32 = 0xE000_0000;
/// It points into the middle of 128 bytes of RAM, and no random instruction changes it.
const SCRATCH: u32 = 12;

/// Numbers at the edges come up far more often than by chance.
fn operand(random: &mut Random) -> u32 {
    match random.below(4) {
        0 => {
            [0, 1, 31, 32, 33, 0x100, 0x7FFF_FFFF, 0x8000_0000, u32::MAX][random.below(9) as usize]
        }
        1 => random.below(40),
        _ => random.word(),
    }
}

fn arm(random: &mut Random) -> Vec<u32> {
    let condition = if random.below(3) == 0 { random.below(14) << 28 } else { ALWAYS };
    let [d, n, m, s] = [0, 3, 6, 9].map(|first| first + random.below(3));
    let bits = random.word();
    let point = ALWAYS | 0x01A0_0000 | n << 12 | SCRATCH;
    let small = ALWAYS | 0x0200_0007 | m << 16 | m << 12;
    // Before or after, up or down, with or without write-back.
    let mode = [0x0100_0000, 0x0120_0000, 0][random.below(3) as usize] | bits & 0x0080_0000;
    let load = bits & 0x0010_0000;
    let transfer = condition | mode | load | n << 16 | d << 12;
    match random.below(12) {
        0..5 => {
            let operation = random.below(16);
            let sets_flags = if (8..12).contains(&operation) { 1 } else { random.below(2) };
            let [first, second] =
                [random.below(13), random.below(13)].map(|r| if r == 12 { 15 } else { r });
            let operand = match random.below(3) {
                0 => 0x0200_0000 | bits & 0xFFF,
                1 => [0, bits & 0xF80][random.below(2) as usize] | bits & 0x60 | second,
                _ => s << 8 | bits & 0x60 | 0x10 | second,
            };
            let target = random.below(12) << 12;
            vec![condition | operation << 21 | sets_flags << 20 | first << 16 | target | operand]
        }
        // A multiplication leaves the carry undefined, so these set no flags.
        5 => vec![condition | bits & 0x0020_0000 | d << 16 | n << 12 | s << 8 | 0x90 | m],
        6 => vec![condition | 0x0080_0090 | bits & 0x0060_0000 | d << 16 | n << 12 | s << 8 | m],
        7 => vec![point, transfer | 0x0400_0000 | bits & 0x0040_001F],
        8 => vec![point, small, transfer | 0x0600_0000 | bits & 0x0040_0180 | m],
        9 => {
            let kind = if load == 0 { 1 } else { 1 + random.below(3) };
            let offset = if bits & 1 == 0 { m } else { 0x0040_0000 | bits >> 1 & 0x10F };
            vec![point, small, transfer | 0x90 | kind << 5 | offset]
        }
        10 => {
            let list = (bits & 0xFFF | 1 << d) & !(1 << n);
            vec![point, condition | 0x0800_0000 | bits & 0x01B0_0000 | n << 16 | list]
        }
        _ => {
            let odd = ALWAYS | 0x0280_0000 | n << 16 | n << 12 | bits & 3;
            vec![point, odd, condition | 0x0100_0090 | bits & 0x0040_0000 | n << 16 | d << 12 | m]
        }
    }
}

fn thumb(random: &mut Random) -> Vec<u32> {
    let [d, n, m] = [random.below(3), 3 + random.below(3), 6 + random.below(2)];
    let bits = random.word() >> 16;
    let point = 0x4640 | (SCRATCH & 7) << 3 | n;
    match random.below(12) {
        0 | 1 => vec![random.below(0x2000)],
        2 => vec![0x2000 | bits & 0x1FFF],
        3..6 => vec![0x4000 | bits & 0x3FF],
        6 => {
            let [target, source] = [8 + random.below(4), random.below(12)];
            let [target, source] = if bits & 1 == 0 { [target, source] } else { [source, target] };
            vec![0x4400 | random.below(3) << 8 | (target & 8) << 4 | source << 3 | target & 7]
        }
        7 => vec![point, 0x2000 | m << 8 | bits & 31, 0x5000 | bits & 0xE00 | m << 6 | n << 3 | d],
        8 => vec![point, (12 + random.below(6)) << 11 | bits & 0x1C0 | n << 3 | d],
        9 => vec![point, 0xC000 | bits & 0x800 | n << 8 | (bits & 0xFF | 1 << d) & !(1 << n)],
        // A branch over a move, and an address and a word from near the program counter.
        10 => vec![0xD000 | random.below(14) << 8, 0x2000 | bits & 0x7FF],
        _ => vec![
            0xA000 | bits & 0x7FF,
            0x4800 | d << 8 | bits & 3,
            0xB400 | 1 << m,
            0xBC00 | 1 << n,
        ],
    }
}

/// A function that sets the registers, runs `body`, and puts them and the RAM in its buffer.
fn routine(random: &mut Random, body: &[u8]) -> Vec<u8> {
    let mut code = words(&[
        0xE92D_4FF1, // push {r0, r4-r11, lr}
        0xE28F_0004, // adr r0, the numbers
        0xE890_5FFF, // ldmia r0, {r0-r12, lr}
        0xEA00_000D, // b past them
    ]);
    code.extend(words(&std::array::from_fn::<_, 12, _>(|_| operand(random))));
    code.extend(words(&[0x0203_0040, random.word()]));
    code.extend(words(&[0xE128_F00E])); // msr cpsr_f, lr
    code.extend(body);
    code.extend(words(&[
        0xE10F_E000, // mrs lr, cpsr
        0xE20E_E20F, // and lr, lr, #0xF0000000
        0xE59D_C000, // ldr r12, [sp]
        0xE8AC_4FFF, // stmia r12!, {r0-r11, lr}
        0xE3A0_E402, // mov lr, #0x02000000
        0xE28E_E803, // add lr, lr, #0x30000
    ]));
    for _ in 0..4 {
        code.extend(words(&[0xE8BE_00FF, 0xE8AC_00FF])); // ldmia lr!, {r0-r7}; stmia r12!, {r0-r7}
    }
    code.extend(words(&[0xE8BD_4FF1, 0xE12F_FF1E])); // pop {r0, r4-r11, lr}; bx lr
    code
}

fn assert_agrees_with_mgba(seed: u64, body: impl Fn(&mut Random) -> Vec<u8>) {
    let mut random = Random(seed);
    let one = |_| {
        let body = body(&mut random);
        routine(&mut random, &body)
    };
    let routines = (0..FRAMES).map(one).collect();
    let (data, contents) = data_for("handler.early");
    let song = &contents.songs[0];
    let tape = Tape::new(song.address.0, FRAMES, FRAME_LEN, Content::Routines(routines));
    let rom = toy::cartridge(&data, &toy::program("handler.early"), 0, &[tape]);
    let mut console = as_gsf(&toy::image(&rom)).unwrap().start(&setup(song)).unwrap();
    let [ours, _] = record(&mut console, FRAMES);
    let [theirs, _] = mgba::played(&rom, FRAMES + 5);
    mgba::assert_plays(&theirs, &ours, FRAME_LEN);
}

#[test]
fn arm_instructions_do_what_they_do_in_mgba() {
    assert_agrees_with_mgba(1, |random| {
        words(&(0..INSTRUCTIONS).flat_map(|_| arm(random)).collect::<Vec<_>>())
    });
}

#[test]
fn thumb_instructions_do_what_they_do_in_mgba() {
    assert_agrees_with_mgba(2, |random| {
        let mut halves: Vec<u32> = (0..INSTRUCTIONS).flat_map(|_| thumb(random)).collect();
        halves.resize(halves.len().next_multiple_of(2), 0x46C0); // nop
        halves.extend([0x4778, 0x46C0]); // bx pc
        let mut code = words(&[0xE28F_E001, 0xE12F_FF1E]); // add lr, pc, #1; bx lr
        code.extend(halves.iter().flat_map(|&half| (half as u16).to_le_bytes()));
        code
    });
}

/// The registers that a call leaves undefined are cleared after it.
#[test]
fn bios_calls_and_dma_do_what_they_do_in_mgba() {
    const CLEAR_R0_TO_R3: [u32; 4] = [0xE3A0_0000, 0xE3A0_1000, 0xE3A0_2000, 0xE3A0_3000];
    let load = |registers: &[u32]| {
        let list = (1 << registers.len()) - 1;
        // adr lr, the numbers; ldmia lr, the list; b past them
        [&[0xE28F_E004, 0xE89E_0000 | list, 0xEA00_0000 | (registers.len() as u32 - 1)], registers]
            .concat()
    };
    assert_agrees_with_mgba(3, |random| {
        let from = toy::DRIVER + 4 * random.below(64);
        let to = 0x0203_0000 + 4 * random.below(8);
        let count = 1 + random.below(16);
        let divisor = 2 + random.below(1000);
        let mode = random.word();
        let code = match random.below(7) {
            0 => [load(&[operand(random), divisor]), vec![0xEF06_0000]].concat(),
            1 => [load(&[divisor.wrapping_neg(), operand(random)]), vec![0xEF07_0000]].concat(),
            2 => [load(&[operand(random)]), vec![0xEF08_0000], CLEAR_R0_TO_R3[1..].into()].concat(),
            3 => [
                load(&[from, to, count | mode & 0x0500_0000]),
                vec![0xEF0B_0000],
                CLEAR_R0_TO_R3.into(),
            ]
            .concat(),
            4 => [
                load(&[from, to, count | mode & 0x0100_0000]),
                vec![0xEF0C_0000],
                CLEAR_R0_TO_R3.into(),
            ]
            .concat(),
            5 => {
                // Two bytes, a repeat of them, and two more. It is put in RAM first.
                let packed =
                    [0x0A10, mode << 8 & 0x00FF_FF00 | 0x3000_0020, mode & 0x00FF_FF00 | 1];
                let start = [0x0203_0100, to, packed[0], packed[1], packed[2]];
                [load(&start), vec![0xE880_001C, 0xEF11_0000], CLEAR_R0_TO_R3.into()].concat()
            }
            _ => {
                let control =
                    0x8000_0000 | mode & 0x0400_0000 | random.below(3) << 21 | count.min(8);
                // stmia r3, {r0-r2}, and time for the transfer to begin
                [
                    load(&[from, to + 32, control, 0x0400_00D4]),
                    vec![0xE883_0007],
                    CLEAR_R0_TO_R3.into(),
                ]
                .concat()
            }
        };
        // msr cpsr_f, #0
        words(&[code, vec![0xE328_F000]].concat())
    });
}
