//! Songs, banks and samples as text and WAV files.

use crate::build::{ROM, SONGS, album, poke, words};
use crate::rendering::slow_song;
use crate::trial::{MIB, Trial, each, noise, wav};

#[path = "../import/modules.rs"]
mod modules;

use modules::{Format, Tune};

const PACK: &str = "pack . -fo out.gba";
const NOTE: &str = "[pattern a]\n0 | C-4 01 |";

/// Tries a file with `limit` of something, and then with one more.
#[track_caller]
fn try_both(trial: &Trial, name: &str, limit: usize, words: &str, text: impl Fn(usize) -> String) {
    trial.add(name, text(limit + 1)).refuses(PACK, words);
    trial.add(name, text(limit)).says(PACK, "Wrote ");
}

#[test]
fn a_song_has_32_channels_511_rows_255_orders_and_64_kib() {
    let trial = Trial::with_song(NOTE);
    let song = |limit, words, text: &dyn Fn(usize) -> String| {
        try_both(&trial, "a.song", limit, words, text)
    };
    song(32, "32 channels", &|count| format!("[pattern a]\n0 |{}", " C-4 01 |".repeat(count)));
    song(511, "511 rows", &|count| format!("[pattern a]\n{}", "| C-4 01 |\n".repeat(count)));
    song(255, "255 orders", &|count| format!("[order]\n{}{NOTE}", "a\n".repeat(count)));
    song(256, "256 songs", &|count| format!("jingles = [{}]\n{NOTE}", "'a.song',".repeat(count)));
    song(1019, "1024 bytes", &|len| format!("title = '{}'\n{NOTE}", "x".repeat(len)));
    let pattern = |number| {
        format!("[pattern p{number}]\n{}", format!("| C-4 01 C{number:02X} |\n").repeat(511))
    };
    song(33, "64 KiB of patterns", &|count| each(count, pattern));
}

#[test]
fn a_text_file_has_64_mib() {
    let row = format!("|{}\n", " C-4 01 C80 |".repeat(32));
    let song =
        |patterns| each(patterns, |number| format!("[pattern p{number}]\n{}", row.repeat(511)));
    let trial = Trial::with_song(song(255));
    trial.says(PACK, "Wrote ");
    trial.add_padded("a.song", NOTE, 64 * MIB + 1).refuses(PACK, "limit of 64 MiB");
}

#[test]
fn a_bank_has_255_instruments_and_2047_samples_and_an_instrument_255_steps() {
    let trial = Trial::with_song(NOTE);
    (1..=256)
        .for_each(|number| _ = trial.add(&format!("{number}.wav"), wav(8000, &noise(number, 9))));
    let bank = |limit, words, text: &dyn Fn(usize) -> String| {
        try_both(&trial, "instruments.toml", limit, words, text);
    };
    let first = |rest: String| format!("[instrument.1]\nsample = 'a.wav'\n{rest}");
    bank(255, "255 instruments", &|count| {
        each(count, |it| format!("[instrument.{it}]\nsample = 'a.wav'\n"))
    });
    bank(2047, "2047 samples", &|count| format!("samples = [{}]", "'a.wav',".repeat(count)));
    bank(255, "255 samples", &|count| {
        let listed = each(count, |number| format!("'{number}.wav',"));
        format!("samples = [{listed}]\n[instrument.1]\nsample = '{count}.wav'")
    });
    bank(4, "four waves", &|count| format!("[instrument.1]\nwaves = [{}]", "{},".repeat(count)));
    bank(255, "255 steps", &|count| first(format!("steps = [{}]", "'+0',".repeat(count))));
    bank(255, "255 envelope points", &|count| {
        first(format!("envelope = [{}]", "[0, 9],".repeat(count)))
    });
}

#[test]
fn a_sample_has_1046527_bytes_a_bank_before_3_04_1_mb_and_a_project_32_mib() {
    let trial = Trial::with_song(NOTE);
    trial.add("a.wav", wav(768_001, &[0; 99])).refuses(PACK, "768000 Hz");
    trial.add_padded("a.wav", "", 128 * MIB + 1).refuses(PACK, "limit of 128 MiB");
    trial.add("a.wav", wav(8000, &noise(1, 1_046_528))).refuses(PACK, "limit of 1046527");
    trial.add("a.wav", wav(768_000, &noise(1, 1_046_527))).says(PACK, "Wrote ");
    let samples = |count: usize| format!("samples = [{}]", "'a.wav',".repeat(count));
    try_both(&trial, "instruments.toml", 31, "limit of 32 MiB", |count| {
        samples(count + count / 32)
    });
    trial.refuses("pack . --driver 3.01 -o old.gba", "limit of 1 MB");
}

#[test]
fn the_largest_wav_file_is_converted() {
    let data_len = (128 * MIB - 44) as u32;
    let format = words(&[16, 1 | 2 << 16, 768_000, 4 * 768_000, 4 | 16 << 16]);
    let header = [b"RIFF\0\0\0\0WAVEfmt ", &format[..], b"data", &words(&[data_len])].concat();
    let trial = Trial::with_song(NOTE);
    trial.add("instruments.toml", "max_rate = 15769\n[instrument.1]\nsample = 'a.wav'");
    trial.add_padded("a.wav", header, 128 * MIB).says(PACK, "Wrote ");
}

#[test]
fn a_project_has_4096_songs_and_256_effect_banks_and_is_unpacked_again() {
    let trial = Trial::with_song(NOTE);
    for number in 1..=4097 {
        trial.add(&format!("{number}.song"), NOTE);
        trial.add(&format!("{number}.toml"), "[effect.1]\nsample = 'a.wav'");
    }
    let manifest = |key: &str, count, extension: &str| {
        format!(
            "format = 1\n{key} = [{}]",
            each(count, |number| format!("'{number}.{extension}',"))
        )
    };
    try_both(&trial, "project.toml", 256, "256 files", |count| manifest("effects", count, "toml"));
    try_both(&trial, "project.toml", 4096, "4096 files", |count| manifest("songs", count, "song"));
    trial.says("unpack out.gba -o again", "only the first 5000000 frames");
}

#[test]
fn unpacking_writes_256_mib_of_songs() {
    let mut image = album();
    let mut header = image[(SONGS[0] - ROM) as usize..][..0xC8].to_vec();
    // Two full patterns, which each order deals to the channels in a way of its own.
    let (patterns, lists) = (ROM + image.len() as u32, ROM + image.len() as u32 + 2048);
    for note in [0xB0, 0xB1] {
        image.extend([vec![0], [note, 1].repeat(511), vec![0]].concat());
    }
    let offsets: Vec<_> = noise(1, 255 + 32).iter().map(|&it| u32::from(it < 0) * 1024).collect();
    image.extend(words(&offsets));
    poke(&mut header, ROM, &words(&[32 | 511 << 16, 255, 0, patterns]));
    poke(&mut header, ROM + 0x20, &words(&(0..32).map(|it| lists + 4 * it).collect::<Vec<_>>()));
    for volume in 0..10 {
        header[8] = volume;
        image.extend(&header);
    }
    Trial::new().add("a.gba", image).refuses("unpack a.gba -o out", "limit of 256 MiB");
}

#[test]
fn a_module_has_64_mib_and_plays_30_minutes_and_4_million_ticks_of_notes() {
    const IMPORT: &str = "import a.xm -fo out --channels 32";
    // Each order lasts 7.68 seconds at the usual tempo.
    let module = |orders: usize, tempo: u8| {
        let row = |row: usize| format!("{row} {}\n", "| C-4 1 ".repeat(32));
        let pattern: String = (0..64).step_by(4).map(row).collect();
        let tune =
            Tune { channels: 32, rows: 64, tempo, orders: vec![0; orders], ..Tune::of(&pattern) };
        Tune { speed: if tempo == 125 { 6 } else { 12 }, ..tune }.file(Format::Xm)
    };
    let trial = Trial::new();
    trial.add("a.xm", module(200, 125)).says(IMPORT, "Wrote ");
    trial.add("a.xm", module(235, 125)).refuses(IMPORT, "limit of 30 minutes");
    trial.add("a.xm", module(170, 255)).refuses(IMPORT, "limit of 4000000 ticks");
    trial.add_padded("a.xm", module(1, 125), 64 * MIB + 1).refuses(IMPORT, "limit of 64 MiB");
}

#[test]
fn a_module_has_67108864_sample_frames() {
    const IMPORT: &str = "import a.it -fo out";
    let with_frames = |frames: usize| {
        let mut file = Tune::of("0 | C-4 2").file(Format::It);
        let headers: Vec<_> = memchr::memmem::find_iter(&file, b"IMPS").collect();
        for (index, header) in headers.into_iter().enumerate() {
            let share = frames / 3 + usize::from(index < frames % 3);
            poke(&mut file, ROM + header as u32 + 0x30, &words(&[share as u32]));
        }
        file
    };
    let trial = Trial::new().within(1024);
    trial.add_padded("a.it", with_frames(64 * MIB), 44 * MIB).says(IMPORT, "Wrote ");
    trial
        .add_padded("a.it", with_frames(64 * MIB + 1), 44 * MIB)
        .refuses(IMPORT, "of 64 Mi frames");
}

#[test]
fn the_check_for_clipping_ends_after_five_hours() {
    let loud = format!("volume = 4000\n{}", slow_song(1));
    let trial = Trial::with_song(&loud);
    for number in 1..=30 {
        trial.add(&format!("{number}.song"), format!("title = '{number}'\n{loud}"));
    }
    let songs = each(30, |number| format!("'{number}.song',"));
    let said = trial.add("project.toml", format!("format = 1\nsongs = [{songs}]")).output(PACK);
    assert_eq!(said.matches("clips in").count(), 28, "{said}");
}
