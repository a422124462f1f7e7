//! The whole picture: the views' names, a view, what plays, and the keys or a message.

use std::collections::HashSet;

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect, Size};

use super::{Action, App, Target, View, keys};
use crate::args::print::counted;
use crate::playback::Output;
use crate::tui::widgets::{Ink, Screen, below, strip, width_of, wrap};
use crate::tui::{compare, deck, dialogs, effects, instruments, library, player};

/// Below this there is room for nothing but saying so.
const SMALLEST: Size = Size::new(40, 12);
/// From this many lines on, blank ones set the parts off.
const ROOMY_HEIGHT: u16 = 30;
/// The columns that the program's name and every view's take.
const TABS_WIDTH: u16 = 66;
/// A narrower first line names only the view on show.
const FULL_HEADER_WIDTH: u16 = 76;
/// A narrower one does not name the device.
const DEVICE_NAME_WIDTH: u16 = 110;
/// The rest of a longer message is among the past messages.
const MAX_MESSAGE_LINES: usize = 4;

pub(super) fn draw<'a>(buffer: &'a mut Buffer, app: &App) -> Screen<'a> {
    let area = buffer.area;
    let mut screen = Screen::new(buffer);
    if area.width < SMALLEST.width || area.height < SMALLEST.height {
        screen.notice(area, &format!("gaxdeck needs {SMALLEST} or more. q quits."));
    } else {
        draw_all(&mut screen, area.inner(Margin::new(1, 0)), app);
    }
    screen
}

fn draw_all(screen: &mut Screen<'_>, area: Rect, app: &App) {
    let gap = u16::from(area.height >= ROOMY_HEIGHT);
    let message = message_lines(app, area.width);
    let above_footer = Rect { height: area.height - message.len().max(1) as u16, ..area };
    let progress = below(above_footer, above_footer.height - dialogs::progress_height(app));
    let transport = below(area, progress.y - area.y - deck::TRANSPORT_HEIGHT);
    let body_height = (transport.y - area.y).saturating_sub(1 + 2 * gap);
    let body = Rect { height: body_height, ..below(area, 1 + gap) };

    header(screen, area, app);
    match app.view {
        View::Library => library::draw(screen, body, app),
        View::Player => player::draw(screen, body, app),
        View::Instruments => instruments::draw(screen, body, app),
        View::Effects => effects::draw(screen, body, app),
        View::Compare => compare::draw(screen, body, app),
    }
    deck::draw(screen, transport, app);
    dialogs::draw_progress(screen, progress, app);
    dialogs::draw(screen, above_footer, app);
    footer(screen, below(area, above_footer.height), &message, app);
}

fn header(screen: &mut Screen<'_>, area: Rect, app: &App) {
    let is_narrow = area.width < FULL_HEADER_WIDTH;
    let mut pen = screen.pen(area, 0);
    let (status, ink) = status(app, area.width);
    pen.put_last(&status, ink);
    if !is_narrow {
        pen.put("gax", Ink::Key).put("deck", Ink::Strong).skip(1);
    }
    let mut tabs = Vec::new();
    for (number, view) in (1..).zip(View::ALL) {
        let mut tab = pen.place(&format!(" {number} "), Ink::Muted);
        if !is_narrow || view == app.view {
            tab = tab.union(pen.place(&format!("{} ", view.name()), Ink::Text));
        }
        tabs.push((view, tab));
    }
    for (view, tab) in tabs {
        screen.clickable(tab, Target::Button(Action::Show(view)));
        if view == app.view {
            screen.tint(tab, Ink::Cursor);
        }
    }
}

fn status(app: &App, width: u16) -> (String, Ink) {
    if app.games.is_opening() {
        return ("opening…".into(), Ink::Accent);
    }
    match &app.deck.output {
        Output::Opening => (String::new(), Ink::Muted),
        Output::Device(_) | Output::Fallback { .. } if width < DEVICE_NAME_WIDTH => {
            (String::new(), Ink::Muted)
        }
        Output::Device(name) | Output::Fallback { name, .. } => {
            let gaps = match app.deck.underruns() as usize {
                0 => String::new(),
                gaps => format!(" · {}", counted(gaps, "underrun")),
            };
            let room = (width - TABS_WIDTH).saturating_sub(width_of(&gaps) + 2);
            let name: String = name.chars().take(room.into()).collect();
            (name + &gaps, Ink::Muted)
        }
        Output::Lost(_) => ("device lost".into(), Ink::Bad),
        Output::Missing(_) => ("no device".into(), Ink::Warning),
    }
}

/// The message, which takes the hints' place until a key is pressed.
fn message_lines(app: &App, width: u16) -> Vec<String> {
    let (Some(message), None) = (app.messages.shown(), &app.search) else { return Vec::new() };
    let mut lines = match app.messages.missed {
        0 => wrap(&message.text, width),
        missed => wrap(&format!("{} (and {missed} more: ! lists them)", message.text), width),
    };
    lines.truncate(MAX_MESSAGE_LINES);
    lines
}

fn footer(screen: &mut Screen<'_>, area: Rect, message_lines: &[String], app: &App) {
    if let Some(search) = &app.search {
        let label = screen.pen(area, 0).place("Search ", Ink::Key);
        screen.text_field(strip(area, label.width, area.width), search, true);
    } else if let Some(message) = app.messages.shown() {
        for (y, line) in (0..).zip(message_lines) {
            screen.pen(area, y).put(line, message.level.ink());
        }
    } else {
        hints(screen, area, app);
    }
}

/// As many as fit, the most particular first.
fn hints(screen: &mut Screen<'_>, area: Rect, app: &App) {
    let mut buttons = Vec::new();
    let mut pen = screen.pen(area, 0);
    if app.overlay.is_none() && !app.instruments.has_piano() {
        let help = pen.put_last("help", Ink::Muted).union(pen.put_last("?", Ink::Key));
        buttons.push((help, Action::ShowHelp));
    }
    let mut taken = HashSet::new();
    for binding in keys::sections(app).into_iter().flat_map(|section| section.bindings) {
        let is_shadowed = !taken.insert(binding.label);
        if is_shadowed || binding.hint.is_empty() {
            continue;
        }
        let label = binding.label.split(", ").next().unwrap_or_default();
        if width_of(label) + width_of(binding.hint) + 2 > pen.room() {
            break;
        }
        let hint = pen.place(label, Ink::Key).union(pen.skip(1).place(binding.hint, Ink::Muted));
        pen.skip(2);
        if let [(_, action)] = binding.keys {
            buttons.push((hint, *action));
        }
    }
    for (area, action) in buttons {
        screen.clickable(area, Target::Button(action));
    }
}
