//! Matching effects by their content, across games and across GAX generations.

mod changes;
mod csv;
mod groups;
mod json;
mod page;
mod pair;
mod rows;
mod similar;
mod slim;
mod sounds;

use std::fmt;

use serde::Serialize;

pub use self::changes::{Change, Side, Status};
pub use self::groups::Group;
pub use self::rows::{RowChange, RowStatus};
use self::sounds::Sounds;
use super::{Effects, GameNumber, Row};
use crate::error::{Error, Result};
use crate::gax::{BankNumber, FxBank};

/// How alike two effects are, closest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MatchKind {
    /// The same samples and settings, once signed and unsigned samples are made alike.
    Identical,
    /// The same sample with other settings.
    SameSample,
    /// The same recording, but resampled, trimmed or at another gain.
    Similar,
}

impl fmt::Display for MatchKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Identical => "identical",
            Self::SameSample => "same sample",
            Self::Similar => "similar",
        })
    }
}

/// An effect of one bank and an effect of another that are the same sound.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Match {
    /// In the first bank.
    pub a: BankNumber,
    /// In the second.
    pub b: BankNumber,
    /// How alike they are.
    pub kind: MatchKind,
}

/// One game's use of a sound.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Member {
    /// The game's place in the comparison, from 0.
    pub side: usize,
    /// The game's own number, or `None` for an effect that no row reaches.
    pub game: Option<GameNumber>,
    /// The effect.
    pub bank: BankNumber,
    /// The row's name, or else the effect's.
    pub name: Option<String>,
}

/// The two ways to read a comparison.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum View {
    /// Each sound, with the numbers that it has in each game.
    Sound,
    /// Each game number, with the sound that it plays in each game.
    Number,
}

/// Every match between two banks, in order of `a` and then `b`.
pub fn compare(a: &FxBank, b: &FxBank) -> Vec<Match> {
    Sounds::of(&[a, b]).matches(0, 1)
}

/// The effects of two or more games, compared. A game is named by its place among them, from 0.
#[derive(Debug)]
pub struct Comparison {
    games: Vec<Effects>,
    sounds: Sounds,
}

impl Comparison {
    /// The most games in one comparison. The time grows with the square of their number.
    pub const MAX_GAMES: usize = 64;

    /// Compares each game with every other. To compare two tables, give one bank twice.
    ///
    /// # Errors
    /// If there are fewer than two games, or over [`Self::MAX_GAMES`].
    pub fn new(games: Vec<Effects>) -> Result<Self> {
        match games.len() {
            ..2 => Err(Error::request("a comparison needs two games, or two tables for one")),
            2..=Self::MAX_GAMES => {
                let banks: Vec<_> = games.iter().map(|game| &*game.bank).collect();
                Ok(Self { sounds: Sounds::of(&banks), games })
            }
            _ => Err(Error::limit(format!(
                "over the limit of {} games in one comparison",
                Self::MAX_GAMES
            ))),
        }
    }

    /// The games, as given.
    pub fn games(&self) -> &[Effects] {
        &self.games
    }

    /// Every match between two of the games, by bank number.
    ///
    /// # Panics
    /// If there is no such game.
    pub fn matches(&self, a: usize, b: usize) -> Vec<Match> {
        self.sounds.matches(a, b)
    }

    /// The view that tells the most: by number for versions of one game, and else by sound.
    pub(crate) fn usual_view(&self) -> View {
        let is_one_game = (1..self.games.len()).all(|side| self.sounds.share_numbering(0, side));
        if is_one_game { View::Number } else { View::Sound }
    }

    /// The places of every two games.
    fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        let games = self.games.len();
        (0..games).flat_map(move |a| (a + 1..games).map(move |b| (a, b)))
    }

    /// The rows that play an effect, and then the effects that no row reaches.
    fn members(&self, side: usize) -> Vec<Member> {
        let game = &self.games[side];
        let used = game.table.rows().iter().filter_map(|row| self.member(side, row.game));
        let unused = game.table.unreached(&game.bank).into_iter().map(|bank| Member {
            side,
            game: None,
            bank,
            name: game.effect_name(bank).map(str::to_owned),
        });
        used.chain(unused).collect()
    }

    fn member(&self, side: usize, number: GameNumber) -> Option<Member> {
        let game = &self.games[side];
        let row = game.table.row(number)?;
        let bank = row.effect(&game.bank)?;
        Some(Member { side, game: Some(number), bank, name: row.name.clone() })
    }

    /// The row that plays a member as its game does. An unused effect gets one without settings.
    pub(crate) fn row(&self, member: &Member) -> Row {
        match member.game.and_then(|game| self.games[member.side].table.row(game)) {
            Some(row) => row.clone(),
            None => Row { name: member.name.clone(), ..Row::new(GameNumber(0), Some(member.bank)) },
        }
    }
}

/// What a game is called by its place: A, B, and after Z, AA.
pub(crate) fn letter(side: usize) -> String {
    const LETTERS: usize = 26;
    let last = char::from(b'A' + (side % LETTERS) as u8);
    match side / LETTERS {
        0 => last.to_string(),
        rounds => format!("{}{last}", letter(rounds - 1)),
    }
}
