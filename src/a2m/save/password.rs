//! Passwords: the form of any, and the one algorithm that is known.

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

const SWAP_COUNT: usize = 40;
const STAGE_MASK: u16 = 0x1F;
const SUB_MASK: u16 = 0xF;

/// What a game's passwords look like and, if that is known, how they are checked.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct PasswordForm {
    /// How many symbols a password has.
    pub length: u8,
    /// The symbols, in the order of their values. Digits stand in for a game's icons.
    pub symbols: String,
    shuffle: Option<Shuffle>,
}

/// The constants of the algorithm that shuffles 16 bits with a Mersenne Twister.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Shuffle {
    seed: u32,
    stages: Vec<u8>,
    max_sub: u8,
}

/// A password that the game accepts.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Password {
    /// The symbols to enter.
    pub code: String,
    /// The stage that it leads to.
    pub stage: u8,
    /// A second number, of unknown meaning.
    pub sub: u8,
}

impl PasswordForm {
    /// Whether passwords can be checked and made, and not only their form checked.
    pub(crate) fn has_algorithm(&self) -> bool {
        self.shuffle.is_some()
    }

    /// The value of each symbol of `code`, or why it has the wrong form. Case and spaces are ignored.
    pub fn values(&self, code: &str) -> Result<Vec<u32>> {
        let Self { length, symbols, .. } = self;
        let wrong = |but: String| {
            Error::request(format!("a password is {length} of the symbols {symbols}, but {but}"))
        };
        let value = |symbol: char| {
            let place = symbols.chars().position(|known| known.eq_ignore_ascii_case(&symbol));
            place.map(|place| place as u32).ok_or_else(|| wrong(format!("`{code}` has `{symbol}`")))
        };
        let values: Vec<_> =
            code.chars().filter(|c| !c.is_whitespace()).map(value).collect::<Result<_>>()?;
        if values.len() != usize::from(*length) {
            return Err(wrong(format!("`{code}` has {}", values.len())));
        }
        Ok(values)
    }

    /// What `code` stands for, or `None` if the game rejects it.
    pub fn check(&self, code: &str) -> Result<Option<Password>> {
        let shuffle = self.shuffle()?;
        let entered = self.values(code)?.iter().fold(0, |bits, &value| bits << 4 | value as u16);
        let bits = shuffle.swaps(entered).into_iter().rev().fold(entered, swap);
        let (stage, sub) = ((bits >> 10 & STAGE_MASK) as u8, (bits >> 1 & SUB_MASK) as u8);
        let accepted = shuffle.allows(stage, sub) && bits == pack(stage, sub);
        Ok(accepted.then(|| Password { code: self.spell(entered), stage, sub }))
    }

    /// The password for `stage` and `sub`.
    pub fn generate(&self, stage: u8, sub: u8) -> Result<Password> {
        let shuffle = self.shuffle()?;
        if !shuffle.allows(stage, sub) {
            let Shuffle { stages, max_sub, .. } = shuffle;
            return Err(Error::request(format!(
                "no password has stage {stage} and sub {sub}: the stages are {stages:?}, and sub is 0 to {max_sub}"
            )));
        }
        let bits = pack(stage, sub);
        Ok(Password {
            code: self.spell(shuffle.swaps(bits).into_iter().fold(bits, swap)),
            stage,
            sub,
        })
    }

    /// Every password that the game accepts, in the order of its stages.
    pub fn all(&self) -> Result<Vec<Password>> {
        let Shuffle { stages, max_sub, .. } = self.shuffle()?;
        let pairs = stages.iter().flat_map(|&stage| (0..=*max_sub).map(move |sub| (stage, sub)));
        pairs.map(|(stage, sub)| self.generate(stage, sub)).collect()
    }

    fn shuffle(&self) -> Result<&Shuffle> {
        let unknown = || {
            Error::unsupported(
                "this game's password algorithm is unknown, so only the form can be checked",
            )
        };
        let shuffle = self.shuffle.as_ref().ok_or_else(unknown)?;
        let fits = self.length == 4
            && self.symbols.chars().count() == 16
            && u16::from(shuffle.max_sub) <= SUB_MASK
            && shuffle.stages.len() <= usize::from(STAGE_MASK) + 1
            && shuffle.stages.iter().all(|&stage| u16::from(stage) <= STAGE_MASK);
        fits.then_some(shuffle).ok_or_else(|| {
            Error::malformed(
                "a shuffled password needs length 4, 16 symbols, max_sub to 15, and at most 32 \
                 stages from 0 to 31",
            )
        })
    }

    fn spell(&self, bits: u16) -> String {
        let symbol = |shift: u16| self.symbols.chars().nth(usize::from(bits >> shift & 0xF));
        [12, 8, 4, 0].into_iter().filter_map(symbol).collect()
    }
}

impl Shuffle {
    fn allows(&self, stage: u8, sub: u8) -> bool {
        sub <= self.max_sub && self.stages.contains(&stage)
    }

    /// The pairs of bits to swap. Bits 0 and 15 choose them, and are never moved.
    fn swaps(&self, bits: u16) -> Vec<(u32, u32)> {
        let mut twister =
            Twister::new(self.seed.wrapping_add((2 * (bits >> 15) + (bits & 1)).into()));
        let mut draw = |other: u32| {
            // Only a state of all zeros repeats one draw for long, and it must not hang.
            let mut draws = (0..Twister::LEN).map(|_| 1 + (twister.draw() & 15));
            draws.find(|&bit| bit <= 14 && bit != other).unwrap_or(other)
        };
        let pair = |_| {
            let first = draw(0);
            (first, draw(first))
        };
        (0..SWAP_COUNT).map(pair).collect()
    }
}

fn swap(bits: u16, (a, b): (u32, u32)) -> u16 {
    let differ = (bits >> a ^ bits >> b) & 1;
    bits ^ (differ << a | differ << b)
}

/// The 16 bits before shuffling: the two numbers, with a check of 7 bits spread around them.
fn pack(stage: u8, sub: u8) -> u16 {
    let spread =
        |value: u8| (0..5).map(|bit| u32::from(value >> bit & 1) << (2 * bit)).sum::<u32>();
    let check = (Twister::new(2 * (spread(stage) | spread(sub) << 1)).draw() & 0x7F) as u16;
    (check & 1)
        | u16::from(sub) << 1
        | (check >> 1 & 0x1F) << 5
        | u16::from(stage) << 10
        | check >> 6 << 15
}

/// MT19937 with its seeding of 1998, which the crates for it have dropped.
struct Twister {
    state: [u32; Self::LEN],
    next: usize,
}

impl Twister {
    const LEN: usize = 624;

    fn new(mut seed: u32) -> Self {
        let state = std::array::from_fn(|_| {
            let word = seed;
            seed = seed.wrapping_mul(69069);
            word
        });
        Self { state, next: 0 }
    }

    /// Renews one word of the state and tempers it.
    fn draw(&mut self) -> u32 {
        let ahead = |by: usize| self.state[(self.next + by) % Self::LEN];
        let joined = ahead(0) & 0x8000_0000 | ahead(1) & 0x7FFF_FFFF;
        let mut word = ahead(397) ^ joined >> 1 ^ if joined & 1 == 0 { 0 } else { 0x9908_B0DF };
        self.state[self.next] = word;
        self.next = (self.next + 1) % Self::LEN;
        word ^= word >> 11;
        word ^= word << 7 & 0x9D2C_5680;
        word ^= word << 15 & 0xEFC6_0000;
        word ^ word >> 18
    }
}
