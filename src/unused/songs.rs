//! Which songs a game never asks for.

use std::collections::{HashMap, HashSet};

use super::{Certainty, Verdict};
use crate::game::{Container, Game, Track};
use crate::image::Address;

/// A verdict for each of `tracks` that seems unused. Adds to `unknown` if there is no telling.
pub(super) fn judge(
    game: &Game,
    tracks: &[&Track],
    unknown: &mut Vec<String>,
) -> Vec<Option<Verdict>> {
    let pointed_at = pointed_at(game, tracks);
    let has_code =
        !matches!(game.container(), Container::Gax | Container::Gob | Container::Project);
    // Where nothing points to any song, the game finds them in some other way.
    let goes_by_pointers = has_code && !pointed_at.is_empty();
    let is_set = tracks.iter().any(|track| track.is_extra);
    if !goes_by_pointers && !game.has_game_numbers() && !is_set && !tracks.is_empty() {
        unknown.push("Songs are not judged: nothing here says which ones are asked for.".into());
    }
    let verdict = |track: &&Track| {
        let has_pointer = pointed_at.contains(&track.song.address);
        let is_ripped = track.rip.is_some();
        let (certainty, reason) = if !track.game_numbers.is_empty() || is_ripped {
            return None;
        } else if game.has_game_numbers() && has_pointer {
            (Certainty::Possible, "it is not in the song table, but something points to it")
        } else if game.has_game_numbers() {
            (Certainty::Likely, "it is not in the song table, and nothing points to it")
        } else if goes_by_pointers && !has_pointer {
            (Certainty::Likely, "nothing points to it")
        } else if is_set {
            (Certainty::Possible, "no file of the set selects it")
        } else {
            return None;
        };
        Some(Verdict::new(certainty, reason))
    };
    tracks.iter().map(verdict).collect()
}

/// The songs whose address is in an aligned word of the image.
fn pointed_at(game: &Game, tracks: &[&Track]) -> HashSet<Address> {
    let mut pointers: HashMap<_, usize> = tracks.iter().map(|it| (it.song.address, 0)).collect();
    let (Some(&first), Some(&last)) = (pointers.keys().min(), pointers.keys().max()) else {
        return HashSet::new();
    };
    for &word in game.image().bytes().as_chunks::<4>().0 {
        let address = Address(u32::from_le_bytes(word));
        if (first..=last).contains(&address)
            && let Some(count) = pointers.get_mut(&address)
        {
            *count += 1;
        }
    }
    // GAX 2 lists the songs that may be jingles only to keep memory for them.
    let jingle_lists: HashSet<_> = tracks.iter().map(|track| &track.song.jingles).collect();
    for jingle in jingle_lists.into_iter().flatten() {
        pointers.entry(*jingle).and_modify(|count| *count = count.saturating_sub(1));
    }
    pointers.into_iter().filter(|(_, count)| *count > 0).map(|(song, _)| song).collect()
}
