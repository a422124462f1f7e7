//! For each sample, the others that are most worth laying over it.

use rayon::prelude::*;

use super::spectrum::{Guess, Spectrum};
use super::{Entry, OCTAVE, SampleId};

/// The most partners tried for one sample, of each sort.
const MAX_PARTNERS: usize = 48;

/// Two samples, the lower first, and the ratio at which they might be one recording.
#[derive(Debug, Clone, Copy)]
pub(super) struct Partner {
    pub(super) a: SampleId,
    pub(super) b: SampleId,
    pub(super) guess: Guess,
}

impl Partner {
    /// Guesses with the same key would end in the same alignment.
    pub(super) fn key(&self) -> (SampleId, SampleId, i32) {
        (self.a, self.b, (self.guess.octaves * 2.0 * OCTAVE).round() as i32)
    }
}

/// Two lists for each sample, best first: its partners at a foretold ratio, and at any ratio.
pub(super) fn likeliest(entries: &[Entry], spectra: &[Option<Spectrum>]) -> Vec<Vec<Partner>> {
    // Later samples have more pairs, so each share takes from all over.
    let shares = rayon::current_num_threads();
    let share = |first: usize| {
        let mut lists = Lists::new(entries.len());
        for b in (first..entries.len()).step_by(shares) {
            lists.consider_those_before(b, entries, spectra);
        }
        lists
    };
    let all = (0..shares).into_par_iter().map(share).reduce_with(Lists::merged);
    let lists = all.into_iter().flat_map(|all| all.foretold.into_iter().chain(all.searched));
    lists.map(Shortlist::into_best).collect()
}

struct Lists {
    foretold: Vec<Shortlist>,
    searched: Vec<Shortlist>,
}

impl Lists {
    fn new(samples: usize) -> Self {
        let empty = vec![Shortlist { partners: Vec::new(), least: i8::MIN }; samples];
        Self { foretold: empty.clone(), searched: empty }
    }

    fn consider_those_before(
        &mut self,
        b: SampleId,
        entries: &[Entry],
        spectra: &[Option<Spectrum>],
    ) {
        let Some(spectrum) = &spectra[b] else { return };
        let track = spectrum.track();
        for a in (0..b).filter(|&a| entries[a].may_match(&entries[b])) {
            let Some(own) = &spectra[a] else { continue };
            let scores = own.slide(&track);
            let foretold = &mut self.foretold;
            if foretold[a].wants(scores.highest) || foretold[b].wants(scores.highest) {
                let ratios = entries[a].foretold(&entries[b]).into_iter();
                let guesses = ratios.filter_map(|octaves| scores.at(octaves));
                if let Some(guess) = guesses.max_by_key(|guess| guess.score) {
                    foretold[a].offer(Partner { a, b, guess });
                    foretold[b].offer(Partner { a, b, guess });
                }
            }
            let searched = &mut self.searched;
            if searched[a].wants(scores.highest) || searched[b].wants(scores.highest) {
                let partner = Partner { a, b, guess: scores.best() };
                searched[a].offer(partner);
                searched[b].offer(partner);
            }
        }
    }

    fn merged(mut self, other: Self) -> Self {
        let lists = self.foretold.iter_mut().chain(&mut self.searched);
        for (list, other) in lists.zip(other.foretold.into_iter().chain(other.searched)) {
            for partner in other.partners {
                list.offer(partner);
            }
        }
        self
    }
}

/// The best partners so far, and some that will be dropped at the next trimming.
#[derive(Debug, Clone)]
struct Shortlist {
    partners: Vec<Partner>,
    /// A lower score than this cannot be among the best.
    least: i8,
}

impl Shortlist {
    fn wants(&self, score: i8) -> bool {
        score >= self.least
    }

    fn offer(&mut self, partner: Partner) {
        if self.wants(partner.guess.score) {
            self.partners.push(partner);
            if self.partners.len() == 2 * MAX_PARTNERS {
                self.trim();
            }
        }
    }

    /// The order is total, so the result does not depend on how the work was shared.
    fn trim(&mut self) {
        self.partners.sort_unstable_by_key(|it| std::cmp::Reverse((it.guess.score, it.a, it.b)));
        self.partners.truncate(MAX_PARTNERS);
        if let Some(last) = self.partners.get(MAX_PARTNERS - 1) {
            self.least = last.guess.score;
        }
    }

    fn into_best(mut self) -> Vec<Partner> {
        self.trim();
        self.partners
    }
}
