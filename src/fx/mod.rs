//! Sound effects by the game's own numbers.
//!
//! The driver knows an effect by its [`BankNumber`](crate::gax::BankNumber). Many games put a
//! [`Table`] in front, which gives each [`GameNumber`] a bank number and its settings.

mod definition;
mod layout;
mod table;

pub use definition::TableDefinition;
pub use layout::{Field, FieldType, TableLayout};
pub use table::{GameNumber, Row, Table};
