//! Choosing something in a game by its address or its name.

use std::str::FromStr;

use crate::{Address, Error, Result};

use super::refusal;
use crate::args::outcome::{Failure, Outcome};
use crate::args::print::{counted, joined};

/// Something in a game, by its address or by the name that the profile or the scan gives it.
#[derive(Debug, Clone)]
pub(super) enum Place {
    Address(Address),
    Name(String),
}

impl FromStr for Place {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim().get(..2) {
            Some("0x" | "0X") => text.parse().map(Self::Address),
            _ => Ok(Self::Name(text.into())),
        }
    }
}

/// An entry of the settings that a [`Place`] can choose.
pub(super) trait Source: Clone {
    const NOUN: &str;

    fn at(address: Address) -> Self;
    fn address(&self) -> Address;
    fn name(&self) -> Option<&str>;
}

macro_rules! sources {
    ($($source:ident $noun:literal),+) => {$(
        impl Source for crate::a2m::$source {
            const NOUN: &str = $noun;

            fn at(address: Address) -> Self {
                let mut source = Self::default();
                source.address = address;
                source
            }

            fn address(&self) -> Address {
                self.address
            }

            fn name(&self) -> Option<&str> {
                self.name.as_deref()
            }
        }
    )+};
}

sources!(ScriptSource "script", LevelSource "level", ObjectSource "object", TilemapSource "tilemap", CollisionSource "collision map");

impl Place {
    pub(super) fn is_address(place: Option<&Self>) -> bool {
        matches!(place, Some(Self::Address(_)))
    }

    /// The entry of `known` that is meant. An address need not be among them.
    pub(super) fn among<T: Source>(&self, known: &[T]) -> Result<T> {
        match self {
            Self::Address(address) => {
                let found = known.iter().find(|source| source.address() == *address);
                Ok(found.cloned().unwrap_or_else(|| T::at(*address)))
            }
            Self::Name(name) => {
                let named = known.iter().filter_map(|source| Some((source.name()?, source)));
                by_name(T::NOUN, name, named).cloned()
            }
        }
    }
}

/// The item called `wanted`: exactly, or else in any case.
fn by_name<'a, T>(
    noun: &str,
    wanted: &str,
    named: impl Iterator<Item = (&'a str, T)> + Clone,
) -> Result<T> {
    const MAX_LISTED: usize = 12;
    let exact = named.clone().find(|(name, _)| *name == wanted);
    let found = exact.or_else(|| named.clone().find(|(name, _)| name.eq_ignore_ascii_case(wanted)));
    found.map(|(_, item)| item).ok_or_else(|| {
        let names = joined(named.take(MAX_LISTED).map(|(name, _)| name));
        let choices = if names.is_empty() { names } else { format!(", or a name such as {names}") };
        refusal(format!("no {noun} is called `{wanted}`; give an address like 0x08001f54{choices}"))
    })
}

/// The one entry at `place`, or without a place all that are known.
pub(super) fn chosen<T: Source>(place: Option<&Place>, known: Vec<T>) -> Result<Vec<T>> {
    match place {
        Some(place) => Ok(vec![place.among(&known)?]),
        None if known.is_empty() => Err(refusal(format!(
            "no {} is known: give the address of one with --at, or list them in the profile",
            T::NOUN
        ))),
        None => Ok(known),
    }
}

/// The entry that a flag meant for just one applies to.
pub(super) fn only<'a, T: Source>(sources: &'a [T], flag: &str) -> Outcome<&'a T> {
    match sources {
        [source] => Ok(source),
        _ => Err(Failure::Usage(format!("{flag} is for one {}: choose it with --at", T::NOUN))),
    }
}

pub(super) fn nth<'a, T>(items: &'a [T], index: usize, noun: &str) -> Result<&'a T> {
    items.get(index).ok_or_else(|| {
        refusal(format!(
            "there is no {noun} {index}: it has {}, from 0",
            counted(items.len(), noun)
        ))
    })
}
