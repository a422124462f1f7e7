//! The modules use each other only as the table in `docs/architecture.md` says.

use std::collections::{BTreeMap, BTreeSet};

use crate::project_file;

type Names = BTreeSet<String>;

const CORE: [&str; 5] = ["gax", "engine", "mixer", "cue", "render"];
const PROGRAM: [&str; 4] = ["args", "cli", "program", "tui"];

fn quoted(text: &str) -> Names {
    text.split('`').skip(1).step_by(2).map(String::from).collect()
}

/// What each module of the table may use: its row's modules, theirs in turn, and the first row's.
fn allowed() -> BTreeMap<String, Names> {
    let page = std::fs::read_to_string(project_file("docs/architecture.md")).unwrap();
    let table = page.lines().skip_while(|line| !line.starts_with("| Module |")).skip(2);
    let mut allowed = BTreeMap::<String, Names>::new();
    let mut common = None;
    for row in table.take_while(|line| line.starts_with('|')) {
        let cells: Vec<_> = row.split('|').collect();
        let mut uses = common.get_or_insert_with(|| quoted(cells[1])).clone();
        for used in quoted(cells[3]) {
            let Some(theirs) = allowed.get(&used) else { panic!("`{used}` is not above: {row}") };
            uses.extend(theirs.clone());
            uses.insert(used);
        }
        allowed.extend(quoted(cells[1]).into_iter().map(|module| (module, uses.clone())));
    }
    allowed
}

/// Each source file's module, path and code, without comments and tests.
fn sources() -> Vec<(String, String, String)> {
    let root = project_file("src");
    let mut all = Vec::new();
    for entry in walkdir::WalkDir::new(&root) {
        let path = entry.unwrap().into_path();
        let name = path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
        let is_module = name.ends_with(".rs") && name != "lib.rs" && name != "main.rs";
        if !is_module || name.ends_with("tests.rs") || name.contains("/tests/") {
            continue;
        }
        let text = std::fs::read_to_string(&path).unwrap();
        let text = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let code: Vec<_> = text.lines().filter(|it| !it.trim_start().starts_with("//")).collect();
        let module = name.split(['/', '.']).next().unwrap().to_owned();
        all.push((module, name, code.join("\n")));
    }
    assert!(all.len() > 300);
    all
}

/// The first name of each path that starts with `crate::`.
fn modules_named_in(code: &str) -> Names {
    let first_word = |path: &str| {
        let word = path.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next();
        word.unwrap().to_owned()
    };
    let mut names = Names::new();
    for rest in code.split("crate::").skip(1) {
        match rest.strip_prefix('{') {
            Some(list) => names.extend(list.split('}').next().unwrap().split(',').map(first_word)),
            None => drop(names.insert(first_word(rest))),
        }
    }
    names
}

#[test]
fn imports_follow_the_table() {
    let allowed = allowed();
    let mut faults = Vec::new();
    for (module, file, code) in sources() {
        let Some(uses) = allowed.get(&module) else { panic!("the table lacks `{module}`") };
        for used in modules_named_in(&code) {
            if used != module && allowed.contains_key(&used) && !uses.contains(&used) {
                faults.push(format!("{file} uses {used}"));
            }
        }
    }
    assert_eq!(faults, [""; 0]);
    assert!(!allowed["cli"].contains("tui") && !allowed["tui"].contains("cli"));
}

#[track_caller]
fn assert_absent(words: &[&str], applies: impl Fn(&str) -> bool) {
    let mut faults = Vec::new();
    for (_, file, code) in sources().into_iter().filter(|(module, ..)| applies(module)) {
        let found = words.iter().filter(|word| code.contains(**word));
        faults.extend(found.map(|word| format!("{file} has {word}")));
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
fn the_core_touches_no_file_thread_or_environment() {
    let words = ["std::fs", "files::", "std::thread", "rayon", "std::env"];
    assert_absent(&words, |module| CORE.contains(&module));
}

#[test]
fn only_app_knows_the_users_folders() {
    assert_absent(&["ProjectDirs", "\"GAXDECK_CONFIG\""], |module| module != "app");
}

#[test]
fn only_the_program_names_its_options() {
    let options =
        ["--force", "--member", "--song", "--title", "--profile", "--insist", "--fx-file"];
    assert_absent(&options, |module| !PROGRAM.contains(&module));
}
