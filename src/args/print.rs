//! Results to standard output and messages to standard error.
//!
//! Unlike `println!`, nothing here panics on a closed pipe or lets a control code through.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use crate::gax::FRAMES_PER_SECOND;
use crate::text::{printable, time};
use crate::{Error, Remedy, Result};
use comfy_table::{CellAlignment, presets};

use super::outcome::{Failure, Outcome};

/// Whether the cursor is on a line that is redrawn in place, which a message must first clear.
pub(crate) static HAS_STATUS_LINE: AtomicBool = AtomicBool::new(false);

/// One line of a result.
pub(crate) fn line(text: impl Display) -> Result<()> {
    bytes(format!("{}\n", printable(&text.to_string())).as_bytes())
}

/// A result that is not for a terminal, or is known to be safe for one.
pub(crate) fn bytes(bytes: &[u8]) -> Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(bytes)
        .and_then(|()| out.flush())
        .map_err(|error| Error::from(error).in_file("standard output"))
}

/// Fails if standard output is a terminal, which a file's bytes could steer.
pub(crate) fn refuse_terminal() -> Outcome {
    if io::stdout().is_terminal() {
        let message = "standard output is a terminal: pipe it somewhere, or give -o a file";
        return Err(Failure::Usage(message.into()));
    }
    Ok(())
}

/// One JSON object on one line.
pub(crate) fn json(value: &impl serde::Serialize) -> Result<()> {
    bytes((json_text(value)? + "\n").as_bytes())
}

/// JSON that is safe for a terminal.
pub(crate) fn json_text(value: &impl serde::Serialize) -> Result<String> {
    let text = serde_json::to_string(value).map_err(io::Error::from)?;
    // JSON itself escapes only the ASCII control codes.
    let mut safe = String::with_capacity(text.len() + 1);
    for c in text.chars() {
        let mut buffer = [0; 4];
        let alone = &*c.encode_utf8(&mut buffer);
        if printable(alone) == alone {
            safe.push(c);
        } else {
            safe += &format!("\\u{:04x}", u32::from(c));
        }
    }
    Ok(safe)
}

/// News of what a command did.
pub(crate) fn note(message: impl Display) {
    let clear = if HAS_STATUS_LINE.swap(false, Ordering::Relaxed) { "\r\x1b[K" } else { "" };
    let line = format!("{clear}{}\n", printable(&message.to_string()));
    // With standard error gone there is nobody left to tell.
    let _ = io::stderr().write_all(line.as_bytes());
}

pub(crate) fn warning(message: impl Display) {
    note(format_args!("gaxdeck: warning: {message}"));
}

pub(crate) fn error(message: impl Display) {
    note(format_args!("gaxdeck: {message}"));
}

/// An error, with the option that would get past it.
pub(crate) fn failure(failure: &Error) {
    let Some(remedy) = failure.remedy() else { return error(failure) };
    let hint = match remedy {
        Remedy::Replace => "--force replaces it",
        Remedy::ChooseGame => "name one",
        Remedy::ChooseMember => "choose one with --member; `gaxdeck info` lists them",
        Remedy::ChooseSong => "--song takes a number that `gaxdeck info` lists",
        Remedy::ChooseTitle => "--title takes a name",
        Remedy::NameProfile => "name it with --profile",
        Remedy::Insist => "--insist does it all the same",
        Remedy::SkipUnknown => "--skip-unknown steps over it",
    };
    error(format_args!("{failure} ({hint})"));
}

/// `count` and a noun that agrees with it: "1 song", "2 songs".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A place in a song, given in video frames, as `m:ss`.
pub(crate) fn position(frames: u64) -> String {
    time::clock(frames as f64 / FRAMES_PER_SECOND)
}

/// A length in video frames as `m:ss`, to the nearest second.
pub(crate) fn length(frames: u64) -> String {
    time::clock((frames as f64 / FRAMES_PER_SECOND).round())
}

/// The items, with commas between.
pub(crate) fn joined(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// Aligned columns under a heading.
pub(crate) struct Table(comfy_table::Table);

impl Table {
    /// A heading that starts with `>` makes its column flush right, for numbers.
    pub(crate) fn new(headings: &[&str]) -> Self {
        let mut table = comfy_table::Table::new();
        table.load_style(presets::NOTHING);
        table.set_header(headings.iter().map(|heading| heading.trim_start_matches('>')));
        for (column, heading) in table.column_iter_mut().zip(headings) {
            column.set_padding((0, 2));
            if heading.starts_with('>') {
                column.set_cell_alignment(CellAlignment::Right);
            }
        }
        Self(table)
    }

    pub(crate) fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.0.add_row(cells.into_iter().map(|cell| printable(&cell).into_owned()));
    }

    pub(crate) fn print(&self) -> Result<()> {
        bytes(format!("{}\n", self.0.trim_fmt()).as_bytes())
    }
}
