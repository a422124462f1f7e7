//! What the command line and the workstation share: their arguments, and how the program reports.

pub(crate) mod device;
pub(crate) mod input;
pub(crate) mod outcome;
pub(crate) mod print;
pub(crate) mod sound;
pub(crate) mod terminal;
