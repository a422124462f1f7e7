//! Records a held note, and finds where it starts to repeat itself.

use std::collections::HashMap;

use super::{Patch, Repeat, Sampler, level, peak_level};
use crate::engine::{HeldFrame, POSITION_BITS, Sounding};
use crate::gax::{Instrument, Looping, MixRate, Pitch, Wave};

/// Recordings are made at this rate, or at a higher one if a sample is read faster.
pub(super) const LOWEST_RATE: u32 = 21025;
/// A loop's end is moved to where the waveform fits. In a shorter loop that would upset the rhythm.
const MIN_LOOP_FRAMES: usize = 24;

/// All that decides a frame's sound, but for the phase within a loop. `None` is silence.
type State = Option<(Pitch, f32, Wave, i32, Option<i32>)>;

fn state(frame: &HeldFrame) -> State {
    let Sounding { pitch, wave, playhead, wave_started, .. } = frame.sounding?;
    let is_looping = wave.looping() != Looping::Once
        && playhead.position >> POSITION_BITS >= wave.low
        && !wave_started;
    let place = (!is_looping).then_some(playhead.position);
    let is_heard = level(frame) > 0.0 && playhead.position >= 0;
    is_heard.then_some((pitch, level(frame), wave, playhead.window, place))
}

/// How a note goes on, in frames.
enum Course {
    Ends { length: usize },
    Repeats { lead_in: usize, period: usize },
    Unknown,
}

/// Looks for a lead-in and a period that together fit in the first half of `frames`.
fn course(frames: &[HeldFrame]) -> Course {
    let states: Vec<State> = frames.iter().map(state).collect();
    let room = states.len() / 2;
    let length = states.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
    if length <= room {
        return Course::Ends { length };
    }
    let repeats = |period: usize| {
        let differs = |&frame: &usize| states[frame] != states[frame + period];
        let lead_in = (0..states.len() - period).rfind(differs).map_or(0, |last| last + 1);
        (lead_in + period <= room).then_some(Course::Repeats { lead_in, period })
    };
    (1..=room).find_map(repeats).unwrap_or(Course::Unknown)
}

/// The frames that it takes to go once round the sample's own loop.
fn frames_per_round(sounding: &Sounding) -> usize {
    let span = sounding.wave.high.abs_diff(sounding.wave.low) as usize;
    let bytes = match sounding.wave.looping() {
        Looping::Forward => span,
        Looping::PingPong => 2 * span,
        Looping::Once | Looping::Sweep => 0,
    };
    (bytes << POSITION_BITS) / (sounding.step * sounding.samples) as usize
}

impl Sampler<'_> {
    pub(super) fn bake(
        self,
        instrument: &Instrument,
        key: i32,
        frames: usize,
        probe: &[HeldFrame],
    ) -> Patch {
        let fastest = probe.iter().take(frames).filter_map(|it| Some(it.sounding?.pitch)).max();
        let hz = (fastest.map_or(0.0, Pitch::sample_rate) as u32).max(LOWEST_RATE);
        let rate = MixRate::for_request(hz, self.driver);
        let held = self.hold(instrument, key, hz, 2 * frames);
        let course = course(&held);
        let (lead_in, period) = match course {
            Course::Ends { length } => (length, 0),
            Course::Repeats { lead_in, period } => {
                let soundings = held[lead_in..][..period].iter().filter_map(|it| it.sounding);
                let round = soundings.map(|it| frames_per_round(&it)).max().unwrap_or(0);
                let wanted = round.max(MIN_LOOP_FRAMES).min(frames / 2);
                (lead_in, wanted.next_multiple_of(period).max(period))
            }
            Course::Unknown => (frames / 2, frames / 2),
        };
        // A frame before the loop and a frame after it are needed to make the seam.
        let gain = peak_level(probe);
        let size = rate.samples_per_frame();
        let mut pcm = self.record(&held[..held.len().min(lead_in + period + 2)], size, gain);
        let repeat = (period > 0).then(|| close_loop(&mut pcm, (lead_in + 1) * size, size));
        let is_cut_short = matches!(course, Course::Unknown);
        Patch { pcm, key, rate: rate.hardware_hz(), repeat, gain, is_baked: true, is_cut_short }
    }

    fn record(self, frames: &[HeldFrame], size: usize, peak: f32) -> Vec<i16> {
        let mut pcm = vec![0; frames.len() * size];
        let mut samples = HashMap::new();
        for (frame, out) in frames.iter().zip(pcm.chunks_mut(size)) {
            let Some(sounding) = frame.sounding else { continue };
            if level(frame) <= 0.0 {
                continue;
            }
            let Sounding { wave, sample, .. } = sounding;
            let sample = samples.entry(wave).or_insert_with(|| self.pcm(sample, &wave));
            let gain = 256.0 * level(frame) / peak;
            sounding.walk(|run| {
                let mut position = run.position;
                for value in &mut out[run.first..][..run.count] {
                    *value = (gain * read(sample, &sounding, position)).round() as i16;
                    position = position.wrapping_add(run.step);
                }
            });
        }
        pcm
    }
}

/// Interpolates between a byte and the one that is played after it.
fn read(sample: &[i8], sounding: &Sounding, position: i32) -> f32 {
    let (wave, head) = (&sounding.wave, &sounding.playhead);
    let here = position >> POSITION_BITS;
    let next = match wave.looping() {
        _ if head.sweeping && here + 1 == head.window.wrapping_add(wave.width) => head.window,
        Looping::Forward if here + 1 == wave.high => wave.low,
        Looping::PingPong if here + 1 == wave.high => here,
        _ => here + 1,
    };
    let value = |at: i32| usize::try_from(at).ok().and_then(|at| sample.get(at).copied());
    let [from, to] = [here, next].map(|at| f32::from(value(at).unwrap_or(0)));
    let fraction = (position - (here << POSITION_BITS)) as f32 / (1 << POSITION_BITS) as f32;
    from + (to - from) * fraction
}

/// Ends `pcm` about `size` samples early, where it best matches what leads up to `start`, and
/// fades the one into the other.
fn close_loop(pcm: &mut Vec<i16>, start: usize, size: usize) -> Repeat {
    let lead_in = pcm[start - size..start].to_vec();
    let due = pcm.len() - size;
    let mismatch = |end: usize| -> i64 {
        let pairs = pcm[end - size..end].iter().zip(&lead_in);
        pairs.map(|(&a, &b)| (i64::from(a) - i64::from(b)).pow(2)).sum()
    };
    let ends = due - size / 2..=due + size / 2;
    let end = ends.min_by_key(|&end| (mismatch(end), end.abs_diff(due))).unwrap_or(due);
    pcm.truncate(end);
    for (step, (value, &target)) in (1..).zip(pcm[end - size..].iter_mut().zip(&lead_in)) {
        let change = (i32::from(target) - i32::from(*value)) * step / size as i32;
        *value = (i32::from(*value) + change) as i16;
    }
    Repeat { range: start..end, ping_pong: false }
}
