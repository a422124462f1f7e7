use std::io::{Cursor, Read};

use gaxdeck::fx::{self, Field, FieldType, Finding, GameNumber, TableLayout, Verdict};
use gaxdeck::{Address, Image};
use proptest::prelude::*;
use serde_json::json;

use crate::banks::Random;
use crate::{bank_in, image, support, truth};

const CHECKED: [&str; 5] =
    ["pebble-knight", "moon-llama", "moon-llama-2", "turbo-turnip", "kelp-patrol"];
const UNCHECKED: [&str; 4] =
    ["awkward/unchecked", "awkward/method", "awkward/ram-base", "awkward/arm"];

fn find_in(image: &Image) -> Finding {
    fx::find(image, &bank_in(image))
}

#[track_caller]
fn assert_finds_the_truth(name: &str, image: &Image) {
    let (finding, truth) = (find_in(image), truth(name));
    assert_eq!(finding.verdict, Verdict::Table, "{name}: {finding:#?}");
    let best = &finding.candidates[0];
    let (found, table) = (json!(best.layout), &truth["table"]);
    assert_eq!(best.layout.address, table["address"].as_str().unwrap().parse().unwrap(), "{name}");
    for key in ["count", "stride", "none"] {
        assert_eq!(found[key], table[key], "{name}: {key}");
    }
    for column in ["bank", "priority", "volume", "note", "voice"] {
        assert_eq!(found[column], table["fields"][column], "{name}: {column}");
    }
    assert_eq!(best.count_is_estimate, UNCHECKED.contains(&name), "{name}");
}

#[test]
fn the_first_candidate_is_the_table_with_all_its_columns() {
    for name in CHECKED.into_iter().chain(UNCHECKED) {
        assert_finds_the_truth(name, &image(name));
    }
}

#[test]
fn a_game_that_passes_bank_numbers_is_direct_despite_its_footstep_list() {
    let finding = find_in(&image("attic-golf"));
    assert_eq!(finding.verdict, Verdict::Direct, "{finding:#?}");
    assert!(finding.evidence[0].contains("0x0800012c"), "{finding:#?}");
}

#[test]
fn megabytes_of_noise_change_nothing() {
    for (seed, name) in (0..).zip(UNCHECKED) {
        let mut bytes = image(name).bytes().to_vec();
        bytes.extend(Random(seed).bytes().take(8 << 20));
        assert_finds_the_truth(name, &Image::new(Address::CARTRIDGE, bytes));
    }
}

#[test]
fn data_without_code_is_never_more_than_unsure() {
    for name in ["moon-llama", "attic-golf"] {
        let mut bytes = image(name).bytes().to_vec();
        bytes[0xC0..0x1800].fill(0);
        assert_eq!(find_in(&Image::new(Address::CARTRIDGE, bytes)).verdict, Verdict::Unsure);
    }
}

#[test]
fn a_table_that_only_a_pointer_leads_to_is_offered_but_not_claimed() {
    let mut bytes = image("moon-llama").bytes().to_vec();
    bytes[0xC0..0x1800].fill(0);
    bytes.extend([0x0800_2ACC_u32, 0x0800_2B68].map(u32::to_le_bytes).as_flattened());
    let finding = find_in(&Image::new(Address::CARTRIDGE, bytes));
    assert_eq!(finding.verdict, Verdict::Unsure);
    let layouts = finding.candidates.iter().map(|candidate| &candidate.layout);
    let offered: Vec<_> = layouts.map(|one| (one.address, one.count, one.stride)).collect();
    assert!(offered.contains(&(Address(0x0800_2ACC), 78, 2)), "{offered:?}");
}

/// The programs that `code/build.sh` makes, by name.
fn programs() -> Vec<(String, Image)> {
    let mut archive =
        zip::ZipArchive::new(Cursor::new(include_bytes!("code/programs.zip"))).unwrap();
    let count = archive.len();
    assert_eq!(count, 97);
    let load = |index| {
        let mut file = archive.by_index(index).unwrap();
        let mut bytes = vec![0; 0x100];
        file.read_to_end(&mut bytes).unwrap();
        bytes.resize(0x2000, 0xEE);
        (file.name().unwrap().to_string(), Image::new(Address::CARTRIDGE, bytes))
    };
    (0..count).map(load).collect()
}

/// The table in `code/game.c` for one shape, and whether its wrapper checks the range.
fn expected(shape: &str) -> Result<(TableLayout, bool), Verdict> {
    use FieldType::*;
    let table = |stride, offset, kind| {
        TableLayout::new(Address(0x0800_0C00), 60, stride, Field::new(offset, kind))
    };
    let mut layout = match shape {
        "method" => table(12, 0, U32),
        "accessor" | "helper" | "block" | "copied" | "pointers" => table(4, 2, U16),
        "field" | "from_one" | "packed" => table(2, 0, U16),
        "queue" => table(2, 0, S16),
        "simple" => table(1, 0, U8),
        "computed" => return Err(Verdict::Unsure),
        _ => return Err(Verdict::Direct),
    };
    let columns = |priority, volume| (Some(priority), Some(volume).filter(|_| shape != "copied"));
    (layout.priority, layout.volume) = match layout.stride {
        12 => columns(Field::new(4, S32), Field::new(8, U32)),
        4 => columns(Field::new(1, S8), Field::new(0, U8)),
        _ => (None, None),
    };
    match shape {
        "pointers" => layout.pointers = true,
        "method" => layout.none = Some(0),
        "queue" => layout.none = Some(-1),
        "from_one" => layout.first = GameNumber(1),
        "packed" => {
            layout.priority = Some(layout.bank);
            layout.priority.as_mut().unwrap().mask = Some(0xFC00);
            layout.bank.mask = Some(0x3FF);
        }
        _ => {}
    }
    Ok((layout, ["accessor", "helper", "from_one", "packed", "queue"].contains(&shape)))
}

/// The shapes whose remapping is in no array.
fn is_code_only(name: &str) -> bool {
    name.starts_with("switch.") || name.starts_with("chooser.")
}

fn program(name: &str) -> Image {
    programs().into_iter().find(|(own, _)| own == name).unwrap().1
}

#[test]
fn a_switch_is_found_by_running_it() {
    let bank = bank_in(&image("moon-llama"));
    let (layout, _) = expected("helper").unwrap();
    let wanted = layout.read(&program("helper.gcc-thumb-O2.bin")).unwrap();
    for (name, program) in programs().into_iter().filter(|(name, _)| is_code_only(name)) {
        let finding = fx::find(&program, &bank);
        let found = finding.table().unwrap_or_else(|| panic!("{name}: {finding:#?}"));
        let found = found.read(&program).unwrap().unwrap();
        assert_eq!(found.rows().len(), 60, "{name}");
        for (found, wanted) in found.rows().iter().zip(wanted.rows()) {
            assert_eq!((found.game, found.bank), (wanted.game, wanted.bank), "{name}");
            if name.starts_with("switch.") && finding.observed.is_some() {
                let priority = wanted.bank.map(|bank| bank as i32 % 3 * 100 - 100);
                assert_eq!(found.priority, priority, "{name}");
            }
        }
    }
}

#[test]
fn a_table_is_confirmed_by_running_its_function() {
    let bank = bank_in(&image("moon-llama"));
    for name in ["method.old.bin", "pointers.gcc-thumb-O2.bin", "block.clang-arm-Os.bin"] {
        let evidence = fx::find(&program(name), &bank).candidates[0].evidence.join("\n");
        assert!(
            evidence.contains("was run, and gave the driver the same for 60 rows"),
            "{name}: {evidence}"
        );
    }
}

#[test]
fn bytes_of_a_sample_are_no_code() {
    // The code is the only thing that leads to this table, so it must not be found in a sample.
    let game = image("moon-llama");
    let bank = bank_in(&game);
    let code = program("from_one.gcc-thumb-O2.bin");
    let mut bytes = game.bytes().to_vec();
    bytes[..0x2000].copy_from_slice(code.bytes());
    assert_eq!(find_in(&Image::new(Address::CARTRIDGE, bytes.clone())).verdict, Verdict::Table);

    let sample = (1..=255).find(|&number| bank.bank.sample(number).is_some()).unwrap();
    let entry =
        (bank.bank.sample_table.0 - Address::CARTRIDGE.0) as usize + 8 * usize::from(sample);
    bytes[entry..entry + 8]
        .copy_from_slice([0x0800_0100_u32, 0xB00].map(u32::to_le_bytes).as_flattened());
    assert_eq!(find_in(&Image::new(Address::CARTRIDGE, bytes)).verdict, Verdict::Unsure);
}

#[test]
fn every_shape_is_found_from_every_compiler() {
    let bank = bank_in(&image("moon-llama"));
    let mut wrong = Vec::new();
    for (name, program) in programs().into_iter().filter(|(name, _)| !is_code_only(name)) {
        let finding = fx::find(&program, &bank);
        let found = match (finding.verdict, finding.candidates.first()) {
            (Verdict::Table, Some(best)) => {
                Ok((best.layout.read(&program).unwrap(), !best.count_is_estimate))
            }
            (verdict, _) => Err(verdict),
        };
        let wanted = expected(name.split('.').next().unwrap());
        if found != wanted.map(|(layout, checked)| (layout.read(&program).unwrap(), checked)) {
            wrong.push(format!("{name}: {} {:?}", finding.verdict, finding.candidates.first()));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_call_that_lands_on_the_driver_s_own_bytes_is_named() {
    let finding = fx::find(&program("method.old.bin"), &bank_in(&image("moon-llama")));
    let evidence = finding.candidates[0].evidence.join("\n");
    assert!(evidence.contains("is the driver's GAX_fx_ex"), "{evidence}");
    assert!(evidence.contains("ask for 6 different rows"), "{evidence}");
}

proptest! {
    #![proptest_config(support::seeded(200))]

    #[test]
    fn damaged_code_gives_only_tables_that_can_be_read(
        game in 0..UNCHECKED.len(),
        damage in prop::collection::vec((0xC0..0x1800_usize, any::<u8>()), 0..400),
    ) {
        let whole = image(UNCHECKED[game]);
        let mut bytes = whole.bytes()[..0x4000].to_vec();
        for (offset, byte) in damage {
            bytes[offset] = byte;
        }
        let damaged = Image::new(Address::CARTRIDGE, bytes);
        for candidate in fx::find(&damaged, &bank_in(&whole)).candidates {
            prop_assert!(candidate.layout.read(&damaged).is_ok(), "{candidate:?}");
        }
    }
}
