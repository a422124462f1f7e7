//! A GAX envelope and vibrato as a SoundFont's attack, decay, sustain, release and LFO.

use super::file::{Generator, Generators};
use crate::gax::{Envelope, FRAMES_PER_SECOND, Instrument};
use crate::losses::Losses;

/// A release that sounds like a cut, and does not click.
const CUT_FRAMES: f64 = 1.0;
/// Decay and release times are those of a fall by this much.
const FULL_FALL_DB: f64 = 100.0;
/// GAX fades linearly and a SoundFont in decibels. They sound alike if that is the fall in the same time.
const FADE_DB: f64 = 30.0;
/// The LFO's frequency is in cents above this.
const LFO_BASE_HZ: f64 = 8.176;

fn timecents(frames: f64) -> i16 {
    (1200.0 * (frames / FRAMES_PER_SECOND).log2()).clamp(-12_000.0, 5000.0) as i16
}

/// For a preset whose level and pitch come from a MIDI file.
pub(super) fn driven() -> Generators {
    vec![(Generator::Release, timecents(CUT_FRAMES))]
}

/// For a preset that is played by hand.
pub(super) fn played(instrument: &Instrument, losses: &mut Losses) -> Generators {
    let mut generators = envelope(&instrument.envelope, losses).unwrap_or_else(driven);
    let rate = instrument.vibrato_rate % 64;
    if instrument.vibrato_depth > 0 && rate > 0 {
        let hz = f64::from(rate) / 64.0 * FRAMES_PER_SECOND;
        generators.extend([
            (Generator::VibratoDepth, i16::from(instrument.vibrato_depth) * 100 / 64),
            (Generator::VibratoDelay, timecents(instrument.vibrato_delay.into())),
            (Generator::VibratoRate, (1200.0 * (hz / LFO_BASE_HZ).log2()) as i16),
        ]);
    }
    generators
}

fn envelope(envelope: &Envelope, losses: &mut Losses) -> Option<Generators> {
    let last = envelope.points.last()?;
    let sustain = envelope.time_of(envelope.sustain);
    let repeat = envelope.time_of(envelope.loop_start).zip(envelope.time_of(envelope.loop_end));
    let repeat = repeat.filter(|&(start, end)| start < end && sustain.is_none_or(|it| it >= end));
    if repeat.is_some() {
        losses.count("looping envelopes hold their mean level in the keyboard presets");
    }
    let (from, to) = repeat.unwrap_or_else(|| [sustain.unwrap_or(last.time); 2].into());
    let level = |time| f64::from(envelope.level_at(time));
    let held = (from..=to).map(level).sum::<f64>() / (f64::from(to - from) + 1.0);
    let before_hold = envelope.points.iter().filter(|point| point.time <= to);
    let peak = before_hold.rev().max_by_key(|point| point.level)?;
    let drop_db = (20.0 * (f64::from(peak.level.max(1)) / held).log10()).clamp(0.0, FULL_FALL_DB);
    let decay = f64::from(to - peak.time) * FULL_FALL_DB / drop_db.clamp(1.0, FADE_DB);
    let release = sustain.map_or(0, |_| last.time.saturating_sub(to));
    Some(vec![
        (Generator::Attack, timecents(peak.time.into())),
        (Generator::Decay, timecents(decay)),
        (Generator::Sustain, (10.0 * drop_db) as i16),
        (
            Generator::Release,
            timecents(CUT_FRAMES.max(f64::from(release) * FULL_FALL_DB / FADE_DB)),
        ),
    ])
}
