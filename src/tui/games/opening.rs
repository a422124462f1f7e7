//! Opening files, and keeping up with the disk and with other workstations, behind the screen.

use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use super::{Contents, Games};
use crate::app::library::{GameEntry, GameId, Library, Scan, SongId, Source};
use crate::app::watch::Watch;
use crate::args::input::SongChoice;
use crate::args::print::counted;
use crate::game::{Game, OpenOptions};
use crate::tui::shell::{App, Reporter, View, paths};
use crate::{Result, project};

/// How soon another workstation's changes show.
const SHARING_TIME: Duration = Duration::from_secs(2);

/// Files to open, and what the command line says about them.
#[derive(Debug)]
pub(crate) struct Wish {
    pub(crate) paths: Vec<PathBuf>,
    pub(crate) options: OpenOptions,
    pub(crate) songs: Option<SongChoice>,
}

impl Wish {
    pub(crate) fn of(paths: Vec<PathBuf>) -> Self {
        Self { paths, options: OpenOptions::default(), songs: None }
    }
}

/// How many files a scan has looked at.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Progress {
    pub(crate) done: usize,
    pub(crate) total: usize,
}

/// The first game of those that were asked for, while it is being loaded.
pub(super) struct Arrival {
    game: GameId,
    choice: Option<SongChoice>,
    /// The song that its file selects, as a minigsf does.
    selected: Option<SongId>,
}

impl Games {
    pub(crate) fn is_opening(&self) -> bool {
        self.openings > 0 || self.arrival.is_some()
    }

    pub(crate) fn arriving(&self) -> Option<GameId> {
        self.arrival.as_ref().map(|arrival| arrival.game)
    }
}

impl App {
    /// Opens what the command line names, and then looks for changes to the rest of the library.
    pub(crate) fn start_up(&mut self, wish: Wish) {
        if wish.paths.is_empty() && wish.songs.as_ref().is_some_and(SongChoice::is_given) {
            // As for every command, a song without a file is one of the demo's.
            self.open(|| Wish { paths: vec![Game::DEMO.into()], ..wish }, Self::rescan);
        } else if wish.paths.is_empty() {
            self.rescan();
        } else {
            self.open(|| wish, Self::rescan);
        }
        self.follow_other_workstations();
    }

    pub(crate) fn open_path(&mut self, path: PathBuf) {
        self.open(|| Wish::of(vec![path]), |_| {});
    }

    pub(crate) fn open_dropped(&mut self, text: String) {
        self.overlay = None;
        self.show(View::Library);
        self.open(move || Wish::of(paths::dropped(&text)), |_| {});
    }

    /// `wish` is called on the job's thread.
    fn open(&mut self, wish: impl FnOnce() -> Wish + Send + 'static, afterwards: fn(&mut Self)) {
        self.games.openings += 1;
        self.games.version += 1;
        let library = self.games.library.clone();
        let reporter = self.jobs.reporter();
        self.jobs.start(
            move || {
                add(&library, wish(), &reporter);
                Ok(())
            },
            move |app, ended| {
                app.games.openings -= 1;
                app.games.version += 1;
                app.games.progress = None;
                afterwards(app);
                ended
            },
        );
    }

    /// Finds what has changed, gone or come back since the library last looked.
    pub(crate) fn rescan(&mut self) {
        let library = self.games.library.clone();
        let reporter = self.jobs.reporter();
        self.jobs.start(
            move || {
                library.refresh(&mut |scan| reporter.send(|app| app.take_scan(scan)));
                Ok(())
            },
            |app, ended| {
                app.games.progress = None;
                ended
            },
        );
    }

    fn follow_other_workstations(&self) {
        let library = self.games.library.clone();
        let reporter = self.jobs.reporter();
        let follow = move || -> Result<()> {
            let mut known = library.revision()?;
            loop {
                thread::sleep(SHARING_TIME);
                let revision = library.revision()?;
                if revision != known {
                    known = revision;
                    reporter.send(|app| {
                        app.reread_library();
                        Ok(())
                    });
                }
            }
        };
        self.jobs.start(follow, |_, ended| ended);
    }

    pub(crate) fn reread_library(&mut self) {
        let library = self.games.library.clone();
        self.jobs.save_awaited(
            move || Contents::read(&library, &[]),
            |app, contents| {
                app.games.take(contents?);
                Ok(())
            },
        );
    }

    fn take_scan(&mut self, scan: Scan) -> Result<()> {
        match scan {
            Scan::Progress { done, total } => self.games.progress = Some(Progress { done, total }),
            Scan::Game { entry, .. } => {
                self.games.listed.insert(entry.id);
                self.take_changed(entry)?;
            }
            Scan::Playlist { name, songs } => self.take_playlist(name, songs),
            Scan::WithoutMusic(count) => {
                let files = counted(count, "file");
                self.messages.news(format_args!("Passed over {files} without GAX music"));
            }
            Scan::Warning(warning) => self.messages.warning(warning),
            Scan::Failed(error) => return Err(error),
        }
        Ok(())
    }

    fn take_opened(
        &mut self,
        entry: GameEntry,
        is_of_last_folder: bool,
        arrival: Option<Arrival>,
    ) -> Result<()> {
        let id = entry.id;
        let last_place = self.games.opened.values().copied().max().unwrap_or(0);
        let place = if is_of_last_folder { last_place } else { last_place + 1 };
        self.games.opened.entry(id).or_insert(place);
        self.take_changed(entry)?;
        if arrival.is_some() && !self.is_typing() {
            self.games.arrival = arrival;
            self.library.set_search("", &self.games);
            self.select_game(id);
        }
        Ok(())
    }

    /// Plays what was asked for with the first game, once that has been loaded.
    pub(crate) fn settle_arrival(&mut self) {
        let Some(loaded) = self.games.arriving().and_then(|game| self.games.loaded(game)) else {
            return;
        };
        if let Err(error) = loaded {
            self.messages.error(error);
        }
        self.games.version += 1;
        if let Some(arrival) = self.games.arrival.take()
            && self.games.game(arrival.game).is_some()
            && let Err(error) = self.play_asked_for(arrival)
        {
            self.messages.error(error);
        }
    }

    fn play_asked_for(&mut self, arrival: Arrival) -> Result<()> {
        let mut songs = Vec::from_iter(arrival.selected);
        if let Some(choice) = arrival.choice.filter(SongChoice::is_given)
            && let Some(game) = self.games.game(arrival.game)
            && let Some(entry) = self.games.entry(arrival.game)
        {
            let id_of = |place| entry.songs.iter().find(|it| it.place == place).map(|it| it.id);
            songs = choice.tracks(game)?.iter().filter_map(|track| id_of(track.place)).collect();
        }
        if let [first, rest @ ..] = &songs[..] {
            self.order.queue.splice(..0, rest.iter().copied());
            self.order.source = Source::Games;
            self.play(*first);
            self.show_playing_song();
            self.show(View::Player);
        }
        Ok(())
    }
}

/// Adds the files to the library, and reports their games as they are found.
fn add(library: &Library, wish: Wish, reporter: &Reporter) {
    let Wish { paths, options, mut songs } = wish;
    let watches = watch_projects(&paths, reporter);
    let folders: Vec<_> = paths.iter().filter_map(|path| path.canonicalize().ok()).collect();
    let mut found: Vec<PathBuf> = Vec::new();
    library.add(&paths, &options, &mut |scan| match scan {
        Scan::Game { entry, chosen } => {
            let mut arrival = None;
            if found.is_empty() {
                let selected = chosen.first().copied();
                arrival = Some(Arrival { game: entry.id, choice: songs.take(), selected });
            }
            let location = entry.location();
            let is_of_last_folder = found.last().is_some_and(|last| {
                folders
                    .iter()
                    .any(|folder| last.starts_with(folder) && location.starts_with(folder))
            });
            found.push(location);
            reporter.send(move |app| app.take_opened(entry, is_of_last_folder, arrival));
        }
        other => reporter.send(|app| app.take_scan(other)),
    });
    for (folder, watch) in watches {
        let is_broken = !found.iter().any(|game| game.starts_with(&folder));
        reporter.send(move |app| {
            if is_broken {
                app.games.broken_projects.insert(folder, watch);
            } else {
                app.games.broken_projects.remove(&folder);
            }
            Ok(())
        });
    }
}

/// Each project among `paths`, with a watch that opens it again. A failure to watch is reported
/// when the project is loaded.
fn watch_projects(paths: &[PathBuf], reporter: &Reporter) -> Vec<(PathBuf, Watch)> {
    let watch = |path: &PathBuf| {
        let folder = project::folder_of(path).canonicalize().ok()?;
        let reporter = reporter.clone();
        let saved = folder.clone();
        let watch = Watch::new(&folder, move || {
            let saved = saved.clone();
            reporter.send(|app| {
                app.messages.dismiss();
                app.open_path(saved);
                Ok(())
            });
        });
        Some((folder, watch.ok()?))
    };
    paths.iter().filter(|path| project::is_project(path)).filter_map(watch).collect()
}
