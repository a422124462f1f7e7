//! Cases: what the game would do to a file's scripts, frame by frame.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::limits::{MAX_CASE_BYTES, MAX_FRAMES};
use super::machine::{Event, Machine, Settings, Topic};
use crate::error::{Error, Result};
use crate::{files, text};

/// Those that [`Written`] reads, and those that describe a test and steer nothing.
const CASE_KEYS: &str = "file seed seed_replay window_scale frames events width height background \
                         draw_every_frame about reference expect";
const EVENT_KEYS: &str = "frame do script list owner vm label value about";

/// A file, and timed events to run its scripts by.
///
/// In each frame its events are applied in order and then, except in frame 0, the machine steps.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Case {
    /// The `.anm` file.
    pub file: PathBuf,
    /// What to start the machine with.
    pub settings: Settings,
    /// How many frames to run, frame 0 included.
    pub frames: u32,
    /// Each event with its frame.
    pub events: Vec<(u32, Event)>,
    /// The width of a drawn frame, if it is not the window's.
    pub width: Option<u32>,
    /// The height of a drawn frame, if it is not the window's.
    pub height: Option<u32>,
    /// The red, green and blue that frames are drawn over.
    pub background: [u8; 3],
    /// Whether a still shows the traces of drawing every frame before it, as the game does.
    /// See [`Machine::draw`].
    pub draw_every_frame: bool,
    /// Keys of the JSON text that mean nothing, and may be slips of the pen.
    pub ignored_keys: Vec<String>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with file, frames and events")]
struct Written {
    file: PathBuf,
    #[serde(default)]
    seed: u16,
    #[serde(default)]
    seed_replay: u16,
    window_scale: Option<f32>,
    frames: u32,
    events: Vec<WrittenEvent>,
    width: Option<u32>,
    height: Option<u32>,
    #[serde(default)]
    background: [u8; 3],
    #[serde(default)]
    draw_every_frame: bool,
}

#[derive(Deserialize)]
#[serde(expecting = "an event: an object with frame and do")]
struct WrittenEvent {
    frame: u32,
    #[serde(flatten)]
    event: Event,
}

impl Case {
    /// A case without events, drawn as the game would on black.
    pub fn new(file: impl Into<PathBuf>, frames: u32) -> Self {
        Self {
            file: file.into(),
            settings: Settings::default(),
            frames,
            events: Vec::new(),
            width: None,
            height: None,
            background: [0; 3],
            draw_every_frame: true,
            ignored_keys: Vec::new(),
        }
    }

    /// Reads a JSON case file. The `file` that it names counts from its own folder.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = files::read(path, MAX_CASE_BYTES, "a case file")?;
        let case = Self::parse(&bytes).map_err(|error| error.in_file(path))?;
        Ok(Self { file: path.parent().unwrap_or(path).join(&case.file), ..case })
    }

    /// Reads the contents of a JSON case file.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let text = text::decode(bytes);
        let invalid = |error| Error::malformed(format!("not a valid case file: {error}"));
        let written: Written = serde_json::from_str(&text).map_err(invalid)?;
        let Written { seed, seed_replay, width, height, background, draw_every_frame, .. } =
            written;
        let window_scale = written.window_scale.unwrap_or(1.0);
        Ok(Self {
            settings: Settings { seed, seed_replay, window_scale, ..Settings::default() },
            events: written.events.iter().map(|timed| (timed.frame, timed.event)).collect(),
            width,
            height,
            background,
            draw_every_frame,
            ignored_keys: ignored_keys(&serde_json::from_str(&text).map_err(invalid)?),
            ..Self::new(written.file, written.frames)
        })
    }

    pub(super) fn check_frames(&self) -> Result<()> {
        match self.frames {
            0 => Err(Error::request("a case needs at least one frame")),
            1..=MAX_FRAMES => Ok(()),
            frames => {
                Err(Error::limit(format!("{frames} frames are over the limit of {MAX_FRAMES}")))
            }
        }
    }

    /// Calls `observe` at the end of each frame.
    pub(super) fn play(
        &self,
        machine: &mut Machine,
        mut observe: impl FnMut(u32, &mut Machine) -> Result<()>,
    ) -> Result<()> {
        let mut events = self.events.clone();
        events.sort_by_key(|&(frame, _)| frame);
        let mut events = events.into_iter().peekable();
        for frame in 0..self.frames {
            let in_frame = |error: Error| error.during(format_args!("frame {frame}"));
            while let Some((_, event)) = events.next_if(|&(due, _)| due == frame) {
                machine.apply(event).map_err(in_frame)?;
            }
            if frame > 0 {
                machine.step().map_err(in_frame)?;
            }
            observe(frame, machine)?;
        }
        if let Some((frame, _)) = events.next() {
            let last = self.frames - 1;
            let message =
                || format!("the event of frame {frame} comes after the last frame, {last}");
            machine.warnings.once(Topic::LateEvent, message);
        }
        Ok(())
    }
}

fn ignored_keys(case: &Value) -> Vec<String> {
    let events = case["events"].as_array().into_iter().flatten().map(|event| (event, EVENT_KEYS));
    let mut ignored = Vec::new();
    for (object, known) in events.chain([(case, CASE_KEYS)]) {
        let keys = object.as_object().into_iter().flat_map(|object| object.keys());
        ignored.extend(keys.filter(|key| !known.split(' ').any(|name| name == *key)).cloned());
    }
    ignored.sort();
    ignored.dedup();
    ignored
}
