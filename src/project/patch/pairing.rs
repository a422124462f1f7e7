//! Which song of a ROM each song of a project stands for. A project holds no addresses.

use std::sync::Arc;

use crate::error::{Error, Result};
use crate::gax::Song;
use crate::gax::write::{Draft, SongDraft};
use crate::project::{Project, Target};

/// Whether two songs for one driver differ in nothing but their banks and jingles.
pub(super) fn is_same(a: &SongDraft, b: &SongDraft) -> bool {
    (&a.title, &a.artist, a.settings, &a.score) == (&b.title, &b.artist, b.settings, &b.score)
}

/// For each of the project's songs an index into the ROM's, or `None` for a song to be added.
pub(super) fn songs(
    project: &Project,
    rom: &Draft,
    found: &[Arc<Song>],
) -> Result<Vec<Option<usize>>> {
    let own = &project.draft.songs;
    let mut pairs = stated(project, found)?;
    let in_place = |index: usize, other: usize| own.len() == rom.songs.len() && index == other;
    let same_title = |index: usize, other: usize| own[index].title == rom.songs[other].title;
    let same_notes = |index: usize, other: usize| own[index].score == rom.songs[other].score;
    // From the surest sign to the weakest. A rule counts only where it leaves one song.
    let rules: [&dyn Fn(usize, usize) -> bool; 5] = [
        &|a, b| same_title(a, b) && same_notes(a, b) && in_place(a, b),
        &|a, b| same_title(a, b) && same_notes(a, b),
        &|a, b| same_title(a, b) && !own[a].title.is_empty(),
        &same_notes,
        &in_place,
    ];
    let mut is_free: Vec<_> = (0..found.len()).map(|other| !pairs.contains(&Some(other))).collect();
    for rule in rules {
        for (index, pair) in pairs.iter_mut().enumerate().filter(|(_, pair)| pair.is_none()) {
            let mut fitting =
                (0..found.len()).filter(|&other| is_free[other] && rule(index, other));
            if let (Some(only), None) = (fitting.next(), fitting.next()) {
                (*pair, is_free[only]) = (Some(only), false);
            }
        }
    }
    match pairs.iter().position(Option::is_none) {
        Some(index) if found.is_empty() || is_free.contains(&true) => Err(Error::request(format!(
            "which song does {} replace? Give its file a line like `replaces = 3`, with a number \
             that `gaxdeck info` lists for the ROM",
            own[index].name(index + 1)
        ))),
        _ => Ok(pairs),
    }
}

fn stated(project: &Project, found: &[Arc<Song>]) -> Result<Vec<Option<usize>>> {
    let mut pairs = Vec::new();
    for (index, target) in project.replaces.iter().enumerate() {
        let refused = |why: String| {
            Error::request(format!("{} replaces {why}", project.draft.songs[index].name(index + 1)))
        };
        let pair = target.map(|target| match target {
            Target::Number(number) => {
                number.checked_sub(1).filter(|&at| at < found.len()).ok_or_else(|| {
                    refused(format!("song {number}, but the ROM's are 1 to {}", found.len()))
                })
            }
            Target::Address(address) => (found.iter().position(|song| song.address == address))
                .ok_or_else(|| {
                    refused(format!("the song at {address}, but the ROM has none there"))
                }),
        });
        let pair = pair.transpose()?;
        if let Some(taken) = pair.filter(|_| pairs.contains(&pair)) {
            return Err(refused(format!("song {}, as another song does", taken + 1)));
        }
        pairs.push(pair);
    }
    Ok(pairs)
}
