//! A game's songs as an album: their recordings, their file names and a playlist.

use std::fmt::Write;
use std::str::FromStr;

use crate::error::{Error, Result};
use crate::export::audio::{Metadata, Recording};
use crate::game::{Game, Track};
use crate::render::{Ending, Length, RenderOptions};
use crate::text::{self, printable};

/// A song with its tags, to be written or played.
///
/// A minigsf's `volume` applies, and so do its `length` and `fade` unless `options` have a length
/// or an ending of their own.
pub fn recording(game: &Game, track: &Track, options: &RenderOptions) -> Recording {
    let mut recording = Recording::new(track.setup(), options.clone());
    let album = track.tags().and_then(|tags| tags.get("game")).unwrap_or(game.name());
    recording.metadata = Metadata {
        title: track.title.clone(),
        artist: track.artist.clone(),
        album: album.to_owned(),
        track: Some(track.number),
        ..Metadata::default()
    };
    recording.origin = Some(format!("{}, song {}", game.location().display(), track.number));
    let Some(tags) = track.tags() else { return recording };
    let options = &mut recording.options;
    options.gain *= tags.volume() as f32;
    let has_own_end = options.length.is_some() || options.ending != Ending::Auto;
    if let Some(length) = tags.length().filter(|length| !length.is_zero() && !has_own_end) {
        let fade = options.fade.unwrap_or(tags.fade());
        options.fade = Some(fade);
        options.length =
            Some(Length::Time(length.saturating_add(fade).saturating_sub(options.start)));
    }
    recording
}

/// A pattern for file names, such as `{number} {title}`.
///
/// It may hold `{number}`, `{game_number}`, `{title}`, `{artist}`, `{game}` and `{address}`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NameTemplate(Vec<(String, Option<Field>)>);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Field {
    Number,
    GameNumber,
    Title,
    Artist,
    Game,
    Address,
}

const FIELDS: [(&str, Field); 6] = [
    ("number", Field::Number),
    ("game_number", Field::GameNumber),
    ("title", Field::Title),
    ("artist", Field::Artist),
    ("game", Field::Game),
    ("address", Field::Address),
];

impl Default for NameTemplate {
    fn default() -> Self {
        Self(vec![(String::new(), Some(Field::Number)), (" ".into(), Some(Field::Title))])
    }
}

impl FromStr for NameTemplate {
    type Err = Error;

    fn from_str(mut text: &str) -> Result<Self> {
        let mut parts = Vec::new();
        while let Some((before, rest)) = text.split_once('{') {
            let (name, after) =
                rest.split_once('}').ok_or_else(|| Error::request("a `{` has no `}`"))?;
            let (_, field) =
                FIELDS.into_iter().find(|(known, _)| *known == name).ok_or_else(|| {
                    let known = FIELDS.map(|(name, _)| format!("{{{name}}}")).join(", ");
                    Error::request(format!("unknown field {{{name}}}, expected one of {known}"))
                })?;
            parts.push((before.to_owned(), Some(field)));
            text = after;
        }
        parts.push((text.to_owned(), None));
        Ok(Self(parts))
    }
}

impl NameTemplate {
    /// The name for one song. Pass it through [`FileNames`](crate::text::FileNames) before use.
    pub fn fill(&self, game: &Game, track: &Track) -> String {
        let width = game.tracks().len().to_string().len().max(2);
        let value = |field| match field {
            Field::Number => format!("{:0width$}", track.number),
            Field::GameNumber => match track.game_numbers.first() {
                Some(number) => format!("{number:0width$}"),
                None if game.has_game_numbers() => "unused".into(),
                None => "unknown".into(),
            },
            Field::Title if self.has_a_number() => unnumbered_title(track).to_owned(),
            Field::Title => track.title.clone(),
            Field::Artist => track.artist.clone(),
            Field::Game => game.name().to_owned(),
            Field::Address => track.song.address.to_string(),
        };
        self.0
            .iter()
            .map(|(text, field)| format!("{text}{}", field.map(value).unwrap_or_default()))
            .collect()
    }

    fn has_a_number(&self) -> bool {
        self.0.iter().any(|(_, field)| matches!(field, Some(Field::Number | Field::GameNumber)))
    }
}

/// The title, less the `02 ` or `102 - ` of one that was taken from a numbered minigsf's name.
fn unnumbered_title(track: &Track) -> &str {
    let title = &*track.title;
    let stem = track.rip.as_ref().and_then(|rip| rip.file_name.file_stem());
    let is_file_name = stem.is_some_and(|stem| text::decode(stem.as_encoded_bytes()) == title);
    let rest = title.trim_start_matches(|c: char| c.is_ascii_digit());
    let name = rest.trim_start_matches([' ', '-', '.', '_']);
    let is_numbered = matches!(title.len() - rest.len(), 2 | 3) && name != rest && !name.is_empty();
    if is_file_name && is_numbered { name } else { title }
}

/// An `.m3u8` playlist of files that lie beside it, each given by name, tags and seconds.
pub fn playlist<'a>(files: impl IntoIterator<Item = (&'a str, &'a Metadata, f64)>) -> String {
    files.into_iter().fold("#EXTM3U\n".to_owned(), |mut text, (name, metadata, seconds)| {
        let Metadata { title, artist, .. } = metadata;
        let label = if artist.is_empty() { title.clone() } else { format!("{artist} - {title}") };
        // A line that starts with `#` would be a comment.
        let here = if name.starts_with('#') { "./" } else { "" };
        let _ =
            writeln!(text, "#EXTINF:{seconds:.0},{}\n{here}{}", printable(&label), printable(name));
        text
    })
}
