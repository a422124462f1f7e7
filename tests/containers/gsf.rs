//! Libraries, and which song a minigsf means.

use serde_json::json;

use crate::build::{
    FREE, Folder, ROM, SONGS, album, album_at, gsf, open, poke, psf, sample, words, zlib,
};
use crate::support::{gaxdeck, stdout_of, vector};
use crate::{assert_says, column, info, info_error, info_text};

const LIB: &str = "_lib=album.gsflib\n";
const PATCH: u32 = FREE + 0x100;

fn with_library(image: &[u8]) -> Folder {
    let folder = Folder::new();
    folder.add("album.gsflib", gsf(ROM, image, ""));
    folder
}

fn selected(folder: &Folder, patch: &[u8], tags: &str) -> Option<u32> {
    let game = open(folder.add("song.minigsf", gsf(PATCH, patch, tags))).unwrap();
    game.selected().map(|track| track.song.address.0)
}

#[test]
fn a_trimmed_set_takes_titles_from_tags_and_then_from_file_names() {
    let found = info(vector("containers/trimmed"));
    assert_eq!(column(&found["songs"], "title"), json!(["Meadow", "The End"]));
    assert_eq!(column(&found["songs"], "length_s"), json!([20.0, 20.0]));
    assert_eq!((&found["trimmed"], &found["warnings"]), (&json!(true), &json!([])));
}

#[test]
fn a_length_of_zero_is_no_length_and_the_drivers_bytes_ignore_tags() {
    let folder = with_library(&album());
    let render = |tags: &str, format| {
        let file = folder.add("a.minigsf", gsf(PATCH, &words(&[SONGS[0]]), &[LIB, tags].concat()));
        stdout_of(gaxdeck().arg("render").arg(file).args(["--format", format, "-o", "-"]))
    };
    assert!(render("length=0", "wav") == render("", "wav"));
    assert!(render("length=2\nvolume=0.5", "s8") == render("", "s8"));
    assert!(render("length=2", "wav").len() < render("", "wav").len());
}

#[test]
fn any_aligned_word_of_a_patch_can_name_the_song() {
    let folder = with_library(&album());
    assert_eq!(selected(&folder, &words(&[7, SONGS[4]]), LIB), Some(SONGS[4]));
    assert_eq!(selected(&folder, &[&[0][..], &words(&[SONGS[4]])].concat(), LIB), None);
}

#[test]
fn an_index_goes_through_the_song_array_and_is_called_a_guess() {
    let mut image = album();
    poke(&mut image, FREE, &words(&[SONGS[3], 0, SONGS[0], SONGS[5]]));
    let folder = with_library(&image);
    let chosen = [0, 1, 2, 3, 4].map(|index| selected(&folder, &[index], LIB));
    assert_eq!(chosen, [Some(SONGS[3]), None, Some(SONGS[0]), Some(SONGS[5]), None]);

    let file = folder.add("song.minigsf", gsf(PATCH, &[2, 0], LIB));
    assert_eq!(info(&file)["selected_is_guess"], true);
    assert_says(&info(&file)["warnings"], &["is a guess", "array at 0x0800a500"]);
    assert_says(info_text(&file, &[]), &["song 1, meadow (a guess)"]);
}

#[test]
fn a_pointer_to_the_song_array_settles_its_leading_zeros() {
    let mut image = album();
    poke(&mut image, FREE, &words(&[FREE + 8, 0, 0, 0, SONGS[1], SONGS[2]]));
    assert_eq!(selected(&with_library(&image), &[2], LIB), Some(SONGS[1]));
}

#[test]
fn a_named_song_need_not_pass_the_scanners_tests() {
    let mut image = album();
    poke(&mut image, SONGS[1] + 0x80, &[0xFF; 0x20]);
    poke(&mut image, SONGS[1] + 0x1E, &[0xFF; 2]);
    let folder = with_library(&image);
    assert_eq!(open(folder.path()).unwrap().tracks().len(), 5);
    assert_eq!(selected(&folder, &words(&[SONGS[1]]), LIB), Some(SONGS[1]));
}

#[test]
fn a_rip_may_end_inside_its_last_header() {
    let folder = with_library(&album()[..(SONGS[5] - ROM) as usize + 0x64]);
    assert_eq!(open(folder.path()).unwrap().tracks().len(), 6);
}

#[test]
fn a_multiboot_gsf_loads_into_work_memory() {
    let folder = Folder::new();
    let found = info(folder.add("a.gsf", gsf(0x0200_0000, &album_at(0x0200_0000), "")));
    assert_eq!(found["songs"][0]["address"], "0x020079c8");
    assert_says(info_error(folder.add("b.gsf", gsf(0x0203_FFFF, &[1, 2], ""))), &["256 KiB"]);
}

#[test]
fn a_program_with_fewer_bytes_than_it_states_plays_with_a_warning() {
    let program = [words(&[ROM, ROM, 50_000]), album()].concat();
    let found = info(Folder::new().add("a.gsf", psf(&zlib(&program), "")));
    assert_eq!(found["warnings"], json!(["a.gsf holds only 43008 of its 50000 bytes"]));
}

#[test]
fn libraries_nest_nine_deep_and_no_deeper() {
    let folder = Folder::new();
    folder.add("0", gsf(ROM, &album(), ""));
    let files: Vec<_> =
        (1..=10).map(|n| folder.add(n.to_string(), psf(&[], &format!("_lib={}", n - 1)))).collect();
    assert_eq!(open(&files[8]).unwrap().tracks().len(), 6);
    assert_says(info_error(&files[9]), &["depth limit of 10"]);
}

#[test]
fn libraries_cannot_multiply() {
    let folder = Folder::new();
    let mut file = folder.add("0", gsf(ROM, &album(), ""));
    for level in 0..8 {
        let tags: String = (2..20).map(|n| format!("_lib{n}={level}\n")).collect();
        file = folder.add((level + 1).to_string(), psf(&[], &tags));
    }
    assert_says(info_error(file), &["limit of 32 libraries"]);
}

#[test]
fn an_absolute_library_path_is_refused() {
    let folder = with_library(&album());
    let real = folder.path().join("album.gsflib");
    for name in [real.to_str().unwrap(), r"C:\album.gsflib", r"\album.gsflib"] {
        let file = folder.add("song.minigsf", psf(&[], &format!("_lib={name}")));
        assert_says(info_error(file), &["absolute path"]);
    }
}

#[test]
fn discs_in_folders_of_their_own_are_still_one_album() {
    let folder = with_library(&album());
    for (name, song) in [("1/Dawn.minigsf", SONGS[0]), ("2/Dusk.minigsf", SONGS[1])] {
        folder.add(name, gsf(PATCH, &words(&[song]), r"_lib=..\ALBUM.gsflib"));
    }
    let game = open(folder.path()).unwrap();
    assert_eq!([0, 1, 3].map(|index| &game.tracks()[index].title), ["Dawn", "Dusk", "twin"]);
}

#[test]
fn a_damaged_minigsf_costs_its_album_only_that_name() {
    let folder = with_library(&album());
    folder.add("Dawn.minigsf", gsf(PATCH, &words(&[SONGS[0]]), LIB));
    let mut damaged = gsf(PATCH, &words(&[SONGS[1]]), LIB);
    damaged[20] ^= 1;
    folder.add("Bad.minigsf", damaged);
    let found = info(folder.path());
    assert_eq!(found["songs"][0]["title"], "Dawn");
    assert_says(&found["warnings"], &["Bad.minigsf", "CRC"]);
}

#[test]
fn a_damaged_library_is_the_file_that_is_named() {
    let folder = Folder::new();
    folder.add("album.gsflib", sample("broken/bad-crc.gsf"));
    let file = folder.add("song.minigsf", gsf(PATCH, &[0], LIB));
    assert_says(info_error(file), &["album.gsflib: ", "CRC"]);
}

#[test]
fn a_minigsf_that_lost_its_tags_is_not_put_down_to_another_driver() {
    assert_says(
        info_error(Folder::new().add("a.minigsf", gsf(PATCH, &words(&[SONGS[0]]), ""))),
        &["no `_lib` tag"],
    );
}

#[test]
fn a_rip_without_gax_data_is_put_down_to_mp2k() {
    assert_says(
        info_error(Folder::new().add("a.gsf", gsf(ROM, &[7; 999], ""))),
        &["most likely", "MP2K"],
    );
}
