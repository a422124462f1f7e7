//! The games that the user has opened, their favourites and playlists, and where they stopped
//! listening, in one SQLite database.
//!
//! Views need only [entries](GameEntry), which a [scan](Scan) keeps up to date. A game's own data is
//! [loaded](Library::load) when it is used.

mod database;
mod entry;
mod findings;
mod games;
mod input;
mod length;
mod listening;
mod lists;
mod m3u;
mod path;
mod piped;
mod reading;
mod scan;
mod search;
mod sets;
mod songs;
#[cfg(test)]
mod tests;
mod update;
mod visits;

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

pub(crate) use entry::{GameEntry, GameId, SongEntry, SongId};
pub(crate) use listening::{Listening, Repeat, Source};
pub(crate) use lists::Playlist;
pub(crate) use piped::is_piped;
pub(crate) use scan::Scan;
pub(crate) use search::Search;

use self::database::Database;
use self::input::Input;
use self::reading::Description;
use super::{folders, open, profiles};
use crate::error::{Error, Result};
use crate::game::{Game, OpenOptions};
use crate::profile::Profiles;

/// A handle to the library, for any thread. Other processes may have it open too.
#[derive(Debug, Clone)]
pub(crate) struct Library {
    database: Arc<Database>,
    /// The options that were given with some inputs. They last for this run alone.
    overrides: Arc<Mutex<Vec<(Input, OpenOptions)>>>,
    held: Arc<Mutex<HashMap<GameId, Game>>>,
}

impl Library {
    /// The user's library, and what they should be told about it.
    pub(crate) fn open_stored() -> Result<(Self, Vec<String>)> {
        Self::open_in(&folders::data()?)
    }

    pub(crate) fn open_in(folder: &Path) -> Result<(Self, Vec<String>)> {
        let (database, notes) = Database::open(folder)?;
        Ok((Self::new(database), notes))
    }

    /// As [`Self::open_stored`], but music can be heard even if nothing can be stored.
    pub(crate) fn open() -> Result<(Self, Vec<String>)> {
        match Self::open_stored() {
            Ok(opened) => Ok(opened),
            Err(error) => {
                let note = format!("Nothing will be remembered this time: {error}");
                Ok((Self::in_memory()?, vec![note]))
            }
        }
    }

    /// An empty library that is not stored.
    pub(crate) fn in_memory() -> Result<Self> {
        Database::in_memory().map(Self::new)
    }

    fn new(database: Database) -> Self {
        Self { database: Arc::new(database), overrides: Arc::default(), held: Arc::default() }
    }

    /// A number that changes when another process changes anything but its [`Listening`].
    pub(crate) fn revision(&self) -> Result<i64> {
        self.database.changes_by_others()
    }

    /// Makes the one file hold everything, so that a copy of it is a backup. It is for a program
    /// that ends while its other threads still have the library open.
    pub(crate) fn finish(&self) -> Result<()> {
        self.database.empty_log()
    }

    /// The games to list, by name. They are the demos while there is no other.
    pub(crate) fn games(&self) -> Result<Vec<GameEntry>> {
        let mut games = self.added_games()?;
        if games.is_empty() {
            for demo in Input::demos() {
                games.extend(self.database.read(|sql| games::of_input(sql, &demo))?);
            }
        }
        Ok(games)
    }

    /// The games that the user has added, by name.
    pub(crate) fn added_games(&self) -> Result<Vec<GameEntry>> {
        let mut games = self.database.read(games::listed)?;
        games.sort_by(GameEntry::by_name);
        Ok(games)
    }

    /// Any game that was ever known. A playlist may name one that is no longer listed.
    pub(crate) fn game(&self, id: GameId) -> Result<Option<GameEntry>> {
        self.database.read(|sql| games::by_id(sql, id))
    }

    /// Opens a game as it is now, and brings its entry up to date.
    pub(crate) fn load(&self, id: GameId) -> Result<(Game, GameEntry)> {
        let unknown = || Error::request("this game is not in the library");
        let entry = self.game(id)?.ok_or_else(unknown)?;
        let input = self.database.read(|sql| games::input_of(sql, id))?;
        let mut options = self.options_for(&input, &profiles::reload());
        let game = match (self.held_game(id), &input) {
            (Some(mut game), _) => {
                game.use_profiles(options.profiles.clone(), game.options().profile.clone())?;
                game
            }
            // Its folder may hold thousands of other files.
            (None, Input::Sets(_)) => open::one(&entry.files_left(), &options)?,
            (None, Input::File(_) | Input::Project(_)) => {
                options.member = entry.member().map(Path::to_owned);
                Game::open(&entry.path, &options)?
            }
        };
        let description = Description::of(&game, &options.profiles);
        let entry = self.database.write(|sql| {
            input::set_missing(sql, &input, false)?;
            games::update(sql, id, description)
        })?;
        Ok((game, entry))
    }

    /// Takes a game off the list until it is added again. Favourites and playlists keep its songs.
    pub(crate) fn remove(&self, id: GameId) -> Result<()> {
        self.database.save(|sql| games::set_listed(sql, id, false))
    }

    /// Removes the games at or under `path`, which need not exist, and stops looking there for new
    /// ones. Returns those games.
    pub(crate) fn remove_path(&self, path: &Path) -> Result<Vec<GameEntry>> {
        let location = path::resolved(path)?;
        let (roots, removed) = self.database.save(|sql| {
            let mut removed = games::listed(sql)?;
            removed.retain(|game| game.is_named_by(&location));
            for game in &removed {
                games::set_listed(sql, game.id, false)?;
            }
            Ok((input::remove_roots_under(sql, &location)?, removed))
        })?;
        if roots == 0 && removed.is_empty() {
            return Err(Error::request("it is not in the library").in_file(path));
        }
        Ok(removed)
    }

    fn options_for(&self, input: &Input, profiles: &Profiles) -> OpenOptions {
        let overrides = self.overrides.lock().unwrap_or_else(PoisonError::into_inner);
        let given = overrides.iter().rfind(|(overridden, _)| overridden == input);
        let mut options = given.map(|(_, options)| options.clone()).unwrap_or_default();
        options.profiles = profiles.clone();
        options
    }

    fn override_options(&self, input: &Input, options: &OpenOptions) {
        if options.driver.is_none() && options.profile.is_none() && options.fx_file.is_none() {
            return;
        }
        let mut options = options.clone();
        options.member = None;
        let mut overrides = self.overrides.lock().unwrap_or_else(PoisonError::into_inner);
        overrides.push((input.clone(), options));
    }
}
