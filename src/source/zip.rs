//! Zip archives, whose members are unpacked one at a time as they are needed.

use std::io::{Read, SeekFrom};

use memchr::memmem;
use zip::ZipArchive;
use zip::result::ZipError;

use super::archive::{Member, Unpack, check_member_count};
use super::file::Stream;
use crate::error::{Error, Result};
use crate::text;

pub(super) fn open(mut stream: Box<dyn Stream>) -> Result<(Vec<Member>, Box<dyn Unpack>)> {
    check_member_count(stated_count(&mut stream)?)?;
    let zip = ZipArchive::new(stream).map_err(explain)?;
    check_member_count(zip.len() as u64)?;
    let mut members = Vec::new();
    for index in 0..zip.len() {
        let entry = zip.by_index_data(index).map_err(explain)?;
        if entry.is_file() {
            let alias = text::decode(entry.name_raw()).into_owned();
            // Many tools write UTF-8 without saying so. Anything else is in the format's code page.
            let is_utf8 = str::from_utf8(entry.name_raw()).is_ok();
            let name = entry.name().ok().filter(|_| !is_utf8).map_or(alias.clone(), String::from);
            members.push(Member { index, name, alias: Some(alias), len: entry.size() });
        }
    }
    Ok((members, Box::new(zip)))
}

/// The number of members that the end of the file announces, so that too many are never listed.
fn stated_count(stream: &mut dyn Stream) -> Result<u64> {
    /// The end record, with the longest comment.
    const MAX_END_LEN: u64 = 22 + 0xFFFF;
    let len = stream.seek(SeekFrom::End(0))?;
    stream.seek(SeekFrom::Start(len.saturating_sub(MAX_END_LEN)))?;
    let mut end = Vec::new();
    stream.take(MAX_END_LEN).read_to_end(&mut end)?;
    let count = memmem::rfind(&end, b"PK\x05\x06").and_then(|at| end.get(at + 10..)?.first_chunk());
    Ok(count.map_or(0, |count| u16::from_le_bytes(*count).into()))
}

impl Unpack for ZipArchive<Box<dyn Stream>> {
    fn read(&mut self, member: &Member, len: usize) -> Result<Vec<u8>> {
        let stream = self.by_index(member.index).map_err(explain)?;
        // Asking for one byte more than there should be gets the CRC checked.
        let wanted = (len as u64).min(member.len + 1);
        let mut bytes = Vec::with_capacity(wanted as usize);
        stream.take(wanted).read_to_end(&mut bytes).map_err(|error| explain(error.into()))?;
        if bytes.len() as u64 > member.len {
            return Err(Error::limit(
                "it unpacks past the size that the zip file states, which is its limit",
            ));
        }
        Ok(bytes)
    }
}

fn explain(error: ZipError) -> Error {
    match error {
        ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => {
            Error::unsupported("it is locked with a password; unpack it first")
        }
        ZipError::UnsupportedArchive(_) | ZipError::CompressionMethodNotSupported(_) => {
            Error::unsupported(format!(
                "only stored and deflated zip files are read; unpack it first ({error})"
            ))
        }
        _ => Error::malformed(format!("the zip file is damaged or cut short ({error})")),
    }
}
