//! Choosing a song, and what a profile adds to one.

use std::time::Duration;

use gaxdeck::album;
use gaxdeck::game::{Game, OpenOptions, Selector};
use gaxdeck::render::{Ending, Length, RenderOptions};
use serde_json::json;

use crate::build::{FREE, Folder, SONGS, album, gsf, open, poke, words};
use crate::support::{gaxdeck, json_of, vector};
use crate::{assert_says, column, info_in, info_text, rendered};

fn number(game: &Game, selector: Selector) -> Result<usize, String> {
    game.track(&selector).map(|track| track.number).map_err(|error| error.to_string())
}

fn with_profile(file: impl AsRef<std::path::Path>, profile: &std::path::Path) -> Game {
    let mut options = OpenOptions::default();
    options.profile = Some(profile.into());
    Game::open(file, &options).unwrap()
}

#[test]
fn a_song_is_chosen_by_number_address_or_title() {
    let game = open(vector("containers/album.gba")).unwrap();
    assert_eq!(number(&game, "2".parse().unwrap()), Ok(2));
    assert_eq!(number(&game, "0x080083A4".parse().unwrap()), Ok(4));
    assert_eq!(number(&game, Selector::Title("MEADOW".into())), Ok(1));
    assert_eq!(number(&game, Selector::Title("CAFÉ".into())), Ok(6));
    for (selector, cause) in [
        (Selector::Number(0), "no song 0: the songs are numbered 1 to 6"),
        ("0x08000000".parse().unwrap(), "no song at 0x08000000"),
        (Selector::Title("twin".into()), "fits songs 4 (twin), 5 (twin)"),
        (Selector::Title("8".into()), "no song is called `8`"),
        (Selector::GameNumber(1), "not known"),
    ] {
        assert_says(number(&game, selector).unwrap_err(), &["album.gba", cause]);
    }
}

#[test]
fn a_title_that_is_a_number_is_not_a_song_number() {
    let folder = Folder::new();
    let profile = folder.add("p.toml", "[songs.names]\n1 = \"3\"\n");
    let game = with_profile(vector("containers/album.gba"), &profile);
    assert_eq!(number(&game, Selector::Title("3".into())), Ok(1));
    assert_eq!(number(&game, "3".parse().unwrap()), Ok(3));
}

#[test]
fn a_song_table_gives_game_numbers_and_shows_unused_songs() {
    let mut image = album();
    poke(&mut image, FREE, &words(&[SONGS[4], 0, SONGS[0], SONGS[4], SONGS[1]]));
    let folder = Folder::new();
    let (file, profile) =
        (folder.add("a.gba", image), folder.add("p.toml", "[a2m]\nengine = true\n"));
    assert_eq!(number(&with_profile(&file, &profile), Selector::GameNumber(2)), Ok(1));

    let options = ["--sort", "game", "--profile", profile.to_str().unwrap()];
    let songs = &json_of(gaxdeck().args(["info", "--json"]).arg(&file).args(options))["songs"];
    assert_eq!(column(songs, "number"), json!([5, 1, 2, 3, 4, 6]));
    assert_eq!(column(songs, "game_numbers"), json!([[0, 3], [2], [4], [], [], []]));
    assert_eq!(info_text(&file, &options).matches("unused").count(), 3);
}

#[test]
fn a_game_goes_by_its_own_numbers_where_they_are_known() {
    let folder = Folder::new();
    folder.add("a.gba", album());
    folder.add("p.toml", format!("[songs]\norder = [{}, 0, {}]", SONGS[5], SONGS[0]));
    let files = rendered(folder.path(), &["a.gba", "--all", "--profile", "p.toml"]);
    assert_eq!(files[..3], ["01 café’s end", "02 meadow", "03 Title_UI"]);
    let by_number = ["a.gba", "--all", "--profile", "p.toml", "--sort", "number"];
    assert_eq!(rendered(folder.path(), &by_number)[5], "06 café’s end");
}

#[test]
fn several_songs_are_chosen_by_a_list() {
    let folder = Folder::with_set(&[("1 Dawn", 4, ""), ("2 Noon", 0, ""), ("3 Dusk", 2, "")]);
    assert_eq!(
        rendered(folder.path(), &[".", "--song", "1,3-4,1"]),
        ["02 Noon", "03 Dusk", "05 twin"]
    );
    assert_eq!(rendered(folder.path(), &[".", "--track", "1-2"]), ["01 Dawn", "02 Noon"]);
    for (list, cause) in [("5-3", "rises"), ("1,,2", "expected numbers"), ("1-65535", "no more")] {
        let run = gaxdeck().args(["render", "-o", "-", "--song", list]).assert().code(2);
        assert_says(String::from_utf8_lossy(&run.get_output().stderr), &[cause]);
    }
}

#[test]
fn a_profile_moves_and_hides_songs() {
    let folder = Folder::with_set(&[("1 Dawn", 4, ""), ("2 Noon", 0, ""), ("3 Dusk", 2, "")]);
    folder.add(
        "p.toml",
        "[songs.settings]\n3 = { place = 1 }\n5 = { hidden = true }\n2 = { place = 99 }",
    );
    let files = rendered(folder.path(), &[".", "--all", "--profile", "p.toml"]);
    assert_eq!(files, ["01 Dusk", "02 Noon", "03 twin", "04 café’s end", "05 Title_UI"]);
    assert_eq!(rendered(folder.path(), &[".", "--song", "5", "--profile", "p.toml"]), ["06 Dawn"]);
}

#[test]
fn a_songs_ending_is_the_callers_else_the_profiles_else_the_minigsfs() {
    let folder = Folder::with_set(&[("a", 0, "length=20\nfade=3")]);
    let ending = |settings: &str, change: fn(&mut RenderOptions)| {
        let profile = folder.add("p.toml", format!("[songs.settings]\n1 = {{ {settings} }}"));
        let game = with_profile(folder.path(), &profile);
        let mut options = RenderOptions::default();
        options.usual_fade = Duration::from_secs(7);
        change(&mut options);
        let options = album::recording(&game, &game.tracks()[0], &options).options;
        (options.length, options.fade.map(|fade| fade.as_secs()), options.loops)
    };
    let seconds = |seconds| Some(Length::Time(Duration::from_secs(seconds)));
    assert_eq!(ending("", |_| {}), (seconds(23), Some(3), 2));
    assert_eq!(ending("fade = 1", |_| {}), (seconds(21), Some(1), 2));
    assert_eq!(ending("length = 9", |_| {}), (seconds(9), Some(3), 2));
    assert_eq!(ending("loops = 5", |_| {}), (None, Some(3), 5));
    assert_eq!(ending("loops = 5", |it| it.ending = Ending::Stop), (None, None, 2));
    let frames = |options: &mut RenderOptions| options.length = Some(Length::Frames(4));
    assert_eq!(ending("fade = 1", frames), (Some(Length::Frames(4)), None, 2));
}

#[test]
fn a_recording_has_the_minigsfs_tags_under_the_profiles() {
    let tags = "game=Quest\nartist=A\nyear=2004-05-06\ngenre=Platform\ngsfby=R\ndisc=2\ntrack=9";
    let folder = Folder::with_set(&[("a", 3, tags)]);
    let profile = "[tags]\ngenre = 'Chip'\n[songs.settings]\n4 = { artist = 'B' }";
    let profile = folder.add("p.toml", profile);
    let metadata = |file: &std::path::Path| {
        let game = with_profile(file, &profile);
        album::recording(&game, game.selected().unwrap(), &RenderOptions::default()).metadata
    };
    let alone = metadata(&folder.path().join("a.minigsf"));
    let texts = [&alone.album, &alone.artist, &alone.date, &alone.genre, &alone.ripper];
    assert_eq!(texts, ["Quest", "B", "2004-05-06", "Chip", "R"]);
    assert_eq!((alone.disc, alone.track, alone.track_total), (Some(2), Some(9), None));
    let in_set = metadata(folder.path());
    assert_eq!((in_set.track, in_set.track_total), (Some(1), Some(6)));
}

#[test]
fn each_parameter_is_shown_with_its_origin() {
    let folder = Folder::with_set(&[("a", 0, "")]);
    folder.add("p.toml", "[params]\nfx_channels = 3\nvolume = 200");
    let songs = &info_in(folder.path(), &[".", "--profile", "p.toml"])[0]["songs"];
    assert_eq!(songs[0]["params"], json!({ "fx_channels": 4, "volume": 200 }));
    let origins = json!({ "fx_channels": "minigsf", "volume": "profile", "mixing_rate": "header" });
    assert_eq!(songs[0]["param_origins"], origins);
    let profile = folder.path().join("p.toml");
    assert_says(
        info_text(folder.path(), &["--profile", profile.to_str().unwrap()]),
        &["fx_channels = 3 (songs 2-6), from the profile", "= 4 (song 1), from the minigsf"],
    );
}

#[test]
fn a_profiles_rate_yields_to_a_minigsfs() {
    let folder = Folder::new();
    let profile = folder.add("p.toml", "[rates]\nmusic = 13380\n");
    let rate =
        |name: &str| with_profile(vector(name), &profile).selected().unwrap().mix_rate().nominal();
    assert_eq!(
        ["containers/set/meadow.minigsf", "containers/set/edited.minigsf"].map(rate),
        [13380, 31537]
    );
}

#[test]
fn without_a_file_the_demo_is_opened() {
    let found = json_of(gaxdeck().args(["info", "--json"]));
    assert_eq!(found["file"], "demo:");
    assert!(!found["songs"].as_array().unwrap().is_empty());
    assert_says(open("demo:absent").unwrap_err(), &["no such demo"]);
}

#[test]
fn a_minigsf_whose_song_is_unknown_does_not_render_another() {
    let folder = Folder::with_set(&[]);
    let minigsf = folder.add("a.minigsf", gsf(FREE, &[0x55; 24], "_lib=set.gsflib"));
    let mut render = gaxdeck();
    render.arg("render").arg(minigsf).args(["--frames", "1", "--format", "s8", "-o", "-"]);
    let outcome = render.assert().code(1);
    let message = String::from_utf8_lossy(&outcome.get_output().stderr);
    assert_says(message, &["not known which song", "--song"]);
    render.args(["--song", "2"]).assert().success();
}
