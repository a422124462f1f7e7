//! Pictures in memory and as PNG.

use std::array::from_fn;
use std::io::Write;

use crate::error::{Error, Result};
use crate::png_file::{self, png_error};

/// The most pixels in a picture, or in all the frames of an animation together.
const MAX_PIXELS: u64 = 1 << 26;
/// One video frame is 280896 / 16777216 s. This is that to within a millionth.
const FRAME_SECONDS: (u32, u32) = (1097, 65521);

pub(super) type Rgba = [u8; 4];
/// The colour of each pixel value.
pub(super) type Colours = [Rgba; 256];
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

    /// Red, green, blue and alpha of each pixel, top row first.
    pub fn pixels(&self) -> &[[u8; 4]] {
        &self.pixels
    }

    /// Writes the picture as a PNG file.
    pub fn write_png(&self, output: impl Write) -> Result<()> {
        png_file::write(output, [self.width, self.height], &self.pixels)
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
            for x in left..left + width {
                self.paint(x, y, colour);
            }
        }
    }

    /// The picture on a transparent one that is at least `width` by `height`.
    pub(super) fn extended(&self, width: u32, height: u32) -> Result<Self> {
        let mut larger = Self::new(width.max(self.width), height.max(self.height))?;
        let rows = larger.pixels.chunks_mut(larger.width as usize);
        for (row, own) in rows.zip(self.pixels.chunks(self.width as usize)) {
            row[..own.len()].copy_from_slice(own);
        }
        Ok(larger)
    }

    /// Draws an 8x8 tile of 32 or 64 bytes, all of it inside. Pixel value 0 is not drawn.
    pub(super) fn draw_tile(&mut self, [left, top]: [u32; 2], tile: &[u8], style: TileStyle<'_>) {
        for (y, stored) in (0..).zip(tile.chunks(tile.len() / 8)) {
            let (mut values, first_colour) = match stored.first_chunk::<8>() {
                Some(&bytes) => (bytes, 0),
                None => (from_fn(|x| stored[x / 2] >> (x % 2 * 4) & 0xF), style.row << 4),
            };
            if style.flip_x {
                values.reverse();
            }
            let y = top + if style.flip_y { 7 - y } else { y };
            let row = &mut self.pixels[y as usize * self.width as usize + left as usize..][..8];
            for (pixel, value) in row.iter_mut().zip(values).filter(|&(_, value)| value != 0) {
                *pixel = style.colours[usize::from(first_colour | value)];
            }
        }
    }
}

/// Writes a looping animated PNG of pictures of one `size`, each shown for a number of video frames.
pub(super) fn write_animation(
    output: impl Write,
    size: [u32; 2],
    frames: impl ExactSizeIterator<Item = Result<(Picture, u8)>>,
) -> Result<()> {
    let mut encoder = png_file::encoder(output, size);
    encoder.set_animated(frames.len() as u32, 0).map_err(png_error)?;
    let mut writer = encoder.write_header().map_err(png_error)?;
    for frame in frames {
        let (picture, duration) = frame?;
        // Both terms must fit 16 bits, so a long delay gets a coarser fraction.
        let ticks = u32::from(duration) * FRAME_SECONDS.0;
        let scale = ticks.div_ceil(u16::MAX.into()).max(1);
        let [numerator, denominator] = [ticks, FRAME_SECONDS.1].map(|term| (term / scale) as u16);
        writer.set_frame_delay(numerator, denominator).map_err(png_error)?;
        writer.write_image_data(picture.pixels.as_flattened()).map_err(png_error)?;
    }
    writer.finish().map_err(png_error)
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
    pub(super) colours: &'a Colours,
    /// The palette row, which a tile of 8 bits ignores.
    pub(super) row: u8,
    pub(super) flip_x: bool,
    pub(super) flip_y: bool,
}
