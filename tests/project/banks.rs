//! What a bank keeps, and banks over a megabyte.

use gaxdeck::game::Game;
use gaxdeck::project::PackOptions;

use crate::common::{Folder, for_driver, game_of, song_sound, wav8};

/// Three one-shot samples that end within a frame, with `padding` unused bytes before each.
fn padded(padding: usize) -> Folder {
    let folder = Folder::small();
    folder.write("padding.wav", wav8(&vec![99; padding]));
    let (mut list, mut instruments) = (String::new(), String::new());
    for number in 1..=3 {
        let ramp: Vec<_> = (0..700).map(|at| (at * number % 200 - 100) as i8).collect();
        folder.write(&format!("{number}.wav"), wav8(&ramp));
        list += &format!("\"padding.wav\", \"{number}.wav\", ");
        instruments += &format!("[instrument.{number}]\nsample = \"{number}.wav\"\n");
    }
    folder.write("instruments.toml", format!("samples = [{list}]\n{instruments}"));
    folder.write("a.song", "[pattern a]\n0 | C-4 1 |\n2 | E-4 2 |\n4 | G-4 3 |\n7 | |");
    folder
}

#[test]
fn a_bank_with_several_silent_blocks_sounds_as_its_small_equivalent() {
    let (small, large) = (padded(10).game(), padded(900_000).game());
    let silence = |game: &Game| {
        let runs = game.image().bytes().split(|&byte| byte != 0x80);
        runs.filter(|run| run.len() >= 2048).count()
    };
    assert_eq!((silence(&small), silence(&large)), (1, 3));
    let sound = song_sound(&small.tracks()[0]);
    assert!(sound.iter().any(|&value| value > 90));
    assert!(song_sound(&large.tracks()[0]) == sound);
    assert!(Folder::unpacked(&large).pack().unwrap() == *large.image());
}

#[test]
fn before_3_04_such_a_bank_is_refused_since_its_sounds_do_not_end() {
    let project = padded(900_000).project();
    let mut options = for_driver("3.01");
    let error = project.pack(&options).unwrap_err().to_string();
    assert!(error.contains("over the limit of 1 MB for GAX 3.01"), "{error}");
    options.insist = true;
    let insisted = project.pack(&options).unwrap();
    assert_eq!(insisted.warnings.len(), 1);
    let sound = |image| song_sound(&game_of(image).tracks()[0]);
    assert!(sound(insisted.image) != sound(project.pack(&PackOptions::default()).unwrap().image));
}

#[test]
fn order_gaps_speech_deleted_numbers_and_stored_slopes_survive() {
    let folder = Folder::small();
    folder.write("gap.wav", wav8(&[1, 2, 3]));
    folder.write("hello.gsm", [0xD7; 99]);
    folder.write(
        "instruments.toml",
        r#"samples = [
            { number = 9, file = "a.wav" },
            { filler = "gap.wav" },
            { number = 300, speech = "hello.gsm", gate = "81 10" },
            { number = 2, file = "gap.wav" },
        ]
        [instrument.1]
        waves = [{ sample = "a.wav" }, { sample = 12, tune = 5 }]
        envelope = [[0, 255], [10, 0, -77]]"#,
    );
    let game = folder.game();
    let bank = &game.tracks()[0].song.bank;
    let start = bank.sample(9).unwrap().address;
    assert_eq!(
        (bank.speech[0].number, bank.speech[0].address, bank.speech[0].len),
        (300, start + 35, 99)
    );
    assert_eq!((bank.sample(2).unwrap().address, bank.sample(12)), (start + 136, None));
    let again = Folder::unpacked(&game);
    assert!(again.pack().unwrap() == *game.image());
    let text = again.read("instruments.toml");
    for kept in ["gate = \"81 10\"", "{ number = 12 }", "[10, 0, -77]", "filler = "] {
        assert!(text.contains(kept), "{kept} in {text}");
    }
}

#[test]
fn a_number_beyond_the_last_instrument_or_sample_still_has_an_entry() {
    let folder = Folder::small();
    folder.write("instruments.toml", "[instrument.1]\nsample = 40\n");
    let game = folder.game();
    let bank = &game.tracks()[0].song.bank;
    assert_eq!((bank.instruments.len(), bank.sample(40), &bank.warnings[..]), (256, None, &[][..]));
}

#[test]
fn jingle_lists_and_reverb_memory_survive_in_both_generations() {
    let folder = Folder::small();
    folder.write("project.toml", "format = 1\nsongs = ['a.song', 'b.song']\njingles = ['b.song']");
    folder.write("b.song", "reverb = { channels = 1, taps = [[300, 4]] }\n[pattern a]\n0 | | | |");
    folder.edit(
        "a.song",
        "rows",
        "reverb = { channels = 1, taps = [[100, 4]], memory_ms = 120 }\nrows",
    );
    let unpacked = |driver| {
        Folder::unpacked(&game_of(folder.project().pack(&for_driver(driver)).unwrap().image))
    };
    assert!(unpacked("2.01D").read("project.toml").contains("jingles = [\"songs/02.song\"]"));
    let text = unpacked("3.01").read("songs/01.song");
    for kept in ["memory_ms = 120 }", "jingle_channels = 3\n", "jingle_memory_ms = 300\n"] {
        assert!(text.contains(kept), "{kept} in {text}");
    }
}
