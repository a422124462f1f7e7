//! How much an archive may unpack to, together with all the archives inside it.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::File;
use crate::error::{Error, Result};
use crate::text;

/// An archive may unpack to this much however small it is.
const FREE_LEN: u64 = 256 << 20;
/// Beyond that, to this many times its own size. Padded images reach about 10.
const MAX_RATIO: u64 = 200;
/// A pack of packs of sets is three deep. An archive that holds itself must end.
const MAX_DEPTH: usize = 4;

/// An archive's place among those that hold it.
#[derive(Debug, Clone)]
pub(super) struct Nest {
    depth: usize,
    allowance: Arc<Allowance>,
}

#[derive(Debug)]
struct Allowance {
    outermost: Box<Path>,
    len: u64,
    used: AtomicU64,
}

fn allowed_for(stored_len: u64) -> u64 {
    FREE_LEN.max(stored_len.saturating_mul(MAX_RATIO))
}

impl Nest {
    pub(super) fn of(archive: &File) -> Result<Self> {
        let Some(outer) = archive.nest() else {
            let allowance = Allowance {
                outermost: archive.location().into(),
                len: allowed_for(archive.stored_len()?),
                used: AtomicU64::new(0),
            };
            return Ok(Self { depth: 1, allowance: Arc::new(allowance) });
        };
        if outer.depth == MAX_DEPTH {
            // Nothing real is this deep, so the rest of it is not worth the time.
            outer.spend();
            let message = format!("archives are nested past the depth limit of {MAX_DEPTH}");
            return Err(Error::limit(message));
        }
        Ok(Self { depth: outer.depth + 1, allowance: Arc::clone(&outer.allowance) })
    }

    pub(super) fn outermost(&self) -> &Path {
        &self.allowance.outermost
    }

    /// Counts the `len` unpacked bytes of a member, and fails once there are too many.
    pub(super) fn charge(&self, member: &[u8], len: u64) -> Result<()> {
        let add = |used: u64| used.saturating_add(len);
        let used = add(self.allowance.used.update(Ordering::Relaxed, Ordering::Relaxed, add));
        if used <= self.allowance.len {
            return Ok(());
        }
        Err(self.over_limit(member, used))
    }

    /// Fails if a stream is unpacking too fast for the `stored_len` bytes that were read of it. A
    /// large bomb is then refused as soon as a small one.
    pub(super) fn check_pace(&self, member: &[u8], len: u64, stored_len: u64) -> Result<()> {
        if len <= allowed_for(stored_len) {
            return Ok(());
        }
        self.spend();
        Err(self.over_limit(member, len))
    }

    fn over_limit(&self, member: &[u8], used: u64) -> Error {
        let message = format!(
            "it unpacks to {} MiB (with the member `{}`), over the limit of {} MiB or {MAX_RATIO} \
             times its own size",
            used.div_ceil(1 << 20),
            text::decode(member),
            FREE_LEN >> 20
        );
        Error::limit(message).in_file(self.outermost())
    }

    /// Leaves nothing for the rest of the archive.
    pub(super) fn spend(&self) {
        self.allowance.used.store(u64::MAX, Ordering::Relaxed);
    }

    /// Whether a limit was passed, which whoever passed it has reported.
    pub(super) fn is_spent(&self) -> bool {
        self.allowance.used.load(Ordering::Relaxed) > self.allowance.len
    }
}
