//! `gaxdeck import`.

use std::path::PathBuf;

use super::patch::open_game;
use super::warn;
use crate::app::kinds;
use crate::app::projects::rom_of;
use crate::args::outcome::Outcome;
use crate::args::print::{self, counted};
use crate::error::Result;
use crate::files::{self, MadeFolders, Overwrite};
use crate::game::{Game, Selector};
use crate::import::{Target, import_from};
use crate::project::{self, Project};
use crate::text;

const MAX_MODULE_LEN: u64 = 64 << 20;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// An XM, MOD, S3M or IT file
    module: PathBuf,
    /// The project to make, or to add the song to
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Fit the song to this game's driver, mixing rate, channels and memory
    #[arg(long = "for", value_name = "ROM")]
    game: Option<PathBuf>,
    /// Use this profile for the game
    #[arg(long, value_name = "FILE", requires = "game")]
    profile: Option<PathBuf>,
    /// The game's song that it is to replace: its number in `info`, its address or its title
    #[arg(long, value_name = "SONG", requires = "game")]
    replaces: Option<String>,
    /// Mix at this rate, or at the driver's next one above it [default: the game's, the project's or 15769]
    #[arg(long, value_name = "HZ", value_parser = clap::value_parser!(u16).range(5735..=42049))]
    rate: Option<u16>,
    /// Use at most this many channels [default: the game's, or what the module needs]
    #[arg(long, value_name = "COUNT", value_parser = clap::value_parser!(u8).range(2..=32))]
    channels: Option<u8>,
    /// Take the song that starts at this order, counted from 0, of a module that has several
    #[arg(long, value_name = "ORDER", default_value_t = 0)]
    from_order: u8,
    /// Replace the song that an earlier import of this file's name left
    #[arg(short, long)]
    force: bool,
}

pub(super) fn run(args: &Args) -> Outcome {
    let folder = project::folder_of(&args.output);
    kinds::require(folder, &[])?;
    let bytes = files::read(&args.module, MAX_MODULE_LEN, "a module")?;
    let mut made = MadeFolders::default();
    made.create(folder)?;
    // Another import would drop this song from the manifest, or have its own dropped.
    let _lock = files::lock_folder(folder)?;
    let existing = if project::is_project(folder) { Some(Project::open(folder)?) } else { None };
    let game = args.game.as_ref().map(|rom| open_game(rom, args.profile.as_deref())).transpose()?;
    let mut target = match (&game, &existing) {
        (Some(game), _) => Target::for_game(&rom_of(game)?, args.rate)
            .map_err(|error| error.in_file(game.location()))?,
        (None, Some(project)) => Target::like(project),
        (None, None) => Target::default(),
    };
    if let Some(hz) = args.rate {
        target.set_rate(hz);
    }
    if let Some(count) = args.channels {
        target.set_channels(count.into());
    }
    let replaced = game.as_ref().zip(args.replaces.as_deref());
    let replaced = replaced.map(|(game, song)| song_of(game, song)).transpose()?;

    let mut name = text::decode(args.module.file_stem().unwrap_or_default().as_encoded_bytes());
    if args.from_order > 0 {
        name = format!("{name} {}", args.from_order).into();
    }
    let imported = import_from(&bytes, args.from_order.into(), &name, &target)
        .map_err(|error| error.in_file(&args.module))?;
    let mut song = imported.project;
    if let Some(replaced) = replaced {
        song.set_replaces(replaced);
    }
    let file = song.add_to(folder, existing.as_ref(), &name, Overwrite::replace_if(args.force))?;
    warn(&imported.losses);
    let (channels, instruments) = song.first_song_size();
    print::note(format_args!(
        "Wrote {}, with {} and {}",
        folder.join(file).display(),
        counted(channels, "channel"),
        counted(instruments, "instrument")
    ));
    Ok(())
}

/// Names the song in a way that no patch changes.
fn song_of(game: &Game, typed: &str) -> Result<project::Target> {
    let selector = typed.parse().unwrap_or_else(|_| Selector::Title(typed.into()));
    let track = game.track(&selector)?;
    Ok(match track.game_numbers.first() {
        Some(&number) => project::Target::Game(number),
        None => project::Target::Address(track.song.address),
    })
}
