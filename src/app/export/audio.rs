//! What all the audio files of one export have in common.

use crate::error::Result;
use crate::export::audio::{Cover, Depth, Format, Normalization, Recording, ReplayGain};
use crate::render::{Ending, Length, Rate, RenderOptions};

/// The form of an export's audio files.
#[derive(Debug, Clone, Default)]
pub(crate) struct AudioOptions {
    pub(crate) format: Format,
    /// Without one, each recording's own.
    pub(crate) rate: Option<Rate>,
    pub(crate) depth: Depth,
    pub(crate) normalize: Option<Normalization>,
    /// A file for each channel, in place of the mix.
    pub(crate) stems: bool,
    /// Keys and values for [`Metadata::set`](crate::export::audio::Metadata::set).
    pub(crate) tags: Vec<(String, String)>,
    pub(crate) cover: Option<Cover>,
    pub(crate) replay_gain: bool,
}

impl AudioOptions {
    pub(super) fn apply(&self, recording: &mut Recording) -> Result<()> {
        recording.format = self.format;
        recording.depth = self.depth;
        if let Some(rate) = self.rate {
            recording.options.rate = rate;
        }
        if let Some(cover) = &self.cover {
            recording.metadata.cover = Some(cover.clone());
        }
        for (key, value) in &self.tags {
            recording.metadata.set(key, value)?;
        }
        Ok(())
    }

    /// Gives an album its gain and its ReplayGain tags. Each of those takes a rendering of it all.
    pub(super) fn set_levels(&self, album: &mut [Recording]) {
        if let Some(normalization) = self.normalize {
            let gain = normalization.gain(&*album);
            for recording in &mut *album {
                recording.options.gain *= gain;
            }
        }
        if self.replay_gain {
            let levels = ReplayGain::of_album(album);
            for (recording, level) in album.iter_mut().zip(levels) {
                recording.metadata.replay_gain = level;
            }
        }
    }
}

/// The settings that shape `recording` and are not at their defaults, as the settings file has them.
pub(super) fn unusual_settings(recording: &Recording) -> Vec<String> {
    let usual = RenderOptions::default();
    let options = &recording.options;
    let mut settings = Vec::new();
    if options.mixer != usual.mixer && (recording.format != Format::S8 || !options.is_studio()) {
        settings.push(format!("mixer = {}", options.mixer));
    }
    if options.is_studio() && recording.format != Format::S8 {
        if options.studio.interpolation != usual.studio.interpolation {
            settings.push(format!("interpolation = {}", options.studio.interpolation));
        }
        if options.studio.stereo_width != usual.studio.stereo_width {
            settings.push(format!("stereo_width = {}", options.studio.stereo_width));
        }
    }
    let length = options.length.or(recording.cue.frames.map(Length::Frames));
    let plays_passes = length.is_none()
        && recording.cue.setup.song.is_some()
        && matches!(options.ending, Ending::Auto | Ending::Fade);
    if plays_passes && options.loops != usual.loops {
        settings.push(format!("loops = {}", options.loops));
    }
    let fades_as_usual = plays_passes && options.fade.is_none() && recording.format != Format::S8;
    if fades_as_usual && options.usual_fade != usual.usual_fade {
        settings.push(format!("fade = {}", options.usual_fade.as_secs_f64()));
    }
    settings
}
