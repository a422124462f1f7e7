//! Writes the cells that make an XM channel follow a GAX one.
//!
//! A tick is a frame, but XM slides in other steps and rests on a row's first tick. So this keeps
//! track of where an XM player would be, and aims each row from there at where the engine ends it.
//! Errors then never add up.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use super::cell::{self, Cell, Effect};
use super::instrument::{NOTES, volume};
use crate::export::patch::C4;
use crate::export::transcript::{Moment, key_of};
use crate::gax::Pitch;
use crate::losses::Losses;

/// What a slide of 1 does in a tick, in pitch steps.
const SLIDE_STEP: i32 = 2;
/// The largest value of a one-digit parameter.
const DIGIT: i32 = 15;

/// What the patterns need to know of an instrument.
#[derive(Debug, Clone, Copy)]
pub(super) struct Slot {
    pub(super) number: u8,
    pub(super) shift: i32,
    pub(super) is_pitched: bool,
    /// The parameter of the `0xy` that each of its rows gets, if it has room.
    pub(super) arpeggio: Option<u8>,
}

/// The state of an XM player's channel.
#[derive(Debug)]
pub(super) struct Follower<'a> {
    /// By GAX instrument number.
    slots: &'a BTreeMap<u8, Slot>,
    slot: Option<Slot>,
    /// In GAX's pitch steps.
    pitch: i32,
    /// The key that `3xx` moves to.
    target: Option<i32>,
    /// The engine's glide at the end of the row before.
    glide: Option<Pitch>,
    volume: i32,
    released: bool,
}

fn rounded(distance: i32, steps: i32) -> i32 {
    (2 * distance + steps * distance.signum()) / (2 * steps)
}

impl<'a> Follower<'a> {
    pub(super) fn new(slots: &'a BTreeMap<u8, Slot>) -> Self {
        Self { slots, slot: None, pitch: 0, target: None, glide: None, volume: 0, released: false }
    }

    /// The cell for a row with these frames, of which there is at least one.
    pub(super) fn cell(&mut self, row: &[Moment], losses: &mut Losses) -> Cell {
        let mut cell = Cell::default();
        let trigger = row.iter().position(|moment| moment.controls.triggered);
        match trigger {
            Some(tick) => self.start(&row[tick], tick as u8, &mut cell, losses),
            None => self.release(row, &mut cell),
        }
        let row = &row[trigger.unwrap_or(0)..];
        let last = row[row.len() - 1].controls;
        if let Some(slot) = self.slot
            && row.iter().any(Moment::is_heard)
        {
            if slot.is_pitched && cell.effect.is_none() {
                self.follow_pitch(row, slot, &mut cell, losses);
            }
            if slot.is_pitched && last.pitch.0.abs_diff(self.pitch) > Pitch::SEMITONE as u32 / 2 {
                losses.count("changes of pitch come a row late or out of tune");
            }
            if let (None, Some(intervals)) = (cell.effect, slot.arpeggio) {
                cell.effect = Some((Effect::Arpeggio, intervals));
            }
            self.follow_level(row, &mut cell);
        } else if self.slot.is_some() && row.iter().all(|moment| moment.controls.row_level == 0) {
            self.set_volume(0, &mut cell);
        }
        self.released = last.released;
        self.glide = last.glide.map(|(target, _)| target);
        cell
    }

    fn start(&mut self, moment: &Moment, tick: u8, cell: &mut Cell, losses: &mut Losses) {
        let slot = self.slots.get(&moment.controls.instrument).copied();
        let was_playing = self.slot.is_some();
        self.slot = slot;
        let Some(slot) = slot else {
            cell.effect = was_playing.then_some((Effect::Extended, cell::CUT | tick));
            return;
        };
        let key = if slot.is_pitched { key_of(moment.struck_pitch()) } else { C4 };
        self.pitch = write_note(key, slot, cell, losses) * Pitch::SEMITONE;
        self.volume = 64;
        self.target = None;
        cell.instrument = slot.number;
        cell.effect = (tick > 0).then_some((Effect::Extended, cell::DELAY | tick));
    }

    fn release(&self, row: &[Moment], cell: &mut Cell) {
        if self.slot.is_none() || self.released {
            return;
        }
        match row.iter().position(|moment| moment.controls.released) {
            Some(0) => cell.note = cell::KEY_OFF,
            Some(tick) => cell.effect = Some((Effect::KeyOff, tick as u8)),
            None => {}
        }
    }

    fn follow_pitch(&mut self, row: &[Moment], slot: Slot, cell: &mut Cell, losses: &mut Losses) {
        let (ticks, middle) = (row.len() as i32 - 1, &row[row.len() / 2]);
        let end = row[row.len() - 1].controls.pitch.0;
        let glide = row[0].controls.glide.map(|(target, _)| target).or(self.glide);
        let is_off = |pitch: Pitch| key_of(pitch) != key_of(Pitch(self.pitch));
        let is_steady = glide.is_none() && middle.controls.slide == 0;
        let jumps = is_off(if is_steady { middle.controls.pitch } else { row[0].struck_pitch() });
        if cell.note != 0 || (!jumps && glide.is_none()) {
            return self.slide(end, ticks, cell);
        }
        if ticks == 0 {
            // There is no tick to slide in. A note alone starts the sample again, but not the envelope.
            if self.pitch.abs_diff(end) as i32 <= DIGIT * SLIDE_STEP {
                return self.slide(end, ticks, cell);
            }
            self.pitch = write_note(key_of(Pitch(end)), slot, cell, losses) * Pitch::SEMITONE;
            return;
        }
        match glide {
            Some(target) if (target.0 - self.pitch).signum() * (end - self.pitch).signum() > 0 => {
                let moving =
                    row.iter().take_while(|moment| moment.controls.glide.is_some()).count();
                let steps = SLIDE_STEP as u32 * (moving as u32).clamp(1, ticks as u32);
                let speed = end.abs_diff(self.pitch).div_ceil(steps).min(255) as u8;
                self.glide_to(key_of(target), speed, ticks, slot, cell, losses);
            }
            None => self.glide_to(key_of(middle.controls.pitch), 255, ticks, slot, cell, losses),
            Some(_) => self.slide(end, ticks, cell),
        }
    }

    fn glide_to(
        &mut self,
        key: i32,
        speed: u8,
        ticks: i32,
        slot: Slot,
        cell: &mut Cell,
        losses: &mut Losses,
    ) {
        let target = match self.target {
            Some(target) if target == key && self.glide.is_some() => target,
            _ => write_note(key, slot, cell, losses),
        };
        let reach = i32::from(speed) * SLIDE_STEP * ticks;
        self.pitch += (target * Pitch::SEMITONE - self.pitch).clamp(-reach, reach);
        self.target = Some(target);
        cell.effect = Some((Effect::Glide, speed));
    }

    fn slide(&mut self, end: i32, ticks: i32, cell: &mut Cell) {
        let distance = end - self.pitch;
        let speed =
            if ticks > 0 { rounded(distance, SLIDE_STEP * ticks).clamp(-255, 255) } else { 0 };
        let nudge = (distance / SLIDE_STEP).clamp(-DIGIT, DIGIT);
        let (steps, effect) = match (speed.cmp(&0), nudge.cmp(&0)) {
            (Ordering::Greater, _) => (speed * ticks, (Effect::SlideUp, speed as u8)),
            (Ordering::Less, _) => (speed * ticks, (Effect::SlideDown, -speed as u8)),
            (_, Ordering::Greater) => (nudge, (Effect::Extended, cell::NUDGE_UP | nudge as u8)),
            (_, Ordering::Less) => (nudge, (Effect::Extended, cell::NUDGE_DOWN | -nudge as u8)),
            _ => return,
        };
        self.pitch += steps * SLIDE_STEP;
        cell.effect = Some(effect);
    }

    fn follow_level(&mut self, row: &[Moment], cell: &mut Cell) {
        let level = |moment: &Moment| i32::from(volume(moment.controls.row_level));
        let (start, end, ticks) =
            (level(&row[0]), level(&row[row.len() - 1]), row.len() as i32 - 1);
        let speed = rounded(end - start, ticks.max(1)).clamp(-DIGIT, DIGIT);
        let size = speed.unsigned_abs() as u8;
        let is_delayed =
            cell.instrument != 0 && cell.effect.is_some_and(|it| it.0 == Effect::Extended);
        if speed != 0 && !is_delayed && start.abs_diff(self.volume) <= u32::from(size) + 1 {
            cell.volume = if speed > 0 { cell::FADE_UP } else { cell::FADE_DOWN } | size;
        } else if speed != 0 && cell.effect.is_none() {
            self.set_volume(start, cell);
            cell.effect = Some((Effect::SlideVolume, if speed > 0 { size << 4 } else { size }));
        } else {
            return self.set_volume(rounded(row.iter().map(level).sum(), ticks + 1), cell);
        }
        self.volume = (self.volume + speed * ticks).clamp(0, 64);
    }

    fn set_volume(&mut self, volume: i32, cell: &mut Cell) {
        if self.volume != volume {
            self.volume = volume;
            cell.volume = cell::SET_VOLUME + volume as u8;
        }
    }
}

/// Returns the key that the note really plays.
fn write_note(key: i32, slot: Slot, cell: &mut Cell, losses: &mut Losses) -> i32 {
    let note = (key + slot.shift).clamp(0, NOTES - 1);
    if note != key + slot.shift {
        losses.count("notes beyond XM's eight octaves are moved to its highest or lowest");
    }
    cell.note = note as u8 + 1;
    note - slot.shift
}
