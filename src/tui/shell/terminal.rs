//! The terminal as the workstation uses it: the alternate screen, the mouse, pastes and the title.

use std::io::{self, BufWriter, Stdout, Write};
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, Ordering};

use crossterm::event::{
    DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture,
    KeyboardEnhancementFlags, PopKeyboardEnhancementFlags, PushKeyboardEnhancementFlags,
};
use crossterm::style::Print;
use crossterm::terminal::{
    BeginSynchronizedUpdate, EndSynchronizedUpdate, EnterAlternateScreen, LeaveAlternateScreen,
    SetTitle,
};
use crossterm::{cursor, execute, queue};
use ratatui::Frame;
use ratatui::backend::CrosstermBackend;

use crate::args::terminal::{self, Event, Screen};
use crate::text::printable;

/// Holds a whole picture, so that the terminal gets it in one piece.
const OUTPUT_BUFFER_BYTES: usize = 1 << 18;
/// xterm's stack of titles, which most terminals have.
const PUSH_TITLE: &str = "\x1b[22;0t";
const POP_TITLE: &str = "\x1b[23;0t";

/// [`leave`] needs this, and it can run on any thread.
static REPORTS_RELEASES: AtomicBool = AtomicBool::new(false);

pub(super) struct Terminal {
    /// Dropping it would write to a terminal that may have gone, or may be the shell's by then.
    pictures: ManuallyDrop<ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
    /// Whether the terminal may show something else than the last picture.
    is_stale: bool,
    title: String,
    hold: terminal::Terminal,
}

impl Terminal {
    pub(super) fn open(send: impl Fn(Event) + Send + 'static) -> io::Result<Self> {
        let output = BufWriter::with_capacity(OUTPUT_BUFFER_BYTES, io::stdout());
        Ok(Self {
            pictures: ManuallyDrop::new(ratatui::Terminal::new(CrosstermBackend::new(output))?),
            is_stale: true,
            title: String::new(),
            hold: terminal::Terminal::open(Screen { enter, leave }, send)?,
        })
    }

    /// Whether it may be written to, which a job in the background may not.
    pub(super) fn is_held(&self) -> bool {
        self.hold.is_held()
    }

    pub(super) fn draw(
        &mut self,
        title: &str,
        paint: impl FnOnce(&mut Frame<'_>),
    ) -> io::Result<()> {
        queue!(self.pictures.backend_mut(), BeginSynchronizedUpdate)?;
        if self.is_stale {
            // Unlike `clear`, this does not ask the terminal where its cursor is.
            let size = self.pictures.size()?;
            self.pictures.resize(size.into())?;
        }
        if self.is_stale || self.title != title {
            self.title = title.into();
            queue!(self.pictures.backend_mut(), SetTitle(printable(title)))?;
        }
        self.is_stale = false;
        self.pictures.draw(paint)?;
        execute!(self.pictures.backend_mut(), EndSynchronizedUpdate)
    }

    /// Has the next picture drawn in full, on a cleared screen.
    pub(super) fn forget_picture(&mut self) {
        self.is_stale = true;
    }

    /// Asks to be told when keys are let go. Terminals that cannot tell ignore it.
    pub(super) fn report_releases(&mut self, is_wanted: bool) {
        if REPORTS_RELEASES.load(Ordering::Relaxed) == is_wanted {
            return;
        }
        REPORTS_RELEASES.store(is_wanted, Ordering::Relaxed);
        let flags = KeyboardEnhancementFlags::DISAMBIGUATE_ESCAPE_CODES
            | KeyboardEnhancementFlags::REPORT_EVENT_TYPES;
        let output = self.pictures.backend_mut();
        // Windows refuses both commands, and reports releases without them.
        let _ = if is_wanted {
            execute!(output, PushKeyboardEnhancementFlags(flags))
        } else {
            execute!(output, PopKeyboardEnhancementFlags)
        };
    }
}

fn enter() -> io::Result<()> {
    let mut output = io::stdout();
    execute!(output, EnterAlternateScreen, EnableMouseCapture, Print(PUSH_TITLE))?;
    // Only old Windows consoles refuse, and there a paste arrives as typing.
    let _ = execute!(output, EnableBracketedPaste);
    Ok(())
}

/// Tries every step, since a terminal that refuses one may still take the next.
fn leave() {
    let mut output = io::stdout();
    if REPORTS_RELEASES.swap(false, Ordering::Relaxed) {
        let _ = queue!(output, PopKeyboardEnhancementFlags);
    }
    let _ = queue!(output, DisableBracketedPaste);
    // A terminal without the stack is at least not left with the last song for its title.
    let _ = queue!(output, SetTitle(""), Print(POP_TITLE));
    let _ = queue!(output, EndSynchronizedUpdate, DisableMouseCapture);
    let _ = queue!(output, LeaveAlternateScreen, cursor::Show);
    let _ = output.flush();
}

#[cfg(all(test, unix))]
mod tests {
    use std::io::Read;

    use portable_pty::{CommandBuilder, PtySize, native_pty_system};

    use super::*;

    /// No input makes the real program panic, so this test runs itself on a terminal to do that.
    #[test]
    fn a_panic_on_any_thread_restores_the_terminal_and_is_printed() {
        const MARK: &str = "GAXDECK_TEST_PANIC";
        if std::env::var_os(MARK).is_some() {
            let mut terminal = Terminal::open(|_| {}).unwrap();
            terminal.draw("", |_| {}).unwrap();
            std::thread::spawn(|| panic!("on purpose")).join().unwrap();
        }
        let pty = native_pty_system().openpty(PtySize::default()).unwrap();
        let first_modes = pty.master.get_termios().unwrap().local_flags;
        let mut command = CommandBuilder::new(std::env::current_exe().unwrap());
        command.args(["a_panic_on_any_thread_restores_the_terminal", "--nocapture"]);
        command.env(MARK, "1");
        command.env("RUST_BACKTRACE", "0");
        let mut child = pty.slave.spawn_command(command).unwrap();
        drop(pty.slave);
        let mut output = Vec::new();
        pty.master.try_clone_reader().unwrap().read_to_end(&mut output).unwrap();
        let mut parser = vt100::Parser::default();
        parser.process(&output);

        let screen = parser.screen();
        assert_eq!(child.wait().unwrap().exit_code(), 101);
        assert!(screen.contents().contains("on purpose"));
        assert!(!screen.alternate_screen() && !screen.hide_cursor());
        assert_eq!(pty.master.get_termios().unwrap().local_flags, first_modes);
    }
}
