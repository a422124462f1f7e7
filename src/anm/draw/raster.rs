//! Which pixels a triangle or a line covers. The centre of pixel (i, j) is at (i, j).

use std::array::from_fn;
use std::ops::Range;

use super::paint::Paint;
use crate::anm::limits::MAX_PAINTED_PIXELS;
use crate::anm::machine::geometry::Quad;
use crate::anm::picture::{Picture, Rgba};

/// What a triangle or a line counts as, in painted pixels, for the work of setting it up.
const SETUP_COST: u64 = 4;

#[derive(Debug, Clone, Copy)]
pub(super) struct Vertex {
    position: [f64; 2],
    /// What varies across a triangle: u, v, red, green, blue and alpha.
    shade: [f64; 6],
}

impl Vertex {
    pub(super) fn textured(position: [f32; 2], [u, v]: [f32; 2], color: Rgba) -> Self {
        let [red, green, blue, alpha] = color.map(f64::from);
        let shade = [u.into(), v.into(), red, green, blue, alpha];
        Self { position: position.map(f64::from), shade }
    }

    pub(super) fn plain(position: [f32; 2], color: Rgba) -> Self {
        Self::textured(position, [0.0; 2], color)
    }

    fn is_finite(&self) -> bool {
        self.position.iter().all(|coordinate| coordinate.is_finite())
    }
}

#[derive(Debug)]
pub(super) struct Canvas<'p> {
    /// Absent when only the side effects of drawing are wanted.
    picture: Option<&'p mut Picture>,
    size: [u32; 2],
    painted: u64,
}

impl<'p> Canvas<'p> {
    pub(super) fn new(picture: &'p mut Picture) -> Self {
        Self { size: [picture.width(), picture.height()], picture: Some(picture), painted: 0 }
    }

    pub(super) fn dry(picture: &Picture) -> Self {
        Self { size: [picture.width(), picture.height()], picture: None, painted: 0 }
    }

    pub(super) fn is_dry(&self) -> bool {
        self.picture.is_none()
    }

    pub(super) fn is_exhausted(&self) -> bool {
        self.painted > MAX_PAINTED_PIXELS
    }

    pub(super) fn misses(&self, quad: &Quad) -> bool {
        (0..2).any(|axis| {
            quad.iter().all(|corner| corner[axis] < 0.0)
                || quad.iter().all(|corner| corner[axis] > self.size[axis] as f32)
        })
    }

    /// A triangle for each vertex with the two before it.
    pub(super) fn strip(&mut self, vertices: &[Vertex], paint: &Paint) {
        for three in vertices.windows(3) {
            self.triangle([three[0], three[1], three[2]], paint);
        }
    }

    /// Covers the centres that are inside it, or exactly on a top or left edge.
    pub(super) fn triangle(&mut self, mut vertices: [Vertex; 3], paint: &Paint) {
        if !self.admit(&vertices) {
            return;
        }
        vertices.sort_by(|a, b| a.position[1].total_cmp(&b.position[1]));
        let (Some(picture), Some([per_x, per_y])) = (&mut self.picture, gradients(&vertices))
        else {
            return;
        };
        let [top, middle, bottom] = vertices.map(|vertex| vertex.position);
        for row in centres(top[1], bottom[1], self.size[1]) {
            let y = f64::from(row);
            let long = crossing(top, bottom, y);
            let short =
                if y < middle[1] { crossing(top, middle, y) } else { crossing(middle, bottom, y) };
            let columns = centres(long.min(short), long.max(short), self.size[0]);
            self.painted += 1 + columns.len() as u64;
            let at_top_x = along(vertices[0].shade, per_y, y - top[1]);
            let pixels = picture.row_mut(row);
            for column in columns {
                let shade = along(at_top_x, per_x, f64::from(column) - top[0]);
                shade_pixel(&mut pixels[column as usize], shade, paint);
            }
        }
    }

    /// One pixel wide, from the pixel nearest to `from` up to the one nearest to `to`. That one is
    /// left out, so that an outline paints each corner once.
    pub(super) fn line(&mut self, from: Vertex, to: Vertex, paint: &Paint) {
        if !self.admit(&[from, to]) {
            return;
        }
        let Some(picture) = &mut self.picture else { return };
        let [start, end] = [from, to].map(|vertex| vertex.position.map(|at| (at + 0.5).floor()));
        let span = [end[0] - start[0], end[1] - start[1]];
        let major = usize::from(span[1].abs() > span[0].abs());
        let minor = 1 - major;
        let steps = if span[major] >= 0.0 {
            centres(start[major], end[major], self.size[major])
        } else {
            centres(end[major] + 1.0, start[major] + 1.0, self.size[major])
        };
        self.painted += steps.len() as u64;
        let change = from_fn(|part| to.shade[part] - from.shade[part]);
        for step in steps {
            let share = (f64::from(step) - start[major]) / span[major];
            let across = (start[minor] + span[minor] * share + 0.5).floor();
            if (0.0..f64::from(self.size[minor])).contains(&across) {
                let (x, y) = if major == 0 { (step, across as u32) } else { (across as u32, step) };
                let pixel = &mut picture.row_mut(y)[x as usize];
                shade_pixel(pixel, along(from.shade, change, share), paint);
            }
        }
    }

    /// Whether a figure can be painted.
    fn admit(&mut self, vertices: &[Vertex]) -> bool {
        self.painted += SETUP_COST;
        !self.is_exhausted() && vertices.iter().all(Vertex::is_finite)
    }
}

/// The whole numbers from `from` up to but without `to`, that are below `count`.
fn centres(from: f64, to: f64, count: u32) -> Range<u32> {
    (from.ceil() as u32).min(count)..(to.ceil() as u32).min(count)
}

/// Where an edge crosses a row. Two triangles that share the edge get the very same answer, so no
/// pixel on it is missed or painted twice.
fn crossing(upper: [f64; 2], lower: [f64; 2], y: f64) -> f64 {
    upper[0] + (y - upper[1]) * (lower[0] - upper[0]) / (lower[1] - upper[1])
}

/// How the shade changes for one pixel right and for one down, unless the triangle has no area.
fn gradients([a, b, c]: &[Vertex; 3]) -> Option<[[f64; 6]; 2]> {
    let [[bx, by], [cx, cy]] =
        [b, c].map(|other| [0, 1].map(|axis| other.position[axis] - a.position[axis]));
    let area = bx * cy - cx * by;
    let gradient = |of_b: f64, of_c: f64| {
        from_fn(|i| ((b.shade[i] - a.shade[i]) * of_b + (c.shade[i] - a.shade[i]) * of_c) / area)
    };
    (area != 0.0).then(|| [gradient(cy, -by), gradient(-cx, bx)])
}

fn along(mut shade: [f64; 6], gradient: [f64; 6], distance: f64) -> [f64; 6] {
    for part in 0..6 {
        shade[part] += gradient[part] * distance;
    }
    shade
}

fn shade_pixel(pixel: &mut Rgba, [u, v, red, green, blue, alpha]: [f64; 6], paint: &Paint) {
    paint.apply(pixel, [u, v], [red as f32, green as f32, blue as f32, alpha as f32]);
}
