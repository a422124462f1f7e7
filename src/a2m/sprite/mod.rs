//! Objects and their animations.

mod draw;
mod keyframe;
mod search;

pub use draw::Sprite;
pub use keyframe::{Keyframe, SoundTrigger, Subsprite};

use serde::Serialize;

use crate::a2m::decoder::{expected, require_aligned};
use crate::a2m::readings::{KeyframeBase, KeyframeStart, NegativeSpeed};
use crate::a2m::{Decoder, ObjectSource, Reading, Unknown};
use crate::error::{Error, Result};
use crate::image::{Address, Image, Record};

const WHAT: &str = "an object header";
pub(super) const HEADER_LEN: u32 = 12;
pub(super) const ENTRY_LEN: u32 = 12;
const MAX_KEYFRAMES: usize = 8192;

/// Something that moves: a header and its animations.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Object {
    /// Its name in the settings.
    pub name: Option<String>,
    /// The address of the header.
    pub address: Address,
    /// The number of the script that runs every frame.
    pub frame_script: u16,
    /// The palette offset, taken to be a row.
    pub palette_offset: u16,
    /// The number of the script that runs when it is created.
    pub creation_script: u16,
    /// What it reacts to, which differs by game.
    pub interaction: u8,
    /// How many animations it has.
    pub animation_count: u8,
    /// How many animations are loaded when it is created.
    pub animations_to_load: u8,
    /// The animation that it starts with.
    pub first_animation: u8,
    /// The other fields.
    #[serde(flatten)]
    pub unknown: Unknown,
    /// Its animations, in the order of the list.
    pub animations: Vec<Animation>,
    /// What this result rests on.
    pub readings: Vec<Reading>,
    /// Where the data departs from the notes.
    pub warnings: Vec<String>,
}

/// A series of keyframes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Animation {
    /// The number stored in its list entry.
    pub number: u8,
    /// The offset of its keyframes, as stored.
    pub keyframes_offset: u32,
    /// The other fields of the entry. The one at offset 6 is probably a script's number.
    #[serde(flatten)]
    pub unknown: Unknown,
    /// The keyframes.
    pub keyframes: Vec<Keyframe>,
}

impl Animation {
    /// How many video frames one pass takes.
    pub fn frames(&self) -> u32 {
        self.keyframes.last().map_or(0, |last| last.start.saturating_add(last.duration.into()))
    }
}

/// One way for the offset in a list entry to lead to keyframes.
#[derive(Debug, Clone, Copy)]
pub(super) struct Route {
    base: KeyframeBase,
    start: KeyframeStart,
    asset_base: Address,
}

impl Route {
    /// Where each entry of the list leads.
    pub(super) fn targets(
        self,
        image: &Image,
        header: Address,
        count: u8,
    ) -> impl Iterator<Item = Address> {
        (0..u32::from(count)).map_while(move |index| {
            let entry = header + HEADER_LEN + index * ENTRY_LEN;
            Some(self.target(header, entry, image.word(entry)?))
        })
    }

    pub(super) fn target(self, header: Address, entry: Address, offset: u32) -> Address {
        let base = match self.base {
            KeyframeBase::Asset => self.asset_base,
            KeyframeBase::Header => header,
            KeyframeBase::Entry => entry,
        };
        base + offset + if self.start == KeyframeStart::Record { 2 } else { 0 }
    }
}

impl Decoder {
    /// Decodes an object with all its keyframes.
    pub fn object(&self, source: &ObjectSource) -> Result<Object> {
        let address = source.address;
        require_aligned(WHAT, address, 4)?;
        let header = self.image.read_record::<12>(address, WHAT)?;
        let count = header.u8(9);
        let route = self.route_from(address, count)?;
        let choices = &self.settings.readings;
        let mut readings = vec![choices.settled(route.base), choices.settled(route.start)];
        readings.extend(self.asset_base_reading());
        let negative = choices.take(&mut readings);

        let mut animations =
            self.array(address + HEADER_LEN, count.into(), "an animation list", list_entry)?;
        let starts: Vec<_> = route.targets(&self.image, address, count).collect();
        let (mut warnings, mut room) = (Vec::new(), MAX_KEYFRAMES);
        for (index, (animation, &start)) in animations.iter_mut().zip(&starts).enumerate() {
            let next = starts.iter().copied().chain([address]).filter(|&other| other > start).min();
            animation.keyframes = self.keyframes(start, next, negative).take(room + 1).collect();
            room = room.checked_sub(animation.keyframes.len()).ok_or_else(|| {
                Error::limit(format!("over the limit of {MAX_KEYFRAMES} keyframes in an object"))
                    .at(address)
            })?;
            if animation.keyframes.is_empty() {
                warnings.push(format!("animation {index}: there is no keyframe at {start}"));
            }
            warnings.extend(animation.keyframes.iter().filter_map(Keyframe::oddity));
        }
        Ok(Object {
            name: source.name.clone(),
            address,
            frame_script: header.u16(0),
            palette_offset: header.u16(4),
            creation_script: header.u16(6),
            interaction: header.u8(8),
            animation_count: count,
            animations_to_load: header.u8(0xA),
            first_animation: header.u8(0xB),
            unknown: Unknown::read(header, &[(2, 2)]),
            animations,
            readings,
            warnings,
        })
    }

    /// The keyframes from `first` up to a size of zero, an implausible record or `end`.
    fn keyframes(
        &self,
        first: Address,
        end: Option<Address>,
        negative: NegativeSpeed,
    ) -> impl Iterator<Item = Keyframe> {
        let read = move |address, start| {
            let keyframe = Keyframe::at(&self.image, address, negative)?;
            let graphics_address = self.asset_base().map(|base| base + keyframe.graphics_offset);
            Some(Keyframe { start, graphics_address, ..keyframe })
        };
        std::iter::successors(read(first, 0), move |last| {
            let next = Some(last.address + last.size.into())
                .filter(|&next| end.is_none_or(|end| next < end))?;
            read(next, last.start + u32::from(last.duration))
        })
    }

    /// The routes that the settings allow, in the order to try them.
    pub(super) fn routes(&self) -> Vec<Route> {
        let choices = &self.settings.readings;
        let asset_base = self.asset_base();
        let mut bases = choices.candidates::<KeyframeBase>();
        bases.retain(|&base| base != KeyframeBase::Asset || asset_base.is_some());
        let asset_base = asset_base.unwrap_or_default();
        let starts = choices.candidates::<KeyframeStart>().into_iter();
        starts
            .flat_map(|start| bases.iter().map(move |&base| Route { base, start, asset_base }))
            .collect()
    }

    /// The route by which the most entries lead to keyframes.
    fn route_from(&self, header: Address, count: u8) -> Result<Route> {
        if count == 0 {
            return Err(expected(WHAT, header, "its animation count is zero"));
        }
        let landings = |route: Route| {
            let targets = route.targets(&self.image, header, count);
            targets.filter_map(|at| Keyframe::at(&self.image, at, NegativeSpeed::Magnitude)).count()
        };
        let best = self.routes().into_iter().rev().max_by_key(|&route| landings(route));
        best.filter(|&route| landings(route) > 0).ok_or_else(|| {
            let hint =
                if self.asset_base().is_some() { "" } else { " (the asset base is unknown)" };
            expected(
                WHAT,
                header,
                format!("no entry of its animation list leads to a keyframe{hint}"),
            )
        })
    }
}

fn list_entry(entry: Record<'_, 12>) -> Animation {
    Animation {
        number: entry.u8(4),
        keyframes_offset: entry.u32(0),
        unknown: Unknown::read(entry, &[(5, 1), (6, 2), (8, 2), (0xA, 2)]),
        keyframes: Vec::new(),
    }
}
