//! Shares out MIDI's 15 melodic channels among up to 32 tracks.

use std::cmp::Reverse;

use super::note::MidiNote;
use crate::losses::Losses;

/// General MIDI's channel 10.
pub(super) const DRUMS: u8 = 9;
const MELODIC: [u8; 15] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 11, 12, 13, 14, 15];

/// How the tracks got their channels.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Seating {
    /// Each track has a channel of its own.
    Own,
    /// Tracks take whichever channel is free.
    Shared,
    /// Each track has a channel of its own, on this port.
    Ports(Vec<u8>),
}

/// Sets every melodic note's channel.
pub(super) fn seat(tracks: &mut [Vec<MidiNote>], losses: &mut Losses) -> Seating {
    let fits = tracks.iter().filter(|notes| is_melodic(notes)).count() <= MELODIC.len();
    if !fits && (share(tracks, false) || share(tracks, true)) {
        losses.state("more than 15 tracks are melodic, so they take turns on the MIDI channels");
        return Seating::Shared;
    }
    let mut ports = vec![0; tracks.len()];
    let melodic = tracks.iter_mut().zip(&mut ports).filter(|(notes, _)| is_melodic(notes));
    for (seat, (notes, port)) in melodic.enumerate() {
        *port = (seat / MELODIC.len()) as u8;
        let channel = MELODIC[seat % MELODIC.len()];
        put_on(channel, notes);
    }
    if fits {
        return Seating::Own;
    }
    losses.state(
        "more than 15 notes need a channel at once, so further MIDI ports are used; \
         a player that ignores ports mixes up their bends and levels",
    );
    Seating::Ports(ports)
}

/// As [`seat`], for notes without bends or expression. Tracks can then share a channel at any
/// time, so each keeps to one, and the busiest have theirs alone.
pub(super) fn seat_plain(tracks: &mut [Vec<MidiNote>], losses: &mut Losses) -> Seating {
    let mut melodic: Vec<_> = tracks.iter_mut().filter(|notes| is_melodic(notes)).collect();
    let fits = melodic.len() <= MELODIC.len();
    if !fits {
        losses.state("more than 15 instruments are melodic, so the least used share MIDI channels");
        melodic.sort_by_key(|notes| Reverse(notes.len()));
    }
    let mut loads = [0; MELODIC.len()];
    for notes in melodic {
        let seat = (0..MELODIC.len()).min_by_key(|&seat| loads[seat]).unwrap_or(0);
        loads[seat] += notes.len();
        put_on(MELODIC[seat], notes);
    }
    if fits { Seating::Own } else { Seating::Shared }
}

fn is_melodic(notes: &[MidiNote]) -> bool {
    notes.iter().any(|note| note.channel != DRUMS)
}

fn put_on(channel: u8, notes: &mut [MidiNote]) {
    for note in notes {
        if note.channel != DRUMS {
            note.channel = channel;
        }
    }
}

/// Gives each note a free channel, its track's last if possible. With `doubles_up`, it first looks
/// for one whose notes it agrees with. Returns whether the channels were enough.
fn share(tracks: &mut [Vec<MidiNote>], doubles_up: bool) -> bool {
    let mut notes: Vec<_> = (tracks.iter_mut().enumerate())
        .flat_map(|(track, notes)| notes.iter_mut().map(move |note| (track, note)))
        .filter(|(_, note)| note.channel != DRUMS)
        .collect();
    notes.sort_by_key(|(_, note)| note.frames.start);
    let mut seats: [Seat<'_>; MELODIC.len()] = Default::default();
    for (track, note) in notes {
        // Tracks are merged in no certain order, so another's note must have ended before this tick.
        let is_in_the_way = |&(owner, other): &(usize, &MidiNote)| {
            owner != track && other.frames.end >= note.frames.start
        };
        for seat in &mut seats {
            seat.notes.retain(|(_, other)| other.frames.end >= note.frames.start);
        }
        let others = |seat: &Seat<'_>| seat.notes.iter().filter(|it| is_in_the_way(it)).count();
        let agrees = |seat: &Seat<'_>| {
            let mut others = seat.notes.iter().filter(|it| is_in_the_way(it));
            others.all(|(_, other)| doubles_up && note.agrees_with(other))
        };
        let open = seats.iter_mut().zip(MELODIC).filter(|(seat, _)| agrees(seat));
        let best = open.min_by_key(|(seat, _)| {
            (Reverse(others(seat)), seat.latest_track != Some(track), seat.latest_end)
        });
        let Some((seat, channel)) = best else { return false };
        note.channel = channel;
        seat.latest_track = Some(track);
        seat.latest_end = note.frames.end;
        seat.notes.push((track, note));
    }
    true
}

/// A channel that is being shared.
#[derive(Debug, Default)]
struct Seat<'a> {
    /// Those that still sound, with their tracks.
    notes: Vec<(usize, &'a MidiNote)>,
    latest_track: Option<usize>,
    latest_end: usize,
}
