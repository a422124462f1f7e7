//! What the mouse can reach in the latest picture, and what it does there.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::{Position, Rect};

use crate::tui::actions::Action;
use crate::tui::state::{Motion, Pane};

const LINES_PER_NOTCH: isize = 3;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Target {
    Button(Action),
    Pane(Pane),
    Row(Pane, usize),
    Channel(usize),
    PositionBar,
    Volume,
}

#[derive(Debug, Default)]
pub(crate) struct Targets(Vec<(Rect, Target)>);

impl Targets {
    /// Later targets lie over earlier ones.
    pub(crate) fn add(&mut self, area: Rect, target: Target) {
        self.0.push((area, target));
    }

    pub(super) fn actions(&self, event: MouseEvent) -> Vec<Action> {
        use MouseButton::{Left, Right};
        use MouseEventKind::{Down, Drag, ScrollDown, ScrollUp};
        let at = Position::new(event.column, event.row);
        let hit = self.0.iter().rfind(|(area, _)| area.contains(at));
        let notches = match event.kind {
            ScrollUp => -1,
            ScrollDown => 1,
            _ => {
                return hit.map_or_else(Vec::new, |&(area, target)| match (event.kind, target) {
                    (Down(Left), Target::Button(action)) => vec![action],
                    (Down(Left), Target::Pane(pane)) => vec![Action::Focus(pane)],
                    (Down(Left), Target::Row(pane, row)) => vec![Action::Click(pane, row)],
                    (Down(Left), Target::Channel(it)) => {
                        vec![Action::PickChannel(it), Action::Mute]
                    }
                    (Down(Right), Target::Channel(it)) => {
                        vec![Action::PickChannel(it), Action::Solo]
                    }
                    (Down(Left) | Drag(Left), Target::PositionBar) => {
                        vec![Action::SeekFraction(f64::from(at.x - area.x) / f64::from(area.width))]
                    }
                    _ => Vec::new(),
                });
            }
        };
        let scroll = Action::Move(Motion::Lines(notches * LINES_PER_NOTCH));
        match hit.map(|&(_, target)| target) {
            Some(Target::Volume) => vec![Action::Volume(-notches as i8)],
            Some(Target::PositionBar) => vec![Action::SeekSeconds(-5 * notches as i8)],
            Some(Target::Pane(Pane::Orders) | Target::Row(Pane::Orders, _)) => {
                vec![Action::Move(Motion::Lines(notches))]
            }
            Some(Target::Pane(pane) | Target::Row(pane, _)) => vec![Action::Focus(pane), scroll],
            _ => Vec::new(),
        }
    }
}
