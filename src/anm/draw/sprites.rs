//! Textured quads.

use std::array::from_fn;

use super::raster::{Canvas, Vertex};
use crate::anm::flags::Flag;
use crate::anm::machine::Machine;
use crate::anm::machine::geometry::Quad;
use crate::anm::machine::vm::{Slot, Vm};
use crate::anm::math::{add, mul, turn, xy};
use crate::anm::picture::Rgba;

/// The render mode whose corners are snapped so that texels fall on pixels.
const SNAPPED: u8 = 0;
/// The axes that each rotation order turns about, first to last.
const ROTATION_ORDERS: [[usize; 3]; 6] =
    [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];

impl Machine<'_> {
    pub(super) fn draw_sprite(&mut self, slot: Slot, turns: bool, canvas: &mut Canvas) {
        if self.vms[slot].colors.iter().all(|color| color[3] == 0) {
            return;
        }
        let angle = turns.then(|| self.take_total_rotation(slot)[2]);
        let vm = &self.vms[slot];
        let mut quad = self.quad(vm, angle);
        if vm.flags.get(Flag::RENDER_MODE) == SNAPPED {
            quad = quad.map(|corner| corner.map(|at| at.round_ties_even() - 0.5));
        }
        if canvas.misses(&quad) {
            return;
        }
        let [first, second] = vm.colors;
        let colors = match vm.flags.get(Flag::COLOR_MODE) {
            2 => [first, second, first, second],
            3 => [first, first, second, second],
            _ => {
                let color = self.tinted(vm, vm.second_color());
                self.vms[slot].drawn_color = color;
                [color; 4]
            }
        };
        self.paint_quad(slot, quad, colors, canvas);
    }

    /// A level of 128 in the parent leaves the child's as it is.
    fn tinted(&self, vm: &Vm, color: Rgba) -> Rgba {
        if !vm.flags.has(Flag::COLORIZE) {
            return color;
        }
        let Some(parent) = vm.parent else { return color };
        let tint = self.vms[parent].drawn_color;
        from_fn(|i| {
            u8::try_from((u16::from(color[i]) * u16::from(tint[i])) >> 7).unwrap_or(u8::MAX)
        })
    }

    /// A quad in 3D, with its depth dropped.
    pub(super) fn draw_flattened(&mut self, slot: Slot, canvas: &mut Canvas) {
        let rotation = self.take_total_rotation(slot);
        let vm = &self.vms[slot];
        let order = usize::from(vm.flags.get(Flag::ROTATION_ORDER));
        let axes = ROTATION_ORDERS.get(order).unwrap_or(&ROTATION_ORDERS[0]);
        let position = self.shifted_screen_position(vm, mul(vm.anchor_offset, vm.total_scale()));
        let size = mul(mul(vm.size, vm.total_scale()), self.size_factor(vm));
        let quad = vm.anchored(size).map(|[x, y]| {
            let mut point = [x, y, 0.0];
            for &axis in axes {
                let (from, toward) = ((axis + 1) % 3, (axis + 2) % 3);
                [point[from], point[toward]] = turn([point[from], point[toward]], rotation[axis]);
            }
            add(xy(point), position)
        });
        self.paint_quad(slot, quad, [vm.second_color(); 4], canvas);
    }

    fn paint_quad(&mut self, slot: Slot, quad: Quad, colors: [Rgba; 4], canvas: &mut Canvas) {
        if let Some(paint) = self.textured_paint(slot) {
            let uv = texture_corners(&self.vms[slot]);
            let vertices: [_; 4] = from_fn(|i| Vertex::textured(quad[i], uv[i], colors[i]));
            canvas.strip(&vertices, &paint);
        }
    }
}

fn texture_corners(vm: &Vm) -> Quad {
    let [[u0, v0], [u1, v1], [u2, v2], [u3, v3]] = vm.uv;
    let [across, down] = vm.uv_scale;
    let corners = [
        [u0, v0],
        [u0 + (u1 - u0) * across, v1],
        [u2, v0 + (v2 - v0) * down],
        [u2 + (u3 - u2) * across, v1 + (v3 - v1) * down],
    ];
    corners.map(|corner| add(corner, vm.scroll))
}
