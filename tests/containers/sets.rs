//! A GSF set is an album, as its ripper made it.

use serde_json::json;

use crate::build::{
    FREE, Folder, ROM, SONGS, album, gsf, library, minigsf, open, poke, stub, words,
};
use crate::support::{gaxdeck, json_of, stdout_of, vector};
use crate::{assert_says, column, info, info_error, info_in, rendered, titles};

const HEADER_LEN: usize = 0xC8;

fn first_titles(folder: &Folder, count: usize) -> Vec<String> {
    let game = open(folder.path()).unwrap();
    game.tracks()[..count].iter().map(|track| track.title.clone()).collect()
}

/// The album without the headers of any songs but those `kept`.
fn album_of(kept: &[usize]) -> Vec<u8> {
    let mut image = album();
    for song in (0..SONGS.len()).filter(|song| !kept.contains(song)) {
        poke(&mut image, SONGS[song], &[0; HEADER_LEN]);
    }
    image
}

fn sound(folder: &Folder, arguments: &[&str]) -> Vec<u8> {
    let mut command = gaxdeck();
    command.current_dir(folder.path()).arg("render").args(arguments);
    stdout_of(command.args(["--frames", "30", "--format", "s8", "-o", "-"]))
}

#[test]
fn each_minigsf_is_a_track_and_a_song_keeps_its_number() {
    let found = info(vector("containers/set"));
    let expected = [
        ("AGB-ZGXE-USA-0800808c", 3),
        ("cafes end", 6),
        ("edited", 4),
        ("layered", 6),
        ("meadow", 1),
        ("Café = café", 5),
        ("Prairie été 草原", 1),
        ("Title/UI", 2),
        ("twin", 4),
        ("twin", 5),
    ];
    assert_eq!(titles(&found), json!(expected.map(|(title, _)| title)));
    assert_eq!(column(&found["songs"], "number"), json!(expected.map(|(_, number)| number)));
    assert_eq!((&found["name"], &found["trimmed"]), (&json!("Album"), &json!(false)));
    assert_says(&found["warnings"], &["by-index.minigsf could not be read"]);
    let game = open(vector("containers/set")).unwrap();
    let fourth = game.track(&"4".parse().unwrap()).unwrap();
    assert_eq!(fourth.rip.as_ref().unwrap().file_name.as_os_str(), "twin-080083a4.minigsf");
}

#[test]
fn a_folder_and_its_files_on_the_command_line_render_alike() {
    let names = ["1 Opening", "2 Town", "10 - Game Over"];
    let folder = Folder::with_set(&[(names[0], 4, ""), (names[1], 0, ""), (names[2], 5, "")]);
    folder.add("notes.txt", "PSF\x22\0");
    let expected =
        ["01 Opening", "02 Town", "03 Game Over", "04 Title_UI", "05 0x0800808c", "06 twin"];
    assert_eq!(rendered(folder.path(), &[".", "--all"]), expected);
    let globbed = ["1 Opening.minigsf", "10 - Game Over.minigsf", "2 Town.minigsf"];
    assert_eq!(rendered(folder.path(), &globbed), expected[..3]);
    let all = [&globbed[..], &["notes.txt", "set.gsflib", "--all"]].concat();
    assert_eq!(rendered(folder.path(), &all), expected);
    assert_eq!(rendered(folder.path(), &[globbed[1]]), ["10 café’s end"]);

    let songs = &info(folder.path())["songs"];
    assert_eq!(column(songs, "extra"), json!([false, false, false, true, true, true]));
    assert_eq!(column(songs, "track"), json!([1, 2, 3, 4, 5, 6]));
}

#[test]
fn the_order_is_that_of_the_tags_else_the_playlist_else_the_names() {
    let folder = Folder::with_set(&[("a", 0, ""), ("a (slow)", 0, ""), ("b", 1, ""), ("c", 2, "")]);
    assert_eq!(first_titles(&folder, 4), ["a", "a (slow)", "b", "c"]);
    folder.add("!list.m3u", "# Quest\r\nC.minigsf\r\nD:\\Rips\\b.minigsf\r\n");
    assert_eq!(first_titles(&folder, 4), ["c", "b", "a", "a (slow)"]);
    let named = info_in(folder.path(), &["a.minigsf", "b.minigsf", "c.minigsf", "!list.m3u"]);
    assert_eq!(column(&named, "container"), json!(["gsf_set"]));
    assert_eq!(named[0]["songs"][0]["title"], "c");
    folder.add("c.minigsf", minigsf(2, "disc=2\ntrack=1"));
    assert_eq!(first_titles(&folder, 1), ["b"]);
    folder.add("b.minigsf", minigsf(1, "track=10/12"));
    folder.add("a.minigsf", minigsf(0, "track=02"));
    assert_eq!(first_titles(&folder, 4), ["a", "b", "c", "a (slow)"]);
}

#[test]
fn discs_that_are_only_folders_are_not_shuffled_together() {
    let tags = |track| format!("track={track}\n_lib=../set.gsflib");
    let [first, second] = [tags(1), tags(2)];
    let files = [("1/d", 0, &*first), ("1/c", 1, &second), ("2/b", 2, &first), ("2/a", 3, &second)];
    assert_eq!(first_titles(&Folder::with_set(&files), 4), ["d", "c", "b", "a"]);
}

#[test]
fn two_minigsfs_for_one_song_each_keep_their_parameters() {
    let folder = Folder::with_set(&[("01 Theme", 0, "")]);
    let mut faster = stub(0);
    faster[12..14].copy_from_slice(&31537_u16.to_le_bytes());
    folder.add("02 Theme (hi-fi).minigsf", gsf(FREE, &faster, "_lib=set.gsflib"));
    assert_eq!(rendered(folder.path(), &[".", "--all"])[..2], ["01 Theme", "02 Theme (hi-fi)"]);
    assert_eq!(
        sound(&folder, &[".", "--track", "2"]),
        sound(&folder, &["02 Theme (hi-fi).minigsf"])
    );
    assert_eq!(sound(&folder, &[".", "--song", "1"]), sound(&folder, &["01 Theme.minigsf"]));
}

#[test]
fn complete_files_of_one_game_are_one_album() {
    let folder = Folder::new();
    for (name, song) in [("01 Opening", 3), ("02 Town", 0), ("03 Ending", 1)] {
        folder.add(format!("{name}.gsf"), gsf(ROM, &album_of(&[song]), "game=Quest"));
    }
    assert_eq!(rendered(folder.path(), &[".", "--all"]), ["01 Opening", "02 Town", "03 Ending"]);
    assert_eq!(sound(&folder, &[".", "--track", "3"]), sound(&folder, &["03 Ending.gsf"]));
    assert_eq!(open(folder.path()).unwrap().reopen().unwrap().tracks().len(), 3);

    folder.add("other.gsf", gsf(ROM, &album_of(&[0]), "game=Another"));
    assert_eq!(column(&info_in(folder.path(), &["."]), "name"), json!(["Another", "Quest"]));
    assert_eq!(titles(&info_in(folder.path(), &[".", "--member", "Quest"])[0])[1], "Town");
}

#[test]
fn complete_files_that_were_not_trimmed_choose_where_they_differ() {
    let folder = Folder::new();
    for (name, song) in [("a", 4), ("b", 1), ("c", 2)] {
        let mut image = album();
        poke(&mut image, FREE, &stub(song));
        folder.add(format!("{name}.gsf"), gsf(ROM, &image, ""));
    }
    let found = info(folder.path());
    assert_eq!(column(&found["songs"], "number"), json!([5, 2, 3, 1, 4, 6]));
    assert_eq!(found["songs"][0]["params"], json!({ "fx_channels": 4 }));
}

#[test]
fn middle_libraries_make_one_album_and_each_file_sounds_as_it_does_alone() {
    let header = |song: usize| album()[(SONGS[song] - ROM) as usize..][..HEADER_LEN].to_vec();
    let folder = Folder::new();
    folder.add("set.gsflib", gsf(ROM, &album_of(&[0]), ""));
    folder.add("town.gsflib", gsf(SONGS[1], &header(1), "_lib=set.gsflib"));
    folder.add("cave.gsflib", gsf(SONGS[2], &header(2), "_lib=set.gsflib"));
    // This one changes the volume of a song that the others have too.
    folder.add("soft.gsflib", gsf(SONGS[0] + 8, &[0x40, 0], "_lib=set.gsflib"));
    let files =
        [("1 Cave", 2, "cave"), ("2 Soft", 0, "soft"), ("3 Town", 1, "town"), ("4 Loud", 0, "set")];
    for (name, song, library) in files {
        folder.add(format!("{name}.minigsf"), minigsf(song, format!("_lib={library}.gsflib")));
    }
    assert_eq!(titles(&info(folder.path())), json!(["Cave", "Soft", "Town", "Loud"]));
    let sounds = ["1", "2", "3", "4"].map(|track| sound(&folder, &[".", "--track", track]));
    assert_eq!(sounds, files.map(|(name, ..)| sound(&folder, &[&format!("{name}.minigsf")])));
    assert_ne!(sounds[1], sounds[3]);
}

#[test]
fn a_set_has_one_identity_for_profiles() {
    let with_library = Folder::with_set(&[("a", 0, ""), ("b", 1, "")]);
    let complete = Folder::new();
    for (name, song) in [("a", 0), ("b", 1)] {
        complete.add(format!("{name}.minigsf"), gsf(ROM, &album_of(&[song]), "game=Quest"));
    }
    for folder in [with_library, complete] {
        let config = Folder::new();
        let run = |line: &str| {
            let mut command = gaxdeck();
            command.env("GAXDECK_CONFIG", config.path()).current_dir(folder.path());
            command.args(line.split(' '));
            command
        };
        let table = config.add("t.csv", "game,bank\n0,1\n");
        run("fx import a.minigsf --table").arg(table).assert().success();
        let mut saved = std::fs::read_dir(config.path().join("profiles")).unwrap().flatten();
        let saved = saved.find(|it| it.path().extension().is_some_and(|it| it == "toml")).unwrap();
        let text = std::fs::read_to_string(saved.path()).unwrap();
        std::fs::write(saved.path(), format!("name = 'Saved'\n{text}")).unwrap();
        for file in ["a.minigsf", "b.minigsf", "."] {
            assert_eq!(json_of(run("info --json").arg(file))["name"], "Saved", "{file}");
        }
    }
}

#[test]
fn a_profile_for_one_minigsfs_image_still_applies_to_it() {
    let folder = Folder::with_set(&[("a", 0, "")]);
    let mut image = album();
    poke(&mut image, FREE, &stub(0));
    let crc32 = crc32fast::hash(&image);
    folder.add("profiles/old.toml", format!("crc32 = '{crc32:08X}'\n[songs.names]\n1 = 'Old'"));
    let mut command = gaxdeck();
    command.env("GAXDECK_CONFIG", folder.path()).current_dir(folder.path());
    assert_eq!(titles(&json_of(command.args(["info", "--json", "a.minigsf"])))[0], "Old");
}

#[test]
fn the_only_library_stands_in_for_a_missing_one_with_one_warning() {
    let lost = "_lib=AGB-ZGXE-USA.gsflib";
    let folder = Folder::with_set(&[("a", 0, lost), ("b", 1, lost), ("c", 2, lost)]);
    let found = info(folder.path());
    assert_eq!(found["songs"][2]["title"], "c");
    assert_eq!(found["warnings"].as_array().unwrap().len(), 1);
    assert_says(&found["warnings"], &["`AGB-ZGXE-USA.gsflib` is missing", "`set.gsflib`"]);
    folder.add("second.gsflib", library());
    assert_says(info_error(folder.path().join("a.minigsf")), &["is missing: it was not found"]);
}

#[cfg(unix)]
#[test]
fn a_library_is_found_beside_a_links_target() {
    let set = Folder::with_set(&[("a", 0, ""), ("b", 1, "")]);
    let favourites = Folder::new();
    for (link, target) in [("1 Best.minigsf", "b.minigsf"), ("2 Next.minigsf", "a.minigsf")] {
        std::os::unix::fs::symlink(set.path().join(target), favourites.path().join(link)).unwrap();
    }
    assert_eq!(info(favourites.path().join("1 Best.minigsf"))["warnings"], json!([]));
    assert_eq!(first_titles(&favourites, 2), ["Best", "Next"]);
    assert_eq!(open(favourites.path()).unwrap().reopen().unwrap().tracks()[0].title, "Best");
}

#[test]
fn minigsfs_on_the_command_line_share_one_image() {
    let folder = Folder::with_set(&[]);
    let names: Vec<_> = (1..=100).map(|number| format!("{number}.minigsf")).collect();
    for (index, name) in names.iter().enumerate() {
        folder.add(name, gsf(FREE, &words(&[SONGS[index % 6]]), "_lib=set.gsflib"));
    }
    let found = info_in(folder.path(), &names.iter().map(String::as_str).collect::<Vec<_>>());
    assert_eq!(column(&found, "songs"), json!([info(folder.path())["songs"]]));
    assert_eq!(column(&found[0]["songs"], "minigsf"), json!(names));
}
