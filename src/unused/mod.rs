//! What a game holds and never plays.

mod banks;
mod patterns;
mod report;
mod songs;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use self::banks::BankUse;
pub(crate) use self::banks::MIDDLE_C;
use self::patterns::Played;
pub(crate) use self::report::{HEADINGS, is_plain_in_wikis};
use crate::fx::{self, Effects, Origin};
use crate::game::{Game, Track};
use crate::gax::{Bank, BankNumber, Sample};

/// How sure it is that nothing reaches something. The least sure is the least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Certainty {
    /// The usual way does not lead to it, but there is a sign of another.
    Possible,
    /// No table or pointer leads to it. Code could still work out its number or its address.
    Likely,
    /// The data leaves the driver no way to it.
    Certain,
}

impl fmt::Display for Certainty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Possible => "possible",
            Self::Likely => "likely",
            Self::Certain => "certain",
        })
    }
}

/// Why something counts as unused.
#[derive(Debug, Clone)]
pub(crate) struct Verdict {
    pub(crate) certainty: Certainty,
    pub(crate) reason: String,
}

impl Verdict {
    fn new(certainty: Certainty, reason: impl Into<String>) -> Self {
        Self { certainty, reason: reason.into() }
    }
}

/// Something that a game holds.
#[derive(Debug, Clone)]
pub(crate) enum Thing<'a> {
    Song(&'a Track),
    Effect(BankNumber),
    /// Of the bank that this song plays from.
    Instrument {
        track: &'a Track,
        number: u8,
    },
    Sample(SampleOf),
    /// By its offset in the song's pattern data.
    Pattern {
        track: &'a Track,
        offset: u16,
    },
}

#[derive(Debug, Clone)]
pub(crate) struct SampleOf {
    pub(crate) bank: Arc<Bank>,
    pub(crate) is_for_effects: bool,
    pub(crate) number: usize,
    pub(crate) sample: Sample,
    /// In Hz: as an instrument plays it, or else the rate at which its bank is mixed.
    pub(crate) rate: u32,
}

#[derive(Debug, Clone)]
pub(crate) struct Item<'a> {
    pub(crate) thing: Thing<'a>,
    pub(crate) verdict: Verdict,
}

/// All that nothing in a game reaches, or only what is unused itself.
#[derive(Debug)]
pub(crate) struct Unused<'a> {
    pub(crate) game: &'a Game,
    pub(crate) effects: Option<&'a Effects>,
    /// Songs, effects, instruments, samples and patterns, in that order.
    pub(crate) items: Vec<Item<'a>>,
    /// What could not be judged, in sentences.
    pub(crate) unknown: Vec<String>,
}

impl<'a> Unused<'a> {
    pub(crate) fn of(game: &'a Game, effects: Option<&'a Effects>) -> Self {
        let mut unused = Self { game, effects, items: Vec::new(), unknown: Vec::new() };
        if game.is_trimmed() {
            let note = "This rip has lost all that its songs never read; try the game's ROM.";
            unused.unknown.push(note.into());
            return unused;
        }
        let tracks = game.songs();
        let verdicts = songs::judge(game, &tracks, &mut unused.unknown);
        let mut banks = Vec::new();
        let mut loose_patterns = Vec::new();
        for (&track, verdict) in tracks.iter().zip(verdicts) {
            let played = Played::in_song(&track.song);
            BankUse::of_song(&mut banks, track).add_song(track, &played, verdict.as_ref());
            loose_patterns.extend(patterns::unused(track, &played, &tracks));
            unused.items.extend(verdict.map(|verdict| Item { thing: Thing::Song(track), verdict }));
        }
        if let Some(effects) = effects {
            unused.add_effects(effects, &mut banks);
        }
        for fx in game.fx_banks() {
            // No table was read for another bank, so all its effects count as played.
            if !effects.is_some_and(|effects| Arc::ptr_eq(&effects.bank, fx)) {
                BankUse::of_effects(&mut banks, fx, None).add_effects(fx, &BTreeMap::new());
            }
        }
        unused.items.extend(banks.iter().flat_map(BankUse::unused_instruments));
        unused.items.extend(banks.iter().flat_map(BankUse::unused_samples));
        unused.items.extend(loose_patterns);
        unused
    }

    fn add_effects(&mut self, effects: &Effects, banks: &mut Vec<BankUse<'a>>) {
        let passed_directly = fx::find(&effects.bank.bank.image, &effects.bank).direct_numbers;
        let is_passed = |effect: &BankNumber| passed_directly.contains(&effect.0.into());
        let mut verdicts = BTreeMap::new();
        for effect in effects.table.unreached(&effects.bank) {
            let verdict = if is_passed(&effect) {
                Verdict::new(
                    Certainty::Possible,
                    "no row plays it, but code seems to by its number",
                )
            } else {
                Verdict::new(Certainty::Likely, "no row of the effect table plays it")
            };
            verdicts.insert(effect, verdict.clone());
            self.items.push(Item { thing: Thing::Effect(effect), verdict });
        }
        let rate = effects.params.mixing_rate;
        BankUse::of_effects(banks, &effects.bank, rate).add_effects(&effects.bank, &verdicts);
        if effects.origin == Origin::Direct {
            let numbers = effects.bank.effects().map(|(effect, _)| effect);
            let others: Vec<_> =
                numbers.filter(|it| !is_passed(it)).map(|it| it.to_string()).collect();
            let mut note =
                "Effects are not judged: the game has no table, and can work out any number."
                    .to_owned();
            if !others.is_empty() {
                note += &format!(" No call has these as a constant: {}.", others.join(", "));
            }
            self.unknown.push(note);
        } else if !effects.has_table {
            self.unknown.push("Effects are not judged: no effect table is in use.".into());
        }
    }
}
