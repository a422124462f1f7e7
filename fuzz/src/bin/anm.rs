//! ANM files and case files: the container, the disassembler, the machine and the renderer.

#![no_main]

use gaxdeck::anm::{AnmFile, Case, Event, List, Machine, Picture, Settings};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = Case::parse(bytes);
    let Ok(file) = AnmFile::parse(bytes.to_vec()) else { return };
    file.disassemble();
    file.texture(0);
    let Ok(mut machine) = Machine::new(&file, Settings::default()) else { return };
    for script in 0..file.script_count().min(32) as u32 {
        let _ = machine.apply(Event::Spawn { script, list: List::default(), owner: [0.0; 3] });
    }
    for frame in 0..12 {
        let _ = machine.apply(Event::InterruptTree { vm: frame, label: frame as i32 % 3 });
        if machine.step().is_err() {
            break;
        }
    }
    let _ = machine.draw(&mut Picture::new(64, 48, [0; 3]).unwrap());
});
