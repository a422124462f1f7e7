//! What the workstation has to tell.

use std::collections::VecDeque;
use std::fmt::Display;
use std::time::{Duration, Instant};

use crate::tui::widgets::Ink;

/// Older messages are forgotten.
const MAX_KEPT: usize = 500;
/// How long mere news stays. A warning or an error waits for a key.
const NEWS_TIME: Duration = Duration::from_secs(4);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Level {
    News,
    Warning,
    Error,
}

impl Level {
    pub(crate) fn ink(self) -> Ink {
        match self {
            Self::News => Ink::Good,
            Self::Warning => Ink::Warning,
            Self::Error => Ink::Bad,
        }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Message {
    pub(crate) level: Level,
    pub(crate) text: String,
}

#[derive(Debug, Default)]
pub(crate) struct Messages {
    /// The latest first.
    pub(crate) log: VecDeque<Message>,
    shown: Option<(Message, Instant)>,
    /// Warnings and errors that came while another was showing.
    pub(crate) missed: usize,
}

impl Messages {
    pub(crate) fn news(&mut self, text: impl Display) {
        self.add(Level::News, text);
    }

    pub(crate) fn warning(&mut self, text: impl Display) {
        self.add(Level::Warning, text);
    }

    pub(crate) fn error(&mut self, text: impl Display) {
        self.add(Level::Error, text);
    }

    /// A message never hides a graver one.
    fn add(&mut self, level: Level, text: impl Display) {
        let message = Message { level, text: text.to_string() };
        let showing = self.shown().map_or(Level::News, |shown| shown.level);
        if showing > Level::News && level > Level::News {
            self.missed += 1;
        }
        if level >= showing {
            self.shown = Some((message.clone(), Instant::now()));
        }
        self.log.truncate(MAX_KEPT - 1);
        self.log.push_front(message);
    }

    pub(crate) fn shown(&self) -> Option<&Message> {
        self.shown.as_ref().map(|(message, _)| message)
    }

    pub(crate) fn dismiss(&mut self) {
        self.shown = None;
        self.missed = 0;
    }

    /// Says whether a message went.
    pub(crate) fn expire(&mut self) -> bool {
        let is_old = |(message, since): &mut (Message, Instant)| {
            message.level == Level::News && since.elapsed() > NEWS_TIME
        };
        self.shown.take_if(is_old).is_some()
    }
}
