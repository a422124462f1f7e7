//! Writing audio files in parallel, with a progress bar.

use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use crate::export::audio::Recording;
use crate::files::{self, Overwrite};
use crate::{Error, Result, album};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::prelude::*;

use crate::args::input;
use crate::args::outcome::{Failure, Outcome};
use crate::args::print;
use crate::text::time;

/// The progress bar's steps for each file.
const STEPS: f64 = 1000.0;

pub(super) struct Job {
    pub(super) path: PathBuf,
    pub(super) recording: Recording,
}

/// Nothing is written if any name is taken. After that, one file's failure does not stop the others.
pub(super) fn write(
    jobs: &[Job],
    output: &Path,
    playlist: Option<&Path>,
    overwrite: Overwrite,
) -> Outcome {
    jobs.iter().map(|job| &*job.path).chain(playlist).try_for_each(|path| overwrite.check(path))?;
    let bar = progress_bar(jobs.len());
    let results: Vec<Result<f64>> =
        jobs.par_iter().with_max_len(1).map(|job| job.write(overwrite, &bar)).collect();
    drop(bar);

    let (mut written, mut any_failed) = (Vec::new(), false);
    for (job, result) in jobs.iter().zip(results) {
        any_failed |= input::failed(
            result.map(|seconds| written.push((job, seconds))).map_err(Failure::Error),
        )?;
    }
    if let Some(path) = playlist.filter(|_| !written.is_empty()) {
        let entries = written.iter().filter_map(|(job, seconds)| {
            Some((job.path.file_name()?.to_str()?, &job.recording.metadata, *seconds))
        });
        files::write(path, album::playlist(entries).as_bytes(), overwrite)?;
    }
    let length = time::clock(written.iter().map(|(_, seconds)| seconds).sum());
    match written[..] {
        [] => {}
        [(job, _)] => print::note(format_args!("Wrote {} ({length})", job.path.display())),
        _ => print::note(format_args!(
            "Wrote {} ({length}) for {}",
            print::counted(written.len(), "file"),
            output.display()
        )),
    }
    if any_failed { Err(Failure::Reported) } else { Ok(()) }
}

impl Job {
    fn write(&self, overwrite: Overwrite, bar: &ProgressBar) -> Result<f64> {
        let mut shown = 0;
        let mut show = |done: f64| {
            let steps = (done * STEPS) as u64;
            bar.inc(steps.saturating_sub(std::mem::replace(&mut shown, steps)));
            Ok(())
        };
        let seconds = self.recording.save(&self.path, overwrite, &mut show);
        show(1.0).and(seconds)
    }
}

/// Drawn only on a terminal, and gone when dropped.
fn progress_bar(files: usize) -> ProgressBar {
    let style =
        ProgressStyle::with_template("Rendering {wide_bar:.cyan/dim} {percent:>3}%  {eta:>3}");
    let style = style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("━╸─");
    ProgressBar::new(files as u64 * STEPS as u64)
        .with_style(style)
        .with_finish(ProgressFinish::AndClear)
}

pub(super) fn to_stdout(recording: &Recording) -> Outcome {
    print::refuse_terminal()?;
    let mut out = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    let name_it = |error: Error| error.in_file("standard output");
    recording.write_to(&mut out, &mut |_| Ok(())).map_err(name_it)?;
    Ok(())
}
