//! The comparison's page in a real browser.

use std::process::Command;

use serde_json::{Value, json};

use crate::{Desk, LLAMA_TABLE};

/// Opens a page in Chromium with the script `drive.js` after it, and returns what that saw.
fn drive(desk: &Desk, page: &str) -> Value {
    let script = include_str!("drive.js");
    let page = desk.write("driven.html", format!("{}<script>{script}</script>", desk.read(page)));
    let mut browser = Command::new("chromium");
    browser.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--autoplay-policy=no-user-gesture-required",
        "--window-size=1280,800",
        "--timeout=60000",
        "--dump-dom",
    ]);
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&page.metadata().unwrap()) == 0 {
        // It does not start as root otherwise.
        browser.arg("--no-sandbox");
    }
    browser.arg(format!("--user-data-dir={}", desk.path("browser").display())).arg(&page);
    let output = browser.output().expect("this test needs chromium on the PATH");
    let dom = String::from_utf8(output.stdout).unwrap();
    let seen = dom.rsplit_once("<pre id=\"seen\">").and_then(|(_, it)| it.split_once("</pre>"));
    seen.unwrap_or_else(|| panic!("{}", String::from_utf8_lossy(&output.stderr))).0.parse().unwrap()
}

#[test]
fn the_page_searches_filters_and_plays() {
    let desk = Desk::new();
    desk.import("@moon-llama", "game,name\n5,Big (door)");
    desk.poked("moon-llama", "hack.gba", LLAMA_TABLE + 2 * 2, 7);
    desk.text("compare @moon-llama hack.gba -o page.html");
    let page = desk.read("page.html");
    assert!(page.contains("<td>moon-llama.gba<td><code>DC29A044") && page.contains("<td>hack.gba"));
    let seen = drive(&desk, "page.html");
    let wanted = json!({
        "view": "by-number",
        "lines": 78,
        "byName": ["5: bank 60"],
        "byBank": ["2: bank 24 to 7"],
        "withoutFirstFilter": ["2: bank 24 to 7"],
        "unusedBySound": 2,
        "plays": true,
        "stops": true,
        "fits": true,
    });
    assert_eq!(seen, wanted);
}

#[test]
fn six_games_fit_the_window() {
    let desk = Desk::new();
    desk.text(&format!("compare{} -o page.html", " demo:".repeat(6)));
    let seen = drive(&desk, "page.html");
    assert_eq!(json!([seen["fits"], seen["plays"]]), json!([true, true]));
}
