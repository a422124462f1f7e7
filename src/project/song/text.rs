//! Writing a song file.

use super::{JingleRoom, LOOP_MARK};
use crate::gax::write::{Draft, Score, Settings, SongDraft};
use crate::gax::{Generation, Order, Reverb, Row, Tap};
use crate::project::DEFAULT_BANK;
use crate::project::notation::{self, Keys, quoted};

/// `bank` is the file of its instruments. `jingles` is absent where the manifest has the list.
pub(in crate::project) fn text(
    song: &SongDraft,
    draft: &Draft,
    bank: &str,
    jingles: Option<Vec<String>>,
) -> String {
    let (settings, usual) = (song.settings, Settings::default());
    let mut keys = Keys::default();
    keys.set("title", quoted(&song.title));
    keys.set("artist", quoted(&song.artist));
    keys.set_unless("instruments", quoted(bank), quoted(DEFAULT_BANK));
    keys.set("rows", song.score.rows);
    keys.set("volume", settings.volume);
    keys.set("rate", settings.rate);
    keys.set_unless("reverb", reverb(settings.reverb), reverb(usual.reverb));
    keys.set("fx_voices", settings.fx_voices);
    keys.set_unless("fx_rate", settings.fx_rate, usual.fx_rate);
    keys.set_unless("half_rate_fx", settings.half_rate_fx, usual.half_rate_fx);
    if let Some(jingles) = jingles {
        keys.set_list("jingles", jingles);
    }
    if draft.banks[song.bank].driver.generation() == Generation::Gax3 {
        let needed = JingleRoom::needed(song, &draft.songs);
        keys.set_unless("jingle_channels", settings.jingle_channels, needed.channels);
        keys.set_unless("jingle_memory_ms", settings.reverb.jingle_memory_ms, needed.memory_ms);
    }
    keys.lines() + &sections(&song.score)
}

fn reverb(reverb: Reverb) -> String {
    let used = reverb.taps.iter().rposition(|tap| *tap != Tap::default()).map_or(0, |at| at + 1);
    let mut keys = Keys::default();
    keys.set("channels", reverb.wet_channels);
    let taps = reverb.taps[..used].iter().map(|tap| format!("[{}, {}]", tap.delay_ms, tap.gain));
    keys.set_list("taps", taps);
    keys.set_unless("memory_ms", reverb.memory_ms, reverb.longest_delay_ms());
    keys.inline()
}

/// Each set of patterns that play together becomes one wide pattern. Packing stores equal columns
/// once, so nothing is lost.
fn sections(score: &Score) -> String {
    let mut text = String::from("\n[order]\n");
    let mut sets: Vec<Vec<u16>> = Vec::new();
    for (number, order) in (0..).zip(&score.orders) {
        let set = order.iter().map(|entry| entry.pattern).collect();
        let index = sets.iter().position(|known| *known == set).unwrap_or(sets.len());
        if index == sets.len() {
            sets.push(set);
        }
        if number == score.loop_order {
            text += &format!("{LOOP_MARK}\n");
        }
        text += &format!("p{index:02}{}\n", transposes(order));
    }
    for (index, set) in sets.iter().enumerate() {
        text += &format!("\n[pattern p{index:02}]\n");
        pattern(&mut text, score, set);
    }
    text
}

fn transposes(order: &[Order]) -> String {
    let written = |entry: &Order| match entry.transpose {
        0 => "   0".into(),
        semitones => format!(" {semitones:+3}"),
    };
    match order.iter().all(|entry| entry.transpose == order[0].transpose) {
        true if order[0].transpose == 0 => String::new(),
        true => written(&order[0]),
        false => order.iter().map(written).collect(),
    }
}

fn pattern(text: &mut String, score: &Score, set: &[u16]) {
    let column = |&offset: &u16| {
        let cells: Vec<_> = score.pattern(offset).map(cell).collect();
        (cells.iter().map(String::len).max().unwrap_or(0), cells)
    };
    let columns: Vec<_> = set.iter().map(column).collect();
    let digits = if score.rows > 100 { 3 } else { 2 };
    for row in 0..usize::from(score.rows) {
        *text += &format!("{row:0digits$} |");
        for (width, cells) in &columns {
            *text += &format!(" {:width$} |", cells[row]);
        }
        text.push('\n');
    }
}

fn cell(row: Row) -> String {
    let command = notation::command(row.command);
    match row.instrument {
        0 => format!("{} .. {command}", row.note),
        instrument => format!("{} {instrument:02} {command}", row.note),
    }
}
