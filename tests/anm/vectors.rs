//! The test vectors, through the program.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::harness::decode;
use crate::support::{gaxdeck, json_of, read_json, stdout_of, vector};

fn cases(folder: &str, count: usize) -> Vec<PathBuf> {
    let paths = fs::read_dir(vector(folder)).unwrap().map(|entry| entry.unwrap().path());
    let cases = Vec::from_iter(paths.filter(|path| path.extension().unwrap() == "json"));
    assert_eq!(cases.len(), count);
    cases
}

/// Floats are exact once rounded to `f32`.
fn narrowed(value: Value) -> Value {
    match value {
        Value::Number(number) if number.is_f64() => (number.as_f64().unwrap() as f32).into(),
        Value::Array(items) => items.into_iter().map(narrowed).collect(),
        Value::Object(fields) => fields.into_iter().map(|(key, of)| (key, narrowed(of))).collect(),
        other => other,
    }
}

#[test]
fn all_six_listings_match() {
    for name in ["opcodes", "formats", "v7", "vm", "template", "draw"] {
        let arguments = ["anm", "list", "--json", &format!("{name}.anm")];
        let listing = json_of(gaxdeck().current_dir(vector("anm")).args(arguments));
        let expected = read_json(vector(&format!("anm/{name}.listing.json")));
        assert_eq!(narrowed(listing), narrowed(expected), "{name}");
    }
}

/// Each statement without the arguments that the source gives by name: sprites, scripts and labels.
fn statements(text: &str) -> Vec<(String, Vec<String>)> {
    let calls = text.lines().filter_map(|line| line.split_once(");")?.0.trim().split_once('('));
    let variables = |arguments: &str| {
        arguments.split(", ").filter(|text| text.starts_with(['$', '%'])).map(Into::into).collect()
    };
    calls.map(|(name, arguments)| (name.into(), variables(arguments))).collect()
}

#[test]
fn the_disassembly_names_every_instruction_and_variable_as_the_source_does() {
    let listing = stdout_of(gaxdeck().args(["anm", "list"]).arg(vector("anm/opcodes.anm")));
    let listed = statements(&String::from_utf8(listing).unwrap());
    assert_eq!(listed, statements(&fs::read_to_string(vector("anm/opcodes.txt")).unwrap()));
    assert_eq!(std::collections::HashSet::<_>::from_iter(listed.iter().map(|s| &s.0)).len(), 135);
}

fn table(csv: &str) -> Vec<Vec<&str>> {
    csv.lines().map(|line| line.split(',').collect()).collect()
}

fn agrees(found: &str, expected: &str) -> bool {
    if !expected.contains('.') {
        return found == expected;
    }
    let [value, wanted] = [found, expected].map(|text| text.parse::<f64>().unwrap());
    found.contains('.') && (value - wanted).abs() <= 1e-4 * wanted.abs().max(1.0)
}

#[test]
fn all_thirty_traces_match() {
    for case in cases("anm/traces", 30) {
        let found = String::from_utf8(stdout_of(gaxdeck().args(["anm", "trace"]).arg(&case)));
        let expected = fs::read_to_string(case.with_extension("csv")).unwrap();
        let (found, expected) = (table(found.as_ref().unwrap()), table(&expected));
        assert_eq!(found.len(), expected.len(), "rows of {case:?}");
        for (index, name) in expected[0].iter().enumerate() {
            let column = found[0].iter().position(|heading| heading == name).expect(name);
            for row in 1..found.len() {
                let (found, expected) = (found[row][column], expected[row][index]);
                assert!(agrees(found, expected), "{case:?}, row {row}, {name}: {found} {expected}");
            }
        }
    }
}

#[test]
fn all_five_frames_match() {
    for case in cases("anm/frames", 5) {
        let found = decode(&stdout_of(gaxdeck().args(["anm", "render", "-o", "-"]).arg(&case)));
        let expected = decode(&fs::read(case.with_extension("png")).unwrap());
        assert_eq!(found.size, expected.size);
        let pixels = found.frames[0].iter().zip(&expected.frames[0]);
        let differing = pixels.filter(|(a, b)| (0..3).any(|i| a[i].abs_diff(b[i]) > 3)).count();
        // The vectors allow 1%, which would hide a wrong edge.
        assert_eq!(differing, 0, "{case:?}");
    }
}

#[test]
fn exported_textures_have_the_expected_pixels() {
    let folder = tempfile::tempdir().unwrap();
    let file = vector("anm/formats.anm");
    stdout_of(gaxdeck().args(["anm", "textures"]).arg(file).arg("-o").arg(folder.path()));
    let mut paths =
        Vec::from_iter(folder.path().read_dir().unwrap().map(|file| file.unwrap().path()));
    paths.sort();
    let expected = read_json(vector("anm/formats.pixels.json"));
    assert_eq!(paths.len(), expected.as_array().unwrap().len());
    for (path, texture) in paths.iter().zip(expected.as_array().unwrap()) {
        let png = decode(&fs::read(path).unwrap());
        assert_eq!(
            [png.size.0, png.size.1],
            ["width", "height"].map(|key| texture[key].as_u64().unwrap() as u32)
        );
        // Entry 1 is in format 3, whose low bits the vectors' tool fills its own way.
        let mask = if texture["entry"] == 1 { 0xF8FC_F8FF } else { u32::MAX };
        let rows = texture["rgba"].as_array().unwrap();
        let hex: String = rows.iter().map(|row| row.as_str().unwrap()).collect();
        for (index, &pixel) in png.frames[0].iter().enumerate() {
            let wanted = u32::from_str_radix(&hex[8 * index..][..8], 16).unwrap();
            assert_eq!(u32::from_be_bytes(pixel) & mask, wanted & mask, "{path:?}, pixel {index}");
        }
    }
}
