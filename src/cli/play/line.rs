//! The status line: one line on standard error that is redrawn in place.

use std::io::{self, BufWriter, IsTerminal};
use std::sync::atomic::Ordering;

use crossterm::style::Print;
use crossterm::terminal::{self, Clear, ClearType};
use crossterm::{cursor, execute};
use unicode_width::UnicodeWidthChar;

use crate::args::print::{self, length, position};
use crate::args::terminal::{Screen, may_write_to};
use crate::cue::Cue;
use crate::export::audio::Metadata;
use crate::playback::Snapshot;
use crate::text::printable;

const BAR_CELLS: u64 = 12;
/// For a terminal that does not tell.
const USUAL_COLUMNS: usize = 80;

pub(super) const SCREEN: Screen = Screen { enter: keep_line_ends, leave: clear };

/// Raw mode would have each message start where the last one ended.
fn keep_line_ends() -> io::Result<()> {
    #[cfg(unix)]
    {
        use rustix::termios::{OptionalActions, OutputModes, tcgetattr, tcsetattr};

        let mut modes = tcgetattr(io::stdin())?;
        modes.output_modes |= OutputModes::OPOST;
        tcsetattr(io::stdin(), OptionalActions::Now, &modes)?;
    }
    Ok(())
}

/// Makes room for the shell.
fn clear() {
    write_line("");
}

fn write_line(text: &str) {
    if !may_write_to(&io::stderr()) {
        return;
    }
    let mut stderr = BufWriter::new(io::stderr().lock());
    print::HAS_STATUS_LINE.store(!text.is_empty(), Ordering::Relaxed);
    // The sound goes on whether or not the line can be drawn.
    let _ = execute!(stderr, cursor::MoveToColumn(0), Print(text), Clear(ClearType::UntilNewLine));
}

/// The title, the game and the artist, as far as they are known.
pub(super) fn caption(metadata: &Metadata) -> String {
    let parts = [&metadata.title, &metadata.album, &metadata.artist];
    let mut known: Vec<&str> =
        parts.into_iter().map(String::as_str).filter(|it| !it.is_empty()).collect();
    known.dedup();
    printable(&known.join(" · ")).into_owned()
}

/// Without a terminal there is no line, and each song is named as it starts.
pub(super) fn announce(label: &str) {
    if !io::stderr().is_terminal() {
        print::note(format_args!("Playing {label}"));
    }
}

/// On a terminal, each song that has played stays as a line of its own.
pub(super) fn leave_behind(label: &str) {
    if may_write_to(&io::stderr()) {
        print::note(label);
    }
}

/// `state` comes before the label and `hint` after it, where a narrow terminal cuts the line.
pub(super) fn draw(now: &Snapshot, state: &[String], label: &str, hint: &str) {
    let done = now.frame * BAR_CELLS / now.total_frames.max(1);
    let bar: String = (0..BAR_CELLS).map(|cell| if cell < done { '━' } else { '─' }).collect();
    let is_endless = now.total_frames >= Cue::MAX_FRAMES;
    let total = if is_endless { "∞".into() } else { length(now.total_frames) };
    let state: String = state.iter().map(|word| format!("[{word}] ")).collect();
    let line = format!("{} {bar} {total}  {state}{label}   {hint}", position(now.frame));
    write_line(fitted(&line));
}

/// The last column stays empty, since writing there may wrap.
fn fitted(line: &str) -> &str {
    let columns = match terminal::size() {
        Ok((columns @ 1.., _)) => usize::from(columns),
        _ => USUAL_COLUMNS,
    };
    let mut width = 0;
    for (index, character) in line.char_indices() {
        width += character.width().unwrap_or(0);
        if width >= columns {
            return &line[..index];
        }
    }
    line
}
