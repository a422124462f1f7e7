//! Lengths, endings, seeking and audio files.

#[path = "../support/mod.rs"]
mod support;

mod batches;
mod endings;
mod faults;
mod files;
mod levels;
mod live;
mod probe;
mod release;
mod resampling;
mod settings;
mod stream;
mod tape;

use gaxdeck::cue::{Cue, Sheet};
use gaxdeck::game::{Game, OpenOptions};
use gaxdeck::render::{Length, Rate, RenderOptions, Renderer};

/// The level of everything but the driver's own values.
const HEADROOM: f32 = 0.75;

/// A conformance case's start-up alone: no calls, and no length.
fn song(case: &str) -> Cue {
    whole_case(case).setup.into()
}

fn whole_case(case: &str) -> Cue {
    let sheet = Sheet::open(support::vector(&format!("{case}.json"))).unwrap();
    let game = Game::open(sheet.image().unwrap(), &OpenOptions::default()).unwrap();
    sheet.resolve(game.image(), &[], &[]).unwrap()
}

fn options(change: impl FnOnce(&mut RenderOptions)) -> RenderOptions {
    let mut options = RenderOptions::default();
    options.rate = Rate::Native;
    change(&mut options);
    options
}

fn for_frames(frames: u64) -> RenderOptions {
    options(|it| it.length = Some(Length::Frames(frames)))
}

fn difference(a: &[f32], b: &[f32]) -> Vec<f32> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

fn peak(values: &[f32]) -> f32 {
    values.iter().map(|value| value.abs()).fold(0.0, f32::max)
}

fn rest_of(renderer: &mut Renderer) -> Vec<f32> {
    let mut values = Vec::new();
    while let Some(block) = renderer.next_block() {
        values.extend_from_slice(block);
    }
    values
}

/// Also checks that the renderer keeps its word about the length.
fn render(cue: &Cue, options: &RenderOptions) -> Vec<f32> {
    let mut renderer = Renderer::new(cue, options).unwrap();
    let values = rest_of(&mut renderer);
    assert_eq!(values.len() as u64, renderer.total_samples() * renderer.channels() as u64);
    values
}

fn rms(values: &[f32]) -> f32 {
    (values.iter().map(|value| f64::from(value * value)).sum::<f64>() / values.len() as f64).sqrt()
        as f32
}

/// `gaxdeck render` on the soundtrack, with words that need no quoting.
fn render_soundtrack(words: &str) -> assert_cmd::Command {
    let mut command = support::gaxdeck();
    command
        .arg("render")
        .arg(support::vector("gax3/soundtrack.gba"))
        .args(words.split_whitespace());
    command
}
