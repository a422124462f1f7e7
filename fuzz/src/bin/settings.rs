//! The user's settings, read and then edited.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = gaxdeck::fuzzing::edit_settings(&gaxdeck_fuzz::saved("settings.toml", bytes));
});
