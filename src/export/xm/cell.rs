//! One channel's part of a pattern row.

/// The effects that are written, with the format's numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Effect {
    Arpeggio = 0x0,
    SlideUp = 0x1,
    SlideDown = 0x2,
    Glide = 0x3,
    SlideVolume = 0xA,
    Extended = 0xE,
    /// The speed below 32, and the tempo from there.
    Speed = 0xF,
    KeyOff = 0x14,
}

/// The high digits of [`Effect::Extended`].
pub(super) const NUDGE_UP: u8 = 0x10;
pub(super) const NUDGE_DOWN: u8 = 0x20;
pub(super) const CUT: u8 = 0xC0;
pub(super) const DELAY: u8 = 0xD0;

/// What the volume column's value is added to.
pub(super) const SET_VOLUME: u8 = 0x10;
pub(super) const FADE_DOWN: u8 = 0x60;
pub(super) const FADE_UP: u8 = 0x70;

pub(super) const KEY_OFF: u8 = 97;

/// A field that is 0 is empty.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub(super) struct Cell {
    pub(super) note: u8,
    pub(super) instrument: u8,
    pub(super) volume: u8,
    pub(super) effect: Option<(Effect, u8)>,
}

impl Cell {
    /// A byte that says which fields follow, and those fields.
    pub(super) fn pack(self, out: &mut Vec<u8>) {
        let (effect, parameter) = self.effect.map_or((0, 0), |(code, value)| (code as u8, value));
        let fields = [self.note, self.instrument, self.volume, effect, parameter];
        out.push((0..).zip(fields).fold(0x80, |mask, (bit, it)| mask | u8::from(it != 0) << bit));
        out.extend(fields.into_iter().filter(|&field| field != 0));
    }
}
