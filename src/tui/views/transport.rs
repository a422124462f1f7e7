//! What plays and how far it has got, at the foot of every view.

use crate::render::MixerKind;
use ratatui::layout::Rect;

use super::notation::clock;
use crate::tui::actions::Action;
use crate::tui::input::Target;
use crate::tui::state::{App, Deck, Exporting, Repeat};
use crate::tui::theme::Ink;
use crate::tui::widgets::{Screen, below, line_of, meter, strip, width_of};

pub(super) fn height(app: &App) -> u16 {
    2 + u16::from(app.exporting.is_some())
}

pub(super) fn draw(screen: &mut Screen<'_>, area: Rect, app: &App) {
    position_bar(screen, line_of(area, 0), &app.deck);
    status(screen, line_of(area, 1), app);
    if let Some(export) = &app.exporting {
        progress(screen, below(area, 2), export);
    }
}

fn position_bar(screen: &mut Screen<'_>, area: Rect, deck: &Deck) {
    let mut pen = screen.pen(area, 0);
    if deck.piece.is_none() {
        return pen.fill('─', Ink::Faint);
    }
    let (frame, total) = (deck.frame(), deck.total_frames().max(1));
    let end = clock(total);
    pen.put(&format!("{:>1$} ", clock(frame), end.len()), Ink::Strong).put_last(&end, Ink::Muted);
    let bar = strip(area, width_of(&end) + 1, pen.room());
    meter(&mut pen, bar.width, frame as f32 / total as f32, Ink::Accent);
    screen.clickable(bar, Target::PositionBar);

    let column = |frame: u64| bar.x + (frame.min(total - 1) * u64::from(bar.width) / total) as u16;
    if let Some(timeline) = &deck.timeline {
        if let Some((start, len)) = timeline.0.loop_frame.zip(timeline.loop_len()) {
            // Passes that lie close together would make a fence of the bar.
            let is_apart = len * u64::from(bar.width) >= 4 * total;
            for again in (start + len..total).step_by(len as usize).take_while(|_| is_apart) {
                screen.set(column(again), bar.y, '┼', Ink::Muted);
            }
            screen.set(column(start), bar.y, '↻', Ink::Warning);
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
    let deck = &app.deck;
    let button = Target::Button;
    let mixer = if deck.options.mixer == MixerKind::Exact { "exact" } else { "studio" };
    let repeat = app.playlist.repeat;
    let settings = [
        Some((
            format!(" vol {}%", deck.volume_percent),
            deck.volume_percent != 100,
            Target::Volume,
        )),
        Some((format!(" {mixer}"), mixer == "studio", button(Action::SwitchMixer))),
        (area.width >= 60).then(|| {
            (format!(" {}", repeat.name()), repeat != Repeat::default(), button(Action::NextRepeat))
        }),
        app.playlist.is_shuffled.then(|| (" shuffle".into(), true, button(Action::ToggleShuffle))),
        (deck.tempo != 0).then(|| {
            (format!(" tempo {:+}", deck.tempo), true, button(Action::Tempo(-deck.tempo.signum())))
        }),
    ];
    let mut pen = screen.pen(area, 0);
    let mut targets: Vec<_> = (settings.into_iter().flatten())
        .map(|(text, is_set, it)| (pen.put_last(&text, Ink::Good.when(is_set, Ink::Muted)), it))
        .collect();
    let symbol = match &deck.piece {
        None => pen.place("■ Stopped", Ink::Muted),
        Some(_) if deck.is_paused => pen.place("‖ Paused  ", Ink::Warning),
        Some(_) => pen.place("► ", Ink::Good),
    };
    targets.push((symbol, button(Action::TogglePause)));
    if let Some(piece) = &deck.piece {
        pen.put(&piece.title, Ink::Strong).skip(2).put(&piece.credit, Ink::Muted);
    }
    targets.into_iter().for_each(|(area, target)| screen.clickable(area, target));
}

fn progress(screen: &mut Screen<'_>, area: Rect, export: &Exporting) {
    let (name, done) = export.progress();
    let mut pen = screen.pen(area, 0);
    let cancel = pen.put_last("cancel", Ink::Muted).union(pen.put_last(" E", Ink::Key));
    pen.put("Exporting ", Ink::Special);
    meter(&mut pen, area.width / 4, done, Ink::Special);
    pen.put(&format!(" {:3.0}% ", done * 100.0), Ink::Text).put(&name, Ink::Muted);
    screen.clickable(cancel, Target::Button(Action::CancelExport));
}
