//! 7z archives. Members are usually packed as one stream, so that reaching one means unpacking all
//! those before it. What is unpacked is therefore kept, up to a limit.

use std::collections::HashMap;
use std::io::Read;

use sevenz_rust2::{Archive, BlockDecoder, Password};

use super::archive::{Member, Unpack, check_member_count};
use super::file::Stream;
use super::{Kind, MAX_FILE_LEN, too_large};
use crate::error::{Error, Result};

/// For the directory, and for the decoder's window.
const MAX_DECODER_MEMORY: usize = 384 << 20;
/// The most that one stream may unpack to. Reading all its members takes several passes.
const MAX_SOLID_LEN: u64 = 2 << 30;
/// How much is kept from one pass.
const KEPT_LEN: u64 = 2 * MAX_FILE_LEN;

struct SevenZip {
    stream: Box<dyn Stream>,
    archive: Archive,
    /// The start of each member that any pass has seen, by index.
    heads: HashMap<usize, Vec<u8>>,
    /// Whole members from the last pass.
    kept: HashMap<usize, Vec<u8>>,
    /// By block, the error that ended a pass and the first member that it cost.
    failures: HashMap<usize, (usize, Error)>,
}

pub(super) fn open(mut stream: Box<dyn Stream>) -> Result<(Vec<Member>, Box<dyn Unpack>)> {
    let archive =
        Archive::read_with_memory_limit(&mut stream, &Password::empty(), MAX_DECODER_MEMORY >> 10)
            .map_err(explain)?;
    check_member_count(archive.files.len() as u64)?;
    if archive.blocks.iter().any(|block| block.get_unpack_size() > MAX_SOLID_LEN) {
        return Err(too_large("the unpacked size of a solid block", MAX_SOLID_LEN));
    }
    let members = (archive.files.iter().enumerate())
        .filter(|(_, entry)| entry.has_stream)
        .map(|(index, entry)| Member {
            index,
            name: entry.name.clone(),
            alias: None,
            len: entry.size,
        })
        .collect();
    let (heads, kept, failures) = Default::default();
    Ok((members, Box::new(SevenZip { stream, archive, heads, kept, failures })))
}

impl Unpack for SevenZip {
    fn read(&mut self, member: &Member, len: usize) -> Result<Vec<u8>> {
        if let Some(bytes) = self.known(member.index, len) {
            return Ok(bytes);
        }
        let missing = || Error::malformed("the 7z file is damaged: a member has no data");
        let block = self.archive.stream_map.file_block_index.get(member.index);
        let block = block.copied().flatten().ok_or_else(missing)?;
        if self.failures.get(&block).is_none_or(|(first_lost, _)| member.index < *first_lost) {
            self.unpack(block, member.index, len <= Kind::HEAD_LEN);
        }
        let failure = || self.failures.get(&block).map_or_else(missing, |(_, error)| error.clone());
        self.known(member.index, len).ok_or_else(failure)
    }
}

impl SevenZip {
    fn known(&self, index: usize, len: usize) -> Option<Vec<u8>> {
        let bytes = if len <= Kind::HEAD_LEN { &self.heads } else { &self.kept }.get(&index)?;
        Some(bytes[..len.min(bytes.len())].to_vec())
    }

    /// Passes over a block, and keeps the members from `first` on for as long as they fit.
    fn unpack(&mut self, block: usize, first: usize, wants_all_heads: bool) {
        let Self { stream, archive, heads, kept, failures } = self;
        kept.clear();
        let mut index = archive.stream_map.block_first_file_index[block];
        let mut room = Some(KEPT_LEN);
        let password = Password::empty();
        let decoder = BlockDecoder::new_with_memory_limit(
            1,
            MAX_DECODER_MEMORY >> 10,
            block,
            archive,
            &password,
            stream,
        );
        let outcome = decoder.for_each_entries(&mut |entry, data| {
            let is_wanted = index >= first && entry.size <= MAX_FILE_LEN;
            if is_wanted {
                room = room.and_then(|room| room.checked_sub(entry.size));
            }
            let keeps = is_wanted && room.is_some();
            let len = if keeps { entry.size + 1 } else { Kind::HEAD_LEN as u64 };
            let mut bytes = Vec::with_capacity(len as usize);
            data.take(len).read_to_end(&mut bytes)?;
            heads.insert(index, bytes[..bytes.len().min(Kind::HEAD_LEN)].to_vec());
            if keeps {
                kept.insert(index, bytes);
            }
            index += 1;
            Ok(room.is_some() || wants_all_heads)
        });
        if let Err(error) = outcome {
            failures.insert(block, (index, explain(error)));
        }
    }
}

fn explain(error: sevenz_rust2::Error) -> Error {
    use sevenz_rust2::Error::{Io, MaxMemLimited, PasswordRequired, UnsupportedCompressionMethod};
    let locked = || Error::unsupported("it is locked with a password; unpack it first");
    match error {
        MaxMemLimited { .. } => {
            too_large("the memory needed to unpack it", MAX_DECODER_MEMORY as u64)
        }
        PasswordRequired => locked(),
        UnsupportedCompressionMethod(method) if method.contains("AES") => locked(),
        UnsupportedCompressionMethod(method) => Error::unsupported(format!(
            "7z files packed with {method} are not read; unpack it first"
        )),
        Io(error, _) => Error::malformed(format!("the 7z file is damaged or cut short ({error})")),
        _ => Error::malformed(format!("the 7z file is damaged or cut short ({error})")),
    }
}
