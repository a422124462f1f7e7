//! Playing a module tick by tick without making sound, to learn what each of its notes does.

mod channel;
mod transport;
mod voice;

pub(super) use voice::Shape;

use super::module::{Module, Vibrato};
use crate::error::{Error, Result};
use crate::losses::Losses;
use channel::Channel;
use transport::Transport;

/// Trackers count a tick in whole samples. This is the rate at which OpenMPT plays by default.
const CLOCK_HZ: u32 = 48_000;
const MAX_SECONDS: f64 = 30.0 * 60.0;
/// For all notes together: 32 channels that sound for half an hour need fewer.
const MAX_MOMENTS: usize = 4_000_000;
/// How far the notes that outlast the song's end are followed into its next pass.
const OVERRUN_ROWS: usize = 128;

/// One pass through a module.
#[derive(Debug, Default)]
pub(super) struct Performance {
    /// When each tick starts, in seconds, and when the last ends. They go on past `end_tick`.
    pub(super) times: Vec<f64>,
    pub(super) rows: Vec<PlayedRow>,
    /// The first tick after the last row.
    pub(super) end_tick: usize,
    /// The row that follows the last, unless the song stops.
    pub(super) loop_row: Option<usize>,
    /// In the order in which they start.
    pub(super) notes: Vec<Note>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct PlayedRow {
    pub(super) first_tick: usize,
    pub(super) starts_pattern: bool,
}

/// A sample, from its start until it is last heard.
#[derive(Debug, Clone)]
pub(super) struct Note {
    pub(super) channel: usize,
    pub(super) instrument: usize,
    pub(super) sample: usize,
    /// The frame of the sample at which it starts.
    pub(super) offset: usize,
    pub(super) first_tick: usize,
    /// One for each tick.
    pub(super) moments: Vec<Moment>,
    /// The index of the moment at which it is released.
    pub(super) release: Option<usize>,
    /// Whether it ends because its sample does, and so needs no cut.
    pub(super) runs_out: bool,
}

impl Note {
    pub(super) fn end_tick(&self) -> usize {
        self.first_tick + self.moments.len()
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Moment {
    /// As [`Zone::pitch`](super::module::Zone::pitch), without arpeggio and vibrato.
    pub(super) pitch: f32,
    /// In semitones.
    pub(super) arpeggio: u8,
    pub(super) restarts: bool,
    pub(super) vibrato: Vibrato,
    /// What commands and gains make of the level, up to 1.
    pub(super) volume: f32,
    /// What the envelope and the fade-out make of it, up to 1.
    pub(super) shape: f32,
    /// The mean square of the part of the sample that plays.
    pub(super) power: f32,
}

impl Moment {
    pub(super) fn level(self) -> f32 {
        self.volume * self.shape
    }

    pub(super) fn energy(self) -> f32 {
        self.level().powi(2) * self.power
    }
}

/// What all channels share in one tick.
struct Stage<'a> {
    module: &'a Module,
    losses: &'a mut Losses,
    global_volume: f32,
    /// Counted from the song's start.
    tick: usize,
    /// The ticks in a row.
    speed: u8,
    seconds: f64,
    finished: Vec<Note>,
    moments: usize,
}

pub(super) fn perform(
    module: &Module,
    first_order: usize,
    losses: &mut Losses,
) -> Result<Performance> {
    let mut transport = Transport::new(module, first_order)?;
    let mut channels: Vec<_> =
        module.channels.iter().enumerate().map(|(index, it)| Channel::new(index, *it)).collect();
    let mut stage = Stage {
        module,
        losses,
        global_volume: module.global_volume,
        tick: 0,
        speed: module.speed,
        seconds: 0.0,
        finished: Vec::new(),
        moments: 0,
    };
    let mut played = Performance { times: vec![0.0], ..Performance::default() };
    while !transport.is_stopped {
        played.loop_row = transport.visit(played.rows.len());
        if played.loop_row.is_some() {
            break;
        }
        let starts_pattern = transport.starts_pattern;
        played.rows.push(PlayedRow { first_tick: stage.tick, starts_pattern });
        play_row(&mut transport, &mut channels, &mut stage, &mut played.times)?;
    }
    played.end_tick = stage.tick;
    let mut unreached = transport.unreached_orders();
    unreached.retain(|&order| order > first_order);
    if let Some(first) = unreached.first() {
        let count = unreached.len();
        stage.losses.state(&format!(
            "the song never reaches {count} of the orders; another song may start at order {first}"
        ));
    }
    if let Some(loop_row) = played.loop_row {
        let counted = stage.losses.clone();
        for _ in 0..OVERRUN_ROWS.min(played.rows.len() - loop_row) {
            play_row(&mut transport, &mut channels, &mut stage, &mut played.times)?;
        }
        *stage.losses = counted;
    }
    for channel in channels {
        channel.finish(&mut stage);
    }
    played.notes = stage.finished;
    played.notes.retain(|note| note.first_tick < played.end_tick);
    played.notes.sort_by_key(|note| (note.first_tick, note.channel));
    Ok(played)
}

fn play_row(
    transport: &mut Transport<'_>,
    channels: &mut [Channel],
    stage: &mut Stage<'_>,
    times: &mut Vec<f64>,
) -> Result<()> {
    let cells = transport.cells();
    for (index, channel) in channels.iter_mut().enumerate() {
        let cell = cells.get(index).copied().unwrap_or_default();
        for &command in channel.take_row(cell, stage) {
            transport.apply(index, command);
        }
    }
    stage.speed = transport.speed;
    for row_tick in 0..transport.row_ticks() {
        let tempo = u32::from(transport.tempo_at(row_tick));
        stage.seconds = f64::from(CLOCK_HZ * 5 / (2 * tempo)) / f64::from(CLOCK_HZ);
        for channel in channels.iter_mut() {
            channel.run_commands(row_tick, stage);
        }
        for channel in channels.iter_mut() {
            channel.sound(stage);
        }
        let now = times[stage.tick] + stage.seconds;
        times.push(now);
        stage.tick += 1;
        if now > MAX_SECONDS {
            let minutes = MAX_SECONDS / 60.0;
            return Err(Error::limit(format!("over the limit of {minutes} minutes for a module")));
        }
        if stage.moments > MAX_MOMENTS {
            return Err(Error::limit(format!("over the limit of {MAX_MOMENTS} ticks of notes")));
        }
    }
    transport.advance();
    Ok(())
}
