//! Round trips, and that no data makes a decoder panic.

use std::sync::LazyLock;

use gaxdeck::Address;
use gaxdeck::a2m::{Decoder, Readings, Save, Settings};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::common::*;
use crate::support::{seeded, vector};

const GLYPHS: &str = r#"glyphs = { 0x00 = "é", 0x7C = "{", 0xFFFD = "-", 0x200 = "漢" }"#;

fn token() -> impl Strategy<Value = Vec<u8>> {
    let wide = (prop_oneof![0x80..=0x82_u8, 0x80..=0xFF_u8, Just(0xFF)], any::<u8>());
    let wide = wide.prop_filter("the end mark", |&pair| pair != (0xFF, 0xFE));
    prop_oneof![vec(0..0x80_u8, 1), wide.prop_map(|(first, second)| vec![first, second])]
}

fn any_settings() -> impl Strategy<Value = Settings> {
    let choices: Vec<_> = Readings::topics()
        .flat_map(|(topic, all)| all.iter().map(move |&choice| (topic, choice)))
        .collect();
    vec(select(choices), 0..3).prop_map(|chosen| {
        let mut settings = settings("engine = true");
        chosen
            .into_iter()
            .for_each(|(topic, choice)| settings.readings.choose(topic, choice).unwrap());
        settings
    })
}

/// A game without its music and code, and the address of every structure in it.
static ASSETS: LazyLock<(Vec<u8>, Vec<Address>)> = LazyLock::new(|| {
    let game = Game::new("moon-llama");
    let text = game.truth["a2m"].to_string();
    let mut addresses: Vec<Address> =
        text.split('"').filter_map(|word| word.parse().ok()).collect();
    addresses.retain(|&address| address >= ASSET_BASE);
    (game.bytes().split_off((ASSET_BASE.0 - BASE.0) as usize), addresses)
});
const ASSET_BASE: Address = Address(0x0802_F410);

/// Tries every decoder at `address`. Returns how many succeeded.
fn decode_all(decoder: &Decoder, address: Address) -> usize {
    let graphics = format!("tiles = {ASSET_BASE}\npalette = {address}");
    let sprite = decoder
        .sprite(&source(address, ""))
        .and_then(|sprite| sprite.sheet(&sprite.object().animations));
    let collision =
        decoder.collision(&source(address, "tiles = 0x0803AC20\nwidth = 3\nheight = 2"));
    let results = [
        decoder.text(address).is_ok(),
        decoder.script(&source(address, "")).is_ok(),
        decoder.script(&source(address, "stride = 6")).is_ok(),
        decoder.level(&source(address, &format!("chunks = [{address}]"))).is_ok(),
        decoder.draw_tilemap(&source(address, &graphics)).is_ok(),
        sprite.is_ok(),
        collision.and_then(|map| map.chart(None)).is_ok(),
        decoder.palette(address, 256).is_ok(),
        decoder.fixed(address, 2).is_ok(),
    ];
    results.into_iter().filter(|&decoded| decoded).count()
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn any_stream_encodes_back_to_its_bytes(tokens in vec(token(), 0..24), toml in select(&["", GLYPHS][..])) {
        let (decoder, stream) = (decoder(&[], toml), [tokens.concat(), vec![0xFF, 0xFE]].concat());
        prop_assert_eq!(decoder.encode_text(&decoder.decode_text(&stream).unwrap()).unwrap(), stream);
    }

    #[test]
    fn any_known_text_decodes_back(pieces in vec(select(&["a", "Z", " ", "~", "{{", "}", "é", "ん", "が", "{FF10}", "{00B3}"][..]), 0..24)) {
        let (decoder, text) = (decoder(&[], ""), pieces.concat());
        prop_assert_eq!(decoder.decode_text(&decoder.encode_text(&text).unwrap()).unwrap(), text);
    }

    #[test]
    fn any_text_is_refused_or_gets_one_end_mark(text in vec(select(&['{', '}', 'F', 'E', '0', 'ü', '+'][..]), 0..12)) {
        let decoder = decoder(&[], "");
        if let Ok(stream) = decoder.encode_text(&String::from_iter(text)) {
            prop_assert_eq!(decoder.encode_text(&decoder.decode_text(&stream).unwrap()).unwrap(), stream);
        }
    }

    #[test]
    fn a_damaged_game_is_decoded_or_refused(
        target in any::<Index>(),
        damage in vec((0..0x70_u32, prop_oneof![any::<u8>(), select(&[0, 1, 5, 0x7F, 0x80, 0xFF][..])]), 0..5),
        cut in proptest::option::weighted(0.2, 0..0x80_u32),
        settings in any_settings(),
    ) {
        let (mut bytes, address) = (ASSETS.0.clone(), *target.get(&ASSETS.1));
        let offset = |delta: u32| (address.0 - ASSET_BASE.0 + delta) as usize;
        damage.into_iter().for_each(|(delta, byte)| bytes[offset(delta)] = byte);
        bytes.truncate(cut.map_or(usize::MAX, offset));
        let decoder = Decoder::new(&gaxdeck::Image::new(ASSET_BASE, bytes), &settings);
        let decoded = decode_all(&decoder, address);
        prop_assert!(decoded > 0 || cut.is_some());
        // Whatever the scan finds can be decoded.
        let scan = decoder.scan(&[address]).unwrap();
        prop_assert!(scan.scripts.iter().all(|script| decoder.script(script).is_ok()));
        for object in &scan.objects {
            let _ = decoder.sprite(object).unwrap().sheet(&decoder.object(object).unwrap().animations);
        }
    }

    #[test]
    fn small_numbers_anywhere_on_the_bus_are_decoded_or_refused(
        bytes in vec(select(&[0, 0, 0, 0, 1, 2, 4, 5, 5, 0x18, 0x41, 0xFE, 0xFF][..]), 0..200),
        base in select(&[0, 2, 0x0800_0000, 0xFFFF_FFC0][..]),
        offset in 0..64_u32,
        settings in any_settings(),
    ) {
        let inside = bytes.len() >= offset as usize + 8 && (base + offset).is_multiple_of(4);
        let decoder = Decoder::new(&gaxdeck::Image::new(Address(base), bytes), &settings);
        prop_assert!(decode_all(&decoder, Address(base) + offset) > 0 || !inside);
        prop_assert!(decoder.scan(&[Address(5), Address(0)]).unwrap().engine);
    }

    #[test]
    fn a_damaged_save_is_refused_or_has_true_checksums(
        damage in vec((0..0xC0_usize, any::<u8>()), 0..6),
        len in 0..600_usize,
        layout in proptest::option::of((any::<u8>(), 0..600_u16, any::<u16>())),
        mut settings in any_settings(),
    ) {
        let mut file = std::fs::read(vector("games/plain.sav")).unwrap();
        damage.into_iter().for_each(|(offset, byte)| file[offset] = byte);
        file.resize(len, 0xFF);
        settings.save = layout.map(|(slots, stride, first)| toml::from_str(&format!("slots = {slots}\nstride = {stride}\nfirst = {first}")).unwrap());
        for header in Save::parse(&file, &settings).iter().flat_map(|save| &save.headers) {
            prop_assert_eq!(header.header[2..].iter().copied().map(u16::from).sum::<u16>(), header.computed_checksum);
        }
    }
}
