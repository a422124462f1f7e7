//! Instruments: up to four waves, a sequence that picks among them, an envelope and a vibrato.

use super::{Command, Note};

/// An instrument of a song, or a sound effect.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Default)]
#[non_exhaustive]
pub struct Instrument {
    /// The wave slots. One with sample 0 is unused.
    pub waves: [Wave; 4],
    /// Frames before the vibrato starts.
    pub vibrato_delay: u8,
    /// Twice the vibrato's swing in pitch steps; 0 for none.
    pub vibrato_depth: u8,
    /// The 64ths of a cycle that the vibrato moves in a frame.
    pub vibrato_rate: u8,
    /// The level over time.
    pub envelope: Envelope,
    /// Frames per step; 0 if the sequence does not run.
    pub period: u8,
    /// The sequence. Nothing sounds until a step names a note and a wave.
    pub steps: Vec<Step>,
}

/// A sample and how to play it. Positions are in bytes from the sample's start.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
#[non_exhaustive]
pub struct Wave {
    /// The sample's number in the bank.
    pub sample: u8,
    /// Added to every pitch, in 1/32 semitone.
    pub tune: i16,
    /// Whether a moving window is looped in place of a fixed range.
    pub sweep: bool,
    /// Whether a fixed loop runs back and forth.
    pub ping_pong: bool,
    /// Where a note starts.
    pub start: i32,
    /// The start of the loop, or of the range in which the window moves.
    pub low: i32,
    /// The end of that, exclusive.
    pub high: i32,
    /// The window's size.
    pub width: i32,
    /// How far the window moves at a time.
    pub stride: i32,
    /// Frames between moves of the window.
    pub interval: u16,
}

/// How a [`Wave`] repeats.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Looping {
    /// It plays to the end of its sample.
    Once,
    /// From `high` back to `low`.
    Forward,
    /// Back and forth between `low` and `high`.
    PingPong,
    /// A window of `width` bytes loops while it travels between `low` and `high`.
    Sweep,
}

impl Wave {
    /// What the flags and ranges come to. Settings that make no sense play once.
    pub fn looping(&self) -> Looping {
        match (self.low < self.high, self.sweep, self.ping_pong) {
            (true, false, false) => Looping::Forward,
            (true, false, true) => Looping::PingPong,
            (true, true, _) if self.width > 0 && self.stride > 0 && self.interval > 0 => {
                Looping::Sweep
            }
            _ => Looping::Once,
        }
    }
}

/// An instrument's level over time. Points are named by index, and one out of range counts as absent.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Default)]
#[non_exhaustive]
pub struct Envelope {
    /// In order of time, from 0.
    pub points: Vec<EnvelopePoint>,
    /// The point that is held until the note is released. Without one, note off cuts the sound.
    pub sustain: Option<u8>,
    /// The point to which the envelope returns until the note is released.
    pub loop_start: Option<u8>,
    /// The point from which it returns.
    pub loop_end: Option<u8>,
}

/// A corner of an [`Envelope`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub struct EnvelopePoint {
    /// Frames from the start of the note.
    pub time: u16,
    /// 256 times the change per frame on the way *to* this point. The driver trusts it as stored.
    pub slope: i16,
    /// 255 is full.
    pub level: u8,
}

impl Envelope {
    /// The level `time` frames into the envelope. Outside the points, the nearest one's holds.
    pub fn level_at(&self, time: u16) -> u8 {
        let mut before: Option<&EnvelopePoint> = None;
        for point in &self.points {
            if point.time >= time {
                if point.time == time {
                    return point.level;
                }
                let Some(before) = before else { return point.level };
                let change = (i32::from(point.slope) * i32::from(time - before.time)) >> 8;
                return before.level.wrapping_add(change as u8);
            }
            before = Some(point);
        }
        before.map_or(0, |last| last.level)
    }

    pub(crate) fn time_of(&self, index: Option<u8>) -> Option<u16> {
        self.points.get(usize::from(index?)).map(|point| point.time)
    }
}

/// One step of an instrument's sequence.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub struct Step {
    /// Added to the pattern's note, so C-0 adds nothing.
    pub note: Note,
    /// Whether the step's note stands alone, whatever the pattern plays.
    pub fixed: bool,
    /// The wave slot to start, from 1; 0 keeps the wave that is playing. It needs a note.
    pub wave: u8,
    /// Applied in order.
    pub commands: [Command; 2],
}

/// What a step's command does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum StepAction {
    None,
    /// `1xx`, `2xx`: pitch steps per frame, until the next step.
    SlidePitch(i16),
    /// `5xx`: go on at this step.
    Jump(u8),
    /// `6xx`: let the next jump happen only this many times.
    Repeat(u8),
    /// `Axx`, `Bxx`: level steps per frame, until the next step.
    SlideLevel(i16),
    /// `Cxx`.
    Level(u8),
    /// `Fxx`: frames per step.
    Period(u8),
}

impl Step {
    pub(crate) fn actions(&self) -> [StepAction; 2] {
        self.commands.map(|Command { code, parameter }| match code {
            0x1 => StepAction::SlidePitch(parameter.into()),
            0x2 => StepAction::SlidePitch(-i16::from(parameter)),
            0x5 => StepAction::Jump(parameter),
            0x6 => StepAction::Repeat(parameter),
            0xA => StepAction::SlideLevel(parameter.into()),
            0xB => StepAction::SlideLevel(-i16::from(parameter)),
            0xC => StepAction::Level(parameter),
            0xF => StepAction::Period(parameter),
            _ => StepAction::None,
        })
    }
}
