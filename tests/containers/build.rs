//! Files made for a test, mostly from the album of the vectors.

use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::ZlibEncoder;
use gaxdeck::game::{Game, OpenOptions};
use tempfile::TempDir;
use zip::write::SimpleFileOptions;

use crate::support::vector;

pub(crate) const ROM: u32 = 0x0800_0000;
pub(crate) const SONGS: [u32; 6] =
    [0x0800_79C8, 0x0800_7E04, 0x0800_808C, 0x0800_83A4, 0x0800_8610, 0x0800_8850];
pub(crate) const FX_BANK: u32 = 0x0800_A33C;
/// The album has only zeros from here on.
pub(crate) const FREE: u32 = 0x0800_A500;

pub(crate) fn sample(name: &str) -> Vec<u8> {
    fs::read(vector("containers").join(name)).unwrap()
}

pub(crate) fn album() -> Vec<u8> {
    sample("album.gba")
}

pub(crate) fn words(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

pub(crate) fn word_at(image: &[u8], address: u32) -> u32 {
    u32::from_le_bytes(*image[(address % ROM) as usize..].first_chunk().unwrap())
}

pub(crate) fn poke(image: &mut [u8], address: u32, bytes: &[u8]) {
    image[(address % ROM) as usize..][..bytes.len()].copy_from_slice(bytes);
}

/// The album, linked to run at `base`.
pub(crate) fn album_at(base: u32) -> Vec<u8> {
    let album = album();
    let inside = ROM..ROM + album.len() as u32;
    let moved = |word| if inside.contains(&word) { word - ROM + base } else { word };
    album
        .as_chunks()
        .0
        .iter()
        .flat_map(|word| moved(u32::from_le_bytes(*word)).to_le_bytes())
        .collect()
}

pub(crate) fn zlib(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub(crate) fn psf(packed: &[u8], tags: &str) -> Vec<u8> {
    let header = words(&[0, packed.len() as u32, crc32fast::hash(packed)]);
    [b"PSF\x22", &header[..], packed, b"[TAG]", tags.as_bytes()].concat()
}

pub(crate) fn gsf(address: u32, data: &[u8], tags: &str) -> Vec<u8> {
    let header = words(&[address & 0x0A00_0000, address, data.len() as u32]);
    psf(&zlib(&[&header, data].concat()), tags)
}

pub(crate) fn zip<Name: AsRef<str>>(members: impl IntoIterator<Item = (Name, Vec<u8>)>) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        let method = if bytes.is_empty() {
            zip::CompressionMethod::Stored
        } else {
            zip::CompressionMethod::Deflated
        };
        writer
            .start_file(name.as_ref(), SimpleFileOptions::default().compression_method(method))
            .unwrap();
        writer.write_all(&bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

pub(crate) fn open(path: impl AsRef<Path>) -> gaxdeck::Result<Game> {
    Game::open(path, &OpenOptions::default())
}

/// A folder that lasts as long as a test.
pub(crate) struct Folder(TempDir);

impl Folder {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn path(&self) -> &Path {
        self.0.path()
    }

    pub(crate) fn add(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }
}
