//! Damaged files and random scripts: no panic, no hang, and errors that say where.

use std::io::sink;
use std::sync::LazyLock;

use gaxdeck::anm::{AnmFile, Case, Event, List, Machine, Picture, Settings};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::assemble::{entry, instruction, patch};
use crate::support::{read_json, seeded, vector};

/// Each opcode with whether each of its arguments is a float, from the vectors' listing.
static SIGNATURES: LazyLock<Vec<(i16, Vec<bool>)>> = LazyLock::new(|| {
    let listing = read_json(vector("anm/opcodes.listing.json"));
    let scripts = listing["entries"][0]["scripts"].as_array().unwrap();
    let instructions = scripts.iter().flat_map(|script| script["instructions"].as_array().unwrap());
    let mut signatures = Vec::from_iter(instructions.map(|found| {
        let kinds = found["args"].as_array().unwrap().iter().map(|argument| argument.is_f64());
        (found["opcode"].as_i64().unwrap() as i16, kinds.collect())
    }));
    signatures.sort();
    signatures.dedup();
    signatures
});

/// An argument as an integer and as a float, and whether it names a variable.
fn argument() -> impl Strategy<Value = (i32, f32, bool)> {
    let extremes = (
        select(&[i32::MIN, i32::MAX, -1, 4096][..]),
        select(&[f32::NAN, f32::INFINITY, f32::MIN, 1e-40, 1e20][..]),
        any::<bool>(),
    );
    prop_oneof![
        4 => (0..3, -20.0..20.0_f32, Just(false)),
        2 => (0..34, -4.0..4.0_f32, Just(false)),
        2 => (10_000..10_037).prop_map(|number| (number, number as f32, true)),
        1 => extremes,
    ]
}

fn random_script() -> impl Strategy<Value = Vec<u8>> {
    let statement = (any::<Index>(), -1..4_i16, vec(argument(), 10));
    vec(statement, 0..24).prop_map(|mut statements| {
        statements.sort_by_key(|statement| statement.1);
        let mut bytes = instruction(300, -1, 0, &[0]);
        for (choice, time, arguments) in statements {
            let (opcode, floats) = choice.get(&SIGNATURES);
            let mask =
                arguments.iter().rfold(0, |mask, argument| mask << 1 | u16::from(argument.2));
            let words = floats.iter().zip(arguments).map(|(&is_float, (int, float, _))| {
                if is_float { float.to_bits() } else { int.cast_unsigned() }
            });
            bytes.extend(instruction(*opcode, time, mask, &Vec::from_iter(words)));
        }
        [bytes, instruction(3, 4, 0, &[])].concat()
    })
}

fn event() -> impl Strategy<Value = Event> {
    let list = select(&[List::Ui, List::World][..]);
    prop_oneof![
        3 => (0..3_u32, list).prop_map(|(script, list)| Event::Spawn { script, list, owner: [8.0; 3] }),
        2 => (0..6_u64, -1..3).prop_map(|(vm, label)| Event::InterruptTree { vm, label }),
        1 => (0..6_u64).prop_map(|vm| Event::Delete { vm }),
        1 => select(&[0.0, 0.5, 1.0, -1.0, 1e30][..]).prop_map(|value| Event::Speed { value }),
        1 => any::<bool>().prop_map(|value| Event::Pause { value }),
    ]
}

/// Plays on past failures, which must name a script and leave every VM with a living parent.
fn exercise(machine: &mut Machine, events: impl IntoIterator<Item = Event>) {
    let mut picture = Picture::new(16, 16, [0; 3]).unwrap();
    for event in events {
        for outcome in [machine.apply(event), machine.step(), machine.draw(&mut picture)] {
            assert!(
                outcome.as_ref().err().is_none_or(|error| error.to_string().contains("script "))
            );
        }
        for vm in machine.vms().take(20) {
            let parent = machine.value(vm, "parent").unwrap();
            assert!(
                parent < 0.0 || parent < vm as f64 && machine.value(parent as u64, "vm").is_some()
            );
        }
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn random_scripts_neither_panic_nor_hang(
        scripts in vec(random_script(), 3),
        events in vec(event(), 8),
    ) {
        let file = AnmFile::parse(entry(5, 2, &[0x9C; 4], &scripts)).unwrap();
        prop_assert_eq!(file.disassemble().matches("\nscript ").count(), 3);
        exercise(&mut Machine::new(&file, Settings::default()).unwrap(), events);
    }

    #[test]
    fn damaged_files_neither_panic_nor_hang(
        name in select(&["formats", "template", "draw", "vm", "v7"][..]),
        damage in vec((any::<Index>(), prop_oneof![any::<u32>(), 0..700_u32, Just(u32::MAX)]), 1..5),
        cut in proptest::option::weighted(0.1, any::<Index>()),
    ) {
        let mut bytes = std::fs::read(vector(&format!("anm/{name}.anm"))).unwrap();
        for (place, value) in damage {
            let offset = 2 * place.index(bytes.len() / 2 - 2);
            patch(&mut bytes, offset, value);
        }
        bytes.truncate(cut.map_or(usize::MAX, |cut| cut.index(bytes.len())));
        let Ok(file) = AnmFile::parse(bytes) else { return Ok(()) };
        prop_assert!(file.disassemble().starts_with("entry 0"));
        serde_json::to_writer(sink(), &file).unwrap();
        for texture in (0..9).filter_map(|entry| file.texture(entry)) {
            prop_assert_eq!(texture.pixels().len() as u32, texture.width() * texture.height());
        }
        let Ok(mut machine) = Machine::new(&file, Settings::default()) else { return Ok(()) };
        let spawn = |script| Event::Spawn { script, list: List::World, owner: [0.0; 3] };
        // What fails here is left out; the others are stepped and drawn together.
        (0..file.script_count() as u32).for_each(|script| drop(machine.apply(spawn(script))));
        exercise(&mut machine, [Event::InterruptTree { vm: 0, label: 1 }; 4]);
    }

    #[test]
    fn a_damaged_case_is_read_or_refused_with_its_line(place in any::<Index>(), byte in any::<u8>()) {
        let mut bytes = std::fs::read(vector("anm/traces/pausing.json")).unwrap();
        *place.get_mut(&mut bytes) = byte;
        prop_assert!(Case::parse(&bytes).err().is_none_or(|error| error.to_string().contains("line")));
    }
}
