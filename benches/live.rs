//! The workstation on a PulseAudio null sink while the machine is busy: five minutes of a song that
//! never rests, with seeks, tempo changes and mixer switches, and a search of the recording for gaps.
//!
//! `cargo bench --bench live` runs four busy processes and a release build beside it. After `--`,
//! `no-build` and `no-busy` leave those out, and `short` plays for 30 seconds. It needs Linux.

#[cfg(target_os = "linux")]
#[path = "../tests/tui/session.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod session;
#[cfg(target_os = "linux")]
#[path = "../tests/support/mod.rs"]
mod support;

fn main() {
    #[cfg(target_os = "linux")]
    linux::main();
}

#[cfg(target_os = "linux")]
mod linux {
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command, Stdio};
    use std::time::{Duration, Instant};
    use std::{fs, thread};

    use rustix::process::{Pid, Signal, kill_process_group};

    use crate::session::{Desk, RIGHT, SMALL, Session};
    use crate::support::pulse::RATE;

    const SONG: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/data/dense.gba");
    const BUSY_PROCESSES: usize = 4;
    const LEFT: &str = "\x1b[D";
    /// Seek forward, speed up, switch the mixer, seek back, slow down.
    const KEYS: [&str; 5] = [RIGHT, ">", "x", LEFT, "<"];
    const KEY_INTERVAL: Duration = Duration::from_secs(1);
    /// The server plays zeros when it runs dry. The song never has a millisecond of them.
    const SHORTEST_GAP: usize = RATE / 1000;

    /// A process and its children, which end when this is dropped.
    struct Load(Child);

    impl Load {
        fn start(command: &mut Command) -> Self {
            Self(command.process_group(0).stderr(Stdio::null()).spawn().unwrap())
        }
    }

    impl Drop for Load {
        fn drop(&mut self) {
            let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
            let _ = self.0.wait();
        }
    }

    pub(super) fn main() {
        let has = |word: &str| std::env::args().any(|argument| argument == word);
        let time = Duration::from_secs(if has("short") { 30 } else { 300 });
        let mut desk = Desk::new();
        desk.pulse.restart();
        let recorder = desk.pulse.record();
        let session = desk.open(SMALL, &[SONG, "--song", "1", "--loops", "9"]);
        session.press("2");
        recorder.hears_sound();

        let mut loads = Vec::new();
        if !has("no-busy") {
            for _ in 0..BUSY_PROCESSES {
                loads.push(Load::start(Command::new("sh").args(["-c", "while :; do :; done"])));
            }
        }
        if !has("no-build") {
            let mut build = Command::new(env!("CARGO"));
            build.args(["build", "--release", "--target-dir"]).arg(desk.path("target"));
            loads.push(Load::start(build.current_dir(env!("CARGO_MANIFEST_DIR"))));
        }

        let first_sample = recorder.len();
        let seconds_before = processor_seconds(&session);
        let start = Instant::now();
        let mut presses = 0;
        while start.elapsed() < time {
            session.press(KEYS[presses % KEYS.len()]);
            presses += 1;
            thread::sleep(KEY_INTERVAL);
        }
        let elapsed = start.elapsed().as_secs_f64();
        let share = (processor_seconds(&session) - seconds_before) / elapsed;
        let recording = recorder.left().split_off(first_sample);
        let load_average = fs::read_to_string("/proc/loadavg").unwrap();
        for mut load in loads {
            let status = load.0.try_wait().unwrap();
            assert!(status.is_none_or(|status| status.success()), "a part of the load failed");
        }

        let silences = recording.split(|&sample| sample != 0).map(<[i16]>::len);
        let gaps: Vec<usize> = silences.filter(|&len| len >= SHORTEST_GAP).collect();
        println!("{}", session.text());
        println!(
            "{elapsed:.0} s, {:.0} s recorded, {presses} keys, load average {}",
            recording.len() as f64 / RATE as f64,
            load_average.split(' ').next().unwrap(),
        );
        println!(
            "real-time priority: {}",
            if has_priority(&session) { "granted" } else { "refused" }
        );
        println!("{} gaps, {} ms in all", gaps.len(), gaps.iter().sum::<usize>() * 1000 / RATE);
        println!("{:.1}% of one core, with the drawing", 100.0 * share);
        assert!(gaps.is_empty(), "the sound broke");
    }

    /// The fields of a `stat` file from the third on, which follow the name.
    fn stat(path: impl AsRef<std::path::Path>) -> Vec<String> {
        let text = fs::read_to_string(path).unwrap_or_default();
        let fields = text.rsplit_once(") ").map_or("", |(_, fields)| fields);
        fields.split(' ').map(str::to_owned).collect()
    }

    fn processor_seconds(session: &Session) -> f64 {
        const USER_AND_SYSTEM_TIME: [usize; 2] = [11, 12];
        const TICKS_PER_SECOND: f64 = 100.0;
        let fields = stat(format!("/proc/{}/stat", session.pid()));
        let ticks = USER_AND_SYSTEM_TIME.map(|index| fields[index].parse::<f64>().unwrap());
        ticks.iter().sum::<f64>() / TICKS_PER_SECOND
    }

    fn has_priority(session: &Session) -> bool {
        const REAL_TIME_PRIORITY: usize = 37;
        let mut threads = fs::read_dir(format!("/proc/{}/task", session.pid())).unwrap().flatten();
        threads.any(|thread| {
            stat(thread.path().join("stat")).get(REAL_TIME_PRIORITY).is_some_and(|it| it != "0")
        })
    }
}
