//! Searches 32 MiB images for a table, and compares large banks: `cargo bench --bench fx`.

#[path = "../tests/fx/banks.rs"]
mod banks;

use std::path::Path;
use std::time::Instant;

use banks::{Invented, Random};
use cpu_time::ProcessTime;
use gaxdeck::fx::{self, Comparison, Effects, Verdict};
use gaxdeck::{Address, Image, Result, gax};

/// Prints the CPU time of all threads together, and the time by the clock.
fn measure<T>(what: &str, target_s: f64, work: impl FnOnce() -> T) -> T {
    let (start, clock) = (ProcessTime::now(), Instant::now());
    let result = work();
    let (cpu, wall) = (start.elapsed().as_secs_f64(), clock.elapsed().as_secs_f64());
    println!("{what}: {cpu:.3} s of CPU in {wall:.3} s (target {target_s} s)");
    result
}

fn find() -> Result<()> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("test_vectors/games/awkward/method.gba");
    let game = std::fs::read(path)?;
    let fillings: [(&str, Box<dyn Iterator<Item = u8>>); 3] = [
        ("noise", Box::new(Random(1).bytes())),
        ("copies of the game", Box::new(game.iter().copied().cycle())),
        ("code", Box::new(game[0x300..0x1500].iter().copied().cycle())),
    ];
    for (name, filling) in fillings {
        let bytes = game.iter().copied().chain(filling).take(Image::MAX_LEN).collect();
        let image = Image::new(Address::CARTRIDGE, bytes);
        let bank = gax::scan(&image, None)?.fx_banks.remove(0);
        let finding =
            measure(&format!("find in 32 MiB of {name}"), 1.0, || fx::find(&image, &bank));
        assert_eq!(finding.verdict, Verdict::Table);
        assert_eq!(finding.candidates[0].layout.address, Address(0x0800_1FB8));
    }
    Ok(())
}

fn compare(games: u64, pool: usize, target_s: f64) -> Result<()> {
    let games: Vec<_> = (0..games).map(|seed| Invented::new(seed, 255, pool, 9000)).collect();
    let effects = games.iter().map(|game| Effects::new("", game.bank.clone(), None)).collect();
    let bytes: u32 = games[0].bank.bank.samples.iter().flatten().map(|sample| sample.len).sum();
    let what = format!("compare {} banks of 255 effects and {bytes} bytes", games.len());
    let comparison =
        measure(&what, target_s, || Comparison::new(effects).inspect(|all| drop(all.groups())))?;
    let pairs = (0..games.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
    let scores = pairs.map(|(a, b)| games[a].score(&games[b], &comparison.matches(a, b)));
    let [wanted, right, wrong] =
        scores.fold([0; 3], |sums, one| [0, 1, 2].map(|i| sums[i] + one[i]));
    println!("  found {right} of {wanted} edited copies, and {wrong} false matches");
    Ok(())
}

fn main() -> Result<()> {
    find()?;
    compare(2, 400, 2.0)?;
    compare(20, 1500, 10.0)
}
