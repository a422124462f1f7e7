//! Making small projects, and playing what they pack to.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gaxdeck::engine::{Call, Engine, Setup, Timing};
use gaxdeck::files::Overwrite;
use gaxdeck::game::{Game, OpenOptions, Track};
use gaxdeck::gax::FxBank;
use gaxdeck::mixer::ExactMixer;
use gaxdeck::project::{PackOptions, Project};
use gaxdeck::{Image, Result};
use tempfile::TempDir;

pub(crate) const SONG: &str = "rows = 8\n[pattern a]\n00 | A-4 01 ... |\n";

/// A project in a temporary folder.
pub(crate) struct Folder(TempDir);

impl Folder {
    pub(crate) fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// One song, `a.song`, with one instrument that loops `a.wav`.
    pub(crate) fn small() -> Self {
        let folder = Self::empty();
        folder.write("project.toml", "format = 1\nsongs = [\"a.song\"]\n");
        folder.write("a.song", SONG);
        folder.write("instruments.toml", "[instrument.1]\nsample = \"a.wav\"\nloop = [0, 32]\n");
        folder.write("a.wav", wav8(&[[100; 16], [-100; 16]].concat()));
        folder
    }

    pub(crate) fn unpacked(game: &Game) -> Self {
        let folder = Self::empty();
        unpack(game).save(folder.path(), Overwrite::Refuse).unwrap();
        folder
    }

    pub(crate) fn path(&self) -> &Path {
        self.0.path()
    }

    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        std::fs::write(&path, bytes).unwrap();
        path
    }

    pub(crate) fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path().join(name)).unwrap()
    }

    /// Changes the first `old` in a file to `new`.
    #[track_caller]
    pub(crate) fn edit(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "{name} has no {old}");
        self.write(name, text.replacen(old, new, 1));
    }

    pub(crate) fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        files(self.path())
    }

    #[track_caller]
    pub(crate) fn project(&self) -> Project {
        Project::open(self.path()).unwrap()
    }

    pub(crate) fn pack(&self) -> Result<Image> {
        Ok(Project::open(self.path())?.pack(&PackOptions::default())?.image)
    }

    #[track_caller]
    pub(crate) fn game(&self) -> Game {
        game_of(self.pack().unwrap())
    }

    /// Why it does not pack, without the folder's path.
    #[track_caller]
    pub(crate) fn error(&self) -> String {
        let folder = format!("{}{}", self.path().display(), std::path::MAIN_SEPARATOR);
        self.pack().unwrap_err().to_string().replace(&folder, "")
    }
}

pub(crate) fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = walkdir::WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
    let named =
        |path: PathBuf| (path.strip_prefix(folder).unwrap().into(), std::fs::read(&path).unwrap());
    paths.filter(|path| path.is_file()).map(named).collect()
}

pub(crate) fn for_driver(driver: &str) -> PackOptions {
    let mut options = PackOptions::default();
    options.driver = Some(driver.parse().unwrap());
    options
}

#[track_caller]
pub(crate) fn open(path: impl AsRef<Path>) -> Game {
    Game::open(path, &OpenOptions::default()).unwrap()
}

#[track_caller]
pub(crate) fn game_of(image: Image) -> Game {
    Game::from_image("packed", image, &OpenOptions::default()).unwrap()
}

pub(crate) fn unpack(game: &Game) -> Project {
    let songs: Vec<_> = game.songs().iter().map(|track| Arc::clone(&track.song)).collect();
    Project::unpack(game.image(), &songs, game.fx_banks(), game.profile()).unwrap()
}

pub(crate) fn play(setup: &Setup, call: Option<Call>, frames: u64) -> Vec<i8> {
    let mut engine = Engine::new(setup).unwrap();
    let mut mixer = ExactMixer::new(&engine).unwrap();
    if let Some(call) = call {
        engine.call(&call);
    }
    let mut sound = Vec::new();
    (0..frames).for_each(|_| sound.extend_from_slice(mixer.mix(engine.step()).music));
    sound
}

/// One pass, and two seconds of what follows.
pub(crate) fn song_sound(track: &Track) -> Vec<i8> {
    let setup = Setup::new(Some(Arc::clone(&track.song)), track.fx_bank.clone());
    play(&setup, None, Timing::of(&track.song).frames + 120)
}

pub(crate) fn effect_sounds(bank: &Arc<FxBank>) -> BTreeMap<u8, Vec<i8>> {
    let setup = Setup::new(None, Some(Arc::clone(bank)));
    let sound = |id: u8| (id, play(&setup, Some(Call::Fx { id: id.into() }), 200));
    bank.effects().map(|(number, _)| sound(number.0)).collect()
}

/// An 8-bit mono file at the rate of C-4, which is stored as it is.
pub(crate) fn wav8(pcm: &[i8]) -> Vec<u8> {
    wav(1, 8372, 8, pcm.iter().map(|&value| f64::from(value) / 128.0))
}

/// A file as another program writes it. 32 bits are floating point.
pub(crate) fn wav(
    channels: u16,
    sample_rate: u32,
    bits: u16,
    frames: impl Iterator<Item = f64>,
) -> Vec<u8> {
    let sample_format =
        if bits == 32 { hound::SampleFormat::Float } else { hound::SampleFormat::Int };
    let spec = hound::WavSpec { channels, sample_rate, bits_per_sample: bits, sample_format };
    let mut file = std::io::Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(&mut file, spec).unwrap();
    for value in frames.flat_map(|value| std::iter::repeat_n(value, channels.into())) {
        match bits {
            32 => writer.write_sample(value as f32),
            _ => writer.write_sample((value * f64::from(1 << (bits - 1))).round() as i32),
        }
        .unwrap();
    }
    writer.finalize().unwrap();
    file.into_inner()
}
