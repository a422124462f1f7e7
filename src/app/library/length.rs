//! How long a song will play, in a form that outlasts a change of settings.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::album;
use crate::cue::Cue;
use crate::error::Result;
use crate::game::{Game, Track};
use crate::gax::FRAMES_PER_SECOND;
use crate::render::{self, Length, RenderOptions};

/// A song's length as a function of the user's loops and fade. Tags, a profile or the song itself
/// may fix either, so the function is found by asking the renderer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct PlayLength {
    /// In frames, when the user asks for one loop and no fade.
    least: u64,
    each_further_loop: u64,
    takes_fade: bool,
}

impl PlayLength {
    pub(super) fn of(game: &Game, track: &Track) -> Result<Self> {
        let least = frames_with(game, track, 1, Duration::ZERO)?;
        let twice = frames_with(game, track, 2, Duration::ZERO)?;
        let faded = frames_with(game, track, 1, Duration::from_secs(1))?;
        Ok(Self {
            least,
            each_further_loop: twice.saturating_sub(least),
            takes_fade: faded > least,
        })
    }

    pub(super) fn fixed(frames: u64) -> Self {
        Self { least: frames, each_further_loop: 0, takes_fade: false }
    }

    pub(super) fn frames(self, options: &RenderOptions) -> u64 {
        match options.length {
            Some(Length::Frames(frames)) => frames,
            Some(Length::Time(time)) => frames_in(time),
            None => {
                let further_loops = u64::from(options.loops.saturating_sub(1));
                let fade = options.fade.unwrap_or(options.usual_fade);
                let fade = if self.takes_fade { frames_in(fade) } else { 0 };
                // A damaged database may hold any numbers.
                let loops = further_loops.saturating_mul(self.each_further_loop);
                self.least.saturating_add(loops).saturating_add(fade).min(Cue::MAX_FRAMES)
            }
        }
    }
}

fn frames_in(time: Duration) -> u64 {
    (time.as_secs_f64() * FRAMES_PER_SECOND).ceil() as u64
}

fn frames_with(game: &Game, track: &Track, loops: u32, fade: Duration) -> Result<u64> {
    let options = RenderOptions { loops, usual_fade: fade, ..RenderOptions::default() };
    let recording = album::recording(game, track, &options);
    Ok(render::length_in_frames(&recording.cue, &recording.options)?.ceil() as u64)
}
