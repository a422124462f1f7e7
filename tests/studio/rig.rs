//! A song of one sample and one instrument, and its sound from both mixers.

use std::f64::consts::TAU;
use std::sync::Arc;

use gaxdeck::cue::{Cue, Runner};
use gaxdeck::engine::{Engine, Frame, Setup};
use gaxdeck::gax::{
    self, EnvelopePoint, FRAMES_PER_SECOND, Instrument, Layout, Note, Step, Tap, Wave,
};
use gaxdeck::mixer::{ExactMixer, StudioMixer, StudioOptions};
use gaxdeck::{Address, Image};

pub(crate) const RATE: u32 = 48_000;
/// The pitch that plays 8372 bytes a second.
pub(crate) const C4: i16 = 1536;
/// What GAX 3 makes of a voice whose every level is 255.
pub(crate) const FULL_GAIN: f64 = 251.0 / 256.0;

/// Note, instrument, command and parameter. A row lasts six frames.
pub(crate) type Row = [u8; 4];
pub(crate) const STRIKE: Row = [2, 1, 0, 0];
pub(crate) const NOTE_OFF: Row = [1, 0, 0, 0];
pub(crate) const REST: Row = [0; 4];
const ROWS: usize = 64;

#[derive(Debug, Clone)]
pub(crate) struct Rig {
    pub(crate) sample: Vec<i8>,
    /// Its tune is the pitch.
    pub(crate) wave: Wave,
    /// The first rows of each channel.
    pub(crate) channels: Vec<Vec<Row>>,
    pub(crate) volume: u16,
    pub(crate) mixing_rate: u16,
    /// Delay and gain. With any, the first channel passes through the reverb.
    pub(crate) taps: Vec<(u32, u32)>,
    pub(crate) is_gax2: bool,
    pub(crate) is_trimmed: bool,
}

/// `cycles` of a cosine in `len` bytes.
pub(crate) fn cosine(cycles: usize, len: usize) -> Vec<i8> {
    (0..len)
        .map(|at| (120.0 * (TAU * (cycles * at) as f64 / len as f64).cos()).round() as i8)
        .collect()
}

impl Rig {
    pub(crate) fn once(sample: Vec<i8>, pitch: i16) -> Self {
        let mut wave = Wave::default();
        (wave.sample, wave.tune) = (1, pitch);
        Self {
            sample,
            wave,
            channels: vec![vec![STRIKE]],
            volume: 256,
            mixing_rate: 21_025,
            taps: Vec::new(),
            is_gax2: false,
            is_trimmed: false,
        }
    }

    pub(crate) fn looped(sample: Vec<i8>, pitch: i16) -> Self {
        let mut rig = Self::once(sample, pitch);
        rig.wave.high = rig.sample.len() as i32;
        rig
    }

    /// The bytes that the hardware plays in a second.
    pub(crate) fn byte_rate(&self) -> f64 {
        let rate = gax::MixRate::for_request(self.mixing_rate.into(), &"3.01".parse().unwrap());
        let frequency = (gax::Pitch(self.wave.tune.into()).sample_rate() * 2048.0) as u64;
        let step = (frequency * ((1 << 32) / u64::from(rate.nominal()))) >> 32;
        step as f64 / 2048.0 * rate.hardware_hz()
    }

    pub(crate) fn cue(&self) -> Cue {
        let image = Image::new(Address::CARTRIDGE, self.image());
        let mut song = (*gax::scan(&image, None).unwrap().songs[0]).clone();
        let bank = Arc::make_mut(&mut song.bank);
        let mut instrument = Instrument::default();
        instrument.waves[0] = self.wave;
        instrument.period = 1;
        instrument.steps = vec![Step { note: Note(2), wave: 1, ..Step::default() }];
        instrument.envelope.points = vec![EnvelopePoint { time: 0, slope: 0, level: 255 }];
        bank.instruments = vec![None, Some(instrument)];
        if self.is_gax2 {
            (bank.layout, song.driver) = (Layout::Gax2, "2.3".parse().unwrap());
        }
        for (tap, &(delay_ms, gain)) in song.reverb.taps.iter_mut().zip(&self.taps) {
            *tap = Tap { delay_ms, gain };
            song.reverb.wet_channels = 1;
        }
        Cue::new(Setup::new(Some(Arc::new(song)), None))
    }

    /// A GAX 3 image with all that a [`gax::Song`] cannot be given afterwards.
    fn image(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut put = |block: &[u8]| {
            let address = Address::CARTRIDGE.0 + bytes.len() as u32;
            bytes.extend(block);
            bytes.resize(bytes.len().next_multiple_of(4), 0);
            address
        };
        let words =
            |words: &[u32]| words.iter().flat_map(|it| it.to_le_bytes()).collect::<Vec<_>>();
        let blank = put(&[[1, 0, 0, 0]; 36].concat());
        let instruments = put(&words(&[if self.is_trimmed { 0 } else { blank }, blank]));
        let silence = put(&[0x80; 2048]);
        let offset = if self.is_gax2 { 0 } else { 0x80 };
        let sample = put(&self.sample.iter().map(|&it| it as u8 ^ offset).collect::<Vec<_>>());
        let samples = put(&words(&[silence, 0, sample, self.sample.len() as u32]));

        let mut header = [0; 50];
        header[..3].copy_from_slice(&[
            self.channels.len() as u32 | (ROWS as u32) << 16,
            1,
            self.volume.into(),
        ]);
        header[3..7].copy_from_slice(&[put(&[]), instruments, samples, self.mixing_rate.into()]);
        for (channel, rows) in self.channels.iter().enumerate() {
            let pattern = put(&[&[0], rows.as_flattened(), &[0xFF, 0]].concat());
            header[8 + channel] = put(&words(&[pattern - header[3]]));
        }
        let memory_ms = 500;
        header[47..49].fill(memory_ms);
        put(&words(&header));
        bytes
    }

    /// The left side, with the default options.
    pub(crate) fn left(&self, frames: u64) -> Vec<f32> {
        left(&studio(&self.cue(), frames, RATE, StudioOptions::default()))
    }
}

pub(crate) fn play(cue: &Cue, frames: u64, mut hear: impl FnMut(Frame<'_>)) {
    let mut runner = Runner::new(cue).unwrap();
    for _ in 0..frames {
        hear(runner.step());
    }
}

pub(crate) fn mixer(cue: &Cue, rate: u32, options: StudioOptions) -> StudioMixer {
    StudioMixer::new(&Engine::new(&cue.setup).unwrap(), rate, options).unwrap()
}

/// Interleaved, with the latency taken off the start.
pub(crate) fn studio(cue: &Cue, frames: u64, rate: u32, options: StudioOptions) -> Vec<f32> {
    let (mut mixer, mut sound) = (mixer(cue, rate, options), Vec::new());
    play(cue, frames, |frame| sound.extend(mixer.mix(frame)));
    sound.split_off(2 * mixer.latency())
}

/// The exact mix's music stream, and its rate.
pub(crate) fn exact(cue: &Cue, frames: u64) -> (Vec<f32>, f64) {
    let engine = Engine::new(&cue.setup).unwrap();
    let (mut mixer, mut sound) = (ExactMixer::new(&engine).unwrap(), Vec::new());
    play(cue, frames, |frame| {
        sound.extend(mixer.mix(frame).music.iter().map(|&byte| f32::from(byte) / 128.0));
    });
    (sound, engine.rate().hardware_hz())
}

pub(crate) fn left(stereo: &[f32]) -> Vec<f32> {
    stereo.iter().step_by(2).copied().collect()
}

/// The first sample of a frame at [`RATE`].
pub(crate) fn start_of(frame: u64) -> usize {
    (frame as f64 * f64::from(RATE) / FRAMES_PER_SECOND) as usize
}
