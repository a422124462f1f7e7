//! What plays and how far it has got, at the foot of every view.

use ratatui::layout::Rect;

use super::{Command, Deck, FULL_VOLUME};
use crate::app::library::Repeat;
use crate::args::print;
use crate::render::MixerKind;
use crate::tui::shell::{Action, App, Target};
use crate::tui::widgets::notation::listed;
use crate::tui::widgets::{Ink, Screen, line_of, meter, strip, width_of};

pub(crate) const TRANSPORT_HEIGHT: u16 = 2;
/// Returns to the loop point that lie fewer columns apart would make a fence of the bar.
const RETURNS_APART: u64 = 4;
/// A narrower line leaves out what follows a song.
const REPEAT_WIDTH: u16 = 60;

pub(crate) fn draw(screen: &mut Screen<'_>, area: Rect, app: &App) {
    position_bar(screen, line_of(area, 0), &app.deck);
    status(screen, line_of(area, 1), app);
}

fn position_bar(screen: &mut Screen<'_>, area: Rect, deck: &Deck) {
    let mut pen = screen.pen(area, 0);
    if deck.piece.is_none() {
        pen.fill('─', Ink::Faint);
        return;
    }
    let frame = deck.frame();
    let total = deck.total_frames().max(1);
    let end = print::length(total);
    pen.put(&format!("{:>1$} ", print::position(frame), end.len()), Ink::Strong)
        .put_last(&end, Ink::Muted);
    let bar = strip(area, width_of(&end) + 1, pen.room());
    meter(&mut pen, bar.width, frame as f32 / total as f32, Ink::Accent);
    screen.clickable(bar, Target::PositionBar);

    let column = |frame: u64| bar.x + (frame.min(total - 1) * u64::from(bar.width) / total) as u16;
    if let Some(timeline) = &deck.timeline {
        if let Some(repeated) = timeline.repeated() {
            let len = repeated.end - repeated.start;
            if len * u64::from(bar.width) >= RETURNS_APART * total {
                for again in (repeated.end..total).step_by(len as usize) {
                    screen.set(column(again), bar.y, '┼', Ink::Muted);
                }
            }
            screen.set(column(repeated.start), bar.y, '↻', Ink::Warning);
        }
        if let Some(looped) = deck.looped_order.and_then(|order| timeline.order(order)) {
            for x in column(looped.start)..=column(looped.end) {
                screen.set(x, bar.y, '═', Ink::Warning);
            }
        }
    }
    screen.set(column(frame), bar.y, '●', Ink::Accent);
}

fn status(screen: &mut Screen<'_>, area: Rect, app: &App) {
    let App { deck, order, .. } = app;
    let button = |command| Target::Button(Action::Deck(command));
    let mut pen = screen.pen(area, 0);
    let mut targets = Vec::new();
    // From the right. One that is not as it usually is stands out.
    let mut setting = |text: &str, is_unusual: bool, target: Target| {
        let place = pen.put_last(&format!(" {text}"), Ink::Good.when(is_unusual, Ink::Muted));
        targets.push((place, target));
    };
    let volume = deck.volume_percent;
    setting(&format!("vol {volume}%"), volume != FULL_VOLUME, Target::Volume);
    let mixer = deck.mixer();
    setting(&mixer.to_string(), mixer != MixerKind::default(), button(Command::SwitchMixer));
    if area.width >= REPEAT_WIDTH {
        let is_unusual = order.repeat != Repeat::default();
        setting(order.repeat.name(), is_unusual, button(Command::NextRepeat));
    }
    if order.is_shuffled {
        setting("shuffle", true, button(Command::ToggleShuffle));
    }
    if deck.tempo != 0 {
        let towards_own = Command::Tempo(-deck.tempo.signum());
        setting(&format!("tempo {:+}", deck.tempo), true, button(towards_own));
    }

    let state = match &deck.piece {
        None => pen.place("■ Stopped", Ink::Muted),
        Some(_) if deck.is_paused => pen.place("‖ Paused  ", Ink::Warning),
        Some(_) => pen.place("► ", Ink::Good),
    };
    targets.push((state, button(Command::TogglePause)));
    if let Some(piece) = &deck.piece {
        let credits = [&piece.artist, &piece.album].into_iter().filter(|text| !text.is_empty());
        pen.put(&piece.title, Ink::Strong).skip(2).put(&listed(credits, " · "), Ink::Muted);
    }
    for (place, target) in targets {
        screen.clickable(place, target);
    }
}
