//! Dialogue scripts: their commands, which of them run, and when.

mod action;
mod search;

pub use action::Action;
pub(super) use search::FoundScripts;

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize, Serializer};

use crate::a2m::decoder::{expected, require_aligned};
use crate::a2m::readings::{SkippedWait, Word};
use crate::a2m::{Basis, Decoder, Reading, ScriptSource, TextRecord};
use crate::error::{Error, Result};
use crate::image::{Address, Image};
use action::parameter_len;

const WHAT: &str = "a dialogue script";
pub(super) const MAX_COMMANDS: usize = 4096;
const MAGIC: u8 = 5;
const END_TYPE: u8 = 5;
pub(super) const HEAD_LEN: usize = 5;
const FIXED_STRIDES: std::ops::RangeInclusive<u8> = 6..=64;

/// How far apart a script's commands lie, which the notes do not say. It is written as a number
/// of bytes, `listed-2` or `listed-4`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "Word")]
pub struct Stride(Spacing);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Spacing {
    Fixed(u8),
    /// The length of each command's listed fields, rounded up to a multiple of this.
    Listed(u8),
}

impl Stride {
    /// The strides to try, in the order that the specification gives.
    pub(super) const CANDIDATES: [Self; 6] = [
        Self(Spacing::Fixed(8)),
        Self(Spacing::Fixed(10)),
        Self(Spacing::Fixed(12)),
        Self(Spacing::Fixed(16)),
        Self(Spacing::Listed(2)),
        Self(Spacing::Listed(4)),
    ];

    /// The length of a command of type `kind`, if it can be told.
    pub(super) fn len_of(self, kind: u8) -> Option<u32> {
        let len = match self.0 {
            Spacing::Fixed(len) => len.into(),
            Spacing::Listed(unit) => {
                (HEAD_LEN + parameter_len(kind)?).next_multiple_of(unit.into())
            }
        };
        Some(len as u32)
    }

    /// Every length that a command can have.
    pub(super) fn lens(self) -> impl Iterator<Item = u32> {
        match self.0 {
            Spacing::Fixed(len) => len.into()..=len.into(),
            Spacing::Listed(_) => 6..=12,
        }
        .step_by(2)
    }
}

impl fmt::Display for Stride {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Spacing::Fixed(len) => write!(f, "{len}"),
            Spacing::Listed(unit) => write!(f, "listed-{unit}"),
        }
    }
}

impl FromStr for Stride {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match (text.trim(), text.trim().parse::<u8>()) {
            ("listed-2", _) => Ok(Self(Spacing::Listed(2))),
            ("listed-4", _) => Ok(Self(Spacing::Listed(4))),
            (_, Ok(len)) if FIXED_STRIDES.contains(&len) && len.is_multiple_of(2) => {
                Ok(Self(Spacing::Fixed(len)))
            }
            _ => Err(Error::request(format!(
                "`{text}` is not a stride: give an even number from 6 to 64, listed-2 or listed-4"
            ))),
        }
    }
}

impl TryFrom<Word> for Stride {
    type Error = Error;

    fn try_from(word: Word) -> Result<Self> {
        word.to_string().parse()
    }
}

impl Serialize for Stride {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        match self.0 {
            Spacing::Fixed(len) => serializer.serialize_u8(len),
            Spacing::Listed(_) => serializer.collect_str(self),
        }
    }
}

/// Why a command does not run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Skip {
    /// Its skip byte is not zero.
    SkipByte,
    /// Its magic byte is not 5.
    Magic,
    /// It is text, and its character is not a portrait on show.
    NoPortrait,
    /// It is a keyframe's sound trigger that is turned off.
    Muted,
}

impl fmt::Display for Skip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::SkipByte => "its skip byte is set",
            Self::Magic => "its magic byte is not 5",
            Self::NoPortrait => "its character is not on show",
            Self::Muted => "it is muted",
        })
    }
}

/// One command of a dialogue script.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Command {
    /// Its address.
    pub address: Address,
    /// The video frame on which it is reached, if only the waits take time.
    pub frame: u32,
    /// How many frames to wait first.
    pub wait: u16,
    /// The skip byte.
    pub skip: u8,
    /// The byte that is 5 in a command that counts.
    pub magic: u8,
    /// The type's number.
    #[serde(rename = "type")]
    pub kind: u8,
    /// What it does.
    #[serde(flatten)]
    pub action: Action,
    /// The words of its line, after [`Script::set_text`], if the bank has that line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// Whether it runs.
    pub runs: bool,
    /// Why it does not.
    pub skipped: Option<Skip>,
    /// Its bytes from offset 5 on.
    #[serde(serialize_with = "crate::a2m::fields::hex")]
    pub raw: Vec<u8>,
}

/// A cutscene.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Script {
    /// Its name in the settings.
    pub name: Option<String>,
    /// The address of the first command.
    pub address: Address,
    /// The stride that was used.
    pub stride: Stride,
    /// The commands, up to the one that ends it.
    pub commands: Vec<Command>,
    /// What this result rests on.
    pub readings: Vec<Reading>,
}

impl Script {
    /// Gives each command that shows a line its words. How the engine finds a line is unknown, so
    /// this takes line 0 to be the first of `records`, line 1 the next, and so on.
    pub fn set_text(&mut self, records: &[TextRecord]) {
        for command in &mut self.commands {
            let record = command.action.line().and_then(|line| records.get(usize::from(line)));
            command.text = record.map(|record| record.text.clone());
        }
        if let Some(first) = records.first() {
            self.readings.push(Reading::new("line-0", first.address, Basis::Given));
        }
    }
}

/// The fields that every command starts with.
#[derive(Debug, Clone, Copy)]
pub(super) struct Head {
    pub(super) address: Address,
    pub(super) wait: u16,
    skip: u8,
    magic: u8,
    pub(super) kind: u8,
}

impl Head {
    pub(super) fn at(image: &Image, address: Address) -> Option<Self> {
        let head = image.record::<HEAD_LEN>(address)?;
        Some(Self {
            address,
            wait: head.u16(0),
            skip: head.u8(2),
            magic: head.u8(3),
            kind: head.u8(4),
        })
    }

    pub(super) fn has_magic(self) -> bool {
        self.magic == MAGIC
    }

    fn is_end_type(self) -> bool {
        self.has_magic() && self.kind == END_TYPE
    }

    pub(super) fn runs(self) -> bool {
        self.has_magic() && self.skip == 0
    }

    /// An end that is skipped does not end the script.
    pub(super) fn ends(self) -> bool {
        self.runs() && self.kind == END_TYPE
    }
}

/// The commands from `address` to the end, if there is one before more than `patience` in a row
/// lack the magic byte. Where only skipped ends are met, the last of them has to do.
fn heads(image: &Image, address: Address, stride: Stride, patience: usize) -> Option<Vec<Head>> {
    let next = |head: &Head| Head::at(image, head.address + stride.len_of(head.kind)?);
    let (mut heads, mut strays) = (Vec::new(), 0);
    for head in std::iter::successors(Head::at(image, address), next).take(MAX_COMMANDS) {
        strays = if head.has_magic() { 0 } else { strays + 1 };
        if strays > patience {
            break;
        }
        heads.push(head);
        if head.ends() {
            break;
        }
    }
    heads.truncate(heads.iter().rposition(|head| head.is_end_type())? + 1);
    Some(heads)
}

/// The first stride under which every command up to the end has the magic byte. One that
/// reaches only a skipped end comes last.
pub(super) fn detect_stride(image: &Image, address: Address) -> Option<Stride> {
    let fitting = Stride::CANDIDATES
        .into_iter()
        .filter_map(|stride| Some((stride, heads(image, address, stride, 0)?.pop()?)));
    fitting.min_by_key(|(_, last)| !last.ends()).map(|(stride, _)| stride)
}

impl Decoder {
    /// Decodes a dialogue script. Without a given stride, it is found from the script's own
    /// commands, or for one of [`Scan::irregular_scripts`](crate::a2m::Scan) from the other scripts.
    pub fn script(&self, source: &ScriptSource) -> Result<Script> {
        /// More commands in a row without the magic byte mean a wrong address or stride.
        const MAX_IGNORED_RUN: usize = 8;
        let address = source.address;
        require_aligned(WHAT, address, 2)?;
        self.image.read(address, HEAD_LEN, WHAT)?;
        let (stride, basis) = self.stride_of(source)?;
        let heads = heads(&self.image, address, stride, MAX_IGNORED_RUN).ok_or_else(|| {
            let but = format!(
                "at stride {stride} no end command comes before byte 3 stops being 5, or within \
                 the limit of {MAX_COMMANDS} commands"
            );
            expected(WHAT, address, but)
        })?;
        let mut readings = vec![Reading::new("stride", stride, basis)];
        let waits = self.settings.readings.take(&mut readings);
        let commands = run(&self.image, &heads, stride, waits);
        Ok(Script { name: source.name.clone(), address, stride, commands, readings })
    }

    pub(super) fn stride_of(&self, source: &ScriptSource) -> Result<(Stride, Basis)> {
        let borrowed = || self.found_scripts().irregular.get(&source.address).copied();
        (source.stride.or(self.settings.stride).map(|stride| (stride, Basis::Given)))
            .or_else(|| Some((detect_stride(&self.image, source.address)?, Basis::Detected)))
            .or_else(|| Some((borrowed()?, Basis::Assumed)))
            .ok_or_else(|| {
                let but = format!(
                    "at no stride is byte 3 of every command 5 up to an end command, within the \
                     limit of {MAX_COMMANDS} commands (if some are ignored, give its stride)"
                );
                expected(WHAT, source.address, but)
            })
    }
}

/// Follows the script as the engine would, keeping the time and the portraits on show.
fn run(image: &Image, heads: &[Head], stride: Stride, waits: SkippedWait) -> Vec<Command> {
    let mut on_show = BTreeSet::new();
    let mut frame = 0;
    let mut commands = Vec::new();
    for &Head { address, wait, skip, magic, kind } in heads {
        let len = stride.len_of(kind).map_or(0, |len| len as usize - HEAD_LEN);
        let raw: Vec<u8> =
            image.tail(address + HEAD_LEN as u32).iter().take(len).copied().collect();
        let action = Action::read(kind, &raw);
        let skipped = match action {
            _ if skip != 0 => Some(Skip::SkipByte),
            _ if magic != MAGIC => Some(Skip::Magic),
            Action::ShowText { character, .. } | Action::ShowTextBox { character, .. } => {
                (!on_show.contains(&character)).then_some(Skip::NoPortrait)
            }
            _ => None,
        };
        match (skipped, action) {
            (None, Action::ShowPortrait { portrait, .. }) => {
                on_show.insert(portrait);
            }
            (None, Action::HidePortrait { portrait, .. }) => {
                on_show.remove(&portrait);
            }
            _ => {}
        }
        if skipped.is_none() || waits == SkippedWait::Counted {
            frame += u32::from(wait);
        }
        commands.push(Command {
            address,
            frame,
            wait,
            skip,
            magic,
            kind,
            action,
            text: None,
            runs: skipped.is_none(),
            skipped,
            raw,
        });
    }
    commands
}
