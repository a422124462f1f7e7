//! A module's samples as GAX stores them: 8 bits, and no faster than they are mixed.

use crate::error::Result;
use crate::gax::write::MAX_SAMPLE_LEN;
use crate::gax::{Pitch, Wave};
use crate::import::module::{Module, Sample};
use crate::import::play::Note;
use crate::project::recording::{self, Loop, MIDDLE_C, Tuning};

/// Resampling costs a little of the treble, so a sample that is barely too fast is left alone.
const FASTEST_KEPT: f64 = 1.25;
/// Longer than the driver's largest step.
const SILENT_LOOP_LEN: usize = 128;

/// How a song plays a sample.
#[derive(Debug, Clone, Default)]
pub(super) struct Usage {
    /// The highest volume of its notes, which a row's full level stands for. 0 if it has none.
    pub(super) full_volume: f32,
    /// The level of an envelope, up to 255, that gives that volume.
    pub(super) full_level: f32,
    /// The note at which it plays at its own rate: C-4, unless the song plays it too low for that.
    pub(super) root: Pitch,
    /// By how much it is amplified before it is cut to 8 bits.
    boost: f32,
    /// Pitches, as [`Sample::rate_at`] takes them. The mean goes by energy.
    mean_pitch: f32,
    highest_pitch: f32,
}

/// One for each of the module's samples.
pub(super) fn usages(module: &Module, notes: &[Note]) -> Vec<Usage> {
    let mut usages = Vec::new();
    for (index, sample) in module.samples.iter().enumerate() {
        let own = notes.iter().filter(|note| note.sample == index);
        let moments = own.flat_map(|note| &note.moments);
        let energy: f32 = moments.clone().map(|it| it.energy()).sum();
        let weighted: f32 = moments.clone().map(|it| it.energy() * it.pitch).sum();
        let lowest = moments.clone().map(|it| it.pitch).fold(0.0, f32::min);
        let octaves_up = ((-lowest - 48.0) / 12.0).ceil().clamp(0.0, 2.0) as i32;
        let peak = sample.frames.iter().map(|value| value.abs()).fold(0.0, f32::max);
        usages.push(Usage {
            full_volume: moments.clone().map(|it| it.volume).fold(0.0, f32::max),
            full_level: 0.0,
            root: Pitch(MIDDLE_C.pitch().0 + 12 * octaves_up * Pitch::SEMITONE),
            boost: if sample.is_8_bit || peak == 0.0 { 1.0 } else { 127.0 / 128.0 / peak },
            mean_pitch: if energy > 0.0 { weighted / energy } else { 0.0 },
            highest_pitch: moments.map(|it| it.pitch + f32::from(it.arpeggio)).fold(0.0, f32::max),
        });
    }
    let loudness = |usage: &Usage| usage.full_volume / usage.boost;
    let loudest = usages.iter().map(loudness).fold(f32::MIN_POSITIVE, f32::max);
    for usage in &mut usages {
        usage.full_level = (255.0 * loudness(usage) / loudest).round().max(1.0);
    }
    usages
}

/// The share of a sample's frames that is worth keeping at `mix_rate`. The driver does not filter,
/// so the rest would only alias.
pub(super) fn worthwhile_scale(sample: &Sample, usage: &Usage, mix_rate: u32) -> f64 {
    let too_fast = sample.rate_at(usage.mean_pitch) / f64::from(mix_rate);
    let is_cycle = sample.looped.is_some() && played_len(sample) <= recording::MAX_CYCLE_FRAMES;
    let scale = if too_fast > FASTEST_KEPT && !is_cycle { 1.0 / too_fast } else { 1.0 };
    // Rounding a loop, and the silence at the end, take a little more.
    scale.min(0.98 * MAX_SAMPLE_LEN as f64 / played_len(sample) as f64)
}

/// What follows a loop is never reached.
pub(super) fn played_len(sample: &Sample) -> usize {
    sample.looped.as_ref().map_or(sample.frames.len(), |looped| looped.frames.end)
}

#[derive(Debug)]
pub(super) struct Converted {
    pub(super) pcm: Vec<i8>,
    /// Without the sample's number.
    pub(super) wave: Wave,
    pub(super) tuning: Tuning,
}

/// `has_steps` says that a sequence may go on after the sample has ended.
pub(super) fn convert(
    sample: &Sample,
    usage: &Usage,
    scale: f64,
    mix_rate: u32,
    has_steps: bool,
) -> Result<Converted> {
    let frames =
        sample.frames[..played_len(sample)].iter().map(|value| value * usage.boost).collect();
    let looped = sample.looped.as_ref().map(|it| Loop {
        low: it.frames.start as i32,
        high: it.frames.end as i32,
        ping_pong: it.ping_pong,
    });
    let mut tuning = Tuning::new(sample.rate.round().max(1.0) as u32, MIDDLE_C, looped);
    let mut pcm = recording::convert(frames, scale, looped, &mut tuning)?;
    let tune = tuning.tune(MIDDLE_C) + MIDDLE_C.pitch().0 - usage.root.0;
    let mut wave = Wave { tune: tune as i16, ..Wave::default() };
    if let Some(looped) = looped {
        tuning.set_loop(&mut wave, looped);
        pcm.resize(wave.high as usize, 0);
        // The driver runs out of a forward loop that is shorter than its step.
        let step = sample.rate_at(usage.highest_pitch) * tuning.scale / f64::from(mix_rate);
        let cycle = wave.low as usize..wave.high as usize;
        while !wave.ping_pong
            && f64::from(wave.high - wave.low) < 2.0 * step.min(SILENT_LOOP_LEN as f64)
        {
            pcm.extend_from_within(cycle.clone());
            wave.high = pcm.len() as i32;
        }
    } else if has_steps {
        // A step revives a voice whose sample has ended, and it would play on through the bank.
        wave.low = pcm.len() as i32;
        pcm.resize(pcm.len() + SILENT_LOOP_LEN, 0);
        wave.high = pcm.len() as i32;
    }
    Ok(Converted { pcm, wave, tuning })
}
