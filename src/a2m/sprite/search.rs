//! The search for objects, which looks for animation lists that lead back to keyframes.

use super::{ENTRY_LEN, HEADER_LEN, Route};
use crate::a2m::decoder::{MAX_FINDS, before, distance};
use crate::a2m::readings::NegativeSpeed;
use crate::a2m::{Decoder, Keyframe, ObjectSource};
use crate::image::{Address, Image};

/// How far before its header an object's keyframes may lie.
const MAX_KEYFRAME_DISTANCE: u32 = 1 << 20;

impl Decoder {
    /// Headers whose entries mostly lead back to regular keyframes, the first entry among them.
    pub(in crate::a2m) fn find_objects(&self) -> Vec<ObjectSource> {
        let (routes, mut keyframes) = (self.routes(), RegularKeyframes::new(self));
        let mut searched_to = Address(0);
        let found = self.image.words_where(may_be_offset).filter_map(|(entry, offset)| {
            let address = before(entry, HEADER_LEN);
            let count = self.image.record::<12>(address)?.u8(9);
            let mut lands =
                |at| distance(at, address) <= MAX_KEYFRAME_DISTANCE && keyframes.contains(at);
            let fits = |route: &Route| {
                lands(route.target(address, entry, offset))
                    && mostly(route.targets(&self.image, address, count).map(&mut lands), count)
            };
            if count == 0 || address < searched_to || !routes.iter().any(fits) {
                return None;
            }
            searched_to = entry + u32::from(count) * ENTRY_LEN;
            Some(ObjectSource { address, ..ObjectSource::default() })
        });
        found.take(MAX_FINDS).collect()
    }
}

/// An offset within the image is a small number, of either sign.
fn may_be_offset(word: u32) -> bool {
    word != 0
        && word & 1 == 0
        && word.wrapping_add(MAX_KEYFRAME_DISTANCE) < 2 * Image::MAX_LEN as u32
}

/// Tests each address once, however many lists lead to it.
struct RegularKeyframes<'a> {
    decoder: &'a Decoder,
    /// By offset in the image.
    verdicts: Vec<Option<bool>>,
}

impl<'a> RegularKeyframes<'a> {
    fn new(decoder: &'a Decoder) -> Self {
        Self { decoder, verdicts: vec![None; decoder.image.bytes().len()] }
    }

    fn contains(&mut self, address: Address) -> bool {
        self.decoder.image.offset_of(address).is_some_and(|offset| {
            *self.verdicts[offset].get_or_insert_with(|| is_regular(self.decoder, address))
        })
    }
}

/// A stricter test than decoding makes, since the search meets far more chance matches.
fn is_regular(decoder: &Decoder, address: Address) -> bool {
    Keyframe::at(&decoder.image, address, NegativeSpeed::Magnitude).is_some_and(|keyframe| {
        let graphics = decoder.asset_base().map(|base| base + keyframe.graphics_offset);
        keyframe.oddity().is_none()
            && keyframe.unknown.iter().all(|(offset, value)| offset != 0x15 || value & !8 == 0)
            && (keyframe.speed != 0 || !keyframe.subsprites.is_empty())
            && graphics.is_none_or(|at| decoder.image.holds_aligned(at))
    })
}

/// Whether more than half of `count` trials succeed. Giving up as soon as the misses lead keeps
/// the search fast.
fn mostly(trials: impl Iterator<Item = bool>, count: u8) -> bool {
    let (mut hits, mut misses) = (0, 0);
    for hit in trials {
        *if hit { &mut hits } else { &mut misses } += 1;
        if misses > hits {
            return false;
        }
    }
    hits + misses == u32::from(count) && hits > misses
}
