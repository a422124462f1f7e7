//! Which song comes next.

use std::collections::{HashSet, VecDeque};

use crate::app::library::{Repeat, SongId, Source};

/// How far the key for the previous song can go back in shuffled play.
const MAX_HISTORY: usize = 1000;

/// Its methods take `songs`, the list that [`Self::source`] names, as it is shown now.
#[derive(Debug, Default)]
pub(crate) struct PlayOrder {
    /// What plays before the list goes on.
    pub(crate) queue: Vec<SongId>,
    pub(crate) source: Source,
    pub(super) repeat: Repeat,
    pub(super) is_shuffled: bool,
    /// What has been started, the latest last.
    history: VecDeque<SongId>,
    /// The latest place in the list, which tells apart two entries of a playlist for one song.
    pub(crate) place: usize,
    /// What shuffled play leaves out until every song has had its turn.
    this_round: HashSet<SongId>,
    /// Songs that failed to start. They are passed over until the user chooses a song again.
    pub(super) failed: HashSet<SongId>,
    /// Whether the latest song came in its turn, so that the next may stand in for it.
    pub(super) is_running_on: bool,
}

impl PlayOrder {
    pub(super) fn started(&mut self, song: SongId) {
        if self.history.back() != Some(&song) {
            self.history.push_back(song);
        }
        if self.history.len() > MAX_HISTORY {
            self.history.pop_front();
        }
        self.this_round.insert(song);
    }

    pub(super) fn set_shuffled(&mut self, is_shuffled: bool) {
        self.is_shuffled = is_shuffled;
        self.this_round = self.history.back().copied().into_iter().collect();
    }

    pub(super) fn repeats_song(&self) -> bool {
        self.repeat == Repeat::Song && self.queue.is_empty()
    }

    /// The song to play when the latest has ended by itself.
    pub(super) fn after_end(&mut self, songs: &[SongId]) -> Option<SongId> {
        match self.repeat {
            Repeat::Song if self.queue.is_empty() => self.history.back().copied(),
            Repeat::Stop if self.queue.is_empty() => None,
            repeat => self.following(songs, repeat == Repeat::All),
        }
    }

    /// The song to play when the user asks for the next.
    pub(super) fn next(&mut self, songs: &[SongId]) -> Option<SongId> {
        self.following(songs, true)
    }

    pub(super) fn previous(&mut self, songs: &[SongId]) -> Option<SongId> {
        if self.is_shuffled {
            let latest = self.history.pop_back();
            return self.history.pop_back().or(latest);
        }
        self.place = match self.place_in(songs) {
            // A queued song from elsewhere leads back to the song that it followed.
            Some(place) if self.history.back() != Some(&songs[place]) => place,
            Some(place) if place > 0 => place - 1,
            _ => songs.len().checked_sub(1)?,
        };
        Some(songs[self.place])
    }

    pub(super) fn following(&mut self, songs: &[SongId], goes_round: bool) -> Option<SongId> {
        if !self.queue.is_empty() {
            return Some(self.queue.remove(0));
        }
        if self.is_shuffled {
            return self.any(songs, goes_round);
        }
        self.place = match self.place_in(songs) {
            Some(place) if place + 1 < songs.len() => place + 1,
            Some(_) if !goes_round => return None,
            _ => 0,
        };
        songs.get(self.place).copied()
    }

    fn any(&mut self, songs: &[SongId], goes_round: bool) -> Option<SongId> {
        let unheard: Vec<_> = songs.iter().filter(|it| !self.this_round.contains(it)).collect();
        if !unheard.is_empty() {
            return fastrand::choice(unheard).copied();
        }
        self.this_round.clear();
        if !goes_round {
            return None;
        }
        let others: Vec<_> = songs.iter().filter(|&it| Some(it) != self.history.back()).collect();
        fastrand::choice(others).or(songs.first()).copied()
    }

    /// The place of the latest song that was started and is in the list.
    fn place_in(&self, songs: &[SongId]) -> Option<usize> {
        let listed: HashSet<_> = songs.iter().collect();
        let latest = self.history.iter().rfind(|song| listed.contains(song))?;
        if songs.get(self.place) == Some(latest) {
            return Some(self.place);
        }
        songs.iter().position(|song| song == latest)
    }
}
