//! A private PulseAudio server with a null sink, a recording of what is played on it, and a private
//! session bus.

use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

pub(crate) const RATE: usize = 48_000;

/// All that ALSA knows of: no card, and the way to the server that a desktop has.
const PLUG_IN: &str = "pcm.pulse { type pulse hint { show on description \"PulseAudio\" } }\n";

pub(crate) struct Pulse {
    server: Option<Process>,
    bus: Option<Process>,
    folder: TempDir,
}

/// Ends with the test, whether that passes or not.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub(crate) fn wait_until(what: &str, mut done: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(30);
    while !done() {
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

impl Pulse {
    pub(crate) fn start() -> Self {
        let mut pulse = Self::stopped();
        pulse.restart();
        pulse
    }

    /// A place where no server answers, and where ALSA has no card.
    pub(crate) fn stopped() -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("alsa.conf"), PLUG_IN).unwrap();
        // The server ignores what a client's cookie says, but wants one of the right size.
        std::fs::write(folder.path().join("cookie"), [0; 256]).unwrap();
        Self { server: None, bus: None, folder }
    }

    pub(crate) fn stop(&mut self) {
        self.server = None;
        let _ = std::fs::remove_file(self.socket());
    }

    pub(crate) fn restart(&mut self) {
        self.stop();
        let protocol = format!(
            "module-native-protocol-unix auth-anonymous=1 socket={}",
            self.socket().display()
        );
        let sink = format!(
            "module-null-sink sink_name=null rate={RATE} channels=2 format=s16le norewinds=1"
        );
        let server = Command::new("pulseaudio")
            .args([
                "-n",
                "--daemonize=no",
                "--exit-idle-time=-1",
                "--use-pid-file=no",
                "--disable-shm",
            ])
            .args(["-L", &sink, "-L", &protocol])
            .envs(self.env())
            .stderr(Stdio::null())
            .spawn()
            .expect("pulseaudio is needed: see scripts/with-deps");
        self.server = Some(Process(server));
        wait_until("PulseAudio", || self.socket().exists());
    }

    /// Runs `pactl` on the server, and returns what it prints.
    #[track_caller]
    pub(crate) fn pactl(&self, args: &[&str]) -> String {
        let output = Command::new("pactl").args(args).envs(self.env()).env("LC_ALL", "C").output();
        let output = output.expect("pactl is needed: see scripts/with-deps");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim_end().to_owned()
    }

    /// Adds a null sink of this name and description, and returns the number of its module.
    pub(crate) fn add_sink(&self, name: &str, channels: usize) -> String {
        self.pactl(&[
            "load-module",
            "module-null-sink",
            &format!("sink_name={name} sink_properties=device.description={name}"),
            &format!("rate={RATE} channels={channels} format=s16le"),
        ])
    }

    pub(crate) fn server_pid(&self) -> u32 {
        self.server.as_ref().unwrap().0.id()
    }

    /// Until this is called, [`Self::env`] names a bus that is not there.
    pub(crate) fn start_bus(&mut self) {
        let bus = Command::new("dbus-daemon")
            .args(["--session", "--nofork", "--nopidfile"])
            .arg(format!("--address={}", self.bus_address()))
            .envs(self.env())
            .stderr(Stdio::null())
            .spawn()
            .expect("dbus-daemon is needed: see scripts/with-deps");
        self.bus = Some(Process(bus));
        wait_until("the bus", || self.folder.path().join("bus").exists());
    }

    fn bus_address(&self) -> String {
        format!("unix:path={}/bus", self.folder.path().display())
    }

    /// What `playerctl` prints about gaxdeck, which is nothing while there is no such player.
    pub(crate) fn playerctl(&self, args: &[&str]) -> String {
        let output =
            Command::new("playerctl").arg("--player=gaxdeck").args(args).envs(self.env()).output();
        let output = output.expect("playerctl is needed: see scripts/with-deps");
        String::from_utf8(output.stdout).unwrap().trim_end().to_owned()
    }

    fn socket(&self) -> PathBuf {
        self.folder.path().join("socket")
    }

    /// The variables that keep a program to this server.
    pub(crate) fn env(&self) -> Vec<(&'static str, String)> {
        let folder = self.folder.path().display().to_string();
        vec![
            ("PULSE_SERVER", format!("unix:{}", self.socket().display())),
            ("DBUS_SESSION_BUS_ADDRESS", self.bus_address()),
            ("DBUS_SYSTEM_BUS_ADDRESS", format!("unix:path={folder}/no-system-bus")),
            ("PULSE_COOKIE", format!("{folder}/cookie")),
            ("ALSA_CONFIG_PATH", format!("{folder}/alsa.conf")),
            ("XDG_RUNTIME_DIR", folder.clone()),
            ("XDG_CONFIG_HOME", folder.clone()),
            ("HOME", folder),
        ]
    }

    /// Returns once sound is flowing into the recording.
    pub(crate) fn record(&self) -> Recorder {
        self.record_sink("null")
    }

    pub(crate) fn record_sink(&self, name: &str) -> Recorder {
        let file = tempfile::NamedTempFile::new().unwrap();
        let process = Command::new("parec")
            .args([
                "-d",
                &format!("{name}.monitor"),
                "--raw",
                "--format=s16le",
                "--channels=2",
                "--latency-msec=50",
            ])
            .arg(format!("--rate={RATE}"))
            .envs(self.env())
            .stdout(file.reopen().unwrap())
            .spawn()
            .expect("parec is needed: see scripts/with-deps");
        let recorder = Recorder { _process: Process(process), file };
        wait_until("the recording to start", || recorder.len() > 0);
        recorder
    }
}

pub(crate) struct Recorder {
    _process: Process,
    file: tempfile::NamedTempFile,
}

impl Recorder {
    /// How many samples of each channel have been recorded.
    pub(crate) fn len(&self) -> usize {
        self.file.as_file().metadata().unwrap().len() as usize / 4
    }

    /// Waits until this much more has been recorded.
    pub(crate) fn wait(&self, seconds: f64) {
        let wanted = self.len() + (seconds * RATE as f64) as usize;
        wait_until("the recording", || self.len() >= wanted);
    }

    /// Waits for sound that comes after this call.
    pub(crate) fn hears_sound(&self) {
        let start = self.len();
        wait_until("sound", || self.left()[start..].iter().any(|it| it.unsigned_abs() > 500));
    }

    /// Waits for a tenth of a second of silence.
    pub(crate) fn hears_silence(&self) {
        let start = self.len();
        wait_until("silence", || self.left()[start..].ends_with(&[0; RATE / 10]));
    }

    /// The left channel so far.
    pub(crate) fn left(&self) -> Vec<i16> {
        let bytes = std::fs::read(self.file.path()).unwrap();
        bytes.chunks_exact(4).map(|sample| i16::from_le_bytes([sample[0], sample[1]])).collect()
    }
}
