//! The operating system's own devices, through cpal: WASAPI, Core Audio, or ALSA without a server.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{BufferSize, FromSample, Sample, SampleFormat, SizedSample, StreamConfig};

use super::{DeviceInfo, Opened, Order, PATIENCE, Stream, USUAL_RATE, cannot_open, find};
use crate::error::Error;
use crate::playback::feed::Feed;
use crate::playback::shared::Shared;
use crate::render::Rate;

/// A device keeps two periods, which leaves half of the shortest lead for the ring.
const PERIODS_PER_LEAD: u32 = 4;
/// A larger figure is a device's mistake, and would freeze the display.
const MAX_LATENCY: Duration = Duration::from_millis(800);

fn host() -> cpal::Host {
    // ALSA prints its complaints to standard error, unless the thread has a place for them.
    #[cfg(target_os = "linux")]
    let _ = alsa::Output::local_error_handler();
    cpal::default_host()
}

fn describe(device: &cpal::Device) -> DeviceInfo {
    let id = device.id().map(|id| id.to_string()).unwrap_or_default();
    let name = device.description().map_or_else(|_| id.clone(), |found| found.name().to_owned());
    DeviceInfo { name, id, is_default: false }
}

fn outputs(host: &cpal::Host) -> crate::Result<Vec<cpal::Device>> {
    match host.output_devices() {
        Ok(devices) => Ok(devices.collect()),
        Err(error) => Err(Error::request(format!("the sound devices cannot be listed: {error}"))),
    }
}

pub(super) fn devices() -> crate::Result<Vec<DeviceInfo>> {
    let host = host();
    let default_id = host.default_output_device().map(|device| describe(&device).id);
    let mut devices: Vec<DeviceInfo> = outputs(&host)?.iter().map(describe).collect();
    for device in &mut devices {
        device.is_default = default_id.as_ref() == Some(&device.id);
    }
    Ok(devices)
}

pub(super) fn open(order: &Order<'_>) -> crate::Result<Opened> {
    let none_found = || Error::request("no sound device was found");
    let host = host();
    let device = match order.device {
        None => host.default_output_device().ok_or_else(none_found)?,
        Some(wanted) => {
            let mut devices = outputs(&host)?;
            let described: Vec<DeviceInfo> = devices.iter().map(describe).collect();
            devices.swap_remove(find(&described, wanted)?)
        }
    };
    let name = describe(&device).name;
    match open_device(&device, order) {
        Ok((stream, rate)) => Ok(Opened { stream: Box::new(stream), name, rate }),
        // ALSA names a default device even where there is no card.
        Err(error)
            if order.device.is_none() && error.kind() == cpal::ErrorKind::DeviceNotAvailable =>
        {
            Err(none_found())
        }
        Err(error) => Err(cannot_open(&name, error)),
    }
}

/// Returns the rate at which to mix, too.
fn open_device(
    device: &cpal::Device,
    order: &Order<'_>,
) -> Result<(SystemStream, u32), cpal::Error> {
    let usual = device.default_output_config()?;
    // On macOS, asking for another rate than the device's own changes it for every program.
    let is_too_slow = usual.sample_rate() < *Rate::RANGE.start();
    let sample_rate = if is_too_slow { USUAL_RATE } else { usual.sample_rate() };
    let repeats = sample_rate.div_ceil(*Rate::RANGE.end());
    let mut period = order.shortest_lead_ms * (sample_rate / PERIODS_PER_LEAD) / 1000;
    if let cpal::SupportedBufferSize::Range { min, max } = *usual.buffer_size() {
        period = period.max(min).min(max);
    }
    let attempt = |channels: u16, buffer_size: BufferSize| {
        let config = StreamConfig { channels, sample_rate, buffer_size };
        let callback = Callback::new(channels.into(), repeats as usize);
        build(device, usual.sample_format(), config, callback, order.shared)
    };
    // In stereo, the system knows which of a device's outputs are the speakers.
    let own_channels = usual.channels().max(1);
    let stream = attempt(2, BufferSize::Fixed(period))
        .or_else(|_| attempt(own_channels, BufferSize::Fixed(period)))
        .or_else(|_| attempt(2, BufferSize::Default))
        .or_else(|_| attempt(own_channels, BufferSize::Default))?;
    Ok((stream, sample_rate / repeats))
}

fn build(
    device: &cpal::Device,
    format: SampleFormat,
    config: StreamConfig,
    callback: Callback,
    shared: &Arc<Shared>,
) -> Result<SystemStream, cpal::Error> {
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
    build(device, config, callback, shared)
}

fn build_as<T: SizedSample + FromSample<f32>>(
    device: &cpal::Device,
    config: StreamConfig,
    mut callback: Callback,
    shared: &Arc<Shared>,
) -> Result<SystemStream, cpal::Error> {
    let is_lost = Arc::new(AtomicBool::new(false));
    let fill = {
        let shared = Arc::clone(shared);
        move |buffer: &mut [T], info: &cpal::OutputCallbackInfo| {
            let times = info.timestamp();
            let latency = times.playback.duration_since(times.callback).min(MAX_LATENCY);
            let latency = latency.as_secs_f64() * f64::from(config.sample_rate);
            callback.fill(&shared.feed, buffer, latency as usize);
        }
    };
    let note_error = {
        let shared = Arc::clone(shared);
        let is_lost = Arc::clone(&is_lost);
        move |error: cpal::Error| {
            use cpal::ErrorKind::{DeviceNotAvailable, HostUnavailable, StreamInvalidated, Xrun};
            match error.kind() {
                Xrun => shared.feed.note_gap(),
                DeviceNotAvailable | HostUnavailable | StreamInvalidated => {
                    is_lost.store(true, Ordering::Relaxed);
                    shared.keeper.ring();
                }
                // Such as a refusal of real-time priority. The sound plays on.
                _ => {}
            }
        }
    };
    let stream = device.build_output_stream(config, fill, note_error, Some(PATIENCE))?;
    Ok(SystemStream { stream, is_lost })
}

struct SystemStream {
    stream: cpal::Stream,
    is_lost: Arc<AtomicBool>,
}

impl Stream for SystemStream {
    fn set_running(&mut self, is_running: bool) {
        // One that does not start is noticed as a stall, and one that cannot pause plays silence.
        let _ = if is_running { self.stream.play() } else { self.stream.pause() };
    }

    fn is_lost(&self) -> bool {
        self.is_lost.load(Ordering::Relaxed)
    }
}

/// All that runs in the device's callback.
struct Callback {
    channels: usize,
    /// How often each sample is given, for a device that is faster than any mixer.
    repeats: usize,
    largest_request: usize,
    /// Whether the last request was met. A ring that has yet to be filled is no gap.
    is_flowing: bool,
}

impl Callback {
    fn new(channels: usize, repeats: usize) -> Self {
        Self { channels, repeats, largest_request: 0, is_flowing: false }
    }

    /// Speakers beyond the first two are silent. `latency` counts the device's samples.
    fn fill<T: Sample + FromSample<f32>>(&mut self, feed: &Feed, buffer: &mut [T], latency: usize) {
        // Some integer formats wrap at exactly 1.
        let convert = |value: f32| T::from_sample(value.clamp(-1.0, 1.0 - f32::EPSILON));
        buffer.fill(T::EQUILIBRIUM);
        let wanted = (buffer.len() / self.channels).div_ceil(self.repeats);
        let mut frames = buffer.chunks_exact_mut(self.channels);
        let given = feed.take(wanted, |[left, right]| {
            for speakers in frames.by_ref().take(self.repeats) {
                if let [first, second, ..] = speakers {
                    *first = convert(left);
                    *second = convert(right);
                } else {
                    speakers[0] = convert((left + right) / 2.0);
                }
            }
        });
        if given < wanted && self.is_flowing {
            feed.note_gap();
        }
        self.is_flowing = given == wanted;
        self.largest_request = self.largest_request.max(wanted);
        let in_device = 2 * wanted;
        let ring_share =
            feed.lead().saturating_sub(in_device).max(self.largest_request + wanted / 2);
        feed.refill(ring_share, latency / self.repeats + given);
    }
}

#[cfg(test)]
mod tests {
    use ringbuf::traits::Producer;

    use super::*;
    use crate::playback::Stereo;

    fn feed_of(samples: &[Stereo]) -> Feed {
        let (mut ring, feed) = Feed::new();
        ring.push_slice(samples);
        feed.set_sounding(true);
        feed
    }

    #[test]
    fn the_callback_does_not_allocate_even_when_it_runs_dry() {
        let feed = feed_of(&[[0.25, -0.25]; 700]);
        let mut callback = Callback::new(2, 1);
        let mut buffer = [0_i16; 1024];
        let counted = allocation_counter::measure(|| {
            for _ in 0..3 {
                callback.fill(&feed, &mut buffer, 0);
            }
        });
        assert_eq!(counted.count_total, 0);
        assert_eq!((feed.taken(), feed.gaps()), (700, 1));
    }

    #[test]
    fn any_channel_count_and_sample_format_is_served() {
        let mut mono = [0_u8; 2];
        Callback::new(1, 1).fill(&feed_of(&[[1.0, 0.0]]), &mut mono, 0);
        assert_eq!(mono, [192, 128]);
        let mut surround = [1_i16; 4];
        Callback::new(4, 1).fill(&feed_of(&[[2.0, -0.5]]), &mut surround, 0);
        assert_eq!(surround, [32767, -16384, 0, 0]);
    }

    #[test]
    fn a_device_at_twice_the_highest_rate_gets_each_sample_twice() {
        let mut buffer = [0.0_f32; 4];
        Callback::new(1, 2).fill(&feed_of(&[[0.5; 2], [0.25; 2], [0.75; 2]]), &mut buffer, 0);
        assert_eq!(buffer, [0.5, 0.5, 0.25, 0.25]);
    }
}
