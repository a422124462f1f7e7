//! How long a rendering is and how it ends, found without a mixer.

use std::ops::Range;
use std::time::Duration;

use super::take::{Cuts, Take};
use super::{Ending, Length, MixerKind, RenderOptions, seam};
use crate::cue::{Cue, Decay, Limits};
use crate::engine::{Flags, Timing, row_times};
use crate::error::{Error, Result};
use crate::gax::{FRAMES_PER_SECOND, Generation, Note, Song};
use crate::mixer::DcBlocker;

const SECOND: u64 = 60;
/// A pass shorter than this is taken for a jingle, whose data loops like any song's.
const JINGLE: u64 = 6 * SECOND;
/// A longer pass is broken data, and is rendered only to a length that the caller gives.
const MAX_PASS: u64 = 2 * 3600 * SECOND;
/// How long the last sounds may ring; an effect can be a whole jingle. Those that would drone on
/// are faded within that time.
const MAX_RING: Limits = Limits { music: 4 * SECOND, effects: 120 * SECOND };
const DRONE_FADE: u64 = 3 * SECOND;
const MAX_REVERB_TAIL: u64 = 4 * SECOND;
/// Frames after the last sound: one for what filters still hold, and a fade to true silence.
const CLOSE: u64 = 3;
/// The furthest that a loop is moved into the next pass to take in what rings over its start.
const MAX_OVERLAP: u64 = 2 * SECOND;

fn frames_in(time: Duration) -> f64 {
    time.as_secs_f64() * FRAMES_PER_SECOND
}

/// How many video frames a [`Renderer`](super::Renderer) would give. It mixes nothing.
pub(crate) fn length_in_frames(cue: &Cue, options: &RenderOptions) -> Result<f64> {
    let plan = Plan::new(cue, options)?;
    Ok(plan.end - plan.start)
}

/// A rendering's landmarks, in video frames from the start of the cue.
#[derive(Debug, Clone)]
pub(super) struct Plan {
    pub(super) start: f64,
    pub(super) fade_in: f64,
    /// Silence follows it. Without a fade it lies at infinity.
    pub(super) fade: Range<f64>,
    pub(super) end: f64,
    pub(super) looped: Option<Range<u64>>,
    /// How many passes of the song come before the ending, unless a length decides.
    pub(super) passes: Option<u32>,
    pub(super) cuts: Cuts,
}

/// What a song that is played out comes to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Close {
    StopAfter(u32),
    FadeAfter(u32),
}

impl Plan {
    pub(super) fn new(cue: &Cue, options: &RenderOptions) -> Result<Self> {
        options.check()?;
        let mut plan = Self {
            start: frames_in(options.start),
            fade_in: frames_in(options.fade_in),
            fade: f64::INFINITY..f64::INFINITY,
            end: 0.0,
            looped: None,
            passes: None,
            cuts: Cuts::default(),
        };
        let take = Take::new(cue, plan.cuts)?;
        let params = &cue.setup.params;
        let timing = Timing::adjusted(take.engine().song(), params.speed_adjust.unwrap_or(0));
        let stops = timing.loop_frame.is_none() || params.flags.contains(Flags::STOP_ON_SONG_END);
        match options.length.or(cue.frames.map(Length::Frames)) {
            Some(Length::Frames(frames)) => {
                plan.end = plan.start + frames as f64;
                plan.fade_out(options.fade.unwrap_or_default());
                if options.ending == Ending::Stop {
                    plan.cuts.last_pass = Some(0);
                }
            }
            Some(Length::Time(time)) => plan.last_for(time, take, options, stops),
            None if timing.frames > MAX_PASS => {
                let hours = MAX_PASS / SECOND / 3600;
                return Err(Error::limit(format!(
                    "one pass is over the limit of {hours} hours; give a length"
                )));
            }
            None if options.ending == Ending::LoopPoints && !stops && cue.events.is_empty() => {
                plan.loop_once(take, &timing, options);
            }
            None => {
                let close = choose_close(take.engine().song(), &timing, options, stops);
                plan.play_out(cue, take, options, close);
            }
        }
        plan.check()?;
        Ok(plan)
    }

    fn check(&self) -> Result<()> {
        if self.end > Cue::MAX_FRAMES as f64 {
            return Err(Error::limit("the result would be over the limit of 24 hours"));
        }
        if self.start > 0.0 && self.start >= self.end {
            let seconds = self.end / FRAMES_PER_SECOND;
            return Err(Error::request(format!(
                "the start is past the end, which comes after {seconds:.1} s"
            )));
        }
        Ok(())
    }

    /// Puts a fade before the end.
    fn fade_out(&mut self, fade: Duration) {
        if !fade.is_zero() {
            self.fade = (self.end - frames_in(fade)).max(0.0)..self.end;
        }
    }

    /// Goes on past the last pass, under a fade.
    fn fade_from(&mut self, frame: u64, options: &RenderOptions) {
        let fade = options.fade.unwrap_or(options.usual_fade);
        self.end = frame as f64 + frames_in(fade);
        if !fade.is_zero() {
            self.fade = frame as f64..self.end;
        }
    }

    fn last_for(&mut self, time: Duration, take: Take, options: &RenderOptions, stops: bool) {
        let end = self.start + frames_in(time);
        if stops || options.ending == Ending::Stop {
            let passes = if stops { 1 } else { passes_before_a_stop(options) };
            self.follow(take, options, Close::StopAfter(passes), end.min(Cue::MAX_FRAMES as f64));
        }
        self.end = end;
        let has_rung_out = self.fade.end <= end;
        if !has_rung_out {
            self.fade_out(options.fade_within(time));
        }
    }

    fn play_out(&mut self, cue: &Cue, take: Take, options: &RenderOptions, close: Close) {
        let (Close::StopAfter(passes) | Close::FadeAfter(passes)) = close;
        self.passes = Some(passes);
        if close == Close::FadeAfter(passes)
            && let Some(frame) = start_of_pass(cue, passes)
        {
            return self.fade_from(frame, options);
        }
        self.follow(take, options, close, Cue::MAX_FRAMES as f64 + 1.0);
    }

    /// Plays up to the ending, or gives up at frame `limit`. Every call of the cue comes first.
    fn follow(&mut self, mut take: Take, options: &RenderOptions, close: Close, limit: f64) {
        self.end = limit;
        while (take.frame() as f64) < limit {
            if take.has_calls_left() {
                take.step();
                continue;
            }
            let frame = take.frame();
            if matches!(close, Close::StopAfter(passes) if take.engine().passes() + 1 >= passes) {
                take.cuts.last_pass.get_or_insert(frame);
            }
            let engine = take.step().engine();
            if engine.music_has_stopped() {
                return self.ring_out(take, options);
            }
            if matches!(close, Close::FadeAfter(passes) if engine.passes() >= passes) {
                return self.fade_from(frame, options);
            }
        }
    }

    fn ring_out(&mut self, mut take: Take, options: &RenderOptions) {
        let stopped = take.frame();
        self.cuts = take.cuts;
        let engine = take.engine_mut();
        // A cartridge's driver has no call that releases notes.
        if options.mixer != MixerKind::Cartridge {
            self.cuts.release = Some(stopped);
            engine.release_notes();
        }
        let (fade, end) = match Decay::of(engine, MAX_RING) {
            Decay::Drones(frames) => {
                let cut = stopped + frames;
                (cut - DRONE_FADE..cut, cut + CLOSE)
            }
            Decay::Ends(frames) => {
                // GAX 3 mutes its reverb along with the last voice.
                let is_muted = options.mixer != MixerKind::Studio
                    && engine.generation() == Generation::Gax3
                    && engine.step().soundings().is_empty();
                let tail = if is_muted { 0 } else { reverb_tail(engine.song()) };
                let quiet = stopped + frames;
                (quiet + 1 + tail / 2..quiet + 2 + tail, quiet + tail + CLOSE)
            }
        };
        self.fade = fade.start as f64..fade.end as f64;
        self.end = end as f64;
    }

    /// Notes and echoes of the song's end ring into the next pass. So the loop is moved later, to
    /// where the second pass has come to sound like the first.
    fn loop_once(&mut self, mut first: Take, timing: &Timing, options: &RenderOptions) {
        let pass = timing.loop_frame.unwrap_or(0)..timing.frames;
        while first.frame() < pass.start {
            first.step();
        }
        let mut second = first.clone();
        while second.frame() < pass.end {
            second.step();
        }
        let next_notes = |take: &mut Take| -> Vec<_> {
            let heard = take.step().soundings().iter().filter(|sounding| sounding.level > 0);
            heard.map(|sounding| (sounding.voice, sounding.instrument, sounding.pitch)).collect()
        };
        let mut differing = 0;
        while differing < MAX_OVERLAP && next_notes(&mut first) != next_notes(&mut second) {
            differing += 1;
        }
        let memory = reverb_tail(first.engine().song()).max(DcBlocker::SETTLING_FRAMES);
        let overlap = (differing + memory).min(MAX_OVERLAP).min((pass.end - pass.start) / 2)
            + seam::FRAMES
            + u64::from(options.mixer == MixerKind::Studio);
        self.looped = Some(pass.start + overlap..pass.end + overlap);
        self.passes = Some(1);
        self.end = (pass.end + overlap) as f64;
    }
}

fn choose_close(song: &Song, timing: &Timing, options: &RenderOptions, stops: bool) -> Close {
    match options.ending {
        _ if stops => Close::StopAfter(1),
        Ending::Auto if timing.frames < JINGLE || !loop_has_notes(song) => Close::StopAfter(1),
        Ending::Stop => Close::StopAfter(passes_before_a_stop(options)),
        Ending::Auto | Ending::Fade | Ending::LoopPoints => Close::FadeAfter(options.loops),
    }
}

/// A cartridge's driver can be told only to stop after its first pass.
fn passes_before_a_stop(options: &RenderOptions) -> u32 {
    if options.mixer == MixerKind::Cartridge { 1 } else { options.loops }
}

/// The frame at which pass number `pass`, counted from 0, begins, or one past the limit. `None` if
/// only playing the cue can tell.
fn start_of_pass(cue: &Cue, pass: u32) -> Option<u64> {
    if !cue.events.is_empty() {
        return None;
    }
    let mut rows = row_times(cue.setup.song.as_ref()?, cue.setup.params.speed_adjust.unwrap_or(0));
    rows.find(|row| row.pass >= pass || row.frame > Cue::MAX_FRAMES).map(|row| row.frame)
}

/// Composers often end a song by looping an empty pattern.
fn loop_has_notes(song: &Song) -> bool {
    let orders = song.channels.iter().flat_map(|orders| orders.iter().skip(song.loop_order.into()));
    orders
        .flat_map(|order| song.pattern(order.pattern))
        .any(|row| row.instrument != 0 || row.note > Note::OFF)
}

fn reverb_tail(song: &Song) -> u64 {
    reverb_decay(song, 60.0).min(MAX_REVERB_TAIL)
}

/// About how many frames the song's reverb takes to fall by `decibels`.
pub(super) fn reverb_decay(song: &Song, decibels: f64) -> u64 {
    if !song.has_reverb() {
        return 0;
    }
    let [first, second, _] = song.reverb.taps;
    let gain =
        f64::from(first.gain) + if second.delay_ms == 0 { 0.0 } else { f64::from(second.gain) };
    let echoes = decibels / (-20.0 * (gain / 16.0).clamp(0.01, 0.99).log10());
    let longest = Duration::from_millis(song.reverb.longest_delay_ms().into());
    (frames_in(longest) * echoes) as u64
}
