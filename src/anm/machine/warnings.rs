//! Warnings that are given once, however many VMs and frames deserve them.

use std::collections::HashSet;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::anm) enum Topic {
    Opcode(i16),
    RenderMode(u8),
    AbsentTexture,
    RingOverrun,
    NoSuchVm,
    LateEvent,
    Blank,
}

#[derive(Debug, Default)]
pub(in crate::anm) struct Warnings {
    given: HashSet<Topic>,
    lines: Vec<String>,
}

impl Warnings {
    pub(in crate::anm) fn once(&mut self, topic: Topic, message: impl FnOnce() -> String) {
        if self.given.insert(topic) {
            self.lines.push(message());
        }
    }

    pub(super) fn lines(&self) -> &[String] {
        &self.lines
    }
}
