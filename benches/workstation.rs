//! The workstation on a pseudo-terminal and a PulseAudio null sink: the time from a key to its
//! sound, and the processor time that it takes.
//!
//! `cargo bench --bench workstation -- [keys] [cpu]` runs either or both. It needs Linux.

#[cfg(target_os = "linux")]
#[path = "../tests/tui/session.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod session;
#[cfg(target_os = "linux")]
#[path = "../tests/support/mod.rs"]
mod support;
#[cfg(target_os = "linux")]
#[path = "../tests/tui/tones.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod tones;

fn main() {
    #[cfg(target_os = "linux")]
    linux::main();
}

#[cfg(target_os = "linux")]
mod linux {
    use std::collections::BTreeMap;
    use std::io::Read;
    use std::process::{Command, Stdio};
    use std::sync::mpsc::{self, Receiver};
    use std::time::{Duration, Instant};
    use std::{fs, thread};

    use crate::session::{Desk, ENTER, LARGE, SMALL, Session};
    use crate::tones;

    const PRESSES: u32 = 20;
    const CPU_TIME: Duration = Duration::from_secs(10);

    pub(super) fn main() {
        let chosen: Vec<_> = std::env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
        let mut desk = Desk::new();
        desk.pulse.restart();
        for (name, measure) in [("keys", keys as fn(&Desk)), ("cpu", cpu)] {
            if chosen.is_empty() || chosen.iter().any(|it| it == name) {
                measure(&desk);
            }
        }
    }

    /// The times include the recorder's own delay, so they are upper bounds.
    fn keys(desk: &Desk) {
        tones::write(desk);
        let mut recorder = Command::new("parec")
            .args(["-d", "null.monitor", "--raw", "--format=s16le", "--latency-msec=3"])
            .envs(desk.pulse.env())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (mut recording, (sender, sounds)) = (recorder.stdout.take().unwrap(), mpsc::channel());
        thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = recording.read(&mut bytes) {
                let is_loud = |it: &[u8]| i16::from_le_bytes([it[0], it[1]]).unsigned_abs() > 500;
                if bytes[..count].chunks_exact(2).any(is_loud) {
                    let _ = sender.send(Instant::now());
                }
            }
        });
        let session = desk.open(LARGE, &["tones", "--loops", "99"]);
        thread::sleep(Duration::from_secs(3));
        time_key("play a song, the device asleep", &session, [ENTER, "S"], 1500, &sounds);
        session.press(ENTER).press("2m");
        time_key("unmute a channel", &session, ["m", "m"], 300, &sounds);
        session.press("4");
        time_key("fire an effect over music", &session, [ENTER, "s"], 300, &sounds);
        session.press("3").press(ENTER);
        time_key("play a piano key", &session, ["z", "\x1b[122;1:3u"], 300, &sounds);
        recorder.kill().and_then(|()| recorder.wait()).unwrap();
    }

    fn time_key(
        what: &str,
        session: &Session,
        [on, off]: [&str; 2],
        rest_ms: u64,
        sounds: &Receiver<Instant>,
    ) {
        let mut times: Vec<_> = (0..PRESSES)
            .map(|press| {
                // Presses fall on every part of the driver's frame.
                thread::sleep(Duration::from_millis(rest_ms + u64::from(press)));
                sounds.try_iter().for_each(drop);
                let pressed = Instant::now();
                session.press(on);
                let heard = sounds.recv_timeout(Duration::from_secs(5)).unwrap();
                session.press(off);
                heard.duration_since(pressed).as_secs_f64() * 1000.0
            })
            .collect();
        times.sort_by(f64::total_cmp);
        println!(
            "{what}: median {:.0} ms, worst {:.0} ms",
            times[times.len() / 2],
            times[times.len() - 1]
        );
    }

    fn cpu(desk: &Desk) {
        for (columns, lines) in [SMALL, LARGE] {
            let session = desk.open((columns, lines), &["--song", "1", "--mixer", "exact"]);
            for (key, what) in [("l", "exact"), ("x", "studio"), (" ", "paused")] {
                session.press(key);
                thread::sleep(Duration::from_secs(2));
                let before = cpu_times(&session);
                thread::sleep(CPU_TIME);
                let mut shares = cpu_times(&session);
                for (name, share) in &mut shares {
                    *share = (*share - before.get(name).unwrap_or(&0.0)) / CPU_TIME.as_secs_f64();
                    *share *= 100.0;
                }
                let total: f64 = shares.values().sum();
                shares.retain(|_, share| *share > 0.005);
                println!(
                    "player at {columns}x{lines}, {what}: {total:.2}% of one core {shares:.2?}"
                );
            }
        }
    }

    /// Seconds so far, by the names of the threads.
    fn cpu_times(session: &Session) -> BTreeMap<String, f64> {
        let mut times = BTreeMap::new();
        for thread in fs::read_dir(format!("/proc/{}/task", session.pid())).unwrap().flatten() {
            let read = |name| fs::read_to_string(thread.path().join(name));
            let (Ok(name), Ok(counts)) = (read("comm"), read("schedstat")) else { continue };
            let nanoseconds: f64 = counts.split(' ').next().unwrap().parse().unwrap();
            *times.entry(name.trim().to_owned()).or_default() += nanoseconds / 1e9;
        }
        times
    }
}
