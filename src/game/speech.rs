//! A game's speech clips.

use super::Game;
use crate::gax::{FRAMES_PER_SECOND, SpeechClip};
use crate::image::Address;

/// The size of a GSM 06.10 frame.
const FRAME_LEN: usize = 33;

/// A speech clip and its data.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Speech<'a> {
    /// The effect bank that holds it.
    pub fx_bank: Address,
    /// Its number, and where it lies.
    pub clip: SpeechClip,
    /// Its whole GSM 06.10 frames, which is all that a `.gsm` file holds.
    pub gsm: &'a [u8],
}

impl Speech<'_> {
    /// The number that a game gives the driver to play it.
    pub fn effect(&self) -> u32 {
        256 + u32::from(self.clip.number)
    }

    /// How many GSM frames there are.
    pub fn frames(&self) -> usize {
        self.gsm.len() / FRAME_LEN
    }

    /// Its length without the pauses that the driver adds, at one GSM frame to a video frame.
    pub fn seconds(&self) -> f64 {
        self.frames() as f64 / FRAMES_PER_SECOND
    }

    /// Whether some of its frames lie outside the image.
    pub fn is_cut_short(&self) -> bool {
        self.frames() < self.clip.len as usize / FRAME_LEN
    }
}

impl Game {
    /// The speech clips of every effect bank.
    pub fn speech(&self) -> Vec<Speech<'_>> {
        let clips =
            self.fx_banks.iter().flat_map(|fx| fx.bank.speech.iter().map(move |&clip| (fx, clip)));
        clips
            .map(|(fx, clip)| {
                let data = fx.bank.image.tail(clip.address);
                let len = data.len().min(clip.len as usize);
                Speech { fx_bank: fx.address, clip, gsm: &data[..len - len % FRAME_LEN] }
            })
            .collect()
    }
}
