//! What is said about a recording, whatever its format.

use std::path::Path;
use std::sync::Arc;

use lofty::picture::{MimeType, Picture, PictureInformation, PictureType};

use crate::error::{Error, Result};
use crate::files;

/// A file's tags. Empty ones are left out.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct Metadata {
    /// The song's or effect's name.
    pub title: String,
    /// Its composer.
    pub artist: String,
    /// The game.
    pub album: String,
    /// Whom the album as a whole is filed under.
    pub album_artist: String,
    /// A year, or a fuller date.
    pub date: String,
    /// The kind of music.
    pub genre: String,
    /// Who owns it.
    pub copyright: String,
    /// Any notes. Only these may have several lines.
    pub comment: String,
    /// Who made the GSF set.
    pub ripper: String,
    /// Its place in the album, from 1.
    pub track: Option<usize>,
    /// How many places there are.
    pub track_total: Option<usize>,
    /// The disc that it is on, from 1.
    pub disc: Option<usize>,
    /// How many discs there are.
    pub disc_total: Option<usize>,
    /// The front cover.
    pub cover: Option<Cover>,
    /// What players need to even out loudness.
    pub replay_gain: Option<ReplayGain>,
    /// Any other tags, with their names in capitals.
    pub(crate) others: Vec<(String, String)>,
}

impl Metadata {
    /// The keys that [`Self::set`] has a field for, as GSF files and profiles spell them.
    pub const KEYS: [&str; 16] = [
        "title",
        "artist",
        "game",
        "album",
        "album_artist",
        "year",
        "date",
        "genre",
        "copyright",
        "comment",
        "gsfby",
        "ripper",
        "track",
        "track_total",
        "disc",
        "disc_total",
    ];

    /// Sets a tag, or removes it if `value` is empty. The key is one of [`Self::KEYS`] or a Vorbis
    /// comment's name, in any case. A track or disc may come with its total, as in `2/12`.
    ///
    /// # Errors
    /// If no format could store such a key, or a number is none.
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        let key = key.trim();
        let value = value.trim();
        match &*key.to_ascii_lowercase().replace(['_', '-', ' '], "") {
            "title" => self.title = value.into(),
            "artist" => self.artist = value.into(),
            "album" | "game" => self.album = value.into(),
            "albumartist" => self.album_artist = value.into(),
            "date" | "year" => self.date = value.into(),
            "genre" => self.genre = value.into(),
            "copyright" => self.copyright = value.into(),
            "comment" => self.comment = value.into(),
            "ripper" | "gsfby" => self.ripper = value.into(),
            "track" | "tracknumber" => {
                set_pair(key, value, &mut self.track, &mut self.track_total)?
            }
            "disc" | "discnumber" => set_pair(key, value, &mut self.disc, &mut self.disc_total)?,
            "tracktotal" | "totaltracks" => self.track_total = number(key, value)?,
            "disctotal" | "totaldiscs" => self.disc_total = number(key, value)?,
            _ => self.set_other(key, value)?,
        }
        Ok(())
    }

    fn set_other(&mut self, key: &str, value: &str) -> Result<()> {
        // The Vorbis specification's rule, which is the narrowest.
        let is_allowed = |c: char| matches!(c, ' '..='}') && c != '=';
        if key.is_empty() || !key.chars().all(is_allowed) {
            return Err(Error::request(format!(
                "`{key}` cannot name a tag: use ASCII letters, digits and `_`"
            )));
        }
        let name = key.to_ascii_uppercase();
        self.others.retain(|(other, _)| *other != name);
        self.others.push((name, value.into()));
        Ok(())
    }
}

fn set_pair(
    key: &str,
    value: &str,
    place: &mut Option<usize>,
    total: &mut Option<usize>,
) -> Result<()> {
    let (first, second) = value.split_once('/').unwrap_or((value, ""));
    let given_total = number(key, second)?;
    *place = number(key, first)?;
    *total = given_total.or(*total);
    Ok(())
}

fn number(key: &str, text: &str) -> Result<Option<usize>> {
    if text.is_empty() {
        return Ok(None);
    }
    match text.trim().parse::<u16>() {
        Ok(number) => Ok(Some(number.into())),
        Err(_) => Err(Error::request(format!("`{key}` must be a whole number, not `{text}`"))),
    }
}

/// The levels of a track and of its album.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ReplayGain {
    pub(super) track: Level,
    pub(super) album: Level,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Level {
    /// By EBU R 128.
    pub(super) lufs: f64,
    /// The highest sample, of full scale 1.
    pub(super) peak: f32,
}

/// A PNG or JPEG picture, which are what players show. Clones share its bytes.
#[derive(Debug, Clone, PartialEq)]
pub struct Cover {
    pub(super) picture: Arc<Picture>,
    pub(super) shape: PictureInformation,
}

impl Cover {
    /// A block of FLAC's metadata must stay under 16 MiB.
    const MAX_BYTES: u64 = 15 << 20;

    /// Reads a picture from a file.
    ///
    /// # Errors
    /// If it is no PNG or JPEG file, or is over 15 MiB.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = files::read(path, Self::MAX_BYTES, "a cover")?;
        Self::parse(&bytes).ok_or_else(|| {
            Error::unsupported("a cover must be a PNG or JPEG picture, and this is neither")
                .in_file(path)
        })
    }

    fn parse(mut bytes: &[u8]) -> Option<Self> {
        let mut picture = Picture::from_reader(&mut bytes).ok()?;
        picture.set_pic_type(PictureType::CoverFront);
        if !matches!(picture.mime_type(), Some(MimeType::Png | MimeType::Jpeg)) {
            return None;
        }
        let shape = PictureInformation::from_picture(&picture).ok()?;
        Some(Self { picture: Arc::new(picture), shape })
    }
}
