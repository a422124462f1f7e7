//! GAX envelopes for a module's: the instrument's own, or one that traces a single note.

use crate::gax::{Envelope, EnvelopePoint};
use crate::import::module::{Format, Instrument};
use crate::import::play::Shape;
use crate::project::usual_slope;

const MAX_POINTS: usize = 255;
/// How far a line may be from the level that it stands for, as a share of the highest level.
const SLACK: f32 = 0.02;
/// How long an envelope is followed. The slowest fade-out that matters is over by then.
const MAX_TICKS: usize = 4096;

/// A frame and a level up to 255.
type Corner = (f32, f32);

/// What `instrument` does to a note's level, with `gain` as the full level.
pub(super) fn of_instrument(
    instrument: &Instrument,
    format: Format,
    is_released: bool,
    tick_frames: f32,
    gain: f32,
) -> Envelope {
    let held = match &instrument.envelope {
        Some(it) => {
            // xmrs puts a sustain on the last point of an envelope that has none.
            let sustain = it.sustain.clone().filter(|own| {
                it.repeat.as_ref().is_none_or(|repeat| own.end() <= repeat.end() && own != repeat)
            });
            sustain.or(it.repeat.clone())
        }
        None => is_released.then_some(0..=0),
    };
    let mut shape = Shape::new();
    let mut corners = Vec::new();
    for tick in 0..MAX_TICKS {
        corners.push((tick as f32 * tick_frames, gain * shape.advance(instrument, format)));
        if held.as_ref().is_some_and(|held| *held.end() == tick) {
            shape.release(instrument, format);
            shape.seek(tick + 1);
        }
    }
    let held = held.filter(|held| *held.end() < MAX_TICKS);
    let Some((start, end)) = held.map(|held| (*held.start(), *held.end())) else {
        return through(&corners, &[]).0;
    };
    let (mut envelope, marks) = through(&corners, &[start, end]);
    let last = envelope.points.len() as u8 - 1;
    if marks[0] != marks[1] {
        envelope.loop_start = Some(marks[0]);
        envelope.loop_end = Some(marks[1]);
        // Without a sustain point, a release would cut the sound.
        envelope.sustain = (marks[1] < last).then_some(last);
    } else if marks[1] < last {
        envelope.sustain = Some(marks[1]);
    }
    envelope
}

/// An envelope through `corners`, with no sustain.
pub(super) fn tracing(corners: &[Corner]) -> Envelope {
    through(corners, &[]).0
}

/// As few points as stay near `corners`, and the point of each of the corners in `marks`.
fn through(corners: &[Corner], marks: &[usize]) -> (Envelope, Vec<u8>) {
    // The last level holds by itself.
    let final_level = corners[corners.len() - 1].1.round();
    let steady_from =
        corners.iter().rposition(|it| it.1.round() != final_level).map_or(0, |at| at + 1);
    let last = marks.iter().copied().fold(steady_from, usize::max);
    let mut slack = (SLACK * corners.iter().map(|it| it.1).fold(0.0, f32::max)).max(0.5);
    let kept = loop {
        let kept = simplified(&corners[..=last], marks, slack);
        if kept.len() <= MAX_POINTS {
            break kept;
        }
        slack *= 1.5;
    };
    let mut points: Vec<EnvelopePoint> = Vec::new();
    for &index in &kept {
        let (frame, level) = corners[index];
        let earliest = points.last().map_or(0, |before| before.time.saturating_add(1));
        let (time, level) = ((frame.round() as u16).max(earliest), level.round() as u8);
        points.push(EnvelopePoint { time, level, slope: usual_slope(points.last(), time, level) });
    }
    let marks = marks.iter().map(|mark| kept.partition_point(|index| index < mark) as u8).collect();
    (Envelope { points, ..Envelope::default() }, marks)
}

/// The indices of the corners to keep, by the method of Douglas and Peucker.
fn simplified(corners: &[Corner], marks: &[usize], slack: f32) -> Vec<usize> {
    let mut kept = [&[0, corners.len() - 1], marks].concat();
    kept.sort_unstable();
    kept.dedup();
    let mut lines: Vec<[usize; 2]> = kept.array_windows().copied().collect();
    while let Some([start, end]) = lines.pop() {
        let ((start_frame, from), (end_frame, to)) = (corners[start], corners[end]);
        let miss = |index: usize| {
            let (frame, level) = corners[index];
            (from + (to - from) * (frame - start_frame) / (end_frame - start_frame) - level).abs()
        };
        let worst = (start + 1..end).max_by(|&a, &b| miss(a).total_cmp(&miss(b)));
        if let Some(worst) = worst.filter(|&worst| miss(worst) > slack) {
            kept.push(worst);
            lines.extend([[start, worst], [worst, end]]);
        }
        if kept.len() > MAX_POINTS {
            break;
        }
    }
    kept.sort_unstable();
    kept
}

/// Where the driver is in an envelope.
pub(super) struct Run<'a> {
    envelope: &'a Envelope,
    release_frame: Option<f32>,
    frame: u32,
    time: u16,
}

impl<'a> Run<'a> {
    pub(super) fn new(envelope: &'a Envelope, release_frame: Option<f32>) -> Self {
        Self { envelope, release_frame, frame: 0, time: 0 }
    }

    /// The level at `frame`, which is not before the last one asked for.
    pub(super) fn level_at(&mut self, frame: f32) -> f32 {
        let envelope = self.envelope;
        while self.frame < frame.round() as u32 {
            let is_held =
                self.release_frame.is_none_or(|release| (self.frame as f32) < release.round());
            let is_held_at = |point| is_held && envelope.time_of(point) == Some(self.time);
            self.time = match envelope.time_of(envelope.loop_start) {
                Some(start) if is_held_at(envelope.loop_end) => start,
                _ if is_held_at(envelope.sustain) => self.time,
                _ => self.time.saturating_add(1),
            };
            self.frame += 1;
        }
        envelope.level_at(self.time).into()
    }

    /// Whether the envelope has come to an end in silence.
    pub(super) fn is_over(&self) -> bool {
        self.envelope.points.last().is_some_and(|last| last.level == 0 && self.time >= last.time)
    }
}
