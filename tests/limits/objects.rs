//! Linker objects.

use crate::build::{ROM, SONGS, album, words};
use crate::trial::{MIB, Trial};

/// The album, with relocations that change nothing, and with global symbols: each is the offset
/// of its name in `names`, and its address.
fn object(relocations: usize, symbols: &[[u32; 2]], names: &[u8]) -> Vec<u8> {
    let symbol = |&[name, address]: &[u32; 2]| words(&[name, address - ROM, 0, 0x10 | 1 << 16]);
    let symbols = [vec![0; 16], symbols.iter().flat_map(symbol).collect()].concat();
    let parts = [album(), words(&[0, 2]).repeat(relocations), symbols, names.to_vec()];
    let len = parts.each_ref().map(|part| part.len() as u32);
    let at = |part: usize| 52 + 5 * 40 + len[..part].iter().sum::<u32>();
    let ident = b"\x7fELF\x01\x01\x01\0\0\0\0\0\0\0\0\0".to_vec();
    let header = words(&[1 | 40 << 16, 1, 0, 0, 52, 0, 52, 40 << 16, 5 | 4 << 16]);
    let sections = [
        [0; 10],
        [0, 1, 2, 0, at(0), len[0], 0, 0, 4, 0],
        [0, 9, 0, 0, at(1), len[1], 3, 1, 4, 8],
        [0, 2, 0, 0, at(2), len[2], 4, 1, 4, 16],
        [0, 3, 0, 0, at(3), len[3], 0, 0, 1, 0],
    ];
    [ident, header, words(sections.as_flattened()), parts.concat()].concat()
}

#[test]
fn an_object_has_1048576_relocations() {
    let trial = Trial::new();
    trial.add("a.o", object(1 << 20, &[], &[0])).says("info a.o", "Songs    6,");
    trial.add("a.o", object((1 << 20) + 1, &[], &[0]));
    trial.refuses("info a.o", "limit of 1048576 relocations");
}

#[test]
fn the_first_131072_symbols_name_songs_in_up_to_256_bytes() {
    let names = [vec![b'x'; 32 * MIB], vec![0]].concat();
    let of_len = |len: usize| (32 * MIB - len) as u32;
    let mut symbols = vec![[0, SONGS[0]]; 131_070];
    symbols.extend([[of_len(257), SONGS[1]], [of_len(256), SONGS[2]], [of_len(1), SONGS[3]]]);
    let text = Trial::new().add("a.o", object(0, &symbols, &names)).output("info a.o --json");
    let found: serde_json::Value = serde_json::from_str(&text).unwrap();
    let lens = [0, 1, 2, 3].map(|song| found["songs"][song]["symbol"].as_str().map(str::len));
    assert_eq!(lens, [None, None, Some(256), None]);
}
