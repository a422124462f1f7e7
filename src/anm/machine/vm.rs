//! The state of one VM.

use std::f32::consts::PI;

use super::List;
use super::interpolator::{Angle, Interpolator, Opacity};
use super::timer::Timer;
use crate::anm::action::Field;
use crate::anm::flags::{Flag, Flags};
use crate::anm::math::wrap;
use crate::anm::picture::Rgba;
use crate::anm::variables::{RAND_RANGE, RANDF_SCALE, RANDRAD_SCALE};

/// Where a VM is stored. Slots are reused; a VM's number is not.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::anm) struct Slot(pub(super) u32);

/// Stepping many VMs is bound by memory, so what most runs touch is kept together at the start.
#[derive(Debug, Clone)]
#[repr(C, align(64))]
pub(in crate::anm) struct Vm {
    pub(in crate::anm) flags: Flags,
    pub(in crate::anm) script: usize,
    /// The index of the next instruction, until the script has finished.
    pub(in crate::anm) pc: Option<usize>,
    pub(in crate::anm) time: Timer,
    /// The interrupt to take on the next run, or 0.
    pub(super) pending: i32,
    /// A bit for each [`Field`] whose interpolator may be active, so that idle ones cost nothing.
    pub(super) moving: u16,
    pub(in crate::anm) list: List,
    pub(in crate::anm) layer: u8,
    /// Whether a pass has put it on a layer to be drawn.
    pub(in crate::anm) queued: bool,
    pub(in crate::anm) colors: [Rgba; 2],
    pub(in crate::anm) pos: [f32; 3],
    pub(in crate::anm) rot: [f32; 3],
    pub(super) angle_vel: [f32; 3],
    pub(in crate::anm) scale: [f32; 2],
    pub(super) growth: [f32; 2],
    pub(in crate::anm) scroll_vel: [f32; 2],
    pub(super) tweens: Tweens,

    pub(in crate::anm) number: u64,
    pub(in crate::anm) parent: Option<Slot>,
    /// The top of its tree, unless that is the VM itself.
    pub(super) root: Option<Slot>,
    pub(super) children: Vec<Slot>,

    pub(super) return_pc: usize,
    pub(super) return_time: i32,
    pub(in crate::anm) ints: [i32; 7],
    pub(in crate::anm) floats: [f32; 9],

    pub(in crate::anm) sprite: i32,
    /// Added to `pos`: an offset given at creation, and the owning object's position.
    pub(in crate::anm) pos2: [f32; 3],
    pub(in crate::anm) owner: [f32; 3],
    pub(in crate::anm) scale2: [f32; 2],
    pub(in crate::anm) size: [f32; 2],
    pub(in crate::anm) anchor_offset: [f32; 2],
    /// Top left, top right, bottom left, bottom right.
    pub(in crate::anm) uv: [[f32; 2]; 4],
    pub(in crate::anm) uv_scale: [f32; 2],
    pub(in crate::anm) scroll: [f32; 2],
    /// What it was last drawn in, which tints its children.
    pub(in crate::anm) drawn_color: Rgba,
    /// How many points a textured ring has room for in the game.
    pub(in crate::anm) reserved_points: i32,
}

/// The most used first.
#[derive(Debug, Clone, Default)]
#[repr(C)]
pub(super) struct Tweens {
    pub(super) pos: Interpolator<f32, 3>,
    pub(super) alpha: [Interpolator<Opacity, 1>; 2],
    pub(super) scale: Interpolator<f32, 2>,
    pub(super) rgb: [Interpolator<i32, 3>; 2],
    pub(super) scale2: Interpolator<f32, 2>,
    pub(super) uv_scale: Interpolator<f32, 2>,
    pub(super) rot: Interpolator<f32, 3>,
    pub(super) rot_z: Interpolator<Angle, 1>,
    pub(super) scroll_vel: [Interpolator<f32, 1>; 2],
}

impl Vm {
    pub(super) fn new(script: usize) -> Self {
        let (mut ints, mut floats) = ([0; 7], [0.0; 9]);
        ints[RAND_RANGE] = 1 << 16;
        floats[RANDF_SCALE] = 1.0;
        floats[RANDRAD_SCALE] = PI;
        Self {
            number: 0,
            script,
            list: List::World,
            queued: false,
            parent: None,
            root: None,
            children: Vec::new(),
            pc: Some(0),
            time: Timer::at(0),
            pending: 0,
            return_pc: 0,
            return_time: 0,
            ints,
            floats,
            flags: Flags::initial(),
            layer: 0,
            sprite: 0,
            pos: [0.0; 3],
            pos2: [0.0; 3],
            owner: [0.0; 3],
            rot: [0.0; 3],
            angle_vel: [0.0; 3],
            scale: [1.0; 2],
            scale2: [1.0; 2],
            growth: [0.0; 2],
            size: [0.0; 2],
            anchor_offset: [0.0; 2],
            uv: [[0.0; 2]; 4],
            uv_scale: [1.0; 2],
            scroll: [0.0; 2],
            scroll_vel: [0.0; 2],
            colors: [[u8::MAX; 4], [0; 4]],
            drawn_color: [0; 4],
            reserved_points: 0,
            moving: 0,
            tweens: Tweens::default(),
        }
    }

    /// Moves the VM to a layer that belongs to its list, and lets it be drawn.
    #[inline]
    pub(super) fn queue(&mut self) {
        self.layer = match (self.list, self.layer) {
            (List::World, layer @ 36..=42) => layer - 12,
            (List::Ui, layer @ 24..=31) => layer + 12,
            (List::World, layer) | (List::Ui, layer @ 36..=42) => layer,
            (List::Ui, _) => 38,
        };
        self.queued = true;
    }

    pub(super) fn apply_velocities(&mut self, speed: f32) {
        for axis in 0..3 {
            if self.angle_vel[axis] != 0.0 {
                self.rot[axis] = wrap(self.rot[axis] + self.angle_vel[axis] * speed);
                self.flags.raise(Flag::ROT_DIRTY);
            }
        }
        for axis in 0..2 {
            if self.growth[axis] != 0.0 {
                self.scale[axis] += self.growth[axis] * speed;
                self.flags.raise(Flag::SCALE_DIRTY);
            }
            if self.scroll_vel[axis] != 0.0 {
                // A mirrored texture repeats every 2.
                self.scroll[axis] = match self.scroll[axis] + self.scroll_vel[axis] * speed {
                    scroll if scroll >= 2.0 => scroll - 2.0,
                    scroll if scroll < 0.0 => scroll + 2.0,
                    scroll => scroll,
                };
            }
        }
    }

    pub(super) fn step_interpolators(&mut self, speed: f32) {
        let mut remaining = self.moving;
        while remaining != 0 {
            let index = remaining.trailing_zeros();
            remaining &= remaining - 1;
            if self.step_field(Field::ALL[index as usize], speed).is_none() {
                self.moving &= !(1 << index);
            }
        }
    }

    /// Nothing if the field's interpolator is idle.
    fn step_field(&mut self, field: Field, speed: f32) -> Option<()> {
        let (tweens, which) = (&mut self.tweens, field.of_pair());
        match field {
            Field::Pos => self.pos = tweens.pos.step(speed)?,
            Field::Color | Field::Color2 => {
                // An overshoot wraps round.
                let rgb = tweens.rgb[which].step(speed)?.map(|level| level as u8);
                self.colors[which][..3].copy_from_slice(&rgb);
            }
            Field::Alpha | Field::Alpha2 => {
                self.colors[which][3] = tweens.alpha[which].step(speed)?[0].0 as u8;
            }
            Field::Scale => self.scale = tweens.scale.step(speed)?,
            Field::Scale2 => self.scale2 = tweens.scale2.step(speed)?,
            Field::UvScale => self.uv_scale = tweens.uv_scale.step(speed)?,
            Field::Rot => self.rot = tweens.rot.step(speed)?,
            Field::RotZ => self.rot[2] = tweens.rot_z.step(speed)?[0].0,
            Field::ScrollX | Field::ScrollY => {
                [self.scroll_vel[which]] = tweens.scroll_vel[which].step(speed)?;
            }
        }
        self.mark_dirty(field);
        Some(())
    }

    #[inline]
    pub(super) fn mark_dirty(&mut self, field: Field) {
        match field {
            Field::Scale | Field::Scale2 => self.flags.raise(Flag::SCALE_DIRTY),
            Field::UvScale => self.flags.raise(Flag::UV_DIRTY),
            Field::Rot | Field::RotZ => self.flags.raise(Flag::ROT_DIRTY),
            _ => {}
        }
    }

    /// Colour 2 if the colour mode uses it, and otherwise colour 1.
    pub(in crate::anm) fn second_color(&self) -> Rgba {
        self.colors[usize::from(self.flags.has(Flag::COLOR_MODE))]
    }
}
