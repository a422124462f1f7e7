//! Instruments that keep the game's own samples.
//!
//! Nothing melodic is baked. An instrument is the wave that it plays most, and what its sequence
//! does to pitch and level is written into the patterns.

use std::collections::{BTreeMap, HashMap};

use crate::engine::{HeldFrame, Sounding};
use crate::export::patch::{C4, Patch, Sampler, Timbre};
use crate::export::transcript::{Moment, RowFrames, Transcript, Usage, key_of};
use crate::gax::{Looping, Pitch, Wave};
use crate::losses::Losses;

/// A sequence that changes key more often than in one of this many frames is a chord.
const ARPEGGIO_FRAMES: usize = 5;
/// An attack may change key as fast as an arpeggio, but it is over by then.
const ATTACK_FRAMES: usize = 12;
/// Enough for several rounds of an arpeggio.
const CHORD_FRAMES: usize = 48;
/// `0xy` has a digit for each interval.
const WIDEST_INTERVAL: i32 = 15;

/// An instrument as one of the game's samples and what is done to it.
#[derive(Debug)]
pub(super) struct Sketch {
    pub(super) patch: Patch,
    /// The parameter of `0xy`, if the sequence is a fast arpeggio.
    pub(super) arpeggio: Option<u8>,
    /// For each frame from a note's start, what the sequence adds to the pitch. It may be empty.
    detunes: Vec<i32>,
    /// For each frame, the level that the sequence sets.
    levels: Vec<u8>,
}

impl Sketch {
    /// `None` if the instrument is silent, or a drum that only a recording can do justice.
    pub(super) fn of(
        sampler: Sampler<'_>,
        timbre: &Timbre,
        usage: &Usage,
        losses: &mut Losses,
    ) -> Option<Self> {
        let key = if timbre.drum.is_some() { C4 } else { usage.usual_key() };
        let frames = sampler.probe(&timbre.bare, key);
        let heard = &frames[..usage.longest_frames.clamp(1, frames.len())];
        let main = main_sounding(heard)?;
        let is_main = |sounding: &Sounding| sounding.wave == main.wave;
        let restarts = heard[1..].iter().filter_map(|it| it.sounding).any(|it| it.wave_started);
        let sweeps = main.wave.looping() == Looping::Sweep;
        if timbre.drum.is_some() {
            let bends = heard.iter().filter_map(|it| it.sounding).any(|it| it.pitch != main.pitch);
            if restarts || sweeps || bends {
                return None;
            }
        }
        if restarts {
            losses.count("instruments with several waves keep the one that is heard most");
        }
        if sweeps {
            losses.count("sweeping windows stand still");
        }

        // A step of fixed pitch does not follow the key, and so is no detune.
        let higher = sampler.probe(&timbre.bare, key + 1);
        let detune = |(frame, higher): (&HeldFrame, &HeldFrame)| match frame.sounding {
            Some(it) if is_main(&it) && higher.sounding.is_some_and(|up| up.pitch != it.pitch) => {
                it.pitch.0 - main.pitch.0
            }
            _ => 0,
        };
        let mut detunes: Vec<i32> = frames.iter().zip(&higher).map(detune).collect();
        let mut root = main.pitch;
        let chord = chord(&detunes);
        if let Some((lowest, _)) = chord {
            losses.count("fast arpeggios are `0xy`, with three notes that change at every tick");
            root.0 += lowest * Pitch::SEMITONE;
            detunes.clear();
        }
        let level = |frame: &HeldFrame| if frame.sounding.is_some() { frame.wave_level } else { 0 };
        let mut levels: Vec<u8> = frames.iter().map(level).collect();
        if !restarts && main.wave.looping() == Looping::Once {
            // The sample ends by itself, at a time that depends on the key.
            levels = frames.iter().map(|frame| frame.wave_level).collect();
        }
        let sounding = Sounding { wave: standing(&main), pitch: root, ..main };
        let patch = sampler.plain(&sounding, key, 1.0);
        Some(Self { patch, arpeggio: chord.map(|(_, parameter)| parameter), detunes, levels })
    }
}

/// A frame of the wave that is heard most, at that wave's most usual pitch.
fn main_sounding(frames: &[HeldFrame]) -> Option<Sounding> {
    let mut by_wave = HashMap::<Wave, u32>::new();
    let mut by_pitch = HashMap::<(Wave, i32), u32>::new();
    for frame in frames {
        if let Some(sounding) = frame.sounding {
            *by_wave.entry(sounding.wave).or_default() += u32::from(frame.wave_level);
            *by_pitch.entry((sounding.wave, sounding.pitch.0)).or_default() += 1;
        }
    }
    // Reversed, so that the first of equals wins.
    let soundings = frames.iter().rev().filter_map(|frame| frame.sounding);
    soundings.max_by_key(|it| (by_wave[&it.wave], by_pitch[&(it.wave, it.pitch.0)]))
}

/// The wave, with a sweeping window turned into a loop where it stands.
fn standing(sounding: &Sounding) -> Wave {
    let wave = sounding.wave;
    if wave.looping() != Looping::Sweep {
        return wave;
    }
    let low = sounding.playhead.window;
    Wave {
        sweep: false,
        ping_pong: false,
        start: low,
        low,
        high: low.saturating_add(wave.width),
        ..wave
    }
}

/// If `detunes` are a fast arpeggio: its lowest key, and the two usual intervals above as `0xy`.
fn chord(detunes: &[i32]) -> Option<(i32, u8)> {
    let settled = detunes.iter().skip(ATTACK_FRAMES).take(CHORD_FRAMES);
    let keys: Vec<i32> = settled.map(|&detune| key_of(Pitch(detune))).collect();
    let turns = |rises: bool| {
        keys.windows(2).filter(|it| it[0] != it[1] && (it[0] < it[1]) == rises).count()
    };
    // A slide goes one way only.
    if turns(true).min(turns(false)) == 0
        || (turns(true) + turns(false)) * ARPEGGIO_FRAMES < keys.len()
    {
        return None;
    }
    let lowest = *keys.iter().min()?;
    let mut counts = BTreeMap::<u8, usize>::new();
    for key in keys {
        let mut interval = key - lowest;
        while interval > WIDEST_INTERVAL {
            interval -= 12;
        }
        if interval > 0 {
            *counts.entry(interval as u8).or_default() += 1;
        }
    }
    // An octave adds the least to the harmony.
    let mut intervals: Vec<u8> = counts.keys().copied().collect();
    intervals.sort_by_key(|interval| (*interval == 12, std::cmp::Reverse(counts[interval])));
    let first = *intervals.first()?;
    let second = intervals.get(1).copied().unwrap_or(first);
    Some((lowest, first.min(second) << 4 | first.max(second)))
}

/// Moves what the sequences do into the pitch and level of the patterns.
pub(super) fn write_out_sequences(transcript: &mut Transcript, sketches: &BTreeMap<u8, Sketch>) {
    for moments in &mut transcript.channels {
        // Frames since the note started.
        let mut age = 0;
        for row in &transcript.rows {
            for part in moments[row.frames()].chunk_by_mut(|_, next| !next.controls.triggered) {
                if part[0].controls.triggered {
                    age = 0;
                }
                if let Some(sketch) = sketches.get(&part[0].controls.instrument) {
                    sketch.apply(part, age);
                }
                age += part.len();
            }
        }
    }
}

impl Sketch {
    /// Changes one note's frames within a row, of which the first has this `age`.
    fn apply(&self, moments: &mut [Moment], age: usize) {
        let ages = age..age + moments.len();
        // A row has one note, so it gets the pitch that lasts longest.
        let mut detunes: Vec<i32> = ages.clone().filter_map(|age| at(&self.detunes, age)).collect();
        detunes.sort_unstable();
        let detune = detunes.get(detunes.len() / 2).copied().unwrap_or(0);
        for (moment, age) in moments.iter_mut().zip(ages) {
            let controls = &mut moment.controls;
            controls.pitch.0 += detune;
            if let Some((target, _)) = &mut controls.glide {
                target.0 += detune;
            }
            let level = at(&self.levels, age).unwrap_or(u8::MAX);
            controls.row_level = (u16::from(controls.row_level) * u16::from(level) / 255) as u8;
        }
    }
}

/// The value at `age`, or the last one after the end.
fn at<T: Copy>(values: &[T], age: usize) -> Option<T> {
    values.get(age).or(values.last()).copied()
}
