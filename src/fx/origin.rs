//! Where a game's effect numbers come from.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Finding, TableDefinition, Verdict};
use crate::image::Address;

/// What a [`Finding`] means for the game's numbers. It is small enough to be remembered.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Searched {
    /// The search is sure of this table.
    Table(Box<TableDefinition>),
    /// The game passes bank numbers to the driver.
    Direct,
    /// There is too little evidence either way.
    Unsure,
}

impl From<&Finding> for Searched {
    fn from(finding: &Finding) -> Self {
        match finding.table() {
            Some(table) => Self::Table(Box::new(table)),
            None if finding.verdict == Verdict::Direct => Self::Direct,
            None => Self::Unsure,
        }
    }
}

/// Why effects have the numbers that they have. It displays as a phrase that says which these are.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Origin {
    /// The table of the built-in profile.
    BuiltIn,
    /// The table of a project.
    Project,
    /// The table in a profile or a sheet.
    File(PathBuf),
    /// The table that the search is sure of, with its address unless it is made of code.
    Found(Option<Address>),
    /// A table that was handed in or edited, and is saved nowhere.
    Unsaved,
    /// No table: the game's code passes bank numbers to the driver.
    Direct,
    /// No table is known, though the game may have one.
    Unknown,
    /// No table, by the user's wish.
    SwitchedOff,
}

/// A game's table as it could be written down, and where it comes from.
#[derive(Debug, Clone)]
pub(crate) struct TableInForce {
    pub(crate) definition: TableDefinition,
    pub(crate) origin: Origin,
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BuiltIn => write!(f, "game numbers, from the built-in profile"),
            Self::Project => write!(f, "game numbers, from the project's table"),
            Self::File(path) => write!(f, "game numbers, from {}", path.display()),
            Self::Found(Some(address)) => {
                write!(f, "game numbers, from the table found at {address}")
            }
            Self::Found(None) => write!(f, "game numbers, found by running the game's code"),
            Self::Unsaved => write!(f, "game numbers, from a table that is not saved"),
            Self::Direct => write!(f, "bank numbers, which the game's code uses without a table"),
            Self::Unknown => write!(f, "bank numbers, since no table was found for sure"),
            Self::SwitchedOff => write!(f, "bank numbers, since the table is switched off"),
        }
    }
}
