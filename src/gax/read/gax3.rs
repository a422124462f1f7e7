//! GAX 3 song headers and effect bank headers.

use super::{Misfit, Misfits, Reader, Recognised, Shape, SongHeader, Tables, bank};
use crate::error::Result;
use crate::gax::{Reverb, Song, Tap};
use crate::image::{Address, Image, Record};

const HEADER_LEN: usize = 0xC8;
const ORDER_LISTS: usize = 0x20;
/// The words that only a song's header uses, up to its order lists.
const SONG_FIELDS: [usize; 6] = [0x00, 0x04, 0x08, 0x0C, 0x18, 0x1C];

type Header<'a> = Record<'a, HEADER_LEN>;

fn tables(image: &Image, header: Header<'_>) -> Option<Tables> {
    let (instruments, samples) = (header.address(0x10), header.address(0x14));
    (image.holds_aligned(instruments) && image.holds_aligned(samples)).then_some(Tables {
        instruments,
        samples,
        layout: None,
    })
}

fn order_lists(header: Header<'_>) -> [Address; Song::MAX_CHANNELS] {
    std::array::from_fn(|channel| header.address(ORDER_LISTS + 4 * channel))
}

/// The header, if a scan should take it for a song's.
pub(in crate::gax) fn song_header(image: &Image, address: Address) -> Option<Recognised> {
    let bytes = image.padded(address);
    let header: Header<'_> = Record(&bytes);
    let shape = Shape::of(header);
    let lists = order_lists(header);
    let listed = lists.iter().take_while(|list| list.0 != 0).count();
    let channels = if shape.is_playable() { shape.channels } else { listed };
    let (used, unused) = lists.split_at(channels);

    let mut misfits = Misfits::default();
    shape.check(&mut misfits);
    misfits.require(header.u16(0x1E) == 0, Misfit::UnusedField);
    misfits.require(unused.iter().all(|list| list.0 == 0), Misfit::UnusedOrderList);
    for &pointer in [0x0C, 0x10, 0x14].map(|offset| header.address(offset)).iter().chain(used) {
        misfits.require(image.holds_aligned(pointer), Misfit::Pointer);
    }
    // The fields fit just as well in an image that lies at the wrong offset, so the pointers must
    // be seen to lead somewhere. The converter puts the lists just before the header.
    let lists_end = used.iter().max().map(|&last| last + 4 * u32::from(shape.orders));
    let has_bank = || tables(image, header).is_some_and(|it| has_silent_block(image, it));
    let is_sure = channels > 0 && (lists_end == Some(address) || has_bank());
    if is_sure { misfits.recognise(&bytes) } else { None }
}

fn has_silent_block(image: &Image, tables: Tables) -> bool {
    let blocks = bank::silent_blocks(image, tables.samples);
    blocks.first().is_some_and(|&block| image.get(block, 16) == Some(&[0x80; 16]))
}

pub(super) fn song(reader: &mut Reader<'_>, address: Address) -> Option<Result<Song>> {
    let bytes = reader.image.padded(address);
    let header: Header<'_> = Record(&bytes);
    let shape = Some(Shape::of(header)).filter(|shape| shape.is_playable())?;
    let body = SongHeader {
        shape,
        pattern_base: header.address(0x0C),
        order_lists: &order_lists(header)[..shape.channels],
        tables: tables(reader.image, header)?,
        is_late_gax2: false,
    };
    let song = reader.song_body(address, body);
    Some(song.map(|song| Song {
        volume: header.u16(0x08),
        rate: header.u16(0x18),
        fx_rate: header.u16(0x1A),
        fx_voices: header.u8(0x1C),
        reverb:
            Reverb {
                wet_channels: header.u32(0xA0),
                taps:
                    [0, 4, 8].map(|at| Tap {
                        delay_ms: header.u32(0xA4 + at),
                        gain: header.u32(0xB0 + at),
                    }),
                jingle_memory_ms: header.u32(0xBC),
                memory_ms: header.u32(0xC0),
            },
        jingle_channels: header.u32(0xC4),
        ..song
    }))
}

/// The header, if a scan should take it for an effect bank's.
pub(in crate::gax) fn fx_header(image: &Image, address: Address) -> Option<Recognised> {
    let bytes = image.padded(address);
    let header: Header<'_> = Record(&bytes);
    let tables = tables(image, header)?;
    let first_instrument = image.pointer(tables.instruments).and_then(|at| image.get(at, 1));
    let placeholder = image.record::<8>(tables.samples)?;

    let mut misfits = Misfits::default();
    for offset in SONG_FIELDS {
        misfits.require(header.u32(offset) == 0, Misfit::UnusedField);
    }
    misfits.require(first_instrument == Some(&[1]), Misfit::FirstInstrument);
    let is_placeholder = image.contains(placeholder.address(0)) && placeholder.u32(4) == 0;
    misfits.require(is_placeholder, Misfit::FirstSample);
    // A GAX 2 bank's header starts alike, but for its volume. There a node follows.
    let is_sure = misfits.count() == 0
        || (order_lists(header).iter().all(|list| list.0 == 0) && has_silent_block(image, tables));
    if is_sure { misfits.recognise(&bytes[..ORDER_LISTS]) } else { None }
}

pub(super) fn fx_tables(image: &Image, address: Address) -> Option<Tables> {
    let bytes = image.padded(address);
    let header: Header<'_> = Record(&bytes);
    let is_blank = SONG_FIELDS.iter().all(|&offset| header.u32(offset) == 0);
    if is_blank || fx_header(image, address).is_some() { tables(image, header) } else { None }
}
