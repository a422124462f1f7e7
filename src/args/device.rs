//! The arguments that say which device sound goes to.

use crate::app::settings::Settings;
use crate::playback::{DeviceChoice, DeviceOptions};

#[derive(Debug, Clone, clap::Args)]
pub(crate) struct DeviceArgs {
    /// The sound device: a name or id from `gaxdeck devices`, or a part of one
    #[arg(long, value_name = "NAME")]
    device: Option<String>,
    /// How far ahead sound is made, in milliseconds [default: 100, and 32 for notes and effects]
    #[arg(long, value_name = "MS", value_parser = clap::value_parser!(u32).range(buffer_range()))]
    buffer_ms: Option<u32>,
}

fn buffer_range() -> std::ops::RangeInclusive<i64> {
    let (least, most) = DeviceOptions::BUFFER_MS.into_inner();
    least.into()..=most.into()
}

impl DeviceArgs {
    /// The settings, with these arguments over them.
    pub(crate) fn options(&self, settings: &Settings) -> DeviceOptions {
        let saved = DeviceOptions::from(settings);
        DeviceOptions {
            device: self.device.clone().map_or(saved.device, DeviceChoice::Only),
            buffer_ms: self.buffer_ms.or(saved.buffer_ms),
        }
    }
}

/// A saved device may well be unplugged, and then the default is better than silence.
impl From<&Settings> for DeviceOptions {
    fn from(settings: &Settings) -> Self {
        Self {
            device: settings.device.clone().map_or(DeviceChoice::Default, DeviceChoice::Preferred),
            buffer_ms: settings.buffer_ms,
        }
    }
}
