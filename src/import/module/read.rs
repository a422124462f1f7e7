//! Reading a module's file, by way of the xmrs crate.
//!
//! Instruments come from its normalised model. Patterns come as they are stored, since that model
//! turns slides and vibrato into curves for its own player.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::panic;

use xmrs::prelude as x;
use xmrs::tracker::import::amiga::amiga_module::AmigaModule;
use xmrs::tracker::import::bin_reader::ImportError;
use xmrs::tracker::import::it::it_module::ItModule;
use xmrs::tracker::import::raw::{PatternSlot, RawModule, RawPcm, RawSample};
use xmrs::tracker::import::s3m::s3m_module::S3mModule;
use xmrs::tracker::import::xm::xmmodule::XmModule;

use super::{
    Cell, Duplicate, Ending, Envelope, Format, Instrument, Key, Loop, Module, Rules, Sample,
    Vibrato, Zone, extent,
};
use crate::error::{Error, Result};
use crate::image::{Address, Image};

/// The rate of C-4 on a PC tracker, and on a PAL Amiga.
const PC_RATE: f64 = 8363.0;
const AMIGA_RATE: f64 = 8287.14;
/// The rows of a pattern that is not stored.
const USUAL_ROWS: usize = 64;
const SKIP_ORDER: u8 = 254;
const END_ORDER: u8 = 255;
/// For all samples together. A cartridge holds half as much.
const MAX_FRAMES: usize = 64 << 20;

pub(in crate::import) fn read(bytes: &[u8]) -> Result<Module> {
    let has = |at: usize, mark: &[u8]| bytes.get(at..).is_some_and(|it| it.starts_with(mark));
    let format = if has(0, b"Extended Module:") {
        Format::Xm
    } else if has(0, b"IMPM") {
        Format::It
    } else if has(0x2C, b"SCRM") {
        Format::S3m
    } else {
        Format::Mod
    };
    let damaged = |cause: &dyn std::fmt::Display| match format {
        Format::Mod => Error::unsupported("expected a whole XM, MOD, S3M or IT module"),
        _ => Error::malformed(format!("the module is damaged: {cause}")),
    };
    let file = Image::new(Address(0), bytes.into());
    if format == Format::It && extent::it_frames(&file) > MAX_FRAMES as u64 {
        return Err(too_many_frames());
    }
    // xmrs does not check every offset and count in a file.
    let loaded = panic::catch_unwind(|| load(&file, format));
    let loaded = loaded.map_err(|_| damaged(&"its offsets and counts do not fit together"))?;
    let (score, model) = loaded.map_err(|error| damaged(&error))?;
    build(&file, format, score, &model)
}

fn too_many_frames() -> Error {
    Error::limit(format!("over the limit of {} Mi frames of samples", MAX_FRAMES >> 20))
}

/// What xmrs gives as it is stored.
struct Score {
    orders: Vec<u8>,
    patterns: Vec<Vec<Vec<Cell>>>,
    /// S3M and IT: each sample's rate at middle C, by the address of its data.
    rates: HashMap<usize, u32>,
    /// MOD and XM: the instrument in which the file ends early.
    cut: Option<usize>,
}

fn load(file: &Image, format: Format) -> std::result::Result<(Score, x::Module), ImportError> {
    let bytes = file.bytes();
    match format {
        Format::Mod => {
            AmigaModule::load(bytes).map(|it| (score(file, &it, format), it.to_module()))
        }
        Format::Xm => XmModule::load(bytes).map(|it| (score(file, &it, format), it.to_module())),
        Format::S3m => S3mModule::load(bytes).map(|it| (score(file, &it, format), it.to_module())),
        Format::It => ItModule::load(bytes).map(|it| (score(file, &it, format), it.to_module())),
    }
}

fn score(file: &Image, raw: &impl RawModule, format: Format) -> Score {
    let row = |slots: &Vec<PatternSlot>| {
        let mut cells: Vec<_> = slots.iter().map(|slot| cell(slot, format)).collect();
        while cells.last() == Some(&Cell::default()) {
            cells.pop();
        }
        cells
    };
    let pattern = |stored: &[Vec<PatternSlot>]| {
        let mut rows: Vec<_> = stored.iter().map(row).collect();
        if format == Format::S3m || stored.iter().all(Vec::is_empty) {
            rows.resize(USUAL_ROWS, Vec::new());
        }
        rows
    };
    let rate = |it: RawSample<'_>| Some((identity(it.pcm), it.sample_rate.filter(|&hz| hz > 0)?));
    Score {
        orders: raw.raw_orders().into(),
        patterns: raw.raw_patterns().map(pattern).collect(),
        rates: raw.raw_samples().filter_map(rate).collect(),
        cut: match format {
            Format::Mod => extent::mod_cut(file, raw),
            Format::Xm => extent::xm_cut(file),
            Format::S3m | Format::It => None,
        },
    }
}

/// The stored sample and each instrument's copy of it share their data.
fn identity(pcm: RawPcm<'_>) -> usize {
    match pcm {
        RawPcm::Empty => 0,
        RawPcm::Mono8(data) | RawPcm::Stereo8(data) => data.as_ptr().addr(),
        RawPcm::Mono16(data) | RawPcm::Stereo16(data) => data.as_ptr().addr(),
        RawPcm::StereoFloat(data) => data.as_ptr().addr(),
    }
}

fn cell(slot: &PatternSlot, format: Format) -> Cell {
    let key = match slot.note {
        x::CellNote::Empty => Key::None,
        x::CellNote::Play(pitch) => Key::Note(pitch.value()),
        x::CellNote::KeyOff if format == Format::S3m => Key::Cut,
        x::CellNote::KeyOff => Key::Off,
        x::CellNote::NoteCut => Key::Cut,
        x::CellNote::NoteFade => Key::Fade,
    };
    let blank_volume = if matches!(format, Format::Mod | Format::Xm) { 0 } else { u8::MAX };
    Cell {
        key,
        instrument: slot.instrument.map(|index| index as u8),
        volume: (slot.volume != blank_volume).then_some(slot.volume),
        code: slot.effect_type,
        parameter: slot.effect_parameter,
    }
}

/// `file` is for the few fields that xmrs reads but does not hand on.
fn build(file: &Image, format: Format, score: Score, model: &x::Module) -> Result<Module> {
    let byte = |offset: u32| file.record::<1>(Address(offset)).map_or(0, |it| it.u8(0));
    let is_cut_short =
        score.cut.map_or(Ok(false), |cut| extent::check_cut(&score.patterns, cut))?;
    let mut orders: Vec<_> = score.orders;
    if format == Format::S3m {
        // Jumps count the markers, which xmrs has taken out.
        orders = file.get(Address(0x60), byte(0x20).into()).map_or(orders, Vec::from);
    }
    let has_markers = matches!(format, Format::S3m | Format::It);
    let orders = orders.into_iter().take_while(|&order| !has_markers || order != END_ORDER);
    // xmrs makes up the patterns that an XM names and lacks. OpenMPT passes over them.
    let stored = match file.record::<2>(Address(0x46)) {
        Some(count) if format == Format::Xm => score.patterns.len().min(count.u16(0).into()),
        _ => score.patterns.len(),
    };
    let is_played =
        |order: u8| usize::from(order) < stored && !(has_markers && order == SKIP_ORDER);
    let orders: Vec<_> = orders.map(|order| is_played(order).then_some(order.into())).collect();
    let (restart, global_volume) = match format {
        Format::Mod if model.instrument.len() > 15 => (byte(0x3B7), 64),
        Format::Mod => (0, 64),
        Format::Xm => (byte(0x42), 64),
        Format::S3m => (0, byte(0x30)),
        Format::It => (0, byte(0x30) / 2),
    };
    let is_old_s3m = format == Format::S3m && (byte(0x29), byte(0x28)) == (0x13, 0x00);
    let rules = Rules {
        format,
        linear_slides: matches!(model.frequency_type, x::FrequencyType::LinearFrequencies),
        old_effects: format != Format::It || model.quirks.it_old_effects,
        glide_shares_memory: format == Format::It && byte(0x2C) & 0x20 == 0,
        fast_volume_slides: is_old_s3m || (format == Format::S3m && byte(0x26) & 0x40 != 0),
    };
    let channel = |index: usize| match model.channel_defaults.get(index) {
        Some(default) if default.muted => None,
        Some(default) => Some(default.volume.map_or(64.0, |it| it.to_byte_64().into())),
        None => Some(64.0),
    };
    let channel_count = score.patterns.iter().flatten().map(Vec::len).max().unwrap_or(0);

    let mut bank =
        Bank { format, rates: score.rates, samples: Vec::new(), known: HashMap::new(), frames: 0 };
    let mut instruments = Vec::new();
    for (index, it) in model.instrument.iter().enumerate() {
        let mut instrument = bank.instrument(it)?;
        if format == Format::It && instrument.envelope.is_none() {
            instrument.envelope = long_it_envelope(file, index as u32);
        }
        instruments.push(instrument);
    }
    Ok(Module {
        title: model.name.trim().into(),
        rules,
        speed: match model.default_tempo {
            speed @ 1..=255 => speed as u8,
            _ => 6,
        },
        tempo: match model.default_bpm {
            tempo @ 31..=1000 => tempo as u16,
            _ => 125,
        },
        global_volume: if global_volume == 0 { 64.0 } else { global_volume.min(64).into() },
        channels: (0..channel_count).map(channel).collect(),
        restart: if usize::from(restart) < orders.len() { restart.into() } else { 0 },
        orders,
        patterns: score.patterns,
        instruments,
        samples: bank.samples,
        is_cut_short,
    })
}

struct Bank {
    format: Format,
    samples: Vec<Sample>,
    rates: HashMap<usize, u32>,
    /// Indices into `samples`, by [`identity`]. IT instruments share samples.
    known: HashMap<usize, usize>,
    frames: usize,
}

impl Bank {
    fn instrument(&mut self, instrument: &x::Instrument) -> Result<Instrument> {
        let name = instrument.name.trim().into();
        let x::InstrumentType::Default(it) = &instrument.instr_type else {
            let is_fm = matches!(instrument.instr_type, x::InstrumentType::Opl(_));
            return Ok(Instrument { name, is_fm, ..Instrument::default() });
        };
        let is_it = self.format == Format::It;
        let middle_c = if is_it { 60.0 } else { 48.0 };
        let mut keys = Vec::new();
        let keyboard = it.keyboard.sample_for_pitch.iter().zip(it.keyboard.note_for_pitch);
        for (key, (slot, note)) in (0..).zip(keyboard) {
            let stored = slot.and_then(|slot| it.sample.get(slot)?.as_ref());
            let sample = stored.map_or(Ok(None), |stored| self.sample(stored))?;
            let pitch = f32::from(note.unwrap_or(key)) - middle_c;
            keys.push(sample.map(|sample| Zone { sample, pitch }));
        }
        let voice = &it.voice;
        let is_filter_envelope = voice.pitch_envelope_as_low_pass_filter;
        let pitch_envelope = envelope(&voice.pitch_envelope, |value| 32.0 * (value - 0.5));
        let cutoff = voice.initial_filter_cutoff;
        let (on_new_note, on_duplicate) = endings(&it.behavior.duplicate_check);
        let (vibrato, vibrato_delay) = vibrato(voice.vibrato, is_it);
        Ok(Instrument {
            name,
            keys,
            gain: unit(voice.volume.as_q15_i16()),
            envelope: envelope(&voice.volume_envelope, |value| value),
            has_filter: (0x80..0xFF).contains(&cutoff)
                || (is_filter_envelope && pitch_envelope.is_some()),
            pitch_envelope: if is_filter_envelope { None } else { pitch_envelope },
            fade_out: unit(voice.volume_fadeout.as_q15_i16()),
            vibrato,
            vibrato_delay,
            on_new_note,
            on_duplicate,
            is_fm: false,
        })
    }

    /// The sample's index, unless it is empty.
    fn sample(&mut self, stored: &x::Sample) -> Result<Option<usize>> {
        let Some(data) = stored.data.as_ref().filter(|data| !data.is_empty()) else {
            return Ok(None);
        };
        let identity = identity(data.into());
        if let Some(&index) = self.known.get(&identity) {
            return Ok(Some(index));
        }
        self.frames += stored.len();
        if self.frames > MAX_FRAMES {
            return Err(too_many_frames());
        }
        let mono = |(left, right): (x::Amp, x::Amp)| {
            (f32::from(left.as_q15_i16()) + f32::from(right.as_q15_i16())) / 65536.0
        };
        let frames: Vec<_> = (0..stored.len()).map(|at| mono(stored.at(at))).collect();
        let looped = |kind: x::LoopType, start: u32, len: u32| {
            let range = start as usize..frames.len().min(start as usize + len as usize);
            let ping_pong = kind == x::LoopType::PingPong;
            (kind != x::LoopType::No && range.len() >= 2)
                .then_some(Loop { frames: range, ping_pong })
        };
        let plain = looped(stored.loop_flag, stored.loop_start, stored.loop_length);
        let sustain =
            looped(stored.sustain_loop_flag, stored.sustain_loop_start, stored.sustain_loop_length);
        let mean_square =
            |part: &[f32]| part.iter().map(|value| value * value).sum::<f32>() / part.len() as f32;
        let fine_tune = unit(stored.finetune.as_q15_i16());
        let semitones = f64::from(stored.relative_pitch) + f64::from(fine_tune);
        let base = if self.format == Format::Mod { AMIGA_RATE } else { PC_RATE };
        let stated_rate = self.rates.get(&identity).copied().map(f64::from);
        let own_volume = f32::from(stored.volume.to_byte_64());
        let (volume, gain) = match self.format {
            Format::It => (stored.default_note_volume.to_byte_64().into(), own_volume / 64.0),
            _ => (own_volume, 1.0),
        };
        self.known.insert(identity, self.samples.len());
        self.samples.push(Sample {
            is_8_bit: matches!(data, x::SampleDataType::Mono8(_)),
            rate: stated_rate.unwrap_or(base * (semitones / 12.0).exp2()),
            fine_tune,
            volume,
            gain,
            release_ends_loop: sustain.is_some() && plain.is_none(),
            looped: sustain.or(plain),
            power: frames.chunks(Sample::POWER_WINDOW).map(mean_square).collect(),
            frames,
        });
        Ok(Some(self.samples.len() - 1))
    }
}

fn unit(q15: i16) -> f32 {
    f32::from(q15) / f32::from(i16::MAX)
}

/// `scale` takes values from 0 to 1.
fn envelope(stored: &x::Envelope, scale: impl Fn(f32) -> f32) -> Option<Envelope> {
    if !stored.enabled {
        return None;
    }
    let point = |it: &x::EnvelopePoint| (it.frame, scale(unit(it.value.as_q15_i16())));
    let sustain = stored.sustain_start_point..=stored.sustain_end_point;
    let repeat = stored.loop_start_point..=stored.loop_end_point;
    checked_envelope(
        stored.point.iter().map(point).collect(),
        stored.sustain_enabled.then_some(sustain),
        stored.loop_enabled.then_some(repeat),
    )
}

/// `sustain` and `repeat` count points.
fn checked_envelope(
    points: Vec<(usize, f32)>,
    sustain: Option<RangeInclusive<usize>>,
    repeat: Option<RangeInclusive<usize>>,
) -> Option<Envelope> {
    let ticks = |range: RangeInclusive<usize>| {
        let ticks = points.get(*range.start())?.0..=points.get(*range.end())?.0;
        (!ticks.is_empty()).then_some(ticks)
    };
    let (sustain, repeat) = (sustain.and_then(ticks), repeat.and_then(ticks));
    let is_usable = !points.is_empty() && points.is_sorted_by_key(|(tick, _)| *tick);
    is_usable.then_some(Envelope { points, sustain, repeat })
}

/// xmrs drops a volume envelope of more than XM's 12 points, though IT allows 25.
fn long_it_envelope(file: &Image, instrument: u32) -> Option<Envelope> {
    const USES_INSTRUMENTS: u16 = 4;
    const FIRST_WITH_POINTS: u16 = 0x200;
    let header = file.record::<0x30>(Address(0))?;
    if header.u16(0x2C) & USES_INSTRUMENTS == 0 || header.u16(0x2A) < FIRST_WITH_POINTS {
        return None;
    }
    let start = file.word(Address(0xC0) + u32::from(header.u16(0x20)) + 4 * instrument)?;
    let stored = file.record::<81>(Address(start) + 0x130)?;
    let flag = |bit: u8| stored.u8(0) >> bit & 1 == 1;
    let range = |at: usize| usize::from(stored.u8(at))..=usize::from(stored.u8(at + 1));
    let point = |index: usize| {
        (usize::from(stored.u16(7 + 3 * index)), f32::from(stored.u8(6 + 3 * index).min(64)) / 64.0)
    };
    let count = if flag(0) { stored.u8(1).min(25) } else { 0 };
    let points = (0..count.into()).map(point).collect();
    checked_envelope(points, flag(2).then(|| range(4)), flag(1).then(|| range(2)))
}

/// The vibrato and its delay. xmrs has each format's bytes on a scale of its own.
fn vibrato(stored: x::Vibrato, is_it: bool) -> (Vibrato, usize) {
    let real = |q8_8: i16| f32::from(q8_8) / 256.0;
    let depth = real(stored.depth.as_q8_8_i16());
    let (speed, sweep) = (real(stored.speed.raw()), real(stored.sweep.raw()));
    let (rate, ticks_to_grow) = if is_it {
        // Its `sweep` is the speed divided by the 256ths of a depth step that are added in a tick.
        (speed / 4.0, 256.0 * depth * sweep / speed)
    } else {
        (speed, 255.0 * sweep)
    };
    if rate == 0.0 || (is_it && sweep == 0.0) {
        return (Vibrato::default(), 0);
    }
    (Vibrato { depth, rate }, (ticks_to_grow / 2.0) as usize)
}

fn endings(check: &x::DuplicateCheckType) -> (Ending, Option<(Duplicate, Ending)>) {
    let ending = |action: x::NewNoteAction| match action {
        x::NewNoteAction::NoteCut => Ending::Cut,
        x::NewNoteAction::Continue => Ending::Continue,
        x::NewNoteAction::NoteOff => Ending::Release,
        x::NewNoteAction::NoteFadeOut => Ending::Fade,
    };
    let (duplicate, action) = match check {
        x::DuplicateCheckType::Off(action) => return (ending(*action), None),
        x::DuplicateCheckType::Note(action) => (Duplicate::Note, action),
        x::DuplicateCheckType::Sample(action) => (Duplicate::Sample, action),
        x::DuplicateCheckType::Instrument(action) => (Duplicate::Instrument, action),
    };
    let (on_new_note, on_duplicate) = match *action {
        x::DuplicateCheckAction::NoteCut(action) => (action, Ending::Cut),
        x::DuplicateCheckAction::NoteOff(action) => (action, Ending::Release),
        x::DuplicateCheckAction::NoteFadeOut(action) => (action, Ending::Fade),
    };
    (ending(on_new_note), Some((duplicate, on_duplicate)))
}
