//! The status line, and the keys that work while it is shown.

use std::io::{self, IsTerminal};
use std::time::Duration;

use crate::cue::Cue;
use crate::playback::Snapshot;
use crate::text::printable;
use crossterm::event::{self, Event, KeyCode, KeyEventKind, KeyModifiers};
use crossterm::style::Print;
use crossterm::terminal::{self, Clear, ClearType};
use crossterm::{cursor, execute};
use unicode_width::UnicodeWidthChar;

use crate::args::print;
use crate::text::time::frames_clock;

const BAR_CELLS: u64 = 16;

#[derive(Debug, Clone, Copy)]
pub(super) enum Key {
    Pause,
    Next,
    Previous,
    Back,
    Forward,
    Suspend,
    Quit,
}

/// One line on standard error that is redrawn in place. Without a terminal, the label is printed once.
pub(super) struct StatusLine {
    label: String,
    visible: bool,
    takes_keys: bool,
}

impl StatusLine {
    pub(super) fn open(label: String) -> Self {
        let visible = io::stderr().is_terminal();
        if !visible {
            print::note(format_args!("Playing {label}"));
        }
        let takes_keys = io::stdin().is_terminal() && terminal::enable_raw_mode().is_ok();
        Self { label: printable(&label).into_owned(), visible, takes_keys }
    }

    pub(super) fn takes_keys(&self) -> bool {
        self.takes_keys
    }

    pub(super) fn draw(&self, now: &Snapshot, paused: bool, silent: bool) {
        if !self.visible {
            return;
        }
        let done = now.frame * BAR_CELLS / now.total_frames.max(1);
        let bar: String = (0..BAR_CELLS).map(|cell| if cell < done { '━' } else { '─' }).collect();
        let total = if now.total_frames >= Cue::MAX_FRAMES {
            "∞".into()
        } else {
            frames_clock(now.total_frames)
        };
        let state = match (silent, paused) {
            (true, _) => "no sound device",
            (_, true) => "paused",
            _ if self.takes_keys => "space pause  n next  q quit",
            _ => "",
        };
        let line = format!("{} {bar} {total}  {}   {state}", frames_clock(now.frame), self.label);
        let mut room = terminal::size()
            .ok()
            .map(|(columns, _)| usize::from(columns))
            .filter(|&it| it > 0)
            .unwrap_or(80);
        let fitting = line.chars().take_while(|c| {
            room = room.saturating_sub(c.width().unwrap_or(0));
            room > 0
        });
        // The sound goes on whether or not the line can be drawn.
        let _ = execute!(
            io::stderr(),
            cursor::MoveToColumn(0),
            Print(fitting.collect::<String>()),
            Clear(ClearType::UntilNewLine)
        );
    }

    /// Hands the terminal to the shell, and returns when the job is continued.
    pub(super) fn suspend(&mut self) {
        restore_terminal();
        #[cfg(unix)]
        let _ = signal_hook::low_level::raise(signal_hook::consts::SIGTSTP);
        self.takes_keys = terminal::enable_raw_mode().is_ok();
    }

    pub(super) fn wait(&self, time: Duration) -> Option<Key> {
        if !self.takes_keys {
            std::thread::sleep(time);
            return None;
        }
        match event::poll(time).and_then(|ready| ready.then(event::read).transpose()) {
            Ok(Some(Event::Key(key))) if key.kind != KeyEventKind::Release => match key.code {
                KeyCode::Char('c' | 'd') if key.modifiers.contains(KeyModifiers::CONTROL) => {
                    Some(Key::Quit)
                }
                KeyCode::Char('z') if key.modifiers.contains(KeyModifiers::CONTROL) => {
                    Some(Key::Suspend)
                }
                KeyCode::Char('q') | KeyCode::Esc => Some(Key::Quit),
                KeyCode::Char(' ') => Some(Key::Pause),
                KeyCode::Char('n') | KeyCode::Down => Some(Key::Next),
                KeyCode::Char('p') | KeyCode::Up => Some(Key::Previous),
                KeyCode::Char('h') | KeyCode::Left => Some(Key::Back),
                KeyCode::Char('l') | KeyCode::Right => Some(Key::Forward),
                _ => None,
            },
            Ok(_) => None,
            // The terminal has gone.
            Err(_) => Some(Key::Quit),
        }
    }
}

impl Drop for StatusLine {
    fn drop(&mut self) {
        restore_terminal();
        if self.visible {
            let _ = execute!(io::stderr(), cursor::MoveToColumn(0), Clear(ClearType::UntilNewLine));
            print::note(&self.label);
        }
    }
}

/// Does nothing unless the terminal was put into raw mode.
pub(crate) fn restore_terminal() {
    let _ = terminal::disable_raw_mode();
}
