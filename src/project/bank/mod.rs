//! Bank files: instruments or effects as TOML, and the samples that they name.

mod instrument;
mod replace;
mod samples;
mod text;

pub(super) use replace::replace_effect;
pub(super) use text::files;

use std::collections::BTreeMap;

use super::fields::{Document, Field};
use super::folder::{Folder, TextFile};
use super::notation::parse_decimal;
use crate::error::Result;
use crate::gax::write::BankDraft;
use crate::gax::{Driver, EnvelopePoint, Note, Step};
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
fn usual_slope(before: Option<&EnvelopePoint>, time: u16, level: u8) -> i16 {
    let Some(before) = before.filter(|before| before.time < time) else { return 0 };
    (256 * (i32::from(level) - i32::from(before.level)) / i32::from(time - before.time)) as i16
}

/// What a bank takes from its project unless it says otherwise.
pub(super) struct Context<'a> {
    pub(super) folder: &'a Folder<'a>,
    pub(super) driver: &'a Driver,
    pub(super) max_rate: u32,
}

pub(super) fn read(
    file: &TextFile,
    role: Role,
    context: &Context<'_>,
    warnings: &mut Vec<String>,
) -> Result<BankDraft> {
    let document = Document::parse(file)?;
    let fields = document.fields(&[role.section(), "samples", "max_rate", "driver"])?;
    let driver = fields.read("driver", |it| it.parsed(str::parse))?;
    let max_rate = fields.read("max_rate", |it| it.number_in(1000..=u32::MAX))?;
    let mut samples = Samples::new(context.folder, max_rate.unwrap_or(context.max_rate));
    for entry in fields.items("samples")? {
        samples.list(entry)?;
    }
    let mut instruments = BTreeMap::new();
    let sections = fields.read(role.section(), |it| by_number(it, role))?;
    for (number, section) in sections.unwrap_or_default() {
        instruments.insert(number, instrument::read(section, role, &mut samples, warnings)?);
    }
    let driver = driver.unwrap_or_else(|| context.driver.clone());
    Ok(BankDraft { driver, instruments, stored: samples.stored()? })
}

fn by_number(field: Field<'_>, role: Role) -> Result<BTreeMap<u8, Field<'_>>> {
    let name = role.section();
    let form = format!("a section like [{name}.1], with a number from 1 to 255");
    let mut sections = BTreeMap::new();
    for (key, section) in field.entries(&form)? {
        let number = parse_decimal(key).filter(|&number| number > 0);
        let number = number.ok_or_else(|| section.expected(&form))?;
        let number =
            number.try_into().map_err(|_| section.over_limit(format_args!("255 {name}s")))?;
        if sections.insert(number, section).is_some() {
            return Err(section.expected(format_args!("only one {name} {number}")));
        }
    }
    Ok(sections)
}
