//! Effect tables, profiles, the search and comparisons.

use crate::build::{album, words};
use crate::trial::{MIB, Trial, each, noise, wav};

#[test]
fn a_table_has_4096_rows_in_4_mib() {
    let csv = |titles: usize, rows| {
        format!("{}game,bank,name\n", "title\n".repeat(titles))
            + &each(rows, |game| format!("{game},{},{}\n", game % 20 + 1, "x".repeat(1000)))
    };
    let (trial, list) = (Trial::new(), "fx list --table a.csv");
    trial.add("a.csv", csv(32, 4096)).says(list, "\n4096 ");
    // The rows, and four effects that none of them reaches.
    trial.says("fx compare demo: demo: --table a.csv --table a.csv --by sound", "4100 same");
    trial.add("a.csv", csv(0, 4097)).refuses(list, "limit of 4096 rows");
    trial.add("a.csv", csv(33, 1)).refuses(list, "expected a header row");
    trial.add_padded("a.csv", "", 4 * MIB + 1).refuses(list, "limit of 4 MiB");
    trial.add("a.csv", "game,bank\n65535,1").says(list, "\n65535 ");
    trial.add("a.csv", "game,bank\n65536,1").refuses(list, "out of range");
}

#[test]
fn a_profile_has_4_mib_and_4096_rows() {
    let rows = |count| {
        "[effects.rows]\n".to_owned() + &each(count, |game| format!("{game} = {{ bank = 1 }}\n"))
    };
    let (trial, list) = (Trial::new(), "fx list --profile a.toml");
    trial.add("a.toml", rows(4096)).says(list, "\n4096 ");
    trial.add("a.toml", rows(4097)).refuses(list, "limit of 4096 effect rows");
    let order = |len| format!("[songs]\norder = [{}]", "0,".repeat(len / 2));
    trial.add("a.toml", order(4 * MIB - 20)).says(list, "effects in the bank");
    trial.add("a.toml", order(4 * MIB)).refuses(list, "limit of 4 MiB");
}

#[test]
fn the_search_reads_3000000_instructions() {
    // In Thumb code: push, add 62 times, and pop.
    let function = words(&[&[0x3001_B500][..], &[0x3001_3001; 30], &[0xBD00_3001]].concat());
    let image = [album(), function.repeat(31 * MIB / function.len())].concat();
    Trial::new().add("a.gba", image).says("fx find a.gba", "the limit is 3000000 instructions");
}

#[test]
fn a_comparison_has_64_games() {
    let compare =
        |games: usize| format!("fx compare{}", " demo: demo:lantern-bay".repeat(games / 2));
    Trial::new().says(&compare(64), "in several games").refuses(&compare(66), "limit of 64 games");
}

/// A project of 255 effects. Each plays one sample of noise slowly, at a pitch of its own.
fn long_effects(trial: &Trial, folder: &str, seed: usize) {
    trial.add(&format!("{folder}/project.toml"), "format = 1\neffects = ['e.toml']");
    trial.add(&format!("{folder}/a.wav"), wav(1000, &noise(seed, 116_000)));
    let effect =
        |number| format!("[effect.{number}]\nsample = 'a.wav'\ntune = {}\n", 4 * number - 4);
    trial.add(&format!("{folder}/e.toml"), each(255, effect));
}

#[test]
fn an_effect_has_115_seconds_and_a_page_96_mib_of_sound() {
    let trial = Trial::new().within(1024);
    for (seed, folder) in ["a", "b", "c"].into_iter().enumerate() {
        long_effects(&trial, folder, seed);
    }
    let list = trial.output("fx list a");
    assert!(list.contains("1     loops") && list.contains(" 114."), "{list}");
    trial.says("fx compare a b c -o a.html", "Wrote a.html");
    let page = std::fs::read_to_string(trial.path("a.html")).unwrap();
    assert!(page.contains("<button disabled") && page.contains("10.04 s"));
    assert!(page.len() < 97 * MIB * 4 / 3 + 2 * MIB, "{}", page.len());
}

#[test]
fn a_speech_clip_plays_for_6500_frames() {
    let trial = Trial::new();
    trial.add("a/project.toml", "format = 1\ndriver = '3.05A'\neffects = ['e.toml']");
    trial.add("a/a.wav", wav(8000, &noise(0, 100)));
    let samples = "samples = ['a.wav', { number = 2, speech = 'a.gsm' }]";
    trial.add("a/e.toml", format!("{samples}\n[effect.1]\nsample = 'a.wav'"));
    for frames in [6500, 20_000] {
        trial.add("a/a.gsm", vec![0xD8; 33 * frames]).says("fx list a", "108.83 s");
        trial.says("fx render a -b 258 -o a.wav --force", "Wrote");
    }
}
