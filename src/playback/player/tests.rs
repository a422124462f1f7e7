//! The threads' work, done in turn on one thread so that its allocations can be counted.

use super::*;
use crate::game::{Game, OpenOptions};
use crate::mixer::Limiter;
use crate::playback::Stereo;
use crate::render::{Rate, Renderer};

/// What a device takes at once.
const PERIOD: usize = 480;

struct Rig {
    player: Player,
    mixing: Mixing,
    loader: Loader,
    heard: Vec<Stereo>,
}

impl Rig {
    fn new() -> Self {
        let (player, mixing, loader, _) = Player::assemble(Output::Opening);
        player.shared.set_rate(USUAL_RATE);
        Self { player, mixing, loader, heard: Vec::new() }
    }

    fn mix(&mut self, periods: usize) {
        for _ in 0..periods {
            let counted = allocation_counter::measure(|| self.mixing.turn());
            assert_eq!((counted.count_total, counted.count_current), (0, 0), "allocated or freed");
            let feed = &self.player.shared.feed;
            feed.take(PERIOD, |sample| self.heard.push(sample));
            feed.refill(PERIOD, 0);
            self.player.now();
        }
    }

    /// Lets the loader do one piece of work, and plays on.
    fn play(&mut self, periods: usize) {
        self.loader.turn();
        self.mix(periods);
    }

    fn frame(&mut self) -> u64 {
        self.player.now().unwrap().frame
    }
}

fn song() -> Cue {
    Game::open(Game::DEMO, &OpenOptions::default()).unwrap().tracks()[0].setup().into()
}

#[test]
fn the_mixing_thread_neither_allocates_nor_frees() {
    let mut rig = Rig::new();
    let options = RenderOptions::default();
    rig.player.load(song(), &options, 0).unwrap();
    rig.play(20);
    rig.player.seek(100);
    rig.play(20);
    rig.player.call(Call::SpeedAdjust { frames: 1 });
    rig.play(20);
    rig.player.set_mixer(MixerKind::Studio, StudioOptions::default());
    rig.play(20);
    assert!(rig.frame() > 130);

    rig.player.loop_range(Some(10..20));
    for _ in 0..4 {
        rig.play(12);
    }
    assert!((10..=20).contains(&rig.frame()));

    rig.player.set_muted_channels(1);
    rig.player.set_volume(1.5);
    rig.player.fire(Call::Fx { id: 1 }, 255);
    rig.player.audition(Some(song()), &options).unwrap();
    rig.mix(10);
    assert!(rig.player.audition_now().is_some());
    rig.player.audition(None, &options).unwrap();
    rig.player.load(song(), &options, 0).unwrap();
    rig.mix(5);
    rig.player.stop();
    rig.mix(5);
}

#[test]
fn a_new_deck_takes_over_at_the_very_sample() {
    let options = RenderOptions { rate: Rate::Hz(USUAL_RATE), ..RenderOptions::default() };
    let mut renderer = Renderer::live(&song(), &options).unwrap();
    let mut expected = Vec::new();
    while expected.len() < 60 * PERIOD {
        expected.extend_from_slice(renderer.next_block().unwrap());
    }

    let mut rig = Rig::new();
    rig.player.load(song(), &options, 0).unwrap();
    rig.play(31);
    // The exact mixer ignores these, but a new deck is built.
    let studio = StudioOptions { stereo_width: 0.123, ..StudioOptions::default() };
    rig.player.set_mixer(MixerKind::Exact, studio);
    rig.play(30);

    let tail = 50 * PERIOD..60 * PERIOD;
    let delay = Limiter::<2>::new(USUAL_RATE, PERIOD, 1.0).latency();
    let pairs = rig.heard[tail.clone()].iter().zip(&expected[tail.start - delay..]);
    let worst = pairs.map(|([left, _], expected)| (left - expected).abs()).fold(0.0, f32::max);
    assert!(worst < 0.05, "{worst}");
}
