//! Exports for other music tools, for the commands and the workstation alike: which files are
//! written, under what names.

use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};

use super::export::{Existing, Export, Job};
use crate::album::NameTemplate;
use crate::error::Result;
use crate::export::{self, Exported, MidiOptions, Piece, SampleSet, Soundtrack, XmOptions};
use crate::files;
use crate::game::{Game, Track};
use crate::text::FileNames;

/// A kind of file that holds a song, or the instruments of several.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Midi(MidiOptions),
    Xm(XmOptions),
    SoundFont,
}

impl Format {
    /// Those to offer where there is no room for options.
    pub(crate) const ALL: [Self; 5] = [
        Self::Midi(MidiOptions { plain: false, metre: None }),
        Self::Midi(MidiOptions { plain: true, metre: None }),
        Self::Xm(XmOptions { small: false }),
        Self::Xm(XmOptions { small: true }),
        Self::SoundFont,
    ];

    /// The usual one first.
    pub(crate) fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Midi(_) => &["mid", "midi"],
            Self::Xm(_) => &["xm"],
            Self::SoundFont => &["sf2"],
        }
    }

    /// A file's contents. Only a SoundFont takes more than the first of `pieces`.
    pub(crate) fn convert(self, pieces: &[Piece]) -> Result<Exported> {
        match self {
            Self::Midi(options) => options.export(&pieces[0]),
            Self::Xm(options) => options.export(&pieces[0]),
            Self::SoundFont => export::soundfont_of(pieces),
        }
    }

    fn job(self, pieces: Vec<Piece>, path: PathBuf) -> Job {
        Job::new(path, move |path, overwrite| {
            let exported = self.convert(&pieces)?;
            files::write(path, &exported.bytes, overwrite)?;
            Ok(exported.losses)
        })
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Midi(options) if options.plain => "MIDI, plain notes",
            Self::Midi(_) => "MIDI",
            Self::Xm(options) if options.small => "XM module, small",
            Self::Xm(_) => "XM module",
            Self::SoundFont => "SoundFont",
        })
    }
}

/// A song, and the name without extension that it should have in a folder.
#[derive(Debug, Clone)]
pub(crate) struct NamedSong<'a> {
    pub(crate) name: String,
    pub(crate) game: &'a Game,
    pub(crate) track: &'a Track,
}

impl<'a> NamedSong<'a> {
    /// Named as its rendering would be.
    pub(crate) fn new(game: &'a Game, track: &'a Track) -> Self {
        Self { name: NameTemplate::default().fill(game, track), game, track }
    }
}

/// One file at `path`.
pub(crate) fn file(format: Format, pieces: Vec<Piece>, path: &Path) -> Export {
    Export::of(vec![format.job(pieces, path.to_owned())], None)
}

/// A file for each song, or for each of their banks. MIDI files come with their SoundFonts.
pub(crate) fn folder(format: Format, songs: &[NamedSong<'_>], folder: &Path) -> Export {
    let mut jobs = Vec::new();
    if format != Format::SoundFont {
        let mut names = FileNames::default();
        for song in songs {
            let name = format!("{}.{}", names.unique(&song.name), format.extensions()[0]);
            jobs.push(format.job(vec![song.game.piece(song.track)], folder.join(name)));
        }
    }
    match format {
        Format::SoundFont => jobs.extend(soundfont_jobs(banks(songs), folder)),
        Format::Midi(_) => {
            let mut banks = banks(songs);
            banks.retain(Bank::has_instruments);
            jobs.extend(soundfont_jobs(banks, folder));
        }
        Format::Xm(_) => {}
    }
    Export::of(jobs, Some(folder))
}

/// `export midi` and `export sf2` write the same SoundFont, and may share a folder. So one that is
/// there already, byte for byte, is in nobody's way.
fn soundfont_jobs(banks: Vec<Bank>, folder: &Path) -> Vec<Job> {
    let mut names = FileNames::default();
    let mut jobs = Vec::new();
    for Bank { name, pieces } in banks {
        let path = folder.join(names.unique(&name) + ".sf2");
        let is_there = path.is_file()
            && export::soundfont_of(&pieces)
                .is_ok_and(|new| fs::read(&path).is_ok_and(|old| old == new.bytes));
        if !is_there {
            jobs.push(Format::SoundFont.job(pieces, path));
        }
    }
    jobs
}

/// A folder of samples for each bank of the songs.
pub(crate) fn sample_folders(songs: &[NamedSong<'_>], folder: &Path) -> Export {
    let mut names = FileNames::default();
    let mut jobs = Vec::new();
    for Bank { name, pieces } in banks(songs) {
        let path = folder.join(names.unique(&format!("{name} samples")));
        jobs.push(Job::new(path, move |path, overwrite| {
            let set = export::samples_of(&pieces)?;
            set.save(path, overwrite)?;
            Ok(set.losses)
        }));
    }
    Export::of(jobs, Some(folder))
}

/// Writes samples straight into `folder`. Returns how many were written.
pub(crate) fn save_samples(mut set: SampleSet, folder: &Path, existing: Existing) -> Result<usize> {
    if existing == Existing::Skip {
        set.files.retain(|(name, _)| !folder.join(name).exists());
    }
    set.save(folder, existing.overwrite())?;
    Ok(set.files.len())
}

/// All songs of a game that share their instruments.
struct Bank {
    name: String,
    /// Never empty.
    pieces: Vec<Piece>,
}

impl Bank {
    fn has_instruments(&self) -> bool {
        self.pieces[0].song.bank.numbered_instruments().next().is_some()
    }
}

/// The banks that the songs use. A game's only bank has its name, and others that of their first song.
fn banks(songs: &[NamedSong<'_>]) -> Vec<Bank> {
    let mut games: Vec<&Game> = Vec::new();
    for song in songs {
        if !games.iter().any(|known| std::ptr::eq(*known, song.game)) {
            games.push(song.game);
        }
    }
    let mut banks = Vec::new();
    for game in games {
        let groups = by_bank(game.tracks());
        for group in &groups {
            let is_wanted = songs.iter().any(|song| {
                std::ptr::eq(song.game, game)
                    && song.track.song.bank.instrument_table == group[0].song.bank.instrument_table
            });
            if is_wanted {
                let name = match groups.len() {
                    1 => game.name().to_owned(),
                    _ => NamedSong::new(game, group[0]).name,
                };
                banks.push(Bank {
                    name,
                    pieces: group.iter().map(|track| game.piece(track)).collect(),
                });
            }
        }
    }
    banks
}

/// Tracks that share a bank, and so a SoundFont.
pub(crate) fn by_bank<'a>(tracks: impl IntoIterator<Item = &'a Track>) -> Vec<Vec<&'a Track>> {
    let table = |track: &Track| track.song.bank.instrument_table;
    let mut groups: Vec<Vec<&Track>> = Vec::new();
    for track in tracks {
        match groups.iter_mut().find(|group| table(group[0]) == table(track)) {
            Some(group) => group.push(track),
            None => groups.push(vec![track]),
        }
    }
    groups
}
