//! The arguments that say which device sound goes to.

use crate::app::settings::Settings;

#[derive(Debug, Clone, clap::Args)]
pub(crate) struct DeviceArgs {
    /// The sound device: a name or id from `gaxdeck devices`, or a part of one
    #[arg(long, value_name = "NAME")]
    device: Option<String>,
    /// How far ahead sound is made, in milliseconds
    #[arg(long, value_name = "MS", value_parser = clap::value_parser!(u32).range(buffer_range()))]
    buffer_ms: Option<u32>,
}

fn buffer_range() -> std::ops::RangeInclusive<i64> {
    (*Settings::BUFFER_MS.start()).into()..=(*Settings::BUFFER_MS.end()).into()
}

impl DeviceArgs {
    /// The settings, with these arguments over them.
    pub(crate) fn over(&self, mut settings: Settings) -> Settings {
        settings.device = self.device.clone().or(settings.device);
        settings.buffer_ms = self.buffer_ms.or(settings.buffer_ms);
        settings
    }
}
