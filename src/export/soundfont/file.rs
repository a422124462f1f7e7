//! The layout of a SoundFont 2.01 file.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::{Range, RangeInclusive};

use super::Program;
use crate::export::patch::Patch;
use crate::export::{ascii, ascii_field};
use crate::riff::{chunk, list};

/// The format asks for loops of at least this many points...
const MIN_LOOP: usize = 32;
/// ...with this many more on each side,
const LOOP_MARGIN: usize = 8;
/// for samples of at least this length,
const MIN_SAMPLE: usize = 48;
/// and for this much silence after each.
const GAP: usize = 46;
const RATES: RangeInclusive<f64> = 4000.0..=50_000.0;

/// The generators that are used, with the format's numbers.
#[derive(Debug, Clone, Copy)]
pub(super) enum Generator {
    VibratoDepth = 6,
    VibratoDelay = 23,
    VibratoRate = 24,
    Attack = 34,
    Decay = 36,
    Sustain = 37,
    Release = 38,
    Instrument = 41,
    KeyRange = 43,
    CoarseTune = 51,
    Sample = 53,
    Loops = 54,
}

pub(super) type Generators = Vec<(Generator, i16)>;

/// A sample on a range of keys.
#[derive(Debug, Clone)]
pub(super) struct Zone {
    keys: RangeInclusive<u8>,
    sample: u16,
    loops: bool,
    semitones: i16,
}

/// A sample as it is stored.
#[derive(Debug, PartialEq, Eq, Hash)]
struct Stored {
    pcm: Vec<i16>,
    repeat: Range<usize>,
    rate: u32,
    root: u8,
}

#[derive(Debug, Default)]
pub(super) struct Font {
    /// Each distinct sample, with its index and name.
    samples: HashMap<Stored, (u16, String)>,
    sample_names: HashSet<String>,
    /// Each preset's name and zones. It gets an instrument of its own.
    presets: BTreeMap<Program, (String, Vec<Generators>)>,
}

impl Font {
    pub(super) fn add_sample(
        &mut self,
        name: &str,
        patch: &Patch,
        root: i32,
        keys: RangeInclusive<u8>,
    ) -> Zone {
        let (pcm, repeat) = unrolled(patch);
        let (mut rate, mut root) = (patch.rate, root);
        while !RATES.contains(&rate) {
            let octaves = if rate < *RATES.start() { 1 } else { -1 };
            rate *= f64::from(octaves).exp2();
            root += 12 * octaves;
        }
        let stated_root = root.clamp(0, 127);
        let stored = Stored { pcm, repeat, rate: rate.round() as u32, root: stated_root as u8 };
        let next = self.samples.len() as u16;
        let (sample, _) = self.samples.entry(stored).or_insert_with(|| {
            let mut names = (1..).map(|copy| format!("{name:.15} {copy}"));
            (next, names.find(|name| self.sample_names.insert(name.clone())).unwrap_or_default())
        });
        let semitones = (stated_root - root).clamp(-120, 120) as i16;
        Zone { keys, sample: *sample, loops: patch.repeat.is_some(), semitones }
    }

    pub(super) fn add_preset(
        &mut self,
        name: &str,
        program: Program,
        shared: &[(Generator, i16)],
        zones: Vec<Zone>,
    ) {
        // The key range has to come first, and the sample last.
        let generators = |zone: Zone| {
            let keys = i16::from_le_bytes(zone.keys.into_inner().into());
            let tune = (zone.semitones != 0).then_some((Generator::CoarseTune, zone.semitones));
            let own =
                [(Generator::Loops, zone.loops.into()), (Generator::Sample, zone.sample as i16)];
            let first = [(Generator::KeyRange, keys)].into_iter();
            first.chain(shared.iter().copied()).chain(tune).chain(own).collect()
        };
        self.presets.insert(program, (name.into(), zones.into_iter().map(generators).collect()));
    }

    /// Makes `program` a copy of the first preset, unless it has one of its own.
    pub(super) fn fill(&mut self, program: Program) {
        if let Some((_, zones)) = self.presets.values().next().cloned() {
            self.presets.entry(program).or_insert(("(unused)".into(), zones));
        }
    }

    pub(super) fn into_bytes(self, name: &str, artist: &str) -> Vec<u8> {
        let version = chunk(b"ifil", &[2, 0, 1, 0]);
        let texts =
            [(b"isng", "EMU8000"), (b"INAM", name), (b"IENG", artist), (b"ISFT", "gaxdeck")];
        let texts = texts.into_iter().filter(|(id, text)| *id == b"INAM" || !text.is_empty());
        let texts = texts.map(|(id, text)| {
            let len = ascii(text).len().min(254);
            chunk(id, &[&ascii_field::<254>(text)[..len], &[0; 2][len % 2..]].concat())
        });
        let info: Vec<_> = [version].into_iter().chain(texts).collect();
        let (data, headers) = self.sample_chunks();
        let hydra = [self.preset_chunks(), self.instrument_chunks(), headers];
        let lists = [list(b"INFO", &info), list(b"sdta", &[data]), list(b"pdta", &hydra)];
        chunk(b"RIFF", &[&b"sfbk"[..], &lists[0], &lists[1], &lists[2]].concat())
    }

    fn sample_chunks(&self) -> (Vec<u8>, Vec<u8>) {
        const MONO: u8 = 1;
        let mut samples: Vec<_> = self.samples.iter().collect();
        samples.sort_by_key(|(_, (index, _))| *index);
        let (mut data, mut headers) = (Vec::new(), Vec::new());
        for (sample, (_, name)) in samples {
            let start = data.len() / 2;
            data.extend(sample.pcm.iter().chain(&[0; GAP]).flat_map(|value| value.to_le_bytes()));
            let places = [0, sample.pcm.len(), sample.repeat.start, sample.repeat.end];
            headers.extend(name_field(name));
            headers.extend(places.iter().flat_map(|at| ((start + at) as u32).to_le_bytes()));
            headers.extend(sample.rate.to_le_bytes());
            headers.extend([sample.root, 0, 0, 0, MONO, 0]);
        }
        headers.extend(ascii_field::<46>("EOS"));
        (chunk(b"smpl", &data), chunk(b"shdr", &headers))
    }

    fn preset_chunks(&self) -> Vec<u8> {
        let mut bags = Bags::default();
        let mut headers = Vec::new();
        let named = self.presets.iter().map(|(program, (name, _))| (*program, name.as_str()));
        let end = (Program { bank: 0, number: 0 }, "EOP");
        for (index, (program, name)) in (0_u16..).zip(named.chain([end])) {
            headers.extend(name_field(name));
            headers.extend([program.number, 0, program.bank, 0]);
            headers.extend(index.to_le_bytes());
            headers.extend([0; 12]);
        }
        (0..self.presets.len())
            .for_each(|index| bags.add(&[(Generator::Instrument, index as i16)]));
        [chunk(b"phdr", &headers), bags.into_chunks([b"pbag", b"pmod", b"pgen"])].concat()
    }

    fn instrument_chunks(&self) -> Vec<u8> {
        let mut bags = Bags::default();
        let mut headers = Vec::new();
        for (name, zones) in self.presets.values().chain([&("EOI".into(), Vec::new())]) {
            headers.extend(name_field(name));
            headers.extend(bags.count().to_le_bytes());
            zones.iter().for_each(|zone| bags.add(zone));
        }
        [chunk(b"inst", &headers), bags.into_chunks([b"ibag", b"imod", b"igen"])].concat()
    }

    /// Whether the generators can still be counted in the 16 bits that the format has for them.
    pub(super) fn fits(&self) -> bool {
        let zones = self.presets.values().flat_map(|(_, zones)| zones);
        zones.map(Vec::len).sum::<usize>() < usize::from(u16::MAX)
    }
}

/// A name ends with a zero within its 20 bytes.
fn name_field(name: &str) -> [u8; 20] {
    ascii_field(&format!("{name:.19}"))
}

/// Zones, and the generators that they point at. Both lists end with an empty record.
#[derive(Debug, Default)]
struct Bags {
    bags: Vec<u8>,
    generators: Vec<u8>,
}

impl Bags {
    const RECORD: usize = 4;

    fn count(&self) -> u16 {
        (self.bags.len() / Self::RECORD) as u16
    }

    fn add(&mut self, generators: &[(Generator, i16)]) {
        self.bags.extend(((self.generators.len() / Self::RECORD) as u32).to_le_bytes());
        for &(generator, amount) in generators {
            self.generators.extend([generator as i16, amount].map(i16::to_le_bytes).as_flattened());
        }
    }

    fn into_chunks(mut self, [bags, modulators, generators]: [&[u8; 4]; 3]) -> Vec<u8> {
        self.add(&[]);
        self.generators.extend([0; Self::RECORD]);
        let no_modulators = chunk(modulators, &[0; 10]);
        [chunk(bags, &self.bags), no_modulators, chunk(generators, &self.generators)].concat()
    }
}

/// The recording with a forward loop that keeps the format's rules.
fn unrolled(patch: &Patch) -> (Vec<i16>, Range<usize>) {
    let Some(repeat) = &patch.repeat else {
        let mut pcm = patch.pcm.clone();
        pcm.resize(pcm.len().max(MIN_SAMPLE), 0);
        let unused = LOOP_MARGIN..pcm.len() - LOOP_MARGIN;
        return (pcm, unused);
    };
    let mut round = patch.pcm[repeat.range.clone()].to_vec();
    if repeat.ping_pong {
        round.extend(patch.pcm[repeat.range.clone()].iter().rev());
    }
    let len = MIN_LOOP.next_multiple_of(round.len());
    let mut pcm = patch.pcm[..repeat.range.start].to_vec();
    let start = pcm.len() + LOOP_MARGIN;
    pcm.extend(round.iter().cycle().take(len + 2 * LOOP_MARGIN));
    (pcm, start..start + len)
}
