//! The order in which a set's ripper meant it to be heard.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use super::{Outermost, Set};
use crate::source::names::{self, NameOrder};
use crate::source::{File, playlist};

/// Every playlist beside a set is read for each set there.
const MAX_PLAYLISTS: usize = 64;

/// By the `disc` and `track` tags, else by the set's playlist, else by the files' names.
pub(super) fn sort(set: &Set, files: &mut [Outermost]) {
    let listed = places_in_playlist(set, files);
    let disc = |file: &Outermost| file.tags.number("disc").unwrap_or(1);
    let numbers: Vec<_> =
        files.iter().filter_map(|file| Some((disc(file), file.tags.number("track")?))).collect();
    // A stray tag or two say nothing about the rest.
    let is_tagged = 2 * numbers.len() >= files.len();
    // Discs that are only folders each count from 1.
    let counts_per_folder = numbers.iter().collect::<HashSet<_>>().len() < numbers.len();
    files.sort_by_cached_key(|file| {
        let track = if is_tagged { file.tags.number("track") } else { None };
        let folder = if counts_per_folder { file.location.parent() } else { None };
        (
            is_tagged && track.is_none(),
            disc(file),
            folder.map(NameOrder::of),
            track,
            listed.get(&file.position).copied().unwrap_or(usize::MAX),
            NameOrder::of(&file.location),
        )
    });
}

/// By a file's position, its line in the playlists beside the set. The one that lists the most
/// comes first, and others add what it lacks, as those of further discs do.
fn places_in_playlist(set: &Set, files: &[Outermost]) -> HashMap<usize, usize> {
    let mut folders: BTreeSet<&Path> = files.iter().filter_map(|it| it.location.parent()).collect();
    folders.insert(set.folder());
    let any_file = set.first_file();
    let playlists = folders.iter().flat_map(|folder| any_file.others_in(folder, &names::PLAYLISTS));
    let positions: HashMap<_, _> =
        (files.iter()).map(|file| (names::folded(&file.location), file.position)).collect();
    let by_name: HashMap<_, _> = positions
        .iter()
        .filter_map(|(path, &position)| Some((path.file_name()?, position)))
        .collect();
    let has_unique_names = by_name.len() == positions.len();
    let listed_in = |playlist: File| -> Vec<usize> {
        let position = |path: &Path| match positions.get(path) {
            // A playlist often has the folders of the machine that it was made on.
            None if has_unique_names => by_name.get(path.file_name()?).copied(),
            found => found.copied(),
        };
        let paths = playlist::paths(&playlist);
        let mut list: Vec<_> = paths.iter().filter_map(|it| position(&names::folded(it))).collect();
        list.dedup();
        if !list.is_empty() && playlist.is_on_disk() {
            crate::files::protect(playlist.location());
        }
        list
    };
    let mut lists: Vec<_> = playlists.take(MAX_PLAYLISTS).map(listed_in).collect();
    let total: usize = lists.iter().map(Vec::len).sum();
    if total > files.len() {
        lists.sort_by_key(|list| std::cmp::Reverse(list.len()));
    }
    let mut places = HashMap::new();
    for (place, position) in lists.into_iter().flatten().enumerate() {
        places.entry(position).or_insert(place);
    }
    places
}
