//! What is being played, as the recipe from which a deck is built for any place in it.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use super::deck::{Deck, Loop};
use crate::cue::Cue;
use crate::engine::{Flags, row_times};
use crate::error::Result;
use crate::gax::{FRAMES_PER_SECOND, Song};
use crate::render::{Rate, RenderOptions, Renderer};

/// A deck to go on in place of the one that is playing.
#[derive(Debug)]
pub(super) struct Successor {
    pub(super) deck: Box<Deck>,
    /// The old deck's frame at which it starts, if it is to keep that deck's place.
    pub(super) from_frame: Option<u64>,
}

#[derive(Debug)]
pub(super) struct Score {
    cue: Cue,
    options: RenderOptions,
    /// Apart from `options`, so that muting never moves the ending.
    muted_channels: u32,
    /// It is never heard. It collects the saved states that make seeks quick.
    guide: Option<Renderer>,
    /// Whether the guide was built for another mixer, whose states this one may not share.
    is_guide_stale: bool,
    looped: Option<Range<u64>>,
    is_repeating: bool,
    /// That of the latest deck.
    progress: Arc<AtomicU64>,
}

impl Score {
    pub(super) fn new(cue: Cue, options: &RenderOptions, rate: u32) -> Self {
        Self {
            cue,
            options: RenderOptions { rate: Rate::Hz(rate), ..options.clone() },
            muted_channels: options.muted_channels,
            guide: None,
            is_guide_stale: false,
            looped: None,
            is_repeating: false,
            progress: Arc::default(),
        }
    }

    pub(super) fn options(&self) -> &RenderOptions {
        &self.options
    }

    pub(super) fn deck_at(&mut self, frame: u64) -> Result<Box<Deck>> {
        let renderer = self.renderer(&self.options)?;
        Ok(self.start(renderer, frame))
    }

    fn renderer(&self, options: &RenderOptions) -> Result<Renderer> {
        let mut renderer = Renderer::live(&self.cue, options)?;
        if let Some(guide) = &self.guide {
            renderer.inherit_checkpoints(guide);
        }
        Ok(renderer)
    }

    fn start(&mut self, mut renderer: Renderer, frame: u64) -> Box<Deck> {
        renderer.set_muted_channels(self.muted_channels);
        if frame > 0 {
            renderer.seek(frame);
        }
        let next_loop = self.loop_in(&renderer);
        let deck = Deck::new(renderer, next_loop);
        self.progress = deck.progress();
        deck
    }

    /// Goes on with other options. If they are refused, nothing changes.
    pub(super) fn change(&mut self, options: RenderOptions) -> Result<Successor> {
        let renderer = self.renderer(&options)?;
        self.is_guide_stale |= options.mixer != self.options.mixer;
        self.options = options;
        let frame = self.progress.load(Ordering::Relaxed);
        Ok(Successor { deck: self.start(renderer, frame), from_frame: Some(frame) })
    }

    /// A change of speed moves the song's ending and every saved state, so it starts anew at its row.
    pub(super) fn retime(&mut self, speed_adjust: i8) -> Option<Successor> {
        let song = self.cue.setup.song.clone()?;
        let old_speed = self.speed_adjust();
        let moved = |frame: u64| frame_at_speed(&song, frame, old_speed, speed_adjust);
        let mut cue = self.cue.clone();
        cue.setup.params.speed_adjust = Some(speed_adjust);
        let start = moved((self.options.start.as_secs_f64() * FRAMES_PER_SECOND) as u64);
        let start = Duration::from_secs_f64(start as f64 / FRAMES_PER_SECOND);
        let options = RenderOptions { start, ..self.options.clone() };
        let renderer = Renderer::live(&cue, &options).ok()?;

        self.cue = cue;
        self.options = options;
        self.guide = None;
        if let Some(frames) = &mut self.looped {
            *frames = moved(frames.start)..moved(frames.end);
        }
        let frame = self.progress.load(Ordering::Relaxed);
        Some(Successor { deck: self.start(renderer, moved(frame)), from_frame: Some(frame) })
    }

    fn speed_adjust(&self) -> i8 {
        self.cue.setup.params.speed_adjust.unwrap_or(0)
    }

    pub(super) fn set_muted_channels(&mut self, mask: u32) {
        self.muted_channels = mask;
    }

    pub(super) fn set_loop(&mut self, frames: Option<Range<u64>>) {
        self.looped = frames.filter(|frames| !frames.is_empty());
    }

    pub(super) fn set_repeating(&mut self, is_repeating: bool) {
        self.is_repeating = is_repeating;
    }

    /// Does a little of the work that makes later seeks quick. Returns whether any is left.
    pub(super) fn prepare_seeks(&mut self) -> bool {
        self.make_guide();
        self.guide.as_mut().is_some_and(Renderer::prepare_seeks)
    }

    fn make_guide(&mut self) {
        if self.guide.is_none() || self.is_guide_stale {
            self.guide = self.renderer(&self.options).ok();
            self.is_guide_stale = false;
        }
    }

    /// The jump that the music is to make next, if any.
    pub(super) fn next_loop(&mut self) -> Option<Box<Loop>> {
        self.make_guide();
        self.loop_in(self.guide.as_ref()?)
    }

    fn loop_in(&self, renderer: &Renderer) -> Option<Box<Loop>> {
        let frames = match &self.looped {
            Some(frames) => frames.clone(),
            None if self.is_repeating => self.last_steady_pass(renderer)?,
            None => return None,
        };
        Some(Box::new(Loop {
            start: renderer.bookmark(frames.start),
            end: frames.end,
            // An ending that has begun is played out.
            pulls_back: self.looped.is_some(),
        }))
    }

    /// The latest is the best to repeat, since the notes that ring into it are the song's own end.
    fn last_steady_pass(&self, renderer: &Renderer) -> Option<Range<u64>> {
        let Cue { setup, events, .. } = &self.cue;
        if !events.is_empty() || setup.params.flags.contains(Flags::STOP_ON_SONG_END) {
            return None;
        }
        let song = setup.song.as_ref()?;
        let steady = renderer.steady_frames();
        let pass_starts: Vec<u64> = row_times(song, self.speed_adjust())
            .take_while(|row| row.frame as f64 <= steady.end)
            .filter(|row| row.order == usize::from(song.loop_order) && row.row == 0)
            .map(|row| row.frame)
            .collect();
        match pass_starts[..] {
            [.., start, end] if start as f64 >= steady.start => Some(start..end),
            _ => None,
        }
    }
}

/// The frame that is as far into the same row at another speed.
fn frame_at_speed(song: &Song, frame: u64, old_speed: i8, new_speed: i8) -> u64 {
    let rows = row_times(song, old_speed).zip(row_times(song, new_speed));
    let Some((old, new)) = rows.take_while(|(old, _)| old.frame <= frame).last() else { return 0 };
    new.frame + (frame - old.frame) * u64::from(new.frames) / u64::from(old.frames)
}
