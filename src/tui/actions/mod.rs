//! What the user can ask for, and what it does to the [`App`].

mod effects;
mod export;
mod forms;
mod library;
mod playback;
mod settings;
mod upkeep;

use tui_input::InputRequest;

use super::state::{
    App, Motion, OpenGame, Overlay, Pane, Repeat, Request, Scroll, Side, Sort, View, cycle,
};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Action {
    Quit,
    QuitNow,
    Suspend,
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
    FocusField(usize),
    Accept,

    Browse,
    ParentFolder,
    OpenWhole,
    Enqueue,
    Dequeue,
    NextSort,
    AskTitle,
    CloseGame,
    AskExport,
    CancelExport,
    AskSettings,

    TogglePause,
    Stop,
    NextSong,
    PreviousSong,
    SeekSeconds(i8),
    SeekFraction(f64),
    AskTime,
    Volume(i8),
    Tempo(i8),
    SwitchMixer,
    NextRepeat,
    ToggleShuffle,
    NextChannel(isize),
    PickChannel(usize),
    Mute,
    Solo,
    UnmuteAll,
    LoopOrder,

    NextWave(isize),
    NextOctave(i8),
    PressKey(u8),
    HoldKey(u8),
    ReleaseKey(u8),

    StopEffects,
    FindTable,
    AskRow,
    AskNewRow,
    DeleteRow,
    SaveTable,
    RevertTable,
    NextBank,
    NextGame(isize),
    NextRival(isize),
    Hear(Side),
}

impl App {
    pub(super) fn perform(&mut self, action: Action) {
        self.messages.dismiss();
        let is_confirmed = self.doubted.take() == Some(action);
        match self.what_is_lost_by(action).filter(|_| !is_confirmed) {
            Some(warning) => {
                self.messages.warning(format_args!("{warning} Press the key again to go ahead."));
                self.doubted = Some(action);
            }
            None => {
                if let Err(error) = self.dispatch(action) {
                    self.messages.error(error);
                }
                self.settle();
            }
        }
    }

    fn what_is_lost_by(&self, action: Action) -> Option<String> {
        let unsaved = match action {
            Action::Quit if self.exporting.is_some() => {
                return Some("An export is still running.".into());
            }
            Action::Quit => {
                self.library.games().map(|(_, it)| it).find(|it| it.has_unsaved_table())
            }
            Action::CloseGame | Action::NextBank => self.current_game(),
            Action::RevertTable => self.current_game().filter(|_| self.has_edited_rows()),
            Action::Activate if self.focus() == Pane::Proposals => {
                self.current_game().filter(|_| self.has_edited_rows())
            }
            _ => None,
        };
        let name = unsaved.filter(|open| OpenGame::has_unsaved_table(open))?.game.name();
        Some(format!("The effect table of {name} has changes that are not saved."))
    }

    fn dispatch(&mut self, action: Action) -> crate::Result<()> {
        match action {
            Action::Quit | Action::QuitNow => self.request = Some(Request::Quit),
            Action::Suspend => self.request = Some(Request::Suspend),
            Action::Repaint => self.request = Some(Request::Repaint),
            Action::Show(view) => self.show(view),
            Action::NextView(steps) => self.show(cycle(&View::ALL, self.view, steps)),
            Action::ShowHelp => self.read(Overlay::Help),
            Action::ShowLog => self.read(Overlay::Log),
            Action::Back => self.back()?,

            Action::Move(motion) => self.go(motion),
            Action::NextPane(steps) => self.pane = cycle(&self.panes(), self.focus(), steps),
            Action::Focus(pane) => self.pane = pane,
            Action::Click(pane, row) => self.click(pane, row)?,
            Action::Activate => self.activate()?,
            Action::Search => self.start_search(),
            Action::Edit(request) => self.edit(request),
            Action::FocusField(field) => self.focus_field(field),
            Action::Accept => self.accept()?,

            Action::Browse => self.browse()?,
            Action::ParentFolder => self.picker.enter(&self.picker.folder.join(".."))?,
            Action::OpenWhole => self.open_whole(),
            Action::Enqueue => self.enqueue(),
            Action::Dequeue => self.dequeue(),
            Action::NextSort => self.library.set_sort(cycle(&Sort::ALL, self.library.sort(), 1)),
            Action::AskTitle => self.ask_title(),
            Action::CloseGame => self.close_game(),
            Action::AskExport => self.ask_export()?,
            Action::AskSettings => self.ask_settings()?,
            Action::CancelExport => self.exporting.iter().for_each(|export| export.cancel()),

            Action::TogglePause => self.toggle_pause()?,
            Action::Stop => self.deck.stop(),
            Action::NextSong => self.play_next()?,
            Action::PreviousSong => self.play_previous()?,
            Action::SeekSeconds(seconds) => self.deck.seek_seconds(seconds),
            Action::SeekFraction(at) => {
                self.deck.seek((self.deck.total_frames() as f64 * at) as u64)
            }
            Action::AskTime => self.ask_time(),
            Action::Volume(steps) => self.deck.change_volume(steps),
            Action::Tempo(steps) => self.change_tempo(steps),
            Action::SwitchMixer => self.switch_mixer()?,
            Action::NextRepeat => {
                self.playlist.repeat = cycle(&Repeat::ALL, self.playlist.repeat, 1)
            }
            Action::ToggleShuffle => self.playlist.toggle_shuffle(),
            Action::NextChannel(steps) => self.next_channel(steps),
            Action::PickChannel(channel) => self.channel = channel,
            Action::Mute => self.deck.set_muted(self.deck.muted ^ self.channel_bit()),
            Action::Solo => self.solo(),
            Action::UnmuteAll => self.deck.set_muted(0),
            Action::LoopOrder => self.toggle_order_loop(),

            Action::NextWave(steps) => self.instruments.wave += steps,
            Action::NextOctave(steps) => self.with_piano(|piano, _| {
                piano.change_octave(steps);
                None
            }),
            Action::PressKey(key) => self.with_piano(|piano, number| piano.press(key, number)),
            Action::HoldKey(key) => self.with_piano(|piano, _| piano.hold(key).and(None)),
            Action::ReleaseKey(key) => self.with_piano(|piano, _| piano.release(key)),

            Action::StopEffects => self.stop_effects()?,
            Action::FindTable => self.find_table(),
            Action::AskRow => self.ask_row(),
            Action::AskNewRow => self.ask_new_row(),
            Action::DeleteRow => self.delete_row(),
            Action::SaveTable => self.save_table()?,
            Action::RevertTable => self.reread_table(),
            Action::NextBank => self.next_bank(1),
            Action::NextGame(steps) => self.next_game(steps),
            Action::NextRival(steps) => self.next_rival(steps),
            Action::Hear(side) => self.hear(side)?,
        }
        Ok(())
    }

    fn show(&mut self, view: View) {
        (self.view, self.search) = (view, None);
        self.pane = self.panes()[0];
    }

    fn read(&mut self, text: Overlay) {
        (self.overlay, self.scroll) = (Some(text), Scroll::default());
    }

    /// Leaves the innermost of whatever has been entered.
    fn back(&mut self) -> crate::Result<()> {
        if self.search.take().is_some() {
            self.apply_search("");
        } else if self.overlay.take().is_some() {
        } else if self.instruments.piano.is_some() {
            self.close_piano()?;
        } else if self.view == View::Library {
            self.apply_search("");
        } else if let (View::Effects, Some(effects)) = (self.view, self.effects_mut()) {
            effects.proposals = None;
        }
        Ok(())
    }

    fn go(&mut self, motion: Motion) {
        if let (Some(Overlay::Form(form)), Motion::Lines(steps)) = (&mut self.overlay, motion) {
            return form.move_focus(steps);
        }
        match self.focus() {
            Pane::Text => self.scroll.go(motion),
            Pane::Orders => self.go_by_order(motion),
            pane => self.list(pane).into_iter().for_each(|(len, cursor)| cursor.go(motion, len)),
        }
    }

    fn click(&mut self, pane: Pane, row: usize) -> crate::Result<()> {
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

    fn activate(&mut self) -> crate::Result<()> {
        match self.focus() {
            Pane::Songs => self.play_selection(),
            Pane::Queue => self.play_from_queue(),
            Pane::Uses => self.play_scene(),
            Pane::Instruments => self.open_piano(),
            Pane::Rows | Pane::Bank => self.fire(),
            Pane::Proposals => self.try_proposal(),
            Pane::Pairs => self.hear(0),
            Pane::Files => self.open_picked(),
            Pane::Orders | Pane::Text => Ok(()),
        }
    }
}
