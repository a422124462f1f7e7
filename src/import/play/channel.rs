//! What a channel's cells do to its notes.

use std::f32::consts::TAU;

use super::Stage;
use super::voice::Voice;
use crate::import::module::{Cell, Command, Ending, Format, Key, Memory, Slide, Vibrato};

/// A rate times its period, in the quarters of an Amiga period that slides count.
const PERIOD_CLOCK: f64 = 8363.0 * 1712.0;
/// The ends of ProTracker's three octaves, at which its slides stop.
const AMIGA_PITCHES: std::ops::RangeInclusive<f32> = -12.0..=23.0;
/// Slides stop far outside what can be heard.
const PITCHES: std::ops::RangeInclusive<f32> = -72.0..=72.0;
const MAX_EARLIER_NOTES: usize = 16;

#[derive(Debug, Default)]
pub(super) struct Channel {
    index: usize,
    is_muted: bool,
    memory: Memory,
    cell: Cell,
    commands: Vec<Command>,
    instrument: Option<usize>,
    key: Option<u8>,
    voice: Option<Voice>,
    /// Notes that ring on behind the current one.
    earlier: Vec<Voice>,
    pitch: f32,
    glide_target: Option<f32>,
    volume: f32,
    channel_volume: f32,
    /// In 64ths of a cycle.
    tremolo_phase: u8,
    tremor_ticks: u8,
    ticks_since_start: u8,
}

/// What commands do for one tick only.
#[derive(Default)]
struct Passing {
    arpeggio: u8,
    vibrato: Vibrato,
    volume: f32,
}

impl Channel {
    pub(super) fn new(index: usize, volume: Option<f32>) -> Self {
        let channel_volume = volume.unwrap_or(0.0);
        Self { index, is_muted: volume.is_none(), channel_volume, ..Self::default() }
    }

    pub(super) fn take_row(&mut self, cell: Cell, stage: &mut Stage<'_>) -> &[Command] {
        self.cell = cell;
        self.commands = self.memory.commands(cell, stage.module.rules);
        for command in &self.commands {
            if let Command::Lost(what) = command {
                stage.losses.count(what);
            }
        }
        &self.commands
    }

    pub(super) fn run_commands(&mut self, row_tick: usize, stage: &mut Stage<'_>) {
        let delay = self.commands.iter().find_map(|command| match command {
            Command::Delay(ticks) => Some(usize::from(*ticks)),
            _ => None,
        });
        let takes_note = row_tick == delay.unwrap_or(0);
        if takes_note {
            self.take_note(stage);
        }
        let mut passing = Passing::default();
        for index in 0..self.commands.len() {
            let command = self.commands[index];
            if takes_note {
                self.set(command, stage);
            }
            self.run(command, row_tick, &mut passing, stage);
        }
        self.ticks_since_start = self.ticks_since_start.saturating_add(1);
        if let Some(voice) = &mut self.voice {
            let volume = (self.volume + passing.volume).clamp(0.0, 64.0);
            voice.moment.volume = volume / 64.0 * self.channel_volume / 64.0;
            voice.moment.pitch = self.pitch;
            voice.moment.arpeggio = passing.arpeggio;
            voice.moment.vibrato = passing.vibrato;
        }
    }

    pub(super) fn sound(&mut self, stage: &mut Stage<'_>) {
        for voice in self.voice.iter_mut().chain(&mut self.earlier) {
            voice.sound(stage);
        }
        for faded in self.earlier.extract_if(.., |voice| voice.has_faded()) {
            faded.finish(stage);
        }
    }

    pub(super) fn finish(self, stage: &mut Stage<'_>) {
        for voice in self.voice.into_iter().chain(self.earlier) {
            voice.finish(stage);
        }
    }

    fn take_note(&mut self, stage: &mut Stage<'_>) {
        let module = stage.module;
        let format = module.rules.format;
        let named = self.cell.instrument.map(usize::from);
        let is_other_instrument = named.is_some() && named != self.instrument;
        self.instrument = named.or(self.instrument);
        let glides = self.commands.iter().any(|it| matches!(it, Command::Glide(_)));
        match self.cell.key {
            Key::Note(key) if glides && self.voice.is_some() => {
                self.key = Some(key);
                let playing = self.voice.as_ref().map(|it| &module.instruments[it.instrument()]);
                let zone = playing.and_then(|it| *it.keys.get(usize::from(key))?);
                self.glide_target = zone.map(|zone| zone.pitch);
            }
            Key::Note(key) => self.start(key, stage),
            // Impulse Tracker plays the last note again with a new instrument.
            Key::None if is_other_instrument && format == Format::It => {
                if let Some(key) = self.key {
                    self.start(key, stage);
                }
            }
            Key::None => {}
            Key::Off => return self.release(stage),
            Key::Fade => return self.end_voice(Ending::Fade, stage),
            Key::Cut => {
                self.key = None;
                if let Some(voice) = self.voice.take() {
                    voice.finish(stage);
                }
            }
        }
        let Some(named) = named else { return };
        let zone =
            || *module.instruments.get(named)?.keys.get(usize::from(self.key.unwrap_or(0)))?;
        let sample = match &self.voice {
            Some(voice) if format == Format::Xm => Some(voice.sample()),
            _ => zone().map(|zone| zone.sample),
        };
        if let Some(sample) = sample {
            self.volume = module.samples[sample].volume;
        }
        if let Some(voice) = &mut self.voice {
            if format == Format::Xm {
                voice.restart_envelope();
            } else if sample.is_some_and(|sample| sample != voice.sample()) {
                stage.losses.count("a note keeps its sample where the module swaps it");
            }
        }
    }

    fn start(&mut self, key: u8, stage: &mut Stage<'_>) {
        let module = stage.module;
        let Some(number) = self.instrument else { return };
        self.key = Some(key);
        let instrument = module.instruments.get(number);
        if instrument.is_some_and(|it| it.is_fm) {
            stage.losses.count("notes for the AdLib's FM synthesis are left out");
        }
        let zone = instrument.and_then(|it| *it.keys.get(usize::from(key))?);
        if zone.is_none() && module.rules.format == Format::S3m {
            return;
        }
        self.leave_voice(stage);
        let (Some(instrument), Some(zone), false) = (instrument, zone, self.is_muted) else {
            return;
        };
        let sample = &module.samples[zone.sample];
        let mut offset = 0;
        self.pitch = zone.pitch;
        for command in &self.commands {
            match *command {
                Command::Offset(frames) => offset = frames,
                Command::FineTune(semitones) => self.pitch += semitones - sample.fine_tune,
                _ => {}
            }
        }
        let end = sample.looped.as_ref().map_or(sample.frames.len(), |it| it.frames.end);
        if offset >= end {
            offset = match (module.rules.format, &sample.looped) {
                (Format::It, _) => 0,
                (Format::Mod | Format::S3m, Some(looped)) => looped.frames.start,
                _ => return,
            };
        }
        let voice = Voice::start(self.index, number, key, zone, offset, stage);
        if let Some((duplicate, ending)) = instrument.on_duplicate {
            for earlier in self.earlier.iter_mut().filter(|it| it.is_like(&voice, duplicate)) {
                earlier.end(ending, module);
            }
        }
        self.voice = Some(voice);
        if module.rules.format == Format::It {
            self.glide_target = None;
        }
        self.tremolo_phase = 0;
        self.ticks_since_start = 0;
    }

    /// Makes way for a new note.
    fn leave_voice(&mut self, stage: &mut Stage<'_>) {
        let Some(mut voice) = self.voice.take() else { return };
        if voice.on_new_note == Ending::Cut {
            return voice.finish(stage);
        }
        voice.end(voice.on_new_note, stage.module);
        voice.moment.arpeggio = 0;
        voice.moment.vibrato = Vibrato::default();
        if self.earlier.len() == MAX_EARLIER_NOTES {
            self.earlier.remove(0).finish(stage);
        }
        self.earlier.push(voice);
    }

    fn release(&mut self, stage: &Stage<'_>) {
        let Some(voice) = &self.voice else { return };
        let module = stage.module;
        let has_envelope = module.instruments[voice.instrument()].envelope.is_some();
        if has_envelope || module.rules.format == Format::It {
            self.end_voice(Ending::Release, stage);
        } else {
            self.volume = 0.0;
        }
    }

    fn end_voice(&mut self, ending: Ending, stage: &Stage<'_>) {
        if let Some(voice) = &mut self.voice {
            voice.end(ending, stage.module);
        }
    }

    /// The commands that act once, together with the note.
    fn set(&mut self, command: Command, stage: &mut Stage<'_>) {
        match (command, &mut self.voice) {
            (Command::Volume(volume), _) => self.volume = volume,
            (Command::ChannelVolume(volume), _) => self.channel_volume = volume,
            (Command::GlobalVolume(volume), _) => stage.global_volume = volume,
            (Command::EnvelopeAt(tick), Some(voice)) => voice.seek_envelope(tick.into()),
            (Command::OnNewNote(ending), Some(voice)) => voice.on_new_note = ending,
            (Command::EndEarlierNotes(ending), _) => {
                for voice in &mut self.earlier {
                    voice.end(ending, stage.module);
                }
            }
            _ => {}
        }
    }

    /// The commands that act in any tick.
    fn run(
        &mut self,
        command: Command,
        row_tick: usize,
        passing: &mut Passing,
        stage: &mut Stage<'_>,
    ) {
        let rules = stage.module.rules;
        let speed = usize::from(stage.speed);
        // A row that is repeated has a first tick each time.
        let tick = row_tick % speed;
        let amount = |slide: Slide| if tick == 0 { slide.first } else { slide.later };
        let slid = |volume: f32, slide: Slide| (volume + amount(slide)).clamp(0.0, 64.0);
        let oscillates = tick > 0 || !rules.old_effects;
        match command {
            Command::SlideVolume(slide) => self.volume = slid(self.volume, slide),
            Command::SlideChannelVolume(slide) => {
                self.channel_volume = slid(self.channel_volume, slide)
            }
            Command::SlideGlobalVolume(slide) => {
                stage.global_volume = slid(stage.global_volume, slide)
            }
            Command::Tremolo { speed, depth } => {
                passing.volume += depth * (TAU * f32::from(self.tremolo_phase) / 64.0).sin();
                if oscillates {
                    self.tremolo_phase = (self.tremolo_phase + speed) % 64;
                }
            }
            Command::Tremor { on, off } => {
                self.tremor_ticks %= on + off;
                if self.tremor_ticks >= on {
                    passing.volume = f32::MIN;
                }
                self.tremor_ticks += 1;
            }
            Command::SlidePitch(slide) => {
                let is_amiga = rules.format == Format::Mod && AMIGA_PITCHES.contains(&self.pitch);
                let range = if is_amiga { AMIGA_PITCHES } else { PITCHES };
                self.pitch = self.moved(amount(slide), stage).clamp(*range.start(), *range.end());
            }
            Command::Glide(steps) if tick > 0 => {
                self.pitch = match self.glide_target {
                    Some(target) if target > self.pitch => self.moved(steps, stage).min(target),
                    Some(target) => self.moved(-steps, stage).max(target),
                    None => self.pitch,
                };
                if rules.format != Format::Xm && self.glide_target == Some(self.pitch) {
                    self.glide_target = None;
                }
            }
            Command::Vibrato { speed: phase_step @ 1.., depth } => {
                let moving_ticks = if rules.old_effects { speed - 1 } else { speed };
                let rate = f32::from(phase_step) / 64.0 * moving_ticks as f32 / speed as f32;
                passing.vibrato = Vibrato { depth: self.pitch - self.moved(-depth, stage), rate };
            }
            Command::Arpeggio([first, second]) => {
                // FastTracker 2 counts a row's ticks downwards.
                let counted =
                    if rules.format == Format::Xm && tick > 0 { speed - tick } else { tick };
                passing.arpeggio = [0, first, second][counted % 3];
            }
            Command::Retrigger { interval: interval @ 1.., change } => {
                if self.ticks_since_start >= interval
                    && let Some(voice) = &mut self.voice
                {
                    voice.restart_sample();
                    self.volume = retriggered_volume(self.volume, change).clamp(0.0, 64.0);
                    self.ticks_since_start = 0;
                }
            }
            Command::CutAt(at) if row_tick == usize::from(at) => self.volume = 0.0,
            Command::ReleaseAt(at) if row_tick == usize::from(at) => self.release(stage),
            _ => {}
        }
    }

    /// The pitch after a slide up by `steps`.
    fn moved(&self, steps: f32, stage: &Stage<'_>) -> f32 {
        let Some(voice) = &self.voice else { return self.pitch };
        if stage.module.rules.linear_slides {
            return self.pitch + steps / 64.0;
        }
        let period = PERIOD_CLOCK / stage.module.samples[voice.sample()].rate_at(self.pitch);
        let new_period = (period - f64::from(steps)).max(1.0);
        self.pitch + (12.0 * (period / new_period).log2()) as f32
    }
}

fn retriggered_volume(volume: f32, change: u8) -> f32 {
    match change {
        0x1..=0x5 => volume - f32::from(1_u8 << (change - 0x1)),
        0x6 => volume * 2.0 / 3.0,
        0x7 => volume / 2.0,
        0x9..=0xD => volume + f32::from(1_u8 << (change - 0x9)),
        0xE => volume * 1.5,
        0xF => volume * 2.0,
        _ => volume,
    }
}
