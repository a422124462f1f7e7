//! The settings at the top of a song file.

use crate::error::Result;
use crate::gax::write::{Settings, SongDraft, encode_title};
use crate::gax::{Reverb, Song, Tap};
use crate::project::Target;
use crate::project::fields::{Document, Field, Fields};

const KEYS: [&str; 14] = [
    "title",
    "artist",
    "instruments",
    "rows",
    "volume",
    "rate",
    "reverb",
    "fx_voices",
    "fx_rate",
    "half_rate_fx",
    "jingles",
    "jingle_channels",
    "jingle_memory_ms",
    "replaces",
];

pub(in crate::project) struct Header<'a> {
    pub(in crate::project) fields: Fields<'a>,
    pub(in crate::project) title: &'a str,
    pub(in crate::project) artist: &'a str,
    /// Without the room for jingles, which depends on other songs.
    pub(in crate::project) settings: Settings,
    pub(in crate::project) replaces: Option<Target>,
    pub(super) rows: Option<u16>,
}

impl<'a> Header<'a> {
    pub(super) fn read(document: &'a Document<'a>) -> Result<Self> {
        let fields = document.fields(&KEYS)?;
        let title =
            fields.read("title", |it| it.parsed(|text| encode_title(text, "").and(Ok(text))));
        let title = title?.unwrap_or_default();
        let artist =
            fields.read("artist", |it| it.parsed(|text| encode_title(title, text).and(Ok(text))));
        let usual = Settings::default();
        let settings = Settings {
            volume: fields.number_or("volume", usual.volume)?,
            rate: fields.number_or("rate", usual.rate)?,
            fx_rate: fields.number_or("fx_rate", usual.fx_rate)?,
            fx_voices: fields.number_or("fx_voices", usual.fx_voices)?,
            half_rate_fx: fields.flag_or("half_rate_fx", usual.half_rate_fx)?,
            reverb: fields.read("reverb", reverb)?.unwrap_or_default(),
            jingle_channels: 0,
        };
        Ok(Self {
            fields,
            title,
            artist: artist?.unwrap_or_default().trim(),
            settings,
            replaces: fields.read("replaces", target)?,
            rows: fields.read("rows", |rows| rows.number_in(1..=Song::MAX_ROWS))?,
        })
    }
}

fn reverb(field: Field<'_>) -> Result<Reverb> {
    let fields = field.fields(&["channels", "taps", "memory_ms"])?;
    let mut reverb =
        Reverb { wet_channels: fields.require("channels", 2)?.number()?, ..Reverb::default() };
    let taps =
        fields.require("taps", "[[200, 6]]")?.tuple(0..=3, "a list of at most three taps")?;
    for (tap, field) in reverb.taps.iter_mut().zip(taps) {
        let pair = field.tuple(2..=2, "a tap as [delay in ms, gain in sixteenths]")?;
        *tap = Tap { delay_ms: pair[0].number()?, gain: pair[1].number()? };
    }
    reverb.memory_ms = fields.number_or("memory_ms", reverb.longest_delay_ms())?;
    Ok(reverb)
}

fn target(field: Field<'_>) -> Result<Target> {
    let form =
        "a song's number, an address like \"0x08001f54\", { game = 1 } or { title = \"Boss\" }";
    if field.value().is_table() {
        let fields = field.fields(&["game", "title"])?;
        return match (fields.get("game"), fields.get("title")) {
            (Some(number), None) => Ok(Target::Game(number.number()?)),
            (None, Some(title)) => Ok(Target::Title(title.text()?.into())),
            _ => Err(field.expected(form)),
        };
    }
    let address = field.text().ok().and_then(|text| text.parse().ok()).map(Target::Address);
    let number = field.number::<u16>().ok().map(|number| Target::Number(number.into()));
    address.or(number).ok_or_else(|| field.expected(form))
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
