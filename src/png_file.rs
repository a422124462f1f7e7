//! What the A2M and ANM pictures share in being written as PNG.

use std::io::Write;

use crate::error::{Error, Result};

/// Writes a still picture, whose `pixels` go row by row from the top.
pub(crate) fn write(output: impl Write, size: [u32; 2], pixels: &[[u8; 4]]) -> Result<()> {
    let mut writer = encoder(output, size).write_header().map_err(png_error)?;
    writer.write_image_data(pixels.as_flattened()).map_err(png_error)?;
    writer.finish().map_err(png_error)
}

/// An encoder for pixels of red, green, blue and alpha.
pub(crate) fn encoder<W: Write>(output: W, [width, height]: [u32; 2]) -> png::Encoder<'static, W> {
    let mut encoder = png::Encoder::new(output, width, height);
    encoder.set_color(png::ColorType::Rgba);
    encoder
}

pub(crate) fn png_error(error: png::EncodingError) -> Error {
    match error {
        png::EncodingError::IoError(error) => Error::from(error).during("cannot write the picture"),
        error => Error::request(format!("cannot make a PNG: {error}")),
    }
}
