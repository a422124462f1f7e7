//! A tracker module, in the terms that its four formats share.

mod commands;
mod extent;
mod read;

pub(super) use commands::{Command, Memory, Slide};
pub(super) use read::read;

use std::ops::{Range, RangeInclusive};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    Mod,
    Xm,
    S3m,
    It,
}

#[derive(Debug)]
pub(super) struct Module {
    pub(super) title: String,
    pub(super) rules: Rules,
    /// Ticks in a row, at the start.
    pub(super) speed: u8,
    /// A tick lasts 2.5 seconds divided by this.
    pub(super) tempo: u16,
    /// Like every volume in a module, up to 64.
    pub(super) global_volume: f32,
    /// Each channel's volume, or `None` if it is muted.
    pub(super) channels: Vec<Option<f32>>,
    /// Pattern numbers. `None` is a marker or a missing pattern, and is passed over.
    pub(super) orders: Vec<Option<usize>>,
    /// The order that follows the last.
    pub(super) restart: usize,
    /// By pattern, row and channel. A row may lack its last channels.
    pub(super) patterns: Vec<Vec<Vec<Cell>>>,
    pub(super) instruments: Vec<Instrument>,
    pub(super) samples: Vec<Sample>,
    /// Whether the file ends within a sample that is played.
    pub(super) is_cut_short: bool,
}

/// How the tracker that made the module plays it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Rules {
    pub(super) format: Format,
    /// Slides move by equal intervals, and not by equal steps of the Amiga's period.
    pub(super) linear_slides: bool,
    /// IT: vibrato is twice as deep, and rests in a row's first tick.
    pub(super) old_effects: bool,
    /// IT: a glide without a speed takes that of the last slide.
    pub(super) glide_shares_memory: bool,
    /// S3M: volume slides also act in a row's first tick.
    pub(super) fast_volume_slides: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(super) struct Cell {
    pub(super) key: Key,
    pub(super) instrument: Option<u8>,
    /// The volume column, as it is stored.
    pub(super) volume: Option<u8>,
    pub(super) code: u8,
    pub(super) parameter: u8,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(super) enum Key {
    #[default]
    None,
    /// An index into [`Instrument::keys`].
    Note(u8),
    Off,
    Cut,
    Fade,
}

#[derive(Debug, Default)]
pub(super) struct Instrument {
    pub(super) name: String,
    pub(super) keys: Vec<Option<Zone>>,
    /// Up to 1.
    pub(super) gain: f32,
    pub(super) envelope: Option<Envelope>,
    /// In semitones.
    pub(super) pitch_envelope: Option<Envelope>,
    /// The share of the full level that a fading note loses in a tick.
    pub(super) fade_out: f32,
    pub(super) vibrato: Vibrato,
    /// Ticks until the vibrato has grown to half its depth.
    pub(super) vibrato_delay: usize,
    /// What becomes of a note when the next one starts in its channel.
    pub(super) on_new_note: Ending,
    /// What becomes of earlier notes that are like a new one.
    pub(super) on_duplicate: Option<(Duplicate, Ending)>,
    pub(super) has_filter: bool,
    pub(super) is_fm: bool,
}

/// What one key of an instrument plays.
#[derive(Debug, Clone, Copy)]
pub(super) struct Zone {
    pub(super) sample: usize,
    /// Semitones above the note at which the sample has its [`Sample::rate`].
    pub(super) pitch: f32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(super) enum Ending {
    #[default]
    Cut,
    Continue,
    Release,
    Fade,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Duplicate {
    Note,
    Sample,
    Instrument,
}

#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(super) struct Vibrato {
    /// Semitones to either side.
    pub(super) depth: f32,
    /// Cycles in a tick.
    pub(super) rate: f32,
}

#[derive(Debug, Clone)]
pub(super) struct Envelope {
    /// Each a tick and a value, in order. There is at least one.
    pub(super) points: Vec<(usize, f32)>,
    /// The ticks that repeat until the note is released.
    pub(super) sustain: Option<RangeInclusive<usize>>,
    /// The ticks that repeat otherwise.
    pub(super) repeat: Option<RangeInclusive<usize>>,
}

impl Envelope {
    pub(super) fn last_tick(&self) -> usize {
        self.points[self.points.len() - 1].0
    }

    pub(super) fn value_at(&self, tick: usize) -> f32 {
        let next = self.points.partition_point(|(own, _)| *own <= tick);
        let (start, from) = self.points[next.saturating_sub(1)];
        match self.points.get(next) {
            Some(&(end, to)) if next > 0 => {
                from + (to - from) * (tick - start) as f32 / (end - start) as f32
            }
            _ => from,
        }
    }

    pub(super) fn tick_after(&self, tick: usize, is_released: bool) -> usize {
        let sustain = if is_released { None } else { self.sustain.as_ref() };
        match [sustain, self.repeat.as_ref()].into_iter().flatten().find(|it| *it.end() == tick) {
            Some(range) => *range.start(),
            None => tick + 1,
        }
    }
}

#[derive(Debug)]
pub(super) struct Sample {
    /// Mono, from -1 to 1. It is never empty.
    pub(super) frames: Vec<f32>,
    pub(super) is_8_bit: bool,
    /// Frames in a second at pitch 0.
    pub(super) rate: f64,
    /// The semitones of that rate which a command may set anew.
    pub(super) fine_tune: f32,
    /// The volume at which a note starts.
    pub(super) volume: f32,
    /// Up to 1.
    pub(super) gain: f32,
    pub(super) looped: Option<Loop>,
    /// Whether a released note leaves the loop, and plays on to the end.
    pub(super) release_ends_loop: bool,
    /// The mean square of each [`Self::POWER_WINDOW`] frames.
    power: Vec<f32>,
}

#[derive(Debug, Clone)]
pub(super) struct Loop {
    pub(super) frames: Range<usize>,
    pub(super) ping_pong: bool,
}

impl Sample {
    const POWER_WINDOW: usize = 512;

    pub(super) fn power_at(&self, frame: usize) -> f32 {
        self.power[frame / Self::POWER_WINDOW]
    }

    pub(super) fn rate_at(&self, pitch: f32) -> f64 {
        self.rate * f64::from(pitch / 12.0).exp2()
    }
}
