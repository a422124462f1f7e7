//! Where a VM is on the screen. Position and rotation come from its root, scale from its parent.

use super::Machine;
use super::vm::{Slot, Vm};
use crate::anm::flags::Flag;
use crate::anm::math::{add, mul, sub, turn, wrap, xy};

/// The game's window at a window scale of 1.
pub(in crate::anm) const WINDOW: [f32; 2] = [640.0, 480.0];
const FIELD_HEIGHT: f32 = 448.0;
const FIELD_TOP: f32 = 16.0;

/// Top left, top right, bottom left, bottom right.
pub(in crate::anm) type Quad = [[f32; 2]; 4];

impl Vm {
    /// The corners of a rectangle of this size around the anchor.
    pub(in crate::anm) fn anchored(&self, size: [f32; 2]) -> Quad {
        let [[left, right], [top, bottom]] =
            [Flag::ANCHOR_X, Flag::ANCHOR_Y].map(|anchor| match self.flags.get(anchor) {
                1 => [0.0, 1.0],
                2 => [-1.0, 0.0],
                _ => [-0.5, 0.5],
            });
        [[left, top], [right, top], [left, bottom], [right, bottom]].map(|unit| mul(unit, size))
    }

    pub(in crate::anm) fn total_scale(&self) -> [f32; 2] {
        mul(self.scale, self.scale2)
    }

    /// Whether it is drawn as a sprite that turns.
    pub(in crate::anm) fn turns(&self) -> bool {
        matches!(self.flags.get(Flag::RENDER_MODE), 1 | 3)
    }
}

impl Machine<'_> {
    fn heeded(&self, vm: &Vm, relative: Option<Slot>) -> Option<&Vm> {
        if vm.flags.has(Flag::IGNORE_PARENT) {
            return None;
        }
        relative.map(|slot| &self.vms[slot])
    }

    /// The parent, unless the VM ignores it.
    pub(in crate::anm) fn heeded_parent(&self, vm: &Vm) -> Option<&Vm> {
        self.heeded(vm, vm.parent)
    }

    /// What the resolution mode multiplies sizes by.
    pub(in crate::anm) fn size_factor(&self, vm: &Vm) -> [f32; 2] {
        self.resolution_factor(vm.flags.get(Flag::RESOLUTION))
    }

    fn resolution_factor(&self, resolution: u8) -> [f32; 2] {
        match resolution {
            1 => [self.settings.window_scale; 2],
            2 => [self.settings.window_scale / 2.0; 2],
            _ => [1.0; 2],
        }
    }

    pub(in crate::anm) fn screen_position(&self, vm: &Vm) -> [f32; 2] {
        self.shifted_screen_position(vm, [0.0; 2])
    }

    /// The screen position that the VM would have if `shift` were taken from its own.
    pub(in crate::anm) fn shifted_screen_position(&self, vm: &Vm, shift: [f32; 2]) -> [f32; 2] {
        // Modes 3 and 4 are 1 and 2 for the position alone.
        let factor = self.resolution_factor(match vm.flags.get(Flag::RESOLUTION) {
            resolution @ (3 | 4) => resolution - 2,
            resolution => resolution,
        });
        let own = mul(sub(xy(add(add(vm.pos, vm.owner), vm.pos2)), shift), factor);
        match self.heeded(vm, vm.root) {
            Some(root) if vm.flags.has(Flag::ORBIT_ROOT) => {
                add(turn(own, root.rot[2]), self.screen_position(root))
            }
            Some(root) => add(own, self.screen_position(root)),
            None => add(own, self.origin(vm)),
        }
    }

    fn origin(&self, vm: &Vm) -> [f32; 2] {
        let scale = self.settings.window_scale;
        let [width, height] = mul(WINDOW, [scale; 2]);
        match vm.flags.get(Flag::ORIGIN) {
            0 => [0.0; 2],
            1 => [width / 2.0, (height - FIELD_HEIGHT) / 2.0],
            _ => [width / 2.0, FIELD_TOP * scale],
        }
    }

    pub(in crate::anm) fn total_rotation(&self, vm: &Vm) -> [f32; 3] {
        self.heeded(vm, vm.root).map_or(vm.rot, |root| add(vm.rot, root.rot))
    }

    /// The total rotation as the game computes it, which wraps the own rotation of a VM with a root.
    pub(in crate::anm) fn take_total_rotation(&mut self, slot: Slot) -> [f32; 3] {
        let vm = &self.vms[slot];
        let total = self.total_rotation(vm);
        if self.heeded(vm, vm.root).is_some() {
            self.vms[slot].rot = vm.rot.map(wrap);
        }
        total
    }

    /// The corners of the VM's sprite, before any snapping to pixels.
    pub(in crate::anm) fn quad(&self, vm: &Vm, angle: Option<f32>) -> Quad {
        let (position, factor) = (self.screen_position(vm), self.size_factor(vm));
        let inherited = self.heeded_parent(vm).map_or([1.0; 2], Vm::total_scale);
        vm.anchored(vm.size).map(|corner| {
            let corner = mul(sub(corner, vm.anchor_offset), factor);
            let corner = mul(mul(corner, vm.total_scale()), inherited);
            add(angle.map_or(corner, |angle| turn(corner, angle)), position)
        })
    }

    pub(super) fn take_uv_from_quad(&mut self, slot: Slot) {
        let angle = match self.vms[slot].flags.get(Flag::RENDER_MODE) {
            1 => Some(self.take_total_rotation(slot)[2]),
            // Mode 3 is drawn turned, but the game forgets that here.
            0 | 2 | 3 => None,
            _ => return,
        };
        let to_uv = |[x, y]: [f32; 2]| [x / WINDOW[0], y / WINDOW[1]].map(|uv| uv.max(0.0));
        self.vms[slot].uv = self.quad(&self.vms[slot], angle).map(to_uv);
    }
}
