//! XM instruments: samples, key map, envelope and vibrato.

use crate::export::ascii_field;
use crate::export::patch::{C4, Patch, nearest};
use crate::gax::{Envelope, Instrument, Note};

/// FastTracker 2's limits.
pub(super) const MAX_SAMPLES: usize = 16;
pub(super) const NOTES: i32 = 96;
const MAX_POINTS: usize = 12;
/// The deepest vibrato that an instrument can have. Both formats count it in 1/64 semitone.
pub(super) const MAX_VIBRATO_DEPTH: u8 = 15;

const HEADER_LEN: usize = 263;
const SAMPLE_HEADER_LEN: u32 = 40;
/// The rate of C-4 without relative note or finetune.
const C4_RATE: f64 = 8363.0;
/// The fade-out that silences a note at once.
const CUT: u16 = 0x7FFF;

#[derive(Debug)]
pub(super) struct XmInstrument<'a> {
    pub(super) name: &'a str,
    pub(super) source: &'a Instrument,
    pub(super) patches: Vec<Patch>,
    pub(super) is_8_bit: bool,
    /// What is added to a key to bring the song's notes within the format's eight octaves.
    pub(super) shift: i32,
    pub(super) envelope: XmEnvelope,
    /// At most [`MAX_VIBRATO_DEPTH`].
    pub(super) vibrato_depth: u8,
}

impl XmInstrument<'_> {
    /// The level goes into the sample data, which leaves the volume column all its 64 steps.
    pub(super) fn write(&self, gain: f32, out: &mut Vec<u8>) {
        let start = out.len();
        out.extend((HEADER_LEN as u32).to_le_bytes());
        out.extend(ascii_field::<22>(self.name));
        out.extend([0, self.patches.len() as u8, 0]);
        out.extend(SAMPLE_HEADER_LEN.to_le_bytes());
        out.extend((0..NOTES).map(|note| nearest(&self.patches, note - self.shift) as u8));
        self.envelope.write(out);
        out.extend(self.vibrato());
        let rings_on = self.source.envelope.sustain.is_some();
        out.extend(if rings_on { 0 } else { CUT }.to_le_bytes());
        out.resize(start + HEADER_LEN, 0);
        for patch in &self.patches {
            self.write_sample_header(patch, out);
        }
        for patch in &self.patches {
            self.write_sample(patch, gain * patch.gain, out);
        }
    }

    /// Each value is stored as its difference from the one before.
    fn write_sample(&self, patch: &Patch, gain: f32, out: &mut Vec<u8>) {
        let gain = if self.is_8_bit { gain / 256.0 } else { gain };
        let mut before = 0_i16;
        for &value in &patch.pcm {
            let scaled = (f32::from(value) * gain).round();
            let value = if self.is_8_bit { i16::from(scaled as i8) } else { scaled as i16 };
            let [low, high] = value.wrapping_sub(before).to_le_bytes();
            out.push(low);
            if !self.is_8_bit {
                out.push(high);
            }
            before = value;
        }
    }

    /// Waveform, sweep, depth and rate.
    fn vibrato(&self) -> [u8; 4] {
        let Instrument { vibrato_delay, vibrato_rate, .. } = *self.source;
        match self.vibrato_depth {
            0 => [0; 4],
            depth => [0, vibrato_delay.saturating_mul(2), depth, (vibrato_rate % 64 * 4).min(63)],
        }
    }

    fn write_sample_header(&self, patch: &Patch, out: &mut Vec<u8>) {
        const SIXTEEN_BIT: u8 = 0x10;
        const CENTRE: u8 = 128;
        let (bytes_per_point, depth) = if self.is_8_bit { (1, 0) } else { (2, SIXTEEN_BIT) };
        let repeat = patch.repeat.as_ref();
        let range = repeat.map_or(0..0, |repeat| repeat.range.clone());
        for points in [patch.pcm.len(), range.start, range.len()] {
            out.extend((bytes_per_point * points as u32).to_le_bytes());
        }
        let semitones =
            12.0 * (patch.rate / C4_RATE).log2() - f64::from(patch.key + self.shift - C4);
        // FastTracker 2 heeds finetune in sixteenths of a semitone.
        let finetune = ((semitones - semitones.round()) * 16.0).round() as i8 * 8;
        let relative_note = semitones.round().clamp(-96.0, 95.0) as i8;
        let looping = repeat.map_or(0, |repeat| 1 + u8::from(repeat.ping_pong));
        out.extend([64, finetune as u8, depth | looping, CENTRE, relative_note as u8, 0]);
        let name = match self.patches.len() {
            1 => self.name.into(),
            _ => format!("{} {}", self.name, Note((patch.key + 2).clamp(2, 255) as u8)),
        };
        out.extend(ascii_field::<22>(&name));
    }
}

/// Points are a time and a level up to 255. Sustain and loop are named by their times.
#[derive(Debug)]
pub(super) struct XmEnvelope {
    points: Vec<(u16, u8)>,
    sustain: Option<u16>,
    repeat: Option<(u16, u16)>,
    pub(super) is_simplified: bool,
}

impl XmEnvelope {
    pub(super) fn new(envelope: &Envelope) -> Self {
        let mut sustain = envelope.time_of(envelope.sustain);
        let repeat = envelope.time_of(envelope.loop_start).zip(envelope.time_of(envelope.loop_end));
        let repeat =
            repeat.filter(|&(start, end)| start <= end && sustain.is_none_or(|time| time >= end));
        let mut points: Vec<_> = envelope.points.iter().map(|it| (it.time, it.level)).collect();
        // GAX plays a loop's last frame, and XM jumps before it.
        let repeat = repeat.map(|(start, end)| (start, end.saturating_add(1)));
        if let Some((start, end)) = repeat {
            let later = points.iter_mut().filter(|(time, _)| *time >= end - 1 && *time > start);
            for (time, _) in later {
                *time = time.saturating_add(1);
            }
            points.push((end, envelope.level_at(end - 1)));
            // Only a sustain point at its end lets a released note leave an XM loop.
            sustain = sustain.and(Some(end));
        }
        points.push((0, envelope.level_at(0)));
        points.sort_by_key(|&(time, _)| time);
        points.dedup_by_key(|(time, _)| *time);
        // FastTracker 2 needs two points.
        if let [(_, level)] = points[..] {
            points.push((1, level));
        }
        let is_simplified = points.len() > MAX_POINTS;
        let mut envelope = Self { points, sustain, repeat, is_simplified };
        while envelope.points.len() > MAX_POINTS {
            envelope.drop_a_point();
        }
        envelope
    }

    /// Drops the point that makes the smallest triangle with its neighbours.
    fn drop_a_point(&mut self) {
        let marks = [self.sustain, self.repeat.map(|it| it.0), self.repeat.map(|it| it.1)];
        let area = |&index: &usize| {
            let [a, b, c] = [index - 1, index, index + 1]
                .map(|at| (i32::from(self.points[at].0), i32::from(self.points[at].1)));
            ((b.0 - a.0) * (c.1 - a.1) - (c.0 - a.0) * (b.1 - a.1)).abs()
        };
        let inner = 1..self.points.len() - 1;
        let least = inner.filter(|&at| !marks.contains(&Some(self.points[at].0))).min_by_key(area);
        self.points.remove(least.unwrap_or(1));
    }

    /// Both envelopes' fields, of which the panning ones are empty.
    fn write(&self, out: &mut Vec<u8>) {
        let start = out.len();
        for &(time, level) in &self.points {
            out.extend(time.to_le_bytes());
            out.extend([volume(level), 0]);
        }
        out.resize(start + 2 * 4 * MAX_POINTS, 0);
        let index = |time: u16| self.points.partition_point(|point| point.0 < time) as u8;
        let (loop_start, loop_end) = self.repeat.map_or((0, 0), |it| (index(it.0), index(it.1)));
        let is_on = self.sustain.is_some() || self.points.iter().any(|it| it.1 != u8::MAX);
        let flags = match is_on {
            true => {
                1 | u8::from(self.sustain.is_some()) << 1 | u8::from(self.repeat.is_some()) << 2
            }
            false => 0,
        };
        let sustain = self.sustain.map_or(0, index);
        out.extend([self.points.len() as u8, 0, sustain, loop_start, loop_end, 0, 0, 0, flags, 0]);
    }
}

/// A GAX level on XM's scale, which goes up to 64.
pub(super) fn volume(level: u8) -> u8 {
    ((u32::from(level) * 64 + 127) / 255) as u8
}
