//! FastTracker 2 modules. Rows stay rows and a tick is a frame; sequences are baked into samples.

mod cell;
mod follower;
mod instrument;
mod patterns;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::losses::Losses;
use super::patch::{Budget, C4, CUT_SHORT, Sampler, Timbre, timbres};
use super::performance::{Performance, Usage};
use super::{Exported, ascii_field};
use crate::error::Result;
use crate::game::{Game, Track};
use crate::gax::Instrument;
use follower::Slot;
use instrument::{MAX_SAMPLES, MAX_VIBRATO_DEPTH, NOTES, XmEnvelope, XmInstrument};
use patterns::{Score, TEMPO};

/// FastTracker 2's limit.
const MAX_INSTRUMENTS: usize = 128;

/// One pass of a song as an XM module, which goes back to the song's loop order.
///
/// # Errors
/// If the song is longer than 30 minutes or needs more than 256 orders, if its samples come to more
/// than 512 MiB, or if the driver would refuse its parameters.
pub fn xm(game: &Game, track: &Track) -> Result<Exported> {
    build(game, track).map_err(|error| error.in_file(game.location()))
}

fn build(game: &Game, track: &Track) -> Result<Exported> {
    let performance = Performance::of(track)?;
    let mut losses = performance.losses(track);
    losses.of_trimming(game);
    if performance.loop_row.is_none() {
        losses.state("XM cannot stop, so a player that repeats will start the song again");
    }
    let sampler = Sampler::for_track(track);
    let timbres = timbres(sampler);
    let (mut instruments, mut slots, mut budget) = (Vec::new(), BTreeMap::new(), Budget::default());
    for (number, usage) in most_used(&performance, &mut losses) {
        let timbre = &timbres[&number];
        let instrument = instrument(sampler, timbre, &usage, &mut losses);
        instrument.patches.iter().try_for_each(|patch| budget.spend(patch.bytes()))?;
        let slot = Slot {
            number: instruments.len() as u8 + 1,
            shift: instrument.shift,
            is_pitched: timbre.drum.is_none(),
        };
        slots.insert(number, slot);
        instruments.push(instrument);
    }
    let score = Score::new(&performance, &slots, &mut losses)
        .map_err(|error| error.during(format_args!("song {}", track.number)))?;

    let mut bytes = header(&track.title, &score, instruments.len());
    score.patterns.iter().for_each(|pattern| write_pattern(pattern, &mut bytes));
    let gains = instruments.iter().flat_map(|it| &it.patches).map(|patch| patch.gain);
    let loudest = gains.fold(f32::EPSILON, f32::max);
    instruments.iter().for_each(|instrument| instrument.write(1.0 / loudest, &mut bytes));
    write_channel_names(performance.channels.len(), score.channels, &mut bytes);
    write_mix_level(performance.gain * loudest, &mut bytes);
    Ok(Exported { bytes, losses: losses.into_list() })
}

/// The instruments that the song plays, in order of number, as far as there is room for them.
fn most_used(performance: &Performance, losses: &mut Losses) -> BTreeMap<u8, Usage> {
    let mut usage = BTreeMap::new();
    performance.add_usage(&mut usage, |_| false);
    let mut usage = Vec::from_iter(usage);
    usage.sort_by_key(|(_, usage)| Reverse(usage.keys.values().sum::<usize>()));
    for _ in usage.drain(usage.len().min(MAX_INSTRUMENTS)..) {
        losses.count("the least used instruments are left out, since XM has room for 128");
    }
    usage.into_iter().collect()
}

fn instrument<'a>(
    sampler: Sampler<'_>,
    timbre: &'a Timbre,
    usage: &Usage,
    losses: &mut Losses,
) -> XmInstrument<'a> {
    let drum = Usage { keys: BTreeMap::from([(C4, 1)]), ..*usage };
    let usage = if timbre.drum.is_some() { &drum } else { usage };
    // XM's pattern vibrato would rest on each row's first tick and give way to other effects.
    let deep_vibrato = Some(timbre.whole.vibrato_depth).filter(|&depth| depth > MAX_VIBRATO_DEPTH);
    let recorded = Instrument { vibrato_depth: deep_vibrato.unwrap_or(0), ..timbre.bare.clone() };
    let patches = match timbre.drum {
        Some(_) => vec![sampler.patch(&recorded, C4, usage.frames_to_bake())],
        None => sampler.patches(&recorded, usage, MAX_SAMPLES),
    };
    timbre.note_losses(losses);
    if patches.iter().any(|patch| patch.is_baked) && timbre.drum.is_none() {
        losses
            .count("sequences, sweeps and deep vibratos are baked into samples, and speed up when a note is bent");
    }
    if patches.iter().any(|patch| patch.is_cut_short) {
        losses.state(CUT_SHORT);
    }
    let envelope = XmEnvelope::new(&timbre.whole.envelope);
    if envelope.is_simplified {
        losses.count("envelopes are simplified to XM's 12 points");
    }
    XmInstrument {
        name: &timbre.name,
        source: &timbre.whole,
        patches,
        shift: shift(usage),
        envelope,
    }
}

/// The fewest whole octaves that bring the most notes into range.
fn shift(usage: &Usage) -> i32 {
    let outside = |shift: &i32| -> usize {
        let keys = usage.keys.iter().filter(|(key, _)| !(0..NOTES).contains(&(*key + shift)));
        keys.map(|(_, notes)| notes).sum()
    };
    [0, -12, 12, -24, 24, -36, 36].into_iter().min_by_key(outside).unwrap_or(0)
}

fn header(title: &str, score: &Score, instruments: usize) -> Vec<u8> {
    const VERSION: u16 = 0x0104;
    const LEN: u32 = 276;
    const LINEAR_PITCH: usize = 1;
    let mut bytes = b"Extended Module: ".to_vec();
    bytes.extend(ascii_field::<20>(title));
    bytes.push(0x1A);
    bytes.extend(ascii_field::<20>(&format!("{:20}", "gaxdeck")));
    bytes.extend(VERSION.to_le_bytes());
    let end = bytes.len() + LEN as usize;
    bytes.extend(LEN.to_le_bytes());
    let sizes = [score.orders.len(), score.restart, score.channels, score.patterns.len()];
    let rest = [instruments, LINEAR_PITCH, score.first_speed, TEMPO.into()];
    bytes.extend(sizes.into_iter().chain(rest).flat_map(|field| (field as u16).to_le_bytes()));
    bytes.extend(&score.orders);
    bytes.resize(end, 0);
    bytes
}

fn write_pattern(rows: &[Vec<cell::Cell>], out: &mut Vec<u8>) {
    const HEADER_LEN: u32 = 9;
    let mut packed = Vec::new();
    rows.iter().flatten().for_each(|cell| cell.pack(&mut packed));
    out.extend(HEADER_LEN.to_le_bytes());
    out.push(0);
    out.extend([rows.len(), packed.len()].into_iter().flat_map(|size| (size as u16).to_le_bytes()));
    out.extend(packed);
}

/// OpenMPT's extension, which other readers never reach.
fn write_channel_names(playing: usize, all: usize, out: &mut Vec<u8>) {
    out.extend(b"CNAM");
    out.extend((20 * all as u32).to_le_bytes());
    for number in 1..=all {
        let name = if number > playing { "Speed".into() } else { format!("Channel {number}") };
        out.extend(ascii_field::<20>(&name));
    }
}

/// OpenMPT's sample volume, which gives the song its true loudness there. Other players have a
/// fixed headroom, so the samples themselves are as loud as they can be.
fn write_mix_level(gain: f32, out: &mut Vec<u8>) {
    /// The value at which libopenmpt plays a full sample at nearly full scale.
    const UNITY: f32 = 240.0;
    const MOST: u32 = 2000;
    out.extend(b"STPM.APS");
    out.extend(4_u16.to_le_bytes());
    out.extend(((UNITY * gain).round() as u32).clamp(1, MOST).to_le_bytes());
}
