//! `gaxdeck speech`: GSM clips among a bank's samples, listed or saved as they are stored.

use std::path::{Path, PathBuf};

use crate::app::kinds;
use crate::files::{OutputFolder, Overwrite};
use crate::game::{Game, Speech};
use crate::text::FileNames;
use crate::{Error, ErrorKind};
use serde_json::json;

use crate::args::input::Input;
use crate::args::outcome::Outcome;
use crate::args::print::{self, Table};

/// Real clips fit in one image. Damaged ones can each claim all of it.
const MAX_SAVED_BYTES: u64 = 64 << 20;

#[derive(Debug, clap::Args)]
#[command(after_help = "To hear a clip, give its effect number to `fx play -b` or `fx render -b`.")]
pub(crate) struct Args {
    #[command(flatten)]
    input: Input,
    /// Save each clip in this folder, as a .gsm file
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Replace files that exist
    #[arg(short, long, requires = "output")]
    force: bool,
    /// Print the list as JSON
    #[arg(long, conflicts_with = "output")]
    json: bool,
}

pub(crate) fn run(args: Args) -> Outcome {
    let game = args.input.open()?;
    let clips = game.speech();
    match args.output {
        Some(folder) => save(&game, &clips, &folder, Overwrite::replace_if(args.force)),
        None if args.json => list_json(&game, &clips),
        None => list(&clips),
    }
}

fn list(clips: &[Speech<'_>]) -> Outcome {
    if clips.is_empty() {
        print::note("There are no speech clips.");
        return Ok(());
    }
    let mut table = Table::new(&[">Clip", ">Effect", "Bank", "Address", ">Frames", ">Seconds"]);
    for speech in clips {
        table.row([
            speech.clip.number.to_string(),
            speech.effect().to_string(),
            speech.fx_bank.to_string(),
            speech.clip.address.to_string(),
            speech.frames().to_string(),
            format!("{:.2}", speech.seconds()),
        ]);
    }
    Ok(table.print()?)
}

fn list_json(game: &Game, clips: &[Speech<'_>]) -> Outcome {
    let clip = |speech: &Speech<'_>| {
        json!({
            "number": speech.clip.number,
            "effect": speech.effect(),
            "fx_bank": speech.fx_bank,
            "address": speech.clip.address,
            "frames": speech.frames(),
            "video_frames": speech.video_frames,
        })
    };
    Ok(print::json(&json!({
        "file": game.path().to_string_lossy(),
        "member": game.member().map(Path::to_string_lossy),
        "clips": clips.iter().map(clip).collect::<Vec<_>>(),
    }))?)
}

fn save(game: &Game, clips: &[Speech<'_>], folder: &Path, overwrite: Overwrite) -> Outcome {
    let Some(first) = clips.first() else {
        return Err(Error::new(ErrorKind::Request, "it has no speech clips")
            .in_file(game.location())
            .into());
    };
    if clips.iter().map(|speech| speech.gsm.len() as u64).sum::<u64>() > MAX_SAVED_BYTES {
        let message = format!("its clips are over the limit of {} MiB", MAX_SAVED_BYTES >> 20);
        return Err(Error::new(ErrorKind::Limit, message).in_file(game.location()).into());
    }
    let is_one_bank = clips.iter().all(|speech| speech.fx_bank == first.fx_bank);
    let mut names = FileNames::default();
    let file_name = |speech: &Speech<'_>| {
        let bank = if is_one_bank { String::new() } else { format!("{}-", speech.fx_bank) };
        names.unique(&format!("speech-{bank}{:03}", speech.clip.number)) + ".gsm"
    };
    let file_names: Vec<_> = clips.iter().map(file_name).collect();
    kinds::require(folder, &[])?;
    let mut output = OutputFolder::create(folder, overwrite)?;
    for (speech, name) in clips.iter().zip(file_names) {
        if speech.is_cut_short() {
            print::warning(format_args!(
                "clip {} runs past the end of the data",
                speech.clip.number
            ));
        }
        output.write(&name, speech.gsm)?;
    }
    output.finish()?;
    print::note(format_args!(
        "Wrote {} to {}",
        print::counted(clips.len(), "clip"),
        folder.display()
    ));
    Ok(())
}
