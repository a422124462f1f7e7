//! A note laid on the rows, and the commands by which rows follow its pitch and its volume.

use std::ops::Range;

use super::grid::{Grid, MAX_DELAY};
use crate::gax::write::MAX_NOTE;
use crate::gax::{self, Command, Pitch, Row};
use crate::import::play::{Moment, Note};

const SLIDE_UP: u8 = 0x1;
const SLIDE_DOWN: u8 = 0x2;
const GLIDE: u8 = 0x3;
const FADE_UP: u8 = 0xA;
const FADE_DOWN: u8 = 0xB;
const LEVEL: u8 = 0xC;
pub(super) const DELAY: Command = Command { code: 0xE, parameter: 0xD0 };
pub(super) const SILENCE: Command = Command { code: LEVEL, parameter: 0 };

/// C-0 is note 2.
const LOWEST_NOTE: i32 = 2;
/// Pitch steps that are not worth a command: 6 cents.
const PITCH_SLACK: i32 = 2;
const FULL: f32 = 255.0;

#[derive(Debug)]
pub(super) struct Part<'a> {
    pub(super) note: &'a Note,
    pub(super) lane: usize,
    pub(super) first_row: usize,
    /// The note's, and then silent ones until a row can end it.
    pub(super) moments: Vec<Moment>,
    /// When each moment starts, in frames from the note's start, and when the last ends.
    pub(super) frames: Vec<f32>,
    /// The moments in each row.
    spans: Vec<Range<usize>>,
    /// Among those rows, the one that starts nearest to the release.
    pub(super) release_row: Option<usize>,
    /// One for each of its rows, with notes and commands for the pitch.
    cells: Vec<Row>,
}

/// A way for the rows to set a note's level.
#[derive(Debug)]
pub(super) struct Levels {
    pub(super) cells: Vec<Row>,
    /// The level that they give at each moment, up to 1.
    pub(super) given: Vec<f32>,
}

impl<'a> Part<'a> {
    /// `silent_until` is the tick at which a row ends the note, and `root` the pitch of the
    /// sample's own rate.
    pub(super) fn new(
        note: &'a Note,
        lane: usize,
        silent_until: usize,
        root: Pitch,
        grid: &Grid<'_>,
    ) -> Self {
        let mut moments = note.moments.clone();
        if !note.runs_out {
            let silence = Moment { shape: 0.0, restarts: false, ..moments[moments.len() - 1] };
            moments.resize(silent_until.max(note.end_tick()) - note.first_tick, silence);
        }
        let (start, heard_end) = (note.first_tick, note.end_tick());
        let frames =
            (0..=moments.len()).map(|index| grid.frames_in(start..start + index)).collect();
        let first_row = grid.row_of(start);
        let rows = grid.rows[first_row..].iter().take_while(|row| row.ticks.start < heard_end);
        let spans: Vec<_> = rows
            .map(|row| {
                row.ticks.start.max(start) - start..(row.ticks.end - start).min(moments.len())
            })
            .collect();
        let release_row = note.release.and_then(|release| {
            (1..spans.len()).min_by_key(|&index| spans[index].start.abs_diff(release))
        });
        let cells = vec![Row::default(); spans.len()];
        let mut part = Self { note, lane, first_row, moments, frames, spans, release_row, cells };
        part.delay(grid);
        part.follow_pitch(root, grid);
        part
    }

    /// The frame of the note at which `===` would release it.
    pub(super) fn release_frame(&self) -> Option<f32> {
        Some(self.frames[self.spans[self.release_row?].start])
    }

    /// The part of a span in which the note is still heard. It is never empty.
    fn heard(&self, span: &Range<usize>) -> Range<usize> {
        span.start..span.end.min(self.note.moments.len())
    }

    fn delay(&mut self, grid: &Grid<'_>) {
        let late = grid.frames_in(grid.rows[self.first_row].ticks.start..self.note.first_tick);
        let frames = (late.round() as u32).min(MAX_DELAY) as u8;
        if frames > 0 {
            self.cells[0].command = Command { parameter: DELAY.parameter | frames, ..DELAY };
        }
    }

    /// A note without an instrument changes the pitch for nothing, so a command is spent only on
    /// what lies between semitones.
    fn follow_pitch(&mut self, root: Pitch, grid: &Grid<'_>) {
        let highest = MAX_NOTE.pitch().0;
        let steps = |moment: &Moment| {
            (root.0 + (moment.pitch * Pitch::SEMITONE as f32).round() as i32).clamp(0, highest)
        };
        let mut now = 0;
        for index in 0..self.spans.len() {
            let heard = self.heard(&self.spans[index]);
            let (first, last) =
                (steps(&self.moments[heard.start]), steps(&self.moments[heard.end - 1]));
            let row_frames = grid.rows[self.first_row + index].frames as i32;
            let is_note_free = index > 0 && self.release_row != Some(index);
            let cell = &mut self.cells[index];
            let nearest = nearest_note(first);
            let miss_by_note = (nearest.pitch().0 - first).abs();
            let is_better = if first == last {
                miss_by_note + PITCH_SLACK < (now - first).abs()
            } else {
                (now - first).abs() > Pitch::SEMITONE
            };
            if index == 0 || (is_note_free && is_better) {
                cell.note = nearest;
                now = nearest.pitch().0;
            }
            let distance = last - now;
            if cell.command != Command::default() || distance.abs() <= PITCH_SLACK {
                continue;
            }
            let goal = nearest_note(last);
            let can_glide = is_note_free && cell.note == gax::Note::NONE && goal.pitch().0 == last;
            let arrival =
                heard.clone().find(|&at| steps(&self.moments[at]) == last).unwrap_or(heard.start);
            let wanted = (self.frames[arrival + 1] - self.frames[heard.start]).round() as i32;
            // The driver rounds a glide's rate down, and it must still arrive within the row.
            let arrives = |frames: &i32| distance.abs() / frames * row_frames > distance.abs();
            if can_glide && let Some(frames) = (1..=wanted.max(1)).rev().find(arrives) {
                cell.note = goal;
                cell.command = Command { code: GLIDE, parameter: frames as u8 };
                now = last;
                continue;
            }
            let moving = if heard.end < self.spans[index].end { wanted.max(1) } else { row_frames };
            let rate = (distance as f32 / moving as f32).round() as i32;
            // A pitch below the scale would wrap to its top in GAX 2.
            let rate = rate.clamp((-now / row_frames).max(-255), 255);
            cell.command = slide(rate, SLIDE_UP, SLIDE_DOWN);
            now += rate * row_frames;
        }
    }

    /// Commands in each row that has room for one. `full` is the volume that `CFF` stands for.
    pub(super) fn followed_levels(&self, full: f32) -> Levels {
        let mut levels = Levels { cells: self.cells.clone(), given: Vec::new() };
        let mut now = FULL;
        for (span, cell) in self.spans.iter().zip(&mut levels.cells) {
            let heard = self.heard(span);
            let wanted = |at: usize| FULL * self.moments[at].volume / full;
            let since_start = |at: usize| self.frames[at] - self.frames[span.start];
            let level_at = |(start, slope): (f32, f32), at: usize| {
                (start + slope * f32::midpoint(since_start(at), since_start(at + 1)))
                    .clamp(0.0, FULL)
            };
            let miss = |course: (f32, f32)| -> f32 {
                heard.clone().map(|at| (level_at(course, at) - wanted(at)).powi(2)).sum()
            };
            let mean = (heard.clone().map(wanted).sum::<f32>() / heard.len() as f32).round();
            let slope = ((wanted(heard.end - 1) - now) / since_start(heard.end)).round();
            let slope = slope.clamp(-FULL, FULL);
            let slack = heard.len() as f32 * (1.0 + now / 50.0).powi(2);
            let mut course = (now, 0.0);
            if cell.command == Command::default() && miss(course) > slack {
                if slope != 0.0 && miss((now, slope)) < miss((mean, 0.0)) {
                    course = (now, slope);
                    cell.command = slide(slope as i32, FADE_UP, FADE_DOWN);
                } else if mean != now {
                    course = (mean, 0.0);
                    cell.command = Command { code: LEVEL, parameter: mean as u8 };
                }
            }
            levels.given.extend(span.clone().map(|at| level_at(course, at) / FULL));
            now = (course.0 + course.1 * since_start(span.end)).clamp(0.0, FULL).round();
        }
        levels.given.resize(self.moments.len(), now / FULL);
        levels
    }

    /// One level for the whole note, so that its instrument's envelope can do the rest.
    pub(super) fn steady_level(&self, full: f32) -> Levels {
        let mut cells = self.cells.clone();
        let peak = self.moments.iter().map(|moment| moment.volume).fold(0.0, f32::max);
        let mut level = FULL;
        if cells[0].command == Command::default() && peak < full {
            level = (FULL * peak / full).round().max(1.0);
            cells[0].command = Command { code: LEVEL, parameter: level as u8 };
        }
        Levels { cells, given: vec![level / FULL; self.moments.len()] }
    }
}

fn nearest_note(steps: i32) -> gax::Note {
    gax::Note((LOWEST_NOTE + (steps + Pitch::SEMITONE / 2) / Pitch::SEMITONE) as u8)
}

fn slide(rate: i32, up: u8, down: u8) -> Command {
    match rate {
        0 => Command::default(),
        1.. => Command { code: up, parameter: rate as u8 },
        _ => Command { code: down, parameter: -rate as u8 },
    }
}
