//! Note-offs that do not end a note.
//!
//! In GAX a legato note takes back a release, and a sequence revives a voice that was cut. XM's key
//! off is final until the next instrument, in every player but OpenMPT. So those are not written.

use std::collections::BTreeMap;

use crate::export::patch::Timbre;
use crate::export::transcript::{Moment, Transcript};
use crate::gax::Envelope;

/// Leaves only the releases that a key off can stand for.
pub(super) fn keep_final(transcript: &mut Transcript, timbres: &BTreeMap<u8, Timbre>) {
    for moments in &mut transcript.channels {
        for note in moments.chunk_by_mut(|_, next| !next.controls.triggered) {
            let Some(timbre) = timbres.get(&note[0].controls.instrument) else { continue };
            let envelope = &timbre.whole.envelope;
            if envelope.sustain.is_some() {
                drop_releases_taken_back(note, envelope);
            } else {
                mute_cuts_that_pass(note);
            }
        }
    }
}

/// A release that is taken back before the envelope has left its sustain or loop changed nothing.
/// After that the envelope runs out either way.
fn drop_releases_taken_back(note: &mut [Moment], envelope: &Envelope) {
    let held_until = envelope.time_of(envelope.sustain).max(envelope.time_of(envelope.loop_end));
    let mut runs = note.chunk_by_mut(|a, b| a.controls.released == b.controls.released).peekable();
    while let Some(run) = runs.next() {
        let is_taken_back = runs.peek().is_some();
        let is_still_held = run.last().is_some_and(|last| Some(last.envelope_time) <= held_until);
        if is_taken_back && is_still_held {
            for moment in run {
                moment.controls.released = false;
            }
        }
    }
}

/// Without a sustain point a note-off cuts the voice. If it is heard again, the cut is a level of 0.
fn mute_cuts_that_pass(note: &mut [Moment]) {
    let Some(cut) = note.iter().position(|moment| moment.controls.released) else { return };
    let Some(last_heard) = note[cut..].iter().rposition(Moment::is_heard) else { return };
    let (passing, rest) = note[cut..].split_at_mut(last_heard + 1);
    for moment in passing {
        moment.controls.released = false;
        if !moment.is_heard() {
            moment.controls.row_level = 0;
        }
    }
    for moment in rest {
        moment.controls.released = true;
    }
}
