//! Choosing a song, and what a profile adds to one.

use gaxdeck::game::{Game, OpenOptions, Selector};
use serde_json::json;

use crate::build::{FREE, Folder, SONGS, album, open, poke, words};
use crate::support::{gaxdeck, json_of, vector};
use crate::{assert_says, column, info_text};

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
