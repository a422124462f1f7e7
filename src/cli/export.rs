//! `gaxdeck export`: MIDI, SoundFonts, XM modules and samples.

use std::path::{Path, PathBuf};

use crate::app::convert::{self, Format, NamedSong};
use crate::app::kinds;
use crate::args::input::{Input, SongChoice};
use crate::args::outcome::{Failure, Outcome};
use crate::args::print;
use crate::cli::save::{self, ExistingArgs, is_stdout, require_folder};
use crate::error::Error;
use crate::export::{self, Metre, MidiOptions, Piece, SampleSet, Soundtrack, XmOptions};
use crate::game::{Game, Track};

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// Write a song as a MIDI file, to play with the SoundFont of `export sf2`
    Midi(MidiArgs),
    /// Write the instruments as a SoundFont, for the files of `export midi`
    Sf2(Args),
    /// Write a song as an XM module, for OpenMPT or MilkyTracker
    Xm(XmArgs),
    /// Write every sample and instrument as a WAV file, with loop and root note
    Samples(SamplesArgs),
    /// Write songs as a GSF set, which other players play through the game's own driver
    Gsf(super::gsf::Args),
}

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Export every song into a folder
    #[arg(short, long, conflicts_with = "SongChoice")]
    all: bool,
    /// The file to write, `-` for standard output, or for several songs a folder
    #[arg(short, long, value_name = "PATH")]
    output: PathBuf,
    #[command(flatten)]
    existing: ExistingArgs,
    #[command(flatten)]
    song: SongChoice,
    #[command(flatten)]
    input: Input,
}

#[derive(Debug, clap::Args)]
#[command(after_help = "A folder of MIDI files gets their SoundFont too.")]
pub(crate) struct MidiArgs {
    /// A track of bare notes for each instrument, for editing or notation
    #[arg(long)]
    plain: bool,
    /// The time signature, such as 3/4 [default: told from the song]
    #[arg(long, alias = "meter", value_name = "N/D")]
    metre: Option<Metre>,
    #[command(flatten)]
    common: Args,
}

#[derive(Debug, clap::Args)]
pub(crate) struct XmArgs {
    /// Keep the game's own samples, and write sequences into the patterns
    #[arg(long)]
    small: bool,
    #[command(flatten)]
    common: Args,
}

#[derive(Debug, clap::Args)]
pub(crate) struct SamplesArgs {
    /// Export every game of a folder or archive
    #[arg(short, long, conflicts_with = "SongChoice")]
    all: bool,
    /// The folder to write into
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    existing: ExistingArgs,
    #[command(flatten)]
    song: SongChoice,
    #[command(flatten)]
    input: Input,
}

pub(crate) fn run(command: Command) -> Outcome {
    match command {
        Command::Midi(MidiArgs { plain, metre, common }) => {
            common.run(Format::Midi(MidiOptions { plain, metre }))
        }
        Command::Xm(XmArgs { small, common }) => common.run(Format::Xm(XmOptions { small })),
        Command::Sf2(args) => args.run(Format::SoundFont),
        Command::Samples(args) => args.run(),
        Command::Gsf(args) => super::gsf::run(args),
    }
}

impl Args {
    fn run(&self, format: Format) -> Outcome {
        if self.all {
            require_folder(&self.output)?;
            return self.input.each_album(|album| {
                let folder = album.folder_in(&self.output);
                self.write_folder(format, &album.game, album.game.album(), &folder)
            });
        }
        let game = self.input.open_without_all()?;
        let mut tracks = self.song.tracks(&game)?;
        if tracks.is_empty() {
            tracks = only_choice(format, &game)?;
        }
        let files = match format {
            Format::SoundFont => convert::by_bank(tracks.iter().copied()).len(),
            Format::Midi(_) | Format::Xm(_) => tracks.len(),
        };
        if files > 1 || save::names_folder(&self.output) {
            require_folder(&self.output)?;
            return self.write_folder(format, &game, tracks, &self.output);
        }
        self.write_file(format, tracks.into_iter().map(|track| game.piece(track)).collect())
    }

    fn write_folder(
        &self,
        format: Format,
        game: &Game,
        tracks: Vec<&Track>,
        folder: &Path,
    ) -> Outcome {
        if tracks.is_empty() {
            return Err(no_songs(game));
        }
        let songs: Vec<_> = tracks.into_iter().map(|track| NamedSong::new(game, track)).collect();
        let export = convert::folder(format, &songs, folder);
        save::run(export, self.existing.existing(), folder)
    }

    fn write_file(&self, format: Format, pieces: Vec<Piece>) -> Outcome {
        if is_stdout(&self.output) {
            print::refuse_terminal()?;
            let exported = format.convert(&pieces)?;
            print::bytes(&exported.bytes)?;
            warn_of(&exported.losses);
            return Ok(());
        }
        kinds::require(&self.output, format.extensions())
            .map_err(|error| Failure::Usage(error.to_string()))?;
        let export = convert::file(format, pieces, &self.output);
        save::run(export, self.existing.existing(), &self.output)
    }
}

/// The songs of the one file that the game gives in this format.
fn only_choice(format: Format, game: &Game) -> Outcome<Vec<&Track>> {
    let (mut choices, what) = match format {
        Format::SoundFont => (convert::by_bank(game.tracks()), "banks of instruments"),
        _ => (game.album().into_iter().map(|track| vec![track]).collect(), "songs"),
    };
    if choices.len() > 1 {
        return Err(Failure::Usage(format!(
            "{} has {} {what}; choose a song with --song, or use --all",
            game.location().display(),
            choices.len()
        )));
    }
    choices.pop().ok_or_else(|| no_songs(game))
}

fn no_songs(game: &Game) -> Failure {
    Error::request("there are no songs, only effects").in_file(game.location()).into()
}

impl SamplesArgs {
    fn run(&self) -> Outcome {
        require_folder(&self.output)?;
        if self.all {
            return self.input.each_album(|album| {
                self.save(export::samples(&album.game, None)?, &album.folder_in(&self.output))
            });
        }
        let game = self.input.open_without_all()?;
        let chosen = self.song.tracks(&game)?;
        let pieces: Vec<_> = chosen.into_iter().map(|track| game.piece(track)).collect();
        let set = if pieces.is_empty() {
            export::samples(&game, None)?
        } else {
            export::samples_of(&pieces)?
        };
        self.save(set, &self.output)
    }

    fn save(&self, set: SampleSet, folder: &Path) -> Outcome {
        let losses = set.losses.clone();
        let total = set.files.len();
        let written = convert::save_samples(set, folder, self.existing.existing())?;
        print::note(format_args!(
            "Wrote {} to {}",
            print::counted(written, "file"),
            folder.display()
        ));
        if written < total {
            print::note(format_args!(
                "Skipped {}",
                print::counted(total - written, "existing file")
            ));
        }
        warn_of(&losses);
        Ok(())
    }
}

fn warn_of(losses: &[String]) {
    for loss in losses {
        print::warning(loss);
    }
}
