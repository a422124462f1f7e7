//! The workstation on a collection of 3,000 ROMs, of which 250 have GAX: the memory and time of the
//! first scan, and the time until a second start shows every game.
//!
//! `cargo bench --bench library` runs it. It needs Linux.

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
    use std::collections::HashSet;
    use std::fs;
    use std::mem::MaybeUninit;
    use std::os::fd::OwnedFd;
    use std::path::Path;
    use std::time::{Duration, Instant};

    use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};

    use crate::session::{Desk, ENTER, LARGE, Session};
    use crate::support::vector;

    const ROMS: usize = 3000;
    const GAMES: usize = 250;
    /// In MiB, in about the shares that the console's games have.
    const SIZES: [usize; 12] = [4, 4, 4, 4, 4, 8, 8, 8, 8, 16, 16, 32];
    const CODE_OFFSET: usize = 0xAC;
    const HEADER_LEN: usize = 0xC0;
    const LATER_STARTS: usize = 5;
    /// Long enough for the look for changed files, which goes on behind the screen.
    const SETTLING_TIME: Duration = Duration::from_secs(2);
    const PATIENCE: Duration = Duration::from_secs(1800);

    pub(super) fn main() {
        let desk = Desk::new();
        let folder = desk.path("roms");
        write_collection(&folder);
        let opens = OpenWatch::new(&folder);
        let all_listed = format!("in {GAMES} games");

        let start = Instant::now();
        let mut session = Session::start(desk.gaxdeck(&["roms"]), LARGE);
        assert!(session.comes_to(PATIENCE, |screen| screen.contains(&all_listed)));
        let time = start.elapsed();
        // The second start then has a song to come back to.
        session.press(ENTER);
        std::thread::sleep(SETTLING_TIME);
        println!(
            "first start: {GAMES} games listed after {:.1} s, at most {} MB, {} ROMs opened",
            time.as_secs_f64(),
            peak_megabytes(&session),
            opens.take()
        );
        session.press("q");
        session.wait();

        for _ in 0..LATER_STARTS {
            let start = Instant::now();
            let mut session = Session::start(desk.gaxdeck(&[]), LARGE);
            session.sees(&all_listed);
            let time = start.elapsed();
            std::thread::sleep(SETTLING_TIME);
            println!(
                "later start: {GAMES} games listed after {} ms, at most {} MB, {} ROMs opened",
                time.as_millis(),
                peak_megabytes(&session),
                opens.take()
            );
            session.press("q");
            session.wait();
        }
    }

    /// Each game has a code of its own, and is padded with zeros. The other ROMs are noise behind a
    /// header, and those of one size are links to one file, to spare the disk. The last is a game,
    /// so the scan is over when all games are listed.
    fn write_collection(folder: &Path) {
        fs::create_dir(folder).unwrap();
        let mut game = fs::read(vector("gax3/soundtrack.gba")).unwrap();
        let mut random = fastrand::Rng::with_seed(1);
        for number in 1..=ROMS {
            let path = folder.join(format!("{number:04}.gba"));
            if number.is_multiple_of(ROMS / GAMES) {
                let index = number / (ROMS / GAMES);
                game[CODE_OFFSET..][..4].copy_from_slice(format!("Z{index:03}").as_bytes());
                fs::write(&path, &game).unwrap();
                let file = fs::File::options().write(true).open(&path).unwrap();
                file.set_len((SIZES[index % SIZES.len()] << 20) as u64).unwrap();
                continue;
            }
            let size = *random.choice(&SIZES).unwrap();
            let original = folder.with_file_name(format!("noise-{size}"));
            if !original.exists() {
                let mut bytes = vec![0; size << 20];
                random.fill(&mut bytes);
                bytes[..HEADER_LEN].copy_from_slice(&game[..HEADER_LEN]);
                fs::write(&original, bytes).unwrap();
            }
            fs::hard_link(original, path).unwrap();
        }
    }

    fn peak_megabytes(session: &Session) -> u64 {
        let status = fs::read_to_string(format!("/proc/{}/status", session.pid())).unwrap();
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        let kibibytes: u64 = line.trim_end_matches("kB").trim().parse().unwrap();
        kibibytes * 1024 / 1_000_000
    }

    /// Has the kernel tell which files of a folder are opened.
    struct OpenWatch(OwnedFd);

    impl OpenWatch {
        fn new(folder: &Path) -> Self {
            let watch = inotify::init(CreateFlags::NONBLOCK | CreateFlags::CLOEXEC).unwrap();
            inotify::add_watch(&watch, folder, WatchFlags::OPEN).unwrap();
            Self(watch)
        }

        /// How many files have been opened since the last call.
        fn take(&self) -> usize {
            let mut buffer = [MaybeUninit::uninit(); 4096];
            let mut reader = inotify::Reader::new(&self.0, &mut buffer);
            let mut names = HashSet::new();
            while let Ok(event) = reader.next() {
                assert!(!event.events().contains(ReadFlags::QUEUE_OVERFLOW));
                names.extend(event.file_name().map(ToOwned::to_owned));
            }
            names.len()
        }
    }
}
