//! The debug labels, the menu that points at them, and the tag that follows the menu.

use std::collections::BTreeSet;

use serde::Serialize;

use super::decoder::{before, distance};
use crate::image::{Address, Image};

/// Labels that no other engine is likely to have two of.
const TELLING: [&str; 6] =
    ["Fx Player", "Music Player", "Obj Viewer", "Asset Viewer", "MapX", "MapY"];
const COMMON: [&str; 2] = ["Level", "Normal Boot"];
/// The first word of each telling label, with bit 5 of every byte set so that case is ignored.
const FIRST_WORDS: [&[u8; 4]; 6] = [b"fx p", b"musi", b"obj ", b"asse", b"mapx", b"mapy"];
const LABEL_LENS: std::ops::RangeInclusive<usize> = 3..=32;
const MAX_RUN_LABELS: usize = 4096;
const MENU_STRIDES: [u32; 2] = [0x1C, 0x20];
const MIN_MENU_RECORDS: usize = 3;
/// How far after the menu the tag may lie.
const TAG_REACH: usize = 0x200;

/// A piece of plain ASCII.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Label {
    /// The address of its first character.
    pub address: Address,
    /// The text.
    pub text: String,
}

impl Label {
    /// The label at `address`: a letter, name characters, and zeros up to a multiple of 4.
    fn at(image: &Image, address: Address) -> Option<Self> {
        let bytes = image.tail(address);
        let len = bytes.iter().take(LABEL_LENS.end() + 1).position(|&byte| !in_name(byte))?;
        let padding = bytes.get(len..(len + 1).next_multiple_of(4))?;
        let fits = LABEL_LENS.contains(&len)
            && bytes[0].is_ascii_alphabetic()
            && padding.iter().all(|&byte| byte == 0);
        fits.then(|| Self { address, text: String::from_utf8_lossy(&bytes[..len]).into() })
    }

    fn end(&self) -> Address {
        self.address + (self.text.len() as u32 + 1).next_multiple_of(4)
    }

    fn position_in(&self, list: &[&str]) -> Option<usize> {
        list.iter().position(|known| known.eq_ignore_ascii_case(&self.text))
    }

    fn is_known(&self) -> bool {
        self.position_in(&TELLING).or(self.position_in(&COMMON)).is_some()
    }

    /// The label that ends where this one starts: a known one, or else the longest.
    fn previous(&self, image: &Image) -> Option<Self> {
        let starts = (4..=*LABEL_LENS.end() as u32 + 4).step_by(4);
        let labels = starts.filter_map(|back| Self::at(image, before(self.address, back)));
        labels.filter(|label| label.end() == self.address).max_by_key(Self::is_known)
    }
}

pub(super) fn in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_ -.".contains(&byte)
}

fn telling_labels(image: &Image) -> impl Iterator<Item = Label> {
    let starts_one = |word: u32| {
        let folded = word | 0x2020_2020;
        FIRST_WORDS.iter().fold(false, |any, &&first| any | (folded == u32::from_le_bytes(first)))
    };
    image
        .words_where(starts_one)
        .filter_map(|(address, _)| Label::at(image, address))
        .filter(|label| label.position_in(&TELLING).is_some())
}

/// The debug labels that lie end to end, with the level names among them.
#[derive(Debug)]
pub(super) struct LabelRun(pub(super) Vec<Label>);

impl LabelRun {
    /// The first run with three of the menu's tools, else the best one with two telling labels.
    pub(super) fn find(image: &Image) -> Option<Self> {
        let mut best: Option<(usize, Self)> = None;
        let mut searched_to = Address(0);
        for label in telling_labels(image) {
            if label.address < searched_to {
                continue;
            }
            let run = Self::around(image, label, searched_to);
            searched_to = run.end();
            let kinds: BTreeSet<_> = run.0.iter().filter_map(|l| l.position_in(&TELLING)).collect();
            // `MapX` and `MapY` can stand apart from the rest, and say little by themselves.
            let tools = kinds.iter().filter(|&&kind| !TELLING[kind].starts_with("Map")).count();
            if tools >= 3 {
                return Some(run);
            }
            if tools >= 1 && kinds.len() > best.as_ref().map_or(1, |(kinds, _)| *kinds) {
                best = Some((kinds.len(), run));
            }
        }
        best.map(|(_, run)| run)
    }

    fn around(image: &Image, label: Label, floor: Address) -> Self {
        let earlier = std::iter::successors(label.previous(image), |label| label.previous(image));
        let mut labels: Vec<_> =
            earlier.take_while(|label| label.address >= floor).take(MAX_RUN_LABELS).collect();
        labels.reverse();
        let later = std::iter::successors(Some(label), |label| Label::at(image, label.end()));
        labels.extend(later.take(MAX_RUN_LABELS));
        Self(labels)
    }

    pub(super) fn end(&self) -> Address {
        self.0.last().map_or(Address(0), Label::end)
    }

    /// The telling labels that lie outside this run.
    pub(super) fn others(&self, image: &Image) -> Vec<Label> {
        let inside = self.0[0].address..self.end();
        let outside = telling_labels(image).filter(|label| !inside.contains(&label.address));
        outside.take(MAX_RUN_LABELS).collect()
    }

    /// The longest series of evenly spaced pointers into this run.
    pub(super) fn menu(&self, image: &Image) -> Option<DebugMenu> {
        let start = self.0[0].address;
        let len = distance(start, self.end());
        let names_label = |at: Address| {
            let target = image.pointer(at);
            target.is_some_and(|to| self.0.binary_search_by_key(&to, |label| label.address).is_ok())
        };
        image
            .words_where(move |word| distance(start, Address(word)) < len)
            .flat_map(|(first_pointer, _)| MENU_STRIDES.map(|stride| (first_pointer, stride)))
            // A plain array of pointers has one at every stride too.
            .filter(|&(at, stride)| !names_label(before(at, stride)) && !names_label(at + 4))
            .map(|(first_pointer, stride)| {
                let records = (0..).take_while(|index| names_label(first_pointer + index * stride));
                DebugMenu { first_pointer, count: records.count(), stride }
            })
            .filter(|menu| menu.count >= MIN_MENU_RECORDS)
            .max_by_key(|menu| menu.count)
    }
}

/// The records of the debug menu. Nothing is known of them but that each points at a label.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct DebugMenu {
    /// The address of the first record's pointer. Where the record itself starts is unknown.
    pub first_pointer: Address,
    /// How many records there are.
    pub count: usize,
    /// The size of a record.
    pub stride: u32,
}

/// Whether `bytes` have the form of a save signature, such as `A2M4` or `A2CX`.
pub(super) fn is_tag(bytes: &[u8]) -> bool {
    let plain = |byte: &u8| byte.is_ascii_uppercase() || byte.is_ascii_digit();
    matches!(bytes, [b'A', b'2', third, fourth] if plain(third) && plain(fourth))
}

/// The tag just after the menu; else the first that is `known`, or starts with `A2M`.
pub(super) fn find_tag(
    image: &Image,
    menu: Option<DebugMenu>,
    known: Option<&str>,
) -> Option<Label> {
    let after_menu = menu.and_then(|menu| {
        let start = menu.first_pointer + (menu.count as u32 - 1) * menu.stride;
        let found = image.tail(start).windows(4).take(TAG_REACH).position(is_tag)?;
        Some(start + found as u32)
    });
    let address = after_menu.or_else(|| {
        memchr::memmem::find_iter(image.bytes(), known.unwrap_or("A2M"))
            .map(|offset| image.address_of(offset))
            .find(|&address| image.get(address, 4).is_some_and(is_tag))
    })?;
    Some(Label { address, text: String::from_utf8_lossy(image.get(address, 4)?).into() })
}
