//! The scan, every layout's reader, the engine and the mixers.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    gaxdeck_fuzz::cartridge(bytes).inspect(gaxdeck_fuzz::play);
});
