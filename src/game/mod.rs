//! A file opened: its songs, effect banks and profile. This is the library's front door.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::gax::{self, Driver, FxBank, Song};
use crate::image::{Address, Image};

/// How to open a file.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct OpenOptions {
    /// Play as this version, whatever the file's banner says.
    pub driver: Option<Driver>,
}

/// A song as a game presents it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Track {
    /// From 1, in address order. A profile never changes it.
    pub number: usize,
    /// The best name known. Never empty.
    pub title: String,
    /// The song's data.
    pub song: Arc<Song>,
    /// The effect bank that the game would start the driver with.
    pub fx_bank: Option<Arc<FxBank>>,
}

/// The music and effects of one cartridge, GSF set or other container.
#[derive(Debug, Clone)]
pub struct Game {
    path: PathBuf,
    image: Image,
    tracks: Vec<Track>,
    fx_banks: Vec<Arc<FxBank>>,
}

impl Game {
    /// Opens a file.
    pub fn open(path: impl AsRef<Path>, options: &OpenOptions) -> Result<Self> {
        let path = path.as_ref();
        let bytes = crate::files::read(path, 2 * Image::MAX_LEN as u64, "a cartridge image")?;
        Self::from_image(path, Image::new(Address::CARTRIDGE, bytes), options)
    }

    /// Opens an image that is already in memory. `name` stands for its file in messages.
    pub fn from_image(name: impl AsRef<Path>, image: Image, options: &OpenOptions) -> Result<Self> {
        let path = name.as_ref().to_owned();
        let found =
            gax::scan(&image, options.driver.as_ref()).map_err(|error| error.in_file(&path))?;
        if found.songs.is_empty() && found.fx_banks.is_empty() {
            return Err(Error::unsupported("no GAX music or effects were found").in_file(&path));
        }
        let track = |(number, song): (usize, Arc<Song>)| {
            let playable = found
                .fx_banks
                .iter()
                .filter(|fx| fx.driver.generation() == song.driver.generation());
            let fx_bank = playable.min_by_key(|fx| fx.address.0.abs_diff(song.address.0)).cloned();
            let title =
                if song.title.is_empty() { song.address.to_string() } else { song.title.clone() };
            Track { number, title, song, fx_bank }
        };
        let tracks = (1..).zip(found.songs).map(track).collect();
        Ok(Self { path, image, tracks, fx_banks: found.fx_banks })
    }

    /// The file that was opened.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The memory that holds the data.
    pub fn image(&self) -> &Image {
        &self.image
    }

    /// The songs, by number.
    pub fn tracks(&self) -> &[Track] {
        &self.tracks
    }

    /// The effect banks.
    pub fn fx_banks(&self) -> &[Arc<FxBank>] {
        &self.fx_banks
    }
}
