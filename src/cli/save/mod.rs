//! The arguments that say where audio goes and in what form.

mod batch;

use std::path::{Path, PathBuf};

use clap::ValueEnum;

pub(crate) use crate::app::export::Named;
pub(crate) use batch::{ExistingArgs, Progress, run};

use crate::app::export::{AudioOptions, Existing, Export};
use crate::app::kinds;
use crate::args::outcome::{Failure, Outcome};
use crate::export::audio::{Cover, Depth, Format, Metadata, Normalization};
use crate::files::Overwrite;
use crate::render::{Rate, RenderOptions};

#[derive(Debug, Clone, Copy, ValueEnum)]
enum FormatName {
    Wav,
    Flac,
    Opus,
    /// Ogg Vorbis
    #[value(alias = "vorbis")]
    Ogg,
    Mp3,
    /// The driver's own signed bytes at its own rate, without gain or fade
    S8,
}

impl From<FormatName> for Format {
    fn from(name: FormatName) -> Self {
        match name {
            FormatName::Wav => Self::Wav,
            FormatName::Flac => Self::Flac,
            FormatName::Opus => Self::Opus,
            FormatName::Ogg => Self::Vorbis,
            FormatName::Mp3 => Self::Mp3,
            FormatName::S8 => Self::S8,
        }
    }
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
    /// -18 LUFS, or less if the peaks need it
    Loudness,
}

/// The form of audio files. Commands add `-o/--output` themselves, each with its own help.
#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Audio files")]
pub(crate) struct SaveArgs {
    /// The kind of file [default: by the extension, or wav]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<FormatName>,
    /// The sample rate in Hz, or `native` for the driver's own [default: 48000]
    #[arg(long, value_name = "HZ|native", value_parser = rate)]
    rate: Option<Rate>,
    /// Bits per sample, for WAV and FLAC [default: 16]
    #[arg(long, value_enum)]
    bits: Option<DepthName>,
    /// One gain for all files, so that they keep their levels among themselves
    #[arg(long, value_enum, value_name = "BY")]
    normalize: Option<NormalizationName>,
    /// Tag each file with its track and album gain
    #[arg(long)]
    replaygain: bool,
    /// Set a tag, such as year=2003, or remove it with no value. May be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = tag)]
    tag: Vec<(String, String)>,
    /// Put this PNG or JPEG picture in each file, as its front cover
    #[arg(long, value_name = "FILE")]
    cover: Option<PathBuf>,
    /// One file for each channel, and one for the reverb
    #[arg(long)]
    stems: bool,
    #[command(flatten)]
    existing: ExistingArgs,
}

fn rate(text: &str) -> Result<Rate, String> {
    let (lowest, highest) = Rate::RANGE.into_inner();
    match text.parse() {
        Ok(hz) if Rate::RANGE.contains(&hz) => Ok(Rate::Hz(hz)),
        _ if text.eq_ignore_ascii_case("native") => Ok(Rate::Native),
        _ => Err(format!("expected `native` or a rate from {lowest} to {highest}")),
    }
}

fn tag(text: &str) -> Result<(String, String), String> {
    let (key, value) = text.split_once('=').ok_or("expected KEY=VALUE, like genre=Chiptune")?;
    Metadata::default().set(key, value).map_err(|error| error.to_string())?;
    Ok((key.to_owned(), value.to_owned()))
}

pub(crate) fn is_stdout(path: &Path) -> bool {
    path == Path::new("-")
}

/// The extension of `path`, in lower case.
pub(crate) fn names_folder(path: &Path) -> bool {
    path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator)
}

fn usage(message: impl ToString) -> Failure {
    Failure::Usage(message.to_string())
}

/// Refuses a place for several files that is, or is named like, one file.
pub(crate) fn require_folder(path: &Path) -> Outcome {
    if is_stdout(path) {
        return Err(usage("several files need a folder, not standard output"));
    }
    if names_folder(path) {
        return Ok(());
    }
    if let Some(format) = Format::of_path(path) {
        return Err(usage(format_args!(
            "several files need a folder, but {} names one {format} file: try `--format {} -o {}`",
            path.display(),
            format.extension(),
            path.with_extension("").display()
        )));
    }
    kinds::require(path, &[]).map_err(usage)
}

impl SaveArgs {
    pub(crate) fn existing(&self) -> Existing {
        self.existing.existing()
    }

    pub(crate) fn overwrite(&self) -> Overwrite {
        self.existing().overwrite()
    }

    /// Whether what goes to `output`, a file or a folder, is the driver's own bytes.
    pub(crate) fn is_raw(&self, output: &Path) -> bool {
        let by_name = if names_folder(output) { None } else { Format::of_path(output) };
        self.format.map(Format::from).or(by_name) == Some(Format::S8)
    }

    /// The form of the files of a folder.
    pub(crate) fn audio_for_folder(&self) -> Outcome<AudioOptions> {
        self.audio(None)
    }

    /// The form of the one `file`, or else of the files of a folder.
    fn audio(&self, file: Option<&Path>) -> Outcome<AudioOptions> {
        let by_name = file.and_then(Format::of_path);
        let format = self.format.map(Format::from).or(by_name).unwrap_or_default();
        if let Some(file) = file {
            check_name(file, format)?;
        }
        let depth = match self.bits {
            None | Some(DepthName::Int16) => Depth::Int16,
            Some(DepthName::Int24) => Depth::Int24,
            Some(DepthName::Float32) => Depth::Float32,
        };
        self.check_options_apply(format)?;
        format.check(depth, self.rate.unwrap_or(RenderOptions::default().rate)).map_err(usage)?;
        Ok(AudioOptions {
            format,
            rate: self.rate,
            depth,
            normalize: self.normalize.map(|by| match by {
                NormalizationName::Peak => Normalization::Peak,
                NormalizationName::Loudness => Normalization::Loudness,
            }),
            stems: self.stems,
            tags: self.tag.clone(),
            cover: self.cover.as_ref().map(Cover::open).transpose()?,
            replay_gain: self.replaygain,
        })
    }

    fn check_options_apply(&self, format: Format) -> Outcome {
        let is_shaped = matches!(self.rate, Some(Rate::Hz(_)))
            || self.bits.is_some()
            || self.normalize.is_some();
        let is_tagged = self.replaygain || !self.tag.is_empty() || self.cover.is_some();
        if format == Format::S8 && is_shaped {
            return Err(usage(
                "s8 is the driver's own bytes: --rate, --bits and --normalize do not apply",
            ));
        }
        if format == Format::S8 && is_tagged {
            return Err(usage("s8 has no tags: --tag, --cover and --replaygain do not apply"));
        }
        if format.is_lossy() && self.bits.is_some() {
            return Err(usage(format_args!("--bits is for WAV and FLAC, not for {format}")));
        }
        Ok(())
    }

    /// Fails if [`Self::save_one`] would refuse `output`, so that a command can stop before it starts.
    pub(super) fn check(&self, output: &Path) -> Outcome {
        if names_folder(output) {
            return Ok(());
        }
        self.audio(Some(output))?;
        if self.existing() != Existing::Skip {
            self.overwrite().check(output)?;
        }
        Ok(())
    }

    /// Writes one recording to a file, into a folder, or to standard output for `-`.
    pub(crate) fn save_one(&self, named: Named, output: &Path) -> Outcome {
        if names_folder(output) || (self.stems && Format::of_path(output).is_none()) {
            return self.save_all(vec![named], output, None);
        }
        let audio = self.audio(Some(output))?;
        if is_stdout(output) {
            return batch::to_stdout(named.recording, &audio);
        }
        run(Export::file(named.recording, output, &audio), self.existing(), output)
    }

    /// Writes recordings into a folder, in parallel, with a playlist if they are a named `album`.
    pub(crate) fn save_all(&self, all: Vec<Named>, folder: &Path, album: Option<&str>) -> Outcome {
        require_folder(folder)?;
        run(Export::folder(all, folder, album, &self.audio_for_folder()?), self.existing(), folder)
    }
}

/// A file is what its extension says.
fn check_name(file: &Path, format: Format) -> Outcome {
    let Some(named) = Format::of_path(file) else {
        let written: Vec<_> = Format::ALL.iter().map(|format| format.extension()).collect();
        return kinds::require(file, &written).map_err(usage);
    };
    if format.extensions().contains(&&*kinds::extension(file)) {
        return Ok(());
    }
    let file = file.display();
    Err(usage(format_args!("{file} names a file of {named}, but --format asks for {format}")))
}
