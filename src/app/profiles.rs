//! Loading and saving the user's profiles.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use toml_edit::DocumentMut;

use super::{folders, kinds};
use crate::error::{Error, Remedy, Result};
use crate::game::{Container, Game};
use crate::profile::{self, Layer, Profile, Profiles, SongKey, SongSettings};
use crate::{files, text};

/// A collection has thousands of games, and the folder is read once for all of them.
static LOADED: Mutex<Option<Profiles>> = Mutex::new(None);

pub(crate) fn folder() -> Result<PathBuf> {
    Ok(folders::config()?.join("profiles"))
}

/// The user's profiles, as they were when last read or saved.
pub(crate) fn load() -> Profiles {
    let loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner).clone();
    loaded.unwrap_or_else(reload)
}

/// The user's profiles, as they are on disk now.
pub(crate) fn reload() -> Profiles {
    let profiles = folder().map(|folder| read_folder(&folder)).unwrap_or_default();
    *LOADED.lock().unwrap_or_else(PoisonError::into_inner) = Some(profiles.clone());
    profiles
}

fn read_folder(folder: &Path) -> Profiles {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).filter(|it| it.is_file()).collect();
    paths.sort();
    let mut texts = Vec::new();
    let mut warnings = Vec::new();
    for path in paths {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        if name.ends_with(".toml.txt") {
            warnings.push(format!("{} is not read: take the .txt off its name", path.display()));
        }
        // macOS leaves a `._` file of its own beside each on other file systems.
        if !name.ends_with(".toml") || name.starts_with("._") {
            continue;
        }
        match read(&path) {
            Ok(text) => texts.push((path, text)),
            Err(error) => warnings.push(error.to_string()),
        }
    }
    Profiles::with_warnings(texts, warnings)
}

fn read(path: &Path) -> Result<String> {
    Ok(text::decode(&files::read(path, Layer::MAX_BYTES, "a profile")?).into_owned())
}

/// Changes the game's profile file, puts the result in force, and returns the file's path.
///
/// The file is `to`, which need not exist yet, or else the strongest that applies, or else a new
/// one. `change` sees it and the game's profile as they are on disk, while other saves wait.
pub(crate) fn edit(
    game: &mut Game,
    to: Option<&Path>,
    change: impl FnOnce(&mut DocumentMut, &Profile) -> Result<()>,
) -> Result<PathBuf> {
    let chosen = to.map(Path::to_owned).or_else(|| game.options().profile.clone());
    if let Some(path) = &chosen
        && !path.exists()
    {
        kinds::require(path, &["toml"])?;
    }
    let folder = match &chosen {
        Some(path) => files::folder_of(path).to_owned(),
        // A profile is tied to an image's CRC, which the project's next edit would change.
        None if game.container() == Container::Project => {
            let error = Error::request("a project keeps this in a file of its own");
            return Err(error.with_remedy(Remedy::NameProfile));
        }
        None => folder()?,
    };
    let lock = files::lock_folder(&folder)?;
    game.use_profiles(reload(), chosen.clone().filter(|path| path.exists()))?;
    let profile = game.profile();
    let path = chosen.clone().unwrap_or_else(|| profile.save_path(&folder));
    let before = if path.exists() { read(&path)? } else { profile.new_text() };
    let after = profile::edit::changed(&before, |file| change(file, profile))
        .map_err(|error| error.in_file(&path))?;
    files::replace_synced(&path, after.as_bytes(), &lock)?;
    game.use_profiles(reload(), chosen)?;
    Ok(path)
}

/// Changes the settings of the track at `index`. A setting that becomes `None` leaves the file.
pub(crate) fn edit_song(
    game: &mut Game,
    index: usize,
    change: impl FnOnce(&mut SongSettings),
) -> Result<PathBuf> {
    if game.container() == Container::Project {
        return Err(Error::request(
            "a project's songs are described in its files; edit them there",
        ));
    }
    let track = game.tracks().get(index).ok_or_else(|| Error::request("the song is gone"))?;
    let of_song = game.tracks().iter().filter(|other| other.song.address == track.song.address);
    let shares_its_song = of_song.count() > 1;
    let mut keys = track.profile_keys();
    edit(game, None, |file, profile| {
        let old = profile.song(&keys);
        let mut new = old.clone();
        change(&mut new);
        // An address outlives the renaming of files, so a file's name serves only where it must.
        if let [name @ SongKey::File(_), ..] = &keys[..] {
            let is_in_use = profile.song(std::slice::from_ref(name)) != SongSettings::default();
            if !shares_its_song && !is_in_use {
                keys.remove(0);
            }
        }
        profile::edit::set_song(file, &keys, &old, &new);
        Ok(())
    })
}

/// Names the game. An empty name gives it back the one that it had without the file.
pub(crate) fn name_game(game: &mut Game, name: &str) -> Result<PathBuf> {
    edit(game, None, |file, _| {
        profile::edit::set_game_name(file, name.trim());
        Ok(())
    })
}
