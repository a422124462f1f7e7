//! The user's settings, which playback, rendering and the workstation share.

use std::io;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use toml_edit::DocumentMut;

use crate::error::{Error, ErrorKind, Result};
use crate::files::{self, Overwrite};
use crate::mixer::Interpolation;
use crate::render::{MixerKind, RenderOptions};
use crate::text;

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
    /// How far ahead sound is made, within [`Self::BUFFER_MS`].
    pub buffer_ms: Option<u32>,
    /// As [`RenderOptions::mixer`].
    pub mixer: Option<MixerKind>,
    /// For the studio mixer.
    pub interpolation: Option<Interpolation>,
    /// For the studio mixer: from 0 for mono to 1.
    pub stereo_width: Option<f64>,
    /// As [`RenderOptions::loops`].
    pub loops: Option<u32>,
    /// As [`RenderOptions::fade`], in seconds.
    pub fade: Option<f64>,
}

impl Settings {
    /// The buffer sizes that can be asked for.
    pub const BUFFER_MS: RangeInclusive<u32> = 10..=1000;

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
        // The version comes first, since a later format may have keys that this one refuses.
        let table: toml::Table =
            toml::from_str(text).map_err(|error| Error::of_toml(text, &error))?;
        if let Some(format) =
            table.get("format").filter(|format| format.as_integer() != Some(FORMAT.into()))
        {
            return Err(Error::unsupported(format!(
                "settings format {format}, but this gaxdeck reads format {FORMAT}"
            )));
        }
        let settings: Self = toml::from_str(text).map_err(|error| Error::of_toml(text, &error))?;
        settings.check().map(|()| settings)
    }

    fn check(&self) -> Result<()> {
        fn within<T: PartialOrd + std::fmt::Display>(
            key: &str,
            value: Option<T>,
            range: RangeInclusive<T>,
        ) -> Result<()> {
            let Some(value) = value.filter(|value| !range.contains(value)) else { return Ok(()) };
            Err(Error::malformed(format!(
                "`{key}` must be from {} to {}, not {value}",
                range.start(),
                range.end()
            )))
        }
        within("buffer_ms", self.buffer_ms, Self::BUFFER_MS)?;
        within("stereo_width", self.stereo_width, 0.0..=1.0)?;
        within("loops", self.loops, 1..=u16::MAX.into())?;
        within("fade", self.fade, 0.0..=MAX_FADE_SECONDS)
    }

    /// Writes the settings to a file, keeping its comments and its order.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        self.check()?;
        // What cannot be understood must not be overwritten.
        Self::open(path)?;
        let mut document: DocumentMut = read(path)?.parse().map_err(Error::malformed)?;
        let wanted = toml::to_string(&Self { format: Some(FORMAT), ..self.clone() })
            .map_err(Error::request)?;
        let wanted: DocumentMut = wanted.parse().map_err(Error::malformed)?;
        document.retain(|key, _| wanted.contains_key(key));
        for (key, item) in wanted.iter() {
            let comments =
                document.get(key).and_then(|old| old.as_value()).map(|old| old.decor().clone());
            document[key] = item.clone();
            if let Some((value, comments)) = document[key].as_value_mut().zip(comments) {
                *value.decor_mut() = comments;
            }
        }
        path.parent().map_or(Ok(()), files::create_folder)?;
        files::write(path, document.to_string().as_bytes(), Overwrite::Replace)
    }

    /// The default options with these settings applied.
    pub fn render_options(&self) -> RenderOptions {
        let mut options = RenderOptions::default();
        options.mixer = self.mixer.unwrap_or(options.mixer);
        options.studio.interpolation = self.interpolation.unwrap_or(options.studio.interpolation);
        options.studio.stereo_width =
            self.stereo_width.map_or(options.studio.stereo_width, |width| width as f32);
        options.loops = self.loops.unwrap_or(options.loops);
        options.fade = self.fade.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        options
    }
}

fn read(path: &Path) -> Result<String> {
    match files::read(path, MAX_FILE_BYTES, "settings") {
        Ok(bytes) => Ok(text::decode(&bytes).into_owned()),
        Err(error) if error.kind() == ErrorKind::Io(io::ErrorKind::NotFound) => Ok(String::new()),
        Err(error) => Err(error),
    }
}
