//! A game is loaded when it is used, and let go when others have been used since.

use std::path::Path;
use std::sync::Arc;

use super::Games;
use crate::app::library::{GameEntry, GameId, SongId};
use crate::app::watch::Watch;
use crate::game::{Game, Track};
use crate::tui::shell::{App, Reporter};
use crate::{Error, Result};

/// How many games stay in memory beside those in use. Each may take 32 MiB.
const SPARE_GAMES: usize = 2;

pub(super) struct Slot {
    id: GameId,
    /// The number of its latest load. An earlier one's result is out of date.
    load: u64,
    /// `None` until the first load has ended.
    game: Option<Result<Loaded>>,
    /// For a project, which is loaded again whenever a file in it is saved.
    watch: Option<Watch>,
}

struct Loaded {
    game: Arc<Game>,
    /// As it was at that load, so that it agrees with the game's tracks.
    entry: GameEntry,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Cause {
    Needed,
    ProjectSaved,
    /// Its file or its profile has changed.
    Changed,
}

impl Games {
    fn slot(&self, game: GameId) -> Option<&Slot> {
        self.slots.iter().find(|slot| slot.id == game)
    }

    fn slot_mut(&mut self, game: GameId) -> Option<&mut Slot> {
        self.slots.iter_mut().find(|slot| slot.id == game)
    }

    /// The game or why it cannot be loaded, once that is known.
    pub(crate) fn loaded(&self, game: GameId) -> Option<std::result::Result<&Arc<Game>, &Error>> {
        let loaded = self.slot(game)?.game.as_ref()?;
        Some(loaded.as_ref().map(|loaded| &loaded.game))
    }

    pub(crate) fn game(&self, game: GameId) -> Option<&Arc<Game>> {
        self.loaded(game)?.ok()
    }

    pub(crate) fn track(&self, song: SongId) -> Option<(&Arc<Game>, &Track)> {
        let Ok(Loaded { game, entry }) = self.slot(song.game)?.game.as_ref()? else { return None };
        Some((game, game.tracks().get(entry.song(song)?.index)?))
    }

    /// What a view says in place of a game that it needs.
    pub(crate) fn why_not_loaded(&self, game: GameId) -> Option<String> {
        match self.loaded(game) {
            None => Some("Loading…".into()),
            Some(Err(error)) => Some(error.to_string()),
            Some(Ok(_)) => None,
        }
    }

    /// Has a game that failed to load tried again when it is next needed.
    pub(crate) fn forget_failure(&mut self, game: GameId) {
        self.slots.retain(|slot| slot.id != game || !matches!(slot.game, Some(Err(_))));
    }
}

impl App {
    /// Loads the games `in_use`, and lets go of the oldest of the rest.
    pub(crate) fn keep_loaded(&mut self, in_use: &[GameId]) {
        for &id in in_use {
            if self.games.slot(id).is_none() {
                self.games.slots.push(Slot { id, load: 0, game: None, watch: None });
                self.load(id, Cause::Needed);
            }
        }
        let slots = &mut self.games.slots;
        slots.retain(|slot| in_use.contains(&slot.id) || !matches!(slot.game, Some(Err(_))));
        slots.sort_by_key(|slot| in_use.contains(&slot.id));
        let spare = slots.iter().filter(|slot| !in_use.contains(&slot.id)).count();
        let unloaded: Vec<_> = slots.drain(..spare.saturating_sub(SPARE_GAMES)).collect();
        for slot in unloaded {
            self.effects.forget(slot.id);
            self.uses.forget(slot.id);
        }
    }

    /// Takes what the library now knows of a game, and loads it again if it is loaded.
    pub(crate) fn take_changed(&mut self, entry: GameEntry) -> Result<()> {
        let id = entry.id;
        self.games.update(entry);
        if self.games.slot(id).is_none() {
            return self.renew_song(id);
        }
        self.reload(id);
        Ok(())
    }

    /// Loads a game again, if it is loaded.
    pub(crate) fn reload(&mut self, id: GameId) {
        self.load(id, Cause::Changed);
    }

    fn load(&mut self, id: GameId, cause: Cause) {
        self.games.loads += 1;
        let load = self.games.loads;
        let project = self.games.entry(id).filter(|it| it.is_project).map(GameEntry::location);
        let Some(slot) = self.games.slot_mut(id) else { return };
        slot.load = load;
        let unwatched = if slot.watch.is_none() { project } else { None };
        let library = self.games.library.clone();
        let reporter = self.jobs.reporter();
        self.jobs.start_awaited(
            move || {
                // Watched first, so that a save during the reading is not missed.
                if let Some(folder) = unwatched {
                    watch(id, &folder, &reporter);
                }
                library.load(id)
            },
            move |app, loaded| app.take_loaded(id, load, cause, loaded),
        );
    }

    fn take_loaded(
        &mut self,
        id: GameId,
        load: u64,
        cause: Cause,
        loaded: Result<(Game, GameEntry)>,
    ) -> Result<()> {
        let Some(slot) = self.games.slot_mut(id).filter(|slot| slot.load == load) else {
            return Ok(());
        };
        if cause == Cause::ProjectSaved {
            self.messages.dismiss();
        }
        let (game, entry) = match loaded {
            Ok(loaded) => loaded,
            // The last good version stays.
            Err(error) if matches!(slot.game, Some(Ok(_))) => return Err(error),
            Err(error) => {
                slot.game = Some(Err(error));
                return Ok(());
            }
        };
        let game = Arc::new(game);
        slot.game = Some(Ok(Loaded { game: Arc::clone(&game), entry: entry.clone() }));
        self.games.update(entry);
        if cause == Cause::ProjectSaved {
            self.messages.news(format_args!("Reloaded {}", game.name()));
        }
        if cause != Cause::Changed {
            for warning in game.warnings() {
                self.messages.warning(format_args!("{}: {warning}", game.name()));
            }
        }
        self.renew_table(id);
        self.uses.forget(id);
        self.renew_song(id)
    }
}

fn watch(id: GameId, folder: &Path, reporter: &Reporter) {
    let on_save = reporter.clone();
    let watch = Watch::new(folder, move || {
        on_save.send(move |app| {
            app.load(id, Cause::ProjectSaved);
            Ok(())
        });
    });
    reporter.send(move |app| {
        if let Some(slot) = app.games.slot_mut(id) {
            slot.watch = Some(watch?);
        }
        Ok(())
    });
}
