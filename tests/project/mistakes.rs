//! What people write by mistake, and what they write that is no mistake.

use gaxdeck::ErrorKind;

use crate::common::{Folder, SONG, wav8};
use crate::support::{error_of, gaxdeck};

fn error_with(file: &str, text: &str) -> String {
    let folder = Folder::small();
    folder.write(file, text);
    folder.error()
}

#[test]
fn a_mistake_in_a_song_has_its_line_its_text_and_what_was_expected() {
    for (text, start) in [
        ("[pattern a]\n\n0 | H-4 01 |", "line 3: `H-4`: expected a note from C-0 to F-10"),
        ("[pattern a]\n0 | F#10 |", "line 2: `F#10`: expected a note"),
        ("[pattern a]\n0 | C-4 0A |", "line 2: `0A`: expected an instrument's number in decimal"),
        ("[pattern a]\n0 | C-4 01 X00 |", "line 2: `X00`: expected a command"),
        ("[pattern a]\n0 | C-4 01 ... E-4 |", "line 2: `E-4`: expected | after"),
        ("[pattern a]\nC-4 01 | E-4 01", "line 2: `C-4 01 | E-4 01`: expected a row like"),
        ("[pattern a]\n4 | |\n4 | |", "line 3: `4`: expected row 5 or a later one"),
        (
            "rows = 4\n[pattern a]\n4 | |",
            "line 3: `4 | |`: this is row 4, but `rows = 4` ends at row 3",
        ),
        ("[pattern a]\n[pattern A]", "line 2: `A`: expected a name that no other pattern has"),
        ("[patern a]", "line 1: `[patern a]`: expected [order] or [pattern NAME]"),
        ("[order]\nb\n[pattern a]", "line 2: `b`: expected the name of a [pattern]"),
        (
            "[order]\na\na a\n[pattern a]",
            "line 3: `a a`: expected 1 channels as in the first order",
        ),
        ("[order]\na+200\n[pattern a]", "line 2: `+200`: expected a transpose"),
        ("[order]\na 1 2\n[pattern a]", "line 2: `a`: expected one transpose"),
        ("[order]\na\nloop\n[pattern a]", "line 3: `loop`: expected a line of pattern names"),
        ("title = 'x'", "line 1: expected at least one [pattern NAME]"),
        ("\nvolumen = 3\n[pattern a]", "line 2: `volumen`: expected one of these keys: title,"),
        ("volume = 0.5\n[pattern a]", "line 1: `0.5`: expected a whole number from 0 to 65535"),
        ("rows =\u{A0}4\n[pattern a]", "line 1: `4`: expected a plain space"),
        ("title = Tune\n[pattern a]", "line 1: `Tune`: expected text in quotes"),
        ("title = '歌'\n[pattern a]", "line 1: `'歌'`: titles are stored in Windows-1252"),
    ] {
        let error = error_with("a.song", text);
        assert!(error.starts_with(&format!("a.song: {start}")), "{error}");
    }
}

#[test]
fn a_mistake_in_a_bank_has_its_line_its_text_and_what_was_expected() {
    for (keys, start) in [
        ("sample = 'b.wav'", "line 2: `'b.wav'`: No such file"),
        ("tune = 1", "line 1: `[instrument.1]`: expected a key like sample ="),
        (
            "sample = 1\nenvelope = [[0, 256]]",
            "line 3: `[0, 256]`: expected a point as [frame, level] or [frame, level, slope], with a level from 0 to 255",
        ),
        ("sample = 1\nenvelope = [0, 255]", "line 3: `0`: expected a point as [frame, level]"),
        (
            "sample = 1\nsteps = [\n'+0 w1',\n'+4 w1 jump']",
            "line 5: `'+4 w1 jump'`: expected a command",
        ),
        ("sample = 1\nsustain = -1", "line 3: `-1`: expected a whole number from 0 to 255"),
        ("sample = 1\nloop = [0, 4, 8]", "line 3: `[0, 4, 8]`: expected [start, end]"),
        ("sample = 1\nvibrato = { depth = 3 }", "line 3: `{ depth = 3 }`: expected the key `rate`"),
        (
            "sample = 'A.wav'",
            "line 2: `'A.wav'`: there is no such file, but a.wav, whose name differs in case",
        ),
        (
            r#"sample = "samples\a.wav""#,
            r#"line 2: `sample = "samples\a.wav"`: a backslash in double quotes"#,
        ),
        (
            r#"sample = "samples\tom.wav""#,
            r#"line 2: `"samples\tom.wav"`: a backslash in double quotes"#,
        ),
        ("sample = “a.wav”", "line 2: `“a.wav”`: curly quotes"),
        ("sample = 1\n[effect.1]", "line 3: `[effect.1]`: expected a section like [instrument.1]"),
        ("sample = 1\nloop = true", "line 3: `true`: expected [start, end]"),
        ("sample = 1\nwaves = []", "line 2: `1`: expected this key inside `waves`"),
        (
            "sample = 1\n[instrument.01]\nsample = 1",
            "line 1: `[instrument.1]`: expected only one instrument 1",
        ),
        ("sample = 1\n[instrument.bass]", "line 3: `[instrument.bass]`: expected a section like"),
    ] {
        let error = error_with("instruments.toml", &format!("[instrument.1]\n{keys}"));
        assert!(error.starts_with(&format!("instruments.toml: {start}")), "{error}");
    }
}

#[test]
fn a_later_format_is_refused_before_its_keys_are() {
    let error = error_with("project.toml", "format = 2\ncolour = 'red'");
    assert_eq!(
        error,
        "project.toml: line 1: `2`: project format 2, but this gaxdeck reads format 1"
    );
}

#[test]
fn a_song_that_is_listed_twice_is_refused() {
    let error = error_with("project.toml", "format = 1\nsongs = ['a.song', './a.song']");
    assert_eq!(error, "project.toml: line 2: `'./a.song'`: expected each file only once");
}

#[test]
fn what_games_do_but_people_seldom_mean_is_a_warning() {
    let folder = Folder::small();
    folder.edit("a.song", "A-4 01", "A-4 02");
    folder.edit("instruments.toml", "loop", "sustain = 1\nloop");
    let project = folder.project();
    let [sustain, instrument] = project.warnings() else { panic!("{:?}", project.warnings()) };
    assert!(sustain.ends_with("line 3: `1`: expected a point of the envelope, counted from 0"));
    assert!(instrument.contains("a.song: line 3: `A-4 02 ...`: the bank has no such instrument"));
}

#[test]
fn what_will_not_sound_as_meant_is_a_warning() {
    for (file, old, new, expected) in [
        (
            "a.song",
            "01 ...",
            "01 037 | ... .. 047",
            "`A-4 01 037`: GAX ignores this command; an arpeggio",
        ),
        ("a.song", "01 ...", "01 448", "`A-4 01 448`: GAX ignores this command; vibrato"),
        (
            "a.song",
            "01 ...",
            "01 F7D",
            "each row last 2.1 s; for about 125 beats a minute write F07",
        ),
        ("a.song", "rows", "volume = 9000\nrows", "`9000`: 256 is full volume"),
        ("a.song", "rows", "rate = 48000\nrows", "`48000`: the driver's highest rate is 42049"),
        ("instruments.toml", "32]", "800]", "the loop ends after the 32 frames of the WAV file"),
        ("instruments.toml", "32]", "8]", "the loop leaves 24 of the WAV file's 32 frames unheard"),
    ] {
        let folder = Folder::small();
        folder.edit(file, old, new);
        let project = folder.project();
        let [warning] = project.warnings() else { panic!("{new}: {:?}", project.warnings()) };
        assert!(warning.contains(expected), "{warning}");
    }
}

#[test]
fn a_manifest_that_notepad_has_misnamed_is_named() {
    let folder = Folder::small();
    let manifest = folder.path().join("project.toml");
    std::fs::rename(&manifest, manifest.with_extension("toml.txt")).unwrap();
    let error = error_of(gaxdeck().arg("info").arg(folder.path()));
    assert!(error.contains("is called project.toml.txt; rename it to project.toml"), "{error}");
}

#[test]
fn each_limit_is_named_when_passed() {
    let long_pattern = |index: usize| {
        let rows = format!("| C-4 01 C{index:02X} |\n").repeat(511);
        format!("[pattern p{index}]\n{rows}")
    };
    for (file, text, limit) in [
        ("a.song", (0..34).map(long_pattern).collect(), "64 KiB of patterns in a song"),
        ("a.song", format!("[pattern a]\n0 {}", "|".repeat(34)), "32 channels"),
        ("a.song", format!("[order]\n{}\n[pattern a]", "a ".repeat(33)), "32 channels"),
        ("a.song", format!("[order]\n{}[pattern a]", "a\n".repeat(256)), "255 orders"),
        ("a.song", "[pattern a]\n511 | |".into(), "511 rows"),
        ("a.song", "[pattern a]\n0 | C-4 256 |".into(), "255 instruments"),
        ("instruments.toml", "[instrument.256]".into(), "255 instruments"),
        ("instruments.toml", format!("samples = {:?}", ["large.wav"; 34]), "32 MiB"),
    ] {
        let folder = Folder::small();
        folder.write(file, &text);
        if limit == "32 MiB" {
            folder.write("large.wav", wav8(&[0; 1_000_000]));
        }
        let error = folder.pack().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Limit, "{error}");
        assert!(error.to_string().ends_with(&format!("over the limit of {limit}")), "{error}");
    }
}

#[test]
fn a_path_cannot_leave_the_folder() {
    let (folder, other) = (Folder::small(), Folder::small());
    let outside = other.path().join("a.song");
    let beside = format!("../{}/a.song", other.path().file_name().unwrap().display());
    let mut paths =
        vec![outside.display().to_string(), beside, r"..\a.song".into(), r"C:\a.song".into()];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, folder.path().join("link.song")).unwrap();
        paths.push("link.song".into());
    }
    for path in paths {
        folder.write("project.toml", format!("format = 1\nsongs = ['{path}']"));
        assert!(
            folder.error().ends_with("a path that stays inside the project's folder"),
            "{path}"
        );
    }
}

#[test]
fn files_read_the_same_however_they_were_saved() {
    let clean = Folder::small().pack().unwrap();
    let ways: [fn(&str) -> Vec<u8>; 6] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{FEFF}{text}").into(),
        |text| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.replace(' ', "\t").replace('\n', " \t\n\t").into(),
        |text| text.trim_end().to_lowercase().into(),
    ];
    for way in ways {
        let folder = Folder::small();
        for file in ["project.toml", "a.song", "instruments.toml"] {
            folder.write(file, way(&folder.read(file)));
        }
        assert!(folder.pack().unwrap() == clean);
    }
}

#[test]
fn every_spelling_of_a_row_means_the_same() {
    let packed = |row: &str| {
        let folder = Folder::small();
        folder.write("a.song", SONG.replace("00 | A-4 01 ... |", row));
        folder.pack().unwrap()
    };
    for row in ["|a#4 1", "0|Bb4 001 ---|# comment", "00 | bb4 01 000 | # a | b\n1 | --- -- --- |"]
    {
        assert!(packed(row) == packed("00 | A#4 01 ... |"), "{row}");
    }
    assert!(packed("| off") == packed("| === .. ... |"));
}
