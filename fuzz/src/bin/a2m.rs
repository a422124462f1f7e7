//! The A2M scan and every decoder, at the addresses that the scan finds and that the input names.

#![no_main]

use gaxdeck::a2m::{Decoder, Save, Settings};
use gaxdeck::{Address, Image};

fn source<T: serde::de::DeserializeOwned>(address: Address, rest: &str) -> T {
    toml::from_str(&format!("address = {address}\n{rest}")).unwrap()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut settings = Settings::default();
    settings.engine = Some(true);
    let _ = Save::parse(bytes, &settings);
    let decoder = Decoder::new(&Image::new(Address::CARTRIDGE, bytes.to_vec()), &settings);
    let start = &bytes[..bytes.len().min(64)];
    if let Ok(text) = decoder.decode_text(start) {
        let _ = decoder.encode_text(&text);
    }
    let _ = decoder.encode_text(&String::from_utf8_lossy(start));
    if let Ok(scan) = decoder.scan(&[]) {
        for object in scan.objects.iter().take(4) {
            let _ =
                decoder.sprite(object).and_then(|sprite| sprite.sheet(&sprite.object().animations));
        }
    }
    for &[a, b, c] in start.as_chunks().0.iter().take(4) {
        let address =
            Address::CARTRIDGE + ((u32::from_le_bytes([a, b, c, 0]) % bytes.len() as u32) & !3);
        let _ = decoder.text(address);
        let _ = decoder.script(&source(address, ""));
        let _ = decoder.level(&source(address, &format!("chunks = [{address}]")));
        let _ = decoder.object(&source(address, ""));
        let _ = decoder
            .draw_tilemap(&source(address, &format!("tiles = {address}\npalette = {address}")));
        let _ = decoder
            .collision(&source(address, &format!("tiles = {address}\nwidth = 3\nheight = 2")))
            .and_then(|map| map.chart(None));
    }
});
