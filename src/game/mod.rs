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
mod order;
mod params;
mod rips;
mod select;
mod sheet;
mod sounds;
mod speech;
mod track;
mod warnings;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use contents::Container;
pub use games::Games;
pub use select::Selector;
pub use sounds::{Scene, Sound, SoundUse, SoundUses};
pub use speech::Speech;
pub use track::{Rip, Track};

pub(crate) use self::games::{Item, is_fault, target};
pub(crate) use self::open::read_profile;
use self::open::{Opening, Whence};
pub(crate) use self::order::SongOrder;
pub(crate) use self::params::Origin;
use self::warnings::Warnings;
use crate::cartridge::Cartridge;
use crate::error::Result;
use crate::gax::{Driver, FxBank};
use crate::image::{Address, Image};
use crate::profile::{Profile, Profiles};
pub use crate::source::Tags;
use crate::source::{File, Source, Target};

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
    /// Give a playlist's songs in its own order even where it goes back and forth between games,
    /// by opening a game anew each time that it comes back to it.
    pub in_playlist_order: bool,
}

/// The music and effects of one cartridge, GSF set or other container.
#[derive(Debug, Clone)]
pub struct Game {
    whence: Whence,
    options: OpenOptions,
    container: Container,
    profile: Profile,
    name: String,
    /// Without the profile's say.
    own_name: String,
    code: Option<String>,
    image: Image,
    cartridge: Cartridge,
    tracks: Vec<Track>,
    fx_banks: Vec<Arc<FxBank>>,
    song_table: Option<Address>,
    song_slots: Vec<(u16, Address)>,
    tags: Option<Tags>,
    is_trimmed: bool,
    has_unread_choice: bool,
    warnings: Warnings,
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
    /// [`NoGaxData`](crate::ErrorKind::NoGaxData) if the file is sound but holds none, and
    /// [`Unsupported`](crate::ErrorKind::Unsupported) if it is of a kind that is not read.
    pub fn open_all(path: impl AsRef<Path>, options: &OpenOptions) -> Result<Games> {
        Games::at(path.as_ref(), options)
    }

    /// Opens the one game in a file of any kind that is already in memory. `name` stands for the
    /// file. `neighbours` is asked for any other that it needs, such as a minigsf's library, by a
    /// path that starts with the folder of `name`.
    pub fn from_bytes(
        name: impl AsRef<Path>,
        bytes: Vec<u8>,
        neighbours: impl Fn(&Path) -> Option<Vec<u8>> + Send + Sync + 'static,
        options: &OpenOptions,
    ) -> Result<Self> {
        let name = name.as_ref();
        let file = File::of_bytes(name, bytes, neighbours);
        Games::of_targets(&[name.into()], vec![Target::File(file)], options).only()
    }

    /// Opens an image that is already in memory. `name` stands for its file in messages.
    pub fn from_image(name: impl AsRef<Path>, image: Image, options: &OpenOptions) -> Result<Self> {
        let whence = Whence::at(name.as_ref(), name.as_ref());
        Opening { whence, options, songs: &[] }.source(Source::of_image(image))
    }

    /// Opens the same game as it is on disk now, with the same options.
    pub fn reopen(&self) -> Result<Self> {
        let Whence { path, member, request, .. } = &self.whence;
        match request {
            Some(paths) => Games::of(paths, &self.options).one_at(&self.location()),
            None => {
                Self::open(path, &OpenOptions { member: member.clone(), ..self.options.clone() })
            }
        }
    }

    /// The file, archive or folder that was opened. Minigsfs that were named go by their library.
    pub fn path(&self) -> &Path {
        &self.whence.path
    }

    /// The game's place in that archive or folder, as [`OpenOptions::member`] takes it.
    pub fn member(&self) -> Option<&Path> {
        self.whence.member.as_deref()
    }

    /// The path and the member together, for messages.
    pub fn location(&self) -> PathBuf {
        self.whence.location()
    }

    /// The path and the member that open it again with the least work.
    pub(crate) fn origin(&self) -> (PathBuf, Option<PathBuf>) {
        self.whence.origin.clone()
    }

    /// The files on disk that it was read from, or its project's folder.
    pub(crate) fn files(&self) -> &[PathBuf] {
        &self.whence.files
    }

    /// The best name known: the profile's, the tags', the file's or the cartridge header's.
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

    /// The driver's code in that image.
    pub fn cartridge(&self) -> &Cartridge {
        &self.cartridge
    }

    /// Every track, in the album's order: that of a GSF set's files, else that of the game's own
    /// numbers, else that of the data. Hidden ones come last.
    pub fn tracks(&self) -> &[Track] {
        &self.tracks
    }

    /// The tracks that are played in turn: all but the hidden.
    pub fn album(&self) -> Vec<&Track> {
        self.tracks.iter().filter(|track| !track.is_hidden).collect()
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
        // A song table that cannot be read was warned of when the game was opened.
        let _ = self.apply_profile();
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
        self.tags.as_ref()
    }

    /// Whether this is a GSF rip in which every byte that its songs never read was zeroed. Its
    /// samples then have holes, which only exact playback is sure to miss.
    pub fn is_trimmed(&self) -> bool {
        self.is_trimmed
    }

    /// What the user should know: what was guessed, and what could not be read in any song or bank.
    pub fn warnings(&self) -> &[String] {
        self.warnings.listed()
    }
}
