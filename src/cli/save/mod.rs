//! The arguments that say where audio goes and in what form.

mod batch;

use std::path::Path;

use crate::export::audio::{Depth, Format, Normalization, Recording};
use crate::files::{self, Overwrite};
use crate::render::Rate;
use crate::text::FileNames;
use clap::ValueEnum;

use crate::args::outcome::{Failure, Outcome};
use batch::Job;

/// Kinds of audio file that a user may ask for by an extension, and would be sorry to get as WAV.
const FOREIGN_EXTENSIONS: [&str; 7] = ["mp3", "ogg", "opus", "m4a", "aac", "aif", "aiff"];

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

fn rate(text: &str) -> Result<Rate, String> {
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

pub(crate) fn is_stdout(path: &Path) -> bool {
    path == Path::new("-")
}

/// The extension of `path`, in lower case.
pub(crate) fn extension(path: &Path) -> Option<String> {
    path.extension().map(|found| found.to_string_lossy().to_lowercase())
}

fn names_folder(path: &Path) -> bool {
    path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator)
}

impl SaveArgs {
    pub(crate) fn overwrite(&self) -> Overwrite {
        Overwrite::replace_if(self.force)
    }

    /// Whether [`Self::save_one`] would write the driver's own bytes to `file`, or else
    /// [`Self::save_all`] to a folder.
    pub(crate) fn is_raw(&self, file: Option<&Path>) -> bool {
        matches!(self.format(file.filter(|file| !names_folder(file))), Ok(Format::S8))
    }

    /// The format, given the name of the one file that is being written, if there is just one.
    fn format(&self, file: Option<&Path>) -> Outcome<Format> {
        let chosen = self.format.map(|name| match name {
            FormatName::Wav => Format::Wav,
            FormatName::Flac => Format::Flac,
            FormatName::S8 => Format::S8,
        });
        let format = chosen.or(file.and_then(Format::of_path));
        if let Some(extension) = file.and_then(extension)
            && format.is_none()
            && FOREIGN_EXTENSIONS.contains(&&*extension)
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
        if names_folder(output) || (self.stems && Format::of_path(output).is_none()) {
            return self.save_all(vec![Named { name, recording }], output, None);
        }
        let format = self.format(Some(output))?;
        self.prepare([&mut recording], format);
        if is_stdout(output) {
            return batch::to_stdout(&recording);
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
        batch::write(&jobs, output, None, self.overwrite())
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
        batch::write(&jobs, folder, playlist.as_deref(), self.overwrite())
    }
}
