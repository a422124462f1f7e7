//! Names and tags in code pages, and in either Unicode form.

use encoding_rs::{Encoding, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};
use serde_json::json;

use crate::build::{Folder, album, library, minigsf, zip, zip_with_raw_names};
use crate::{info, titles};

fn encoded(text: &str, encoding: &'static Encoding) -> Vec<u8> {
    encoding.encode(text).0.into_owned()
}

#[test]
fn tags_read_rightly_in_any_code_page() {
    let folder = Folder::with_set(&[]);
    for (title, game, encoding) in [
        ("草原のテーマ", "ためしのゲーム", SHIFT_JIS),
        ("Конец игры", "Прыжок героя", WINDOWS_1251),
        ("L’été", "Château perdu", WINDOWS_1252),
    ] {
        let tags = encoded(&format!("title={title}\ngame={game}"), encoding);
        let found = info(folder.add("a.minigsf", minigsf(0, tags)));
        assert_eq!([&found["songs"][0]["title"], &found["name"]], [title, game]);
    }
}

#[test]
fn a_title_too_short_to_tell_is_read_as_the_rest_of_its_set() {
    let folder = Folder::with_set(&[("3", 2, "title=Été\nutf8=1")]);
    folder.add("1.minigsf", minigsf(0, encoded("title=山", SHIFT_JIS)));
    folder.add("2.minigsf", minigsf(1, encoded("title=草原のテーマ", SHIFT_JIS)));
    assert_eq!(
        titles(&info(folder.path())).as_array().unwrap()[..3],
        ["山", "草原のテーマ", "Été"]
    );
}

#[test]
fn a_zips_names_may_be_shift_jis_with_a_backslash_in_a_character() {
    let [library_name, first, second] =
        ["ソラ.gsflib", "01 草原.minigsf", "02 表のソラ.minigsf"].map(|it| encoded(it, SHIFT_JIS));
    let archive = zip_with_raw_names(&[
        (&library_name, library()),
        (b"another.gsflib", Vec::new()),
        (&first, minigsf(0, [b"_lib=", &library_name[..]].concat())),
        (&second, minigsf(1, "_lib=ソラ.gsflib")),
    ]);
    let found = info(Folder::new().add("a.zip", archive));
    assert_eq!(titles(&found).as_array().unwrap()[..2], ["草原", "表のソラ"]);
    assert_eq!((&found["member"], &found["warnings"]), (&json!("ソラ.gsflib"), &json!([])));
}

#[test]
fn a_zips_names_may_be_in_the_code_page_of_dos_or_of_windows() {
    let folder = Folder::new();
    for (raw, name) in [
        (&b"Pok\x82llama.gba"[..], "Pokéllama"),
        (b"Pok\xE9llama.gba", "Pokéllama"),
        (b"Llama\x92s Quest.gba", "Llama’s Quest"),
        (b"\xCA\xEE\xED\xE5\xF6 \xE8\xE3\xF0\xFB.gba", "Конец игры"),
    ] {
        assert_eq!(info(folder.add("a.zip", zip_with_raw_names(&[(raw, album())])))["name"], name);
    }
}

#[test]
fn a_library_is_found_whatever_the_form_or_code_page_of_its_name() {
    for tag in ["_lib=Pokéllama.gsflib".as_bytes(), b"_lib=POK\xC9LLAMA.gsflib"] {
        let folder = Folder::new();
        let files = [("Poke\u{301}llama.gsflib", library()), ("01.minigsf", minigsf(0, tag))];
        for (name, bytes) in &files {
            folder.add(format!("set/{name}"), bytes);
        }
        for path in [folder.add("mac.zip", zip(files)), folder.path().join("set")] {
            let found = info(path);
            assert_eq!((&found["name"], &found["warnings"]), (&json!("Pokéllama"), &json!([])));
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn names_on_disk_may_be_windows_1252() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    let folder = Folder::new();
    folder.add(OsStr::from_bytes(b"CAF\xC9.gsflib"), library());
    let minigsf = minigsf(2, "_lib=café.gsflib");
    let file = folder.add(OsStr::from_bytes(b"l\x92\xE9t\xE9.minigsf"), minigsf);
    assert_eq!(info(file)["songs"][2]["title"], "l’été");
    let found = info(folder.path());
    assert_eq!((&found["songs"][0]["title"], &found["warnings"]), (&json!("l’été"), &json!([])));
}
