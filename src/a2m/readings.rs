//! The places where the notes can be read in more than one way.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// The ways to read one point of the notes. The first is the recommended one.
pub(super) trait Topic: Copy + PartialEq + 'static {
    const NAME: &str;
    const ALL: &[Self];

    fn word(self) -> &'static str;

    fn reading(self, basis: Basis) -> Reading {
        Reading::new(Self::NAME, self.word(), basis)
    }
}

macro_rules! topics {
    ($($(#[$doc:meta])* $topic:ident $name:literal { $($choice:ident $word:literal),+ })+) => {
        $(
            $(#[$doc])*
            #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
            pub(super) enum $topic { $($choice),+ }

            impl Topic for $topic {
                const NAME: &str = $name;
                const ALL: &[Self] = &[$(Self::$choice),+];

                fn word(self) -> &'static str {
                    match self { $(Self::$choice => $word),+ }
                }
            }
        )+
        const TOPICS: &[(&str, &[&str])] = &[$(($name, &[$($word),+])),+];
    };
}

topics! {
    /// Whether the published accents and kana apply, or only ASCII.
    GlyphSet "glyphs" { Published "published", Ascii "ascii" }
    /// Whether a command that is skipped or ignored still waits first.
    SkippedWait "skipped-wait" { Counted "counted", Dropped "dropped" }
    /// Whether 8 bytes follow a level's name.
    FooterLayout "footer" { Gap "gap", NoGap "no-gap" }
    /// Whether a tilemap's header has a further word.
    TilemapHeader "tilemap-header" { Short "short", Long "long" }
    /// The unit of a metatile's size.
    MetatileUnit "metatile-size" { Tiles "tiles", Pixels "pixels" }
    /// Whether a metatile entry has the hardware's flips, or is as the notes give it.
    EntryLayout "metatile-entry" { Hardware "hardware", Notes "notes" }
    /// Whether a collision tile is 16 rows of 16, or four 8x8 tiles.
    CollisionLayout "collision-tile" { Rows "rows", Quarters "quarters" }
    /// The number of the first stored collision tile.
    FirstCollisionTile "first-collision-tile" { Two "2", Zero "0" }
    /// What the offset of an animation's keyframes counts from.
    KeyframeBase "keyframe-base" { Asset "asset", Header "header", Entry "entry" }
    /// Whether that offset leads to the size field, or to the aligned record 2 bytes before it.
    KeyframeStart "keyframe-start" { Size "size", Record "record" }
    /// How long a keyframe with a negative speed lasts.
    NegativeSpeed "negative-speed" { Magnitude "magnitude", OneFrame "one-frame" }
    /// Whether each group of 8 bytes in a save is reversed.
    SaveOrder "save-order" { Plain "plain", Reversed "reversed" }
    /// Where the tag is in a save's header.
    TagOffset "tag-offset" { Eight "8", Four "4", Twelve "12" }
}

/// The user's choices of reading. A topic without one is settled from the data, or else by the
/// recommendation of the specification.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "BTreeMap<String, Word>")]
pub struct Readings(BTreeMap<String, String>);

impl Readings {
    /// Each topic with its choices, the recommended one first.
    pub fn topics() -> impl Iterator<Item = (&'static str, &'static [&'static str])> {
        TOPICS.iter().copied()
    }

    /// Chooses how to read `topic`. The error lists what there is to choose from.
    pub fn choose(&mut self, topic: &str, choice: &str) -> Result<()> {
        let tidy = |word: &str| word.trim().to_ascii_lowercase().replace('_', "-");
        let (topic, choice) = (tidy(topic), tidy(choice));
        let Some((_, choices)) = Self::topics().find(|(name, _)| *name == topic) else {
            let names = Self::topics().map(|(name, _)| name).collect::<Vec<_>>().join(", ");
            return Err(Error::request(format!(
                "no reading is named `{topic}`; there are {names}"
            )));
        };
        if !choices.contains(&choice.as_str()) {
            let choices = choices.join(" or ");
            return Err(Error::request(format!("{topic} can be {choices}, but not `{choice}`")));
        }
        self.0.insert(topic, choice);
        Ok(())
    }

    pub(super) fn chosen<T: Topic>(&self) -> Option<T> {
        let word = self.0.get(T::NAME)?;
        T::ALL.iter().copied().find(|choice| choice.word() == word)
    }

    /// For a topic that the data cannot settle: the choice to use, which is added to `used`.
    pub(super) fn take<T: Topic>(&self, used: &mut Vec<Reading>) -> T {
        let (choice, basis) = match self.chosen::<T>() {
            Some(choice) => (choice, Basis::Given),
            None => (T::ALL[0], Basis::Assumed),
        };
        used.push(choice.reading(basis));
        choice
    }

    /// For a topic that the data can settle: the choices to try, in order.
    pub(super) fn candidates<T: Topic>(&self) -> Vec<T> {
        self.chosen().map_or_else(|| T::ALL.to_vec(), |choice| vec![choice])
    }

    /// The record of one of the [`Self::candidates`] having fitted.
    pub(super) fn settled<T: Topic>(&self, choice: T) -> Reading {
        choice.reading(Basis::given_or_detected(self.chosen::<T>()))
    }
}

/// A choice as TOML has it: some are numbers.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a word or a number")]
pub(super) enum Word {
    Number(i64),
    Text(String),
}

impl fmt::Display for Word {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

impl TryFrom<BTreeMap<String, Word>> for Readings {
    type Error = Error;

    fn try_from(written: BTreeMap<String, Word>) -> Result<Self> {
        let mut readings = Self::default();
        for (topic, choice) in written {
            readings.choose(&topic, &choice.to_string())?;
        }
        Ok(readings)
    }
}

/// One decision that a result rests on.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Reading {
    /// One of [`Readings::topics`], or the name of a setting.
    pub topic: &'static str,
    /// What was taken.
    pub choice: String,
    /// Why.
    pub basis: Basis,
}

impl Reading {
    pub(super) fn new(topic: &'static str, choice: impl fmt::Display, basis: Basis) -> Self {
        Self { topic, choice: choice.to_string(), basis }
    }
}

impl fmt::Display for Reading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let basis = match self.basis {
            Basis::Given => "given",
            Basis::Detected => "detected",
            Basis::Assumed => "assumed",
        };
        write!(f, "{}={} ({basis})", self.topic, self.choice)
    }
}

/// Why a [`Reading`] was taken.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Basis {
    /// The profile or the user said so.
    Given,
    /// The data fits it.
    Detected,
    /// Nothing in this data can tell.
    Assumed,
}

impl Basis {
    pub(super) fn given_or_detected<T>(given: Option<T>) -> Self {
        if given.is_some() { Self::Given } else { Self::Detected }
    }
}
