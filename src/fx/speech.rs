//! Speech clips as sound, for when the game's own decoder cannot be run.
//!
//! The clip is decoded as the standard says, and played as the one effect of a bank made for it.
//! The driver's decoder leaves out some of the standard's saturation, so the two can differ.

use std::sync::Arc;

use oxideav_gsm::{DecoderState, UnpackedFrame};

use crate::gax::{
    Bank, BankNumber, Envelope, EnvelopePoint, FxBank, Instrument, Layout, Note, Sample,
    SpeechClip, Step, Wave,
};
use crate::image::{Address, Image};

/// The size of a GSM 06.10 frame.
pub(crate) const FRAME_BYTES: usize = 33;
/// The driver plays one GSM frame in each video frame, which makes 9556 Hz.
const FRAME_SAMPLES: usize = 160;
/// 108 seconds: a voice's position reaches no further into a sample.
const MAX_FRAMES: usize = 6500;
/// C-4 plays 8372 Hz, and this many 1/32 semitones more come closest to 9556.
const NOTE: Note = Note(50);
const TUNE: i16 = 73;
/// What GAX 3 reads once a sample has ended.
const SILENT_BLOCK_BYTES: usize = 2048;
const SILENCE: u8 = 0x80;

/// The one effect of a [`stand_in`].
pub(super) const STAND_IN_EFFECT: BankNumber = BankNumber(1);

/// A clip's whole GSM frames that lie inside the image.
pub(crate) fn gsm(bank: &Bank, clip: SpeechClip) -> &[u8] {
    let data = bank.image.tail(clip.address);
    let len = data.len().min(clip.len as usize);
    &data[..len - len % FRAME_BYTES]
}

/// What each video frame plays: a GSM frame, or `None` in a pause.
pub(crate) fn timeline(bank: &Bank, clip: SpeechClip) -> Vec<Option<&[u8]>> {
    let gate = bank.image.tail(clip.address + clip.len);
    let bits = gate.iter().flat_map(|byte| (0..8).rev().map(move |bit| byte >> bit & 1 == 1));
    // Where a file ends inside the gate, the rest of the clip is still worth hearing.
    let bits = bits.chain(std::iter::repeat(true)).take(MAX_FRAMES);
    let mut frames = gsm(bank, clip).chunks(FRAME_BYTES).peekable();
    let mut timeline = Vec::new();
    for is_open in bits {
        if frames.peek().is_none() {
            break;
        }
        timeline.push(if is_open { frames.next() } else { None });
    }
    timeline
}

/// Unsigned 8-bit samples, with the pauses. A frame that is not GSM is silent.
fn decode(bank: &Bank, clip: SpeechClip) -> Vec<u8> {
    let mut decoder = DecoderState::new();
    let mut samples = Vec::new();
    for frame in timeline(bank, clip) {
        match frame.and_then(|frame| UnpackedFrame::from_gsm_byte_frame(frame).ok()) {
            Some(frame) => samples.extend(decoder.decode_frame(&frame).map(to_byte)),
            None => samples.extend([SILENCE; FRAME_SAMPLES]),
        }
    }
    samples
}

fn to_byte(sample: i16) -> u8 {
    (sample.saturating_add(1 << 7) >> 8) as u8 ^ SILENCE
}

/// A bank whose one effect sounds as the clip does.
pub(super) fn stand_in(bank: &Bank, clip: SpeechClip) -> Arc<FxBank> {
    let sound = decode(bank, clip);
    let silent_block = Address::CARTRIDGE;
    let address = silent_block + SILENT_BLOCK_BYTES as u32;
    let sample = Sample { address, len: sound.len() as u32, silent_block };
    let mut bytes = vec![SILENCE; SILENT_BLOCK_BYTES];
    bytes.extend(sound);
    bytes.extend([SILENCE; SILENT_BLOCK_BYTES]);
    let full_level = EnvelopePoint { time: 0, slope: 0, level: u8::MAX };
    let mut effect = Instrument {
        envelope: Envelope { points: vec![full_level], ..Envelope::default() },
        period: 1,
        steps: vec![Step { note: NOTE, fixed: true, wave: 1, ..Step::default() }],
        ..Instrument::default()
    };
    effect.waves[0] = Wave { sample: 1, tune: TUNE, ..Wave::default() };
    let layout = Layout::Gax301;
    let bank = Bank {
        layout,
        instruments: vec![None, Some(effect)],
        samples: vec![None, Some(sample)],
        speech: Vec::new(),
        image: Image::new(silent_block, bytes),
        ..Bank::clone(bank)
    };
    Arc::new(FxBank { address, driver: layout.usual_driver(), bank: Arc::new(bank) })
}
