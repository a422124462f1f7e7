//! The start-up code of the GSF sets that gaxdeck writes.

use super::block::Block;
use super::entry_points::{EntryPoints, Routine};
use crate::error::Result;

/// ARM code that runs wherever it is put. A minigsf's [`choice`] follows it.
#[rustfmt::skip]
const CODE: [u32; 31] = [
    0xE28F_0074, //          adr   r0, choice
    0xE8B0_01E0, //          ldmia r0!, {r5-r8}      GAX2_init, GAX_irq, GAX_play, the block's place
    0xE1A0_1008, //          mov   r1, r8
    0xE3A0_2010, //          mov   r2, #16
    0xEF0C_0000, //          swi   CpuFastSet        the block goes to RAM
    0xE3A0_4301, //          mov   r4, #0x04000000
    0xE28F_0044, //          adr   r0, handler
    0xE504_0004, //          str   r0, [r4, #-4]     the interrupt vector
    0xE284_9C02, //          add   r9, r4, #0x200
    0xE3A0_0901, //          mov   r0, #0x4000
    0xE380_0014, //          orr   r0, r0, #0x14
    0xE1C9_00B4, //          strh  r0, [r9, #4]      the cartridge's speed, as games set it
    0xE1A0_0008, //          mov   r0, r8
    0xE1A0_E00F, //          mov   lr, pc
    0xE12F_FF15, //          bx    r5                GAX2_init
    0xE3A0_0008, //          mov   r0, #8
    0xE1C4_00B4, //          strh  r0, [r4, #4]      the display raises the vertical blank
    0xE3A0_0001, //          mov   r0, #1
    0xE1C9_00B0, //          strh  r0, [r9]          and the processor takes it
    0xEF05_0000, // frame:   swi   VBlankIntrWait
    0xE1A0_E00F, //          mov   lr, pc
    0xE12F_FF16, //          bx    r6                GAX_irq
    0xE1A0_E00F, //          mov   lr, pc
    0xE12F_FF17, //          bx    r7                GAX_play
    0xEAFF_FFF9, //          b     frame
    0xE3A0_0301, // handler: mov   r0, #0x04000000
    0xE3A0_1001, //          mov   r1, #1
    0xE140_10B8, //          strh  r1, [r0, #-8]     served, for the BIOS
    0xE280_0C02, //          add   r0, r0, #0x200
    0xE1C0_10B2, //          strh  r1, [r0, #2]      and for the hardware
    0xE12F_FF1E, //          bx    lr
];

pub(super) const CODE_LEN: usize = size_of_val(&CODE);
pub(super) const CHOICE_LEN: usize = 16 + Block::LEN;

pub(super) fn code() -> Vec<u8> {
    CODE.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// The first instruction of a cartridge, which jumps over its header to `offset`.
pub(super) fn branch_to(offset: usize) -> [u8; 4] {
    (0xEA00_0000 | ((offset - 8) / 4) as u32).to_le_bytes()
}

/// What tells the code which driver to start, and how.
pub(super) fn choice(driver: &EntryPoints, block: &Block, block_address: u32) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(CHOICE_LEN);
    for routine in [Routine::Init, Routine::Irq, Routine::Play] {
        bytes.extend((driver.need(routine)?.0 | 1).to_le_bytes());
    }
    bytes.extend(block_address.to_le_bytes());
    bytes.extend(block.bytes);
    Ok(bytes)
}
