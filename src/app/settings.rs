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
pub(crate) struct Settings {
    format: Option<u32>,
    /// The sound device's name or id, or a part of either.
    pub(crate) device: Option<String>,
    /// How far ahead sound is made, within [`DeviceOptions::BUFFER_MS`].
    pub(crate) buffer_ms: Option<u32>,
    /// As [`RenderOptions::mixer`].
    pub(crate) mixer: Option<MixerKind>,
    /// For the studio mixer.
    pub(crate) interpolation: Option<Interpolation>,
    /// For the studio mixer: from 0 for mono to 1.
    pub(crate) stereo_width: Option<f64>,
    /// As [`RenderOptions::loops`].
    pub(crate) loops: Option<u32>,
    /// As [`RenderOptions::usual_fade`], in seconds.
    pub(crate) fade: Option<f64>,
}

impl Settings {
    /// Where the user's settings are kept.
    pub(crate) fn path() -> Result<PathBuf> {
        Ok(super::folders::config()?.join("settings.toml"))
    }

    /// The user's settings, or the defaults if there are none.
    pub(crate) fn load() -> Result<Self> {
        Self::path().map_or_else(|_| Ok(Self::default()), Self::open)
    }

    /// The settings in a file, or the defaults if it does not exist.
    pub(crate) fn open(path: impl AsRef<Path>) -> Result<Self> {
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
    pub(crate) fn edit(path: impl AsRef<Path>, change: impl FnOnce(&mut Self)) -> Result<Self> {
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
    pub(crate) fn render_options(&self) -> RenderOptions {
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

#[cfg(test)]
mod tests {
    use super::*;

    fn folder_with(text: &str) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("settings.toml"), text).unwrap();
        folder
    }

    #[test]
    fn format_1_opens() {
        let settings = Settings::open(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/tests/fixtures/format-1/settings.toml"
        ))
        .unwrap();
        assert_eq!((settings.device.as_deref(), settings.buffer_ms), (Some("USB"), Some(64)));
        let options = settings.render_options();
        assert_eq!(
            (options.mixer, options.studio.interpolation),
            (MixerKind::Studio, Interpolation::Linear)
        );
        assert_eq!(
            (options.studio.stereo_width, options.loops, options.usual_fade.as_millis()),
            (0.25, 3, 2500)
        );
    }

    #[test]
    fn an_edit_writes_only_what_it_changes() {
        let folder = folder_with(
            "# Mine.\nmixer = \"exact\" # the real thing\n\n# Slow.\nfade = 12\nloops = 3\n",
        );
        let path = folder.path().join("settings.toml");
        let edit = |settings: &mut Settings| {
            settings.mixer = Some(MixerKind::Studio);
            settings.loops = None;
        };
        assert_eq!(Settings::edit(&path, edit).unwrap(), Settings::open(&path).unwrap());
        let expected =
            "# Mine.\nmixer = \"studio\" # the real thing\n\n# Slow.\nfade = 12\nformat = 1\n";
        assert_eq!(std::fs::read_to_string(&path).unwrap(), expected);
    }
}
