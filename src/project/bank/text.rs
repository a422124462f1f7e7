//! Writing a bank file and its samples.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use super::{DEFAULT_PERIOD, FULL_LEVEL, Role, usual_slope};
use crate::gax::write::{BankDraft, Stored};
use crate::gax::{Driver, Envelope, Instrument, Looping, Note, Pitch, Wave};
use crate::project::notation::{self, Keys, MIDDLE_C, quoted};
use crate::project::wav::{self, Loop, MAX_ROOT, Tuning};

/// The rates that sound programs take.
const WAV_RATES: RangeInclusive<f64> = 1000.0..=192_000.0;

/// A sample's file, by its number.
type Named = BTreeMap<u8, (String, Tuning)>;

/// The bank's samples in `folder`, then its text under `name`.
pub(in crate::project) fn files(
    bank: &BankDraft,
    role: Role,
    name: &str,
    folder: &str,
    project_driver: &Driver,
) -> Vec<(String, Vec<u8>)> {
    let mut files = Vec::new();
    let mut named = Named::new();
    let mut list = Vec::new();
    for (index, piece) in bank.stored.iter().enumerate() {
        let mut item = Keys::default();
        piece.number().into_iter().for_each(|number| item.set("number", number));
        let (key, path, bytes) = match piece {
            Stored::Sample { number, pcm } => {
                let (path, tuning) =
                    (format!("{folder}/{number:03}.wav"), tuning(bank, *number, pcm));
                if let Ok(number @ 1..) = u8::try_from(*number) {
                    named.insert(number, (path.clone(), tuning));
                }
                ("file", path, wav::write(pcm, &tuning))
            }
            Stored::Speech { number, frames, .. } => {
                ("speech", format!("{folder}/{number:03}.gsm"), frames.clone())
            }
            Stored::Filler(pcm) => {
                ("filler", format!("{folder}/filler-{index}.wav"), wav::write(pcm, &untuned(None)))
            }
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
        text += &format!("\n[{}.{number}]\n{}", role.section(), instrument(it, role, &named));
    }
    files.push((name.to_owned(), text.into_bytes()));
    files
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
    Tuning::new(MIDDLE_C.pitch().sample_rate().round() as u32, MIDDLE_C, looped)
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
    let looped = Some(looped).filter(|it| is_plain && wav::is_inside(it, pcm.len()));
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
        match it.slope == usual_slope(points[..index].last(), it.time, it.level) {
            true => format!("[{}, {}]", it.time, it.level),
            false => format!("[{}, {}, {}]", it.time, it.level, it.slope),
        }
    };
    if *points != [FULL_LEVEL] {
        keys.set_list("envelope", (0..points.len()).map(point));
    }
    let Envelope { sustain, loop_start, loop_end, .. } = *envelope;
    for (key, index) in [("sustain", sustain), ("loop_start", loop_start), ("loop_end", loop_end)] {
        index.into_iter().for_each(|index| keys.set(key, index));
    }
}
