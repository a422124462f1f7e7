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

impl Nest {
    pub(super) fn of(archive: &File) -> Result<Self> {
        let Some(outer) = archive.nest() else {
            let allowance = Allowance {
                outermost: archive.location().into(),
                len: FREE_LEN.max(archive.stored_len()?.saturating_mul(MAX_RATIO)),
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
        let message = format!(
            "it unpacks to {} MiB (with the member `{}`), over the limit of {} MiB or {MAX_RATIO} \
             times its own size",
            used.div_ceil(1 << 20),
            text::decode(member),
            FREE_LEN >> 20
        );
        Err(Error::limit(message).in_file(self.outermost()))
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
