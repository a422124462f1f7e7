use std::collections::BTreeSet;

use gaxdeck::fx::{self, Comparison, Effects, Member, RowStatus, Side, Status, Table, View};
use serde_json::{Value, json};

use crate::banks::Invented;
use crate::{bank_in, image, support, truth};

fn triples(matches: &Value) -> BTreeSet<(u64, u64, String)> {
    let triple = |one: &Value| {
        (
            one["a"].as_u64().unwrap(),
            one["b"].as_u64().unwrap(),
            one["kind"].as_str().unwrap().into(),
        )
    };
    matches.as_array().unwrap().iter().map(triple).collect()
}

fn pairs() -> Vec<Value> {
    support::read_json(support::vector("games/pairs.json"))["pairs"].as_array().unwrap().clone()
}

#[test]
fn every_true_match_is_found_with_its_kind_and_nothing_else() {
    let mut wrong = Vec::new();
    for pair in pairs() {
        let names = ["a", "b"].map(|side| pair[side].as_str().unwrap());
        let [a, b] = names.map(|name| bank_in(&image(name)));
        let (found, wanted) = (triples(&json!(fx::compare(&a, &b))), triples(&pair["matches"]));
        wrong.extend(wanted.difference(&found).map(|one| format!("{names:?} lacks {one:?}")));
        wrong.extend(found.difference(&wanted).map(|one| format!("{names:?} has {one:?}")));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_recording_is_known_when_trimmed_and_resampled_without_retuning() {
    let [a, b] = [1, 2].map(|seed| Invented::new(seed, 60, 75, 3000));
    let [wanted, right, wrong] = a.score(&b, &fx::compare(&a.bank, &b.bank));
    assert!(
        wanted > 40 && 100 * right >= 95 * wanted && wrong == 0,
        "{right} of {wanted}, {wrong} false"
    );
}

fn effects(name: &str, csv: Option<&str>) -> Effects {
    let table = csv.map(|csv| Table::from_csv(csv.as_bytes()).unwrap());
    Effects::new(name, bank_in(&image(name)), table)
}

#[test]
fn six_games_at_once_match_as_they_do_in_pairs_and_group_by_recording() {
    let names = [
        "pebble-knight",
        "moon-llama",
        "moon-llama-2",
        "turbo-turnip",
        "kelp-patrol",
        "attic-golf",
    ];
    let comparison = Comparison::new(names.map(|name| effects(name, None)).into()).unwrap();
    for pair in pairs() {
        let [a, b] =
            ["a", "b"].map(|side| names.iter().position(|name| pair[side] == *name).unwrap());
        assert_eq!(triples(&json!(comparison.matches(a, b))), triples(&pair["matches"]));
    }
    let truths = names.map(truth);
    let recording = |member: &Member| {
        truths[member.side]["effects"][usize::from(member.bank.0) - 1]["recording"].to_string()
    };
    let mut seen = BTreeSet::new();
    for group in comparison.groups().iter().filter(|group| group.game_count() > 1) {
        let recordings: BTreeSet<_> = group.members.iter().map(recording).collect();
        assert_eq!(recordings.len(), 1, "{group:?}");
        assert!(seen.insert(recordings), "{group:?}");
    }
    assert!(seen.len() > 30);
}

#[test]
fn two_tables_for_one_game_differ_by_game_number() {
    let old = "game,bank,volume\n0,1,255\n1,2,255\n2,3,255\n3,4,255";
    let new = "game,bank,volume\n0,1,256\n1,2,100\n7,3,255\n3,none,";
    let comparison =
        Comparison::new([old, new].map(|csv| effects("moon-llama", Some(csv))).into()).unwrap();
    let csv = comparison.to_csv(View::Sound);
    let lines: Vec<_> = csv.lines().skip(1).take(4).collect();
    let wanted = [
        "same,0,1,,0,1,,identical,,",
        "changed,1,2,,1,2,,identical,row volume,",
        "moved,2,3,,7,3,,identical,,",
        "moved,3,4,,,4,,identical,,b",
    ];
    assert_eq!(lines, wanted);
    let rows = comparison.rows(0, 1);
    let lines: Vec<_> = rows.iter().map(|row| format!("{row} ({})", row.status)).collect();
    let wanted = [
        "0: bank 1 (same)",
        "1: bank 2, volume 255 to 100 (changed)",
        "2: bank 3 to none (only in A)",
        "3: bank 4 to none (only in A)",
        "7: bank none to 3 (only in B)",
    ];
    assert_eq!(lines, wanted);
}

#[test]
fn unrelated_sounds_that_share_a_number_are_each_on_one_side_only() {
    // Bank 1 of the first game is bank 51 of the second. The other effects named here have no match.
    let a = effects("pebble-knight", Some("game,bank\n0,1\n1,3\n2,6"));
    let b = effects("moon-llama", Some("game,bank\n0,51\n1,2\n5,3"));
    let comparison = Comparison::new(vec![a, b]).unwrap();
    assert_eq!(comparison.rows(0, 1)[1].status, RowStatus::Remapped);
    let changes = comparison.changes(0, 1);
    let number = |member: &Option<Member>| Some(member.as_ref()?.game?.0);
    let numbered =
        changes.iter().map(|change| (number(&change.a), number(&change.b), change.status));
    let numbered: Vec<_> = numbered.filter(|(a, b, _)| a.or(*b).is_some()).collect();
    let wanted = [
        (Some(0), Some(0), Status::Same),
        (Some(1), None, Status::OnlyA),
        (Some(2), None, Status::OnlyA),
        (None, Some(1), Status::OnlyB),
        (None, Some(5), Status::OnlyB),
    ];
    assert_eq!(numbered, wanted);
}

#[test]
fn a_sound_that_only_one_game_uses_is_called_out() {
    let user = effects("pebble-knight", Some("game,bank\n0,1"));
    let other = effects("moon-llama", Some("game,bank\n0,2"));
    let comparison = Comparison::new(vec![user.clone(), other.clone()]).unwrap();
    let change = &comparison.changes(0, 1)[0];
    assert_eq!((change.unused_in, change.label().as_str()), (Some(Side::B), "unused in B"));
    let groups = Comparison::new(vec![user, other.clone(), other]).unwrap().groups();
    let is_it = |member: &Member| (member.side, member.bank.0) == (0, 1);
    assert_eq!(groups.iter().find(|it| it.members.iter().any(is_it)).unwrap().unused_in, [1, 2]);
}

#[test]
fn a_bank_without_its_cartridge_sounds_the_same() {
    for name in ["moon-llama", "turbo-turnip"] {
        let mut whole = effects(name, Some("game,bank,note\n0,1,\n1,2,3800\n2,30,0"));
        whole.params.mixing_rate = Some(5735);
        let page = |game: Effects| Comparison::new(vec![game; 2]).unwrap().to_html().unwrap();
        assert!(page(whole.clone().slimmed()) == page(whole), "{name}");
    }
}

#[test]
fn markup_in_a_title_or_a_name_stays_text_in_the_page() {
    let attack = "</title></script><img src=x onerror='alert(1)'>&amp;";
    let mut a = effects("moon-llama", Some(&format!("game,bank,name\n0,1,{attack}")));
    a.name = attack.into();
    for games in [vec![a.clone(); 2], vec![a.clone(); 3]] {
        let page = Comparison::new(games).unwrap().to_html().unwrap();
        assert!(page.contains("&lt;img src=x") && page.contains("&amp;amp;"));
        let count = |text| page.matches(text).count();
        assert_eq!(["<img", "</title>", "</script>", "http"].map(count), [0, 1, 2, 0]);
        assert_eq!(count("<button data-clip"), count("<svg"));
    }
}

#[test]
fn a_comparison_has_from_two_games_to_the_limit() {
    let game = effects("attic-golf", None);
    assert!(Comparison::new(vec![game.clone()]).is_err());
    let error = Comparison::new(vec![game; Comparison::MAX_GAMES + 1]).unwrap_err();
    assert_eq!(error.to_string(), "over the limit of 64 games in one comparison");
}
