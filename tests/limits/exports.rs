//! What MIDI, SoundFont, XM and sample exports can hold.

use crate::rendering::slow_song;
use crate::trial::{Trial, each, noise, wav};

/// A song in which `count` instruments each play every one of `notes`.
fn parade(count: usize, notes: &[String]) -> String {
    let pattern = |number| {
        let rows = each(notes.len(), |row| format!("| {} {number} |\n", notes[row - 1]));
        format!("[pattern p{number}]\n{rows}")
    };
    each(count, pattern)
}

#[test]
fn a_pass_has_30_minutes() {
    let row = each(32, |_| " C-4 01 F19 |".into());
    let orders = "a\n".repeat(255);
    let song =
        format!("rows = 16\n[order]\n{orders}[pattern a]\n{}", format!("|{row}\n").repeat(16));
    let trial = Trial::with_song(song);
    for format in ["midi", "sf2", "xm"] {
        trial.says(&format!("export {format} . -fo out"), "Wrote out");
    }
    trial.add("a.song", slow_song(2));
    for format in ["midi", "sf2", "xm"] {
        trial.refuses(&format!("export {format} . -fo out"), "30 minutes");
    }
}

#[test]
fn samples_come_to_512_mib() {
    let trial = Trial::with_song(parade(255, &["C-4".into()])).within(1024);
    trial.add("a.wav", wav(40_000, &noise(1, 1_000_000)));
    let instrument = |number| {
        format!(
            "[instrument.{number}]\nsample = 'a.wav'\nstart = {number}\nloop = [900, 1000000]\n"
        )
    };
    trial.add("instruments.toml", each(255, instrument));
    trial.refuses("export sf2 . -o a.sf2", "512 MiB");
}

#[test]
fn a_soundfont_has_65535_generators() {
    let notes: Vec<_> =
        (0..24).map(|it| format!("{}-{}", ["C", "E", "G", "A"][it % 4], it / 4)).collect();
    let trial = Trial::with_song(parade(255, &notes));
    let instrument = |number| {
        format!(
            "[instrument.{number}]\nsample = 'a.wav'\nsteps = ['+0 w1', '+1 w1']\n\
             vibrato = {{ depth = 9, rate = 9 }}\n"
        )
    };
    trial.add("instruments.toml", each(255, instrument));
    trial.refuses("export sf2 . -o a.sf2", "65535 generators");
}

#[test]
fn a_module_has_256_orders_128_instruments_and_8_octaves() {
    let song = |orders| {
        format!("rows = 257\n[order]\n{}[pattern a]\n0 | C-4 01 F01 |", "a\n".repeat(orders))
    };
    let trial = Trial::with_song(song(128));
    trial.says("export xm . -fo a.xm", "Wrote a.xm");
    trial.add("a.song", song(129)).refuses("export xm . -fo a.xm", "XM has 256");
    let instrument = |number| format!("[instrument.{number}]\nsample = 'a.wav'\nloop = [0, 32]\n");
    trial.add("instruments.toml", each(255, instrument));
    trial.add("a.song", parade(255, &["C-0".into(), "C-9".into()]));
    trial.says("export xm . -fo a.xm", "room for 128 (127 cases)");
    trial.says("export xm . -fo a.xm", "beyond XM's eight octaves");
}

#[test]
fn baking_stops_at_30_seconds_and_bends_at_96_semitones() {
    let trial = Trial::with_song("rows = 500\n[pattern a]\n0 | C-0 01 |\n400 | F-10 .. 3FF |");
    trial.says("export midi . -o a.mid", "bends stop at 96 semitones");
    let steps = each(255, |step| format!("'+{} w1',", step % 50));
    let instrument =
        format!("[instrument.1]\nsample = 'a.wav'\nloop = [0, 32]\nperiod = 99\nsteps = [{steps}]");
    trial.add("instruments.toml", instrument);
    for line in ["export sf2 . -o a.sf2", "export samples . -o samples"] {
        trial.says(line, "loop early");
    }
}

#[test]
fn the_last_notes_of_a_song_ring_for_four_seconds() {
    let trial = Trial::with_song("[pattern a]\n0 | C-4 01 |\n1 | ... .. F00 |");
    let endless = "envelope = [[0, 255], [60000, 255]]\nsustain = 0";
    trial.add(
        "instruments.toml",
        format!("[instrument.1]\nsample = 'a.wav'\nloop = [0, 32]\n{endless}"),
    );
    trial.says("export midi . -o a.mid", "Wrote a.mid");
    let song = rustysynth::MidiFile::new(&mut std::fs::File::open(trial.path("a.mid")).unwrap());
    let seconds = song.unwrap().get_length();
    assert!((4.0..4.3).contains(&seconds), "{seconds}");
}
