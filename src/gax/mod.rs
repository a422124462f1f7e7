//! GAX data as one model for every driver version, and how to find it in an [`Image`](crate::Image).
//!
//! A [`Song`] is a tracker module. Its channels walk through patterns of [`Row`]s, which start the
//! [`Instrument`]s of a [`Bank`]. A sound effect is a bare instrument from an [`FxBank`].

mod bank;
mod driver;
mod instrument;
mod pattern;
mod rate;
mod read;
mod scan;
mod song;
pub(crate) mod song_table;
pub(crate) mod trimmed;
pub(crate) mod write;

pub use bank::{Bank, BankNumber, FxBank, Sample, SpeechClip};
pub use driver::{Driver, Generation, Layout};
pub(crate) use instrument::StepAction;
pub use instrument::{Envelope, EnvelopePoint, Instrument, Looping, Step, Wave};
pub use pattern::{Command, Note, Pitch, Row};
pub(crate) use pattern::{PatternReader, RowAction};
pub use rate::{FRAMES_PER_SECOND, MixRate};
pub(crate) use read::Reader;
pub use scan::{Contents, scan};
pub use song::{Order, Reverb, Song, Tap};
