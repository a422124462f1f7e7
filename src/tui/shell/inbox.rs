//! Input that has yet to be handled.
//!
//! A terminal without a paste event, such as Windows's, types the path of a dropped file. Run as
//! keys, its letters would delete rows and quit. No hand types that fast, so a burst of letters
//! that reads as a path is turned back into a paste.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crossterm::event::{Event, KeyEventKind, KeyModifiers};

use super::paths::{self, Likeness};

/// The longest pause within a burst. A key that might begin a path is held back this long; none
/// of those plays, mutes or moves.
const BURST_GAP: Duration = Duration::from_millis(45);
/// Once a burst is known for a path, a busy machine is given longer to deliver the rest.
const PATH_GAP: Duration = Duration::from_millis(250);

#[derive(Debug, Default)]
pub(super) struct Inbox(VecDeque<(Event, Instant)>);

impl Inbox {
    pub(super) fn push(&mut self, event: Event, arrival: Instant) {
        self.0.push_back((event, arrival));
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn starts_with(&self, letter: char) -> bool {
        let first = self.0.front().map(|(event, _)| typed(event));
        matches!(first, Some(Typed::Letter(first)) if first == letter)
    }

    /// The next event as it came.
    pub(super) fn pop(&mut self) -> Option<Event> {
        self.0.pop_front().map(|(event, _)| event)
    }

    /// As [`Self::pop`], with a typed path as one paste. Nothing comes while one may be arriving.
    pub(super) fn pop_with_drops(&mut self, now: Instant) -> Option<Event> {
        let mut text = String::new();
        let mut likeness = Likeness::Undecided;
        let mut deadline = self.0.front()?.1;
        let mut count = 0;
        for (event, arrival) in &self.0 {
            if *arrival > deadline {
                break;
            }
            match typed(event) {
                Typed::Letter(letter) => text.push(letter),
                Typed::Release if count > 0 => {}
                Typed::Release | Typed::Other => break,
            }
            if likeness == Likeness::Undecided {
                likeness = paths::likeness(&text);
            }
            deadline = match likeness {
                Likeness::Undecided => *arrival + BURST_GAP,
                Likeness::Path => *arrival + PATH_GAP,
                Likeness::Other => return self.pop(),
            };
            count += 1;
        }
        if count == self.0.len() && now <= deadline {
            return None;
        }
        if likeness != Likeness::Path {
            return self.pop();
        }
        self.0.drain(..count);
        Some(Event::Paste(text))
    }
}

enum Typed {
    Letter(char),
    /// Windows reports one after each letter.
    Release,
    Other,
}

fn typed(event: &Event) -> Typed {
    let Event::Key(key) = event else { return Typed::Other };
    match key.code.as_char() {
        _ if key.kind == KeyEventKind::Release => Typed::Release,
        // Control together with Alt is AltGr, with which many layouts type a backslash.
        Some(letter) if key.modifiers != KeyModifiers::CONTROL => Typed::Letter(letter),
        _ => Typed::Other,
    }
}

#[cfg(test)]
mod tests {
    use crossterm::event::KeyCode;

    use super::*;

    /// What comes out when `text` is typed with `gap` between its letters. A paste is in brackets.
    fn handled(text: &str, gap: Duration) -> String {
        let mut inbox = Inbox::default();
        let mut now = Instant::now();
        for letter in text.chars() {
            now += gap;
            inbox.push(Event::Key(KeyCode::Char(letter).into()), now);
        }
        let events = std::iter::from_fn(|| inbox.pop_with_drops(now + 2 * PATH_GAP));
        let written = events.map(|event| match event {
            Event::Key(key) => key.code.as_char().unwrap().to_string(),
            Event::Paste(text) => format!("[{text}]"),
            other => panic!("{other:?}"),
        });
        written.collect()
    }

    #[test]
    fn a_burst_that_reads_as_a_path_is_a_paste() {
        for path in [r"C:\roms\q.gba", r#""D:\my roms\q.gba" E:\d.gba"#, "/home/q.gba", "file:///q"]
        {
            assert_eq!(handled(path, Duration::ZERO), format!("[{path}]"));
        }
    }

    #[test]
    fn other_bursts_and_slow_typing_are_keys() {
        assert_eq!(handled("4f/boss theme", Duration::ZERO), "4f/boss theme");
        assert_eq!(handled("/ac/dc", 2 * BURST_GAP), "/ac/dc");
    }
}
