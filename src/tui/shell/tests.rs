//! The workstation's state, driven by keys with no terminal, no device and no stored library.

use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use clap::Parser;
use crossterm::event::{Event as Input, KeyCode};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::events::Event;
use super::{App, Jobs, Targets, View, draw, input, keys};
use crate::app::library::{Library, SongId};
use crate::args::sound::MixerArgs;
use crate::playback::Player;
use crate::render::RenderOptions;
use crate::tui::deck::Deck;
use crate::tui::games::{Contents, Games};

#[derive(Parser)]
struct NoArguments {
    #[command(flatten)]
    mixer: MixerArgs,
}

struct Bench {
    app: App,
    events: Receiver<Event>,
}

impl Bench {
    /// With the two demos listed, and the cursor on the first one's heading.
    fn new() -> Self {
        let library = Library::in_memory().unwrap();
        library.refresh(&mut |_| {});
        let contents = Contents::read(&library, &[]).unwrap();
        let overrides = NoArguments::parse_from(["gaxdeck"]).mixer;
        let deck = Deck::new(Player::silent().unwrap(), RenderOptions::default(), overrides);
        let (sender, events) = mpsc::channel();
        let mut app = App::new(Games::new(library, contents), deck, Jobs::new(sender).unwrap());
        app.settle();
        Self { app, events }
    }

    fn press(&mut self, keys: &str) -> &mut Self {
        for key in keys.chars() {
            let code = if key == '\r' { KeyCode::Enter } else { KeyCode::Char(key) };
            input::handle(&mut self.app, &Targets::default(), Input::Key(code.into()));
            while self.app.jobs.is_awaiting() {
                let event = self.events.recv_timeout(Duration::from_secs(60)).unwrap();
                let Event::Sequel(sequel) = event else { panic!("there is no terminal") };
                sequel(&mut self.app).unwrap();
                self.app.settle();
            }
        }
        self
    }

    fn songs(&self) -> Vec<SongId> {
        self.app.library.shown_songs(&self.app.games)
    }

    /// The places among all songs of those that play, one after each key.
    fn plays_on(&mut self, keys: &str) -> Vec<usize> {
        let songs = self.songs();
        let playing = keys.chars().map(|key| self.press(&key.to_string()).app.deck.song_id());
        playing.map(|song| songs.iter().position(|&it| Some(it) == song).unwrap()).collect()
    }
}

#[test]
fn a_game_is_loaded_only_when_it_is_used() {
    let mut bench = Bench::new();
    let game = bench.songs()[0].game;
    assert!(bench.press("jjkGgaf").app.games.loaded(game).is_none());
    assert!(bench.press("G\r").app.games.loaded(game).is_none());
    assert!(bench.press("gj\r").app.games.game(game).is_some());
}

#[test]
fn the_queue_is_added_to_jumped_reordered_and_cleared() {
    let mut bench = Bench::new();
    let songs = bench.songs();
    assert_eq!(bench.press("jajajN").app.order.queue, [songs[2], songs[0], songs[1]]);
    assert_eq!(bench.press("lJ").app.order.queue, [songs[0], songs[2], songs[1]]);
    assert_eq!(bench.press("GN").app.order.queue, [songs[1], songs[0], songs[2]]);
    assert_eq!(bench.press("d").app.order.queue, [songs[0], songs[2]]);
    assert_eq!(bench.press("D").app.order.queue, []);
}

#[test]
fn a_playlist_that_has_a_song_twice_plays_through_in_its_order() {
    let mut bench = Bench::new();
    bench.press("jPmix\rjP\rkP\rjjP\rg");
    assert_eq!(bench.plays_on("\rnnnnp"), [0, 1, 0, 2, 0, 2]);
}

#[test]
fn a_playlist_goes_on_where_it_was_after_a_queued_song_from_elsewhere() {
    let mut bench = Bench::new();
    let last = bench.songs().len() - 1;
    bench.press("jPmix\rjjP\rg\rGa");
    assert_eq!(bench.plays_on("nn"), [last, 2]);
}

#[test]
fn no_key_of_a_view_is_bound_twice() {
    for section in keys::help_sections(View::Library) {
        let keys = section.bindings.iter().flat_map(|binding| binding.keys);
        let mut names: Vec<_> = keys.flat_map(|(names, _)| names.split(' ')).collect();
        names.sort_unstable();
        assert!(names.windows(2).all(|pair| pair[0] != pair[1]), "{}", section.title);
    }
}

#[test]
fn every_view_and_dialog_can_be_drawn_at_any_size() {
    let mut bench = Bench::new();
    for keys in ["jaf\r", "2", "3", "4", "f", "5", "?", "?1c"] {
        bench.press(keys);
        for width in [0, 1, 39, 40, 41, 59, 77, 112, 121, 143] {
            for height in [0, 11, 12, 13, 17, 29, 31, 41] {
                let mut buffer = Buffer::empty(Rect::new(0, 0, width, height));
                draw::draw(&mut buffer, &bench.app);
                let is_blank = buffer.content.iter().all(|cell| cell.symbol() == " ");
                assert_eq!(is_blank, width * height == 0, "{keys} at {width}x{height}");
            }
        }
    }
}
