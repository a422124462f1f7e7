//! Where a table lies in a ROM, and how to read it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{GameNumber, Row, Table};
use crate::error::{Error, Result};
use crate::image::{Address, Image};

/// How a number is stored: unsigned or signed, and in how many bits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FieldType {
    /// An unsigned byte.
    U8,
    /// A signed byte.
    S8,
    /// An unsigned halfword.
    U16,
    /// A signed halfword.
    S16,
    /// An unsigned word.
    U32,
    /// A signed word.
    S32,
}

impl FieldType {
    pub(in crate::fx) fn size(self) -> u32 {
        match self {
            Self::U8 | Self::S8 => 1,
            Self::U16 | Self::S16 => 2,
            Self::U32 | Self::S32 => 4,
        }
    }

    /// What the low bits of `value` mean in this type.
    pub(in crate::fx) fn wrap(self, value: i64) -> i64 {
        match self {
            Self::U8 => (value as u8).into(),
            Self::S8 => (value as i8).into(),
            Self::U16 => (value as u16).into(),
            Self::S16 => (value as i16).into(),
            Self::U32 => (value as u32).into(),
            Self::S32 => (value as i32).into(),
        }
    }

    pub(in crate::fx) fn read(self, image: &Image, address: Address) -> Option<i64> {
        image.get(address, self.size() as usize).map(|bytes| self.decode(bytes))
    }

    /// What these little-endian bytes mean in this type.
    pub(super) fn decode(self, bytes: &[u8]) -> i64 {
        self.wrap(bytes.iter().rfold(0, |value, &byte| value << 8 | i64::from(byte)))
    }
}

impl fmt::Display for FieldType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// One column of a table in a ROM.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Field {
    /// From the start of the row. A column that is an array of its own lies outside the stride.
    pub offset: i32,
    /// How it is stored.
    #[serde(rename = "type")]
    pub kind: FieldType,
    /// The bits that hold it, if it shares its place. They are moved down to bit 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mask: Option<u32>,
    /// What the game multiplies it by.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scale: Option<i32>,
    /// What the game then adds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub add: Option<i32>,
}

impl Field {
    /// A column that the game uses as it is stored.
    pub fn new(offset: i32, kind: FieldType) -> Self {
        Self { offset, kind, mask: None, scale: None, add: None }
    }

    fn stored(self, image: &Image, row: Address) -> Option<i64> {
        self.kind.read(image, row + self.offset.cast_unsigned()).map(|cell| self.extract(cell))
    }

    /// This field's bits of `cell`.
    pub(super) fn extract(self, cell: i64) -> i64 {
        self.mask.map_or(cell, |mask| (cell & i64::from(mask)) >> mask.trailing_zeros())
    }

    /// In 32 bits, as the game calculates.
    fn used(self, stored: i64) -> i32 {
        (stored as i32).wrapping_mul(self.scale.unwrap_or(1)).wrapping_add(self.add.unwrap_or(0))
    }
}

/// Where a table lies in a ROM, and what its columns mean.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TableLayout {
    /// The first row.
    pub address: Address,
    /// The number of rows.
    pub count: u32,
    /// Bytes from one row to the next.
    pub stride: u32,
    /// Whether the table holds a pointer to each row, and not the row. Null means no sound.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub pointers: bool,
    /// The game number of the first row.
    #[serde(default)]
    pub first: GameNumber,
    /// The stored bank number that means no sound.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub none: Option<i64>,
    /// The column for [`Row::bank`].
    pub bank: Field,
    /// The column for [`Row::priority`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub priority: Option<Field>,
    /// The column for [`Row::volume`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub volume: Option<Field>,
    /// The column for [`Row::note`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<Field>,
    /// The column for [`Row::voice`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub voice: Option<Field>,
}

impl TableLayout {
    /// A table from game number 0 with only a bank column.
    pub fn new(address: Address, count: u32, stride: u32, bank: Field) -> Self {
        Self {
            address,
            count,
            stride,
            pointers: false,
            first: GameNumber(0),
            none: None,
            bank,
            priority: None,
            volume: None,
            note: None,
            voice: None,
        }
    }

    /// Reads the rows.
    ///
    /// # Errors
    /// If a row lies outside the image, or there are over [`Table::MAX_ROWS`].
    pub fn read(&self, image: &Image) -> Result<Table> {
        self.check()?;
        let outside = |index| {
            let message = format!("row {index} of the effect table lies outside the data");
            Error::malformed(message).at(self.row_address(index))
        };
        (0..self.count).map(|index| self.row(image, index).ok_or_else(|| outside(index))).collect()
    }

    fn check(&self) -> Result<()> {
        let Self { count, stride, first, .. } = *self;
        if count as usize > Table::MAX_ROWS {
            let limit = Table::MAX_ROWS;
            return Err(Error::limit(format!("{count} effect rows are over the limit of {limit}")));
        }
        if u32::from(first.0) + count > 1 << 16 {
            return Err(Error::limit("the effect table passes the last game number, 65535"));
        }
        let kind = if self.pointers { FieldType::U32 } else { self.bank.kind };
        if stride < kind.size() {
            return Err(Error::malformed(format!(
                "a stride of {stride} is too short for a {kind}"
            )));
        }
        Ok(())
    }

    pub(in crate::fx) fn row_address(&self, index: u32) -> Address {
        self.address + index.wrapping_mul(self.stride)
    }

    /// Where a row's fields are. `None` if it has no pointer to them.
    pub(super) fn fields_address(&self, image: &Image, index: u32) -> Option<Address> {
        let entry = self.row_address(index);
        if !self.pointers {
            return Some(entry);
        }
        image.word(entry).filter(|&pointer| pointer != 0).map(Address)
    }

    /// `None` if it lies outside the image.
    pub(in crate::fx) fn row(&self, image: &Image, index: u32) -> Option<Row> {
        let game = GameNumber(self.first.0.wrapping_add(index as u16));
        if self.pointers && image.word(self.row_address(index))? == 0 {
            return Some(Row::new(game, None));
        }
        let address = self.fields_address(image, index)?;
        let setting = |field: Option<Field>| match field {
            Some(field) => field.stored(image, address).map(|stored| Some(field.used(stored))),
            None => Some(None),
        };
        let stored = self.bank.stored(image, address)?;
        // People write all ones as -1 or as 0xFFFF, whatever the type.
        let is_none = self.none.is_some_and(|none| self.bank.kind.wrap(none) == stored);
        Some(Row {
            game,
            bank: (!is_none && stored >= 0).then(|| self.bank.used(stored).cast_unsigned()),
            priority: setting(self.priority)?,
            volume: setting(self.volume)?.map(i32::cast_unsigned),
            note: setting(self.note)?,
            voice: setting(self.voice)?,
            name: None,
        })
    }
}
