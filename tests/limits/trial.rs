//! The program, run in a folder of its own with caps on its memory and its processor time.

use std::fs;
use std::path::PathBuf;

use assert_cmd::Command;

use crate::build::Folder;

pub(crate) const MIB: usize = 1 << 20;
const USUAL_MEBIBYTES: usize = 512;
const PROCESSOR_SECONDS: u32 = 60;

/// A shell command that runs the program with the shell's arguments, under the caps.
pub(crate) fn capped(mebibytes: usize) -> String {
    let program = crate::support::program();
    // Each thread works on a job of its own, so memory grows with their number.
    format!(
        "ulimit -d {} && ulimit -t {PROCESSOR_SECONDS} && RAYON_NUM_THREADS=2 exec '{program}' \"$@\"",
        mebibytes << 10
    )
}

pub(crate) struct Trial {
    folder: Folder,
    mebibytes: usize,
}

impl Trial {
    pub(crate) fn new() -> Self {
        Self { folder: Folder::new(), mebibytes: USUAL_MEBIBYTES }
    }

    /// For the few jobs that hold a result of hundreds of megabytes.
    pub(crate) fn within(self, mebibytes: usize) -> Self {
        Self { mebibytes, ..self }
    }

    /// A project in the folder itself: `a.song`, whose instrument 1 loops `a.wav`.
    pub(crate) fn with_song(song: impl AsRef<[u8]>) -> Self {
        let trial = Self::new();
        trial.add("project.toml", "format = 1\nsongs = ['a.song']").add("a.song", song);
        trial.add("instruments.toml", "[instrument.1]\nsample = 'a.wav'\nloop = [0, 32]");
        trial.add("a.wav", wav(8000, &[[100; 16], [-100; 16]].concat()));
        trial
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn add(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Self {
        self.folder.add(name, bytes);
        self
    }

    /// A file of `len` bytes that begins with `start`, and goes on with zeros.
    pub(crate) fn add_padded(&self, name: &str, start: impl AsRef<[u8]>, len: usize) -> &Self {
        let file = fs::File::options().write(true).open(self.folder.add(name, start));
        file.unwrap().set_len(len as u64).unwrap();
        self
    }

    pub(crate) fn command(&self, line: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", &capped(self.mebibytes), "gaxdeck"]).args(line.split(' '));
        command.env("GAXDECK_CONFIG", self.path("config")).current_dir(self.folder.path());
        command
    }

    /// Returns what it printed, on both streams.
    #[track_caller]
    fn ends(&self, line: &str, statuses: &[i32]) -> String {
        let output = self.command(line).output().unwrap();
        let messages = String::from_utf8_lossy(&output.stderr);
        let is_expected = output.status.code().is_some_and(|code| statuses.contains(&code));
        assert!(is_expected, "`{line}` ended with {}: {messages:.2000}", output.status);
        (messages + String::from_utf8_lossy(&output.stdout)).into_owned()
    }

    #[track_caller]
    pub(crate) fn output(&self, line: &str) -> String {
        self.ends(line, &[0])
    }

    /// It must succeed, and print `words`.
    #[track_caller]
    pub(crate) fn says(&self, line: &str, words: &str) -> &Self {
        let text = self.output(line);
        assert!(text.contains(words), "`{line}` did not print `{words}`, but: {text:.2000}");
        self
    }

    /// It must fail, and print `words`.
    #[track_caller]
    pub(crate) fn refuses(&self, line: &str, words: &str) -> &Self {
        let text = self.ends(line, &[1, 2]);
        assert!(text.contains(words), "`{line}` did not print `{words}`, but: {text:.2000}");
        self
    }
}

/// The text for each number from 1 to `count`, end to end.
pub(crate) fn each(count: usize, text: impl Fn(usize) -> String) -> String {
    (1..=count).map(text).collect()
}

/// An 8-bit mono file.
pub(crate) fn wav(sample_rate: u32, samples: &[i8]) -> Vec<u8> {
    let sample_format = hound::SampleFormat::Int;
    let spec = hound::WavSpec { channels: 1, sample_rate, bits_per_sample: 8, sample_format };
    let mut file = std::io::Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(&mut file, spec).unwrap();
    samples.iter().for_each(|&sample| writer.write_sample(sample).unwrap());
    writer.finalize().unwrap();
    file.into_inner()
}

/// The same for one `seed` on every run.
pub(crate) fn noise(seed: usize, len: usize) -> Vec<i8> {
    let mut generator = fastrand::Rng::with_seed(seed as u64);
    (0..len).map(|_| generator.i8(..)).collect()
}
