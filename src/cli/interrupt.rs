//! Leaving nothing behind when a signal ends a command.

pub(crate) use crate::args::terminal::clean_up_on_signals;
