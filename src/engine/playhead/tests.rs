//! Runs and cycles are shortcuts. Here they face the specifications' rules, one read at a time.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::engine::{Route, VoiceId};
use crate::gax::{Pitch, Sample};
use crate::image::Address;

const SAMPLES: i32 = 96;

/// The position of each read, where the voice ends up, and whether its sample has ended.
type Outcome = (Vec<i32>, Playhead, bool);

fn gax3_by_the_book(it: &Sounding) -> Outcome {
    let (wave, mut head, mut reads) = (it.wave, it.playhead, Vec::new());
    let loops = !wave.sweep && wave.low < wave.high;
    let bounces = !head.sweeping && loops && wave.ping_pong;
    let (end, back) = match (head.sweeping, loops) {
        (true, _) => (head.window + wave.width, wave.width),
        (_, true) => (wave.high, wave.high - wave.low),
        _ => (
            it.sample.len as i32,
            (it.sample.address.0 + it.sample.len - it.sample.silent_block.0) as i32,
        ),
    };
    for _ in 0..SAMPLES {
        reads.push(head.position);
        if !bounces {
            head.position += it.step;
            head.position -= if head.position >= end * 2048 { back * 2048 } else { 0 };
            continue;
        }
        head.backward = if head.backward {
            head.position - it.step >= wave.low * 2048
        } else {
            head.position + it.step >= wave.high * 2048
        };
        head.position += if head.backward { -it.step } else { it.step };
    }
    (reads, head, !bounces && head.position < 0)
}

/// `None` where the driver would hang or stall, which the specification leaves open.
fn gax2_by_the_book(it: &Sounding) -> Option<Outcome> {
    let (wave, mut head, mut reads) = (it.wave, it.playhead, Vec::new());
    let loops = !wave.sweep && wave.low < wave.high;
    for _ in 0..65_536 {
        let edge = 2048
            * match (head.backward, loops, head.sweeping) {
                (true, ..) => wave.low,
                (_, true, _) => wave.high,
                (.., true) => head.window + wave.width,
                _ => it.sample.len as i32,
            };
        let step = if head.backward { -it.step } else { it.step };
        while reads.len() < SAMPLES as usize {
            let inside = if head.backward { head.position > edge } else { head.position < edge };
            if !inside && (!head.sweeping || wave.width == 0) {
                break;
            }
            head.position -= if inside { 0 } else { 2048 * wave.width };
            reads.push(head.position);
            head.position += step;
        }
        match (loops, wave.ping_pong, head.sweeping) {
            _ if reads.len() == SAMPLES as usize => return Some((reads, head, false)),
            (true, true, _) => {
                (head.position, head.backward) = (head.position - 2 * step, !head.backward)
            }
            (true, ..) if head.backward => return None,
            (true, ..) => head.position -= 2048 * (wave.high - wave.low),
            (.., true) => head.position -= 2048 * wave.width,
            _ => return Some((reads, head, true)),
        }
    }
    None
}

fn by_shortcuts(it: &Sounding) -> Outcome {
    let mut reads = Vec::new();
    it.walk(|run| reads.extend((0..run.count as i32).map(|index| run.position + index * run.step)));
    if let Some(cycle) = it.cycle() {
        let straight = |index: i32| cycle.position + index * it.step;
        let read = |index| {
            if straight(index) < cycle.end {
                straight(index)
            } else {
                cycle.position_after(index * it.step)
            }
        };
        assert_eq!((0..SAMPLES).map(read).collect::<Vec<_>>(), reads);
    }
    let mut head = it.playhead;
    let ended = it.advance(&mut head);
    if it.is_straight() {
        assert!(
            reads
                .iter()
                .copied()
                .eq((0..SAMPLES).map(|index| it.playhead.position + index * it.step))
        );
    }
    (reads, head, ended)
}

prop_compose! {
    /// Small numbers and whole steps, so that edges are met often and exactly.
    fn sounding(generation: Generation)(
        (low, high, width, window, len) in (0..24, 0..64, 0..16, 0..40, 0..64_u32),
        (sweep, ping_pong, backward, sweeping) in any::<(bool, bool, bool, bool)>(),
        position in prop_oneof![-4000..160_000, (0..128).prop_map(|halves| halves * 1024)],
        step in prop_oneof![25..6000, 25..60_000, (1..9).prop_map(|halves| halves * 1024)],
    ) -> Sounding {
        Sounding {
            voice: VoiceId::Channel(0),
            route: Route::Dry,
            instrument: 1,
            triggered: false,
            wave_started: false,
            wave: Wave { sweep, ping_pong, low, high, width, stride: 1, interval: 1, ..Wave::default() },
            sample: Sample { address: Address(0x1100), len, silent_block: Address(0x1000) },
            playhead: Playhead { position, backward, sweeping, window },
            pitch: Pitch(0),
            step,
            level: 1,
            samples: SAMPLES,
            half_rate: false,
            generation,
        }
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 20_000, ..Config::default() })]

    #[test]
    fn gax3_reads_what_the_rules_say(it in sounding(Generation::Gax3)) {
        prop_assert_eq!(by_shortcuts(&it), gax3_by_the_book(&it));
    }

    #[test]
    fn gax2_reads_what_the_rules_say_and_ends_where_the_driver_would_hang(it in sounding(Generation::Gax2)) {
        let found = by_shortcuts(&it);
        match gax2_by_the_book(&it) {
            Some(expected) => prop_assert_eq!(found, expected),
            None => prop_assert!(found.0.len() < SAMPLES as usize),
        }
    }
}
