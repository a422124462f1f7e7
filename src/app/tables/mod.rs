//! Effect tables and names: choosing, editing, saving, and writing them into a game.

mod editor;
mod export;
mod import;
mod names;
mod patch;
mod save;

pub(crate) use editor::TableEditor;
pub(crate) use export::{ComparisonFormat, EffectRecorder, Numbering, export_comparison};
pub(crate) use import::{Import, Imported, read_sheet};
