//! What the user can ask for. Each view carries out its own commands.

use tui_input::{Input, InputRequest};

use super::{App, Overlay, Pane, Request, View};
use crate::Result;
use crate::tui::widgets::{Motion, Scroll, cycle};
use crate::tui::{compare, deck, dialogs, effects, instruments, library, player};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Action {
    Quit,
    Repaint,
    Show(View),
    NextView(isize),
    ShowHelp,
    ShowLog,
    Back,

    Move(Motion),
    NextPane(isize),
    Focus(Pane),
    /// Chooses a row, or activates it if it is chosen already.
    Click(Pane, usize),
    Activate,
    Search,
    Edit(InputRequest),
    Accept,

    Deck(deck::Command),
    Dialog(dialogs::Command),
    Library(library::Command),
    Player(player::Command),
    Instruments(instruments::Command),
    Effects(effects::Command),
    Compare(compare::Command),
}

impl App {
    pub(crate) fn perform(&mut self, action: Action) {
        self.messages.dismiss();
        let is_confirmed = self.doubted.take() == Some(action);
        if !is_confirmed && let Some(warning) = self.what_is_lost_by(action) {
            self.messages.warning(format_args!("{warning} Press the key again to go ahead."));
            self.doubted = Some(action);
            return;
        }
        if let Err(error) = self.dispatch(action) {
            self.messages.error(error);
        }
        self.settle();
    }

    fn what_is_lost_by(&self, action: Action) -> Option<String> {
        match action {
            Action::Quit if self.exports.running.is_some() => {
                Some("An export is still running.".into())
            }
            Action::Quit => self.unsaved_table_warning(self.effects.unsaved_games().next()?),
            Action::Library(command) => self.lost_in_library(command),
            Action::Effects(command) => self.lost_in_effects(command),
            Action::Activate if self.focus() == Pane::Proposals => self.edited_rows_warning(),
            _ => None,
        }
    }

    fn dispatch(&mut self, action: Action) -> Result<()> {
        match action {
            Action::Quit => self.request = Some(Request::Quit),
            Action::Repaint => self.request = Some(Request::Repaint),
            Action::Show(view) => self.show(view),
            Action::NextView(steps) => self.show(cycle(&View::ALL, self.view, steps)),
            Action::ShowHelp => self.read(Overlay::Help),
            Action::ShowLog => self.read(Overlay::Log),
            Action::Back => self.back()?,

            Action::Move(motion) => self.go(motion),
            Action::NextPane(steps) => self.next_pane(steps),
            Action::Focus(pane) => self.pane = pane,
            Action::Click(pane, row) => self.click(pane, row)?,
            Action::Activate => self.activate()?,
            Action::Search => self.start_search(),
            Action::Edit(request) => self.edit(request),
            Action::Accept => self.accept(),

            Action::Deck(command) => self.command_deck(command)?,
            Action::Dialog(command) => self.command_dialogs(command)?,
            Action::Library(command) => self.command_library(command),
            Action::Player(command) => self.command_player(command),
            Action::Instruments(command) => self.command_instruments(command)?,
            Action::Effects(command) => self.command_effects(command)?,
            Action::Compare(command) => self.command_compare(command)?,
        }
        Ok(())
    }

    pub(crate) fn show(&mut self, view: View) {
        self.view = view;
        self.search = None;
        self.pane = self.panes()[0];
    }

    pub(crate) fn next_pane(&mut self, steps: isize) {
        self.pane = cycle(&self.panes(), self.focus(), steps);
    }

    fn read(&mut self, text: Overlay) {
        self.overlay = Some(text);
        self.scroll = Scroll::default();
    }

    /// Leaves the innermost of whatever has been entered.
    fn back(&mut self) -> Result<()> {
        if self.search.is_some() {
            self.search = None;
            self.apply_search("");
        } else if self.overlay.is_some() {
            self.overlay = None;
        } else {
            match self.view {
                View::Library | View::Compare => self.apply_search(""),
                View::Instruments => self.close_piano()?,
                View::Effects => self.close_proposals(),
                View::Player => {}
            }
        }
        Ok(())
    }

    fn go(&mut self, motion: Motion) {
        if let (Some(Overlay::Form(form)), Motion::Lines(steps)) = (&mut self.overlay, motion) {
            form.move_focus(steps);
            return;
        }
        match self.focus() {
            Pane::Text => self.scroll.go(motion),
            Pane::Orders => self.go_by_order(motion),
            pane => {
                if let Some((len, cursor)) = self.list(pane) {
                    cursor.go(motion, len);
                }
            }
        }
    }

    fn click(&mut self, pane: Pane, row: usize) -> Result<()> {
        let had_focus = self.focus() == pane;
        self.pane = pane;
        if self.focus() != pane {
            return Ok(());
        }
        if had_focus && self.list(pane).is_some_and(|(_, cursor)| cursor.index() == row) {
            self.search = None;
            return self.activate();
        }
        self.go(Motion::To(row));
        Ok(())
    }

    fn activate(&mut self) -> Result<()> {
        match self.focus() {
            Pane::Songs => self.play_selection(),
            Pane::Queue => self.play_from_queue(),
            Pane::Uses => self.play_scene()?,
            Pane::Instruments => self.open_piano()?,
            Pane::Rows | Pane::Bank => self.fire()?,
            Pane::Proposals => self.try_proposal()?,
            Pane::Differences => self.hear(compare::Side::Left)?,
            Pane::Files => self.open_picked(),
            Pane::Orders | Pane::Text => {}
        }
        Ok(())
    }

    fn start_search(&mut self) {
        self.pane = self.panes()[0];
        self.search = Some(Input::default());
        self.apply_search("");
    }

    fn apply_search(&mut self, words: &str) {
        match self.focus() {
            Pane::Files => self.picker.set_search(words),
            Pane::Differences => self.compare.set_search(words),
            _ => self.library.set_search(words, &self.games),
        }
    }

    fn edit(&mut self, request: InputRequest) {
        if let Some(search) = &mut self.search {
            search.handle(request);
            let words = search.value().to_owned();
            self.apply_search(&words);
        } else if let Some(Overlay::Form(form)) = &mut self.overlay {
            form.edit(request);
        }
    }

    fn accept(&mut self) {
        match (self.search.take(), &self.overlay) {
            (Some(search), Some(Overlay::Picker)) => self.open_searched(search.value()),
            (_, Some(Overlay::Form(_))) => self.submit_form(),
            _ => {}
        }
    }
}
