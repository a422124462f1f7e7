//! What an export is made from.

use std::ops::Deref;
use std::path::PathBuf;
use std::sync::Arc;

use crate::engine::{Params, Setup};
use crate::gax::{FxBank, Song};
use crate::losses::Losses;

/// A song, with its setup and the names that its files will carry.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Piece {
    /// The song's data.
    pub song: Arc<Song>,
    /// The effect bank that the driver is started with.
    pub fx_bank: Option<Arc<FxBank>>,
    /// The driver's parameters.
    pub params: Params,
    /// The song's name.
    pub title: String,
    /// Empty if unknown.
    pub artist: String,
    /// What messages call it.
    pub number: usize,
    /// What it is part of.
    pub origin: Origin,
}

/// The game or album that songs and banks come from.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Origin {
    /// The name of its SoundFont.
    pub name: String,
    /// For messages.
    pub location: PathBuf,
    /// Whether the bytes that its songs never read were zeroed, which leaves holes in the samples.
    pub is_trimmed: bool,
}

impl Origin {
    pub(super) fn state_trimming(&self, losses: &mut Losses) {
        if self.is_trimmed {
            losses.state(
                "sample data is missing: this GSF set was trimmed to the bytes that its songs \
                 read, and the holes have been filled in",
            );
        }
    }
}

/// Anything that has songs to export, such as a [`Game`](crate::game::Game).
pub trait Soundtrack {
    /// How one of its songs is referred to.
    type Song;

    /// All its songs.
    fn songs(&self) -> &[Self::Song];
    /// All its effect banks.
    fn fx_banks(&self) -> &[Arc<FxBank>];
    /// Its name and condition.
    fn origin(&self) -> Origin;
    /// One song, ready for export.
    fn piece(&self, song: &Self::Song) -> Piece;
}

impl Piece {
    /// A song with the driver's usual parameters, and the names that its own data has.
    pub fn new(song: Arc<Song>) -> Self {
        Self {
            title: song.title.clone(),
            artist: song.artist.clone(),
            song,
            fx_bank: None,
            params: Params::default(),
            number: 1,
            origin: Origin::default(),
        }
    }

    pub(super) fn setup(&self) -> Setup {
        let mut setup = Setup::new(Some(Arc::clone(&self.song)), self.fx_bank.clone());
        setup.params = self.params.clone();
        setup
    }

    /// Whether one SoundFont serves both.
    pub(crate) fn shares_bank_with(&self, other: &Self) -> bool {
        self.song.bank.instrument_table == other.song.bank.instrument_table
    }
}

/// A soundtrack behind a reference or a smart pointer.
impl<P: Deref<Target: Soundtrack>> Soundtrack for P {
    type Song = <P::Target as Soundtrack>::Song;

    fn songs(&self) -> &[Self::Song] {
        (**self).songs()
    }

    fn fx_banks(&self) -> &[Arc<FxBank>] {
        (**self).fx_banks()
    }

    fn origin(&self) -> Origin {
        (**self).origin()
    }

    fn piece(&self, song: &Self::Song) -> Piece {
        (**self).piece(song)
    }
}
