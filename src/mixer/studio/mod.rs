//! The same music at full quality: floating point, band-limited, in stereo and without clicks.
//!
//! [`voice`] follows the engine, [`tape`] lays out what each voice reads, and [`resample`] brings that
//! to the output rate. The sum passes through [`reverb`], [`lowpass`] and [`limiter`].

mod filters;
mod kernel;
mod limiter;
mod lowpass;
mod options;
mod ramp;
mod resample;
mod reverb;
mod stereo;
mod tape;
mod voice;

use std::ops::RangeInclusive;

pub use options::{Interpolation, StudioOptions};

use super::Stem;
use super::kernel::Instructions;
use crate::engine::{Engine, Frame, Route};
use crate::error::{Error, Result};
use kernel::{BLOCK, Kernel};
use limiter::Limiter;
use lowpass::{Lowpass, Tuning};
use ramp::RampLengths;
use resample::Resampler;
use reverb::Reverb;
use stereo::Stereo;
use voice::Voices;

pub(crate) const RATES_HZ: RangeInclusive<u32> = 8000..=192_000;
const CYCLES_PER_FRAME: u128 = 280_896;
const CYCLES_PER_SECOND: u128 = 1 << 24;

/// Mixes what the driver plays in floating point, straight at the output rate.
///
/// Give it every frame of one engine in turn. It can start anywhere in a song, and then lacks only
/// the echoes of what came before. A clone made together with the engine's is a saved state.
#[derive(Debug, Clone)]
pub struct StudioMixer {
    rate_hz: u32,
    kernel: &'static dyn Kernel,
    fade_len: usize,
    /// The epoch and the number of the last frame.
    last_frame: Option<(u32, u64)>,
    voices: Voices,
    resampler: Resampler,
    reverb: Reverb,
    limiter: Limiter,
    whole: Bus,
    /// The whole is still mixed beside a stem, since it decides the limiter's gain.
    isolated: Option<(Stem, Bus)>,
    voice: Vec<f32>,
    echoes: Stereo,
    out: Vec<f32>,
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

impl StudioMixer {
    /// A mixer for `engine`'s frames, on the fastest instructions that this processor has.
    ///
    /// # Errors
    /// If the rate is not from 8000 to 192000 Hz or the stereo width not from 0 to 1, and as
    /// [`ExactMixer::new`](super::ExactMixer::new).
    pub fn new(engine: &Engine, rate_hz: u32, options: StudioOptions) -> Result<Self> {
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
        let kernel = kernel::for_instructions(Instructions::chosen());
        let (ramps, longest) = (RampLengths::new(rate_hz), Timing::of(0, rate_hz).len + 1);
        Ok(Self {
            rate_hz,
            kernel,
            fade_len: ramps.fade,
            last_frame: None,
            voices: Voices::new(ramps, stereo_width),
            resampler: Resampler::new(kernel, interpolation),
            reverb: Reverb::new(0, engine.rate(), rate_hz, ramps.fade),
            limiter: Limiter::new(rate_hz, longest),
            whole: Bus { sound: Stereo::new(longest), lowpass: Lowpass::default() },
            isolated: None,
            voice: vec![0.0; longest + BLOCK],
            echoes: Stereo::new(longest),
            out: vec![0.0; 2 * longest],
        })
    }

    /// From now on outputs only `stem`, as it is in the whole mix.
    pub(crate) fn isolate(&mut self, stem: Stem) {
        self.isolated = Some((stem, Bus { lowpass: Lowpass::default(), ..self.whole.clone() }));
    }

    /// The samples on each side by which the sound comes late, as the limiter looks ahead: 2.3 ms.
    pub fn latency(&self) -> usize {
        self.limiter.latency()
    }

    /// Mixes one frame into left and right samples in turn, which stay between -1 and 1.
    ///
    /// Frame `f` ends before sample `(f + 1) * rate * 280896 / 2^24`, rounded down, so lengths differ
    /// by one. It allocates only for the first frame after the driver has started up.
    pub fn mix(&mut self, frame: Frame<'_>) -> &[f32] {
        let (epoch, number) = (frame.epoch(), frame.engine().frames_played() - 1);
        let timing = Timing::of(number, self.rate_hz);
        let last = self.last_frame.replace((epoch, number));
        if last.is_none() {
            self.limiter.start_at(timing.first_sample);
        }
        self.voices.follow(frame, timing.len, last == Some((epoch, number.wrapping_sub(1))));
        self.buses().for_each(|bus| bus.sound.clear(timing.len));

        self.add_voices(Route::Wet, timing);
        self.add_reverb(frame, last.is_none_or(|(last_epoch, _)| last_epoch != epoch));
        self.add_voices(Route::Dry, timing);
        let (mix_rate, rate_hz, fade_len) = (frame.engine().rate(), self.rate_hz, self.fade_len);
        let tuning = frame.filter_depth().and_then(|depth| Tuning::new(depth, mix_rate, rate_hz));
        self.buses().for_each(|bus| bus.lowpass.run(tuning, fade_len, &mut bus.sound));
        self.add_voices(Route::Effects, timing);

        let part = self.isolated.as_ref().map_or(&self.whole, |(_, bus)| bus);
        let out = &mut self.out[..2 * timing.len];
        self.limiter.run(&self.whole.sound, &part.sound, out);
        out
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
        let cut_off = has_started_up.then(|| {
            let (len, mix_rate) = (frame.reverb_len(), frame.engine().rate());
            let fresh = Reverb::new(len, mix_rate, self.rate_hz, self.fade_len);
            std::mem::replace(&mut self.reverb, fresh)
        });
        frame.reverb().into_iter().for_each(|taps| self.reverb.set_taps(taps));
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::{Call, Setup};
    use crate::gax::scan;
    use crate::image::{Address, Image};

    #[test]
    fn stems_sum_to_the_mix_even_while_it_is_limited() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/test_vectors/gax3/soundtrack.gba");
        let bytes = std::fs::read(path).unwrap();
        let found = scan(&Image::new(Address::CARTRIDGE, bytes), None).unwrap();
        let mut song = (**found.songs.iter().find(|song| song.has_reverb()).unwrap()).clone();
        song.volume = 1024;
        let channels = (0..song.channels.len() as u8).map(Stem::Channel);
        let setup = Setup::new(Some(song.into()), found.fx_banks.first().cloned());
        let mut engine = Engine::new(&setup).unwrap();
        let mut whole = StudioMixer::new(&engine, 32_000, StudioOptions::default()).unwrap();
        let mut stems = Vec::new();
        for stem in channels.chain([Stem::Effects, Stem::Reverb]) {
            stems.push(whole.clone());
            stems.last_mut().unwrap().isolate(stem);
        }

        engine.call(&Call::Fx { id: 1 });
        let mut peak = 0f32;
        for _ in 0..600 {
            let frame = engine.step();
            let mut rest = whole.mix(frame).to_vec();
            peak = rest.iter().copied().fold(peak, f32::max);
            for stem in &mut stems {
                rest.iter_mut().zip(stem.mix(frame)).for_each(|(rest, part)| *rest -= part);
            }
            assert!(rest.iter().all(|rest| rest.abs() < 1e-6));
        }
        assert!((0.99..1.0).contains(&peak), "{peak}");
    }
}
