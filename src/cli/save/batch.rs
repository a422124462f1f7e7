//! Running an export with a progress bar, and saying what came of it.

use std::io::{self, BufWriter};
use std::path::Path;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::app::export::{self, AudioOptions, Existing, Export, Report};
use crate::args::outcome::{Failure, Outcome};
use crate::args::print;
use crate::export::audio::Recording;
use crate::text::time;

const BAR_STEPS: u64 = 10_000;
const PIPE_BUFFER_BYTES: usize = 64 << 10;

/// What to do about files that exist.
#[derive(Debug, Clone, Copy, clap::Args)]
pub(crate) struct ExistingArgs {
    /// Replace files that exist
    #[arg(short, long)]
    force: bool,
    /// Leave files that exist and write the rest, to go on with an interrupted batch
    #[arg(long, conflicts_with = "force")]
    skip_existing: bool,
}

impl ExistingArgs {
    pub(crate) fn existing(self) -> Existing {
        match (self.force, self.skip_existing) {
            (true, _) => Existing::Replace,
            (_, true) => Existing::Skip,
            _ => Existing::Refuse,
        }
    }
}

/// `output` is what the user named, for the closing line.
pub(crate) fn run(export: Export, existing: Existing, output: &Path) -> Outcome {
    let bar = Progress::new("Writing");
    let report = export.run(existing, &|_, done| {
        bar.set(done);
        Ok(())
    });
    drop(bar);
    let report = report?;
    for failure in &report.failures {
        print::failure(failure);
    }
    for file in &report.written {
        for loss in &file.losses {
            print::note(format_args!("{}: {loss}", file.path.display()));
        }
    }
    summarise(&report, output);
    if report.failures.is_empty() { Ok(()) } else { Err(Failure::Reported) }
}

fn summarise(report: &Report, output: &Path) {
    let seconds: f64 = report.written.iter().map(|file| file.seconds).sum();
    let length =
        if seconds > 0.0 { format!(" ({})", time::clock(seconds.round())) } else { String::new() };
    let settings = with_settings(&report.settings);
    match &report.written[..] {
        [] if report.skipped == 0 && report.failures.is_empty() => print::note("Nothing to write"),
        [] => {}
        [file] => print::note(format_args!("Wrote {}{length}{settings}", file.path.display())),
        files => print::note(format_args!(
            "Wrote {}{length} {} {}{settings}",
            print::counted(files.len(), "file"),
            if output.is_dir() { "to" } else { "for" },
            output.display()
        )),
    }
    if report.skipped > 0 {
        print::note(format_args!("Skipped {}", print::counted(report.skipped, "existing file")));
    }
}

fn with_settings(settings: &[String]) -> String {
    if settings.is_empty() { String::new() } else { format!(" with {}", settings.join(", ")) }
}

/// A bar that is drawn only on a terminal, and is gone when dropped.
pub(crate) struct Progress(ProgressBar);

impl Progress {
    /// `verb` says what is going on, such as "Writing".
    pub(crate) fn new(verb: &str) -> Self {
        let template = "{prefix} {wide_bar:.cyan/dim} {percent:>3}%  {eta:>3}";
        let style = ProgressStyle::with_template(template).expect("the template is valid");
        let bar = ProgressBar::new(BAR_STEPS).with_style(style.progress_chars("━╸─"));
        Self(bar.with_prefix(verb.to_owned()).with_finish(ProgressFinish::AndClear))
    }

    /// From 0 to 1.
    pub(crate) fn set(&self, done: f64) {
        self.0.set_position((done * BAR_STEPS as f64) as u64);
    }
}

/// Says nothing, unless a setting has changed the sound.
pub(super) fn to_stdout(recording: Recording, audio: &AudioOptions) -> Outcome {
    print::refuse_terminal()?;
    let mut out = BufWriter::with_capacity(PIPE_BUFFER_BYTES, io::stdout().lock());
    let (seconds, settings) = export::stream(recording, audio, &mut out)
        .map_err(|error| error.in_file("standard output"))?;
    if !settings.is_empty() {
        print::note(format_args!(
            "Wrote {}{}",
            time::clock(seconds.round()),
            with_settings(&settings)
        ));
    }
    Ok(())
}
