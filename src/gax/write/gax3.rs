//! GAX 3 song headers and effect bank headers.

use super::score::Body;
use super::{SongDraft, Tables, Writer};
use crate::gax::Song;
use crate::image::Address;

pub(super) const HEADER_LEN: usize = 0xC8;
const TABLES: usize = 0x10;

pub(super) fn song_header(song: &SongDraft, body: &Body, tables: Tables) -> Vec<u8> {
    let (settings, reverb) = (song.settings, song.settings.reverb);
    let mut out = Writer::new(Address(0));
    out.halves(song.score.shape());
    out.words([settings.volume.into(), body.patterns.0, tables.instruments.0, tables.samples.0]);
    out.halves([settings.rate, settings.fx_rate, settings.fx_voices.into(), 0]);
    let lists = body.order_lists.iter().map(|list| list.0);
    out.words(lists.chain(std::iter::repeat(0)).take(Song::MAX_CHANNELS));
    out.words([reverb.wet_channels]);
    out.words(reverb.taps.map(|tap| tap.delay_ms));
    out.words(reverb.taps.map(|tap| tap.gain));
    out.words([reverb.jingle_memory_ms, reverb.memory_ms, settings.jingle_channels]);
    out.into_bytes()
}

pub(super) fn fx_bank(out: &mut Writer, tables: Tables) -> Address {
    let header = out.align();
    out.fill(0, TABLES);
    out.words([tables.instruments.0, tables.samples.0]);
    out.fill(0, HEADER_LEN - TABLES - 8);
    header
}
