//! Turning the files and the choice of songs into entries for the queue, a game at a time.

use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::Duration;

use super::Args;
use super::jukebox::{Event, Start};
use super::queue::{Maker, ready};
use crate::app::open::Album;
use crate::cue::Cue;
use crate::engine::Timing;
use crate::export::audio::Recording;
use crate::game::{Game, OpenOptions, Track};
use crate::render::{Length, RenderOptions, SharedCartridge};
use crate::{Error, Result, album};

/// Games stay in memory up to this many bytes. The rest are read again when their turn comes.
const MAX_KEPT_BYTES: usize = 128 << 20;

/// Sends each game's songs as it is found, and then how the search has ended.
pub(super) fn find(args: &Args, options: &RenderOptions, events: &Sender<Event>) {
    let mut kept_bytes = 0;
    let mut has_songs = false;
    // Among several games, one that lacks the chosen song is no failure unless all do.
    let mut first_refusal = None;
    let in_playlist_order = |open: &mut OpenOptions| open.in_playlist_order = true;
    let mut outcome = args.input.each_album_with(in_playlist_order, |album| {
        let choice = match choose(args, &album) {
            Ok(choice) => choice,
            Err(refusal) => {
                first_refusal.get_or_insert(refusal);
                return Ok(());
            }
        };
        let game = &album.game;
        args.sound.mixer.warn_if_trimmed(game, options);
        kept_bytes += game.image().bytes().len();
        // What came through a pipe cannot be read again.
        let is_kept = kept_bytes <= MAX_KEPT_BYTES || !game.origin().0.exists();
        let maker = |track: &&Track| {
            let recording = recording(args, game, track, options);
            if is_kept { ready(recording) } else { deferred(args, game, track, recording) }
        };
        let makers = choice.tracks.iter().map(maker).collect();
        has_songs = true;
        // Nobody listens once the user has quit.
        let _ = events.send(Event::Found(makers, choice.start));
        Ok(())
    });
    if !has_songs && let Some(refusal) = first_refusal {
        outcome = Err(refusal.into());
    }
    let _ = events.send(Event::AllFound(outcome));
}

struct Choice<'a> {
    tracks: Vec<&'a Track>,
    start: Start,
}

fn choose<'a>(args: &Args, album: &'a Album) -> Result<Choice<'a>> {
    let game = &album.game;
    let chosen = args.song.tracks(game)?;
    let all = game.album();
    let Some(first) = chosen.first() else {
        if all.is_empty() {
            let cause = if game.tracks().is_empty() {
                "holds effects but no songs: see `gaxdeck fx`"
            } else {
                "all its songs are hidden: --song plays one"
            };
            return Err(Error::request(cause).in_file(game.location()));
        }
        return Ok(Choice { tracks: all, start: Start::InTurn });
    };
    let index = all.iter().position(|track| track.place == first.place);
    Ok(match index {
        Some(index) if album.is_alone() && chosen.len() == 1 => {
            let goes_on = args.all || args.shuffle;
            Choice {
                tracks: all,
                start: if goes_on { Start::From(index) } else { Start::Only(index) },
            }
        }
        _ if args.all => {
            let last_place = chosen.iter().map(|track| track.place).max();
            let following = all.into_iter().filter(|track| Some(track.place) > last_place);
            Choice { tracks: chosen.into_iter().chain(following).collect(), start: Start::InTurn }
        }
        _ => Choice { tracks: chosen, start: Start::InTurn },
    })
}

fn recording(args: &Args, game: &Game, track: &Track, options: &RenderOptions) -> Recording {
    let mut options = options.clone();
    if args.repeat && Timing::of(&track.song).loop_frame.is_some() {
        options.length = Some(Length::LONGEST);
        options.start = Duration::ZERO;
    }
    let mut recording = album::recording(game, track, &options);
    args.sound.mixer.override_params(&mut recording.cue.setup.params);
    recording
}

/// Keeps all of a recording but the game's data, which it reads again.
fn deferred(args: &Args, game: &Game, track: &Track, mut recording: Recording) -> Maker {
    let (path, member) = game.origin();
    let open_options = OpenOptions { member, ..args.input.how.options() };
    let address = track.song.address;
    let rip = track.rip.as_ref().map(|rip| rip.location.clone());
    let params = std::mem::take(&mut recording.cue).setup.params;
    recording.options.cartridge = None;
    Arc::new(move || {
        let game = Game::open(&path, &open_options)?;
        let of_song = || game.tracks().iter().filter(|track| track.song.address == address);
        let same_rip =
            of_song().find(|track| track.rip.as_ref().map(|it| &it.location) == rip.as_ref());
        let Some(track) = same_rip.or_else(|| of_song().next()) else {
            return Err(Error::request("it has changed, and has lost this song").in_file(&path));
        };
        let mut recording = recording.clone();
        recording.cue = Cue::new(track.setup());
        recording.cue.setup.params = params.clone();
        recording.options.cartridge = Some(SharedCartridge::new(track.cartridge.clone()));
        Ok(recording)
    })
}
