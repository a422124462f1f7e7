//! A voice's bytes in the order in which they are played, with its loop written out for ever.
//!
//! Filters read a tape on both sides of the playhead and never meet a boundary, which is what makes
//! every kind of loop seamless.

use crate::engine::{POSITION_BITS, Sounding};
use crate::gax::{Bank, Generation, Looping, trimmed};
use crate::image::Image;

/// Farther than any filter reads, in bytes.
const LONG_AGO: i64 = 1 << 16;
/// A byte's value belongs to the middle of the time for which the driver holds it.
const HALF_BYTE: f64 = 0.5;

/// What follows the lead-in. Offsets are from the sample's start, and `high` is exclusive.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Course {
    Once { len: i64 },
    Loop { low: i64, high: i64 },
    PingPong { low: i64, high: i64 },
}

impl Course {
    fn of(sounding: &Sounding) -> Self {
        let (wave, head) = (&sounding.wave, &sounding.playhead);
        let [low, high, window, width] =
            [wave.low, wave.high, head.window, wave.width].map(i64::from);
        // Flags can outlive the wave that set them, and each generation has its own order for them.
        let is_gax2 = sounding.generation == Generation::Gax2;
        match wave.looping() {
            _ if is_gax2 && head.backward => Self::PingPong { low, high: high.max(low + 2) },
            Looping::Forward | Looping::PingPong if is_gax2 && head.sweeping && width > 0 => {
                Self::Loop { low: high - width, high }
            }
            _ if head.sweeping && width > 0 => Self::Loop { low: window, high: window + width },
            Looping::PingPong if high - low > 1 => Self::PingPong { low, high },
            Looping::Forward | Looping::PingPong => Self::Loop { low, high },
            Looping::Once | Looping::Sweep => Self::Once { len: sounding.sample.len.into() },
        }
    }
}

#[derive(Debug, Clone)]
pub(super) struct Tape {
    image: Image,
    /// The sample's first byte, as an offset into the image.
    origin: i64,
    course: Course,
    /// Whether what lies before the sample is played: the driver can be sent there.
    strays: bool,
    /// Whether the lead-in of a ping-pong loop runs backward, down to `low`.
    enters_backward: bool,
    silence: u8,
    is_trimmed: bool,
}

/// The driver's position, in bytes.
fn playhead(sounding: &Sounding) -> f64 {
    f64::from(sounding.playhead.position) / f64::from(1 << POSITION_BITS)
}

impl Tape {
    /// The tape that a voice is on, and its place there at the start of the frame.
    pub(super) fn locate(sounding: &Sounding, bank: &Bank) -> (Self, f64) {
        let (course, at) = (Course::of(sounding), playhead(sounding));
        let (enters_backward, place) = match course {
            Course::PingPong { low, high } if sounding.playhead.backward || at >= high as f64 => {
                (true, 2.0 * low as f64 - (at - HALF_BYTE))
            }
            // Found inside its loop, a voice is taken to have gone round before.
            Course::Loop { low, high } if !sounding.wave_started && at >= low as f64 => {
                let turns = LONG_AGO / (high - low) + 1;
                (false, at - HALF_BYTE + (turns * (high - low)) as f64)
            }
            _ => (false, at - HALF_BYTE),
        };
        let tape = Self {
            image: bank.image.clone(),
            origin: Self::origin(sounding, bank),
            course,
            strays: at < 0.0,
            enters_backward,
            silence: bank.silence(),
            is_trimmed: bank.has_holes(),
        };
        (tape, place)
    }

    /// Whether a voice is on a ping-pong loop.
    pub(super) fn turns_back(sounding: &Sounding) -> bool {
        matches!(Course::of(sounding), Course::PingPong { .. })
    }

    fn origin(sounding: &Sounding, bank: &Bank) -> i64 {
        i64::from(sounding.sample.address.0) - i64::from(bank.image.base().0)
    }

    /// Whether `sounding` goes on from `place` on this tape without a jump.
    pub(super) fn leads_to(&self, place: f64, sounding: &Sounding, bank: &Bank) -> bool {
        let gap = place + HALF_BYTE - playhead(sounding);
        let in_step = match self.course {
            Course::Once { .. } => gap == 0.0,
            Course::Loop { low, high } => gap % (high - low) as f64 == 0.0,
            // The driver turns up to a step early, and following that would put a kink in the wave.
            Course::PingPong { .. } => true,
        };
        in_step
            && self.course == Course::of(sounding)
            && self.origin == Self::origin(sounding, bank)
            && std::ptr::eq(self.image.bytes(), bank.image.bytes())
    }

    /// The bytes of tape that pass in the frame.
    pub(super) fn pace(&self, sounding: &Sounding) -> f64 {
        let [step, reads, position] =
            [sounding.step, sounding.samples, sounding.playhead.position].map(i64::from);
        if let Course::PingPong { low, high } = self.course {
            let (start, end) = (low << POSITION_BITS, high << POSITION_BITS);
            // The driver crosses a loop in a whole number of steps. Where the turns come so quickly
            // that they are the pitch, that number sets the pace.
            let steps = (position - start) / step + (end - 1 - position) / step;
            if (start..end).contains(&position) && steps <= reads {
                return ((high - low - 1) * reads) as f64 / steps.max(1) as f64;
            }
        }
        (step * reads) as f64 / f64::from(1 << POSITION_BITS)
    }

    /// The stored byte that means silence.
    pub(super) fn silence(&self) -> u8 {
        self.silence
    }

    /// `len` bytes from `first` on, in `buffer`. The driver reads one in every `stride` of them.
    pub(super) fn read<'a>(
        &self,
        first: i64,
        len: usize,
        stride: usize,
        buffer: &'a mut [u8],
    ) -> &'a [u8] {
        let margin = if self.is_trimmed { trimmed::CONTEXT } else { 0 };
        let bytes = &mut buffer[..len + 2 * margin];
        self.unroll(first - margin as i64, bytes);
        if self.is_trimmed {
            trimmed::mend(bytes, stride);
        }
        &bytes[margin..][..len]
    }

    fn unroll(&self, first: i64, out: &mut [u8]) {
        let (low, high, period) = match self.course {
            Course::Once { .. } => return self.copy(first, out),
            Course::Loop { low, high } => (low, high, high - low),
            // The bytes at both ends are played once, as the axes of a mirror.
            Course::PingPong { low, high } => (low, high, 2 * (high - low - 1)),
        };
        let (lead_in, looped) = out.split_at_mut((low - first).clamp(0, out.len() as i64) as usize);
        if self.enters_backward {
            self.copy_backward(2 * low - first, lead_in);
        } else {
            self.copy(first, lead_in);
        }

        let one_turn = period.min(looped.len() as i64) as usize;
        let (mut phase, mut done) = ((first - low).max(0) % period, 0);
        while done < one_turn {
            let forward = phase < high - low;
            let left = if forward { high - low - phase } else { period - phase };
            let piece = &mut looped[done..][..left.min((one_turn - done) as i64) as usize];
            if forward {
                self.copy(low + phase, piece);
            } else {
                self.copy_backward(low + period - phase, piece);
            }
            done += piece.len();
            phase = (phase + left) % period;
        }
        while done < looped.len() {
            let more = done.min(looped.len() - done);
            looped.copy_within(..more, done);
            done += more;
        }
    }

    fn copy_backward(&self, highest: i64, out: &mut [u8]) {
        self.copy(highest + 1 - out.len() as i64, out);
        out.reverse();
    }

    /// Bytes as they are stored, with silence around the sound and outside the image.
    fn copy(&self, first: i64, out: &mut [u8]) {
        let bytes = self.image.bytes();
        let (start, end) = match self.course {
            Course::Once { len } => (0, len),
            // A loop is not held to the sample's length, which a trimmed set has lost.
            Course::Loop { low, .. } | Course::PingPong { low, .. } => (low.min(0), i64::MAX),
        };
        let start = if self.strays { i64::MIN } else { start }.max(-self.origin).max(first);
        let end = end.min(bytes.len() as i64 - self.origin).min(first + out.len() as i64);
        if end - start < out.len() as i64 {
            out.fill(self.silence);
        }
        if start < end {
            let stored = &bytes[(self.origin + start) as usize..(self.origin + end) as usize];
            out[(start - first) as usize..][..stored.len()].copy_from_slice(stored);
        }
    }
}
