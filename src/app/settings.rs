//! The user's settings, which playback, rendering and the workstation share.

use std::io;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use toml_edit::{DocumentMut, Item};

use crate::error::{Error, ErrorKind, Result};
use crate::mixer::{self, Interpolation};
use crate::playback::DeviceOptions;
use crate::render::{MixerKind, RenderOptions};
use crate::{files, stored, text};

const FORMAT: u32 = 1;
const MAX_FILE_BYTES: u64 = 1 << 20;
const MAX_FADE_SECONDS: f64 = 3600.0;

/// The contents of `settings.toml`. Whatever is `None` keeps its default.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    format: Option<u32>,
    /// The sound device's name or id, or a part of either.
    pub device: Option<String>,
    /// How far ahead sound is made, within [`DeviceOptions::BUFFER_MS`].
    pub buffer_ms: Option<u32>,
    /// As [`RenderOptions::mixer`].
    pub mixer: Option<MixerKind>,
    /// For the studio mixer.
    pub interpolation: Option<Interpolation>,
    /// For the studio mixer: from 0 for mono to 1.
    pub stereo_width: Option<f64>,
    /// As [`RenderOptions::loops`].
    pub loops: Option<u32>,
    /// As [`RenderOptions::usual_fade`], in seconds.
    pub fade: Option<f64>,
}

impl Settings {
    /// Where the user's settings are kept.
    pub fn path() -> Result<PathBuf> {
        Ok(super::folders::config()?.join("settings.toml"))
    }

    /// The user's settings, or the defaults if there are none.
    pub fn load() -> Result<Self> {
        Self::path().map_or_else(|_| Ok(Self::default()), Self::open)
    }

    /// The settings in a file, or the defaults if it does not exist.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::parse(&read(path.as_ref())?).map_err(|error| error.in_file(path))
    }

    fn parse(text: &str) -> Result<Self> {
        stored::toml_format(text, "settings", FORMAT)?;
        let settings: Self = stored::from_toml(text)?;
        settings.check()?;
        Ok(settings)
    }

    fn check(&self) -> Result<()> {
        fn within<T: PartialOrd + std::fmt::Display>(
            key: &str,
            value: Option<T>,
            range: RangeInclusive<T>,
        ) -> Result<()> {
            match value {
                Some(value) if !range.contains(&value) => Err(Error::malformed(format!(
                    "`{key}` must be from {} to {}, not {value}",
                    range.start(),
                    range.end()
                ))),
                _ => Ok(()),
            }
        }
        within("buffer_ms", self.buffer_ms, DeviceOptions::BUFFER_MS)?;
        within("stereo_width", self.stereo_width, 0.0..=1.0)?;
        within("loops", self.loops, 1..=u16::MAX.into())?;
        within("fade", self.fade, 0.0..=MAX_FADE_SECONDS)
    }

    /// Changes the settings in a file, and returns them. Only the keys that `change` alters are
    /// written, so comments stay, and so does whatever another program has saved meanwhile.
    pub fn edit(path: impl AsRef<Path>, change: impl FnOnce(&mut Self)) -> Result<Self> {
        let path = path.as_ref();
        let mut settings = Self::default();
        let edit = |saved: Option<Vec<u8>>| {
            let saved = saved.unwrap_or_default();
            let text = text::decode(&saved);
            // What cannot be understood must not be overwritten.
            let old = Self::parse(&text)?;
            settings = Self { format: Some(FORMAT), ..old.clone() };
            change(&mut settings);
            settings.check()?;
            let mut document: DocumentMut = text.parse().map_err(Error::malformed)?;
            write_changes(&old.to_document()?, &settings.to_document()?, &mut document);
            Ok(document.to_string().into_bytes())
        };
        files::update(path, MAX_FILE_BYTES, "settings", edit)?;
        Ok(settings)
    }

    fn to_document(&self) -> Result<DocumentMut> {
        toml::to_string(self).map_err(Error::request)?.parse().map_err(Error::malformed)
    }

    /// The default options with these settings applied.
    pub fn render_options(&self) -> RenderOptions {
        let mut options = RenderOptions::default();
        options.mixer = self.mixer.unwrap_or(options.mixer);
        options.studio.interpolation = self.interpolation.unwrap_or(options.studio.interpolation);
        options.studio.stereo_width =
            self.stereo_width.map_or(options.studio.stereo_width, |width| width as f32);
        options.loops = self.loops.unwrap_or(options.loops);
        if let Some(Ok(fade)) = self.fade.map(Duration::try_from_secs_f64) {
            options.usual_fade = fade;
        }
        options
    }
}

/// Does to `document` what turns `old` into `new`.
fn write_changes(old: &DocumentMut, new: &DocumentMut, document: &mut DocumentMut) {
    document.retain(|key, _| new.contains_key(key));
    for (key, item) in new.iter() {
        if old.get(key).is_some_and(|old| old.to_string() == item.to_string()) {
            continue;
        }
        let mut item = item.clone();
        if let Some(saved) = document.get(key).and_then(Item::as_value)
            && let Some(value) = item.as_value_mut()
        {
            *value.decor_mut() = saved.decor().clone();
        }
        document[key] = item;
    }
}

/// Makes the mixers use the instructions that `GAXDECK_KERNEL` names, if it is set.
pub(crate) fn choose_kernel() -> Result<()> {
    const VARIABLE: &str = "GAXDECK_KERNEL";
    let name = std::env::var_os(VARIABLE).unwrap_or_default();
    if name.is_empty() {
        return Ok(());
    }
    let name = name.to_string_lossy();
    mixer::use_kernel(&name)
        .map_err(|cause| Error::request(format!("{VARIABLE} is `{name}`, but {cause}")))
}

fn read(path: &Path) -> Result<String> {
    match files::read(path, MAX_FILE_BYTES, "settings") {
        Ok(bytes) => Ok(text::decode(&bytes).into_owned()),
        Err(error) if error.kind() == ErrorKind::Io(io::ErrorKind::NotFound) => Ok(String::new()),
        Err(error) => Err(error),
    }
}
