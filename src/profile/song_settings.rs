//! What a profile says about one song.

use std::collections::BTreeMap;
use std::num::NonZeroU16;
use std::time::Duration;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use toml_edit::Value;

use crate::text;

/// One song's own settings. Whatever is `None` is left to the file and to the user's settings.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "settings like { loops = 3, fade = 5 }")]
pub(crate) struct SongSettings {
    /// Kept under `songs.names`.
    #[serde(skip)]
    pub(crate) title: Option<String>,
    pub(crate) artist: Option<String>,
    pub(crate) loops: Option<NonZeroU16>,
    /// The whole length, with the fade.
    #[serde(deserialize_with = "time")]
    pub(crate) length: Option<Duration>,
    #[serde(deserialize_with = "time")]
    pub(crate) fade: Option<Duration>,
    /// In the album, from 1.
    pub(crate) place: Option<NonZeroU16>,
    pub(crate) hidden: Option<bool>,
    pub(crate) tags: Tags,
}

impl SongSettings {
    pub(super) fn overlay(&mut self, top: Self) {
        // Each of the two says how long the song plays.
        if top.loops.is_some() || top.length.is_some() {
            self.loops = top.loops;
            self.length = top.length;
        }
        self.artist = top.artist.or(self.artist.take());
        self.fade = top.fade.or(self.fade);
        self.place = top.place.or(self.place);
        self.hidden = top.hidden.or(self.hidden);
        self.tags.0.extend(top.tags.0);
    }

    /// The keys that can be edited, with their values as a file has them.
    pub(super) fn entries(&self) -> [(&'static str, Option<Value>); 6] {
        let count = |count: NonZeroU16| Value::from(i64::from(count.get()));
        let seconds = |time: Duration| Value::from(time.as_secs_f64());
        [
            ("artist", self.artist.as_ref().map(Value::from)),
            ("loops", self.loops.map(count)),
            ("length", self.length.map(seconds)),
            ("fade", self.fade.map(seconds)),
            ("place", self.place.map(count)),
            ("hidden", self.hidden.map(Value::from)),
        ]
    }
}

/// Tags for audio files. A year or a disc may be written as a number, and a date as one.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Tags(pub(crate) BTreeMap<String, String>);

impl<'de> Deserialize<'de> for Tags {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut tags = BTreeMap::new();
        for (key, value) in toml::Table::deserialize(deserializer)? {
            let text = match value {
                toml::Value::String(text) => text,
                toml::Value::Integer(number) => number.to_string(),
                toml::Value::Datetime(date) => date.to_string(),
                _ => return Err(D::Error::custom(format!("expected text in quotes for `{key}`"))),
            };
            tags.insert(key.to_lowercase(), text);
        }
        Ok(Self(tags))
    }
}

fn time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Duration>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected seconds, or a time in quotes like \"1:30\"")]
    enum Written {
        Seconds(f64),
        Text(String),
    }
    let text = match Written::deserialize(deserializer)? {
        Written::Seconds(seconds) => seconds.to_string(),
        Written::Text(text) => text,
    };
    text::time::parse(&text).map(Some).map_err(D::Error::custom)
}
