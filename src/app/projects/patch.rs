//! The game that a patch starts from, and the file that it ends in. Every command that patches
//! goes through here.

use std::path::{Path, PathBuf};

use crate::app::kinds;
use crate::error::{Error, Result};
use crate::files::{self, Overwrite};
use crate::fx::Row;
use crate::game::{Container, Game};
use crate::image::Image;
use crate::project::{PackOptions, PatchFormat, Patched, Project, Rom, moved_len};

/// Someone would publish a whole game under one of these names, taking it for a patch.
const OTHER_PATCHES: [&str; 9] =
    ["aps", "bsdiff", "delta", "diff", "ebp", "patch", "rup", "vcdiff", "xdelta3"];
/// Less than this of a game's own data turns up in any patch by chance.
const NOTABLE_MOVED_LEN: usize = 4096;

/// Where a patched game goes: a whole ROM, a `.bps` or an `.ips` file, by its extension.
#[derive(Debug, Clone)]
pub(crate) struct PatchOutput {
    path: PathBuf,
    format: PatchFormat,
    overwrite: Overwrite,
}

impl PatchOutput {
    /// Fails at once if `path` would be refused.
    pub(crate) fn new(path: &Path, overwrite: Overwrite) -> Result<Self> {
        if path == Path::new("-") {
            return Err(Error::request("a patched game needs a file's name"));
        }
        kinds::require(path, &["gba", "agb", "bps", "ips"])?;
        let extension = kinds::extension(path);
        let format = match extension.as_str() {
            "bps" => PatchFormat::Bps,
            "ips" => PatchFormat::Ips,
            other if OTHER_PATCHES.contains(&other) => {
                let message = format!("a patch is written as .bps or .ips, and not as .{other}");
                return Err(Error::request(message).in_file(path));
            }
            _ => PatchFormat::Rom,
        };
        overwrite.check(path)?;
        Ok(Self { path: path.into(), format, overwrite })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn format(&self) -> PatchFormat {
        self.format
    }

    /// Options that keep new data where this kind of file can reach it.
    pub(crate) fn options(&self) -> PackOptions {
        PackOptions { format: self.format, ..PackOptions::default() }
    }

    /// Writes the file, and gives what the user should know before sharing it.
    pub(crate) fn write(&self, rom: &Rom, patched: &Patched) -> Result<Vec<String>> {
        let (original, new) = (&rom.image.bytes()[..rom.file_len], patched.image.bytes());
        let bytes = self.format.encode(original, new).map_err(|it| it.in_file(&self.path))?;
        files::write(&self.path, &bytes, self.overwrite)?;
        let moved = if self.format == PatchFormat::Ips { moved_len(original, new) } else { 0 };
        if moved < NOTABLE_MOVED_LEN {
            return Ok(Vec::new());
        }
        Ok(vec![format!(
            "the IPS patch holds {moved} bytes of the game's own data, which had to move; a .bps \
             patch would take them from the ROM"
        )])
    }
}

/// The cartridge image that `game` was opened from, with all that its profile knows.
pub(crate) fn rom_of(game: &Game) -> Result<Rom> {
    let refused = |why: String| Error::request(why).in_file(game.location());
    if game.container() != Container::Cartridge {
        let kind = game.container();
        return Err(refused(format!(
            "only a cartridge image can be patched, and this is a {kind}"
        )));
    }
    let mut rom = Rom::new(game.image().clone()).map_err(|error| error.in_file(game.location()))?;
    if game.member().is_none() && game.path().is_file() {
        // A dump that was cut short is read as if it were whole, but a patch is for the file as it is.
        let file = files::read(game.path(), Image::MAX_LEN as u64, "a cartridge image")?;
        if game.image().bytes().starts_with(&file) {
            rom.file_len = file.len();
        }
    }
    for known in &mut rom.songs {
        let address = known.song.address;
        if let Some(track) = game.tracks().iter().find(|track| track.song.address == address) {
            if track.has_title() {
                known.title.clone_from(&track.title);
            }
            known.game_numbers.clone_from(&track.game_numbers);
            known.params = track.params.clone();
        }
    }
    rom.slots = game.song_slots().into();
    rom.entry_points = game.profile().driver().clone();
    Ok(rom)
}

/// Puts `project` into `game`. Its effects and its table go in if it is this game's own, or if
/// `options` say so.
pub(crate) fn patch(
    project: &Project,
    game: &Game,
    rom: &mut Rom,
    options: &PackOptions,
) -> Result<Patched> {
    let has_effects = project.effect_count() > 0 || project.table().is_some();
    if has_effects && (options.effects || project.is_of(rom)) && !game.fx_banks().is_empty() {
        let effects = game.effects()?;
        rom.table = effects.has_table.then_some(effects.table);
        // A profile's rows may be edits that the ROM does not have yet.
        if game.profile().effects().for_bank(effects.bank.address).rows.is_some()
            && let Some(table) = &mut rom.table
            && let Ok(layout) = game.table_layout(&effects.bank)
        {
            for row in layout.read(game.image())?.into_rows() {
                let name = table.row(row.game).and_then(|known| known.name.clone());
                table.insert(Row { name, ..row });
            }
        }
        if !project.edited_rows(rom).rows().is_empty() {
            let layout = game.table_layout(&effects.bank);
            rom.table_layout =
                Some(layout.map_err(|it| it.during("the edited table cannot be written"))?);
        }
    }
    project.pack_into(rom, options).map_err(|error| error.in_file(game.location()))
}
