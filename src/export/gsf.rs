//! GSF sets: songs with the code that plays them, for other players.

use std::io::Write;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use rayon::prelude::*;

use super::audio::Recording;
use crate::cartridge::Cartridge;
use crate::cartridge::rip::{Library, Traced};
use crate::engine::{Flags, Setup};
use crate::error::Result;
use crate::gax::FRAMES_PER_SECOND;
use crate::image::Address;
use crate::render::{Length, MixerKind, RenderOptions, SharedCartridge, length_in_frames};

/// The PSF container's signature, with the byte that stands for the GBA.
const SIGNATURE: &[u8] = b"PSF\x22";
/// The fade of a song that ends by itself, in case a note of it drones on.
const CLOSING_FADE: Duration = Duration::from_secs(1);
/// How far past its fade a song is played to see what it needs, for players that run ahead.
const SPARE_FRAMES: u64 = 120;

/// One song of a set.
#[derive(Debug)]
struct Song {
    setup: Setup,
    frames: u64,
    tags: Vec<(&'static str, String)>,
}

/// Songs, and one library for them all.
#[derive(Debug)]
pub(crate) struct Set {
    library: Library,
    songs: Vec<(Song, Traced)>,
}

impl Song {
    /// Its length is that of the recording when that is made through the cartridge's driver.
    fn of(recording: &Recording, cartridge: &Cartridge) -> Result<Self> {
        let mut cue = recording.cue.clone();
        let mut options = RenderOptions {
            mixer: MixerKind::Cartridge,
            cartridge: Some(SharedCartridge::new(cartridge.clone())),
            start: Duration::ZERO,
            ..recording.options.clone()
        };
        let whole = length_in_frames(&cue, &options)?;
        let is_timed = options.length.is_some();
        let mut fade = match options.length {
            Some(Length::Time(time)) => options.fade_within(time),
            _ => options.fade.unwrap_or(options.usual_fade),
        };
        options.fade = Some(fade + CLOSING_FADE);
        // Only a song that goes on under its fade gets longer with the fade.
        let stops = !is_timed && length_in_frames(&cue, &options)? == whole;
        let mut length = Duration::from_secs_f64(whole / FRAMES_PER_SECOND);
        if stops {
            cue.setup.params.flags |= Flags::STOP_ON_SONG_END;
            fade = CLOSING_FADE;
        } else {
            length = length.saturating_sub(fade);
        }
        let frames = ((length + fade).as_secs_f64() * FRAMES_PER_SECOND) as u64 + SPARE_FRAMES;

        let metadata = &recording.metadata;
        let number = |number: Option<usize>| number.map(|it| it.to_string()).unwrap_or_default();
        let tags = vec![
            ("title", metadata.title.clone()),
            ("artist", metadata.artist.clone()),
            ("game", metadata.album.clone()),
            ("year", metadata.date.clone()),
            ("genre", metadata.genre.clone()),
            ("copyright", metadata.copyright.clone()),
            ("comment", metadata.comment.clone()),
            ("track", number(metadata.track)),
            ("disc", number(metadata.disc)),
            ("length", time(length)),
            ("fade", time(fade)),
        ];
        Ok(Self { setup: cue.setup, frames, tags })
    }
}

impl Set {
    /// Plays each recording on `cartridge`. `progress` is told the share that is done.
    pub(crate) fn new(
        cartridge: &Cartridge,
        recordings: &[Recording],
        progress: &(dyn Fn(f64) + Sync),
    ) -> Result<Self> {
        let songs = recordings.iter().map(|recording| Song::of(recording, cartridge));
        let songs: Vec<Song> = songs.collect::<Result<_>>()?;
        let total: u64 = songs.iter().map(|song| song.frames).sum();
        let done = AtomicU64::new(0);
        let tick = || progress(done.fetch_add(1, Ordering::Relaxed) as f64 / total as f64);
        let trace = |(song, recording): (&Song, &Recording)| {
            let title = &recording.metadata.title;
            cartridge.trace(&song.setup, song.frames, tick).map_err(|error| error.during(title))
        };
        let traced = songs.par_iter().zip(recordings).with_max_len(1).map(trace);
        let traced: Vec<Traced> = traced.collect::<Result<_>>()?;
        let library = cartridge.library(&traced)?;
        Ok(Self { library, songs: songs.into_iter().zip(traced).collect() })
    }

    /// The `.gsflib` file.
    pub(crate) fn library(&self) -> Result<Vec<u8>> {
        file(0, self.library.image.bytes(), &[])
    }

    /// The `.minigsf` files, in order. `library_name` is that of the library's file.
    pub(crate) fn minigsfs(&self, library_name: &str) -> Result<Vec<Vec<u8>>> {
        let minigsf = |(song, traced): &(Song, Traced)| {
            let mut tags = vec![("_lib", library_name.to_owned())];
            tags.extend_from_slice(&song.tags);
            file(self.library.choice_offset, &traced.choice, &tags)
        };
        self.songs.iter().map(minigsf).collect()
    }

    /// A `.gsf` file that plays the first song, and needs no other file.
    pub(crate) fn whole(&self) -> Result<Vec<u8>> {
        let tags = self.songs.first().map(|(song, _)| song.tags.as_slice());
        file(0, self.library.image.bytes(), tags.unwrap_or_default())
    }
}

/// As `m:ss.mmm`.
fn time(time: Duration) -> String {
    let milliseconds = (time.as_micros() + 500) / 1000;
    let seconds = milliseconds / 1000;
    format!("{}:{:02}.{:03}", seconds / 60, seconds % 60, milliseconds % 1000)
}

/// One PSF file, whose `data` go to `offset` in the cartridge.
fn file(offset: usize, data: &[u8], tags: &[(&str, String)]) -> Result<Vec<u8>> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::best());
    let entry = Address::CARTRIDGE;
    for word in [entry.0, (entry + offset as u32).0, data.len() as u32] {
        encoder.write_all(&word.to_le_bytes())?;
    }
    encoder.write_all(data)?;
    let packed = encoder.finish()?;

    let mut bytes = SIGNATURE.to_vec();
    for word in [0, packed.len() as u32, crc32fast::hash(&packed)] {
        bytes.extend(word.to_le_bytes());
    }
    bytes.extend(packed);
    bytes.extend(b"[TAG]");
    // A value of several lines repeats its name, so no line of a title can pose as another tag.
    for (name, value) in tags {
        for line in value.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty()) {
            writeln!(bytes, "{name}={line}")?;
        }
    }
    bytes.extend(b"gsfby=gaxdeck\nutf8=1\n");
    Ok(bytes)
}
