//! The arguments that say where audio goes and in what form, and the writing of a batch of files.

use std::io::{self, BufWriter, IsTerminal};
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use gaxdeck::export::audio::{Depth, Format, Normalization, Recording};
use gaxdeck::files::{self, Overwrite};
use gaxdeck::render::Rate;
use gaxdeck::text::FileNames;
use gaxdeck::{Error, Result, album};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::prelude::*;

use super::outcome::{Failure, Outcome};
use super::{input, print, time};

/// The progress bar's steps for each file.
const STEPS: f64 = 1000.0;

#[derive(Debug, Clone, Copy, ValueEnum)]
enum FormatName {
    Wav,
    Flac,
    /// The driver's own signed bytes at its own rate, without gain or fade
    S8,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum DepthName {
    #[value(name = "16")]
    Int16,
    #[value(name = "24")]
    Int24,
    /// Floating point (WAV only)
    #[value(name = "32", alias = "float")]
    Float32,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum NormalizationName {
    /// The highest sample at -1 dBFS
    Peak,
    /// -18 LUFS, or less if that would clip
    Loudness,
}

/// The form of audio files. Commands add `-o/--output` themselves, each with its own help.
#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Audio files")]
pub(crate) struct SaveArgs {
    /// The kind of file [default: by the extension, or wav]
    #[arg(long, value_enum)]
    format: Option<FormatName>,
    /// The sample rate in Hz, or `native` for the driver's own [default: 48000]
    #[arg(long, value_name = "HZ|native", value_parser = rate)]
    rate: Option<Rate>,
    /// Bits per sample [default: 16]
    #[arg(long, value_enum)]
    bits: Option<DepthName>,
    /// One gain for all files, so that they keep their levels among themselves
    #[arg(long, value_enum, value_name = "BY")]
    normalize: Option<NormalizationName>,
    /// One file for each channel, and one for the reverb
    #[arg(long)]
    stems: bool,
    /// Replace files that exist
    #[arg(short, long)]
    force: bool,
}

fn rate(text: &str) -> std::result::Result<Rate, String> {
    let (lowest, highest) = Rate::RANGE.into_inner();
    match text.parse() {
        Ok(hz) if Rate::RANGE.contains(&hz) => Ok(Rate::Hz(hz)),
        _ if text.eq_ignore_ascii_case("native") => Ok(Rate::Native),
        _ => Err(format!("expected `native` or a rate from {lowest} to {highest}")),
    }
}

/// A recording, and the name that it should have in a folder.
pub(crate) struct Named {
    pub(crate) name: String,
    pub(crate) recording: Recording,
}

struct Job {
    path: PathBuf,
    recording: Recording,
}

pub(crate) fn is_stdout(path: &Path) -> bool {
    path == Path::new("-")
}

impl SaveArgs {
    pub(crate) fn overwrite(&self) -> Overwrite {
        Overwrite::replace_if(self.force)
    }

    /// The format, given the name of the one file that is being written, if there is just one.
    fn format(&self, file: Option<&Path>) -> Outcome<Format> {
        let chosen = self.format.map(|name| match name {
            FormatName::Wav => Format::Wav,
            FormatName::Flac => Format::Flac,
            FormatName::S8 => Format::S8,
        });
        let format = chosen.or(file.and_then(Format::of_path));
        let foreign = |extension: &&str| {
            ["mp3", "ogg", "opus", "m4a", "aac", "aif", "aiff"].contains(extension)
        };
        if let Some(extension) = file
            .and_then(|file| file.extension()?.to_str())
            .filter(foreign)
            .filter(|_| format.is_none())
        {
            return Err(Failure::Usage(format!(
                ".{extension} files are not written: use .wav or .flac, or pipe `-o -` to an encoder"
            )));
        }
        let shaped = matches!(self.rate, Some(Rate::Hz(_)))
            || self.bits.is_some()
            || self.normalize.is_some();
        match format.unwrap_or_default() {
            Format::S8 if shaped => Err(Failure::Usage(
                "s8 is the driver's own bytes: --rate, --bits and --normalize do not apply".into(),
            )),
            Format::Flac if matches!(self.bits, Some(DepthName::Float32)) => {
                Err(Failure::Usage("FLAC holds 16 or 24 bits; --bits 32 needs WAV".into()))
            }
            format => Ok(format),
        }
    }

    fn prepare<'a>(&self, recordings: impl IntoIterator<Item = &'a mut Recording>, format: Format) {
        let mut recordings: Vec<_> = recordings.into_iter().collect();
        for recording in &mut recordings {
            recording.format = format;
            recording.options.rate = self.rate.unwrap_or(recording.options.rate);
            recording.depth = match self.bits {
                None | Some(DepthName::Int16) => Depth::Int16,
                Some(DepthName::Int24) => Depth::Int24,
                Some(DepthName::Float32) => Depth::Float32,
            };
        }
        let Some(by) = self.normalize else { return };
        let by = match by {
            NormalizationName::Peak => Normalization::Peak,
            NormalizationName::Loudness => Normalization::Loudness,
        };
        let gain = by.gain(recordings.iter().map(|recording| &**recording));
        recordings.iter_mut().for_each(|recording| recording.options.gain *= gain);
    }

    /// Writes one recording to a file, into a folder that exists, or to standard output for `-`.
    pub(crate) fn save_one(&self, Named { name, mut recording }: Named, output: &Path) -> Outcome {
        let names_folder =
            output.is_dir() || output.to_string_lossy().ends_with(std::path::is_separator);
        if names_folder || (self.stems && Format::of_path(output).is_none()) {
            return self.save_all(vec![Named { name, recording }], output, None);
        }
        let format = self.format(Some(output))?;
        self.prepare([&mut recording], format);
        if is_stdout(output) {
            return to_stdout(&recording);
        }
        let beside = |(part, recording): (String, Recording)| {
            let mut name = output.file_stem().unwrap_or_default().to_owned();
            name.push(format!(" - {part}.{}", format.extension()));
            Job { path: output.with_file_name(name), recording }
        };
        let jobs = if self.stems {
            recording.stems().into_iter().map(beside).collect()
        } else {
            vec![Job { path: output.to_owned(), recording }]
        };
        self.write(&jobs, output, None)
    }

    /// Writes recordings into a folder, in parallel, with a playlist if that is given a name.
    pub(crate) fn save_all(
        &self,
        mut all: Vec<Named>,
        folder: &Path,
        playlist: Option<&str>,
    ) -> Outcome {
        if is_stdout(folder) {
            return Err(Failure::Usage("several files need a folder, not standard output".into()));
        }
        let format = self.format(None)?;
        self.prepare(all.iter_mut().map(|named| &mut named.recording), format);
        let mut names = FileNames::default();
        let mut job = |name: &str, recording: Recording| Job {
            path: folder.join(format!("{}.{}", names.unique(name), format.extension())),
            recording,
        };
        let mut jobs = Vec::new();
        for Named { name, recording } in all {
            if self.stems {
                jobs.extend(
                    recording
                        .stems()
                        .into_iter()
                        .map(|(part, stem)| job(&format!("{name} - {part}"), stem)),
                );
            } else {
                jobs.push(job(&name, recording));
            }
        }
        let playlist = playlist.filter(|_| !self.stems && format != Format::S8);
        let playlist =
            playlist.map(|name| folder.join(format!("{}.m3u8", FileNames::default().unique(name))));
        files::create_folder(folder)?;
        self.write(&jobs, folder, playlist.as_deref())
    }

    /// Nothing is written if any name is taken. After that, one file's failure does not stop the others.
    fn write(&self, jobs: &[Job], output: &Path, playlist: Option<&Path>) -> Outcome {
        let overwrite = self.overwrite();
        jobs.iter()
            .map(|job| &*job.path)
            .chain(playlist)
            .try_for_each(|path| overwrite.check(path))?;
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

fn to_stdout(recording: &Recording) -> Outcome {
    if io::stdout().is_terminal() {
        return Err(Failure::Usage(
            "standard output is a terminal: pipe the sound somewhere, or name a file".into(),
        ));
    }
    let mut out = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    let name_it = |error: Error| error.in_file("standard output");
    recording.write_to(&mut out, &mut |_| Ok(())).map_err(name_it)?;
    Ok(())
}
