//! The address space. Video memory and save memory read as zero, and lose what is written.

use super::io::{Io, Transfer};
use super::rom::{Overlay, Rom};
use crate::image::{Address, Image};

pub(crate) const EXTERNAL_RAM: u32 = 0x0200_0000;
pub(crate) const EXTERNAL_RAM_LEN: usize = 0x4_0000;
pub(crate) const INTERNAL_RAM: u32 = 0x0300_0000;
pub(crate) const INTERNAL_RAM_LEN: usize = 0x8000;

#[derive(Clone)]
pub(crate) struct Bus {
    external: Box<[u8; EXTERNAL_RAM_LEN]>,
    internal: Box<[u8; INTERNAL_RAM_LEN]>,
    pub(super) rom: Rom,
    pub(super) io: Io,
    /// The instructions left in this scan line. A long copy leaves a debt for the next lines.
    pub(super) steps_left: i64,
}

#[inline(always)]
pub(super) fn little_endian<const N: usize>(bytes: &[u8], offset: usize) -> Option<u32> {
    let mut word = [0; 4];
    word[..N].copy_from_slice(bytes.get(offset..offset + N)?);
    Some(u32::from_le_bytes(word))
}

/// Where an access of `N` bytes lands in a memory that repeats every `len` bytes.
#[inline(always)]
fn offset_in<const N: usize>(len: usize, address: u32) -> usize {
    address as usize & (len - N)
}

fn zeroed<const LEN: usize>() -> Box<[u8; LEN]> {
    vec![0; LEN].try_into().expect("the lengths agree")
}

impl Bus {
    pub(super) fn new(image: &Image, overlay: &Overlay) -> Self {
        let mut bus = Self {
            external: zeroed(),
            internal: zeroed(),
            rom: Rom::new(image.clone(), overlay.clone()),
            io: Io::new(),
            steps_left: 0,
        };
        if image.base() == Address::MULTIBOOT {
            for (offset, byte) in bus.external.iter_mut().enumerate() {
                *byte = bus.rom.read::<1>(offset).unwrap_or(0) as u8;
            }
        }
        bus
    }

    /// Reads from the places that can hold code.
    #[inline(always)]
    pub(super) fn fetch<const N: usize>(&mut self, address: u32) -> Option<u32> {
        let region = address >> 24;
        if region == 2 {
            little_endian::<N>(&*self.external, offset_in::<N>(EXTERNAL_RAM_LEN, address))
        } else if region == 3 {
            little_endian::<N>(&*self.internal, offset_in::<N>(INTERNAL_RAM_LEN, address))
        } else if (8..14).contains(&region) {
            self.rom.read::<N>(offset_in::<N>(Image::MAX_LEN, address))
        } else {
            None
        }
    }

    /// Reads `N` bytes. The address is rounded down to a multiple of that.
    #[inline(always)]
    pub(crate) fn read<const N: usize>(&mut self, address: u32) -> u32 {
        match self.fetch::<N>(address) {
            Some(value) => value,
            None => self.io.read::<N>(address),
        }
    }

    #[inline(always)]
    pub(crate) fn write<const N: usize>(&mut self, address: u32, value: u32) {
        let bytes = &value.to_le_bytes()[..N];
        let region = address >> 24;
        if region == 2 {
            self.external[offset_in::<N>(EXTERNAL_RAM_LEN, address)..][..N].copy_from_slice(bytes);
        } else if region == 3 {
            self.internal[offset_in::<N>(INTERNAL_RAM_LEN, address)..][..N].copy_from_slice(bytes);
        } else {
            self.write_register(address & !(N as u32 - 1), bytes);
        }
    }

    pub(crate) fn read_bytes<const N: usize>(&mut self, address: u32) -> [u8; N] {
        std::array::from_fn(|index| self.read::<1>(address.wrapping_add(index as u32)) as u8)
    }

    pub(crate) fn write_bytes(&mut self, address: u32, bytes: &[u8]) {
        for (index, &byte) in (0..).zip(bytes) {
            self.write::<1>(address.wrapping_add(index), byte.into());
        }
    }

    pub(crate) fn fill_ram(&mut self, word: u32) {
        self.external.as_chunks_mut().0.fill(word.to_le_bytes());
        self.internal.as_chunks_mut().0.fill(word.to_le_bytes());
    }

    pub(super) fn clear_external_ram(&mut self) {
        self.external.fill(0);
    }

    /// The BIOS keeps the last 512 bytes, which hold the stacks and the interrupt vector.
    pub(super) fn clear_internal_ram(&mut self) {
        self.internal[..INTERNAL_RAM_LEN - 0x200].fill(0);
    }

    #[cold]
    fn write_register(&mut self, address: u32, bytes: &[u8]) {
        if let Some(transfer) = self.io.write(address, bytes) {
            self.copy(transfer);
        }
        if self.io.is_halted {
            self.steps_left = self.steps_left.min(0);
        }
    }

    /// Does the work of a DMA channel or of the BIOS, at one step for each unit.
    pub(super) fn copy(&mut self, transfer: Transfer) {
        let Transfer { mut from, mut to, count, is_words, from_step, to_step } = transfer;
        self.steps_left -= i64::from(count);
        for _ in 0..count {
            // A copy into the registers could start copies without end.
            let is_ram = matches!(to >> 24, 2 | 3);
            if is_words {
                let value = self.read::<4>(from);
                if is_ram {
                    self.write::<4>(to, value);
                }
            } else {
                let value = self.read::<2>(from);
                if is_ram {
                    self.write::<2>(to, value);
                }
            }
            from = from.wrapping_add_signed(from_step);
            to = to.wrapping_add_signed(to_step);
        }
    }
}
