//! Packing into a copy of a ROM.

use std::collections::BTreeMap;

use gaxdeck::game::Game;
use gaxdeck::project::{PackOptions, Patched, Rom};
use gaxdeck::{Address, Image};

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
    let silence = ". ".repeat(rom.tracks()[0].song.channels.len());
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
        let (old, title) = (&rom.tracks()[0].song, &rom.tracks()[0].song.title);
        let mut expected = sounds(&rom);
        let edited = song_sound(&folder.game().tracks()[0]);
        assert!(expected.insert(title.clone(), edited.clone()).unwrap() != edited);
        assert!(sounds(&patched) == expected, "{}", rom.name());
        let new = &patched.tracks().last().unwrap().song;
        assert_eq!((&new.title, new.bank.sample_table), (title, old.bank.sample_table));
        assert!(patched.tracks().iter().all(|track| track.song.address != old.address));
        // The songs have new numbers now, and are still told apart.
        let again = folder.write("patched.gba", patched.image().bytes());
        assert_eq!(patch(&folder, &open(again)).unwrap().changes, [""; 0]);
    }
}

#[test]
fn the_games_song_table_follows_and_every_changed_byte_is_listed() {
    let (rom, truth) = (open(vector(ROMS[0])), read_json(vector("games/turbo-turnip.truth.json")));
    let folder = Folder::unpacked(&rom);
    delay_first_song(&folder, &rom);
    let Patched { image, changes, .. } = patch(&folder, &rom).unwrap();
    let old = rom.tracks()[0].song.address;
    let new = game_of(image.clone()).tracks().last().unwrap().song.address;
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
        let places = |game: &Game| (game.tracks()[0].song.address, game.fx_banks()[0].address);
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
    expected.remove(&rom.tracks()[1].song.title);
    expected.insert(String::new(), song_sound(&folder.game().tracks()[0]));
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
            &*format!("replaces = 1\n{wide}"),
            "32 channels where the game's own songs use at most",
        ),
        ("a.song", "replaces = 1\nrate = 42049\n[pattern a]", "42049 Hz where"),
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
        let error = patch(&folder, &rom).unwrap_err().to_string();
        assert!(error.contains(complaint) && error.contains("--insist"), "{error}");
        let mut options = PackOptions::default();
        options.insist = true;
        let patched =
            folder.project().pack_into(&Rom::new(rom.image().clone()).unwrap(), &options).unwrap();
        assert!(patched.warnings.iter().any(|warning| warning.contains(complaint)));
    }
}

#[test]
fn new_data_goes_into_padding_then_at_the_end_and_a_full_rom_is_refused() {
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
    assert_eq!(len_after(&[(0xFF, 1 << 16)]), Ok(1 << 16));
    assert!(len_after(&[(0x55, 1 << 16)]).unwrap() > 1 << 16);
    assert_eq!(len_after(&[(0xFF, 1 << 16), (0x55, Image::MAX_LEN)]), Ok(Image::MAX_LEN));
    assert!(len_after(&[(0x55, Image::MAX_LEN)]).unwrap_err().contains("no room for"));
}
