//! Sound effects by the game's own numbers.
//!
//! The driver knows an effect by its [`BankNumber`](crate::gax::BankNumber). Many games put a
//! [`Table`] in front, which gives each [`GameNumber`] a bank number and its settings.

mod compare;
mod effects;
mod find;
pub(crate) mod html;
mod origin;
mod play;
pub(crate) mod speech;
mod table;

pub(crate) use compare::letter;
pub use compare::{
    Change, Comparison, Group, Match, MatchKind, Member, RowChange, RowStatus, Side, Status, View,
    compare,
};
pub use effects::Effects;
pub use find::{Candidate, Finding, Observed, Verdict, find};
pub(crate) use origin::{Origin, Searched, TableInForce};
pub use table::{
    Field, FieldType, GameNumber, Row, RowPatch, Sheet, Table, TableDefinition, TableLayout,
};
