//! Drives the engine as a game does: calls between frames, and one buffer of sound for each.

use gaxdeck::engine::{Call, Engine};
use gaxdeck::game::{Game, OpenOptions, Selector};
use gaxdeck::mixer::ExactMixer;

fn main() -> gaxdeck::Result<()> {
    let game = Game::open(Game::DEMO, &OpenOptions::default())?;
    let mut engine = Engine::new(&game.track(&Selector::Number(1))?.setup())?;
    let mut mixer = ExactMixer::new(&engine)?;

    let mut sound: Vec<i8> = Vec::new();
    for frame in 0..300 {
        let player_jumps = frame % 90 == 45;
        if player_jumps && let Some(voice) = engine.call(&Call::Fx { id: 1 }) {
            println!("frame {frame}: row {}, effect on voice {voice}", engine.position().row);
        }
        sound.extend_from_slice(mixer.mix(engine.step()).music);
    }
    println!("{} samples at {:.2} Hz", sound.len(), engine.rate().hardware_hz());
    Ok(())
}
