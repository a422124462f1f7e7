//! Playlists as `.m3u8` files.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};

use super::entry::{GameEntry, SongEntry, SongId};
use super::{Library, Scan, path};
use crate::app::{kinds, open};
use crate::error::{Error, Result};
use crate::files::{self, Overwrite};
use crate::game::{Game, OpenOptions};
use crate::gax::FRAMES_PER_SECOND;
use crate::render::RenderOptions;
use crate::source::names;
use crate::text::printable;

/// The songs that a playlist file names.
#[derive(Debug)]
pub(super) struct PlaylistFile {
    pub(super) name: String,
    /// Each song's minigsf or game, and its number.
    songs: Vec<(PathBuf, usize)>,
}

impl PlaylistFile {
    /// Reports the lines that lead to no song, and keeps the others.
    pub(super) fn read(file: &Path, options: &OpenOptions, report: &mut dyn FnMut(Scan)) -> Self {
        let options = OpenOptions { in_playlist_order: true, ..options.clone() };
        let mut playlist = Self { name: names::stem(file), songs: Vec::new() };
        for game in open::games(&[file.to_owned()], &options) {
            if let Err(error) = game.and_then(|game| playlist.push(&game)) {
                report(Scan::Failed(error));
            }
        }
        playlist
    }

    fn push(&mut self, game: &Game) -> Result<()> {
        for track in game.album() {
            let location = match &track.rip {
                Some(rip) => path::resolved(&rip.location)?,
                None => path::resolved(&game.location())?,
            };
            self.songs.push((location, track.number));
        }
        Ok(())
    }

    pub(super) fn locations(&self) -> impl Iterator<Item = &Path> {
        self.songs.iter().map(|(location, _)| location.as_path())
    }

    /// Its songs among those of `games`.
    pub(super) fn songs(&self, games: &[GameEntry]) -> Vec<SongId> {
        let find = |(location, number): &(PathBuf, usize)| {
            let game = games.iter().find(|game| game.is_named_by(location))?;
            let of_minigsf = |song: &&SongEntry| song.minigsf() == Some(location);
            let numbered = || game.songs.iter().filter(|song| song.number == *number);
            numbered().find(of_minigsf).or(numbered().next()).map(|song| song.id)
        };
        self.songs.iter().filter_map(find).collect()
    }
}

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
        None => {
            // A set's own location may be no file, but any of its minigsfs leads to all its songs.
            let any_minigsf = game.songs.iter().find_map(SongEntry::minigsf);
            let location = any_minigsf.map_or_else(|| game.location(), Path::to_owned);
            format!("{}::GAX,{}", line_for(&location, folder)?, song.number)
        }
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
