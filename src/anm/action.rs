//! What an instruction does, as data for the opcode table.

use std::cmp::Ordering;

use super::flags::Flag;

#[derive(Debug, Clone, Copy)]
pub(super) enum Action {
    Nop,
    Delete,
    Static,
    Stop,
    StopHide,
    InterruptLabel,
    Wait,
    CaseReturn,
    Jump,
    JumpDec,
    JumpIfInt(Comparison),
    JumpIfFloat(Comparison),
    Compute(Computation),
    Change(Change),
    Sprite,
    SpriteRand,
    RenderMode,
    UvFromQuad,
    /// With three arguments, the last two are the new VM's `pos2`.
    Create(Kinship, Place),
    Effect,
    CopyVars,
}

/// An instruction whose result goes to the variable that its first argument names.
#[derive(Debug, Clone, Copy)]
pub(super) enum Computation {
    IntSet,
    FloatSet,
    /// `x op= a`.
    IntUpdate(Operator),
    FloatUpdate(Operator),
    /// `x = a op b`, of the last two arguments.
    IntOf(Operator),
    FloatOf(Operator),
    IntRand,
    FloatRand,
    /// A function of the last argument.
    Function(fn(f32) -> f32),
    CirclePos,
    CirclePosRand,
}

/// An instruction that needs nothing but its arguments and its own VM.
#[derive(Debug, Clone, Copy)]
pub(super) enum Change {
    /// One flag for each argument.
    SetFlags(&'static [Flag]),
    Shown(bool),
    Layer,
    /// Along this axis.
    Flip(usize, Flag),
    Set(Field),
    /// (duration, mode, targets...).
    Tween(Field),
    AlphaLinear,
    Bezier,
    Polar,
    AngleVel,
    Growth,
    AnchorOffset,
    PosAdopt,
    /// Each shape sets this render mode.
    Rect(u8),
    Polygon(u8),
    Band(u8),
    TexturedRing(u8),
}

/// A part of a VM that has an interpolator.
#[derive(Debug, Clone, Copy)]
pub(super) enum Field {
    Pos,
    Color,
    Alpha,
    Scale,
    Scale2,
    UvScale,
    Rot,
    RotZ,
    Color2,
    Alpha2,
    ScrollX,
    ScrollY,
}

impl Field {
    /// As declared, which is the order in which their interpolators are stepped.
    pub(super) const ALL: [Self; 12] = [
        Self::Pos,
        Self::Color,
        Self::Alpha,
        Self::Scale,
        Self::Scale2,
        Self::UvScale,
        Self::Rot,
        Self::RotZ,
        Self::Color2,
        Self::Alpha2,
        Self::ScrollX,
        Self::ScrollY,
    ];

    /// Which of the two colours, or of the two scrolling axes, this is part of.
    #[inline]
    pub(super) fn of_pair(self) -> usize {
        usize::from(matches!(self, Self::Color2 | Self::Alpha2 | Self::ScrollY))
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Kinship {
    Child,
    Unattached,
}

/// Where a new VM is listed.
#[derive(Debug, Clone, Copy)]
pub(super) enum Place {
    WorldBack,
    WorldFront,
    UiBack,
    UiFront,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Mod,
}

impl Operator {
    /// Nothing for a division by zero.
    pub(super) fn on_ints(self, a: i32, b: i32) -> Option<i32> {
        match self {
            Self::Add => Some(a.wrapping_add(b)),
            Self::Sub => Some(a.wrapping_sub(b)),
            Self::Mul => Some(a.wrapping_mul(b)),
            Self::Div => (b != 0).then(|| a.wrapping_div(b)),
            Self::Mod => (b != 0).then(|| a.wrapping_rem(b)),
        }
    }

    pub(super) fn on_floats(self, a: f32, b: f32) -> f32 {
        match self {
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            Self::Div => a / b,
            Self::Mod => a % b,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Comparison {
    pub(super) fn holds<T: PartialOrd>(self, a: T, b: T) -> bool {
        let order = a.partial_cmp(&b);
        match self {
            Self::Equal => order.is_some_and(Ordering::is_eq),
            Self::NotEqual => order.is_none_or(Ordering::is_ne),
            Self::Less => order.is_some_and(Ordering::is_lt),
            Self::LessOrEqual => order.is_some_and(Ordering::is_le),
            Self::Greater => order.is_some_and(Ordering::is_gt),
            Self::GreaterOrEqual => order.is_some_and(Ordering::is_ge),
        }
    }
}
