//! One step of an animation: its subsprites and its sound.

use serde::Serialize;

use crate::a2m::Unknown;
use crate::a2m::readings::NegativeSpeed;
use crate::image::{Address, Image, Record};

const HEAD_LEN: usize = 0x16;
/// As many objects as the hardware has.
const MAX_SUBSPRITES: usize = 128;
/// What a keyframe's size may hold besides its subsprites, as the notes have it.
const USUAL_OVERHEADS: [usize; 4] = [0x16, 0x18, 0x1A, 0x1C];
/// With more than this it is no keyframe.
const MAX_OVERHEAD: usize = 0x40;
const TRIGGER_KIND: u8 = 2;
/// Width and height, by shape and size.
const SIZES: [[(u8, u8); 4]; 3] = [
    [(8, 8), (16, 16), (32, 32), (64, 64)],
    [(16, 8), (32, 8), (32, 16), (64, 32)],
    [(8, 16), (8, 32), (16, 32), (32, 64)],
];

/// One step of an animation.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Keyframe {
    /// The address of its size field.
    pub address: Address,
    /// Its size in bytes.
    pub size: u16,
    /// Where its tiles are, from the asset base.
    pub graphics_offset: u32,
    /// The address of its tiles, if the asset base is known.
    pub graphics_address: Option<Address>,
    /// Pixels to the right of the object's position.
    pub x: i16,
    /// Pixels below the object's position.
    pub y: i16,
    /// How many subsprites it has.
    pub subsprite_count: u8,
    /// The speed as stored, taken to be a number of video frames.
    pub speed: i8,
    /// The frame number as stored.
    pub frame: u8,
    /// The byte that is not zero if a sound trigger follows.
    pub has_sound: u8,
    /// The video frame on which it appears, from the start of the animation.
    pub start: u32,
    /// How many video frames it lasts: at least one.
    pub duration: u8,
    /// The other fields.
    #[serde(flatten)]
    pub unknown: Unknown,
    /// The `u16` after the subsprites and the trigger, if the size leaves room for it.
    pub trailer: Option<u16>,
    /// The sound that it starts.
    pub sound: Option<SoundTrigger>,
    /// Its parts. Earlier ones are in front.
    pub subsprites: Vec<Subsprite>,
}

/// A keyframe's sound.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SoundTrigger {
    /// Its first byte, which should be 2.
    pub kind: u8,
    /// Whether it is turned off.
    pub muted: bool,
    /// The effect's game number.
    pub effect: u16,
}

/// One hardware object of a keyframe.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Subsprite {
    /// Pixels to the right of the keyframe's offset.
    pub x: i16,
    /// Pixels below the keyframe's offset.
    pub y: i8,
    /// The width in pixels.
    pub width: u8,
    /// The height in pixels.
    pub height: u8,
    /// Bits per pixel: 4 or 8.
    pub bpp: u8,
    /// Whether it is mirrored left to right.
    pub flip_x: bool,
    /// Whether it is mirrored top to bottom.
    pub flip_y: bool,
    /// Whether it is not shown. It has tiles all the same.
    pub hidden: bool,
    /// The number of its affine matrix, if it has one.
    pub matrix: Option<u8>,
    /// Whether an affine subsprite has a box of twice its size.
    pub double: bool,
    /// 0 is normal, 1 blended and 2 a window.
    pub mode: u8,
    /// Whether mosaic is on.
    pub mosaic: bool,
    /// The hardware's attributes 0 and 1, as stored.
    pub attributes: [u16; 2],
}

impl Subsprite {
    /// `None` for the shape that the hardware does not allow.
    fn read(record: Record<'_, 4>) -> Option<Self> {
        let (first, second) = (record.u16(0), record.u16(2));
        let bit = |attribute: u16, index: u8| attribute >> index & 1 != 0;
        let (width, height) = SIZES.get(usize::from(first >> 14))?[usize::from(second >> 14)];
        let affine = bit(first, 8);
        Some(Self {
            x: (second << 7) as i16 >> 7,
            y: first as i8,
            width,
            height,
            bpp: if bit(first, 13) { 8 } else { 4 },
            flip_x: !affine && bit(second, 12),
            flip_y: !affine && bit(second, 13),
            hidden: !affine && bit(first, 9),
            matrix: affine.then_some((second >> 9 & 0x1F) as u8),
            double: affine && bit(first, 9),
            mode: (first >> 10 & 3) as u8,
            mosaic: bit(first, 12),
            attributes: [first, second],
        })
    }
}

impl Keyframe {
    /// The keyframe whose size field is at `address`, if the record is plausible. Its graphics
    /// address and its start are for the caller to fill in.
    pub(super) fn at(image: &Image, address: Address, negative: NegativeSpeed) -> Option<Self> {
        if !address.0.is_multiple_of(2) {
            return None;
        }
        let head = image.record::<HEAD_LEN>(address)?;
        let (size, count) = (head.u16(0), usize::from(head.u8(0x10)));
        let overhead = usize::from(size).checked_sub(4 * count)?;
        if count > MAX_SUBSPRITES || size % 2 != 0 || !(HEAD_LEN..=MAX_OVERHEAD).contains(&overhead)
        {
            return None;
        }
        let parts = image.get(address + HEAD_LEN as u32, 4 * count)?.as_chunks().0;
        let subsprites =
            parts.iter().map(|part| Subsprite::read(Record(part))).collect::<Option<_>>()?;
        let mut len = HEAD_LEN + 4 * count;
        let mut sound = None;
        if head.u8(0x13) != 0 {
            let trigger = image.record::<4>(address + len as u32)?;
            sound = Some(SoundTrigger {
                kind: trigger.u8(0),
                muted: trigger.u8(1) != 0,
                effect: trigger.u16(2),
            });
            len += 4;
        }
        let trailer =
            if len < size.into() { image.record::<2>(address + len as u32) } else { None };
        let speed = head.u8(0x11) as i8;
        let duration = if speed < 0 && negative == NegativeSpeed::OneFrame {
            1
        } else {
            speed.unsigned_abs().max(1)
        };
        Some(Self {
            address,
            size,
            graphics_offset: head.u32(2),
            graphics_address: None,
            x: head.i16(8),
            y: head.i16(0xA),
            subsprite_count: count as u8,
            speed,
            frame: head.u8(0x12),
            has_sound: head.u8(0x13),
            start: 0,
            duration,
            unknown: Unknown::read(head, &[(6, 2), (0xC, 2), (0xE, 2), (0x14, 1), (0x15, 1)]),
            trailer: trailer.map(|trailer| trailer.u16(0)),
            sound,
            subsprites,
        })
    }

    /// How it departs from the notes, if it does.
    pub(super) fn oddity(&self) -> Option<String> {
        let (size, count) = (usize::from(self.size), self.subsprites.len());
        let fault = if !USUAL_OVERHEADS.contains(&(size - 4 * count)) {
            format!("its size is {size:#x}, not 4 for each of {count} subsprites plus 0x16 to 0x1c")
        } else {
            let kind = self.sound.map(|sound| sound.kind).filter(|&kind| kind != TRIGGER_KIND)?;
            format!("its sound trigger starts with {kind}, not {TRIGGER_KIND}")
        };
        Some(format!("keyframe at {}: {fault}", self.address))
    }
}
