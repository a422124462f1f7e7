//! What the user should know about a game that opened all the same.

use std::collections::HashSet;
use std::sync::Arc;

use super::Game;

/// A badly damaged file would otherwise bury the result.
const MAX_LISTED: usize = 20;

#[derive(Debug, Clone, Default)]
pub(super) struct Warnings {
    listed: Vec<String>,
    /// Past the limit, the last line only counts the rest.
    unlisted: usize,
}

impl Warnings {
    pub(super) fn listed(&self) -> &[String] {
        &self.listed
    }

    pub(super) fn extend(&mut self, warnings: impl IntoIterator<Item = String>) {
        if self.unlisted > 0 {
            self.listed.pop();
        }
        self.listed.extend(warnings);
        if self.listed.len() + self.unlisted > MAX_LISTED {
            self.unlisted += self.listed.split_off(MAX_LISTED - 1).len();
            self.listed.push(format!("and {} more warnings", self.unlisted));
        }
    }
}

impl Game {
    /// What could not be read in any song or bank.
    pub(super) fn faults_in_data(&self) -> Vec<String> {
        let mut faults = Vec::new();
        let mut note = |subject: String, warnings: &[String]| {
            faults.extend(warnings.iter().map(|warning| format!("{subject}: {warning}")));
        };
        let mut banks_seen = HashSet::new();
        for track in self.songs() {
            let bank = &track.song.bank;
            note(format!("song {}", track.number), &track.song.warnings);
            if banks_seen.insert(Arc::as_ptr(bank)) {
                note(format!("the bank of song {}", track.number), &bank.warnings);
            }
        }
        for fx in &self.fx_banks {
            if banks_seen.insert(Arc::as_ptr(&fx.bank)) {
                note(format!("the effects at {}", fx.address), &fx.bank.warnings);
            }
        }
        faults
    }
}
