//! `gaxdeck library`: the workstation's library, from a shell.

use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;

use crate::app::library::{
    GameEntry, Library, Playlist, Scan, Search, SongEntry, SongId, is_piped,
};
use crate::app::profiles;
use crate::app::settings::Settings;
use crate::args::input;
use crate::args::outcome::{Failure, Outcome};
use crate::args::print::{self, Table, counted};
use crate::error::Result;
use crate::game::{self, OpenOptions};
use crate::gax::FRAMES_PER_SECOND;
use crate::render::RenderOptions;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Add files, archives, projects, playlists or folders. A folder's later files join by themselves
    Add {
        #[arg(value_name = "PATH", required = true)]
        paths: Vec<PathBuf>,
    },
    /// Take the games at or under these paths off the list. No file is deleted
    Remove {
        #[arg(value_name = "PATH", required = true)]
        paths: Vec<PathBuf>,
    },
    /// List the games, after reading the files that are new or have changed
    List(ListArgs),
}

#[derive(Debug, clap::Args)]
struct ListArgs {
    /// Keep to songs that have all these words in title, artist, game, code or file name
    #[arg(value_name = "WORD")]
    words: Vec<String>,
    /// List each song
    #[arg(long)]
    songs: bool,
    /// Print a line of JSON for each game
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> Outcome {
    let (library, notes) = Library::open_stored()?;
    for note in notes {
        print::warning(note);
    }
    match args.command {
        Command::Add { paths } => add(&library, &paths),
        Command::Remove { paths } => remove(&library, &paths),
        Command::List(args) => list(&library, &args),
    }
}

/// What a scan has met.
#[derive(Debug, Default)]
struct Tally {
    games: usize,
    songs: usize,
    files_read: usize,
    without_music: usize,
    failures: usize,
    playlists: Vec<Playlist>,
}

/// Runs a scan under a progress bar, and prints its failures and warnings.
fn watch(scan: impl FnOnce(&mut dyn FnMut(Scan))) -> Tally {
    let style = ProgressStyle::with_template("Reading {pos} of {len} files {wide_bar}");
    let bar = ProgressBar::new(0).with_style(style.expect("the template is valid"));
    let mut tally = Tally::default();
    scan(&mut |event| match event {
        Scan::Progress { done, total } => {
            tally.files_read = done;
            bar.set_length(total as u64);
            bar.set_position(done as u64);
        }
        Scan::Game { entry, .. } => {
            tally.games += 1;
            tally.songs += entry.songs.len();
        }
        Scan::WithoutMusic(count) => tally.without_music += count,
        Scan::Warning(warning) => bar.suspend(|| print::warning(warning)),
        Scan::Failed(error) => {
            tally.failures += usize::from(game::is_fault(&error));
            bar.suspend(|| print::failure(&error));
        }
        Scan::Playlist { name, songs } => tally.playlists.push(Playlist { name, songs }),
    });
    bar.finish_and_clear();
    tally
}

fn add(library: &Library, paths: &[PathBuf]) -> Outcome {
    if let Some(pipe) = paths.iter().find(|path| is_piped(path)) {
        let message =
            "a pipe cannot join the library, which opens a game again whenever it is used";
        return Err(Failure::Usage(format!("{}: {message}", pipe.display())));
    }
    let options = OpenOptions { profiles: profiles::load(), ..OpenOptions::default() };
    let tally = watch(|report| library.add(paths, &options, report));
    if tally.without_music > 0 {
        print::note(format_args!("No GAX music in {}", counted(tally.without_music, "file")));
    }
    if tally.games > 0 {
        print::note(format_args!(
            "Added {} with {} ({} read)",
            counted(tally.games, "game"),
            counted(tally.songs, "song"),
            counted(tally.files_read, "file")
        ));
    }
    for Playlist { name, songs } in &tally.playlists {
        let name = library.create_playlist(name, songs)?;
        print::note(format_args!(
            "Added the playlist `{name}` with {}",
            counted(songs.len(), "song")
        ));
    }
    if tally.failures > 0 || tally.games == 0 { Err(Failure::Reported) } else { Ok(()) }
}

fn remove(library: &Library, paths: &[PathBuf]) -> Outcome {
    let mut any_failed = false;
    let mut removed = 0;
    for path in paths {
        let outcome = library.remove_path(path).map(|games| removed += games.len());
        any_failed |= input::failed(outcome.map_err(Failure::from))?;
    }
    if removed > 0 || !any_failed {
        print::note(format_args!("Removed {}", counted(removed, "game")));
    }
    if any_failed { Err(Failure::Reported) } else { Ok(()) }
}

fn list(library: &Library, args: &ListArgs) -> Outcome {
    let options = Settings::load()?.render_options();
    watch(|report| library.refresh(report));
    let mut games = library.added_games()?;
    if games.is_empty() {
        print::note("The library is empty; `gaxdeck library add PATH` adds to it");
        return Ok(());
    }
    let search = Search::new(&args.words.join(" "));
    if !search.is_empty() {
        for game in &mut games {
            game.songs =
                game.songs.iter().filter(|song| search.finds(game, song)).cloned().collect();
        }
        games.retain(|game| !game.songs.is_empty());
    }
    if games.is_empty() {
        print::note("No song has all those words");
    } else if args.json {
        let favourites = library.favourites()?;
        let playlists = library.playlists()?;
        for game in &games {
            print::json(&game_json(game, &options, &favourites, &playlists))?;
        }
    } else if args.songs {
        print_songs(&games, &options)?;
    } else {
        print_games(&games, &options)?;
    }
    Ok(())
}

fn print_games(games: &[GameEntry], options: &RenderOptions) -> Result<()> {
    let mut table = Table::new(&["Game", "Code", "GAX", ">Songs", ">Length", "File"]);
    for game in games {
        let songs: Vec<_> = game.songs.iter().filter(|song| !song.is_hidden).collect();
        let state = if game.is_missing { " (missing)" } else { "" };
        table.row([
            game.name.clone(),
            game.code.clone().unwrap_or_default(),
            game.drivers.clone(),
            songs.len().to_string(),
            print::length(songs.iter().map(|song| song.frames(options)).sum()),
            format!("{}{state}", game.location().display()),
        ]);
    }
    table.print()
}

fn print_songs(games: &[GameEntry], options: &RenderOptions) -> Result<()> {
    let mut table = Table::new(&["Game", ">Track", ">Song", "Title", "Artist", ">Length"]);
    for game in games {
        for song in game.songs.iter().filter(|song| !song.is_hidden) {
            table.row([
                game.name.clone(),
                song.place.to_string(),
                song.number.to_string(),
                song.title.clone(),
                song.artist.clone(),
                print::length(song.frames(options)),
            ]);
        }
    }
    table.print()
}

fn game_json(
    game: &GameEntry,
    options: &RenderOptions,
    favourites: &[SongId],
    playlists: &[Playlist],
) -> serde_json::Value {
    let song_json = |song: &SongEntry| {
        let lists = playlists.iter().filter(|list| list.songs.contains(&song.id));
        json!({
            "track": song.place,
            "number": song.number,
            "title": song.title,
            "artist": song.artist,
            "seconds": song.frames(options) as f64 / FRAMES_PER_SECOND,
            "hidden": song.is_hidden,
            "params": song.params,
            "favourite": favourites.contains(&song.id),
            "playlists": lists.map(|list| &list.name).collect::<Vec<_>>(),
        })
    };
    json!({
        "name": game.name,
        "code": game.code,
        "file": game.path.to_string_lossy(),
        "member": game.member().map(|member| member.to_string_lossy()),
        "missing": game.is_missing,
        "songs": game.songs.iter().map(song_json).collect::<Vec<_>>(),
    })
}
