//! What is shown of a game and its songs without opening it.

use std::cmp::Ordering;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::length::PlayLength;
use super::path::{self, StoredPath};
use crate::engine::Params;
use crate::image::Address;
use crate::profile::Identity;
use crate::render::RenderOptions;

/// It stays the same when the game's file changes or moves. Later games have greater ones.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct GameId(pub(super) i64);

/// It stays the same when songs are added, moved or renamed. Each minigsf has its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct SongId {
    pub(crate) game: GameId,
    pub(super) row: i64,
}

impl SongId {
    /// Stands in until the database has given a song its own.
    pub(super) const UNSET: Self = Self { game: GameId(0), row: 0 };

    /// Unique in the whole library.
    pub(crate) fn number(self) -> u64 {
        self.row.unsigned_abs()
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct GameEntry {
    pub(crate) id: GameId,
    pub(crate) name: String,
    pub(crate) code: Option<String>,
    /// Its file or archive, the folder of its project or set, or `demo:NAME`.
    #[serde(with = "path")]
    pub(crate) path: PathBuf,
    pub(super) member: Option<StoredPath>,
    /// The files on disk that it was read from. A demo has none, nor has what came down a pipe.
    pub(super) files: Vec<StoredPath>,
    pub(super) identity: Identity,
    /// The state of the user's profiles for it when it was read.
    pub(super) profile_stamp: u32,
    /// Such as `3.05A`.
    pub(crate) drivers: String,
    pub(crate) effect_count: usize,
    pub(crate) has_game_numbers: bool,
    pub(crate) is_project: bool,
    pub(crate) is_demo: bool,
    #[serde(skip)]
    pub(crate) is_missing: bool,
    /// In the album's order, hidden ones too.
    pub(crate) songs: Vec<SongEntry>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct SongEntry {
    pub(crate) id: SongId,
    /// Its index among the tracks of the game that was loaded together with this entry.
    pub(crate) index: usize,
    /// As [`Track::number`](crate::game::Track::number).
    pub(crate) number: usize,
    /// In the album, from 1.
    pub(crate) place: usize,
    pub(crate) title: String,
    pub(crate) artist: String,
    /// The location of the file that selects it.
    pub(super) minigsf: Option<StoredPath>,
    pub(crate) game_numbers: Vec<u16>,
    pub(crate) address: Address,
    pub(crate) channels: usize,
    /// What the game's code, its profile and the minigsf pass to the driver.
    pub(crate) params: Params,
    pub(crate) pass_frames: u64,
    pub(crate) loop_frame: Option<u64>,
    pub(crate) is_hidden: bool,
    pub(crate) is_extra: bool,
    pub(super) length: PlayLength,
}

impl GameEntry {
    pub(crate) fn song(&self, id: SongId) -> Option<&SongEntry> {
        self.songs.iter().find(|song| song.id == id)
    }

    pub(crate) fn member(&self) -> Option<&Path> {
        self.member.as_deref()
    }

    /// The path and the member together.
    pub(crate) fn location(&self) -> PathBuf {
        match self.member() {
            Some(member) => self.path.join(member),
            None => self.path.clone(),
        }
    }

    pub(super) fn has_lost_its_files(&self) -> bool {
        !self.files.is_empty() && !self.files.iter().any(|file| file.exists())
    }

    /// Those of its files that are still there, or else the first, whose opening will say why not.
    pub(super) fn files_left(&self) -> Vec<PathBuf> {
        let mut files: Vec<_> = self.files.iter().map(|file| file.to_path_buf()).collect();
        if self.has_lost_its_files() {
            files.truncate(1);
        } else {
            files.retain(|file| file.exists());
        }
        files
    }

    /// Whether `location` is the game, one of its files, or a folder or archive that holds one.
    pub(super) fn is_named_by(&self, location: &Path) -> bool {
        let minigsfs = self.songs.iter().filter_map(SongEntry::minigsf);
        let mut files = self.files.iter().map(|file| &**file).chain(minigsfs);
        self.location().starts_with(location) || files.any(|file| file.starts_with(location))
    }

    /// The order of the list: in any case, with 2 before 10.
    pub(crate) fn by_name(&self, other: &Self) -> Ordering {
        alphanumeric_sort::compare_str(self.name.to_lowercase(), other.name.to_lowercase())
            .then_with(|| alphanumeric_sort::compare_os_str(self.location(), other.location()))
    }
}

impl SongEntry {
    pub(crate) fn minigsf(&self) -> Option<&Path> {
        self.minigsf.as_deref()
    }

    /// How long it will play with the user's `options`, in video frames.
    pub(crate) fn frames(&self, options: &RenderOptions) -> u64 {
        self.length.frames(options)
    }
}
