//! What holds for the output of every command.

use std::fs;
use std::path::Path;

use assert_cmd::Command;
use tempfile::TempDir;

use crate::support::{error_of, gaxdeck, stdout_of, vector};

/// A folder with a game as `g.gba` and its project as `p`.
fn desk() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::copy(vector("games/moon-llama.gba"), folder.path().join("g.gba")).unwrap();
    stdout_of(&mut run(&folder, "unpack g.gba -o p"));
    folder
}

fn run(folder: &TempDir, words: &str) -> Command {
    let mut command = gaxdeck();
    command.current_dir(folder).env("GAXDECK_CONFIG", folder.path().join("config"));
    command.args(words.split(' '));
    command
}

/// Every file below `folder`, with its bytes.
fn contents(folder: &Path) -> Vec<(String, Vec<u8>)> {
    let entries = walkdir::WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
    let read = |path: std::path::PathBuf| {
        (path.display().to_string(), fs::read(&path).unwrap_or_default())
    };
    let mut all: Vec<_> = entries.map(read).collect();
    all.sort();
    all
}

/// The message of a command that fails, whether as an error or as a mistake in its use.
fn refusal(command: &mut Command) -> String {
    String::from_utf8(command.assert().failure().get_output().stderr.clone()).unwrap()
}

#[cfg(unix)]
#[test]
fn an_input_is_never_an_output() {
    let folder = desk();
    let path = |name: &str| folder.path().join(name);
    // These names promise no kind of file, so only their being the input is against them.
    fs::copy(path("g.gba"), path("rom")).unwrap();
    std::os::unix::fs::symlink("rom", path("soft")).unwrap();
    fs::hard_link(path("rom"), path("hard")).unwrap();
    let before = contents(folder.path());
    let to_a_file = [
        "render rom --frames 5 -o",
        "export midi rom -s 1 -o",
        "export sf2 rom -o",
        "export xm rom -s 1 -o",
        "fx export rom -o",
        "fx render rom -g 1 -o",
        "pack p --into rom -o",
    ];
    let mut commands: Vec<String> = to_a_file
        .iter()
        .flat_map(|words| ["rom", "soft", "hard"].map(|output| format!("{words} {output}")))
        .collect();
    commands.push("unpack p -o p".into());
    for words in commands {
        for force in ["", " --force"] {
            let message = refusal(&mut run(&folder, &format!("{words}{force}")));
            assert!(message.contains("is an input"), "{words}{force}: {message}");
        }
    }
    assert!(contents(folder.path()) == before);
}

#[test]
fn a_file_is_what_its_extension_says() {
    let folder = desk();
    let effect = crate::project_file("examples/comet-courier/effects/coin.wav");
    fs::copy(effect, folder.path().join("p/x.wav")).unwrap();
    let before = contents(folder.path());
    for (words, instead) in [
        ("render g.gba -o x.mid", "`gaxdeck export midi`"),
        ("render g.gba -o x.minigsf", "`gaxdeck export gsf`"),
        ("render g.gba -o x.M4A", "not written"),
        ("render g.gba --all -o album.flac", "folder"),
        ("export midi g.gba -s 1 -o x.wav", "`gaxdeck render`"),
        ("export xm g.gba -s 1 -o x.it", "not written"),
        ("fx export g.gba -o x.xlsx", "not written"),
        ("fx render g.gba -g 1 -o x.csv", "`gaxdeck fx export`"),
        ("pack p -o p/project.toml --force", "`gaxdeck unpack`"),
        ("render g.gba -o g.gba --force", "`gaxdeck pack`"),
        ("pack p -o x.ips", "`gaxdeck pack --into`"),
        ("fx find g.gba --save --profile x.csv", "`gaxdeck fx export`"),
        ("fx replace g.gba -g 1 p/x.wav -o -", "needs a file's name"),
        ("unpack g.gba -o x.zip", "not written"),
    ] {
        let message = refusal(&mut run(&folder, words));
        assert!(message.contains(instead), "{words}: {message}");
    }
    assert!(contents(folder.path()) == before);
}

#[cfg(unix)]
fn in_shell(folder: &TempDir, script: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_gaxdeck")]).current_dir(folder);
    shell.env("GAXDECK_CONFIG", folder.path().join("config"));
    shell
}

#[cfg(unix)]
#[test]
fn a_project_is_replaced_whole_or_not_at_all() {
    let folder = desk();
    fs::write(folder.path().join("p/notes.txt"), "mine").unwrap();
    let before = contents(folder.path());
    // No file may pass 2 KiB, as on a disk that fills up half-way.
    error_of(&mut in_shell(&folder, "ulimit -f 4; $0 unpack demo:lantern-bay -o p --force"));
    assert!(contents(folder.path()) == before);

    stdout_of(&mut run(&folder, "unpack demo:lantern-bay -o p --force"));
    assert_eq!(fs::read_to_string(folder.path().join("p/notes.txt")).unwrap(), "mine");
    let first_frames =
        |game| stdout_of(&mut run(&folder, &format!("render {game} --frames 30 --format s8 -o -")));
    assert!(first_frames("p") == first_frames("demo:lantern-bay"));
}

#[cfg(target_os = "linux")]
#[test]
fn standard_output_can_be_named_even_when_it_is_a_file() {
    let folder = desk();
    let render = "render g.gba --frames 5 --format s8 -o";
    stdout_of(&mut in_shell(&folder, &format!("$0 {render} /dev/stdout > out")));
    let piped = stdout_of(&mut run(&folder, &format!("{render} -")));
    assert!(!piped.is_empty() && fs::read(folder.path().join("out")).unwrap() == piped);
}

#[cfg(target_os = "linux")]
#[test]
fn writing_needs_no_links_permissions_or_special_renames() {
    const FAT: &str = "#include <errno.h>
        #define REFUSE(name) int name() { errno = EPERM; return -1; }
        REFUSE(link) REFUSE(linkat) REFUSE(renameat2) REFUSE(chmod) REFUSE(fchmod) REFUSE(flock)";
    let folder = desk();
    fs::write(folder.path().join("fat.c"), FAT).unwrap();
    let script = "set -e; cc -w -shared -fPIC fat.c -o fat.so; export LD_PRELOAD=./fat.so
        $0 render g.gba --frames 5 -o new.wav; $0 render g.gba --frames 9 -o new.wav --force
        $0 fx find g.gba --save >/dev/null; cat new.wav";
    let written = stdout_of(&mut in_shell(&folder, script));
    stdout_of(&mut run(&folder, "render g.gba --frames 9 -o usual.wav"));
    assert!(written == fs::read(folder.path().join("usual.wav")).unwrap());
}

#[test]
fn saves_at_once_lose_nothing() {
    let folder = desk();
    std::thread::scope(|scope| {
        for number in 1..=8 {
            let sheet = format!("game,name\n{number},Sound {number}\n");
            fs::write(folder.path().join(format!("{number}.csv")), sheet).unwrap();
            let mut import = run(&folder, &format!("fx import g.gba --table {number}.csv"));
            scope.spawn(move || stdout_of(&mut import));
        }
    });
    let list = String::from_utf8(stdout_of(&mut run(&folder, "fx list g.gba"))).unwrap();
    assert_eq!(list.matches("Sound ").count(), 8, "{list}");
}

#[test]
fn the_playlist_that_orders_a_set_is_an_input() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["AGB-ZGXE-USA.gsflib", "meadow.minigsf", "tagged.minigsf"] {
        fs::copy(vector("containers/set").join(name), folder.path().join(name)).unwrap();
    }
    let name = crate::support::json_of(&mut run(&folder, "info . --json"))["name"].clone();
    let playlist = folder.path().join(format!("{}.m3u8", name.as_str().unwrap()));
    fs::write(&playlist, "meadow.minigsf\n").unwrap();
    let message = refusal(&mut run(&folder, "render . --all --frames 1 -o . --force"));
    assert!(message.contains("is an input"), "{message}");
    assert_eq!(fs::read_to_string(playlist).unwrap(), "meadow.minigsf\n");
}

#[test]
fn imports_at_once_lose_no_song() {
    let folder = tempfile::tempdir().unwrap();
    let import = |number: usize| {
        let module = folder.path().join(format!("{number}.mod"));
        fs::copy(crate::project_file("benches/data/dense.mod"), module).unwrap();
        stdout_of(&mut run(&folder, &format!("import {number}.mod -o p")));
    };
    import(0);
    std::thread::scope(|scope| {
        for number in 1..=4 {
            scope.spawn(move || import(number));
        }
    });
    let manifest = fs::read_to_string(folder.path().join("p/project.toml")).unwrap();
    assert_eq!(manifest.matches(".song").count(), 5, "{manifest}");
}

#[test]
fn unpacking_again_clears_away_only_what_it_wrote_and_nobody_has_edited() {
    let folder = desk();
    let path = |name: &str| folder.path().join("p").join(name);
    let mut songs: Vec<_> =
        fs::read_dir(path("songs")).unwrap().map(|it| it.unwrap().path()).collect();
    songs.sort();
    let (edited, untouched) = (&songs[0], &songs[1]);
    let own = path("songs/06-my-own.song");
    fs::copy(untouched, &own).unwrap();
    let manifest = fs::read_to_string(path("project.toml")).unwrap();
    let manifest = manifest.replace("songs = [", "songs = [\"songs/06-my-own.song\",");
    fs::write(path("project.toml"), manifest).unwrap();
    fs::write(edited, fs::read_to_string(edited).unwrap() + "# Mine.\n").unwrap();

    stdout_of(&mut run(&folder, "unpack demo:lantern-bay -o p --force"));
    assert_eq!([&own, edited, untouched].map(|song| song.exists()), [true, true, false]);
}

#[test]
fn a_list_of_unpacked_files_reaches_nothing_outside_its_project() {
    let folder = desk();
    let rom = folder.path().join("g.gba");
    let crc32 = crc32fast::hash(&fs::read(&rom).unwrap());
    let list = format!("{crc32:08X} ../g.gba\n{crc32:08X} {}\n", rom.display());
    fs::write(folder.path().join("p/.unpacked.txt"), list).unwrap();
    stdout_of(&mut run(&folder, "unpack demo:lantern-bay -o p --force"));
    assert!(rom.exists());
}

#[test]
fn several_games_lead_to_the_option_that_takes_them_all() {
    let folder = desk();
    for command in ["render", "export midi", "export samples"] {
        let message = error_of(&mut run(&folder, &format!("{command} g.gba demo: -o out")));
        assert!(message.ends_with("(--all takes them all)\n"), "{message}");
    }
    assert!(error_of(&mut run(&folder, "unpack g.gba demo: -o out")).ends_with("(name one)\n"));
}
