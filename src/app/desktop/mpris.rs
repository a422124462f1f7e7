//! The MPRIS 2 interfaces, on the session's D-Bus.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::thread;
use std::time::Duration;

use zbus::object_server::{InterfaceRef, SignalEmitter};
use zbus::{Connection, ObjectPath, Variant, block_on, fdo, interface};

use super::{Looping, Request, SharedBoard, Song, Status};
use crate::text::printable;

const PATH: &str = "/org/mpris/MediaPlayer2";
const NO_TRACK: &str = "/org/mpris/MediaPlayer2/TrackList/NoTrack";

type OnRequest = Arc<dyn Fn(Request) + Send + Sync>;

pub(super) fn start(board: SharedBoard, changed: Receiver<()>, on_request: OnRequest) {
    // Music plays without a bus too, so no failure here is worth a message.
    let serve = move || serve(&board, &changed, on_request).is_ok();
    let _ = thread::Builder::new().name("desktop".into()).spawn(serve);
}

fn serve(board: &SharedBoard, changed: &Receiver<()>, on_request: OnRequest) -> zbus::Result<()> {
    let mut announced = board.lock().status.clone();
    let connection = block_on(connect(board.clone(), on_request))?;
    let player = block_on(connection.object_server().interface::<_, Player>(PATH))?;
    for () in changed {
        let mut board = board.lock();
        let status = board.status.clone();
        let has_seeked = std::mem::take(&mut board.has_seeked);
        drop(board);
        block_on(announce(&player, &announced, &status, has_seeked))?;
        announced = status;
    }
    Ok(())
}

async fn connect(board: SharedBoard, on_request: OnRequest) -> zbus::Result<Connection> {
    // Several players can be open at once.
    let name = format!("org.mpris.MediaPlayer2.gaxdeck.instance{}", std::process::id());
    zbus::connection::Builder::session()
        .serve_at(PATH, Application { on_request: Arc::clone(&on_request) })
        .serve_at(PATH, Player { board, on_request })
        .name(name)
        .build()
        .await
}

async fn announce(
    player: &InterfaceRef<Player>,
    old: &Status,
    new: &Status,
    has_seeked: bool,
) -> zbus::Result<()> {
    let emitter = player.signal_emitter();
    let player = player.get().await;
    if new.song != old.song {
        player.metadata_changed(emitter).await?;
    }
    if playback_status(new) != playback_status(old) {
        player.playback_status_changed(emitter).await?;
    }
    if new.volume != old.volume {
        player.volume_changed(emitter).await?;
    }
    if new.looping != old.looping {
        player.loop_status_changed(emitter).await?;
    }
    if new.is_shuffled != old.is_shuffled {
        player.shuffle_changed(emitter).await?;
    }
    if has_seeked {
        Player::seeked(emitter, microseconds(new.position)).await?;
    }
    Ok(())
}

fn playback_status(status: &Status) -> &'static str {
    match status.song {
        None => "Stopped",
        Some(_) if status.is_paused => "Paused",
        Some(_) => "Playing",
    }
}

fn loop_status(looping: Looping) -> &'static str {
    match looping {
        Looping::None => "None",
        Looping::Track => "Track",
        Looping::Playlist => "Playlist",
    }
}

fn microseconds(time: Duration) -> i64 {
    time.as_micros().try_into().unwrap_or(i64::MAX)
}

fn track_id(song: &Song) -> ObjectPath<'static> {
    ObjectPath::from_string_unchecked(format!("/gaxdeck/song/{}", song.id))
}

struct Application {
    on_request: OnRequest,
}

#[interface(name = "org.mpris.MediaPlayer2")]
impl Application {
    /// A terminal's window is not ours to raise.
    fn raise(&self) {}

    fn quit(&self) {
        (self.on_request)(Request::Quit);
    }

    #[zbus(property)]
    fn can_quit(&self) -> bool {
        true
    }

    #[zbus(property)]
    fn can_raise(&self) -> bool {
        false
    }

    #[zbus(property)]
    fn has_track_list(&self) -> bool {
        false
    }

    #[zbus(property)]
    fn identity(&self) -> &str {
        "gaxdeck"
    }

    #[zbus(property)]
    fn supported_uri_schemes(&self) -> Vec<String> {
        Vec::new()
    }

    #[zbus(property)]
    fn supported_mime_types(&self) -> Vec<String> {
        Vec::new()
    }
}

struct Player {
    board: SharedBoard,
    on_request: OnRequest,
}

impl Player {
    fn status(&self) -> Status {
        self.board.lock().status.clone()
    }
}

#[interface(name = "org.mpris.MediaPlayer2.Player")]
impl Player {
    fn play(&self) {
        (self.on_request)(Request::Play);
    }

    fn pause(&self) {
        (self.on_request)(Request::Pause);
    }

    fn play_pause(&self) {
        (self.on_request)(Request::PlayPause);
    }

    fn stop(&self) {
        (self.on_request)(Request::Stop);
    }

    fn next(&self) {
        (self.on_request)(Request::Next);
    }

    fn previous(&self) {
        (self.on_request)(Request::Previous);
    }

    fn seek(&self, offset: i64) {
        (self.on_request)(Request::SeekBy(offset as f64 / 1e6));
    }

    /// A place in another song, or outside this one, is to be ignored.
    fn set_position(&self, track: ObjectPath<'_>, position: i64) {
        let Some(song) = self.status().song else { return };
        let Ok(place) = u64::try_from(position).map(Duration::from_micros) else { return };
        if track == track_id(&song) && place <= song.length {
            (self.on_request)(Request::SeekTo(place));
        }
    }

    fn open_uri(&self, uri: &str) -> fdo::Result<()> {
        Err(fdo::Error::NotSupported(format!("{uri} can be opened only in gaxdeck itself")))
    }

    #[zbus(signal)]
    async fn seeked(emitter: &SignalEmitter<'_>, position: i64) -> zbus::Result<()>;

    #[zbus(property)]
    fn playback_status(&self) -> &str {
        playback_status(&self.status())
    }

    #[zbus(property)]
    fn metadata(&self) -> HashMap<&'static str, Variant<'static>> {
        let Some(song) = self.status().song else {
            let no_track = ObjectPath::from_static_str_unchecked(NO_TRACK);
            return HashMap::from([("mpris:trackid", no_track.into())]);
        };
        // The bus drops a client that sends a NUL, and status bars print these as they are.
        let text = |text: &str| printable(text).into_owned();
        let mut metadata = HashMap::from([
            ("mpris:trackid", track_id(&song).into()),
            ("mpris:length", microseconds(song.length).into()),
            ("xesam:title", text(&song.title).into()),
            ("xesam:album", text(&song.album).into()),
        ]);
        if !song.artist.is_empty() {
            metadata.insert("xesam:artist", vec![text(&song.artist)].into());
        }
        metadata
    }

    #[zbus(property(emits_changed_signal = "false"))]
    fn position(&self) -> i64 {
        microseconds(self.status().position)
    }

    #[zbus(property)]
    fn volume(&self) -> f64 {
        self.status().volume
    }

    #[zbus(property)]
    fn set_volume(&self, volume: f64) {
        if volume.is_finite() {
            (self.on_request)(Request::Volume(volume.max(0.0)));
        }
    }

    #[zbus(property)]
    fn loop_status(&self) -> &str {
        loop_status(self.status().looping)
    }

    #[zbus(property)]
    fn set_loop_status(&self, name: &str) -> fdo::Result<()> {
        let all = [Looping::None, Looping::Track, Looping::Playlist];
        let Some(looping) = all.into_iter().find(|&it| loop_status(it) == name) else {
            return Err(fdo::Error::InvalidArgs("expected None, Track or Playlist".into()));
        };
        (self.on_request)(Request::Looping(looping));
        Ok(())
    }

    #[zbus(property)]
    fn shuffle(&self) -> bool {
        self.status().is_shuffled
    }

    #[zbus(property)]
    fn set_shuffle(&self, is_shuffled: bool) {
        (self.on_request)(Request::Shuffle(is_shuffled));
    }

    #[zbus(property)]
    fn rate(&self) -> f64 {
        1.0
    }

    /// The only rate is 1, and 0 is to mean a pause.
    #[zbus(property)]
    fn set_rate(&self, rate: f64) {
        if rate == 0.0 {
            (self.on_request)(Request::Pause);
        }
    }

    #[zbus(property)]
    fn minimum_rate(&self) -> f64 {
        1.0
    }

    #[zbus(property)]
    fn maximum_rate(&self) -> f64 {
        1.0
    }

    #[zbus(property)]
    fn can_go_next(&self) -> bool {
        true
    }

    #[zbus(property)]
    fn can_go_previous(&self) -> bool {
        true
    }

    #[zbus(property)]
    fn can_play(&self) -> bool {
        true
    }

    #[zbus(property)]
    fn can_pause(&self) -> bool {
        true
    }

    #[zbus(property)]
    fn can_seek(&self) -> bool {
        true
    }

    #[zbus(property(emits_changed_signal = "const"))]
    fn can_control(&self) -> bool {
        true
    }
}
