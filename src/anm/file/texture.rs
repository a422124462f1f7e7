//! Embedded textures: the THTX block and its pixel formats.

use super::reader::Region;
use crate::anm::picture::{Rgba, check_sides};
use crate::error::{Error, Result};

const HEAD_BYTES: usize = 16;
const OPAQUE: u8 = u8::MAX;
const TRANSPARENT: Rgba = [0; 4];

/// Named by its channels, most significant bits first.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    A8R8G8B8,
    A1R5G5B5,
    R5G6B5,
    R8G8B8,
    A4R4G4B4,
    A8R3G3B2,
    /// Alpha to the game, and grey to the community's tools.
    A8,
    R3G3B2,
}

impl Format {
    fn numbered(number: u16) -> Option<Self> {
        Some(match number {
            1 => Self::A8R8G8B8,
            2 => Self::A1R5G5B5,
            3 => Self::R5G6B5,
            4 => Self::R8G8B8,
            5 => Self::A4R4G4B4,
            6 => Self::A8R3G3B2,
            7 => Self::A8,
            8 => Self::R3G3B2,
            _ => return None,
        })
    }

    fn pixel_bytes(self) -> usize {
        match self {
            Self::A8R8G8B8 => 4,
            Self::R8G8B8 => 3,
            Self::A1R5G5B5 | Self::R5G6B5 | Self::A4R4G4B4 | Self::A8R3G3B2 => 2,
            Self::A8 | Self::R3G3B2 => 1,
        }
    }

    /// The pixel at the start of `bytes`.
    #[inline(always)]
    fn decode(self, bytes: &[u8]) -> Rgba {
        let word = |shift, bits| channel(u16::from_le_bytes([bytes[0], bytes[1]]), shift, bits);
        let byte = |shift, bits| channel(bytes[0].into(), shift, bits);
        match self {
            Self::A8R8G8B8 => [bytes[2], bytes[1], bytes[0], bytes[3]],
            Self::A1R5G5B5 => [word(10, 5), word(5, 5), word(0, 5), word(15, 1)],
            Self::R5G6B5 => [word(11, 5), word(5, 6), word(0, 5), OPAQUE],
            Self::R8G8B8 => [bytes[2], bytes[1], bytes[0], OPAQUE],
            Self::A4R4G4B4 => [word(8, 4), word(4, 4), word(0, 4), word(12, 4)],
            Self::A8R3G3B2 => [byte(5, 3), byte(2, 3), byte(0, 2), bytes[1]],
            Self::A8 => [0, 0, 0, bytes[0]],
            Self::R3G3B2 => [byte(5, 3), byte(2, 3), byte(0, 2), OPAQUE],
        }
    }
}

/// Takes `bits` bits out of a pixel, and widens them to eight by repeating them.
#[inline]
fn channel(pixel: u16, shift: u32, bits: u32) -> u8 {
    let top = ((pixel >> shift) as u8) << (u8::BITS - bits);
    [bits, 2 * bits, 4 * bits].iter().fold(top, |wide, &filled| wide | wide.unbounded_shr(filled))
}

#[derive(Debug, serde::Serialize)]
pub(super) struct Thtx {
    size: u32,
    #[serde(rename = "format")]
    pub(super) format_number: u16,
    pub(super) width: u16,
    pub(super) height: u16,
    #[serde(skip)]
    pub(super) format: Format,
    /// Where the pixels start in the file.
    #[serde(skip)]
    start: usize,
}

impl Thtx {
    pub(super) fn read(region: Region, offset: usize) -> Result<Self> {
        let head = region.record::<HEAD_BYTES>(offset, "the THTX block")?;
        if !head.0.starts_with(b"THTX") {
            let position = region.position(offset);
            return Err(Error::malformed(format!("expected THTX at file offset {position}")));
        }
        let (format_number, width, height) = (head.u16(6), head.u16(8), head.u16(10));
        check_sides("a texture", width.into(), height.into())?;
        let format = Format::numbered(format_number).ok_or_else(|| {
            Error::unsupported(format!("texture format {format_number} is not one of 1 to 8"))
        })?;
        let size = head.u32(12);
        let pixels = region.bytes(offset + HEAD_BYTES, size as usize, "the pixel data")?;
        let needed = usize::from(width) * usize::from(height) * format.pixel_bytes();
        if pixels.len() < needed {
            return Err(too_short(pixels, needed));
        }
        let start = region.position(offset + HEAD_BYTES);
        Ok(Self { size, format_number, width, height, format, start })
    }

    pub(super) fn texels<'a>(&self, file: &'a [u8]) -> Texels<'a> {
        let (width, height) = (self.width.into(), self.height.into());
        Texels { bytes: &file[self.start..], format: self.format, width, height }
    }
}

fn too_short(pixels: &[u8], needed: usize) -> Error {
    if pixels.starts_with(b"\x89PNG") || pixels.starts_with(b"\xFF\xD8\xFF") {
        return Error::unsupported("the texture is PNG or JPEG data, as in later games");
    }
    let found = pixels.len();
    Error::malformed(format!("the texture needs {needed} bytes of pixel data, but has {found}"))
}

/// A texture's pixels, decoded as they are asked for. All around them is transparent black.
#[derive(Debug, Clone, Copy)]
pub(in crate::anm) struct Texels<'a> {
    bytes: &'a [u8],
    format: Format,
    pub(super) width: u32,
    pub(super) height: u32,
}

impl Texels<'_> {
    /// What stands in for a texture that the file does not hold.
    pub(in crate::anm) const ABSENT: Self =
        Self { bytes: &[], format: Format::A8, width: 0, height: 0 };

    #[inline(always)]
    fn get(&self, x: u32, y: u32) -> Option<Rgba> {
        if x >= self.width || y >= self.height {
            return None;
        }
        let index = y as usize * self.width as usize + x as usize;
        Some(self.format.decode(&self.bytes[index * self.format.pixel_bytes()..]))
    }

    #[inline(always)]
    pub(in crate::anm) fn drawn(&self, x: u32, y: u32) -> Rgba {
        self.get(x, y).unwrap_or(TRANSPARENT)
    }

    pub(super) fn exported(&self, x: u32, y: u32) -> Rgba {
        match self.get(x, y) {
            Some([.., level]) if self.format == Format::A8 => [level, level, level, OPAQUE],
            texel => texel.unwrap_or(TRANSPARENT),
        }
    }
}
