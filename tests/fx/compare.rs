use std::collections::BTreeSet;

use gaxdeck::fx;
use serde_json::{Value, json};

use crate::{bank_in, image, support};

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
