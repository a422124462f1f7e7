//! Zip archives, whose members are unpacked one at a time as they are needed.

use std::io::{Read, SeekFrom};

use memchr::memmem;
use zip::ZipArchive;
use zip::result::ZipError;

use super::{Member, Opened, Unpack, check_member_count, is_wanted, locked};
use crate::error::{Error, Result};
use crate::source::allowance::Nest;
use crate::source::file::Stream;

pub(super) fn open(mut stream: Box<dyn Stream>, nest: &Nest) -> Result<Opened> {
    check_member_count(stated_count(&mut stream)?)?;
    let zip = ZipArchive::new(stream).map_err(explain)?;
    check_member_count(zip.len() as u64)?;
    let mut members = Vec::new();
    let mut locked_count = 0;
    for index in 0..zip.len() {
        let entry = zip.by_index_data(index).map_err(explain)?;
        if !entry.is_file() || !is_wanted(entry.name_raw()) {
            continue;
        }
        let mut member = Member::new(index as u64, entry.name_raw(), entry.size());
        // Many tools write UTF-8 without saying so. Anything else may be in the format's code page.
        if str::from_utf8(&member.name).is_err() {
            member.alias = entry.name().ok().map(|name| name.as_bytes().to_vec());
        }
        member.charge(nest)?;
        members.push(member);
        locked_count += usize::from(entry.encrypted());
    }
    if locked_count > 0 && locked_count == members.len() {
        return Err(locked());
    }
    if members.iter().filter_map(|member| member.alias.as_deref()).all(reads_as_western_words) {
        for member in &mut members {
            if let Some(alias) = &mut member.alias {
                std::mem::swap(alias, &mut member.name);
            }
        }
    }
    Ok(Opened { members, unpacker: Box::new(zip) })
}

/// The format prescribes the code page of DOS, 437, and that is what a western Windows writes.
/// Elsewhere it writes its own. Read as 437, only the former gives words like `Pokémon`.
fn reads_as_western_words(name: &[u8]) -> bool {
    let name = String::from_utf8_lossy(name);
    // The byte of `Æ` is more often Windows's apostrophe.
    let is_accented = |c: char| matches!(c, 'À'..='ÿ') && !matches!(c, 'Æ' | '÷');
    name.split(|c: char| c.is_ascii() && !c.is_ascii_alphabetic()).all(|word| {
        let others: Vec<_> = word.chars().filter(|c| !c.is_ascii()).collect();
        let plain_count = word.chars().filter(char::is_ascii_lowercase).count();
        plain_count >= 2 * others.len() && others.into_iter().all(is_accented)
    })
}

/// The number of members that the end of the file announces, so that too many are never listed.
fn stated_count(stream: &mut dyn Stream) -> Result<u64> {
    /// ZIP64's end record and its locator, and the plain end record with the longest comment.
    const MAX_END_LEN: u64 = 56 + 20 + 22 + 0xFFFF;
    /// In the plain record, this sends the reader to ZIP64's.
    const SEE_ZIP64: u16 = 0xFFFF;

    let len = stream.seek(SeekFrom::End(0))?;
    stream.seek(SeekFrom::Start(len.saturating_sub(MAX_END_LEN)))?;
    let mut end = Vec::new();
    stream.take(MAX_END_LEN).read_to_end(&mut end)?;
    let field = |mark: &[u8], offset: usize| end.get(memmem::rfind(&end, mark)? + offset..);
    let count = field(b"PK\x05\x06", 10).and_then(<[u8]>::first_chunk);
    let count = count.map_or(0, |count| u16::from_le_bytes(*count));
    match field(b"PK\x06\x06", 32).and_then(<[u8]>::first_chunk) {
        Some(long_count) if count == SEE_ZIP64 => Ok(u64::from_le_bytes(*long_count)),
        _ => Ok(count.into()),
    }
}

impl Unpack for ZipArchive<Box<dyn Stream>> {
    fn read(&mut self, member: &Member, len: usize) -> Result<Vec<u8>> {
        let stream = self.by_index(member.position as usize).map_err(explain)?;
        // Asking for one byte more than there should be gets the CRC checked.
        let wanted = (len as u64).min(member.len.saturating_add(1));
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
        ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => locked(),
        ZipError::UnsupportedArchive(_) | ZipError::CompressionMethodNotSupported(_) => {
            Error::unsupported(format!(
                "this kind of zip file is not read; unpack it first ({error})"
            ))
        }
        _ => Error::malformed(format!(
            "the zip file is damaged, cut short, or one part of several ({error})"
        )),
    }
}
