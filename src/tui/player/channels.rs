//! Each voice's note, instrument, oscilloscope and level.

use ratatui::layout::Rect;

use crate::playback::VoiceView;
use crate::tui::shell::{App, Target, View};
use crate::tui::widgets::notation::note_of;
use crate::tui::widgets::{Ink, Screen, below, meter, strip, trace};

/// A note, an instrument and a gap.
const NARROWEST: u16 = 7;
/// The note's line, one of scope and the meter's.
const LOWEST: u16 = 3;
/// The columns that a whole frame of sound would take in a scope.
const FRAME_WIDTH: usize = 54;
/// A wider scope is stretched, which leaves a third of the frame in which to find its start.
const WIDEST_SCOPE: u16 = 36;

/// How the channels are set out.
#[derive(Debug, Clone, Copy)]
pub(super) struct Grid {
    pub(super) across: u16,
    pub(super) down: u16,
    /// From one channel's left edge to the next one's.
    pub(super) pitch: u16,
    /// Whether the pattern's columns are to stand under these.
    pub(super) is_aligned: bool,
}

impl Grid {
    /// As few rows as will do.
    pub(super) fn new(channels: usize, width: u16) -> Self {
        let channels = channels.max(1) as u16;
        let down = channels.div_ceil(((width + 1) / NARROWEST).max(1));
        let across = channels.div_ceil(down);
        Self { across, down, pitch: (width + 1) / across, is_aligned: false }
    }

    /// The lines to take of `room`, given that about a quarter of it is for the channels.
    pub(super) fn height(self, room: u16) -> u16 {
        let most = (self.pitch / 2 + 2).min(10);
        let share = if self.down == 1 { room / 4 } else { room * 2 / 5 };
        self.down * (share / self.down).min(most).max(LOWEST)
    }

    pub(super) fn cell_width(self) -> u16 {
        self.pitch.saturating_sub(if self.pitch >= 14 { 2 } else { 1 })
    }
}

/// Returns the lines taken. Where some rows do not fit, the chosen channel's is kept in sight.
pub(super) fn draw(screen: &mut Screen<'_>, area: Rect, grid: Grid, app: &App) -> u16 {
    let height = (area.height / grid.down).max(LOWEST);
    let rows_shown = (area.height / height).max(1);
    let first_row = (app.player.channel as u16 / grid.across + 1).saturating_sub(rows_shown);
    let channels = app.deck.channels().iter().enumerate().skip((first_row * grid.across).into());
    for (place, (channel, voice)) in (0..rows_shown * grid.across).zip(channels) {
        let column = strip(area, place % grid.across * grid.pitch, grid.cell_width());
        let cell = below(column, place / grid.across * height);
        draw_cell(screen, Rect { height: cell.height.min(height), ..cell }, channel, voice, app);
    }
    rows_shown * height
}

fn draw_cell(screen: &mut Screen<'_>, area: Rect, channel: usize, voice: &VoiceView, app: &App) {
    let is_muted = app.deck.is_muted(channel);
    let ink = Ink::Channel(channel);
    let mut pen = screen.pen(area, 0);
    if is_muted {
        pen.put("muted", Ink::Bad);
    } else if let Some(pitch) = voice.status.pitch
        && voice.status.gain > 0.0
    {
        pen.put(&note_of(pitch).to_string(), Ink::Strong).skip(1);
        pen.put(&format!("{:02}", voice.status.instrument), ink);
    } else {
        pen.marks("··· ··", Ink::Faint);
    }
    let last = area.height.saturating_sub(1);
    let picture = Rect { height: last.saturating_sub(1), ..below(area, 1) };
    scope(screen, picture, if is_muted { &[] } else { &voice.scope }, app.meters.scope_gain(), ink);

    let is_chosen = app.view == View::Player && channel == app.player.channel;
    let mut pen = screen.pen(area, last);
    let number_ink = Ink::Cursor.when(is_chosen, Ink::Faint.when(is_muted, Ink::Strong));
    let width = pen.put(&(channel + 1).to_string(), number_ink).skip(1).room();
    meter(&mut pen, width, app.meters.level(channel), ink);
    screen.clickable(area, Target::Channel(channel));
}

/// Starts at the steepest rise through zero, so that a steady note stands still.
fn scope(screen: &mut Screen<'_>, area: Rect, sound: &[f32], gain: f32, ink: Ink) {
    if sound.is_empty() {
        return trace(screen, area, &[0.0], |_| Ink::Faint);
    }
    // A narrow scope shows less of the frame, or every note would be a blur.
    let shown =
        sound.len() * usize::from(area.width.clamp(NARROWEST - 1, WIDEST_SCOPE)) / FRAME_WIDTH;
    let rise = |&at: &usize| if sound[at] <= 0.0 { sound[at + 1] - sound[at] } else { 0.0 };
    let starts = (0..sound.len() - shown.max(1)).filter(|&at| sound[at + 1] > 0.0);
    let start = starts.rev().max_by(|a, b| rise(a).total_cmp(&rise(b))).unwrap_or(0);
    let peak = sound.iter().fold(f32::MIN_POSITIVE, |peak, value| value.abs().max(peak));
    // Quiet voices are magnified part of the way, so that their shape shows as well as their level.
    let scale = (peak * gain).sqrt() / peak;
    let values: Vec<f32> = sound[start..start + shown].iter().map(|value| value * scale).collect();
    trace(screen, area, &values, |_| ink);
}
