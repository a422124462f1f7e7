//! Finding a sound device and opening a stream on it.
//!
//! On Linux a PulseAudio or PipeWire server is spoken to directly. Everything else goes through cpal.

mod keeper;
mod nowhere;
#[cfg(target_os = "linux")]
mod server;
mod system;

use std::ops::RangeInclusive;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

pub(super) use keeper::Keeper;

use super::shared::Shared;
use crate::error::{Error, Result};

/// For a device whose own rate is not known, or cannot be mixed at.
pub(super) const USUAL_RATE: u32 = 48_000;
/// How long a sound system has to answer.
const PATIENCE: Duration = Duration::from_secs(3);

/// Which device to play on, and how far ahead.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceOptions {
    /// The device.
    pub device: DeviceChoice,
    /// How far ahead sound is made, from 10 to 1000 ms. By default the player chooses.
    pub buffer_ms: Option<u32>,
}

impl DeviceOptions {
    /// The buffers that can be asked for.
    pub(crate) const BUFFER_MS: RangeInclusive<u32> = 10..=1000;

    pub(super) fn clamped(&self) -> Self {
        let (least, most) = Self::BUFFER_MS.into_inner();
        Self { buffer_ms: self.buffer_ms.map(|ms| ms.clamp(least, most)), ..self.clone() }
    }
}

/// A device is given by its name or id from [`devices`], or by a part of either.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DeviceChoice {
    /// The system's default.
    #[default]
    Default,
    /// This one, and the default while it cannot be had.
    Preferred(String),
    /// This one or none.
    Only(String),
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
    /// Nowhere yet. The music waits, for three seconds at most.
    Opening,
    /// To the device of this name.
    Device(String),
    /// To the default device, until the preferred one can be had.
    Fallback {
        /// The device in use.
        name: String,
        /// The preferred one, as it was given.
        wanted: String,
    },
    /// Nowhere, since no device could be opened, for this reason.
    Missing(String),
    /// Nowhere, since the device of this name went away.
    Lost(String),
}

impl Output {
    /// Whether a device is playing the sound.
    pub(crate) fn is_audible(&self) -> bool {
        matches!(self, Self::Device(_) | Self::Fallback { .. })
    }
}

/// The devices that can play sound.
///
/// # Errors
/// If the sound system fails, or takes three seconds to answer.
pub fn devices() -> Result<Vec<DeviceInfo>> {
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().name("devices".into()).spawn(move || sender.send(list()))?;
    receiver.recv_timeout(PATIENCE).unwrap_or_else(|_| Err(no_answer()))
}

fn list() -> Result<Vec<DeviceInfo>> {
    #[cfg(target_os = "linux")]
    if let Some(mut server) = server::Server::connect()? {
        return server.devices();
    }
    system::devices()
}

fn no_answer() -> Error {
    Error::request("the sound system does not answer")
}

/// The index of the device whose name or id is `wanted`, or else of the first that has it in either.
fn find(devices: &[DeviceInfo], wanted: &str) -> Result<usize> {
    let lower = wanted.to_lowercase();
    let position = |fits: &dyn Fn(&str) -> bool| {
        devices.iter().position(|it| fits(&it.name.to_lowercase()) || fits(&it.id.to_lowercase()))
    };
    position(&|text| text == lower)
        .or_else(|| position(&|text| text.contains(&lower)))
        .ok_or_else(|| Error::request(format!("no sound device is called `{wanted}`")))
}

fn cannot_open(name: &str, cause: impl std::fmt::Display) -> Error {
    Error::request(format!("the sound device `{name}` cannot be opened: {cause}"))
}

/// Takes samples from the feed while it runs. It starts stopped, and closes when dropped.
trait Stream: Send {
    fn set_running(&mut self, is_running: bool);

    /// Whether it has ended for good.
    fn is_lost(&self) -> bool;

    /// The device that it has been moved to since this was last asked.
    fn take_new_name(&mut self) -> Option<String> {
        None
    }
}

struct Opened {
    stream: Box<dyn Stream>,
    name: String,
    /// At which to mix for it.
    rate: u32,
}

/// What a stream is opened with.
struct Order<'a> {
    /// `None` is the default device.
    device: Option<&'a str>,
    shortest_lead_ms: u32,
    shared: &'a Arc<Shared>,
}

/// The way to the devices.
#[derive(Debug, Default)]
struct Host {
    /// A server that restarts must find its cards free, so once one is seen they are left alone.
    #[cfg(target_os = "linux")]
    has_seen_server: std::sync::atomic::AtomicBool,
}

impl Host {
    fn open(&self, order: &Order<'_>) -> Result<Opened> {
        #[cfg(target_os = "linux")]
        {
            use std::sync::atomic::Ordering::Relaxed;

            if let Some(server) = server::Server::connect()? {
                self.has_seen_server.store(true, Relaxed);
                return server.open(order);
            }
            if self.has_seen_server.load(Relaxed) {
                return Err(Error::request("the sound server has gone"));
            }
        }
        system::open(order)
    }
}
