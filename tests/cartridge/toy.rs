//! Cartridges with the driver and the games of `code/`.

#![allow(dead_code, reason = "a benchmark, a fuzz target and the trials of limits use parts of it")]

use std::io::{Cursor, Read};

use gaxdeck::gax::MixRate;
use gaxdeck::{Address, Image};

pub(crate) const ROM: u32 = 0x0800_0000;
pub(crate) const CODE: u32 = 0x0808_0000;
pub(crate) const DRIVER: u32 = 0x0808_1000;
const DIRECTORY: u32 = 0x0809_0000;
/// The index of the tape that the game plays.
pub(crate) const CHOSEN: u32 = DIRECTORY + 4;
const CYCLES_PER_FRAME: usize = 280_896;

/// What the driver plays for one song or effect: see `code/driver.h`.
#[derive(Clone)]
pub(crate) struct Tape {
    pub(crate) key: u32,
    pub(crate) fx_channels: u32,
    pub(crate) frames: usize,
    pub(crate) lens: [usize; 2],
    pub(crate) memory_needed: u32,
    pub(crate) content: Content,
}

#[derive(Clone)]
pub(crate) enum Content {
    /// For each frame, the first stream and then the second.
    Samples(Vec<i8>),
    /// For each frame, an ARM function that is given the buffer.
    Routines(Vec<Vec<u8>>),
    /// A sample, which eight voices play.
    Voices(Vec<u8>),
}

impl Tape {
    pub(crate) fn new(key: u32, frames: usize, len: usize, content: Content) -> Self {
        Self { key, fx_channels: 3, frames, lens: [len, 0], memory_needed: 0x1000, content }
    }

    pub(crate) fn at_rates(mut self, music: MixRate, effects: Option<MixRate>) -> Self {
        self.lens = [music.samples_per_frame(), effects.map_or(0, MixRate::samples_per_frame)];
        self
    }
}

/// The programs that `code/build.sh` makes, by name.
pub(crate) fn programs() -> Vec<(String, Vec<u8>)> {
    let mut archive =
        zip::ZipArchive::new(Cursor::new(include_bytes!("code/programs.zip"))).unwrap();
    let count = archive.len();
    let load = |index| {
        let mut file = archive.by_index(index).unwrap();
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).unwrap();
        (file.name().unwrap().to_string(), bytes)
    };
    (0..count).map(load).collect()
}

pub(crate) fn program(start_of_name: &str) -> Vec<u8> {
    programs().into_iter().find(|(name, _)| name.starts_with(start_of_name)).unwrap().1
}

pub(crate) fn poke(image: &mut Vec<u8>, address: u32, bytes: &[u8]) {
    let offset = (address - ROM) as usize;
    image.resize(image.len().max(offset + bytes.len()), 0);
    image[offset..offset + bytes.len()].copy_from_slice(bytes);
}

pub(crate) fn words(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn append(image: &mut Vec<u8>, bytes: &[u8]) -> u32 {
    let address = ROM + image.len().next_multiple_of(4) as u32;
    poke(image, address, bytes);
    address
}

/// `data`, with a program that starts by itself and the tapes for its driver.
pub(crate) fn cartridge(data: &[u8], program: &[u8], fx_bank: u32, tapes: &[Tape]) -> Vec<u8> {
    let mut image = data.to_vec();
    assert!(image.len() <= (CODE - ROM) as usize);
    poke(&mut image, ROM, &words(&[0xEA00_0000 | ((CODE - ROM - 8) / 4)]));
    poke(&mut image, ROM + 0xB2, &[0x96]);
    poke(&mut image, CODE, program);
    poke(&mut image, DIRECTORY, &words(&[tapes.len() as u32, 0, fx_bank]));
    append(&mut image, &vec![0; 40 * tapes.len()]);
    for (index, tape) in (0..).zip(tapes) {
        let (kind, data) = match &tape.content {
            Content::Samples(samples) => (0, samples.iter().map(|&sample| sample as u8).collect()),
            Content::Routines(routines) => {
                let addresses: Vec<_> =
                    routines.iter().map(|code| append(&mut image, code)).collect();
                (1, words(&addresses))
            }
            Content::Voices(sample) => (2, sample.clone()),
        };
        let data = append(&mut image, &data);
        let [len, fx_len] = tape.lens.map(|len| len as u32);
        let [period, fx_period] = tape.lens.map(|len| (CYCLES_PER_FRAME / len.max(1)) as u32);
        let Tape { key, fx_channels, frames, memory_needed, .. } = *tape;
        let record = [
            key,
            fx_channels,
            kind,
            frames as u32,
            len,
            fx_len,
            period,
            fx_period,
            memory_needed,
            data,
        ];
        poke(&mut image, DIRECTORY + 12 + 40 * index, &words(&record));
    }
    image.resize(image.len().next_multiple_of(1024), 0);
    image
}

pub(crate) fn image(bytes: &[u8]) -> Image {
    Image::new(Address::CARTRIDGE, bytes.to_vec())
}

/// The same numbers for one seed on every run.
pub(crate) struct Random(pub(crate) u64);

impl Random {
    pub(crate) fn word(&mut self) -> u32 {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 32) as u32
    }

    pub(crate) fn below(&mut self, end: u32) -> u32 {
        ((u64::from(self.word()) * u64::from(end)) >> 32) as u32
    }

    pub(crate) fn bytes(&mut self, len: usize) -> Vec<u8> {
        (0..len).map(|_| self.below(256) as u8).collect()
    }
}
