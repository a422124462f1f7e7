//! Cartridge and multiboot images, and what `info` and `speech` say of them.

use gaxdeck::game::{Game, OpenOptions};
use gaxdeck::{Address, Image};
use serde_json::json;

use crate::build::{
    FREE, FX_BANK, Folder, ROM, SONGS, album, album_at, poke, sample, word_at, words,
};
use crate::support::{error_of, gaxdeck, json_of, vector};
use crate::{assert_says, column, info, info_in, info_text};

#[test]
fn the_table_names_the_game_its_driver_and_its_songs() {
    let mut command = gaxdeck();
    command.current_dir(vector("containers")).args(["info", "album.gba"]);
    insta::assert_snapshot!(String::from_utf8(crate::support::stdout_of(&mut command)).unwrap(), @"
    Game     album (ZGXE, CRC-32 33E4162A)
    File     album.gba (cartridge image)
    Driver   GAX 3.01 (playback is verified against this driver)
    Artist   Gaxdeck Project
    Params   fx_channels = 2, from the song's header
    Params   mixing_rate = 15769 or 21025, from the song's header
    Effects  6 effects at 0x0800a33c
    Songs    6, 0:47 in all

    Song  Title       Length  Loops to  Channels   Rate  Address
       1  meadow      0:06.4    0:00.0         4  15769  0x080079c8
       2  Title/UI    0:08.6    0:00.0         5  21025  0x08007e04
       3  0x0800808c  0:07.0    0:00.0         6  15769  0x0800808c
       4  twin        0:10.7    0:00.0         4  15769  0x080083a4
       5  twin        0:06.4    0:00.0         5  15769  0x08008610
       6  café’s end  0:07.5    0:00.0         6  15769  0x08008850
    ");
}

#[test]
fn a_game_is_named_by_its_profile_its_tags_its_file_and_only_then_its_header() {
    let folder = Folder::with_set(&[("a", 0, "game=Tagged")]);
    folder.add("Llama (USA).gba", album());
    folder.add("p.toml", "name = 'Chosen'");
    let name = |arguments: &[&str]| info_in(folder.path(), arguments)[0]["name"].clone();
    assert_eq!(name(&["a.minigsf", "--profile", "p.toml"]), "Chosen");
    assert_eq!(name(&["a.minigsf"]), "Tagged");
    assert_eq!(name(&["Llama (USA).gba"]), "Llama (USA)");
    assert_eq!(
        json_of(gaxdeck().args(["info", "--json", "-"]).write_stdin(album()))["name"],
        "ALBUM"
    );
}

#[test]
fn a_dump_without_its_trailing_zeros_keeps_its_last_song() {
    let whole = album()[..SONGS[5] as usize - ROM as usize + 0xC8].to_vec();
    let len = whole.iter().rposition(|&byte| byte != 0).unwrap() + 1;
    let folder = Folder::new();
    let [clean, trimmed] = [folder.add("a.gba", &whole), folder.add("b.gba", &whole[..len])];
    assert_eq!(info(&trimmed)["songs"], info(&clean)["songs"]);
    assert_eq!(first_bytes(&trimmed, "6"), first_bytes(&clean, "6"));
}

#[test]
fn a_bad_instrument_pointer_costs_only_that_instrument() {
    let mut image = album();
    let table = word_at(&image, SONGS[0] + 0x10);
    poke(&mut image, table + 4 * 3, &words(&[0x1234_5678]));
    let file = Folder::new();
    let file = file.add("a.gba", image);
    assert_says(&info(&file)["warnings"], &["instrument 3"]);
    assert_eq!(first_bytes(&file, "1"), first_bytes(&vector("containers/album.gba"), "1"));
}

fn first_bytes(file: &std::path::Path, song: &str) -> Vec<u8> {
    let options = ["--song", song, "--frames", "380", "--format", "s8", "-o", "-"];
    crate::support::stdout_of(gaxdeck().arg("render").arg(file).args(options))
}

#[test]
fn an_unverified_version_is_said_to_follow_the_nearest_verified() {
    let file = vector("gax2/layout-199d.gba");
    assert_says(info_text(&file, &[]), &["GAX 1.99d (not verified: playback follows 2.01D"]);
    assert_eq!(
        info(file)["drivers"],
        json!([{ "version": "1.99d", "verified": false, "follows": "2.01D" }])
    );
}

#[test]
fn the_driver_option_overrides_the_banner_for_the_data_that_it_can_play() {
    let with = |name: &str, driver: &str| {
        let mut command = gaxdeck();
        command.args(["info", "--json", "--driver", driver]).arg(vector("containers").join(name));
        command
    };
    let found = json_of(&mut with("two-games.gba", "3.05A"));
    assert_eq!(column(&found["drivers"], "version"), json!(["2.01D", "3.05A"]));
    assert_says(error_of(&mut with("album.gba", "2.01D")), &["album.gba", "GAX 2.01D cannot play"]);
}

#[test]
fn a_small_image_without_songs_is_tried_as_multiboot() {
    let found = info(Folder::new().add("a.mb", album_at(0x0200_0000)));
    assert_eq!(found["container"], "multiboot");
    assert_eq!(found["songs"][5]["address"], "0x02008850");
}

#[test]
fn each_song_is_paired_with_the_bank_of_its_own_game() {
    let mut image = album();
    image.resize(0x2_0000, 0xFF);
    image.extend(album_at(ROM + 0x2_0000));
    let found = info(Folder::new().add("a.gba", image));
    assert_eq!(
        column(&found["songs"], "fx_bank"),
        json!([["0x0800a33c"; 6], ["0x0802a33c"; 6]].concat())
    );
}

#[test]
fn an_image_needs_no_header_and_no_aligned_length() {
    let mut image = album();
    image[..0xC0].fill(0xFF);
    image.push(0);
    let found = info(Folder::new().add("bare.bin", image));
    assert_eq!((&found["name"], &found["code"]), (&json!("bare"), &json!(null)));
    assert_eq!(found["songs"], info(vector("containers/album.gba"))["songs"]);
}

/// Pointers, small numbers, zeros and noise, as in a game's tables.
fn dense_data(len: usize) -> Vec<u8> {
    let mut state = 0x9E37_79B9_7F4A_7C15_u64;
    let mut bytes = Vec::with_capacity(len);
    for _ in 0..len / 4 {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        let noise = (state >> 24) as u32;
        let word =
            [ROM | noise & 0x01FF_FFFC, noise & 0x001F_000F, 0, noise][(state >> 62) as usize];
        bytes.extend(word.to_le_bytes());
    }
    bytes
}

#[test]
fn a_full_image_of_dense_data_holds_only_its_songs_at_the_very_end() {
    let start = Image::MAX_LEN - album().len();
    let mut image = dense_data(start);
    image.extend(album_at(ROM + start as u32));
    // What lies past 32 MiB has no address.
    image.extend(album());
    let found = info(Folder::new().add("full.gba", image));
    let moved = |address: u32| Address(address + start as u32);
    assert_eq!(column(&found["songs"], "address"), json!(SONGS.map(moved)));
    assert_eq!(column(&found["fx_banks"], "address"), json!([moved(FX_BANK)]));
    let usual = info(vector("containers/album.gba"));
    assert_eq!(column(&found["songs"], "frames"), column(&usual["songs"], "frames"));
}

#[test]
fn an_unreadable_sample_is_reported_and_its_song_kept() {
    let mut image = album();
    let table = word_at(&image, SONGS[0] + 0x14);
    poke(&mut image, table + 12, &words(&[0x100_0000]));
    let found = info(Folder::new().add("a.gba", image));
    assert_eq!(found["songs"].as_array().unwrap().len(), 6);
    assert_says(&found["warnings"], &["sample 1 at", "not wholly inside"]);
}

#[cfg(unix)]
#[test]
fn a_file_may_come_through_a_pipe() {
    for name in ["album.gba", "rom.zip"] {
        let found =
            json_of(gaxdeck().args(["info", "--json", "/dev/stdin"]).write_stdin(sample(name)));
        assert_eq!(found["code"], "ZGXE");
    }
}

#[test]
fn speech_is_listed_and_saved_as_whole_gsm_frames_but_is_no_sample() {
    let frames: Vec<u8> = (0..66).map(|index| 0xD0 | index & 0xF).collect();
    let mut image = album();
    let table = word_at(&image, FX_BANK + 0x14);
    poke(&mut image, FREE, &frames);
    // The gate follows the clip: a frame, a pause of three, and a frame.
    poke(&mut image, FREE + 70, &[0b1000_1000]);
    poke(&mut image, table + 8, &words(&[FREE, 1 << 31 | 70]));
    let game =
        Game::from_image("a", Image::new(Address(ROM), image.clone()), &OpenOptions::default());
    assert_eq!(game.unwrap().fx_banks()[0].bank.sample(1), None);

    let folder = Folder::new();
    let file = folder.add("a.gba", image);
    let clips = json!([{ "number": 1, "effect": 257, "fx_bank": "0x0800a33c", "address": "0x0800a500", "frames": 2, "video_frames": 5 }]);
    assert_eq!(json_of(gaxdeck().args(["speech", "--json"]).arg(&file))["clips"], clips);
    assert_says(info_text(&file, &[]), &["and 1 speech clip at"]);

    let mut save = gaxdeck();
    save.arg("speech").arg(&file).arg("-o").arg(folder.path().join("clips")).assert().success();
    assert_eq!(std::fs::read(folder.path().join("clips/speech-001.gsm")).unwrap(), frames);
    assert_says(error_of(&mut save), &["already exists"]);
    save.arg("--force").assert().success();
}
