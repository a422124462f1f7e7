//! What the mouse can reach in the latest picture, and what it does there.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::{Position, Rect};

use super::{Action, Pane};
use crate::tui::widgets::Motion;
use crate::tui::{deck, player};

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
        use player::Command::{Mute, PickChannel, Solo};

        let at = Position::new(event.column, event.row);
        let Some(&(area, target)) = self.0.iter().rfind(|(area, _)| area.contains(at)) else {
            return Vec::new();
        };
        match (event.kind, target) {
            (ScrollUp, _) => wheel(target, -1),
            (ScrollDown, _) => wheel(target, 1),
            (Down(Left), Target::Button(action)) => vec![action],
            (Down(Left), Target::Pane(pane)) => vec![Action::Focus(pane)],
            (Down(Left), Target::Row(pane, row)) => vec![Action::Click(pane, row)],
            (Down(Left), Target::Channel(channel)) => {
                vec![Action::Player(PickChannel(channel)), Action::Player(Mute)]
            }
            (Down(Right), Target::Channel(channel)) => {
                vec![Action::Player(PickChannel(channel)), Action::Player(Solo)]
            }
            (Down(Left) | Drag(Left), Target::PositionBar) => {
                let fraction = f64::from(at.x - area.x) / f64::from(area.width);
                vec![Action::Deck(deck::Command::SeekFraction(fraction))]
            }
            _ => Vec::new(),
        }
    }
}

/// `notches` count downwards.
fn wheel(target: Target, notches: i8) -> Vec<Action> {
    let lines = isize::from(notches);
    match target {
        Target::Volume => vec![Action::Deck(deck::Command::Volume(-notches))],
        Target::PositionBar => vec![Action::Deck(deck::Command::Seek(-notches))],
        Target::Pane(Pane::Orders) | Target::Row(Pane::Orders, _) => {
            vec![Action::Move(Motion::Lines(lines))]
        }
        Target::Pane(pane) | Target::Row(pane, _) => {
            vec![Action::Focus(pane), Action::Move(Motion::Lines(lines * LINES_PER_NOTCH))]
        }
        Target::Button(_) | Target::Channel(_) => Vec::new(),
    }
}
