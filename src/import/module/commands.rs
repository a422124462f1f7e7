//! What the commands of a cell mean. MOD and XM have one set, and S3M and IT another.

use super::{Cell, Ending, Format, Rules};

/// A change in a row's first tick, and in each later one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::import) struct Slide {
    pub(in crate::import) first: f32,
    pub(in crate::import) later: f32,
}

impl Slide {
    fn once(amount: f32) -> Self {
        Self { first: amount, later: 0.0 }
    }

    fn steady(amount: f32) -> Self {
        Self { first: 0.0, later: amount }
    }

    fn scaled(self, factor: f32) -> Self {
        Self { first: self.first * factor, later: self.later * factor }
    }
}

/// Volumes go up to 64. Pitch moves in 64ths of a semitone, or else in quarters of an Amiga period.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::import) enum Command {
    Volume(f32),
    SlideVolume(Slide),
    ChannelVolume(f32),
    SlideChannelVolume(Slide),
    GlobalVolume(f32),
    SlideGlobalVolume(Slide),
    /// Speeds are 64ths of a cycle in a tick.
    Tremolo {
        speed: u8,
        depth: f32,
    },
    Tremor {
        on: u8,
        off: u8,
    },
    SlidePitch(Slide),
    Glide(f32),
    Vibrato {
        speed: u8,
        depth: f32,
    },
    Arpeggio([u8; 2]),
    /// In semitones, for the note beside it.
    FineTune(f32),
    /// In frames of the sample.
    Offset(usize),
    /// `change` is the row of the table of volume changes that all trackers share.
    Retrigger {
        interval: u8,
        change: u8,
    },
    CutAt(u8),
    ReleaseAt(u8),
    Delay(u8),
    EnvelopeAt(u8),
    OnNewNote(Ending),
    EndEarlierNotes(Ending),
    /// 0 stops the song.
    Speed(u8),
    Tempo(u8),
    SlideTempo(i8),
    Jump(u8),
    Break(u8),
    /// 0 marks where the loop starts.
    Loop(u8),
    RepeatRow(u8),
    ExtraTicks(u8),
    /// It says what is lost.
    Lost(&'static str),
}

/// The parameters that a channel repeats for a command that has 0.
#[derive(Debug, Clone, Default)]
pub(in crate::import) struct Memory {
    volume_slide: u8,
    fine_volume_slides: [u8; 2],
    column_slide: u8,
    channel_slide: u8,
    global_slide: u8,
    /// Up and down. S3M and IT use only the first.
    pitch_slides: [u8; 2],
    fine_pitch_slides: [u8; 2],
    finest_pitch_slides: [u8; 2],
    glide: u8,
    vibrato: u8,
    tremolo: u8,
    tremor: u8,
    arpeggio: u8,
    offset: u8,
    high_offset: u8,
    retrigger: u8,
    special: u8,
    tempo: u8,
}

fn recall(kept: &mut u8, parameter: u8) -> u8 {
    if parameter != 0 {
        *kept = parameter;
    }
    *kept
}

/// As [`recall`], for each digit by itself.
fn recall_digits(kept: &mut u8, parameter: u8) -> (u8, u8) {
    let (mut high, mut low) = digits(*kept);
    recall(&mut high, parameter >> 4);
    recall(&mut low, parameter & 0xF);
    *kept = high << 4 | low;
    (high, low)
}

fn digits(parameter: u8) -> (u8, u8) {
    (parameter >> 4, parameter & 0xF)
}

/// A break's row is written in decimal, but for IT's.
fn decimal(parameter: u8) -> u8 {
    10 * (parameter >> 4) + (parameter & 0xF)
}

/// MOD and XM: `x0` rises and `0y` falls.
fn xm_slide(parameter: u8) -> Slide {
    match digits(parameter) {
        (0, down) => Slide::steady(-f32::from(down)),
        (up, _) => Slide::steady(up.into()),
    }
}

/// S3M and IT: as [`xm_slide`], and an `F` beside the amount makes it act once.
fn it_slide(parameter: u8, is_fast: bool) -> Slide {
    let steady = |amount: f32| {
        let first = if is_fast || amount.abs() == 15.0 { amount } else { 0.0 };
        Slide { first, later: amount }
    };
    match digits(parameter) {
        (up, 0) => steady(up.into()),
        (up @ 1.., 0xF) => Slide::once(up.into()),
        (0xF, down) => Slide::once(-f32::from(down)),
        (_, down) => steady(-f32::from(down)),
    }
}

const UP: usize = 0;
const DOWN: usize = 1;
const SIGNS: [f32; 2] = [1.0, -1.0];

const PANNING: Command = Command::Lost("panning is left out, as GAX is mono");
const WAVEFORM: Command = Command::Lost("vibrato and tremolo always follow a sine");
const GLISSANDO: Command = Command::Lost("glides do not move in semitones");

impl Memory {
    /// What `cell` asks for: its volume column first.
    pub(in crate::import) fn commands(&mut self, cell: Cell, rules: Rules) -> Vec<Command> {
        let mut commands = Vec::new();
        if let Some(column) = cell.volume {
            commands.extend(match rules.format {
                Format::Mod | Format::Xm => self.xm_column(column),
                Format::S3m | Format::It => self.it_column(column, rules),
            });
        }
        match rules.format {
            Format::Mod | Format::Xm => self.xm_command(cell, rules, &mut commands),
            Format::S3m | Format::It => self.it_command(cell, rules, &mut commands),
        }
        commands
    }

    fn vibrato(&mut self, parameter: u8, steps_per_depth: f32) -> Command {
        let (speed, depth) = recall_digits(&mut self.vibrato, parameter);
        Command::Vibrato { speed, depth: steps_per_depth * f32::from(depth) }
    }

    fn tremolo(&mut self, parameter: u8, steps_per_depth: f32) -> Command {
        let (speed, depth) = recall_digits(&mut self.tremolo, parameter);
        Command::Tremolo { speed, depth: steps_per_depth * f32::from(depth) }
    }

    fn glide(&mut self, parameter: u8, rules: Rules) -> Command {
        let kept =
            if rules.glide_shares_memory { &mut self.pitch_slides[UP] } else { &mut self.glide };
        Command::Glide(4.0 * f32::from(recall(kept, parameter)))
    }

    fn offset(&mut self, parameter: u8) -> Command {
        let low = recall(&mut self.offset, parameter);
        Command::Offset(usize::from(self.high_offset) << 16 | usize::from(low) << 8)
    }

    fn xm_column(&mut self, column: u8) -> Option<Command> {
        let (kind, amount) = digits(column);
        let size = f32::from(amount);
        Some(match kind {
            0x1..=0x5 => Command::Volume((column - 0x10).min(64).into()),
            0x6 => Command::SlideVolume(Slide::steady(-size)),
            0x7 => Command::SlideVolume(Slide::steady(size)),
            0x8 => Command::SlideVolume(Slide::once(-size)),
            0x9 => Command::SlideVolume(Slide::once(size)),
            0xA => {
                recall_digits(&mut self.vibrato, amount << 4);
                return None;
            }
            0xB => self.vibrato(amount, 8.0),
            0xC..=0xE => PANNING,
            0xF => Command::Glide(4.0 * f32::from(recall(&mut self.glide, amount << 4))),
            _ => return None,
        })
    }

    fn xm_command(&mut self, cell: Cell, rules: Rules, commands: &mut Vec<Command>) {
        let Cell { code, parameter, .. } = cell;
        if rules.format == Format::Mod {
            // ProTracker remembers no slide.
            self.volume_slide = 0;
            self.pitch_slides = [0; 2];
            self.fine_pitch_slides = [0; 2];
            self.fine_volume_slides = [0; 2];
        }
        let (high, low) = digits(parameter);
        if matches!(code, 0x5 | 0x6 | 0xA) {
            commands
                .push(Command::SlideVolume(xm_slide(recall(&mut self.volume_slide, parameter))));
        }
        commands.push(match code {
            0x0 if parameter != 0 => Command::Arpeggio([high, low]),
            0x1 | 0x2 => {
                let way = if code == 0x1 { UP } else { DOWN };
                let amount = f32::from(recall(&mut self.pitch_slides[way], parameter));
                Command::SlidePitch(Slide::steady(4.0 * SIGNS[way] * amount))
            }
            0x3 => self.glide(parameter, rules),
            0x4 => self.vibrato(parameter, 8.0),
            0x5 => self.glide(0, rules),
            0x6 => self.vibrato(0, 8.0),
            0x7 => self.tremolo(parameter, 4.0),
            0x8 | 0x19 => PANNING,
            0x9 => self.offset(parameter),
            0xB => Command::Jump(parameter),
            0xC => Command::Volume(parameter.min(64).into()),
            0xD => Command::Break(decimal(parameter)),
            0xE => return commands.extend(self.xm_special(high, low, rules)),
            0xF if parameter == 0 && rules.format == Format::Mod => return,
            0xF if parameter < 0x20 => Command::Speed(parameter),
            0xF => Command::Tempo(parameter),
            // G, H, K, L, R, T and X.
            0x10 => Command::GlobalVolume(parameter.min(64).into()),
            0x11 => Command::SlideGlobalVolume(xm_slide(recall(&mut self.global_slide, parameter))),
            0x14 => Command::ReleaseAt(parameter),
            0x15 => Command::EnvelopeAt(parameter),
            0x1B => {
                let (change, interval) = recall_digits(&mut self.retrigger, parameter);
                Command::Retrigger { interval, change }
            }
            0x1D => {
                let (on, off) = digits(recall(&mut self.tremor, parameter));
                Command::Tremor { on: on + 1, off: off + 1 }
            }
            0x21 if matches!(high, 1 | 2) => {
                let way = if high == 1 { UP } else { DOWN };
                let amount = f32::from(recall(&mut self.finest_pitch_slides[way], low));
                Command::SlidePitch(Slide::once(SIGNS[way] * amount))
            }
            _ => return,
        });
    }

    /// `Exy`.
    fn xm_special(&mut self, kind: u8, amount: u8, rules: Rules) -> Option<Command> {
        Some(match kind {
            0x1 | 0x2 => {
                let way = if kind == 0x1 { UP } else { DOWN };
                let amount = f32::from(recall(&mut self.fine_pitch_slides[way], amount));
                Command::SlidePitch(Slide::once(4.0 * SIGNS[way] * amount))
            }
            0x3 if amount != 0 => GLISSANDO,
            0x4 | 0x7 if amount & 3 != 0 => WAVEFORM,
            0x5 if rules.format == Format::Mod => {
                Command::FineTune(f32::from((amount << 4) as i8) / 128.0)
            }
            0x5 => Command::FineTune(f32::from(amount) / 8.0 - 1.0),
            0x6 => Command::Loop(amount),
            0x8 => PANNING,
            0x9 => Command::Retrigger { interval: amount, change: 0 },
            0xA | 0xB => {
                let way = if kind == 0xA { UP } else { DOWN };
                let amount = f32::from(recall(&mut self.fine_volume_slides[way], amount));
                Command::SlideVolume(Slide::once(SIGNS[way] * amount))
            }
            0xC => Command::CutAt(amount),
            0xD => Command::Delay(amount),
            0xE => Command::RepeatRow(amount),
            0xF if amount != 0 && rules.format == Format::Mod => {
                Command::Lost("a loop is not inverted as it plays")
            }
            _ => return None,
        })
    }

    fn it_column(&mut self, column: u8, rules: Rules) -> Option<Command> {
        const GLIDE_SPEEDS: [u8; 10] = [0, 1, 4, 8, 16, 32, 64, 96, 128, 255];
        let mut slide = |first: u8| f32::from(recall(&mut self.column_slide, column - first));
        Some(match column {
            0..=64 => Command::Volume(column.into()),
            65..=74 => Command::SlideVolume(Slide::once(slide(65))),
            75..=84 => Command::SlideVolume(Slide::once(-slide(75))),
            85..=94 => Command::SlideVolume(Slide::steady(slide(85))),
            95..=104 => Command::SlideVolume(Slide::steady(-slide(95))),
            105..=114 => self.it_pitch_slide(DOWN, 4 * (column - 105)),
            115..=124 => self.it_pitch_slide(UP, 4 * (column - 115)),
            128..=192 => PANNING,
            193..=202 => self.glide(GLIDE_SPEEDS[usize::from(column - 193)], rules),
            203..=212 => self.vibrato(column - 203, if rules.old_effects { 8.0 } else { 4.0 }),
            _ => return None,
        })
    }

    fn it_pitch_slide(&mut self, way: usize, parameter: u8) -> Command {
        let parameter = recall(&mut self.pitch_slides[UP], parameter);
        let slide = match digits(parameter) {
            (0xF, amount) => Slide::once(4.0 * f32::from(amount)),
            (0xE, amount) => Slide::once(amount.into()),
            _ => Slide::steady(4.0 * f32::from(parameter)),
        };
        Command::SlidePitch(slide.scaled(SIGNS[way]))
    }

    fn it_command(&mut self, cell: Cell, rules: Rules, commands: &mut Vec<Command>) {
        let parameter = cell.parameter;
        let letter = char::from(cell.code.saturating_add(b'A' - 1));
        let is_it = rules.format == Format::It;
        let vibrato_steps = if rules.old_effects { 8.0 } else { 4.0 };
        // IT counts the global volume to 128.
        let global_step = if is_it { 0.5 } else { 1.0 };
        if matches!(letter, 'D' | 'K' | 'L') {
            let parameter = recall(&mut self.volume_slide, parameter);
            commands.push(Command::SlideVolume(it_slide(parameter, rules.fast_volume_slides)));
        }
        commands.push(match letter {
            'A' if parameter != 0 => Command::Speed(parameter),
            'B' => Command::Jump(parameter),
            'C' => Command::Break(if is_it { parameter } else { decimal(parameter) }),
            'E' => self.it_pitch_slide(DOWN, parameter),
            'F' => self.it_pitch_slide(UP, parameter),
            'G' => self.glide(parameter, rules),
            'H' => self.vibrato(parameter, vibrato_steps),
            'I' => {
                let (on, off) = digits(recall(&mut self.tremor, parameter));
                let extra = u8::from(rules.old_effects);
                Command::Tremor { on: (on + extra).max(1), off: (off + extra).max(1) }
            }
            'J' => Command::Arpeggio(digits(recall(&mut self.arpeggio, parameter)).into()),
            'K' => self.vibrato(0, vibrato_steps),
            'L' => self.glide(0, rules),
            'M' if parameter <= 64 => Command::ChannelVolume(parameter.into()),
            'N' => Command::SlideChannelVolume(it_slide(
                recall(&mut self.channel_slide, parameter),
                false,
            )),
            'O' => self.offset(parameter),
            'P' | 'X' | 'Y' => PANNING,
            'Q' => {
                let (change, interval) = digits(recall(&mut self.retrigger, parameter));
                Command::Retrigger { interval, change }
            }
            'R' => self.tremolo(parameter, 2.0),
            'S' => return commands.extend(self.it_special(parameter, is_it)),
            'T' => match digits(recall(&mut self.tempo, parameter)) {
                (0, down) => Command::SlideTempo(-(down as i8)),
                (1, up) => Command::SlideTempo(up as i8),
                _ => Command::Tempo(self.tempo),
            },
            'U' => self.vibrato(parameter, vibrato_steps / 4.0),
            'V' if global_step * f32::from(parameter) <= 64.0 => {
                Command::GlobalVolume(global_step * f32::from(parameter))
            }
            'W' => {
                let slide = it_slide(recall(&mut self.global_slide, parameter), false);
                Command::SlideGlobalVolume(slide.scaled(global_step))
            }
            'Z' if is_it => Command::Lost("filters and MIDI macros are left out"),
            _ => return,
        });
    }

    /// `Sxy`.
    fn it_special(&mut self, parameter: u8, is_it: bool) -> Option<Command> {
        const ON_NEW_NOTE: [Ending; 4] =
            [Ending::Cut, Ending::Continue, Ending::Release, Ending::Fade];
        const FOR_EARLIER: [Ending; 3] = [Ending::Cut, Ending::Release, Ending::Fade];
        Some(match digits(recall(&mut self.special, parameter)) {
            (0x1, 1..) => GLISSANDO,
            (0x3 | 0x4, 1..) => WAVEFORM,
            (0x6, ticks) => Command::ExtraTicks(ticks),
            (0x7, what @ 0..=2) => Command::EndEarlierNotes(FOR_EARLIER[usize::from(what)]),
            (0x7, what @ 3..=6) => Command::OnNewNote(ON_NEW_NOTE[usize::from(what - 3)]),
            (0x7, 0x7 | 0xB) => Command::Lost("envelopes are not switched off"),
            (0x8, _) | (0x9, 1) => PANNING,
            (0x9, 0xF) => Command::Lost("samples do not play backwards"),
            (0xA, high) if is_it => {
                self.high_offset = high;
                return None;
            }
            (0xB, count) => Command::Loop(count),
            (0xC, 0) if !is_it => return None,
            (0xC, tick) => Command::CutAt(tick.max(1)),
            (0xD, tick) => Command::Delay(if is_it { tick.max(1) } else { tick }),
            (0xE, rows) => Command::RepeatRow(rows),
            _ => return None,
        })
    }
}
