//! The README and the manual.

use std::path::Path;
use std::process::Command;

use crate::project_file;
use crate::support::pulse::Pulse;
use crate::support::{gaxdeck, stdout_of};

#[cfg(target_os = "linux")]
#[test]
fn the_readmes_commands_run_in_an_empty_folder() {
    let readme = std::fs::read_to_string(project_file("README.md")).unwrap();
    let script = readme.split_once("```sh\n").unwrap().1.split_once("```").unwrap().0;
    let (folder, pulse) = (tempfile::tempdir().unwrap(), Pulse::start());
    let programs = Path::new(env!("CARGO_BIN_EXE_gaxdeck")).parent().unwrap();
    let mut shell = Command::new("sh");
    shell.args(["-ec", script]).current_dir(&folder).envs(pulse.env()).env_remove("GAXDECK_CONFIG");
    assert_cmd::Command::from_std(shell)
        .env("PATH", format!("{}:/usr/bin:/bin", programs.display()))
        .assert()
        .success();
    for made in
        ["album/01 Harbour Lights.wav", "song.flac", "song.xm", "mine/project.toml", "mine.gba"]
    {
        assert!(folder.path().join(made).is_file(), "{made}");
    }
}

#[test]
fn every_link_in_the_manual_leads_somewhere() {
    let pages = walkdir::WalkDir::new(project_file("docs"))
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    let pages = pages
        .chain([project_file("README.md")])
        .filter(|page| page.extension().is_some_and(|it| it == "md"));
    let mut checked = 0;
    for page in pages {
        let text = std::fs::read_to_string(&page).unwrap();
        for target in text
            .split("](")
            .skip(1)
            .filter_map(|rest| Some(rest.split_once(')')?.0))
            .filter(|it| !it.contains("://"))
        {
            let (file, heading) = target.split_once('#').unwrap_or((target, ""));
            let file = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            assert!(file.exists(), "{}: {target}", page.display());
            assert!(
                heading.is_empty() || anchors(&file).iter().any(|it| it == heading),
                "{}: {target}",
                page.display()
            );
            checked += 1;
        }
    }
    assert!(checked > 30);
}

fn anchors(page: &Path) -> Vec<String> {
    let text = std::fs::read_to_string(page).unwrap().to_lowercase();
    let headings = text
        .lines()
        .filter(|line| line.starts_with('#'))
        .map(|line| line.trim_start_matches('#').trim());
    headings
        .map(|it| {
            it.replace(' ', "-").replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
        })
        .collect()
}

#[test]
fn there_are_completions_and_a_man_page_for_every_command() {
    let script = String::from_utf8(stdout_of(gaxdeck().args(["completions", "zsh"]))).unwrap();
    assert!(script.contains("--stop-at-end"));
    let folder = tempfile::tempdir().unwrap();
    stdout_of(gaxdeck().args(["man", "-o"]).arg(folder.path()));
    assert!(
        stdout_of(gaxdeck().arg("man")) == std::fs::read(folder.path().join("gaxdeck.1")).unwrap()
    );
    assert!(
        std::fs::read_to_string(folder.path().join("gaxdeck-fx-compare.1"))
            .unwrap()
            .contains(".SH OPTIONS")
    );
}
