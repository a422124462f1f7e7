//! Renders an effect by the game's number: `cargo run --example render_effect -- game.gba 4 out.wav`.

use gaxdeck::export::audio::Recording;
use gaxdeck::files::Overwrite;
use gaxdeck::fx::Effects;
use gaxdeck::game::{Game, OpenOptions};
use gaxdeck::render::RenderOptions;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, file, number, output] = &std::env::args_os().collect::<Vec<_>>()[..] else {
        return Err("usage: render_effect FILE NUMBER OUTPUT.wav".into());
    };
    let effects = Game::open(file, &OpenOptions::default())?.effects()?;
    let row = effects.by_game_number(number.to_string_lossy().parse()?)?;

    let cue = effects.cue(&row, Effects::USUAL_HOLD);
    let recording = Recording::new(cue, RenderOptions::default());
    let seconds = recording.save(output, Overwrite::Refuse, &mut |_done| Ok(()))?;
    println!("Wrote {seconds:.1} seconds");
    Ok(())
}
