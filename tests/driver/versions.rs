//! What other versions add to the two that the cases come from.

use std::sync::Arc;

use gaxdeck::cue::Cue;
use gaxdeck::engine::{Call, Engine, Flags, Setup, Timing};
use gaxdeck::gax::{self, Layout};
use gaxdeck::{Address, Image};

use crate::support::{read_json, sha256, vector};
use crate::vectors::{cue_of, mix};

fn case(name: &str) -> Cue {
    cue_of(&vector(&format!("{name}.json")))
}

fn played_as(mut cue: Cue, driver: &str) -> Vec<u8> {
    Arc::make_mut(cue.setup.song.as_mut().unwrap()).driver = driver.parse().unwrap();
    mix(&cue).0
}

/// The frames in which 3.03A and all that follow it sound different from 3.01. Plain 3.03 never does.
fn frames_changed_by_303a(cue: &Cue) -> Vec<usize> {
    let [old, plain, new] = ["3.01", "3.03", "3.03A"].map(|driver| played_as(cue.clone(), driver));
    assert_eq!(old, plain);
    for later in ["3.03A-NJ", "3.05", "3.05-ND", "3.05A", "3.05B"] {
        assert!(played_as(cue.clone(), later) == new, "{later}");
    }
    let len = old.len() / cue.frames.unwrap() as usize;
    (0..)
        .zip(old.chunks(len).zip(new.chunks(len)))
        .filter(|(_, (old, new))| old != new)
        .map(|(frame, _)| frame)
        .collect()
}

#[test]
fn version_303a_sounds_the_same_while_a_song_plays_normally() {
    assert_eq!(frames_changed_by_303a(&case("gax3/39-reverb-3")), [0_usize; 0]);
}

#[test]
fn version_303a_rests_the_reverb_while_every_channel_is_at_volume_zero() {
    let mut cue = case("gax3/39-reverb-3");
    cue.push(20, Call::MusicVolume { channel: None, volume: 0 });
    let silent_from_20 =
        |bytes: Vec<u8>| bytes[bytes.len() / 110 * 20..].iter().all(|&byte| byte == 0);
    assert!(!silent_from_20(played_as(cue.clone(), "3.01")));
    assert!(silent_from_20(played_as(cue, "3.05A")));
}

#[test]
fn version_303a_keeps_the_echo_for_later_while_the_master_volume_is_zero() {
    let mut cue = case("gax3/39-reverb-3");
    cue.push(20, Call::MasterVolume { volume: 0 });
    cue.push(60, Call::MasterVolume { volume: 255 });
    let changed = frames_changed_by_303a(&cue);
    assert_eq!(changed[0], 20);
    assert!(changed.iter().any(|&frame| frame >= 60));
}

#[test]
fn version_303a_rests_the_reverb_while_the_music_is_held_unless_effects_use_it() {
    let hold = |mut cue: Cue| {
        cue.push(30, Call::PauseMusic);
        cue.push(30, Call::Fx { id: 2 });
        frames_changed_by_303a(&cue)
    };
    assert_eq!(hold(case("gax3/56-fx-dry"))[0], 30);
    assert_eq!(hold(case("gax3/57-fx-reverb")), [0_usize; 0]);
}

#[test]
fn version_303a_cuts_the_echo_when_the_song_stops() {
    let mut cue = case("gax3/soundtrack-01");
    let pass = cue.frames.unwrap();
    cue.frames = Some(pass + 10);
    cue.setup.params.flags = Flags::STOP_ON_SONG_END;
    assert_eq!(frames_changed_by_303a(&cue)[0] as u64, pass);
}

#[test]
fn speed_adjust_lengthens_each_row_and_never_shortens_one_below_a_frame() {
    let mut setup = case("gax3/01-one-note").setup;
    let mut row_after_8_frames = |adjust| {
        setup.params.speed_adjust = Some(adjust);
        let mut engine = Engine::new(&setup).unwrap();
        (0..8).for_each(|_| _ = engine.step());
        engine.position().row
    };
    assert_eq!([0, 2, -3, -100].map(&mut row_after_8_frames), [1, 0, 2, 7]);
}

#[test]
fn a_speed_command_sets_its_own_row_without_speed_adjust() {
    let song = case("gax3/20-speed").setup.song.unwrap();
    let rows = |order: usize| (0..usize::from(song.rows)).map(move |row| (order, row));
    let sets_speed = |&(order, row): &(usize, usize)| {
        song.channels
            .iter()
            .any(|orders| song.pattern(orders[order].pattern).nth(row).unwrap().command.code == 0xF)
    };
    let plain_rows =
        (0..song.order_count()).flat_map(rows).filter(|place| !sets_speed(place)).count();
    assert_eq!(Timing::adjusted(&song, 1).frames, Timing::of(&song).frames + plain_rows as u64);
}

#[test]
fn an_effect_survives_a_restart_only_through_a_backup() {
    let fx_bank = case("gax3/48-fx").setup.fx_bank;
    let sound = |calls: &[Call]| {
        let mut cue = Cue::new(Setup::new(None, fx_bank.clone()));
        cue.frames = Some(12);
        cue.push(0, Call::Fx { id: 2 });
        calls.iter().for_each(|call| cue.push(3, call.clone()));
        mix(&cue).0.split_off(3 * 264)
    };
    let restart = || Call::Start { song: None };
    assert!(sound(&[]).iter().any(|&byte| byte != 0));
    assert!(sound(&[restart()]).iter().all(|&byte| byte == 0));
    assert_eq!(
        sound(&[Call::BackupFx { channel: None }, restart(), Call::RestoreFx { channel: None }]),
        sound(&[])
    );
}

#[test]
fn a_restart_plays_the_new_song_as_a_fresh_driver_would() {
    let (mut cue, fresh) = (case("gax3/38-reverb-2"), case("gax3/39-reverb-3"));
    cue.push(25, Call::Start { song: fresh.setup.song.clone() });
    cue.frames = fresh.frames.map(|frames| frames + 25);
    assert!(mix(&cue).0.ends_with(&mix(&fresh).0));
}

#[test]
fn the_short_header_of_1_99_plays_by_the_rules_of_2_01d() {
    let image =
        Image::new(Address::CARTRIDGE, std::fs::read(vector("gax2/layout-199d.gba")).unwrap());
    let songs = gax::scan(&image, None).unwrap().songs;
    let cases = ["02-one-note", "13-speed", "15-break-and-loop", "26-echo"];
    assert_eq!(songs.len(), cases.len());
    for (song, name) in songs.into_iter().zip(cases) {
        assert_eq!(song.bank.layout, Layout::Gax199);
        let written = read_json(vector(&format!("gax2/{name}.json")));
        let mut cue = Cue::new(Setup::new(Some(song), None));
        cue.setup.params.mixing_rate = written["expect"]["rate"].as_u64().map(|rate| rate as u32);
        cue.frames = written["frames"].as_u64();
        assert_eq!(written["expect"]["sha256"], sha256(&mix(&cue).0), "{name}");
    }
}

#[test]
fn a_samples_silent_block_goes_by_the_megabyte_in_which_it_ends() {
    const MEGABYTE: usize = 1 << 20;
    let mut bytes = std::fs::read(vector("gax3/layout-305.gba")).unwrap();
    let scan = |bytes: &[u8]| gax::scan(&Image::new(Address::CARTRIDGE, bytes.to_vec()), None);
    let address = |offset: usize| (Address::CARTRIDGE.0 + offset as u32).to_le_bytes();
    let song = scan(&bytes).unwrap().songs[0].clone();
    let table = (song.bank.sample_table.0 - Address::CARTRIDGE.0) as usize;

    // Every sample starts below the second block and ends past it. Only that block is silent.
    let first = bytes.len().next_multiple_of(4) + 12;
    bytes.resize(first + 2 * MEGABYTE, 0xFF);
    bytes[first + MEGABYTE - 64..].fill(0x80);
    let list = [address(first), address(first + MEGABYTE), [0; 4]];
    bytes[first - 12..first].copy_from_slice(list.as_flattened());
    bytes[table..][..4].copy_from_slice(&address(first - 12));
    for number in 1..song.bank.samples.len() {
        bytes[table + 8 * number..][..4].copy_from_slice(&address(first + MEGABYTE - 64));
    }
    for song in scan(&bytes).unwrap().songs {
        let mut cue = Cue::new(Setup::new(Some(song), None));
        cue.frames = Some(60);
        assert!(mix(&cue).0.iter().all(|&byte| byte == 0));
    }
}
