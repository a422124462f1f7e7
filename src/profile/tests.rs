use std::time::Duration;

use super::*;
use crate::engine::Flags;
use crate::fx::{Field, FieldType, GameNumber, Table, TableLayout};
use crate::{ErrorKind, Image};

const SONG: Address = Address(0x0800_1000);

fn cartridge(code: &str) -> Image {
    let mut bytes = vec![0; 0x17_0000];
    bytes[0xAC..0xB0].copy_from_slice(code.as_bytes());
    Image::new(Address::CARTRIDGE, bytes)
}

const KEYS: [SongKey; 2] = [SongKey::Address(SONG), SongKey::Number(1)];

fn users(texts: &[&str]) -> Profiles {
    let named = |(index, text): (usize, &&str)| (format!("{index}.toml").into(), text.to_string());
    Profiles::new(texts.iter().enumerate().map(named))
}

fn find(texts: &[&str], code: &str) -> Result<Profile> {
    Profile::find(Subject::new(&cartridge(code)), &users(texts), None)
}

fn with_song(text: &str, change: impl FnOnce(&mut SongSettings)) -> String {
    let old = find(&[text], "ZZZZ").unwrap().song(&KEYS);
    let mut new = old.clone();
    change(&mut new);
    let write = |file: &mut _| {
        edit::set_song(file, &KEYS, &old, &new);
        Ok(())
    };
    edit::changed(text, write).unwrap()
}

fn with_table(text: &str, table: &TableDefinition) -> String {
    let profile = find(&[text], "ZZZZ").unwrap();
    let mut wanted = profile.effects().clone().with_names_apart();
    let table = table.clone().with_names_apart();
    wanted.layout = table.layout;
    wanted.rows = table.rows;
    wanted.names.extend(table.names);
    edit::changed(text, |file| effects::write(file, &profile, &wanted)).unwrap()
}

fn rows(csv: &str) -> TableDefinition {
    Table::from_csv(csv.as_bytes()).unwrap().into()
}

#[test]
fn built_in_games_are_known_by_code_and_only_one_has_a_table() {
    let names =
        ["BCHJ", "BQ7E", "ZZZZ"].map(|code| find(&[], code).unwrap().name().map(String::from));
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
    let profile = Profile::find(Subject::new(&image), &users(&[]), None).unwrap();
    let table = profile.effects().read(&image).unwrap().unwrap();
    let row = table.row(GameNumber(6)).unwrap();
    assert_eq!(
        (table.rows().len(), row.bank, row.priority, row.volume),
        (99, Some(11), Some(-100), Some(200))
    );
    assert_eq!(table.rows()[0].bank, None);
    assert_eq!(profile.song_order(&image).unwrap(), [(18, SONG)]);
}

#[test]
fn a_layer_replaces_only_what_it_states() {
    let mine = "code = 'acqp'\nrates.music = 9079\nsongs.names = { 1 = 'Mine', 2 = 'Two' }\neffects.names.0x10 = 'Spin'";
    let chosen = Layer::parse("chosen.toml".as_ref(), "songs.names.1 = 'Chosen'").unwrap();
    let image = cartridge("ACQP");
    let profile = Profile::find(Subject::new(&image), &users(&[mine]), Some(chosen)).unwrap();
    let titles = [1, 2].map(|number| profile.song(&[SongKey::Number(number)]).title.unwrap());
    assert_eq!(titles, ["Chosen", "Two"]);
    assert_eq!(profile.name(), Some("Crash Bandicoot XS (Europe)"));
    let mut params = Params::default();
    profile.lay_params_over(&mut params, Generation::Gax2);
    assert_eq!((params.mixing_rate, params.fx_channels), (Some(9079), Some(3)));
    let table = profile.effects().read(&image).unwrap().unwrap();
    assert_eq!((table.rows().len(), table.rows()[16].name.as_deref()), (99, Some("Spin")));
}

#[test]
fn an_empty_list_of_flags_clears_those_of_the_code() {
    let flags_with = |text: &str| {
        let mut params = Params { flags: Flags::FX_REVERB, ..Params::default() };
        find(&[text], "ZZZZ").unwrap().lay_params_over(&mut params, Generation::Gax3);
        params.flags
    };
    assert_eq!(flags_with("code = 'ZZZZ'\nparams.volume = 200"), Flags::FX_REVERB);
    assert_eq!(flags_with("code = 'ZZZZ'\nparams.flags = []"), Flags::empty());
}

fn tied_to(image: &Image, name: &str) -> String {
    format!("code = 'ZZZZ'\ncrc32 = '{:08x}'\nname = '{name}'", crc32fast::hash(image.bytes()))
}

#[test]
fn a_crc_ties_a_profile_to_one_release_and_wins_over_a_code() {
    let texts = [
        &*tied_to(&cartridge("ZZZZ"), "This one"),
        "code = ['YYYY', 'ZZZZ']\nname = 'Any'",
        "code = 'ZZZZ'\ncrc32 = '00000001'\nname = 'Another'",
    ];
    assert_eq!(find(&texts, "ZZZZ").unwrap().name(), Some("This one"));
    assert_eq!(find(&texts, "YYYY").unwrap().name(), Some("Any"));
}

#[test]
fn a_profile_of_one_minigsf_applies_but_saves_go_to_the_set() {
    let library = cartridge("ZZZZ");
    let mut patched = library.bytes().to_vec();
    patched[0x200] = 1;
    let patched = Image::new(Address::CARTRIDGE, patched);
    let subject = Subject::new(&library).with_variant(&patched);
    let profile = Profile::find(subject, &users(&[&tied_to(&patched, "Old")]), None).unwrap();
    assert_eq!(profile.name(), Some("Old"));
    let of_the_set = format!("ZZZZ-{:08X}.toml", crc32fast::hash(library.bytes()));
    assert_eq!(profile.save_path("".as_ref()), Path::new(&of_the_set));
}

#[test]
fn a_mistake_is_reported_with_its_line_and_troubles_no_other_game() {
    for (text, message) in [
        ("nmae = 'x'", "line 2: unknown field `nmae`"),
        ("[effects.rows]\n1 = { bank = 'nothing' }", "line 3: expected a bank number or \"none\""),
        ("[effects.rows]\n16 = { bank = 1 }\n0x10 = { bank = 2 }", "game number 16 is there twice"),
        ("[a2m]\nengine = 3", "line 3: invalid type"),
        ("name = 'open", "line 2:"),
        ("name = “Moon Llama”", "line 2: curly quotes"),
        (r#"name = "C:\music""#, "line 2: a backslash in double quotes"),
        ("params.volume = 9000", "`params.volume` must be from 0 to 256, not 9000"),
        ("songs.settings.1.fade = 'soon'", "line 2: expected a time"),
    ] {
        let text = format!("code = 'ZZZZ'\n{text}");
        let error = find(&[&text], "ZZZZ").unwrap_err().to_string();
        assert!(error.starts_with("0.toml: ") && error.contains(message), "{error}");
        assert_eq!(find(&[&text], "YYYY").unwrap().warnings(), [""; 0]);
    }
}

#[test]
fn a_file_that_names_no_game_is_not_passed_over_in_silence() {
    let profile = find(&["name = 'Mine'", "cdoe = 'XXXX'"], "ZZZZ").unwrap();
    let [nameless, misspelt] = profile.warnings() else { panic!("{:?}", profile.warnings()) };
    assert_eq!(nameless, "0.toml has no `code` or `crc32`, so it fits no game");
    assert!(misspelt.starts_with("1.toml: line 1: unknown field `cdoe`"), "{misspelt}");
}

#[test]
fn a_newer_format_is_refused_by_name_and_never_overwritten() {
    let text = "format = 3\ncode = 'ZZZZ'\nnovelty = true\n";
    for error in [find(&[text], "ZZZZ").unwrap_err(), edit::changed(text, |_| Ok(())).unwrap_err()]
    {
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        assert!(error.to_string().ends_with("format 3, but this gaxdeck reads formats 1 to 2"));
    }
}

#[test]
fn a_songs_settings_are_saved_and_can_be_taken_back() {
    let wanted = SongSettings {
        title: Some("A \"title\"\nover = 'lines'".into()),
        artist: Some("Someone".into()),
        loops: 3.try_into().ok(),
        fade: Some(Duration::from_millis(2500)),
        hidden: Some(true),
        ..SongSettings::default()
    };
    let text = "code = 'ZZZZ'\n[songs.names]\n1 = 'By number'\n";
    let saved = with_song(text, |song| *song = wanted.clone());
    assert_eq!(find(&[&saved], "ZZZZ").unwrap().song(&KEYS), wanted);
    let cleared = with_song(&saved, |song| *song = SongSettings::default());
    assert_eq!(find(&[&cleared], "ZZZZ").unwrap().song(&KEYS), SongSettings::default());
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
    let saved = with_song(COMMENTED, |song| song.title = Some("New".into()));
    let saved = with_table(&saved, &rows("game,bank,volume\n0,7,200\n1,2,"));
    let wanted = COMMENTED.replace("Old", "New").replace("bank = 1", "bank = 7, volume = 200");
    assert_eq!(saved, wanted.replace("the code\n", "the code\nformat = 2\n"));
}

#[test]
fn comments_outlive_the_entries_that_they_stood_by() {
    let layout = TableLayout::new(SONG, 4, 2, Field::new(0, FieldType::U16));
    let inline =
        "code = 'ZZZZ'\n# before\neffects = { rows = { # within\n1 = { bank = 2 } } } # after\n";
    let dotted =
        "code = 'ZZZZ'\n# before\neffects.rows.1.bank = 2 # after\nsongs.first = 1 # other\n";
    for text in [COMMENTED, &COMMENTED.replace('\n', "\r\n"), inline, dotted] {
        let mut saved = text.to_owned();
        for table in
            [rows("game,bank,name\n0,5,Hop"), layout.clone().into(), rows("game,bank\n3,none")]
        {
            saved = with_table(&saved, &table);
            let profile = find(&[&saved], "ZZZZ").unwrap();
            assert!(profile.effects().has_same_table(&table), "{saved}");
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
