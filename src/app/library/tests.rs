//! What only the workstation asks of the library. `tests/library` has the rest.

use std::fs;
use std::path::{Path, PathBuf};

use super::*;
use crate::files::Overwrite;
use crate::render::MixerKind;

fn in_package(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

fn stored_in(folder: &Path) -> Library {
    Library::open_in(folder).unwrap().0
}

/// The games at `path`, and the songs if it is a playlist.
fn add(library: &Library, path: PathBuf, options: &OpenOptions) -> (Vec<GameEntry>, Vec<SongId>) {
    let mut games = Vec::new();
    let mut listed = Vec::new();
    library.add(&[path], options, &mut |scan| match scan {
        Scan::Game { entry, .. } => games.push(entry),
        Scan::Playlist { songs, .. } => listed = songs,
        Scan::Failed(error) => panic!("{error}"),
        _ => {}
    });
    (games, listed)
}

fn container(library: &Library, name: &str) -> GameEntry {
    let path = in_package("test_vectors/containers").join(name);
    add(library, path, &OpenOptions::default()).0.remove(0)
}

fn ids(game: &GameEntry) -> Vec<SongId> {
    game.songs.iter().map(|song| song.id).collect()
}

const CONTAINERS: [&str; 7] = [
    "album.gba",
    "rom.zip",
    "set.zip",
    "set",
    "trimmed/01 Meadow.minigsf",
    "whole.gsf",
    "music.gax",
];

#[test]
fn every_kind_of_game_loads_as_it_was_listed() {
    let library = Library::in_memory().unwrap();
    for name in CONTAINERS {
        let listed = container(&library, name);
        assert_eq!(library.load(listed.id).unwrap().1, listed, "{name}");
    }
}

#[test]
fn a_saved_playlist_opens_as_the_same_songs_in_the_same_order() {
    let library = Library::in_memory().unwrap();
    let mut games = Vec::from(CONTAINERS.map(|name| container(&library, name)));
    games.extend(add(&library, Game::DEMO.into(), &OpenOptions::default()).0);
    let mut songs: Vec<_> = games.iter().flat_map(ids).rev().collect();
    songs.extend([games[0].songs[1].id; 2]);
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("mix.m3u8");
    library.export_playlist(&songs, &file, Overwrite::Refuse).unwrap();
    assert_eq!(add(&library, file, &OpenOptions::default()).1, songs);
}

#[cfg(target_os = "linux")]
#[test]
fn a_game_from_a_pipe_can_be_loaded_and_is_not_listed() {
    use std::io::Write;
    use std::os::fd::AsRawFd;
    let (reader, mut writer) = std::io::pipe().unwrap();
    let bytes = fs::read(in_package("test_vectors/containers/album.gba")).unwrap();
    std::thread::spawn(move || writer.write_all(&bytes));
    let library = Library::in_memory().unwrap();
    let path = format!("/dev/fd/{}", reader.as_raw_fd());
    let entry = add(&library, path.into(), &OpenOptions::default()).0.remove(0);
    assert_eq!(library.load(entry.id).unwrap().0.tracks().len(), 6);
    assert_eq!(library.added_games().unwrap(), []);
}

#[test]
fn options_hold_for_one_run_and_are_not_remembered() {
    let folder = tempfile::tempdir().unwrap();
    let profile = folder.path().join("a.toml");
    fs::write(&profile, "format = 1\nname = 'Tried'").unwrap();
    let options = OpenOptions { profile: Some(profile), ..OpenOptions::default() };
    let library = stored_in(folder.path());
    let id = add(&library, in_package("test_vectors/containers/album.gba"), &options).0[0].id;
    library.refresh(&mut |_| {});
    assert_eq!(library.games().unwrap()[0].name, "Tried");
    assert_eq!(library.load(id).unwrap().0.name(), "Tried");

    let next_run = stored_in(folder.path());
    next_run.refresh(&mut |_| {});
    assert_eq!(next_run.games().unwrap()[0].name, "album");
}

#[test]
fn two_workstations_keep_each_others_edits_and_notice_them() {
    let folder = tempfile::tempdir().unwrap();
    let first = stored_in(folder.path());
    let [a, b, c, d, ..] = ids(&container(&first, "album.gba"))[..] else { panic!() };
    first.add_to_playlist("mix", &[a, b, c]).unwrap();
    let second = stored_in(folder.path());
    let seen = first.revision().unwrap();
    first.set_favourite(a, true).unwrap();
    second.save_listening(&Listening { frame: 9, ..Listening::default() }).unwrap();
    assert_eq!(first.revision().unwrap(), seen);

    second.add_to_playlist("mix", &[d]).unwrap();
    second.remove_from_playlist("mix", 0, a).unwrap();
    second.set_favourite(b, true).unwrap();
    assert_ne!(first.revision().unwrap(), seen);
    // The first still has `c` at index 2.
    first.move_in_playlist("mix", 2, 0, c).unwrap();
    assert_eq!(second.playlists().unwrap()[0].songs, [c, b, d]);
    assert_eq!(first.favourites().unwrap(), [a, b]);
}

#[test]
fn no_playlist_replaces_another() {
    let library = Library::in_memory().unwrap();
    let songs = ids(&container(&library, "album.gba"));
    assert_eq!(library.create_playlist("mix", &songs).unwrap(), "mix");
    assert_eq!(library.create_playlist("mix", &songs).unwrap(), "mix");
    assert_eq!(library.create_playlist("mix", &songs[1..]).unwrap(), "mix (2)");
    assert!(library.rename_playlist("mix (2)", "mix").is_err());
    library.rename_playlist("mix", "whole").unwrap();
    library.delete_playlist("mix (2)").unwrap();
    assert_eq!(library.playlists().unwrap(), [Playlist { name: "whole".into(), songs }]);
}

#[test]
fn the_listening_state_of_version_1_opens_whole() {
    let folder = tempfile::tempdir().unwrap();
    let fixture = fs::read(in_package("tests/fixtures/library-1/library.sqlite")).unwrap();
    fs::write(folder.path().join("library.sqlite"), fixture).unwrap();
    let library = stored_in(folder.path());
    let games = library.games().unwrap();
    let expected = Listening {
        queue: vec![games[1].songs[1].id, games[0].songs[3].id],
        song: Some(games[0].songs[0].id),
        frame: 120,
        source: Source::Playlist("mine".into()),
        volume_percent: Some(85),
        mixer: Some(MixerKind::Studio),
        repeat: Repeat::All,
        is_shuffled: true,
    };
    assert_eq!(library.listening().unwrap(), expected);
}
