//! Audio files: WAV, FLAC, and the driver's raw bytes.

mod flac;
mod level;
mod wav;

use std::io::{self, Seek, Write};
use std::path::Path;

pub use level::Normalization;

use crate::cue::Cue;
use crate::error::{Error, Result};
use crate::files::{OutputFile, Overwrite};
use crate::gax::FRAMES_PER_SECOND;
use crate::mixer::Stem;
use crate::render::{RawRenderer, RenderOptions, Renderer};

/// A kind of audio file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Format {
    /// Up to 4 GiB.
    #[default]
    Wav,
    /// At 16 or 24 bits.
    Flac,
    /// No header: the driver's signed bytes at its own rate, as [`RawRenderer`] gives them.
    S8,
}

impl Format {
    /// The format that a file name's extension stands for.
    pub fn of_path(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        [Self::Wav, Self::Flac, Self::S8]
            .into_iter()
            .find(|it| extension.eq_ignore_ascii_case(it.extension()))
    }

    /// Without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Wav => "wav",
            Self::Flac => "flac",
            Self::S8 => "s8",
        }
    }
}

/// How a WAV or FLAC file stores each sample.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Depth {
    /// Enough for the exact mix, which has 8 bits.
    #[default]
    Int16,
    /// For further processing.
    Int24,
    /// WAV only. Nothing is clipped.
    Float32,
}

impl Depth {
    fn bits(self) -> u16 {
        match self {
            Self::Int16 => 16,
            Self::Int24 => 24,
            Self::Float32 => 32,
        }
    }

    /// Rounds without dither: the samples' own 8-bit noise is far above the last bit.
    #[inline]
    fn quantise(self, value: f32) -> i32 {
        let full = (1 << (self.bits().min(24) - 1)) as f32;
        let scaled = (value * full).clamp(-full, full - 1.0);
        // Unlike `round`, this needs no library call on older processors.
        (f64::from(scaled) + 0.5_f64.copysign(scaled.into())) as i32
    }
}

/// A file's tags. Empty ones are left out.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
#[non_exhaustive]
pub struct Metadata {
    /// The song's or effect's name.
    pub title: String,
    /// Its composer.
    pub artist: String,
    /// The game.
    pub album: String,
    /// Its place in the album.
    pub track: Option<usize>,
}

/// All that goes into one audio file.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Recording {
    /// What is played.
    pub cue: Cue,
    /// How it is rendered.
    pub options: RenderOptions,
    /// The kind of file.
    pub format: Format,
    /// The size of its samples.
    pub depth: Depth,
    /// Its tags.
    pub metadata: Metadata,
    /// What errors call the input, such as `game.gba, song 3`. Without it they use the title.
    pub origin: Option<String>,
}

/// Told how much of a file is done, from 0 to 1. An error stops the work and leaves no file.
pub type Progress<'a> = &'a mut dyn FnMut(f64) -> Result<()>;

impl Recording {
    /// A 16-bit WAV file without tags.
    pub fn new(cue: impl Into<Cue>, options: RenderOptions) -> Self {
        Self { cue: cue.into(), options, ..Self::default() }
    }

    /// One recording for each channel, and for the reverb and the effects if there are any, each
    /// with a name such as `channel 01`.
    pub fn stems(&self) -> Vec<(String, Self)> {
        let song = self.cue.setup.song.as_ref();
        let channels = song.map_or(0, |song| song.channels.len() as u8);
        let heard = (0..channels)
            .filter(|&channel| self.options.muted_channels.unbounded_shr(channel.into()) & 1 == 0);
        let channels =
            heard.map(|channel| (format!("channel {:02}", channel + 1), Stem::Channel(channel)));
        let has_effects = self.cue.setup.fx_bank.is_some() && !self.cue.events.is_empty();
        let effects = has_effects.then(|| ("effects".to_owned(), Stem::Effects));
        let reverb =
            song.filter(|song| song.has_reverb()).map(|_| ("reverb".to_owned(), Stem::Reverb));
        let part = |(name, stem): (String, Stem)| {
            let mut part = self.clone();
            part.options.stem = Some(stem);
            part.metadata.title =
                format!("{} ({name})", self.metadata.title).trim_start().to_owned();
            (name, part)
        };
        channels.chain(effects).chain(reverb).map(part).collect()
    }

    /// Writes the file, which appears under its name only when complete. Returns its seconds.
    pub fn save(
        &self,
        path: impl AsRef<Path>,
        overwrite: Overwrite,
        progress: Progress<'_>,
    ) -> Result<f64> {
        let path = path.as_ref();
        let source = self.source()?;
        let save = |progress| {
            let mut file = OutputFile::create(path, overwrite)?;
            let written = self.encode(source, &mut file, progress)?;
            // A pipe or a device keeps the header that it was given.
            if let Some(header) = written.better_header.filter(|_| file.is_regular()) {
                file.rewind()?;
                file.write_all(&header)?;
            }
            file.finish().map(|()| written.seconds)
        };
        save(progress).map_err(|error: Error| error.in_file(path))
    }

    /// Writes the file's bytes in order, to a pipe for instance. Returns its seconds.
    pub fn write_to(&self, out: &mut dyn Write, progress: Progress<'_>) -> Result<f64> {
        let written = self.encode(self.source()?, out, progress)?;
        out.flush()?;
        Ok(written.seconds)
    }

    /// Whatever fails here is no fault of the output's.
    fn source(&self) -> Result<Source> {
        let (cue, options) = (&self.cue, &self.options);
        let source = match self.format {
            Format::S8 => RawRenderer::new(cue, options).map(|it| Source::Raw(Box::new(it))),
            _ => Renderer::new(cue, options).map(|it| Source::Samples(Box::new(it))),
        };
        let title = Some(&*self.metadata.title).filter(|title| !title.is_empty());
        let origin = self.origin.as_deref().or(title).unwrap_or("the recording");
        source.map_err(|error| error.in_file(origin))
    }

    fn encode(
        &self,
        source: Source,
        out: &mut dyn Write,
        progress: Progress<'_>,
    ) -> Result<Written> {
        let renderer = match source {
            Source::Raw(renderer) => return write_raw(*renderer, out, progress),
            Source::Samples(renderer) => *renderer,
        };
        let seconds = renderer.total_samples() as f64 / f64::from(renderer.sample_rate());
        let mut blocks = Blocks { renderer, progress };
        let better_header = match self.format {
            Format::Flac => Some(flac::write(&mut blocks, self.depth, &self.metadata, out)?),
            _ => wav::write(&mut blocks, self.depth, &self.metadata, out).map(|()| None)?,
        };
        Ok(Written { seconds, better_header })
    }
}

/// The renderer that a format needs.
enum Source {
    Samples(Box<Renderer>),
    Raw(Box<RawRenderer>),
}

struct Written {
    seconds: f64,
    /// To be put over the one that was written, where the output can seek.
    better_header: Option<Vec<u8>>,
}

fn write_raw(
    mut renderer: RawRenderer,
    out: &mut dyn Write,
    progress: Progress<'_>,
) -> Result<Written> {
    let (total, mut done) = (renderer.total_frames(), 0_u64);
    while let Some(bytes) = renderer.next_frame() {
        out.write_all(bytemuck::cast_slice(bytes))?;
        done += 1;
        if done.is_multiple_of(BLOCKS_PER_REPORT) {
            progress(done as f64 / total as f64)?;
        }
    }
    Ok(Written { seconds: total as f64 / FRAMES_PER_SECOND, better_header: None })
}

const BLOCKS_PER_REPORT: u64 = 256;

/// A renderer that reports how far it has got.
struct Blocks<'a> {
    renderer: Renderer,
    progress: Progress<'a>,
}

impl Blocks<'_> {
    fn for_each(&mut self, mut write: impl FnMut(&[f32]) -> io::Result<()>) -> Result<()> {
        let total = (self.renderer.total_samples() * self.renderer.channels() as u64) as f64;
        let (mut blocks, mut done) = (0_u64, 0);
        while let Some(block) = self.renderer.next_block() {
            write(block)?;
            (blocks, done) = (blocks + 1, done + block.len() as u64);
            if blocks.is_multiple_of(BLOCKS_PER_REPORT) {
                (self.progress)(done as f64 / total)?;
            }
        }
        Ok(())
    }
}
