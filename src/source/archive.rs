//! What zip and 7z archives have in common: limits, and names that never become paths on disk.

use std::collections::HashMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use super::{File, Kind, MAX_FILE_LEN, sevenz, too_large, zip};
use crate::error::{Error, Result};

/// Every GBA game ever released would be under 3000 members, and a GSF set has a few hundred.
const MAX_MEMBERS: usize = 20_000;
/// An archive may unpack to this much however small it is.
const FREE_LEN: u64 = 256 << 20;
/// Beyond that, to this many times its own size. Padded images reach about 10.
const MAX_RATIO: u64 = 200;

/// A member as an archive's directory gives it.
#[derive(Debug)]
pub(super) struct Member {
    /// Its place in the directory.
    pub(super) index: usize,
    pub(super) name: String,
    /// The name in another code page, where the archive does not say which it uses.
    pub(super) alias: Option<String>,
    /// Unpacked.
    pub(super) len: u64,
}

/// The part that differs between formats.
pub(super) trait Unpack: Send {
    /// The first `len` bytes of a member, and never more than the directory states.
    fn read(&mut self, member: &Member, len: usize) -> Result<Vec<u8>>;
}

pub(super) struct Archive {
    location: PathBuf,
    members: Vec<Member>,
    /// By exact name, and by every name in lower case.
    by_name: HashMap<String, usize>,
    unpacker: Mutex<Box<dyn Unpack>>,
}

/// The files in an archive.
pub(super) fn files(file: &File) -> Result<Vec<File>> {
    let archive = Arc::new(Archive::open(file).map_err(|error| error.in_file(file.location()))?);
    Ok((0..archive.members.len()).map(|index| File::member(&archive, index)).collect())
}

pub(super) fn check_member_count(count: u64) -> Result<()> {
    if count > MAX_MEMBERS as u64 {
        return Err(Error::limit(format!("{count} members are over the limit of {MAX_MEMBERS}")));
    }
    Ok(())
}

impl Member {
    pub(super) fn check_len(&self) -> Result<()> {
        match self.len {
            ..=MAX_FILE_LEN => Ok(()),
            len => {
                Err(too_large(format_args!("its unpacked size, {} MiB,", len >> 20), MAX_FILE_LEN))
            }
        }
    }
}

impl Archive {
    fn open(file: &File) -> Result<Self> {
        let (mut members, unpacker) = match file.kind()? {
            Kind::Zip => zip::open(file.stream()?)?,
            _ => sevenz::open(file.stream()?)?,
        };
        let total = members.iter().fold(0, |total: u64, member| total.saturating_add(member.len));
        if total > FREE_LEN.max(file.len()?.saturating_mul(MAX_RATIO)) {
            let largest = members.iter().max_by_key(|member| member.len).map_or("", |it| &it.name);
            return Err(Error::limit(format!(
                "it unpacks to {} MiB (the largest member is `{largest}`), over the limit of {} MiB or \
                 {MAX_RATIO} times its own size",
                total >> 20,
                FREE_LEN >> 20
            )));
        }
        let mut by_name = HashMap::new();
        for (index, member) in members.iter_mut().enumerate() {
            member.name = plain(&member.name);
            for name in member.alias.iter().chain([&member.name]) {
                by_name.entry(plain(name).to_lowercase()).or_insert(index);
            }
            by_name.insert(member.name.clone(), index);
        }
        Ok(Self {
            location: file.location().into(),
            members,
            by_name,
            unpacker: Mutex::new(unpacker),
        })
    }

    pub(super) fn location_of(&self, index: usize) -> PathBuf {
        self.location.join(&self.members[index].name)
    }

    pub(super) fn len_of(&self, index: usize) -> u64 {
        self.members[index].len
    }

    pub(super) fn read(&self, index: usize, len: usize) -> Result<Vec<u8>> {
        let member = &self.members[index];
        member.check_len()?;
        self.unpacker.lock().unwrap_or_else(PoisonError::into_inner).read(member, len)
    }

    /// The member that `steps` lead to from the folder of member `from`. They cannot lead outside.
    pub(super) fn relative<'a>(
        &'a self,
        from: usize,
        steps: impl Iterator<Item = &'a str>,
    ) -> Option<usize> {
        let mut path: Vec<_> = self.members[from].name.split('/').collect();
        path.pop();
        for step in steps {
            if step == ".." {
                path.pop()?;
            } else {
                path.push(step);
            }
        }
        let name = path.join("/");
        self.by_name.get(&name).or_else(|| self.by_name.get(&name.to_lowercase())).copied()
    }
}

/// A name without a root, a drive or a step upwards.
fn plain(name: &str) -> String {
    let is_name = |step: &&str| !matches!(*step, "" | "." | "..") && !step.ends_with(':');
    let steps: Vec<_> = name.split(['/', '\\']).filter(is_name).collect();
    if steps.is_empty() { "unnamed".into() } else { steps.join("/") }
}

impl fmt::Debug for Archive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Archive({:?})", self.location)
    }
}
