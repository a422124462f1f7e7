//! Every sample and instrument as a WAV file, with its loop and root note.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::patch::{Budget, C4, CUT_SHORT, MAX_BAKED_FRAMES, Repeat, Sampler, Timbre, timbres};
use super::{Origin, Piece, Soundtrack};
use crate::error::Result;
use crate::files::{OutputFolder, Overwrite};
use crate::gax::{FxBank, Looping, Note, Pitch, Sample, Wave};
use crate::losses::Losses;
use crate::text::FileNames;
use crate::wav;

/// Every file's rate is chosen so that it sounds at middle C.
const ROOT_NOTE: u8 = 60;
/// The key at which the driver plays an effect when the game gives none.
const EFFECT_KEY: i32 = 6;
/// How long a melodic instrument may take to repeat itself: 10 seconds.
const MELODIC_FRAMES: usize = 598;
/// The driver's range of pitches.
const PITCHES: (i32, i32) = (0, 3825);
const INDEX_HEADINGS: [&str; 8] =
    ["file", "length", "rate", "root_note", "loop", "loop_start", "loop_end", "uses"];

/// The files that [`samples`] makes.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct SampleSet {
    /// Each file's path within the set's folder, and its contents.
    pub files: Vec<(PathBuf, Vec<u8>)>,
    /// What could not be carried over, as statements for people to read.
    pub losses: Vec<String>,
}

impl SampleSet {
    /// Writes the files into `folder`, which is made if need be.
    ///
    /// # Errors
    /// If a file cannot be written, or would be refused for existing. Then none is written.
    pub fn save(&self, folder: &Path, overwrite: Overwrite) -> Result<()> {
        let mut output = OutputFolder::create(folder, overwrite)?;
        for (name, bytes) in &self.files {
            output.write(name, bytes)?;
        }
        output.finish()
    }
}

/// Every sample and instrument, used or not, of all banks or `only` of one song's two banks.
///
/// Samples are the stored 8-bit data. Instruments are a held note, with sequence, envelope and
/// vibrato. `index.csv` lists them.
///
/// # Errors
/// If the files come to more than 512 MiB.
pub fn samples<S: Soundtrack>(soundtrack: &S, only: Option<&S::Song>) -> Result<SampleSet> {
    if let Some(song) = only {
        return samples_of(&[soundtrack.piece(song)]);
    }
    let origin = soundtrack.origin();
    let pieces: Vec<_> = soundtrack.songs().iter().map(|song| soundtrack.piece(song)).collect();
    build(&origin, &pieces, soundtrack.fx_banks()).map_err(|error| error.in_file(&origin.location))
}

/// The samples of the music and effect banks of `pieces`, which are of one game.
pub(crate) fn samples_of(pieces: &[Piece]) -> Result<SampleSet> {
    let Some(Piece { origin, .. }) = pieces.first() else { return Ok(SampleSet::default()) };
    let fx_banks: Vec<_> = pieces.iter().filter_map(|piece| piece.fx_bank.clone()).collect();
    build(origin, pieces, &fx_banks).map_err(|error| error.in_file(&origin.location))
}

fn build(origin: &Origin, pieces: &[Piece], fx_banks: &[Arc<FxBank>]) -> Result<SampleSet> {
    let music = pieces.iter().map(|piece| (Sampler::for_piece(piece), "music", C4));
    let effects = (fx_banks.iter())
        .map(|fx| (Sampler { bank: &fx.bank, driver: &fx.driver }, "effects", EFFECT_KEY));
    let mut set = Collector::default();
    origin.state_trimming(&mut set.losses);
    let mut tables = Vec::new();
    let mut folders = FileNames::default();
    for (sampler, name, key) in music.chain(effects) {
        if !tables.contains(&sampler.bank.instrument_table) {
            tables.push(sampler.bank.instrument_table);
            set.add_bank(sampler, &folders.unique(name), key)?;
        }
    }
    set.finish()
}

/// What a WAV file holds, but for the sound.
struct Entry {
    path: String,
    rate: f64,
    repeat: Option<Repeat>,
    /// A sample's instruments, or an instrument's samples.
    uses: Vec<u8>,
}

#[derive(Default)]
struct Collector {
    files: Vec<(PathBuf, Vec<u8>)>,
    index: Vec<[String; INDEX_HEADINGS.len()]>,
    losses: Losses,
    budget: Budget,
}

impl Collector {
    fn add_bank(&mut self, sampler: Sampler<'_>, folder: &str, key: i32) -> Result<()> {
        let timbres = Vec::from_iter(timbres(sampler));
        for (number, sample) in sampler.bank.samples.iter().enumerate() {
            if let Some(sample) = *sample {
                let path = format!("{folder}/samples/{number:03}.wav");
                let users = users(&timbres, number, key);
                self.add_sample(sampler, sample, path, &users)?;
            }
        }
        for (number, timbre) in &timbres {
            let is_melodic = key == C4 && timbre.drum.is_none();
            let frames = if is_melodic { MELODIC_FRAMES } else { MAX_BAKED_FRAMES };
            let patch = sampler.patch(&timbre.whole, key, frames);
            if patch.is_cut_short {
                self.losses.state(CUT_SHORT);
            }
            if timbre.whole.envelope.sustain.is_some() {
                self.losses.count("instruments are held notes, without their release");
            }
            let name = if key == C4 { timbre.name.clone() } else { format!("{number:03}") };
            let samples = timbre.whole.waves.iter().map(|wave| wave.sample);
            let uses = samples.filter(|&sample| sample != 0).collect();
            let path = format!("{folder}/instruments/{name}.wav");
            self.add(Entry { path, rate: patch.rate, repeat: patch.repeat, uses }, &patch.pcm)?;
        }
        if !sampler.bank.speech.is_empty() {
            self.losses.state("speech clips are left out; `gaxdeck speech` saves them");
        }
        Ok(())
    }

    fn add_sample(
        &mut self,
        sampler: Sampler<'_>,
        sample: Sample,
        path: String,
        users: &[User],
    ) -> Result<()> {
        let versions = users.iter().map(|user| sampler.pcm(sample, &user.wave));
        let longest = versions.max_by_key(Vec::len);
        let pcm = longest.unwrap_or_else(|| sampler.pcm(sample, &Wave::default()));
        if pcm.is_empty() {
            return Ok(());
        }
        let mut repeats = users.iter().filter_map(|user| repeat(&user.wave, pcm.len()));
        let repeat = repeats.next();
        if repeats.any(|other| Some(other) != repeat) {
            self.losses
                .count("a sample that instruments loop differently has the first one's loop");
        }
        let pitch = users.first().map_or(C4 * Pitch::SEMITONE, |user| user.pitch);
        let rate = Pitch(pitch.clamp(PITCHES.0, PITCHES.1)).sample_rate();
        let mut uses: Vec<_> = users.iter().map(|user| user.instrument).collect();
        uses.dedup();
        self.add(Entry { path, rate, repeat, uses }, &pcm)
    }

    fn add<T: wav::Sample>(&mut self, entry: Entry, pcm: &[T]) -> Result<()> {
        self.budget.spend(size_of_val(pcm))?;
        let Entry { path, rate, repeat, uses } = entry;
        let rate = rate.round() as u32;
        let looped = repeat.map(|Repeat { range, ping_pong }| wav::Loop {
            frames: range.start as u32..range.end as u32,
            ping_pong,
        });
        let [kind, start, end] = looped.as_ref().map_or_else(Default::default, |it| {
            let kind = if it.ping_pong { "ping-pong" } else { "forward" };
            [kind.into(), it.frames.start.to_string(), it.frames.end.to_string()]
        });
        let bytes =
            wav::mono(pcm, rate, Some(&wav::Sampler { root_note: ROOT_NOTE.into(), looped }));
        let uses = uses.iter().map(u8::to_string).collect::<Vec<_>>().join(" ");
        let [length, rate, root] =
            [pcm.len(), rate as usize, ROOT_NOTE.into()].map(|it| it.to_string());
        self.files.push((PathBuf::from(&path), bytes));
        self.index.push([path, length, rate, root, kind, start, end, uses]);
        Ok(())
    }

    fn finish(mut self) -> Result<SampleSet> {
        let mut index = csv::Writer::from_writer(Vec::new());
        for record in [INDEX_HEADINGS.map(String::from)].iter().chain(&self.index) {
            index.write_record(record).map_err(io::Error::from)?;
        }
        let index = index.into_inner().map_err(csv::IntoInnerError::into_error)?;
        self.files.push(("index.csv".into(), index));
        Ok(SampleSet { files: self.files, losses: self.losses.into_list() })
    }
}

/// An instrument's wave that plays a sample.
struct User {
    instrument: u8,
    wave: Wave,
    /// The pitch at which it does so for the bank's usual key.
    pitch: i32,
}

fn users(timbres: &[(u8, Timbre)], sample: usize, key: i32) -> Vec<User> {
    let mut users = Vec::new();
    for (instrument, timbre) in timbres {
        for (slot, &wave) in (1..).zip(&timbre.whole.waves) {
            let mut steps = timbre.whole.steps.iter();
            let start = steps.find(|step| step.wave == slot && step.note != Note::NONE);
            let pitch = match start {
                Some(step) if step.fixed => step.note.pitch().0,
                _ => key * Pitch::SEMITONE + timbre.home().0,
            };
            // Sample 0 marks an unused slot, unless a step starts it.
            if usize::from(wave.sample) == sample && (sample != 0 || start.is_some()) {
                let pitch = pitch + i32::from(wave.tune);
                users.push(User { instrument: *instrument, wave, pitch });
            }
        }
    }
    users
}

/// A wave's loop, if it lies within `len` bytes. A sweep gives its first window.
fn repeat(wave: &Wave, len: usize) -> Option<Repeat> {
    let (start, end) = match wave.looping() {
        Looping::Once => return None,
        Looping::Sweep => (wave.start, wave.start.checked_add(wave.width)?),
        Looping::Forward | Looping::PingPong => (wave.low, wave.high),
    };
    let range = usize::try_from(start).ok()?..usize::try_from(end).ok()?;
    (range.end <= len).then_some(Repeat { range, ping_pong: wave.looping() == Looping::PingPong })
}
