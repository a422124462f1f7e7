//! The instructions that change only their own VM.

use std::array::from_fn;

use super::interpolator::{Angle, HERMITE, LINEAR, Opacity, Timing};
use super::vm::Vm;
use crate::anm::action::{Change, Field};
use crate::anm::file::script::Word;
use crate::anm::flags::Flag;
use crate::anm::math::{polar, wrap};

fn floats<const N: usize>(values: &[Word]) -> [f32; N] {
    from_fn(|index| values[index].float())
}

impl Vm {
    /// `values` are the instruction's arguments, with variables already read.
    pub(super) fn change(&mut self, change: Change, values: &[Word]) {
        let timing = || Timing { duration: values[0].0, mode: values[1].0 };
        match change {
            Change::SetFlags(flags) => {
                for (&flag, value) in flags.iter().zip(values) {
                    self.flags.set(flag, value.low_byte());
                }
            }
            Change::Shown(shown) => self.flags.set(Flag::SHOWN, shown.into()),
            Change::Layer => self.set_layer(values[0].low_byte()),
            Change::Flip(axis, flag) => {
                self.scale[axis] = -self.scale[axis];
                self.flags.toggle(flag);
                self.mark_dirty(Field::Scale);
            }
            Change::Set(field) => self.set(field, values),
            Change::Tween(field) => self.tween(field, timing(), &values[2..]),
            Change::AlphaLinear => {
                self.tween(Field::Alpha, Timing { duration: values[1].0, mode: LINEAR }, values);
            }
            Change::Bezier => {
                self.tween(Field::Pos, Timing { mode: HERMITE, ..timing() }, &values[4..]);
                self.tweens.pos.tangents = [floats(&values[1..]), floats(&values[7..])];
            }
            Change::Polar => {
                let [x, y] = polar(values[2].float(), values[3].float());
                self.tween(Field::Pos, timing(), &[x, y, 0.0].map(Word::from));
            }
            Change::AngleVel => {
                self.angle_vel = floats(values);
                self.flags.raise(Flag::HAS_VELOCITY);
            }
            Change::Growth => {
                self.growth = floats(values);
                self.flags.raise(Flag::HAS_VELOCITY);
            }
            Change::AnchorOffset => self.anchor_offset = floats(values),
            Change::PosAdopt => self.pos = std::mem::take(&mut self.owner),
            Change::Rect(_) => self.size = floats(values),
            Change::Polygon(_) => (self.size[0], self.ints[0]) = (values[0].float(), values[1].0),
            Change::Band(_) => (self.size, self.ints[0]) = (floats(values), values[2].0),
            Change::TexturedRing(_) => self.reserved_points = values[0].0,
        }
        if let Change::Rect(mode)
        | Change::Polygon(mode)
        | Change::Band(mode)
        | Change::TexturedRing(mode) = change
        {
            self.flags.set(Flag::RENDER_MODE, mode);
        }
    }

    fn set_layer(&mut self, layer: u8) {
        self.layer = layer;
        let origin = match layer {
            3..=19 => 1,
            20..=23 => 2,
            _ => 0,
        };
        self.flags.set(Flag::ORIGIN, origin);
        if matches!(layer, 20..=31 | 36..=42) {
            self.flags.set(Flag::RESOLUTION, 1);
        }
    }

    fn set(&mut self, field: Field, values: &[Word]) {
        let which = field.of_pair();
        match field {
            Field::Pos => self.pos = floats(values),
            Field::Color | Field::Color2 => {
                for (level, value) in self.colors[which].iter_mut().zip(values) {
                    *level = value.low_byte();
                }
            }
            Field::Alpha | Field::Alpha2 => self.colors[which][3] = values[0].low_byte(),
            Field::Scale => self.scale = floats(values),
            Field::Scale2 => self.scale2 = floats(values),
            Field::UvScale => self.uv_scale = floats(values),
            Field::Rot => self.rot = floats(values),
            Field::RotZ => self.rot[2] = values[0].float(),
            Field::ScrollX | Field::ScrollY => {
                self.scroll_vel[which] = values[0].float();
                self.flags.raise(Flag::HAS_VELOCITY);
            }
        }
        self.mark_dirty(field);
    }

    fn tween(&mut self, field: Field, timing: Timing, goal: &[Word]) {
        let (tweens, which) = (&mut self.tweens, field.of_pair());
        let [red, green, blue, alpha] = self.colors[which].map(i32::from);
        let level = |index: usize| i32::from(goal[index].low_byte());
        match field {
            Field::Pos => tweens.pos.begin(timing, self.pos, floats(goal)),
            Field::Color | Field::Color2 => {
                tweens.rgb[which].begin(timing, [red, green, blue], from_fn(level));
            }
            Field::Alpha => tweens.alpha[0].begin(timing, [Opacity(alpha)], [Opacity(level(0))]),
            Field::Alpha2 => {
                let (start, goal) = ([Opacity(alpha)], [Opacity(level(0))]);
                tweens.alpha[1].begin_with_old_tangents(timing, start, goal);
            }
            Field::Scale => tweens.scale.begin_with_old_tangents(timing, self.scale, floats(goal)),
            // It starts from the wrong scale, by a slip in the game.
            Field::Scale2 => {
                tweens.scale2.begin_with_old_tangents(timing, self.scale, floats(goal))
            }
            Field::UvScale => {
                tweens.uv_scale.begin_with_old_tangents(timing, self.uv_scale, floats(goal));
            }
            Field::Rot => tweens.rot.begin(timing, self.rot, floats(goal)),
            Field::RotZ => {
                let [start, goal] = [self.rot[2], goal[0].float()].map(|z| [Angle(wrap(z))]);
                tweens.rot_z.begin(timing, start, goal);
            }
            Field::ScrollX | Field::ScrollY => {
                tweens.scroll_vel[which].begin(timing, [self.scroll_vel[which]], floats(goal));
            }
        }
        if matches!(field, Field::Color2 | Field::Alpha2) {
            self.flags.set(Flag::COLOR_MODE, 1);
        }
        self.moving |= 1 << field as u16;
        self.mark_dirty(field);
    }
}
