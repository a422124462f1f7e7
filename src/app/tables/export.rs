//! Effects as recordings, and comparisons as files.

use std::path::Path;
use std::time::Duration;

use crate::app::export::Named;
use crate::app::kinds;
use crate::cue::Cue;
use crate::error::{Error, Result};
use crate::export::audio::Recording;
use crate::files::{self, Overwrite};
use crate::fx::{Comparison, Effects, Row, View};
use crate::game::Game;
use crate::render::{MixerKind, RenderOptions};

/// Which of its two numbers an effect goes by.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Numbering {
    Game,
    Bank,
}

/// Makes recordings of a game's effects.
pub(crate) struct EffectRecorder<'a> {
    pub(crate) game: &'a Game,
    pub(crate) effects: &'a Effects,
    pub(crate) numbering: Numbering,
    /// How long an effect that loops sounds before it is released.
    pub(crate) hold: Duration,
    pub(crate) options: RenderOptions,
}

impl EffectRecorder<'_> {
    /// A row's sound, with a file name and a title that say which numbering they use.
    pub(crate) fn recording(&self, row: &Row) -> Named {
        let number = row.game;
        let (mut name, mut title) = match self.numbering {
            Numbering::Game => {
                (format!("game {number:03}"), format!("game {number} (bank {})", row.bank_text()))
            }
            Numbering::Bank => (format!("bank {number:03}"), format!("bank {number}")),
        };
        let loops = self.effects.frames(row).is_none();
        for part in row.name.as_deref().into_iter().chain(loops.then_some("(loops)")) {
            name = format!("{name} {part}");
            title = format!("{title} {part}");
        }
        let mut options = self.options.clone();
        let cue = match self.speech_through_driver(row) {
            Some(cue) => {
                options.mixer = MixerKind::Cartridge;
                cue
            }
            None => self.effects.cue(row, self.hold),
        };
        if options.mixer == MixerKind::Cartridge && self.is_inexact(row) {
            options.mixer = MixerKind::Exact;
        }
        let mut recording = Recording::new(cue, options);
        recording.offer_cartridge(self.game.cartridge());
        recording.metadata.title = title;
        recording.metadata.album = self.game.name().into();
        recording.metadata.track = Some(number.0.into());
        Named { name, recording }
    }

    /// Whether the row is speech that the game's own driver does not get to decode.
    pub(crate) fn is_inexact(&self, row: &Row) -> bool {
        row.speech(&self.effects.bank).is_some() && self.speech_through_driver(row).is_none()
    }

    /// The cue for a row's speech, if the driver runs and makes sound of it. Not every build has a
    /// decoder.
    fn speech_through_driver(&self, row: &Row) -> Option<Cue> {
        let clip = row.speech(&self.effects.bank)?;
        if self.options.mixer_is_chosen && self.options.mixer != MixerKind::Cartridge {
            return None;
        }
        let cue = self.effects.driver_speech_cue(clip);
        let (_, samples) = self.game.cartridge().record(&cue, cue.frames?).ok()?;
        let sounds = samples.iter().any(|&sample| sample != samples[0]);
        sounds.then_some(cue)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub(crate) enum ComparisonFormat {
    Csv,
    Json,
    Html,
}

impl ComparisonFormat {
    const ALL: [Self; 3] = [Self::Csv, Self::Json, Self::Html];

    fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Csv => &["csv"],
            Self::Json => &["json"],
            Self::Html => &["html", "htm"],
        }
    }

    /// The format that the extension of `path` promises.
    pub(crate) fn of_path(path: &Path) -> Result<Self> {
        let extension = kinds::extension(path);
        let format = Self::ALL.into_iter().find(|it| it.extensions().contains(&&*extension));
        format.ok_or_else(|| {
            Error::request("a comparison's name must end in .csv, .json or .html").in_file(path)
        })
    }

    /// Fails if the extension of `path` promises another kind of file.
    pub(crate) fn require(self, path: &Path) -> Result<()> {
        kinds::require(path, self.extensions())
    }

    /// CSV holds one view. The others hold both.
    pub(crate) fn text(self, comparison: &Comparison, view: View) -> Result<String> {
        match self {
            Self::Csv => Ok(comparison.to_csv(view)),
            Self::Json => Ok(format!("{}\n", comparison.to_json())),
            Self::Html => comparison.to_html(),
        }
    }
}

/// Writes a comparison in the format that the extension of `path` names.
pub(crate) fn export_comparison(
    comparison: &Comparison,
    view: View,
    path: &Path,
    overwrite: Overwrite,
) -> Result<()> {
    let format = ComparisonFormat::of_path(path)?;
    overwrite.check(path)?;
    files::write(path, format.text(comparison, view)?.as_bytes(), overwrite)
}
