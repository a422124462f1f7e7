//! Audio files: WAV, FLAC, Opus, Ogg Vorbis, MP3, and the driver's raw bytes.

#[cfg(feature = "flac")]
mod flac;
mod format;
mod level;
mod metadata;
#[cfg(feature = "mp3")]
mod mp3;
#[cfg(feature = "opus")]
mod opus;
mod tags;
#[cfg(feature = "vorbis")]
mod vorbis;
mod wav;

use std::io::{Seek, Write};
use std::path::Path;
use std::sync::Arc;

pub use format::{Depth, Format};
pub(crate) use level::Normalization;
pub use metadata::{Cover, Metadata, ReplayGain};

use crate::cartridge::Cartridge;
use crate::cue::Cue;
use crate::error::{Error, Result};
use crate::files::{OutputFile, Overwrite};
use crate::gax::{FRAMES_PER_SECOND, Song};
use crate::mixer::Stem;
use crate::render::{MixerKind, RawRenderer, RenderOptions, Renderer, SharedCartridge};
use tags::Tags;

const BLOCKS_PER_REPORT: u64 = 256;
/// -1.5 dB. A lossy file decodes to higher peaks than it was given, which would clip in the player.
const LOSSY_CEILING: f32 = 0.84;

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

    /// Lets the game's own driver play it: if the options ask for that, or if they leave the choice
    /// open and the song is one that our mixers cannot play.
    pub(crate) fn offer_cartridge(&mut self, cartridge: &Cartridge) {
        self.options.cartridge = Some(SharedCartridge::new(cartridge.clone()));
        let needs_it =
            |song: &Arc<Song>| song.has_other_mixer && cartridge.has_driver(&song.driver);
        if !self.options.mixer_is_chosen && self.cue.setup.song.as_ref().is_some_and(needs_it) {
            self.options.mixer = MixerKind::Cartridge;
        }
    }

    /// One recording for each channel, and for the reverb and the effects if there are any, each
    /// with a name such as `channel 01`.
    pub fn stems(&self) -> Vec<(String, Self)> {
        let setup = &self.cue.setup;
        let mut stems = Vec::new();
        let channels = setup.song.as_ref().map_or(0, |song| song.channels.len() as u8);
        for channel in 0..channels {
            if !self.options.is_muted(channel) {
                stems
                    .push(self.stem(format!("channel {:02}", channel + 1), Stem::Channel(channel)));
            }
        }
        if setup.fx_bank.is_some() && !self.cue.events.is_empty() {
            stems.push(self.stem("effects".to_owned(), Stem::Effects));
        }
        if setup.song.as_ref().is_some_and(|song| song.has_reverb()) {
            stems.push(self.stem("reverb".to_owned(), Stem::Reverb));
        }
        stems
    }

    fn stem(&self, name: String, stem: Stem) -> (String, Self) {
        let mut part = self.clone();
        part.options.stem = Some(stem);
        part.metadata.title = format!("{} ({name})", self.metadata.title).trim_start().to_owned();
        (name, part)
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
            if let Some(header) = written.better_header
                && file.is_regular()
            {
                file.rewind()?;
                file.write_all(&header)?;
            }
            file.finish()?;
            Ok(written.seconds)
        };
        save(progress).map_err(|error: Error| error.in_file(path))
    }

    /// Writes the file's bytes in order, to a pipe for instance. Returns its seconds.
    pub fn write_to(&self, out: &mut dyn Write, progress: Progress<'_>) -> Result<f64> {
        let written = self.encode(self.source()?, out, progress)?;
        out.flush()?;
        Ok(written.seconds)
    }

    /// What to call the input in an error that is no fault of the output's.
    fn input_name(&self) -> &str {
        match &self.origin {
            Some(origin) => origin,
            None if self.metadata.title.is_empty() => "the recording",
            None => &self.metadata.title,
        }
    }

    fn source(&self) -> Result<Source> {
        let mut options = self.options.clone();
        if self.format.is_lossy() {
            options.ceiling = LOSSY_CEILING;
        }
        self.format.check(self.depth, options.rate)?;
        let source = match self.format {
            Format::S8 => RawRenderer::new(&self.cue, &options).map(|it| Source::Raw(Box::new(it))),
            _ => Renderer::new(&self.cue, &options).map(|it| Source::Samples(Box::new(it))),
        };
        source.map_err(|error| error.in_file(self.input_name()))
    }

    fn encode(
        &self,
        source: Source,
        out: &mut dyn Write,
        progress: Progress<'_>,
    ) -> Result<Written> {
        let renderer = match source {
            Source::Raw(renderer) => return self.write_raw(*renderer, out, progress),
            Source::Samples(renderer) => *renderer,
        };
        let seconds = renderer.total_samples() as f64 / f64::from(renderer.sample_rate());
        let tags = Tags::new(self, &renderer);
        let mut blocks = Blocks { renderer, progress, input_name: self.input_name() };
        let better_header = match self.format {
            #[cfg(feature = "flac")]
            Format::Flac => flac::write(&mut blocks, self.depth, &tags, out).map(Some),
            #[cfg(feature = "opus")]
            Format::Opus => opus::write(&mut blocks, &tags, out).map(|()| None),
            #[cfg(feature = "vorbis")]
            Format::Vorbis => vorbis::write(&mut blocks, &tags, out).map(|()| None),
            #[cfg(feature = "mp3")]
            Format::Mp3 => mp3::write(&mut blocks, &tags, out).map(|()| None),
            _ => wav::write(&mut blocks, self.depth, &tags, out).map(|()| None),
        }?;
        Ok(Written { seconds, better_header })
    }

    fn write_raw(
        &self,
        mut renderer: RawRenderer,
        out: &mut dyn Write,
        progress: Progress<'_>,
    ) -> Result<Written> {
        let total = renderer.total_frames();
        let mut done = 0_u64;
        while let Some(bytes) = renderer.next_frame() {
            out.write_all(bytemuck::cast_slice(bytes))?;
            done += 1;
            if done.is_multiple_of(BLOCKS_PER_REPORT) {
                progress(done as f64 / total as f64)?;
            }
        }
        match renderer.fault() {
            Some(fault) => Err(fault.clone().in_file(self.input_name())),
            None => Ok(Written { seconds: total as f64 / FRAMES_PER_SECOND, better_header: None }),
        }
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

/// A renderer that reports how far it has got.
struct Blocks<'a, 'p> {
    renderer: Renderer,
    progress: Progress<'p>,
    input_name: &'a str,
}

impl Blocks<'_, '_> {
    fn for_each(&mut self, mut write: impl FnMut(&[f32]) -> Result<()>) -> Result<()> {
        let total = self.renderer.total_samples() * self.renderer.channels() as u64;
        let mut blocks = 0_u64;
        let mut done = 0;
        while let Some(block) = self.renderer.next_block() {
            write(block)?;
            blocks += 1;
            done += block.len();
            if blocks.is_multiple_of(BLOCKS_PER_REPORT) {
                (self.progress)(done as f64 / total as f64)?;
            }
        }
        match self.renderer.fault() {
            Some(fault) => Err(fault.clone().in_file(self.input_name)),
            None => Ok(()),
        }
    }
}
