//! The effects of several banks, reduced to what makes their sound.

use std::collections::{BTreeSet, HashMap};

use super::similar::{Recordings, SampleId, Tuning};
use super::{Match, MatchKind};
use crate::gax::{BankNumber, FxBank, Instrument, Looping, Wave};

/// An effect without what ties it to its bank, or does not change its sound.
#[derive(Debug, PartialEq)]
struct Sound {
    number: BankNumber,
    samples: [Option<SampleId>; 4],
    settings: Instrument,
}

impl Sound {
    /// What it is looked up by: each of its samples, or `None` if it has none.
    fn keys(&self) -> Vec<Option<SampleId>> {
        let keys: Vec<_> = self.samples.into_iter().filter(Option::is_some).collect();
        if keys.is_empty() { vec![None] } else { keys }
    }
}

#[derive(Debug)]
struct SoundBank {
    /// In order of number.
    sounds: Vec<Sound>,
    /// The places in `sounds` under each of their keys.
    users: HashMap<Option<SampleId>, Vec<usize>>,
}

impl SoundBank {
    fn of(game: usize, fx: &FxBank, recordings: &mut Recordings) -> Self {
        let mut bank = Self { sounds: Vec::new(), users: HashMap::new() };
        let mut ids = HashMap::new();
        for (place, (number, effect)) in fx.effects().enumerate() {
            let mut samples = [None; 4];
            for (slot, wave) in effect.waves.iter().enumerate().filter(|(_, it)| it.sample != 0) {
                let Some(sample) = fx.bank.sample(wave.sample).filter(|it| it.len > 0) else {
                    continue;
                };
                let step = effect.steps.iter().find(|step| usize::from(step.wave) == slot + 1);
                let note = step.map_or(0, |step| step.note.pitch().0);
                let tuning = Tuning { note, tune: wave.tune.into() };
                let add = || recordings.add(game, fx.bank.pcm(sample), tuning);
                samples[slot] = Some(*ids.entry(sample).or_insert_with(add));
            }
            let sound = Sound { number, samples, settings: settings(effect, samples) };
            for key in sound.keys() {
                bank.users.entry(key).or_default().push(place);
            }
            bank.sounds.push(sound);
        }
        bank
    }
}

#[derive(Debug)]
pub(super) struct Sounds {
    banks: Vec<SoundBank>,
    /// For each sample, the others that are the same recording.
    similar: Vec<BTreeSet<SampleId>>,
}

impl Sounds {
    pub(super) fn of(banks: &[&FxBank]) -> Self {
        let mut recordings = Recordings::default();
        let mut reduced = Vec::new();
        for (game, fx) in banks.iter().enumerate() {
            reduced.push(SoundBank::of(game, fx, &mut recordings));
        }
        Self { banks: reduced, similar: recordings.similar() }
    }

    fn sound(&self, game: usize, number: BankNumber) -> Option<&Sound> {
        let sounds = &self.banks[game].sounds;
        sounds.binary_search_by_key(&number, |sound| sound.number).ok().map(|index| &sounds[index])
    }

    /// Whether most effects are identical and have the same bank numbers in both games, as in two
    /// copies of one.
    pub(super) fn share_numbering(&self, a: usize, b: usize) -> bool {
        let sounds = &self.banks[a].sounds;
        let kept = sounds.iter().filter(|&sound| self.sound(b, sound.number) == Some(sound));
        2 * kept.count() > sounds.len()
    }

    fn kind(&self, a: &Sound, b: &Sound) -> Option<MatchKind> {
        if a.samples == b.samples && a.settings == b.settings {
            return Some(MatchKind::Identical);
        }
        let own = || a.samples.iter().flatten();
        let is_in_b = |sample: &SampleId| b.samples.contains(&Some(*sample));
        if own().any(is_in_b) {
            Some(MatchKind::SameSample)
        } else if own().flat_map(|&sample| &self.similar[sample]).any(is_in_b) {
            Some(MatchKind::Similar)
        } else {
            None
        }
    }

    pub(super) fn matches(&self, a: usize, b: usize) -> Vec<Match> {
        let others = &self.banks[b];
        let mut matches = Vec::new();
        for own in &self.banks[a].sounds {
            let similar = own.samples.iter().flatten().flat_map(|&sample| &self.similar[sample]);
            let keys = own.keys().into_iter().chain(similar.copied().map(Some));
            let places: BTreeSet<_> =
                keys.filter_map(|key| others.users.get(&key)).flatten().collect();
            for other in places.into_iter().map(|&place| &others.sounds[place]) {
                if let Some(kind) = self.kind(own, other) {
                    matches.push(Match { a: own.number, b: other.number, kind });
                }
            }
        }
        matches
    }

    /// The names of the settings in which two effects differ. Each is given with its game.
    pub(super) fn differences(
        &self,
        (a_game, a): (usize, BankNumber),
        (b_game, b): (usize, BankNumber),
    ) -> Vec<&'static str> {
        let (Some(a), Some(b)) = (self.sound(a_game, a), self.sound(b_game, b)) else {
            return Vec::new();
        };
        let notes = |effect: &Instrument| {
            effect.steps.iter().map(|step| (step.note, step.fixed)).collect::<Vec<_>>()
        };
        let commands = |effect: &Instrument| {
            effect.steps.iter().map(|step| (step.wave, step.commands)).collect::<Vec<_>>()
        };
        let vibrato =
            |effect: &Instrument| [effect.vibrato_delay, effect.vibrato_depth, effect.vibrato_rate];
        let tunings = |effect: &Instrument| effect.waves.map(|wave| wave.tune);
        let loops = |effect: &Instrument| effect.waves.map(|wave| Wave { tune: 0, ..wave });
        let a = &a.settings;
        let b = &b.settings;
        let tests = [
            ("note", notes(a) != notes(b)),
            ("tuning", tunings(a) != tunings(b)),
            ("commands", commands(a) != commands(b) || a.period != b.period),
            ("envelope", a.envelope != b.envelope),
            ("vibrato", vibrato(a) != vibrato(b)),
            ("loop", loops(a) != loops(b)),
        ];
        tests.into_iter().filter(|(_, differs)| *differs).map(|(name, _)| name).collect()
    }
}

/// Clears the fields that the driver never reads, which differ from one converter to the next.
fn settings(effect: &Instrument, samples: [Option<SampleId>; 4]) -> Instrument {
    let mut settings = effect.clone();
    for (wave, sample) in settings.waves.iter_mut().zip(samples) {
        let Wave { tune, start, low, high, ping_pong, .. } = *wave;
        *wave = match sample.map(|_| wave.looping()) {
            None => Wave::default(),
            Some(Looping::Once) => Wave { tune, start, ..Wave::default() },
            Some(Looping::Sweep) => Wave { sample: 0, ..*wave },
            Some(_) => Wave { tune, start, low, high, ping_pong, ..Wave::default() },
        };
    }
    if settings.vibrato_depth == 0 {
        settings.vibrato_delay = 0;
        settings.vibrato_rate = 0;
    }
    for point in &mut settings.envelope.points {
        point.slope = 0;
    }
    settings
}
