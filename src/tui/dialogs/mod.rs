//! What lies over a view: forms, the file picker, the help and past messages.

mod export;
mod form;
mod help;
mod picker;
mod settings;

use ratatui::layout::Rect;

pub(crate) use export::{Exports, draw_progress, progress_height};
pub(crate) use form::{Answered, Field, Form};
pub(crate) use help::KEYS as READING_KEYS;
pub(crate) use picker::{KEYS as PICKER_KEYS, Picker};

use super::shell::{App, Overlay};
use super::widgets::Screen;
use crate::Result;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Command {
    Browse,
    ParentFolder,
    OpenWhole,
    AskExport,
    CancelExport,
    AskSettings,
    ClickField(usize),
}

impl App {
    pub(crate) fn command_dialogs(&mut self, command: Command) -> Result<()> {
        match command {
            Command::Browse => self.browse(),
            Command::ParentFolder => self.pick_parent(),
            Command::OpenWhole => self.open_whole(),
            Command::AskExport => self.ask_export()?,
            Command::CancelExport => self.exports.cancel(),
            Command::AskSettings => self.ask_settings(),
            Command::ClickField(field) => {
                if let Some(Overlay::Form(form)) = &mut self.overlay {
                    form.click(field);
                }
            }
        }
        Ok(())
    }
}

pub(crate) fn draw(screen: &mut Screen<'_>, room: Rect, app: &App) {
    match &app.overlay {
        Some(Overlay::Help) => help::keys(screen, room, app),
        Some(Overlay::Log) => help::log(screen, room, app),
        Some(Overlay::Picker) => app.picker.draw(screen, room),
        Some(Overlay::Form(form)) => form.draw(screen, room),
        None => {}
    }
}
