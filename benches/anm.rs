//! Steps and draws 10,000 moving, fading sprites: `cargo bench --bench anm`.

#[path = "../tests/anm/assemble.rs"]
mod assemble;

use cpu_time::ThreadTime;
use gaxdeck::Result;
use gaxdeck::anm::{AnmFile, Event, List, Machine, Picture, Settings};

const SPRITES: usize = 10_000;
const STEP_TARGET_MS: f64 = 2.0;

/// Once a second each sprite sets off for a random place, spinning and fading on the way.
const SCRIPT: &str = "sprite 0; renderMode 1; scale 16.0 16.0; angleVel 0.0 0.0 0.1; \
                      fset %RANDF_SCALE 480.0; pos %RANDF %RANDF 0.0; \
                      alpha 255; alphaTime 60 4 0; posTime 60 18 %RANDF %RANDF 0.0; 60: jmp @6 0";

/// Prints the CPU time of one frame, and returns its median in milliseconds.
fn measure(what: &str, frames: usize, mut frame: impl FnMut() -> Result<()>) -> Result<f64> {
    let time = |_| {
        let start = ThreadTime::now();
        frame().map(|()| start.elapsed().as_secs_f64() * 1e3)
    };
    let mut times = (0..frames).map(time).collect::<Result<Vec<_>>>()?;
    times.sort_by(f64::total_cmp);
    let (median, worst) = (times[frames / 2], times[frames - 1]);
    println!(
        "{what} {SPRITES} sprites: median {median:.3} ms, worst {worst:.3} ms of {frames} frames"
    );
    Ok(median)
}

fn main() -> Result<()> {
    let file = AnmFile::parse(assemble::file(&[SCRIPT]))?;
    let mut machine = Machine::new(&file, Settings::default())?;
    for _ in 0..SPRITES {
        machine.apply(Event::Spawn { script: 0, list: List::World, owner: [0.0; 3] })?;
    }
    let step = measure("step", 1200, || machine.step())?;
    println!("that is {:.0}% of the target of {STEP_TARGET_MS} ms", 100.0 * step / STEP_TARGET_MS);
    assert_eq!(machine.vms().count(), SPRITES);

    let mut picture = Picture::new(640, 480, [0; 3])?;
    measure("draw", 10, || machine.draw(&mut picture))?;
    Ok(())
}
