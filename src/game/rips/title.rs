//! What a GSF file's name and tags say about its title and its place.

use crate::game::Track;
use crate::source::gsf::{Outermost, Scope};

/// With more digits a number is a year, or part of the title.
const MAX_DIGITS: usize = 3;

/// The title that the file gives its song, if that beats the one stored with the song.
pub(super) fn of<'a>(file: &'a Outermost, track: &Track, scope: Scope) -> Option<&'a str> {
    if let Some(title) = file.tags.text("title") {
        return Some(title);
    }
    let name = split_number(&file.stem).map_or(&*file.stem, |(_, rest)| rest);
    if !track.has_title() {
        return Some(if name.is_empty() { &file.stem } else { name });
    }
    let is_better = scope != Scope::Alone && !name.is_empty() && !is_named_after(&file.stem, track);
    is_better.then_some(name)
}

/// The place that a file says it has in its set.
pub(super) fn place(file: &Outermost) -> Option<usize> {
    let tagged = file.tags.number("track").filter(|&place| place <= usize::from(u16::MAX));
    let place = tagged.or_else(|| Some(split_number(&file.stem)?.0))?;
    (place > 0).then_some(place)
}

/// Whether a file's name is only what gaxtapper makes of the song's own title.
fn is_named_after(stem: &str, track: &Track) -> bool {
    let safe = track.song.title.replace(['\\', '/', ':', '*', '?', '"', '<', '>', '|'], "~");
    stem == safe || stem.eq_ignore_ascii_case(&format!("{safe}-{:08x}", track.song.address.0))
}

/// The track's number and the rest, of `02 Town`, `102 - Town`, `1-02 Town` or `02a Town`.
fn split_number(name: &str) -> Option<(usize, &str)> {
    let (mut digits, mut rest) = leading_digits(name)?;
    if let Some((track, after)) = rest.strip_prefix(['-', '.']).and_then(leading_digits) {
        // `1-1 Plains` is a level, and not a disc and a track.
        if track.len() < 2 {
            return None;
        }
        digits = track;
        rest = after;
    }
    if digits.len() > 1
        && let Some(after) = rest.strip_prefix(|c: char| c.is_ascii_lowercase())
        && after.starts_with(' ')
    {
        rest = after;
    }
    let title = rest.trim_start_matches([' ', '-', '–', '.', '_', ')']);
    let is_set_off = title.len() < rest.len() || rest.is_empty();
    if is_set_off { Some((digits.parse().ok()?, title)) } else { None }
}

fn leading_digits(text: &str) -> Option<(&str, &str)> {
    let len = text.bytes().take_while(u8::is_ascii_digit).count();
    (1..=MAX_DIGITS).contains(&len).then(|| text.split_at(len))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_that_starts_a_name_is_split_off() {
        for name in ["2 Town", "02 - Town", "02. Town", "02_Town", "1-02 Town", "02b Town"] {
            assert_eq!(split_number(name), Some((2, "Town")), "{name}");
        }
        assert_eq!(split_number("02 1999"), Some((2, "1999")));
        assert_eq!(split_number("03 1-1 Plains"), Some((3, "1-1 Plains")));
        for name in ["1942 March", "3D World", "1-1 Plains", "2nd Stage", "Town"] {
            assert_eq!(split_number(name), None, "{name}");
        }
    }
}
