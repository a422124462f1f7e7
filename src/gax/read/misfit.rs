//! Records that keep all of the scan's rules but one.
//!
//! The driver ignores several fields that the scan goes by, and a dump may have a bad byte. One
//! misfit among a record's many fields leaves no doubt about what it is. Two might.

/// A rule that a record breaks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::gax) enum Misfit {
    Shape,
    LoopOrder,
    Pointer,
    UnusedField,
    UnusedOrderList,
    ChannelCount,
    Links,
    Routine,
    FirstInstrument,
    FirstSample,
}

impl Misfit {
    /// Whether the record cannot be played at all.
    pub(in crate::gax) fn is_fatal(self) -> bool {
        matches!(self, Self::Shape | Self::Pointer)
    }

    /// `None` where the reader says it better.
    pub(in crate::gax) fn description(self) -> Option<&'static str> {
        Some(match self {
            Self::LoopOrder => return None,
            Self::Shape => "its count of channels, rows or orders is out of range",
            Self::Pointer => "one of its pointers leads outside the data",
            Self::UnusedField => "its header has a value in a field that is otherwise 0",
            Self::UnusedOrderList => "its header has more order lists than channels",
            Self::ChannelCount => "its header has the wrong count of channels",
            Self::Links => "one of the links between its nodes is wrong",
            Self::Routine => "one of its nodes does not point at code",
            Self::FirstInstrument => "its instrument 0 is not blank",
            Self::FirstSample => "its sample 0 is not the usual placeholder",
        })
    }
}

/// What a scan takes for a song or an effect bank.
pub(in crate::gax) struct Recognised {
    /// The record's bytes, by which its copies in an over-dump are known.
    pub(in crate::gax) bytes: Vec<u8>,
    pub(in crate::gax) misfit: Option<Misfit>,
}

/// The rules that a record has broken so far.
#[derive(Debug, Default)]
pub(super) struct Misfits {
    latest: Option<Misfit>,
    count: usize,
}

impl Misfits {
    pub(super) fn require(&mut self, holds: bool, rule: Misfit) {
        if !holds {
            self.latest = Some(rule);
            self.count += 1;
        }
    }

    pub(super) fn count(&self) -> usize {
        self.count
    }

    pub(super) fn recognise(self, bytes: &[u8]) -> Option<Recognised> {
        (self.count <= 1).then(|| Recognised { bytes: bytes.to_vec(), misfit: self.latest })
    }
}
