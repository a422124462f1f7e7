//! Fitting a draft to a driver version, and saying where that changes the sound.

use super::{BankDraft, Draft, Settings, SongDraft, Stored};
use crate::gax::{Driver, Generation, Layout, MixRate, Reverb};

impl Draft {
    /// Leaves only what `driver`, or else each bank's own, can store. Gives the changes to the sound.
    pub(crate) fn adapt(&mut self, driver: Option<&Driver>) -> Vec<String> {
        let mut changes = Vec::new();
        for (number, song) in (1..).zip(&mut self.songs) {
            let own = &self.banks[song.bank].driver;
            let lost = song.adapt(own, driver.unwrap_or(own));
            changes.extend(lost.iter().map(|loss| format!("{}: {loss}", song.name(number))));
        }
        for bank in self.banks.iter_mut().chain(&mut self.effects) {
            for change in bank.adapt(driver.unwrap_or(&bank.driver.clone())) {
                if !changes.contains(&change) {
                    changes.push(change);
                }
            }
        }
        changes
    }
}

impl SongDraft {
    /// How messages speak of the song that has this number.
    pub(crate) fn name(&self, number: usize) -> String {
        match self.title.as_str() {
            "" => format!("song {number}"),
            title => format!("song {number} \"{title}\""),
        }
    }

    pub(crate) fn adapt(&mut self, from: &Driver, to: &Driver) -> Vec<String> {
        let before = self.settings;
        let after = before.stored_by(from, to);
        self.settings = after;
        let rate = |hz: u16, driver| MixRate::for_request(hz.into(), driver).nominal();
        let (old_rate, new_rate) = (rate(before.rate, from), rate(after.rate, to));
        let had_fx_rate = before.fx_rate != 0 && rate(before.fx_rate, from) != old_rate;
        let losses = [
            (before.volume != after.volume, "volume"),
            (before.fx_voices != after.fx_voices, "count of effect voices"),
            (had_fx_rate && after.fx_rate == 0, "separate rate for effects"),
            (before.half_rate_fx != after.half_rate_fx, "half-rate effects"),
        ];
        let lost = losses.iter().filter(|(is_lost, _)| *is_lost);
        let mut changes: Vec<_> = lost
            .map(|(_, what)| format!("GAX {to} stores no {what}, so the sound changes"))
            .collect();
        let both_gax3 = [from, to].iter().all(|it| it.generation() == Generation::Gax3);
        if both_gax3 && from.rests_reverb() != to.rests_reverb() && after.reverb.wet_channels != 0 {
            changes.push(
                "only from GAX 3.03A is the reverb cut off when a song stops or is muted".into(),
            );
        }
        if old_rate != new_rate {
            changes.push(format!("GAX {to} plays it at {new_rate} Hz, not {old_rate}"));
        }
        changes
    }
}

impl Settings {
    fn stored_by(self, from: &Driver, to: &Driver) -> Self {
        let mut reverb = self.reverb;
        // GAX 2 turns the reverb on by its first delay, and GAX 3 by its channels.
        let is_on = match from.generation() {
            Generation::Gax2 => reverb.taps[0].delay_ms != 0,
            Generation::Gax3 => reverb.wet_channels != 0,
        };
        if !is_on && from.generation() != to.generation() {
            reverb = Reverb::default();
        }
        let derived =
            Reverb { memory_ms: reverb.longest_delay_ms(), jingle_memory_ms: 0, ..reverb };
        match to.layout() {
            Layout::Gax199 => Self { reverb: derived, ..Self::default() },
            Layout::Gax2 => {
                // One byte holds either the effects' rate in kHz or the flag for half rate.
                let has_fx_rate = to.is_at_least_2_3() && self.fx_rate >= 2000;
                let fx_rate = if has_fx_rate { self.fx_rate / 1000 * 1000 } else { 0 };
                let half_rate_fx = self.half_rate_fx && !has_fx_rate;
                Self { reverb: derived, fx_rate, half_rate_fx, jingle_channels: 0, ..self }
            }
            _ => Self { reverb, half_rate_fx: false, ..self },
        }
    }
}

impl BankDraft {
    pub(crate) fn adapt(&mut self, to: &Driver) -> Vec<String> {
        let from = std::mem::replace(&mut self.driver, to.clone());
        let mut changes = Vec::new();
        if from.generation() != to.generation() {
            changes.push(format!(
                "GAX {to} mixes by other rules than GAX {from}, so the sound changes: \
                 the loudness most, and the ends of samples and loops"
            ));
        }
        let is_speech = |piece: &Stored| matches!(piece, Stored::Speech { .. });
        if to.generation() == Generation::Gax3 {
            // Entry 0 is for the silent block.
            self.stored.retain(|piece| piece.number() != Some(0));
        } else if !to.is_at_least_2_3() && self.stored.iter().any(is_speech) {
            self.stored.retain(|piece| !is_speech(piece));
            changes.push(format!("GAX {to} has no speech, so the clips are left out"));
        }
        if to.layout() <= Layout::Gax30 {
            return changes;
        }
        for (number, instrument) in &mut self.instruments {
            for wave in &mut instrument.waves {
                let stride = wave.stride.clamp(0, u16::MAX.into());
                if wave.stride > stride {
                    changes
                        .push(format!("instrument {number}: GAX {to} cuts its stride to {stride}"));
                }
                wave.stride = stride;
            }
        }
        changes
    }
}
