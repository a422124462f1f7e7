//! What an imported song looks like, and how it meets GAX's limits.

use gaxdeck::engine::Timing;
use gaxdeck::gax::{FRAMES_PER_SECOND, Song};
use gaxdeck::import::{Target, import, import_from};
use gaxdeck::project::PackOptions;
use proptest::prelude::*;

use crate::common::{imported, play};
use crate::modules::{Format, Tune, paper_boats};
use crate::support::seeded;

fn column(song: &Song, channel: usize) -> Vec<String> {
    let rows = song.pattern(song.channels[channel][0].pattern);
    rows.map(|it| {
        format!("{} {} {:X}{:02X}", it.note, it.instrument, it.command.code, it.command.parameter)
    })
    .collect()
}

#[test]
fn rows_stay_rows_and_instruments_keep_their_numbers() {
    let tune = Tune::of(
        "0 | C-4 4 | D-5 2\n1 | ... . 20 |\n2 | off | D-5 2 10\n5 | A-3 1\n6 | C-4 . .. 3FF\n7 | off",
    );
    let (song, losses) = imported(&tune.file(Format::Xm), &Target::default());
    assert_eq!((song.title.as_str(), song.rows, losses.len()), ("Test", 32, 0));
    assert_eq!(column(&song, 0)[..3], ["C-4 4 000", "... 0 C80", "=== 0 000"]);
    assert_eq!(column(&song, 0)[5..8], ["A-3 1 000", "C-4 0 302", "=== 0 000"]);
    assert_eq!(column(&song, 1)[..3], ["D-5 2 000", "... 0 000", "D-5 2 C40"]);
    assert!(song.bank.instrument(4).unwrap().envelope.sustain.is_some());
}

#[test]
fn the_song_returns_to_the_modules_loop_point_even_inside_a_pattern() {
    let loop_seconds = |tune: &Tune| {
        let timing = Timing::of(&imported(&tune.file(Format::Xm), &Target::default()).0);
        timing.loop_frame.map(|frame| (100.0 * frame as f64 / FRAMES_PER_SECOND).round() / 100.0)
    };
    assert_eq!(loop_seconds(&paper_boats()), Some(2.14));
    assert_eq!(loop_seconds(&Tune::of("0 | C-4 2\n31 | ... . .. B00 | ... . .. D10")), Some(1.21));
    assert_eq!(loop_seconds(&Tune::of("0 | C-4 1\n8 | ... . .. F00")), None);
}

#[test]
fn a_note_that_outlasts_the_song_ends_in_the_next_pass_and_a_stopped_song_is_silent() {
    let is_silent_at = |pattern: &str, second: usize| {
        let (song, _) = imported(&Tune::of(pattern).file(Format::Xm), &Target::default());
        play(&song, 60 * second as u64 + 10)[60 * 264 * second..].iter().all(|&value| value == 0)
    };
    let ringing = "4 | off\n28 | C-4 1";
    assert_eq!([4, 5].map(|second| is_silent_at(ringing, second)), [false, true]);
    assert!(is_silent_at("0 | C-4 1\n8 | ... . .. F00", 2));
}

#[test]
fn with_too_few_channels_the_quietest_notes_give_way_and_time_is_still_kept() {
    let rows =
        (0..32).map(|row| format!("{row} | C-4 1 3{} | E-4 1 04 | G-4 1 2{}\n", row % 2, row % 2));
    let mut target = Target::default();
    target.set_channels(2);
    let (song, losses) = imported(&Tune::of(&rows.collect::<String>()).file(Format::Xm), &target);
    let notes = [column(&song, 0), column(&song, 1)].concat();
    assert_eq!((song.channels.len(), Timing::of(&song).frames), (2, 229));
    assert!(
        notes.iter().all(|cell| cell.starts_with("C-4") || cell.starts_with("G-4")),
        "{notes:?}"
    );
    assert!(losses.contains(&"notes are left out, as more than 2 sound at once (32 cases)".into()));
}

#[test]
fn more_variants_than_a_bank_holds_are_merged_and_that_is_said() {
    let row = |row: usize| {
        let cell = |channel: usize| {
            format!("| C-4 1 .. 0{:X}{:X}", row % 16, (row / 16 + 4 * channel) % 15 + 1)
        };
        format!(
            "{row} {} {} {} {} | C-4 3 .. 9{:02X}\n",
            cell(0),
            cell(1),
            cell(2),
            cell(3),
            row / 2
        )
    };
    let tune =
        Tune { rows: 64, channels: 6, speed: 3, ..Tune::of(&(0..64).map(row).collect::<String>()) };
    let (_, losses) = imported(&tune.file(Format::Xm), &Target::default());
    assert_eq!(losses, ["notes that differ in detail share an instrument, as a bank has 255"]);
}

#[test]
fn a_second_song_in_a_module_is_pointed_out_and_can_be_taken() {
    let patterns = vec!["0 | C-4 1\n3 | ... . .. B00".into(), "0 | E-4 1\n7 | ... . .. B01".into()];
    let file = Tune { orders: vec![0, 1, 9], patterns, ..Tune::of("") }.file(Format::Xm);
    let (_, losses) = imported(&file, &Target::default());
    assert_eq!(
        losses,
        ["the song never reaches 1 of the orders; another song may start at order 1"]
    );
    let second = import_from(&file, 1, "", &Target::default()).unwrap();
    let image = second.project.pack(&PackOptions::default()).unwrap().image;
    let song = &gaxdeck::gax::scan(&image, None).unwrap().songs[0];
    assert_eq!((song.rows, &*column(song, 0)[0], second.losses.len()), (8, "E-4 1 000", 0));
}

#[test]
fn what_gax_cannot_do_is_listed() {
    let tune = Tune::of("0 | C-4 1 .. X20\n1 | ... . .. Z40\n2 | ... . .. XFF");
    let (_, losses) = imported(&tune.file(Format::It), &Target::default());
    assert_eq!(
        losses,
        [
            "panning is left out, as GAX is mono (2 cases)",
            "filters and MIDI macros are left out (1 case)"
        ]
    );
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn any_commands_import_and_pack(
        format in prop::sample::select(&[Format::Xm, Format::S3m, Format::It]),
        cells in prop::collection::vec((0..9_u8, 0..6_u8, b'A'..=b'Z', any::<u8>()), 12),
    ) {
        let line = |(row, (octave, instrument, letter, parameter)): (usize, &(u8, u8, u8, u8))| {
            let note = if *octave == 8 { "...".into() } else { format!("D-{octave}") };
            // Slow rows would only make the test slow.
            let parameter = if *letter == b'A' { parameter % 8 } else { *parameter };
            format!("{} | {note} {instrument} .. {}{parameter:02X}\n", row + 1, char::from(*letter))
        };
        let pattern = format!("0 | C-4 1\n{}", cells.iter().enumerate().map(line).collect::<String>());
        let mut target = Target::default();
        target.set_rate(5735);
        let file = Tune { rows: 13, speed: 2, ..Tune::of(&pattern) }.file(format);
        prop_assert!(Timing::of(&imported(&file, &target).0).frames > 0);
    }
}

#[test]
fn a_module_that_is_cut_off_is_refused() {
    for format in [Format::Mod, Format::Xm, Format::S3m, Format::It] {
        let file = Tune { speed: 1, ..Tune::of("0 | C-4 1") }.file(format);
        for len in [0, 30, 100, 300] {
            assert!(import(&file[..len], "", &Target::default()).is_err(), "{format:?} {len}");
        }
    }
}
