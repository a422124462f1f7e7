//! Reading those inputs again that are new or have changed.

use std::collections::HashMap;
use std::thread;

use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

use super::entry::GameEntry;
use super::input::{self, Input, Known};
use super::reading::{Problems, Reading};
use super::visits::Visit;
use super::{Library, games};
use crate::app::profiles;
use crate::error::Result;
use crate::profile::{Identity, Profiles};

/// Each holds a ROM of up to 32 MiB, and the music must play on meanwhile.
const MAX_THREADS: usize = 2;
/// How many inputs are looked at between two reports of progress.
const BATCH: usize = 16;

/// What is done about an input.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Step {
    Keep,
    Read { stamp: u32 },
    SetMissing(bool),
}

/// What an update tells as it goes.
pub(super) enum News<'a> {
    /// Counts the inputs that have to be read.
    Progress { done: usize, total: usize },
    /// The database is now up to date on this input.
    Visited { visit: &'a Visit, step: Step, problems: &'a Problems },
}

impl Library {
    /// Brings the inputs up to date, in order.
    pub(super) fn update(
        &self,
        visits: &[Visit],
        mut tell: impl FnMut(News<'_>) -> Result<()>,
    ) -> Result<()> {
        let known = self.database.read(input::known)?;
        let profiles = profiles::reload();
        let mut plan = Vec::new();
        for visit in visits {
            plan.push((visit, self.step_for(&visit.input, &known, &profiles)?));
        }
        let total = plan.iter().filter(|(_, step)| matches!(step, Step::Read { .. })).count();
        let mut done = 0;
        let mut pool = None;
        if total > 0 {
            tell(News::Progress { done, total })?;
            let threads = thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
            pool = ThreadPoolBuilder::new().num_threads(threads).build().ok();
        }
        let read = |&(visit, step): &(&Visit, Step)| match step {
            Step::Read { .. } => {
                Reading::of(&visit.input, &self.options_for(&visit.input, &profiles))
            }
            Step::Keep | Step::SetMissing(_) => Reading::default(),
        };
        let no_problems = Problems::default();
        for batch in plan.chunks(BATCH) {
            let readings: Vec<_> = match &pool {
                Some(pool) => pool.install(|| batch.par_iter().with_max_len(1).map(read).collect()),
                None => batch.iter().map(read).collect(),
            };
            for (&(visit, step), reading) in batch.iter().zip(readings) {
                let input = &visit.input;
                let mut problems = known.get(input).map_or(&no_problems, |known| &known.problems);
                let found;
                match step {
                    Step::Keep => {}
                    Step::SetMissing(is_missing) => {
                        self.database.write(|sql| input::set_missing(sql, input, is_missing))?;
                    }
                    Step::Read { stamp } => {
                        found = self.record(visit, stamp, reading, &profiles)?;
                        problems = &found;
                        done += 1;
                        tell(News::Progress { done, total })?;
                    }
                }
                tell(News::Visited { visit, step, problems })?;
            }
        }
        Ok(())
    }

    fn step_for(
        &self,
        input: &Input,
        known: &HashMap<Input, Known>,
        profiles: &Profiles,
    ) -> Result<Step> {
        let stamp = input.stamp(&self.options_for(input, profiles));
        let (stamp, known) = match (stamp, known.get(input)) {
            (Some(stamp), Some(known)) => (stamp, known),
            (Some(stamp), None) => return Ok(Step::Read { stamp }),
            (None, Some(known)) if !known.is_missing => return Ok(Step::SetMissing(true)),
            (None, _) => return Ok(Step::Keep),
        };
        let has_same_profiles =
            |game: &GameEntry| game.profile_stamp == profiles.fingerprint(&game.identity);
        let is_current = known.stamp == Some(stored_stamp(stamp, &known.problems, profiles))
            && self.database.read(|sql| games::are_current(sql, input, has_same_profiles))?;
        Ok(match (is_current, known.is_missing) {
            (false, _) => Step::Read { stamp },
            (true, true) => Step::SetMissing(false),
            (true, false) => Step::Keep,
        })
    }

    fn record(
        &self,
        visit: &Visit,
        stamp: u32,
        reading: Reading,
        profiles: &Profiles,
    ) -> Result<Problems> {
        let Reading { games: found, problems, was_refused } = reading;
        let stamp = if was_refused { None } else { Some(stored_stamp(stamp, &problems, profiles)) };
        let is_whole = problems.failures.is_empty();
        let is_wanted = |entry: &GameEntry| !entry.is_demo && visit.names(entry);
        self.database.write(|sql| {
            input::record(sql, &visit.input, stamp, &problems)?;
            games::record(sql, &visit.input, found, is_whole, is_wanted)
        })?;
        Ok(problems)
    }
}

/// A failure may be a broken profile's fault, so it stands only as long as those stay as they are.
/// They are the ones that concern every game, even one without an identity.
fn stored_stamp(stamp: u32, problems: &Problems, profiles: &Profiles) -> u32 {
    if problems.failures.is_empty() {
        stamp
    } else {
        stamp ^ profiles.fingerprint(&Identity::default())
    }
}
