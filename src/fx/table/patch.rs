//! Writing rows into a game's own table.

use std::fmt;

use super::layout::{Field, TableLayout};
use super::{Row, Table};
use crate::error::{Error, Result};
use crate::image::{Address, Image};

/// The change to one row of a table in a ROM. It displays as `game 2: bank 24 to 7`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct RowPatch {
    /// The row as the ROM has it.
    pub before: Row,
    /// The row as it will be.
    pub after: Row,
    /// The bytes that change, with their new values.
    pub bytes: Vec<(Address, u8)>,
}

impl fmt::Display for RowPatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.before.describe_change(&self.after))
    }
}

impl TableLayout {
    /// What must change in `image` for its table to have the `wanted` rows. Other rows stay, and so
    /// do the settings that a wanted row leaves out.
    ///
    /// # Errors
    /// If the table has no such row, no column for a setting, or no way to store a value.
    pub fn patch(&self, image: &Image, wanted: &Table) -> Result<Vec<RowPatch>> {
        let stored = self.read(image)?;
        let mut bytes = image.bytes().to_vec();
        let mut expected = stored.clone();
        let mut patches = Vec::new();
        for row in wanted.rows() {
            let patch = self.patch_row(image, &stored, row, &mut bytes);
            let patch = patch.map_err(|error| error.during(format!("game number {}", row.game)))?;
            if patch.after != patch.before {
                expected.insert(patch.after.clone());
                patches.push(patch);
            }
        }
        // Rows behind pointers can share their bytes.
        let result = self.read(&Image::new(image.base(), bytes))?;
        match result.rows().iter().zip(expected.rows()).find(|(got, expected)| got != expected) {
            Some((got, _)) => Err(Error::request(format!(
                "game number {} shares its place in the table with a row that would differ from it",
                got.game
            ))),
            None => Ok(patches),
        }
    }

    /// Writes one row into `bytes`, which is a copy of the image.
    fn patch_row(
        &self,
        image: &Image,
        stored: &Table,
        wanted: &Row,
        bytes: &mut [u8],
    ) -> Result<RowPatch> {
        let Some(before) = stored.row(wanted.game) else {
            let (count, first) = (self.count, self.first);
            return Err(Error::request(format!(
                "the game's table has {count} rows from number {first}, and cannot grow"
            )));
        };
        let mut after = before.clone();
        let mut cells = Vec::new();
        if wanted.bank != before.bank {
            after.bank = wanted.bank;
            cells.push((self.bank, self.stored_bank(wanted.bank)?));
        }
        let mut set = |name: &str, field: Option<Field>, value: i32, is_default: bool| {
            match field {
                Some(field) => cells.push((field, field.stored_for(name, value)?)),
                None if is_default => {}
                None => {
                    return Err(Error::request(format!("the game's table has no {name} column")));
                }
            }
            Ok(field.map(|_| value))
        };
        if let Some(priority) = changed(before.priority, wanted.priority) {
            after.priority = set("priority", self.priority, priority, priority == 0)?;
        }
        if let Some(volume) = changed(before.volume, wanted.volume) {
            let is_full = volume >= Row::FULL_VOLUME;
            let volume = set("volume", self.volume, volume.cast_signed(), is_full)?;
            after.volume = volume.map(i32::cast_unsigned);
        }
        if let Some(note) = changed(before.note, wanted.note) {
            after.note = set("note", self.note, note, note == Row::OWN_NOTE)?;
        }
        if let Some(voice) = changed(before.voice, wanted.voice) {
            after.voice = set("voice", self.voice, voice, voice == Row::ANY_VOICE)?;
        }
        let mut changed_bytes = Vec::new();
        for (field, value) in cells {
            let index = u32::from(wanted.game.0 - self.first.0);
            let no_row = || Error::request("its pointer is null, so there is no row to write to");
            let address = self.fields_address(image, index).ok_or_else(no_row)?;
            changed_bytes.extend(field.write(value, address, image.base(), bytes));
        }
        Ok(RowPatch { before: before.clone(), after, bytes: changed_bytes })
    }

    fn stored_bank(&self, bank: Option<u32>) -> Result<i64> {
        let none = self.none.map(|none| self.bank.kind.wrap(none));
        let Some(bank) = bank else {
            // A negative number always means no sound.
            let none = none.unwrap_or(-1);
            if !self.bank.holds(none) {
                return Err(Error::request("the game's table has no way to say \"no sound\""));
            }
            return Ok(none);
        };
        let stored = self.bank.stored_for("bank number", bank.cast_signed())?;
        if Some(stored) == none || stored < 0 {
            return Err(Error::request(format!(
                "the game's table would take bank number {bank} for \"no sound\""
            )));
        }
        Ok(stored)
    }
}

fn changed<T: PartialEq>(before: Option<T>, wanted: Option<T>) -> Option<T> {
    if wanted == before { None } else { wanted }
}

impl Field {
    /// The stored number from which the game calculates `value`.
    fn stored_for(self, name: &str, value: i32) -> Result<i64> {
        let scale = i64::from(self.scale.unwrap_or(1));
        let scaled = i64::from(value) - i64::from(self.add.unwrap_or(0));
        if scaled.checked_rem(scale) != Some(0) {
            return Err(Error::request(format!(
                "the game's table holds the {name} in steps of {scale}, which miss {value}"
            )));
        }
        let stored = scaled / scale;
        // A word holds any value, since the game calculates in 32 bits.
        let stored = if self.kind.size() == 4 { self.kind.wrap(stored) } else { stored };
        if !self.holds(stored) {
            let place = match self.mask {
                Some(mask) => format!("{} bits", mask.count_ones()),
                None => format!("the {}", self.kind),
            };
            return Err(Error::request(format!(
                "a {name} of {value} does not fit {place} that the game's table has for it"
            )));
        }
        Ok(stored)
    }

    fn holds(self, stored: i64) -> bool {
        self.extract(self.kind.wrap(self.insert(0, stored))) == stored
    }

    /// `cell` with `stored` in this field's bits.
    fn insert(self, cell: i64, stored: i64) -> i64 {
        let Some(mask) = self.mask else { return stored };
        let moved = stored << mask.trailing_zeros();
        cell & !i64::from(mask) | moved & i64::from(mask)
    }

    /// Stores a number in a row that has been read before. Returns the bytes that changed.
    fn write(
        self,
        stored: i64,
        row: Address,
        base: Address,
        image: &mut [u8],
    ) -> Vec<(Address, u8)> {
        let address = row + self.offset.cast_unsigned();
        let start = address.0.wrapping_sub(base.0) as usize;
        let place = &mut image[start..][..self.kind.size() as usize];
        let new = self.insert(self.kind.decode(place), stored).to_le_bytes();
        let mut changed = Vec::new();
        for ((offset, byte), new) in (0..).zip(place).zip(new) {
            if *byte != new {
                *byte = new;
                changed.push((address + offset, new));
            }
        }
        changed
    }
}
