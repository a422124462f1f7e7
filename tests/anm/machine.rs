//! Rules of the machine that no trace among the vectors shows.

use gaxdeck::anm::{AnmFile, Event, List, Machine, Settings};

use crate::assemble::file;
use crate::harness::{SPAWN, load, run, values};

fn after(source: &str, steps: u32, columns: &str) -> Vec<f64> {
    values(&run(&[source], steps), 0, columns)
}

/// Checks a statement against one in which its `?` arguments were drawn beforehand, in `order`.
fn assert_reading_order(statement: &str, order: &[usize]) {
    let (mut random, mut drawn) = (Vec::new(), Vec::new());
    let mut draws = vec![String::new(); order.len()];
    let mut stores =
        (["I0", "I1", "I2", "I3"].iter(), ["F0", "F1", "F2", "F3", "F4", "F5", "F6"].iter());
    for (position, word) in statement.split(' ').enumerate() {
        let (set, source, store) = match word {
            "?i" => ("iset", "$RAND", format!("${}", stores.0.next().unwrap())),
            "?f" => ("fset", "%RANDF", format!("%{}", stores.1.next().unwrap())),
            _ => ("", word, word.into()),
        };
        if let Some(turn) = order.iter().position(|&argument| argument + 1 == position) {
            draws[turn] = format!("{set} {store} {source}; ");
        }
        random.push(source);
        drawn.push(store);
    }
    let columns = "pos_x pos_y pos_z rot_x rot_y rot_z scale_x scale_y scale2_x scale2_y uv_scale_x \
                   uv_scale_y scroll_vel_x scroll_vel_y r g b a r2 g2 b2 a2 rng";
    let outcome = |body: String| after(&format!("iset $RAND_RANGE 200; {body}; stop"), 3, columns);
    assert_eq!(
        outcome(random.join(" ")),
        outcome(draws.concat() + &drawn.join(" ")),
        "{statement}"
    );
}

#[test]
fn random_arguments_are_read_in_the_games_order() {
    let cases: &[(&str, &[usize])] = &[
        ("rotate ?f ?f ?f", &[0, 1, 2]),
        ("color ?i ?i ?i", &[0, 1, 2]),
        ("fsetMod %POS_X ?f ?f", &[2, 1]),
        ("circlePos %POS_X %POS_Y ?f ?f", &[3, 2]),
        ("angleVel ?f ?f ?f", &[2, 1, 0]),
        ("scaleGrowth ?f ?f", &[1, 0]),
        ("posTime ?i 0 ?f ?f ?f", &[0, 4, 3, 2]),
        ("posTimePolar ?i 0 ?f ?f", &[0, 3, 2]),
        ("colorTime ?i 0 ?i ?i ?i", &[4, 3, 2, 0]),
        ("color2Time ?i 0 ?i ?i ?i", &[4, 3, 2, 0]),
        ("alphaTime ?i 0 ?i", &[2, 0]),
        ("alpha2Time ?i 0 ?i", &[2, 0]),
        ("rotateTime ?i 0 ?f ?f ?f", &[4, 3, 2, 0]),
        ("rotateTime2D ?i 0 ?f", &[2, 0]),
        ("scaleTime ?i 0 ?f ?f", &[3, 2, 0]),
        ("scale2Time ?i 0 ?f ?f", &[3, 2, 0]),
        ("uvScaleTime ?i 0 ?f ?f", &[3, 2, 0]),
        ("scrollXTime ?i 0 ?f", &[2, 0]),
        ("scrollYTime ?i 0 ?f", &[2, 0]),
        ("moveBezier ?i ?f 1.0 ?f ?f ?f ?f ?f 2.0 ?f", &[1, 3, 7, 9, 0, 6, 5, 4]),
    ];
    cases.iter().for_each(|(statement, order)| assert_reading_order(statement, order));
}

#[test]
fn a_new_vms_position_is_read_after_its_first_run() {
    let machine = run(&["scriptNewPos 1 %RANDF %RANDF; stop", "fset %F0 %RANDF; stop"], 0);
    let draws = after("fset %F0 %RANDF; fset %F1 %RANDF; fset %F2 %RANDF; stop", 0, "f0 f1 f2");
    assert_eq!(values(&machine, 1, "f0 pos2_x pos2_y"), draws);
}

#[test]
fn a_write_that_the_variable_does_not_allow_is_discarded() {
    let source = "iset $F0 5; fset %I0 5.0; iset 10001 5; fadd %RANDF 1.0; iset $POS_X 5; stop";
    assert_eq!(after(source, 0, "f0 i0 i1 rng pos_x"), [0.0; 5]);
}

#[test]
fn integers_wrap_and_a_float_that_does_not_fit_is_the_lowest() {
    let source = "isetDiv $I0 -2147483648 -1; isetMod $I1 -2147483648 -1; fset %F0 3.0e9; \
                  iset $I2 $F0; stop";
    assert_eq!(after(source, 0, "i0 i1 i2"), [i32::MIN.into(), 0.0, i32::MIN.into()]);
}

#[test]
fn not_a_number_is_unequal_and_nothing_else() {
    let jumps = ["fje", "fjne", "fjl", "fjle", "fjg", "fjge"].map(|jump| {
        after(&format!("fsetDiv %F0 0.0 0.0; {jump} %F0 %F0 @3 0; stop; iset $I0 1; stop"), 0, "i0")
            [0]
    });
    assert_eq!(jumps, [0.0, 1.0, 0.0, 0.0, 0.0, 0.0]);
}

#[test]
fn only_some_interpolators_take_the_low_byte_of_their_mode() {
    let source = "scaleTime 4 257 17.0 1.0; posTime 4 257 16.0 0.0 0.0; stop";
    assert_eq!(after(source, 0, "scale_x pos_x"), [2.0, 4.0]);
}

#[test]
fn a_tangent_survives_a_restart_of_scale_but_not_of_position() {
    let source = "posTime 2 17 8.0 0.0 0.0; scaleTime 2 17 8.0 0.0; \
                  2: posTime 2 8 0.0 0.0 0.0; scaleTime 2 8 1.0 1.0; stop";
    assert_eq!(after(source, 2, "pos_x scale_x"), [0.0, 0.0]);
}

#[test]
fn the_alpha_of_alpha_time_linear_is_never_a_variable() {
    assert_eq!(
        after("iset $I0 1; alphaTimeLinear $I0 $I0; stop", 0, "a"),
        [f64::from(10_000 % 256)]
    );
}

#[test]
fn the_fan_mode_draws_65_numbers_from_the_replay_generator() {
    let drawn =
        after("iset $I0 65; fset %F0 %RANDF_REPLAY; jmpDec $I0 @1 0; stop", 0, "rng rng_replay");
    assert_eq!(after("renderMode 10; stop", 0, "rng rng_replay"), drawn);
}

#[test]
fn reading_the_total_rotation_wraps_only_a_vm_with_a_root() {
    let reader = "rotate 0.0 0.0 7.0; fset %F0 %TOTAL_ROT_Z; stop";
    assert_eq!(after(reader, 0, "f0 rot_z"), [7.0, 7.0]);
    let machine = run(&["rotate 0.0 0.0 1.0; scriptNew 1; stop", reader], 0);
    assert_eq!(values(&machine, 1, "f0 rot_z"), [8.0, (7.0 - std::f32::consts::TAU).into()]);
}

#[test]
fn an_interrupt_takes_the_first_label_of_its_number_or_else_the_last_default() {
    let source = "stop; interruptLabel -1; iset $I0 1; stop; interruptLabel 2; iset $I0 2; stop; \
                  interruptLabel 2; iset $I0 3; stop; interruptLabel -1; iset $I0 4; stop";
    for (label, taken) in [(2, 2.0), (9, 4.0), (-1, 1.0)] {
        let mut machine = run(&[source], 0);
        machine.apply(Event::Interrupt { vm: 0, label }).unwrap();
        machine.step().unwrap();
        assert_eq!(values(&machine, 0, "i0"), [taken]);
    }
}

#[test]
fn a_script_that_ends_in_its_first_run_stays_listed() {
    assert_eq!(after("sprite 0", 5, "pc visible"), [-1.0, 0.0]);
}

#[test]
fn a_template_creates_nothing_and_the_host_sets_its_z_rotation() {
    let machine = run(&["-1: rotate 1.0 2.0 3.0; scriptNewPos 0 %RANDF %RANDF; 0: stop"], 0);
    assert_eq!(machine.vms().count(), 1);
    assert_eq!(values(&machine, 0, "rot_x rot_y rot_z rng"), [1.0, 2.0, 0.0, 0.0]);
}

#[test]
fn an_immune_creator_lends_its_speed_to_a_first_run() {
    let scripts = ["-1: slowdownImmune 1; 0: scriptNew 1; stop", "9: stop"];
    let mut machine = load(file(&scripts));
    machine.apply(Event::Speed { value: 0.25 }).unwrap();
    machine.apply(SPAWN).unwrap();
    machine.step().unwrap();
    assert_eq!(values(&machine, 1, "time_f"), [1.25]);
}

#[test]
fn a_paused_vm_stays_marked_while_its_ui_child_goes() {
    let mut machine = run(&["scriptNewUI 1; stop", "stop"], 0);
    machine.apply(Event::Pause { value: true }).unwrap();
    machine.apply(Event::Delete { vm: 0 }).unwrap();
    machine.step().unwrap();
    assert_eq!(Vec::from_iter(machine.vms()), [0]);
    assert_eq!(values(&machine, 0, "life"), [1.0]);
}

#[test]
fn a_vm_that_fails_takes_only_its_own_tree_with_it() {
    let mut machine = run(&["scriptNewUI 1; 1: idiv $I0 0", "9: stop"], 0);
    machine.apply(Event::Spawn { script: 1, list: List::World, owner: [0.0; 3] }).unwrap();
    assert!(machine.step().is_err());
    assert_eq!(Vec::from_iter(machine.vms()), [2]);
    assert_eq!(values(&machine, 2, "time"), [2.0]);
}

#[test]
fn the_window_scale_moves_origins_and_scales_by_the_resolution_mode() {
    let mut settings = Settings::default();
    settings.window_scale = 2.0;
    for (setup, expected) in [
        ("layer 3", [650.0, 266.0, 650.5]),
        ("layer 20", [660.0, 52.0, 661.0]),
        ("resolutionMode 3", [20.0, 20.0, 20.5]),
        ("resolutionMode 4", [10.0, 10.0, 10.5]),
    ] {
        let file = AnmFile::parse(file(&[&format!("sprite 0; pos 10.0 10.0 0.0; {setup}; stop")]))
            .unwrap();
        let mut machine = Machine::new(&file, settings).unwrap();
        machine.apply(SPAWN).unwrap();
        assert_eq!(values(&machine, 0, "screen_x screen_y q1_x"), expected, "{setup}");
    }
}
