//! Keeping true time with whole frames, and ending short patterns.

use super::grid::Grid;
use super::part::DELAY;
use crate::gax::{Command, Row, RowAction};
use crate::losses::Losses;

const SWING: u8 = 0x7;
const SPEED: u8 = 0xF;
const BREAK: Command = Command { code: 0xD, parameter: 0 };
const STOP: Command = Command { code: SPEED, parameter: 0 };
/// The most frames in either half of `7xy`.
const MAX_SWING: u32 = 15;

/// Adds the commands to `lanes`, each of which has a cell for every row, wherever there is room.
pub(super) fn keep(lanes: &mut [Vec<Row>], grid: &Grid<'_>, losses: &mut Losses) {
    let pattern_len = grid.orders.iter().map(|rows| rows.len()).max().unwrap_or(0);
    // The lengths of the next row and of the one after it, if no command changes them.
    let mut speeds = [0; 2];
    // Frames by which the song is behind the module.
    let mut late = 0_i32;
    for (row, it) in grid.rows.iter().enumerate() {
        let order = grid.orders.partition_point(|rows| rows.end <= row);
        let rows = &grid.orders[order];
        let is_last = row + 1 == grid.rows.len();
        if is_last && grid.loop_row.is_none() {
            force(lanes, row, STOP, losses);
            break;
        }
        let wanted = it.frames.saturating_add_signed(-late).max(1);
        let is_entry = row == 0 || grid.loop_row == Some(row);
        if is_entry || speeds[0] != wanted {
            let later = |ahead: usize| grid.rows.get(row + ahead).map_or(0, |it| it.frames);
            let alternates =
                later(1) != wanted && later(2) == wanted && wanted.max(later(1)) <= MAX_SWING;
            let (command, new_speeds) = if alternates {
                (
                    Command { code: SWING, parameter: (wanted << 4 | later(1)) as u8 },
                    [wanted, later(1)],
                )
            } else {
                (Command { code: SPEED, parameter: wanted as u8 }, [wanted; 2])
            };
            // Being a frame off is better than losing a command.
            let can_wait = !is_entry && !is_last && speeds[0].abs_diff(wanted) <= 1;
            if !can_wait || free_lane(lanes, row).is_some() {
                force(lanes, row, command, losses);
                speeds = new_speeds;
            }
        }
        if row + 1 == rows.end && rows.len() < pattern_len {
            force(lanes, row, BREAK, losses);
        }
        for lane in lanes.iter_mut() {
            keep_delay_within(&mut lane[row], speeds[0]);
        }
        late += speeds[0] as i32 - it.frames as i32;
        speeds.reverse();
    }
}

fn free_lane(lanes: &[Vec<Row>], row: usize) -> Option<usize> {
    lanes.iter().rposition(|lane| lane[row].command == Command::default())
}

fn force(lanes: &mut [Vec<Row>], row: usize, command: Command, losses: &mut Losses) {
    // A note that is a little early or loud does less harm than one that is out of tune.
    let harm = |lane: &usize| match lanes[*lane][row].action() {
        RowAction::Delay(_) => 0,
        RowAction::SlideLevel(_) => 1,
        RowAction::Level(level @ 1..) => 2 + u32::from(u8::MAX - level),
        RowAction::Speed { .. } | RowAction::Break => u32::MAX,
        _ => u32::MAX - 1,
    };
    let lane = free_lane(lanes, row).unwrap_or_else(|| {
        losses.count("a command gives way to one that keeps time, as no channel has room for both");
        (0..lanes.len()).min_by_key(harm).unwrap_or(0)
    });
    lanes[lane][row].command = command;
}

/// The driver drops a note that is delayed past its row.
fn keep_delay_within(cell: &mut Row, row_frames: u32) {
    if let RowAction::Delay(frames) = cell.action() {
        cell.command = match u32::from(frames).min(row_frames - 1) {
            0 => Command::default(),
            frames => Command { parameter: DELAY.parameter | frames as u8, ..DELAY },
        };
    }
}
