//! `unpack`, `pack` and `demo` on the command line.

use assert_cmd::Command;

use crate::common::Folder;
use crate::support::{error_of, gaxdeck, json_of, stdout_of, vector};

fn in_folder(folder: &Folder, arguments: &str) -> Command {
    let mut command = gaxdeck();
    command.current_dir(folder.path()).args(arguments.split(' '));
    command
}

#[test]
fn nothing_is_written_if_one_file_is_in_the_way() {
    for (command, file) in [("unpack -o .", "effects.toml"), ("demo .", "comet-courier.gba")] {
        let folder = Folder::empty();
        folder.write(file, "mine");
        assert!(error_of(&mut in_folder(&folder, command)).contains("already exists"));
        assert_eq!((folder.files().len(), folder.read(file)), (1, "mine".into()));
        in_folder(&folder, command).arg("--force").assert().success();
        assert!(folder.files().len() > 40);
    }
}

#[test]
fn unpack_names_the_song_that_reads_outside_its_samples() {
    let run =
        in_folder(&Folder::empty(), "unpack -o out").arg(vector("gax2/patterns.gba")).assert();
    let messages = String::from_utf8_lossy(&run.success().get_output().stderr).into_owned();
    assert!(messages.contains("song 6 \"sweep\" at 0x08004e48 reads outside"), "{messages}");
}

#[test]
fn into_lists_its_changes_and_never_writes_to_the_original() {
    let folder = Folder::empty();
    let rom = std::fs::read(vector("games/moon-llama.gba")).unwrap();
    let path = folder.write("rom.gba", &rom);
    in_folder(&folder, "unpack rom.gba -o .").assert().success();
    folder.edit("effects.toml", "\n[effect.1]\n", "\n[effect.255]\nsample = 1\n[effect.1]\n");
    in_folder(&folder, "pack . --into rom.gba -o ./rom.gba --force").assert().code(2);
    let list = stdout_of(&mut in_folder(&folder, "pack . --into rom.gba -o new.gba"));
    assert!(String::from_utf8(list).unwrap().contains("the two table pointers of the effect bank"));
    assert!(std::fs::read(path).unwrap() == rom);
}

#[test]
fn the_table_of_a_profile_is_unpacked_and_applies_to_the_packed_image() {
    let folder = Folder::empty();
    folder.write("rom.gba", std::fs::read(vector("games/pebble-knight.gba")).unwrap());
    let table = &crate::support::read_json(vector("games/pebble-knight.truth.json"))["table"];
    let (address, count) = (&table["address"], &table["count"]);
    folder.write(
        "profile.toml",
        format!(
            "format = 1\n[effects.layout]\naddress = {address}\ncount = {count}\nstride = 1\n\
             none = 255\nbank = {{ offset = 0, type = 'u8' }}"
        ),
    );
    in_folder(&folder, "unpack rom.gba --profile profile.toml -o one").assert().success();
    in_folder(&folder, "pack one -o packed.gba").assert().success();
    in_folder(&folder, "unpack packed.gba --profile one/table.toml -o two").assert().success();
    assert_eq!(*count, folder.read("one/table.toml").matches("bank = ").count());
    assert_eq!(folder.read("one/table.toml"), folder.read("two/table.toml"));
    assert!(!folder.read("one/project.toml").contains("code"));
}

#[test]
fn a_project_without_a_title_goes_by_its_folder_however_it_is_opened() {
    let folder = Folder::small();
    let name = folder.path().file_name().unwrap().to_str().unwrap();
    for path in [".", "project.toml", folder.path().to_str().unwrap()] {
        assert_eq!(json_of(in_folder(&folder, "info --json").arg(path))["name"], name, "{path}");
    }
}

#[test]
fn a_table_is_saved_in_a_project_through_its_own_file() {
    let folder = Folder::empty();
    in_folder(&folder, "unpack -o .").assert().success();
    folder.write("new.csv", "game,bank,name\n7,2,Seven");
    let import = "fx import . --table new.csv --force";
    let refusal = in_folder(&folder, import).assert().code(1).get_output().stderr.clone();
    assert!(String::from_utf8(refusal).unwrap().contains("name it with --profile"));
    in_folder(&folder, import).args(["--profile", "table.toml"]).assert().success();
    let rows = &json_of(&mut in_folder(&folder, "fx list . --json"))["rows"];
    assert_eq!(rows.as_array().unwrap().len(), 1);
    assert_eq!((&rows[0]["game"], &rows[0]["name"]), (&7.into(), &"Seven".into()));
}
