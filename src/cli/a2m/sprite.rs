//! `gaxdeck a2m sprite`.

use std::path::Path;

use crate::Result;
use crate::a2m::{Animation, Decoder, Keyframe, Object, ObjectSource, Sprite, Subsprite};
use crate::files;
use crate::game::Game;
use crate::text::FileNames;

use super::args::{GameArgs, PictureArgs, naming};
use super::listing::{self, field, unknown};
use super::palette;
use super::place::{self, Place, nth};
use crate::args::input;
use crate::args::outcome::{Failure, Outcome};
use crate::args::print::{self, Table, counted, joined};
use crate::cli::png;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    game: GameArgs,
    /// The address of the object's header, or its name in the profile [default: every object found]
    #[arg(long, value_name = "PLACE")]
    at: Option<Place>,
    /// Only this animation, from 0 in the order of the object's list
    #[arg(long, value_name = "N", requires = "at")]
    animation: Option<usize>,
    /// The address of the palette, or its name in the profile [default: greys]
    #[arg(long, value_name = "PLACE")]
    palette: Option<Place>,
    /// The row of 16 colours [default: the header's palette offset]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(..16))]
    palette_row: Option<u8>,
    #[command(flatten)]
    picture: PictureArgs,
    /// Draw this keyframe of the animation alone, from 0 [default: a sheet of all]
    #[arg(long, value_name = "N", requires_all = ["animation", "output"])]
    keyframe: Option<usize>,
    /// Draw the animation as an animated PNG
    #[arg(long, requires_all = ["at", "output"], conflicts_with = "keyframe")]
    animate: bool,
    /// Draw a sheet of each object and an animated PNG of each animation, into the folder --output
    #[arg(short, long, requires = "output", conflicts_with_all = ["animation", "animate"])]
    all: bool,
}

pub(super) fn run(args: &Args) -> Outcome {
    args.game.with_decoder(Place::is_address(args.at.as_ref()), |game, decoder| {
        let mut sources = place::chosen(args.at.as_ref(), decoder.objects())?;
        let palette = palette::address_of(args.palette.as_ref(), decoder)?;
        for source in &mut sources {
            source.palette = palette.or(source.palette);
            source.palette_row = args.palette_row.or(source.palette_row);
        }
        match &args.picture.output {
            Some(folder) if args.all => draw_all(args, game, decoder, &sources, folder),
            Some(path) => {
                let sprite = open(decoder, place::only(&sources, "--output without --all")?)?;
                draw(args, &sprite, path)
            }
            None => {
                let decode = |source: &ObjectSource| {
                    let mut object = decoder.object(source)?;
                    object.animations = animations(args, &object)?.to_vec();
                    Ok(object)
                };
                let list = |object: &Object| list(object, args.animation.unwrap_or(0));
                let key = args.game.json.then_some("objects");
                listing::list_all(game, key, &sources, decode, list)
            }
        }
    })
}

fn animations<'a>(args: &Args, object: &'a Object) -> Result<&'a [Animation]> {
    let one = |index| nth(&object.animations, index, "animation").map(std::slice::from_ref);
    args.animation.map_or(Ok(&object.animations), one)
}

/// Makes a sprite, and says what its pictures rest on.
fn open(decoder: &Decoder, source: &ObjectSource) -> Result<Sprite> {
    let sprite = decoder.sprite(source)?;
    sprite.object().warnings.iter().for_each(print::warning);
    listing::note_readings(&sprite.object().readings);
    listing::note_greys(source.palette);
    Ok(sprite)
}

fn draw(args: &Args, sprite: &Sprite, path: &Path) -> Outcome {
    match (animations(args, sprite.object())?, args.keyframe) {
        ([animation], Some(index)) => {
            let (picture, [x, y]) =
                sprite.keyframe(nth(&animation.keyframes, index, "keyframe")?)?;
            let (width, height) = (picture.width(), picture.height());
            let what = &format!(
                "{width}x{height} pixels, with the top left corner at {x},{y} from the object"
            );
            args.picture.write(path, &picture, what)
        }
        ([animation], None) if args.animate => write_animation(args, sprite, animation, path),
        _ if args.animate => {
            Err(Failure::Usage("--animate is for one animation: choose it with --animation".into()))
        }
        (animations, _) => write_sheet(args, sprite, animations, path),
    }
}

fn write_animation(args: &Args, sprite: &Sprite, animation: &Animation, path: &Path) -> Outcome {
    let keyframes = counted(animation.keyframes.len(), "keyframe");
    let what = &format!("{keyframes} over {}", counted(animation.frames() as usize, "frame"));
    png::write(path, args.picture.overwrite(), what, |out| {
        sprite.write_animated_png(animation, out)
    })
}

fn write_sheet(args: &Args, sprite: &Sprite, animations: &[Animation], path: &Path) -> Outcome {
    let (sheet, [x, y]) = sprite.sheet(animations)?;
    let columns = animations.iter().map(|animation| animation.keyframes.len()).fold(1, usize::max);
    let (width, height) =
        (sheet.width() as usize / columns, sheet.height() as usize / animations.len());
    let what = &format!("cells of {width}x{height} pixels, with the object at {x},{y} in each");
    args.picture.write(path, &sheet, what)
}

fn draw_all(
    args: &Args,
    game: &Game,
    decoder: &Decoder,
    sources: &[ObjectSource],
    folder: &Path,
) -> Outcome {
    if crate::cli::save::is_stdout(folder) {
        return Err(Failure::Usage("--all needs a folder as its --output".into()));
    }
    crate::app::kinds::require(folder, &[])?;
    files::create_folder(folder)?;
    let mut names = FileNames::default();
    let mut draw_one = |source: &ObjectSource| {
        let sprite = open(decoder, source)?;
        let stem = source.name.clone().unwrap_or_else(|| source.address.to_string());
        let mut path =
            |suffix: &str| folder.join(names.unique(&format!("{stem}{suffix}")) + ".png");
        let animations = &sprite.object().animations;
        write_sheet(args, &sprite, animations, &path(""))?;
        let mut drawable = animations.iter().enumerate().filter(|(_, it)| !it.keyframes.is_empty());
        drawable.try_for_each(|(index, it)| {
            write_animation(args, &sprite, it, &path(&format!("-{index}")))
        })
    };
    let mut any_failure = false;
    for source in sources {
        any_failure |= input::failed(naming(game, draw_one(source)))?;
    }
    if any_failure { Err(Failure::Reported) } else { Ok(()) }
}

fn list(object: &Object, first_index: usize) -> Result<()> {
    listing::heading("Object", object.name.as_deref(), object.address)?;
    field(
        "scripts",
        format_args!("{} at creation, {} every frame", object.creation_script, object.frame_script),
    )?;
    field("palette", format_args!("offset {}", object.palette_offset))?;
    field("interaction", object.interaction)?;
    let (first, loaded) = (object.first_animation, object.animations_to_load);
    field("animations", format_args!("starts with {first}, loads {loaded} at creation"))?;
    field("unknown", unknown(&object.unknown))?;
    listing::list_readings(&object.readings)?;
    object.warnings.iter().try_for_each(|warning| field("warning", warning))?;
    for (index, animation) in (first_index..).zip(&object.animations) {
        let (number, frames) = (animation.number, counted(animation.frames() as usize, "frame"));
        print::line("")?;
        print::line(format_args!(
            "Animation {index}: number {number}, {frames}, unknown {}",
            unknown(&animation.unknown)
        ))?;
        let headings =
            ["Keyframe", ">Frame", ">Start", ">Speed", "Offset", "Graphics", "Sound", "Unknown"];
        let mut table = Table::new(&headings);
        for keyframe in &animation.keyframes {
            table.row(keyframe_cells(keyframe));
        }
        table.print()?;
        for keyframe in &animation.keyframes {
            field(
                &keyframe.address.to_string(),
                joined(keyframe.subsprites.iter().map(subsprite)),
            )?;
        }
    }
    Ok(())
}

fn keyframe_cells(keyframe: &Keyframe) -> [String; 8] {
    let muted = |muted| if muted { " (muted)" } else { "" };
    let sound =
        keyframe.sound.map(|sound| format!("effect {}{}", sound.effect, muted(sound.muted)));
    let trailer = keyframe.trailer.map_or(String::new(), |word| format!(" last={word:x}"));
    [
        keyframe.address.to_string(),
        keyframe.frame.to_string(),
        keyframe.start.to_string(),
        keyframe.speed.to_string(),
        format!("{},{}", keyframe.x, keyframe.y),
        keyframe
            .graphics_address
            .map_or_else(|| format!("+{:#x}", keyframe.graphics_offset), |at| at.to_string()),
        listing::or_dash(sound),
        unknown(&keyframe.unknown) + &trailer,
    ]
}

/// In the form `16x32-8+4`: the size, then the offset.
fn subsprite(part: &Subsprite) -> String {
    let flags = listing::flags(&[
        (part.bpp == 8, "8-bit"),
        (part.flip_x, "flip-x"),
        (part.flip_y, "flip-y"),
        (part.hidden, "hidden"),
        (part.matrix.is_some(), &format!("matrix-{}", part.matrix.unwrap_or(0))),
        (part.double, "double"),
        (part.mode == 1, "blended"),
        (part.mode == 2, "window"),
        (part.mode == 3, "mode-3"),
        (part.mosaic, "mosaic"),
    ]);
    let Subsprite { width, height, x, y, .. } = part;
    format!("{width}x{height}{x:+}{y:+} {}", flags.replace(',', "")).trim_end().into()
}
