//! What can be exported, and the export that each thing becomes on a job's thread.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use crate::album;
use crate::app::convert::{self, NamedSong};
use crate::app::export::{AudioOptions, Export, Named};
use crate::app::library::{Library, SongId};
use crate::app::tables::{EffectRecorder, Numbering};
use crate::args::sound::MixerArgs;
use crate::export::audio::Format;
use crate::fx::{Effects, Row};
use crate::game::{Game, Track};
use crate::render::RenderOptions;
use crate::tui::library::SongList;
use crate::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Audio(Format),
    Converted(convert::Format),
    Samples,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Audio(format) => format.fmt(f),
            Self::Converted(format) => format.fmt(f),
            Self::Samples => f.pad("Samples and instruments"),
        }
    }
}

/// One of the things that the form offers.
pub(super) struct Offer {
    pub(super) label: String,
    pub(super) subject: Subject,
}

#[derive(Clone)]
pub(super) enum Subject {
    Song(SongId),
    List(SongList),
    Effects { game: Arc<Game>, effects: Box<Effects>, numbering: Numbering, rows: Vec<Row> },
    Scene(Box<Named>),
}

impl Subject {
    pub(super) fn kinds(&self) -> Vec<Kind> {
        let mut kinds: Vec<_> = Format::ALL.iter().copied().map(Kind::Audio).collect();
        if matches!(self, Self::Song(_) | Self::List(_)) {
            kinds.extend(convert::Format::ALL.map(Kind::Converted));
            kinds.push(Kind::Samples);
        }
        kinds
    }
}

/// All that an export takes besides its subject.
pub(super) struct Making {
    pub(super) library: Library,
    pub(super) options: RenderOptions,
    /// For effects, which have no loops and no fade.
    pub(super) plain_options: RenderOptions,
    pub(super) overrides: MixerArgs,
    pub(super) folder: PathBuf,
    pub(super) kind: Kind,
}

impl Making {
    pub(super) fn export(&self, subject: Subject) -> Result<Export> {
        match subject {
            Subject::Song(song) => self.songs(&[song], None),
            Subject::List(list) => self.songs(&list.songs, Some(&list.name)),
            Subject::Effects { game, effects, numbering, rows } => {
                let recorder = EffectRecorder {
                    game: &game,
                    effects: &effects,
                    numbering,
                    hold: Effects::USUAL_HOLD,
                    options: self.plain_options.clone(),
                };
                Ok(self.audio(rows.iter().map(|row| recorder.recording(row)).collect(), None))
            }
            Subject::Scene(scene) => Ok(self.audio(vec![*scene], None)),
        }
    }

    fn audio(&self, recordings: Vec<Named>, playlist: Option<&str>) -> Export {
        let mut options = AudioOptions::default();
        if let Kind::Audio(format) = self.kind {
            options.format = format;
        }
        Export::folder(recordings, &self.folder, playlist, &options)
    }

    /// The songs of a list are numbered as it shows them. One alone keeps its place in its album.
    fn songs(&self, songs: &[SongId], list_name: Option<&str>) -> Result<Export> {
        let mut games = HashMap::new();
        let mut tracks: Vec<Track> = Vec::new();
        for (place, &song) in (1..).zip(songs) {
            let (game, entry) = match games.entry(song.game) {
                Entry::Occupied(loaded) => loaded.into_mut(),
                Entry::Vacant(slot) => slot.insert(self.library.load(song.game)?),
            };
            let gone = || Error::request("a song is no longer there").in_file(entry.location());
            let mut track = game.tracks()[entry.song(song).ok_or_else(gone)?.index].clone();
            if list_name.is_some() {
                track.place = place;
            }
            tracks.push(track);
        }
        let named = songs.iter().zip(&tracks).map(|(song, track)| {
            let (game, _) = &games[&song.game];
            NamedSong::new(game, track)
        });
        let named: Vec<_> = named.collect();
        Ok(match self.kind {
            Kind::Converted(format) => convert::folder(format, &named, &self.folder),
            Kind::Samples => convert::sample_folders(&named, &self.folder),
            Kind::Audio(_) => {
                let mut recordings: Vec<_> =
                    named.iter().map(|song| self.recording(song)).collect();
                if let Some(name) = list_name {
                    make_album(&mut recordings, if games.len() > 1 { Some(name) } else { None });
                }
                self.audio(recordings, list_name)
            }
        })
    }

    fn recording(&self, song: &NamedSong<'_>) -> Named {
        let mut recording = album::recording(song.game, song.track, &self.options);
        self.overrides.override_params(&mut recording.cue.setup.params);
        Named { name: song.name.clone(), recording }
    }
}

/// Has the tags agree with the files' names. Songs of several games need a `title` of their own.
fn make_album(recordings: &mut [Named], title: Option<&str>) {
    let total = recordings.len();
    for Named { recording, .. } in recordings {
        recording.metadata.track_total = Some(total);
        if let Some(title) = title {
            recording.metadata.album = title.into();
            recording.metadata.disc = None;
            recording.metadata.disc_total = None;
        }
    }
}
