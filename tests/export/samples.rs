//! Samples and instruments as WAV files.

use std::io::Cursor;
use std::path::Path;

use gaxdeck::export::{SampleSet, samples};

use crate::songs::{assert_loses, one_pattern, open};

struct Wav {
    rate: u32,
    pcm: Vec<i16>,
    root: u32,
    /// Its type, and its first and last samples.
    repeat: Option<[u32; 3]>,
}

fn read(bytes: &[u8]) -> Wav {
    let mut reader = hound::WavReader::new(Cursor::new(bytes)).unwrap();
    let pcm = reader.samples().map(Result::unwrap).collect();
    let smpl = bytes.windows(4).rposition(|name| name == b"smpl").unwrap() + 8;
    let word = |index: usize| u32::from_le_bytes(bytes[smpl..].as_chunks().0[index]);
    let repeat = (word(7) == 1).then(|| [10, 11, 12].map(word));
    Wav { rate: reader.spec().sample_rate, pcm, root: word(3), repeat }
}

fn file(set: &SampleSet, name: &str) -> Wav {
    read(&set.files.iter().find(|(path, _)| path == Path::new(name)).unwrap().1)
}

#[test]
fn every_sample_is_its_stored_data_and_every_instrument_has_a_file() {
    for game in ["gax3/soundtrack.gba", "gax2/instruments.gba"].map(open) {
        let (set, bank) = (samples(&game, None).unwrap(), &game.tracks()[0].song.bank);
        let stored = bank.samples.iter().enumerate().filter_map(|(at, it)| Some((at, (*it)?)));
        for (number, sample) in stored.filter(|(_, sample)| sample.len > 0) {
            let pcm = file(&set, &format!("music/samples/{number:03}.wav")).pcm;
            assert_eq!(pcm, Vec::from_iter(bank.pcm(sample).into_iter().map(i16::from)));
        }
        let instruments =
            set.files.iter().filter(|(path, _)| path.starts_with("music/instruments"));
        assert_eq!(instruments.count(), bank.numbered_instruments().count());
    }
}

#[test]
fn a_sample_has_its_instruments_loop_and_tuning() {
    let set = samples(&open("gax3/soundtrack.gba"), None).unwrap();
    let [chip, pad] = ["music/samples/015.wav", "music/samples/033.wav"].map(|it| file(&set, it));
    // 16 bytes at 4186 Hz are middle C.
    assert_eq!((chip.rate, chip.root, chip.repeat), (4186, 60, Some([0, 0, 15])));
    assert_eq!(pad.repeat, Some([1, 2457, 5110]));
}

#[test]
fn an_unused_arpeggio_is_baked_with_a_seamless_loop_of_whole_rounds() {
    let set = samples(&one_pattern(4, &["00 | C-4 01 ... |"]), None).unwrap();
    let Wav { pcm, repeat, rate, .. } = file(&set, "music/instruments/003 Arpeggio.wav");
    let [_, first, last] = repeat.unwrap().map(|at| at as usize);
    let rounds =
        (last + 1 - first) as f64 / f64::from(rate) * gaxdeck::gax::FRAMES_PER_SECOND / 6.0;
    assert!((rounds - rounds.round()).abs() < 0.1, "{rounds}");
    assert_eq!(pcm[last], pcm[first - 1]);
}

#[test]
fn a_trimmed_set_is_reported_and_its_holes_are_no_clicks() {
    let game = open("containers/trimmed/01 Meadow.minigsf");
    let has_hole = |pcm: &[i16]| pcm.windows(16).any(|run| run.iter().all(|&it| it == -128));
    let bank = &game.tracks()[0].song.bank;
    let stored = |sample| Vec::from_iter(bank.pcm(sample).into_iter().map(i16::from));
    assert!(bank.samples.iter().flatten().any(|&sample| has_hole(&stored(sample))));

    let set = samples(&game, None).unwrap();
    assert_loses(&set.losses, "data is missing");
    // A pulse wave really does lie on the floor, so the whole cartridge has the last word.
    let whole = open("containers/album.gba").tracks()[0].song.bank.clone();
    for (path, bytes) in set.files.iter().filter(|(path, _)| path.starts_with("music/samples")) {
        let number = path.file_stem().unwrap().to_str().unwrap().parse().unwrap();
        let (mended, original) = (read(bytes).pcm, whole.pcm(whole.sample(number).unwrap()));
        for (start, run) in mended.windows(16).enumerate().filter(|(_, run)| has_hole(run)) {
            assert_eq!(original[start..start + run.len()], [-128; 16], "{path:?} at {start}");
        }
    }
}
