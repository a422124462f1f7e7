//! What all archives have in common: limits, and names that never become paths on disk.

mod sevenz;
mod tar;
mod zip;

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

pub(super) use self::tar::starts_like_tar;
use super::allowance::Nest;
use super::file::{Store, Stream, steps};
use super::names::{MAC_FOLDER, has_extension, is_side_file};
use super::{File, Kind, MAX_FILE_LEN, too_large};
use crate::error::{Error, ErrorKind, Result};
use crate::text;

/// Every GBA game ever released would be under 3000 members, and a GSF set has a few hundred.
const MAX_MEMBERS: usize = 20_000;
/// A member takes time however short it is, so it counts as at least this long.
const MIN_CHARGED_LEN: u64 = 4 << 10;
/// An archive that had to be unpacked from another stays in memory up to this size, and beyond it
/// in a temporary file without a name.
const SPOOL_LEN: usize = 8 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Zip,
    SevenZip,
    Tar,
}

/// A member as an archive's directory gives it.
#[derive(Debug)]
struct Member {
    /// What its format finds it by.
    position: u64,
    /// In whatever encoding it was written.
    name: Vec<u8>,
    /// The name in another code page, where the format has one of its own.
    alias: Option<Vec<u8>>,
    /// Unpacked.
    len: u64,
}

/// What a format makes of a file.
struct Opened {
    /// Only those that [`is_wanted`].
    members: Vec<Member>,
    unpacker: Box<dyn Unpack>,
}

trait Unpack: Send {
    /// The first `len` bytes of a member, and never more than the directory states.
    fn read(&mut self, member: &Member, len: usize) -> Result<Vec<u8>>;
}

struct Archive {
    location: PathBuf,
    nest: Nest,
    /// By location. Of two with one name the later is kept, as unpacking would.
    members: BTreeMap<PathBuf, Member>,
    /// Locations, by every spelling of their names.
    by_folded_name: HashMap<String, PathBuf>,
    unpacker: Mutex<Box<dyn Unpack>>,
}

/// The files in an archive, but for notes, pictures and recordings.
pub(super) fn files(file: &File, format: Format) -> Result<Vec<File>> {
    let archive = Arc::new(Archive::open(file, format).map_err(|error| file.blame(error))?);
    let locations = archive.members.keys().cloned();
    Ok(locations.map(|location| File::new(location, archive.clone())).collect())
}

fn is_wanted(name: &[u8]) -> bool {
    let name = plain(&String::from_utf8_lossy(name));
    !is_side_file(Path::new(&name)) && !name.split('/').any(|step| step == MAC_FOLDER)
}

fn check_member_count(count: u64) -> Result<()> {
    if count > MAX_MEMBERS as u64 {
        return Err(Error::limit(format!("{count} members are over the limit of {MAX_MEMBERS}")));
    }
    Ok(())
}

fn locked() -> Error {
    Error::unsupported("it is locked with a password; unpack it first")
}

fn no_room(error: io::Error) -> Error {
    Error::from(error).during("cannot unpack it in the folder for temporary files")
}

impl Member {
    fn new(position: u64, name: &[u8], len: u64) -> Self {
        Self { position, name: name.to_vec(), alias: None, len }
    }

    fn charge(&self, nest: &Nest) -> Result<()> {
        nest.charge(&self.name, self.len.max(MIN_CHARGED_LEN))
    }
}

impl Archive {
    fn open(file: &File, format: Format) -> Result<Self> {
        let nest = Nest::of(file)?;
        let Opened { members, unpacker } = match format {
            Format::Zip => zip::open(file.stream()?, &nest)?,
            Format::SevenZip => sevenz::open(file.stream()?, &nest)?,
            Format::Tar => tar::open(file, &nest)?,
        };
        let mut archive = Self {
            location: file.location().into(),
            nest,
            members: BTreeMap::new(),
            by_folded_name: HashMap::new(),
            unpacker: Mutex::new(unpacker),
        };
        let raw_names: Vec<_> = members.iter().map(|member| &member.name[..]).collect();
        for (name, member) in text::decode_each(&raw_names).into_iter().zip(members) {
            let location = archive.location.join(plain(&name));
            let mut spellings = vec![name.into()];
            spellings.extend(text::spellings(&member.name));
            spellings.extend(member.alias.iter().flat_map(|alias| text::spellings(alias)));
            for spelling in spellings {
                let folded = text::folded(&plain(&spelling));
                archive.by_folded_name.entry(folded).or_insert_with(|| location.clone());
            }
            archive.members.insert(location, member);
        }
        Ok(archive)
    }

    fn member(&self, location: &Path) -> Result<&Member> {
        self.members.get(location).ok_or_else(|| Error::request("there is no such member"))
    }
}

impl Store for Archive {
    fn len(&self, file: &Path) -> Result<u64> {
        Ok(self.member(file)?.len)
    }

    fn stream(&self, file: &Path) -> Result<Box<dyn Stream>> {
        let bytes = self.start(file, MAX_FILE_LEN as usize + 1)?;
        let mut spool = tempfile::spooled_tempfile(SPOOL_LEN);
        spool.write_all(&bytes).and_then(|()| spool.rewind()).map_err(no_room)?;
        Ok(Box::new(spool))
    }

    fn start(&self, file: &Path, len: usize) -> Result<Vec<u8>> {
        let member = self.member(file)?;
        if len > Kind::HEAD_LEN && member.len > MAX_FILE_LEN {
            let what = format!("its unpacked size, {} MiB,", member.len >> 20);
            return Err(too_large(what, MAX_FILE_LEN));
        }
        let bytes = self.unpacker.lock().unwrap_or_else(PoisonError::into_inner).read(member, len);
        if bytes.as_ref().is_err_and(|error| error.kind() == ErrorKind::Limit) {
            // The other members would each take as long to fail in the same way.
            self.nest.spend();
        }
        bytes
    }

    /// No steps lead outside the archive.
    fn find(&self, folder: &Path, steps: &[&str]) -> Option<PathBuf> {
        let inner_folder = folder.strip_prefix(&self.location).ok()?;
        let mut path = self::steps(inner_folder.to_str()?);
        for &step in steps {
            if step == ".." {
                path.pop()?;
            } else {
                path.push(step);
            }
        }
        let name = path.join("/");
        let exact = self.location.join(&name);
        if self.members.contains_key(&exact) {
            return Some(exact);
        }
        self.by_folded_name.get(&text::folded(&name)).cloned()
    }

    fn files_in(&self, folder: &Path, extensions: &[&str]) -> Vec<PathBuf> {
        let later = self.members.range(folder.to_owned()..).map(|(location, _)| location);
        let under = later.take_while(|location| location.starts_with(folder));
        let fits =
            |file: &&PathBuf| file.parent() == Some(folder) && has_extension(file, extensions);
        under.filter(fits).cloned().collect()
    }

    fn nest(&self) -> Option<&Nest> {
        Some(&self.nest)
    }
}

/// A name with its accents composed, and without a root, a drive or a step upwards.
fn plain(name: &str) -> String {
    let mut steps = steps(name);
    steps.retain(|step| *step != ".." && !step.ends_with(':'));
    if steps.is_empty() { "unnamed".into() } else { text::composed(&steps.join("/")) }
}

impl fmt::Debug for Archive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Archive({:?})", self.location)
    }
}
