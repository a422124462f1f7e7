//! Bytes at an address, and checked little-endian reads.

use std::fmt;
use std::ops::Add;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::error::{Error, Result};

/// A 32-bit bus address. It is written `0x08001f54`, in JSON and TOML too.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
pub struct Address(pub u32);

impl Address {
    /// Where a cartridge is mapped.
    pub const CARTRIDGE: Self = Self(0x0800_0000);
    /// Where a multiboot program is loaded.
    pub(crate) const MULTIBOOT: Self = Self(0x0200_0000);

    pub(crate) fn is_aligned(self) -> bool {
        self.0.is_multiple_of(4)
    }
}

/// Wraps as the bus does, so that no offset from a file can overflow.
impl Add<u32> for Address {
    type Output = Self;

    fn add(self, offset: u32) -> Self {
        Self(self.0.wrapping_add(offset))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{:#010x}", self.0))
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Address {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let trimmed = text.trim();
        trimmed
            .strip_prefix("0x")
            .or_else(|| trimmed.strip_prefix("0X"))
            .and_then(|digits| u32::from_str_radix(digits, 16).ok())
            .map(Self)
            .ok_or_else(|| Error::request(format!("`{text}` is not an address like 0x08001f54")))
    }
}

impl Serialize for Address {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Takes a number too, because `0x08001f54` without quotes is one in TOML.
impl<'de> Deserialize<'de> for Address {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "expected an address like \"0x08001f54\"")]
        enum Written {
            Number(u32),
            Text(String),
        }
        match Written::deserialize(deserializer)? {
            Written::Number(number) => Ok(Self(number)),
            Written::Text(text) => text.parse().map_err(serde::de::Error::custom),
        }
    }
}

/// A block of bytes and the address of the first. Clones share the bytes.
#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    base: Address,
    bytes: Arc<Vec<u8>>,
}

impl Image {
    /// The size of the largest cartridge: 32 MiB.
    pub const MAX_LEN: usize = 32 << 20;

    /// Maps `bytes` at `base`. Bytes past [`Self::MAX_LEN`] have no address and are dropped.
    pub fn new(base: Address, mut bytes: Vec<u8>) -> Self {
        bytes.truncate(Self::MAX_LEN);
        Self { base, bytes: Arc::new(bytes) }
    }

    /// The address of the first byte.
    pub fn base(&self) -> Address {
        self.base
    }

    /// All the bytes.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(crate) fn address_of(&self, offset: usize) -> Address {
        self.base + offset as u32
    }

    pub(crate) fn offset_of(&self, address: Address) -> Option<usize> {
        let offset = address.0.wrapping_sub(self.base.0) as usize;
        (offset < self.bytes.len()).then_some(offset)
    }

    /// Whether `address` points into the image. Null never does, even in an image based at 0.
    pub(crate) fn contains(&self, address: Address) -> bool {
        address.0 != 0 && self.offset_of(address).is_some()
    }

    /// The `len` bytes at `address`, if all are inside. Scanners use this: a miss costs nothing.
    pub(crate) fn get(&self, address: Address, len: usize) -> Option<&[u8]> {
        let offset = address.0.wrapping_sub(self.base.0) as usize;
        self.bytes.get(offset..offset.checked_add(len)?)
    }

    /// Everything from `address` on; nothing if that is outside.
    pub(crate) fn tail(&self, address: Address) -> &[u8] {
        self.offset_of(address).map_or(&[], |offset| &self.bytes[offset..])
    }

    /// The fixed-size record at `address`, if all of it is inside.
    pub(crate) fn record<const N: usize>(&self, address: Address) -> Option<Record<'_, N>> {
        self.get(address, N)?.first_chunk().map(Record)
    }

    /// The `N` bytes at `address`, with zeros for those past the end, as a trimmed dump had them.
    pub(crate) fn padded<const N: usize>(&self, address: Address) -> [u8; N] {
        let mut bytes = [0; N];
        let there = self.tail(address);
        let len = there.len().min(N);
        bytes[..len].copy_from_slice(&there[..len]);
        bytes
    }

    /// The word at `address`, if that is inside.
    pub(crate) fn word(&self, address: Address) -> Option<u32> {
        self.record::<4>(address).map(|record| record.u32(0))
    }

    /// The aligned words of `image` that pass `test`, with their addresses.
    ///
    /// Blocks are first tested whole and without a branch, which the compiler turns into vector code.
    pub(crate) fn words_where(
        &self,
        test: impl Fn(u32) -> bool + Copy,
    ) -> impl Iterator<Item = (Address, u32)> {
        const BLOCK_WORDS: usize = 64;
        let start = self.base() + self.base().0.wrapping_neg() % 4;
        let blocks = self.tail(start).as_chunks::<4>().0.chunks(BLOCK_WORDS).enumerate();
        blocks
            .filter(move |(_, block)| {
                block.iter().fold(false, |any, &word| any | test(u32::from_le_bytes(word)))
            })
            .flat_map(move |(index, block)| {
                let words = block.iter().map(|&word| u32::from_le_bytes(word));
                (index * BLOCK_WORDS..).map(move |index| start + 4 * index as u32).zip(words)
            })
            .filter(move |&(_, word)| test(word))
    }

    /// The word at `address`, if it is an aligned pointer into the image.
    pub(crate) fn pointer(&self, address: Address) -> Option<Address> {
        self.word(address).map(Address).filter(|&target| self.holds_aligned(target))
    }

    pub(crate) fn holds_aligned(&self, address: Address) -> bool {
        address.is_aligned() && self.contains(address)
    }

    /// As [`Self::get`], with an error that says `what` was expected there.
    pub(crate) fn read(&self, address: Address, len: usize, what: &str) -> Result<&[u8]> {
        self.get(address, len).ok_or_else(|| self.outside(address, len, what))
    }

    /// As [`Self::record`], with an error that says `what` was expected there.
    pub(crate) fn read_record<const N: usize>(
        &self,
        address: Address,
        what: &str,
    ) -> Result<Record<'_, N>> {
        self.record(address).ok_or_else(|| self.outside(address, N, what))
    }

    fn outside(&self, address: Address, len: usize, what: &str) -> Error {
        let (base, end) = (self.base, self.address_of(self.bytes.len()));
        let message = format!("expected {what} ({len} bytes), but the data spans {base} to {end}");
        Error::malformed(message).at(address)
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({} bytes at {})", self.bytes.len(), self.base)
    }
}

/// `N` bytes known to be there, so that fields at a format's fixed offsets need no further check.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Record<'a, const N: usize>(pub(crate) &'a [u8; N]);

impl<const N: usize> Record<'_, N> {
    fn field<const SIZE: usize>(self, offset: usize) -> [u8; SIZE] {
        std::array::from_fn(|index| self.0[offset + index])
    }

    pub(crate) fn u8(self, offset: usize) -> u8 {
        self.0[offset]
    }

    pub(crate) fn u16(self, offset: usize) -> u16 {
        u16::from_le_bytes(self.field(offset))
    }

    pub(crate) fn i16(self, offset: usize) -> i16 {
        i16::from_le_bytes(self.field(offset))
    }

    pub(crate) fn u32(self, offset: usize) -> u32 {
        u32::from_le_bytes(self.field(offset))
    }

    pub(crate) fn i32(self, offset: usize) -> i32 {
        i32::from_le_bytes(self.field(offset))
    }

    pub(crate) fn address(self, offset: usize) -> Address {
        Address(self.u32(offset))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_stop_at_both_ends() {
        let image = Image::new(Address(0x100), vec![1, 2, 3, 4, 5]);
        assert_eq!(image.word(Address(0x101)), Some(0x0504_0302));
        assert_eq!(image.word(Address(0x102)), None);
        assert_eq!(image.word(Address(0xFF)), None);
        assert_eq!(image.get(Address(0x101), usize::MAX), None);
    }

    #[test]
    fn null_is_no_pointer_in_an_image_based_at_zero() {
        let image = Image::new(Address(0), vec![0, 0, 0, 0, 4, 0, 0, 0]);
        assert_eq!(image.pointer(Address(0)), None);
        assert_eq!(image.pointer(Address(4)), Some(Address(4)));
    }

    #[test]
    fn addresses_read_in_either_case_and_print_in_lower_case() {
        assert_eq!("0X08001F54".parse::<Address>().unwrap().to_string(), "0x08001f54");
        assert!("8001f54".parse::<Address>().is_err());
    }
}
