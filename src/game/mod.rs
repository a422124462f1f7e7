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

mod contents;
mod demo;
mod effects;
mod games;
mod open;
mod rips;
mod sheet;
mod sounds;
mod speech;
mod track;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use contents::Container;
pub use games::Games;
pub use sounds::{Scene, Sound, SoundUse, SoundUses};
pub use speech::Speech;
pub use track::{Rip, Selector, Track};

use self::open::Opening;
pub(crate) use self::open::read_profile;
use crate::error::{Error, Result};
use crate::gax::{Driver, FxBank};
use crate::image::{Address, Image};
use crate::profile::{Profile, Profiles};
use crate::source::Source;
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
    /// The user's own profiles. By default there are none, and only the built-in ones apply.
    pub profiles: Profiles,
    /// A profile to lay over the built-in one and the user's.
    pub profile: Option<PathBuf>,
    /// Open an image even if it holds no GAX data, for the sake of what else it holds.
    pub allow_silent: bool,
}

/// The music and effects of one cartridge, GSF set or other container.
#[derive(Debug, Clone)]
pub struct Game {
    path: PathBuf,
    member: Option<PathBuf>,
    options: OpenOptions,
    container: Container,
    profile: Profile,
    name: String,
    code: Option<String>,
    image: Image,
    tracks: Vec<Track>,
    fx_banks: Vec<Arc<FxBank>>,
    /// An index into `tracks`.
    selected: Option<usize>,
    song_table: Option<Address>,
    song_slots: Vec<(u16, Address)>,
    tags: Option<Tags>,
    is_trimmed: bool,
    warnings: Vec<String>,
    unlisted_warnings: usize,
}

impl Game {
    /// The path of the first built-in game. Each has a path of the form `demo:NAME` too.
    pub const DEMO: &str = "demo:";

    /// Opens a file of any kind, or an archive or folder that holds one game.
    pub fn open(path: impl AsRef<Path>, options: &OpenOptions) -> Result<Self> {
        Self::open_all(path, options)?.only()
    }

    /// Opens every game at a path, a few at a time as they are asked for. A GSF set is one game.
    ///
    /// A bad file is an error among the items, and those after it still come. Its kind is
    /// [`Unsupported`](crate::ErrorKind::Unsupported) if the file is sound but holds no GAX data.
    pub fn open_all(path: impl AsRef<Path>, options: &OpenOptions) -> Result<Games> {
        Games::at(path.as_ref(), options)
    }

    /// Opens an image that is already in memory. `name` stands for its file in messages.
    pub fn from_image(name: impl AsRef<Path>, image: Image, options: &OpenOptions) -> Result<Self> {
        let source = Source::of_image(image);
        Opening { path: name.as_ref(), member: None, options }.source(source)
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

    /// The kind of file that the game came in.
    pub fn container(&self) -> Container {
        self.container
    }

    /// What the profiles say about the game.
    pub fn profile(&self) -> &Profile {
        &self.profile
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

    /// Where the game's own song numbers were found, if no profile lists them.
    pub fn song_table(&self) -> Option<Address> {
        self.song_table
    }

    /// Each game number with the address of its slot in the game's song table, empty slots too.
    pub(crate) fn song_slots(&self) -> &[(u16, Address)] {
        &self.song_slots
    }

    /// Lays the profiles anew, after one has been saved. `chosen` becomes [`OpenOptions::profile`].
    pub(crate) fn use_profiles(
        &mut self,
        profiles: Profiles,
        chosen: Option<PathBuf>,
    ) -> Result<()> {
        self.options.profiles = profiles;
        self.options.profile = chosen;
        self.profile = self.options.profile_of(self.profile.subject().clone())?;
        self.name_tracks();
        Ok(())
    }

    /// How the game was opened.
    pub(crate) fn options(&self) -> &OpenOptions {
        &self.options
    }

    /// The effect banks.
    pub fn fx_banks(&self) -> &[Arc<FxBank>] {
        &self.fx_banks
    }

    /// The tags, if this is a single GSF file.
    pub fn tags(&self) -> Option<&Tags> {
        self.tags.as_ref().filter(|_| self.container == Container::Gsf)
    }

    /// Whether this is a GSF rip in which every byte that its songs never read was zeroed. Its
    /// samples then have holes, which only exact playback is sure to miss.
    pub fn is_trimmed(&self) -> bool {
        self.is_trimmed
    }

    /// What the user should know: what was guessed, and what could not be read in any song or bank.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}
