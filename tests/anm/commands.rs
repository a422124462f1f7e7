//! The `anm` commands.

use std::fs;

use assert_cmd::Command;
use tempfile::TempDir;

use crate::assemble::file;
use crate::harness::{Png, decode};
use crate::support::{error_of, gaxdeck, json_of, stdout_of, vector};

const MOVING: &str = "sprite 0; renderMode 2; posTime 8 0 8.0 0.0 0.0; stop";

/// A folder with `a.anm`.
struct Desk(TempDir);

impl Desk {
    fn with(sources: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("a.anm"), file(sources)).unwrap();
        Self(folder)
    }

    fn anm(&self, line: &str) -> Command {
        let mut command = gaxdeck();
        command.current_dir(&self.0).arg("anm").args(line.split(' '));
        command
    }

    /// Standard output and standard error of a command that succeeds.
    fn texts(&self, line: &str) -> [String; 2] {
        let output = self.anm(line).assert().success().get_output().clone();
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap())
    }

    fn png(&self, name: &str) -> Png {
        decode(&fs::read(self.0.path().join(name)).unwrap())
    }
}

fn lit(frame: &[[u8; 4]]) -> Option<usize> {
    frame.iter().position(|&pixel| pixel == [255; 4])
}

#[test]
fn a_script_is_traced_with_interrupts_given_as_flags() {
    let desk = Desk::with(&["stop; interruptLabel -2; iadd $I0 1; stop"]);
    let flags = "--frames 4 --interrupt -2@1 --interrupt-tree -2@3 --owner -1.5,2 --ui";
    let [csv, _] =
        desk.texts(&format!("trace a.anm --script 0 {flags} --columns i0,list,owner_x,shown"));
    let rows = "0,ui,-1.5,1\n1,ui,-1.5,1\n1,ui,-1.5,1\n2,ui,-1.5,1\n";
    assert_eq!(csv, format!("i0,list,owner_x,shown\n{rows}"));
}

#[test]
fn a_trace_as_json_keeps_what_json_has_no_number_for() {
    let desk = Desk::with(&["fsetDiv %F0 1.0 0.0; stop"]);
    let row = json_of(&mut desk.anm("trace a.anm --script 0 --frames 1 --json"));
    assert_eq!(
        (&row["f0"], &row["scale_x"], &row["parent"]),
        (&"inf".into(), &1.0.into(), &(-1).into())
    );
}

#[test]
fn an_unknown_opcode_fails_unless_it_may_be_skipped() {
    let desk = Desk::with(&["439 1; iset $I0 7; stop"]);
    let line = "trace a.anm --script 0 --frames 1 --columns i0";
    let message = error_of(&mut desk.anm(line));
    assert!(
        message.contains("a.anm: frame 0: script 0, offset 0: unknown opcode 439"),
        "{message}"
    );
    let warning = "gaxdeck: warning: script 0, offset 0: stepped over unknown opcode 439\n";
    assert_eq!(desk.texts(&format!("{line} --skip-unknown")), ["i0\n7\n", warning]);
}

#[test]
fn what_is_not_known_warns_once() {
    for (unknown, named) in [("effectNew 1", "508"), ("texRing3D 4", "render mode 25")] {
        let source = format!("sprite 0; {unknown}; scriptNew 1; 1: jmp @0 0");
        let desk = Desk::with(&[&source, "sprite 0; renderMode 2; stop"]);
        let [_, messages] = desk.texts("render a.anm --script 0 --frames 5 --size 4x4 -o a.apng");
        assert_eq!(messages.matches("warning").count(), 1, "{messages}");
        assert!(messages.contains(named), "{messages}");
    }
}

#[test]
fn slips_in_a_case_file_are_pointed_out() {
    let desk = Desk::with(&["stop"]);
    let case = r#"{"file": "a.anm", "sead": 1, "frames": 1, "events": [
        {"frame": 0, "do": "delete", "vm": 3}, {"frame": 5, "do": "spawn", "script": 0}]}"#;
    fs::write(desk.0.path().join("case.json"), format!("\u{FEFF}{case}")).unwrap();
    let [_, messages] = desk.texts("trace case.json");
    for slip in ["ignored: sead", "VM 3", "frame 5"] {
        assert!(messages.contains(slip), "{messages}");
    }
}

#[test]
fn a_still_shows_the_last_frame_and_an_animation_each_chosen_one() {
    let desk = Desk::with(&[MOVING]);
    desk.texts("render a.anm --script 0 --size 9x1 --frames 6 -o a.png --background #102030");
    let still = &desk.png("a.png").frames[0];
    assert_eq!((lit(still), still[0]), (Some(6), [0x10, 0x20, 0x30, 255]));
    desk.texts("render a.anm --script 0 --size 9x1 --frames 6 --every 2 -o a.apng");
    let places = Vec::from_iter(desk.png("a.apng").frames.iter().map(|frame| lit(frame)));
    assert_eq!(places, [Some(2), Some(4), Some(6)]);
}

#[test]
fn a_sheet_sets_frames_side_by_side() {
    let desk = Desk::with(&[MOVING]);
    desk.texts("render a.anm --script 0 --size 9x1 --frames 4 --format sheet --per-row 2 -o a.png");
    let Png { size, frames } = desk.png("a.png");
    assert_eq!(size, (30, 38));
    let white = (0..).zip(&frames[0]).filter(|(_, pixel)| **pixel == [255; 4]);
    let places = Vec::from_iter(white.map(|(index, _)| (index % 30, index / 30)));
    assert_eq!(places, [(4 + 2, 16), (17 + 3, 16), (4 + 4, 33)]);
}

#[test]
fn nothing_is_replaced_without_force_or_left_by_a_failure() {
    let desk = Desk::with(&[MOVING, "3: idiv $I0 0"]);
    error_of(&mut desk.anm("render a.anm --script 1 --size 9x1 -o a.apng"));
    assert_eq!(desk.0.path().read_dir().unwrap().count(), 1);
    for line in ["render a.anm --script 0 --size 9x1 -o a.png", "textures a.anm -o out"] {
        desk.texts(line);
        assert!(error_of(&mut desk.anm(line)).contains("--force"));
        desk.texts(&format!("{line} --force"));
    }
}

#[test]
fn sprites_are_cut_from_their_textures_and_are_transparent_outside() {
    let desk = Desk::with(&[]);
    for extra in ["", " --sprites"] {
        stdout_of(desk.anm(&format!("textures -o .{extra}")).arg(vector("anm/formats.anm")));
    }
    let (texture, sprite) = (desk.png("002-ramp.png"), desk.png("sprite-003.png"));
    assert_eq!(sprite.size, (6, 4));
    assert_eq!(sprite.frames[0][..6], texture.frames[0][9..15]);
    let padded = desk.png("sprite-006.png");
    assert_eq!((padded.size, padded.frames[0][5]), ((16, 8), [0; 4]));
}

#[test]
fn a_listing_carries_on_past_a_bad_file() {
    let desk = Desk::with(&["stop"]);
    let failure = desk.anm("list --json missing.anm a.anm").assert().code(1);
    assert!(failure.get_output().stdout.starts_with(br#"{"file":"a.anm""#));
}

#[test]
fn wrong_usage_has_status_2() {
    let desk = Desk::with(&["stop"]);
    for line in [
        "trace a.anm",
        "trace case.json --script 0",
        "trace a.anm --script 0 --interrupt 3",
        "render a.anm --script 0 -o a.gif",
        "render a.anm --script 0 -o a.png --every 2",
    ] {
        desk.anm(line).assert().code(2);
    }
}
