//! Taking over the terminal, and giving it back whatever happens.

mod canvas;
#[cfg(unix)]
mod standard_error;

use std::io::{self, BufWriter, Stdout, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use crossterm::event::{
    DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture,
    KeyboardEnhancementFlags, PopKeyboardEnhancementFlags, PushKeyboardEnhancementFlags,
};
use crossterm::terminal::{
    BeginSynchronizedUpdate, Clear, ClearType, EndSynchronizedUpdate, EnterAlternateScreen,
    LeaveAlternateScreen, disable_raw_mode, enable_raw_mode,
};
use crossterm::{cursor, execute, queue};
use ratatui::backend::{Backend, CrosstermBackend};
use ratatui::layout::Position;

pub(crate) use canvas::{Canvas, Colour, Look};

/// Holds a whole picture, so that the terminal gets it in one piece.
const OUTPUT_BUFFER_BYTES: usize = 1 << 18;
/// What Rust itself exits with after a panic.
const PANIC_STATUS: i32 = 101;

// The panic hook needs these, and it can run on any thread.
static IS_TAKEN: AtomicBool = AtomicBool::new(false);
static REPORTS_RELEASES: AtomicBool = AtomicBool::new(false);

/// The terminal in raw mode on its alternate screen, until this is dropped.
pub(crate) struct Terminal {
    backend: CrosstermBackend<BufWriter<Stdout>>,
    shown: Canvas,
    next: Canvas,
}

impl Terminal {
    /// From here on, a panic on any thread restores the terminal, runs `on_panic`, prints its
    /// message and ends the process.
    pub(crate) fn take(on_panic: fn()) -> io::Result<Self> {
        let print_panic = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            // Holding this keeps another thread from drawing over the message.
            let _output = io::stdout().lock();
            leave();
            on_panic();
            print_panic(panic);
            std::process::exit(PANIC_STATUS);
        }));
        let output = BufWriter::with_capacity(OUTPUT_BUFFER_BYTES, io::stdout());
        let (shown, next) = (Canvas::default(), Canvas::default());
        let mut terminal = Self { backend: CrosstermBackend::new(output), shown, next };
        terminal.retake()?;
        Ok(terminal)
    }

    /// `paint` returns where the terminal's own cursor is to show, if anywhere.
    pub(crate) fn draw(
        &mut self,
        paint: impl FnOnce(&mut Canvas) -> Option<Position>,
    ) -> io::Result<()> {
        let size = self.backend.size()?;
        self.next.reset(size);
        let caret = paint(&mut self.next);
        queue!(self.backend, BeginSynchronizedUpdate)?;
        if self.shown.area() != self.next.area() {
            self.shown.reset(size);
            queue!(self.backend, Clear(ClearType::All))?;
        }
        let changes = self.next.changes_from(&self.shown);
        self.backend.draw(changes.iter().map(|(x, y, cell)| (*x, *y, cell)))?;
        std::mem::swap(&mut self.shown, &mut self.next);
        match caret {
            Some(Position { x, y }) => queue!(self.backend, cursor::MoveTo(x, y), cursor::Show)?,
            None => queue!(self.backend, cursor::Hide)?,
        }
        execute!(self.backend, EndSynchronizedUpdate)
    }

    /// Has the next picture drawn in full, on a cleared screen.
    pub(crate) fn forget_picture(&mut self) {
        self.shown = Canvas::default();
    }

    /// Asks to be told when keys are let go. Terminals that cannot tell ignore it.
    pub(crate) fn report_releases(&mut self, wanted: bool) {
        if REPORTS_RELEASES.swap(wanted, Ordering::Relaxed) == wanted {
            return;
        }
        let flags = KeyboardEnhancementFlags::DISAMBIGUATE_ESCAPE_CODES
            | KeyboardEnhancementFlags::REPORT_EVENT_TYPES;
        // Windows refuses both commands, and reports releases without them.
        let _ = match wanted {
            true => execute!(self.backend, PushKeyboardEnhancementFlags(flags)),
            false => execute!(self.backend, PopKeyboardEnhancementFlags),
        };
    }

    /// Hands the terminal to the shell, and returns when the job is continued.
    pub(crate) fn suspend(&mut self) -> io::Result<()> {
        leave();
        #[cfg(unix)]
        signal_hook::low_level::emulate_default_handler(signal_hook::consts::SIGTSTP)?;
        self.retake()
    }

    /// Sets the modes afresh, since a shell may have had the terminal.
    pub(crate) fn retake(&mut self) -> io::Result<()> {
        leave();
        enable_raw_mode()?;
        IS_TAKEN.store(true, Ordering::Relaxed);
        #[cfg(unix)]
        standard_error::silence()?;
        let output = &mut self.backend;
        execute!(output, EnterAlternateScreen, EnableMouseCapture)?;
        // Only old Windows consoles refuse, and there a paste arrives as typing.
        let _ = execute!(output, EnableBracketedPaste);
        self.forget_picture();
        Ok(())
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        leave();
    }
}

/// Tries every step, since a terminal that refuses one may still take the next.
fn leave() {
    if !IS_TAKEN.swap(false, Ordering::Relaxed) {
        return;
    }
    let mut output = io::stdout();
    if REPORTS_RELEASES.swap(false, Ordering::Relaxed) {
        let _ = queue!(output, PopKeyboardEnhancementFlags);
    }
    let _ = queue!(output, DisableBracketedPaste);
    let _ = queue!(output, EndSynchronizedUpdate, DisableMouseCapture);
    let _ = queue!(output, LeaveAlternateScreen, cursor::Show);
    let _ = output.flush();
    let _ = disable_raw_mode();
    #[cfg(unix)]
    standard_error::restore();
}
