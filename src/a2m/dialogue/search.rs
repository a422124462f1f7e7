//! The search for dialogue scripts, which works backwards from their end commands.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{HEAD_LEN, Head, MAX_COMMANDS, detect_stride};
use crate::a2m::decoder::{MAX_FINDS, before};
use crate::a2m::{Action, Settings, Stride};
use crate::image::{Address, Image};

/// Bytes 2 to 4 of an end command that runs: no skip, the magic byte, the type.
const END_MARK: [u8; 3] = [0, 5, 5];
const END_VALUE: u16 = 2;
const LAST_TYPE: u8 = 0x14;
/// Two minutes. No script is likely to wait longer.
const MAX_WAIT: u16 = 7200;
/// How many commands in a row may lack the magic byte in an irregular script.
const MAX_IGNORED_RUN: usize = 2;
/// A shorter script counts only if it has the same stride as the others.
const CONVINCING_LEN: usize = 3;

#[derive(Debug, Default)]
pub(in crate::a2m) struct FoundScripts {
    /// Those whose stride can be told from their own commands.
    pub(in crate::a2m) regular: BTreeMap<Address, Stride>,
    /// Those with ignored commands, which need the stride of the others.
    pub(in crate::a2m) irregular: BTreeMap<Address, Stride>,
}

impl FoundScripts {
    pub(in crate::a2m) fn find(image: &Image, settings: &Settings) -> Self {
        let mut found = Self::default();
        if settings.dialogue == Some(false) {
            return found;
        }
        let strides = settings.stride.map_or(Stride::CANDIDATES.to_vec(), |stride| vec![stride]);
        let longest = |end| {
            let tails = strides.iter().map(|&stride| Tail::back_from(image, end, stride, 0));
            tails.min_by_key(|tail| Reverse(tail.len))
        };
        let tails: Vec<_> = ends(image).take(MAX_FINDS).filter_map(longest).collect();
        let usual = settings.stride.or_else(|| usual_stride(&tails));
        for tail in tails {
            let lenient =
                usual.map(|usual| Tail::back_from(image, tail.end, usual, MAX_IGNORED_RUN));
            if let Some(whole) = lenient.filter(|whole| whole.len > tail.len && whole.telling) {
                found.irregular.insert(whole.start, whole.stride);
            } else if tail.telling
                && (tail.len >= CONVINCING_LEN || Some(tail.stride) == usual)
                && settings.stride.or_else(|| detect_stride(image, tail.start)) == Some(tail.stride)
            {
                found.regular.insert(tail.start, tail.stride);
            }
        }
        found
    }
}

fn ends(image: &Image) -> impl Iterator<Item = Head> {
    memchr::memmem::find_iter(image.bytes(), &END_MARK)
        .map(|offset| before(image.address_of(offset), 2))
        .filter(|address| address.0.is_multiple_of(2))
        .filter(|&address| image.record::<8>(address).is_some_and(|end| end.u16(6) == END_VALUE))
        .filter_map(|address| Head::at(image, address))
}

/// Whether a command is one that maps and pictures, which are full of small numbers, seldom imitate.
/// A script that does anything has one, since text needs a portrait.
fn is_telling(image: &Image, head: Head) -> bool {
    head.runs()
        && match Action::read(head.kind, image.tail(head.address + HEAD_LEN as u32)) {
            Action::ShowPortrait { side, zero, .. } => side <= 1 && zero == 0,
            Action::ShowText { .. } | Action::ShowTextBox { .. } => false,
            Action::HidePortrait { .. } | Action::Unknown {} => false,
            _ => true,
        }
}

/// The stride that the most commands have.
fn usual_stride(tails: &[Tail]) -> Option<Stride> {
    let mut commands = BTreeMap::<Stride, usize>::new();
    for tail in tails.iter().filter(|tail| tail.telling && tail.len >= CONVINCING_LEN) {
        *commands.entry(tail.stride).or_default() += tail.len;
    }
    commands.into_iter().max_by_key(|&(_, count)| count).map(|(stride, _)| stride)
}

/// The commands that lead up to an end.
#[derive(Debug, Clone, Copy)]
struct Tail {
    start: Address,
    end: Head,
    stride: Stride,
    len: usize,
    /// Whether a command [`is_telling`].
    telling: bool,
}

impl Tail {
    /// Goes back over at most `patience` commands in a row that lack the magic byte.
    fn back_from(image: &Image, end: Head, stride: Stride, patience: usize) -> Self {
        let previous = |head: &Head| {
            let fitting = stride.lens().filter_map(|len| {
                let earlier = Head::at(image, before(head.address, len))?;
                let plausible = earlier.kind <= LAST_TYPE && earlier.wait <= MAX_WAIT;
                (plausible && stride.len_of(earlier.kind) == Some(len)).then_some(earlier)
            });
            fitting.min_by_key(|earlier| !earlier.has_magic()).filter(|earlier| !earlier.ends())
        };
        let mut tail = Self { start: end.address, end, stride, len: 1, telling: false };
        for (len, head) in (2..=MAX_COMMANDS).zip(std::iter::successors(previous(&end), previous)) {
            if head.has_magic() {
                tail.start = head.address;
                tail.len = len;
                tail.telling |= is_telling(image, head);
            } else if len - tail.len > patience {
                break;
            }
        }
        tail
    }
}
