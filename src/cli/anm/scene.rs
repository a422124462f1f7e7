//! What `trace` and `render` run: a case file, or one script and its interrupts.

use std::path::PathBuf;

use crate::anm::{AnmFile, Case, Event, List, Machine};

use crate::args::outcome::{Failure, Outcome};
use crate::args::print;

/// How long a script runs after it starts, or after its last interrupt, unless told otherwise.
const USUAL_FRAMES: u32 = 60;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "What to run")]
pub(super) struct Scene {
    /// A JSON case file, or an .anm file with --script
    #[arg(help_heading = None)]
    file: PathBuf,
    /// Start the script with this index
    #[arg(long, value_name = "INDEX")]
    script: Option<u32>,
    /// How many frames to run [default: the case's, or 60 from the last interrupt on]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    frames: Option<u32>,
    /// Send the script to a label in a frame, as in 2@30; may be repeated
    #[arg(long, value_name = "LABEL@FRAME", value_parser = interrupt, requires = "script")]
    #[arg(allow_hyphen_values = true)]
    interrupt: Vec<(i32, u32)>,
    /// As --interrupt, for its direct children too
    #[arg(long, value_name = "LABEL@FRAME", value_parser = interrupt, requires = "script")]
    #[arg(allow_hyphen_values = true)]
    interrupt_tree: Vec<(i32, u32)>,
    /// Where the game object that owns the script is [default: 0,0]
    #[arg(long, value_name = "X,Y", value_parser = position, requires = "script")]
    #[arg(allow_hyphen_values = true)]
    owner: Option<[f32; 3]>,
    /// Put the script in the UI list instead of the world list
    #[arg(long, requires = "script")]
    ui: bool,
    /// The speed of time, such as 0.5 for slow motion [default: 1]
    #[arg(long, value_name = "FACTOR", value_parser = number, requires = "script")]
    speed: Option<f32>,
    /// Seed of the animation generator, up to 65535 [default: the case's, or 0]
    #[arg(long, value_name = "N")]
    seed: Option<u16>,
    /// Seed of the replay generator
    #[arg(long, value_name = "N")]
    seed_replay: Option<u16>,
    /// The game's window over 640x480: 1, 1.5 or 2 [default: the case's, or 1]
    #[arg(long, value_name = "FACTOR", value_parser = number)]
    window_scale: Option<f32>,
    /// Step over unknown opcodes, as the game does, instead of failing
    #[arg(long)]
    skip_unknown: bool,
}

fn interrupt(text: &str) -> Result<(i32, u32), &'static str> {
    let parts = text.split_once('@');
    match parts.map(|(label, frame)| (label.trim().parse(), frame.trim().parse())) {
        Some((Ok(0), _)) => Err("label 0 stands for no interrupt"),
        Some((Ok(label), Ok(frame))) => Ok((label, frame)),
        _ => Err("expected a label and a frame, as in 2@30"),
    }
}

fn number(text: &str) -> Result<f32, &'static str> {
    text.trim().parse().ok().filter(|value: &f32| value.is_finite()).ok_or("expected a number")
}

fn position(text: &str) -> Result<[f32; 3], &'static str> {
    match text.split(',').map(number).collect::<Result<Vec<_>, _>>().as_deref() {
        Ok(&[x, y]) => Ok([x, y, 0.0]),
        Ok(&[x, y, z]) => Ok([x, y, z]),
        _ => Err("expected X,Y or X,Y,Z, as in 320,240"),
    }
}

impl Scene {
    pub(super) fn case(&self) -> Outcome<Case> {
        let mut case = match self.script {
            Some(script) => self.script_case(script)?,
            None => self.written_case()?,
        };
        case.frames = self.frames.unwrap_or(case.frames);
        let settings = &mut case.settings;
        settings.seed = self.seed.unwrap_or(settings.seed);
        settings.seed_replay = self.seed_replay.unwrap_or(settings.seed_replay);
        settings.window_scale = self.window_scale.unwrap_or(settings.window_scale);
        settings.skip_unknown = self.skip_unknown;
        Ok(case)
    }

    fn is_named(&self, extension: &str) -> bool {
        self.file.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
    }

    fn written_case(&self) -> Outcome<Case> {
        let path = self.file.display();
        if self.is_named("anm") {
            let scripts = print::counted(AnmFile::open(&self.file)?.script_count(), "script");
            return Err(Failure::Usage(format!(
                "{path} has {scripts}: choose one with --script INDEX (`gaxdeck anm list` shows them)"
            )));
        }
        let case = Case::open(&self.file)?;
        if !case.ignored_keys.is_empty() {
            let keys = case.ignored_keys.join(", ");
            print::warning(format_args!("{path}: unknown keys are ignored: {keys}"));
        }
        Ok(case)
    }

    fn script_case(&self, script: u32) -> Outcome<Case> {
        if self.is_named("json") {
            let message = "--script is for an .anm file: a case file names its own scripts";
            return Err(Failure::Usage(message.into()));
        }
        let list = if self.ui { List::Ui } else { List::World };
        let mut events = Vec::from_iter(self.speed.map(|value| (0, Event::Speed { value })));
        events.push((0, Event::Spawn { script, list, owner: self.owner.unwrap_or_default() }));
        for &(label, frame) in &self.interrupt {
            events.push((frame, Event::Interrupt { vm: 0, label }));
        }
        for &(label, frame) in &self.interrupt_tree {
            events.push((frame, Event::InterruptTree { vm: 0, label }));
        }
        let last = events.iter().map(|&(frame, _)| frame).max().unwrap_or(0);
        let mut case = Case::new(&self.file, last.saturating_add(USUAL_FRAMES));
        case.events = events;
        Ok(case)
    }
}

/// Gives `job` a machine for the case, and prints the machine's warnings however it ends.
pub(super) fn with_machine(
    case: &Case,
    job: impl FnOnce(&mut Machine) -> crate::Result<()>,
) -> crate::Result<()> {
    let file = AnmFile::open(&case.file)?;
    let mut machine = Machine::new(&file, case.settings)?;
    let outcome = job(&mut machine);
    machine.warnings().iter().for_each(print::warning);
    outcome
}
