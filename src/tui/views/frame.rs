//! The first line and the last: the views' names, and the keys or a message.

use std::collections::HashSet;

use crate::playback::Output;
use ratatui::layout::Rect;

use super::dialogs;
use crate::args::print::counted;
use crate::tui::actions::Action;
use crate::tui::input::{Target, keys};
use crate::tui::state::{App, Level, View};
use crate::tui::theme::Ink;
use crate::tui::widgets::{Screen, strip, width_of, wrap};

/// The rest of a longer message is among the past messages.
const MAX_MESSAGE_LINES: usize = 4;

pub(super) fn header(screen: &mut Screen<'_>, area: Rect, app: &App) {
    let is_narrow = area.width < 76;
    let mut pen = screen.pen(area, 0);
    match &app.deck.output {
        _ if app.opening > 0 => pen.put_last("opening…", Ink::Accent),
        Output::Device(_) if area.width < 110 => Rect::ZERO,
        Output::Device(name) => {
            let name: String = name.chars().take(usize::from(area.width) - 96).collect();
            match app.deck.underruns() as usize {
                0 => pen.put_last(&name, Ink::Muted),
                gaps => {
                    pen.put_last(&format!("{name} · {}", counted(gaps, "underrun")), Ink::Muted)
                }
            }
        }
        Output::Lost(_) => pen.put_last("device lost", Ink::Bad),
        _ => pen.put_last("no device", Ink::Warning),
    };
    if !is_narrow {
        pen.put("gax", Ink::Key).put("deck", Ink::Strong).skip(1);
    }
    let mut tabs = Vec::new();
    for (number, view) in (1..).zip(View::ALL) {
        let is_shown = view == app.view;
        let name = if is_narrow && !is_shown { String::new() } else { format!("{} ", view.name()) };
        let key = pen.place(&format!(" {number} "), Ink::Muted);
        tabs.push((view, key.union(pen.place(&name, Ink::Text))));
    }
    for (view, tab) in tabs {
        screen.clickable(tab, Target::Button(Action::Show(view)));
        if view == app.view {
            screen.tint(tab, Ink::Cursor);
        }
    }
}

pub(super) fn ink_of(level: Level) -> Ink {
    match level {
        Level::News => Ink::Good,
        Level::Warning => Ink::Warning,
        Level::Error => Ink::Bad,
    }
}

/// The message, which takes the hints' place until a key is pressed.
fn message_lines(app: &App, width: u16) -> Vec<String> {
    let Some(message) = app.messages.shown().filter(|_| app.search.is_none()) else {
        return Vec::new();
    };
    let mut lines = match app.messages.missed {
        0 => wrap(&message.text, width),
        missed => wrap(&format!("{} (and {missed} more: ! lists them)", message.text), width),
    };
    lines.truncate(MAX_MESSAGE_LINES);
    lines
}

pub(super) fn footer_height(app: &App, width: u16) -> u16 {
    message_lines(app, width).len().max(1) as u16
}

pub(super) fn footer(screen: &mut Screen<'_>, area: Rect, app: &App) {
    if let Some(search) = &app.search {
        let label = screen.pen(area, 0).place("Search ", Ink::Key);
        dialogs::text_field(screen, strip(area, label.width, area.width), search, true);
    } else if let Some(message) = app.messages.shown() {
        for (y, line) in (0..).zip(message_lines(app, area.width)) {
            screen.pen(area, y).put(&line, ink_of(message.level));
        }
    } else {
        hints(screen, area, app);
    }
}

/// As many as fit, the most particular first.
fn hints(screen: &mut Screen<'_>, area: Rect, app: &App) {
    let mut buttons = Vec::new();
    let mut pen = screen.pen(area, 0);
    if app.overlay.is_none() && app.instruments.piano.is_none() {
        let help = pen.put_last("help", Ink::Muted).union(pen.put_last("?", Ink::Key));
        buttons.push((help, Action::ShowHelp));
    }
    let bindings = keys::sections(app).into_iter().flat_map(|section| section.bindings);
    let mut taken = HashSet::new();
    for binding in bindings.filter(|it| taken.insert(it.label) && !it.hint.is_empty()) {
        let label = binding.label.split(", ").next().unwrap_or_default();
        if width_of(label) + width_of(binding.hint) + 2 > pen.room() {
            break;
        }
        let hint = pen.place(label, Ink::Key).union(pen.skip(1).place(binding.hint, Ink::Muted));
        pen.skip(2);
        buttons.extend(
            binding.keys.first().filter(|_| binding.keys.len() == 1).map(|it| (hint, it.1)),
        );
    }
    buttons.into_iter().for_each(|(area, action)| screen.clickable(area, Target::Button(action)));
}
