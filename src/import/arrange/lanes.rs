//! Giving each note a GAX channel, here called a lane to tell it from the module's.
//!
//! A note stays in its channel's own lane, unless an earlier one still rings there. When lanes run
//! out, the notes that would be heard least give way.

use super::grid::Grid;
use crate::import::play::Note;
use crate::losses::Losses;

#[derive(Debug, Default)]
struct Lane {
    /// The module's channel that it stands for. `None` if it only takes what overflows.
    home: Option<usize>,
    notes: Vec<Note>,
}

/// The notes of each lane, of which there are at most `limit`.
pub(super) fn assign(
    notes: &[Note],
    grid: &Grid<'_>,
    limit: usize,
    losses: &mut Losses,
) -> Vec<Vec<Note>> {
    let mut lanes: Vec<Lane> = Vec::new();
    for note in notes {
        let row = grid.row_of(note.first_tick);
        let has_cell =
            |lane: &Lane| lane.notes.last().is_none_or(|it| grid.row_of(it.first_tick) < row);
        let is_free = |lane: &Lane| {
            has_cell(lane) && lane.notes.last().is_none_or(|it| it.end_tick() <= note.first_tick)
        };
        let home = lanes.iter().position(|lane| lane.home == Some(note.channel));
        let free_home = home.filter(|&index| is_free(&lanes[index]));
        let free_spare = lanes.iter().position(|lane| lane.home.is_none() && is_free(lane));
        let index = match (free_home, free_spare) {
            (Some(index), _) => index,
            (None, Some(index)) if home.is_some() => index,
            _ if lanes.len() < limit => {
                lanes
                    .push(Lane { home: home.is_none().then_some(note.channel), notes: Vec::new() });
                lanes.len() - 1
            }
            _ => match lanes.iter().rposition(is_free) {
                Some(index) => index,
                None => match make_way(&mut lanes, note, has_cell, limit, losses) {
                    Some(index) => index,
                    None => continue,
                },
            },
        };
        lanes[index].notes.push(note.clone());
    }
    lanes.sort_by_key(|lane| (lane.home.is_none(), lane.home));
    lanes.into_iter().map(|lane| lane.notes).collect()
}

/// Ends the note with the least left to play, and gives its lane, unless `note` itself has less.
fn make_way(
    lanes: &mut [Lane],
    note: &Note,
    has_cell: impl Fn(&Lane) -> bool,
    limit: usize,
    losses: &mut Losses,
) -> Option<usize> {
    /// What comes later than this many ticks does not decide, and need not be added up.
    const HORIZON: usize = 200;
    let energy_from_now = |it: &Note| -> f32 {
        let rest = it.moments.iter().skip(note.first_tick - it.first_tick);
        rest.take(HORIZON).map(|moment| moment.energy()).sum()
    };
    let cost = |lane: &Lane| lane.notes.last().map_or(0.0, energy_from_now);
    let costs = lanes.iter().map(cost).enumerate();
    let cheapest = costs.min_by(|(_, a), (_, b)| a.total_cmp(b));
    let left_out = format!("notes are left out, as more than {limit} sound at once");
    let Some((index, _)) = cheapest.filter(|&(_, cost)| cost < energy_from_now(note)) else {
        losses.count(&left_out);
        return None;
    };
    let lane = &mut lanes[index];
    if has_cell(lane) {
        let last = lane.notes.last_mut()?;
        last.moments.truncate(note.first_tick - last.first_tick);
        last.release = last.release.filter(|&at| at < last.moments.len());
        last.runs_out = false;
        losses.count(&format!("notes end early, as more than {limit} sound at once"));
    } else {
        // The two would need the same cell.
        lane.notes.pop();
        losses.count(&left_out);
    }
    Some(index)
}
