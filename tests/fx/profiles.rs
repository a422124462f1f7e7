use gaxdeck::fx::{Field, FieldType, GameNumber, Table, TableDefinition, TableLayout};
use gaxdeck::profile::Profile;
use gaxdeck::{Address, ErrorKind, Image, Result};

use crate::Desk;

const SONG: Address = Address(0x0800_1000);

fn cartridge(code: &str) -> Image {
    let mut bytes = vec![0; 0x17_0000];
    bytes[0xAC..0xB0].copy_from_slice(code.as_bytes());
    Image::new(Address::CARTRIDGE, bytes)
}

fn find(desk: &Desk, code: &str) -> Result<Profile> {
    Profile::find(&cartridge(code), Some(&desk.path("profiles")), None)
}

fn rows(csv: &str) -> TableDefinition {
    Table::from_csv(csv.as_bytes()).unwrap().into()
}

#[test]
fn built_in_games_are_known_by_code_and_only_one_has_a_table() {
    let desk = Desk::new();
    let names =
        ["BCHJ", "BQ7E", "ZZZZ"].map(|code| find(&desk, code).unwrap().name().map(String::from));
    assert_eq!(names, [Some("Chicken Little".into()), Some("Monster House".into()), None]);
    let has_table = |profile: &Profile| *profile.effects() != TableDefinition::default();
    let retail =
        Profile::built_in().filter(|profile| !profile.codes().any(|code| code.starts_with('Z')));
    let with_table: Vec<_> =
        retail.filter(has_table).map(|profile| profile.name().unwrap().to_owned()).collect();
    assert_eq!(with_table, ["Crash Bandicoot XS (Europe)"]);
}

#[test]
fn the_published_layout_reads_the_published_rows() {
    let mut bytes = cartridge("ACQP").bytes().to_vec();
    let row = [11_i32, -100, 200].map(i32::to_le_bytes);
    bytes[0x16_AA6C + 6 * 12..][..12].copy_from_slice(row.as_flattened());
    bytes[0x16_AA20 + 18 * 4..][..4].copy_from_slice(&SONG.0.to_le_bytes());
    let image = Image::new(Address::CARTRIDGE, bytes);
    let profile = Profile::find(&image, None, None).unwrap();
    let table = profile.effects().read(&image).unwrap().unwrap();
    let row = table.row(GameNumber(6)).unwrap();
    assert_eq!(
        (table.rows().len(), row.bank, row.priority, row.volume),
        (99, Some(11), Some(-100), Some(200))
    );
    assert_eq!(table.rows()[0].bank, None);
    assert_eq!(profile.song_order().unwrap(), [(18, SONG)]);
}

#[test]
fn a_layer_replaces_only_what_it_states() {
    let desk = Desk::new();
    desk.write("profiles/mine.toml", "code = 'acqp'\nrates.music = 9079\nsongs.names = { 1 = 'Mine', 2 = 'Two' }\neffects.names.0x10 = 'Spin'");
    let chosen = desk.write("chosen.toml", "songs.names.1 = 'Chosen'");
    let image = cartridge("ACQP");
    let profile = Profile::find(&image, Some(&desk.path("profiles")), Some(&chosen)).unwrap();
    assert_eq!([1, 2].map(|number| profile.song_name(number, SONG)), [Some("Chosen"), Some("Two")]);
    assert_eq!(
        (profile.name(), profile.rates().music),
        (Some("Crash Bandicoot XS (Europe)"), Some(9079))
    );
    let table = profile.effects().read(&image).unwrap().unwrap();
    assert_eq!((table.rows().len(), table.rows()[16].name.as_deref()), (99, Some("Spin")));
}

#[test]
fn a_crc_ties_a_profile_to_one_release_and_wins_over_a_code() {
    let desk = Desk::new();
    let crc = crc32fast::hash(cartridge("ZZZZ").bytes());
    desk.write("profiles/a.toml", format!("code = 'ZZZZ'\ncrc32 = '{crc:08x}'\nname = 'This one'"));
    desk.write("profiles/b.toml", "code = ['YYYY', 'ZZZZ']\nname = 'Any'");
    desk.write("profiles/c.toml", "code = 'ZZZZ'\ncrc32 = '00000001'\nname = 'Another'");
    assert_eq!(find(&desk, "ZZZZ").unwrap().name(), Some("This one"));
    assert_eq!(find(&desk, "YYYY").unwrap().name(), Some("Any"));
}

#[test]
fn a_mistake_is_reported_with_its_line_and_troubles_no_other_game() {
    let desk = Desk::new();
    for (text, message) in [
        ("nmae = 'x'", "line 2: unknown field `nmae`"),
        ("[effects.rows]\n1 = { bank = 'nothing' }", "line 3: expected a bank number or \"none\""),
        ("[effects.rows]\n16 = { bank = 1 }\n0x10 = { bank = 2 }", "game number 16 is there twice"),
        ("[a2m]\nengine = 3", "line 3: invalid type"),
        ("name = 'open", "line 2:"),
    ] {
        desk.write("profiles/mine.toml", format!("code = 'ZZZZ'\n{text}"));
        let error = find(&desk, "ZZZZ").unwrap_err().to_string();
        assert!(error.contains("mine.toml: ") && error.contains(message), "{error}");
        assert!(find(&desk, "YYYY").is_ok());
    }
}

#[test]
fn a_newer_format_is_refused_by_name_and_never_overwritten() {
    let desk = Desk::new();
    let mut profile = find(&desk, "ZZZZ").unwrap();
    let text = "format = 2\ncode = 'ZZZZ'\nnovelty = true\n";
    profile.set_save_path(desk.write("profiles/new.toml", text));
    for error in [find(&desk, "ZZZZ").unwrap_err(), profile.save_song_name(SONG, "x").unwrap_err()]
    {
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        assert!(
            error.to_string().ends_with("has format 2, but this version of gaxdeck reads format 1")
        );
    }
    assert_eq!(desk.read("profiles/new.toml"), text);
}

#[test]
fn naming_a_song_makes_a_profile_that_keeps_the_built_in_table() {
    let desk = Desk::new();
    let name = "A \"title\"\nover = 'lines'";
    find(&desk, "ACQP").unwrap().save_song_name(SONG, name).unwrap();
    let mut profile = find(&desk, "ACQP").unwrap();
    assert_eq!(profile.song_name(1, SONG), Some(name));
    assert_eq!(profile.effects().layout.as_ref().map(|layout| layout.count), Some(99));
    profile.save_song_name(SONG, "").unwrap();
    assert_eq!(find(&desk, "ACQP").unwrap().song_name(1, SONG), None);
}

const COMMENTED: &str = r#"# top
code = "ZZZZ" # beside the code

[songs.names]
# above a song
0x08001000 = "Old" # beside a song

# above the rows
[effects.rows] # beside the rows
0x0 = { bank = 1 } # beside a row that stays
# above a row that goes
1 = { bank = 2 } # beside a row that goes

[effects.names]
0 = "Jump" # beside a name
# end
"#;

#[test]
fn saving_changes_values_in_place() {
    let desk = Desk::new();
    desk.write("profiles/mine.toml", COMMENTED);
    let mut profile = find(&desk, "ZZZZ").unwrap();
    profile.save_song_name(SONG, "New").unwrap();
    profile.save_table(&rows("game,bank,volume\n0,7,200\n1,2,")).unwrap();
    let wanted = COMMENTED.replace("Old", "New").replace("bank = 1", "bank = 7, volume = 200");
    assert_eq!(desk.read("profiles/mine.toml"), wanted);
}

#[test]
fn comments_outlive_the_entries_that_they_stood_by() {
    let desk = Desk::new();
    let layout = TableLayout::new(SONG, 4, 2, Field::new(0, FieldType::U16));
    let inline =
        "code = 'ZZZZ'\n# before\neffects = { rows = { # within\n1 = { bank = 2 } } } # after\n";
    let dotted =
        "code = 'ZZZZ'\n# before\neffects.rows.1.bank = 2 # after\nsongs.first = 1 # other\n";
    for text in [COMMENTED, &COMMENTED.replace('\n', "\r\n"), inline, dotted] {
        desk.write("profiles/mine.toml", text);
        for table in
            [rows("game,bank,name\n0,5,Hop"), layout.clone().into(), rows("game,bank\n3,none")]
        {
            find(&desk, "ZZZZ").unwrap().save_table(&table).unwrap();
            let (saved, profile) = (desk.read("profiles/mine.toml"), find(&desk, "ZZZZ").unwrap());
            assert_eq!(
                (&profile.effects().layout, &profile.effects().rows),
                (&table.layout, &table.rows)
            );
            for comment in text.lines().filter_map(|line| Some(&line[line.find('#')?..])) {
                assert_eq!(
                    saved.lines().filter(|line| line.ends_with(comment)).count(),
                    1,
                    "{comment}\n{saved}"
                );
            }
        }
    }
}

#[test]
fn a_layout_that_cannot_be_read_says_why() {
    let read = |count, stride| {
        let layout =
            TableLayout::new(Address(0x0816_FFFC), count, stride, Field::new(0, FieldType::U16));
        layout.read(&cartridge("ZZZZ")).unwrap_err().to_string()
    };
    assert_eq!(read(3, 2), "at 0x08170000: row 2 of the effect table lies outside the data");
    assert_eq!(read(u32::MAX, 2), "4294967295 effect rows are over the limit of 4096");
    assert_eq!(read(2, 0), "a stride of 0 is too short for a u16");
}
