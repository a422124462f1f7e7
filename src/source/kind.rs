//! Telling what a file is from its first bytes. Its name says nothing: `.o` is two of these.

use super::{cartridge, gax_file};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Kind {
    /// It starts like a cartridge or multiboot image.
    Cartridge,
    Gsf,
    GaxFile,
    Elf,
    Zip,
    SevenZip,
    /// Perhaps an image without a header, or a `data.gob`.
    Unknown,
    Empty,
    /// A user may well expect it to play, and this says why it does not.
    Unplayable(String),
    /// A common kind of file that lies beside game music. Folders are listed without these.
    Unrelated(&'static str),
}

impl Kind {
    /// How much of a file [`Self::of`] needs.
    pub(super) const HEAD_LEN: usize = cartridge::HEADER_LEN;

    pub(super) fn of(head: &[u8]) -> Self {
        let unpack = |what| Self::Unplayable(format!("this is {what}; unpack it first"));
        match head {
            [] => Self::Empty,
            _ if cartridge::starts_with_branch(head) => Self::Cartridge,
            _ if head.starts_with(gax_file::MAGIC) => Self::GaxFile,
            [b'P', b'S', b'F', 0x22, ..] => Self::Gsf,
            [b'P', b'S', b'F', version, ..] => Self::Unplayable(format!(
                "this is a PSF file for another console ({}), and not a GSF",
                console(*version)
            )),
            [0x7F, b'E', b'L', b'F', ..] => Self::Elf,
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Self::Zip,
            [b'7', b'z', 0xBC, 0xAF, 0x27, 0x1C, ..] => Self::SevenZip,
            [b'G', b'H', b'X', b'C' | b'2', ..] => Self::Unplayable(
                "this is a project of Shin'en's editor (.ghx2), and not playable data".into(),
            ),
            [b'R', b'a', b'r', b'!', 0x1A, 7, ..] => unpack("a RAR archive"),
            [0x1F, 0x8B, 8, ..] => unpack("a gzip file"),
            [0xFD, b'7', b'z', b'X', b'Z', 0, ..] => unpack("an xz file"),
            [b'R', b'I', b'F', b'F', ..] => Self::Unrelated("a WAV or other RIFF file"),
            [b'f', b'L', b'a', b'C', ..] => Self::Unrelated("a FLAC file"),
            [b'O', b'g', b'g', b'S', ..] => Self::Unrelated("an Ogg file"),
            [b'I', b'D', b'3', ..] => Self::Unrelated("an MP3 file"),
            [b'M', b'T', b'h', b'd', ..] => Self::Unrelated("a MIDI file"),
            [0x89, b'P', b'N', b'G', ..] | [0xFF, 0xD8, 0xFF, ..] => Self::Unrelated("a picture"),
            _ if cartridge::has_fixed_byte(head) => Self::Cartridge,
            _ => Self::Unknown,
        }
    }

    pub(crate) fn is_archive(&self) -> bool {
        matches!(self, Self::Zip | Self::SevenZip)
    }
}

fn console(psf_version: u8) -> String {
    let name = match psf_version {
        0x01 => "PlayStation",
        0x02 => "PlayStation 2",
        0x11 => "Saturn",
        0x12 => "Dreamcast",
        0x21 => "Nintendo 64",
        0x23 => "Super NES",
        0x24 | 0x25 => "Nintendo DS",
        0x41 => "Capcom QSound",
        _ => return format!("version {psf_version:#04x}"),
    };
    name.into()
}
