//! Packing into a copy of a ROM.

use std::collections::BTreeMap;

use gaxdeck::game::Game;
use gaxdeck::project::{PackOptions, Patched, Rom};
use gaxdeck::{Address, Image, Remedy};

use crate::common::{Folder, effect_sounds, for_driver, game_of, open, song_sound, unpack, wav8};
use crate::support::{read_json, vector};

const ROMS: [&str; 5] = [
    "games/turbo-turnip.gba",
    "games/kelp-patrol.gba",
    "games/pebble-knight.gba",
    "games/moon-llama.gba",
    "gax2/layout-199d.gba",
];

fn patch(folder: &Folder, rom: &Game) -> gaxdeck::Result<Patched> {
    folder.project().pack_into(&Rom::new(rom.image().clone())?, &PackOptions::default())
}

fn first_song(folder: &Folder) -> String {
    let mut names = folder.files().into_keys().map(|path| path.display().to_string());
    names.find(|name| name.ends_with(".song")).unwrap()
}

/// Adds an order of silence, which changes the sound whatever the song is.
fn delay_first_song(folder: &Folder, rom: &Game) {
    let silence = ". ".repeat(rom.songs()[0].song.channels.len());
    folder.edit(&first_song(folder), "[order]\n", &format!("[order]\n{silence}\n"));
}

fn sounds(game: &Game) -> BTreeMap<String, Vec<i8>> {
    let sounds: BTreeMap<_, _> =
        game.tracks().iter().map(|it| (it.song.title.clone(), song_sound(it))).collect();
    assert_eq!(sounds.len(), game.tracks().len());
    sounds
}

fn word(image: &Image, address: Address) -> u32 {
    let offset = (address.0 - Address::CARTRIDGE.0) as usize;
    u32::from_le_bytes(image.bytes()[offset..offset + 4].try_into().unwrap())
}

#[test]
fn a_project_without_edits_changes_nothing() {
    for rom in ROMS.map(|name| open(vector(name))) {
        let patched = patch(&Folder::unpacked(&rom), &rom).unwrap();
        assert!(patched.image == *rom.image());
        assert_eq!((patched.changes.len(), patched.warnings.len()), (0, 0));
    }
}

#[test]
fn an_edited_song_plays_as_edited_and_the_others_as_before() {
    for rom in ROMS.map(|name| open(vector(name))) {
        let folder = Folder::unpacked(&rom);
        delay_first_song(&folder, &rom);
        let patched = game_of(patch(&folder, &rom).unwrap().image);
        let (old, title) = (&rom.songs()[0].song, &rom.songs()[0].song.title);
        let mut expected = sounds(&rom);
        let edited = song_sound(folder.game().songs()[0]);
        assert!(expected.insert(title.clone(), edited.clone()).unwrap() != edited);
        assert!(sounds(&patched) == expected, "{}", rom.name());
        let new = &patched.songs()[0].song;
        assert_eq!((&new.title, new.bank.sample_table), (title, old.bank.sample_table));
        assert_eq!(new.address, old.address);
        let again = folder.write("patched.gba", patched.image().bytes());
        assert_eq!(patch(&folder, &open(again)).unwrap().changes, [""; 0]);
    }
}

#[test]
fn the_games_song_table_follows_a_song_that_has_to_move_and_every_changed_byte_is_listed() {
    let (rom, truth) = (open(vector(ROMS[0])), read_json(vector("games/turbo-turnip.truth.json")));
    let folder = Folder::unpacked(&rom);
    let song = folder.read(&first_song(&folder));
    let (settings, _) = song.split_once("[order]").unwrap();
    let wider = "|".repeat(rom.songs()[0].song.channels.len() + 2);
    folder.write(&first_song(&folder), format!("{settings}[pattern a]\n0 {wider}"));
    let Patched { image, changes, .. } = patch(&folder, &rom).unwrap();
    let old = rom.songs()[0].song.address;
    let new = game_of(image.clone()).songs().last().unwrap().song.address;
    let table: Address = truth["song_table"]["address"].as_str().unwrap().parse().unwrap();
    let slot = (0..32).map(|index| table + 4 * index).find(|&at| word(rom.image(), at) == old.0);
    assert_eq!(word(&image, slot.unwrap()), new.0);
    // The mixer, the clock and the first channel keep their routines.
    for (node, routine) in [4, 8, 16].into_iter().flat_map(|node| [(node, 0), (node, 4), (node, 8)])
    {
        let code = |song: Address| word(&image, Address(word(&image, song + node)) + routine);
        assert_eq!(code(new), code(old));
    }
    let listed: Vec<Address> = changes.iter().map(|change| change[..10].parse().unwrap()).collect();
    for at in (0..rom.image().bytes().len() as u32).step_by(4).map(|it| Address::CARTRIDGE + it) {
        assert!(
            word(rom.image(), at) == word(&image, at) || listed.contains(&at) || at > listed[0],
            "{at}"
        );
    }
}

#[test]
fn edited_banks_reach_songs_and_effects_that_stay_where_they_are() {
    // The test image of 1.99 has no effects, so one is made that has.
    let (scratch, later) = (Folder::empty(), unpack(&open(vector(ROMS[0]))));
    let oldest = scratch.write("1.99.gba", later.pack(&for_driver("1.99d")).unwrap().image.bytes());
    for rom in ROMS[..4].iter().map(|name| vector(name)).chain([oldest]).map(open) {
        let folder = Folder::unpacked(&rom);
        for file in folder.files().into_keys().filter(|it| it.extension().unwrap() == "wav") {
            folder.write(file.to_str().unwrap(), wav8(&[90, 90, -90].repeat(3000)));
        }
        let (patched, packed) = (game_of(patch(&folder, &rom).unwrap().image), folder.game());
        assert!(sounds(&patched) == sounds(&packed) && sounds(&patched) != sounds(&rom));
        let effects = |game: &Game| (game.fx_banks().len(), effect_sounds(&game.fx_banks()[0]));
        assert!(effects(&patched) == effects(&packed) && effects(&patched) != effects(&rom));
        let places = |game: &Game| (game.songs()[0].song.address, game.fx_banks()[0].address);
        assert_eq!(places(&patched), places(&rom));
    }
}

#[test]
fn a_song_of_ones_own_must_say_which_it_replaces() {
    let (rom, folder) = (open(vector(ROMS[3])), Folder::small());
    let error = patch(&folder, &rom).unwrap_err().to_string();
    assert!(error.contains("which song does song 1 replace?"), "{error}");
    folder.edit("a.song", "rows", "replaces = 2\nrate = 5735\nrows");
    let mut expected = sounds(&rom);
    expected.remove(&rom.songs()[1].song.title);
    expected.insert(String::new(), song_sound(folder.game().songs()[0]));
    assert!(sounds(&game_of(patch(&folder, &rom).unwrap().image)) == expected);
}

#[test]
fn more_memory_than_the_game_is_known_to_have_needs_insisting() {
    let rom = open(vector(ROMS[2]));
    let wide = format!("[pattern a]\n0 {}", "|".repeat(33));
    let large = "samples = ['large.wav', 'large.wav']";
    for (file, text, complaint) in [
        (
            "a.song",
            &*format!("replaces = 1\nrate = 42049\nfx_voices = 255\n{wide}"),
            "it has 32 channels at 42049 Hz, 255 effect voices",
        ),
        (
            "a.song",
            "replaces = 1\nreverb = { channels = 1, taps = [[2000, 4]] }\n[pattern a]",
            "2000 ms of reverb",
        ),
        ("instruments.toml", large, "over the limit of 1 MB for GAX 3.01"),
    ] {
        let folder = Folder::small();
        folder.write("large.wav", wav8(&[0; 600_000]));
        folder.edit("a.song", "rows", "replaces = 1\nrate = 5735\nrows");
        folder.write(file, text);
        let error = patch(&folder, &rom).unwrap_err();
        assert!(error.to_string().contains(complaint), "{error}");
        assert_eq!(error.remedy(), Some(Remedy::Insist));
        let mut options = PackOptions::default();
        options.insist = true;
        let patched =
            folder.project().pack_into(&Rom::new(rom.image().clone()).unwrap(), &options).unwrap();
        assert!(patched.warnings.iter().any(|warning| warning.contains(complaint)));
    }
}

#[test]
fn new_data_is_appended_or_else_goes_into_padding_that_nothing_points_into() {
    let original = open(vector("gax3/layout-301.gba"));
    let folder = Folder::unpacked(&original);
    delay_first_song(&folder, &original);
    let len_after = |tail: &[(u8, usize)]| {
        let mut rom = original.image().bytes().to_vec();
        tail.iter().for_each(|&(byte, end)| rom.resize(end, byte));
        let rom = Rom::new(Image::new(Address::CARTRIDGE, rom)).unwrap();
        let patched = folder.project().pack_into(&rom, &PackOptions::default());
        patched.map(|it| it.image.bytes().len()).map_err(|error| error.to_string())
    };
    assert!(len_after(&[(0xFF, 1 << 16)]).unwrap() > 1 << 16);
    assert_eq!(len_after(&[(0xFF, 1 << 16), (0x55, Image::MAX_LEN)]), Ok(Image::MAX_LEN));
    // A white picture, and then the word 0x08080808 that points into it.
    let picture = [(0xFF, 1 << 20), (0x08, (1 << 20) + 4), (0x55, Image::MAX_LEN)];
    assert!(len_after(&picture).unwrap_err().contains("no room for"));
}

#[test]
fn work_memory_is_one_total() {
    let game = Folder::small();
    game.write("a.song", "rate = 5735\n[pattern a]\n0 |||||||||||");
    game.write("b.song", "rate = 21025\n[pattern a]\n0 |||");
    game.edit("project.toml", "]", ", 'b.song']");
    let rom = game.game();
    let fits = |channels: usize, rate: u32| {
        let (folder, cells) = (Folder::small(), "|".repeat(channels + 1));
        folder.write("a.song", format!("replaces = 1\nrate = {rate}\n[pattern a]\n0 {cells}"));
        patch(&folder, &rom).is_ok()
    };
    assert_eq!([fits(10, 21025), fits(2, 21025), fits(14, 5735)], [false, true, true]);
}

#[test]
fn a_2_3_header_keeps_the_effects_rate_and_selects_no_other_mixer() {
    let rom = open(vector("scanner/2.31-effects-at-11-khz.gba"));
    let folder = Folder::unpacked(&rom);
    delay_first_song(&folder, &rom);
    for game in [folder.game(), game_of(patch(&folder, &rom).unwrap().image)] {
        let (image, song) = (game.image(), &game.songs()[0].song);
        let header = Address(word(image, Address(word(image, song.address + 8)) + 24));
        assert_eq!((word(image, header + 0x18) >> 24, word(image, header + 0x1C)), (11, 0));
    }
}

#[test]
fn silent_blocks_lie_exactly_a_megabyte_apart() {
    let folder = Folder::small();
    folder.write("large.wav", wav8(&[9; 700_000]));
    folder.edit("instruments.toml", "[", "samples = ['large.wav', 'large.wav', 'large.wav']\n[");
    let game = folder.game();
    let (image, bank) = (game.image(), &game.songs()[0].song.bank);
    let list = Address(word(image, bank.sample_table));
    let first = word(image, list);
    let rest = [1, 2, 3].map(|index| word(image, list + 4 * index));
    assert_eq!(rest, [first + (1 << 20), first + (2 << 20), 0]);
    assert!((1..=3).all(|number| bank.pcm(bank.sample(number).unwrap()) == [9; 700_000]));
}
