//! Playing a game's songs and effects both ways, as a job.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;
use serde::Serialize;

use super::threads;
use crate::cartridge::verify::Verdict;
use crate::cartridge::{Cartridge, EntryPoints};
use crate::cue::{Cue, frames_until_silence};
use crate::engine::{Call, Engine, Params, Setup, Timing};
use crate::game::{Game, Track};
use crate::gax::{BankNumber, Driver, FRAMES_PER_SECOND, FxBank};
use crate::image::Address;

const SECOND: u64 = 60;
/// How far a song is followed after its first pass: into its loop, or as its last notes ring.
const AFTER_THE_PASS: u64 = 5 * SECOND;
/// A longer pass is broken data.
const MAX_SONG: u64 = 30 * 60 * SECOND;
/// An effect that sounds for longer is taken to loop, and is compared for less.
const MAX_EFFECT: u64 = 120 * SECOND;
const LOOPING_EFFECT: u64 = 5 * SECOND;
/// Frames after an effect's end, in which both must have fallen silent.
const AFTER_THE_EFFECT: u64 = 4;

/// What `verify` finds. It holds no title and no sound, so that it can be passed on.
#[derive(Debug, Serialize)]
pub(crate) struct Report {
    pub(crate) gaxdeck: &'static str,
    pub(crate) name: String,
    pub(crate) code: Option<String>,
    pub(crate) crc32: String,
    pub(crate) drivers: Vec<Driver>,
    /// Those of the first song's driver.
    pub(crate) entry_points: EntryPoints,
    pub(crate) songs: Vec<SongReport>,
    pub(crate) effects: Vec<EffectReport>,
}

#[derive(Debug, Serialize)]
pub(crate) struct SongReport {
    pub(crate) number: usize,
    pub(crate) address: Address,
    pub(crate) params: Params,
    #[serde(flatten)]
    pub(crate) verdict: Verdict,
}

#[derive(Debug, Serialize)]
pub(crate) struct EffectReport {
    pub(crate) bank: BankNumber,
    pub(crate) fx_bank: Address,
    #[serde(flatten)]
    pub(crate) verdict: Verdict,
}

impl Report {
    /// Whether something was compared, and nothing differs.
    pub(crate) fn is_pass(&self) -> bool {
        let of_songs = self.songs.iter().map(|song| &song.verdict);
        let mut all = of_songs.chain(self.effects.iter().map(|effect| &effect.verdict));
        !all.clone().any(|verdict| matches!(verdict, Verdict::Differs(_)))
            && all.any(|verdict| matches!(verdict, Verdict::Identical { .. }))
    }
}

struct Trial<'a> {
    cartridge: &'a Cartridge,
    cue: Cue,
    frames: u64,
}

/// Compares `tracks`, and every effect of `fx_banks`. `progress` is told the share that is done.
pub(crate) fn run(
    game: &Game,
    tracks: &[&Track],
    fx_banks: &[Arc<FxBank>],
    progress: &(dyn Fn(f64) + Sync),
) -> Report {
    let numbers = fx_banks.iter().flat_map(|bank| bank.effects().map(move |(n, _)| (bank, n)));
    let effects: Vec<_> = numbers.collect();
    let of_songs = tracks.iter().map(|track| song_trial(track));
    let of_effects = effects.iter().map(|&(bank, number)| effect_trial(game, bank, number));
    let trials: Vec<Trial> = of_songs.chain(of_effects).collect();

    let total: u64 = trials.iter().map(|trial| trial.frames).sum();
    let done = AtomicU64::new(0);
    let tick = || progress(done.fetch_add(1, Ordering::Relaxed) as f64 / total as f64);
    let play = |trial: &Trial| trial.cartridge.verify(&trial.cue, trial.frames, tick);
    threads::prepare_pool();
    let mut verdicts: Vec<_> = trials.par_iter().with_max_len(1).map(play).collect();
    let of_effects = verdicts.split_off(tracks.len());

    let song_report = |(track, verdict): (&&Track, Verdict)| SongReport {
        number: track.number,
        address: track.song.address,
        params: track.params.clone(),
        verdict,
    };
    let effect_report = |((bank, number), verdict): ((&Arc<FxBank>, BankNumber), Verdict)| {
        EffectReport { bank: number, fx_bank: bank.address, verdict }
    };
    let linked = trials.first().and_then(|trial| trial.cartridge.linked(&trial.cue.setup).ok());
    Report {
        gaxdeck: env!("CARGO_PKG_VERSION"),
        name: game.name().to_owned(),
        code: game.code().map(str::to_owned),
        crc32: format!("{:08X}", game.crc32()),
        drivers: game.drivers().into_iter().cloned().collect(),
        entry_points: linked.map(|linked| linked.entry_points.clone()).unwrap_or_default(),
        songs: tracks.iter().zip(verdicts).map(song_report).collect(),
        effects: effects.into_iter().zip(of_effects).map(effect_report).collect(),
    }
}

fn song_trial(track: &Track) -> Trial<'_> {
    let pass = Timing::adjusted(&track.song, track.params.speed_adjust.unwrap_or(0)).frames;
    let mut frames = (pass + AFTER_THE_PASS).min(MAX_SONG);
    // A trimmed set has lost whatever its songs read only later.
    if let Some(tags) = track.tags()
        && let Some(length) = tags.length().filter(|length| !length.is_zero())
    {
        let ripped = length.saturating_add(tags.fade()).as_secs_f64() * FRAMES_PER_SECOND;
        frames = frames.min(ripped as u64);
    }
    Trial { cartridge: &track.cartridge, cue: track.setup().into(), frames }
}

/// An effect alone, with the parameters of the first song that has its bank.
fn effect_trial<'a>(game: &'a Game, bank: &Arc<FxBank>, number: BankNumber) -> Trial<'a> {
    let has_bank =
        |track: &&Track| track.fx_bank.as_ref().is_some_and(|own| Arc::ptr_eq(own, bank));
    let track = game.tracks().iter().find(has_bank);
    let mut setup = Setup::new(None, Some(Arc::clone(bank)));
    setup.params = track.map(Track::effect_params).unwrap_or_default();
    let start = Call::Fx { id: number.0.into() };
    let length = Engine::new(&setup).ok().and_then(|mut engine| {
        engine.call(&start);
        frames_until_silence(&mut engine, MAX_EFFECT)
    });
    let mut cue = Cue::new(setup);
    cue.push(0, start);
    let frames = length.map_or(LOOPING_EFFECT, |frames| frames + AFTER_THE_EFFECT);
    Trial { cartridge: game.cartridge(), cue, frames }
}
