//! A tracker module, imported and then packed and played.

#![no_main]

use gaxdeck::import::{Target, import};
use gaxdeck::project::PackOptions;

/// `import` catches the panics of xmrs, but libFuzzer's own hook would abort at the first. One that
/// nothing catches still ends the run.
fn let_panics_unwind() {
    drop(std::panic::take_hook());
}

libfuzzer_sys::fuzz_target!(init: let_panics_unwind(), |bytes: &[u8]| {
    let mut target = Target::default();
    target.set_rate(5735);
    if let Ok(imported) = import(bytes, "module", &target) {
        let packed =
            imported.project.pack(&PackOptions::default()).expect("what is imported packs");
        gaxdeck_fuzz::cartridge(packed.image.bytes()).inspect(gaxdeck_fuzz::play);
    }
});
