//! Pixels in memory, and their PNG form.

use std::fmt;
use std::io::Write;

use super::limits::MAX_SIDE;
use crate::error::{Error, Result};
use crate::png_file;

/// Red, green, blue and alpha, not premultiplied.
pub(super) type Rgba = [u8; 4];

/// A texture, a sprite, or a surface to draw on.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    width: u32,
    height: u32,
    pixels: Vec<Rgba>,
}

impl Picture {
    /// An opaque surface of one colour. Each side is from 1 to 8192 pixels.
    pub fn new(width: u32, height: u32, [r, g, b]: [u8; 3]) -> Result<Self> {
        if width == 0 || height == 0 {
            return Err(Error::request(format!("a picture of {width}x{height} has no pixels")));
        }
        check_sides("a picture", width, height)?;
        Ok(Self::from_fn(width, height, |_, _| [r, g, b, u8::MAX]))
    }

    pub(super) fn from_fn(width: u32, height: u32, pixel: impl Fn(u32, u32) -> Rgba) -> Self {
        let mut pixels = Vec::with_capacity(width as usize * height as usize);
        for y in 0..height {
            pixels.extend((0..width).map(|x| pixel(x, y)));
        }
        Self { width, height, pixels }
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

    /// Makes every pixel one opaque colour, ready for the next frame.
    pub fn clear(&mut self, [r, g, b]: [u8; 3]) {
        self.pixels.fill([r, g, b, u8::MAX]);
    }

    pub(super) fn row_mut(&mut self, y: u32) -> &mut [Rgba] {
        &mut self.pixels[y as usize * self.width as usize..][..self.width as usize]
    }

    /// Writes the picture as a PNG file.
    pub fn write_png(&self, output: impl Write) -> Result<()> {
        png_file::write(output, [self.width, self.height], &self.pixels)
    }
}

impl fmt::Debug for Picture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Picture({}x{})", self.width, self.height)
    }
}

pub(super) fn check_sides(what: &str, width: u32, height: u32) -> Result<()> {
    if width.max(height) > MAX_SIDE {
        let limit = format!("the limit of {MAX_SIDE} pixels a side");
        return Err(Error::limit(format!("{what} of {width}x{height} is over {limit}")));
    }
    Ok(())
}
