//! A song being played: its transport, and channels that take their notes from its patterns.

use std::ops::Range;
use std::sync::Arc;

use super::frame::{Output, Sounding, VoiceId};
use super::rules::Rules;
use super::transport::{Tick, Transport};
use super::voice::Voice;
use crate::gax::{Bank, PatternReader, Row, RowAction, Song};

#[derive(Debug, Clone)]
pub(super) struct Sequencer {
    pub(super) song: Arc<Song>,
    pub(super) transport: Transport,
    channels: Vec<Channel>,
}

#[derive(Debug, Clone)]
struct Channel {
    voice: Voice,
    pattern: PatternReader,
    transpose: i8,
    /// Frames until `delayed` is taken; 0 when nothing waits.
    delay: u8,
    delayed: Row,
}

impl Sequencer {
    pub(super) fn new(song: Arc<Song>, stops_at_end: bool) -> Self {
        let (voice, pattern) = (Voice::new(), PatternReader::default());
        let channel = Channel { voice, pattern, transpose: 0, delay: 0, delayed: Row::default() };
        let channels = vec![channel; song.channels.len().min(Song::MAX_CHANNELS)];
        Self { song, transport: Transport::new(stops_at_end), channels }
    }

    pub(super) fn voices(&self) -> impl Iterator<Item = &Voice> {
        self.channels.iter().map(|channel| &channel.voice)
    }

    pub(super) fn voices_mut(&mut self) -> impl Iterator<Item = &mut Voice> {
        self.channels.iter_mut().map(|channel| &mut channel.voice)
    }

    pub(super) fn advance(&mut self, rules: Rules, speed_adjust: i8) -> Tick {
        let tick = self.transport.advance(&self.song, rules, speed_adjust);
        if tick.starts_order {
            // Even in the halting frame: the last notes ring on under the loop order's transpose.
            for (channel, orders) in self.channels.iter_mut().zip(&self.song.channels) {
                let order = orders.get(self.transport.order()).copied().unwrap_or_default();
                channel.pattern = PatternReader::open(self.song.pattern_data(), order.pattern);
                if !(tick.halts && self.transport.keeps_last_transpose) {
                    channel.transpose = order.transpose;
                }
            }
        }
        tick
    }

    pub(super) fn run(
        &mut self,
        channels: Range<usize>,
        tick: Tick,
        output: &Output,
        muted: u32,
        soundings: &mut Vec<Sounding>,
    ) {
        let (bank, rules) = (&*self.song.bank, output.rules);
        for (index, channel) in
            self.channels.iter_mut().enumerate().take(channels.end).skip(channels.start)
        {
            channel.voice.begin_frame();
            if !tick.halts {
                channel.take_delayed_note(bank, rules);
            }
            // An earlier channel's F00 takes this row from the later ones.
            if tick.starts_row && !self.transport.is_halted() {
                let row = channel.pattern.next_row(self.song.pattern_data());
                self.transport.apply(row.action());
                channel.take_row(row, bank, rules);
            }
            let instrument = bank.instrument(channel.voice.instrument);
            channel.voice.update(instrument, rules);
            let id = VoiceId::Channel(index as u8);
            let Some(instrument) = instrument else { continue };
            let sounding = output.play(
                id,
                &mut channel.voice,
                (instrument, bank),
                channel.transpose,
                soundings,
            );
            if let Some(sounding) = sounding
                && muted >> index & 1 == 1
            {
                sounding.level = 0;
            }
        }
    }

    pub(super) fn release_notes(&mut self) {
        for voice in self.voices_mut() {
            // A slide would otherwise run on to the end of the scale.
            voice.released = true;
            voice.row_slide = 0;
            voice.row_fade = voice.row_fade.min(0);
        }
    }
}

impl Channel {
    fn take_delayed_note(&mut self, bank: &Bank, rules: Rules) {
        if self.delay == 1 {
            self.voice.row_slide = 0;
            self.voice.row_fade = 0;
            self.voice.take_note(self.delayed.note, bank, rules);
            self.voice.take_instrument(self.delayed.instrument, bank);
        }
        self.delay = self.delay.saturating_sub(1);
    }

    fn take_row(&mut self, row: Row, bank: &Bank, rules: Rules) {
        let (voice, action) = (&mut self.voice, row.action());
        voice.row_slide = 0;
        voice.row_fade = 0;
        self.delay = 0;
        match action {
            RowAction::Delay(frames) => return (self.delay, self.delayed) = (frames, row),
            RowAction::Glide(_) => {}
            _ => voice.take_note(row.note, bank, rules),
        }
        voice.take_instrument(row.instrument, bank);
        match action {
            RowAction::SlidePitch(slide) => voice.row_slide = slide,
            RowAction::SlideLevel(fade) => voice.row_fade = fade,
            RowAction::Level(level) => voice.row_level = level,
            RowAction::Glide(frames @ 1..) => {
                let target = row.note.pitch().0;
                voice.glide_target = target as i16;
                voice.glide_rate =
                    ((target - i32::from(voice.note_pitch)) / i32::from(frames)) as i16;
            }
            _ => {}
        }
    }
}
