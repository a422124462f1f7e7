//! Textures and sprites as pictures and as PNG files.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::texture::Texels;
use super::{AnmFile, Sprite};
use crate::anm::limits::MAX_EXPORT_PIXELS;
use crate::anm::picture::{Picture, check_sides};
use crate::error::{Error, Result};
use crate::files::{self, OutputFile, Overwrite};
use crate::text::FileNames;

/// Larger pictures are made one at a time, so that memory does not grow with the number of cores.
const MAX_PARALLEL_PIXELS: u64 = 1 << 22;

/// A rectangle of a texture that has at least one pixel.
#[derive(Debug)]
struct Cutting<'a> {
    texels: Texels<'a>,
    corner: [i32; 2],
    size: [u32; 2],
}

impl Cutting<'_> {
    fn area(&self) -> u64 {
        u64::from(self.size[0]) * u64::from(self.size[1])
    }

    fn save(&self, path: &Path, overwrite: Overwrite) -> Result<()> {
        let mut output = OutputFile::create(path, overwrite)?;
        self.picture().write_png(&mut output).map_err(|error| error.in_file(path))?;
        output.finish()
    }

    fn picture(&self) -> Picture {
        let [left, top] = self.corner;
        // Left of the texture and above it, the sums wrap to places far outside.
        Picture::from_fn(self.size[0], self.size[1], |x, y| {
            self.texels.exported(x.wrapping_add_signed(left), y.wrapping_add_signed(top))
        })
    }
}

impl AnmFile {
    /// The texture of the entry with this index, if the file holds its pixels.
    pub fn texture(&self, entry: usize) -> Option<Picture> {
        self.entries.get(entry)?;
        Some(self.whole(entry)?.picture())
    }

    /// Writes each texture whose pixels the file holds into `folder`, as `ENTRY-NAME.png`.
    ///
    /// Returns one item for each entry: its file, if it has one.
    pub fn export_textures(
        &self,
        folder: impl AsRef<Path>,
        overwrite: Overwrite,
    ) -> Result<Vec<Option<PathBuf>>> {
        let cuttings = self.entries.iter().enumerate().map(|(index, entry)| {
            let name = entry.header.name.rsplit(['/', '\\']).next().unwrap_or_default();
            let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
            self.whole(index).map(|cutting| (format!("{index:03}-{stem}"), cutting))
        });
        self.export(cuttings.collect(), folder.as_ref(), overwrite)
    }

    /// Writes each sprite that has pixels into `folder`, as `sprite-INDEX.png`.
    ///
    /// Returns one item for each sprite: its file, if it has one.
    pub fn export_sprites(
        &self,
        folder: impl AsRef<Path>,
        overwrite: Overwrite,
    ) -> Result<Vec<Option<PathBuf>>> {
        let cuttings = self.sprites.iter().enumerate().map(|(index, sprite)| {
            let cutting = (self.cut(sprite))
                .map_err(|error| self.blame(error.during(format_args!("sprite {index}"))))?;
            Ok(cutting.map(|cutting| (format!("sprite-{index:03}"), cutting)))
        });
        self.export(cuttings.collect::<Result<_>>()?, folder.as_ref(), overwrite)
    }

    fn whole(&self, entry: usize) -> Option<Cutting<'_>> {
        let texels = self.texels(entry)?;
        let size = [texels.width, texels.height];
        (!size.contains(&0)).then_some(Cutting { texels, corner: [0, 0], size })
    }

    /// Every pixel that the sprite touches. A negative size counts backwards from the corner.
    fn cut(&self, sprite: &Sprite) -> Result<Option<Cutting<'_>>> {
        let Some(texels) = self.texels(sprite.entry) else { return Ok(None) };
        let [(left, width), (top, height)] = [0, 1].map(|axis| {
            let from = f64::from(sprite.corner[axis]);
            let to = from + f64::from(sprite.size[axis]);
            let first = from.min(to).floor();
            (first as i32, (from.max(to).ceil() - first) as u32)
        });
        check_sides("a size", width, height)?;
        let cutting = Cutting { texels, corner: [left, top], size: [width, height] };
        Ok((width > 0 && height > 0).then_some(cutting))
    }

    fn export(
        &self,
        cuttings: Vec<Option<(String, Cutting)>>,
        folder: &Path,
        overwrite: Overwrite,
    ) -> Result<Vec<Option<PathBuf>>> {
        let pixels: u64 = cuttings.iter().flatten().map(|(_, cutting)| cutting.area()).sum();
        if pixels > MAX_EXPORT_PIXELS {
            return Err(self.blame(Error::limit(format!(
                "{pixels} pixels are over the limit of {MAX_EXPORT_PIXELS} for one export"
            ))));
        }
        let mut names = FileNames::default();
        let mut path = |name: &str| folder.join(names.unique(name) + ".png");
        let jobs: Vec<_> = (cuttings.into_iter())
            .map(|named| named.map(|(name, cutting)| (path(&name), cutting)))
            .collect();
        jobs.iter().flatten().try_for_each(|(path, _)| overwrite.check(path))?;
        if pixels > 0 {
            files::create_folder(folder)?;
        }
        let (small, large): (Vec<_>, Vec<_>) =
            jobs.iter().flatten().partition(|(_, cutting)| cutting.area() <= MAX_PARALLEL_PIXELS);
        small.par_iter().try_for_each(|(path, cutting)| cutting.save(path, overwrite))?;
        large.iter().try_for_each(|(path, cutting)| cutting.save(path, overwrite))?;
        Ok(jobs.into_iter().map(|job| job.map(|(path, _)| path)).collect())
    }
}
