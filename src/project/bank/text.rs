//! Writing a bank file and its samples.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use super::{DEFAULT_PERIOD, FULL_LEVEL, Role, usual_slope};
use crate::gax::write::{BankDraft, Stored};
use crate::gax::{Driver, Envelope, Instrument, Looping, Note, Pitch, Wave};
use crate::project::notation::{self, Keys, quoted};
use crate::project::recording::{self, Loop, MAX_ROOT, MIDDLE_C, Tuning};
use crate::project::save::Files;
use crate::text::printable;

/// The rates that sound programs take.
const WAV_RATES: RangeInclusive<f64> = 1000.0..=192_000.0;

/// A sample's file, by its number.
type Named = BTreeMap<u8, (String, Tuning)>;

/// Where and how a bank is written.
pub(in crate::project) struct BankFile<'a> {
    pub(in crate::project) role: Role,
    pub(in crate::project) name: &'a str,
    /// For its samples.
    pub(in crate::project) folder: &'a str,
    pub(in crate::project) project_driver: &'a Driver,
    /// Comments, by instrument.
    pub(in crate::project) remarks: &'a BTreeMap<u8, String>,
}

/// The bank's samples, and then its text.
pub(in crate::project) fn files(bank: &BankDraft, file: &BankFile<'_>) -> Files {
    let BankFile { role, name, folder, project_driver, remarks } = *file;
    let mut files = Vec::new();
    let mut named = Named::new();
    let mut list = Vec::new();
    for (index, piece) in bank.stored.iter().enumerate() {
        let mut item = Keys::default();
        item.set_some("number", piece.number());
        let (key, path, bytes) = match piece {
            Stored::Sample { number, pcm } => {
                let path = format!("{folder}/{}.wav", sample_stem(bank, role, *number));
                let tuning = tuning(bank, *number, pcm);
                if let Ok(number @ 1..) = u8::try_from(*number) {
                    named.insert(number, (path.clone(), tuning));
                }
                ("file", path, recording::write(pcm, &tuning))
            }
            Stored::Speech { number, frames, .. } => {
                ("speech", format!("{folder}/speech-{number:03}.gsm"), frames.clone())
            }
            Stored::Filler(pcm) => (
                "filler",
                format!("{folder}/filler-{index}.wav"),
                recording::write(pcm, &untuned(None)),
            ),
        };
        item.set(key, quoted(&path));
        if let Stored::Speech { gate, .. } = piece {
            let bytes: Vec<_> = gate.iter().map(|byte| format!("{byte:02X}")).collect();
            item.set("gate", quoted(&bytes.join(" ")));
        }
        list.push(item.inline());
        files.push((path, bytes));
    }
    list.extend(deleted(bank).iter().map(|number| format!("{{ number = {number} }}")));
    let mut keys = Keys::default();
    keys.set_unless(
        "driver",
        quoted(&bank.driver.to_string()),
        quoted(&project_driver.to_string()),
    );
    keys.set_list("samples", list);
    let mut text = keys.lines();
    for (number, it) in &bank.instruments {
        let remark =
            remarks.get(number).map(|it| format!("   # {}", printable(it))).unwrap_or_default();
        text +=
            &format!("\n[{}.{number}]{remark}\n{}", role.section(), instrument(it, role, &named));
    }
    files.push((name.to_owned(), text.into_bytes()));
    files
}

/// An effect's sample has a number of its own, which must not be taken for the effect's.
fn sample_stem(bank: &BankDraft, role: Role, number: u16) -> String {
    const MAX_LISTED: usize = 4;
    if role == Role::Music {
        return format!("{number:03}");
    }
    let plays_it = |it: &Instrument| it.waves.iter().any(|wave| u16::from(wave.sample) == number);
    let users = bank.instruments.iter().filter(|(_, it)| number != 0 && plays_it(it));
    let users: Vec<_> = users.map(|(effect, _)| effect.to_string()).collect();
    match users.len() {
        0 => format!("unused-sample-{number}"),
        1 => format!("effect-{}-sample-{number}", users[0]),
        2..=MAX_LISTED => format!("effects-{}-sample-{number}", users.join("-")),
        _ => format!("effects-{}-and-more-sample-{number}", users[..MAX_LISTED].join("-")),
    }
}

/// The numbers that waves name and no sample has. Listing them keeps a new file from taking one.
fn deleted(bank: &BankDraft) -> BTreeSet<u16> {
    let mut numbers: BTreeSet<_> = bank.named_samples().collect();
    for number in bank.stored.iter().filter_map(Stored::number).chain([0]) {
        numbers.remove(&number);
    }
    numbers
}

fn untuned(looped: Option<Loop>) -> Tuning {
    let mut tuning = Tuning::neutral();
    tuning.looped = looped;
    tuning
}

/// The rate and the loop with which the first wave that uses a sample plays it, so that the file
/// sounds right by itself.
fn tuning(bank: &BankDraft, number: u16, pcm: &[i8]) -> Tuning {
    let slots =
        bank.instruments.values().flat_map(|it| (1..).zip(&it.waves).map(move |slot| (it, slot)));
    let mut users = slots.filter(|(_, (_, wave))| number != 0 && u16::from(wave.sample) == number);
    let Some((instrument, (slot, wave))) = users.next() else { return untuned(None) };
    let looped = Loop { low: wave.low, high: wave.high, ping_pong: wave.ping_pong };
    let is_plain = matches!(wave.looping(), Looping::Forward | Looping::PingPong);
    let looped = (is_plain && looped.is_inside(pcm.len())).then_some(looped);
    let first_step = instrument.steps.iter().find(|step| step.wave == slot);
    let fixed =
        first_step.filter(|step| step.fixed && Note::OFF < step.note && step.note <= MAX_ROOT);
    let root = fixed.map_or(MIDDLE_C, |step| step.note);
    match Pitch(root.pitch().0 + i32::from(wave.tune)).sample_rate().round() {
        rate if WAV_RATES.contains(&rate) => Tuning::new(rate as u32, root, looped),
        _ => untuned(looped),
    }
}

fn instrument(instrument: &Instrument, role: Role, named: &Named) -> String {
    let used =
        instrument.waves.iter().rposition(|it| *it != Wave::default()).map_or(0, |at| at + 1);
    let mut keys = Keys::default();
    match &instrument.waves[..used] {
        [only] => keys = wave(only, named),
        waves => keys.set_list("waves", waves.iter().map(|it| wave(it, named).inline())),
    }
    envelope(&mut keys, &instrument.envelope);
    let Instrument { vibrato_delay: delay, vibrato_depth: depth, vibrato_rate: rate, .. } =
        *instrument;
    if [delay, depth, rate] != [0; 3] {
        keys.set("vibrato", format_args!("{{ delay = {delay}, depth = {depth}, rate = {rate} }}"));
    }
    keys.set_unless("period", instrument.period, DEFAULT_PERIOD);
    let root = named.get(&instrument.waves[0].sample).map_or(MIDDLE_C, |(_, it)| it.root);
    if instrument.steps != [role.default_step(root)] {
        keys.set_list("steps", instrument.steps.iter().map(|step| quoted(&notation::step(step))));
    }
    keys.lines()
}

/// The root and the loop are written although the file has them, since most editors drop both.
fn wave(wave: &Wave, named: &Named) -> Keys {
    let mut keys = Keys::default();
    let tuning = named.get(&wave.sample).map(|(_, tuning)| tuning);
    match named.get(&wave.sample) {
        Some((path, _)) => keys.set("sample", quoted(path)),
        None => keys.set("sample", wave.sample),
    }
    if let Some(root) = tuning.map(|it| it.root).filter(|&root| root != MIDDLE_C) {
        keys.set("root", quoted(&root.to_string()));
    }
    keys.set_unless("tune", i32::from(wave.tune) - tuning.map_or(0, |it| it.tune(it.root)), 0);
    keys.set_unless("start", wave.start, 0);
    if (wave.low, wave.high) != (0, 0) {
        keys.set("loop", format_args!("[{}, {}]", wave.low, wave.high));
    } else if tuning.is_some_and(|it| it.looped.is_some()) {
        keys.set("loop", false);
    }
    keys.set_unless("ping_pong", wave.ping_pong, false);
    if wave.sweep || (wave.width, wave.stride, wave.interval) != (0, 0, 0) {
        let mut sweep = Keys::default();
        sweep.set("width", wave.width);
        sweep.set("stride", wave.stride);
        sweep.set("interval", wave.interval);
        sweep.set_unless("off", !wave.sweep, false);
        keys.set("sweep", sweep.inline());
    }
    keys
}

fn envelope(keys: &mut Keys, envelope: &Envelope) {
    let points = &envelope.points;
    let point = |index: usize| {
        let it = points[index];
        if it.slope == usual_slope(points[..index].last(), it.time, it.level) {
            format!("[{}, {}]", it.time, it.level)
        } else {
            format!("[{}, {}, {}]", it.time, it.level, it.slope)
        }
    };
    if *points != [FULL_LEVEL] {
        keys.set_list("envelope", (0..points.len()).map(point));
    }
    let Envelope { sustain, loop_start, loop_end, .. } = *envelope;
    for (key, index) in [("sustain", sustain), ("loop_start", loop_start), ("loop_end", loop_end)] {
        keys.set_some(key, index);
    }
}
