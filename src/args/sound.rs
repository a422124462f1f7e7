//! The arguments that say how music sounds and how long it lasts, wherever it goes.

use std::time::Duration;

use crate::app::settings::Settings;
use crate::engine::Params;
use crate::error::{Error, Result};
use crate::game::{Game, Track};
use crate::mixer::Interpolation;
use crate::render::{Ending, Length, MixerKind, RenderOptions};
use clap::ValueEnum;

use super::print;
use crate::text::time;

#[derive(Debug, Clone, Copy, ValueEnum)]
enum MixerName {
    /// The console's own sound: 8 bits, mono
    Exact,
    /// The same music at full quality, in stereo
    Studio,
    /// The game's own driver, run as code
    Cartridge,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum InterpolationName {
    Nearest,
    Linear,
    Sinc,
}

/// The mixer, and what a game would set in the driver. Songs and effects share these.
#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Sound")]
pub(crate) struct MixerArgs {
    /// Which mixer makes the sound [default: exact]
    #[arg(long, value_enum)]
    mixer: Option<MixerName>,
    /// The studio mixer's interpolation [default: sinc]
    #[arg(long, value_enum, value_name = "KIND")]
    interpolation: Option<InterpolationName>,
    /// The studio mixer's stereo width, from 0 (mono) to 1
    #[arg(long, value_name = "WIDTH", value_parser = within(0.0, 1.0))]
    stereo_width: Option<f32>,
    /// Make it louder or quieter, in dB
    #[arg(long, value_name = "DB", allow_negative_numbers = true, value_parser = within(-120.0, 60.0))]
    gain: Option<f32>,
    /// The rate that the driver mixes at [default: the song's]
    #[arg(long, value_name = "HZ")]
    mixing_rate: Option<u16>,
    /// The rate that a driver from 2.3 on mixes effects at [default: the song's]
    #[arg(long, value_name = "HZ")]
    fx_mixing_rate: Option<u16>,
    /// The driver's master volume, up to 256
    #[arg(long, value_name = "LEVEL", value_parser = clap::value_parser!(u32).range(..=256))]
    volume: Option<u32>,
    /// The driver's number of effect voices [default: the song's]
    #[arg(long, value_name = "COUNT")]
    fx_channels: Option<u8>,
}

fn within(lowest: f32, highest: f32) -> impl Fn(&str) -> std::result::Result<f32, String> + Clone {
    move |text| {
        let value = text.parse().ok().filter(|value| (lowest..=highest).contains(value));
        value.ok_or_else(|| format!("expected a number from {lowest} to {highest}"))
    }
}

impl MixerArgs {
    /// The user's settings, with these arguments over them.
    pub(crate) fn options(&self) -> Result<RenderOptions> {
        let mut options = Settings::load()?.render_options();
        let tunes_studio = self.interpolation.is_some() || self.stereo_width.is_some();
        options.mixer = match self.mixer {
            Some(MixerName::Exact) => MixerKind::Exact,
            Some(MixerName::Studio) => MixerKind::Studio,
            Some(MixerName::Cartridge) => MixerKind::Cartridge,
            None if tunes_studio => MixerKind::Studio,
            None => options.mixer,
        };
        options.mixer_is_chosen = self.chooses_mixer();
        options.studio.interpolation = match self.interpolation {
            Some(InterpolationName::Nearest) => Interpolation::Nearest,
            Some(InterpolationName::Linear) => Interpolation::Linear,
            Some(InterpolationName::Sinc) => Interpolation::Sinc,
            None => options.studio.interpolation,
        };
        options.studio.stereo_width = self.stereo_width.unwrap_or(options.studio.stereo_width);
        options.gain = self.gain.map_or(1.0, |decibels| 10_f32.powf(decibels / 20.0));
        Ok(options)
    }

    /// Whether these arguments say which mixer to use.
    pub(crate) fn chooses_mixer(&self) -> bool {
        self.mixer.is_some() || self.interpolation.is_some() || self.stereo_width.is_some()
    }

    /// Only exact playback at the song's own rate is sure to miss the holes in a trimmed set.
    pub(crate) fn warn_if_trimmed(&self, game: &Game, options: &RenderOptions) {
        if game.is_trimmed() && (options.is_studio() || self.mixing_rate.is_some()) {
            let file = game.location();
            let result = if options.is_studio() { "are filled in" } else { "may click" };
            print::warning(format_args!(
                "{}: this set is trimmed, so parts of its samples are missing and {result}",
                file.display()
            ));
        }
    }

    pub(crate) fn override_params(&self, params: &mut Params) {
        params.mixing_rate = self.mixing_rate.map(u32::from).or(params.mixing_rate);
        params.fx_mixing_rate = self.fx_mixing_rate.map(u32::from).or(params.fx_mixing_rate);
        params.volume = self.volume.or(params.volume);
        params.fx_channels = self.fx_channels.or(params.fx_channels);
    }
}

/// All of [`MixerArgs`], and what applies to music only.
#[derive(Debug, Clone, clap::Args)]
pub(crate) struct SoundArgs {
    #[command(flatten)]
    pub(crate) mixer: MixerArgs,
    /// Silence these channels, counted from 1: 1,3-5
    #[arg(long, value_name = "CHANNELS", value_parser = channel_mask, help_heading = "Sound")]
    mute: Option<u32>,
    /// Silence all channels but these
    #[arg(long, value_name = "CHANNELS", value_parser = channel_mask, conflicts_with = "mute", help_heading = "Sound")]
    solo: Option<u32>,

    /// Passes of a looping song [default: 2, or 1 for a jingle]
    #[arg(long, value_name = "COUNT", value_parser = clap::value_parser!(u32).range(1..), help_heading = "Length")]
    loops: Option<u32>,
    /// Stop after one pass, or after --loops, and let the last notes ring out
    #[arg(long, help_heading = "Length")]
    stop_at_end: bool,
    /// The fade after the last pass, or at the end of --length [default: 10]
    #[arg(long, value_name = "TIME", value_parser = time::parse, help_heading = "Length")]
    fade: Option<Duration>,
    /// The whole length, such as 90 or 1:30
    #[arg(long, value_name = "TIME", value_parser = time::parse, conflicts_with = "loops", help_heading = "Length")]
    length: Option<Duration>,
    /// Exactly this many video frames, just as the driver plays them
    #[arg(long, value_name = "N", conflicts_with_all = ["loops", "length"], help_heading = "Length")]
    frames: Option<u64>,
    /// Leave out this much of the beginning
    #[arg(long, value_name = "TIME", value_parser = time::parse, help_heading = "Length")]
    start: Option<Duration>,
    /// Fade in over this time
    #[arg(long, value_name = "TIME", value_parser = time::parse, help_heading = "Length")]
    fade_in: Option<Duration>,
}

fn channel_mask(text: &str) -> std::result::Result<u32, String> {
    let channel =
        |number: &str| number.trim().parse::<u32>().ok().filter(|number| (1..=32).contains(number));
    let range = |part: &str| {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        (channel(first)?..=channel(last)?)
            .map(|number| 1 << (number - 1))
            .reduce(|all, bit| all | bit)
    };
    let mask = text.split(',').try_fold(0, |all, part| Some(all | range(part)?));
    mask.ok_or_else(|| "expected channels from 1 to 32, like 1,3-5".into())
}

impl SoundArgs {
    /// Fails if `--solo` would leave nothing of the song.
    pub(crate) fn check_solo(&self, track: &Track) -> Result<()> {
        let count = track.song.channels.len();
        if self.solo.is_some_and(|heard| heard.trailing_zeros() as usize >= count) {
            let channels = print::counted(count, "channel");
            return Err(Error::request(format!(
                "\"{}\" has {channels}, and --solo names none of them",
                track.title
            )));
        }
        Ok(())
    }

    /// The user's settings, with these arguments over them.
    pub(crate) fn options(&self) -> Result<RenderOptions> {
        let mut options = self.mixer.options()?;
        options.muted_channels = self.solo.map(|heard| !heard).or(self.mute).unwrap_or(0);
        if self.stop_at_end {
            options.ending = Ending::Stop;
            options.loops = self.loops.unwrap_or(1);
        } else if let Some(loops) = self.loops {
            options.ending = Ending::Fade;
            options.loops = loops;
        }
        options.length = self.frames.map(Length::Frames).or(self.length.map(Length::Time));
        options.fade = self.fade;
        options.start = self.start.unwrap_or_default();
        options.fade_in = self.fade_in.unwrap_or_default();
        Ok(options)
    }
}
