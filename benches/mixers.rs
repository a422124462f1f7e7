//! The mixers against libxmp and libopenmpt, in processor time per voice per output sample.
//!
//! `data/dense.gba`, `data/dense-2x.gba` and `data/dense.mod` hold the same notes: eight voices that
//! never rest. Run it with `scripts/with-deps cargo bench --bench mixers`.

use std::collections::BTreeMap;
use std::error::Error;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use cpu_time::ThreadTime;
use gaxdeck::engine::{Engine, Timing};
use gaxdeck::game::{Game, OpenOptions, Track};
use gaxdeck::render::{Length, MixerKind, RawRenderer, RenderOptions, Renderer};

type Result<T> = std::result::Result<T, Box<dyn Error>>;
/// A name, the peer that it races, and how to time it.
type Case<'a> = (&'a str, &'a str, &'a dyn Fn() -> Result<f64>);

/// Peers and mixers take turns, and each keeps its best round, since a shared machine drifts.
const ROUNDS: usize = 5;
/// Five minutes, as in `peers.c`.
const FRAMES: u64 = 17_918;
const XMP: &str = "libxmp-nearest-21025-mono";
const OPENMPT: &str = "libopenmpt-sinc8-48000-stereo";

fn main() -> Result<()> {
    if let Ok(name) = std::env::var("GAXDECK_KERNEL") {
        gaxdeck::mixer::use_kernel(&name)?;
    }
    let peers = build_peers()?;
    let open = |name: &str| Game::open(project_file(name), &OpenOptions::default());
    let (dense, dense_2x) = (open("benches/data/dense.gba")?, open("benches/data/dense-2x.gba")?);
    let soundtrack = open("test_vectors/gax3/soundtrack.gba")?;
    let five_minutes = |_: &Track| FRAMES;
    let one_pass = |track: &Track| Timing::of(&track.song).frames;
    let cases: [Case<'_>; 7] = [
        ("dense, exact 3.x, native rate", XMP, &|| exact(&dense, five_minutes)),
        ("dense, exact 2.x, native rate", XMP, &|| exact(&dense_2x, five_minutes)),
        ("soundtrack, exact, native rate", XMP, &|| exact(&soundtrack, one_pass)),
        ("dense, exact, resampled to 48 kHz", OPENMPT, &|| {
            at_48_khz(&dense, MixerKind::Exact, five_minutes)
        }),
        ("dense, studio, 48 kHz stereo", OPENMPT, &|| {
            at_48_khz(&dense, MixerKind::Studio, five_minutes)
        }),
        ("soundtrack, studio, 48 kHz stereo", OPENMPT, &|| {
            at_48_khz(&soundtrack, MixerKind::Studio, one_pass)
        }),
        ("dense, sequencer alone", XMP, &|| sequencer(&dense)),
    ];

    let mut best: BTreeMap<String, f64> = BTreeMap::new();
    for _ in 0..ROUNDS {
        let ours = cases.iter().map(|(name, _, run)| Ok(((*name).to_owned(), run()?)));
        for (name, time) in [run_peers(&peers)?, ours.collect::<Result<_>>()?].concat() {
            best.entry(name).and_modify(|best| *best = best.min(time)).or_insert(time);
        }
    }
    println!("{:36} {:>8}  times as fast as", "", "ns");
    for peer in [XMP, OPENMPT] {
        println!("{peer:36} {:8.3}", best[peer]);
    }
    for (name, peer, _) in cases {
        println!("{name:36} {:8.3}  {:5.1} {peer}", best[name], best[peer] / best[name]);
    }
    for mixer in [MixerKind::Exact, MixerKind::Studio] {
        println!("slowest seek to 5:00, {mixer:?}: {:.1?}", slowest_seek(&soundtrack, mixer)?);
    }
    Ok(())
}

/// From the start and with no saved states, which is the most that a seek can have to do.
fn slowest_seek(game: &Game, mixer: MixerKind) -> Result<Duration> {
    let mut options = RenderOptions::default();
    options.mixer = mixer;
    options.length = Some(Length::LONGEST);
    game.tracks().iter().try_fold(Duration::ZERO, |slowest, track| {
        let mut renderer = Renderer::new(&track.setup().into(), &options)?;
        let start = ThreadTime::now();
        renderer.seek(FRAMES);
        black_box(renderer.next_block());
        Ok(slowest.max(start.elapsed()))
    })
}

fn project_file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

fn build_peers() -> Result<PathBuf> {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join("peers");
    let mut compile = Command::new("cc");
    compile
        .arg("-O2")
        .arg(project_file("benches/peers.c"))
        .arg("-o")
        .arg(&program)
        .args(["-lxmp", "-lopenmpt"]);
    compile.status()?.success().then_some(program).ok_or_else(|| "peers.c did not compile".into())
}

fn run_peers(program: &Path) -> Result<Vec<(String, f64)>> {
    let output = Command::new(program).arg(project_file("benches/data/dense.mod")).output()?;
    let figure = |line: &str| -> Result<(String, f64)> {
        let (name, time) = line.split_once(' ').ok_or("the peers printed no figure")?;
        Ok((name.to_owned(), time.parse()?))
    };
    String::from_utf8(output.stdout)?.lines().map(figure).collect()
}

/// How many voices are heard in an average frame. Silent ones cost little, and do not count.
fn mean_voices(track: &Track, frames: u64) -> Result<f64> {
    let mut engine = Engine::new(&track.setup())?;
    let mut heard = 0;
    for _ in 0..frames {
        engine.step();
        heard += engine.voices().filter(|voice| voice.gain > 0.0).count();
    }
    Ok(heard as f64 / frames as f64)
}

/// Times `render`, which gives its number of output samples, over all of a game's songs.
fn measure(
    game: &Game,
    frames: impl Fn(&Track) -> u64,
    render: impl Fn(&Track, RenderOptions) -> Result<usize>,
) -> Result<f64> {
    let (mut time, mut voice_samples) = (Duration::ZERO, 0.0);
    for track in game.tracks() {
        let mut options = RenderOptions::default();
        options.length = Some(Length::Frames(frames(track)));
        let start = ThreadTime::now();
        let samples = render(track, options)?;
        time += start.elapsed();
        voice_samples += samples as f64 * mean_voices(track, frames(track))?;
    }
    Ok(time.as_secs_f64() * 1e9 / voice_samples)
}

fn exact(game: &Game, frames: impl Fn(&Track) -> u64) -> Result<f64> {
    measure(game, frames, |track, options| {
        let (mut renderer, mut samples) = (RawRenderer::new(&track.setup().into(), &options)?, 0);
        while let Some(bytes) = renderer.next_frame() {
            samples += black_box(bytes).len();
        }
        Ok(samples)
    })
}

fn at_48_khz(game: &Game, mixer: MixerKind, frames: impl Fn(&Track) -> u64) -> Result<f64> {
    measure(game, frames, |track, mut options| {
        options.mixer = mixer;
        let (mut renderer, mut values) = (Renderer::new(&track.setup().into(), &options)?, 0);
        while let Some(block) = renderer.next_block() {
            values += black_box(block).len();
        }
        Ok(values / renderer.channels())
    })
}

fn sequencer(game: &Game) -> Result<f64> {
    measure(
        game,
        |_| FRAMES,
        |track, _| {
            let mut engine = Engine::new(&track.setup())?;
            for _ in 0..FRAMES {
                black_box(engine.step());
            }
            Ok(FRAMES as usize * engine.rate().samples_per_frame())
        },
    )
}
