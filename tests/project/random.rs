//! Random songs and instruments, through the text and through each layout.

use gaxdeck::gax::{Command, EnvelopePoint, Layout, Note, Row, Step};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::common::{Folder, for_driver, game_of};
use crate::support::seeded;

const DRIVERS: [&str; 6] = ["1.99d", "2.01D", "2.35", "3.0", "3.01", "3.05A"];

#[derive(Debug)]
struct Song {
    title: String,
    volume: u16,
    patterns: Vec<Vec<Row>>,
    /// For each order, each channel's pattern and transpose.
    orders: Vec<Vec<(usize, i8)>>,
    loop_order: usize,
}

fn or_zero(values: impl Strategy<Value = u8>) -> impl Strategy<Value = u8> {
    prop_oneof![Just(0), values]
}

fn command() -> impl Strategy<Value = Command> {
    (or_zero(any::<u8>()), or_zero(any::<u8>()))
        .prop_map(|(code, parameter)| Command { code, parameter })
}

/// Mostly empty, so that long runs of empty rows occur.
fn pattern(rows: usize) -> impl Strategy<Value = Vec<Row>> {
    let note = or_zero(prop_oneof![0..128_u8, 0x78..128_u8]);
    vec((0..rows, note, or_zero(any::<u8>()), command()), 0..12).prop_map(move |cells| {
        let mut pattern = vec![Row::default(); rows];
        for (row, note, instrument, command) in cells {
            pattern[row] = Row { note: Note(note), instrument, command };
        }
        pattern
    })
}

fn song() -> impl Strategy<Value = Song> {
    (prop_oneof![1..20_usize, 250..512_usize], 1..=32_usize, 1..4_usize).prop_flat_map(
        |(rows, channels, orders)| {
            let letters =
                proptest::sample::select("aZ9 \"'\\#[é’©\t\x1b".chars().collect::<Vec<_>>());
            let order = vec((0..5_usize, any::<i8>()), channels);
            (vec(letters, 0..9), any::<u16>(), vec(pattern(rows), 5), vec(order, orders), 0..orders)
                .prop_map(|(title, volume, patterns, orders, loop_order)| Song {
                    title: title.into_iter().collect(),
                    volume,
                    patterns,
                    orders,
                    loop_order,
                })
        },
    )
}

fn hex(command: Command) -> String {
    format!("{:02x}{:02x}", command.code, command.parameter)
}

impl Song {
    fn text(&self) -> String {
        let title = serde_json::to_string(&self.title).unwrap();
        let mut text = format!("title = {title}\nvolume = {}\n[order]\n", self.volume);
        for (index, order) in self.orders.iter().enumerate() {
            text += if index == self.loop_order { "loop\n" } else { "" };
            text.extend(
                order.iter().map(|(pattern, transpose)| format!("p{pattern}{transpose:+} ")),
            );
            text += "\n";
        }
        for (index, rows) in self.patterns.iter().enumerate() {
            text += &format!("[pattern p{index}]\n");
            text.extend(
                rows.iter()
                    .map(|it| format!("|{} {} {}\n", it.note, it.instrument, hex(it.command))),
            );
        }
        text
    }
}

fn step() -> impl Strategy<Value = Step> {
    (or_zero(any::<u8>()), any::<bool>(), 0..6_u8, [command(), command()]).prop_map(
        |(note, fixed, wave, commands)| Step {
            note: Note(note),
            fixed: fixed && note != 0,
            wave,
            commands,
        },
    )
}

fn step_text(step: &Step) -> String {
    let pitch = match step.note.0 {
        note if note > 0 && !step.fixed => (i32::from(note) - 2).to_string(),
        _ => step.note.to_string(),
    };
    format!("{pitch} w{} {} {}", step.wave, hex(step.commands[0]), hex(step.commands[1]))
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_song_is_the_same_in_every_layout_and_after_the_text(song in song()) {
        let folder = Folder::small();
        folder.write("a.song", song.text());
        let project = folder.project();
        for driver in DRIVERS {
            let game = game_of(project.pack(&for_driver(driver)).unwrap().image);
            let read = &game.tracks()[0].song;
            let volume = if read.bank.layout == Layout::Gax199 { 256 } else { song.volume };
            prop_assert_eq!((&read.title, read.volume, read.loop_order.into()), (&song.title, volume, song.loop_order));
            prop_assert_eq!((read.order_count(), read.channels.len()), (song.orders.len(), song.orders[0].len()));
            for (index, order) in song.orders.iter().enumerate() {
                for (list, &(pattern, transpose)) in read.channels.iter().zip(order) {
                    prop_assert_eq!(list[index].transpose, transpose);
                    prop_assert_eq!(&read.pattern(list[index].pattern).collect::<Vec<_>>(), &song.patterns[pattern]);
                }
            }
            prop_assert!(Folder::unpacked(&game).pack().unwrap() == *game.image(), "{}", driver);
        }
    }

    #[test]
    fn an_instrument_is_the_same_in_every_layout_and_after_the_text(
        steps in vec(step(), 0..6),
        points in vec(any::<(u16, u8, i16)>(), 0..6),
        (tune, ping_pong, off) in (prop_oneof![-900..900_i16, any::<i16>()], any::<bool>(), any::<bool>()),
        [start, low, high, width] in proptest::array::uniform4(prop_oneof![0..33_i32, any::<i32>()]),
        (stride, interval) in any::<(u16, u16)>(),
    ) {
        let folder = Folder::small();
        let envelope: Vec<_> = points.iter().map(|&(time, level, slope)| [time.into(), level.into(), i32::from(slope)]).collect();
        folder.write("instruments.toml", format!(
            "[instrument.1]\nsample = 'a.wav'\ntune = {tune}\nstart = {start}\nloop = [{low}, {high}]\n\
             ping_pong = {ping_pong}\nenvelope = {envelope:?}\nsteps = {:?}\n\
             sweep = {{ width = {width}, stride = {stride}, interval = {interval}, off = {off} }}",
            steps.iter().map(step_text).collect::<Vec<_>>(),
        ));
        let points: Vec<_> = points.iter().map(|&(time, level, slope)| EnvelopePoint { time, slope, level }).collect();
        let project = folder.project();
        for driver in DRIVERS {
            let game = game_of(project.pack(&for_driver(driver)).unwrap().image);
            let read = game.tracks()[0].song.bank.instrument(1).unwrap();
            let wave = read.waves[0];
            prop_assert_eq!((&read.steps, &read.envelope.points), (&steps, &points));
            prop_assert_eq!([wave.start, wave.low, wave.high, wave.width, wave.stride], [start, low, high, width, stride.into()]);
            prop_assert_eq!((wave.tune, wave.ping_pong, wave.sweep, wave.interval), (tune, ping_pong, !off, interval));
            prop_assert!(Folder::unpacked(&game).pack().unwrap() == *game.image(), "{}", driver);
        }
    }
}
