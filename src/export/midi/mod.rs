//! Standard MIDI files, to be played with the [SoundFont](super::soundfont).

mod channels;
mod grid;
mod note;
mod track;

use std::collections::{BTreeMap, BTreeSet};

use midly::{Format, Header, MetaMessage, Smf, Timing, TrackEvent};

use super::Exported;
use super::losses::Losses;
use super::patch::{Sampler, Timbre, timbres};
use super::performance::{Performance, RowFrames};
use crate::error::Result;
use crate::game::{Game, Track};
use crate::gax::Song;
use crate::text::printable;
use channels::Seating;
use grid::{Grid, TICKS_PER_BEAT};
use note::MidiNote;
use track::TrackWriter;

/// One pass of a song as a MIDI file, with a track for each channel that plays.
///
/// It is made for the [`soundfont`](super::soundfont()) of the song's bank.
///
/// # Errors
/// If the song is longer than 30 minutes, or the driver would refuse its parameters.
pub fn midi(game: &Game, track: &Track) -> Result<Exported> {
    let performance = Performance::of(track).map_err(|error| error.in_file(game.location()))?;
    let mut losses = performance.losses(track);
    let timbres = timbres(Sampler::for_track(track));
    let mut parts = parts(&performance, &timbres, &mut losses);
    let seating = channels::seat(&mut parts, &mut losses);
    let strips = track::strips(&parts, &mut losses);
    let grid = Grid::new(&performance);
    let names: Vec<_> = (1..).zip(&parts).map(|(at, notes)| name(at, notes, &timbres)).collect();
    let credits = [&track.title, &track.artist].map(|text| printable(text));
    let loop_frame = performance.loop_row.map(|row| performance.rows[row].frames().start);

    let credits = credits.each_ref().map(|text| text.as_bytes());
    let mut tracks = vec![conductor(credits, &track.song, &performance, &grid)];
    for (index, notes) in parts.iter().enumerate().filter(|(_, notes)| !notes.is_empty()) {
        let mut writer = TrackWriter::default();
        writer.meta(MetaMessage::TrackName(names[index].as_bytes()));
        if let Seating::Ports(ports) = &seating {
            writer.meta(MetaMessage::MidiPort(ports[index].into()));
        }
        for channel in notes.iter().map(|note| note.channel).collect::<BTreeSet<_>>() {
            writer.set_up(channel, strips[usize::from(channel)], reverb_send(&track.song, index));
        }
        let first_in_loop = notes.iter().position(|note| Some(note.frames.start) >= loop_frame);
        for (place, note) in notes.iter().enumerate() {
            if seating != Seating::Own || Some(place) == first_in_loop {
                writer.forget();
            }
            writer.play(note, strips[usize::from(note.channel)], &grid);
        }
        tracks.push(writer.finish(grid.end_tick()));
    }
    let header = Header::new(Format::Parallel, Timing::Metrical(TICKS_PER_BEAT.into()));
    let mut bytes = Vec::new();
    Smf { header, tracks }.write_std(&mut bytes)?;
    Ok(Exported { bytes, losses: losses.into_list() })
}

/// Each channel's notes.
fn parts(
    performance: &Performance,
    timbres: &BTreeMap<u8, Timbre>,
    losses: &mut Losses,
) -> Vec<Vec<MidiNote>> {
    let mut parts = vec![Vec::new(); performance.channels.len()];
    let mut used = BTreeSet::new();
    for (channel, notes) in parts.iter_mut().enumerate() {
        for played in performance.notes(channel, |number| timbres[&number].can_restart()) {
            let timbre = &timbres[&played.instrument];
            if used.insert(played.instrument) {
                timbre.note_losses(losses);
            }
            notes.push(MidiNote::new(performance, channel, played, timbre, losses));
        }
    }
    parts
}

/// The channel's number, and the instrument that it plays most.
fn name(number: usize, notes: &[MidiNote], timbres: &BTreeMap<u8, Timbre>) -> String {
    let mut counts = BTreeMap::<u8, usize>::new();
    notes.iter().for_each(|note| *counts.entry(note.instrument).or_default() += 1);
    let usual = counts.into_iter().max_by_key(|&(_, count)| count);
    format!("Channel {number}: {}", usual.map_or("", |(it, _)| &timbres[&it].name))
}

/// Stands in for the echo: as much reverb as its first tap has gain.
fn reverb_send(song: &Song, channel: usize) -> u8 {
    let is_wet = song.has_reverb() && channel < song.reverb.wet_channels as usize;
    if is_wet { (song.reverb.taps[0].gain.min(15) * 8) as u8 } else { 0 }
}

/// The first track: title, metre, tempo and loop markers.
fn conductor<'a>(
    [title, artist]: [&'a [u8]; 2],
    song: &Song,
    performance: &Performance,
    grid: &Grid<'_>,
) -> Vec<TrackEvent<'a>> {
    let mut events = vec![(0, MetaMessage::TrackName(title))];
    events.extend((!artist.is_empty()).then_some((0, MetaMessage::Copyright(artist))));
    for (tick, metre) in grid.metres(song.rows) {
        events.push((tick, MetaMessage::TimeSignature(metre.count, metre.unit, 24, 8)));
    }
    if let Some(row) = performance.loop_row {
        events.push((grid.row_tick(row), MetaMessage::Marker(b"loopStart")));
        events.push((grid.end_tick(), MetaMessage::Marker(b"loopEnd")));
    }
    events.extend(grid.tempos().map(|(tick, beat)| (tick, MetaMessage::Tempo(beat.into()))));
    events.sort_by_key(|&(tick, _)| tick);
    let mut writer = TrackWriter::default();
    events.into_iter().for_each(|(tick, message)| writer.move_to(tick).meta(message));
    writer.finish(grid.end_tick())
}
