use gaxdeck::fx::{GameNumber, Row, Sheet, Table};
use proptest::prelude::*;

use crate::{Desk, support};

const PLAIN: &str = "game,bank,priority,volume,note,voice,name\n0,12,-100,200,,,Café door\n1,none,,,,,\n16,31,0,256,1536,1,\n";

fn error(text: &str) -> String {
    Table::from_csv(text.as_bytes()).unwrap_err().to_string()
}

#[test]
fn a_table_reads_however_it_was_saved() {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let typed = "Sounds; so far\n\n Name ;Bank No.;GAME #;Vol;Priority;Note (1/32);Voice;Remarks\n\
                 Café door;0x0C;0;200,00;-100;;;loud\n;;;;;;;\n# later\n;;1\n;$1F;10h;256;0;1536;1\n";
    for bytes in [
        PLAIN.replace(',', ";").replace('\n', "\r\n").into_bytes(),
        PLAIN.replace(',', "\t").replace('\n', "\r").into_bytes(),
        format!("\u{FEFF}sep=,\n{PLAIN}\n\n").into_bytes(),
        utf16(&format!("\u{FEFF}{}", PLAIN.replace(',', "\t"))),
        PLAIN.chars().map(|c| c as u8).collect(),
        typed.replace("# later\n", "").into(),
        PLAIN.replace("200", "2.00E+02").into(),
        PLAIN.replace("200", "２００").replace("door", "door\0\0").into(),
        PLAIN.replace("\n1,", "\n# later\n1,").into(),
    ] {
        let table = Table::from_csv(&bytes).unwrap();
        assert_eq!(
            table.to_csv(),
            format!("\u{FEFF}{PLAIN}"),
            "{}",
            String::from_utf8_lossy(&bytes)
        );
    }
}

#[test]
fn a_wrong_row_is_reported_with_its_line() {
    let start = "Title\r\n\r\ngame,bank,name\r\n0,1\r\n\r\n\r\n";
    for (row, message) in [
        ("1,x", "the bank number `x` is not a whole number like 31 or 0x1F"),
        ("1,1.5", "the bank number `1.5` is not a whole number like 31 or 0x1F"),
        ("#REF!,1", "the game number `#REF!` is not a whole number like 31 or 0x1F"),
        ("70000,1", "the game number `70000` is out of range"),
        (",,Door", "the game number is missing"),
        ("0x0,2", "game number 0 is there twice"),
        (
            "1,2,door, big",
            "there are more cells than headings; put a name with a separator in quotes",
        ),
        ("1,2,\"door\n2,3,x\n3,4,y", "a name runs over several lines; is a closing quote missing?"),
    ] {
        assert_eq!(error(&format!("{start}{row}")), format!("line 7: {message}"));
    }
}

#[test]
fn a_file_without_a_clear_header_or_without_rows_is_refused() {
    assert_eq!(
        error("0,1\n1,2"),
        "expected a header row with the columns `game` and `bank`, or one of them and `name`"
    );
    assert_eq!(error("game,bank,Bank\n0,1,2"), "the header has two columns for `bank`");
    assert_eq!(error("game,bank\n"), "there are no rows under the header");
    let rows: String = (0..=Table::MAX_ROWS).map(|game| format!("{game},1\n")).collect();
    assert_eq!(error(&format!("game,bank\n{rows}")), "line 4098: over the limit of 4096 rows");
}

#[test]
fn a_misspelt_heading_is_named_and_a_column_of_another_kind_is_mentioned() {
    for (header, wrong, right) in [
        ("game,bank,volumn", "volumn", "volume"),
        ("game;bank;Nmae", "Nmae", "name"),
        ("gmae,bank,name", "gmae", "game"),
        ("game,bnak", "bnak", "bank"),
        ("game,bank,prioirty", "prioirty", "priority"),
    ] {
        let message = format!("the heading `{wrong}` is not known; is it meant to be `{right}`?");
        assert_eq!(error(&format!("{header}\n1,2")), message);
    }
    let sheet = Sheet::parse(b"game,bank,Notes,volume\n1,2,loud,9000").unwrap();
    let wanted = [
        "the column `Notes` is not one that gaxdeck reads",
        "the volume 9000 of game number 1 counts as 255",
    ];
    assert_eq!(sheet.warnings, wanted);
}

#[test]
fn a_workbook_is_named_for_what_it_is() {
    let desk = Desk::new();
    desk.write("t.xlsx", b"PK\x03\x04\x14\0\x06\0[Content_Types].xml");
    assert!(desk.failure("list --table t.xlsx").contains("a workbook (.xlsx"));
    assert!(error("g\0a\0m\0e\0").contains("UTF-16 without a byte-order mark"));
}

#[test]
fn names_read_in_any_code_page() {
    for (encoding, names) in [
        (encoding_rs::SHIFT_JIS, ["ジャンプ", "コインを取る", "爆発の音"]),
        (encoding_rs::WINDOWS_1251, ["Прыжок", "Монета", "Большой взрыв"]),
    ] {
        let text =
            format!("game,bank,name\n0,1,{}\n1,2,{}\n2,3,{}\n", names[0], names[1], names[2]);
        let table = Table::from_csv(&encoding.encode(&text).0).unwrap();
        let read: Vec<_> = table.rows().iter().map(|row| row.name.as_deref().unwrap()).collect();
        assert_eq!(read, names);
    }
}

fn named(name: &str) -> Table {
    let mut row = Row::new(GameNumber(0), None);
    row.name = Some(name.into());
    [row].into_iter().collect()
}

#[test]
fn a_name_cannot_become_a_formula() {
    for (name, cell) in
        [("=1+1", "'=1+1"), ("\t@A1", "'@A1"), ("-x", "'-x"), ("a;+B2", "a;'+B2"), ("a-b", "a-b")]
    {
        assert_eq!(named(name).to_csv().lines().nth(1), Some(&*format!("0,none,,,,,{cell}")));
    }
}

proptest! {
    #![proptest_config(support::seeded(300))]

    #[test]
    fn any_name_comes_back_as_it_was_written(name in "[a=+'\",;#é-][a=+'\",;#é -]{0,8}[a=';]") {
        prop_assert_eq!(Table::from_csv(named(&name).to_csv().as_bytes()).unwrap(), named(&name));
    }

    #[test]
    fn whatever_is_accepted_can_be_written_and_read_again(body in "[0-9x,,,;\"\n\n#.-]{0,30}") {
        if let Ok(table) = Table::from_csv(format!("game,bank,volume\n{body}").as_bytes()) {
            prop_assert_eq!(Table::from_csv(table.to_csv().as_bytes()).unwrap(), table);
        }
    }
}
