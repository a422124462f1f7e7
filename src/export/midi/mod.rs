//! Standard MIDI files, to be played with the [SoundFont](super::soundfont).

mod channels;
mod grid;
mod metre;
mod note;
mod plain;
mod rhythm;
mod track;

use std::collections::{BTreeMap, BTreeSet};

use midly::{Format, Header, MetaMessage, Smf, Timing, TrackEvent};

pub use metre::Metre;

use super::patch::{Sampler, Timbre, timbres};
use super::transcript::{Moment, RowFrames, Transcript};
use super::{Exported, Piece, Soundtrack, ascii};
use crate::error::Result;
use crate::gax::Song;
use crate::losses::Losses;
use channels::{DRUMS, Seating};
use grid::{Grid, TICKS_PER_QUARTER};
use metre::Counting;
use note::MidiNote;
use track::TrackWriter;

/// One pass of a song as a MIDI file, with the default [`MidiOptions`].
///
/// # Errors
/// As [`MidiOptions::export`].
pub fn midi<S: Soundtrack>(soundtrack: &S, song: &S::Song) -> Result<Exported> {
    MidiOptions::default().export(&soundtrack.piece(song))
}

/// How to write a MIDI file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub struct MidiOptions {
    /// A track of bare notes for each instrument, for editing. Otherwise each channel has a track,
    /// and controllers carry the pitch and level of every frame.
    pub plain: bool,
    /// By default it is told from the song.
    pub metre: Option<Metre>,
}

impl MidiOptions {
    /// One pass of a song, made for the [`soundfont`](super::soundfont()) of its bank.
    ///
    /// # Errors
    /// If the song is longer than 30 minutes, or the driver would refuse its parameters.
    pub fn export(self, piece: &Piece) -> Result<Exported> {
        let transcript =
            Transcript::of(piece).map_err(|error| error.in_file(&piece.origin.location))?;
        let mut losses = transcript.losses(piece);
        let timbres = timbres(Sampler::for_piece(piece));
        let arrangement = if self.plain {
            Arrangement::by_instrument(&transcript, &timbres, &piece.song, &mut losses)
        } else {
            Arrangement::by_channel(&transcript, &timbres, &piece.song, &mut losses)
        };
        let grid = Grid::new(&transcript, Counting::of(&transcript, self.metre));
        // MIDI names no encoding, and programs guess differently.
        let title = ascii(&piece.title);
        let artist = ascii(&piece.artist);
        let mut tracks = vec![conductor(&title, &artist, &transcript, &grid)];
        tracks.extend(arrangement.tracks(&transcript, &grid, &mut losses));

        let header = Header::new(Format::Parallel, Timing::Metrical(TICKS_PER_QUARTER.into()));
        let mut bytes = Vec::new();
        Smf { header, tracks }.write_std(&mut bytes)?;
        Ok(Exported { bytes, losses: losses.into_list() })
    }
}

/// The song's notes, shared out among tracks and MIDI channels. The lists have an item for each track.
struct Arrangement {
    parts: Vec<Vec<MidiNote>>,
    names: Vec<String>,
    reverb_sends: Vec<u8>,
    seating: Seating,
}

impl Arrangement {
    fn by_channel(
        transcript: &Transcript,
        timbres: &BTreeMap<u8, Timbre>,
        song: &Song,
        losses: &mut Losses,
    ) -> Self {
        let mut parts = vec![Vec::new(); transcript.channels.len()];
        let mut used = BTreeSet::new();
        for (channel, notes) in parts.iter_mut().enumerate() {
            for played in transcript.notes(channel, |number| timbres[&number].can_restart()) {
                let timbre = &timbres[&played.instrument];
                if used.insert(played.instrument) {
                    timbre.note_losses(losses);
                }
                notes.push(MidiNote::new(transcript, channel, played, timbre, losses));
            }
        }
        let name = |(number, notes): (usize, &Vec<MidiNote>)| {
            format!("Channel {number}: {}", usual_name(notes, timbres))
        };
        Self {
            seating: channels::seat(&mut parts, losses),
            names: (1..).zip(&parts).map(name).collect(),
            reverb_sends: (0..parts.len()).map(|channel| reverb_send(song, channel)).collect(),
            parts,
        }
    }

    fn by_instrument(
        transcript: &Transcript,
        timbres: &BTreeMap<u8, Timbre>,
        song: &Song,
        losses: &mut Losses,
    ) -> Self {
        let (names, mut parts): (Vec<_>, Vec<_>) =
            plain::parts(transcript, timbres, losses).into_iter().unzip();
        let send = |notes: &Vec<MidiNote>| {
            let plays_it = |moment: &Moment| moment.controls.instrument == notes[0].instrument;
            let first = transcript.channels.iter().position(|moments| moments.iter().any(plays_it));
            first.map_or(0, |channel| reverb_send(song, channel))
        };
        Self {
            seating: channels::seat_plain(&mut parts, losses),
            names,
            reverb_sends: parts.iter().map(send).collect(),
            parts,
        }
    }

    /// The events of each track that has notes.
    fn tracks(
        &self,
        transcript: &Transcript,
        grid: &Grid<'_>,
        losses: &mut Losses,
    ) -> Vec<Vec<TrackEvent<'_>>> {
        let strips = track::strips(&self.parts, losses);
        let channels_of = |notes: &Vec<MidiNote>| notes.iter().map(|note| note.channel).collect();
        let channels: Vec<BTreeSet<u8>> = self.parts.iter().map(channels_of).collect();
        let is_shared =
            |channel: &u8| channels.iter().filter(|it| it.contains(channel)).count() > 1;
        let loop_frame = transcript.loop_row.map(|row| transcript.rows[row].frames().start);
        let mut tracks = Vec::new();
        for (index, notes) in self.parts.iter().enumerate() {
            if notes.is_empty() {
                continue;
            }
            let mut writer = TrackWriter::default();
            writer.meta(MetaMessage::TrackName(self.names[index].as_bytes()));
            if let Seating::Ports(ports) = &self.seating {
                writer.meta(MetaMessage::MidiPort(ports[index].into()));
            }
            for &channel in &channels[index] {
                writer.set_up(channel, strips[usize::from(channel)], self.reverb_sends[index]);
            }
            let mut melodic = channels[index].iter().filter(|&&channel| channel != DRUMS);
            let has_own_channel =
                melodic.next().is_none_or(|it| !is_shared(it)) && melodic.next().is_none();
            let first_in_loop = notes.iter().position(|note| Some(note.frames.start) >= loop_frame);
            for (place, note) in notes.iter().enumerate() {
                if !has_own_channel || Some(place) == first_in_loop {
                    writer.forget();
                }
                writer.play(note, strips[usize::from(note.channel)], grid);
            }
            tracks.push(writer.finish(grid.end_tick()));
        }
        tracks
    }
}

/// The name of the instrument that has most of these notes.
fn usual_name<'a>(notes: &[MidiNote], timbres: &'a BTreeMap<u8, Timbre>) -> &'a str {
    let mut counts = BTreeMap::<u8, usize>::new();
    for note in notes {
        *counts.entry(note.instrument).or_default() += 1;
    }
    let usual = counts.into_iter().max_by_key(|&(_, count)| count);
    usual.map_or("", |(instrument, _)| &timbres[&instrument].name)
}

/// Stands in for the echo: as much reverb as its first tap has gain.
fn reverb_send(song: &Song, channel: usize) -> u8 {
    let is_wet = song.has_reverb() && channel < song.reverb.wet_channels as usize;
    if is_wet { (song.reverb.taps[0].gain.min(15) * 8) as u8 } else { 0 }
}

/// The first track: title, metre, tempo and loop markers.
fn conductor<'a>(
    title: &'a str,
    artist: &'a str,
    transcript: &Transcript,
    grid: &Grid<'_>,
) -> Vec<TrackEvent<'a>> {
    /// The metronome's interval, in MIDI clocks.
    const QUARTER: u8 = 24;
    const DOTTED_QUARTER: u8 = 36;
    let mut events = vec![(0, MetaMessage::TrackName(title.as_bytes()))];
    if !artist.is_empty() {
        events.push((0, MetaMessage::Copyright(artist.as_bytes())));
    }
    for (tick, metre) in grid.metres() {
        let click = if metre.is_compound() { DOTTED_QUARTER } else { QUARTER };
        let halvings = metre.unit.ilog2() as u8;
        events.push((tick, MetaMessage::TimeSignature(metre.count, halvings, click, 8)));
    }
    if let Some(row) = transcript.loop_row {
        events.push((grid.row_tick(row), MetaMessage::Marker(b"loopStart")));
        events.push((grid.end_tick(), MetaMessage::Marker(b"loopEnd")));
    }
    events.extend(grid.tempos().map(|(tick, beat)| (tick, MetaMessage::Tempo(beat.into()))));
    let mut writer = TrackWriter::default();
    for (tick, message) in events {
        writer.move_to(tick).meta(message);
    }
    writer.finish(grid.end_tick())
}
