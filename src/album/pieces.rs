//! A game's songs, as the exports take them.

use std::sync::Arc;

use crate::export::{Origin, Piece, Soundtrack};
use crate::game::{Game, Track};
use crate::gax::FxBank;

impl Soundtrack for Game {
    type Song = Track;

    fn songs(&self) -> &[Track] {
        self.tracks()
    }

    fn fx_banks(&self) -> &[Arc<FxBank>] {
        Self::fx_banks(self)
    }

    fn origin(&self) -> Origin {
        Origin {
            name: self.name().to_owned(),
            location: self.location(),
            is_trimmed: self.is_trimmed(),
        }
    }

    fn piece(&self, track: &Track) -> Piece {
        Piece {
            song: Arc::clone(&track.song),
            fx_bank: track.fx_bank.clone(),
            params: track.params.clone(),
            title: track.title.clone(),
            artist: track.artist.clone(),
            number: track.number,
            origin: Soundtrack::origin(self),
        }
    }
}
