//! Renders a file's first song: `cargo run --example render_song -- game.gba song.wav`.

use gaxdeck::album;
use gaxdeck::files::Overwrite;
use gaxdeck::game::{Game, OpenOptions, Selector};
use gaxdeck::render::{MixerKind, RenderOptions};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, file, output] = &std::env::args_os().collect::<Vec<_>>()[..] else {
        return Err("usage: render_song FILE OUTPUT.wav".into());
    };
    let game = Game::open(file, &OpenOptions::default())?;
    let track = game.track(&Selector::Number(1))?;

    let mut options = RenderOptions::default();
    options.mixer = MixerKind::Studio;
    options.loops = 1;
    let recording = album::recording(&game, track, &options);
    let seconds = recording.save(output, Overwrite::Refuse, &mut |_done| Ok(()))?;
    println!("Wrote {seconds:.1} seconds");
    Ok(())
}
