//! The settings at the top of a song file.

use serde::Deserialize;
use toml::Spanned;

use crate::error::Result;
use crate::gax::write::{Settings, SongDraft, encode_title};
use crate::gax::{Reverb, Tap};
use crate::project::Target;
use crate::project::text::TextFile;

/// Eight times unity. Games go a little past four times.
const LOUDEST_PLAIN_VOLUME: u16 = 2048;
const HIGHEST_RATE: u16 = 42049;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::project) struct Header {
    title: Option<Spanned<String>>,
    artist: Option<Spanned<String>>,
    pub(in crate::project) instruments: Option<Spanned<String>>,
    pub(super) rows: Option<Spanned<u16>>,
    volume: Option<Spanned<u16>>,
    rate: Option<Spanned<u16>>,
    reverb: Option<Spanned<WrittenReverb>>,
    fx_voices: Option<u8>,
    fx_rate: Option<u16>,
    half_rate_fx: Option<bool>,
    pub(in crate::project) jingles: Option<Vec<Spanned<String>>>,
    pub(in crate::project) jingle_channels: Option<u32>,
    pub(in crate::project) jingle_memory_ms: Option<u32>,
    replaces: Option<Spanned<WrittenTarget>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a reverb like { channels = 2, taps = [[200, 6]] }")]
struct WrittenReverb {
    channels: u32,
    taps: Vec<Spanned<WrittenTap>>,
    memory_ms: Option<u32>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a tap as [delay in ms, gain in sixteenths]")]
enum WrittenTap {
    Pair(u32, u32),
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
#[serde(expecting = "expected a song's number, an address like \"0x08001f54\", { game = 1 } or \
                     { title = \"Boss\" }")]
enum WrittenTarget {
    Number(u16),
    Address(String),
    Game { game: u16 },
    Title { title: String },
}

impl Header {
    /// The title and the artist.
    pub(in crate::project) fn names(&self, file: &TextFile) -> Result<(String, String)> {
        let text = |written: &Option<Spanned<String>>| {
            written.as_ref().map_or(String::new(), |text| text.get_ref().clone())
        };
        let (title, artist) = (text(&self.title), text(&self.artist));
        if let Some(written) = &self.title {
            file.parsed(written, |title| encode_title(title, ""))?;
        }
        if let Some(written) = &self.artist {
            file.parsed(written, |artist| encode_title(&title, artist))?;
        }
        Ok((title, artist.trim().into()))
    }

    /// Without the room for jingles, which depends on other songs.
    pub(in crate::project) fn settings(&self, file: &TextFile) -> Result<Settings> {
        let usual = Settings::default();
        let mut reverb = Reverb::default();
        if let Some(written) = self.reverb.as_ref().map(Spanned::get_ref) {
            file.at_most(&written.taps, reverb.taps.len(), "taps")?;
            for (tap, pair) in reverb.taps.iter_mut().zip(&written.taps) {
                let WrittenTap::Pair(delay_ms, gain) = *pair.get_ref();
                *tap = Tap { delay_ms, gain };
            }
            reverb.wet_channels = written.channels;
            reverb.memory_ms = written.memory_ms.unwrap_or(reverb.longest_delay_ms());
        }
        Ok(Settings {
            volume: self.volume.as_ref().map_or(usual.volume, |it| *it.get_ref()),
            rate: self.rate.as_ref().map_or(usual.rate, |it| *it.get_ref()),
            fx_rate: self.fx_rate.unwrap_or(usual.fx_rate),
            fx_voices: self.fx_voices.unwrap_or(usual.fx_voices),
            half_rate_fx: self.half_rate_fx.unwrap_or(usual.half_rate_fx),
            reverb,
            jingle_channels: 0,
        })
    }

    pub(in crate::project) fn target(&self, file: &TextFile) -> Result<Option<Target>> {
        let Some(written) = &self.replaces else { return Ok(None) };
        Ok(Some(match written.get_ref() {
            WrittenTarget::Number(number) => Target::Number((*number).into()),
            WrittenTarget::Game { game } => Target::Game(*game),
            WrittenTarget::Title { title } => Target::Title(title.clone()),
            WrittenTarget::Address(text) => Target::Address(text.parse().map_err(|_| {
                file.expected(written, "an address like \"0x08001f54\", or { title = \"Boss\" }")
            })?),
        }))
    }

    pub(in crate::project) fn states_effects(&self) -> bool {
        self.fx_voices.is_some() || self.fx_rate.is_some() || self.half_rate_fx.is_some()
    }

    pub(in crate::project) fn states_jingle_room(&self) -> bool {
        self.jingles.is_some() || self.jingle_channels.is_some() || self.jingle_memory_ms.is_some()
    }

    /// What a game's data could hold, but a person does not mean.
    pub(super) fn doubts(&self, file: &TextFile, channels: usize) -> Vec<String> {
        let mut doubts = Vec::new();
        if let Some(reverb) = &self.reverb
            && reverb.get_ref().channels as usize > channels
        {
            let wanted = format!("reverb on at most the song's {channels} channels");
            doubts.push(file.expected(reverb, wanted));
        }
        if let Some(volume) = &self.volume
            && *volume.get_ref() > LOUDEST_PLAIN_VOLUME
        {
            let message =
                "256 is full volume, and this much overflows the driver's sums into noise";
            doubts.push(file.fault(file.of(volume), message));
        }
        if let Some(rate) = &self.rate
            && *rate.get_ref() > HIGHEST_RATE
        {
            let message =
                format!("the driver's highest rate is {HIGHEST_RATE}, which it takes instead");
            doubts.push(file.fault(file.of(rate), message));
        }
        doubts.iter().map(ToString::to_string).collect()
    }
}

/// What a GAX 3 song keeps so that jingles can interrupt it.
#[derive(Debug, Clone, Copy)]
pub(in crate::project) struct JingleRoom {
    pub(in crate::project) channels: u32,
    pub(in crate::project) memory_ms: u32,
}

impl JingleRoom {
    /// Just enough for the song's own jingles.
    pub(in crate::project) fn needed(song: &SongDraft, songs: &[SongDraft]) -> Self {
        let jingles = song.jingles.iter().map(|&jingle| &songs[jingle]);
        let memory_ms = |song: &SongDraft| song.settings.reverb.memory_ms;
        Self {
            channels: jingles.clone().map(|it| it.score.channels() as u32).max().unwrap_or(0),
            memory_ms: jingles.map(memory_ms).fold(memory_ms(song), u32::max),
        }
    }
}
