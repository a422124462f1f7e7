//! The software renderer.

mod paint;
mod raster;
mod shapes;
mod sprites;

use self::paint::{Paint, Sampler};
use self::raster::Canvas;
use super::file::texture::Texels;
use super::flags::{Flag, Life};
use super::limits::MAX_PAINTED_PIXELS;
use super::machine::vm::{Slot, Vm};
use super::machine::{Machine, Topic};
use super::picture::Picture;
use crate::error::{Error, Result};

/// The order of the layers above 23, in which those of the two lists take turns.
const UPPER_LAYERS: [u8; 15] = [36, 24, 25, 37, 26, 27, 38, 28, 39, 29, 40, 30, 41, 31, 42];

/// A number that sorts layers from back to front, unless the layer is never drawn.
fn depth(layer: u8) -> Option<usize> {
    match layer {
        0..=23 => Some(layer.into()),
        _ => UPPER_LAYERS.iter().position(|&upper| upper == layer).map(|position| 24 + position),
    }
}

fn is_drawn(vm: &Vm) -> bool {
    let flags = vm.flags;
    vm.queued && flags.has(Flag::VISIBLE) && flags.has(Flag::SHOWN) && flags.life() == Life::Alive
}

impl<'a> Machine<'a> {
    /// Draws the VMs over `picture`, whose top left corner is the window's.
    ///
    /// A VM is not drawn until a [`Self::step`] has visited it. As in the game, drawing leaves
    /// traces: a child that is drawn before its parent is tinted by the colour drawn last time.
    pub fn draw(&mut self, picture: &mut Picture) -> Result<()> {
        self.draw_on(&mut Canvas::new(picture))
    }

    /// Leaves the traces that drawing on `picture` would, and paints nothing.
    pub(super) fn rehearse(&mut self, picture: &Picture) -> Result<()> {
        self.draw_on(&mut Canvas::dry(picture))
    }

    fn draw_on(&mut self, canvas: &mut Canvas) -> Result<()> {
        let mut queue: Vec<_> = (self.vms.slots())
            .filter(|&slot| is_drawn(&self.vms[slot]))
            .filter_map(|slot| Some((depth(self.vms[slot].layer)?, slot)))
            .collect();
        queue.sort_by_key(|&(depth, _)| depth);
        queue.into_iter().try_for_each(|(_, slot)| {
            self.draw_vm(slot, canvas)
                .map_err(|error| self.file.blame(error.during(self.whereabouts(slot))))
        })
    }

    fn draw_vm(&mut self, slot: Slot, canvas: &mut Canvas) -> Result<()> {
        let vm = &self.vms[slot];
        match vm.flags.get(Flag::RENDER_MODE) {
            0..=3 => self.draw_sprite(slot, vm.turns(), canvas),
            4 | 6 => {
                self.warn_of_mode(slot, "(a 3D billboard) is drawn as a flat, turning sprite");
                self.draw_sprite(slot, true, canvas);
            }
            8 | 15 => {
                self.warn_of_mode(slot, "(a 3D quad) is drawn without perspective or fog");
                self.draw_flattened(slot, canvas);
            }
            9 | 13 | 14 => self.draw_textured_ring(slot, canvas)?,
            16..=22 | 26 | 27 => self.draw_shape(vm, canvas)?,
            24 | 25 => self.warn_of_mode(slot, "(a 3D ring) is not drawn: it needs the camera"),
            5 | 7 | 10..=12 => self.warn_of_mode(slot, "is not drawn: it needs the game's code"),
            _ => {}
        }
        if canvas.is_exhausted() {
            let message =
                format!("over the limit of {MAX_PAINTED_PIXELS} pixels painted in a frame");
            return Err(Error::limit(message));
        }
        Ok(())
    }

    /// The script, and the offset that it has come to.
    fn whereabouts(&self, slot: Slot) -> String {
        let Vm { script, pc, .. } = self.vms[slot];
        match pc {
            Some(pc) => self.file.scripts[script].instructions[pc].place(script).to_string(),
            None => format!("script {script}"),
        }
    }

    fn warn_of_mode(&mut self, slot: Slot, fate: &str) {
        let Vm { script, flags, .. } = self.vms[slot];
        let mode = flags.get(Flag::RENDER_MODE);
        let message = || format!("script {script}: render mode {mode} {fate}");
        self.warnings.once(Topic::RenderMode(mode), message);
    }

    /// How to paint with the texture of the VM's sprite, if it has one.
    fn textured_paint(&mut self, slot: Slot) -> Option<Paint<'a>> {
        let Vm { script, sprite, flags, .. } = self.vms[slot];
        let entry = self.file.sprites.get(usize::try_from(sprite).ok()?)?.entry;
        let header = &self.file.entries[entry].header;
        let texels = self.file.texels(entry).unwrap_or_else(|| {
            self.warnings.once(Topic::AbsentTexture, || {
                let name = &header.name;
                format!(
                    "script {script}: the file has no pixels for {name:?}, so it is transparent"
                )
            });
            Texels::ABSENT
        });
        let sampler = Sampler::new(texels, [header.width, header.height], flags)?;
        Some(Paint::new(flags, Some(sampler)))
    }
}
