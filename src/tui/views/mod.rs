//! Drawing. Nothing here changes the [`App`].

mod channels;
mod compare;
mod dialogs;
mod effects;
mod frame;
mod help;
mod instruments;
mod library;
mod notation;
mod orders;
mod pattern;
mod player;
mod sound;
mod transport;
mod uses;

use ratatui::layout::{Margin, Rect};

use super::state::{App, Overlay, View};
use super::terminal::Canvas;
use super::widgets::{Screen, below};

/// Columns and lines. Below them there is room for nothing but saying so.
const SMALLEST: (u16, u16) = (40, 12);
/// From this many lines on, blank ones set the parts off.
const ROOMY_HEIGHT: u16 = 30;

pub(super) fn draw<'a>(canvas: &'a mut Canvas, app: &App) -> Screen<'a> {
    let area = canvas.area();
    let mut screen = Screen::new(canvas);
    match SMALLEST {
        (width, height) if area.width < width || area.height < height => {
            screen.notice(area, &format!("gaxdeck needs {width}x{height} or more. q quits."));
        }
        _ => draw_all(&mut screen, area.inner(Margin::new(1, 0)), app),
    }
    screen
}

fn draw_all(screen: &mut Screen<'_>, area: Rect, app: &App) {
    let gap = u16::from(area.height >= ROOMY_HEIGHT);
    let footer = frame::footer_height(app, area.width);
    let lower = below(area, area.height - footer - transport::height(app));
    let body =
        Rect { height: (lower.y - area.y).saturating_sub(1 + 2 * gap), ..below(area, 1 + gap) };

    frame::header(screen, area, app);
    match app.view {
        View::Library => library::draw(screen, body, app),
        View::Player => player::draw(screen, body, app),
        View::Instruments => instruments::draw(screen, body, app),
        View::Effects => effects::draw(screen, body, app),
        View::Compare => compare::draw(screen, body, app),
    }
    transport::draw(screen, lower, app);
    let above_footer = Rect { height: area.height - footer, ..area };
    match &app.overlay {
        Some(Overlay::Help) => help::keys(screen, above_footer, app),
        Some(Overlay::Log) => help::log(screen, above_footer, app),
        Some(Overlay::Picker) => dialogs::picker(screen, above_footer, app),
        Some(Overlay::Form(form)) => dialogs::form(screen, above_footer, form),
        None => {}
    }
    frame::footer(screen, below(area, area.height - footer), app);
}
