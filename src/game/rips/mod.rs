//! GSF files as tracks: one for each file, and then the songs that none selects.

mod choice;
mod title;

use std::collections::HashSet;
use std::sync::Arc;

use self::choice::{Choice, Effects, Songs};
use super::contents::{self, Container, Contents, SetFacts};
use super::{Rip, Track};
use crate::error::Result;
use crate::gax::{self, Driver, FxBank};
use crate::image::{Address, Image};
use crate::source::gsf::{Gsf, Outermost, Scope};

/// The one song of an image that has only one, which is all that a complete file can be about.
pub(super) fn only_song(image: &Image, driver: Option<&Driver>) -> Option<Address> {
    match &gax::scan(image, driver).ok()?.songs[..] {
        [only] => Some(only.address),
        _ => None,
    }
}

pub(super) fn contents(gsf: Gsf, driver: Option<&Driver>) -> Result<Contents> {
    let Gsf { images, identity, mut files, scope, tagged_name, file_name, mut warnings } = gsf;
    let mut songs: Vec<_> =
        images.iter().map(|image| Songs::scan(image, driver)).collect::<Result<_>>()?;
    if let ([file], [only]) = (&mut files[..], &songs[0].found.songs[..])
        && file.is_complete
    {
        file.only_song = Some(only.address);
    }
    let mut choices: Vec<_> =
        files.iter().map(|file| songs[file.image].chosen_by(file)).collect::<Result<_>>()?;
    for (image, songs) in songs.iter().enumerate() {
        warnings.extend(guess_from_indexes(songs, image, &files, &mut choices));
    }
    // A complete file by itself need not choose.
    let should_choose = |file: &Outermost| scope != Scope::Alone || !file.is_complete;
    let undecided = files.iter().zip(&choices).filter(|(_, choice)| choice.is_none());
    let unread = some_names(undecided.map(|(file, _)| file).filter(|it| should_choose(it)));
    if let Some(names) = &unread {
        warnings.push(format!(
            "the choice of song in {names} could not be read, so all songs are listed"
        ));
    }

    let container = if scope == Scope::Alone { Container::Gsf } else { Container::GsfSet };
    let mut contents = Contents::new(container, all_found(&songs)?, images[0].clone())?;
    let has_unread_choice = unread.is_some();
    let mut tracks = Vec::new();
    for (file, choice) in files.iter().zip(choices) {
        let Some(choice) = choice else { continue };
        let Some(mut track) = track(file, choice, &songs[file.image], &contents.tracks, scope)
        else {
            continue;
        };
        track.own.is_selected = scope != Scope::Found || files.len() == 1;
        track.own.is_listed = scope == Scope::Listed;
        if scope == Scope::Alone {
            track.own.place = title::place(file);
        } else {
            track.own.turn = Some(tracks.len());
        }
        tracks.push(track);
    }
    let is_album = scope != Scope::Alone && !tracks.is_empty();
    let taken: HashSet<_> = tracks.iter().map(|track| track.number).collect();
    for mut track in contents.tracks.drain(..).filter(|track| !taken.contains(&track.number)) {
        track.is_extra = is_album;
        track.own.is_left_out = scope == Scope::Listed && !has_unread_choice;
        tracks.push(track);
    }
    contents.tracks = tracks;
    contents.warnings.append(&mut warnings);
    let is_trimmed = songs.iter().all(Songs::is_trimmed);
    let tags = if scope == Scope::Alone { files.pop().map(|file| file.tags) } else { None };
    contents.set =
        Some(SetFacts { identity, tagged_name, file_name, tags, is_trimmed, has_unread_choice });
    Ok(contents)
}

/// The songs and banks of all the images. Where several have one at an address, the first counts.
fn all_found(images: &[Songs<'_>]) -> Result<gax::Contents> {
    let mut all = gax::Contents::default();
    for Songs { found, .. } in images {
        all.songs.extend(found.songs.iter().cloned());
        all.fx_banks.extend(found.fx_banks.iter().cloned());
        all.banners.extend(found.banners.iter().cloned());
        all.damaged.extend(found.damaged.iter().cloned());
    }
    all.songs.sort_by_key(|song| song.address);
    all.songs.dedup_by_key(|song| song.address);
    all.fx_banks.sort_by_key(|bank| bank.address);
    all.fx_banks.dedup_by_key(|bank| bank.address);
    all.check_counts()?;
    Ok(all)
}

/// Fills in the choices of one image's files that have only an index, and says so.
fn guess_from_indexes(
    songs: &Songs<'_>,
    image: usize,
    files: &[Outermost],
    choices: &mut [Option<Choice>],
) -> Option<String> {
    let mut open = Vec::new();
    for (file, choice) in files.iter().zip(choices) {
        if let Some(index) = file.patch.as_ref().and_then(|patch| patch.index())
            && file.image == image
            && choice.is_none()
        {
            open.push((file, index, choice));
        }
    }
    let indexes: Vec<_> = open.iter().map(|(_, index, _)| *index).collect();
    let array = songs.array_for(&indexes)?;
    let mut guessed = Vec::new();
    for (file, index, choice) in open {
        *choice = array.guess(index);
        if choice.is_some() {
            guessed.push(file);
        }
    }
    Some(format!(
        "the choice of song in {} is a guess: an index, looked up in the song array at {}",
        some_names(guessed.into_iter())?,
        array.address
    ))
}

fn some_names<'a>(mut files: impl Iterator<Item = &'a Outermost>) -> Option<String> {
    let first = files.next()?.location.file_name()?.display();
    Some(match files.count() {
        0 => first.to_string(),
        others => format!("{first} and {others} more"),
    })
}

/// A file's track. `numbered` has every song of the game once, in the order of addresses.
fn track(
    file: &Outermost,
    choice: Choice,
    songs: &Songs<'_>,
    numbered: &[Track],
    scope: Scope,
) -> Option<Track> {
    let index = numbered.binary_search_by_key(&choice.song, |track| track.song.address).ok()?;
    let mut track = Track::new(numbered[index].number, Arc::clone(songs.song(choice.song)?));
    if let Some(title) = title::of(file, &track, scope) {
        track.own.title = title.into();
    }
    if let Some(artist) = file.tags.text("artist") {
        track.own.artist = artist.into();
    }
    let banks = &songs.found.fx_banks;
    let mut named_bank = None;
    match choice.effects {
        Effects::Unstated => contents::pair(std::slice::from_mut(&mut track), banks),
        Effects::None => {}
        Effects::Bank(address) => {
            let generation = track.song.driver.generation();
            let is_it =
                |it: &&Arc<FxBank>| it.address == address && it.driver.generation() == generation;
            track.fx_bank = banks.iter().find(is_it).cloned();
            named_bank = Some(address);
        }
    }
    track.own.params = choice.params;
    track.own.cartridge = choice.cartridge;
    track.rip = Some(Rip {
        file_name: file.location.file_name().unwrap_or_default().into(),
        location: file.location.clone(),
        tags: file.tags.clone(),
        is_guess: choice.is_guess,
        fx_bank: named_bank,
    });
    Some(track)
}
