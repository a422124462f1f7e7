//! Lists the effects that two games share: `cargo run --example compare_banks -- a.gba b.gba`.

use gaxdeck::fx;
use gaxdeck::game::{Game, OpenOptions};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, a, b] = &std::env::args_os().collect::<Vec<_>>()[..] else {
        return Err("usage: compare_banks FILE FILE".into());
    };
    let (a, b) = (Game::open(a, &OpenOptions::default())?, Game::open(b, &OpenOptions::default())?);
    let (Some(a), Some(b)) = (a.fx_banks().first(), b.fx_banks().first()) else {
        return Err("both files need an effect bank".into());
    };
    for found in fx::compare(a, b) {
        println!("bank number {:3} is {:3} there: {:?}", found.a, found.b, found.kind);
    }
    Ok(())
}
