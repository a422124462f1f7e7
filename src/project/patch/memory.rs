//! A game gives the driver a fixed work memory. All that is known of its size is that the game's own
//! songs fit.

use crate::gax::write::{Draft, SongDraft};
use crate::gax::{Driver, Generation, MixRate};

/// What takes memory: each amount, and what it counts.
fn needs(song: &SongDraft, driver: &Driver) -> [(u32, &'static str); 6] {
    let (settings, reverb) = (song.settings, song.settings.reverb);
    let rate = |hz: u16| MixRate::for_request(hz.into(), driver).nominal();
    // Effects at a rate of their own take a second stream.
    let fx_rate = Some(rate(settings.fx_rate))
        .filter(|&it| settings.fx_rate != 0 && it != rate(settings.rate));
    let reverb_ms = match driver.generation() {
        Generation::Gax3 if settings.jingle_channels != 0 => {
            reverb.memory_ms.max(reverb.jingle_memory_ms)
        }
        _ => reverb.memory_ms,
    };
    [
        (song.score.channels() as u32, "channels"),
        (reverb_ms, "ms of reverb"),
        (rate(settings.rate), "Hz"),
        (fx_rate.unwrap_or(0), "Hz for effects"),
        (settings.fx_voices.into(), "effect voices"),
        (settings.jingle_channels, "channels for jingles"),
    ]
}

/// How `song` asks for more than any song of the ROM does, if it does.
pub(super) fn excess(song: &SongDraft, driver: &Driver, rom: &Draft) -> Option<String> {
    let peers = rom.songs.iter().filter(|it| rom.banks[it.bank].driver == *driver);
    let own: Vec<_> = peers.map(|it| needs(it, driver)).collect();
    let excess =
        needs(song, driver).into_iter().enumerate().filter_map(|(index, (amount, unit))| {
            let most = own.iter().map(|needs| needs[index].0).max().unwrap_or(0);
            (amount > most)
                .then(|| format!("{amount} {unit} where the game's own songs use at most {most}"))
        });
    let excess = excess.collect::<Vec<_>>().join(", and ");
    (!excess.is_empty()).then(|| format!("uses {excess}, so the driver may run out of memory"))
}
