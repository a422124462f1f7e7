//! Telling what a file is from its first bytes. Its name says nothing: `.o` is two of these.

use infer::MatcherType;

use super::archive::{self, Format};
use super::{cartridge, gax_file};

/// What `infer` calls the archives that no crate here reads. Its own class for them has PDF too.
const UNREAD_ARCHIVES: [&str; 11] =
    ["rar", "cab", "cpio", "ar", "deb", "rpm", "Z", "lz", "lz4", "bz3", "msi"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Kind {
    /// It starts like a cartridge or multiboot image.
    Cartridge,
    Gsf,
    GaxFile,
    Elf,
    Archive(Format),
    /// It starts with the mark of an extended playlist. Others are known only by their names.
    Playlist,
    /// Perhaps an image without a header, or a `data.gob`.
    Unknown,
    /// It starts like text. So might an image without a header, with the bytes of a sample.
    Text,
    /// A user may well expect it to play, and this says why it does not.
    Unplayable(String),
    /// A common kind of file that lies beside game music, and why it does not play.
    Unrelated(String),
}

impl Kind {
    /// How much of a file [`Self::of`] needs: a tar file's first header.
    pub(super) const HEAD_LEN: usize = 512;

    pub(super) fn of(head: &[u8]) -> Self {
        match head {
            [] => Self::Unrelated("the file is empty".into()),
            _ if archive::starts_like_tar(head) => Self::Archive(Format::Tar),
            _ if is_text(head) && !infer::archive::is_pdf(head) => Self::of_text(head),
            _ if cartridge::starts_with_branch(head) => Self::Cartridge,
            _ if head.starts_with(gax_file::MAGIC) => Self::GaxFile,
            [b'P', b'S', b'F', 0x22, ..] => Self::Gsf,
            [b'P', b'S', b'F', version, ..] => Self::Unplayable(format!(
                "this is a PSF file for another console ({}), and not a GSF",
                console(*version)
            )),
            [0x7F, b'E', b'L', b'F', ..] => Self::Elf,
            _ if infer::archive::is_zip(head) => Self::Archive(Format::Zip),
            _ if infer::archive::is_7z(head) => Self::Archive(Format::SevenZip),
            [b'G', b'H', b'X', b'C' | b'2', ..] => Self::Unplayable(
                "this is a project of Shin'en's editor (.ghx2), and not playable data".into(),
            ),
            _ => match Self::foreign(head) {
                Some(kind) => kind,
                None if cartridge::has_fixed_byte(head) => Self::Cartridge,
                None => Self::Unknown,
            },
        }
    }

    fn of_text(head: &[u8]) -> Self {
        let text = head.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(head);
        if text.starts_with(b"#EXTM3U") {
            Self::Playlist
        } else if infer::text::is_html(text) {
            Self::Unrelated(
                "this is a web page, and no archive or game: perhaps a download that failed".into(),
            )
        } else {
            Self::Text
        }
    }

    fn foreign(head: &[u8]) -> Option<Self> {
        let found = infer::get(head)?;
        let format = found.extension().to_uppercase();
        if UNREAD_ARCHIVES.contains(&found.extension()) {
            let why = format!("this is a {format} archive; unpack it first");
            return Some(Self::Unplayable(why));
        }
        let what = match found.matcher_type() {
            MatcherType::Audio => "a sound file",
            MatcherType::Video => "a video",
            MatcherType::Image => "a picture",
            MatcherType::Archive | MatcherType::Book | MatcherType::Doc => "another program's file",
            // Their marks are so short that the count which starts a `data.gob` may match.
            _ => return None,
        };
        Some(Self::Unrelated(format!("this is {what} ({format}), and no game")))
    }
}

/// Every binary format here has a zero or a control code in its header.
fn is_text(head: &[u8]) -> bool {
    let is_control = |byte: &u8| matches!(byte, 0..=8 | 0x0E..=0x1A | 0x1C..=0x1F);
    encoding_rs::Encoding::for_bom(head).is_some() && !cartridge::starts_with_branch(head)
        || !head.iter().any(is_control) && head.iter().any(u8::is_ascii_alphanumeric)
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
