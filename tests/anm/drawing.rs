//! Rules of drawing that no frame among the vectors shows.

use gaxdeck::anm::{Event, Machine, Picture};

use crate::assemble::{entry, script};
use crate::harness::{SPAWN, load, run};

const CENTRED: &str = "sprite 0; renderMode 2; pos 3.0 2.0 0.0";

/// The red of a surface of 7 by 5 pixels, as hexadecimal digits with `.` for none.
fn sketch(machine: &mut Machine) -> String {
    let mut picture = Picture::new(7, 5, [0; 3]).unwrap();
    machine.draw(&mut picture).unwrap();
    let row =
        |row: &[[u8; 4]]| String::from_iter(row.iter().map(|pixel| format!("{:x}", pixel[0] >> 4)));
    Vec::from_iter(picture.pixels().chunks(7).map(row)).join(" ").replace('0', ".")
}

fn sketch_of(body: &str) -> String {
    sketch(&mut run(&[&format!("{CENTRED}; {body}; stop")], 1))
}

#[test]
fn a_centre_on_a_top_or_left_edge_is_covered_and_the_diagonal_only_once() {
    assert_eq!(sketch_of("alpha 128; drawRect 4.0 4.0"), ".8888.. .8888.. .8888.. .8888.. .......");
}

#[test]
fn an_outline_paints_each_of_its_pixels_once() {
    let rectangle = sketch_of("alpha 128; drawRectBorder 4.0 2.0");
    assert_eq!(rectangle, "....... .88888. .8...8. .88888. .......");
    let polygon = sketch_of("alpha 128; drawPolyBorder 2.0 4");
    assert_eq!(polygon, "...8... ..8.8.. .8...8. ..8.8.. ...8...");
}

#[test]
fn a_line_runs_from_its_anchor_and_fades_to_the_second_colour() {
    let line = sketch_of("anchor 1; colorMode 1; alpha2 255; drawLine 4.0 9.0");
    assert_eq!(line, "....... ....... ...fb84 ....... .......");
}

#[test]
fn a_3d_quad_is_flattened_with_one_warning() {
    let source = format!("{CENTRED}; renderMode 8; scale 6.0 1.0; rotate 0.0 1.0471976 0.0; stop");
    let mut machine = run(&[&source], 1);
    for _ in 0..2 {
        assert_eq!(sketch(&mut machine), "....... ....... ..fff.. ....... .......");
    }
    assert_eq!(machine.warnings().len(), 1);
}

#[test]
fn what_the_game_does_not_draw_is_not_drawn() {
    let blank = sketch_of("hide");
    assert_ne!(sketch_of("nop"), blank);
    for body in ["layer 33", "layer 43", "sprite -1", "renderMode 23", "drawPoly 3.0 0"] {
        assert_eq!(sketch_of(body), blank, "{body}");
    }
    let source = format!("{CENTRED}; stop");
    assert_eq!(sketch(&mut run(&[&source], 0)), blank, "no pass has queued it");
    let mut marked = run(&[&source], 1);
    marked.apply(Event::Delete { vm: 0 }).unwrap();
    assert_eq!(sketch(&mut marked), blank);
}

#[test]
fn a_child_drawn_before_its_parent_takes_the_tint_of_the_frame_before() {
    let parent = "sprite 0; renderMode 2; color 64 0 0; colorizeChildren 1; scriptNew 1; stop";
    let mut machine = run(&[parent, &format!("{CENTRED}; stop")], 1);
    assert_eq!(sketch(&mut machine), "4...... ....... ....... ....... .......");
    assert_eq!(sketch(&mut machine), "4...... ....... ...7... ....... .......");
}

#[test]
fn a_texture_of_one_channel_is_drawn_as_black_with_that_alpha() {
    let mut machine = load(entry(7, 1, &[51], &[script("sprite 0; renderMode 2; stop")]));
    machine.apply(SPAWN).unwrap();
    machine.step().unwrap();
    let mut picture = Picture::new(1, 1, [255, 100, 0]).unwrap();
    machine.draw(&mut picture).unwrap();
    assert_eq!(picture.pixels(), [[204, 80, 0, 255]]);
}
