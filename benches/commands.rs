//! Whole commands against the module players, in user time as hyperfine measures it.
//!
//! `data/dense.gba` and `data/dense.mod` hold the same notes, and each command renders one pass of
//! them at 48 kHz and 16 bits. Run it with `scripts/with-deps cargo bench --bench commands`.

use std::error::Error;
use std::fs;
use std::path::Path;
use std::process::Command;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The commands take turns, since a shared machine drifts, and each keeps its median round.
const ROUNDS: usize = 9;
/// The system counts user time in ticks, so one short run says little.
const RUNS_PER_ROUND: &str = "4";

/// The module's one pass: 122.9 seconds.
const RENDER: &str = "render dense.gba --frames 7339 --force";
const XMP: &str = "xmp -m -i nearest -f 48000 -o xmp.wav dense.mod";
const OPENMPT: &str = "openmpt123 --batch --filter 8 --no-float --force -o openmpt.wav dense.mod";
const FLAC: &str = "flac -5 --force openmpt.wav";

struct Race {
    job: &'static str,
    kernel: &'static str,
    options: &'static str,
    against: &'static str,
    peers: &'static [&'static str],
}

const RACES: [Race; 4] = [
    Race { job: "default WAV", kernel: "", options: "-o exact.wav", against: "xmp", peers: &[XMP] },
    Race {
        job: "default WAV, portable kernel",
        kernel: "portable",
        options: "-o exact.wav",
        against: "xmp",
        peers: &[XMP],
    },
    Race {
        job: "studio WAV",
        kernel: "",
        options: "--mixer studio -o studio.wav",
        against: "openmpt123",
        peers: &[OPENMPT],
    },
    Race {
        job: "studio FLAC",
        kernel: "",
        options: "--mixer studio -o studio.flac",
        against: "openmpt123, then flac -5",
        peers: &[OPENMPT, FLAC],
    },
];

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let folder = folder.path();
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/data");
    for name in ["dense.gba", "dense.mod"] {
        fs::copy(data.join(name), folder.join(name))?;
    }
    fs::copy(env!("CARGO_BIN_EXE_gaxdeck"), folder.join("gaxdeck"))?;

    println!("{:30} {:>8} {:>8}  times as fast as", "", "gaxdeck", "peer");
    for race in RACES {
        let mut rounds = Vec::new();
        for _ in 0..ROUNDS {
            let command = format!("./gaxdeck {RENDER} {}", race.options);
            rounds.push((
                user_ms(folder, race.kernel, &[&command])?,
                user_ms(folder, "", race.peers)?,
            ));
        }
        let ours = median(rounds.iter().map(|(ours, _)| *ours).collect());
        let theirs = median(rounds.iter().map(|(_, theirs)| *theirs).collect());
        let (job, against) = (race.job, race.against);
        println!("{job:30} {ours:5.0} ms {theirs:5.0} ms  {:.1} {against}", theirs / ours);
    }

    let mut flac = Command::new("flac");
    flac.args(["-5", "--totally-silent", "-o", "peer.flac", "studio.wav"]).current_dir(folder);
    if !flac.status()?.success() {
        return Err("flac failed".into());
    }
    let size = |name| fs::metadata(folder.join(name)).map(|found| found.len() as f64);
    let percent = 100.0 * size("studio.flac")? / size("peer.flac")?;
    println!("The FLAC file has {percent:.2}% of the size that flac -5 makes of the same samples.");
    Ok(())
}

/// The sum of the commands' user times.
fn user_ms(folder: &Path, kernel: &str, commands: &[&str]) -> Result<f64> {
    let output = Command::new("hyperfine")
        .args(["--shell=none", "--runs", RUNS_PER_ROUND, "--export-json", "times.json"])
        .args(commands)
        .current_dir(folder)
        .env("GAXDECK_CONFIG", folder)
        .env("GAXDECK_KERNEL", kernel)
        .output()?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    let times: serde_json::Value = serde_json::from_slice(&fs::read(folder.join("times.json"))?)?;
    let results = times["results"].as_array().ok_or("hyperfine gave no results")?;
    let seconds: Option<f64> = results.iter().map(|result| result["user"].as_f64()).sum();
    Ok(1000.0 * seconds.ok_or("hyperfine gave no user time")?)
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
