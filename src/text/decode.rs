//! Bytes that a person saved, as text.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

/// The code pages in which Windows saves text.
const CODE_PAGES: [&Encoding; 15] = [
    encoding_rs::WINDOWS_1252,
    encoding_rs::SHIFT_JIS,
    encoding_rs::WINDOWS_1250,
    encoding_rs::WINDOWS_1251,
    encoding_rs::WINDOWS_1253,
    encoding_rs::WINDOWS_1254,
    encoding_rs::WINDOWS_1255,
    encoding_rs::WINDOWS_1256,
    encoding_rs::WINDOWS_1257,
    encoding_rs::WINDOWS_1258,
    encoding_rs::WINDOWS_874,
    encoding_rs::IBM866,
    encoding_rs::GBK,
    encoding_rs::BIG5,
    encoding_rs::EUC_KR,
];

fn encoding_of<'a>(texts: impl IntoIterator<Item = &'a [u8]>) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    for text in texts {
        detector.feed(text, false);
        detector.feed(b"\n", false);
    }
    detector.guess(None, Utf8Detection::Allow)
}

/// Decodes a whole file, or a name that stands alone.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_of([bytes]).decode(bytes).0
}

/// Decodes the names of an archive, or the tags of a set. Each is too short to tell its code page
/// by, so they are judged together. Those that a later tool rewrote in UTF-8 have no say.
pub(crate) fn decode_each(texts: &[&[u8]]) -> Vec<String> {
    let code_page = encoding_of(texts.iter().copied().filter(|text| str::from_utf8(text).is_err()));
    let decode = |text: &&[u8]| match str::from_utf8(text) {
        Ok(text) => text.to_owned(),
        Err(_) => code_page.decode(text).0.into_owned(),
    };
    texts.iter().map(decode).collect()
}

/// All that a name may have been meant as, for finding the file that has it.
pub(crate) fn spellings(name: &[u8]) -> Vec<Cow<'_, str>> {
    if let Ok(name) = str::from_utf8(name) {
        return vec![name.into()];
    }
    let read =
        |page: &&'static Encoding| page.decode_without_bom_handling_and_without_replacement(name);
    CODE_PAGES.iter().filter_map(read).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn saved_text_decodes_however_it_was_saved() {
        for bytes in [&b"\xEF\xBB\xBF\xC3\xA9"[..], b"\xC3\xA9", b"\xE9", b"\xFF\xFE\xE9\0"] {
            assert_eq!(decode(bytes), "é");
        }
        assert_eq!(decode(b"\x94\xe0\x82\xaa\x8aJ\x82\xad"), "扉が開く");
        assert_eq!(decode(b"\xca\xee\xed\xe5\xf6 \xe8\xe3\xf0\xfb"), "Конец игры");
    }

    #[test]
    fn a_short_text_is_read_as_its_neighbours_are() {
        let texts = [&b"\x8eR"[..], "é".as_bytes(), b"\x91\x90\x8c\xb4\x82\xcc\x83e\x81[\x83}"];
        assert_eq!(decode_each(&texts), ["山", "é", "草原のテーマ"]);
    }
}
