//! The songs and effect banks in each kind of source.

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use super::{OpenOptions, Tags, Track, rips};
use crate::error::{Error, ErrorKind, Result};
use crate::gax::{self, Driver, FxBank, Layout, Reader, Song};
use crate::image::{Address, Image};
use crate::source::{Source, cartridge, gax_file};

/// The most headers that a `GAX!` file may list. The largest known file has 24.
const MAX_LISTED_HEADERS: usize = gax::Contents::MAX_SONGS + gax::Contents::MAX_FX_BANKS;
/// A GSF with no more data than this holds no music for any driver.
const MAX_PATCH_LEN: usize = 64;

/// The kind of file that a game came in. An archive's member counts as a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Container {
    /// A ROM.
    Cartridge,
    /// A program that is sent over the link cable.
    Multiboot,
    /// One `.gsf`, `.gsflib` or `.minigsf`.
    Gsf,
    /// The minigsfs that share a library.
    GsfSet,
    /// A `GAX!` file.
    Gax,
    /// An N-Gage `data.gob`.
    Gob,
    /// A linker object or a linked program.
    Elf,
    /// A folder of text and WAV files.
    Project,
}

impl fmt::Display for Container {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Cartridge => "cartridge image",
            Self::Multiboot => "multiboot image",
            Self::Gsf => "GSF file",
            Self::GsfSet => "GSF set",
            Self::Gax => "GAX! file",
            Self::Gob => "N-Gage archive",
            Self::Elf => "ELF file",
            Self::Project => "project",
        })
    }
}

/// A game before its profile has had a say.
pub(super) struct Contents {
    pub(super) container: Container,
    pub(super) image: Image,
    pub(super) tracks: Vec<Track>,
    pub(super) fx_banks: Vec<Arc<FxBank>>,
    pub(super) set: Option<SetFacts>,
    pub(super) warnings: Vec<String>,
}

/// What GSF files say of their game as a whole.
pub(super) struct SetFacts {
    /// The image by which profiles know the set.
    pub(super) identity: Image,
    pub(super) tagged_name: Option<String>,
    pub(super) file_name: String,
    /// Those of a lone file.
    pub(super) tags: Option<Tags>,
    pub(super) is_trimmed: bool,
    pub(super) has_unread_choice: bool,
}

impl Contents {
    pub(super) fn of(source: Source, options: &OpenOptions) -> Result<Self> {
        let driver = options.driver.as_ref();
        match source {
            Source::Raw(image) => Self::of_raw(image, options),
            Source::Gsf(gsf) => rips::contents(*gsf, driver),
            Source::GaxFile(image) => Self::of_gax_files(Container::Gax, vec![Ok(image)], driver),
            Source::Gob(blocks) => Self::of_gax_files(Container::Gob, blocks, driver),
            Source::Object { image, mut symbols } => {
                let mut contents = Self::new(Container::Elf, gax::scan(&image, driver)?, image)?;
                for track in &mut contents.tracks {
                    track.symbol = symbols.remove(&track.song.address);
                }
                Ok(contents)
            }
        }
    }

    /// Fails if nothing was found.
    pub(super) fn new(container: Container, found: gax::Contents, image: Image) -> Result<Self> {
        if found.songs.is_empty() && found.fx_banks.is_empty() {
            return Err(nothing_found(container, found, &image));
        }
        Ok(Self::maybe_empty(container, found, image))
    }

    fn maybe_empty(container: Container, found: gax::Contents, image: Image) -> Self {
        let mut tracks: Vec<_> =
            (1..).zip(found.songs).map(|(number, song)| Track::new(number, song)).collect();
        pair(&mut tracks, &found.fx_banks);
        Self {
            container,
            image,
            tracks,
            fx_banks: found.fx_banks,
            set: None,
            warnings: found.damaged.iter().map(Error::to_string).collect(),
        }
    }

    fn of_raw(image: Image, options: &OpenOptions) -> Result<Self> {
        let driver = options.driver.as_ref();
        let found = gax::scan(&image, driver)?;
        if found.songs.is_empty() && image.bytes().len() <= cartridge::MAX_MULTIBOOT_LEN {
            let moved = Image::new(Address::MULTIBOOT, image.bytes().to_vec());
            let there = gax::scan(&moved, driver)?;
            if !there.songs.is_empty() || there.fx_banks.len() > found.fx_banks.len() {
                return Self::new(Container::Multiboot, there, moved);
            }
        }
        let is_multiboot = image.base() == Address::MULTIBOOT;
        let container = if is_multiboot { Container::Multiboot } else { Container::Cartridge };
        if options.allow_silent {
            return Ok(Self::maybe_empty(container, found, image));
        }
        Self::new(container, found, image)
    }

    /// Each file is an address space of its own. The game's image is the first with songs.
    fn of_gax_files(
        container: Container,
        files: Vec<Result<Image>>,
        driver: Option<&Driver>,
    ) -> Result<Self> {
        // These files name no version, and come from the time of the last.
        let driver = driver.cloned().unwrap_or_else(|| Layout::Gax304.usual_driver());
        let mut found = gax::Contents::default();
        let mut main = Image::new(Address(0), Vec::new());
        let mut bank_memory = 0;
        for file in files {
            match file {
                Ok(image) => {
                    if found.songs.is_empty() {
                        main = image.clone();
                    }
                    let mut reader = Reader::new(&image, Some(&driver));
                    reader.bank_memory = bank_memory;
                    read_listed(&image, &mut reader, &mut found)?;
                    bank_memory = reader.bank_memory;
                }
                Err(error) => found.damaged.push(error),
            }
        }
        Self::new(container, found, main)
    }
}

/// Reads the headers that a `GAX!` file lists.
fn read_listed(image: &Image, reader: &mut Reader<'_>, found: &mut gax::Contents) -> Result<()> {
    let mut seen = HashSet::new();
    // What follows the list can look like an offset too, so an entry counts as damaged only if a
    // good one follows it or it is the first.
    let mut doubtful = Vec::new();
    for (index, address) in gax_file::headers(image).enumerate() {
        if index == MAX_LISTED_HEADERS {
            return Err(Error::limit(format!("over the limit of {MAX_LISTED_HEADERS} headers")));
        }
        let outcome = match reader.fx_bank(address) {
            Ok(bank) => {
                if seen.insert(address) {
                    found.fx_banks.push(Arc::new(bank));
                }
                Ok(())
            }
            Err(error) if error.kind() == ErrorKind::Limit => Err(error),
            Err(_) => reader.song(address).map(|song| found.songs.push(Arc::new(song))),
        };
        match outcome {
            Ok(()) => found.damaged.append(&mut doubtful),
            Err(error) if error.kind() == ErrorKind::Limit => return Err(error),
            Err(error) if !image.contains(address) => {
                found.damaged.push(error.during("the file is cut short"))
            }
            Err(error) if index == 0 => found.damaged.push(error),
            Err(error) => doubtful.push(error),
        }
        found.check_counts()?;
    }
    Ok(())
}

/// Gives each song the nearest bank that its driver can play, in case a cartridge holds two games.
pub(super) fn pair(tracks: &mut [Track], banks: &[Arc<FxBank>]) {
    for track in tracks {
        let Song { driver, address, .. } = &*track.song;
        let playable = banks.iter().filter(|bank| bank.driver.generation() == driver.generation());
        let distance =
            |bank: &&Arc<FxBank>| (bank.driver != *driver, bank.address.0.abs_diff(address.0));
        track.fx_bank = playable.min_by_key(distance).cloned();
    }
}

fn nothing_found(container: Container, found: gax::Contents, image: &Image) -> Error {
    const NOTHING: &str = "no GAX music or effects were found";
    if let Some(error) = found.damaged.into_iter().next() {
        return error;
    }
    if let Some(driver) = found.banners.first() {
        return Error::malformed(format!(
            "{NOTHING}, although it has the banner of GAX {driver}: it may be cut short, packed, or inside a kind of file that is not read"
        ));
    }
    let is_gsf = matches!(container, Container::Gsf | Container::GsfSet);
    if is_gsf && image.bytes().iter().filter(|&&byte| byte != 0).nth(MAX_PATCH_LEN).is_none() {
        return Error::malformed(
            "it holds only a few bytes, as a minigsf does, but no `_lib` tag leads to its music",
        );
    }
    if matches!(container, Container::Gax | Container::Gob) {
        return Error::malformed("the GAX! file lists no song or effect bank");
    }
    let message = match cartridge::other_driver(image) {
        Some(other) => {
            format!("{NOTHING}, and no GAX banner: it seems to use the {other} sound driver")
        }
        None if is_gsf => {
            format!("{NOTHING}: it is most likely for Nintendo's MP2K (Sappy) sound driver")
        }
        None => format!("{NOTHING}, and no GAX banner"),
    };
    Error::new(ErrorKind::NoGaxData, message)
}
