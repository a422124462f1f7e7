//! What emulators and cheat devices put around the contents of a cartridge's save chip.

use std::io::Read;

use serde::Serialize;

use super::{EEPROM_LEN, ERASED};
use crate::error::{Error, Result};

/// VBA Next keeps room for the largest flash chip, and the EEPROM after it.
const FLASH_LEN: usize = 0x2_0000;
const VBA_NEXT_LEN: usize = FLASH_LEN + 0x2000;
/// Nothing that holds only a save chip unpacks to more.
const MAX_UNPACKED_LEN: usize = 1 << 20;

const RZIP_MAGIC: &[u8] = b"#RZIPv\x01#";
const RZIP_HEADER_LEN: usize = 20;
const NO_CASH_MAGIC: &[u8] = b"NocashGbaBackupMediaSavDataFile\x1A";
const NO_CASH_HEADER_LEN: usize = 0x44;
const SHARK_PORT_MAGIC: &[u8] = b"\x0D\0\0\0SharkPortSave";
/// Within a SharkPort file's data, the part of the cartridge's header that comes first.
const SHARK_PORT_GAME_LEN: usize = 0x1C;
const GAME_SHARK_MAGIC: &[u8] = b"ADVSAVEG";
const GAME_SHARK_HEADER_LEN: usize = 0x430;

/// A kind of file that holds more than the save chip.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum SaveWrapper {
    /// RetroArch's compression, around any other kind.
    Rzip,
    /// The `.srm` of RetroArch's VBA Next and its relatives.
    VbaNext,
    /// The `.sav` of no$gba, compressed or not.
    NoCashGba,
    /// The `.sps` or `.xps` of GameShark and Action Replay, which emulators export too.
    SharkPort,
    /// The `.gsv` of GameShark SP.
    GameSharkSp,
}

impl std::fmt::Display for SaveWrapper {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Rzip => "compressed by RetroArch",
            Self::VbaNext => "VBA Next",
            Self::NoCashGba => "no$gba",
            Self::SharkPort => "SharkPort",
            Self::GameSharkSp => "GameShark SP",
        })
    }
}

/// The save chip's contents, and what was around them, outermost first.
pub(super) fn unwrap(file: &[u8]) -> Result<(Vec<u8>, Vec<SaveWrapper>)> {
    let damaged = |kind| Error::malformed(format!("this save ({kind}) is cut short or damaged"));
    let mut wrappers = Vec::new();
    let mut bytes = file.to_vec();
    if bytes.starts_with(RZIP_MAGIC) {
        wrappers.push(SaveWrapper::Rzip);
        bytes = inflate_rzip(&bytes).ok_or_else(|| damaged(SaveWrapper::Rzip))?;
    }
    if let Some((kind, contents)) = open(&bytes) {
        wrappers.push(kind);
        bytes = contents.ok_or_else(|| damaged(kind))?;
    }
    // A dumper that takes the small EEPROM for a larger chip reads it again and again.
    let first = &bytes[..bytes.len().min(EEPROM_LEN)];
    if bytes.chunks(EEPROM_LEN).all(|part| part == first) {
        bytes.truncate(EEPROM_LEN);
    }
    Ok((bytes, wrappers))
}

/// The file's kind, if it has one, and its contents, if they can be read.
fn open(file: &[u8]) -> Option<(SaveWrapper, Option<Vec<u8>>)> {
    if file.starts_with(NO_CASH_MAGIC) {
        Some((SaveWrapper::NoCashGba, no_cash(file)))
    } else if file.starts_with(SHARK_PORT_MAGIC) {
        Some((SaveWrapper::SharkPort, shark_port(file)))
    } else if file.starts_with(GAME_SHARK_MAGIC) {
        Some((SaveWrapper::GameSharkSp, file.get(GAME_SHARK_HEADER_LEN..).map(<[u8]>::to_vec)))
    } else if file.len() == VBA_NEXT_LEN {
        let (flash, eeprom) = file.split_at(FLASH_LEN);
        let is_unused = eeprom.iter().all(|&byte| byte == ERASED || byte == 0);
        Some((SaveWrapper::VbaNext, Some(if is_unused { flash } else { eeprom }.to_vec())))
    } else {
        None
    }
}

/// Takes a little-endian word off the front.
fn word(rest: &mut &[u8]) -> Option<usize> {
    let bytes = rest.split_off(..4)?.try_into().ok()?;
    Some(u32::from_le_bytes(bytes) as usize)
}

/// Takes a length, and that many bytes, off the front.
fn counted<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let len = word(rest)?;
    rest.split_off(..len)
}

fn inflate_rzip(file: &[u8]) -> Option<Vec<u8>> {
    let mut rest = file.get(RZIP_HEADER_LEN..)?;
    let mut bytes = Vec::new();
    while !rest.is_empty() {
        let chunk = flate2::read::ZlibDecoder::new(counted(&mut rest)?);
        chunk.take(MAX_UNPACKED_LEN as u64).read_to_end(&mut bytes).ok()?;
        if bytes.len() >= MAX_UNPACKED_LEN {
            return None;
        }
    }
    Some(bytes)
}

fn shark_port(file: &[u8]) -> Option<Vec<u8>> {
    let mut rest = &file[SHARK_PORT_MAGIC.len()..];
    let _console = word(&mut rest)?;
    let _title = counted(&mut rest)?;
    let _date = counted(&mut rest)?;
    let _notes = counted(&mut rest)?;
    counted(&mut rest)?.get(SHARK_PORT_GAME_LEN..).map(<[u8]>::to_vec)
}

fn no_cash(file: &[u8]) -> Option<Vec<u8>> {
    const STORED: usize = 0;
    const RUN_LENGTHS: usize = 1;
    let mut rest = file.get(NO_CASH_HEADER_LEN..)?;
    let mut bytes = match word(&mut rest)? {
        STORED => counted(&mut rest)?.to_vec(),
        // The packed and the unpacked length come first.
        RUN_LENGTHS => expand_runs(rest.get(8..)?)?,
        _ => return None,
    };
    // It stores no more than the game has written.
    bytes.resize(bytes.len().max(EEPROM_LEN), ERASED);
    Some(bytes)
}

fn expand_runs(mut rest: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    while bytes.len() < MAX_UNPACKED_LEN {
        match usize::from(*rest.split_off_first()?) {
            0 => return Some(bytes),
            count @ 1..0x80 => bytes.extend_from_slice(rest.split_off(..count)?),
            0x80 => {
                let &[value, low, high] = rest.split_off(..3)? else { return None };
                bytes.resize(bytes.len() + usize::from(u16::from_le_bytes([low, high])), value);
            }
            code => bytes.resize(bytes.len() + code - 0x80, *rest.split_off_first()?),
        }
    }
    None
}
