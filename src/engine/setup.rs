//! What a game passes to the driver at start-up.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::rules::Rules;
use crate::error::{Error, Result};
use crate::gax::{FxBank, MixRate, Reverb, Song};

/// A song, an effect bank and the driver's parameters. At least one of the first two is needed.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Setup {
    /// Without one the driver plays its own silent song.
    pub song: Option<Arc<Song>>,
    /// Without one there are no effect voices, which in GAX 2 also makes the music quieter.
    pub fx_bank: Option<Arc<FxBank>>,
    /// What the game overrides.
    pub params: Params,
}

impl Setup {
    /// With the driver's default parameters.
    pub fn new(song: Option<Arc<Song>>, fx_bank: Option<Arc<FxBank>>) -> Self {
        Self { song, fx_bank, params: Params::default() }
    }
}

/// The driver's parameters, under the driver's names. `None` asks for the default.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Params {
    /// In Hz, raised to the next of the driver's rates. The default is the song's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mixing_rate: Option<u32>,
    /// From 2.3: the rate for effects. If it differs from the music's, they get a stream of their own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fx_mixing_rate: Option<u32>,
    /// The number of effect voices. The default is the song's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fx_channels: Option<u8>,
    /// The master volume. The default is 255, and more counts as that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub volume: Option<u32>,
    /// GAX 2, with [`Flags::LOWPASS`]: from 0 for off to 85.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub filter_depth: Option<u32>,
    /// From 3.05: frames added to each row.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub speed_adjust: Option<i8>,
    /// In JSON, a list of lower-case names.
    #[serde(skip_serializing_if = "Flags::is_empty")]
    pub flags: Flags,
}

impl Params {
    /// Takes over whatever `top` sets.
    pub(crate) fn overlay(&mut self, top: &Self) {
        self.mixing_rate = top.mixing_rate.or(self.mixing_rate);
        self.fx_mixing_rate = top.fx_mixing_rate.or(self.fx_mixing_rate);
        self.fx_channels = top.fx_channels.or(self.fx_channels);
        self.volume = top.volume.or(self.volume);
        self.filter_depth = top.filter_depth.or(self.filter_depth);
        self.speed_adjust = top.speed_adjust.or(self.speed_adjust);
        if !top.flags.is_empty() {
            self.flags = top.flags;
        }
    }
}

bitflags::bitflags! {
    /// The driver's flags, with the driver's bit values.
    #[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
    #[serde(try_from = "Vec<String>", into = "Vec<String>")]
    pub struct Flags: u16 {
        /// Does nothing: the song alone decides about reverb.
        const REVERB = 1;
        /// Effects pass through the reverb, if the song has one.
        const FX_REVERB = 2;
        /// GAX 2: allows the low-pass filter.
        const LOWPASS = 4;
        /// The song halts after one pass. Its voices are not silenced.
        const STOP_ON_SONG_END = 8;
        /// Jingles are refused.
        const NO_JINGLES = 16;
        /// GAX 2: effects are mixed at half the rate.
        const HALFRATE_FX = 32;
        /// From 2.3: the game uses speech.
        const SPEECH = 64;
    }
}

impl From<Flags> for Vec<String> {
    fn from(flags: Flags) -> Self {
        flags.iter_names().map(|(name, _)| name.to_lowercase()).collect()
    }
}

impl TryFrom<Vec<String>> for Flags {
    type Error = Error;

    fn try_from(names: Vec<String>) -> Result<Self> {
        let flag = |name: &String| {
            Self::from_name(&name.to_uppercase()).ok_or_else(|| {
                let known = Vec::from(Self::all()).join(", ");
                Error::request(format!("unknown flag `{name}`, expected one of {known}"))
            })
        };
        names.iter().map(flag).collect()
    }
}

/// What start-up settles for good.
#[derive(Debug, Clone)]
pub(super) struct Startup {
    pub(super) params: Params,
    pub(super) fx_bank: Option<Arc<FxBank>>,
    pub(super) rate: MixRate,
    /// Present only when there is a second stream.
    pub(super) fx_rate: Option<MixRate>,
    pub(super) fx_voices: usize,
    pub(super) fx_through_reverb: bool,
    pub(super) half_rate_fx: bool,
    /// In samples.
    pub(super) reverb_len: usize,
}

impl Startup {
    /// Settles the rates, which hold even across a change of song. [`Self::for_song`] does the rest.
    pub(super) fn resolve(setup: &Setup) -> Result<(Self, Arc<Song>)> {
        let Setup { song, fx_bank, params } = setup.clone();
        let (song, music_hz) = match (song, &fx_bank) {
            (Some(song), _) => (song, params.mixing_rate),
            (None, Some(bank)) => (
                Arc::new(Song::silent(bank.driver.clone())),
                params.fx_mixing_rate.or(params.mixing_rate),
            ),
            (None, None) => {
                return Err(Error::request("there is neither a song nor an effect bank to play"));
            }
        };
        let driver = &song.driver;
        if let Some(bank) =
            fx_bank.as_ref().filter(|bank| bank.driver.generation() != driver.generation())
        {
            let other = &bank.driver;
            return Err(Error::request(format!(
                "a GAX {driver} song cannot play with GAX {other} effects"
            )));
        }
        let rate = music_hz.map_or(song.mix_rate(), |hz| MixRate::for_request(hz, driver));
        let fx_rate = params
            .fx_mixing_rate
            .or((song.fx_rate != 0).then_some(song.fx_rate.into()))
            .map(|hz| MixRate::for_request(hz, driver))
            .filter(|&own| own != rate);
        let has_second_stream = fx_bank.is_some() && Rules::of(driver).has_second_stream;
        let fx_rate = if has_second_stream { fx_rate } else { None };
        if fx_rate.is_some() && params.flags.intersects(Flags::FX_REVERB | Flags::HALFRATE_FX) {
            return Err(Error::request(
                "the driver refuses the flags fx_reverb and halfrate_fx when effects have a rate of their own",
            ));
        }
        let startup = Self {
            params,
            fx_bank,
            rate,
            fx_rate,
            fx_voices: 0,
            fx_through_reverb: false,
            half_rate_fx: false,
            reverb_len: 0,
        };
        Ok((startup, song))
    }

    pub(super) fn for_song(self, song: &Song) -> Self {
        let flags = self.params.flags;
        let rules = Rules::of(&song.driver);
        let room_for_jingles = !flags.contains(Flags::NO_JINGLES)
            && (rules.always_fits_jingles || song.jingle_channels != 0);
        let memory_ms =
            if room_for_jingles { song.reverb.jingle_memory_ms } else { song.reverb.memory_ms };
        let fx_voices = self.params.fx_channels.unwrap_or(song.fx_voices);
        Self {
            fx_voices: if self.fx_bank.is_some() { fx_voices.into() } else { 0 },
            fx_through_reverb: flags.contains(Flags::FX_REVERB) && song.has_reverb(),
            half_rate_fx: rules.has_half_rate
                && self.fx_rate.is_none()
                && (song.half_rate_fx || flags.contains(Flags::HALFRATE_FX)),
            reverb_len: self.rate.samples_in(memory_ms.min(Reverb::MAX_MEMORY_MS)),
            ..self
        }
    }
}
