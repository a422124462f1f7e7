//! A case as a PNG file: a still, a contact sheet or an animation.

use std::io::Write;
use std::num::NonZeroU16;

use super::case::Case;
use super::machine::geometry::WINDOW;
use super::machine::{Machine, Topic};
use super::picture::Picture;
use super::sheet::Sheet;
use crate::error::{Error, Result};
use crate::png_file::{self, png_error};

const FRAMES_PER_SECOND: u16 = 60;
/// The most frames that a sheet shows unless it is told which.
const USUAL_SHEET_CELLS: u32 = 16;

/// Which frames of a case a PNG file shows, and how.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    /// The last frame.
    Still,
    /// Frames side by side, each under its number.
    Sheet {
        /// The first frame shown. Frame 0 is always empty.
        from: u32,
        /// The step from one to the next; by default, one that gives at most 16.
        every: Option<NonZeroU16>,
        /// How many are in a row; by default, as many as in a column.
        per_row: Option<NonZeroU16>,
    },
    /// An animated PNG that loops, at the game's pace.
    Animation {
        /// The first frame shown. Frame 0 is always empty.
        from: u32,
        /// The step from one to the next.
        every: NonZeroU16,
    },
}

/// The frames that are shown.
#[derive(Debug, Clone, Copy)]
struct Selection {
    from: u32,
    every: u32,
}

impl Case {
    /// Runs the case and writes a PNG file. `machine` should be new, and made from the case's
    /// [`file`](Self::file) and [`settings`](Self::settings); afterwards it holds the warnings.
    pub fn render(&self, machine: &mut Machine, layout: Layout, out: impl Write) -> Result<()> {
        self.check_frames()?;
        let [width, height] =
            WINDOW.map(|side| (side * machine.settings.window_scale).ceil() as u32);
        let (width, height) = (self.width.unwrap_or(width), self.height.unwrap_or(height));
        let mut surface = Picture::new(width, height, self.background)?;
        match layout {
            Layout::Still => {
                let last = Selection { from: self.frames - 1, every: 1 };
                self.film(machine, &mut surface, last, self.draw_every_frame, |_, _| Ok(()))?;
                surface.write_png(out)
            }
            Layout::Sheet { from, every, per_row } => {
                let length = self.frames_from(from)?;
                let every = every.map_or(length.div_ceil(USUAL_SHEET_CELLS), |n| n.get().into());
                let mut sheet = Sheet::new(&surface, length.div_ceil(every), per_row)?;
                self.film(
                    machine,
                    &mut surface,
                    Selection { from, every },
                    true,
                    |frame, picture| {
                        sheet.push(frame, picture);
                        Ok(())
                    },
                )?;
                sheet.picture().write_png(out)
            }
            Layout::Animation { from, every } => {
                self.animate(machine, &mut surface, from, every, out)
            }
        }
    }

    fn frames_from(&self, from: u32) -> Result<u32> {
        let last = self.frames - 1;
        if from > last {
            let message = format!("the first frame to show is {from}, but the last one is {last}");
            return Err(Error::request(message));
        }
        Ok(self.frames - from)
    }

    fn animate(
        &self,
        machine: &mut Machine,
        surface: &mut Picture,
        from: u32,
        every: NonZeroU16,
        out: impl Write,
    ) -> Result<()> {
        let selection = Selection { from, every: every.get().into() };
        let count = self.frames_from(from)?.div_ceil(selection.every);
        let mut encoder = png_file::encoder(out, [surface.width(), surface.height()]);
        encoder.set_animated(count, 0).map_err(png_error)?;
        encoder.set_frame_delay(every.get(), FRAMES_PER_SECOND).map_err(png_error)?;
        let mut writer = encoder.write_header().map_err(png_error)?;
        self.film(machine, surface, selection, true, |_, picture| {
            writer.write_image_data(picture.pixels().as_flattened()).map_err(png_error)
        })?;
        writer.finish().map_err(png_error)
    }

    /// Draws the selected frames, and with `rehearse` goes through the motions for the others.
    fn film(
        &self,
        machine: &mut Machine,
        surface: &mut Picture,
        Selection { from, every }: Selection,
        rehearse: bool,
        mut take: impl FnMut(u32, &Picture) -> Result<()>,
    ) -> Result<()> {
        let mut all_blank = true;
        self.play(machine, |frame, machine| {
            let in_frame = |error: Error| error.during(format_args!("frame {frame}"));
            if frame < from || !(frame - from).is_multiple_of(every) {
                return if rehearse { machine.rehearse(surface).map_err(in_frame) } else { Ok(()) };
            }
            surface.clear(self.background);
            machine.draw(surface).map_err(in_frame)?;
            all_blank = all_blank && surface.pixels().iter().all(|it| it[..3] == self.background);
            take(frame, surface)
        })?;
        if all_blank {
            let cause = match machine.vms().next() {
                None => "no VM is left by the last frame",
                Some(_) => "the VMs are hidden, or outside it",
            };
            machine.warnings.once(Topic::Blank, || format!("the picture is empty: {cause}"));
        }
        Ok(())
    }
}
