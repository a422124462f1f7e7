//! A profile's names for songs, and the game's own order of them.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::error::Result;
use crate::image::{Address, Image};

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Songs {
    /// The game's number for the first entry of `order` or `table`.
    first: Option<u16>,
    order: Option<Vec<Address>>,
    table: Option<PointerArray>,
    names: BTreeMap<SongKey, String>,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
struct PointerArray {
    address: Address,
    count: u16,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
enum SongKey {
    Number(usize),
    Address(Address),
}

impl TryFrom<String> for SongKey {
    type Error = String;

    fn try_from(text: String) -> std::result::Result<Self, String> {
        let key = text.parse().map(Self::Number).or_else(|_| text.parse().map(Self::Address));
        key.map_err(|_| format!("`{text}` is not a song's number, or an address like 0x08001f54"))
    }
}

impl Songs {
    pub(super) fn name(&self, number: usize, address: Address) -> Option<&str> {
        let keys = [SongKey::Address(address), SongKey::Number(number)];
        keys.iter().find_map(|key| self.names.get(key)).map(String::as_str)
    }

    pub(super) fn rename(&mut self, song: Address, name: &str) {
        self.names.remove(&SongKey::Address(song));
        self.names.extend((!name.is_empty()).then(|| (SongKey::Address(song), name.into())));
    }

    pub(super) fn order(&self, image: &Image) -> Result<Vec<(u16, Address)>> {
        let entries = match (&self.order, self.table) {
            (Some(order), _) => order.clone(),
            (None, Some(PointerArray { address, count })) => {
                let bytes =
                    image.read(address, 4 * usize::from(count), "the profile's song table")?;
                bytes.as_chunks().0.iter().map(|word| Address(u32::from_le_bytes(*word))).collect()
            }
            (None, None) => Vec::new(),
        };
        let numbered = (self.first.unwrap_or(0)..=u16::MAX).zip(entries);
        Ok(numbered.filter(|(_, song)| song.0 != 0).collect())
    }

    pub(super) fn overlay(&mut self, top: Self) {
        if top.order.is_some() || top.table.is_some() {
            (self.first, self.order, self.table) = (None, top.order, top.table);
        }
        self.first = top.first.or(self.first);
        self.names.extend(top.names);
    }
}
