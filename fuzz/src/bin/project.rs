//! A project folder, in which the input takes the place of each file in turn.

#![no_main]

use std::path::Path;
use std::sync::Once;

use gaxdeck::project::{PackOptions, Project};

const FILES: [&str; 6] = [
    "project.toml",
    "instruments.toml",
    "effects.toml",
    "table.toml",
    "songs/tune.song",
    "samples/wave.wav",
];

fn original(name: &str) -> Vec<u8> {
    std::fs::read(gaxdeck_fuzz::project_file("tests/fixtures/format-1/project").join(name)).unwrap()
}

fn set_up() {
    for name in FILES {
        std::fs::create_dir_all(gaxdeck_fuzz::folder().join(Path::new(name).parent().unwrap()))
            .unwrap();
        gaxdeck_fuzz::saved(name, &original(name));
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    static SET_UP: Once = Once::new();
    SET_UP.call_once(set_up);
    for name in FILES {
        gaxdeck_fuzz::saved(name, bytes);
        if let Ok(packed) =
            Project::open(gaxdeck_fuzz::folder()).and_then(|it| it.pack(&PackOptions::default()))
        {
            gaxdeck_fuzz::cartridge(packed.image.bytes()).inspect(gaxdeck_fuzz::play);
        }
        gaxdeck_fuzz::saved(name, &original(name));
    }
});
