//! Where the listener was. This is state and no setting: only the workstation reads it.

use serde::{Deserialize, Serialize};

use super::Library;
use super::database::Json;
use super::entry::SongId;
use crate::error::Result;
use crate::render::MixerKind;

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Listening {
    pub(crate) queue: Vec<SongId>,
    pub(crate) song: Option<SongId>,
    pub(crate) frame: u64,
    pub(crate) source: Source,
    pub(crate) volume_percent: Option<u16>,
    pub(crate) mixer: Option<MixerKind>,
    pub(crate) repeat: Repeat,
    pub(crate) is_shuffled: bool,
}

/// The list in which play goes on.
#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Source {
    #[default]
    Games,
    Favourites,
    Playlist(String),
}

/// What happens when a song ends and the queue is empty.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Repeat {
    #[default]
    PlayThrough,
    All,
    Song,
    Stop,
}

impl Repeat {
    pub(crate) const ALL: [Self; 4] = [Self::PlayThrough, Self::All, Self::Song, Self::Stop];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::PlayThrough => "play through",
            Self::All => "repeat all",
            Self::Song => "repeat song",
            Self::Stop => "one song",
        }
    }
}

impl Library {
    pub(crate) fn listening(&self) -> Result<Listening> {
        let query = "SELECT listening FROM state";
        self.database
            .read(|sql| sql.query_one(query, [], |row| Ok(Json::at(row, 0).unwrap_or_default())))
    }

    /// Quick enough for every change, and safe from a crash of the program. Of two workstations,
    /// the one that was used last is remembered.
    pub(crate) fn save_listening(&self, listening: &Listening) -> Result<()> {
        self.database.write_quietly(|sql| {
            sql.execute("UPDATE state SET listening = ?", [Json(listening)])?;
            Ok(())
        })
    }
}
