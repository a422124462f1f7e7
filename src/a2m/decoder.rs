//! An image with its settings, and the searches that several decoders share.

use std::sync::OnceLock;

use super::dialogue::FoundScripts;
use super::labels::LabelRun;
use super::level::Footers;
use super::{Basis, Reading, Settings};
use crate::error::{Error, Result};
use crate::image::{Address, Image, Record};

/// How many levels, end commands or objects a search finds before it stops.
pub(super) const MAX_FINDS: usize = 1 << 16;

/// Reads the engine's data from one image. It makes each search once, when first needed.
#[derive(Debug)]
pub struct Decoder {
    pub(super) image: Image,
    pub(super) settings: Settings,
    labels: OnceLock<Option<LabelRun>>,
    has_text: OnceLock<bool>,
    footers: OnceLock<Option<Footers>>,
    scripts: OnceLock<FoundScripts>,
}

impl Decoder {
    /// A decoder for `image`. This reads nothing yet.
    pub fn new(image: &Image, settings: &Settings) -> Self {
        Self {
            image: image.clone(),
            settings: settings.clone(),
            labels: OnceLock::new(),
            has_text: OnceLock::new(),
            footers: OnceLock::new(),
            scripts: OnceLock::new(),
        }
    }

    /// The settings in use.
    pub(crate) fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Whether the game uses the engine: by its settings, else by debug labels or text records.
    pub fn is_engine(&self) -> bool {
        self.settings.engine.unwrap_or_else(|| self.label_run().is_some() || self.has_text())
    }

    /// Fails with the reason unless [`Self::is_engine`].
    pub(crate) fn require_engine(&self) -> Result<()> {
        let reason = match self.settings.engine {
            _ if self.is_engine() => return Ok(()),
            Some(_) => "its profile says so",
            None => "it has neither the debug labels nor the text records",
        };
        Err(Error::unsupported(format!("not a game on A2M's engine: {reason}")))
    }

    /// The address that relative offsets count from: the given one, else the one that most level
    /// footers agree on.
    pub fn asset_base(&self) -> Option<Address> {
        self.settings.asset_base.or_else(|| Some(self.footers()?.asset_base))
    }

    pub(super) fn asset_base_reading(&self) -> Option<Reading> {
        let basis = Basis::given_or_detected(self.settings.asset_base);
        Some(Reading::new("asset-base", self.asset_base()?, basis))
    }

    pub(super) fn label_run(&self) -> Option<&LabelRun> {
        self.labels.get_or_init(|| LabelRun::find(&self.image)).as_ref()
    }

    pub(super) fn has_text(&self) -> bool {
        *self.has_text.get_or_init(|| super::text::shows_engine(&self.image))
    }

    pub(super) fn footers(&self) -> Option<&Footers> {
        self.footers.get_or_init(|| Footers::find(&self.image, &self.settings)).as_ref()
    }

    pub(super) fn found_scripts(&self) -> &FoundScripts {
        self.scripts.get_or_init(|| FoundScripts::find(&self.image, &self.settings))
    }

    /// Decodes `count` records of `N` bytes, once it is sure that they are all there.
    pub(super) fn array<const N: usize, T>(
        &self,
        address: Address,
        count: u32,
        what: &str,
        decode: impl Fn(Record<'_, N>) -> T,
    ) -> Result<Vec<T>> {
        if count == 0 {
            return Ok(Vec::new());
        }
        let bytes = self.image.read(address, N.saturating_mul(count as usize), what)?;
        Ok(bytes.as_chunks().0.iter().map(|record| decode(Record(record))).collect())
    }
}

/// The error for data that is not `what` it should be.
pub(super) fn expected(what: &str, address: Address, but: impl std::fmt::Display) -> Error {
    Error::malformed(format!("expected {what}, but {but}")).at(address)
}

/// Fails unless the console could load `what` from `address` in units of `size` bytes.
pub(super) fn require_aligned(what: &str, address: Address, size: u32) -> Result<()> {
    if address.0.is_multiple_of(size) {
        return Ok(());
    }
    Err(expected(what, address, format_args!("the address is not a multiple of {size}")))
}

/// The address `distance` bytes before `address`.
pub(super) fn before(address: Address, distance: u32) -> Address {
    address + distance.wrapping_neg()
}

/// How many bytes lie from `from` up to `to`. If `to` is the earlier, more than any image holds.
#[inline]
pub(super) fn distance(from: Address, to: Address) -> u32 {
    to.0.wrapping_sub(from.0)
}
