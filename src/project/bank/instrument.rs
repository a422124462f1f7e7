//! Reading one instrument or effect.

use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::Spanned;

use super::samples::{SampleName, Samples};
use super::{DEFAULT_PERIOD, FULL_LEVEL, Role, usual_slope};
use crate::error::Result;
use crate::gax::{Envelope, EnvelopePoint, Instrument, Note, Wave};
use crate::project::notation::{parse_note, parse_step};
use crate::project::recording::{Loop, MIDDLE_C, Tuning};
use crate::project::text::TextFile;

/// Counts of points and of steps are stored in a byte.
const MAX_ITEMS: usize = 255;

/// The keys of a single wave may stand in the section itself. serde's `flatten` would lose their lines.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a section with keys like sample = \"piano.wav\"")]
pub(super) struct Section {
    sample: Option<Spanned<SampleName>>,
    root: Option<Spanned<String>>,
    tune: Option<Spanned<i32>>,
    start: Option<Spanned<i32>>,
    r#loop: Option<Spanned<WrittenLoop>>,
    ping_pong: Option<bool>,
    sweep: Option<Sweep>,
    waves: Option<Spanned<Vec<WrittenWave>>>,
    envelope: Option<Spanned<Vec<Spanned<WrittenPoint>>>>,
    sustain: Option<Spanned<u8>>,
    loop_start: Option<Spanned<u8>>,
    loop_end: Option<Spanned<u8>>,
    vibrato: Option<Vibrato>,
    period: Option<u8>,
    steps: Option<Vec<Spanned<String>>>,
}

#[derive(Deserialize, Clone, Default, PartialEq)]
#[serde(deny_unknown_fields, expecting = "a wave like { sample = \"piano.wav\" }")]
struct WrittenWave {
    sample: Option<Spanned<SampleName>>,
    root: Option<Spanned<String>>,
    tune: Option<Spanned<i32>>,
    start: Option<Spanned<i32>>,
    r#loop: Option<Spanned<WrittenLoop>>,
    ping_pong: Option<bool>,
    sweep: Option<Sweep>,
}

#[derive(Deserialize, Clone, Copy, PartialEq)]
#[serde(untagged, expecting = "expected [start, end] in frames of the WAV file, or false")]
enum WrittenLoop {
    Range(i32, i32),
    Flag(bool),
}

#[derive(Deserialize, Clone, Copy, PartialEq)]
#[serde(deny_unknown_fields, expecting = "a sweep like { width = 64, stride = 1, interval = 1 }")]
struct Sweep {
    width: i32,
    stride: Option<i32>,
    interval: Option<u16>,
    #[serde(default)]
    off: bool,
}

#[derive(Deserialize, Clone, Copy)]
#[serde(deny_unknown_fields, expecting = "a vibrato like { delay = 10, depth = 12, rate = 6 }")]
struct Vibrato {
    #[serde(default)]
    delay: u8,
    depth: u8,
    rate: u8,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum WrittenPoint {
    Plain(u16, u8),
    WithSlope(u16, u8, i16),
    /// serde would blame the whole list.
    Wrong(IgnoredAny),
}

pub(super) struct Reader<'a> {
    pub(super) file: &'a TextFile,
    pub(super) role: Role,
    pub(super) samples: Samples<'a>,
    pub(super) warnings: &'a mut Vec<String>,
}

impl Reader<'_> {
    pub(super) fn instrument(&mut self, written: &Spanned<Section>) -> Result<Instrument> {
        let (file, section) = (self.file, written.get_ref());
        let mut instrument = Instrument::default();
        let mut first_root = MIDDLE_C;
        for (slot, written) in self.waves(written)?.iter().enumerate() {
            let (wave, root) = self.wave(written)?;
            instrument.waves[slot] = wave;
            if slot == 0 {
                first_root = root;
            }
        }
        if let Some(Vibrato { delay, depth, rate }) = section.vibrato {
            instrument.vibrato_delay = delay;
            instrument.vibrato_depth = depth;
            instrument.vibrato_rate = rate;
        }
        instrument.envelope = self.envelope(section)?;
        instrument.period = section.period.unwrap_or(DEFAULT_PERIOD);
        instrument.steps = match &section.steps {
            Some(steps) => {
                file.at_most(steps, MAX_ITEMS, "steps")?;
                steps.iter().map(|step| file.parsed(step, parse_step)).collect::<Result<_>>()?
            }
            None => vec![self.role.default_step(first_root)],
        };
        Ok(instrument)
    }

    fn waves(&self, written: &Spanned<Section>) -> Result<Vec<WrittenWave>> {
        const INSIDE: &str = "this key inside `waves`, since there is such a list";
        let (file, section) = (self.file, written.get_ref());
        let own = WrittenWave {
            sample: section.sample.clone(),
            root: section.root.clone(),
            tune: section.tune.clone(),
            start: section.start.clone(),
            r#loop: section.r#loop.clone(),
            ping_pong: section.ping_pong,
            sweep: section.sweep,
        };
        match (&section.waves, &own.sample) {
            (None, Some(_)) => Ok(vec![own]),
            (None, None) => {
                Err(file.expected(written, "a key like sample = \"samples/piano.wav\""))
            }
            (Some(_), Some(sample)) => Err(file.expected(sample, INSIDE)),
            (Some(_), None) if own != WrittenWave::default() => {
                Err(file
                    .expected(written, "a wave's keys inside `waves`, since there is such a list"))
            }
            (Some(list), None) if list.get_ref().len() > 4 => {
                Err(file.expected(list, "a list of at most four waves"))
            }
            (Some(list), None) => Ok(list.get_ref().clone()),
        }
    }

    /// The wave, and the note that plays it as recorded. Positions are written in frames of the file.
    fn wave(&mut self, written: &WrittenWave) -> Result<(Wave, Note)> {
        let file = self.file;
        let ping_pong = written.ping_pong.unwrap_or(false);
        let stated_loop = match &written.r#loop {
            Some(stated) => match *stated.get_ref() {
                WrittenLoop::Range(low, high) => Some(Loop { low, high, ping_pong }),
                WrittenLoop::Flag(false) => None,
                WrittenLoop::Flag(true) => {
                    return Err(
                        file.expected(stated, "[start, end] in frames of the WAV file, or false")
                    );
                }
            },
            None => None,
        };
        let (sample, own_tuning) = match &written.sample {
            Some(name) => self.samples.find(name, stated_loop)?,
            None => (0, None),
        };
        let tuning = own_tuning.unwrap_or(Tuning::neutral());
        let root = match &written.root {
            Some(name) => parse_note(name.get_ref())
                .filter(|&note| note > Note::OFF)
                .ok_or_else(|| file.expected(name, "a note like \"A-4\""))?,
            None => tuning.root,
        };
        let mut tune = own_tuning.map_or(0, |it| it.tune(root));
        if let Some(added) = &written.tune {
            tune += file.within(added, i32::from(i16::MIN) - tune..=i32::from(i16::MAX) - tune)?;
        }
        let mut wave = Wave { sample, tune: tune as i16, ..Wave::default() };
        wave.start = written.start.as_ref().map_or(0, |start| tuning.bytes(*start.get_ref()));
        let looped = if written.r#loop.is_some() { stated_loop } else { tuning.looped };
        if let Some(looped) = looped {
            tuning.set_loop(&mut wave, looped);
        }
        wave.ping_pong = written.ping_pong.unwrap_or(wave.ping_pong);
        if let Some(sweep) = written.sweep {
            let stride = sweep.stride.unwrap_or(1);
            wave.sweep = !sweep.off;
            wave.width = tuning.bytes(sweep.width);
            wave.stride =
                if tuning.bytes(stride) == 0 { stride.signum() } else { tuning.bytes(stride) };
            wave.interval = sweep.interval.unwrap_or(1);
        }
        if let (Some(text), Some(looped)) = (&written.r#loop, stated_loop) {
            self.samples.note_loop(sample, looped, file.of(text));
        }
        Ok((wave, root))
    }

    fn envelope(&mut self, section: &Section) -> Result<Envelope> {
        let points = match &section.envelope {
            Some(written) => self.points(written)?,
            None => vec![FULL_LEVEL],
        };
        let mut index = |written: &Option<Spanned<u8>>| {
            let Some(written) = written else { return Ok(None) };
            let index = self.file.within(written, 0..=u8::MAX - 1)?;
            if usize::from(index) >= points.len() {
                let doubt = self.file.expected(written, "a point of the envelope, counted from 0");
                self.warnings.push(doubt.to_string());
            }
            Result::Ok(Some(index))
        };
        let sustain = index(&section.sustain)?;
        let loop_start = index(&section.loop_start)?;
        let loop_end = index(&section.loop_end)?;
        Ok(Envelope { points, sustain, loop_start, loop_end })
    }

    fn points(
        &mut self,
        written: &Spanned<Vec<Spanned<WrittenPoint>>>,
    ) -> Result<Vec<EnvelopePoint>> {
        self.file.at_most(written.get_ref(), MAX_ITEMS, "envelope points")?;
        let mut points: Vec<EnvelopePoint> = Vec::new();
        for point in written.get_ref() {
            points.push(match *point.get_ref() {
                WrittenPoint::WithSlope(time, level, slope) => EnvelopePoint { time, slope, level },
                WrittenPoint::Wrong(_) => {
                    let form = "a point as [frame, level] or [frame, level, slope], with a level \
                                from 0 to 255";
                    return Err(self.file.expected(point, form));
                }
                WrittenPoint::Plain(time, level) => {
                    EnvelopePoint { time, slope: usual_slope(points.last(), time, level), level }
                }
            });
        }
        // Games have such envelopes, so they must still pack.
        if points.first().is_none_or(|it| it.time > 0) || !points.is_sorted_by_key(|it| it.time) {
            let doubt = self.file.expected(written, "points whose frames rise from 0");
            self.warnings.push(doubt.to_string());
        }
        Ok(points)
    }
}
