//! Matching effects by their content, across games and across GAX generations.

mod align;
mod csv;
mod page;
mod recordings;
mod report;
mod slide;
mod spectrum;

use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;

pub(crate) use page::Clip;
pub use report::{Change, Group, Member, Status};

use self::recordings::{Recordings, SampleId};
use super::Effects;
use crate::error::{Error, Result};
use crate::gax::{BankNumber, FxBank, Instrument, Looping, Wave};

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

/// Every match between two banks, in order of `a` and then `b`.
pub fn compare(a: &FxBank, b: &FxBank) -> Vec<Match> {
    Contents::of(&[a, b]).matches(0, 1)
}

/// The effects of two or more games, compared. A game is named by its place among them, from 0.
#[derive(Debug)]
pub struct Comparison {
    games: Vec<Effects>,
    contents: Contents,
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
                Ok(Self { contents: Contents::of(&banks), games })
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
        self.contents.matches(a, b)
    }
}

/// An effect without what ties it to its bank, or does not change its sound.
#[derive(Debug, PartialEq)]
struct Sound {
    number: BankNumber,
    samples: [Option<SampleId>; 4],
    settings: Instrument,
}

#[derive(Debug)]
struct Contents {
    sounds: Vec<Vec<Sound>>,
    similar: BTreeSet<(SampleId, SampleId)>,
}

impl Contents {
    fn of(banks: &[&FxBank]) -> Self {
        let mut recordings = Recordings::default();
        let mut sounds_of = |(game, fx): (usize, &&FxBank)| {
            let sound = |(number, effect)| {
                let samples = [0, 1, 2, 3].map(|slot| recordings.add(game, &fx.bank, effect, slot));
                Sound { number, samples, settings: settings(effect, samples) }
            };
            fx.effects().map(sound).collect()
        };
        let sounds = banks.iter().enumerate().map(&mut sounds_of).collect();
        Self { sounds, similar: recordings.similar() }
    }

    fn sound(&self, game: usize, number: BankNumber) -> Option<&Sound> {
        let sounds = &self.sounds[game];
        sounds.binary_search_by_key(&number, |sound| sound.number).ok().map(|index| &sounds[index])
    }

    fn kind(&self, a: &Sound, b: &Sound) -> Option<MatchKind> {
        if a.samples == b.samples && a.settings == b.settings {
            return Some(MatchKind::Identical);
        }
        let pairs = a
            .samples
            .iter()
            .flatten()
            .flat_map(|a| b.samples.iter().flatten().map(move |b| (*a, *b)));
        let kind = |(a, b): (SampleId, SampleId)| match a == b {
            true => Some(MatchKind::SameSample),
            false => self.similar.contains(&(a.min(b), a.max(b))).then_some(MatchKind::Similar),
        };
        pairs.filter_map(kind).min()
    }

    fn matches(&self, a: usize, b: usize) -> Vec<Match> {
        let pairs = self.sounds[a].iter().flat_map(|a| self.sounds[b].iter().map(move |b| (a, b)));
        let matched = |(a, b): (&Sound, &Sound)| {
            Some(Match { a: a.number, b: b.number, kind: self.kind(a, b)? })
        };
        pairs.filter_map(matched).collect()
    }
}

/// Clears the fields that the driver never reads, which differ from one converter to the next.
fn settings(effect: &Instrument, samples: [Option<SampleId>; 4]) -> Instrument {
    let mut settings = effect.clone();
    for (wave, sample) in settings.waves.iter_mut().zip(samples) {
        let Wave { tune, start, low, high, ping_pong, .. } = *wave;
        *wave = match sample.map(|_| wave.looping()) {
            None => Wave::default(),
            Some(Looping::Once) => Wave { tune, start, ..Wave::default() },
            Some(Looping::Sweep) => Wave { sample: 0, ..*wave },
            Some(_) => Wave { tune, start, low, high, ping_pong, ..Wave::default() },
        };
    }
    if settings.vibrato_depth == 0 {
        (settings.vibrato_delay, settings.vibrato_rate) = (0, 0);
    }
    settings.envelope.points.iter_mut().for_each(|point| point.slope = 0);
    settings
}
