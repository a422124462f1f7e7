//! What a listener can choose about the studio sound.

use std::fmt;

use serde::{Deserialize, Serialize};

/// How the studio mixer reads between a sample's bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Interpolation {
    /// Holds each byte, as the driver does. Bright, with images and aliases.
    Nearest,
    /// Draws straight lines between bytes. Duller, with weaker images.
    Linear,
    /// Band-limited at every pitch.
    #[default]
    Sinc,
}

impl fmt::Display for Interpolation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Nearest => "nearest",
            Self::Linear => "linear",
            Self::Sinc => "sinc",
        })
    }
}

/// The settings of a [`StudioMixer`](super::StudioMixer).
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct StudioOptions {
    /// How samples are resampled.
    pub interpolation: Interpolation,
    /// How far the channels are spread, from 0 for mono to 1. The default is 0.4.
    pub stereo_width: f32,
}

impl Default for StudioOptions {
    fn default() -> Self {
        Self { interpolation: Interpolation::default(), stereo_width: 0.4 }
    }
}
