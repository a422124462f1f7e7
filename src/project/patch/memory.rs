//! A game gives the driver one block of work memory, from which a song takes all that it needs.

use super::Rom;
use super::rom::RomSong;
use crate::cartridge::Cartridge;
use crate::engine::Flags;
use crate::gax::{Generation, MixRate};
use crate::image::Image;

const CHANNEL_BYTES: u32 = 72;
const FX_VOICE_BYTES: u32 = 80;
/// The state of a jingle, apart from its channels.
const JINGLE_BYTES: u32 = 76;

/// What takes work memory, as far as it differs from song to song.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Demand {
    pub(crate) channels: u32,
    pub(crate) rate: MixRate,
    /// The rate of a second stream for effects.
    pub(crate) fx_rate: Option<MixRate>,
    pub(crate) fx_voices: u32,
    pub(crate) reverb_ms: u32,
    pub(crate) jingle_channels: u32,
}

impl Demand {
    /// `all` are the game's songs, among which a GAX 2 song names its jingles.
    pub(crate) fn of(it: &RomSong, all: &[RomSong]) -> Self {
        let RomSong { song, params, .. } = it;
        let rate_for = |hz: u32| MixRate::for_request(hz, &song.driver);
        let rate = params.mixing_rate.map_or(song.mix_rate(), rate_for);
        let own_fx_hz = if song.fx_rate == 0 { None } else { Some(song.fx_rate.into()) };
        let jingle_channels = match song.driver.generation() {
            _ if params.flags.contains(Flags::NO_JINGLES) => 0,
            Generation::Gax3 => song.jingle_channels,
            Generation::Gax2 => {
                let jingles = all.iter().filter(|it| song.jingles.contains(&it.song.address));
                jingles.map(|it| it.song.channels.len() as u32).max().unwrap_or(0)
            }
        };
        let reverb = song.reverb;
        Self {
            channels: song.channels.len() as u32,
            rate,
            fx_rate: params.fx_mixing_rate.or(own_fx_hz).map(rate_for).filter(|it| *it != rate),
            fx_voices: params.fx_channels.unwrap_or(song.fx_voices).into(),
            reverb_ms: if jingle_channels == 0 {
                reverb.memory_ms
            } else {
                reverb.jingle_memory_ms
            },
            jingle_channels,
        }
    }

    /// Leaves out what every song needs alike.
    pub(crate) fn bytes(self) -> u64 {
        let frame = |rate: MixRate| rate.samples_per_frame() as u64;
        // Two output buffers of bytes for each stream, and one of 16-bit sums for both.
        let fx_frame = self.fx_rate.map_or(0, frame);
        let buffers = 2 * (frame(self.rate) + fx_frame) + 2 * frame(self.rate).max(fx_frame);
        let jingle = match self.jingle_channels {
            0 => 0,
            channels => u64::from(JINGLE_BYTES) + u64::from(CHANNEL_BYTES) * u64::from(channels),
        };
        let voices = CHANNEL_BYTES * self.channels + FX_VOICE_BYTES * self.fx_voices;
        u64::from(voices) + buffers + 2 * self.rate.samples_in(self.reverb_ms) as u64 + jingle
    }

    fn describe(self) -> String {
        let Self { channels, rate, reverb_ms, fx_voices, .. } = self;
        format!(
            "{channels} channels at {} Hz, {fx_voices} effect voices and {reverb_ms} ms of reverb",
            rate.nominal()
        )
    }
}

impl Rom {
    /// The most [`Demand::bytes`] that the game has room for when it starts a song like `model`.
    pub(crate) fn memory_budget(&self, model: &RomSong) -> u64 {
        /// The driver's own count may differ from ours by a few words for each channel.
        const SAFETY_BYTES: u64 = 256;
        let own = Demand::of(model, &self.songs);
        match ask_driver(&Cartridge::of_rom(&self.image, &self.entry_points), model) {
            Some((needed, given)) => {
                (own.bytes() + u64::from(given)).saturating_sub(u64::from(needed) + SAFETY_BYTES)
            }
            None => self.greatest_demand(model.song.driver.generation()).unwrap_or(own).bytes(),
        }
    }

    /// The most that one of the game's own songs for `generation` needs.
    fn greatest_demand(&self, generation: Generation) -> Option<Demand> {
        let peers = self.songs.iter().filter(|it| it.song.driver.generation() == generation);
        peers.map(|it| Demand::of(it, &self.songs)).max_by_key(|demand| demand.bytes())
    }
}

/// Names the first song of `after`, the songs of the `patched` image, that may not fit.
pub(super) fn excess(rom: &Rom, patched: &Image, after: &[RomSong]) -> Option<String> {
    let cartridge = Cartridge::of_rom(patched, &rom.entry_points);
    for (index, it) in after.iter().enumerate() {
        let demand = Demand::of(it, after);
        if rom.songs.get(index).is_some_and(|old| Demand::of(old, &rom.songs) == demand) {
            continue;
        }
        let (name, has) = (it.name(index), demand.describe());
        if let Some((needed, given)) = ask_driver(&cartridge, it) {
            if needed > given {
                return Some(format!(
                    "{name} needs {needed} bytes of work memory for {has}, but the game gives the \
                     driver {given}"
                ));
            }
        } else if let Some(most) = rom.greatest_demand(it.song.driver.generation())
            && demand.bytes() > most.bytes()
        {
            return Some(format!(
                "{name} needs {} bytes more work memory than any of the game's own, so the driver \
                 may refuse it: it has {has}, and the largest has {}",
                demand.bytes() - most.bytes(),
                most.describe()
            ));
        }
    }
    None
}

/// What the game's own driver needs for the song, and what the game gives it, if both can be found.
fn ask_driver(cartridge: &Cartridge, it: &RomSong) -> Option<(u32, u32)> {
    let start_up = cartridge.start_up(Some(&it.song));
    let given = start_up.work_memory?;
    let mut setup = it.setup();
    setup.params = start_up.params;
    setup.params.overlay(&it.params);
    Some((cartridge.work_memory_needed(&setup).ok()?, given))
}
