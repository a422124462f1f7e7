//! What an imported song has to fit.

use crate::engine::Params;
use crate::error::{Error, Result};
use crate::gax::write::Settings;
use crate::gax::{Driver, Generation, Layout, MixRate, Song};
use crate::project::{Demand, Project, Rom};

/// A row may need one channel for its speed and another to end its pattern.
const MIN_CHANNELS: usize = 2;

/// Notes that ring on could fill all 32, but the console mixes each channel in software.
const USUAL_CHANNELS: usize = 16;

/// The fewest channels that modules have. A game's rate is lowered until there is memory for them.
const MODULE_CHANNELS: u32 = 4;
const LOWER_RATES: [u32; 6] = [21025, 18158, 15769, 13380, 11469, 10513];

/// The driver, the mixing rate and the most channels for a song.
///
/// The default is GAX 3.05 at 15769 Hz, with the channels that the module needs: up to 16, or
/// more if it has as many itself.
#[derive(Debug, Clone)]
pub struct Target {
    pub(super) driver: Driver,
    pub(super) settings: Settings,
    channels: Option<usize>,
    /// What the game overrides.
    pub(super) params: Params,
    pub(super) is_for_a_game: bool,
}

impl Default for Target {
    fn default() -> Self {
        Self {
            driver: Layout::Gax304.usual_driver(),
            settings: Settings::default(),
            channels: None,
            params: Params::default(),
            is_for_a_game: false,
        }
    }
}

impl Target {
    /// The driver of `project`, and the rate of its first song.
    pub(crate) fn like(project: &Project) -> Self {
        let mut target = Self { driver: project.driver(), ..Self::default() };
        if let Some(settings) = project.first_settings() {
            target.settings.rate = settings.rate;
            target.settings.fx_voices = settings.fx_voices;
        }
        target
    }

    /// As the game's own songs are: at their commonest rate or else at `rate`, with their room for
    /// effects and jingles, and with no more channels or work memory than the largest.
    pub fn for_game(rom: &Rom, rate: Option<u16>) -> Result<Self> {
        let songs = &rom.songs;
        let demands: Vec<_> = songs.iter().map(|it| Demand::of(it, songs)).collect();
        let commonness = |own: Demand| demands.iter().filter(|it| it.rate == own.rate).count();
        // A jingle keeps no room for jingles, and so is no model for music.
        let rank = |&index: &usize| {
            let own = demands[index];
            (commonness(own), own.rate, own.jingle_channels, own.fx_voices)
        };
        let index = (0..songs.len()).max_by_key(rank);
        let index = index.ok_or_else(|| Error::request("the game has no song to go by"))?;
        let (model, song) = (&songs[index], &songs[index].song);
        let mut demand = demands[index];
        if let Some(hz) = rate {
            if model.params.mixing_rate.is_some() {
                let fixed = demand.rate.nominal();
                return Err(Error::request(format!("the game plays every song at {fixed} Hz")));
            }
            demand.rate = MixRate::for_request(hz.into(), &song.driver);
        }
        let mut settings = Settings {
            fx_rate: song.fx_rate,
            fx_voices: demand.fx_voices as u8,
            half_rate_fx: song.half_rate_fx,
            jingle_channels: song.jingle_channels,
            ..Settings::default()
        };
        // The delay line is shared with the jingles, which may have reverb though this song has none.
        if demand.jingle_channels == 0 {
            demand.reverb_ms = 0;
        } else if song.driver.generation() == Generation::Gax2 {
            let jingles = songs.iter().filter(|it| song.jingles.contains(&it.song.address));
            demand.reverb_ms = jingles.map(|it| it.song.reverb.memory_ms).max().unwrap_or(0);
        }
        settings.reverb.jingle_memory_ms = demand.reverb_ms;
        let budget = rom.memory_budget(model);
        let most = demands.iter().map(|it| it.channels).max().unwrap_or(0);
        let fitting = |demand: Demand| {
            (1..=most)
                .rfind(|&channels| Demand { channels, ..demand }.bytes() <= budget)
                .unwrap_or(0)
        };
        if rate.is_none() && model.params.mixing_rate.is_none() {
            for hz in LOWER_RATES {
                if fitting(demand) < most.min(MODULE_CHANNELS) {
                    demand.rate = demand.rate.min(MixRate::for_request(hz, &song.driver));
                }
            }
        }
        settings.rate = demand.rate.nominal() as u16;
        let channels = fitting(demand) as usize;
        if channels == 0 {
            let message = format!("the game has no work memory for a song at {} Hz", settings.rate);
            return Err(Error::request(message));
        }
        Ok(Self {
            driver: song.driver.clone(),
            settings,
            channels: Some(channels.max(MIN_CHANNELS)),
            params: model.params.clone(),
            is_for_a_game: true,
        })
    }

    /// Mixes at `hz`, or else at the driver's next rate above it.
    pub fn set_rate(&mut self, hz: u16) {
        self.settings.rate = MixRate::for_request(hz.into(), &self.driver).nominal() as u16;
    }

    /// Uses at most `count` channels, which is taken to be from 2 to 32.
    pub fn set_channels(&mut self, count: usize) {
        self.channels = Some(count.clamp(MIN_CHANNELS, Song::MAX_CHANNELS));
    }

    /// The most channels for a module that plays notes in `used` of its own.
    pub(super) fn channels(&self, used: usize) -> usize {
        self.channels.unwrap_or((used + 1).clamp(USUAL_CHANNELS, Song::MAX_CHANNELS))
    }

    pub(super) fn mix_rate(&self) -> MixRate {
        MixRate::for_request(self.settings.rate.into(), &self.driver)
    }
}
