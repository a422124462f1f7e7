//! An export: what goes into it, and the work itself, which runs on a job's thread.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use crate::export::audio::{Format, Recording};
use crate::export::{self, Exported};
use crate::files::{self, Overwrite};
use crate::game::Game;
use crate::text::FileNames;
use crate::{Error, ErrorKind, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ExportFormat {
    Wav,
    Flac,
    Midi,
    Xm,
    SoundFont,
    Samples,
}

impl ExportFormat {
    pub(crate) const FOR_SONGS: [Self; 6] =
        [Self::Wav, Self::Flac, Self::Midi, Self::Xm, Self::SoundFont, Self::Samples];
    pub(crate) const AUDIO: [Self; 2] = [Self::Wav, Self::Flac];

    /// Samples go into a folder.
    fn suffix(self) -> &'static str {
        match self {
            Self::Wav => ".wav",
            Self::Flac => ".flac",
            Self::Midi => ".mid",
            Self::Xm => ".xm",
            Self::SoundFont => ".sf2",
            Self::Samples => " samples",
        }
    }
}

impl fmt::Display for ExportFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Wav => "WAV",
            Self::Flac => "FLAC",
            Self::Midi => "MIDI",
            Self::Xm => "XM module",
            Self::SoundFont => "SoundFont",
            Self::Samples => "Samples and instruments",
        })
    }
}

/// A song, an effect or a scene.
#[derive(Debug, Clone)]
pub(crate) struct Subject {
    /// For its file.
    pub(crate) name: String,
    pub(crate) recording: Recording,
    /// A song's game and its place among the tracks.
    pub(crate) song: Option<(Arc<Game>, usize)>,
}

/// One of the things that the export dialog offers.
#[derive(Debug, Clone)]
pub(crate) struct Selection {
    pub(crate) label: String,
    pub(crate) subjects: Vec<Subject>,
}

impl Selection {
    /// Gives each subject its path. Songs that share a bank share its SoundFont and its samples.
    pub(crate) fn plan(&self, format: ExportFormat, folder: &Path) -> Vec<(PathBuf, Vec<Subject>)> {
        let bank = |subject: &Subject| {
            subject.recording.cue.setup.song.as_ref().map(|it| Arc::as_ptr(&it.bank))
        };
        let is_by_bank = matches!(format, ExportFormat::SoundFont | ExportFormat::Samples);
        let (mut names, mut plan) = (FileNames::default(), Vec::<(_, Vec<Subject>)>::new());
        for subject in &self.subjects {
            match plan.iter_mut().find(|(_, group)| is_by_bank && bank(&group[0]) == bank(subject))
            {
                Some((_, group)) => group.push(subject.clone()),
                None => {
                    let name =
                        if is_by_bank { &subject.recording.metadata.album } else { &subject.name };
                    plan.push((
                        folder.join(names.unique(name) + format.suffix()),
                        vec![subject.clone()],
                    ));
                }
            }
        }
        plan
    }
}

/// What the job and the screen share while an export runs.
#[derive(Debug, Clone, Default)]
pub(crate) struct Exporting {
    progress: Arc<Mutex<(String, f32)>>,
    is_cancelled: Arc<AtomicBool>,
}

impl Exporting {
    /// The file being written, and how much of the whole is done, from 0 to 1.
    pub(crate) fn progress(&self) -> (String, f32) {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(crate) fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }

    /// Returns the paths written. `lost` is told what the format could not carry over.
    pub(crate) fn run(
        &self,
        plan: Vec<(PathBuf, Vec<Subject>)>,
        format: ExportFormat,
        overwrite: Overwrite,
        lost: &dyn Fn(String),
    ) -> Result<Vec<PathBuf>> {
        for (index, (path, subjects)) in plan.iter().enumerate() {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let mut report =
                |part: f64| self.report(&name, (index as f64 + part) / plan.len() as f64);
            report(0.0)?;
            let losses = write(path, subjects, format, overwrite, &mut report)?;
            losses.iter().for_each(|loss| lost(format!("{name}: {loss}")));
        }
        Ok(plan.into_iter().map(|(path, _)| path).collect())
    }

    fn report(&self, name: &str, done: f64) -> Result<()> {
        *self.progress.lock().unwrap_or_else(PoisonError::into_inner) = (name.into(), done as f32);
        match self.is_cancelled.load(Ordering::Relaxed) {
            true => {
                Err(Error::new(ErrorKind::Request, "the export was cancelled; finished files stay"))
            }
            false => Ok(()),
        }
    }
}

/// Returns the losses.
fn write(
    path: &Path,
    subjects: &[Subject],
    format: ExportFormat,
    overwrite: Overwrite,
    progress: &mut dyn FnMut(f64) -> Result<()>,
) -> Result<Vec<String>> {
    let songs = subjects.iter().filter_map(|subject| subject.song.as_ref());
    let tracks: Vec<_> = songs.map(|(game, index)| &game.tracks()[*index]).collect();
    let save = |file: Exported| files::write(path, &file.bytes, overwrite).map(|()| file.losses);
    match (format, &subjects[0].song) {
        (ExportFormat::Midi, Some((game, _))) => save(export::midi(game, tracks[0])?),
        (ExportFormat::Xm, Some((game, _))) => save(export::xm(game, tracks[0])?),
        (ExportFormat::SoundFont, Some((game, _))) => save(export::soundfont(game, &tracks)?),
        (ExportFormat::Samples, Some((game, _))) => {
            let set = export::samples(game, Some(tracks[0]))?;
            set.save(path, overwrite).map(|()| set.losses)
        }
        _ => {
            let mut recording = subjects[0].recording.clone();
            recording.format =
                if format == ExportFormat::Flac { Format::Flac } else { Format::Wav };
            recording.save(path, overwrite, progress).map(|_| Vec::new())
        }
    }
}
