//! Commands that a tracker's user would write, and that GAX takes otherwise or not at all.

use std::collections::BTreeMap;

use crate::gax::{Command, FRAMES_PER_SECOND, Row, RowAction};
use crate::project::text::TextFile;

/// A row of a second or more is taken for a tempo.
pub(crate) const LONGEST_PLAIN_ROW: u8 = 59;
const SPEED: u8 = 0xF;

/// The first cell with each code in doubt, and how many there are.
#[derive(Default)]
pub(super) struct Doubts<'a>(BTreeMap<u8, (Command, &'a str, usize)>);

impl<'a> Doubts<'a> {
    pub(super) fn check(&mut self, cell: Row, text: &'a str) {
        let is_in_doubt = match cell.action() {
            RowAction::None => cell.command != Command::default(),
            RowAction::Speed { frames, .. } => frames > LONGEST_PLAIN_ROW,
            _ => false,
        };
        if is_in_doubt {
            let (_, _, count) = self.0.entry(cell.command.code).or_insert((cell.command, text, 0));
            *count += 1;
        }
    }

    pub(super) fn warnings(self, file: &TextFile) -> impl Iterator<Item = String> {
        self.0.into_values().map(|(command, text, count)| {
            let more = if count > 1 { format!(" ({count} cases)") } else { String::new() };
            file.fault(text, explanation(command) + &more).to_string()
        })
    }
}

fn explanation(Command { code, parameter }: Command) -> String {
    if code == SPEED {
        let frames = f64::from(parameter);
        // A tracker's tempo counts beats of four rows.
        let meant = (FRAMES_PER_SECOND * 15.0 / frames).round() as u8;
        return format!(
            "GAX has no tempo, so this makes each row last {:.1} s; for about {parameter} beats a \
             minute write F{meant:02X}",
            frames / FRAMES_PER_SECOND
        );
    }
    let instead = match code {
        0x0 => "; an arpeggio goes in an instrument's `steps`",
        0x4 | 0x6 => "; vibrato is an instrument's `vibrato`",
        0x8 => ", as it is mono",
        0x9 => "; an offset is an instrument's `start`",
        _ => "",
    };
    format!("GAX ignores this command{instead}")
}
