//! A file opened: its songs, effect banks and profile. This is the library's front door.
//!
//! ```
//! use gaxdeck::game::{Game, OpenOptions};
//!
//! let game = Game::open(Game::DEMO, &OpenOptions::default())?;
//! for track in game.tracks() {
//!     println!("{} {}", track.number, track.title);
//! }
//! # Ok::<(), gaxdeck::Error>(())
//! ```

mod effects;
mod games;
mod sounds;
mod track;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use games::Games;
pub use track::{Rip, Selector, Track};

use crate::error::{Error, Result};
use crate::gax::{self, Driver, FxBank};
use crate::image::{Address, Image};
pub use crate::source::Tags;

/// How to open a file.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct OpenOptions {
    /// Play as this version, whatever the file's banner says.
    pub driver: Option<Driver>,
    /// Open only this member of a folder or archive.
    pub member: Option<PathBuf>,
    /// Take the effects from this file.
    pub fx_file: Option<PathBuf>,
    /// Use this profile, and neither the user's nor the built-in one.
    pub profile: Option<PathBuf>,
}

/// The music and effects of one cartridge, GSF set or other container.
#[derive(Debug, Clone)]
pub struct Game {
    path: PathBuf,
    member: Option<PathBuf>,
    options: OpenOptions,
    name: String,
    code: Option<String>,
    image: Image,
    tracks: Vec<Track>,
    fx_banks: Vec<Arc<FxBank>>,
    /// An index into `tracks`.
    selected: Option<usize>,
    tags: Option<Tags>,
    is_trimmed: bool,
    warnings: Vec<String>,
}

impl Game {
    /// The path of the first built-in game. Each has a path of the form `demo:NAME` too.
    pub const DEMO: &str = "demo:";

    /// Opens a file of any kind, or an archive or folder that holds one game.
    pub fn open(path: impl AsRef<Path>, options: &OpenOptions) -> Result<Self> {
        let path = path.as_ref();
        let bytes = match path == Path::new(Self::DEMO) {
            true => include_bytes!("../../data/soundtrack.gba").to_vec(),
            false => crate::files::read(path, 2 * Image::MAX_LEN as u64, "a cartridge image")?,
        };
        Self::from_image(path, Image::new(Address::CARTRIDGE, bytes), options)
    }

    /// Opens every game at a path, a few at a time as they are asked for. A GSF set is one game.
    ///
    /// A bad file is an error among the items, and those after it still come. Its kind is
    /// [`Unsupported`](crate::ErrorKind::Unsupported) if the file is sound but holds no GAX data.
    pub fn open_all(path: impl AsRef<Path>, options: &OpenOptions) -> Result<Games> {
        Ok(Games(Some(Self::open(path, options))))
    }

    /// Opens an image that is already in memory. `name` stands for its file in messages.
    pub fn from_image(name: impl AsRef<Path>, image: Image, options: &OpenOptions) -> Result<Self> {
        let path = name.as_ref().to_owned();
        let found =
            gax::scan(&image, options.driver.as_ref()).map_err(|error| error.in_file(&path))?;
        if found.songs.is_empty() && found.fx_banks.is_empty() {
            return Err(Error::unsupported("no GAX music or effects were found").in_file(&path));
        }
        let track = |(number, song): (usize, Arc<gax::Song>)| {
            let playable = found
                .fx_banks
                .iter()
                .filter(|fx| fx.driver.generation() == song.driver.generation());
            let fx_bank = playable.min_by_key(|fx| fx.address.0.abs_diff(song.address.0)).cloned();
            Track { fx_bank, ..Track::new(number, song) }
        };
        Ok(Self {
            name: path.file_stem().unwrap_or_default().to_string_lossy().into(),
            path,
            member: None,
            options: options.clone(),
            code: None,
            image,
            tracks: (1..).zip(found.songs).map(track).collect(),
            fx_banks: found.fx_banks,
            selected: None,
            tags: None,
            is_trimmed: false,
            warnings: found.damaged.iter().map(Error::to_string).collect(),
        })
    }

    /// Opens the same game as it is on disk now, with the same options.
    pub fn reopen(&self) -> Result<Self> {
        Self::open(&self.path, &OpenOptions { member: self.member.clone(), ..self.options.clone() })
    }

    /// The file, archive or folder that was opened.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The game's place in that archive or folder, as [`OpenOptions::member`] takes it.
    pub fn member(&self) -> Option<&Path> {
        self.member.as_deref()
    }

    /// The path and the member together, for messages.
    pub fn location(&self) -> PathBuf {
        self.member.as_ref().map_or_else(|| self.path.clone(), |member| self.path.join(member))
    }

    /// The best name known: the profile's, the tags', the cartridge header's or the file's.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The four characters that identify a cartridge.
    pub fn code(&self) -> Option<&str> {
        self.code.as_deref()
    }

    /// The CRC-32 of the image.
    pub fn crc32(&self) -> u32 {
        crc32fast::hash(self.image.bytes())
    }

    /// The memory that holds the data.
    pub fn image(&self) -> &Image {
        &self.image
    }

    /// The songs, by number.
    pub fn tracks(&self) -> &[Track] {
        &self.tracks
    }

    /// The one song that `selector` means.
    pub fn track(&self, selector: &Selector) -> Result<&Track> {
        let found = match selector {
            Selector::GameNumber(_) if !self.has_game_numbers() => Err(Error::request(
                "the game's own song numbers are not known; --song takes those that `info` lists",
            )),
            _ => selector.find(&self.tracks),
        };
        found.map_err(|error| error.in_file(self.location()))
    }

    /// The song that the file itself selects, as a minigsf does.
    pub fn selected(&self) -> Option<&Track> {
        self.tracks.get(self.selected?)
    }

    /// Whether the game's own song numbers are known, so that a song without one is unused.
    pub fn has_game_numbers(&self) -> bool {
        self.tracks.iter().any(|track| !track.game_numbers.is_empty())
    }

    /// The effect banks.
    pub fn fx_banks(&self) -> &[Arc<FxBank>] {
        &self.fx_banks
    }

    /// The tags, if this is a single GSF file.
    pub fn tags(&self) -> Option<&Tags> {
        self.tags.as_ref()
    }

    /// Whether this is a GSF rip in which every byte that its songs never read was zeroed. Its
    /// samples then have holes, which only exact playback is sure to miss.
    pub fn is_trimmed(&self) -> bool {
        self.is_trimmed
    }

    /// What is wrong with the file as a whole. Each song and bank has its own list.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}
