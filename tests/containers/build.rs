//! Files made for a test, mostly from the album of the vectors.

use std::fs;
use std::io::{Cursor, Read, Write};
use std::path::{Path, PathBuf};

use bzip2::read::BzEncoder;
use flate2::Compression;
use flate2::read::GzEncoder;
use flate2::write::ZlibEncoder;
use gaxdeck::game::{Game, OpenOptions};
use lzma_rust2::{XzOptions, XzWriter};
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

/// A zip file whose names are these very bytes, and not marked as UTF-8.
pub(crate) fn zip_with_raw_names(members: &[(&[u8], Vec<u8>)]) -> Vec<u8> {
    let stand_in = |index: usize, name: &[u8]| format!("{index:~>0$}", name.len());
    let members = members.iter().enumerate();
    let mut archive =
        zip(members.clone().map(|(index, (name, bytes))| (stand_in(index, name), bytes.clone())));
    for (index, (name, _)) in members {
        let places: Vec<_> = memchr::memmem::find_iter(&archive, &stand_in(index, name)).collect();
        for place in places {
            archive[place..][..name.len()].copy_from_slice(name);
        }
    }
    archive
}

pub(crate) fn tar<Name: AsRef<Path>>(
    members: impl IntoIterator<Item = (Name, Vec<u8>)>,
) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (name, bytes) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        builder.append_data(&mut header, name, &bytes[..]).unwrap();
    }
    builder.into_inner().unwrap()
}

pub(crate) const COMPRESSIONS: [&str; 4] = ["gz", "bz2", "xz", "zst"];

/// One stream of one of the [`COMPRESSIONS`]. Several, end to end, are a file of that kind too.
pub(crate) fn compressed(extension: &str, bytes: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    match extension {
        "gz" => GzEncoder::new(bytes, Compression::best()).read_to_end(&mut packed).map(drop),
        "bz2" => {
            BzEncoder::new(bytes, bzip2::Compression::fast()).read_to_end(&mut packed).map(drop)
        }
        "xz" => {
            let mut writer = XzWriter::new(&mut packed, XzOptions::with_preset(0)).unwrap();
            writer.write_all(bytes).and_then(|()| writer.finish()).map(drop)
        }
        _ => zstd::stream::copy_encode(bytes, &mut packed, 1),
    }
    .unwrap();
    packed
}

/// The album as a library.
pub(crate) fn library() -> Vec<u8> {
    gsf(ROM, &album(), "")
}

/// gaxtapper's 16 bytes for one of the [`SONGS`].
pub(crate) fn stub(song: usize) -> Vec<u8> {
    words(&[SONGS[song], FX_BANK, 0xFFFF, u32::MAX])
}

/// A minigsf for one of the [`SONGS`], whose library is `set.gsflib` unless `tags` name another.
pub(crate) fn minigsf(song: usize, tags: impl AsRef<[u8]>) -> Vec<u8> {
    [&gsf(FREE, &stub(song), "")[..], tags.as_ref(), b"\n_lib=set.gsflib"].concat()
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

    /// With `set.gsflib`, and a minigsf for each name, song and tags.
    pub(crate) fn with_set(files: &[(&str, usize, &str)]) -> Self {
        let folder = Self::new();
        folder.add("set.gsflib", library());
        for (name, song, tags) in files {
            folder.add(format!("{name}.minigsf"), minigsf(*song, tags));
        }
        folder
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
