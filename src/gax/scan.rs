//! Finding songs and effect banks in an image, with no help from its code.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::read::{Misfit, Reader, Recognised, gax2, gax3};
use super::{Driver, FxBank, Song};
use crate::error::{Error, ErrorKind, Result};
use crate::image::{Address, Image};

/// The GAX data of one image.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Contents {
    /// In address order.
    pub songs: Vec<Arc<Song>>,
    /// In address order.
    pub fx_banks: Vec<Arc<FxBank>>,
    /// The versions that the image's banners name.
    pub banners: Vec<Driver>,
    /// Songs that were recognised but are too damaged to read.
    pub damaged: Vec<Error>,
}

impl Contents {
    /// The most songs in one game. The largest soundtracks have about a hundred.
    pub(crate) const MAX_SONGS: usize = 4096;
    /// The most effect banks in one game, which has one or two.
    pub(crate) const MAX_FX_BANKS: usize = 256;

    pub(crate) fn check_counts(&self) -> Result<()> {
        let over = |limit, what| Err(Error::limit(format!("over the limit of {limit} {what}")));
        if self.songs.len() + self.damaged.len() > Self::MAX_SONGS {
            return over(Self::MAX_SONGS, "songs");
        }
        if self.fx_banks.len() > Self::MAX_FX_BANKS {
            return over(Self::MAX_FX_BANKS, "effect banks");
        }
        Ok(())
    }
}

/// Finds every song and effect bank of every GAX version. `driver` overrides the image's banners
/// for the data that it can play.
///
/// # Errors
/// Only when the image is over a limit. An image without GAX data has empty contents.
pub fn scan(image: &Image, driver: Option<&Driver>) -> Result<Contents> {
    let mut reader = Reader::new(image, driver);
    let mut found =
        Contents { banners: reader.banners().cloned().collect(), ..Contents::default() };
    // An over-dump repeats the image, and each repeated record points back at the first copy's data.
    let mut seen = HashSet::new();
    for address in candidates(image) {
        let song = gax3::song_header(image, address).or_else(|| gax2::song_record(image, address));
        let is_song = song.is_some();
        let fx_bank = || gax3::fx_header(image, address).or_else(|| gax2::fx_node(image, address));
        let Some(Recognised { bytes, misfit }) = song.or_else(fx_bank) else { continue };
        if !seen.insert(bytes) {
            continue;
        }
        let warning = misfit.and_then(Misfit::description);
        let outcome = match warning {
            Some(cause) if misfit.is_some_and(Misfit::is_fatal) => {
                Err(Error::malformed(format!("the song at {address} is damaged: {cause}")))
            }
            _ if is_song => reader.song(address).map(|mut song| {
                song.warnings.extend(warning.map(String::from));
                found.songs.push(Arc::new(song));
            }),
            _ => reader.fx_bank(address).map(|mut effects| {
                if let Some(warning) = warning {
                    Arc::make_mut(&mut effects.bank).warnings.push(warning.into());
                }
                found.fx_banks.push(Arc::new(effects));
            }),
        };
        match outcome {
            Err(error) if error.kind() == ErrorKind::Limit => return Err(error),
            Err(error) => found.damaged.push(error),
            Ok(()) => {}
        }
        found.check_counts()?;
    }
    found.fx_banks.sort_by_key(|bank| bank.address);
    note_other_mixers(image, &mut found.songs);
    Ok(found)
}

/// Marks GAX 2 songs that name another mixer routine than the first song of their bank does.
fn note_other_mixers(image: &Image, songs: &mut [Arc<Song>]) {
    let mut first_routines = HashMap::new();
    for song in songs {
        let Some(routine) = gax2::mixer_routine(image, song.address) else { continue };
        if *first_routines.entry(song.bank.instrument_table).or_insert(routine) != routine {
            let warning =
                "it names another mixer routine than the other songs, and is played as they are";
            Arc::make_mut(song).warnings.push(warning.into());
        }
    }
}

/// The first words of a record: enough to tell whether it is worth a closer look.
type Start = [[u8; 4]; START_WORDS];
const START_WORDS: usize = 9;

/// The addresses worth a closer look.
///
/// Whole blocks are tested first, roughly and then finely. Neither test has a branch, so that the
/// compiler vectorises them and no kind of data slows them down much.
fn candidates(image: &Image) -> impl Iterator<Item = Address> {
    const BLOCK: usize = 64;
    /// The bits that are clear in a channel count beside a row count, even in one that is too high.
    const NOT_SMALL: u32 = 0xF000_FF00;

    let (words, _) = image.bytes().as_chunks::<4>();
    let (base, len) = (image.base().0, image.bytes().len() as u32);
    let points = move |word: u32| (word.wrapping_sub(base) < len) & (word & 3 == 0) & (word != 0);
    let roughly = move |start: &Start| {
        let word = |index: usize| u32::from_le_bytes(start[index]);
        points(word(4)) & ((word(0) & NOT_SMALL == 0) | (word(3) == 1))
    };
    let finely = move |start: &Start| {
        let word = |index: usize| u32::from_le_bytes(start[index]);
        // One of a record's fields may misfit.
        let pointers = [3, 5, 8].map(|index| u32::from(points(word(index))));
        let gax3_song = (word(0) != 0) & (pointers[0] + pointers[1] + pointers[2] >= 2);
        let blanks = [0, 1, 2, 3].map(|index| u32::from(word(index) == 0));
        let gax3_fx = (blanks[0] + blanks[1] + blanks[2] + blanks[3] >= 3) & points(word(5));
        let gax2_song = (word(0).wrapping_sub(1) < 64) & points(word(1)) & points(word(2));
        let gax2_fx = (word(3) == 1) & ((word(0) | word(2)) & 1 == 1);
        roughly(start) & (gax3_song | gax3_fx | gax2_song | gax2_fx)
    };
    let tested = words.len().saturating_sub(START_WORDS - 1);
    (0..tested)
        .step_by(BLOCK)
        .map(move |first| (first, &words[first..tested.min(first + BLOCK) + START_WORDS - 1]))
        .filter(move |(_, block)| any_start(block, roughly) && any_start(block, finely))
        .flat_map(|(first, block)| (first..).zip(block.array_windows()))
        .filter_map(move |(index, start)| finely(start).then_some(index))
        // The shortest records fit where a whole `Start` does not.
        .chain(tested..words.len())
        .map(|index| image.address_of(index * 4))
}

fn any_start(block: &[[u8; 4]], test: impl Fn(&Start) -> bool) -> bool {
    block.array_windows().fold(false, |any, start| any | test(start))
}
