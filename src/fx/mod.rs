//! Sound effects by the game's own numbers.
//!
//! The driver knows an effect by its [`BankNumber`](crate::gax::BankNumber). Many games put a
//! [`Table`] in front, which gives each [`GameNumber`] a bank number and its settings.

mod compare;
mod csv;
mod definition;
mod effects;
mod find;
mod layout;
mod table;

pub(crate) use compare::Clip;
pub use compare::{Change, Comparison, Group, Match, MatchKind, Member, Status, compare};
pub use definition::TableDefinition;
pub use effects::Effects;
pub use find::{Candidate, Finding, Verdict, find};
pub use layout::{Field, FieldType, TableLayout};
pub use table::{GameNumber, Row, Table};
