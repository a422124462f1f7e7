//! The hardware registers that sound needs: the display's clock, timers, DMA and interrupts.

use super::bus::little_endian;

const BASE: u32 = 0x0400_0000;
const LEN: usize = 0x400;

const DISPLAY_STATUS: usize = 0x04;
const LINE: usize = 0x06;
const SOUND_ROUTING: usize = 0x82;
const SOUND_MASTER: usize = 0x84;
const SOUND_BIAS: usize = 0x88;
const FIFO_A: u32 = BASE + 0xA0;
const DMA: usize = 0xB0;
const DMA_LEN: usize = 12;
const TIMERS: usize = 0x100;
const KEYS: usize = 0x130;
const INTERRUPTS_ENABLED: usize = 0x200;
const INTERRUPTS_RAISED: usize = 0x202;
const INTERRUPT_MASTER: usize = 0x208;
const HALT: usize = 0x301;

const DMA_ON: u16 = 0x8000;
const TIMER_ON: u16 = 0x80;
const SOUND_ON: u16 = 0x80;

pub(super) const CYCLES_PER_LINE: u32 = 1232;
pub(super) const LINES_PER_FRAME: u16 = 228;
/// The line on which the vertical blank begins, and with it a game's frame.
const FIRST_BLANK_LINE: u16 = 160;

/// A copy from memory to memory.
#[derive(Debug, Clone, Copy)]
pub(super) struct Transfer {
    pub(super) from: u32,
    pub(super) to: u32,
    pub(super) count: u32,
    pub(super) is_words: bool,
    pub(super) from_step: i32,
    pub(super) to_step: i32,
}

/// The two queues of samples that lead to the speakers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fifo {
    A,
    B,
}

/// What a queue plays in one frame.
#[derive(Debug, Clone, Copy)]
pub(super) struct Playing {
    pub(super) address: u32,
    pub(super) len: u32,
    pub(super) is_audible: bool,
}

#[derive(Debug, Clone)]
pub(super) struct Io {
    /// As they were written, so a timer's is its reload value.
    registers: [u8; LEN],
    /// Where each DMA channel reads next.
    sources: [u32; 4],
    /// The cycles, or overflows of the timer before, that each timer has counted since its reload.
    elapsed: [u32; 4],
    pub(super) is_halted: bool,
    /// Whether a DMA channel has been aimed at a sound queue since this was last cleared.
    pub(super) has_aimed_at_sound: bool,
}

impl Io {
    pub(super) fn new() -> Self {
        let mut io = Self {
            registers: [0; LEN],
            sources: [0; 4],
            elapsed: [0; 4],
            is_halted: false,
            has_aimed_at_sound: false,
        };
        io.set(SOUND_BIAS, 0x200);
        io
    }

    fn get(&self, offset: usize) -> u16 {
        u16::from_le_bytes([self.registers[offset], self.registers[offset + 1]])
    }

    fn word(&self, offset: usize) -> u32 {
        u32::from(self.get(offset + 2)) << 16 | u32::from(self.get(offset))
    }

    fn set(&mut self, offset: usize, value: u16) {
        self.registers[offset..offset + 2].copy_from_slice(&value.to_le_bytes());
    }

    /// Zero for any address that is no register.
    #[cold]
    pub(super) fn read<const N: usize>(&self, address: u32) -> u32 {
        let offset = address.wrapping_sub(BASE) as usize & !(N - 1);
        if offset >= LEN {
            return 0;
        }
        let word = offset & !3;
        let [a, b] = self.visible(word).to_le_bytes();
        let [c, d] = self.visible(word + 2).to_le_bytes();
        little_endian::<N>(&[a, b, c, d], offset - word).unwrap_or(0)
    }

    fn visible(&self, offset: usize) -> u16 {
        let stored = self.get(offset);
        match offset {
            DISPLAY_STATUS => {
                let line = self.get(LINE);
                let is_blank = (FIRST_BLANK_LINE..LINES_PER_FRAME - 1).contains(&line);
                stored & !7 | u16::from(is_blank) | u16::from(line == stored >> 8) << 2
            }
            // No key is held.
            KEYS => 0x3FF,
            TIMERS..0x110 if offset.is_multiple_of(4) => {
                let timer = (offset - TIMERS) / 4;
                stored.wrapping_add((self.elapsed[timer] / self.prescaler(timer)) as u16)
            }
            _ => stored,
        }
    }

    /// Returns the copy that the write starts, if it does.
    pub(super) fn write(&mut self, address: u32, bytes: &[u8]) -> Option<Transfer> {
        let start = address.wrapping_sub(BASE) as usize;
        if start >= LEN {
            return None;
        }
        let mut transfer = None;
        for (offset, &byte) in (start..).zip(bytes) {
            let old = self.registers[offset];
            let is_switched_on = byte & !old & 0x80 != 0;
            self.registers[offset] = match offset & !1 {
                LINE => old,
                INTERRUPTS_RAISED => old & !byte,
                _ => byte,
            };
            match offset {
                HALT => self.is_halted = true,
                TIMERS..0x110 if offset % 4 == 2 && is_switched_on => {
                    self.elapsed[(offset - TIMERS) / 4] = 0;
                }
                DMA..0xE0 => {
                    let channel = (offset - DMA) / DMA_LEN;
                    match (offset - DMA) % DMA_LEN {
                        7 => self.has_aimed_at_sound |= self.destination(channel) & !4 == FIFO_A,
                        11 if is_switched_on => transfer = self.start_dma(channel),
                        _ => {}
                    }
                }
                _ => {}
            }
        }
        transfer
    }

    fn destination(&self, channel: usize) -> u32 {
        self.word(DMA + DMA_LEN * channel + 4)
    }

    /// Copies that wait for the display are for the picture, and never happen.
    fn start_dma(&mut self, channel: usize) -> Option<Transfer> {
        let registers = DMA + DMA_LEN * channel;
        let control = self.get(registers + 10);
        self.sources[channel] = self.word(registers);
        if control >> 12 & 3 != 0 {
            return None;
        }
        self.set(registers + 10, control & !DMA_ON);
        if control & 0x4000 != 0 {
            self.raise(0x100 << channel);
        }
        let is_words = control & 0x400 != 0;
        let unit = if is_words { 4 } else { 2 };
        let step = |kind: u16| [unit, -unit, 0, unit][usize::from(kind & 3)];
        let most = if channel == 3 { 0x1_0000 } else { 0x4000 };
        let count = u32::from(self.get(registers + 8)) % most;
        Some(Transfer {
            from: self.sources[channel],
            to: self.destination(channel),
            count: if count == 0 { most } else { count },
            is_words,
            from_step: step(control >> 7),
            to_step: step(control >> 5),
        })
    }

    fn timer_control(&self, timer: usize) -> u16 {
        self.get(TIMERS + 4 * timer + 2)
    }

    /// Whether the timer counts the overflows of the one before it, and not cycles.
    fn is_chained(&self, timer: usize) -> bool {
        timer > 0 && self.timer_control(timer) & 4 != 0
    }

    fn prescaler(&self, timer: usize) -> u32 {
        if self.is_chained(timer) {
            return 1;
        }
        [1, 64, 256, 1024][usize::from(self.timer_control(timer) & 3)]
    }

    /// What it counts between two overflows, if it is running.
    fn period(&self, timer: usize) -> Option<u32> {
        if self.timer_control(timer) & TIMER_ON == 0 {
            return None;
        }
        Some((0x1_0000 - u32::from(self.get(TIMERS + 4 * timer))) * self.prescaler(timer))
    }

    fn raise(&mut self, interrupts: u16) {
        self.set(INTERRUPTS_RAISED, self.get(INTERRUPTS_RAISED) | interrupts);
    }

    /// Whether an interrupt that the program has asked for is waiting.
    pub(super) fn has_interrupt(&self) -> bool {
        self.get(INTERRUPTS_ENABLED) & self.get(INTERRUPTS_RAISED) != 0
    }

    pub(super) fn allows_interrupts(&self) -> bool {
        self.get(INTERRUPT_MASTER) & 1 != 0
    }

    pub(super) fn allow_interrupts(&mut self) {
        self.set(INTERRUPT_MASTER, 1);
    }

    /// Whether the next line begins a frame.
    pub(super) fn is_frame_over(&self) -> bool {
        self.get(LINE) == FIRST_BLANK_LINE - 1
    }

    pub(super) fn next_line(&mut self) {
        let line = (self.get(LINE) + 1) % LINES_PER_FRAME;
        self.set(LINE, line);
        let status = self.get(DISPLAY_STATUS);
        let events = u16::from(line == FIRST_BLANK_LINE) | 2 | u16::from(line == status >> 8) << 2;
        self.raise(events & status >> 3);

        let mut overflows = 0;
        for timer in 0..4 {
            let Some(period) = self.period(timer) else {
                overflows = 0;
                continue;
            };
            self.elapsed[timer] += if self.is_chained(timer) { overflows } else { CYCLES_PER_LINE };
            overflows = self.elapsed[timer] / period;
            self.elapsed[timer] %= period;
            if overflows > 0 && self.timer_control(timer) & 0x40 != 0 {
                self.raise(8 << timer);
            }
        }
    }

    /// Moves the DMA channel that feeds `fifo` on by a frame. `None` if nothing feeds or drains it.
    pub(super) fn play_frame(&mut self, fifo: Fifo) -> Option<Playing> {
        let routing = self.get(SOUND_ROUTING) >> (8 + 4 * fifo as u16);
        let period = self.period(usize::from(routing >> 2 & 1))?;
        let feeds_it = |&channel: &usize| {
            let control = self.get(DMA + DMA_LEN * channel + 10);
            let is_on_demand = control & DMA_ON != 0 && control >> 12 & 3 == 3;
            is_on_demand && self.destination(channel) == FIFO_A + 4 * fifo as u32
        };
        let channel = [1, 2].into_iter().find(feeds_it)?;
        let address = self.sources[channel];
        let len = CYCLES_PER_LINE * u32::from(LINES_PER_FRAME) / period;
        self.sources[channel] = address.wrapping_add(len);
        let is_audible = routing & 3 != 0 && self.get(SOUND_MASTER) & SOUND_ON != 0;
        Some(Playing { address, len, is_audible })
    }
}
