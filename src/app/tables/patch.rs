//! Writing rows and effects into a copy of a game.

use std::path::Path;

use super::TableEditor;
use crate::app::projects::{PatchOutput, rom_of};
use crate::error::{Error, Result};
use crate::files::{self, Overwrite};
use crate::fx::{Sheet, TableLayout};
use crate::game::Game;
use crate::gax::BankNumber;
use crate::image::Image;
use crate::project::{Patched, Rom};

const MAX_WAV_BYTES: u64 = 128 << 20;

impl TableEditor {
    /// Writes the rows that differ from the ROM's into a copy of it, or into a `.bps` or `.ips`
    /// patch. Returns each change in words.
    pub(crate) fn write_into_game(
        &self,
        game: &Game,
        path: &Path,
        overwrite: Overwrite,
    ) -> Result<Vec<String>> {
        let output = PatchOutput::new(path, overwrite)?;
        let rom = rom_of(game)?;
        let patched = self.patch_rows(game, None)?;
        output.write(&rom, &patched)?;
        Ok(patched.changes)
    }

    /// The game with the rows of `sheet` in its own table, or else with those in force. No other
    /// byte changes.
    pub(crate) fn patch_rows(&self, game: &Game, sheet: Option<&Sheet>) -> Result<Patched> {
        let layout = self.layout_in_rom(game)?;
        let wanted = match sheet {
            Some(sheet) => sheet.rows_over(&layout.read(&self.image)?)?,
            None => self.effects.table.clone(),
        };
        let patches = layout.patch(&self.image, &wanted)?;
        if patches.is_empty() && sheet.is_none() {
            return Err(Error::request("no row differs from the game's own table"));
        }
        let mut bytes = self.image.bytes().to_vec();
        let mut changes = Vec::new();
        for patch in &patches {
            let row = &patch.after;
            // The driver checks nothing, and would take whatever lies there for an effect.
            if row.bank != patch.before.bank
                && row.bank.is_some()
                && !row.sounds(&self.effects.bank)
            {
                return Err(Error::request(format!(
                    "game number {}: the bank has no effect {}",
                    row.game,
                    row.bank_text()
                )));
            }
            for &(address, byte) in &patch.bytes {
                bytes[address.0.wrapping_sub(self.image.base().0) as usize] = byte;
            }
            changes.push(patch.to_string());
        }
        Ok(Patched { image: Image::new(self.image.base(), bytes), changes, warnings: Vec::new() })
    }

    fn layout_in_rom(&self, game: &Game) -> Result<TableLayout> {
        match self.layout() {
            Some(layout) => Ok(layout.clone()),
            None => game.table_layout(&self.effects.bank),
        }
    }

    /// The game with one effect replaced by a WAV file. Its changes name every row that plays it.
    pub(crate) fn replace_effect(
        &self,
        rom: &mut Rom,
        effect: BankNumber,
        wav: &Path,
        output: &PatchOutput,
    ) -> Result<Patched> {
        let sound = files::read(wav, MAX_WAV_BYTES, "a WAV file")?;
        rom.table = self.effects.has_table.then(|| self.effects.table.clone());
        let patched = rom.replace_effect(&self.effects.bank, effect, &sound, &output.options());
        patched.map_err(|error| error.in_file(wav))
    }
}
