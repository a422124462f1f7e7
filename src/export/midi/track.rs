//! The events of one track.

use midly::{MetaMessage, MidiMessage, PitchBend, TrackEvent, TrackEventKind};

use super::channels::DRUMS;
use super::grid::Grid;
use super::note::{MidiNote, level};
use crate::export::soundfont::Program;
use crate::gax::Pitch;
use crate::losses::Losses;

const BANK: u8 = 0;
const DATA: u8 = 6;
const VOLUME: u8 = 7;
const EXPRESSION: u8 = 11;
const FINE_DATA: u8 = 38;
const REVERB: u8 = 91;
const FINE_PARAMETER: u8 = 100;
const PARAMETER: u8 = 101;

/// In semitones. Most synthesisers go up to 24.
const BEND_RANGES: [u8; 5] = [2, 12, 24, 48, 96];

/// What a channel is set to for the whole song.
#[derive(Debug, Clone, Copy)]
pub(super) struct Strip {
    /// The gain of a note at full velocity.
    peak: f32,
    volume: u8,
    /// `None` if its notes have no bends, not even of 0.
    bend_range: Option<u8>,
}

/// The strip of each of the 16 channels.
pub(super) fn strips(tracks: &[Vec<MidiNote>], losses: &mut Losses) -> [Strip; 16] {
    let loudest = tracks.iter().flatten().map(MidiNote::peak).fold(1.0, f32::max);
    std::array::from_fn(|channel| {
        let notes = || tracks.iter().flatten().filter(|note| usize::from(note.channel) == channel);
        let peak = notes().map(MidiNote::peak).fold(f32::MIN_POSITIVE, f32::max);
        let widest = notes().flat_map(|note| &note.bends).map(|bend| bend.abs()).max();
        let bend_range = widest.map(|widest| bend_range(widest, losses));
        Strip { peak, volume: level(peak / loudest), bend_range }
    })
}

fn bend_range(widest: i32, losses: &mut Losses) -> u8 {
    for range in BEND_RANGES {
        if widest <= i32::from(range) * Pitch::SEMITONE {
            return range;
        }
    }
    losses.state("bends stop at 96 semitones");
    96
}

/// Takes notes in order of their start.
#[derive(Debug, Default)]
pub(super) struct TrackWriter<'a> {
    events: Vec<TrackEvent<'a>>,
    tick: u32,
    /// What the track's melodic channel was last given.
    program: Option<Program>,
    bend: Option<PitchBend>,
    expression: Option<u8>,
}

impl<'a> TrackWriter<'a> {
    pub(super) fn move_to(&mut self, tick: u32) -> &mut Self {
        self.tick = tick;
        self
    }

    fn push(&mut self, kind: TrackEventKind<'a>) {
        self.events.push(TrackEvent { delta: self.tick.into(), kind });
    }

    pub(super) fn meta(&mut self, message: MetaMessage<'a>) {
        self.push(TrackEventKind::Meta(message));
    }

    fn send(&mut self, channel: u8, message: MidiMessage) {
        self.push(TrackEventKind::Midi { channel: channel.into(), message });
    }

    fn control(&mut self, channel: u8, controller: u8, value: u8) {
        let (controller, value) = (controller.into(), value.into());
        self.send(channel, MidiMessage::Controller { controller, value });
    }

    pub(super) fn set_up(&mut self, channel: u8, strip: Strip, reverb: u8) {
        self.control(channel, VOLUME, strip.volume);
        if channel == DRUMS {
            self.control(channel, REVERB, 0);
            return self.send(channel, MidiMessage::ProgramChange { program: 0.into() });
        }
        self.control(channel, REVERB, reverb);
        let Some(semitones) = strip.bend_range else { return };
        let bend_range = [(PARAMETER, 0), (FINE_PARAMETER, 0), (DATA, semitones)];
        let no_parameter = [(FINE_DATA, 0), (PARAMETER, 127), (FINE_PARAMETER, 127)];
        for (controller, value) in bend_range.into_iter().chain(no_parameter) {
            self.control(channel, controller, value);
        }
    }

    /// Makes the next note state everything again, as after a jump or another track's note.
    pub(super) fn forget(&mut self) {
        self.program = None;
        self.bend = None;
        self.expression = None;
    }

    pub(super) fn play(&mut self, note: &MidiNote, strip: Strip, grid: &Grid<'_>) {
        let channel = note.channel;
        let key = note.key.into();
        let mut controls = note.frames.clone().zip(note.controls());
        self.move_to(grid.tick(note.frames.start));
        if channel != DRUMS {
            self.select(channel, note.program);
        }
        if let Some((_, (bend, expression))) = controls.next() {
            self.shape(channel, strip, bend, expression);
        }
        let vel = level(note.peak() / strip.peak).max(1).into();
        self.send(channel, MidiMessage::NoteOn { key, vel });
        for (frame, (bend, expression)) in controls {
            self.move_to(grid.tick(frame)).shape(channel, strip, bend, expression);
        }
        self.move_to(grid.tick(note.frames.end));
        self.send(channel, MidiMessage::NoteOff { key, vel: 64.into() });
    }

    fn select(&mut self, channel: u8, program: Program) {
        if self.program.is_none_or(|before| before.bank != program.bank) {
            self.control(channel, BANK, program.bank);
        }
        if self.program != Some(program) {
            self.send(channel, MidiMessage::ProgramChange { program: program.number.into() });
        }
        self.program = Some(program);
    }

    fn shape(&mut self, channel: u8, strip: Strip, bend: i32, expression: u8) {
        let range = f32::from(strip.bend_range.unwrap_or(BEND_RANGES[0])) * Pitch::SEMITONE as f32;
        let bend = PitchBend::from_f32(bend as f32 / range);
        if self.bend != Some(bend) {
            self.bend = Some(bend);
            self.send(channel, MidiMessage::PitchBend { bend });
        }
        if self.expression != Some(expression) {
            self.expression = Some(expression);
            self.control(channel, EXPRESSION, expression);
        }
    }

    pub(super) fn finish(mut self, end: u32) -> Vec<TrackEvent<'a>> {
        self.move_to(end).meta(MetaMessage::EndOfTrack);
        // Until now each event has held its time from the start. The sort is stable, so at one tick
        // a note ends before the next starts.
        self.events.sort_by_key(|event| event.delta);
        let mut before = 0.into();
        for event in &mut self.events {
            let tick = event.delta;
            event.delta = tick - before;
            before = tick;
        }
        self.events
    }
}
