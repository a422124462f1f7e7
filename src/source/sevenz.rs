//! 7z archives. Members are usually packed as one solid block, so that reaching one means unpacking
//! all those before it. What a pass over a block yields is therefore kept.

use std::collections::{HashMap, HashSet, VecDeque};
use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};

use sevenz_rust2::{Archive, BlockDecoder, Password};

use super::archive::{Member, Unpack, check_member_count};
use super::file::Stream;
use super::{Kind, MAX_FILE_LEN, too_large};
use crate::error::{Error, Result};

/// For the directory, and for the decoder's window.
const MAX_DECODER_MEMORY: usize = 384 << 20;
/// The most that one block may unpack to.
const MAX_SOLID_LEN: u64 = 2 << 30;
/// How much of a block is kept in memory: enough for any one member.
const MEMORY_LEN: u64 = MAX_FILE_LEN;
/// Members are opened a few at a time, so those at the end of a block come late.
const KEPT_PASSES: usize = 2;
/// How often everything may be unpacked, beyond one largest block. Listing and opening take three
/// passes at most, unless the order of the names jumps from block to block.
const MAX_PASSES: u64 = 4;

struct SevenZip {
    stream: Box<dyn Stream>,
    archive: Archive,
    /// The start of each member that any pass has seen, by index.
    heads: HashMap<usize, Vec<u8>>,
    /// The latest first.
    passes: VecDeque<Pass>,
    passed_blocks: HashSet<usize>,
    /// By block, the error that ended a pass and the first member that it cost.
    failures: HashMap<usize, (usize, Error)>,
    /// How many more bytes may be unpacked.
    allowance: u64,
}

/// The whole members that were kept from a pass over one block.
struct Pass {
    store: Box<dyn Store>,
    /// By index, where each starts in the store.
    starts: HashMap<usize, u64>,
}

trait Store: Stream + Write {}

impl<T: Stream + Write> Store for T {}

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
    let total: u64 = archive.blocks.iter().map(|block| block.get_unpack_size()).sum();
    let unpacker = SevenZip {
        stream,
        archive,
        heads: HashMap::new(),
        passes: VecDeque::new(),
        passed_blocks: HashSet::new(),
        failures: HashMap::new(),
        allowance: MAX_SOLID_LEN + MAX_PASSES * total,
    };
    Ok((members, Box::new(unpacker)))
}

impl Unpack for SevenZip {
    fn read(&mut self, member: &Member, len: usize) -> Result<Vec<u8>> {
        if let Some(bytes) = self.known(member, len)? {
            return Ok(bytes);
        }
        let missing = || Error::malformed("the 7z file is damaged: a member has no data");
        let block = self.archive.stream_map.file_block_index.get(member.index);
        let block = block.copied().flatten().ok_or_else(missing)?;
        if self.failures.get(&block).is_none_or(|(first_lost, _)| member.index < *first_lost) {
            self.pass_over(block, member.index)?;
        }
        self.known(member, len)?.ok_or_else(|| {
            self.failures.get(&block).map_or_else(missing, |(_, error)| error.clone())
        })
    }
}

impl SevenZip {
    fn known(&mut self, member: &Member, len: usize) -> Result<Option<Vec<u8>>> {
        if len <= Kind::HEAD_LEN {
            let head = self.heads.get(&member.index);
            return Ok(head.map(|head| head[..len.min(head.len())].to_vec()));
        }
        let mut passes = self.passes.iter_mut();
        let found = passes.find_map(|it| Some((*it.starts.get(&member.index)?, &mut it.store)));
        let Some((start, store)) = found else { return Ok(None) };
        let mut bytes = vec![0; member.len.min(len as u64) as usize];
        store.seek(SeekFrom::Start(start))?;
        store.read_exact(&mut bytes)?;
        Ok(Some(bytes))
    }

    /// The first pass keeps what fits in memory from member `wanted` on, which is often all that is
    /// needed. A later one keeps the whole block, in a file without a name if it is large.
    fn pass_over(&mut self, block: usize, wanted: usize) -> Result<()> {
        let len = self.archive.blocks[block].get_unpack_size();
        self.allowance = self.allowance.checked_sub(len).ok_or_else(|| {
            Error::limit(format!(
                "reading its members by name is over the limit of {MAX_PASSES} passes; unpack it first"
            ))
        })?;
        self.passes.truncate(KEPT_PASSES - 1);
        let is_first = self.passed_blocks.insert(block);
        let (first, room) =
            if is_first && len > MEMORY_LEN { (wanted, MEMORY_LEN) } else { (0, len) };
        let store: Box<dyn Store> = if room <= MEMORY_LEN {
            Box::new(Cursor::new(Vec::with_capacity(room as usize)))
        } else {
            Box::new(tempfile::tempfile().map_err(no_room)?)
        };
        let pass = self.unpack(block, first, room, store);
        self.passes.push_front(pass);
        Ok(())
    }

    /// Notes the start of every member, and keeps those from `first` on that fit in `room`.
    fn unpack(&mut self, block: usize, first: usize, room: u64, mut store: Box<dyn Store>) -> Pass {
        let Self { stream, archive, heads, failures, .. } = self;
        let mut index = archive.stream_map.block_first_file_index[block];
        let (mut starts, mut used, mut store_failure) = (HashMap::new(), 0, None);
        let (password, memory_kib) = (Password::empty(), MAX_DECODER_MEMORY >> 10);
        let decoder =
            BlockDecoder::new_with_memory_limit(1, memory_kib, block, archive, &password, stream);
        let outcome = decoder.for_each_entries(&mut |entry, data| {
            let keeps = index >= first && entry.size <= MAX_FILE_LEN.min(room - used);
            // Asking for one byte more than there should be gets the CRC checked.
            let len = if keeps { entry.size + 1 } else { Kind::HEAD_LEN as u64 };
            let mut bytes = Vec::with_capacity(len as usize);
            data.take(len).read_to_end(&mut bytes)?;
            if keeps {
                if let Err(error) = store.write_all(&bytes) {
                    store_failure = Some(no_room(error));
                    return Ok(false);
                }
                starts.insert(index, used);
                used += bytes.len() as u64;
            }
            heads.insert(index, bytes[..bytes.len().min(Kind::HEAD_LEN)].to_vec());
            index += 1;
            Ok(true)
        });
        let failure = store_failure.or(outcome.err().map(explain));
        failures.extend(failure.map(|error| (block, (index, error))));
        Pass { store, starts }
    }
}

fn no_room(error: io::Error) -> Error {
    Error::from(error).during("cannot unpack it in the folder for temporary files")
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
