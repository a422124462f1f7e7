//! A game's speech clips.

use super::Game;
use crate::fx::Row;
use crate::fx::speech::{self, FRAME_BYTES};
use crate::gax::{FRAMES_PER_SECOND, SpeechClip};
use crate::image::Address;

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
    /// The video frames for which it plays: one for each GSM frame, and the pauses.
    pub video_frames: usize,
}

impl Speech<'_> {
    /// The number that a game gives the driver to play it.
    pub fn effect(&self) -> u32 {
        Row::FIRST_SPEECH + u32::from(self.clip.number)
    }

    /// How many GSM frames there are.
    pub fn frames(&self) -> usize {
        self.gsm.len() / FRAME_BYTES
    }

    /// Its length, with the pauses.
    pub fn seconds(&self) -> f64 {
        self.video_frames as f64 / FRAMES_PER_SECOND
    }

    /// Whether some of its frames lie outside the image.
    pub(crate) fn is_cut_short(&self) -> bool {
        self.frames() < self.clip.len as usize / FRAME_BYTES
    }
}

impl Game {
    /// The speech clips of every effect bank.
    pub fn speech(&self) -> Vec<Speech<'_>> {
        let mut all = Vec::new();
        for fx in &self.fx_banks {
            all.extend(fx.bank.speech.iter().map(|&clip| Speech {
                fx_bank: fx.address,
                clip,
                gsm: speech::gsm(&fx.bank, clip),
                video_frames: speech::timeline(&fx.bank, clip).len(),
            }));
        }
        all
    }
}
