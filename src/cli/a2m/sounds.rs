//! `gaxdeck a2m sounds`.

use std::path::{Path, PathBuf};

use crate::Result;
use crate::a2m::{Basis, Decoder, Settings, Stride};
use crate::cue::{Cue, Sheet};
use crate::export::audio::Recording;
use crate::files;
use crate::game::{Game, Scene, SoundUses};

use super::args::{GameArgs, SongTableArgs};
use super::listing;
use super::place::{self, Place};
use super::refusal;
use super::uses;
use crate::args::device::DeviceArgs;
use crate::args::outcome::{Failure, Outcome};
use crate::args::print::{self, joined};
use crate::args::sound::SoundArgs;
use crate::cli::play;
use crate::cli::save::{self, Named, SaveArgs};

#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("scene").args(["script", "object"]))]
#[command(group = clap::ArgGroup::new("result").args(["json", "output", "sheet", "play"]))]
pub(crate) struct Args {
    #[command(flatten)]
    game: GameArgs,
    #[command(flatten)]
    songs: SongTableArgs,
    /// The scene is this dialogue script: its address, or its name in the profile
    #[arg(long, value_name = "PLACE")]
    script: Option<Place>,
    /// The length of that script's commands [default: found from the data]
    #[arg(long, requires = "script")]
    stride: Option<Stride>,
    /// The scene is an animation of this object: its address, or its name in the profile
    #[arg(long, value_name = "PLACE")]
    object: Option<Place>,
    /// Which animation, from 0 in the order of the object's list
    #[arg(long, value_name = "N", requires = "object")]
    animation: Option<usize>,
    /// Go through the scene this many times
    #[arg(long, value_name = "COUNT", default_value_t = 1, requires = "scene")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    repeat: u32,
    /// Render the scene to this file; - is standard output
    #[arg(short, long, value_name = "PATH", requires = "scene")]
    output: Option<PathBuf>,
    /// Write the scene as a cue sheet; - is standard output
    #[arg(long, value_name = "PATH", requires = "scene")]
    sheet: Option<PathBuf>,
    /// Play the scene
    #[arg(long, requires = "scene")]
    play: bool,
    #[command(flatten)]
    device: DeviceArgs,
    #[command(flatten)]
    save: SaveArgs,
    #[command(flatten)]
    sound: SoundArgs,
}

pub(super) fn run(args: &Args) -> Outcome {
    let has_address = Place::is_address(args.script.as_ref().or(args.object.as_ref()));
    let adjust = |settings: &mut Settings| args.songs.apply(settings);
    args.game.with_adjusted_decoder(has_address, adjust, |game, decoder| {
        let Some(uses) = chosen_scenes(args, game, decoder)? else {
            let uses = game.sound_uses_in(decoder, &decoder.scripts(), &decoder.objects())?;
            uses.warnings.iter().for_each(print::warning);
            return Ok(uses::list_all(game, &uses, args.game.json)?);
        };
        if args.output.is_none() && args.sheet.is_none() && !args.play {
            return Ok(uses::list_scenes(game, &uses, args.game.json)?);
        }
        match &uses.scenes[..] {
            [] => Err(refusal("this scene has no sound").into()),
            [scene] => perform(args, game, &uses, scene),
            scenes => Err(Failure::Usage(format!(
                "choose an --animation; those with sound are {}",
                joined(scenes.iter().filter_map(|scene| scene.animation))
            ))),
        }
    })
}

/// The scenes of the script or object that the user chose, if any. It is decoded here first, since
/// among the uses a failure is only a warning.
fn chosen_scenes(args: &Args, game: &Game, decoder: &Decoder) -> Result<Option<SoundUses>> {
    if let Some(place) = &args.script {
        let mut source = place.among(&decoder.settings().scripts)?;
        source.stride = args.stride.or(source.stride);
        decoder.script(&source)?;
        return game.sound_uses_in(decoder, &[source], &[]).map(Some);
    }
    let Some(place) = &args.object else { return Ok(None) };
    let source = place.among(&decoder.settings().objects)?;
    place::nth(&decoder.object(&source)?.animations, args.animation.unwrap_or(0), "animation")?;
    let mut uses = game.sound_uses_in(decoder, &[], &[source])?;
    uses.scenes.retain(|scene| args.animation.is_none() || scene.animation == args.animation);
    Ok(Some(uses))
}

fn perform(args: &Args, game: &Game, uses: &SoundUses, scene: &Scene) -> Outcome {
    let mut cue = game.scene_cue(uses, scene, args.repeat)?;
    args.sound.mixer.override_params(&mut cue.setup.params);
    listing::note_readings(&scene.readings);
    if uses.table_basis != Basis::Given {
        print::note(format_args!("effect table: {}", uses.table_origin));
    }
    let mut refused = cue.events.iter().zip(cue.returns()?).filter(|(_, voice)| *voice == Some(-1));
    if let Some((event, _)) = refused.next() {
        print::warning(format_args!(
            "frame {}: the driver has no voice free for an effect",
            event.frame
        ));
    }
    if let Some(path) = &args.sheet {
        return Ok(write_sheet(args, game, &cue, path)?);
    }
    let name = scene.to_string();
    let mut recording = Recording::new(cue, args.sound.options()?);
    recording.offer_cartridge(game.cartridge());
    recording.metadata.title.clone_from(&name);
    match &args.output {
        Some(path) => args.save.save_one(Named { name, recording }, path),
        None => play::play(&[recording], 0, &args.device),
    }
}

fn write_sheet(args: &Args, game: &Game, cue: &Cue, path: &Path) -> Result<()> {
    let to_stdout = save::is_stdout(path);
    let json = Sheet::of(cue, image_path(game, (!to_stdout).then_some(path))?).to_json()?;
    if to_stdout {
        return json.lines().try_for_each(print::line);
    }
    crate::app::kinds::require(path, &["json"])?;
    files::write(path, json.as_bytes(), args.save.overwrite())?;
    print::note(format_args!(
        "Wrote {} ({})",
        path.display(),
        print::counted(cue.events.len(), "call")
    ));
    Ok(())
}

/// The game's file as a sheet must name it: from the sheet's folder if it lies there, else in full.
fn image_path(game: &Game, sheet: Option<&Path>) -> Result<PathBuf> {
    // A built-in game has no file, and a member of an archive none of its own.
    let Ok(image) = game.location().canonicalize().or_else(|_| game.path().canonicalize()) else {
        return Ok(game.path().into());
    };
    let sheet = sheet.map(std::path::absolute).transpose()?;
    let folder = sheet.and_then(|sheet| sheet.parent()?.canonicalize().ok());
    Ok(folder.and_then(|folder| image.strip_prefix(folder).ok()).unwrap_or(&image).into())
}
