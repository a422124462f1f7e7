//! Small modules of our own, written in each of the four formats.
//!
//! All have the same instruments: 1 is a looped wave, 2 a drum, and 3 a recording of two notes. XM
//! and IT add 4, the wave under an envelope, and 5, which has the wave below C-5 and 3 from there.

use std::f64::consts::TAU;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Format {
    Mod,
    Xm,
    S3m,
    It,
}

#[derive(Clone)]
pub(crate) struct Tune {
    pub(crate) title: &'static str,
    pub(crate) speed: u8,
    pub(crate) tempo: u8,
    pub(crate) channels: usize,
    /// In each pattern. MOD and S3M always store 64.
    pub(crate) rows: usize,
    pub(crate) orders: Vec<u8>,
    pub(crate) restart: u8,
    /// Lines like `04 | C-4 1 20 A0F | off`: a note, an instrument, a volume in hex and a command.
    pub(crate) patterns: Vec<String>,
}

#[derive(Clone, Copy, Default)]
struct Cell {
    /// Semitones from C-0, where C-4 plays a sample at its own rate.
    note: Option<u8>,
    is_off: bool,
    instrument: u8,
    volume: Option<u8>,
    /// Its letter or digit, and its parameter.
    command: Option<(char, u8)>,
}

fn cell(text: &str) -> Cell {
    let mut words = text.split_whitespace().map(|word| (!word.starts_with('.')).then_some(word));
    let mut cell = Cell::default();
    match words.next().flatten() {
        Some("off") => cell.is_off = true,
        Some(name) => {
            let semitone = "C-C#D-D#E-F-F#G-G#A-A#B-".find(&name[..2]).unwrap() as u8 / 2;
            cell.note = Some(12 * name[2..].parse::<u8>().unwrap() + semitone);
        }
        None => {}
    }
    let hex = |digits: &str| u8::from_str_radix(digits, 16).unwrap();
    cell.instrument = words.next().flatten().map_or(0, hex);
    cell.volume = words.next().flatten().map(hex);
    cell.command = words.next().flatten().map(|it| (it.chars().next().unwrap(), hex(&it[1..])));
    cell
}

struct Sample {
    name: &'static str,
    pcm: Vec<i8>,
    loops: bool,
}

fn samples() -> [Sample; 3] {
    let sample = |name, len: usize, loops, wave: &dyn Fn(f64) -> f64| Sample {
        name,
        pcm: (0..len).map(|at| (100.0 * wave(at as f64)).round() as i8).collect(),
        loops,
    };
    let tone = |at: f64, period: f64| (TAU * at / period).sin();
    [
        sample("reed", 64, true, &|at| 0.7 * tone(at, 32.0) + 0.3 * tone(at, 16.0)),
        sample("drum", 1200, false, &|at| tone(at.powf(0.75), 8.0) * (1.0 - at / 1200.0).powi(2)),
        sample("chime", 8192, false, &|at| {
            tone(at, if at < 4096.0 { 24.0 } else { 19.0 }) * (1.0 - at % 4096.0 / 4096.0)
        }),
    ]
}

/// Ticks and levels, with the sustain at the third. It has more points than an XM can.
const ENVELOPE: [(u16, u8); 14] = [
    (0, 24),
    (2, 64),
    (8, 40),
    (10, 36),
    (12, 32),
    (14, 28),
    (16, 24),
    (18, 20),
    (20, 16),
    (22, 12),
    (24, 8),
    (26, 0),
    (28, 0),
    (30, 0),
];
const SUSTAIN: u8 = 2;

fn padded(text: &str, len: usize) -> Vec<u8> {
    format!("{text:\0<len$}").into_bytes()
}

fn halves(values: &[usize]) -> Vec<u8> {
    values.iter().flat_map(|&value| (value as u16).to_le_bytes()).collect()
}

fn words(values: &[usize]) -> Vec<u8> {
    values.iter().flat_map(|&value| (value as u32).to_le_bytes()).collect()
}

fn put(file: &mut [u8], at: usize, bytes: &[u8]) {
    file[at..at + bytes.len()].copy_from_slice(bytes);
}

/// Adds `part` at a multiple of 16, and gives its offset.
fn append(file: &mut Vec<u8>, part: &[u8]) -> usize {
    let start = file.len().next_multiple_of(16);
    file.resize(start, 0);
    file.extend(part);
    start
}

impl Tune {
    /// One pattern of 32 rows and 4 channels, at the usual speed.
    pub(crate) fn of(pattern: &str) -> Self {
        let patterns = vec![pattern.into()];
        Self {
            title: "Test",
            speed: 6,
            tempo: 125,
            channels: 4,
            rows: 32,
            orders: vec![0],
            restart: 0,
            patterns,
        }
    }

    pub(crate) fn file(&self, format: Format) -> Vec<u8> {
        match format {
            Format::Mod => self.protracker(),
            Format::Xm => self.xm(),
            Format::S3m => self.s3m(),
            Format::It => self.it(),
        }
    }

    fn cells(&self, pattern: &str, rows: usize) -> Vec<Vec<Cell>> {
        let mut cells = vec![vec![Cell::default(); self.channels]; rows];
        for line in pattern.lines().filter(|line| !line.trim().is_empty()) {
            let mut columns = line.split('|');
            let row: usize = columns.next().unwrap().trim().parse().unwrap();
            for (channel, text) in columns.enumerate() {
                cells[row][channel] = cell(text);
            }
        }
        cells
    }

    fn protracker(&self) -> Vec<u8> {
        let mut file = padded(self.title, 20);
        for sample in samples() {
            let len = sample.pcm.len() as u16 / 2;
            file.extend(padded(sample.name, 22));
            file.extend(
                [len, 64, 0, if sample.loops { len } else { 1 }].map(u16::to_be_bytes).concat(),
            );
        }
        file.resize(950, 0);
        file.extend([self.orders.len() as u8, self.restart]);
        file.extend(&self.orders);
        file.resize(1080, 0);
        file.extend(b"M.K.");
        for it in self.patterns.iter().flat_map(|pattern| self.cells(pattern, 64)).flatten() {
            let period =
                it.note.map_or(0.0, |note| 428.0 * ((48.0 - f64::from(note)) / 12.0).exp2());
            let (code, parameter) = it.command.unwrap_or(('0', 0));
            file.extend((period.round() as u16).to_be_bytes());
            file.extend([it.instrument << 4 | code.to_digit(16).unwrap() as u8, parameter]);
        }
        file.extend(samples().iter().flat_map(|sample| &sample.pcm).map(|&value| value as u8));
        file
    }

    fn xm(&self) -> Vec<u8> {
        let mut file = [b"Extended Module: ", &padded(self.title, 20)[..], b"\x1a"].concat();
        file.extend(b"FastTracker v2.00   \x04\x01");
        file.extend(words(&[276]));
        file.extend(halves(&[self.orders.len(), self.restart.into(), self.channels]));
        file.extend(halves(&[self.patterns.len(), 5, 1, self.speed.into(), self.tempo.into()]));
        file.extend(&self.orders);
        file.resize(336, 0);
        for pattern in &self.patterns {
            file.extend([9, 0, 0, 0, 0]);
            file.extend(halves(&[self.rows, 5 * self.rows * self.channels]));
            for it in self.cells(pattern, self.rows).into_iter().flatten() {
                let note = if it.is_off { 97 } else { it.note.map_or(0, |note| note + 1) };
                let (code, parameter) = it.command.unwrap_or(('0', 0));
                let volume = it.volume.map_or(0, |volume| volume + 0x10);
                file.extend([
                    note,
                    it.instrument,
                    volume,
                    code.to_digit(36).unwrap() as u8,
                    parameter,
                ]);
            }
        }
        let samples = samples();
        for (number, own) in (1..).zip([&[0][..], &[1], &[2], &[0], &[0, 2]]) {
            let mut header = vec![0; 263];
            put(&mut header, 0, &words(&[263]));
            put(&mut header, 4, samples[own[0]].name.as_bytes());
            put(&mut header, 27, &[own.len() as u8, 0, 40]);
            header[33 + 60..33 + 96].fill(own.len() as u8 - 1);
            if number == 4 {
                let points =
                    ENVELOPE[..12].iter().flat_map(|&(tick, level)| [tick.into(), level.into()]);
                put(&mut header, 129, &halves(&points.collect::<Vec<_>>()));
                put(&mut header, 225, &[12, 0, SUSTAIN, 0, 0, 0, 0, 0, 3]);
                put(&mut header, 239, &halves(&[512]));
            }
            file.extend(header);
            for sample in own.iter().map(|&index| &samples[index]) {
                file.extend(words(&[
                    sample.pcm.len(),
                    0,
                    if sample.loops { sample.pcm.len() } else { 0 },
                ]));
                file.extend([64, 0, sample.loops.into(), 128, 0, 0]);
                file.extend(padded(sample.name, 22));
            }
            for pcm in own.iter().map(|&index| &samples[index].pcm) {
                let before = [0].iter().chain(pcm);
                file.extend(
                    pcm.iter().zip(before).map(|(now, before)| now.wrapping_sub(*before) as u8),
                );
            }
        }
        file
    }

    fn s3m(&self) -> Vec<u8> {
        let mut orders = self.orders.clone();
        orders.resize((orders.len() + 1).next_multiple_of(2), 255);
        let mut file = [&padded(self.title, 28)[..], &[0x1A, 16, 0, 0]].concat();
        file.extend(halves(&[orders.len(), 3, self.patterns.len(), 0, 0x1320, 2]));
        file.extend(b"SCRM");
        file.extend([64, self.speed, self.tempo, 48]);
        file.resize(0x40, 0);
        file.extend(
            (0..32).map(|channel| if channel < self.channels { channel as u8 } else { 255 }),
        );
        file.extend(orders);
        let pointers = file.len();
        file.resize(pointers + 2 * (3 + self.patterns.len()), 0);
        let mut offsets = Vec::new();
        for sample in samples() {
            let unsigned: Vec<_> = sample.pcm.iter().map(|&value| value as u8 ^ 0x80).collect();
            let mut header = vec![0; 80];
            header[0] = 1;
            put(&mut header, 14, &halves(&[append(&mut file, &unsigned) / 16]));
            put(&mut header, 16, &words(&[unsigned.len(), 0, unsigned.len()]));
            put(&mut header, 28, &[64, 0, 0, sample.loops.into()]);
            put(&mut header, 32, &words(&[8363]));
            put(&mut header, 76, b"SCRS");
            offsets.push(append(&mut file, &header) / 16);
        }
        for pattern in &self.patterns {
            let mut packed = Vec::new();
            for row in self.cells(pattern, 64) {
                for (channel, it) in (0..).zip(row) {
                    let note = it.note.map_or(255, |note| (note / 12) << 4 | (note % 12));
                    let (code, parameter) = it.command.unwrap_or(('@', 0));
                    packed.push(channel | if it.volume.is_some() { 0xE0 } else { 0xA0 });
                    packed.extend([if it.is_off { 254 } else { note }, it.instrument]);
                    packed.extend(it.volume);
                    packed.extend([code as u8 - b'@', parameter]);
                }
                packed.push(0);
            }
            offsets.push(append(&mut file, &[halves(&[packed.len() + 2]), packed].concat()) / 16);
        }
        put(&mut file, pointers, &halves(&offsets));
        file
    }

    /// Its samples are recorded an octave higher, and its instrument 4 rings on behind a new note.
    fn it(&self) -> Vec<u8> {
        let mut file = [b"IMPM", &padded(self.title, 26)[..], &[4, 16]].concat();
        file.extend(halves(&[
            self.orders.len() + 1,
            5,
            3,
            self.patterns.len(),
            0x214,
            0x214,
            0xD,
            0,
        ]));
        file.extend([128, 48, self.speed, self.tempo, 128]);
        file.resize(0x40, 0);
        file.extend([[32; 64], [64; 64]].concat());
        file.extend(&self.orders);
        file.push(255);
        let pointers = file.len();
        file.resize(pointers + 4 * (8 + self.patterns.len()), 0);
        let mut offsets = Vec::new();
        for (number, [low, high]) in (1..).zip([[1, 1], [2, 2], [3, 3], [1, 1], [1, 3]]) {
            let mut header = vec![0; 554];
            put(&mut header, 0, b"IMPI");
            put(&mut header, 0x18, &[128, 0xA0]);
            let keys = (0..120).flat_map(|key| [key, if key < 72 { low } else { high }]);
            put(&mut header, 0x40, &keys.collect::<Vec<u8>>());
            if number == 4 {
                put(&mut header, 0x11, &[2, 0, 0, 16]);
                put(&mut header, 0x130, &[5, ENVELOPE.len() as u8, 0, 0, SUSTAIN, SUSTAIN]);
                let points = ENVELOPE.iter().flat_map(|&(tick, level)| [level, tick as u8, 0]);
                put(&mut header, 0x136, &points.collect::<Vec<_>>());
            }
            offsets.push(append(&mut file, &header));
        }
        for sample in samples() {
            let doubled = sample.pcm.iter().flat_map(|&value| [0, value as u8, 0, value as u8]);
            let data = append(&mut file, &doubled.collect::<Vec<_>>());
            let mut header = vec![0; 80];
            put(&mut header, 0, b"IMPS");
            put(&mut header, 0x11, &[64, if sample.loops { 0x13 } else { 0x03 }, 64]);
            header[0x2E] = 1;
            let len = 2 * sample.pcm.len();
            put(&mut header, 0x30, &words(&[len, 0, len, 2 * 8363, 0, 0, data]));
            offsets.push(append(&mut file, &header));
        }
        for pattern in &self.patterns {
            let mut packed = Vec::new();
            for row in self.cells(pattern, self.rows) {
                for (channel, it) in (0x81..).zip(row) {
                    let note = if it.is_off { Some(255) } else { it.note.map(|note| note + 12) };
                    let (code, parameter) = it.command.unwrap_or(('@', 0));
                    packed.extend([
                        channel,
                        0xA | u8::from(note.is_some()) | u8::from(it.volume.is_some()) << 2,
                    ]);
                    packed.extend(note.into_iter().chain([it.instrument]).chain(it.volume));
                    packed.extend([code as u8 - b'@', parameter]);
                }
                packed.push(0);
            }
            offsets.push(append(
                &mut file,
                &[halves(&[packed.len(), self.rows, 0, 0]), packed].concat(),
            ));
        }
        put(&mut file, pointers, &words(&offsets));
        file
    }
}

/// The module that `gaxdeck demo` writes.
pub(crate) fn paper_boats() -> Tune {
    let bars = [
        ("A-3", "A-4", "037", ["E-5", "...", "C-5", "D-5", "E-5", "...", "A-5", "..."]),
        ("F-3", "F-4", "047", ["G-5", "...", "F-5", "E-5", "C-5", "...", "...", "off"]),
        ("C-3", "G-4", "059", ["E-5", "...", "G-5", "E-5", "D-5", "...", "C-5", "..."]),
        ("G-3", "G-4", "047", ["B-4", "...", "C-5", "D-5", "B-4", "...", "...", "off"]),
    ];
    let bar = |&(bass, chord, arpeggio, tune): &(&str, &str, &str, [&str; 8]), has_tune: bool| {
        let row = |row: usize| {
            let lead = match tune[row / 2] {
                _ if !has_tune => String::new(),
                "..." => "... . .. 463".into(),
                _ if row % 2 == 1 => String::new(),
                "off" => "off".into(),
                note => format!("{note} 4"),
            };
            let chord = match row % 4 {
                2 => format!("{chord} 1 14 {arpeggio}"),
                3 => format!("... . 0A {arpeggio}"),
                _ => "off".into(),
            };
            let bass = if matches!(row, 0 | 6 | 8 | 14) {
                format!("{bass} 1 30")
            } else {
                "... . .. A02".into()
            };
            let drum = match row {
                0 | 8 => "C-4 2",
                4 | 12 => "C-5 2 28",
                15 => "C-5 2 18 E93",
                _ => "",
            };
            format!("{row} | {lead} | {chord} | {bass} | {drum}\n")
        };
        (0..16).map(row).collect::<String>()
    };
    let mut patterns = vec![bar(&bars[0], false)];
    patterns.extend(bars.iter().map(|it| bar(it, true)));
    Tune {
        title: "Paper Boats",
        tempo: 112,
        rows: 16,
        orders: vec![0, 1, 2, 3, 4],
        restart: 1,
        patterns,
        ..Tune::of("")
    }
}
