//! The studio mix before its limiter, where it can pass full scale.

use super::lowpass::{Lowpass, Tuning};
use super::ramp::RampLengths;
use super::resample::Resampler;
use super::reverb::Reverb;
use super::stereo::Stereo;
use super::voice::{Drift, Voices};
use super::{RATES_HZ, StudioOptions};
use crate::engine::{Engine, Frame, Route};
use crate::error::{Error, Result};
use crate::mixer::Stem;
use crate::mixer::float::{self, BLOCK, Kernel};
use crate::mixer::kernel::Instructions;

const CYCLES_PER_FRAME: u128 = 280_896;
const CYCLES_PER_SECOND: u128 = 1 << 24;

/// Mixes every frame of one engine in turn.
#[derive(Debug, Clone)]
pub(crate) struct UnlimitedMixer {
    rate_hz: u32,
    kernel: &'static dyn Kernel,
    fade_len: usize,
    /// That of the last frame.
    epoch: u32,
    voices: Voices,
    resampler: Resampler,
    reverb: Reverb,
    whole: Bus,
    /// The whole is still mixed beside a stem, since it decides the limiter's gain.
    isolated: Option<(Stem, Bus)>,
    voice: Vec<f32>,
    echoes: Stereo,
}

/// The left and the right side of one frame.
pub(crate) struct Sides<'a> {
    pub(crate) whole: [&'a mut [f32]; 2],
    pub(crate) stem: Option<[&'a mut [f32]; 2]>,
}

#[derive(Debug, Clone)]
struct Bus {
    sound: Stereo,
    lowpass: Lowpass,
}

/// Where a frame lies among the output samples.
#[derive(Debug, Clone, Copy)]
struct Timing {
    first_sample: u64,
    len: usize,
    /// The true length, which is no whole number.
    duration: f64,
    /// From the frame's true start to its first sample: above 0 and at most 1.
    lead: f64,
}

impl Timing {
    fn of(frame: u64, rate_hz: u32) -> Self {
        let each = u128::from(rate_hz) * CYCLES_PER_FRAME;
        let (start, samples) = (u128::from(frame) * each, |time| time / CYCLES_PER_SECOND);
        Self {
            first_sample: samples(start) as u64,
            len: (samples(start + each) - samples(start)) as usize,
            duration: each as u64 as f64 / CYCLES_PER_SECOND as f64,
            lead: 1.0 - (start % CYCLES_PER_SECOND) as u32 as f64 / CYCLES_PER_SECOND as f64,
        }
    }
}

/// The number of a frame's first sample.
pub(crate) fn first_sample(frame: u64, rate_hz: u32) -> u64 {
    Timing::of(frame, rate_hz).first_sample
}

pub(super) fn longest_frame(rate_hz: u32) -> usize {
    Timing::of(0, rate_hz).len + 1
}

impl UnlimitedMixer {
    pub(crate) fn new(engine: &Engine, rate_hz: u32, options: StudioOptions) -> Result<Self> {
        let StudioOptions { interpolation, stereo_width } = options;
        if !RATES_HZ.contains(&rate_hz) {
            let (lowest, highest) = RATES_HZ.into_inner();
            return Err(Error::limit(format!(
                "the studio mixer's rate must be from {lowest} to {highest} Hz, not {rate_hz}"
            )));
        }
        if !(0.0..=1.0).contains(&stereo_width) {
            return Err(Error::request(format!(
                "the stereo width must be from 0 to 1, not {stereo_width}"
            )));
        }
        let kernel = float::kernel(Instructions::chosen());
        let ramps = RampLengths::new(rate_hz);
        let longest = longest_frame(rate_hz);
        Ok(Self {
            rate_hz,
            kernel,
            fade_len: ramps.fade,
            epoch: engine.epoch(),
            voices: Voices::new(ramps, stereo_width),
            resampler: Resampler::new(kernel, interpolation),
            reverb: Reverb::new(engine.reverb_len(), engine.rate(), rate_hz, ramps.fade),
            whole: Bus { sound: Stereo::new(longest), lowpass: Lowpass::default() },
            isolated: None,
            voice: vec![0.0; longest + BLOCK],
            echoes: Stereo::new(longest),
        })
    }

    /// From now on also mixes `stem`, as it is in the whole mix.
    pub(crate) fn isolate(&mut self, stem: Stem) {
        self.isolated = Some((stem, Bus { lowpass: Lowpass::default(), ..self.whole.clone() }));
    }

    /// Goes on as if it had mixed the frames that `drift` has followed.
    pub(crate) fn take_up(&mut self, drift: &Drift) {
        self.voices.take_up(drift);
    }

    pub(crate) fn mix(&mut self, frame: Frame<'_>) -> Sides<'_> {
        let timing = Timing::of(frame.engine().frames_played() - 1, self.rate_hz);
        let has_started_up = self.epoch != frame.epoch();
        self.epoch = frame.epoch();
        self.voices.follow(frame, timing.len, |_| true);
        self.buses().for_each(|bus| bus.sound.clear(timing.len));

        self.add_voices(Route::Wet, timing);
        self.add_reverb(frame, has_started_up);
        self.add_voices(Route::Dry, timing);
        let (mix_rate, rate_hz, fade_len) = (frame.engine().rate(), self.rate_hz, self.fade_len);
        let tuning = frame.filter_depth().and_then(|depth| Tuning::new(depth, mix_rate, rate_hz));
        self.buses().for_each(|bus| bus.lowpass.run(tuning, fade_len, &mut bus.sound));
        self.add_voices(Route::Effects, timing);

        Sides {
            whole: self.whole.sound.sides_mut(),
            stem: self.isolated.as_mut().map(|(_, bus)| bus.sound.sides_mut()),
        }
    }

    fn buses(&mut self) -> impl Iterator<Item = &mut Bus> {
        std::iter::once(&mut self.whole).chain(self.isolated.as_mut().map(|(_, bus)| bus))
    }

    fn add_voices(&mut self, route: Route, timing: Timing) {
        for voice in self.voices.routed(route) {
            let (gain, len) = (voice.gain, voice.gain.audible_len(timing.len));
            if len == 0 {
                continue;
            }
            let speed = voice.pace / timing.duration;
            let first = voice.place + timing.lead * speed;
            self.resampler.read(voice, first, speed, len, &mut self.voice);
            gain.shape(&mut self.voice);
            let (moving, steady) = self.voice[..len].split_at(gain.len);
            let stem = self.isolated.as_mut().filter(|(stem, _)| stem.holds(voice.id));
            for bus in std::iter::once(&mut self.whole).chain(stem.map(|(_, bus)| bus)) {
                self.kernel.add(moving, voice.pan, bus.sound.sides_mut());
                let rest = bus.sound.sides_mut().map(|side| &mut side[gain.len..]);
                self.kernel.add(steady, voice.pan.map(|side| side * gain.to), rest);
            }
        }
    }

    /// Where the driver switches its reverb off, this one takes nothing in and rings out.
    fn add_reverb(&mut self, frame: Frame<'_>, has_started_up: bool) {
        let mut cut_off = None;
        if has_started_up {
            let mix_rate = frame.engine().rate();
            let fresh = Reverb::new(frame.reverb_len(), mix_rate, self.rate_hz, self.fade_len);
            cut_off = Some(std::mem::replace(&mut self.reverb, fresh));
        }
        if let Some(taps) = frame.reverb() {
            self.reverb.set_taps(taps);
        }
        if !self.reverb.is_idle() {
            self.echoes.clear(self.whole.sound.len());
            let is_fed = frame.engine().song().has_reverb() || frame.soundings().is_empty();
            let input = is_fed.then_some(&self.whole.sound);
            if frame.is_paused() {
                self.reverb.rest(input, &mut self.echoes);
            } else {
                self.reverb.run(input, &mut self.echoes);
            }
            self.add_echoes();
        }
        if let Some(mut reverb) = cut_off {
            self.echoes.clear(self.whole.sound.len());
            reverb.rest(None, &mut self.echoes);
            self.add_echoes();
        }
    }

    fn add_echoes(&mut self) {
        self.whole.sound.add(&self.echoes);
        if let Some((Stem::Reverb, bus)) = &mut self.isolated {
            bus.sound.add(&self.echoes);
        }
    }
}
