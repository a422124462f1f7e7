//! Instruments, samples and their two tables, in the order that Shin'en's converter writes them.

use super::{BankDraft, Stored, Writer};
use crate::gax::read::END_OF_TABLE;
use crate::gax::{Bank, Envelope, EnvelopePoint, Generation, Instrument, Layout, Wave};
use crate::image::Address;

const SILENT_BLOCK_LEN: u32 = 2048;
/// How far a voice's position can be from the start of its sample.
const REACH: usize = 1 << 20;
/// A sample's end must be within reach of the silent block before it.
pub(crate) const MAX_SAMPLE_LEN: usize = REACH - SILENT_BLOCK_LEN as usize - 1;
/// Instruments can name 255 samples, but speech clips are numbered on beyond that.
pub(crate) const MAX_SAMPLE_NUMBER: u16 = 2047;
pub(crate) const SPEECH_FRAME_LEN: usize = 33;
const SPEECH_FLAG: u32 = 1 << 31;
const NO_POINT: u8 = 255;

/// What a header says of its bank.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Tables {
    pub(crate) instruments: Address,
    pub(crate) samples: Address,
}

impl Tables {
    pub(crate) fn of(bank: &Bank) -> Self {
        Self { instruments: bank.instrument_table, samples: bank.sample_table }
    }
}

impl BankDraft {
    /// Whether instrument `number` is the same here and in `other`, however their samples are numbered.
    pub(crate) fn sounds_like(&self, other: &Self, number: u8) -> bool {
        self.resolved(number) == other.resolved(number)
    }

    /// An instrument with its samples in place of their numbers.
    fn resolved(&self, number: u8) -> Option<(Instrument, [Option<&[i8]>; 4])> {
        let mut instrument = self.instruments.get(&number)?.clone();
        let samples = instrument.waves.map(|wave| self.pcm(wave.sample));
        for wave in &mut instrument.waves {
            wave.sample = 0;
        }
        Some((instrument, samples))
    }

    pub(crate) fn pcm(&self, sample: u8) -> Option<&[i8]> {
        self.stored.iter().find_map(|piece| match piece {
            Stored::Sample { number, pcm } if *number == u16::from(sample) => Some(&pcm[..]),
            _ => None,
        })
    }

    /// The bytes of sample data.
    pub(crate) fn len(&self) -> usize {
        self.stored.iter().map(Stored::len).sum()
    }

    /// Whether the samples need more than the one silent block that drivers before 3.04 know.
    pub(crate) fn is_over_a_megabyte(&self) -> bool {
        self.len() > MAX_SAMPLE_LEN
    }

    /// The sample number of every wave slot, whether or not there is such a sample.
    pub(crate) fn named_samples(&self) -> impl Iterator<Item = u16> {
        self.instruments.values().flat_map(|it| &it.waves).map(|wave| wave.sample.into())
    }

    pub(crate) fn write(&self, out: &mut Writer) -> Tables {
        let layout = self.driver.layout();
        let blank = instrument(out, None, layout);
        // The driver checks no number, so each that a pattern or a game can name gets an entry.
        let mut records = [blank.0; 256];
        for (&number, it) in &self.instruments {
            records[usize::from(number)] = instrument(out, Some(it), layout).0;
        }
        let instruments = out.words(records);
        Tables { instruments, samples: samples(out, self, layout) }
    }
}

/// The first address after the silent block at `block`.
pub(crate) fn after_silent_block(block: Address) -> Address {
    block + SILENT_BLOCK_LEN
}

fn samples(out: &mut Writer, bank: &BankDraft, layout: Layout) -> Address {
    let is_gax3 = layout.generation() == Generation::Gax3;
    let stored = &bank.stored;
    let numbers = stored.iter().filter_map(Stored::number).chain(bank.named_samples());
    let mut entries = vec![[0, 0]; numbers.max().map_or(0, usize::from) + 1];
    let mut blocks = Vec::new();
    if is_gax3 {
        blocks.push(silent_block(out));
    } else if !matches!(stored.first().and_then(Stored::number), Some(..4)) {
        // Signed sound can look like pointers. A reader finds its start from the first entries.
        out.words([END_OF_TABLE]);
    }
    for piece in stored {
        if layout >= Layout::Gax304 {
            keep_in_reach(out, &mut blocks, piece.len());
        }
        let entry = [out.here().0, sample_data(out, piece, if is_gax3 { 0x80 } else { 0 })];
        if let Some(number) = piece.number() {
            entries[usize::from(number)] = entry;
        }
    }
    if layout >= Layout::Gax304 {
        entries[0] = [out.words(blocks.iter().map(|block| block.0).chain([0])).0, 0];
    } else if let Some(block) = blocks.first() {
        entries[0] = [block.0, 0];
    }
    out.words(entries.into_iter().flatten().chain([END_OF_TABLE]))
}

/// Starts the next megabyte if `len` more bytes would reach it. The driver finds a sample's silent
/// block by counting the megabytes from the first block to the sample's end.
fn keep_in_reach(out: &mut Writer, blocks: &mut Vec<Address>, len: usize) {
    let written = (out.here().0 - blocks[0].0) as usize;
    if written + len < blocks.len() * REACH {
        return;
    }
    // Only a speech clip can be longer than a megabyte, and speech needs no block.
    while blocks.len() * REACH < written {
        blocks.push(blocks[blocks.len() - 1]);
    }
    out.fill(0x80, blocks.len() * REACH - written);
    blocks.push(silent_block(out));
}

fn silent_block(out: &mut Writer) -> Address {
    let start = out.here();
    out.fill(0x80, SILENT_BLOCK_LEN as usize);
    start
}

/// Gives the length word of the piece's entry.
fn sample_data(out: &mut Writer, piece: &Stored, silence: u8) -> u32 {
    match piece {
        Stored::Sample { pcm, .. } | Stored::Filler(pcm) => {
            out.bytes(&pcm.iter().map(|&value| value as u8 ^ silence).collect::<Vec<_>>());
            pcm.len() as u32
        }
        Stored::Speech { frames, gate, .. } => {
            out.bytes(frames);
            out.bytes(gate);
            frames.len() as u32 | SPEECH_FLAG
        }
    }
}

/// Writes an instrument, or the blank one, behind its envelope and steps.
fn instrument(out: &mut Writer, instrument: Option<&Instrument>, layout: Layout) -> Address {
    let mut blank = Instrument::default();
    blank.envelope.points.push(EnvelopePoint::default());
    let it = instrument.unwrap_or(&blank);
    let envelope = envelope(out, &it.envelope);
    let steps = out.here();
    for step in &it.steps {
        out.bytes(&[step.note.0, step.fixed.into(), step.wave, 0]);
        out.bytes(step.commands.map(|command| [command.parameter, command.code]).as_flattened());
    }
    let record = out.here();
    out.bytes(&[instrument.is_none().into()]);
    out.bytes(&it.waves.map(|wave| wave.sample));
    out.bytes(&[0, 0, 0, it.vibrato_delay, it.vibrato_depth, it.vibrato_rate, 0]);
    let sequence = u32::from_le_bytes([it.period, it.steps.len() as u8, 0, 0]);
    if layout <= Layout::Gax30 {
        it.waves.iter().for_each(|wave| old_wave(out, wave));
        // The second envelope is never read.
        out.words([envelope.0, envelope.0, sequence, steps.0]);
    } else {
        out.words([envelope.0, sequence, steps.0]);
        // The converter leaves unused slots out, and the driver then reads whatever follows.
        it.waves.iter().for_each(|wave| new_wave(out, wave));
    }
    record
}

fn envelope(out: &mut Writer, envelope: &Envelope) -> Address {
    let start = out.align();
    out.bytes(&[envelope.points.len() as u8]);
    let marks = [envelope.sustain, envelope.loop_start, envelope.loop_end];
    out.bytes(&marks.map(|mark| mark.unwrap_or(NO_POINT)));
    for point in &envelope.points {
        out.halves([point.time, point.slope as u16, point.level.into(), 0]);
    }
    start
}

fn old_wave(out: &mut Writer, wave: &Wave) {
    out.bytes(&[wave.sweep.into(), wave.ping_pong.into(), 0, 0]);
    out.words([wave.start, wave.low, wave.high, wave.width, wave.stride].map(|value| value as u32));
    out.halves([wave.interval, wave.tune as u16]);
}

fn new_wave(out: &mut Writer, wave: &Wave) {
    out.halves([wave.tune as u16]);
    out.bytes(&[wave.sweep.into(), wave.ping_pong.into()]);
    out.words([wave.start, wave.low, wave.high, wave.width].map(|value| value as u32));
    out.halves([wave.stride as u16, wave.interval]);
}
