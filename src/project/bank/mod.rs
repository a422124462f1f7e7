//! Bank files: instruments or effects as TOML, and the samples that they name.

mod instrument;
mod replace;
mod samples;
mod text;

pub(super) use replace::replace_effect;
pub(super) use text::{BankFile, files};

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use super::folder::Folder;
use super::notation::parse_decimal;
use super::text::TextFile;
use crate::error::Result;
use crate::gax::write::BankDraft;
use crate::gax::{Driver, EnvelopePoint, Note, Step};
use instrument::{Reader, Section};
use samples::Samples;

/// The envelope of an instrument that names none: full until the note is released.
const FULL_LEVEL: EnvelopePoint = EnvelopePoint { time: 0, slope: 0, level: 255 };
const DEFAULT_PERIOD: u8 = 1;

/// What a bank holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Music,
    Effects,
}

impl Role {
    fn section(self) -> &'static str {
        match self {
            Self::Music => "instrument",
            Self::Effects => "effect",
        }
    }

    /// The sequence of an instrument that names none: it starts the first wave, at the pattern's
    /// note or, in an effect, as it was recorded.
    fn default_step(self, root: Note) -> Step {
        match self {
            Self::Music => Step { note: Note(2), wave: 1, ..Step::default() },
            Self::Effects => Step { note: root, fixed: true, wave: 1, ..Step::default() },
        }
    }
}

/// The slope that Shin'en's converter stores for the way from `before` to a point.
pub(crate) fn usual_slope(before: Option<&EnvelopePoint>, time: u16, level: u8) -> i16 {
    let Some(before) = before.filter(|before| before.time < time) else { return 0 };
    (256 * (i32::from(level) - i32::from(before.level)) / i32::from(time - before.time)) as i16
}

/// What a bank takes from its project unless it says otherwise.
pub(super) struct Context<'a> {
    pub(super) folder: &'a Folder<'a>,
    pub(super) driver: &'a Driver,
    pub(super) max_rate: u32,
}

/// A file has sections of one role.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    instrument: Option<Sections>,
    effect: Option<Sections>,
    #[serde(default)]
    samples: Vec<Spanned<samples::Item>>,
    max_rate: Option<Spanned<u32>>,
    driver: Option<Spanned<String>>,
}

type Sections = BTreeMap<String, Spanned<Section>>;

pub(super) fn read(
    file: &TextFile,
    role: Role,
    context: &Context<'_>,
    warnings: &mut Vec<String>,
) -> Result<BankDraft> {
    let written: Written = file.toml()?;
    let driver = match &written.driver {
        Some(name) => file.parsed(name, str::parse)?,
        None => context.driver.clone(),
    };
    let max_rate = match &written.max_rate {
        Some(rate) => file.within(rate, 1000..=u32::MAX)?,
        None => context.max_rate,
    };
    let mut samples = Samples::new(file, context.folder, max_rate);
    for item in &written.samples {
        samples.list(item)?;
    }
    let mut reader = Reader { file, role, samples, warnings };
    let mut instruments = BTreeMap::new();
    for (number, section) in by_number(file, &written, role)? {
        instruments.insert(number, reader.instrument(section)?);
    }
    Ok(BankDraft { driver, instruments, stored: reader.samples.stored(reader.warnings)? })
}

fn by_number<'a>(
    file: &TextFile,
    written: &'a Written,
    role: Role,
) -> Result<BTreeMap<u8, &'a Spanned<Section>>> {
    let (own, other) = match role {
        Role::Music => (&written.instrument, &written.effect),
        Role::Effects => (&written.effect, &written.instrument),
    };
    let name = role.section();
    let form = format!("a section like [{name}.1], with a number from 1 to 255");
    if let Some((_, section)) = other.iter().flatten().next() {
        return Err(file.expected(section, form));
    }
    let mut sections = BTreeMap::new();
    for (key, section) in own.iter().flatten() {
        let number = parse_decimal(key).filter(|&number| number > 0);
        let number = number.ok_or_else(|| file.expected(section, &form))?;
        let too_high = |_| file.over_limit(file.of(section), format_args!("255 {name}s"));
        if sections.insert(number.try_into().map_err(too_high)?, section).is_some() {
            return Err(file.expected(section, format_args!("only one {name} {number}")));
        }
    }
    Ok(sections)
}
