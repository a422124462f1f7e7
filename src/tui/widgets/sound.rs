//! An instrument or an effect in pictures: its waveform, its envelope and its steps.

use ratatui::layout::Rect;

use super::notation::{self, bytes, looping};
use super::{Ink, Screen, line_of, split_bottom, split_right, trace, width_of};
use crate::args::print::counted;
use crate::engine::VoiceStatus;
use crate::gax::{Bank, Instrument, Looping, Note, Pitch, Step, Wave};

/// A longer sample is drawn from evenly spaced bytes.
const MAX_POINTS: usize = 1 << 15;
const STEPS_WIDTH: u16 = 24;

pub(crate) struct Sound<'a> {
    pub(crate) bank: &'a Bank,
    pub(crate) instrument: &'a Instrument,
    /// Chooses among the waves in use, going round.
    pub(crate) wave: isize,
    /// Those that are playing it.
    pub(crate) voices: Vec<VoiceStatus>,
}

impl Sound<'_> {
    pub(crate) fn draw(&self, screen: &mut Screen<'_>, area: Rect) {
        let (upper, lower) = split_bottom(area, (area.height / 2).min(18));
        self.waveform(screen, upper, "Waveform");
        let (left, right) = split_right(lower, STEPS_WIDTH);
        self.envelope(screen, left);
        self.steps(screen, right);
    }

    pub(crate) fn waveform(&self, screen: &mut Screen<'_>, area: Rect, title: &str) {
        let waves: Vec<_> =
            (0..).zip(self.instrument.waves).filter(|(_, it)| it.sample != 0).collect();
        let chosen =
            self.wave.checked_rem_euclid(waves.len() as isize).map(|it| waves[it as usize]);
        let sample = chosen.and_then(|(_, wave)| self.bank.sample(wave.sample));
        let pcm = sample.map(|sample| self.bank.pcm(sample)).filter(|pcm| !pcm.is_empty());
        let (Some((slot, wave)), Some(pcm)) = (chosen, pcm) else {
            let inside = screen.pane(area, title, "", false);
            return screen.notice(inside, "There is no sample.");
        };
        let which = if waves.len() > 1 {
            format!("w{} of {} · ", slot + 1, waves.len())
        } else {
            String::new()
        };
        let tune = f64::from(wave.tune) / f64::from(Pitch::SEMITONE);
        let note = format!(
            "{which}sample {} · {} · tune {tune:+.2}",
            wave.sample,
            bytes(pcm.len() as u64)
        );
        let inside = screen.pane(area, title, &note, false);

        let (plot, ruler) = split_ruler(inside);
        let scale = Scale { len: pcm.len() as i64, width: plot.width };
        let points = pcm.iter().step_by(pcm.len().div_ceil(MAX_POINTS));
        let values: Vec<f32> = points.map(|&value| f32::from(value) / 128.0).collect();
        let repeats = wave.looping() != Looping::Once;
        let looped = scale.column(wave.low.into())..=scale.column(i64::from(wave.high) - 1);
        let ink = |x| Ink::Good.when(repeats && looped.contains(&x), Ink::Accent);
        trace(screen, plot, &values, ink);
        if repeats {
            bracket(screen, ruler, (*looped.start(), *looped.end()), &loop_label(wave));
        }
        for voice in self.voices.iter().filter(|voice| voice.slot == slot) {
            playhead(screen, ruler, scale.column(voice.sample_offset.into()));
        }
    }

    fn envelope(&self, screen: &mut Screen<'_>, area: Rect) {
        let Instrument { envelope, vibrato_depth, .. } = self.instrument;
        let end = envelope.points.iter().map(|point| point.time).max().unwrap_or(0);
        let peak = envelope.points.iter().map(|point| point.level).max().unwrap_or(0);
        let length = if end == 0 { "constant".into() } else { counted(end.into(), "frame") };
        let vibrato = if *vibrato_depth == 0 { "" } else { " · vibrato" };
        let inside =
            screen.pane(area, "Envelope", &format!("{length} · max {peak}{vibrato}"), false);
        let (plot, ruler) = split_ruler(inside);
        let scale = Scale { len: i64::from(end) + 1, width: plot.width };
        let dots = 2 * plot.width;
        let level = |dot: u16| {
            let time = f32::from(dot) * f32::from(end) / f32::from(dots.max(2) - 1);
            let [before, after] =
                [time.floor(), time.ceil()].map(|it| f32::from(envelope.level_at(it as u16)));
            (before + (after - before) * time.fract()) / f32::from(peak.max(1)) * 2.0 - 1.0
        };
        let levels: Vec<f32> = (0..dots).map(level).collect();
        trace(screen, plot, &levels, |_| Ink::Special);

        let column = |index: Option<u8>| {
            Some(scale.column(envelope.points.get(usize::from(index?))?.time.into()))
        };
        if let Some(span) = column(envelope.loop_start).zip(column(envelope.loop_end)) {
            bracket(screen, ruler, span, "loop");
        }
        if let Some(x) = column(envelope.sustain) {
            sustain_mark(screen, ruler, x);
        }
        for voice in &self.voices {
            playhead(screen, ruler, scale.column(voice.envelope_time.into()));
        }
    }

    fn steps(&self, screen: &mut Screen<'_>, area: Rect) {
        let Instrument { steps, period, .. } = self.instrument;
        let inside =
            screen.pane(area, "Steps", &format!("{} · period {period}", steps.len()), false);
        let current =
            self.voices.last().map(|voice| usize::from(voice.next_step.saturating_sub(1)));
        let height = usize::from(inside.height);
        let first =
            current.unwrap_or(0).saturating_sub(height / 2).min(steps.len().saturating_sub(height));
        for (y, (index, step)) in (0..inside.height).zip(steps.iter().enumerate().skip(first)) {
            let mut pen = screen.pen(inside, y);
            // In hex, as the commands that jump to a step name it.
            pen.put(&format!(" {index:02X}  "), Ink::Muted);
            pen.put(
                &format!("{:>4} ", pitch_of(step)),
                Ink::Faint.when(step.note == Note::NONE, Ink::Text),
            );
            match step.wave {
                0 => pen.marks("··", Ink::Faint),
                wave => pen.put(&format!("w{wave}"), Ink::Accent),
            };
            for command in step.commands {
                notation::command(pen.skip(1), command);
            }
            if current == Some(index) {
                screen.tint(line_of(inside, y), Ink::Cursor);
            }
        }
    }
}

/// A note if the step is fixed, and otherwise an interval.
fn pitch_of(step: &Step) -> String {
    match step.note {
        Note::NONE => "···".into(),
        note if step.fixed => note.to_string(),
        note => format!("{:+}", note.pitch().0 / Pitch::SEMITONE),
    }
}

fn loop_label(wave: Wave) -> String {
    let window = if wave.looping() == Looping::Sweep {
        format!(", {} wide", wave.width)
    } else {
        String::new()
    };
    format!("{} {}-{}{window}", looping(wave.looping()), wave.low, wave.high)
}

fn split_ruler(area: Rect) -> (Rect, Rect) {
    let height = area.height.saturating_sub(1);
    (Rect { height, ..area }, line_of(area, height))
}

/// Spreads `len` places over `width` columns.
struct Scale {
    len: i64,
    width: u16,
}

impl Scale {
    fn column(&self, place: i64) -> u16 {
        let last = (self.len - 1).max(1);
        (place.clamp(0, last) * i64::from(self.width.saturating_sub(1)) / last) as u16
    }
}

/// The label goes inside, or else on the side with more room.
fn bracket(screen: &mut Screen<'_>, ruler: Rect, (from, to): (u16, u16), label: &str) {
    let mut pen = screen.pen(ruler, 0);
    pen.skip(from).mark('└', Ink::Good);
    for x in from + 1..=to {
        pen.mark(if x == to { '┘' } else { '─' }, Ink::Good);
    }
    let label = format!(" {label} ");
    let inside = to.saturating_sub(from + 1);
    let width = label.len() as u16;
    let start = match inside.checked_sub(width) {
        Some(spare) => from + 1 + spare / 2,
        None if from >= width => from - width,
        None => to + 1,
    };
    screen.pen(ruler, 0).skip(start).put(&label, Ink::Good);
}

/// The word goes to the right of its place, unless only the left has room for it.
fn sustain_mark(screen: &mut Screen<'_>, ruler: Rect, column: u16) {
    let width = width_of("sustain ");
    let mut pen = screen.pen(ruler, 0);
    if column + width >= ruler.width && column >= width {
        pen.skip(column - width).put("sustain ┘", Ink::Good);
    } else {
        pen.skip(column).put("└ sustain", Ink::Good);
    }
}

fn playhead(screen: &mut Screen<'_>, ruler: Rect, column: u16) {
    screen.pen(ruler, 0).skip(column).mark('▲', Ink::Warning);
}
