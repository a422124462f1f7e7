//! 7z archives. Members are usually packed as one solid block, so that reaching one means unpacking
//! all those before it. What a pass over a block yields is therefore kept.

use std::collections::{HashMap, HashSet, VecDeque};
use std::io::{Cursor, Read, Seek, SeekFrom, Write};

use sevenz_rust2::{Archive, BlockDecoder, EncoderMethod, Password};

use super::{Member, Opened, Unpack, check_member_count, is_wanted, locked, no_room};
use crate::error::{Error, Result};
use crate::source::allowance::Nest;
use crate::source::file::Stream;
use crate::source::{Kind, MAX_DECODER_MEMORY, MAX_FILE_LEN, too_large};

const DECODER_KIB: usize = (MAX_DECODER_MEMORY >> 10) as usize;
/// The most of one block that may be unpacked, with the recordings that are in the way.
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
    /// One for each block.
    extents: Vec<Extent>,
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

/// The part of a block that has to be unpacked: up to the last member that is wanted.
#[derive(Clone, Copy, Default)]
struct Extent {
    last: usize,
    len: u64,
}

/// The whole members that were kept from a pass over one block.
struct Pass {
    store: Box<dyn Store>,
    /// By index, where each starts in the store.
    starts: HashMap<usize, u64>,
}

trait Store: Stream + Write {}

impl<T: Stream + Write> Store for T {}

pub(super) fn open(mut stream: Box<dyn Stream>, nest: &Nest) -> Result<Opened> {
    let archive = Archive::read_with_memory_limit(&mut stream, &Password::empty(), DECODER_KIB)
        .map_err(explain)?;
    check_member_count(archive.files.len() as u64)?;
    let mut coders = archive.blocks.iter().flat_map(|block| &block.coders);
    if coders.any(|coder| coder.encoder_method_id() == EncoderMethod::ID_AES256_SHA256) {
        return Err(locked());
    }
    let mut members = Vec::new();
    let mut extents = vec![Extent::default(); archive.blocks.len()];
    let mut lens = vec![0_u64; archive.blocks.len()];
    let blocks = &archive.stream_map.file_block_index;
    for (index, (entry, block)) in archive.files.iter().zip(blocks).enumerate() {
        let Some(block) = *block else { continue };
        lens[block] = lens[block].saturating_add(entry.size);
        if entry.has_stream && is_wanted(entry.name.as_bytes()) {
            extents[block] = Extent { last: index, len: lens[block] };
            members.push(Member::new(index as u64, entry.name.as_bytes(), entry.size));
        }
    }
    if extents.iter().any(|extent| extent.len > MAX_SOLID_LEN) {
        return Err(too_large("the unpacked size of a solid block", MAX_SOLID_LEN));
    }
    members.iter().try_for_each(|member| member.charge(nest))?;
    let total: u64 = extents.iter().map(|extent| extent.len).sum();
    let unpacker = SevenZip {
        stream,
        archive,
        extents,
        heads: HashMap::new(),
        passes: VecDeque::new(),
        passed_blocks: HashSet::new(),
        failures: HashMap::new(),
        allowance: MAX_SOLID_LEN + MAX_PASSES * total,
    };
    Ok(Opened { members, unpacker: Box::new(unpacker) })
}

impl Unpack for SevenZip {
    fn read(&mut self, member: &Member, len: usize) -> Result<Vec<u8>> {
        let index = member.position as usize;
        if let Some(bytes) = self.known(member, len)? {
            return Ok(bytes);
        }
        let missing = || Error::malformed("the 7z file is damaged: a member has no data");
        let block = self.archive.stream_map.file_block_index.get(index);
        let block = block.copied().flatten().ok_or_else(missing)?;
        if self.failures.get(&block).is_none_or(|(first_lost, _)| index < *first_lost) {
            self.pass_over(block, index)?;
        }
        self.known(member, len)?.ok_or_else(|| {
            self.failures.get(&block).map_or_else(missing, |(_, error)| error.clone())
        })
    }
}

impl SevenZip {
    fn known(&mut self, member: &Member, len: usize) -> Result<Option<Vec<u8>>> {
        let index = member.position as usize;
        if len <= Kind::HEAD_LEN {
            let head = self.heads.get(&index);
            return Ok(head.map(|head| head[..len.min(head.len())].to_vec()));
        }
        let mut passes = self.passes.iter_mut();
        let found = passes.find_map(|it| Some((*it.starts.get(&index)?, &mut it.store)));
        let Some((start, store)) = found else { return Ok(None) };
        let mut bytes = vec![0; member.len.min(len as u64) as usize];
        store.seek(SeekFrom::Start(start))?;
        store.read_exact(&mut bytes)?;
        Ok(Some(bytes))
    }

    /// The first pass keeps what fits in memory from member `wanted` on, which is often all that is
    /// needed. A later one keeps the whole block, in a file without a name if it is large.
    fn pass_over(&mut self, block: usize, wanted: usize) -> Result<()> {
        let len = self.extents[block].len;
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
        let last = self.extents[block].last;
        let mut index = archive.stream_map.block_first_file_index[block];
        let mut starts = HashMap::new();
        let mut used = 0;
        let mut store_failure = None;
        let password = Password::empty();
        let decoder =
            BlockDecoder::new_with_memory_limit(1, DECODER_KIB, block, archive, &password, stream);
        let outcome = decoder.for_each_entries(&mut |entry, data| {
            let keeps = index >= first
                && is_wanted(entry.name.as_bytes())
                && entry.size <= MAX_FILE_LEN.min(room - used);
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
            Ok(index <= last)
        });
        if let Some(error) = store_failure.or(outcome.err().map(explain)) {
            failures.insert(block, (index, error));
        }
        Pass { store, starts }
    }
}

fn explain(error: sevenz_rust2::Error) -> Error {
    use sevenz_rust2::Error::{Io, MaxMemLimited, PasswordRequired, UnsupportedCompressionMethod};
    match error {
        MaxMemLimited { .. } => too_large("the memory needed to unpack it", MAX_DECODER_MEMORY),
        PasswordRequired => locked(),
        UnsupportedCompressionMethod(method) if method.contains("AES") => locked(),
        UnsupportedCompressionMethod(method) => Error::unsupported(format!(
            "7z files packed with {method} are not read; unpack it first"
        )),
        Io(error, _) => Error::malformed(format!("the 7z file is damaged or cut short ({error})")),
        _ => Error::malformed(format!("the 7z file is damaged or cut short ({error})")),
    }
}
