//! What kind of instrument this is, judged from the bank alone so that all exports agree.

use std::collections::{BTreeMap, BTreeSet};

use super::drums::{Drum, Kit, Percussion};
use super::{C4, MAX_BAKED_FRAMES, Patch, Sampler, bake, only_wave, peak_level};
use crate::gax::{Envelope, EnvelopePoint, Instrument, Looping, Note, Pitch, Step, StepAction};
use crate::losses::Losses;

/// As a step's note, it adds nothing to the pattern's.
const UNISON: Note = Note(2);
/// A loop up to this long is a few cycles of a waveform, and no recording.
const MAX_CHIP_BYTES: u32 = 256;
/// Even a cymbal has died away after 3 seconds.
const MAX_DRUM_FRAMES: usize = 180;

#[derive(Debug, Clone)]
pub(in crate::export) struct Timbre {
    /// The instrument's number and kind: GAX stores no names.
    pub(in crate::export) name: String,
    /// The instrument, made to start a wave if it would only go on with the sound before it.
    pub(in crate::export) whole: Instrument,
    /// The same without envelope and vibrato.
    pub(in crate::export) bare: Instrument,
    /// Its only wave at a constant pitch and full level, unless it starts several.
    pub(in crate::export) steady: Option<Instrument>,
    /// The highest level that its sequence sets.
    pub(in crate::export) peak: f32,
    /// Whether `bare` sounds for ever.
    pub(in crate::export) loops: bool,
    /// For an instrument that ignores the pattern's note.
    pub(in crate::export) drum: Option<Drum>,
    /// For any other that a plain MIDI file may put in the drum kit.
    pub(in crate::export) percussion: Option<Percussion>,
    borrows_wave: bool,
}

/// Every instrument of the bank, by number.
pub(in crate::export) fn timbres(sampler: Sampler<'_>) -> BTreeMap<u8, Timbre> {
    let mut kit = Kit::default();
    let instruments = sampler.bank.numbered_instruments();
    let mut timbres = BTreeMap::new();
    for (number, instrument) in instruments {
        timbres.insert(number, Timbre::of(sampler, number, instrument, &mut kit));
    }
    // These come second, so that the true drums have the first choice of keys.
    for timbre in timbres.values_mut().filter(|timbre| timbre.drum.is_none()) {
        let probe = sampler.hold(&timbre.whole, C4, bake::LOWEST_RATE, MAX_DRUM_FRAMES);
        if probe.last().is_some_and(|last| last.sounding.is_none()) {
            let hit = sampler.patch(&timbre.whole, C4, MAX_DRUM_FRAMES);
            timbre.percussion = kit.place_percussion(&hit, timbre.loops);
        }
    }
    timbres
}

impl Timbre {
    fn of(sampler: Sampler<'_>, number: u8, instrument: &Instrument, kit: &mut Kit) -> Self {
        let borrows_wave = instrument.period == 0 || !instrument.steps.iter().any(starts_wave);
        let whole = if borrows_wave { with_first_wave(instrument) } else { instrument.clone() };
        let points = vec![EnvelopePoint { time: 0, slope: 0, level: u8::MAX }];
        let envelope = Envelope { points, ..Envelope::default() };
        let bare = Instrument { envelope, vibrato_depth: 0, ..whole.clone() };
        let probe = sampler.probe(&bare, C4);
        let is_unpitched = whole.steps.iter().all(|step| step.fixed || step.note == Note::NONE);
        let drum = is_unpitched.then(|| kit.place(&sampler.patch(&whole, C4, 120))).flatten();
        let steady = only_wave(&probe).map(|_| {
            let (note, wave) = (home_note(&whole), whole.steps[0].wave.max(1));
            Instrument { steps: vec![Step { note, wave, ..Step::default() }], ..bare.clone() }
        });
        let kind = drum.map_or_else(|| kind(&whole, steady.is_some()), |drum| drum.name);
        Self {
            name: format!("{number:03} {kind}"),
            peak: peak_level(&probe),
            loops: probe.last().is_some_and(|last| last.sounding.is_some()),
            whole,
            bare,
            steady,
            drum,
            percussion: None,
            borrows_wave,
        }
    }

    /// What the sequence, at rest, adds to the pattern's pitch. So does [`Self::steady`].
    pub(in crate::export) fn home(&self) -> Pitch {
        home_note(&self.whole).pitch()
    }

    /// The complete sound of a drum.
    pub(in crate::export) fn hit(&self, sampler: Sampler<'_>, key: i32) -> Patch {
        sampler.patch(&self.whole, key, MAX_BAKED_FRAMES)
    }

    /// Whether a legato note can be played as a new one. A sample that plays once cannot start over.
    pub(in crate::export) fn can_restart(&self) -> bool {
        self.loops && self.drum.is_none()
    }

    pub(in crate::export) fn note_losses(&self, losses: &mut Losses) {
        if self.borrows_wave {
            losses.count("instruments that carry on the previous note's wave start their own");
        }
    }
}

fn starts_wave(step: &Step) -> bool {
    step.note != Note::NONE && step.wave != 0
}

fn with_first_wave(instrument: &Instrument) -> Instrument {
    let mut steps = if instrument.period == 0 { Vec::new() } else { instrument.steps.clone() };
    steps.resize(steps.len().max(1), Step::default());
    let first = steps[0];
    steps[0] = match first.note {
        Note::NONE => Step { note: UNISON, fixed: false, wave: 1, ..first },
        _ => Step { wave: 1, ..first },
    };
    Instrument { steps, period: instrument.period.max(1), ..instrument.clone() }
}

fn relative_notes(instrument: &Instrument) -> impl Iterator<Item = Note> {
    let steps = instrument.steps.iter().filter(|step| !step.fixed && step.note != Note::NONE);
    steps.map(|step| step.note)
}

/// The step's note that stands for the pattern's own: an arpeggio or an attack goes up from it.
fn home_note(instrument: &Instrument) -> Note {
    relative_notes(instrument).min().unwrap_or(UNISON)
}

fn kind(instrument: &Instrument, has_one_wave: bool) -> &'static str {
    let mut actions = instrument.steps.iter().flat_map(Step::actions);
    let jumps = actions.any(|action| matches!(action, StepAction::Jump(_)));
    let slot = instrument.steps.iter().rfind(|step| starts_wave(step)).map(|step| step.wave - 1);
    let wave = instrument.waves.get(usize::from(slot.unwrap_or(0))).copied().unwrap_or_default();
    match wave.looping() {
        _ if jumps && relative_notes(instrument).collect::<BTreeSet<_>>().len() > 1 => "Arpeggio",
        _ if jumps && !has_one_wave => "Wave sequence",
        Looping::Sweep => "Sweep",
        Looping::Once => "One-shot",
        _ if wave.high.unsigned_abs() <= MAX_CHIP_BYTES => "Chip",
        _ => "Looped",
    }
}
