//! Tar archives. A plain one is read where it lies. One that is compressed can be read only from
//! its start, so its members are put aside as they pass.

use std::cell::Cell;
use std::io::{self, Read, Seek, SeekFrom};
use std::rc::Rc;

use tar::{Archive, Entries, Entry, Header};

use super::{Member, Opened, SPOOL_LEN, Unpack, check_member_count, is_wanted, no_room};
use crate::error::{Error, Result};
use crate::source::allowance::Nest;
use crate::source::file::Stream;
use crate::source::{File, Kind, MAX_FILE_LEN, too_large};

const BLOCK_LEN: usize = 512;
/// The most that may come before a member's data. The crate reads a long name into memory whole.
const MAX_HEADERS_LEN: u64 = 16 << 10;
/// A recording has to be unpacked to get past it. It counts as this many times shorter, because
/// nothing of it is kept or searched.
const PASSING_DISCOUNT: u64 = 2;

/// Old tar files have no mark, but every header has a checksum.
pub(in crate::source) fn starts_like_tar(head: &[u8]) -> bool {
    let Some(block) = head.get(..BLOCK_LEN) else { return false };
    let header = Header::from_byte_slice(block);
    let mut summed = header.clone();
    summed.set_cksum();
    header.cksum().is_ok_and(|stated| summed.cksum().is_ok_and(|sum| sum == stated))
}

pub(super) fn open(file: &File, nest: &Nest) -> Result<Opened> {
    if file.is_compressed() { open_compressed(file, nest) } else { open_plain(file, nest) }
}

fn open_plain(file: &File, nest: &Nest) -> Result<Opened> {
    let ration = Rc::default();
    let mut archive = Archive::new(Rationed { inner: file.stream()?, ration: Rc::clone(&ration) });
    let mut members = Vec::new();
    each_entry(archive.entries_with_seek().map_err(damaged)?, &ration, |entry| {
        if let Some(member) = member_of(entry, entry.raw_file_position()) {
            member.charge(nest)?;
            members.push(member);
        }
        Ok(())
    })?;
    Ok(Opened { members, unpacker: Box::new(Stored(archive.into_inner().inner)) })
}

fn open_compressed(file: &File, nest: &Nest) -> Result<Opened> {
    let unread = Rc::new(Cell::new(u64::MAX));
    let stored = Rationed { inner: file.stored()?, ration: Rc::clone(&unread) };
    let ration = Rc::default();
    let unpacked = Rationed { inner: file.decoder(Box::new(stored))?, ration: Rc::clone(&ration) };
    let mut archive = Archive::new(unpacked);
    let mut spool = tempfile::spooled_tempfile(SPOOL_LEN);
    let mut members = Vec::new();
    let mut total = 0;
    each_entry(archive.entries().map_err(damaged)?, &ration, |entry| {
        let counted_len = match member_of(entry, spool.stream_position()?) {
            Some(member) => {
                member.charge(nest)?;
                // One that is too large will be asked only what it is.
                let len =
                    if member.len > MAX_FILE_LEN { Kind::HEAD_LEN as u64 } else { member.len };
                let copied = io::copy(&mut entry.by_ref().take(len), &mut spool);
                copied.map_err(|error| match error.kind() {
                    io::ErrorKind::StorageFull | io::ErrorKind::NotFound => no_room(error),
                    _ => file.explain(error),
                })?;
                members.push(member);
                entry.size()
            }
            None => {
                let len = entry.size() / PASSING_DISCOUNT + BLOCK_LEN as u64;
                nest.charge(&entry.path_bytes(), len)?;
                len
            }
        };
        io::copy(entry, &mut io::sink()).map_err(|error| file.explain(error))?;
        total += counted_len;
        nest.check_pace(&entry.path_bytes(), total, u64::MAX - unread.get())
    })?;
    // Tar has no checksum of its data. The compression's comes after the last of the padding.
    let mut rest = archive.into_inner().inner.take(MAX_FILE_LEN);
    let padding = io::copy(&mut rest, &mut io::sink()).map_err(|error| file.explain(error))?;
    nest.charge(file.name().as_os_str().as_encoded_bytes(), padding)?;
    Ok(Opened { members, unpacker: Box::new(Stored(Box::new(spool))) })
}

fn each_entry<'a, R: Read>(
    entries: Entries<'a, R>,
    ration: &Cell<u64>,
    mut work: impl FnMut(&mut Entry<'a, R>) -> Result<()>,
) -> Result<()> {
    ration.set(MAX_HEADERS_LEN);
    for (count, entry) in (1..).zip(entries) {
        if ration.get() == 0 {
            return Err(too_large("a member's header", MAX_HEADERS_LEN));
        }
        check_member_count(count)?;
        let mut entry = entry.map_err(damaged)?;
        ration.set(u64::MAX);
        work(&mut entry)?;
        ration.set(MAX_HEADERS_LEN);
    }
    Ok(())
}

fn member_of(entry: &Entry<'_, impl Read>, position: u64) -> Option<Member> {
    let name = entry.path_bytes();
    let is_wanted = entry.header().entry_type().is_file() && is_wanted(&name);
    is_wanted.then(|| Member::new(position, &name, entry.size()))
}

fn damaged(error: io::Error) -> Error {
    Error::malformed(format!("the tar file is damaged or cut short ({error})"))
}

/// A reader that fails once its ration is used up.
struct Rationed<R> {
    inner: R,
    ration: Rc<Cell<u64>>,
}

impl<R: Read> Read for Rationed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.ration.get() == 0 {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let len = self.inner.by_ref().take(self.ration.get()).read(buffer)?;
        self.ration.set(self.ration.get() - len as u64);
        Ok(len)
    }
}

impl<R: Seek> Seek for Rationed<R> {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.inner.seek(position)
    }
}

/// Members that lie in a stream as they are.
struct Stored(Box<dyn Stream>);

impl Unpack for Stored {
    fn read(&mut self, member: &Member, len: usize) -> Result<Vec<u8>> {
        let mut bytes = vec![0; member.len.min(len as u64) as usize];
        self.0.seek(SeekFrom::Start(member.position))?;
        self.0.read_exact(&mut bytes).map_err(damaged)?;
        Ok(bytes)
    }
}
