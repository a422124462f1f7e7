//! The effects by game number and by bank number, the voices that play them, and proposed tables.

use std::fmt::Display;

use ratatui::layout::Rect;

use super::table::{EffectTable, Proposals};
use crate::args::print::counted;
use crate::engine::VoiceStatus;
use crate::fx::{Effects, Verdict};
use crate::gax::BankNumber;
use crate::tui::shell::{App, Pane, View};
use crate::tui::uses;
use crate::tui::widgets::notation::{kind_of, listed};
use crate::tui::widgets::{
    Cell, Column, Ink, List, Screen, Sound, below, meter, split_bottom, split_right, wrap,
};

/// From this width on, the chosen effect is drawn beside the lists.
const WIDE: u16 = 140;
const VOICES_WIDTH: u16 = 32;
/// Less of a name than this says nothing.
const LEAST_NAME_WIDTH: u16 = 6;

pub(crate) fn draw(screen: &mut Screen<'_>, area: Rect, app: &App) {
    let Some(table) = app.table() else {
        let why = app.game.and_then(|game| app.why_no_table(game));
        return screen
            .notice(area, why.as_deref().unwrap_or("No game is open. Press o to choose one."));
    };
    let (main, side) = split_right(area, if area.width >= WIDE { area.width * 2 / 5 } else { 0 });
    let voices_height = voices_of(app).len().max(2) as u16 + 2;
    let wanted = if table.proposals.is_some() {
        area.height / 2
    } else {
        voices_height.max(5).max(area.height / 6)
    };
    let origin = table.effects().origin.to_string();
    screen.pen(main, 0).put("Showing ", Ink::Muted).put(&origin, Ink::Muted);
    let (lists, band) = split_bottom(below(main, 1), wanted.min(area.height / 2));
    let (left, right) = split_right(lists, lists.width * 3 / 8);
    rows(screen, left, table, app);
    bank(screen, right, table, app);

    let has_more = table.proposals.is_some() || !app.uses.places.is_empty();
    let (left, right) =
        split_right(band, if has_more { band.width.saturating_sub(VOICES_WIDTH + 2) } else { 0 });
    voices(screen, left, app);
    match &table.proposals {
        Some(found) => proposals(screen, right, found, table, app),
        None => uses::draw(screen, right, app),
    }
    if !side.is_empty()
        && let Some(effect) = table.chosen_effect()
        && let Some(sound) = sound_of(table.effects(), effect, &voices_of(app))
    {
        sound.draw(screen, side);
    }
}

pub(crate) fn sound_of<'a>(
    effects: &'a Effects,
    number: BankNumber,
    voices: &[VoiceStatus],
) -> Option<Sound<'a>> {
    let bank = &effects.bank.bank;
    let voices = voices.iter().copied().filter(|it| it.instrument == number.0 && it.gain > 0.0);
    Some(Sound { bank, instrument: bank.instrument(number.0)?, wave: 0, voices: voices.collect() })
}

/// The game numbers that reach an effect or a speech clip.
fn game_numbers(effects: &Effects, number: u16) -> Cell {
    let reaching = effects.table.rows().iter().filter(|row| row.bank == Some(number.into()));
    match listed(reaching.map(|row| row.game), ",") {
        numbers if numbers.is_empty() => ("unused".into(), Ink::Warning),
        numbers => (numbers, Ink::Special),
    }
}

fn rows(screen: &mut Screen<'_>, area: Rect, table: &EffectTable, app: &App) {
    fn setting(value: Option<impl Display>) -> Cell {
        (value.map(|value| value.to_string()).unwrap_or_default(), Ink::Muted)
    }
    let rows = table.rows();
    let has_focus = app.focus() == Pane::Rows;
    let state = if table.editor.is_unsaved() { "unsaved · " } else { "" };
    let area =
        screen.pane(area, "By game number", &format!("{state}{}", table.effects().name), has_focus);
    let columns = [
        Column::number("Game", 5),
        Column::number("Bank", 5),
        Column::rest("Name"),
        Column::number("Prio", 4).needing(40),
        Column::number("Vol", 3).needing(40),
        Column::number("Note", 4).needing(60),
        Column::number("Voice", 5).needing(60),
    ];
    let list =
        List { columns, len: rows.len(), cursor: &table.row_cursor, pane: Pane::Rows, has_focus };
    list.draw(screen, area, |index| {
        let row = &rows[index];
        let bank = match row.bank {
            Some(number) if row.sounds(&table.effects().bank) => (number.to_string(), Ink::Accent),
            Some(missing) => (format!("{missing}?"), Ink::Bad),
            None => ("none".into(), Ink::Muted),
        };
        let name = (row.name.clone().unwrap_or_default(), Ink::Text);
        let game = (row.game.to_string(), Ink::Special);
        [
            game,
            bank,
            name,
            setting(row.priority),
            setting(row.volume),
            setting(row.note),
            setting(row.voice),
        ]
    });
}

fn bank(screen: &mut Screen<'_>, area: Rect, table: &EffectTable, app: &App) {
    let effects = table.effects();
    let has_focus = app.focus() == Pane::Bank;
    let unused = effects.table.unreached(&effects.bank).len();
    let note = if effects.has_table { format!("{unused} unused") } else { "no table".into() };
    let area = screen.pane(area, "By bank number", &note, has_focus);
    let columns = [
        Column::number("Bank", 4),
        Column::text("Game", 8),
        Column::rest("Name").needing(26),
        Column::text("Wave", 9).needing(40),
    ];
    let list = List {
        columns,
        len: table.numbers.len(),
        cursor: &table.bank_cursor,
        pane: Pane::Bank,
        has_focus,
    };
    list.draw(screen, area, |index| {
        let number = table.numbers[index];
        let effect = u8::try_from(number).ok().map(BankNumber);
        let instrument = effect.and_then(|effect| effects.bank.bank.instrument(effect.0));
        let kind = instrument.map_or("speech", kind_of);
        let name = effect.and_then(|effect| effects.effect_name(effect)).unwrap_or_default();
        [
            (number.to_string(), Ink::Accent),
            game_numbers(effects, number),
            (name.into(), Ink::Text),
            (kind.into(), Ink::Muted),
        ]
    });
}

/// Whether the voices on show are those of the music's own driver.
fn is_over_music(app: &App) -> bool {
    if app.view == View::Player {
        return true;
    }
    let can_fire = app.table().is_some_and(|table| app.deck.can_fire(&table.effects().bank));
    let is_own_music = app.deck.piece.as_ref().is_some_and(|piece| Some(piece.game) == app.game);
    can_fire || (is_own_music && app.deck.audition.is_empty())
}

fn voices_of(app: &App) -> Vec<VoiceStatus> {
    if is_over_music(app) {
        app.deck.effect_voices().iter().map(|voice| voice.status).collect()
    } else {
        app.deck.audition.clone()
    }
}

pub(crate) fn voices(screen: &mut Screen<'_>, area: Rect, app: &App) {
    let voices = voices_of(app);
    let is_over_music = is_over_music(app);
    let area =
        screen.pane(area, "Effect voices", if is_over_music { "of the music" } else { "" }, false);
    if voices.is_empty() {
        return screen.notice(area, "Play a song of this game, and effects share its voices.");
    }
    let playing = app.deck.piece.as_ref().map(|piece| piece.game);
    let game = if is_over_music { playing } else { app.game };
    let table = game.and_then(|game| app.effects.table(game));
    screen.pen(area, 0).put(" #  Bank  Priority", Ink::Muted);
    for (index, voice) in (0..area.height).zip(voices) {
        let mut pen = screen.pen(area, index + 1);
        pen.put(&format!("{index:>2}  "), Ink::Strong);
        let Some(priority) = voice.priority else {
            pen.put("free", Ink::Muted);
            continue;
        };
        let priority = if priority == i32::MAX { "top".into() } else { priority.to_string() };
        pen.put(&format!("{:>4}  ", voice.instrument), Ink::Accent)
            .put(&format!("{priority:>8}  "), Ink::Text);
        let heard = app.meters.level(app.deck.channels().len() + usize::from(index));
        let width = pen.room().min(16);
        meter(&mut pen, width, if is_over_music { heard } else { voice.gain }, Ink::Good);
        let name = table.and_then(|it| it.effects().effect_name(BankNumber(voice.instrument)));
        if pen.skip(2).room() >= LEAST_NAME_WIDTH {
            pen.put(name.unwrap_or_default(), Ink::Text);
        }
    }
}

fn proposals(
    screen: &mut Screen<'_>,
    area: Rect,
    found: &Proposals,
    table: &EffectTable,
    app: &App,
) {
    let has_focus = app.focus() == Pane::Proposals;
    let verdict = match found.finding.as_ref().map(|finding| finding.verdict) {
        None => "searching…",
        Some(Verdict::Table) => "the code uses the first",
        Some(Verdict::Direct) => "the code uses none",
        Some(_) => "unsure: listen to them",
    };
    let area = screen.pane(area, "Proposed tables", verdict, has_focus);
    let candidates = found.candidates();
    let height = (candidates.len() as u16).min(area.height.div_ceil(2));
    let columns = [Column::text("", 10), Column::rest(""), Column::text("", 6)];
    let list = List {
        columns,
        len: candidates.len(),
        cursor: &found.cursor,
        pane: Pane::Proposals,
        has_focus,
    };
    list.draw(screen, Rect { height, ..area }, |index| {
        let layout = &candidates[index].layout;
        let is_estimate = candidates[index].count_is_estimate;
        let rows = counted(layout.count as usize, "row");
        let size = format!("{}{rows} of {} B", if is_estimate { "~" } else { "" }, layout.stride);
        let state = if table.editor.layout() == Some(layout) { "in use" } else { "" };
        [(layout.address.to_string(), Ink::Text), (size, Ink::Text), (state.into(), Ink::Good)]
    });
    let own = found.selected().into_iter().flat_map(|it| &it.evidence);
    let evidence = own.chain(found.finding.iter().flat_map(|finding| &finding.evidence));
    let lines = evidence.flat_map(|sentence| wrap(sentence, area.width.saturating_sub(1)));
    for (y, line) in (0..area.height).zip(lines) {
        screen.pen(below(area, height), y).skip(1).put(&line, Ink::Muted);
    }
}
