//! The program on a pseudo-terminal, and the screen that it draws there.

use std::io::{Read, Write};
use std::num::NonZeroU16;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, ExitStatus, MasterPty, PtySize, native_pty_system};
use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use crate::support::pulse::{Pulse, wait_until};
use crate::support::vector;

/// Columns and lines.
pub(crate) type Size = (u16, u16);
pub(crate) const SMALL: Size = (80, 24);
pub(crate) const LARGE: Size = (200, 60);

pub(crate) const ENTER: &str = "\r";
pub(crate) const ESCAPE: &str = "\x1b[27u";
pub(crate) const DOWN: &str = "\x1b[B";
pub(crate) const LEFT: &str = "\x1b[D";
pub(crate) const RIGHT: &str = "\x1b[C";
/// Empties a text field.
pub(crate) const CLEAR: &str = "\x15";

const PATIENCE: Duration = Duration::from_secs(30);

pub(crate) fn game(name: &str) -> String {
    vector(&format!("games/{name}.gba")).display().to_string()
}

/// A sound server, a folder to work in and a folder of settings, none of them the user's.
pub(crate) struct Desk {
    pub(crate) pulse: Pulse,
    folder: TempDir,
}

impl Desk {
    /// Without a sound device.
    pub(crate) fn new() -> Self {
        Self { pulse: Pulse::stopped(), folder: tempfile::tempdir().unwrap() }
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn command(&self, program: impl AsRef<Path>, args: &[&str]) -> CommandBuilder {
        let mut command = CommandBuilder::new(program.as_ref());
        command.args(args);
        command.cwd(self.folder.path());
        command.env_remove("NO_COLOR");
        command.env("TERM", "xterm-256color");
        command.env("GAXDECK_CONFIG", "config");
        self.pulse.env().into_iter().for_each(|(name, value)| command.env(name, value));
        command
    }

    pub(crate) fn gaxdeck(&self, args: &[&str]) -> CommandBuilder {
        self.command(env!("CARGO_BIN_EXE_gaxdeck"), args)
    }

    /// Returns once the files have been opened.
    pub(crate) fn open(&self, size: Size, args: &[&str]) -> Session {
        let session = Session::start(self.gaxdeck(args), size);
        session.until("the files to open", |it| it.contains("Library") && !it.contains("opening…"));
        session
    }
}

pub(crate) struct Session {
    child: Box<dyn Child + Send + Sync>,
    terminal: Box<dyn MasterPty + Send>,
    keyboard: Mutex<Box<dyn Write + Send>>,
    parser: Arc<Mutex<vt100::Parser<Title>>>,
    first_modes: String,
}

#[derive(Default)]
struct Title(String);

impl vt100::Callbacks for Title {
    fn set_window_title(&mut self, _: &mut vt100::Screen, title: &[u8]) {
        self.0 = String::from_utf8_lossy(title).into();
    }
}

fn pty_size((cols, rows): Size) -> PtySize {
    PtySize { rows, cols, ..PtySize::default() }
}

fn rows_and_columns((columns, rows): Size) -> [NonZeroU16; 2] {
    [rows, columns].map(|count| count.try_into().unwrap())
}

impl Session {
    pub(crate) fn start(command: CommandBuilder, size: Size) -> Self {
        let pair = native_pty_system().openpty(pty_size(size)).unwrap();
        let first_modes = modes(&*pair.master);
        let child = pair.slave.spawn_command(command).unwrap();
        let [rows, columns] = rows_and_columns(size);
        let parser = vt100::Parser::new_with_callbacks(rows, columns, 0, Title::default());
        let parser = Arc::new(Mutex::new(parser));
        let (output, shared) = (pair.master.try_clone_reader().unwrap(), Arc::clone(&parser));
        thread::spawn(move || display(output, &shared));
        let keyboard = Mutex::new(pair.master.take_writer().unwrap());
        Self { child, terminal: pair.master, keyboard, parser, first_modes }
    }

    pub(crate) fn press(&self, keys: &str) -> &Self {
        self.keyboard.lock().unwrap().write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Clicks the first cell of `text` with the left button.
    #[track_caller]
    pub(crate) fn click(&self, text: &str) -> &Self {
        let screen = self.sees(text).text();
        let place = |(y, line): (usize, &str)| Some((line[..line.find(text)?].chars().count(), y));
        let (x, y) = screen.lines().enumerate().find_map(place).unwrap();
        self.press(&format!("\x1b[<0;{0};{1}M\x1b[<0;{0};{1}m", x + 1, y + 1))
    }

    pub(crate) fn screen<T>(&self, read: impl FnOnce(&vt100::Screen) -> T) -> T {
        read(self.parser.lock().unwrap().screen())
    }

    pub(crate) fn text(&self) -> String {
        let line = |line: String| line.trim_end().to_owned() + "\n";
        self.screen(|screen| screen.rows(0, screen.size().1.get()).map(line).collect())
    }

    pub(crate) fn title(&self) -> String {
        self.parser.lock().unwrap().callbacks().0.clone()
    }

    /// Says whether the screen came to fit in time.
    pub(crate) fn comes_to(&self, patience: Duration, fits: impl Fn(&str) -> bool) -> bool {
        let deadline = Instant::now() + patience;
        while !fits(&self.text()) {
            if Instant::now() > deadline {
                return false;
            }
            thread::sleep(Duration::from_millis(20));
        }
        true
    }

    #[track_caller]
    pub(crate) fn until(&self, what: &str, fits: impl Fn(&str) -> bool) -> &Self {
        assert!(self.comes_to(PATIENCE, fits), "gave up waiting for {what}:\n{}", self.text());
        self
    }

    /// Waits for `text`, in which one space stands for any number.
    #[track_caller]
    pub(crate) fn sees(&self, text: &str) -> &Self {
        self.until(text, |screen| squeezed(screen).contains(text))
    }

    #[track_caller]
    pub(crate) fn loses(&self, text: &str) -> &Self {
        self.until(&format!("`{text}` to go"), |screen| !squeezed(screen).contains(text))
    }

    pub(crate) fn resize(&self, size: Size) -> &Self {
        let [rows, columns] = rows_and_columns(size);
        self.parser.lock().unwrap().set_size(rows, columns);
        self.terminal.resize(pty_size(size)).unwrap();
        self
    }

    pub(crate) fn pid(&self) -> u32 {
        self.child.process_id().unwrap()
    }

    pub(crate) fn signal(&self, signal: Signal) {
        kill_process(Pid::from_raw(self.pid() as i32).unwrap(), signal).unwrap();
    }

    /// Whether the terminal is in every way as the program found it.
    pub(crate) fn is_restored(&self) -> bool {
        let is_plain = |screen: &vt100::Screen| {
            !(screen.alternate_screen() || screen.hide_cursor() || screen.bracketed_paste())
                && screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None
        };
        self.screen(is_plain) && modes(&*self.terminal) == self.first_modes
    }

    pub(crate) fn wait(&mut self) -> ExitStatus {
        wait_until("the program to end", || self.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap()
    }
}

/// vt100 drops `�` without moving the cursor, which no terminal does, so it is given `¿` instead.
fn display(mut output: impl Read, parser: &Mutex<vt100::Parser<Title>>) {
    let mut decoder = encoding_rs::UTF_8.new_decoder();
    let mut bytes = vec![0; 1 << 16];
    while let Ok(count @ 1..) = output.read(&mut bytes) {
        let mut text = String::with_capacity(decoder.max_utf8_buffer_length(count).unwrap());
        let _ = decoder.decode_to_string(&bytes[..count], &mut text, false);
        parser.lock().unwrap().process(text.replace('�', "¿").as_bytes());
    }
}

fn modes(terminal: &dyn MasterPty) -> String {
    let modes = terminal.get_termios().unwrap();
    format!("{:?}", (modes.input_flags, modes.output_flags, modes.local_flags))
}

fn squeezed(screen: &str) -> String {
    screen.split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

impl Drop for Session {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            self.signal(Signal::KILL);
            let _ = self.child.wait();
        }
    }
}
