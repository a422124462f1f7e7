//! What only an instrument can do in GAX, and a module does by commands: start inside a sample,
//! play an arpeggio, start again, and vibrate.

use super::part::Part;
use crate::gax::{self, Command, Instrument, Step};

const JUMP: u8 = 0x5;
const PERIOD: u8 = 0xF;
/// C-0, the step's note that adds nothing.
const UNISON: u8 = 2;
const MAX_STEPS: usize = 255;
/// GAX 3 reads the delay of a vibrato as signed.
const MAX_VIBRATO_DELAY: f32 = 127.0;
/// The most ticks in a figure that is seen to repeat.
const MAX_CYCLE: usize = 48;

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Manner {
    /// In frames of the module's sample.
    pub(super) offset: usize,
    /// One for each tick. Empty if the note just plays.
    figure: Vec<Beat>,
    /// Whether the figure starts again after its end.
    repeats: bool,
    tick_frames: f32,
    vibrato: Option<Vibrato>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
struct Beat {
    semitones: u8,
    restarts: bool,
}

/// In the units of [`Instrument`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Vibrato {
    delay: u8,
    depth: u8,
    rate: u8,
}

impl Manner {
    pub(super) fn of(part: &Part<'_>) -> Self {
        let moments = &part.note.moments;
        let mut figure: Vec<_> = moments
            .iter()
            .map(|it| Beat { semitones: it.arpeggio, restarts: it.restarts })
            .collect();
        figure[0].restarts = false;
        if figure.iter().all(|beat| *beat == Beat::default()) {
            figure.clear();
        }
        let is_cycle = |len: &usize| figure.iter().skip(*len).zip(&figure).all(|(a, b)| a == b);
        let cycle = (2..=MAX_CYCLE.min(figure.len() / 2)).find(is_cycle);
        figure.truncate(cycle.unwrap_or(figure.len()));
        let tick_frames = part.frames[moments.len()] / moments.len() as f32;
        let vibrato = Vibrato::of(part, tick_frames);
        Self { offset: part.note.offset, figure, repeats: cycle.is_some(), tick_frames, vibrato }
    }

    pub(super) fn has_steps(&self) -> bool {
        !self.figure.is_empty()
    }

    fn beat(&self, tick: usize) -> Beat {
        match self.figure.last() {
            Some(_) if self.repeats => self.figure[tick % self.figure.len()],
            Some(last) => {
                self.figure.get(tick).copied().unwrap_or(Beat { restarts: false, ..*last })
            }
            None => Beat::default(),
        }
    }

    /// How wrong a note of `ticks` ticks that should be played in the manner `wanted` sounds in
    /// this one, on the scale of a squared error over the note's energy.
    pub(super) fn distance(&self, wanted: &Self, ticks: usize, sample_len: usize) -> f32 {
        /// Any other start changes the attack.
        const OTHER_START: f32 = 0.05;
        /// A missed start of the sample is wrong for this many ticks.
        const RESTART_TICKS: usize = 4;
        let mut distance = 0.0;
        if self.offset != wanted.offset {
            distance +=
                OTHER_START + self.offset.abs_diff(wanted.offset) as f32 / sample_len as f32;
        }
        if self.has_steps() || wanted.has_steps() {
            let wrong_ticks = |tick: usize| {
                let own = self
                    .beat((tick as f32 * wanted.tick_frames / self.tick_frames).round() as usize);
                let other = wanted.beat(tick);
                usize::from(own.semitones != other.semitones)
                    + RESTART_TICKS * usize::from(own.restarts != other.restarts)
            };
            distance += (0..ticks).map(wrong_ticks).sum::<usize>() as f32 / ticks as f32;
        }
        distance
            + Vibrato::distance(self.vibrato, wanted.vibrato, ticks as f32 * wanted.tick_frames)
    }

    /// Sets the sequence and the vibrato. Says whether all of the figure fits.
    pub(super) fn apply(&self, instrument: &mut Instrument) -> bool {
        if let Some(Vibrato { delay, depth, rate }) = self.vibrato {
            instrument.vibrato_delay = delay;
            instrument.vibrato_depth = depth;
            instrument.vibrato_rate = rate;
        }
        let mut runs = self.runs();
        let fits = runs.len() < MAX_STEPS;
        runs.truncate(MAX_STEPS - 1);
        let mut period = runs[0].1;
        instrument.period = period;
        if self.repeats {
            // The first step starts the wave, so the cycle closes with one that does not.
            runs.push(runs[0]);
        }
        runs[0].0.restarts = true;
        for (beat, frames) in runs {
            let note = gax::Note(UNISON + beat.semitones);
            let mut step = Step { note, wave: beat.restarts.into(), ..Step::default() };
            if frames != period {
                step.commands[0] = Command { code: PERIOD, parameter: frames };
                period = frames;
            }
            instrument.steps.push(step);
        }
        if self.repeats
            && let Some(last) = instrument.steps.last_mut()
        {
            let free = usize::from(last.commands[0] != Command::default());
            last.commands[free] = Command { code: JUMP, parameter: 1 };
        }
        fits
    }

    /// Each change in the figure, and the frames that it lasts. There is at least one.
    fn runs(&self) -> Vec<(Beat, u8)> {
        // A cycle is repeated until it comes to nearly whole frames, and so keeps time.
        let drift = |cycles: &usize| {
            let frames = (cycles * self.figure.len()) as f32 * self.tick_frames;
            (frames - frames.round()).abs() / frames
        };
        let cycles = (1..=6).find(|cycles| drift(cycles) < 0.01).unwrap_or(6);
        let ticks = self.figure.len() * if self.repeats { cycles } else { 1 };
        let frame = |tick: usize| (tick as f32 * self.tick_frames).round() as usize;
        let mut runs: Vec<(Beat, u8)> = Vec::new();
        for tick in 0..ticks {
            let (beat, frames) = (self.beat(tick), (frame(tick + 1) - frame(tick)) as u8);
            match runs.last_mut() {
                Some((last, len))
                    if last.semitones == beat.semitones
                        && !beat.restarts
                        && len.checked_add(frames).is_some() =>
                {
                    *len += frames;
                }
                _ if frames > 0 => runs.push((beat, frames)),
                _ => {}
            }
        }
        if runs.is_empty() {
            runs.push((Beat::default(), 1));
        }
        runs
    }

    /// For the reader of the bank's file.
    pub(super) fn traits(&self) -> Vec<&'static str> {
        let traits = [
            (self.offset != 0, "a late start"),
            (self.figure.iter().any(|beat| beat.semitones != 0), "an arpeggio"),
            (self.figure.iter().any(|beat| beat.restarts), "retriggers"),
            (self.vibrato.is_some(), "vibrato"),
        ];
        traits.into_iter().filter(|(applies, _)| *applies).map(|(_, name)| name).collect()
    }
}

impl Vibrato {
    /// From the note's first vibrato on, with the mean depth.
    fn of(part: &Part<'_>, tick_frames: f32) -> Option<Self> {
        let moments = &part.note.moments;
        let first = moments.iter().position(|moment| moment.vibrato.depth > 0.0)?;
        let rest = moments[first..].iter().map(|moment| moment.vibrato);
        let depths: f32 = rest.clone().map(|it| it.depth).sum();
        let rate = rest.clone().map(|it| it.rate * it.depth).sum::<f32>() / depths;
        let delay = part.frames[first].min(MAX_VIBRATO_DELAY);
        let ticks = (part.frames[moments.len()] - delay) / tick_frames;
        let vibrato = Self {
            delay: delay.round() as u8,
            depth: (64.0 * depths / ticks).round() as u8,
            rate: (64.0 * rate / tick_frames).round().clamp(1.0, 31.0) as u8,
        };
        (vibrato.depth > 1).then_some(vibrato)
    }

    fn distance(own: Option<Self>, wanted: Option<Self>, frames: f32) -> f32 {
        // The share of the note that vibrates, and by how many semitones.
        let extent = |it: Option<Self>| {
            it.map_or((0.0, 0.0), |it| {
                ((1.0 - f32::from(it.delay) / frames).max(0.0), f32::from(it.depth) / 64.0)
            })
        };
        let ((own_share, own_depth), (share, depth)) = (extent(own), extent(wanted));
        let longer_depth = if own_share > share { own_depth } else { depth };
        let mut distance = own_share.min(share) * (own_depth - depth).powi(2)
            + (own_share - share).abs() * longer_depth.powi(2);
        if let (Some(own), Some(wanted)) = (own, wanted) {
            distance +=
                share * (depth * (f32::from(own.rate) / f32::from(wanted.rate)).ln()).powi(2);
        }
        distance
    }
}

/// Whether one steady vibrato is more than a quarter of a semitone from what `part` has.
pub(super) fn has_uneven_vibrato(part: &Part<'_>) -> bool {
    let depths = part.note.moments.iter().map(|it| it.vibrato.depth).skip_while(|&it| it == 0.0);
    depths.clone().fold(0.0, f32::max) - depths.fold(f32::MAX, f32::min) > 0.25
}
