//! A tracker module, imported and then packed and played.

#![no_main]

use gaxdeck::import::{Target, import};
use gaxdeck::project::PackOptions;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut target = Target::default();
    target.set_rate(5735);
    if let Ok(imported) = import(bytes, "module", &target) {
        let packed =
            imported.project.pack(&PackOptions::default()).expect("what is imported packs");
        gaxdeck_fuzz::cartridge(packed.image.bytes()).inspect(gaxdeck_fuzz::play);
    }
});
