//! One cue being played: a renderer that gives a sample at a time and can be changed on the way.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use super::Snapshot;
use super::feed::Stereo;
use crate::cue::Cue;
use crate::engine::{Call, Flags, row_times};
use crate::error::Result;
use crate::gax::FRAMES_PER_SECOND;
use crate::mixer::StudioOptions;
use crate::render::{MixerKind, Rate, RenderOptions, Renderer};

#[derive(Debug)]
pub(super) struct Deck {
    cue: Cue,
    options: RenderOptions,
    renderer: Renderer,
    /// The frame that `waiting` comes from.
    frame: u64,
    waiting: VecDeque<Stereo>,
    recent: VecDeque<f32>,
    looped: Option<Range<u64>>,
    /// The pass that is played again and again in place of the ending.
    repeated: Option<Range<u64>>,
    finished: bool,
}

impl Deck {
    pub(super) fn new(cue: Cue, options: &RenderOptions, rate: u32) -> Result<Self> {
        let options = RenderOptions { rate: Rate::Hz(rate), ..options.clone() };
        let renderer = Renderer::with_effects(&cue, &options, true)?;
        let (frame, waiting, recent) =
            (renderer.frame(), VecDeque::new(), vec![0.0; Snapshot::SAMPLES].into());
        Ok(Self {
            cue,
            options,
            renderer,
            frame,
            waiting,
            recent,
            looped: None,
            repeated: None,
            finished: false,
        })
    }

    pub(super) fn renderer(&self) -> &Renderer {
        &self.renderer
    }

    pub(super) fn frame(&self) -> u64 {
        self.frame
    }

    pub(super) fn recent(&self) -> impl Iterator<Item = f32> {
        self.recent.iter().copied()
    }

    pub(super) fn is_finished(&self) -> bool {
        self.finished
    }

    /// The next sample, and whether it is the first of a frame or the silence that follows the last.
    pub(super) fn next(&mut self) -> (Stereo, bool) {
        let starts_frame = self.waiting.is_empty() && !self.finished;
        if starts_frame {
            self.render();
        }
        (self.waiting.pop_front().unwrap_or_default(), starts_frame)
    }

    pub(super) fn upcoming(&self) -> Stereo {
        self.waiting.front().copied().unwrap_or_default()
    }

    fn render(&mut self) {
        let played = self.renderer.engine().frames_played();
        let looped = self.looped.as_ref().filter(|it| played >= it.end);
        // An ending that has begun is played out.
        if let Some(again) = looped.or(self.repeated.as_ref().filter(|it| played == it.end)) {
            self.renderer.jump(again.start);
        }
        self.frame = self.renderer.frame().min(self.renderer.total_frames());
        let channels = self.renderer.channels();
        let Some(block) = self.renderer.next_block() else { return self.finished = true };
        self.waiting
            .extend(block.chunks_exact(channels).map(|values| [values[0], values[channels - 1]]));
        self.recent.extend(self.waiting.iter().map(|[left, right]| (left + right) / 2.0));
        self.recent.drain(..self.recent.len() - Snapshot::SAMPLES);
    }

    /// Renders the first frame there at once, so that a paused display shows the new place.
    pub(super) fn seek(&mut self, frame: u64) {
        self.renderer.seek(frame);
        self.waiting.clear();
        self.finished = false;
        self.render();
    }

    pub(super) fn prepare_seeks(&mut self) -> bool {
        self.renderer.prepare_seeks()
    }

    pub(super) fn set_loop(&mut self, frames: Option<Range<u64>>) {
        self.looped = frames.filter(|frames| !frames.is_empty());
    }

    pub(super) fn set_repeating(&mut self, is_repeating: bool) {
        self.repeated = is_repeating.then(|| self.last_steady_pass()).flatten();
    }

    /// The latest is the best to repeat, since the notes that ring into it are the song's own end.
    fn last_steady_pass(&self) -> Option<Range<u64>> {
        let Cue { setup, events, .. } = &self.cue;
        let goes_on = events.is_empty() && !setup.params.flags.contains(Flags::STOP_ON_SONG_END);
        let song = setup.song.as_ref().filter(|_| goes_on)?;
        let steady = self.renderer.steady_frames();
        let rows = row_times(song, setup.params.speed_adjust.unwrap_or(0));
        let (mut start, mut pass) = (None, None);
        for row in rows.take_while(|row| row.frame as f64 <= steady.end) {
            if row.order == usize::from(song.loop_order) && row.row == 0 {
                pass = start.replace(row.frame).map(|start| start..row.frame);
            }
        }
        pass.filter(|pass| pass.start as f64 >= steady.start)
    }

    pub(super) fn set_muted_channels(&mut self, mask: u32) {
        self.options.muted_channels = mask;
        self.renderer.set_muted_channels(mask);
    }

    pub(super) fn set_mixer(&mut self, mixer: MixerKind, studio: StudioOptions) {
        self.reopen(RenderOptions { mixer, studio, ..self.options.clone() });
    }

    pub(super) fn set_rate(&mut self, rate: u32) {
        self.reopen(RenderOptions { rate: Rate::Hz(rate), ..self.options.clone() });
    }

    /// Goes on with other options, unless they are the same or are refused.
    fn reopen(&mut self, options: RenderOptions) {
        if options == self.options {
            return;
        }
        let Ok(mut renderer) = Renderer::with_effects(&self.cue, &options, true) else { return };
        renderer.inherit_checkpoints(&self.renderer);
        let frame = self.renderer.frame();
        (self.options, self.renderer) = (options, renderer);
        self.seek(frame);
    }

    pub(super) fn call(&mut self, call: &Call) {
        match *call {
            Call::SpeedAdjust { frames } if self.cue.events.is_empty() => self.retime(frames),
            _ => _ = self.renderer.call(call),
        }
    }

    /// Says whether the effect got a voice.
    pub(super) fn fire(&mut self, start: &Call, volume: u32) -> bool {
        let voice = self.renderer.call(start).and_then(|voice| u32::try_from(voice).ok());
        if voice.is_some() {
            self.renderer.call(&Call::FxVolume { channel: voice, volume });
        }
        voice.is_some()
    }

    /// A change of speed moves the song's ending and every saved state, so it starts anew at its row.
    fn retime(&mut self, speed_adjust: i8) {
        let Some(song) = self.cue.setup.song.clone() else { return };
        let old_speed = self.cue.setup.params.speed_adjust.unwrap_or(0);
        let moved = |frame: u64| {
            let rows = row_times(&song, old_speed).zip(row_times(&song, speed_adjust));
            let row = rows.take_while(|(old, _)| old.frame <= frame).last();
            row.map_or(0, |(old, new)| {
                new.frame + (frame - old.frame) * u64::from(new.frames) / u64::from(old.frames)
            })
        };
        let mut cue = self.cue.clone();
        cue.setup.params.speed_adjust = Some(speed_adjust);
        let start = moved((self.options.start.as_secs_f64() * FRAMES_PER_SECOND) as u64);
        let options = RenderOptions {
            start: Duration::from_secs_f64(start as f64 / FRAMES_PER_SECOND),
            ..self.options.clone()
        };
        let Ok(renderer) = Renderer::with_effects(&cue, &options, true) else { return };
        let frame = moved(self.renderer.frame());
        self.looped = self.looped.take().map(|frames| moved(frames.start)..moved(frames.end));
        (self.cue, self.options, self.renderer) = (cue, options, renderer);
        self.set_repeating(self.repeated.is_some());
        self.seek(frame);
    }
}
