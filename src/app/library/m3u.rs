//! Writing playlists as `.m3u8` files.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::Path;

use super::entry::{GameEntry, SongEntry, SongId};
use super::{Library, path};
use crate::app::kinds;
use crate::error::{Error, Result};
use crate::files::{self, Overwrite};
use crate::gax::FRAMES_PER_SECOND;
use crate::render::RenderOptions;
use crate::text::printable;

impl Library {
    /// Writes a playlist that names the games' own files. Songs that have gone are left out.
    pub(crate) fn export_playlist(
        &self,
        songs: &[SongId],
        file: &Path,
        overwrite: Overwrite,
    ) -> Result<()> {
        kinds::require(file, &["m3u8", "m3u"])?;
        let location = path::resolved(file)?;
        let folder = location.parent().unwrap_or(&location);
        let mut games = HashMap::new();
        let mut text = String::from("#EXTM3U\n");
        for &id in songs {
            let game = match games.entry(id.game) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(self.game(id.game)?),
            };
            if let Some(game) = game
                && let Some(song) = game.song(id)
            {
                text += &lines(game, song, folder)?;
            }
        }
        files::write(file, text.as_bytes(), overwrite)
    }
}

fn lines(game: &GameEntry, song: &SongEntry, folder: &Path) -> Result<String> {
    let seconds = song.frames(&RenderOptions::default()) as f64 / FRAMES_PER_SECOND;
    let label = format!("{} - {}", game.name, song.title);
    let target = match song.minigsf() {
        Some(minigsf) => line_for(minigsf, folder)?,
        None => format!("{}::GAX,{}", line_for(&game.location(), folder)?, song.number),
    };
    Ok(format!("#EXTINF:{seconds:.0},{}\n{target}\n", printable(&label)))
}

/// A file at or below the playlist's folder is named from there, so that both can move together.
fn line_for(location: &Path, folder: &Path) -> Result<String> {
    let name = location.strip_prefix(folder).unwrap_or(location);
    match name.to_str() {
        Some(text) if text.starts_with(['#', ' ']) => Ok(format!("./{text}")),
        Some(text) if !text.contains(char::is_control) => Ok(text.to_owned()),
        _ => Err(Error::request("a playlist cannot hold this file's name").in_file(location)),
    }
}
