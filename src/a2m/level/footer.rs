//! Telling a level's footer from other data, and the search that also yields the asset base.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::a2m::decoder::{MAX_FINDS, before, expected, require_aligned};
use crate::a2m::labels::in_name;
use crate::a2m::readings::FooterLayout;
use crate::a2m::{Decoder, Settings};
use crate::error::Result;
use crate::image::{Address, Image, Record};

const WHAT: &str = "a level footer";
const NAME_LEN: usize = 16;
const GAP: std::ops::Range<usize> = 0x10..0x18;
const FOOTER_LEN: usize = 0x6C;
const MAX_LAYERS: u16 = 16;
const MAX_POINTERS: u32 = 1 << 16;
const LAYER_LEN: u32 = 8;

/// A plausible footer, with the gap filled in if it has none so that one set of offsets serves.
pub(super) struct Footer {
    address: Address,
    bytes: [u8; FOOTER_LEN],
}

impl Footer {
    fn at(
        image: &Image,
        address: Address,
        layout: FooterLayout,
    ) -> std::result::Result<Self, &'static str> {
        let fields_at = if layout == FooterLayout::Gap { GAP.start } else { GAP.end };
        let stored =
            image.get(address, NAME_LEN + FOOTER_LEN - fields_at).ok_or("the data ends")?;
        let (name, fields) = stored.split_at(NAME_LEN);
        let len = name.iter().take_while(|&&byte| in_name(byte)).count();
        if len == 0 || name[len..].iter().any(|&byte| byte != 0) {
            return Err("it does not start with a name padded with zeros to 16 bytes");
        }
        let mut footer = Self { address, bytes: [0; FOOTER_LEN] };
        footer.bytes[..NAME_LEN].copy_from_slice(name);
        footer.bytes[fields_at..].copy_from_slice(fields);
        if footer.record().u32(GAP.start) != 0 {
            Err("the word after the name is not zero")
        } else if footer.record().u16(0x20) > MAX_LAYERS {
            Err("its layer count is over the limit of 16")
        } else if footer.pointer_count() > MAX_POINTERS {
            Err("its pointer list is over the limit of 65536 pointers")
        } else if !image.holds_aligned(footer.asset_base()) || footer.record().u32(0x58) == 0 {
            Err("its offset to the layer settings fits no asset base")
        } else {
            Ok(footer)
        }
    }

    pub(super) fn record(&self) -> Record<'_, FOOTER_LEN> {
        Record(&self.bytes)
    }

    pub(super) fn name(&self) -> String {
        String::from_utf8_lossy(&self.bytes[..NAME_LEN]).trim_end_matches('\0').into()
    }

    pub(super) fn layer_count(&self) -> u32 {
        self.record().u16(0x20).into()
    }

    pub(super) fn pointer_count(&self) -> u32 {
        u32::from(self.record().u16(0x4C)) * u32::from(self.record().u16(0x4E))
    }

    /// The base under which the layer settings end where the name begins.
    pub(super) fn asset_base(&self) -> Address {
        before(before(self.address, LAYER_LEN * self.layer_count()), self.record().u32(0x58))
    }

    /// Whether a pointer list ends where the layer settings begin, which chance seldom arranges.
    fn is_snug(&self) -> bool {
        let list_end = self.record().u32(0x50).wrapping_add(4 * self.pointer_count());
        self.pointer_count() > 0 && list_end == self.record().u32(0x58)
    }
}

/// The footers that agree on one asset base and one layout.
#[derive(Debug)]
pub(in crate::a2m) struct Footers {
    pub(in crate::a2m) asset_base: Address,
    pub(in crate::a2m) layout: FooterLayout,
    /// The name in each footer, by its address.
    pub(in crate::a2m) names: BTreeMap<Address, String>,
}

impl Footers {
    /// The largest group. Ties go to the recommended layout.
    pub(in crate::a2m) fn find(image: &Image, settings: &Settings) -> Option<Self> {
        let layouts = settings.readings.candidates::<FooterLayout>();
        let mut groups = BTreeMap::<_, (bool, Vec<_>)>::new();
        // A name is ASCII and not empty.
        for (address, _) in image.words_where(|word| word & 0x8080_8080 == 0 && word & 0x60 != 0) {
            for &layout in &layouts {
                let Ok(footer) = Footer::at(image, address, layout) else { continue };
                let base = footer.asset_base();
                if settings.asset_base.is_none_or(|given| given == base) {
                    let (snug, levels) = groups.entry((layout, base)).or_default();
                    *snug |= footer.is_snug();
                    levels.push(address);
                }
            }
        }
        let ((layout, asset_base), (_, levels)) = (groups.into_iter())
            .filter(|(_, (snug, levels))| {
                *snug || levels.len() > 1 || settings.asset_base.is_some()
            })
            .min_by_key(|(_, (snug, levels))| Reverse((levels.len(), *snug)))?;
        let named = |address| Some((address, Footer::at(image, address, layout).ok()?.name()));
        let names = levels.into_iter().take(MAX_FINDS).filter_map(named).collect();
        Some(Self { asset_base, layout, names })
    }
}

impl Decoder {
    /// Reads with the layout that the game's footers agree on, or else with either.
    pub(super) fn footer(&self, address: Address) -> Result<(Footer, FooterLayout)> {
        require_aligned(WHAT, address, 4)?;
        self.image.read(address, FOOTER_LEN - GAP.len(), WHAT)?;
        let layouts = match self.footers() {
            Some(found) => vec![found.layout],
            None => self.settings.readings.candidates(),
        };
        let read = |layout| Footer::at(&self.image, address, layout).map(|footer| (footer, layout));
        let fitting = layouts.iter().find_map(|&layout| read(layout).ok());
        fitting.map_or_else(|| read(layouts[0]), Ok).map_err(|but| expected(WHAT, address, but))
    }
}
