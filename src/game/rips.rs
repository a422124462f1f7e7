//! Which song each minigsf means. A GSF player finds out by running the ripper's code, and gaxdeck
//! by reading the few bytes that the code would.

use std::collections::HashSet;
use std::sync::Arc;

use memchr::memmem;

use super::contents::{Container, Contents};
use super::{Rip, Track};
use crate::a2m;
use crate::engine::Flags;
use crate::error::{ErrorKind, Result};
use crate::gax::{self, Driver, Reader};
use crate::image::{Address, Image};
use crate::source::gsf::{Gsf, Outermost, Patch, Stub};
use crate::text;

/// How many words of a patch are tried as songs that the scan missed.
const MAX_TRIED_WORDS: usize = 64;
/// How many entries a trimmed song array may have lost before its first.
const MAX_LOST_ENTRIES: usize = 64;

#[derive(Clone, Copy)]
enum Choice {
    Stub(Stub),
    Address(Address),
    /// An index, looked up in what seems to be the game's array of songs.
    Guess(Address),
}

impl Choice {
    fn song(self) -> Address {
        match self {
            Self::Stub(Stub { song, .. }) | Self::Address(song) | Self::Guess(song) => song,
        }
    }
}

pub(super) fn contents(gsf: Gsf, driver: Option<&Driver>) -> Result<Contents> {
    let Gsf { image, files, is_set, warnings } = gsf;

    let mut songs =
        Songs { found: gax::scan(&image, driver)?, reader: Reader::new(&image, driver) };
    let mut choices = (files.iter())
        .map(|file| file.patch.as_ref().map_or(Ok(None), |patch| songs.named_by(patch)))
        .collect::<Result<Vec<_>>>()?;
    let found = songs.found;
    found.check_counts()?;
    let is_trimmed = found.banners.is_empty()
        && found.songs.iter().all(|song| song.title.is_empty() && song.artist.is_empty());
    let container = if is_set { Container::GsfSet } else { Container::Gsf };
    let mut contents = Contents { is_trimmed, ..Contents::new(container, found, image.clone())? };
    contents.warnings.extend(warnings);
    guess_from_indexes(&mut contents, &files, &mut choices);

    let unread = files
        .iter()
        .zip(&choices)
        .filter(|(file, choice)| file.patch.is_some() && choice.is_none());
    if let Some(names) = some_names(unread.map(|(file, _)| file)) {
        let warning =
            format!("the choice of song in {names} could not be read, so all songs are listed");
        contents.warnings.push(warning);
    }
    describe_tracks(&mut contents, &files, &choices);
    // A set's own tags are those that name its game.
    contents.tags = files
        .into_iter()
        .find(|file| !is_set || file.tags.text("game").is_some())
        .map(|file| file.tags);
    Ok(contents)
}

/// The songs of an image, and those that only a minigsf can vouch for.
struct Songs<'a> {
    found: gax::Contents,
    reader: Reader<'a>,
}

impl Songs<'_> {
    fn named_by(&mut self, patch: &Patch) -> Result<Option<Choice>> {
        if let Some(stub) = patch.stub()
            && self.is_song(stub.song)?
        {
            let banks = &mut self.found.fx_banks;
            let missed =
                stub.fx_bank.filter(|&address| banks.iter().all(|bank| bank.address != address));
            let bank = missed.and_then(|address| self.reader.fx_bank(address).ok());
            banks.extend(bank.filter(|bank| Some(bank.address) == missed).map(Arc::new));
            return Ok(Some(Choice::Stub(stub)));
        }
        if let Some(song) = patch.words().find(|&word| self.position(word).is_ok()) {
            return Ok(Some(Choice::Address(song)));
        }
        for word in patch.words().take(MAX_TRIED_WORDS) {
            if self.is_song(word)? {
                return Ok(Some(Choice::Address(word)));
            }
        }
        Ok(None)
    }

    fn position(&self, address: Address) -> std::result::Result<usize, usize> {
        self.found.songs.binary_search_by_key(&address, |song| song.address)
    }

    /// Checks only what playing needs, since trimming takes away what the scan goes by.
    fn is_song(&mut self, address: Address) -> Result<bool> {
        let Err(position) = self.position(address) else { return Ok(true) };
        match self.reader.song(address) {
            Ok(song) if address.is_aligned() => self.found.songs.insert(position, Arc::new(song)),
            Err(error) if error.kind() == ErrorKind::Limit => return Err(error),
            _ => return Ok(false),
        }
        Ok(true)
    }
}

fn guess_from_indexes(
    contents: &mut Contents,
    files: &[Outermost],
    choices: &mut [Option<Choice>],
) {
    let index = |file: &Outermost| file.patch.as_ref()?.index();
    let open: Vec<_> = (files.iter().zip(choices))
        .filter(|(_, choice)| choice.is_none())
        .filter_map(|(file, choice)| Some((file, index(file)?, choice)))
        .collect();
    let Some(lowest) = open.iter().map(|(_, index, _)| *index).min() else { return };
    let is_whole_trimmed_set = contents.is_trimmed && open.len() > 1;
    let Some((array, entries)) =
        song_array(contents, if is_whole_trimmed_set { lowest } else { 0 })
    else {
        return;
    };
    let guessed = open.into_iter().filter_map(|(file, index, choice)| {
        *choice = Some(Choice::Guess((*entries.get(index)?)?));
        Some(file)
    });
    if let Some(names) = some_names(guessed) {
        contents.warnings.push(format!(
            "the choice of song in {names} is a guess: an index, looked up in the song array at {array}"
        ));
    }
}

/// The address and the entries of the likeliest array of songs.
///
/// Zeros before its first song may be entries or padding. Code that uses the array has its address,
/// which settles that. Failing this, `likely_zeros` are taken for entries.
fn song_array(contents: &Contents, likely_zeros: usize) -> Option<(Address, Vec<Option<Address>>)> {
    let image = &contents.image;
    let songs: Vec<_> = contents.tracks.iter().map(|track| track.song.address).collect();
    // A2M's games are not the only ones with such an array.
    let settings = a2m::Settings { engine: Some(true), ..a2m::Settings::default() };
    let table = a2m::Decoder::new(image, &settings).song_table(&songs).ok()??;
    let start = |zeros: usize| table.address + (4 * zeros as u32).wrapping_neg();
    let most =
        (1..=MAX_LOST_ENTRIES).take_while(|&zeros| image.word(start(zeros)) == Some(0)).count();
    let zeros = (0..=most)
        .find(|&zeros| is_pointed_at(image, start(zeros)))
        .unwrap_or(likely_zeros.min(most));
    Some((start(zeros), [vec![None; zeros], table.entries].concat()))
}

fn is_pointed_at(image: &Image, address: Address) -> bool {
    memmem::find_iter(image.bytes(), &address.0.to_le_bytes()).any(|offset| offset % 4 == 0)
}

fn some_names<'a>(mut files: impl Iterator<Item = &'a Outermost>) -> Option<String> {
    let first = files.next()?.file_name.display();
    Some(match files.count() {
        0 => first.to_string(),
        others => format!("{first} and {others} more"),
    })
}

fn describe_tracks(contents: &mut Contents, files: &[Outermost], choices: &[Option<Choice>]) {
    let is_set = contents.container == Container::GsfSet;
    let mut chosen: Vec<_> =
        files.iter().zip(choices).filter_map(|(file, choice)| Some((file, (*choice)?))).collect();
    // Of two files for one song, the one that is surer and says more describes it.
    chosen.sort_by_key(|(file, choice)| {
        let is_edited = matches!(choice, Choice::Stub(stub) if stub.is_edited());
        (matches!(choice, Choice::Guess(_)), is_edited, file.tags.text("title").is_none())
    });
    let mut described = HashSet::new();
    for (file, choice) in chosen {
        let position =
            contents.tracks.binary_search_by_key(&choice.song(), |track| track.song.address);
        let Some(index) = position.ok().filter(|&index| described.insert(index)) else { continue };
        let track = &mut contents.tracks[index];
        describe(track, file, choice, is_set);
        if let Choice::Stub(stub) = choice {
            let is_named = |bank: &&Arc<gax::FxBank>| {
                Some(bank.address) == stub.fx_bank
                    && bank.driver.generation() == track.song.driver.generation()
            };
            track.fx_bank = contents.fx_banks.iter().find(is_named).cloned();
        }
        contents.selected = Some(index).filter(|_| files.len() == 1);
    }
    // A complete file with a single song can only be about that one.
    if let ([file @ Outermost { patch: None, .. }], [track]) = (files, &mut contents.tracks[..]) {
        describe(track, file, Choice::Address(track.song.address), false);
    }
}

fn describe(track: &mut Track, file: &Outermost, choice: Choice, is_set: bool) {
    let stem = text::decode(file.file_name.file_stem().unwrap_or_default().as_encoded_bytes());
    let is_better_named = !track.has_title() || is_set && !is_named_after(&stem, track);
    if let Some(title) = file.tags.text("title").or(is_better_named.then_some(&*stem)) {
        track.own_title = title.into();
    }
    if let Some(artist) = file.tags.text("artist") {
        track.artist = artist.into();
    }
    let mut fx_bank = None;
    if let Choice::Stub(stub) = choice {
        fx_bank = stub.fx_bank;
        track.params.fx_channels = Some(Stub::FX_VOICES);
        track.params.flags = Flags::from_bits_truncate(stub.flags);
        track.params.mixing_rate = stub.mixing_rate.map(u32::from);
        track.params.volume = stub.volume.map(u32::from);
    }
    let is_guess = matches!(choice, Choice::Guess(_));
    track.rip =
        Some(Rip { file_name: file.file_name.clone(), tags: file.tags.clone(), is_guess, fx_bank });
}

/// Whether a file's name is only what gaxtapper makes of the song's own title.
fn is_named_after(stem: &str, track: &Track) -> bool {
    let safe = track.song.title.replace(['\\', '/', ':', '*', '?', '"', '<', '>', '|'], "~");
    stem == safe || stem.eq_ignore_ascii_case(&format!("{safe}-{:08x}", track.song.address.0))
}
