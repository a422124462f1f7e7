//! The bytes that a voice reads in one frame.

use super::{Aligned, MAX_SAMPLES};
use crate::engine::{POSITION_BITS, Run, Sounding};
use crate::gax::Bank;
use crate::mixer::kernel::{BLOCK, Kernel};

/// Room to write a short loop out for a whole frame, at up to about five bytes a sample.
const UNROLLED_LEN: usize = 4096;
/// The slack that the quick paths of a kernel want behind the last byte that they need.
const KERNEL_REACH: usize = 512;
const FRACTION: i32 = (1 << POSITION_BITS) - 1;

#[derive(Debug, Clone)]
pub(super) struct Fetcher {
    pub(super) kernel: &'static dyn Kernel,
    bytes: Box<Aligned<[u8; MAX_SAMPLES + BLOCK]>>,
    unrolled: Box<Aligned<[u8; UNROLLED_LEN + KERNEL_REACH]>>,
}

impl Fetcher {
    pub(super) fn new(kernel: &'static dyn Kernel) -> Self {
        Self { kernel, bytes: Box::new(Aligned([0; _])), unrolled: Box::new(Aligned([0; _])) }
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

    /// Writes a short loop out straight, so that the frame is one long run and not many tiny ones.
    #[inline]
    fn fetch_cycle(&mut self, sounding: &Sounding, bank: &Bank) -> Option<()> {
        let cycle = sounding.cycle()?;
        let [first, end, period] =
            [cycle.position, cycle.end, cycle.back].map(|at| (at >> POSITION_BITS) as usize);
        let needed = ((sounding.samples * sounding.step) >> POSITION_BITS) as usize + 2;
        if needed > UNROLLED_LEN {
            return None;
        }
        let data = bank.image.get(sounding.sample.address, end)?;
        let unrolled = &mut self.unrolled.0;
        let lead = end - first;
        unrolled[..lead].copy_from_slice(&data[first..]);
        unrolled[lead..][..period].copy_from_slice(&data[end - period..]);
        let mut filled = lead + period;
        while filled < needed {
            let more = (filled - lead).min(needed - filled);
            unrolled.copy_within(lead..lead + more, filled);
            filled += more;
        }
        let (position, step) = ((cycle.position & FRACTION) as u32, sounding.step as u32);
        self.kernel.fetch(unrolled, position, step, sounding.samples as usize, &mut self.bytes.0);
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
