//! Rectangles, polygons, lines and rings.

use std::array::from_fn;
use std::f32::consts::TAU;

use super::paint::Paint;
use super::raster::{Canvas, Vertex};
use crate::anm::flags::Flag;
use crate::anm::limits::MAX_POINTS;
use crate::anm::machine::vm::{Slot, Vm};
use crate::anm::machine::{Machine, Topic};
use crate::anm::math::{add, mul, polar, turn};
use crate::anm::picture::Rgba;
use crate::error::{Error, Result};

/// An untextured shape, placed on the screen.
struct Shape<'v> {
    vm: &'v Vm,
    position: [f32; 2],
    size: [f32; 2],
    angle: f32,
}

impl Shape<'_> {
    fn vertex(&self, point: [f32; 2], color: Rgba) -> Vertex {
        Vertex::plain(add(turn(point, self.angle), self.position), color)
    }

    /// In the order of a strip, from one colour on the left to another on the right.
    fn rectangle(&self, size: [f32; 2], colors: [Rgba; 2]) -> [Vertex; 4] {
        let corners = self.vm.anchored(size);
        from_fn(|corner| self.vertex(corners[corner], colors[corner % 2]))
    }

    /// The corners of a regular polygon, with the first again at the end.
    fn polygon(&self, radius: f32, color: Rgba) -> Result<Vec<Vertex>> {
        let sides = point_count(self.vm)?;
        let corner = |index: i32| {
            let angle = self.angle + TAU * (index % sides) as f32 / sides as f32;
            Vertex::plain(add(polar(angle, radius), self.position), color)
        };
        Ok(if sides < 1 { Vec::new() } else { (0..=sides).map(corner).collect() })
    }

    fn draw(&self, canvas: &mut Canvas) -> Result<()> {
        let Self { vm, size: [width, height], .. } = *self;
        let ([first, second], paint) = (vm.colors, &Paint::new(vm.flags, None));
        let gradient = [first, vm.second_color()];
        match vm.flags.get(Flag::RENDER_MODE) {
            17 => {
                let centre = Vertex::plain(self.position, first);
                for side in self.polygon(width, second)?.windows(2) {
                    canvas.triangle([centre, side[0], side[1]], paint);
                }
            }
            18 => outline(&self.polygon(width, first)?, canvas, paint),
            19 => {
                let inner = self.polygon(width - height / 2.0, first)?;
                let outer = self.polygon(width + height / 2.0, first)?;
                let strip: Vec<_> = inner.into_iter().zip(outer).flat_map(<[_; 2]>::from).collect();
                canvas.strip(&strip, paint);
            }
            26 => {
                let [from, to, ..] = self.rectangle([width, 0.0], gradient);
                canvas.line(from, to, paint);
            }
            27 => {
                let corners = self.rectangle(self.size, gradient);
                outline(&[0, 1, 3, 2, 0].map(|corner| corners[corner]), canvas, paint);
            }
            mode => {
                let colors = if matches!(mode, 20 | 22) { vm.colors } else { [first; 2] };
                // A fainter, larger copy underneath softens the edges.
                if matches!(mode, 21 | 22) {
                    let faint =
                        colors.map(|[red, green, blue, alpha]| [red, green, blue, alpha >> 1]);
                    canvas.strip(&self.rectangle(add(self.size, [1.0; 2]), faint), paint);
                }
                canvas.strip(&self.rectangle(self.size, colors), paint);
            }
        }
        Ok(())
    }
}

fn outline(points: &[Vertex], canvas: &mut Canvas, paint: &Paint) {
    for ends in points.windows(2) {
        canvas.line(ends[0], ends[1], paint);
    }
}

fn point_count(vm: &Vm) -> Result<i32> {
    match vm.ints[0] {
        count if count > MAX_POINTS => Err(Error::limit(format!(
            "a shape of {count} points (I0) is over the limit of {MAX_POINTS}"
        ))),
        count => Ok(count),
    }
}

impl Machine<'_> {
    /// Unlike a sprite, a shape turns with its parent and not with its root.
    pub(super) fn draw_shape(&self, vm: &Vm, canvas: &mut Canvas) -> Result<()> {
        if canvas.is_dry() {
            return Ok(());
        }
        let (mut size, mut angle) = (mul(vm.size, vm.scale), vm.rot[2]);
        if let Some(parent) = self.heeded_parent(vm) {
            size = mul(size, parent.scale);
            angle += parent.rot[2];
        }
        let size = mul(size, self.size_factor(vm));
        Shape { vm, position: self.screen_position(vm), size, angle }.draw(canvas)
    }

    pub(super) fn draw_textured_ring(&mut self, slot: Slot, canvas: &mut Canvas) -> Result<()> {
        let vm = &self.vms[slot];
        if canvas.is_dry() || vm.colors[0][3] == 0 || point_count(vm)? < 2 {
            return Ok(());
        }
        let Vm { script, reserved_points, ints: [points, ..], .. } = *vm;
        if points > reserved_points {
            self.warnings.once(Topic::RingOverrun, || {
                format!(
                    "script {script}: a ring has {points} points (I0) but room for \
                     {reserved_points}, which overruns memory in the game"
                )
            });
        }
        if let Some(paint) = self.textured_paint(slot) {
            canvas.strip(&self.ring_strip(&self.vms[slot]), &paint);
        }
        Ok(())
    }

    /// Pairs of vertices, outer and then inner.
    fn ring_strip(&self, vm: &Vm) -> Vec<Vertex> {
        let ([thickness, radius], [arc, _, angle]) = (vm.scale, vm.rot);
        let inherited = self.heeded_parent(vm).map_or([1.0; 2], |parent| parent.scale);
        let radii = [radius + thickness / 2.0, radius - thickness / 2.0];
        let radii = mul(mul(radii, inherited), self.size_factor(vm));
        let (first, span, colors) = match vm.flags.get(Flag::RENDER_MODE) {
            9 => (angle, TAU, [vm.colors[0], vm.second_color()]),
            13 => (angle - arc / 2.0, arc, [vm.second_color(); 2]),
            _ => (angle, arc, [vm.second_color(); 2]),
        };
        let ([points, repeats, ..], position) = (vm.ints, self.screen_position(vm));
        let pair = |index: i32| {
            let share = index as f32 / (points - 1) as f32;
            [0, 1].map(|edge| {
                let point = add(polar(first + span * share, radii[edge]), position);
                let uv = add([vm.uv[edge][0], repeats as f32 * share], vm.scroll);
                Vertex::textured(point, uv, colors[edge])
            })
        };
        (0..points).flat_map(pair).collect()
    }
}
