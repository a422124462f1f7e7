//! Pictures in memory and as PNG.

use super::Palette;
use crate::error::{Error, Result};

/// The most pixels in a picture, or in all the frames of an animation together.
const MAX_PIXELS: u64 = 1 << 26;
/// One video frame is 280896 / 16777216 s. This is that to within a millionth.
const FRAME_SECONDS: (u32, u32) = (1097, 65521);

pub(super) type Rgba = [u8; 4];
pub(super) const CLEAR: Rgba = [0; 4];
pub(super) const WHITE: Rgba = [0xFF; 4];

/// An RGBA picture of at least one pixel.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    width: u32,
    height: u32,
    pixels: Vec<Rgba>,
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Picture({}x{})", self.width, self.height)
    }
}

pub(super) fn check_size(width: u64, height: u64) -> Result<()> {
    if width.saturating_mul(height) <= MAX_PIXELS {
        return Ok(());
    }
    Err(Error::limit(format!("{width}x{height} is over the limit of {MAX_PIXELS} pixels")))
}

impl Picture {
    /// A transparent picture.
    pub(super) fn new(width: u32, height: u32) -> Result<Self> {
        let (width, height) = (width.max(1), height.max(1));
        check_size(width.into(), height.into())?;
        Ok(Self { width, height, pixels: vec![CLEAR; width as usize * height as usize] })
    }

    /// The width in pixels.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The height in pixels.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// Red, green, blue and alpha for each pixel, row by row from the top.
    pub fn rgba(&self) -> &[u8] {
        self.pixels.as_flattened()
    }

    /// The picture as a PNG file.
    pub fn to_png(&self) -> Result<Vec<u8>> {
        self.encode(|encoder| {
            let mut writer = encoder.write_header()?;
            writer.write_image_data(self.rgba())?;
            writer.finish()
        })
    }

    /// A looping animated PNG of pictures of one size, each shown for a number of video frames.
    pub(super) fn animate(frames: &[(Self, u8)]) -> Result<Vec<u8>> {
        let (first, _) = frames.first().ok_or_else(|| Error::request("it has no keyframes"))?;
        first.encode(|mut encoder| {
            encoder.set_animated(frames.len() as u32, 0)?;
            let mut writer = encoder.write_header()?;
            for (picture, duration) in frames {
                // Both terms must fit 16 bits, so a long delay gets a coarser fraction.
                let ticks = u32::from(*duration) * FRAME_SECONDS.0;
                let scale = ticks.div_ceil(u16::MAX.into()).max(1);
                writer.set_frame_delay((ticks / scale) as u16, (FRAME_SECONDS.1 / scale) as u16)?;
                writer.write_image_data(picture.rgba())?;
            }
            writer.finish()
        })
    }

    fn encode(
        &self,
        write: impl FnOnce(
            png::Encoder<'_, &mut Vec<u8>>,
        ) -> std::result::Result<(), png::EncodingError>,
    ) -> Result<Vec<u8>> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.width, self.height);
        encoder.set_color(png::ColorType::Rgba);
        write(encoder).map_err(|error| Error::request(format!("cannot make a PNG: {error}")))?;
        Ok(file)
    }

    /// Lays `colour` over a pixel, if that is inside.
    pub(super) fn paint(&mut self, x: u32, y: u32, colour: Rgba) {
        if x >= self.width || y >= self.height || colour[3] == 0 {
            return;
        }
        let pixel = &mut self.pixels[y as usize * self.width as usize + x as usize];
        *pixel = if colour[3] == 0xFF { colour } else { blend(colour, *pixel) };
    }

    pub(super) fn fill(&mut self, [left, top]: [u32; 2], [width, height]: [u32; 2], colour: Rgba) {
        for y in top..top + height {
            (left..left + width).for_each(|x| self.paint(x, y, colour));
        }
    }

    pub(super) fn paste(&mut self, [left, top]: [u32; 2], other: &Self) {
        for (y, row) in (top..).zip(other.pixels.chunks(other.width as usize)) {
            (left..).zip(row).for_each(|(x, &colour)| self.paint(x, y, colour));
        }
    }

    /// Draws an 8x8 tile of 32 or 64 bytes. Pixel value 0 is not drawn.
    pub(super) fn draw_tile(&mut self, [left, top]: [u32; 2], tile: &[u8], style: TileStyle<'_>) {
        let mirror = |flip, position: u32| if flip { 7 - position } else { position };
        for index in 0..64 {
            let (value, first_colour) = match tile.len() {
                64 => (tile[index], 0),
                _ => (tile[index / 2] >> (index % 2 * 4) & 0xF, style.row << 4),
            };
            if value != 0 {
                let x = left + mirror(style.flip_x, index as u32 % 8);
                let y = top + mirror(style.flip_y, index as u32 / 8);
                self.paint(x, y, style.palette.rgba(first_colour | value));
            }
        }
    }
}

fn blend(top: Rgba, under: Rgba) -> Rgba {
    let top_weight = u32::from(top[3]) * 0xFF;
    let under_weight = u32::from(under[3]) * u32::from(0xFF - top[3]);
    let total = top_weight + under_weight;
    let mix = |index: usize| {
        (u32::from(top[index]) * top_weight + u32::from(under[index]) * under_weight) / total
    };
    [mix(0), mix(1), mix(2), total / 0xFF].map(|channel| channel as u8)
}

/// The size of an 8x8 tile.
pub(super) fn tile_len(bpp: u8) -> usize {
    8 * usize::from(bpp)
}

/// How to draw a tile.
#[derive(Clone, Copy)]
pub(super) struct TileStyle<'a> {
    pub(super) palette: &'a Palette,
    /// The palette row, which a tile of 8 bits ignores.
    pub(super) row: u8,
    pub(super) flip_x: bool,
    pub(super) flip_y: bool,
}
