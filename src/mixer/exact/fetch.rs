//! The bytes that a voice reads in one frame.

use super::{Aligned, MAX_SAMPLES};
use crate::engine::{POSITION_BITS, Run, Sounding, VoiceId};
use crate::gax::Bank;
use crate::mixer::kernel::{BLOCK, Kernel};

/// Room to write a short loop out for a whole frame, at up to about 120,000 bytes a second.
const UNROLLED_LEN: usize = 3072;
/// Voices beyond this many share, and so write their loops out more often.
const UNROLLED_LOOPS: usize = 8;
/// The slack that the quick paths of a kernel want behind the last byte that they need.
const KERNEL_REACH: usize = 512;
const FRACTION: i32 = (1 << POSITION_BITS) - 1;

#[derive(Debug, Clone)]
pub(super) struct Fetcher {
    pub(super) kernel: &'static dyn Kernel,
    bytes: Box<Aligned<[u8; MAX_SAMPLES + BLOCK]>>,
    loops: Box<[Unrolled; UNROLLED_LOOPS]>,
}

/// A short loop written out again and again. A held note finds it ready in the next frame.
#[derive(Debug, Clone)]
struct Unrolled {
    bytes: [u8; UNROLLED_LEN + KERNEL_REACH],
    period: usize,
    /// A whole number of periods, unless the room has run out.
    filled: usize,
}

impl Unrolled {
    #[inline]
    fn repeating(&mut self, pattern: &[u8], len: usize) -> &[u8] {
        if self.bytes[..self.period] != *pattern {
            self.bytes[..pattern.len()].copy_from_slice(pattern);
            self.period = pattern.len();
            self.filled = pattern.len();
        }
        while self.filled < len {
            let more = self.filled.min(UNROLLED_LEN - self.filled);
            self.bytes.copy_within(..more, self.filled);
            self.filled += more;
        }
        &self.bytes
    }
}

impl Fetcher {
    pub(super) fn new(kernel: &'static dyn Kernel) -> Self {
        let empty = Unrolled { bytes: [0; _], period: 0, filled: 0 };
        Self {
            kernel,
            bytes: Box::new(Aligned([0; _])),
            loops: Box::new([(); _].map(|()| empty.clone())),
        }
    }

    /// A byte for each sample of the frame, silence where the voice makes no read, and then padding.
    #[inline]
    pub(super) fn frame(&mut self, sounding: &Sounding, bank: &Bank) -> &[u8] {
        if sounding.is_straight() {
            let (count, position) = (sounding.samples as usize, sounding.playhead.position);
            self.run(
                Run { first: 0, count, position, step: sounding.step, paired: false },
                sounding,
                bank,
            );
        } else if self.fetch_cycle(sounding, bank).is_none() {
            let mut done = 0;
            sounding.walk(|run| {
                self.run(run, sounding, bank);
                done = run.first + run.count;
            });
            if done < sounding.samples as usize {
                self.bytes.0[done..sounding.samples as usize].fill(bank.silence());
            }
        }
        &self.bytes.0[..super::padded(sounding.samples as usize)]
    }

    /// Reads a short loop written out straight, so that the frame is one long run and not many tiny ones.
    #[inline]
    fn fetch_cycle(&mut self, sounding: &Sounding, bank: &Bank) -> Option<()> {
        let cycle = sounding.cycle()?;
        let start = cycle.end - cycle.back;
        let offset = u32::try_from(cycle.position - start).ok()?;
        let (step, samples) = (sounding.step as u32, sounding.samples as u32);
        let len = Some(((offset + samples * step) >> POSITION_BITS) as usize + 1)
            .filter(|&len| len <= UNROLLED_LEN)?;
        let first = sounding.sample.address + (start >> POSITION_BITS) as u32;
        let pattern = bank.image.get(first, (cycle.back >> POSITION_BITS) as usize)?;
        let (VoiceId::Channel(voice) | VoiceId::Effect(voice)) = sounding.voice;
        let unrolled = self.loops[usize::from(voice) % UNROLLED_LOOPS].repeating(pattern, len);
        let source = &unrolled[(offset >> POSITION_BITS) as usize..];
        self.kernel.fetch(
            source,
            offset & FRACTION as u32,
            step,
            samples as usize,
            &mut self.bytes.0,
        );
        Some(())
    }

    /// The bytes of one run. Reads are not confined to the sample, only to the image.
    #[inline]
    pub(super) fn run(&mut self, run: Run, sounding: &Sounding, bank: &Bank) -> &[u8] {
        let address = |position: i32| sounding.sample.address + (position >> POSITION_BITS) as u32;
        let span = run.step.abs() * (run.count as i32 - 1);
        // Kernels only go forward, so a backward run is fetched from its far end and turned round.
        let lowest = if run.step < 0 { run.position.wrapping_sub(span) } else { run.position };
        let source = bank.image.tail(address(lowest));
        let out = &mut self.bytes.0[run.first..];
        if ((((lowest & FRACTION) + span) >> POSITION_BITS) as usize) < source.len() {
            self.kernel.fetch(
                source,
                (lowest & FRACTION) as u32,
                run.step.unsigned_abs(),
                run.count,
                out,
            );
        } else {
            for (index, byte) in (0..).zip(&mut out[..run.count]) {
                let found =
                    bank.image.tail(address(lowest.wrapping_add(index * run.step.abs()))).first();
                *byte = found.copied().unwrap_or(bank.silence());
            }
        }
        if run.step < 0 {
            out[..run.count].reverse();
        }
        &out[..run.count]
    }
}
