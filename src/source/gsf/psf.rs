//! One PSF file of the GBA's kind. `.gsf`, `.gsflib` and `.minigsf` all have this format.

use std::io::{self, Read};

use flate2::bufread::ZlibDecoder;

use crate::error::{Error, Result};
use crate::image::{Address, Image, Record};
use crate::source::{File, Kind, tags, too_large};

const HEADER_LEN: usize = 16;
const PROGRAM_HEADER_LEN: usize = 12;

pub(super) struct Psf<'a> {
    pub(super) packed: &'a [u8],
    /// Not yet decoded: a set's are decoded together.
    pub(super) tag_text: &'a [u8],
    crc: u32,
}

/// Data, and where it goes.
pub(super) struct Program {
    pub(super) entry: Address,
    pub(super) address: Address,
    pub(super) data: Vec<u8>,
    /// How many bytes the program says that it has. It may have fewer.
    pub(super) stated_len: usize,
    /// Its unpacked size, with anything after the data.
    pub(super) unpacked_len: u64,
}

impl<'a> Psf<'a> {
    /// Reads a file and does `work` with it. Every error names the file.
    pub(super) fn with<T>(file: &File, work: impl FnOnce(Psf<'_>) -> Result<T>) -> Result<T> {
        Psf::parse(&file.read()?).and_then(work).map_err(|error| error.in_file(file.location()))
    }

    fn parse(bytes: &'a [u8]) -> Result<Self> {
        if Kind::of(&bytes[..bytes.len().min(Kind::HEAD_LEN)]) != Kind::Gsf {
            return Err(Error::malformed("this is not a GSF file"));
        }
        let cut_short = |needed: u64| {
            let len = bytes.len();
            Error::malformed(format!("the file is cut short: it has {len} of its {needed} bytes"))
        };
        let header = bytes.first_chunk::<HEADER_LEN>().map(Record);
        let header = header.ok_or_else(|| cut_short(HEADER_LEN as u64))?;
        let start = HEADER_LEN as u64 + u64::from(header.u32(4));
        let end = start + u64::from(header.u32(8));
        if end > bytes.len() as u64 {
            return Err(cut_short(end));
        }
        let text = bytes[end as usize..].strip_prefix(b"[TAG]").unwrap_or_default();
        let packed = &bytes[start as usize..end as usize];
        Ok(Self { packed, tag_text: text, crc: header.u32(12) })
    }

    pub(super) fn raw_tag(&self, name: &str) -> Option<&'a [u8]> {
        tags::raw_value(self.tag_text, name)
    }

    /// The first `len` bytes of the program's data, or as many as can be had. Nothing is checked.
    pub(super) fn start(&self, len: usize) -> Vec<u8> {
        let mut bytes = Vec::new();
        // Loading reports the damage.
        let _ = unpack(&mut ZlibDecoder::new(self.packed), PROGRAM_HEADER_LEN + len, &mut bytes);
        bytes.split_off(PROGRAM_HEADER_LEN.min(bytes.len()))
    }

    /// The program, unless the file has only tags.
    pub(super) fn program(&self) -> Result<Option<Program>> {
        if self.packed.is_empty() {
            return Ok(None);
        }
        let stated = self.crc;
        let found = crc32fast::hash(self.packed);
        if stated != found {
            return Err(Error::malformed(format!(
                "the file is damaged: its CRC is {found:08x}, but its header says {stated:08x}"
            )));
        }
        let over_limit = || too_large("the unpacked program", Image::MAX_LEN as u64);
        let mut stream = ZlibDecoder::new(self.packed);
        let mut header = Vec::new();
        unpack(&mut stream, PROGRAM_HEADER_LEN, &mut header)?;
        let header = header.first_chunk::<PROGRAM_HEADER_LEN>().map(Record);
        let header =
            header.ok_or_else(|| Error::malformed("the program is cut short in its header"))?;
        let stated_len = header.u32(8) as usize;
        let room = Image::MAX_LEN.checked_sub(stated_len).ok_or_else(over_limit)?;
        let mut data = Vec::with_capacity(stated_len);
        unpack(&mut stream, stated_len, &mut data)?;
        unpack(&mut stream, room + 1, &mut io::sink())?;
        let unpacked_len = stream.total_out();
        if unpacked_len > (PROGRAM_HEADER_LEN + Image::MAX_LEN) as u64 {
            return Err(over_limit());
        }
        let entry = header.address(0);
        let address = header.address(4);
        Ok(Some(Program { entry, address, data, stated_len, unpacked_len }))
    }
}

/// Unpacks `len` bytes, or as many as there are.
fn unpack(stream: &mut impl Read, len: usize, out: &mut impl io::Write) -> Result<()> {
    match io::copy(&mut stream.take(len as u64), out) {
        Err(error) if error.kind() != io::ErrorKind::UnexpectedEof => {
            Err(Error::malformed(format!("the program cannot be unpacked: {error}")))
        }
        _ => Ok(()),
    }
}
