//! `gaxdeck cue`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::cue::Sheet;
use crate::engine::Engine;
use crate::export::audio::Recording;
use crate::game::Game;
use crate::render::Streams;
use crate::{Error, ErrorKind, Result};

use super::play;
use super::save::{Named, SaveArgs};
use crate::args::device::DeviceArgs;
use crate::args::input;
use crate::args::input::OpenArgs;
use crate::args::outcome::{Failure, Outcome};
use crate::args::print;
use crate::args::sound::SoundArgs;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// A JSON file of timed driver calls
    sheet: PathBuf,
    /// The file to write, or - for standard output [default: play it]
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// Write the effects here, when the driver mixes them at a rate of their own
    #[arg(long, value_name = "PATH", requires = "output", conflicts_with_all = ["stems", "normalize"])]
    fx_output: Option<PathBuf>,
    /// Print what each call returns, as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    device: DeviceArgs,
    #[command(flatten)]
    how: OpenArgs,
    #[command(flatten)]
    save: SaveArgs,
    #[command(flatten)]
    sound: SoundArgs,
}

pub(crate) fn run(args: Args) -> Outcome {
    args.check_places()?;
    let mut recording = args.open().map_err(|error| error.in_file(&args.sheet))?;
    let name = args.sheet.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    if args.json {
        print::json(&serde_json::json!({ "returns": recording.cue.returns()? }))?;
    }
    let Some(output) = &args.output else {
        recording.metadata.title = name;
        return if args.json { Ok(()) } else { play::play(&[recording], 0, &args.device) };
    };
    let Some(fx_output) = &args.fx_output else {
        return args.save.save_one(Named { name, recording }, output);
    };
    if Engine::new(&recording.cue.setup)?.fx_rate().is_none() {
        let message =
            "there is no second stream for --fx-output: the effects are mixed at the music's rate";
        return Err(Error::new(ErrorKind::Request, message).in_file(&args.sheet).into());
    }
    args.save.check(fx_output)?;
    for (streams, path) in [(Streams::Music, output), (Streams::Effects, fx_output)] {
        let mut recording = recording.clone();
        recording.options.streams = streams;
        args.save.save_one(Named { name: name.clone(), recording }, path)?;
    }
    Ok(())
}

impl Args {
    fn check_places(&self) -> Outcome {
        let mut places: Vec<&Path> =
            self.output.iter().chain(&self.fx_output).map(PathBuf::as_path).collect();
        if self.json {
            places.push(Path::new("-"));
        }
        if HashSet::<&&Path>::from_iter(&places).len() < places.len() {
            let message = "-o, --fx-output and --json each need a place of their own";
            return Err(Failure::Usage(message.into()));
        }
        Ok(())
    }

    /// The sheet's cue, once a driver has accepted it.
    fn open(&self) -> Result<Recording> {
        let sheet = Sheet::open(&self.sheet)?;
        let mut options = self.how.options();
        options.driver = options.driver.or(sheet.driver().cloned());
        options.allow_silent = true;
        let game = Game::open(sheet.image().unwrap_or(Path::new(Game::DEMO)), &options)?;
        input::print_warnings(&game);
        let songs: Vec<_> = game.songs().iter().map(|track| track.song.clone()).collect();
        let mut cue = sheet.resolve(game.image(), &songs, game.fx_banks())?;
        self.sound.mixer.override_params(&mut cue.setup.params);
        Engine::new(&cue.setup)?;
        for warning in sheet.warnings(&cue) {
            print::warning(format_args!("{}: {warning}", self.sheet.display()));
        }
        let mut recording = Recording::new(cue, self.sound.options()?);
        recording.offer_cartridge(game.cartridge());
        recording.origin = Some(self.sheet.display().to_string());
        Ok(recording)
    }
}
