//! Compression that holds one file and no names: gzip, bzip2, xz and zstd.

use std::io::{self, BufRead, Read};

use super::{MAX_DECODER_MEMORY, too_large};
use crate::error::{Error, Result};

/// It has to be a power of two.
const MAX_ZSTD_WINDOW: u64 = 1 << MAX_DECODER_MEMORY.ilog2();

#[derive(Debug, Clone, Copy)]
pub(super) enum Compression {
    Gzip,
    Bzip2,
    Xz,
    Zstd,
}

impl Compression {
    /// What these add to a file's name.
    pub(super) const EXTENSIONS: [&str; 4] = ["gz", "bz2", "xz", "zst"];

    pub(super) fn of(head: &[u8]) -> Option<Self> {
        match head {
            // No flag of gzip's is that high, and the top byte of an ARM branch is.
            [0x1F, 0x8B, 8, ..0x20, ..] => Some(Self::Gzip),
            [b'B', b'Z', b'h', b'1'..=b'9', b'1' | 0x17, ..] => Some(Self::Bzip2),
            _ if infer::archive::is_xz(head) => Some(Self::Xz),
            _ if infer::archive::is_zst(head) => Some(Self::Zstd),
            _ => None,
        }
    }

    /// Tools that work on several threads write one stream after another, so all are read.
    pub(super) fn decoder(self, packed: impl BufRead + 'static) -> Result<Box<dyn Read>> {
        Ok(match self {
            Self::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(packed)),
            Self::Bzip2 => Box::new(bzip2::bufread::MultiBzDecoder::new(packed)),
            Self::Xz => {
                let memory_kib = (MAX_DECODER_MEMORY >> 10) as u32;
                Box::new(lzma_rust2::XzReader::new_mem_limit(packed, true, memory_kib))
            }
            Self::Zstd => {
                let mut decoder = zstd::Decoder::with_buffer(packed)?;
                decoder.window_log_max(MAX_ZSTD_WINDOW.ilog2())?;
                Box::new(decoder)
            }
        })
    }

    pub(super) fn explain(self, error: &io::Error) -> Error {
        if error.kind() == io::ErrorKind::OutOfMemory {
            return too_large("the memory needed to unpack it", MAX_DECODER_MEMORY);
        }
        // The crate hands on only the text of zstd's errors.
        if matches!(self, Self::Zstd) && error.to_string().contains("too much memory") {
            return too_large("the memory needed to unpack it", MAX_ZSTD_WINDOW);
        }
        let name = match self {
            Self::Gzip => "gzip",
            Self::Bzip2 => "bzip2",
            Self::Xz => "xz",
            Self::Zstd => "zstd",
        };
        Error::malformed(format!("the {name} file is damaged or cut short ({error})"))
    }
}
