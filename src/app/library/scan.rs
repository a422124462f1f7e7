//! Adding what the user names, and looking again at all that was added.

use std::path::{Path, PathBuf};

use super::entry::{GameEntry, SongId};
use super::input::{self, Input};
use super::m3u::PlaylistFile;
use super::reading::Problems;
use super::update::{News, Step};
use super::visits::{Visit, Visits};
use super::{Library, games, is_piped, path};
use crate::app::open;
use crate::error::{Error, ErrorKind, Result};
use crate::game::OpenOptions;
use crate::source;

/// What a scan tells as it goes.
#[derive(Debug)]
#[expect(clippy::large_enum_variant, reason = "each is handed over once, and most are games")]
pub(crate) enum Scan {
    /// Counts the files that have to be read. The files of a set count as one.
    Progress {
        done: usize,
        total: usize,
    },
    /// `chosen` are the songs of those minigsfs that were named.
    Game {
        entry: GameEntry,
        chosen: Vec<SongId>,
    },
    /// The songs of a playlist file that was named. Their games have come before.
    Playlist {
        name: String,
        songs: Vec<SongId>,
    },
    /// How many ROMs and the like have no GAX data.
    WithoutMusic(usize),
    Warning(String),
    Failed(Error),
}

/// What the paths that the user gave stand for.
#[derive(Debug, Default)]
struct Request {
    locations: Vec<PathBuf>,
    playlists: Vec<PlaylistFile>,
}

impl Request {
    fn of(paths: &[PathBuf], options: &OpenOptions, report: &mut dyn FnMut(Scan)) -> Self {
        let mut request = Self::default();
        for path in paths {
            if source::is_playlist(path) {
                request.playlists.push(PlaylistFile::read(path, options, report));
                continue;
            }
            match locations_of(path, options) {
                Ok(found) => request.locations.extend(found),
                Err(error) => report(Scan::Failed(error)),
            }
        }
        request
    }

    fn all_locations(&self) -> impl Iterator<Item = &Path> {
        let listed = self.playlists.iter().flat_map(PlaylistFile::locations);
        self.locations.iter().map(PathBuf::as_path).chain(listed)
    }

    fn chosen_songs(&self, entry: &GameEntry) -> Vec<SongId> {
        let is_named = |minigsf: &Path| self.locations.iter().any(|location| location == minigsf);
        let chosen = entry.songs.iter().filter(|song| song.minigsf().is_some_and(is_named));
        chosen.map(|song| song.id).collect()
    }
}

/// What a path stands for: itself, or the members that `options` choose in it.
fn locations_of(path: &Path, options: &OpenOptions) -> Result<Vec<PathBuf>> {
    let location = path::resolved(path)?;
    let is_there = location.is_file() || location.is_dir() || path::is_demo(&location);
    if is_there && options.member.is_none() {
        return Ok(vec![location]);
    }
    // For a path that does not exist, this gives the error that any other command would.
    let games = open::games(&[path.to_owned()], options);
    games.map(|game| path::resolved(&game?.location())).collect()
}

impl Library {
    /// Adds files, folders, archives, projects and playlists, and reports each of their games in
    /// order. Only what is new or has changed is read.
    pub(crate) fn add(
        &self,
        paths: &[PathBuf],
        options: &OpenOptions,
        report: &mut dyn FnMut(Scan),
    ) {
        let (pipes, paths): (Vec<_>, Vec<_>) =
            paths.iter().cloned().partition(|path| is_piped(path));
        for pipe in pipes {
            match self.hold(&pipe, options) {
                Ok(entry) => report(Scan::Game { entry, chosen: Vec::new() }),
                Err(error) => report(Scan::Failed(error)),
            }
        }
        let request = Request::of(&paths, options, report);
        if let Err(error) = self.try_add(&request, options, report) {
            report(Scan::Failed(error));
        }
    }

    /// Looks for files that are new, changed, missing or back, and reports the games that differ.
    pub(crate) fn refresh(&self, report: &mut dyn FnMut(Scan)) {
        if let Err(error) = self.try_refresh(report) {
            report(Scan::Failed(error));
        }
    }

    fn try_add(
        &self,
        request: &Request,
        options: &OpenOptions,
        report: &mut dyn FnMut(Scan),
    ) -> Result<()> {
        let mut visits = Visits::default();
        for location in request.all_locations() {
            let errors = visits.add_location(location);
            // A folder is stored at once, so that the next start finishes a scan that was cut
            // short. One that is too large to walk would only slow down every start.
            if location.is_dir() && errors.iter().all(|error| error.kind() != ErrorKind::Limit) {
                self.database.save(|sql| input::add_root(sql, location))?;
            }
            for error in errors {
                report(Scan::Failed(error));
            }
        }
        for visit in &visits.list {
            self.override_options(&visit.input, options);
        }
        let mut entries = Vec::new();
        let mut all_problems = Problems::default();
        self.update(&visits.list, |news| {
            match news {
                News::Progress { done, total } => report(Scan::Progress { done, total }),
                News::Visited { visit, problems, .. } => {
                    let games = self.list_named_games(visit)?;
                    if visit.expects_music() {
                        all_problems
                            .append(problems, |it| games.is_empty() || visit.is_concerned_by(it));
                    }
                    for entry in games {
                        let chosen = request.chosen_songs(&entry);
                        report(Scan::Game { entry: entry.clone(), chosen });
                        entries.push(entry);
                    }
                }
            }
            Ok(())
        })?;
        for playlist in &request.playlists {
            let songs = playlist.songs(&entries);
            if !songs.is_empty() {
                report(Scan::Playlist { name: playlist.name.clone(), songs });
            }
        }
        match request.locations.first() {
            Some(first) if entries.is_empty() => report_nothing_added(all_problems, first, report),
            _ => report_problems(all_problems, report),
        }
        Ok(())
    }

    /// Lists the games that the user named in an input, removed ones too, and returns them.
    fn list_named_games(&self, visit: &Visit) -> Result<Vec<GameEntry>> {
        let mut entries = self.database.read(|sql| games::of_input(sql, &visit.input))?;
        entries.retain(|entry| visit.names(entry));
        // A demo is shown when it is asked for, and otherwise only while the library is empty.
        if entries.iter().all(|entry| entry.is_demo) {
            return Ok(entries);
        }
        self.database.write(|sql| {
            for entry in &entries {
                games::set_listed(sql, entry.id, true)?;
            }
            for file in visit.named.iter().filter(|location| location.is_file()) {
                input::add_root(sql, file)?;
            }
            Ok(())
        })?;
        Ok(entries)
    }

    fn try_refresh(&self, report: &mut dyn FnMut(Scan)) -> Result<()> {
        let listed = self.database.read(input::with_listed_games)?;
        let shows_demos = listed.is_empty();
        let mut visits = Visits::default();
        for input in Input::demos().chain(listed) {
            visits.add(input);
        }
        for root in self.database.read(input::roots)? {
            for error in visits.add_location(&root) {
                report(Scan::Warning(error.to_string()));
            }
        }
        let mut new_problems = Problems::default();
        self.update(&visits.list, |news| {
            match news {
                News::Progress { done, total } => report(Scan::Progress { done, total }),
                News::Visited { step: Step::Keep, .. } => {}
                News::Visited { visit, step, problems } => {
                    let shown = match &visit.input {
                        Input::File(path) if shows_demos && path::is_demo(path) => games::of_input,
                        _ => games::listed_of_input,
                    };
                    for entry in self.database.read(|sql| shown(sql, &visit.input))? {
                        report(Scan::Game { entry, chosen: Vec::new() });
                    }
                    if matches!(step, Step::Read { .. }) && visit.expects_music() {
                        new_problems.append(problems, |it| visit.is_concerned_by(it));
                    }
                }
            }
            Ok(())
        })?;
        report_problems(new_problems, report);
        Ok(())
    }
}

fn report_problems(problems: Problems, report: &mut dyn FnMut(Scan)) {
    if !problems.without_music.is_empty() {
        report(Scan::WithoutMusic(problems.without_music.len()));
    }
    for message in problems.unread {
        report(Scan::Failed(Error::unsupported(message)));
    }
    for message in problems.failures {
        report(Scan::Failed(Error::malformed(message)));
    }
}

/// With no game to show, even a file without music is a failure.
fn report_nothing_added(mut problems: Problems, location: &Path, report: &mut dyn FnMut(Scan)) {
    problems.failures.append(&mut problems.unread);
    if problems.without_music.len() == 1 {
        problems.failures.append(&mut problems.without_music);
    }
    if problems.failures.is_empty() {
        let message = "no GAX music or effects were found in any of its files";
        report(Scan::Failed(Error::new(ErrorKind::NoGaxData, message).in_file(location)));
    }
    report_problems(problems, report);
}
