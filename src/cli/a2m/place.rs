//! Choosing something in a game by its address or its name.

use std::str::FromStr;

use crate::{Address, Error, Result};

use super::refusal;
use crate::args::outcome::{Failure, Outcome};
use crate::args::print::{counted, joined};

/// No data lies below this on the bus, and no cartridge is longer, so anything less is an offset.
const FIRST_BUS_ADDRESS: u32 = 0x0200_0000;

/// A bus address or a file offset, in hex as debuggers and hex editors write it.
pub(super) fn parse_address(text: &str) -> Result<Address> {
    let lower = text.trim().to_ascii_lowercase();
    let digits = lower.strip_prefix("0x").or(lower.strip_prefix('$')).or(lower.strip_suffix('h'));
    match u32::from_str_radix(digits.unwrap_or(&lower), 16) {
        Ok(offset @ ..FIRST_BUS_ADDRESS) => Ok(Address::CARTRIDGE + offset),
        Ok(address) => Ok(Address(address)),
        Err(_) => Err(refusal(format!(
            "`{text}` is not an address like 0x08001f54, or a file offset like 1F54"
        ))),
    }
}

/// Something in a game, by its address or by the name that the profile or the scan gives it.
#[derive(Debug, Clone)]
pub(super) struct Place {
    text: String,
    /// If the text can be read as one. A name such as `A01` comes first.
    address: Option<Address>,
}

impl FromStr for Place {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let address = if text.trim().to_ascii_lowercase().starts_with("0x") {
            Some(parse_address(text)?)
        } else if text.contains(|c: char| c.is_ascii_digit()) {
            parse_address(text).ok()
        } else {
            // `beach` is a name that is missing, and not offset 0xBEAC.
            None
        };
        Ok(Self { text: text.into(), address })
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
        place.is_some_and(|place| place.address.is_some())
    }

    /// The entry of `known` that is meant. An address need not be among them.
    pub(super) fn among<T: Source>(&self, known: &[T]) -> Result<T> {
        let named = known.iter().filter_map(|source| Some((source.name()?, source)));
        match (by_name(T::NOUN, &self.text, named), self.address) {
            (Err(_), Some(address)) => {
                let found = known.iter().find(|source| source.address() == address);
                Ok(found.cloned().unwrap_or_else(|| T::at(address)))
            }
            (found, _) => found.cloned(),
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
