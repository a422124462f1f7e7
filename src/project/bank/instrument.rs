//! Reading one instrument or effect.

use super::samples::Samples;
use super::{DEFAULT_PERIOD, FULL_LEVEL, Role, usual_slope};
use crate::error::Result;
use crate::gax::{Envelope, EnvelopePoint, Instrument, Note, Step, Wave};
use crate::project::fields::{Field, Fields};
use crate::project::notation::{MIDDLE_C, parse_note, parse_step};
use crate::project::wav::{Loop, Tuning};

const WAVE_KEYS: [&str; 7] = ["sample", "root", "tune", "start", "loop", "ping_pong", "sweep"];
const KEYS: [&str; 8] =
    ["waves", "envelope", "sustain", "loop_start", "loop_end", "vibrato", "period", "steps"];
/// Counts of points and of steps are stored in a byte.
const MAX_ITEMS: usize = 255;

pub(super) fn read<'a>(
    section: Field<'a>,
    role: Role,
    samples: &mut Samples<'a>,
    warnings: &mut Vec<String>,
) -> Result<Instrument> {
    // The keys of a single wave may stand in the section itself.
    let fields = section.fields(&[&WAVE_KEYS[..], &KEYS].concat())?;
    let waves = match fields.get("waves") {
        Some(list) => {
            if let Some(stray) = WAVE_KEYS.iter().find_map(|key| fields.get(key)) {
                return Err(stray.expected("this key inside `waves`, since there is such a list"));
            }
            let items = list.tuple(0..=4, "a list of at most four waves")?;
            items.iter().map(|item| item.fields(&WAVE_KEYS)).collect::<Result<_>>()?
        }
        None => fields.require("sample", "\"samples/piano.wav\"").and(Ok(vec![fields]))?,
    };
    let mut instrument = Instrument::default();
    let mut first_root = None;
    for (slot, &fields) in instrument.waves.iter_mut().zip(&waves) {
        let root;
        (*slot, root) = wave(fields, samples)?;
        first_root.get_or_insert(root);
    }
    if let Some(vibrato) = fields.read("vibrato", |it| it.fields(&["delay", "depth", "rate"]))? {
        instrument.vibrato_delay = vibrato.number_or("delay", 0)?;
        instrument.vibrato_depth = vibrato.require("depth", 12)?.number()?;
        instrument.vibrato_rate = vibrato.require("rate", 6)?.number()?;
    }
    instrument.envelope = envelope(fields, warnings)?;
    instrument.period = fields.number_or("period", DEFAULT_PERIOD)?;
    let default_steps = || vec![role.default_step(first_root.unwrap_or(MIDDLE_C))];
    instrument.steps = fields.read("steps", steps)?.unwrap_or_else(default_steps);
    Ok(instrument)
}

/// The wave, and the note that plays it as recorded. Positions are written in frames of the file.
fn wave<'a>(fields: Fields<'a>, samples: &mut Samples<'a>) -> Result<(Wave, Note)> {
    let ping_pong = fields.read("ping_pong", Field::flag)?;
    let written = fields.read("loop", |it| loop_range(it, ping_pong.unwrap_or(false)))?;
    let found = fields.read("sample", |name| samples.find(name, written.flatten()))?;
    let (sample, tuning) = found.unwrap_or_default();
    let root = fields.read("root", root)?.or(tuning.map(|it| it.root)).unwrap_or(MIDDLE_C);
    let natural = tuning.map_or(0, |it| it.tune(root));
    let range = i32::from(i16::MIN) - natural..=i32::from(i16::MAX) - natural;
    let tune = natural + fields.read("tune", |it| it.number_in(range))?.unwrap_or(0);
    let bytes = |frames: i32| tuning.as_ref().map_or(frames, |it| Tuning::bytes(it, frames));
    let mut wave = Wave { sample, tune: tune as i16, ..Wave::default() };
    wave.start = bytes(fields.number_or("start", 0)?);
    let looped = written.unwrap_or(tuning.and_then(|it| it.looped));
    if let Some(looped) = looped {
        tuning.unwrap_or(Tuning::new(0, root, None)).set_loop(&mut wave, looped);
    }
    wave.ping_pong = ping_pong.unwrap_or(wave.ping_pong);
    let sweep = fields.read("sweep", |it| it.fields(&["width", "stride", "interval", "off"]))?;
    if let Some(sweep) = sweep {
        wave.sweep = !sweep.flag_or("off", false)?;
        wave.width = bytes(sweep.require("width", 64)?.number()?);
        let stride = sweep.number_or("stride", 1)?;
        wave.stride = if bytes(stride) == 0 { stride.signum() } else { bytes(stride) };
        wave.interval = sweep.number_or("interval", 1)?;
    }
    Ok((wave, root))
}

/// `None` for `loop = false`.
fn loop_range(field: Field<'_>, ping_pong: bool) -> Result<Option<Loop>> {
    if field.value().as_bool() == Some(false) {
        return Ok(None);
    }
    let ends = field.tuple(2..=2, "[start, end] in frames of the WAV file, or false")?;
    Ok(Some(Loop { low: ends[0].number()?, high: ends[1].number()?, ping_pong }))
}

fn root(field: Field<'_>) -> Result<Note> {
    let note = field.text().ok().and_then(parse_note).filter(|&note| note > Note::OFF);
    note.ok_or_else(|| field.expected("a note like \"A-4\""))
}

fn envelope(fields: Fields<'_>, warnings: &mut Vec<String>) -> Result<Envelope> {
    let points = fields.read("envelope", |it| points(it, warnings))?.unwrap_or(vec![FULL_LEVEL]);
    let mut index = |key| {
        fields.read(key, |field| {
            let index = field.number_in(0..=u8::MAX - 1)?;
            if usize::from(index) >= points.len() {
                warnings
                    .push(field.expected("a point of the envelope, counted from 0").to_string());
            }
            Ok(index)
        })
    };
    let (sustain, loop_start, loop_end) =
        (index("sustain")?, index("loop_start")?, index("loop_end")?);
    Ok(Envelope { points, sustain, loop_start, loop_end })
}

fn points(field: Field<'_>, warnings: &mut Vec<String>) -> Result<Vec<EnvelopePoint>> {
    let mut points: Vec<EnvelopePoint> = Vec::new();
    for item in at_most_255(field, "envelope points")? {
        let numbers = item.tuple(2..=3, "a point as [frame, level] or [frame, level, slope]")?;
        let (time, level) = (numbers[0].number()?, numbers[1].number()?);
        let stored = numbers.get(2).map(|slope| slope.number()).transpose()?;
        let slope = stored.unwrap_or(usual_slope(points.last(), time, level));
        points.push(EnvelopePoint { time, slope, level });
    }
    // Games have such envelopes, so they must still pack.
    if points.first().is_none_or(|it| it.time > 0) || !points.is_sorted_by_key(|it| it.time) {
        warnings.push(field.expected("points whose frames rise from 0").to_string());
    }
    Ok(points)
}

fn steps(field: Field<'_>) -> Result<Vec<Step>> {
    at_most_255(field, "steps")?.into_iter().map(|step| step.parsed(parse_step)).collect()
}

fn at_most_255<'a>(field: Field<'a>, what: &str) -> Result<Vec<Field<'a>>> {
    let items = field.list()?;
    match items.get(MAX_ITEMS) {
        Some(extra) => Err(extra.over_limit(format_args!("{MAX_ITEMS} {what}"))),
        None => Ok(items),
    }
}
