//! Pictures of objects: single keyframes, sheets and animated PNG.

use std::io::Write;

use crate::a2m::picture::{Colours, TileStyle, check_size, tile_len, write_animation};
use crate::a2m::{
    Animation, Basis, Decoder, Keyframe, Object, ObjectSource, Picture, Reading, Subsprite,
};
use crate::error::{Error, Result};
use crate::image::{Address, Image};

const PALETTE_ROWS: u16 = 16;

/// An object with its colours, ready to draw.
///
/// Affine subsprites are drawn upright, and blended and window ones opaque, since the data does not
/// hold what the game would do to them.
#[derive(Debug, Clone)]
pub struct Sprite {
    image: Image,
    object: Object,
    colours: Colours,
    row: u8,
}

/// A rectangle, relative to the object's position. The far edges are outside it.
#[derive(Debug, Clone, Copy, Default)]
struct Bounds {
    near: [i32; 2],
    far: [i32; 2],
}

impl Bounds {
    fn of(keyframe: &Keyframe, part: &Subsprite) -> Self {
        let size = [part.width, part.height].map(i32::from);
        // In a box of double size the picture is at the centre.
        let inset = size.map(|side| if part.double { side / 2 } else { 0 });
        let near = [
            i32::from(keyframe.x) + i32::from(part.x) + inset[0],
            i32::from(keyframe.y) + i32::from(part.y) + inset[1],
        ];
        Self { near, far: [near[0] + size[0], near[1] + size[1]] }
    }

    /// The least rectangle that holds everything visible.
    fn around<'a>(keyframes: impl IntoIterator<Item = &'a Keyframe>) -> Self {
        let parts = keyframes.into_iter().flat_map(|keyframe| {
            let visible = keyframe.subsprites.iter().filter(|part| !part.hidden);
            visible.map(|part| Self::of(keyframe, part))
        });
        let union = |a: Self, b: Self| Self {
            near: [0, 1].map(|axis| a.near[axis].min(b.near[axis])),
            far: [0, 1].map(|axis| a.far[axis].max(b.far[axis])),
        };
        parts.reduce(union).unwrap_or_default()
    }

    fn size(self) -> [u32; 2] {
        [0, 1].map(|axis| self.far[axis].abs_diff(self.near[axis]).max(1))
    }
}

impl Decoder {
    /// Decodes an object and takes its colours.
    pub fn sprite(&self, source: &ObjectSource) -> Result<Sprite> {
        let mut object = self.object(source)?;
        let (row, basis) = match source.palette_row {
            Some(row) if u16::from(row) >= PALETTE_ROWS => {
                return Err(Error::request(format!("palette rows go from 0 to 15, not to {row}")));
            }
            Some(row) => (row, Basis::Given),
            None => ((object.palette_offset % PALETTE_ROWS) as u8, Basis::Assumed),
        };
        object.readings.push(Reading::new("palette-row", row, basis));
        let keyframes = object.animations.iter().flat_map(|animation| &animation.keyframes);
        let bpp = keyframes.flat_map(|keyframe| &keyframe.subsprites).map(|part| part.bpp).max();
        let colours = self.colours_or_greys(source.palette, bpp.unwrap_or(4))?;
        Ok(Sprite { image: self.image.clone(), object, colours, row })
    }
}

impl Sprite {
    /// The decoded object.
    pub fn object(&self) -> &Object {
        &self.object
    }

    /// A keyframe cropped to its visible subsprites, and where the picture's top left corner is
    /// from the object's position.
    pub fn keyframe(&self, keyframe: &Keyframe) -> Result<(Picture, [i32; 2])> {
        let bounds = Bounds::around([keyframe]);
        Ok((self.picture(keyframe, bounds)?, bounds.near))
    }

    /// A row for each of `animations` and a cell for each keyframe. All cells have one size, and
    /// the object's position is at the same place in each: the second result is that place.
    pub fn sheet(&self, animations: &[Animation]) -> Result<(Picture, [i32; 2])> {
        let bounds = Bounds::around(animations.iter().flat_map(|animation| &animation.keyframes));
        let [width, height] = bounds.size();
        let columns =
            animations.iter().map(|animation| animation.keyframes.len()).max().unwrap_or(0);
        let (columns, rows) = (columns.max(1) as u64, animations.len().max(1) as u64);
        check_size(u64::from(width) * columns, u64::from(height) * rows)?;
        let mut sheet = Picture::new(width * columns as u32, height * rows as u32)?;
        for (row, animation) in (0..).zip(animations) {
            for (column, keyframe) in (0..).zip(&animation.keyframes) {
                self.draw(&mut sheet, [column * width, row * height], keyframe, bounds)?;
            }
        }
        Ok((sheet, bounds.near.map(|edge| -edge)))
    }

    /// Writes an animation as a looping animated PNG file, at the console's frame rate.
    pub fn write_animated_png(&self, animation: &Animation, output: impl Write) -> Result<()> {
        let keyframes = &animation.keyframes;
        if keyframes.is_empty() {
            return Err(Error::request("this animation has no keyframes"));
        }
        let bounds = Bounds::around(keyframes);
        let [width, height] = bounds.size().map(u64::from);
        check_size(width * keyframes.len() as u64, height)?;
        let frame = |keyframe: &Keyframe| Ok((self.picture(keyframe, bounds)?, keyframe.duration));
        write_animation(output, bounds.size(), keyframes.iter().map(frame))
    }

    fn picture(&self, keyframe: &Keyframe, bounds: Bounds) -> Result<Picture> {
        let [width, height] = bounds.size();
        let mut picture = Picture::new(width, height)?;
        self.draw(&mut picture, [0, 0], keyframe, bounds)?;
        Ok(picture)
    }

    /// Draws `keyframe` with the top left corner of `bounds` at `cell`.
    fn draw(
        &self,
        picture: &mut Picture,
        cell: [u32; 2],
        keyframe: &Keyframe,
        bounds: Bounds,
    ) -> Result<()> {
        let len = |part: &Subsprite| {
            usize::from(part.width / 8) * usize::from(part.height / 8) * tile_len(part.bpp)
        };
        let total = keyframe.subsprites.iter().map(len).sum();
        let mut tiles = self.image.read(graphics_of(keyframe)?, total, "a keyframe's tiles")?;
        // From the back to the front, so from the end of the graphics.
        for part in keyframe.subsprites.iter().rev() {
            let own;
            (tiles, own) = tiles.split_at(tiles.len() - len(part));
            if !part.hidden {
                let near = Bounds::of(keyframe, part).near;
                let corner = [0, 1].map(|axis| cell[axis] + near[axis].abs_diff(bounds.near[axis]));
                self.draw_part(picture, corner, part, own);
            }
        }
        Ok(())
    }

    fn draw_part(
        &self,
        picture: &mut Picture,
        [left, top]: [u32; 2],
        part: &Subsprite,
        tiles: &[u8],
    ) {
        let Subsprite { flip_x, flip_y, .. } = *part;
        let style = TileStyle { colours: &self.colours, row: self.row, flip_x, flip_y };
        let (across, down) = (u32::from(part.width / 8), u32::from(part.height / 8));
        let mirror = |flip, place, count| if flip { count - 1 - place } else { place };
        for (index, tile) in (0..).zip(tiles.chunks(tile_len(part.bpp))) {
            let x = left + 8 * mirror(flip_x, index % across, across);
            let y = top + 8 * mirror(flip_y, index / across, down);
            picture.draw_tile([x, y], tile, style);
        }
    }
}

fn graphics_of(keyframe: &Keyframe) -> Result<Address> {
    keyframe.graphics_address.ok_or_else(|| {
        Error::request("drawing needs the asset base, and no level footer gives it")
            .at(keyframe.address)
    })
}
