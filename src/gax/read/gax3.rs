//! GAX 3 song headers and effect bank headers.

use super::{Reader, Shape, Tables};
use crate::error::Result;
use crate::gax::{Reverb, Song, Tap};
use crate::image::{Address, Image, Record};

const HEADER_LEN: usize = 0xC8;
const ORDER_LISTS: usize = 0x20;
/// The rest of an effect bank's header is zeros, which a rip may have cut off.
const FX_HEADER_LEN: usize = 0x20;

type Header<'a> = Record<'a, HEADER_LEN>;

fn tables<const N: usize>(image: &Image, header: Record<'_, N>) -> Option<Tables> {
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

/// The header's bytes, if a scan should take them for a song.
pub(in crate::gax) fn song_header(image: &Image, address: Address) -> Option<&[u8]> {
    let header: Header<'_> = image.record(address)?;
    let shape = Shape::of(header);
    if !shape.is_playable() || header.u16(0x1E) != 0 || !image.holds_aligned(header.address(0x0C)) {
        return None;
    }
    tables(image, header)?;
    let lists = order_lists(header);
    let (used, unused) = lists.split_at(shape.channels);
    let fits =
        used.iter().all(|&list| image.holds_aligned(list)) && unused.iter().all(|list| list.0 == 0);
    fits.then_some(header.0)
}

pub(super) fn song(reader: &mut Reader<'_>, address: Address) -> Option<Result<Song>> {
    let header: Header<'_> = reader.image.record(address)?;
    let shape = Some(Shape::of(header)).filter(|shape| shape.is_playable())?;
    let tables = tables(reader.image, header)?;
    let lists = &order_lists(header)[..shape.channels];
    let song = reader.song_body(address, shape, header.address(0x0C), lists, tables);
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

/// The header's bytes, if a scan should take them for an effect bank.
pub(in crate::gax) fn fx_header(image: &Image, address: Address) -> Option<&[u8]> {
    let tables = fx_tables(image, address)?;
    let starts_blank = image.get(image.pointer(tables.instruments)?, 1)? == [1];
    let placeholder = image.record::<8>(tables.samples)?;
    if !(starts_blank && image.contains(placeholder.address(0)) && placeholder.u32(4) == 0) {
        return None;
    }
    image.get(address, FX_HEADER_LEN)
}

pub(super) fn fx_tables(image: &Image, address: Address) -> Option<Tables> {
    let header = image.record::<FX_HEADER_LEN>(address)?;
    let no_song = [0x00, 0x04, 0x08, 0x0C, 0x18, 0x1C].iter().all(|&at| header.u32(at) == 0);
    tables(image, header).filter(|_| no_song)
}
