//! Colours.

use serde::Serialize;

use super::decoder::require_aligned;
use super::picture::{Colours, Rgba};
use super::{Decoder, Picture};
use crate::error::{Error, Result};
use crate::image::{Address, Record};

const MAX_COLOURS: u16 = 256;
const ROW_LEN: u32 = 16;
const SWATCH_SIDE: u32 = 16;

/// Up to 256 colours, in rows of 16.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Palette {
    /// The colours as stored: five bits each of red, green and blue, from the lowest bit.
    pub bgr555: Vec<u16>,
}

impl Palette {
    /// A ramp that tells pixel values apart at the given depth, for when no palette is known.
    fn greys(bpp: u8) -> Self {
        let level = |index: u16| if bpp == 8 { index / 8 } else { index % 16 * 2 + 1 };
        Self { bgr555: (0..MAX_COLOURS).map(|index| level(index) * 0x0421).collect() }
    }

    /// Colour `index` with eight bits a channel. One past the end of the palette is black.
    pub fn rgb(&self, index: u8) -> [u8; 3] {
        let colour = self.bgr555.get(usize::from(index)).copied().unwrap_or(0);
        [0, 5, 10].map(|shift| (colour >> shift & 0x1F) as u8).map(|level| level << 3 | level >> 2)
    }

    fn colours(&self) -> Colours {
        std::array::from_fn(|index| self.rgba(index as u8))
    }

    fn rgba(&self, index: u8) -> Rgba {
        let [red, green, blue] = self.rgb(index);
        [red, green, blue, 0xFF]
    }

    /// A square of 16 pixels for each colour, 16 to a row.
    pub(crate) fn picture(&self) -> Result<Picture> {
        let count = self.bgr555.len().min(MAX_COLOURS.into()) as u32;
        let mut picture =
            Picture::new(count.min(ROW_LEN) * SWATCH_SIDE, count.div_ceil(ROW_LEN) * SWATCH_SIDE)?;
        for index in 0..count {
            let corner = [index % ROW_LEN, index / ROW_LEN].map(|place| place * SWATCH_SIDE);
            picture.fill(corner, [SWATCH_SIDE; 2], self.rgba(index as u8));
        }
        Ok(picture)
    }
}

impl Decoder {
    /// Reads `count` colours. Any two bytes are a colour, so a wrong address cannot be told.
    pub fn palette(&self, address: Address, count: u16) -> Result<Palette> {
        const WHAT: &str = "a palette";
        if !(1..=MAX_COLOURS).contains(&count) {
            return Err(Error::limit(format!(
                "a palette has 1 to {MAX_COLOURS} colours, not {count}"
            )));
        }
        require_aligned(WHAT, address, 2)?;
        let bgr555 =
            self.array(address, count.into(), WHAT, |colour: Record<'_, 2>| colour.u16(0))?;
        Ok(Palette { bgr555 })
    }

    /// The colours at `address`, or greys. A palette near the end of the image may be short.
    pub(super) fn colours_or_greys(&self, address: Option<Address>, bpp: u8) -> Result<Colours> {
        let Some(address) = address else { return Ok(Palette::greys(bpp).colours()) };
        let available = self.image.tail(address).len() / 2;
        let count = available.clamp(ROW_LEN as usize, MAX_COLOURS.into());
        Ok(self.palette(address, count as u16)?.colours())
    }
}
