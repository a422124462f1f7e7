//! Little-endian output that knows its address.

use crate::error::{Error, Result};
use crate::image::{Address, Image};

/// Bytes on their way to an address.
#[derive(Debug)]
pub(crate) struct Writer {
    base: Address,
    bytes: Vec<u8>,
}

impl Writer {
    pub(crate) fn new(base: Address) -> Self {
        Self { base, bytes: Vec::new() }
    }

    /// The address of the next byte.
    pub(super) fn here(&self) -> Address {
        self.base + self.bytes.len() as u32
    }

    /// Pads to a multiple of 4, where every record starts, and gives that address.
    pub(super) fn align(&mut self) -> Address {
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.here()
    }

    pub(super) fn bytes(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    pub(super) fn fill(&mut self, byte: u8, count: usize) {
        self.bytes.resize(self.bytes.len() + count, byte);
    }

    pub(super) fn halves(&mut self, values: impl IntoIterator<Item = u16>) {
        self.bytes.extend(values.into_iter().flat_map(u16::to_le_bytes));
    }

    /// Writes aligned words, and gives the address of the first.
    pub(super) fn words(&mut self, values: impl IntoIterator<Item = u32>) -> Address {
        let start = self.align();
        self.bytes.extend(values.into_iter().flat_map(u32::to_le_bytes));
        start
    }

    /// Writes a finished record, and gives its address.
    pub(crate) fn record(&mut self, bytes: &[u8]) -> Address {
        let start = self.align();
        self.bytes(bytes);
        start
    }

    /// For a record that holds no address of its own.
    pub(super) fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    /// Fills in a word that was written before its value was known.
    pub(super) fn set(&mut self, at: Address, value: Address) {
        let offset = (at.0 - self.base.0) as usize;
        self.bytes[offset..offset + 4].copy_from_slice(&value.0.to_le_bytes());
    }

    pub(crate) fn finish(mut self) -> Result<Vec<u8>> {
        self.align();
        check_len(self.bytes.len())?;
        Ok(self.bytes)
    }
}

pub(crate) fn check_len(len: usize) -> Result<()> {
    if len > Image::MAX_LEN {
        let limit = Image::MAX_LEN >> 20;
        return Err(Error::limit(format!("the data is over the limit of {limit} MiB")));
    }
    Ok(())
}
