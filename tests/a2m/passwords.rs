//! Passwords, with the built-in profiles' forms.

use gaxdeck::a2m::PasswordForm;
use gaxdeck::profile::Profile;

use crate::support::{error_of, gaxdeck, json_of};

fn home_on_the_range() -> PasswordForm {
    let profile = Profile::built_in().find(|profile| profile.codes().any(|code| code == "BHME"));
    profile.unwrap().a2m().password.clone().unwrap()
}

fn password(line: &str) -> assert_cmd::Command {
    let mut command = gaxdeck();
    command.args(["a2m", "password"]).args(line.split(' '));
    command
}

#[test]
fn the_published_passwords_are_accepted_and_made() {
    let form = home_on_the_range();
    let codes = ["DVHB", "BBKD", "DBVJ", "VCFK", "KNLC", "PBSS", "BQMF", "MMKN", "BTBB"];
    let meanings = [(8, 5), (2, 3), (27, 2), (23, 1), (14, 2), (22, 0), (1, 0), (4, 3), (8, 0)];
    for (code, (stage, sub)) in codes.into_iter().zip(meanings) {
        let made = form.generate(stage, sub).unwrap();
        assert_eq!(made.code, code);
        assert_eq!(form.check(code).unwrap(), Some(made));
    }
    assert_eq!((form.check("BTBC").unwrap(), form.check("BBBB").unwrap()), (None, None));
}

#[test]
fn exactly_the_165_made_passwords_are_accepted() {
    let form = home_on_the_range();
    let symbols: Vec<_> = form.symbols.chars().collect();
    let codes = (0..1 << 16).map(|bits| [12, 8, 4, 0].map(|shift| symbols[bits >> shift & 15]));
    let accepted: Vec<_> =
        codes.filter_map(|code| form.check(&String::from_iter(code)).unwrap()).collect();
    let mut made = form.all().unwrap();
    made.sort_by(|a, b| a.code.cmp(&b.code));
    assert_eq!((accepted.len(), accepted), (165, made));
}

#[test]
fn the_form_tells_the_game_and_a_rejection_is_status_1() {
    assert_eq!(json_of(&mut password("dvhb --json"))["stage"], 8);
    assert_eq!(json_of(&mut password("--stage 8 --sub 5 --json"))["code"], "DVHB");
    password("DVHB BTBC").assert().code(1);
    for (code, game) in [("1845", "Drake & Josh"), ("BCD012!?", "Scooby-Doo! Unmasked")] {
        let answer = json_of(&mut password(&format!("{code} --json")));
        assert_eq!((&answer["game"], &answer["verdict"]), (&game.into(), &"well_formed".into()));
    }
}

#[test]
fn what_cannot_be_done_is_said() {
    for (line, cause) in [
        ("--game home-on-the-range DVHA", "has `A`"),
        ("--game range DVH", "has 3"),
        ("AEIOU", "no known form"),
        ("--stage 5", "the stages are"),
        ("--game unmasked --all", "algorithm is unknown"),
        ("--game chicken --all", "no passwords"),
        ("--game scooby --all", "fits several"),
    ] {
        assert!(error_of(&mut password(line)).contains(cause), "{line}");
    }
}
