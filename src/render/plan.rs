//! How long a rendering is and how it ends, found by running the engine without a mixer.

use std::ops::Range;
use std::time::Duration;

use super::take::{Cuts, Take};
use super::{Ending, Length, MixerKind, RenderOptions};
use crate::cue::Cue;
use crate::engine::{Flags, Timing, VoiceId};
use crate::error::{Error, Result};
use crate::gax::{FRAMES_PER_SECOND, Generation, Note, Song};

const SECOND: u64 = 60;
const DEFAULT_FADE: Duration = Duration::from_secs(10);
/// A pass shorter than this is taken for a jingle, whose data loops like any song's.
const JINGLE: u64 = 6 * SECOND;
/// A longer pass is broken data, and is rendered only to a length that the caller gives.
const MAX_PASS: u64 = 2 * 3600 * SECOND;
/// How long the last notes may ring. Those that would drone on are faded within it.
const MAX_MUSIC_RING: u64 = 4 * SECOND;
/// The same for effects, which can be whole jingles.
const MAX_EFFECT_RING: u64 = 120 * SECOND;
const DRONE_FADE: u64 = 3 * SECOND;
/// How long to wait for a silent voice's sequence to start another sound.
const PATIENCE: u64 = 5 * SECOND;
const MAX_REVERB_TAIL: u64 = 4 * SECOND;
/// Frames after the last sound: one for what filters still hold, and a fade to true silence.
const CLOSE: u64 = 3;
/// The furthest that a loop is moved into the next pass to take in what rings over its start.
const MAX_OVERLAP: u64 = 2 * SECOND;

fn frames_in(time: Duration) -> f64 {
    time.as_secs_f64() * FRAMES_PER_SECOND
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
    pub(super) cuts: Cuts,
}

impl Plan {
    pub(super) fn new(cue: &Cue, options: &RenderOptions) -> Result<Self> {
        let start = frames_in(options.start);
        let never = f64::INFINITY..f64::INFINITY;
        let (fade_in, cuts) = (frames_in(options.fade_in), Cuts::default());
        let mut plan = Self { start, fade_in, fade: never, end: 0.0, looped: None, cuts };
        let mut take = Take::new(cue, cuts)?;
        let timing =
            Timing::adjusted(take.engine().song(), cue.setup.params.speed_adjust.unwrap_or(0));
        let stops =
            timing.loop_frame.is_none() || cue.setup.params.flags.contains(Flags::STOP_ON_SONG_END);
        match options.length.or(cue.frames.map(Length::Frames)) {
            Some(Length::Frames(frames)) => {
                plan.end_at(start + frames as f64, options.fade.map(frames_in))?;
                plan.cuts.last_pass = (options.ending == Ending::Stop).then_some(0);
            }
            Some(Length::Time(time)) => {
                let end = start + frames_in(time);
                if stops || options.ending == Ending::Stop {
                    let passes = if stops { 1 } else { options.loops };
                    plan.follow(
                        &mut take,
                        options,
                        (passes, Ending::Stop),
                        end.min(Cue::MAX_FRAMES as f64),
                    );
                }
                let fade = options.fade.unwrap_or(DEFAULT_FADE.min(time / 10));
                let has_rung_out = plan.fade.end <= end;
                plan.end_at(end, Some(frames_in(fade)).filter(|_| !has_rung_out))?;
            }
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
                let ending = choose_ending(take.engine().song(), &timing, options, stops);
                plan.follow(&mut take, options, ending, Cue::MAX_FRAMES as f64 + 1.0);
                plan.end_at(plan.end, None)?;
            }
        }
        if start > 0.0 && start >= plan.end {
            let seconds = plan.end / FRAMES_PER_SECOND;
            return Err(Error::request(format!(
                "the start is past the end, which comes after {seconds:.1} s"
            )));
        }
        Ok(plan)
    }

    fn end_at(&mut self, end: f64, fade: Option<f64>) -> Result<()> {
        if end > Cue::MAX_FRAMES as f64 {
            return Err(Error::limit("the result would be over the limit of 24 hours"));
        }
        self.end = end;
        if let Some(fade) = fade.filter(|&fade| fade > 0.0) {
            self.fade = (end - fade).max(self.start)..end;
        }
        Ok(())
    }

    /// Plays up to the ending, or gives up at frame `limit`. Every call of the cue comes first.
    fn follow(
        &mut self,
        take: &mut Take,
        options: &RenderOptions,
        (passes, ending): (u32, Ending),
        limit: f64,
    ) {
        self.end = limit;
        while (take.frame() as f64) < limit {
            if take.has_calls_left() {
                take.step();
                continue;
            }
            if ending == Ending::Stop && take.engine().passes() + 1 >= passes {
                take.cuts.last_pass = take.cuts.last_pass.or(Some(take.frame()));
            }
            let engine = take.step().engine();
            if engine.music_has_stopped() {
                return self.ring_out(take, options);
            }
            if ending == Ending::Fade && engine.passes() >= passes {
                let start = (take.frame() - 1) as f64;
                self.end = start + frames_in(options.fade.unwrap_or(DEFAULT_FADE));
                self.fade = if self.end > start { start..self.end } else { self.fade.clone() };
                return;
            }
        }
    }

    fn ring_out(&mut self, take: &mut Take, options: &RenderOptions) {
        let stopped = take.frame();
        take.cuts.release = Some(stopped);
        self.cuts = take.cuts;
        let (mut quiet_from, mut drones, mut mixes) = (stopped, false, false);
        while take.frame() < quiet_from + PATIENCE && !drones {
            let rung = take.frame() - stopped;
            let soundings = take.step().soundings();
            let heard = || soundings.iter().filter(|sounding| sounding.level > 0);
            let has_effects = heard().any(|sounding| matches!(sounding.voice, VoiceId::Effect(_)));
            mixes = !soundings.is_empty();
            if heard().next().is_some() {
                quiet_from = stopped + rung + 1;
                drones = rung >= if has_effects { MAX_EFFECT_RING } else { MAX_MUSIC_RING };
            }
        }
        // GAX 3 mutes its reverb along with the last voice.
        let muted = options.mixer == MixerKind::Exact
            && take.engine().generation() == Generation::Gax3
            && !mixes;
        let tail = if muted || drones { 0 } else { reverb_tail(take.engine().song()) };
        let fade = if drones {
            quiet_from - DRONE_FADE..quiet_from
        } else {
            quiet_from + 1 + tail / 2..quiet_from + 2 + tail
        };
        self.fade = fade.start as f64..fade.end as f64;
        self.end = (quiet_from + tail + CLOSE) as f64;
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
        let notes = |take: &mut Take| -> Vec<_> {
            let heard = take.step().soundings().iter().filter(|sounding| sounding.level > 0);
            heard.map(|sounding| (sounding.voice, sounding.instrument, sounding.pitch)).collect()
        };
        let differing =
            (0..MAX_OVERLAP).take_while(|_| notes(&mut first) != notes(&mut second)).count() as u64;
        let settle = super::seam::FRAMES + u64::from(options.mixer == MixerKind::Studio);
        let overlap = (differing + reverb_tail(first.engine().song()))
            .min(MAX_OVERLAP)
            .min((pass.end - pass.start) / 2)
            + settle;
        self.looped = Some(pass.start + overlap..pass.end + overlap);
        self.end = (pass.end + overlap) as f64;
    }
}

/// The number of passes, and whether a stop or a fade follows them.
fn choose_ending(
    song: &Song,
    timing: &Timing,
    options: &RenderOptions,
    stops: bool,
) -> (u32, Ending) {
    match options.ending {
        _ if stops => (1, Ending::Stop),
        Ending::Auto if timing.frames < JINGLE || !loop_has_notes(song) => (1, Ending::Stop),
        Ending::Stop => (options.loops, Ending::Stop),
        Ending::Auto | Ending::Fade | Ending::LoopPoints => (options.loops, Ending::Fade),
    }
}

/// Composers often end a song by looping an empty pattern.
fn loop_has_notes(song: &Song) -> bool {
    let orders = song.channels.iter().flat_map(|orders| orders.iter().skip(song.loop_order.into()));
    orders
        .flat_map(|order| song.pattern(order.pattern))
        .any(|row| row.instrument != 0 || row.note > Note::OFF)
}

/// About how many frames the song's reverb takes to fall by 60 dB.
fn reverb_tail(song: &Song) -> u64 {
    if !song.has_reverb() {
        return 0;
    }
    let [first, second, _] = song.reverb.taps;
    let gain =
        f64::from(first.gain) + if second.delay_ms == 0 { 0.0 } else { f64::from(second.gain) };
    let echoes = 0.001_f64.log((gain / 16.0).clamp(0.01, 0.99));
    let longest = Duration::from_millis(song.reverb.longest_delay_ms().into());
    ((frames_in(longest) * echoes) as u64).min(MAX_REVERB_TAIL)
}
