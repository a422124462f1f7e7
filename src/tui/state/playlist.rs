//! Which song comes next.

use super::cursor::Cursor;
use super::library::SongId;

/// How far the key for the previous song can go back in shuffled play.
const MAX_HISTORY: usize = 1000;

/// What happens when a song ends and the queue is empty.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) enum Repeat {
    #[default]
    PlayThrough,
    All,
    Song,
    Stop,
}

impl Repeat {
    pub(crate) const ALL: [Self; 4] = [Self::PlayThrough, Self::All, Self::Song, Self::Stop];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::PlayThrough => "play through",
            Self::All => "repeat all",
            Self::Song => "repeat song",
            Self::Stop => "one song",
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Playlist {
    pub(crate) queue: Vec<SongId>,
    pub(crate) cursor: Cursor,
    pub(crate) repeat: Repeat,
    pub(crate) is_shuffled: bool,
    /// What has been started, the latest last.
    history: Vec<SongId>,
    /// What shuffled play leaves out until every song has had its turn.
    this_round: Vec<SongId>,
}

impl Playlist {
    pub(crate) fn started(&mut self, song: SongId) {
        if self.history.last() != Some(&song) {
            self.history.push(song);
            self.history.drain(..self.history.len().saturating_sub(MAX_HISTORY));
        }
        if !self.this_round.contains(&song) {
            self.this_round.push(song);
        }
    }

    pub(crate) fn toggle_shuffle(&mut self) {
        self.is_shuffled ^= true;
        self.this_round = self.history.last().copied().into_iter().collect();
    }

    pub(crate) fn repeats_song(&self) -> bool {
        self.repeat == Repeat::Song && self.queue.is_empty()
    }

    /// The song to play when the latest has ended by itself.
    pub(crate) fn after_end(&mut self, songs: &[SongId]) -> Option<SongId> {
        match self.repeat {
            _ if self.repeats_song() => self.history.last().copied(),
            Repeat::Stop if self.queue.is_empty() => None,
            repeat => self.following(songs, repeat == Repeat::All),
        }
    }

    /// The song to play when the user asks for the next.
    pub(crate) fn next(&mut self, songs: &[SongId]) -> Option<SongId> {
        self.following(songs, true)
    }

    pub(crate) fn previous(&mut self, songs: &[SongId]) -> Option<SongId> {
        if self.is_shuffled {
            let latest = self.history.pop();
            return self.history.pop().or(latest);
        }
        let before = self.place_in(songs).and_then(|place| place.checked_sub(1));
        before.map_or(songs.last(), |place| songs.get(place)).copied()
    }

    fn following(&mut self, songs: &[SongId], goes_round: bool) -> Option<SongId> {
        if !self.queue.is_empty() {
            return Some(self.queue.remove(0));
        }
        if !self.is_shuffled {
            let after = songs.get(self.place_in(songs).map_or(0, |place| place + 1));
            return after.or(songs.first().filter(|_| goes_round)).copied();
        }
        let any_but = |played: &[SongId]| {
            let left: Vec<_> = songs.iter().filter(|song| !played.contains(song)).collect();
            fastrand::choice(left).copied()
        };
        any_but(&self.this_round).or_else(|| {
            self.this_round.clear();
            let latest = &self.history[self.history.len().saturating_sub(1)..];
            any_but(latest).or(songs.first().copied()).filter(|_| goes_round)
        })
    }

    fn place_in(&self, songs: &[SongId]) -> Option<usize> {
        songs.iter().position(|song| Some(song) == self.history.last())
    }

    /// Follows songs that have moved, and forgets those that have gone.
    pub(crate) fn remap(&mut self, moved: impl Fn(SongId) -> Option<SongId>) {
        for list in [&mut self.queue, &mut self.history, &mut self.this_round] {
            *list = list.iter().copied().filter_map(&moved).collect();
        }
    }
}
