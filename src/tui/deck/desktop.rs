//! What the world outside the picture is told, and asks for: the desktop's player controls, and
//! the terminal's title.

use std::time::Duration;

use super::{Command, FULL_VOLUME};
use crate::Result;
use crate::app::desktop::{self, Desktop, Looping, Request, Status};
use crate::app::library::Repeat;
use crate::gax::FRAMES_PER_SECOND;
use crate::tui::shell::{self, App};

const PROGRAM: &str = "gaxdeck";

fn time_of(frames: u64) -> Duration {
    Duration::from_secs_f64(frames as f64 / FRAMES_PER_SECOND)
}

impl App {
    pub(crate) fn join_desktop(&self) -> Desktop {
        let reporter = self.jobs.reporter();
        Desktop::start(move |request| reporter.send(move |app| app.obey_desktop(request)))
    }

    pub(crate) fn desktop_status(&self) -> Status {
        let song = self.deck.piece.as_ref().map(|piece| desktop::Song {
            id: piece.song.map_or(0, |song| song.number()),
            title: piece.title.clone(),
            artist: piece.artist.clone(),
            album: piece.album.clone(),
            length: time_of(self.deck.total_frames()),
        });
        Status {
            song,
            is_paused: self.deck.is_paused,
            position: time_of(self.deck.frame()),
            volume: self.deck.volume(),
            looping: match self.order.repeat {
                Repeat::PlayThrough | Repeat::Stop => Looping::None,
                Repeat::All => Looping::Playlist,
                Repeat::Song => Looping::Track,
            },
            is_shuffled: self.order.is_shuffled,
        }
    }

    fn obey_desktop(&mut self, request: Request) -> Result<()> {
        match request {
            Request::Play => self.resume(),
            Request::Pause => self.deck.set_paused(true),
            Request::PlayPause => self.command_deck(Command::TogglePause)?,
            Request::Stop => self.command_deck(Command::Stop)?,
            Request::Next => self.command_deck(Command::NextSong)?,
            Request::Previous => self.command_deck(Command::PreviousSong)?,
            Request::SeekBy(seconds) => self.deck.seek_seconds(seconds),
            Request::SeekTo(time) => {
                self.deck.seek((time.as_secs_f64() * FRAMES_PER_SECOND).ceil() as u64);
            }
            Request::Volume(volume) => {
                self.deck.set_volume((volume * f64::from(FULL_VOLUME)).round() as u16);
            }
            Request::Looping(Looping::None) => self.order.repeat = Repeat::PlayThrough,
            Request::Looping(Looping::Playlist) => self.order.repeat = Repeat::All,
            Request::Looping(Looping::Track) => self.order.repeat = Repeat::Song,
            Request::Shuffle(is_shuffled) => self.order.set_shuffled(is_shuffled),
            Request::Quit => self.perform(shell::Action::Quit),
        }
        Ok(())
    }

    pub(crate) fn terminal_title(&self) -> String {
        match &self.deck.piece {
            Some(piece) => format!("{} · {} · {PROGRAM}", piece.title, piece.album),
            None => PROGRAM.into(),
        }
    }
}
