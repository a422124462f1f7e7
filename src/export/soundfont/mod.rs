//! SoundFont 2 files.
//!
//! Each melodic instrument has two presets. The one that MIDI exports select is plain, since they
//! send every frame's level and pitch. The one in the next bank is for a keyboard, and has the
//! envelope, the vibrato and the whole sequence.

mod articulation;
mod file;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::patch::{Budget, C4, CUT_SHORT, Patch, Sampler, Timbre, timbres};
use super::transcript::{Transcript, Usage};
use super::{Exported, Piece, Soundtrack};
use crate::error::{Error, Result};
use crate::losses::Losses;

use crate::gax::Instrument;
use file::{Font, Zone};

/// So that C-4 is middle C.
pub(super) const MIDI_KEY_OF_C0: i32 = 12;
const DRUM_KIT: Program = Program { bank: 128, number: 0 };
/// Baked recordings for a preset that MIDI exports play.
const MANY_KEYS: usize = 24;
/// For one that only a keyboard plays.
const FEW_KEYS: usize = 5;

/// Where a preset is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Program {
    pub(super) bank: u8,
    pub(super) number: u8,
}

impl Program {
    /// Programs are shown counted from 1, so the first 128 instruments keep their numbers.
    pub(super) fn of(instrument: u8) -> Self {
        let index = instrument.saturating_sub(1);
        Self { bank: index / 128 * 2, number: index % 128 }
    }

    pub(super) fn for_keyboard(self) -> Self {
        Self { bank: self.bank + 1, ..self }
    }
}

/// Every instrument of the bank that `songs` share, as a SoundFont.
///
/// It plays the [`midi`](super::midi()) file of any song of that bank. Sequences are baked at the
/// keys that `songs` use, so those songs are the most faithful.
///
/// # Errors
/// If `songs` is empty or has several banks, if every song is longer than 30 minutes, or if the
/// samples come to more than 512 MiB.
pub fn soundfont<S: Soundtrack>(soundtrack: &S, songs: &[&S::Song]) -> Result<Exported> {
    let pieces: Vec<_> = songs.iter().map(|song| soundtrack.piece(song)).collect();
    soundfont_of(&pieces)
}

pub(crate) fn soundfont_of(pieces: &[Piece]) -> Result<Exported> {
    let first = pieces.first().ok_or_else(|| Error::request("there are no songs, only effects"))?;
    build(first, pieces).map_err(|error| error.in_file(&first.origin.location))
}

fn build(first: &Piece, pieces: &[Piece]) -> Result<Exported> {
    if let Some(other) = pieces.iter().find(|piece| !piece.shares_bank_with(first)) {
        return Err(Error::request(format!(
            "songs {} and {} have different instruments, and need a SoundFont each",
            first.number, other.number
        )));
    }
    let sampler = Sampler::for_piece(first);
    let timbres = timbres(sampler);
    if timbres.is_empty() {
        return Err(Error::request(format!("song {} has no instruments", first.number)));
    }
    let mut usage = BTreeMap::new();
    let mut failures = Vec::new();
    for piece in pieces {
        let splits = |number| timbres.get(&number).is_some_and(Timbre::can_restart);
        match Transcript::of(piece) {
            Ok(transcript) => transcript.add_usage(&mut usage, splits),
            Err(error) => failures.push(error),
        }
    }
    if failures.len() == pieces.len() {
        return Err(failures.swap_remove(0));
    }
    let mut builder = Builder {
        sampler,
        font: Font::default(),
        losses: Losses::default(),
        budget: Budget::default(),
    };
    first.origin.state_trimming(&mut builder.losses);
    for failure in failures {
        builder.losses.state(&format!("nothing is baked for one song: {failure}"));
    }
    for (&number, timbre) in timbres.iter().filter(|(_, timbre)| timbre.drum.is_none()) {
        builder.add_melodic(Program::of(number), timbre, usage.entry(number).or_default())?;
    }
    builder.add_kit(&timbres, &usage)?;
    // A synthesiser selects these two when it starts, and complains if they are missing.
    builder.font.fill(Program::of(1));
    builder.font.fill(DRUM_KIT);
    if !builder.font.fits() {
        return Err(Error::limit("the instruments need more than a SoundFont's 65535 generators"));
    }
    let bytes = builder.font.into_bytes(&first.origin.name, &first.artist);
    Ok(Exported { bytes, losses: builder.losses.into_list() })
}

struct Builder<'a> {
    sampler: Sampler<'a>,
    font: Font,
    losses: Losses,
    budget: Budget,
}

impl Builder<'_> {
    fn add_melodic(&mut self, program: Program, timbre: &Timbre, usage: &Usage) -> Result<()> {
        let name = &timbre.name;
        let keys = if timbre.steady.is_some() { FEW_KEYS } else { MANY_KEYS };
        let sequenced = self.zones(name, &timbre.bare, usage, keys)?;
        let driven = match &timbre.steady {
            Some(steady) => self.zones(name, steady, usage, MANY_KEYS)?,
            None => sequenced.clone(),
        };
        self.font.add_preset(name, program, &articulation::driven(), driven);
        let played = articulation::played(&timbre.whole, &mut self.losses);
        self.font.add_preset(&format!("{name} kb"), program.for_keyboard(), &played, sequenced);
        timbre.note_losses(&mut self.losses);
        Ok(())
    }

    /// Zones that cover the keyboard, each key going to the nearest recording.
    fn zones(
        &mut self,
        name: &str,
        of: &Instrument,
        usage: &Usage,
        most: usize,
    ) -> Result<Vec<Zone>> {
        let patches = self.sampler.patches(of, usage, most);
        let mut zones = Vec::new();
        let mut low = 0;
        for (index, patch) in patches.iter().enumerate() {
            let root = patch.key + MIDI_KEY_OF_C0;
            let midway = |next: &Patch| (patch.key + next.key).div_euclid(2) + MIDI_KEY_OF_C0;
            let high = patches.get(index + 1).map_or(127, midway).min(127);
            if low <= high {
                zones.push(self.zone(name, patch, root, low as u8..=high as u8)?);
                low = high + 1;
            }
        }
        Ok(zones)
    }

    fn zone(
        &mut self,
        name: &str,
        patch: &Patch,
        root: i32,
        keys: RangeInclusive<u8>,
    ) -> Result<Zone> {
        self.budget.spend(patch.bytes())?;
        if patch.is_cut_short {
            self.losses.state(CUT_SHORT);
        }
        Ok(self.font.add_sample(name, patch, root, keys))
    }

    fn add_kit(
        &mut self,
        timbres: &BTreeMap<u8, Timbre>,
        usage: &BTreeMap<u8, Usage>,
    ) -> Result<()> {
        let mut zones = Vec::new();
        for (number, timbre) in timbres {
            let (drum, key) = match (timbre.drum, timbre.percussion) {
                (Some(drum), _) => (drum, C4),
                (None, Some(it)) => (it.drum, usage.get(number).map_or(C4, Usage::usual_key)),
                (None, None) => continue,
            };
            let hit = timbre.hit(self.sampler, key);
            zones.push(self.zone(&timbre.name, &hit, drum.key.into(), drum.key..=drum.key)?);
        }
        if !zones.is_empty() {
            self.font.add_preset("Drums", DRUM_KIT, &articulation::driven(), zones);
        }
        Ok(())
    }
}
