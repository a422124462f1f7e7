//! `gaxdeck export gsf`.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::project::IntoArgs;
use super::save::{Progress, is_stdout};
use crate::album::{self, NameTemplate};
use crate::app::{kinds, threads};
use crate::args::input::{Input, SongChoice};
use crate::args::outcome::{Failure, Outcome};
use crate::args::print::{self, counted};
use crate::error::{Error, Result};
use crate::export::gsf::Set;
use crate::files::{self, OutputFolder, Overwrite};
use crate::game::{Game, Track};
use crate::project::{PatchFormat, Project};
use crate::render::{Ending, RenderOptions};
use crate::source::gsf::needs_library;
use crate::text::{FileNames, time};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    song: SongChoice,
    /// Export every song, as without a choice of songs
    #[arg(short, long, conflicts_with = "SongChoice")]
    all: bool,
    /// The folder for the set. One song may also go to a .minigsf, or to a .gsf that needs no library
    #[arg(short, long, value_name = "PATH")]
    output: PathBuf,
    /// Passes of a looping song [default: 2, or 1 for a jingle]
    #[arg(long, value_name = "COUNT", value_parser = clap::value_parser!(u32).range(1..))]
    loops: Option<u32>,
    /// The fade after the last pass [default: 10]
    #[arg(long, value_name = "TIME", value_parser = time::parse)]
    fade: Option<Duration>,
    /// FILE is a project: export the soundtrack that this game has with the project in it
    #[arg(long, value_name = "ROM")]
    into: Option<PathBuf>,
    #[command(flatten)]
    how: IntoArgs,
    /// Replace files that exist
    #[arg(short, long)]
    force: bool,
}

/// What `-o` names.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Target {
    Folder,
    Minigsf,
    Whole,
}

pub(crate) fn run(args: Args) -> Outcome {
    if is_stdout(&args.output) {
        return Err(Failure::Usage("a GSF set needs a folder, not standard output".into()));
    }
    let target = match kinds::extension(&args.output).as_str() {
        _ if args.output.is_dir() => Target::Folder,
        "minigsf" => Target::Minigsf,
        "gsf" => Target::Whole,
        "gsflib" => {
            return Err(Failure::Usage("a library comes with its set: give -o a folder".into()));
        }
        _ => Target::Folder,
    };
    if target == Target::Folder {
        kinds::require(&args.output, &[])?;
    }
    if let Some(rom) = &args.into {
        let original = args.input.how.open(rom)?;
        let hack = patched(&args, &original)?;
        let tracks = args.tracks(&hack)?.into_iter().map(|track| retitled(track, &original));
        return export(&args, &hack, &tracks.collect::<Vec<_>>(), target, &args.output);
    }
    if target != Target::Folder {
        let game = args.input.open()?;
        return export(&args, &game, &args.tracks(&game)?, target, &args.output);
    }
    args.input.each_album(|album| {
        let tracks = args.tracks(&album.game)?;
        export(&args, &album.game, &tracks, target, &album.folder_in(&args.output))
    })
}

impl Args {
    fn tracks(&self, game: &Game) -> Result<Vec<Track>> {
        let mut tracks = if self.all { Vec::new() } else { self.song.tracks(game)? };
        if tracks.is_empty() {
            tracks = game.album();
        }
        Ok(tracks.into_iter().cloned().collect())
    }

    fn options(&self) -> RenderOptions {
        let mut options = RenderOptions { fade: self.fade, ..RenderOptions::default() };
        if let Some(loops) = self.loops {
            options.loops = loops;
            options.ending = Ending::Fade;
        }
        options
    }
}

fn patched(args: &Args, original: &Game) -> Outcome<Game> {
    let [folder] = args.input.files() else {
        return Err(Failure::Usage("--into takes one project".into()));
    };
    let project = Project::open(folder)?;
    let (_, patched) = args.how.patch(&project, original, PatchFormat::Rom)?;
    for warning in project.warnings().iter().chain(&patched.warnings) {
        print::warning(warning);
    }
    Ok(Game::from_image(original.path(), patched.image, original.options())?)
}

/// A new song keeps the old one's address, but not the name that a profile has for that.
fn retitled(mut track: Track, original: &Game) -> Track {
    let is_replaced =
        |old: &Track| old.song.address == track.song.address && old.song.title != track.song.title;
    if !track.song.title.is_empty() && original.tracks().iter().any(is_replaced) {
        track.title.clone_from(&track.song.title);
    }
    track
}

fn export(args: &Args, game: &Game, tracks: &[Track], target: Target, path: &Path) -> Outcome {
    let Some(first) = tracks.first() else {
        return Err(Error::request("there are no songs, only effects")
            .in_file(game.location())
            .into());
    };
    if target != Target::Folder && tracks.len() > 1 {
        let songs = tracks.len();
        let message = format!("{songs} songs need a folder; give -o one, or choose with --song");
        return Err(Failure::Usage(message));
    }
    let overwrite = Overwrite::replace_if(args.force);
    let folder = if target == Target::Folder { path } else { files::folder_of(path) };
    let (library, songs) = file_names(game, tracks, target, path);
    if target != Target::Whole {
        refuse_to_strand_others(folder, &library, &songs)?;
        overwrite.check(&folder.join(&library))?;
    }
    for name in &songs {
        overwrite.check(&folder.join(name))?;
    }

    let options = args.options();
    let recordings: Vec<_> =
        tracks.iter().map(|track| album::recording(game, track, &options)).collect();
    threads::prepare_pool();
    let progress = Progress::new("Playing");
    let set = Set::new(&first.cartridge, &recordings, &|done| progress.set(done))
        .map_err(|error| error.in_file(game.location()))?;
    drop(progress);

    if target == Target::Whole {
        files::write(path, &set.whole()?, overwrite)?;
        print::note(format_args!("Wrote {}", path.display()));
        return Ok(());
    }
    let mut output = OutputFolder::create(folder, overwrite)?;
    for (name, bytes) in songs.iter().zip(set.minigsfs(&library)?) {
        output.write(name, &bytes)?;
    }
    output.write(&library, &set.library()?)?;
    output.finish()?;
    let minigsfs = counted(songs.len(), "minigsf");
    print::note(format_args!("Wrote {minigsfs} and {}", folder.join(library).display()));
    Ok(())
}

/// A library holds only the songs that are exported with it, so a new one would silence the rest.
fn refuse_to_strand_others(folder: &Path, library: &str, songs: &[PathBuf]) -> Result<()> {
    if !folder.join(library).exists() {
        return Ok(());
    }
    let mut others = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = PathBuf::from(entry.file_name());
        let is_other = kinds::extension(&name) == "minigsf" && !songs.contains(&name);
        if is_other && entry.path().is_file() && needs_library(&entry.path(), library) {
            others.push(name);
        }
    }
    let Some(example) = others.iter().min() else { return Ok(()) };
    let message = format!(
        "replacing it would break {} here, such as `{}`: export all the songs together, move \
         those files away, or name another folder",
        counted(others.len(), "other minigsf"),
        example.display()
    );
    Err(Error::request(message).in_file(folder.join(library)))
}

/// The library's name, and the songs'.
fn file_names(
    game: &Game,
    tracks: &[Track],
    target: Target,
    path: &Path,
) -> (String, Vec<PathBuf>) {
    // Players read the library's name from a tag in a code page of their own, so it is ASCII.
    let library =
        |name: &str| format!("{}.gsflib", FileNames::default().unique(&deunicode::deunicode(name)));
    if target != Target::Folder {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        return (library(&stem), vec![path.file_name().unwrap_or_default().into()]);
    }
    let mut names = FileNames::default();
    let template = NameTemplate::default();
    let name = |track| format!("{}.minigsf", names.unique(&template.fill(game, track))).into();
    (library(game.name()), tracks.iter().map(name).collect())
}
