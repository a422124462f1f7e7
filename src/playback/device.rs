//! Finding a sound device and opening a stream on it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use cpal::traits::{DeviceTrait, HostTrait};
use cpal::{BufferSize, FromSample, SampleFormat, SizedSample, StreamConfig, SupportedBufferSize};
use ringbuf::traits::Split;
use ringbuf::{HeapProd, HeapRb};

use super::feed::{Clock, Feed, Stereo};
use super::stderr::silenced;
use crate::app::settings::Settings;
use crate::error::{Error, Result};
use crate::render::Rate;

/// Short enough for a key to be heard at once.
const DEFAULT_BUFFER_MS: u32 = 32;
/// Room for the largest buffer, and for a device that takes far more than it was asked to.
const RING_SECONDS: usize = 3;
pub(super) const FALLBACK_RATE: u32 = 48_000;

/// Which device to play on.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceOptions {
    /// A name or id from [`devices`], or a part of one. `None` is the system's default.
    pub device: Option<String>,
    /// How far ahead sound is made. Half waits in the device and half in the player, whose half
    /// grows if it ever runs dry.
    pub buffer_ms: u32,
}

impl Default for DeviceOptions {
    fn default() -> Self {
        Self { device: None, buffer_ms: DEFAULT_BUFFER_MS }
    }
}

impl From<&Settings> for DeviceOptions {
    fn from(settings: &Settings) -> Self {
        Self {
            device: settings.device.clone(),
            buffer_ms: settings.buffer_ms.unwrap_or(DEFAULT_BUFFER_MS),
        }
    }
}

impl DeviceOptions {
    /// The buffer's length at a rate.
    pub(super) fn buffer_samples(&self, rate: u32) -> u32 {
        self.buffer_ms.clamp(*Settings::BUFFER_MS.start(), *Settings::BUFFER_MS.end()) * rate / 1000
    }
}

/// A device that can play sound.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// For people.
    pub name: String,
    /// Unique, and the same after a restart.
    pub id: String,
    /// Whether it plays when none is chosen.
    pub is_default: bool,
}

/// Where a player's sound is going.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Output {
    /// To the device of this name.
    Device(String),
    /// Nowhere, since no device could be opened, for this reason.
    Missing(String),
    /// Nowhere, since the device of this name went away.
    Lost(String),
}

fn describe(device: &cpal::Device) -> DeviceInfo {
    let id = device.id().map(|id| id.to_string()).unwrap_or_default();
    let name = device.description().map_or_else(|_| id.clone(), |found| found.name().to_owned());
    DeviceInfo { name, id, is_default: false }
}

/// The devices that can play sound.
pub fn devices() -> Result<Vec<DeviceInfo>> {
    silenced(|| {
        let host = cpal::default_host();
        let default = host.default_output_device().map(|device| describe(&device).id);
        let listed = host
            .output_devices()
            .map_err(|error| Error::request(format!("no sound system answers: {error}")))?;
        let mark = |info: DeviceInfo| DeviceInfo {
            is_default: default.as_ref() == Some(&info.id),
            ..info
        };
        Ok(listed.map(|device| mark(describe(&device))).collect())
    })
}

fn find(wanted: Option<&str>) -> Result<cpal::Device> {
    let host = cpal::default_host();
    let Some(wanted) = wanted else {
        return host
            .default_output_device()
            .ok_or_else(|| Error::request("no sound device was found"));
    };
    let lower = wanted.to_lowercase();
    let closeness = |device: &cpal::Device| {
        let DeviceInfo { name, id, .. } = describe(device);
        let texts = [name, id].map(|text| text.to_lowercase());
        texts.iter().any(|text| text.contains(&lower)).then(|| !texts.contains(&lower))
    };
    let matching =
        host.output_devices().into_iter().flatten().filter_map(|it| Some((closeness(&it)?, it)));
    let best = matching.min_by_key(|(inexact, _)| *inexact).map(|(_, device)| device);
    best.ok_or_else(|| Error::request(format!("no sound device is called `{wanted}`")))
}

/// What a stream's error callback has seen.
#[derive(Debug, Default)]
pub(super) struct Health {
    pub(super) is_lost: AtomicBool,
    /// Cleared whenever the stream is seen to play on.
    pub(super) has_erred: AtomicBool,
    /// How often the device has run dry since this was last read.
    pub(super) xruns: AtomicU64,
}

/// A stream that has yet to be started, and the ring that feeds it.
pub(super) struct Connection {
    pub(super) stream: cpal::Stream,
    pub(super) ring: HeapProd<Stereo>,
    pub(super) name: String,
    pub(super) rate: u32,
    pub(super) health: Arc<Health>,
}

pub(super) fn ring(rate: u32, clock: &Arc<Clock>) -> (HeapProd<Stereo>, Feed) {
    let (producer, ring) = HeapRb::new(rate as usize * RING_SECONDS).split();
    (producer, Feed { ring, clock: Arc::clone(clock) })
}

pub(super) fn connect(options: &DeviceOptions, clock: &Arc<Clock>) -> Result<Connection> {
    silenced(|| {
        let device = find(options.device.as_deref())?;
        let name = describe(&device).name;
        let open = |device: &cpal::Device| open(device, &name, options, clock);
        let cheaper = cheaper_way_to(&device, options).and_then(|other| open(&other).ok());
        cheaper.map_or_else(|| open(&device), Ok).map_err(|error| match options.device {
            Some(_) => {
                Error::request(format!("the sound device `{name}` cannot be opened: {error}"))
            }
            None => Error::request("no sound device was found"),
        })
    })
}

/// cpal's own PulseAudio client clears a megabyte for every message, which with a short buffer takes
/// more time than all the rest. ALSA's plug-in leads to the same default sink.
#[cfg(target_os = "linux")]
fn cheaper_way_to(device: &cpal::Device, options: &DeviceOptions) -> Option<cpal::Device> {
    const SHORT_BUFFER_MS: u32 = 64;
    let is_on_server = device.id().is_ok_and(|id| id.host() == cpal::HostId::PulseAudio);
    if !is_on_server || options.device.is_some() || options.buffer_ms >= SHORT_BUFFER_MS {
        return None;
    }
    cpal::host_from_id(cpal::HostId::Alsa).ok()?.device_by_id(&"alsa:pulse".parse().ok()?)
}

#[cfg(not(target_os = "linux"))]
fn cheaper_way_to(_: &cpal::Device, _: &DeviceOptions) -> Option<cpal::Device> {
    None
}

fn open(
    device: &cpal::Device,
    name: &str,
    options: &DeviceOptions,
    clock: &Arc<Clock>,
) -> std::result::Result<Connection, cpal::Error> {
    let usual = device.default_output_config()?;
    let rate = Some(usual.sample_rate())
        .filter(|rate| Rate::RANGE.contains(rate))
        .unwrap_or(FALLBACK_RATE);
    // Devices keep two periods, and PulseAudio's own choice is two seconds.
    let period = match (options.buffer_samples(rate) / 4, *usual.buffer_size()) {
        (period, SupportedBufferSize::Range { min, max }) => period.max(min).min(max),
        (period, SupportedBufferSize::Unknown) => period,
    };
    let attempt = |buffer_size| {
        let config =
            StreamConfig { channels: usual.channels().max(1), sample_rate: rate, buffer_size };
        let ((ring, feed), health) = (ring(rate, clock), Arc::default());
        let stream = build(device, usual.sample_format(), config, feed, Arc::clone(&health))?;
        Ok(Connection { stream, ring, name: name.to_owned(), rate, health })
    };
    attempt(BufferSize::Fixed(period)).or_else(|_: cpal::Error| attempt(BufferSize::Default))
}

type Built = std::result::Result<cpal::Stream, cpal::Error>;

fn build(
    device: &cpal::Device,
    format: SampleFormat,
    config: StreamConfig,
    feed: Feed,
    health: Arc<Health>,
) -> Built {
    let build = match format {
        SampleFormat::I8 => build_as::<i8>,
        SampleFormat::I16 => build_as::<i16>,
        SampleFormat::I24 => build_as::<cpal::I24>,
        SampleFormat::I32 => build_as::<i32>,
        SampleFormat::I64 => build_as::<i64>,
        SampleFormat::U8 => build_as::<u8>,
        SampleFormat::U16 => build_as::<u16>,
        SampleFormat::U24 => build_as::<cpal::U24>,
        SampleFormat::U32 => build_as::<u32>,
        SampleFormat::U64 => build_as::<u64>,
        SampleFormat::F64 => build_as::<f64>,
        _ => build_as::<f32>,
    };
    build(device, config, feed, health)
}

fn build_as<T: SizedSample + FromSample<f32>>(
    device: &cpal::Device,
    config: StreamConfig,
    mut feed: Feed,
    health: Arc<Health>,
) -> Built {
    /// A larger figure is a device's mistake, and would freeze the display.
    const MAX_LATENCY: Duration = Duration::from_millis(800);
    let (channels, rate) = (usize::from(config.channels), f64::from(config.sample_rate));
    let fill = move |buffer: &mut [T], info: &cpal::OutputCallbackInfo| {
        let times = info.timestamp();
        let latency = times.playback.duration_since(times.callback).min(MAX_LATENCY);
        feed.fill(buffer, channels, (latency.as_secs_f64() * rate) as u64);
    };
    // Other errors come and go while the sound plays on, as through ALSA's PulseAudio plug-in.
    let note_error = move |error: cpal::Error| {
        use cpal::ErrorKind::{DeviceNotAvailable, HostUnavailable, StreamInvalidated, Xrun};
        health.has_erred.store(true, Ordering::Relaxed);
        health.xruns.fetch_add((error.kind() == Xrun).into(), Ordering::Relaxed);
        health.is_lost.fetch_or(
            matches!(error.kind(), DeviceNotAvailable | HostUnavailable | StreamInvalidated),
            Ordering::Relaxed,
        );
    };
    device.build_output_stream(config, fill, note_error, Some(Duration::from_secs(2)))
}
