//! A contact sheet: frames in a grid, each under its number.

use std::num::NonZeroU16;

use super::limits::MAX_SHEET_PIXELS;
use super::picture::{Picture, Rgba};
use crate::error::{Error, Result};

const PAPER: Rgba = [48, 48, 48, 255];
const INK: Rgba = [230, 230, 230, 255];
const GAP: u32 = 4;
/// The side of one dot of a digit.
const DOT: u32 = 2;
const DIGIT_PITCH: u32 = 4 * DOT;
const CAPTION_HEIGHT: u32 = 6 * DOT;
/// Five rows of three dots, one octal digit for each row.
const DIGITS: [u16; 10] =
    [0o75557, 0o26227, 0o71747, 0o71717, 0o55711, 0o74717, 0o74757, 0o71111, 0o75757, 0o75717];

#[derive(Debug)]
pub(super) struct Sheet {
    picture: Picture,
    per_row: u32,
    /// From the corner of one cell to that of the next.
    pitch: [u32; 2],
    filled: u32,
}

impl Sheet {
    /// An empty sheet for `count` frames of the size of `frame`.
    pub(super) fn new(frame: &Picture, count: u32, per_row: Option<NonZeroU16>) -> Result<Self> {
        let per_row =
            per_row.map_or((count - 1).isqrt() + 1, |wanted| count.min(wanted.get().into()));
        let pitch = [frame.width() + GAP, frame.height() + CAPTION_HEIGHT + GAP];
        let [width, height] = [(per_row, pitch[0]), (count.div_ceil(per_row), pitch[1])]
            .map(|(cells, pitch)| u64::from(cells) * u64::from(pitch) + u64::from(GAP));
        if width * height > MAX_SHEET_PIXELS {
            return Err(Error::limit(format!(
                "a sheet of {width}x{height} is over the limit of {MAX_SHEET_PIXELS} pixels: \
                 show fewer or smaller frames"
            )));
        }
        let picture = Picture::from_fn(width as u32, height as u32, |_, _| PAPER);
        Ok(Self { picture, per_row, pitch, filled: 0 })
    }

    pub(super) fn push(&mut self, number: u32, frame: &Picture) {
        let left = GAP + self.filled % self.per_row * self.pitch[0];
        let top = GAP + self.filled / self.per_row * self.pitch[1];
        self.filled += 1;
        let caption = number.to_string();
        if caption.len() as u32 * DIGIT_PITCH <= self.pitch[0] {
            for (place, digit) in (0..).zip(caption.bytes()) {
                self.stamp(DIGITS[usize::from(digit - b'0')], left + place * DIGIT_PITCH, top);
            }
        }
        let rows = frame.pixels().chunks(frame.width() as usize);
        for (y, row) in (top + CAPTION_HEIGHT..).zip(rows) {
            self.picture.row_mut(y)[left as usize..][..row.len()].copy_from_slice(row);
        }
    }

    fn stamp(&mut self, dots: u16, left: u32, top: u32) {
        for y in 0..5 * DOT {
            for x in (0..3 * DOT).filter(|x| dots >> (14 - y / DOT * 3 - x / DOT) & 1 != 0) {
                self.picture.row_mut(top + y)[(left + x) as usize] = INK;
            }
        }
    }

    pub(super) fn picture(&self) -> &Picture {
        &self.picture
    }
}
