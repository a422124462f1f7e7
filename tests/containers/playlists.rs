//! Playlists, and standard input.

use gaxdeck::game::{Game, OpenOptions};
use serde_json::json;

use crate::build::{Folder, album, library, minigsf, open, sample, zip};
use crate::support::{gaxdeck, json_of};
use crate::{assert_says, column, info, info_error, info_in, json_lines, rendered, titles};

fn set() -> Folder {
    Folder::with_set(&[
        ("01 Opening", 4, "track=1"),
        ("02 Town", 0, ""),
        ("03 Boss é", 5, "track=3"),
    ])
}

#[test]
fn a_playlist_is_an_album_of_just_its_lines() {
    let folder = set();
    let file = folder.add("!list.m3u", "# Quest\r\n03 Boss é.minigsf\r\n01 Opening.minigsf\r\n");
    assert_eq!(rendered(folder.path(), &["!list.m3u", "--all"]), ["01 Boss é", "02 Opening"]);
    assert_eq!(open(file).unwrap().reopen().unwrap().album().len(), 2);
}

#[test]
fn a_playlist_reads_alike_however_it_was_saved() {
    let folder = set();
    let boss = folder.path().join("03 Boss é.minigsf");
    let url = format!("file://{}", boss.display()).replace(' ', "%20").replace('é', "%C3%A9");
    let utf16 = "\u{FEFF}..\\03 Boss é.minigsf\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    let texts: [Vec<u8>; 6] = [
        "\u{FEFF}#EXTM3U\n#EXTINF:3,Boss\n\n../03 Boss é.minigsf".into(),
        b"..\\03 BOSS \xC9.minigsf\r\x1A".into(),
        "  \"./../03 Boss e\u{301}.minigsf\" \n".into(),
        boss.to_str().unwrap().into(),
        url.into(),
        utf16.collect(),
    ];
    for text in texts {
        let found = info(folder.add("lists/a.M3U8", &text));
        assert_eq!(titles(&found), json!(["Boss é"]), "{}", String::from_utf8_lossy(&text));
    }
    let moved = folder.add("moved.m3u", "C:\\Music\\Quest\\02 Town.minigsf");
    assert_eq!(titles(&info(moved)), json!(["Town"]));
}

#[test]
fn a_bad_line_is_named_and_the_others_still_open() {
    let folder = set();
    let file =
        folder.add("a.m3u", "gone.minigsf\nhttp://example.invalid/a\n02 Town.minigsf\na.m3u");
    let run = gaxdeck().args(["info", "--json"]).arg(file).assert().code(1);
    assert_eq!(titles(&json_lines(&run.get_output().stdout)[0]), json!(["Town"]));
    let messages = String::from_utf8_lossy(&run.get_output().stderr);
    assert_says(messages, &["`gone.minigsf`, which was not", "network", "inside a playlist"]);
    assert_says(info_error(folder.add("b.m3u", "#EXTM3U\n")), &["lists no file"]);
}

#[test]
fn a_playlist_can_mix_games_and_name_one_song_of_each() {
    let folder = set();
    folder.add("roms.zip", zip([("a.gba", album())]));
    let lines = "roms.zip/a.gba::GAX,2\n02 Town.minigsf\nroms.zip/a.gba::GAX,1\ndemo:::GAX,1";
    let file = folder.add("mix.m3u8", lines);
    let numbers = |in_playlist_order| -> Vec<Vec<usize>> {
        let mut options = OpenOptions::default();
        options.in_playlist_order = in_playlist_order;
        let games = Game::open_all(&file, &options).unwrap().map(Result::unwrap);
        games.map(|game| game.album().iter().map(|track| track.number).collect()).collect()
    };
    assert_eq!(numbers(false), [vec![2, 1], vec![1], vec![1]]);
    assert_eq!(numbers(true), [[2], [1], [1], [1]]);
}

#[test]
fn a_playlist_in_an_archive_orders_its_set_and_stays_inside() {
    let folder = Folder::new();
    let outside = folder.add("outside.gba", album());
    let members = [
        ("s/set.gsflib", library()),
        ("s/a.minigsf", minigsf(0, "")),
        ("s/b.minigsf", minigsf(1, "")),
        ("s/list.m3u", b"b.minigsf".into()),
        ("s/out.m3u", format!("../../outside.gba\n{}", outside.display()).into()),
    ];
    assert_eq!(titles(&info(folder.add("set.zip", zip(members))))[0], "b");
    assert_eq!(
        titles(&info_in(folder.path(), &["set.zip", "--member", "list.m3u"])[0]),
        json!(["b"])
    );
    let mut command = gaxdeck();
    command.current_dir(folder.path()).args(["info", "set.zip", "--member", "out.m3u"]);
    command.assert().code(1).stdout("");
}

#[test]
fn a_dash_reads_any_kind_of_file_from_standard_input() {
    let folder = set();
    let piped = |bytes| {
        json_of(
            gaxdeck().current_dir(folder.path()).args(["info", "--json", "-"]).write_stdin(bytes),
        )
    };
    assert_eq!(column(&piped(sample("set.zip"))["songs"], "title"), json!(["Meadow", "The End"]));
    assert_eq!(piped(minigsf(1, ""))["selected_song"], "0x08007e04");
    assert_eq!(titles(&piped(b"#EXTM3U\n02 Town.minigsf".into())), json!(["Town"]));
}
