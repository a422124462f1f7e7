//! Bringing the library up to date with the disk.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::entry::{GameEntry, SongId};
use super::input::{self, Input, Known, Sorter};
use super::path::{self, StoredPath};
use super::reading::{Problems, Reading};
use super::{Library, games};
use crate::app::profiles;
use crate::error::{Error, ErrorKind, Result};
use crate::game::{Game, OpenOptions};
use crate::profile::Profiles;
use crate::project;

/// What a scan tells as it goes.
#[derive(Debug)]
pub(crate) enum Scan {
    /// Counts the files that have to be read.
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

/// An input, and the locations that led to it.
#[derive(Debug)]
struct Visit {
    input: Input,
    named: Vec<PathBuf>,
}

/// Inputs in the order in which they were met, each once.
#[derive(Debug, Default)]
struct Visits {
    list: Vec<Visit>,
    indexes: HashMap<Input, usize>,
    sorter: Sorter,
}

impl Visits {
    fn add(&mut self, input: Input) -> &mut Visit {
        let index = *self.indexes.entry(input.clone()).or_insert(self.list.len());
        if index == self.list.len() {
            self.list.push(Visit { input, named: Vec::new() });
        }
        &mut self.list[index]
    }

    /// Adds the inputs under a folder, or the one that is or holds `location`. Returns the errors
    /// met on the way.
    fn add_location(&mut self, location: &Path) -> Vec<Error> {
        let found = if location.is_dir() && !project::is_project(location) {
            files_under(location).unwrap_or_else(|error| vec![Err(error)])
        } else {
            let archive = location.ancestors().find(|path| path.is_file());
            vec![Ok(archive.unwrap_or(location).to_owned())]
        };
        let mut errors = Vec::new();
        for file in found {
            match file {
                Ok(file) => {
                    let input = self.sorter.input_of(&file);
                    let named = &mut self.add(input).named;
                    if named.last().is_none_or(|last| last != location) {
                        named.push(location.to_owned());
                    }
                }
                Err(error) => errors.push(error),
            }
        }
        errors
    }
}

fn files_under(folder: &Path) -> Result<Vec<Result<PathBuf>>> {
    let walk = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    Ok(walk.filter(|it| it.file_type().is_file()).map(|it| Ok(it.into_path())).collect())
}

/// What is to be done about an input.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Step {
    Keep,
    Read { stamp: u32 },
    SetMissing(bool),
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
        if let Err(error) = self.try_add(paths, options, report) {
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
        paths: &[PathBuf],
        options: &OpenOptions,
        report: &mut dyn FnMut(Scan),
    ) -> Result<()> {
        let mut locations = Vec::new();
        for path in paths {
            match locations_of(path, options) {
                Ok(found) => locations.extend(found),
                Err(error) => report(Scan::Failed(error)),
            }
        }
        let mut visits = Visits::default();
        for location in &locations {
            for error in visits.add_location(location) {
                report(Scan::Failed(error));
            }
        }
        for visit in &visits.list {
            self.override_options(&visit.input, options);
        }
        // Folders are stored first, so that the next start finishes a scan that was cut short.
        self.database.save(|sql| {
            let mut folders = locations.iter().filter(|location| location.is_dir());
            folders.try_for_each(|folder| input::add_root(sql, folder))
        })?;

        let mut without_music = Vec::new();
        let mut has_news = false;
        self.visit(&visits.list, report, |visit, _, problems, report| {
            for entry in self.list_named_games(visit)? {
                let chosen = chosen_songs(&entry, &visit.named);
                report(Scan::Game { entry, chosen });
                has_news = true;
            }
            has_news |= !problems.failures.is_empty();
            report_failures(problems, report);
            without_music.extend_from_slice(&problems.without_music);
            Ok(())
        })?;
        match (&without_music[..], &locations[..]) {
            ([only], _) if !has_news => {
                report(Scan::Failed(Error::new(ErrorKind::NoGaxData, only)))
            }
            ([], [location, ..]) if !has_news => {
                let message = "no GAX music or effects were found in any of its files";
                report(Scan::Failed(Error::new(ErrorKind::NoGaxData, message).in_file(location)));
            }
            ([], _) => {}
            (several, _) => report(Scan::WithoutMusic(several.len())),
        }
        Ok(())
    }

    /// Lists the games that the user named in an input, removed ones too, and returns them.
    fn list_named_games(&self, visit: &Visit) -> Result<Vec<GameEntry>> {
        let mut entries = self.database.read(|sql| games::of_input(sql, &visit.input))?;
        entries.retain(|entry| visit.names(entry));
        if entries.is_empty() {
            return Ok(entries);
        }
        self.database.write(|sql| {
            // A demo that was asked for is shown, but does not keep the other out of an empty library.
            for entry in entries.iter().filter(|entry| !entry.is_demo) {
                games::set_listed(sql, entry.id, true)?;
            }
            let mut files = visit.named.iter().filter(|location| location.is_file());
            files.try_for_each(|file| input::add_root(sql, file))
        })?;
        Ok(entries)
    }

    fn try_refresh(&self, report: &mut dyn FnMut(Scan)) -> Result<()> {
        let roots: Vec<StoredPath> = self.database.read(input::roots)?;
        let listed: HashSet<Input> = self.database.read(input::with_listed_games)?;
        let mut visits = Visits::default();
        for input in Input::demos().chain(listed.iter().cloned()) {
            visits.add(input);
        }
        for root in &roots {
            for error in visits.add_location(root) {
                report(Scan::Warning(error.to_string()));
            }
        }
        let shows_demos = listed.is_empty();
        let mut without_music = 0;
        self.visit(&visits.list, report, |visit, step, problems, report| {
            if step == Step::Keep {
                return Ok(());
            }
            let entries = match &visit.input {
                Input::File(path) if shows_demos && path::is_demo(path) => games::of_input,
                _ => games::listed_of_input,
            };
            for entry in self.database.read(|sql| entries(sql, &visit.input))? {
                report(Scan::Game { entry, chosen: Vec::new() });
            }
            if let Step::Read { .. } = step {
                report_failures(problems, report);
                without_music += problems.without_music.len();
            }
            Ok(())
        })?;
        if without_music > 0 {
            report(Scan::WithoutMusic(without_music));
        }
        Ok(())
    }

    /// Brings each input up to date, and then calls `visited`.
    fn visit(
        &self,
        visits: &[Visit],
        report: &mut dyn FnMut(Scan),
        mut visited: impl FnMut(&Visit, Step, &Problems, &mut dyn FnMut(Scan)) -> Result<()>,
    ) -> Result<()> {
        let known = self.database.read(input::known)?;
        let profiles = profiles::reload();
        let mut steps = Vec::new();
        for visit in visits {
            steps.push(self.step_for(&visit.input, known.get(&visit.input), &profiles)?);
        }
        let total = steps.iter().filter(|step| matches!(step, Step::Read { .. })).count();
        let mut done = 0;
        for (visit, step) in visits.iter().zip(steps) {
            let input = &visit.input;
            let mut problems = known.get(input).map(|it| it.problems.clone()).unwrap_or_default();
            match step {
                Step::Keep => {}
                Step::SetMissing(is_missing) => {
                    self.database.write(|sql| input::set_missing(sql, input, is_missing))?;
                }
                Step::Read { stamp } => {
                    report(Scan::Progress { done, total });
                    let reading = Reading::of(input, &self.options_for(input, &profiles));
                    problems = self.record(visit, stamp, reading)?;
                    done += 1;
                }
            }
            visited(visit, step, &problems, report)?;
        }
        if total > 0 {
            report(Scan::Progress { done, total });
        }
        Ok(())
    }

    fn step_for(&self, input: &Input, known: Option<&Known>, profiles: &Profiles) -> Result<Step> {
        let stamp = input.stamp(&self.options_for(input, profiles));
        let was_missing = known.is_none_or(|known| known.is_missing);
        let Some(stamp) = stamp else {
            return Ok(if was_missing { Step::Keep } else { Step::SetMissing(true) });
        };
        let has_same_profiles =
            |game: &GameEntry| game.profile_stamp == profiles.fingerprint(&game.identity);
        let is_current = known.is_some_and(|known| known.stamp == Some(stamp))
            && self.database.read(|sql| games::are_current(sql, input, has_same_profiles))?;
        Ok(match (is_current, was_missing) {
            (false, _) => Step::Read { stamp },
            (true, true) => Step::SetMissing(false),
            (true, false) => Step::Keep,
        })
    }

    fn record(&self, visit: &Visit, stamp: u32, reading: Reading) -> Result<Problems> {
        let Reading { games: found, problems, was_refused } = reading;
        let stamp = if was_refused { None } else { Some(stamp) };
        let is_whole = problems.failures.is_empty();
        let is_wanted = |entry: &GameEntry| !entry.is_demo && visit.names(entry);
        self.database.write(|sql| {
            input::record(sql, &visit.input, stamp, &problems)?;
            games::record(sql, &visit.input, found, is_whole, is_wanted)
        })?;
        Ok(problems)
    }
}

impl Visit {
    fn names(&self, entry: &GameEntry) -> bool {
        self.named.iter().any(|location| entry.is_named_by(location))
    }
}

/// What a path that the user gave stands for: itself, or the members that `options` choose in it.
fn locations_of(path: &Path, options: &OpenOptions) -> Result<Vec<PathBuf>> {
    let location = path::resolved(path)?;
    if options.member.is_none() && (location.exists() || path::is_demo(&location)) {
        return Ok(vec![location]);
    }
    // For a path that does not exist, this gives the same error as any other command.
    Game::open_all(path, options)?.map(|game| path::resolved(&game?.location())).collect()
}

fn chosen_songs(entry: &GameEntry, named: &[PathBuf]) -> Vec<SongId> {
    let is_named = |minigsf: &Path| named.iter().any(|location| location == minigsf);
    let chosen = entry.songs.iter().filter(|song| song.minigsf().is_some_and(is_named));
    chosen.map(|song| song.id).collect()
}

fn report_failures(problems: &Problems, report: &mut dyn FnMut(Scan)) {
    for message in &problems.failures {
        report(Scan::Failed(Error::malformed(message)));
    }
}
