//! Which instruments and samples of a bank are played.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::patterns::Played;
use super::{Certainty, Item, SampleOf, Thing, Verdict};
use crate::game::Track;
use crate::gax::{Bank, BankNumber, FxBank, Instrument, Note, Pitch, Song, Wave};

/// The note at which an instrument of a song is heard by itself.
pub(crate) const MIDDLE_C: Note = Note(50);
/// Rates outside these are no use in a file.
const SAMPLE_RATES: std::ops::RangeInclusive<u32> = 1000..=96_000;

/// How something is reached.
#[derive(Clone)]
enum Reach {
    Played,
    /// Only by what is unused itself. This is the least sure of those verdicts.
    Unused(Verdict),
}

/// Keeps the reach that is closer to being played.
fn add_reach(reaches: &mut BTreeMap<u8, Reach>, number: u8, new: Reach) {
    let is_closer = match (reaches.get(&number), &new) {
        (Some(Reach::Played), _) => false,
        (Some(Reach::Unused(old)), Reach::Unused(new)) => new.certainty < old.certainty,
        _ => true,
    };
    if is_closer {
        reaches.insert(number, new);
    }
}

pub(super) struct BankUse<'a> {
    bank: Arc<Bank>,
    /// A song that plays from it, or `None` if it holds only effects.
    track: Option<&'a Track>,
    mix_rate: u32,
    /// The instruments that a song names, and the effects.
    instruments: BTreeMap<u8, Reach>,
}

impl<'a> BankUse<'a> {
    pub(super) fn of_song<'b>(all: &'b mut Vec<Self>, track: &'a Track) -> &'b mut Self {
        Self::of(all, &track.song.bank, Some(track), track.mix_rate().nominal())
    }

    pub(super) fn of_effects<'b>(
        all: &'b mut Vec<Self>,
        fx: &FxBank,
        mix_rate: Option<u32>,
    ) -> &'b mut Self {
        Self::of(all, &fx.bank, None, mix_rate.unwrap_or(Song::DEFAULT_RATE.into()))
    }

    /// The entry of `all` for `bank`, which is added if it is new.
    fn of<'b>(
        all: &'b mut Vec<Self>,
        bank: &Arc<Bank>,
        track: Option<&'a Track>,
        mix_rate: u32,
    ) -> &'b mut Self {
        let place = all.iter().position(|known| Arc::ptr_eq(&known.bank, bank));
        let place = place.unwrap_or(all.len());
        if place == all.len() {
            all.push(Self {
                bank: Arc::clone(bank),
                track,
                mix_rate,
                instruments: BTreeMap::new(),
            });
        }
        &mut all[place]
    }

    /// `verdict` is there if the song is unused.
    pub(super) fn add_song(&mut self, track: &Track, played: &Played, verdict: Option<&Verdict>) {
        let reach = verdict.map_or(Reach::Played, |verdict| {
            let reason = format!("only unused songs play it, such as song {}", track.number);
            Reach::Unused(Verdict::new(verdict.certainty, reason))
        });
        for &number in &played.instruments {
            add_reach(&mut self.instruments, number, reach.clone());
        }
    }

    pub(super) fn add_effects(&mut self, fx: &FxBank, unused: &BTreeMap<BankNumber, Verdict>) {
        for (effect, _) in fx.effects() {
            let reach = unused.get(&effect).cloned().map_or(Reach::Played, Reach::Unused);
            add_reach(&mut self.instruments, effect.0, reach);
        }
    }

    fn instrument_verdict(&self, number: u8) -> Option<Verdict> {
        match self.instruments.get(&number) {
            Some(Reach::Played) => None,
            Some(Reach::Unused(verdict)) => Some(verdict.clone()),
            None => Some(Verdict::new(Certainty::Certain, "no song plays it")),
        }
    }

    pub(super) fn unused_instruments(&self) -> Vec<Item<'a>> {
        let Some(track) = self.track else { return Vec::new() };
        let item = |(number, _)| {
            let verdict = self.instrument_verdict(number)?;
            Some(Item { thing: Thing::Instrument { track, number }, verdict })
        };
        self.bank.numbered_instruments().filter_map(item).collect()
    }

    pub(super) fn unused_samples(&self) -> Vec<Item<'a>> {
        let user = if self.track.is_some() {
            "instruments play it, such as number"
        } else {
            "effects play it, such as bank number"
        };
        let mut reaches = BTreeMap::new();
        let mut rates = BTreeMap::new();
        for (number, instrument) in self.bank.numbered_instruments() {
            let reach = self.instrument_verdict(number).map_or(Reach::Played, |verdict| {
                let reason = format!("only unused {user} {number}");
                Reach::Unused(Verdict::new(verdict.certainty, reason))
            });
            for (wave, pitch) in self.waves_played(instrument) {
                add_reach(&mut reaches, wave.sample, reach.clone());
                rates.entry(wave.sample).or_insert(pitch.sample_rate().round() as u32);
            }
        }
        let mut items = Vec::new();
        for (number, sample) in self.bank.samples.iter().enumerate() {
            let Some(sample) = sample.filter(|sample| sample.len > 0) else { continue };
            let named = u8::try_from(number).ok();
            let verdict = match named.and_then(|number| reaches.get(&number)) {
                Some(Reach::Played) => continue,
                Some(Reach::Unused(verdict)) => verdict.clone(),
                None => Verdict::new(Certainty::Certain, "no instrument or effect plays it"),
            };
            let rate = named.and_then(|number| rates.get(&number)).copied();
            let sample = SampleOf {
                bank: Arc::clone(&self.bank),
                is_for_effects: self.track.is_none(),
                number,
                sample,
                rate: rate.filter(|rate| SAMPLE_RATES.contains(rate)).unwrap_or(self.mix_rate),
            };
            items.push(Item { thing: Thing::Sample(sample), verdict });
        }
        items
    }

    /// The waves that an instrument's steps start, each with its pitch at middle C or as an effect.
    fn waves_played(&self, instrument: &Instrument) -> Vec<(Wave, Pitch)> {
        let mut waves = Vec::new();
        for step in instrument.steps.iter().filter(|step| step.note != Note::NONE) {
            // A step that names no wave keeps the one that is playing, which at first is the first.
            let slot = usize::from(step.wave.saturating_sub(1));
            let Some(&wave) = instrument.waves.get(slot) else { continue };
            let follows_pattern = self.track.is_some() && !step.fixed;
            let base = if follows_pattern { MIDDLE_C.pitch().0 } else { 0 };
            waves.push((wave, Pitch(base + step.note.pitch().0 + i32::from(wave.tune))));
        }
        waves
    }
}
