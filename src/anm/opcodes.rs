//! The instruction set: one table for the reader, the disassembler and the machine.

use super::action::Action::{self, *};
use super::action::Change::{self, *};
use super::action::Comparison::*;
use super::action::Computation::{self, *};
use super::action::Field::*;
use super::action::Kinship::*;
use super::action::Operator::*;
use super::action::Place::*;
use super::flags::Flag;
use super::math::wrap;

/// The length of the longest signature.
pub(super) const MAX_ARGUMENTS: usize = 10;

#[derive(Debug)]
pub(super) struct Opcode {
    pub(super) number: i16,
    pub(super) name: &'static str,
    /// One letter for each argument: see [`Parameter`].
    signature: &'static str,
    /// The arguments that are read before the action, in order. It shows when several are random.
    pub(super) reads: &'static [u8],
    pub(super) action: Action,
}

/// The kind of an argument, with its letter in a signature.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Parameter {
    /// `S`; also `n` for a sprite's index and `N` for a script's.
    Int,
    /// `f`.
    Float,
    /// `X`: a variable that is written, not read.
    IntTarget,
    /// `x`.
    FloatTarget,
    /// `R`, or `t` for the time of a jump: an integer that is never a variable.
    Raw,
    /// `B`: raw, and only its low byte counts.
    Byte,
    /// `s`: raw, and two bytes long.
    Short,
    /// `o`: raw, the offset of a jump.
    Offset,
}

impl Parameter {
    fn from_letter(letter: u8) -> Self {
        match letter {
            b'S' | b'n' | b'N' => Self::Int,
            b'f' => Self::Float,
            b'X' => Self::IntTarget,
            b'x' => Self::FloatTarget,
            b'B' => Self::Byte,
            b's' => Self::Short,
            b'o' => Self::Offset,
            _ => Self::Raw,
        }
    }

    pub(super) fn size(self) -> usize {
        if self == Self::Short { 2 } else { 4 }
    }

    pub(super) fn is_float(self) -> bool {
        matches!(self, Self::Float | Self::FloatTarget)
    }

    pub(super) fn ignores_mask(self) -> bool {
        matches!(self, Self::Raw | Self::Byte | Self::Short | Self::Offset)
    }
}

impl Opcode {
    /// The opcode that `number` stands for in a file of this version.
    pub(super) fn find(number: i16, version: u32) -> Option<&'static Self> {
        if version == 7 {
            return Self::of_version_7(number);
        }
        OPCODES.binary_search_by_key(&number, |opcode| opcode.number).ok().map(|row| &OPCODES[row])
    }

    fn of_version_7(number: i16) -> Option<&'static Self> {
        if number == UNNAMED_IN_VERSION_7.number {
            return Some(&UNNAMED_IN_VERSION_7);
        }
        let (first, _, renumbered) =
            VERSION_7.iter().find(|(first, last, _)| (first..=last).contains(&&number))?;
        Self::find(renumbered + (number - first), 8)
    }

    pub(super) fn parameter(&self, index: usize) -> Parameter {
        Parameter::from_letter(self.signature.as_bytes()[index])
    }

    pub(super) fn parameters(&self) -> impl ExactSizeIterator<Item = Parameter> {
        self.signature.bytes().map(Parameter::from_letter)
    }

    const fn reading(self, reads: &'static [u8]) -> Self {
        Self { reads, ..self }
    }

    const fn last_to_first(self) -> Self {
        const BACKWARDS: &[u8] = &[9, 8, 7, 6, 5, 4, 3, 2, 1, 0];
        let reads = BACKWARDS.split_at(MAX_ARGUMENTS - self.signature.len()).1;
        self.reading(reads)
    }
}

const fn op(number: i16, name: &'static str, signature: &'static str, action: Action) -> Opcode {
    const FORWARDS: &[u8] = &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9];
    Opcode { number, name, signature, reads: FORWARDS.split_at(signature.len()).0, action }
}

const fn math(number: i16, name: &'static str, signature: &'static str, of: Computation) -> Opcode {
    op(number, name, signature, Compute(of))
}

const fn set(number: i16, name: &'static str, signature: &'static str, change: Change) -> Opcode {
    op(number, name, signature, Action::Change(change))
}

pub(super) static END: Opcode = op(-1, "end", "", Delete);

/// It sets a two-bit field whose meaning is unknown.
static UNNAMED_IN_VERSION_7: Opcode = op(111, "ins_111", "S", Nop);

/// Sorted by number.
static OPCODES: [Opcode; 135] = [
    op(0, "nop", "", Nop),
    op(1, "delete", "", Delete),
    op(2, "static", "", Static),
    op(3, "stop", "", Stop),
    op(4, "stopHide", "", StopHide),
    op(5, "interruptLabel", "R", InterruptLabel),
    op(6, "wait", "S", Wait),
    op(7, "caseReturn", "", CaseReturn),
    math(100, "iset", "XS", IntSet),
    math(101, "fset", "xf", FloatSet),
    math(102, "iadd", "XS", IntUpdate(Add)),
    math(103, "fadd", "xf", FloatUpdate(Add)),
    math(104, "isub", "XS", IntUpdate(Sub)),
    math(105, "fsub", "xf", FloatUpdate(Sub)),
    math(106, "imul", "XS", IntUpdate(Mul)),
    math(107, "fmul", "xf", FloatUpdate(Mul)),
    math(108, "idiv", "XS", IntUpdate(Div)),
    math(109, "fdiv", "xf", FloatUpdate(Div)),
    math(110, "imod", "XS", IntUpdate(Mod)),
    math(111, "fmod", "ff", FloatOf(Mod)).last_to_first(),
    math(112, "isetAdd", "XSS", IntOf(Add)),
    math(113, "fsetAdd", "xff", FloatOf(Add)),
    math(114, "isetSub", "XSS", IntOf(Sub)),
    math(115, "fsetSub", "xff", FloatOf(Sub)),
    math(116, "isetMul", "XSS", IntOf(Mul)),
    math(117, "fsetMul", "xff", FloatOf(Mul)),
    math(118, "isetDiv", "XSS", IntOf(Div)),
    math(119, "fsetDiv", "xff", FloatOf(Div)),
    math(120, "isetMod", "XSS", IntOf(Mod)),
    math(121, "fsetMod", "xff", FloatOf(Mod)).last_to_first(),
    math(122, "isetRand", "XS", IntRand),
    math(123, "fsetRand", "xf", FloatRand),
    math(124, "fsin", "xf", Function(f32::sin)),
    math(125, "fcos", "xf", Function(f32::cos)),
    math(126, "ftan", "xf", Function(f32::tan)),
    math(127, "facos", "xf", Function(f32::acos)),
    math(128, "fatan", "xf", Function(f32::atan)),
    math(129, "wrapAngle", "f", Function(wrap)),
    math(130, "circlePos", "xxff", CirclePos).last_to_first(),
    math(131, "circlePosRand", "xxff", CirclePosRand),
    op(200, "jmp", "ot", Jump),
    op(201, "jmpDec", "Xot", JumpDec),
    op(202, "ije", "SSot", JumpIfInt(Equal)),
    op(203, "fje", "ffot", JumpIfFloat(Equal)),
    op(204, "ijne", "SSot", JumpIfInt(NotEqual)),
    op(205, "fjne", "ffot", JumpIfFloat(NotEqual)),
    op(206, "ijl", "SSot", JumpIfInt(Less)),
    op(207, "fjl", "ffot", JumpIfFloat(Less)),
    op(208, "ijle", "SSot", JumpIfInt(LessOrEqual)),
    op(209, "fjle", "ffot", JumpIfFloat(LessOrEqual)),
    op(210, "ijg", "SSot", JumpIfInt(Greater)),
    op(211, "fjg", "ffot", JumpIfFloat(Greater)),
    op(212, "ijge", "SSot", JumpIfInt(GreaterOrEqual)),
    op(213, "fjge", "ffot", JumpIfFloat(GreaterOrEqual)),
    op(300, "sprite", "n", Sprite),
    op(301, "spriteRand", "nS", SpriteRand),
    op(302, "renderMode", "R", RenderMode),
    set(303, "blendMode", "R", SetFlags(&[Flag::BLEND])),
    set(304, "layer", "B", Layer),
    set(305, "zWriteDisable", "R", SetFlags(&[Flag::NO_Z_WRITE])),
    set(306, "followCamera", "R", SetFlags(&[Flag::FOLLOW_CAMERA])),
    set(307, "randMode", "R", SetFlags(&[Flag::RAND_MODE])),
    set(308, "flipX", "", Flip(0, Flag::FLIP_X)),
    set(309, "flipY", "", Flip(1, Flag::FLIP_Y)),
    set(310, "visible", "R", SetFlags(&[Flag::VISIBLE])),
    set(311, "resampleMode", "R", SetFlags(&[Flag::POINT_FILTER])),
    set(312, "scrollMode", "SS", SetFlags(&[Flag::ADDRESS_U, Flag::ADDRESS_V])),
    set(313, "resolutionMode", "S", SetFlags(&[Flag::RESOLUTION])),
    set(314, "orbitRoot", "S", SetFlags(&[Flag::ORBIT_ROOT])),
    set(315, "colorizeChildren", "R", SetFlags(&[Flag::COLORIZE])),
    set(316, "show", "", Shown(true)),
    set(317, "hide", "", Shown(false)),
    set(400, "pos", "fff", Set(Pos)).last_to_first(),
    set(401, "rotate", "fff", Set(Rot)),
    set(402, "scale", "ff", Set(Scale)),
    set(403, "alpha", "S", Set(Alpha)),
    set(404, "color", "SSS", Set(Color)),
    set(405, "alpha2", "S", Set(Alpha2)),
    set(406, "color2", "SSS", Set(Color2)),
    set(407, "posTime", "SRfff", Tween(Pos)).reading(&[0, 1, 4, 3, 2]),
    set(408, "colorTime", "SBSSS", Tween(Color)).last_to_first(),
    set(409, "alphaTime", "SBS", Tween(Alpha)).last_to_first(),
    set(410, "rotateTime", "SRfff", Tween(Rot)).last_to_first(),
    set(411, "rotateTime2D", "SRf", Tween(RotZ)).last_to_first(),
    set(412, "scaleTime", "SBff", Tween(Scale)).last_to_first(),
    set(413, "color2Time", "SBSSS", Tween(Color2)).last_to_first(),
    set(414, "alpha2Time", "SBS", Tween(Alpha2)).last_to_first(),
    set(415, "angleVel", "fff", AngleVel).last_to_first(),
    set(416, "scaleGrowth", "ff", Growth).last_to_first(),
    set(417, "alphaTimeLinear", "BS", AlphaLinear),
    op(418, "uvFromQuad", "", UvFromQuad),
    set(419, "uvFromQuadAlways", "S", SetFlags(&[Flag::UV_FROM_QUAD])),
    set(420, "moveBezier", "Sfffffffff", Bezier).reading(&[1, 2, 3, 7, 8, 9, 0, 6, 5, 4]),
    set(421, "anchor", "ss", SetFlags(&[Flag::ANCHOR_X, Flag::ANCHOR_Y])),
    set(422, "posAdopt", "", PosAdopt),
    set(423, "colorMode", "R", SetFlags(&[Flag::COLOR_MODE])),
    set(424, "rotateAuto", "R", SetFlags(&[Flag::AUTO_ROTATE])),
    set(425, "scrollX", "f", Set(ScrollX)),
    set(426, "scrollY", "f", Set(ScrollY)),
    set(427, "scrollXTime", "SRf", Tween(ScrollX)).last_to_first(),
    set(428, "scrollYTime", "SRf", Tween(ScrollY)).last_to_first(),
    set(429, "uvScale", "ff", Set(UvScale)),
    set(430, "uvScaleTime", "SBff", Tween(UvScale)).last_to_first(),
    set(431, "flag431", "R", SetFlags(&[Flag::FLAG431])),
    set(432, "slowdownImmune", "S", SetFlags(&[Flag::SLOWDOWN_IMMUNE])),
    set(433, "posTimePolar", "SRff", Polar).reading(&[0, 1, 3, 2]),
    set(434, "scale2", "ff", Set(Scale2)),
    set(435, "scale2Time", "SBff", Tween(Scale2)).last_to_first(),
    set(436, "anchorOffset", "ff", AnchorOffset),
    set(437, "rotationMode", "S", SetFlags(&[Flag::ROTATION_ORDER])),
    set(438, "originMode", "R", SetFlags(&[Flag::ORIGIN])),
    // These read their own arguments: none in a template, and a position after the new VM has run.
    op(500, "scriptNew", "N", Create(Child, WorldBack)).reading(&[]),
    op(501, "scriptNewUI", "N", Create(Child, UiBack)).reading(&[]),
    op(502, "scriptNewFront", "N", Create(Child, WorldFront)).reading(&[]),
    op(503, "scriptNewUIFront", "N", Create(Child, UiFront)).reading(&[]),
    op(504, "scriptNewRoot", "N", Create(Unattached, WorldBack)).reading(&[]),
    op(505, "scriptNewPos", "Nff", Create(Child, WorldBack)).reading(&[]),
    op(506, "scriptNewRootPos", "Nff", Create(Unattached, WorldBack)).reading(&[]),
    set(507, "ignoreParent", "S", SetFlags(&[Flag::IGNORE_PARENT])),
    op(508, "effectNew", "S", Effect),
    op(509, "copyVars", "", CopyVars),
    set(600, "texCircle", "S", TexturedRing(9)),
    set(601, "texArcEven", "S", TexturedRing(13)),
    set(602, "texArc", "S", TexturedRing(14)),
    set(603, "drawRect", "ff", Rect(16)),
    set(604, "drawPoly", "fS", Polygon(17)),
    set(605, "drawPolyBorder", "fS", Polygon(18)),
    set(606, "drawRectGrad", "ff", Rect(20)),
    set(607, "drawRectRot", "ff", Rect(21)),
    set(608, "drawRectRotGrad", "ff", Rect(22)),
    set(609, "texCylinder3D", "S", TexturedRing(24)),
    set(610, "texRing3D", "S", TexturedRing(25)),
    set(611, "drawRing", "ffS", Band(19)),
    set(612, "drawRectBorder", "ff", Rect(27)),
    set(613, "drawLine", "ff", Rect(26)),
];

/// Runs of version 7 numbers: the first, the last, and the version 8 number of the first.
#[rustfmt::skip]
static VERSION_7: &[(i16, i16, i16)] = &[
    (0, 2, 0), (3, 3, 300), (4, 5, 200), (6, 27, 100), (28, 39, 202), (40, 47, 122), (48, 52, 400),
    (53, 55, 415), (56, 59, 407), (60, 60, 412), (61, 62, 308), (63, 63, 3), (64, 64, 5),
    (65, 65, 421), (66, 66, 303), (67, 67, 302), (68, 68, 304), (69, 69, 4), (70, 71, 425),
    (72, 72, 310), (73, 74, 305), (75, 75, 6), (76, 76, 406), (77, 77, 405), (78, 79, 413),
    (80, 80, 423), (81, 81, 7), (82, 82, 424), (83, 83, 422), (84, 84, 600), (85, 86, 431),
    (87, 87, 307), (88, 88, 500), (89, 89, 311), (90, 92, 501), (93, 94, 427), (95, 97, 504),
    (98, 100, 418), (101, 101, 601), (102, 102, 301), (103, 105, 603), (106, 107, 429),
    (108, 110, 606), (112, 112, 507), (113, 113, 411), (114, 114, 602),
];
