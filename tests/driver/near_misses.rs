//! Data that is almost as the converter writes it, and headers that only some versions have.

use gaxdeck::engine::{Call, Engine, Setup};
use gaxdeck::gax::{self, Contents};
use gaxdeck::{Address, Image};

use crate::support::vector;

const GAX3: &str = "scanner/two-songs.gba";
const GAX2: &str = "gax2/effects.gba";
const LATE_GAX2: &str = "scanner/2.31-effects-at-11-khz.gba";
const LATE_HEADER: usize = 0x5CC8;
const NOWHERE: [u8; 4] = 0x09F0_0000_u32.to_le_bytes();

fn rom(name: &str) -> Vec<u8> {
    std::fs::read(vector(name)).unwrap()
}

fn scan(bytes: &[u8]) -> Contents {
    gax::scan(&Image::new(Address::CARTRIDGE, bytes.to_vec()), None).unwrap()
}

fn scan_with(name: &str, offset: usize, change: &[u8]) -> Contents {
    let mut bytes = rom(name);
    bytes[offset..][..change.len()].copy_from_slice(change);
    scan(&bytes)
}

fn offset(address: Address) -> usize {
    (address.0 - Address::CARTRIDGE.0) as usize
}

/// The offset that the pointer at `at` leads to.
fn follow(bytes: &[u8], at: usize) -> usize {
    offset(Address(u32::from_le_bytes(bytes[at..][..4].try_into().unwrap())))
}

fn addresses(found: &Contents) -> Vec<Address> {
    let songs = found.songs.iter().map(|song| song.address);
    songs.chain(found.fx_banks.iter().map(|bank| bank.address)).collect()
}

fn warnings(found: &Contents) -> Vec<String> {
    let songs = found.songs.iter().flat_map(|song| song.warnings.clone());
    let banks = found.fx_banks.iter().flat_map(|effects| effects.bank.warnings.clone());
    songs.chain(banks).chain(found.damaged.iter().map(|error| error.to_string())).collect()
}

#[track_caller]
fn assert_found_with_a_warning(name: &str, offset: usize, change: &[u8], words: &str) {
    let found = scan_with(name, offset, change);
    assert_eq!(addresses(&found), addresses(&scan(&rom(name))), "{words}");
    let warnings = warnings(&found);
    assert!(warnings.len() == 1 && warnings[0].contains(words), "{warnings:?}");
}

#[test]
fn a_gax3_header_with_one_misfit_is_found_with_a_warning() {
    let (bytes, clean) = (rom(GAX3), scan(&rom(GAX3)));
    let (song, bank) = (offset(clean.songs[0].address), offset(clean.fx_banks[0].address));
    for (place, change, words) in [
        (song + 0x06, &[4][..], "loop order 4 lies past its 4 orders"),
        (song + 0x1E, &[1], "otherwise 0"),
        (song + 0x9C, &[1], "more order lists"),
        (bank + 0x08, &[0, 1], "otherwise 0"),
        (bank + 0x18, &[0x99, 0x3D], "otherwise 0"),
        (follow(&bytes, follow(&bytes, bank + 0x10)), &[2], "instrument 0"),
        (follow(&bytes, bank + 0x14) + 4, &[8], "sample 0"),
    ] {
        assert_found_with_a_warning(GAX3, place, change, words);
    }
}

#[test]
fn a_gax2_song_or_bank_with_one_misfit_is_found_with_a_warning() {
    let (bytes, clean) = (rom(GAX2), scan(&rom(GAX2)));
    let song = offset(clean.songs[0].address);
    let clock = follow(&bytes, song + 8);
    let header = follow(&bytes, clock + 24);
    let voice = follow(&bytes, offset(clean.fx_banks[0].address));
    for (place, change, words) in [
        (header, &[31][..], "count of channels"),
        (header + 6, &[200], "loop order 200"),
        (song + 12, &NOWHERE, "links"),
        (clock, &[0; 4], "code"),
        (voice, &[0; 4], "code"),
        (follow(&bytes, voice + 24), &[1], "count of channels"),
    ] {
        assert_found_with_a_warning(GAX2, place, change, words);
    }
}

#[test]
fn a_song_that_cannot_be_played_is_named() {
    let song = scan(&rom(GAX3)).songs[0].address;
    for (field, change) in [(0x00, &[40][..]), (0x02, &[0, 4]), (0x0C, &NOWHERE), (0x20, &NOWHERE)]
    {
        let found = scan_with(GAX3, offset(song) + field, change);
        assert_eq!((found.songs.len(), found.damaged.len()), (1, 1), "{field:#x}");
        assert!(warnings(&found)[0].contains(&format!("the song at {song} is damaged")));
    }
}

#[test]
fn two_misfits_make_no_song() {
    let song = offset(scan(&rom(GAX3)).songs[0].address);
    let mut bytes = rom(GAX3);
    bytes[song + 0x06] = 4;
    bytes[song + 0x1E] = 1;
    assert_eq!(scan(&bytes).songs.len(), 1);
}

#[test]
fn a_dump_without_its_trailing_zeros_keeps_its_last_song_or_bank() {
    let clean = scan(&rom(GAX3));
    for last in [clean.songs[1].address, clean.fx_banks[0].address] {
        let whole = &rom(GAX3)[..offset(last) + 0xC8];
        let trimmed = &whole[..=whole.iter().rposition(|&byte| byte != 0).unwrap()];
        assert!(trimmed.len() < whole.len());
        let found = scan(trimmed);
        assert_eq!(addresses(&found), addresses(&scan(whole)));
        assert!(addresses(&found).contains(&last) && warnings(&found).is_empty());
    }
}

#[test]
fn a_bad_pointer_silences_its_own_instrument_alone() {
    let sequences = |bank: &gax::Bank| -> Vec<_> {
        bank.instruments.iter().map(|slot| slot.as_ref().map(|it| it.steps.clone())).collect()
    };
    for name in ["containers/album.gba", GAX2] {
        let clean = scan(&rom(name)).songs[0].bank.clone();
        for number in [1, 3, clean.instruments.len() - 1] {
            let found = scan_with(name, offset(clean.instrument_table) + 4 * number, &NOWHERE);
            let bank = &found.songs[0].bank;
            let mut wanted = sequences(&clean);
            wanted[number] = None;
            assert_eq!(sequences(bank), wanted, "{name}, {number}");
            assert!(bank.warnings[0].starts_with(&format!("instrument {number} cannot be read")));
        }
    }
}

#[test]
fn from_2_3_the_byte_of_half_rate_may_be_a_rate_for_a_second_stream() {
    let effects_with = |byte: u8| {
        let found = scan_with(LATE_GAX2, LATE_HEADER + 0x1B, &[byte]);
        let song = found.songs.last().unwrap();
        let setup = Setup::new(Some(song.clone()), found.fx_banks.first().cloned());
        let own_rate = Engine::new(&setup).unwrap().fx_rate().map(|rate| rate.nominal());
        (song.half_rate_fx, own_rate)
    };
    assert_eq!([0, 1, 11].map(effects_with), [(false, None), (true, None), (false, Some(11469))]);
}

#[test]
fn from_2_3_a_pointer_after_the_defaults_asks_for_another_mixer() {
    let asks = |word: [u8; 4]| {
        scan_with(LATE_GAX2, LATE_HEADER + 0x1C, &word).songs.last().unwrap().has_other_mixer
    };
    assert_eq!([[0; 4], [0, 4, 0, 8]].map(asks), [false, true]);
}

#[test]
fn from_2_3_numbers_from_256_are_speech() {
    let voice_in = |name: &str| {
        let mut engine = Engine::new(&Setup::new(None, scan(&rom(name)).fx_banks.pop())).unwrap();
        engine.call(&Call::Fx { id: 257 })
    };
    assert_eq!([GAX2, LATE_GAX2].map(voice_in), [Some(0), Some(-1)]);
}

#[test]
fn a_header_of_32_bytes_tells_the_version_without_a_banner() {
    let bytes = rom(LATE_GAX2);
    let banner = bytes.windows(9).position(|text| text == b"GAX Sound").unwrap();
    let found = scan_with(LATE_GAX2, banner, &[0; 32]);
    assert_eq!(found.songs.last().unwrap().driver.to_string(), "2.35");
}
