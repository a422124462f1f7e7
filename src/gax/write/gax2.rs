//! GAX 1.99 and 2.x: song records, and the nodes and headers that hang from them.

use super::score::Body;
use super::{Settings, SongDraft, Tables, Writer};
use crate::gax::{Driver, Layout};
use crate::image::{Address, Image};

/// Where a song record points at its jingle list.
pub(super) const JINGLE_LIST: u32 = 12;
/// The entries of a voice list, as in the one game that is known.
const FX_VOICES: usize = 9;
/// An odd address inside every image, as scanners expect of a routine.
const NO_CODE: u32 = Address::CARTRIDGE.0 + 1;

/// What one kind of node says of the driver: its three routines, and the size of its state.
#[derive(Debug, Clone, Copy)]
struct Handler {
    code: [u32; 3],
    state_len: u32,
}

impl Handler {
    const fn without_code(state_len: u32) -> Self {
        Self { code: [NO_CODE; 3], state_len }
    }

    fn at(image: &Image, node: Address) -> Option<Self> {
        let node = image.record::<28>(node)?;
        Some(Self { code: [0, 4, 8].map(|offset| node.u32(offset)), state_len: node.u32(20) })
    }

    fn node(self, out: &mut Writer, children: usize, list: Address, data: Address) -> Address {
        out.words(self.code.into_iter().chain([children as u32, list.0, self.state_len, data.0]))
    }
}

/// What a GAX 2 song takes from the game that it is linked into.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Engine {
    mixer: Handler,
    clock: Handler,
    channel: Handler,
    jingle_list: Address,
}

impl Engine {
    /// For an image that holds only data.
    pub(crate) const ABSENT: Self = Self {
        mixer: Handler::without_code(0x0C),
        clock: Handler::without_code(0x1C),
        channel: Handler::without_code(0x48),
        jingle_list: Address(0),
    };

    /// What the song at `song` uses.
    pub(crate) fn of(image: &Image, song: Address) -> Option<Self> {
        let record = image.record::<20>(song)?;
        Some(Self {
            mixer: Handler::at(image, record.address(4))?,
            clock: Handler::at(image, record.address(8))?,
            channel: Handler::at(image, record.address(16))?,
            jingle_list: record.address(JINGLE_LIST as usize),
        })
    }
}

fn header(
    out: &mut Writer,
    shape: [u16; 4],
    settings: Settings,
    pointers: [Address; 3],
    driver: &Driver,
) -> Address {
    let start = out.align();
    out.halves(shape);
    if driver.layout() == Layout::Gax199 {
        out.words(pointers.map(|pointer| pointer.0));
    } else {
        out.words([settings.volume.into()]);
        out.words(pointers.map(|pointer| pointer.0));
        out.halves([settings.rate]);
        // From 2.3 a number above 1 here is the effects' own rate, in kHz.
        let fx_mode = match settings.fx_rate / 1000 {
            khz @ 2.. => khz as u8,
            _ => settings.half_rate_fx.into(),
        };
        out.bytes(&[settings.fx_voices, fx_mode]);
    }
    if driver.is_at_least_2_3() {
        // Anything else would be taken for a pointer that selects another mixer.
        out.words([0]);
    }
    start
}

pub(super) fn record_len(channels: usize) -> usize {
    16 + 4 * channels
}

/// Writes the nodes and the header, and gives the song record that leads to them.
pub(super) fn song(
    out: &mut Writer,
    song: &SongDraft,
    body: &Body,
    tables: Tables,
    driver: &Driver,
    engine: &Engine,
) -> Vec<u8> {
    let pointers = [body.patterns, tables.instruments, tables.samples];
    let header = header(out, song.score.shape(), song.settings, pointers, driver);
    let clock = engine.clock.node(out, 0, Address(0), header);
    let only_child = out.words([clock.0]);
    let channel = |&list: &Address| engine.channel.node(out, 1, only_child, list).0;
    let channels: Vec<_> = body.order_lists.iter().map(channel).collect();
    let children = out.words(channels.iter().copied());
    let reverb = song.settings.reverb;
    let echo = out.words([reverb.wet_channels]);
    out.words(reverb.taps.iter().flat_map(|tap| [tap.delay_ms, tap.gain]));
    let mixer = engine.mixer.node(out, channels.len(), children, echo);
    let start = [3 + channels.len() as u32, mixer.0, clock.0, engine.jingle_list.0];
    start.into_iter().chain(channels).flat_map(u32::to_le_bytes).collect()
}

/// Gives the address of the voice list.
pub(super) fn fx_bank(out: &mut Writer, tables: Tables, driver: &Driver) -> Address {
    let settings = Settings { rate: 0, fx_voices: 0, ..Settings::default() };
    let pointers = [Address(0), tables.instruments, tables.samples];
    let header = header(out, [0; 4], settings, pointers, driver);
    let no_child = out.words([0]);
    let voice = Engine::ABSENT.channel.node(out, 1, no_child, header);
    out.words([voice.0; FX_VOICES])
}
