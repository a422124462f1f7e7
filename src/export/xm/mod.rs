//! FastTracker 2 modules. Rows stay rows and a tick is a frame; sequences are baked into samples.

mod cell;
mod follower;
mod instrument;
mod patterns;
mod releases;
mod small;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::patch::{Budget, C4, CUT_SHORT, MAX_BAKED_FRAMES, Patch, Sampler, Timbre, timbres};
use super::transcript::{Transcript, Usage};
use super::{Exported, Piece, Soundtrack, ascii_field};
use crate::error::Result;
use crate::losses::Losses;
use follower::Slot;
use instrument::{MAX_SAMPLES, MAX_VIBRATO_DEPTH, NOTES, XmEnvelope, XmInstrument};
use patterns::{Score, TEMPO};
use small::Sketch;

/// FastTracker 2's limit.
const MAX_INSTRUMENTS: usize = 128;
/// In frames. It leaves room for a lead-in and a loop.
const SHORTEST_BAKE: usize = 8;

/// One pass of a song as an XM module, with the default [`XmOptions`].
///
/// # Errors
/// As [`XmOptions::export`].
pub fn xm<S: Soundtrack>(soundtrack: &S, song: &S::Song) -> Result<Exported> {
    XmOptions::default().export(&soundtrack.piece(song))
}

/// How to write an XM module.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub struct XmOptions {
    /// Keep the game's own 8-bit samples, and write sequences into the patterns. Otherwise they are
    /// baked at each key, which is truer and many times larger.
    pub small: bool,
}

impl XmOptions {
    /// One pass of a song, which goes back to the song's loop order.
    ///
    /// # Errors
    /// If the song is longer than 30 minutes or needs more than 256 orders, if its samples come to
    /// more than 512 MiB, or if the driver would refuse its parameters.
    pub fn export(self, piece: &Piece) -> Result<Exported> {
        self.build(piece).map_err(|error| error.in_file(&piece.origin.location))
    }

    fn build(self, piece: &Piece) -> Result<Exported> {
        let mut transcript = Transcript::of(piece)?;
        let mut losses = transcript.losses(piece);
        piece.origin.state_trimming(&mut losses);
        if transcript.loop_row.is_none() {
            losses.state("XM cannot stop, so a player that repeats will start the song again");
        }
        let sampler = Sampler::for_piece(piece);
        let timbres = timbres(sampler);
        let mut instruments = Vec::new();
        let mut slots = BTreeMap::new();
        let mut sketches = BTreeMap::new();
        let mut budget = Budget::default();
        for (number, mut usage) in most_used(&transcript, &mut losses) {
            let timbre = &timbres[&number];
            if timbre.drum.is_some() {
                usage.keys = BTreeMap::from([(C4, 1)]);
            }
            let sketch =
                if self.small { Sketch::of(sampler, timbre, &usage, &mut losses) } else { None };
            let patches = match &sketch {
                Some(sketch) => vec![sketch.patch.clone()],
                None => self.recordings(sampler, timbre, &usage, &mut losses),
            };
            for patch in &patches {
                budget.spend(patch.bytes())?;
            }
            let instrument = self.instrument(timbre, &usage, patches, &mut losses);
            let slot = Slot {
                number: instruments.len() as u8 + 1,
                shift: instrument.shift,
                is_pitched: timbre.drum.is_none(),
                arpeggio: sketch.as_ref().and_then(|sketch| sketch.arpeggio),
            };
            slots.insert(number, slot);
            instruments.push(instrument);
            if let Some(sketch) = sketch {
                sketches.insert(number, sketch);
            }
        }
        releases::keep_final(&mut transcript, &timbres);
        small::write_out_sequences(&mut transcript, &sketches);
        let score = Score::new(&transcript, &slots, &mut losses)
            .map_err(|error| error.during(format_args!("song {}", piece.number)))?;
        let bytes = file(&piece.title, &transcript, &score, &instruments);
        Ok(Exported { bytes, losses: losses.into_list() })
    }

    /// An instrument's samples, baked where a sampler could not play it otherwise.
    fn recordings(
        self,
        sampler: Sampler<'_>,
        timbre: &Timbre,
        usage: &Usage,
        losses: &mut Losses,
    ) -> Vec<Patch> {
        let mut recorded = timbre.bare.clone();
        // XM's pattern vibrato would rest on each row's first tick and give way to other effects.
        if timbre.whole.vibrato_depth > MAX_VIBRATO_DEPTH && !self.small {
            recorded.vibrato_depth = timbre.whole.vibrato_depth;
        }
        let patches = match timbre.drum {
            Some(_) if self.small => vec![sampler.patch(
                &recorded,
                C4,
                usage.longest_frames.clamp(SHORTEST_BAKE, MAX_BAKED_FRAMES),
            )],
            Some(_) => vec![sampler.patch(&recorded, C4, usage.frames_to_bake())],
            None => sampler.patches(&recorded, usage, MAX_SAMPLES),
        };
        if patches.iter().any(|patch| patch.is_baked) && timbre.drum.is_none() {
            losses.count(
                "sequences, sweeps and deep vibratos are baked into samples, and speed up when a \
                 note is bent",
            );
        }
        if patches.iter().any(|patch| patch.is_cut_short) {
            losses.state(CUT_SHORT);
        }
        patches
    }

    fn instrument<'a>(
        self,
        timbre: &'a Timbre,
        usage: &Usage,
        patches: Vec<Patch>,
        losses: &mut Losses,
    ) -> XmInstrument<'a> {
        timbre.note_losses(losses);
        let envelope = XmEnvelope::new(&timbre.whole.envelope);
        if envelope.is_simplified {
            losses.count("envelopes are simplified to XM's 12 points");
        }
        let vibrato_depth = match timbre.whole.vibrato_depth {
            shallow @ ..=MAX_VIBRATO_DEPTH => shallow,
            _ if self.small => {
                losses.count("deep vibratos are kept to a quarter of a semitone");
                MAX_VIBRATO_DEPTH
            }
            _baked => 0,
        };
        XmInstrument {
            name: &timbre.name,
            source: &timbre.whole,
            patches,
            is_8_bit: self.small,
            shift: shift(usage),
            envelope,
            vibrato_depth,
        }
    }
}

fn file(
    title: &str,
    transcript: &Transcript,
    score: &Score,
    instruments: &[XmInstrument<'_>],
) -> Vec<u8> {
    let mut bytes = header(title, score, instruments.len());
    for pattern in &score.patterns {
        write_pattern(pattern, &mut bytes);
    }
    let gains = instruments.iter().flat_map(|it| &it.patches).map(|patch| patch.gain);
    let loudest = gains.fold(f32::EPSILON, f32::max);
    for instrument in instruments {
        instrument.write(1.0 / loudest, &mut bytes);
    }
    write_channel_names(transcript.channels.len(), score.channels, &mut bytes);
    write_mix_level(transcript.gain * loudest, &mut bytes);
    bytes
}

/// The instruments that the song plays, in order of number, as far as there is room for them.
fn most_used(transcript: &Transcript, losses: &mut Losses) -> BTreeMap<u8, Usage> {
    let mut usage = BTreeMap::new();
    transcript.add_usage(&mut usage, |_| false);
    let mut usage = Vec::from_iter(usage);
    usage.sort_by_key(|(_, usage)| Reverse(usage.keys.values().sum::<usize>()));
    for _ in usage.drain(usage.len().min(MAX_INSTRUMENTS)..) {
        losses.count("the least used instruments are left out, since XM has room for 128");
    }
    usage.into_iter().collect()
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
    for cell in rows.iter().flatten() {
        cell.pack(&mut packed);
    }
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
