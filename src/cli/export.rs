//! `gaxdeck export`: MIDI, SoundFonts, XM modules and samples.

use std::path::{Path, PathBuf};

use crate::export::{self, Exported};
use crate::files::{self, Overwrite};
use crate::game::{Game, Track};
use crate::text::FileNames;
use crate::{Error, ErrorKind, Result};

use crate::args::input::{self, Input, SongChoice};
use crate::args::outcome::{Failure, Outcome};
use crate::args::print;
use crate::cli::save::is_stdout;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// Write a song as a MIDI file, to play with the SoundFont of `export sf2`
    Midi(Args),
    /// Write the instruments as a SoundFont, for the files of `export midi`
    Sf2(Args),
    /// Write a song as an XM module, for OpenMPT or MilkyTracker
    Xm(Args),
    /// Write every sample and instrument as a WAV file, with loop and root note
    Samples(SamplesArgs),
}

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    song: SongChoice,
    /// Export every song into a folder
    #[arg(short, long, conflicts_with = "SongChoice")]
    all: bool,
    /// The file to write, `-` for standard output, or with --all a folder
    #[arg(short, long, value_name = "PATH")]
    output: PathBuf,
    /// Replace files that exist
    #[arg(short, long)]
    force: bool,
}

#[derive(Debug, clap::Args)]
pub(crate) struct SamplesArgs {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    song: SongChoice,
    /// Export every game of a folder or archive
    #[arg(short, long, conflicts_with = "SongChoice")]
    all: bool,
    /// The folder to write into
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Replace files that exist
    #[arg(short, long)]
    force: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Format {
    Midi,
    SoundFont,
    Xm,
}

impl Format {
    fn extension(self) -> &'static str {
        match self {
            Self::Midi => "mid",
            Self::SoundFont => "sf2",
            Self::Xm => "xm",
        }
    }

    /// The songs of each file: one song, or for a SoundFont all that share a bank.
    fn groups(self, game: &Game) -> Result<Vec<Vec<&Track>>> {
        let table = |track: &Track| track.song.bank.instrument_table;
        let mut groups: Vec<Vec<&Track>> = Vec::new();
        for track in game.tracks() {
            match groups.iter_mut().find(|group| table(group[0]) == table(track)) {
                Some(group) if self == Self::SoundFont => group.push(track),
                _ => groups.push(vec![track]),
            }
        }
        if groups.is_empty() {
            let error = Error::new(ErrorKind::Request, "there are no songs, only effects");
            return Err(error.in_file(game.location()));
        }
        Ok(groups)
    }

    fn export(self, game: &Game, songs: &[&Track]) -> Result<Exported> {
        match self {
            Self::Midi => export::midi(game, songs[0]),
            Self::SoundFont => export::soundfont(game, songs),
            Self::Xm => export::xm(game, songs[0]),
        }
    }
}

pub(crate) fn run(command: Command) -> Outcome {
    let (format, args) = match command {
        Command::Midi(args) => (Format::Midi, args),
        Command::Sf2(args) => (Format::SoundFont, args),
        Command::Xm(args) => (Format::Xm, args),
        Command::Samples(args) => return samples(&args),
    };
    let overwrite = Overwrite::replace_if(args.force);
    if args.all {
        return each_game(&args.input, &args.output, |game, folder| {
            all_songs(format, game, folder, overwrite)
        });
    }
    if is_stdout(&args.output) {
        print::refuse_terminal()?;
    }
    let game = args.input.open()?;
    let songs = match (args.song.chosen(&game)?, &format.groups(&game)?[..]) {
        (Some(track), _) => vec![track],
        (None, [only]) => only.clone(),
        (None, several) => {
            let what = if format == Format::SoundFont { "banks of instruments" } else { "songs" };
            let (file, count) = (game.location(), several.len());
            return Err(Failure::Usage(format!(
                "{} has {count} {what}; choose a song with --song, or use --all",
                file.display()
            )));
        }
    };
    write(format, &game, &songs, &args.output, overwrite)
}

/// Does `work` for each game and its folder. Games of a folder or archive get one each.
fn each_game(input: &Input, output: &Path, work: impl Fn(&Game, &Path) -> Outcome) -> Outcome {
    if is_stdout(output) {
        return Err(Failure::Usage("several files cannot go to standard output".into()));
    }
    let games = input.open_all()?;
    let (is_collection, mut names) = (games.is_collection(), FileNames::default());
    input::each_game(games, |game| {
        let name = names.unique(&game.location().file_stem().unwrap_or_default().to_string_lossy());
        work(&game, &if is_collection { output.join(name) } else { output.to_owned() })
    })
}

fn all_songs(format: Format, game: &Game, folder: &Path, overwrite: Overwrite) -> Outcome {
    let groups = format.groups(game)?;
    let mut names = FileNames::default();
    let path = |songs: &Vec<&Track>| {
        let name = match format {
            Format::SoundFont if groups.len() == 1 => game.name().into(),
            _ => format!("{:02} {}", songs[0].number, songs[0].title),
        };
        folder.join(format!("{}.{}", names.unique(&name), format.extension()))
    };
    let paths: Vec<_> = groups.iter().map(path).collect();
    paths.iter().try_for_each(|path| overwrite.check(path))?;
    files::create_folder(folder)?;
    let mut any_failed = false;
    for (songs, path) in groups.iter().zip(&paths) {
        any_failed |= input::failed(write(format, game, songs, path, overwrite))?;
    }
    if any_failed { Err(Failure::Reported) } else { Ok(()) }
}

fn write(
    format: Format,
    game: &Game,
    songs: &[&Track],
    path: &Path,
    overwrite: Overwrite,
) -> Outcome {
    let exported = format.export(game, songs)?;
    if is_stdout(path) {
        print::bytes(&exported.bytes)?;
    } else {
        files::write(path, &exported.bytes, overwrite)?;
        match songs {
            [_] => print::note(format_args!("Wrote {}", path.display())),
            _ => {
                let numbers: Vec<_> = songs.iter().map(|song| song.number.to_string()).collect();
                print::note(format_args!(
                    "Wrote {} for songs {}",
                    path.display(),
                    numbers.join(", ")
                ));
            }
        }
    }
    report(&exported.losses);
    Ok(())
}

fn samples(args: &SamplesArgs) -> Outcome {
    let save = |game: &Game, only: Option<&Track>, folder: &Path| {
        let set = export::samples(game, only)?;
        set.save(folder, Overwrite::replace_if(args.force))?;
        let files = print::counted(set.files.len(), "file");
        print::note(format_args!("Wrote {files} to {}", folder.display()));
        report(&set.losses);
        Ok(())
    };
    if args.all || is_stdout(&args.output) {
        return each_game(&args.input, &args.output, |game, folder| save(game, None, folder));
    }
    let game = args.input.open()?;
    save(&game, args.song.chosen(&game)?, &args.output)
}

fn report(losses: &[String]) {
    losses.iter().for_each(print::warning);
}
