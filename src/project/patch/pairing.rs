//! Which song of a ROM each song of a project stands for. A project holds no addresses.

use super::Rom;
use crate::error::{Error, Result};
use crate::gax::write::{BankDraft, Label, SongDraft};
use crate::image::Address;
use crate::project::{Project, Target};

/// Where a project's song goes.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Place {
    /// An index into the ROM's songs, or `None` for a song to be added.
    pub(super) song: Option<usize>,
    /// An empty slot of the song table that is to point at it, and the game's number for that.
    pub(super) slot: Option<(u16, Address)>,
}

/// Whether two songs for one driver differ in nothing but their banks and jingles.
pub(super) fn is_same(a: &SongDraft, b: &SongDraft) -> bool {
    (&a.title, &a.artist, a.settings, &a.score) == (&b.title, &b.artist, b.settings, &b.score)
}

impl Project {
    /// Whether the project was unpacked from this game. Only then does a patch write its effects
    /// without being asked to.
    pub(crate) fn is_of(&self, rom: &Rom) -> bool {
        let (own, theirs, label) = (&self.draft, &rom.draft, Label::of(&rom.image));
        if self.label.title.trim() != label.title {
            return false;
        }
        if !self.label.code.is_empty() {
            return self.label.code == label.code;
        }
        // A header's title is short and may be blank, so the two must also have data in common.
        let shares_song = own.songs.iter().any(|song| {
            theirs.songs.iter().any(|other| song.title == other.title && song.score == other.score)
        });
        let shares_most = |(bank, other): (&BankDraft, &BankDraft)| {
            let shared = bank.instruments.keys().filter(|&&number| bank.sounds_like(other, number));
            2 * shared.count() > bank.instruments.len()
        };
        shares_song
            || own.banks.iter().zip(&theirs.banks).any(shares_most)
            || own.effects.iter().zip(&theirs.effects).any(shares_most)
    }
}

pub(super) fn places(project: &Project, rom: &Rom, is_same_game: bool) -> Result<Vec<Place>> {
    let (own, theirs) = (&project.draft.songs, &rom.draft.songs);
    let is_other_game = !is_same_game && !project.label.title.is_empty();
    let mut places = stated(project, rom)?;
    let in_order = |a: usize, b: usize| is_same_game && own.len() == theirs.len() && a == b;
    let same_title = |a: usize, b: usize| own[a].title == theirs[b].title;
    let same_notes = |a: usize, b: usize| own[a].score == theirs[b].score;
    // Two games can each have a "Title" or a "Boss".
    let same_name = |a: usize, b: usize| {
        let is_related = !is_other_game || rom.is_patched(b);
        is_related && same_title(a, b) && !own[a].title.is_empty()
    };
    // From the surest sign to the weakest. A rule counts only where it leaves one song.
    let rules: [&dyn Fn(usize, usize) -> bool; 5] = [
        &|a, b| same_title(a, b) && same_notes(a, b) && in_order(a, b),
        &|a, b| same_title(a, b) && same_notes(a, b),
        &same_name,
        &same_notes,
        // An earlier patch may have renumbered the songs.
        &|a, b| in_order(a, b) && rom.by_number(b + 1).is_ok(),
    ];
    let mut is_free = vec![true; theirs.len()];
    for taken in places.iter().filter_map(|place| place.song) {
        is_free[taken] = false;
    }
    for rule in rules {
        for (index, place) in places.iter_mut().enumerate().filter(|(_, it)| it.song.is_none()) {
            let mut fitting =
                (0..theirs.len()).filter(|&other| is_free[other] && rule(index, other));
            if let (Some(only), None) = (fitting.next(), fitting.next()) {
                place.song = Some(only);
                is_free[only] = false;
            }
        }
    }
    let unplaced = places.iter().position(|place| place.is_nowhere());
    match unplaced {
        Some(index) if theirs.is_empty() || is_free.contains(&true) => {
            Err(Error::request(format!(
                "which song does {} replace? Give its file a line like `replaces = 3`, \
                 `replaces = {{ game = 1 }}` or `replaces = {{ title = \"Boss\" }}`",
                own[index].name(index + 1)
            )))
        }
        _ => Ok(places),
    }
}

fn stated(project: &Project, rom: &Rom) -> Result<Vec<Place>> {
    let mut places: Vec<Place> = Vec::new();
    for (index, link) in project.links.iter().enumerate() {
        let Some(target) = &link.replaces else {
            places.push(Place::default());
            continue;
        };
        let refused = |why: String| {
            let name = project.draft.songs[index].name(index + 1);
            Error::request(format!("{name} replaces {target}, but {why}"))
        };
        let place = rom.place(target).map_err(refused)?;
        if places.iter().any(|other| other.clashes_with(place)) {
            return Err(refused("so does another song".into()));
        }
        places.push(place);
    }
    Ok(places)
}

/// Whether `song` is the ROM's own, which another song of the project says that it replaces.
pub(super) fn gives_way(song: &SongDraft, project: &Project, places: &[Place], rom: &Rom) -> bool {
    let stated = project.links.iter().zip(places).filter(|(link, _)| link.replaces.is_some());
    stated.filter_map(|(_, place)| place.song).any(|index| is_same(song, &rom.draft.songs[index]))
}

impl Place {
    pub(super) fn is_nowhere(self) -> bool {
        self.song.is_none() && self.slot.is_none()
    }

    fn clashes_with(self, other: Self) -> bool {
        (self.song.is_some() && self.song == other.song)
            || (self.slot.is_some() && self.slot == other.slot)
    }
}

/// The error says why there is no such place.
type Found<T> = std::result::Result<T, String>;

impl Rom {
    fn place(&self, target: &Target) -> Found<Place> {
        let index = match *target {
            Target::Number(number) => self.by_number(number)?,
            Target::Address(address) => {
                let fits = |index: &usize| {
                    self.songs[*index].song.address == address
                        || self.origin(*index).is_some_and(|origin| origin.address == address)
                };
                (0..self.songs.len()).find(fits).ok_or("the ROM has none there")?
            }
            Target::Game(number) => return self.by_game_number(number),
            Target::Title(ref title) => self.by_title(title)?,
        };
        Ok(Place { song: Some(index), slot: None })
    }

    fn by_number(&self, number: usize) -> Found<usize> {
        let count = self.songs.len();
        if !(1..=count).contains(&number) {
            return Err(format!("the ROM's are 1 to {count}"));
        }
        let index = number - 1;
        let mut as_released: Vec<_> = (0..count).collect();
        as_released.sort_by_cached_key(|&index| {
            self.origin(index).map_or(self.songs[index].song.address, |origin| origin.address)
        });
        let former = as_released[index];
        if former == index {
            return Ok(index);
        }
        let address = self.origin(former).map_or(self.songs[former].song.address, |it| it.address);
        Err(format!(
            "an earlier patch has renumbered the songs, so that number is ambiguous: it was what \
             is now {}, and is now {}. Write `replaces = \"{address}\"` for the first, or name a \
             song by `game` or `title`",
            self.song_name(former),
            self.song_name(index),
        ))
    }

    fn by_game_number(&self, number: u16) -> Found<Place> {
        let song = self.songs.iter().position(|it| it.game_numbers.contains(&number));
        if song.is_some() {
            return Ok(Place { song, slot: None });
        }
        if self.songs.iter().all(|it| it.game_numbers.is_empty()) {
            return Err("the game's own song numbers are not known; a profile can give them".into());
        }
        match self.slots.iter().find(|(own, _)| *own == number) {
            Some(&slot) if self.image.word(slot.1) == Some(0) => {
                Ok(Place { song: None, slot: Some(slot) })
            }
            Some(_) => Err("that slot of the song table holds something that is no song".into()),
            None => Err("the game's song table is not known to have that slot".into()),
        }
    }

    /// A song that has been replaced still answers to the title that it had.
    fn by_title(&self, wanted: &str) -> Found<usize> {
        let wanted = wanted.trim().to_lowercase();
        let is_wanted = |title: &str| !wanted.is_empty() && title.trim().to_lowercase() == wanted;
        let fits = |index: &usize| {
            let it = &self.songs[*index];
            is_wanted(&it.title)
                || is_wanted(&it.song.title)
                || self.origin(*index).is_some_and(|origin| is_wanted(&origin.title))
        };
        match (0..self.songs.len()).filter(fits).collect::<Vec<_>>()[..] {
            [] => Err("no song of the ROM has that title".into()),
            [only] => Ok(only),
            [first, second, ..] => {
                Err(format!("that fits {} and {}", self.song_name(first), self.song_name(second)))
            }
        }
    }
}
