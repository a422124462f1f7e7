//! Finds a game's effect table in its code: `cargo run --example find_table -- game.gba`.

use gaxdeck::fx;
use gaxdeck::game::{Game, OpenOptions};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let file = std::env::args_os().nth(1).ok_or("usage: find_table FILE")?;
    let game = Game::open(file, &OpenOptions::default())?;
    let bank = game.fx_banks().first().ok_or("the file has no effect bank")?;

    let finding = fx::find(game.image(), bank);
    let definition =
        finding.table().ok_or(format!("no table: the verdict is {}", finding.verdict))?;
    let table = definition.read(game.image())?.unwrap_or_default();
    for row in table.rows() {
        match row.bank {
            Some(effect) => println!("game number {} plays bank number {effect}", row.game),
            None => println!("game number {} plays nothing", row.game),
        }
    }
    Ok(())
}
