//! 7z archives, whose solid blocks can be read only from their start.

use crate::build::album;
use crate::trial::{MIB, Trial};

/// The coders, as a block's description names them.
const STORED: &[u8] = &[1, 0];
const LZMA2_WITH_512_MIB: &[u8] = &[0x21, 0x21, 1, 34];

fn number(value: usize) -> Vec<u8> {
    [&[0xFF][..], &(value as u64).to_le_bytes()].concat()
}

fn numbers(count: usize, value: usize) -> Vec<u8> {
    number(value).repeat(count)
}

/// Blocks of `members` copies of the album, each padded to `len` bytes. Neighbours by name lie in
/// different blocks. `stated_len` is what each block claims to unpack to.
fn archive(coder: &[u8], blocks: usize, members: usize, len: usize, stated_len: usize) -> Vec<u8> {
    let member = [album(), vec![0; len - album().len()]].concat();
    let name = |index: usize| format!("{:04}-{}.gba\0", index % members, index / members);
    let names: String = (0..blocks * members).map(name).collect();
    let names: Vec<u8> = names.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let header = [
        &[1, 4, 6, 0][..],
        &[number(blocks), vec![9], numbers(blocks, members * len)].concat(),
        &[vec![0, 7, 11], number(blocks), vec![0], [&[1], coder].concat().repeat(blocks)].concat(),
        &[vec![12], numbers(blocks, stated_len), vec![0, 8, 13], numbers(blocks, members)].concat(),
        &[vec![9], numbers(blocks * (members - 1), len), vec![0, 0]].concat(),
        &[vec![5], number(blocks * members), vec![17], number(names.len() + 1), vec![0]].concat(),
        &[names, vec![0, 0]].concat(),
    ]
    .concat();
    let place = [blocks * members * len, header.len()].map(|it| (it as u64).to_le_bytes());
    let start = [place.as_flattened(), &crc32fast::hash(&header).to_le_bytes()].concat();
    let signature = [&b"7z\xBC\xAF\x27\x1C\0\x04"[..], &crc32fast::hash(&start).to_le_bytes()];
    [signature.concat(), start, member.repeat(blocks * members), header].concat()
}

fn stored(blocks: usize, members: usize, len: usize) -> Vec<u8> {
    archive(STORED, blocks, members, len, members * len)
}

#[test]
fn a_block_has_2_gib_and_a_dictionary_of_384_mib() {
    let trial = Trial::new();
    trial.add("a.7z", archive(STORED, 1, 1, MIB, 2049 * MIB)).refuses("info a.7z", "of 2048 MiB");
    trial.add("a.7z", archive(LZMA2_WITH_512_MIB, 1, 2, 4 * MIB, 600 * MIB));
    trial.refuses("info a.7z", "of 384 MiB");
}

#[test]
fn a_block_larger_than_the_memory_is_read_whole() {
    let trial = Trial::new().within(256);
    let text = trial.add("a.7z", stored(1, 40, 8 * MIB)).output("info a.7z");
    assert_eq!(text.matches(".gba (").count(), 40, "{text}");
}

#[test]
fn names_that_jump_from_block_to_block_get_four_passes() {
    let trial = Trial::new();
    let text = trial.add("a.7z", stored(2, 100, MIB / 8)).output("info a.7z");
    assert_eq!(text.matches(".gba (").count(), 200, "{text}");
    trial.add("a.7z", stored(8, 100, MIB / 8)).refuses("info a.7z", "limit of 4 passes");
}
