//! Writing an export's files, in parallel.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use super::{Content, Export, Job, audio};
use crate::app::threads;
use crate::error::{Error, ErrorKind, Result};
use crate::files::{self, MadeFolders, Overwrite};
use crate::gax::FRAMES_PER_SECOND;
use crate::{album, render};

/// The steps in which each file's progress is counted.
const STEPS: u64 = 1000;

/// What to do where a file's name is taken.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) enum Existing {
    /// Write nothing at all.
    #[default]
    Refuse,
    Replace,
    /// Leave that file, and write the others. A file has its name only when it is complete, so
    /// this goes on with an export that was interrupted.
    Skip,
}

impl Existing {
    pub(crate) fn overwrite(self) -> Overwrite {
        Overwrite::replace_if(self == Self::Replace)
    }

    fn skips(self, path: &Path) -> bool {
        self == Self::Skip && (path.is_file() || path.is_dir())
    }
}

/// What came of an export.
#[derive(Debug, Default)]
pub(crate) struct Report {
    pub(crate) written: Vec<Written>,
    /// How many files were there already.
    pub(crate) skipped: usize,
    /// Why files could not be written.
    pub(crate) failures: Vec<Error>,
    /// The settings that shaped the sound and are not at their defaults, such as `loops = 3`.
    pub(crate) settings: Vec<String>,
}

#[derive(Debug)]
pub(crate) struct Written {
    pub(crate) path: PathBuf,
    /// 0 for what is not audio.
    pub(crate) seconds: f64,
    /// What the format could not carry over.
    pub(crate) losses: Vec<String>,
}

/// Told of a file in work, and how much of the whole export is done, from 0 to 1. An error cancels
/// the export; files that are complete stay.
pub(crate) type Observer<'a> = &'a (dyn Fn(&Path, f64) -> Result<()> + Sync);

/// What the threads of one export share.
struct Batch<'a> {
    observer: Observer<'a>,
    overwrite: Overwrite,
    steps_done: AtomicU64,
    steps: u64,
    /// Why no more is to be written.
    halt: OnceLock<Error>,
}

impl Export {
    /// Fails if [`Self::run`] would write nothing because a name is taken.
    pub(crate) fn check(&self, existing: Existing) -> Result<()> {
        for path in self.jobs.iter().map(|job| &job.path).chain(&self.playlist) {
            // A job that is not audio may write a folder.
            let replaces_folder =
                existing == Existing::Replace && self.recordings.is_empty() && path.is_dir();
            if !existing.skips(path) && !replaces_folder {
                existing.overwrite().check(path)?;
            }
        }
        Ok(())
    }

    /// Writes the files. One's failure does not stop the others, unless the disk is full.
    pub(crate) fn run(mut self, existing: Existing, observer: Observer<'_>) -> Result<Report> {
        self.check(existing)?;
        for recording in &mut self.recordings {
            self.audio.apply(recording)?;
        }
        let mut made = MadeFolders::default();
        if let Some(folder) = &self.folder {
            made.create(folder)?;
        }
        let wanted: Vec<_> = self.jobs.iter().filter(|job| !existing.skips(&job.path)).collect();
        threads::prepare_pool();
        if !wanted.is_empty() {
            self.audio.set_levels(&mut self.recordings);
        }
        let batch = Batch {
            observer,
            overwrite: existing.overwrite(),
            steps_done: AtomicU64::new(0),
            steps: STEPS * wanted.len() as u64,
            halt: OnceLock::new(),
        };
        let results: Vec<_> =
            wanted.par_iter().with_max_len(1).map(|job| self.write(job, &batch)).collect();
        if let Some(error) = batch.halt.into_inner() {
            return Err(error);
        }

        let mut report = Report { skipped: self.jobs.len() - wanted.len(), ..Report::default() };
        for result in results {
            match result {
                Ok(written) => report.written.push(written),
                Err(error) => report.failures.push(error),
            }
        }
        // A song that cannot be rendered fails alike in each of its stems.
        report.failures.dedup_by_key(|error| error.to_string());
        for setting in self.recordings.iter().flat_map(audio::unusual_settings) {
            if !report.settings.contains(&setting) {
                report.settings.push(setting);
            }
        }
        if let Some(path) = &self.playlist {
            self.write_playlist(path, existing)?;
        }
        Ok(report)
    }

    fn write(&self, job: &Job, batch: &Batch<'_>) -> Result<Written> {
        let mut counted = 0;
        let mut progress = |done: f64| {
            let steps = (done * STEPS as f64) as u64;
            let more = steps.saturating_sub(counted);
            counted += more;
            batch.advance(&job.path, more)
        };
        progress(0.0)?;
        let written = self.write_content(job, batch.overwrite, &mut progress);
        if let Err(error) = &written
            && would_repeat(error)
        {
            batch.halt.get_or_init(|| error.clone());
        }
        progress(1.0)?;
        written
    }

    fn write_content(
        &self,
        job: &Job,
        overwrite: Overwrite,
        progress: &mut dyn FnMut(f64) -> Result<()>,
    ) -> Result<Written> {
        let mut written = Written { path: job.path.clone(), seconds: 0.0, losses: Vec::new() };
        match job.content {
            Content::Mix { recording } => {
                written.seconds =
                    self.recordings[recording].save(&job.path, overwrite, progress)?;
            }
            Content::Stem { recording, stem } => {
                let (_, stem) = &self.recordings[recording].stems()[stem];
                written.seconds = stem.save(&job.path, overwrite, progress)?;
            }
            Content::Other(ref write) => written.losses = write(&job.path, overwrite)?,
        }
        Ok(written)
    }

    /// Lists every file of the album that is there now, whichever run wrote it.
    fn write_playlist(&self, path: &Path, existing: Existing) -> Result<()> {
        let mut entries = Vec::new();
        for (job, recording) in self.jobs.iter().zip(&self.recordings) {
            if job.path.is_file()
                && let Some(name) = job.path.file_name().and_then(|name| name.to_str())
                && let Ok(frames) = render::length_in_frames(&recording.cue, &recording.options)
            {
                entries.push((name, &recording.metadata, frames / FRAMES_PER_SECOND));
            }
        }
        if entries.is_empty() {
            return Ok(());
        }
        let text = album::playlist(entries);
        if !existing.skips(path) {
            return files::write(path, text.as_bytes(), existing.overwrite());
        }
        // One that an earlier run left short is completed. One that has been edited stays.
        let old = std::fs::read_to_string(path).unwrap_or_default();
        let mut new_lines = text.lines();
        let is_short = !old.is_empty()
            && old != text
            && old.lines().all(|line| new_lines.any(|new| new == line));
        if is_short { files::write(path, text.as_bytes(), Overwrite::Replace) } else { Ok(()) }
    }
}

impl Batch<'_> {
    fn advance(&self, path: &Path, steps: u64) -> Result<()> {
        if let Some(error) = self.halt.get() {
            return Err(error.clone());
        }
        let done = self.steps_done.fetch_add(steps, Ordering::Relaxed) + steps;
        (self.observer)(path, done as f64 / self.steps as f64)
            .map_err(|error| self.halt.get_or_init(|| error).clone())
    }
}

fn would_repeat(error: &Error) -> bool {
    use io::ErrorKind::{BrokenPipe, QuotaExceeded, StorageFull};
    matches!(error.kind(), ErrorKind::Io(BrokenPipe | QuotaExceeded | StorageFull))
}
