//! Exports, for the commands and the workstation alike: which files are written, under what names.

mod audio;
mod run;

use std::fmt;
use std::io::Write;
use std::path::{Path, PathBuf};

pub(crate) use audio::AudioOptions;
pub(crate) use run::{Existing, Report};

use crate::error::Result;
use crate::export::audio::{Format, Recording};
use crate::files::Overwrite;
use crate::text::FileNames;

/// A recording, and the name without extension that it should have in a folder.
#[derive(Debug, Clone)]
pub(crate) struct Named {
    pub(crate) name: String,
    pub(crate) recording: Recording,
}

/// One file to write.
#[derive(Debug)]
pub(crate) struct Job {
    path: PathBuf,
    content: Content,
}

/// Writes to a path, and returns what the format could not carry over.
type Writer = dyn Fn(&Path, Overwrite) -> Result<Vec<String>> + Send + Sync;

enum Content {
    /// One of [`Export::recordings`].
    Mix {
        recording: usize,
    },
    /// One of its [`Recording::stems`].
    Stem {
        recording: usize,
        stem: usize,
    },
    Other(Box<Writer>),
}

impl fmt::Debug for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Content").finish_non_exhaustive()
    }
}

impl Job {
    /// A file that is not audio. `write` returns what the format could not carry over.
    pub(crate) fn new(
        path: impl Into<PathBuf>,
        write: impl Fn(&Path, Overwrite) -> Result<Vec<String>> + Send + Sync + 'static,
    ) -> Self {
        Self { path: path.into(), content: Content::Other(Box::new(write)) }
    }
}

/// Files that are written together. Making one is quick, and touches no file.
#[derive(Debug, Default)]
pub(crate) struct Export {
    jobs: Vec<Job>,
    /// The album that the audio jobs come from.
    recordings: Vec<Recording>,
    audio: AudioOptions,
    /// Made if it is missing.
    folder: Option<PathBuf>,
    playlist: Option<PathBuf>,
}

impl Export {
    /// Any files. `folder` is made if it is missing.
    pub(crate) fn of(jobs: Vec<Job>, folder: Option<&Path>) -> Self {
        Self { jobs, folder: folder.map(Path::to_owned), ..Self::default() }
    }

    /// One recording at `path`, or its stems beside that.
    pub(crate) fn file(recording: Recording, path: &Path, audio: &AudioOptions) -> Self {
        let mut export = Self { audio: audio.clone(), ..Self::default() };
        export.add(recording, |stem| {
            let Some(stem) = stem else { return path.to_owned() };
            let mut name = path.file_stem().unwrap_or_default().to_owned();
            name.push(format!(" - {stem}.{}", audio.format.extension()));
            path.with_file_name(name)
        });
        export
    }

    /// Recordings in a folder, under safe and distinct names. With the name of an `album`, and
    /// files that a player can play in turn, there is a playlist too.
    pub(crate) fn folder(
        all: Vec<Named>,
        folder: &Path,
        album: Option<&str>,
        audio: &AudioOptions,
    ) -> Self {
        let mut export = Self { audio: audio.clone(), ..Self::of(Vec::new(), Some(folder)) };
        let mut names = FileNames::default();
        for Named { name, recording } in all {
            export.add(recording, |stem| {
                let name = match stem {
                    Some(stem) => names.unique(&format!("{name} - {stem}")),
                    None => names.unique(&name),
                };
                folder.join(format!("{name}.{}", audio.format.extension()))
            });
        }
        if !audio.stems && audio.format != Format::S8 {
            let name = album.map(|album| FileNames::default().unique(album));
            export.playlist = name.map(|name| folder.join(name + ".m3u8"));
        }
        export
    }

    /// Adds files that are not audio.
    pub(crate) fn add_jobs(&mut self, jobs: impl IntoIterator<Item = Job>) {
        self.jobs.extend(jobs);
    }

    /// `path_for` is told the name of each stem, if there are to be stems.
    fn add(&mut self, recording: Recording, mut path_for: impl FnMut(Option<&str>) -> PathBuf) {
        let index = self.recordings.len();
        if self.audio.stems {
            for (stem, (name, _)) in recording.stems().iter().enumerate() {
                let content = Content::Stem { recording: index, stem };
                self.jobs.push(Job { path: path_for(Some(name)), content });
            }
        } else {
            self.jobs
                .push(Job { path: path_for(None), content: Content::Mix { recording: index } });
        }
        self.recordings.push(recording);
    }
}

/// Writes one recording down a pipe. Returns its seconds, and what [`Report::settings`] would hold.
pub(crate) fn stream(
    mut recording: Recording,
    audio: &AudioOptions,
    out: &mut dyn Write,
) -> Result<(f64, Vec<String>)> {
    audio.apply(&mut recording)?;
    audio.set_levels(std::slice::from_mut(&mut recording));
    let seconds = recording.write_to(out, &mut |_| Ok(()))?;
    Ok((seconds, audio::unusual_settings(&recording)))
}
