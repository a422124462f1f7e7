//! A game's songs as an album: their recordings, their file names and a playlist.

mod pieces;

use std::collections::BTreeSet;
use std::str::FromStr;

use crate::error::{Error, Result};
use crate::export::audio::{Metadata, Recording};
use crate::game::{Container, Game, Tags, Track};
use crate::render::{Ending, Length, RenderOptions};
use crate::text::printable;

/// A song with its tags, to be written or played.
///
/// A minigsf's `volume` applies. The length and the fade are those of `options` if it has its own,
/// else the profile's for the song, else the minigsf's.
pub fn recording(game: &Game, track: &Track, options: &RenderOptions) -> Recording {
    let mut recording = Recording::new(track.setup(), options.clone());
    recording.metadata = metadata(game, track);
    recording.origin = Some(format!("{}, song {}", game.location().display(), track.number));
    if let Some(tags) = track.tags() {
        recording.options.gain *= tags.volume() as f32;
    }
    recording.offer_cartridge(&track.cartridge);
    set_ending(&mut recording.options, track);
    recording
}

fn set_ending(options: &mut RenderOptions, track: &Track) {
    if options.length.is_some() || !matches!(options.ending, Ending::Auto | Ending::Fade) {
        return;
    }
    let settings = &track.settings;
    let tagged_length = track.tags().and_then(Tags::length).filter(|length| !length.is_zero());
    let tagged_fade = track.tags().map(Tags::fade).filter(|fade| !fade.is_zero());
    options.fade = options.fade.or(settings.fade).or(tagged_fade);
    if options.ending != Ending::Auto {
        return;
    }
    let whole_length = if let Some(length) = settings.length {
        length
    } else if let Some(loops) = settings.loops {
        options.loops = loops.get().into();
        options.ending = Ending::Fade;
        return;
    } else if let Some(length) = tagged_length {
        // A minigsf's fade comes after its length, and is none unless it says so.
        length.saturating_add(*options.fade.get_or_insert_default())
    } else {
        return;
    };
    options.length = Some(Length::Time(whole_length.saturating_sub(options.start)));
}

/// The minigsf's tags, under the profile's for the game and then for the song.
fn metadata(game: &Game, track: &Track) -> Metadata {
    let mut metadata = Metadata::default();
    for key in Metadata::KEYS {
        if let Some(value) = track.tags().and_then(|tags| tags.text(key)) {
            // Rippers write all sorts of things, and a disc that is no number is no loss.
            let _ = metadata.set(key, value);
        }
    }
    metadata.album = game.name().into();
    for (key, value) in game.profile().tags().0.iter().chain(&track.settings.tags.0) {
        // `unusable_tags` tells of these.
        let _ = metadata.set(key, value);
    }
    metadata.title.clone_from(&track.title);
    metadata.artist.clone_from(&track.artist);
    metadata.track = Some(track.place);
    // A lone GSF file knows its place, but not how many others its set has.
    if game.container() != Container::Gsf {
        metadata.track_total = if track.is_hidden { None } else { Some(game.album().len()) };
    }
    metadata
}

/// What is wrong with the tags that the game's profile gives.
pub(crate) fn unusable_tags(game: &Game) -> BTreeSet<String> {
    let of_songs = game.tracks().iter().flat_map(|track| &track.settings.tags.0);
    let tags = game.profile().tags().0.iter().chain(of_songs);
    let errors = tags.filter_map(|(key, value)| Metadata::default().set(key, value).err());
    errors.map(|error| error.during("a tag of the profile is left out").to_string()).collect()
}

/// A pattern for file names, such as `{track} {title}`.
///
/// It may hold `{track}`, `{number}`, `{game_number}`, `{title}`, `{artist}`, `{game}` and `{address}`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct NameTemplate(Vec<(String, Option<Field>)>);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Field {
    Track,
    Number,
    GameNumber,
    Title,
    Artist,
    Game,
    Address,
}

const FIELDS: [(&str, Field); 7] = [
    ("track", Field::Track),
    ("number", Field::Number),
    ("game_number", Field::GameNumber),
    ("title", Field::Title),
    ("artist", Field::Artist),
    ("game", Field::Game),
    ("address", Field::Address),
];

impl Default for NameTemplate {
    fn default() -> Self {
        Self(vec![(String::new(), Some(Field::Track)), (" ".into(), Some(Field::Title))])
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
    pub(crate) fn fill(&self, game: &Game, track: &Track) -> String {
        let width = game.album().len().to_string().len().max(2);
        let value = |field| match field {
            Field::Track => format!("{:0width$}", track.place),
            Field::Number => format!("{:0width$}", track.number),
            Field::GameNumber => match track.game_numbers.first() {
                Some(number) => format!("{number:0width$}"),
                None if game.has_game_numbers() => "unused".into(),
                None => "unknown".into(),
            },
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
}

/// An `.m3u8` playlist of files that lie beside it, each given by name, tags and seconds.
pub(crate) fn playlist<'a>(
    files: impl IntoIterator<Item = (&'a str, &'a Metadata, f64)>,
) -> String {
    let mut text = "#EXTM3U\n".to_owned();
    for (name, Metadata { title, artist, .. }, seconds) in files {
        let label = if artist.is_empty() { title.clone() } else { format!("{artist} - {title}") };
        // A line that starts with `#` would be a comment.
        let here = if name.starts_with('#') { "./" } else { "" };
        text += &format!("#EXTINF:{seconds:.0},{}\n{here}{}\n", printable(&label), printable(name));
    }
    text
}
