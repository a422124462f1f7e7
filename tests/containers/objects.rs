//! `GAX!` files and ELF files.

use gaxdeck::game::{Game, OpenOptions};
use serde_json::json;

use crate::build::{Folder, ROM, album, sample, word_at, words};
use crate::support::vector;
use crate::{assert_says, column, info, info_error};

fn with_effects(music: &str, effects: &str) -> gaxdeck::Result<Game> {
    let mut options = OpenOptions::default();
    options.fx_file = Some(vector(effects));
    Game::open(vector(music), &options)
}

#[test]
fn a_gax_file_keeps_its_own_order_and_plays_as_3_05() {
    let mut file = sample("music.gax");
    file[4..12].rotate_left(4);
    let found = info(Folder::new().add("music.gax", file));
    assert_eq!(found["songs"][0]["title"], "Title/UI");
    assert_eq!(
        (&found["songs"][1]["title"], &found["songs"][1]["number"]),
        (&json!("meadow"), &json!(2))
    );
    assert_eq!(column(&found["drivers"], "version"), json!(["3.05"]));
}

#[test]
fn effects_can_come_from_a_second_file() {
    let game = with_effects("containers/music.gax", "containers/fx.gax").unwrap();
    assert_eq!(game.tracks()[0].setup().fx_bank.unwrap().effects().count(), 6);
}

#[test]
fn a_second_file_needs_effects_that_the_driver_can_play() {
    let error = |effects| with_effects("containers/music.gax", effects).unwrap_err();
    assert_says(error("containers/cut.gba"), &["cut.gba", "no effect bank"]);
    assert_says(error("gax2/effects.gba"), &["effects.gba", "cannot play with GAX 3.05 music"]);
}

/// The ELF header, with one program header or with `sections` section headers right after it.
fn elf_header(kind: u32, machine: u32, sections: u32) -> Vec<u8> {
    let segments = u32::from(sections == 0);
    let fields = [kind | machine << 16, 1, ROM, 52 * segments, 52 * (1 - segments), 0];
    let sizes = [52 | 32 << 16, segments | 40 << 16, sections | (sections.saturating_sub(1)) << 16];
    [&b"\x7FELF\x01\x01\x01"[..], &[0; 9], &words(&fields), &words(&sizes)].concat()
}

#[test]
fn a_linked_program_is_loaded_by_its_program_headers() {
    let len = album().len() as u32;
    let program = |machine| {
        [elf_header(2, machine, 0), words(&[1, 84, 0, ROM, len, len, 4, 4]), album()].concat()
    };
    let folder = Folder::new();
    assert_eq!(
        info(folder.add("a.elf", program(40)))["songs"],
        info(vector("containers/album.gba"))["songs"]
    );
    assert_says(info_error(folder.add("a.elf", program(3))), &["not one for 32-bit ARM"]);
    assert_says(info_error(folder.add("a.elf", &program(40)[..999])), &["cut short"]);
}

#[test]
fn a_gax_2_object_may_name_routines_that_it_does_not_hold() {
    let original = vector("gax2/patterns.gba");
    let mut data = std::fs::read(&original).unwrap();
    let len = data.len() as u32;
    let is_routine = |data: &[u8], at: u32| word_at(data, at) & 0xFF00_0001 == ROM | 1;
    let nodes = (0..len - 28)
        .step_by(4)
        .filter(|at| [0, 4, 8].iter().all(|field| is_routine(&data, at + field)));
    let routines: Vec<u32> = nodes.flat_map(|at| [at, at + 4, at + 8]).collect();
    assert!(!routines.is_empty());
    let mut relocations = Vec::new();
    for at in (0..len).step_by(4) {
        let word = word_at(&data, at);
        let (symbol, addend) =
            if routines.contains(&at) { (2, 0) } else { (1, word.wrapping_sub(ROM)) };
        if addend < len {
            relocations.extend(words(&[at, symbol << 8 | 2]));
            crate::build::poke(&mut data, at, &words(&[addend]));
        }
    }
    // None, the data's section, and an undefined global.
    let symbols = words(&[0, 0, 0, 0, 0, 0, 0, 3 | 1 << 16, 0, 0, 0, 0x10]);
    let (start, size) = (52 + 5 * 40, relocations.len() as u32);
    let sections = [
        [0; 10],
        [0, 1, 2, 0, start, len, 0, 0, 4, 0],
        [0, 9, 0, 0, start + len, size, 3, 1, 4, 8],
        [0, 2, 0, 0, start + len + size, 48, 4, 2, 4, 16],
        [0, 3, 0, 0, start + len + size + 48, 1, 0, 0, 1, 0],
    ];
    let object =
        [elf_header(1, 40, 5), words(sections.as_flattened()), data, relocations, symbols, vec![0]];
    assert_eq!(
        info(Folder::new().add("music.o", object.concat()))["songs"],
        info(original)["songs"]
    );
}
