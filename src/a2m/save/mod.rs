//! Save files: their headers, checksums and slots.

mod password;
mod wrapper;

pub use password::{Password, PasswordForm};
pub use wrapper::SaveWrapper;

use serde::{Deserialize, Serialize};

use crate::a2m::labels::is_tag;
use crate::a2m::readings::{SaveOrder, TagOffset, Topic};
use crate::a2m::{Basis, Reading, Settings};
use crate::error::{Error, Result};

const HEADER_LEN: usize = 16;
const EEPROM_LEN: usize = 512;
const ERASED: u8 = 0xFF;

/// Where the slots of a game's save lie.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SaveLayout {
    /// How many slots there are.
    pub slots: Option<u8>,
    /// The distance from one slot to the next.
    pub stride: Option<u16>,
    /// The offset of the first slot.
    pub first: u16,
}

/// A save file. What the slots hold is unknown, and so is what protects it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Save {
    /// What the file has around the save chip's contents, outermost first. Offsets count from the
    /// start of those contents.
    pub wrappers: Vec<SaveWrapper>,
    /// Whether the file has each group of 8 bytes reversed, as an emulator writes an EEPROM.
    pub reversed: bool,
    /// The signature in the first header.
    pub tag: String,
    /// Where the tag is in a header.
    pub tag_offset: u8,
    /// The headers found.
    pub headers: Vec<SaveHeader>,
    /// The distance from one slot to the next, if the settings or two headers give it.
    pub slot_stride: Option<u32>,
    /// The slots. Empty if the stride is unknown.
    pub slots: Vec<SaveSlot>,
    /// What this result rests on.
    pub readings: Vec<Reading>,
    /// The whole chip in the game's order.
    #[serde(skip)]
    record: Vec<u8>,
}

/// The 16 bytes that a game checks.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SaveHeader {
    /// Its offset in the save.
    pub offset: u32,
    /// Its bytes in the game's order. Only the checksum and the tag have a known meaning.
    #[serde(serialize_with = "crate::a2m::fields::hex")]
    pub header: Vec<u8>,
    /// The checksum that it holds.
    pub stored_checksum: u16,
    /// The sum of its other 14 bytes.
    pub computed_checksum: u16,
    /// Whether the two agree.
    pub valid: bool,
}

/// One saved game.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SaveSlot {
    /// Its offset in the save.
    pub offset: u32,
    /// Whether it has never been written.
    pub erased: bool,
    /// Its bytes in the game's order, with its header if it has one.
    #[serde(serialize_with = "crate::a2m::fields::hex")]
    pub bytes: Vec<u8>,
}

impl SaveHeader {
    fn at(record: &[u8], offset: usize) -> Option<Self> {
        let header: &[u8; HEADER_LEN] = record.get(offset..)?.first_chunk()?;
        let stored_checksum = u16::from_le_bytes([header[0], header[1]]);
        let computed_checksum = header[2..].iter().copied().map(u16::from).sum();
        let valid = stored_checksum == computed_checksum;
        Some(Self {
            offset: offset as u32,
            header: header.to_vec(),
            stored_checksum,
            computed_checksum,
            valid,
        })
    }
}

impl Save {
    /// Tries both byte orders and each tag position, and keeps the one with the most valid headers.
    pub fn parse(file: &[u8], settings: &Settings) -> Result<Self> {
        let (chip, wrappers) = wrapper::unwrap(file)?;
        let choices = &settings.readings;
        let mut attempts = Vec::new();
        for order in choices.candidates::<SaveOrder>() {
            let record = in_order(&chip, order);
            for place in choices.candidates::<TagOffset>() {
                attempts.push((order, place, headers(&record, place)));
            }
        }
        // Without a valid checksum, a header at the very start is the best sign of the tag's place.
        let merit = |headers: &[SaveHeader]| {
            let valid = headers.iter().filter(|header| header.valid).count();
            (valid, headers.first().map(|first| first.offset == 0))
        };
        let best = attempts.into_iter().rev().max_by_key(|(_, _, headers)| merit(headers));
        let (order, place, headers) =
            best.filter(|best| !best.2.is_empty()).ok_or_else(|| no_header(&chip))?;
        if headers[0].offset as usize >= EEPROM_LEN {
            return Err(Error::unsupported(format!(
                "the first tag is at {:#x}, but a save has one in its first {EEPROM_LEN} bytes: \
                 this may be a save state or a ROM, and not the game's own save",
                headers[0].offset
            )));
        }
        let mut readings = vec![choices.settled(order), choices.settled(place)];
        if choices.chosen::<TagOffset>().is_none() && merit(&headers) == (0, Some(false)) {
            readings[1] = place.reading(Basis::Assumed);
        }
        let save = Self {
            wrappers,
            reversed: order == SaveOrder::Reversed,
            tag: String::from_utf8_lossy(&headers[0].header[offset_of(place)..][..4]).into(),
            tag_offset: offset_of(place) as u8,
            headers,
            slot_stride: None,
            slots: Vec::new(),
            readings,
            record: in_order(&chip, order),
        };
        Ok(save.with_layout(settings.save.unwrap_or_default()))
    }

    /// Divides it into slots afresh, for when its tag has told the game.
    #[must_use]
    pub(crate) fn with_layout(mut self, mut layout: SaveLayout) -> Self {
        const TOPIC: &str = "slot-stride";
        layout.stride = layout.stride.filter(|&stride| stride > 0);
        let gaps = self.headers.windows(2).map(|pair| pair[1].offset.abs_diff(pair[0].offset));
        let stride = layout.stride.map(u32::from).or(gaps.filter(|&gap| gap > 0).min());
        let basis = Basis::given_or_detected(layout.stride);
        self.readings.retain(|reading| reading.topic != TOPIC);
        self.readings.extend(stride.map(|stride| Reading::new(TOPIC, stride, basis)));
        let slots = stride.map(|stride| slots(&self.record, layout, stride, &self.headers));
        Self { slot_stride: stride, slots: slots.unwrap_or_default(), ..self }
    }
}

fn in_order(chip: &[u8], order: SaveOrder) -> Vec<u8> {
    let mut record = chip.to_vec();
    if order == SaveOrder::Reversed {
        record.chunks_exact_mut(8).for_each(<[u8]>::reverse);
    }
    record
}

fn offset_of(place: TagOffset) -> usize {
    match place {
        TagOffset::Four => 4,
        TagOffset::Eight => 8,
        TagOffset::Twelve => 12,
    }
}

/// Every header with the first one's tag. A tag of an unknown form counts if its checksum holds.
fn headers(record: &[u8], place: TagOffset) -> Vec<SaveHeader> {
    let tag_at = |offset: usize| record.get(offset + offset_of(place)..)?.first_chunk::<4>();
    let offsets = (0..record.len()).step_by(4);
    let known = offsets.clone().filter_map(tag_at).find(|tag| is_tag(*tag));
    let unknown = || {
        let valid = SaveHeader::at(record, 0)?.valid;
        tag_at(0).filter(|tag| valid && tag.iter().all(u8::is_ascii_alphanumeric))
    };
    let Some(tag) = known.or_else(unknown) else { return Vec::new() };
    let tagged = offsets.filter(|&offset| tag_at(offset) == Some(tag));
    tagged.filter_map(|offset| SaveHeader::at(record, offset)).collect()
}

/// As many slots as the layout says, or else as fit in the EEPROM or have headers.
fn slots(record: &[u8], layout: SaveLayout, stride: u32, headers: &[SaveHeader]) -> Vec<SaveSlot> {
    let first = match layout.stride {
        Some(_) => layout.first.into(),
        None => headers[0].offset % stride,
    };
    let last_header = headers.last().map_or(0, |header| header.offset);
    let offsets = (first..record.len() as u32).step_by(stride as usize).enumerate();
    let wanted = offsets.take_while(|&(index, offset)| match layout.slots {
        Some(count) => index < count.into(),
        None => offset <= last_header || (offset + stride) as usize <= EEPROM_LEN,
    });
    let slot = |(_, offset)| {
        let bytes: Vec<u8> =
            record[offset as usize..].iter().take(stride as usize).copied().collect();
        SaveSlot { offset, erased: bytes.iter().all(|&byte| byte == ERASED), bytes }
    };
    wanted.map(slot).collect()
}

fn no_header(file: &[u8]) -> Error {
    Error::malformed(if file.len() < HEADER_LEN {
        "expected an A2M save, but this is shorter than the 16 bytes of a header"
    } else if file.iter().all(|&byte| byte == ERASED) {
        "this save is blank: the game has not written to it"
    } else {
        "expected an A2M save, but found no header with a tag such as A2M4"
    })
}
