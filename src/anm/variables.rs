//! The variables that an argument can name.

use Generator::{Animation, Replay};
use Variable::{Camera, Float, Int, Pos, Rand, RandF, RandF2, RandRad, Rot, TotalRotZ};

/// Where the scales of the random variables are among a VM's stored variables.
pub(super) const RAND_RANGE: usize = 6;
pub(super) const RANDF_SCALE: usize = 7;
pub(super) const RANDRAD_SCALE: usize = 8;

const FIRST_NUMBER: i32 = 10_000;
const LAST_NUMBER_IN_VERSION_7: i32 = 10_025;

#[derive(Debug, Clone, Copy)]
pub(super) enum Generator {
    Animation,
    Replay,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Variable {
    Int(usize),
    Float(usize),
    Pos(usize),
    Rot(usize),
    TotalRotZ,
    /// Part of the stage camera, which is all zeros here.
    Camera,
    Rand,
    RandRad(Generator),
    RandF(Generator),
    RandF2(Generator),
}

static VARIABLES: [(&str, Variable); 36] = [
    ("I0", Int(0)),
    ("I1", Int(1)),
    ("I2", Int(2)),
    ("I3", Int(3)),
    ("F0", Float(0)),
    ("F1", Float(1)),
    ("F2", Float(2)),
    ("F3", Float(3)),
    ("I4", Int(4)),
    ("I5", Int(5)),
    ("RANDRAD", RandRad(Animation)),
    ("RANDF", RandF(Animation)),
    ("RANDF2", RandF2(Animation)),
    ("POS_X", Pos(0)),
    ("POS_Y", Pos(1)),
    ("POS_Z", Pos(2)),
    ("CAMERA_X", Camera),
    ("CAMERA_Y", Camera),
    ("CAMERA_Z", Camera),
    ("FACING_X", Camera),
    ("FACING_Y", Camera),
    ("FACING_Z", Camera),
    ("RAND", Rand),
    ("ROT_X", Rot(0)),
    ("ROT_Y", Rot(1)),
    ("ROT_Z", Rot(2)),
    ("TOTAL_ROT_Z", TotalRotZ),
    ("RANDF_SCALE", Float(RANDF_SCALE)),
    ("RANDRAD_SCALE", Float(RANDRAD_SCALE)),
    ("RAND_RANGE", Int(RAND_RANGE)),
    ("RANDRAD_REPLAY", RandRad(Replay)),
    ("RANDF_REPLAY", RandF(Replay)),
    ("RANDF2_REPLAY", RandF2(Replay)),
    ("F4", Float(4)),
    ("F5", Float(5)),
    ("F6", Float(6)),
];

fn row(number: i32) -> Option<&'static (&'static str, Variable)> {
    VARIABLES.get(usize::try_from(number.checked_sub(FIRST_NUMBER)?).ok()?)
}

impl Variable {
    pub(super) fn numbered(number: i32) -> Option<Self> {
        row(number).map(|row| row.1)
    }

    pub(super) fn name(number: i32, version: u32) -> Option<&'static str> {
        if version <= 7 && number > LAST_NUMBER_IN_VERSION_7 {
            return None;
        }
        row(number).map(|row| row.0)
    }
}
