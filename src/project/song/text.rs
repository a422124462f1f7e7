//! Writing a song file.

use super::{JingleRoom, LOOP_MARK};
use crate::gax::write::{Score, Settings};
use crate::gax::{Generation, Note, Order, Reverb, Row, RowAction, Tap};
use crate::project::notation::{self, Keys, quoted};
use crate::project::{DEFAULT_BANK, Project, Target};

/// The project's song at `index`. `bank` is the file of its instruments. `jingles` is absent where
/// the manifest has the list.
pub(in crate::project) fn text(
    project: &Project,
    index: usize,
    bank: &str,
    jingles: Option<Vec<String>>,
) -> String {
    let (draft, link) = (&project.draft, &project.links[index]);
    let song = &draft.songs[index];
    let (settings, usual) = (song.settings, Settings::default());
    let mut keys = Keys::default();
    keys.set("title", quoted(&song.title));
    keys.set("artist", quoted(&song.artist));
    keys.set_unless("instruments", quoted(bank), quoted(DEFAULT_BANK));
    keys.set("rows", song.score.rows);
    keys.set("volume", settings.volume);
    keys.set("rate", settings.rate);
    keys.set_unless("reverb", reverb(settings.reverb), reverb(usual.reverb));
    if link.states_effects {
        keys.set("fx_voices", settings.fx_voices);
    } else {
        keys.set_unless("fx_voices", settings.fx_voices, usual.fx_voices);
    }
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
    keys.set_some("replaces", link.replaces.as_ref().map(target));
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

fn target(target: &Target) -> String {
    match target {
        Target::Number(number) => number.to_string(),
        Target::Address(address) => quoted(&address.to_string()),
        Target::Game(number) => format!("{{ game = {number} }}"),
        Target::Title(title) => format!("{{ title = {} }}", quoted(title)),
    }
}

/// Each set of patterns that play together becomes one wide pattern. Packing stores equal columns
/// once, so nothing is lost. A last channel that only keeps time gets patterns of its own, so that
/// it does not make the music's differ.
fn sections(score: &Score) -> String {
    let channels = score.channels();
    let keeps_time = |order: &Vec<Order>| {
        score.pattern(order[channels - 1].pattern).all(|row| {
            matches!(row.action(), RowAction::Speed { .. } | RowAction::Break | RowAction::None)
                && (row.note, row.instrument) == (Note::NONE, 0)
        })
    };
    let varies = score.orders.iter().any(|it| it[channels - 1] != score.orders[0][channels - 1]);
    let mut groups = vec![("p", 0..channels, Vec::new())];
    if channels > 1 && varies && score.orders.iter().all(keeps_time) {
        groups =
            vec![("p", 0..channels - 1, Vec::new()), ("time", channels - 1..channels, Vec::new())];
    }
    let mut text = String::from("\n[order]\n");
    for (number, order) in (0..).zip(&score.orders) {
        if number == score.loop_order {
            text += &format!("{LOOP_MARK}\n");
        }
        let mut names = Vec::new();
        for (prefix, columns, sets) in &mut groups {
            let order = &order[columns.clone()];
            let set: Vec<u16> = order.iter().map(|entry| entry.pattern).collect();
            let index = sets.iter().position(|known| *known == set).unwrap_or(sets.len());
            if index == sets.len() {
                sets.push(set);
            }
            names.push(format!("{prefix}{index:02}{}", transposes(order)));
        }
        text += &format!("{}\n", names.join(" "));
    }
    for (prefix, _, sets) in &groups {
        for (index, set) in sets.iter().enumerate() {
            text += &format!("\n[pattern {prefix}{index:02}]\n");
            pattern(&mut text, score, set);
        }
    }
    text
}

fn transposes(order: &[Order]) -> String {
    let written = |entry: &Order| match entry.transpose {
        0 => "   0".into(),
        semitones => format!(" {semitones:+3}"),
    };
    if order.iter().any(|entry| entry.transpose != order[0].transpose) {
        order.iter().map(written).collect()
    } else if order[0].transpose == 0 {
        String::new()
    } else {
        written(&order[0])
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
