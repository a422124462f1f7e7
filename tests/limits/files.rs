//! Files, folders, archives and GSF sets, and what one game may hold.

use crate::build::{
    COMPRESSIONS, FREE, FX_BANK, ROM, SONGS, album, compressed, gsf, poke, sample, tar, word_at,
    words, zip,
};
use crate::trial::{MIB, Trial, each};

#[test]
fn an_image_has_32_mib() {
    let trial = Trial::new();
    trial.add_padded("a.gba", album(), 1024 * MIB).says("info a.gba", "Songs    6,");
    trial.add_padded("a.gax", sample("music.gax"), 32 * MIB).says("info a.gax", "Songs    6,");
    trial.add_padded("a.gax", sample("music.gax"), 33 * MIB).refuses("info a.gax", "of 32 MiB");
    let program = |len| [album(), vec![0; len - album().len()]].concat();
    trial.add("a.gsf", gsf(ROM, &program(32 * MIB), "")).says("info a.gsf", "Songs    6,");
    trial.add("a.gsf", gsf(ROM, &program(33 * MIB), "")).refuses("info a.gsf", "of 32 MiB");
}

#[test]
fn a_file_that_is_read_whole_has_64_mib() {
    let trial = Trial::new();
    trial.add_padded("a.gsf", gsf(ROM, &album(), ""), 65 * MIB).refuses("info a.gsf", "of 64 MiB");
    trial.add_padded("a.o", b"\x7fELF", 65 * MIB).refuses("info a.o", "of 64 MiB");
    trial.refuses("info /dev/zero", "of 64 MiB");
    let member = |len| zip([("a.gba", [album(), vec![0; len - album().len()]].concat())]);
    trial.add("a.zip", member(64 * MIB)).says("info a.zip", "Songs    6,");
    trial.add("a.zip", member(65 * MIB)).refuses("info a.zip", "of 64 MiB");
}

#[test]
fn an_archive_has_20000_members_and_256_mib_or_200_times_its_size() {
    let trial = Trial::new();
    let members = |count, len| {
        let others = (1..count).map(|number: usize| (number.to_string(), vec![0; len]));
        zip(others.chain([("a.gba".into(), album())]))
    };
    trial.add("a.zip", members(20_000, 1)).says("info a.zip", "Songs    6,");
    trial.add("a.zip", members(20_001, 1)).refuses("info a.zip", "limit of 20000");
    trial.add("a.zip", members(9, 31 * MIB)).says("info a.zip", "Songs    6,");
    trial.add("a.zip", members(10, 31 * MIB)).refuses("info a.zip", "256 MiB or 200 times");
}

/// A tar file's header for a member that is `len` bytes long.
fn tar_header(name: &str, kind: tar::EntryType, len: usize) -> Vec<u8> {
    let mut header = tar::Header::new_gnu();
    header.set_path(name).unwrap();
    header.set_entry_type(kind);
    header.set_size(len as u64);
    header.set_cksum();
    header.as_bytes().to_vec()
}

#[test]
fn a_bomb_of_any_kind_is_refused_in_256_mib() {
    let trial = Trial::new().within(256);
    for kind in COMPRESSIONS {
        let block = compressed(kind, &vec![0; 4 * MIB]);
        let after = |start: &[u8], len: usize| {
            [compressed(kind, start), block.repeat(len / (4 * MIB))].concat()
        };
        let member = |name: &str, len| after(&tar_header(name, tar::EntryType::Regular, len), len);
        let plain = after(&album(), 1024 * MIB);
        let many_members = (0..17).flat_map(|number| member(&format!("{number}.gba"), 60 * MIB));
        let long_name = tar_header("name", tar::EntryType::GNULongName, 1024 * MIB);
        let many_files =
            (0..1000).map(|number| (format!("{number}.gba.{kind}"), after(&[], 60 * MIB)));
        let thrice = compressed(kind, &compressed(kind, &plain));
        for (bomb, limit) in [
            (plain.clone(), "limit of 64 MiB"),
            (thrice, "limit of 2 times"),
            (member("a.gba", 1024 * MIB), "limit of 256 MiB"),
            (member("a.wav", 600 * MIB), "limit of 256 MiB"),
            (many_members.collect(), "limit of 256 MiB"),
            (after(&long_name, 1024 * MIB), "limit of 16 KiB"),
            (tar([("a.gba", plain)]), "limit of 64 MiB"),
            (zip([("a.zip", zip(many_files))]), "limit of 256 MiB"),
        ] {
            trial.add("bomb", bomb).refuses("info bomb", limit);
        }
    }
}

#[test]
fn a_decoder_has_384_mib_for_xz_and_256_for_zstd() {
    let xz = |dictionary_code: u8| {
        let mut file = compressed("xz", &album());
        let header = &mut file[12..24];
        header[4] = dictionary_code;
        let crc32 = crc32fast::hash(&header[..8]);
        header[8..].copy_from_slice(&crc32.to_le_bytes());
        file
    };
    let zstd = |window_log: u8| {
        let last_raw_block = ((album().len() as u32) << 3 | 1).to_le_bytes();
        let header = [0x28, 0xB5, 0x2F, 0xFD, 0, (window_log - 10) << 3];
        [&header[..], &last_raw_block[..3], &album()].concat()
    };
    let trial = Trial::new();
    // The codes of 256 and 512 MiB.
    trial.add("a", xz(32)).says("info a", "Songs    6,");
    trial.add("a", xz(34)).refuses("info a", "limit of 384 MiB");
    trial.add("a", zstd(28)).says("info a", "Songs    6,");
    trial.add("a", zstd(29)).refuses("info a", "limit of 256 MiB");
}

#[test]
fn archives_that_multiply_end_at_the_allowance_of_the_outermost() {
    let copies = |inner: Vec<u8>| zip((0..100).map(|number| (number.to_string(), inner.clone())));
    let trial = Trial::new().within(256);
    for innermost in [zip([("a", vec![0; 60 * MIB])]), zip([("a", vec![0])])] {
        let bomb = copies(copies(copies(innermost)));
        trial.add("bomb", bomb).refuses("info bomb", "limit of 256 MiB");
    }
}

#[test]
fn a_playlist_has_4_mib_and_20000_lines() {
    let trial = Trial::new();
    trial
        .add("a.gsflib", gsf(ROM, &album(), ""))
        .add("a", gsf(FREE, &words(&[SONGS[0]]), "_lib=a.gsflib"));
    trial.add("a.m3u", "a\n".repeat(4096)).says("info a.m3u", "Songs    4096,");
    trial.add("a.m3u", "a\n".repeat(20_001)).refuses("info a.m3u", "limit of 20000 files");
    trial.add("a.m3u", "#\n".repeat(3 * MIB)).refuses("info a.m3u", "limit of 4 MiB");
}

#[test]
fn a_sets_files_unpack_to_4_gib_and_differ_in_512_mib() {
    let trial = Trial::new().within(768);
    let padded = |byte| gsf(ROM, &[album(), vec![byte; 31 * MIB]].concat(), "");
    let same = padded(0);
    for number in 0..133 {
        trial.add(&format!("same/{number}.gsf"), &same);
    }
    trial.refuses("info same", "limit of 4096 MiB");
    for byte in 1..=17 {
        trial.add(&format!("differing/{byte}.gsf"), padded(byte));
    }
    trial.refuses("info differing", "limit of 512 MiB");
}

#[test]
fn a_folder_has_100000_files() {
    let trial = Trial::new();
    (1..100_000).for_each(|number| _ = trial.add(&number.to_string(), ""));
    trial.add("a.gba", album()).says("info .", "Songs    6,");
    trial.add("more", "").refuses("info .", "limit of 100000 files");
}

#[test]
fn gsf_libraries_are_10_deep_32_files_and_128_mib() {
    let trial = Trial::new();
    trial.add("0", gsf(ROM, &album(), ""));
    for depth in 1..=10 {
        trial.add(&depth.to_string(), gsf(FREE, &[0], &format!("_lib={}", depth - 1)));
    }
    trial.says("info 9", "Songs    6,").refuses("info 10", "depth limit of 10");
    let over = |count, name: &str| {
        gsf(
            FREE,
            &[0],
            &("_lib=0\n".to_owned() + &each(count, |n| format!("_lib{}={name}\n", n + 1))),
        )
    };
    trial.add("a.gsf", over(30, "0")).says("info a.gsf", "Songs    6,");
    trial.add("a.gsf", over(31, "0")).refuses("info a.gsf", "limit of 32 libraries");
    trial.add("large", gsf(FREE, &vec![0; 31 * MIB], ""));
    trial.add("a.gsf", over(4, "large")).says("info a.gsf", "Songs    6,");
    trial.add("a.gsf", over(5, "large")).refuses("info a.gsf", "limit of 128 MiB");
}

#[test]
fn a_gsf_set_has_4096_minigsfs_with_4_mib_of_tags() {
    let minigsf = |comment_len| {
        gsf(FREE, &words(&[SONGS[0]]), &format!("_lib=A.GSFLIB\nc={}", "x".repeat(comment_len)))
    };
    let trial = Trial::new();
    trial.add("a.gsflib", gsf(ROM, &album(), ""));
    (0..4096).for_each(|number| _ = trial.add(&number.to_string(), minigsf(900)));
    trial.says("info .", "GSF set");
    trial.add("0", minigsf(65_000)).says("info 0", "Selects  song 1");
    trial.add("0", minigsf(4 * MIB)).refuses("info 0", "limit of 4 MiB");
    (0..10).for_each(|number| _ = trial.add(&number.to_string(), minigsf(65_000)));
    trial.refuses("info .", "limit of 4 MiB");
    trial.add("more", minigsf(0)).refuses("info .", "limit of 4096 minigsfs");
}

/// A `data.gob` whose blocks are all literals, and claim to unpack to `stated_len` if that is given.
fn gob(blocks: u32, stated_len: Option<u32>) -> Vec<u8> {
    let file = sample("music.gax");
    let mut block = [words(&[stated_len.unwrap_or(file.len() as u32)]), vec![file[0]]].concat();
    file[1..].chunks(16).for_each(|literals| block.extend([&[0, 0], literals].concat()));
    let entry = |index| words(&[0, 4 + 12 * blocks + index * block.len() as u32, 0]);
    [words(&[blocks]), (0..blocks).flat_map(entry).collect(), block.repeat(blocks as usize)]
        .concat()
}

#[test]
fn a_gob_has_64_mib() {
    let trial = Trial::new();
    trial.add("a.gob", gob(16, None)).says("info a.gob", "Songs    96,");
    trial.add("a.gob", gob(3, Some(30 << 20))).refuses("info a.gob", "limit of 64 MiB");
}

/// The album, and after it copies of the header at `address` that `change` makes different.
fn with_copies(address: u32, count: u32, change: impl Fn(&mut [u8], u32)) -> Vec<u8> {
    let mut image = album();
    let mut header = image[(address - ROM) as usize..][..0xC8].to_vec();
    for copy in 0..count {
        change(&mut header, copy);
        image.extend(&header);
    }
    image
}

fn set_volume(header: &mut [u8], copy: u32) {
    poke(header, ROM + 8, &words(&[0x1000 + copy]));
}

#[test]
fn a_game_has_4096_songs_and_500000000_rows() {
    let trial = Trial::new();
    trial
        .add("a.gba", with_copies(SONGS[0], 4090, set_volume))
        .says("info a.gba", "Songs    4096,");
    trial.add("a.gba", with_copies(SONGS[0], 4091, set_volume)).refuses("info a.gba", "4096 songs");
    let longest = |header: &mut [u8], copy| {
        poke(header, ROM, &words(&[32 | 511 << 16, 255]));
        poke(header, ROM + 0x20, &words(&[FREE; 32]));
        set_volume(header, copy);
    };
    trial.add("a.gba", with_copies(SONGS[0], 119, longest)).says("info a.gba", "Songs    125,");
    trial.add("a.gba", with_copies(SONGS[0], 120, longest)).refuses("info a.gba", "500000000 rows");
}

/// The album with more effect banks. Each has a table of its own, full of `instrument`.
fn with_banks(count: u32, instrument: &[u8]) -> Vec<u8> {
    let mut image = album();
    let blank = word_at(&image, word_at(&image, FX_BANK + 0x10));
    let samples = word_at(&image, FX_BANK + 0x14);
    poke(&mut image, FREE, instrument);
    image.resize(image.len() + 4096, 0);
    for _ in 0..count {
        let table = ROM + image.len() as u32;
        image.extend(words(&[&[blank][..], &[FREE; 255]].concat()));
        image.extend(words(&[0, 0, 0, 0, table, samples, 0, 0]));
    }
    image
}

#[test]
fn a_game_has_256_effect_banks_and_64_mib_of_instruments() {
    let instrument = |steps: u32| words(&[0, 0, 0, FREE + 0x100, steps << 8, FREE + 0x100]);
    let trial = Trial::new();
    trial.add("a.gba", with_banks(255, &instrument(1))).says("info a.gba", "255 effects");
    trial.add("a.gba", with_banks(256, &instrument(1))).refuses("info a.gba", "256 effect banks");
    trial.add("a.gba", with_banks(255, &instrument(255))).refuses("info a.gba", "64 MiB of instr");
}

#[test]
fn twenty_warnings_are_shown() {
    let lost_patterns = |header: &mut [u8], copy| {
        poke(header, ROM + 0xC, &words(&[ROM + album().len() as u32 + 100 * 0xC8 - 4]));
        set_volume(header, copy);
    };
    let text =
        Trial::new().add("a.gba", with_copies(SONGS[0], 100, lost_patterns)).output("info a.gba");
    assert_eq!(text.matches("warning: ").count(), 20);
    assert!(text.contains("and 81 more warnings"), "{text}");
}

#[test]
fn saved_speech_has_64_mib() {
    let clips = |count: usize| {
        let mut image = album();
        poke(&mut image, FX_BANK + 0x14, &words(&[ROM + 2 * MIB as u32]));
        let samples = word_at(&album(), FX_BANK + 0x14);
        let silent_block = word_at(&image, samples);
        image.resize(2 * MIB, 0);
        let clip = words(&[FREE, 1 << 31 | (MIB / 33 * 33) as u32]);
        [image, words(&[silent_block, 0]), clip.repeat(count), words(&[u32::MAX; 2])].concat()
    };
    let trial = Trial::new();
    trial.add("a.gba", clips(65)).refuses("speech a.gba -o out", "limit of 64 MiB");
    trial.add("a.gba", clips(64)).says("speech a.gba -o out", "64 clips");
}
