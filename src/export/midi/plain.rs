//! Notes as one would write them down: a key, a velocity and a length, without controllers.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use super::channels::DRUMS;
use super::note::MidiNote;
use crate::export::patch::{Drum, Timbre};
use crate::export::soundfont::{MIDI_KEY_OF_C0, Program};
use crate::export::transcript::{Moment, Transcript, key_of};
use crate::losses::Losses;

/// A key from when it is pressed until it is let go or falls silent.
struct Held<'a> {
    instrument: u8,
    key: i32,
    frames: Range<usize>,
    /// All of its channel's.
    moments: &'a [Moment],
}

impl Held<'_> {
    fn during(&self) -> &[Moment] {
        &self.moments[self.frames.clone()]
    }
}

/// Each instrument's name, and its notes in order of their start.
pub(super) fn parts(
    transcript: &Transcript,
    timbres: &BTreeMap<u8, Timbre>,
    losses: &mut Losses,
) -> Vec<(String, Vec<MidiNote>)> {
    let mut by_instrument = BTreeMap::<u8, Vec<Held<'_>>>::new();
    for moments in &transcript.channels {
        for held in held_keys(moments, timbres) {
            by_instrument.entry(held.instrument).or_default().push(held);
        }
    }
    let mut parts = Vec::new();
    for (instrument, keys) in by_instrument {
        let timbre = &timbres[&instrument];
        timbre.note_losses(losses);
        let drum = timbre.drum.or_else(|| as_drum(timbre, &keys, losses));
        let mut notes = Vec::new();
        for held in keys {
            note_losses(held.during(), timbre, losses);
            notes.push(note(held, timbre, drum, transcript.gain));
        }
        let name = match drum {
            Some(drum) => format!("{instrument:03} {}", drum.name),
            None => timbre.name.clone(),
        };
        parts.push((name, one_to_a_key(notes, losses)));
    }
    parts
}

/// An instrument that follows the pattern's note is a drum if it sounds like one and plays no tune.
fn as_drum(timbre: &Timbre, notes: &[Held<'_>], losses: &mut Losses) -> Option<Drum> {
    let percussion = timbre.percussion?;
    let keys: BTreeSet<i32> = notes.iter().map(|held| held.key).collect();
    if keys.len() > percussion.most_keys {
        return None;
    }
    if keys.len() > 1 {
        losses.count("a drum that is played on several keys keeps its usual one");
    }
    Some(percussion.drum)
}

/// A legato note, the goal of a glide and the key on which a slide comes to rest are new notes.
fn held_keys<'a>(moments: &'a [Moment], timbres: &BTreeMap<u8, Timbre>) -> Vec<Held<'a>> {
    let mut keys: Vec<Held<'_>> = Vec::new();
    for (frame, moment) in moments.iter().enumerate() {
        let controls = &moment.controls;
        let Some(timbre) = timbres.get(&controls.instrument) else { continue };
        let before = &moments[frame.saturating_sub(1)];
        let new_key = match controls.glide {
            _ if timbre.drum.is_some() || controls.released => None,
            Some((target, _)) => Some(key_of(target)),
            None if controls.slide == 0 => Some(key_of(controls.pitch)),
            None if moment.is_legato_after(before) => Some(key_of(moment.struck_pitch())),
            None => None,
        };
        let last_key = keys.last().map(|last| last.key);
        let starts = if controls.triggered {
            Some(new_key.unwrap_or(key_of(moment.struck_pitch())))
        } else if new_key != last_key || before.controls.released {
            new_key
        } else {
            None
        };
        if let Some(key) = starts {
            keys.push(Held { instrument: controls.instrument, key, frames: frame..frame, moments });
        }
        let is_down = !controls.released || timbre.drum.is_some();
        if let Some(held) = keys.last_mut()
            && is_down
            && moment.is_heard()
        {
            held.frames.end = frame + 1;
        }
    }
    keys.retain(|held| !held.frames.is_empty());
    keys
}

fn note_losses(during: &[Moment], timbre: &Timbre, losses: &mut Losses) {
    let first = during[0].controls;
    let bends = |moment: &Moment| moment.controls.slide != 0 || moment.controls.glide.is_some();
    if timbre.drum.is_none() && during.iter().any(bends) {
        losses.count("slides and glides become steps from one note to the next");
    }
    if during.iter().any(|moment| moment.controls.row_level != first.row_level) {
        losses.count("changes of level during a note are left out");
    }
}

fn note(held: Held<'_>, timbre: &Timbre, drum: Option<Drum>, song_gain: f32) -> MidiNote {
    let fraction = |level: Option<u8>| f32::from(level.unwrap_or(0)) / 255.0;
    let row_level = fraction(held.during().iter().map(|moment| moment.controls.row_level).max());
    let envelope_peak =
        fraction(timbre.whole.envelope.points.iter().map(|point| point.level).max());
    let (channel, key, gain) = match drum {
        Some(drum) => (DRUMS, drum.key, drum.gain),
        None => (0, (held.key + MIDI_KEY_OF_C0).clamp(0, 127) as u8, timbre.peak * envelope_peak),
    };
    MidiNote {
        instrument: held.instrument,
        program: Program::of(held.instrument).for_keyboard(),
        channel,
        key,
        frames: held.frames,
        bends: Vec::new(),
        gains: vec![song_gain * row_level * gain],
    }
}

/// Several of the song's channels may play one instrument on one key, which MIDI cannot tell apart.
/// A later note then ends the one before, and notes that start together become one.
fn one_to_a_key(mut notes: Vec<MidiNote>, losses: &mut Losses) -> Vec<MidiNote> {
    notes.sort_by_key(|note| note.frames.start);
    let mut kept: Vec<MidiNote> = Vec::new();
    let mut latest_on_key = HashMap::<u8, usize>::new();
    for note in notes {
        if let Some(&index) = latest_on_key.get(&note.key)
            && kept[index].frames.end > note.frames.start
        {
            losses.count("a note ends early where another channel plays the same key");
            let earlier = &mut kept[index];
            if earlier.frames.start == note.frames.start {
                earlier.frames.end = earlier.frames.end.max(note.frames.end);
                earlier.gains = vec![earlier.peak() + note.peak()];
                continue;
            }
            earlier.frames.end = note.frames.start;
        }
        latest_on_key.insert(note.key, kept.len());
        kept.push(note);
    }
    kept
}
