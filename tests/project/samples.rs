//! Converting and tuning WAV files.

use std::f64::consts::TAU;

use gaxdeck::gax::Looping;

use crate::common::{Folder, song_sound, wav};

fn sine(hertz: f64, rate: u32, frames: u32) -> impl Iterator<Item = f64> {
    (0..frames).map(move |at| 0.8 * (TAU * hertz * f64::from(at) / f64::from(rate)).sin())
}

fn with_smpl(mut file: Vec<u8>, midi_note: u32, kind: u32, first: u32, last: u32) -> Vec<u8> {
    file.extend(b"odd \x01\0\0\0x\0smpl");
    let words = [60, 0, 0, 0, midi_note, 0, 0, 0, 1, 0, 0, kind, first, last, 0, 0];
    file.extend(words.iter().flat_map(|word| word.to_le_bytes()));
    file
}

fn playing(note: &str, keys: &str, file: Vec<u8>) -> Folder {
    let folder = Folder::small();
    folder.write("a.wav", file);
    folder.write("a.song", format!("rows = 20\n[pattern a]\n0 | {note} 1 |"));
    folder.write("instruments.toml", format!("[instrument.1]\nsample = 'a.wav'\n{keys}"));
    folder
}

/// Checks the pitch over half a second, from `skip` samples on, to within the driver's 3 cents.
#[track_caller]
fn assert_pitch(folder: &Folder, skip: usize, hertz: f64) {
    let sound = &song_sound(&folder.game().tracks()[0])[skip..][..7884];
    let rises: Vec<_> =
        (1..sound.len()).filter(|&at| sound[at - 1] < 0 && sound[at] >= 0).collect();
    let found = 15769.0 * (rises.len() - 1) as f64 / (rises[rises.len() - 1] - rises[0]) as f64;
    assert!(1200.0 * (found / hertz).log2().abs() < 3.0, "{found} Hz");
    assert!((95..=105).contains(sound.iter().max().unwrap()));
}

#[test]
fn any_rate_depth_and_channel_count_plays_in_tune_and_at_its_level() {
    for (channels, rate, bits) in
        [(1, 8000, 8), (2, 22050, 8), (1, 44100, 16), (2, 48000, 24), (6, 96000, 32)]
    {
        let file = wav(channels, rate, bits, sine(440.0, rate, rate * 2));
        assert_pitch(&playing("C-4", "", file.clone()), 0, 440.0);
        assert_pitch(&playing("A-5", "root = 'A-4'", file), 0, 880.0);
    }
}

#[test]
fn a_smpl_chunk_gives_the_root_and_a_loop_that_stays_in_tune() {
    // One cycle of 100 frames is 35.76 bytes at the mixing rate.
    let file = wav(1, 44100, 16, sine(441.0, 44100, 5000));
    let folder = playing("A-4", "", with_smpl(file.clone(), 69, 0, 4900, 4999));
    assert_pitch(&folder, 8000, 441.0);
    assert_pitch(&playing("C-4", "loop = [4900, 5000]", file.clone()), 8000, 441.0);
    let looping = |keys| {
        let game = playing("C-4", keys, with_smpl(file.clone(), 60, 1, 0, 99)).game();
        game.tracks()[0].song.bank.instrument(1).unwrap().waves[0].looping()
    };
    assert_eq!(
        ["", "ping_pong = false", "loop = false"].map(looping),
        [Looping::PingPong, Looping::Forward, Looping::Once]
    );
}

#[test]
fn a_resampled_loop_over_a_whole_file_does_not_click() {
    // A hundred cycles that start at their peak, where silence before the file would show most.
    let cosine = sine(441.0, 44100, 10_025).skip(25);
    let game = playing("C-4", "loop = [0, 10000]", wav(1, 44100, 16, cosine)).game();
    let bank = &game.tracks()[0].song.bank;
    let pcm = bank.pcm(bank.sample(1).unwrap());
    let twice = pcm.repeat(2);
    let bends = twice.array_windows().map(|it: &[i8; 3]| it.map(i32::from));
    assert!(bends.map(|[a, b, c]| (a - 2 * b + c).abs()).max().unwrap() <= 5);
}

#[test]
fn what_the_mixing_rate_cannot_carry_is_filtered_out() {
    let stored = |keys: &str| {
        let folder = playing("C-4", "", wav(1, 44100, 16, sine(12000.0, 44100, 44100)));
        folder.edit("instruments.toml", "[", &format!("{keys}\n["));
        let bank = folder.game().tracks()[0].song.bank.clone();
        let pcm = bank.pcm(bank.sample(1).unwrap());
        (pcm.len(), *pcm[200..15000].iter().max().unwrap())
    };
    assert_eq!([stored(""), stored("max_rate = 44100")], [(15769, 0), (44100, 102)]);
}

#[test]
fn a_file_written_to_a_pipe_has_no_sizes_and_still_reads() {
    let mut file = wav(1, 8000, 16, sine(440.0, 8000, 16000));
    let data = file.windows(4).position(|id| id == b"data").unwrap();
    file[4..8].fill(0xFF);
    file[data + 4..data + 8].fill(0xFF);
    assert_pitch(&playing("C-4", "", file), 0, 440.0);
}

#[test]
fn a_file_that_is_no_plain_wav_is_named() {
    let mut compressed = wav(1, 8000, 16, sine(440.0, 8000, 10));
    compressed[20] = 2;
    let error = |file| playing("C-4", "", file).error();
    assert_eq!(
        error(compressed),
        "instruments.toml: line 2: `'a.wav'`: the WAV file is compressed; save it as PCM"
    );
    assert_eq!(error(b"text".into()), "instruments.toml: line 2: `'a.wav'`: expected a WAV file");
}
