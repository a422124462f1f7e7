//! The two forms of instrument record, and the envelopes and steps that they point to.

use crate::error::Result;
use crate::gax::{Command, Envelope, EnvelopePoint, Instrument, Layout, Note, Step, Wave};
use crate::image::{Address, Image, Record};

const OLD_RECORD_LEN: usize = 0x8C;
const OLD_ENVELOPE: usize = 0x7C;
const NEW_ENVELOPE: usize = 0x0C;
/// The newer record without its waves, which follow.
const NEW_RECORD_LEN: usize = 0x18;
const NO_POINT: u8 = 255;

/// Whether GAX 3 instruments have the older record, which has flags where the newer has a pointer.
pub(super) fn are_of_3_0(image: &Image, records: &[Address]) -> bool {
    let any_points = |offset: usize| {
        records.iter().any(|&record| image.pointer(record + offset as u32).is_some())
    };
    !any_points(NEW_ENVELOPE) && any_points(OLD_ENVELOPE)
}

/// The instrument at `address`, or `None` if it is blank.
pub(super) fn read(image: &Image, address: Address, layout: Layout) -> Result<Option<Instrument>> {
    if image.read(address, 1, "an instrument")? != [0] {
        return Ok(None);
    }
    let head = image.read_record::<NEW_RECORD_LEN>(address, "an instrument")?;
    let (mut waves, envelope, sequence) = if layout <= Layout::Gax30 {
        let record = image.read_record::<OLD_RECORD_LEN>(address, "an instrument")?;
        let waves = [0, 1, 2, 3].map(|slot| old_wave(record, 0x0C + 28 * slot));
        (waves, record.address(OLD_ENVELOPE), address + 0x84)
    } else {
        // Trailing slots that are not stored read as whatever follows, as they do for the driver.
        let wave =
            |slot: u32| image.record(address + NEW_RECORD_LEN as u32 + 24 * slot).map(new_wave);
        (
            [0, 1, 2, 3].map(|slot| wave(slot).unwrap_or_default()),
            head.address(NEW_ENVELOPE),
            address + 0x10,
        )
    };
    for (slot, wave) in waves.iter_mut().enumerate() {
        wave.sample = head.u8(1 + slot);
    }
    let sequence = image.read_record::<8>(sequence, "an instrument")?;
    Ok(Some(Instrument {
        waves,
        vibrato_delay: head.u8(8),
        vibrato_depth: head.u8(9),
        vibrato_rate: head.u8(10),
        envelope: read_envelope(image, envelope)?,
        period: sequence.u8(0),
        steps: entries(image, sequence.address(4), sequence.u8(1), "steps")?.map(step).collect(),
    }))
}

fn old_wave(record: Record<'_, OLD_RECORD_LEN>, at: usize) -> Wave {
    Wave {
        sample: 0,
        sweep: record.u8(at) != 0,
        ping_pong: record.u8(at + 1) != 0,
        start: record.i32(at + 4),
        low: record.i32(at + 8),
        high: record.i32(at + 12),
        width: record.i32(at + 16),
        stride: record.i32(at + 20),
        interval: record.u16(at + 24),
        tune: record.i16(at + 26),
    }
}

fn new_wave(record: Record<'_, 24>) -> Wave {
    Wave {
        sample: 0,
        tune: record.i16(0),
        sweep: record.u8(2) != 0,
        ping_pong: record.u8(3) != 0,
        start: record.i32(4),
        low: record.i32(8),
        high: record.i32(12),
        width: record.i32(16),
        stride: record.u16(20).into(),
        interval: record.u16(22),
    }
}

fn read_envelope(image: &Image, address: Address) -> Result<Envelope> {
    let head = image.read_record::<4>(address, "an envelope")?;
    let index = |offset| Some(head.u8(offset)).filter(|&index| index != NO_POINT);
    let points = entries(image, address + 4, head.u8(0), "envelope points")?
        .map(|point| EnvelopePoint { time: point.u16(0), slope: point.i16(2), level: point.u8(4) })
        .collect();
    Ok(Envelope { points, sustain: index(1), loop_start: index(2), loop_end: index(3) })
}

fn step(record: Record<'_, 8>) -> Step {
    Step {
        note: Note(record.u8(0)),
        fixed: record.u8(1) != 0,
        wave: record.u8(2),
        commands: [4, 6].map(|at| Command { parameter: record.u8(at), code: record.u8(at + 1) }),
    }
}

/// `count` entries of 8 bytes. With none, the address does not matter.
fn entries<'a>(
    image: &'a Image,
    address: Address,
    count: u8,
    what: &str,
) -> Result<impl Iterator<Item = Record<'a, 8>> + use<'a>> {
    let bytes = if count == 0 { &[] } else { image.read(address, 8 * usize::from(count), what)? };
    Ok(bytes.as_chunks::<8>().0.iter().map(Record))
}
