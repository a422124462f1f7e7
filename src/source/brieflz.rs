//! BriefLZ, which packs the blocks of an N-Gage `data.gob`.

use crate::error::{Error, Result};

/// The first `wanted` bytes of data that unpacks to `len`.
pub(super) fn unpack(packed: &[u8], len: usize, wanted: usize) -> Result<Vec<u8>> {
    let wanted = wanted.min(len);
    let mut stream = Stream { bytes: packed.iter(), bits: 0, bits_left: 0 };
    let mut out = Vec::new();
    while out.len() < wanted {
        if out.is_empty() || !stream.bit()? {
            out.push(stream.byte()?);
            continue;
        }
        let count = stream.gamma()? + 2;
        let distance = ((stream.gamma()? - 2) << 8) + u64::from(stream.byte()?) + 1;
        if distance > out.len() as u64 {
            return Err(Error::malformed("the packed data copies from before its start"));
        }
        if count > (len - out.len()) as u64 {
            return Err(Error::malformed("the packed data runs past its stated size"));
        }
        for _ in 0..(count as usize).min(wanted - out.len()) {
            out.push(out[out.len() - distance as usize]);
        }
    }
    Ok(out)
}

/// Bytes, with a word of control bits among them wherever the last one ran out.
struct Stream<'a> {
    bytes: std::slice::Iter<'a, u8>,
    bits: u16,
    bits_left: u8,
}

impl Stream<'_> {
    fn byte(&mut self) -> Result<u8> {
        self.bytes.next().copied().ok_or_else(|| Error::malformed("the packed data is cut short"))
    }

    fn bit(&mut self) -> Result<bool> {
        if self.bits_left == 0 {
            self.bits = u16::from_le_bytes([self.byte()?, self.byte()?]);
            self.bits_left = 16;
        }
        self.bits_left -= 1;
        Ok(self.bits >> self.bits_left & 1 == 1)
    }

    /// At least 2.
    fn gamma(&mut self) -> Result<u64> {
        let mut value = 1;
        loop {
            value = value << 1 | u64::from(self.bit()?);
            if value > u32::MAX.into() {
                return Err(Error::malformed("the packed data has a number of over 32 bits"));
            }
            if !self.bit()? {
                return Ok(value);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A literal, then a copy of 4 bytes from `low + 1` back.
    fn run(low: u8) -> [u8; 4] {
        [b'a', 0, 0b1000_0000, low]
    }

    #[test]
    fn a_copy_may_overlap_what_it_writes() {
        assert_eq!(unpack(&run(0), 5, 5).unwrap(), b"aaaaa");
        assert_eq!(unpack(&run(0), 5, 2).unwrap(), b"aa");
    }

    #[test]
    fn each_impossible_stream_is_named() {
        let error = |packed: &[u8], len| unpack(packed, len, len).unwrap_err().to_string();
        assert!(error(&run(1), 5).contains("before its start"));
        assert!(error(&run(0), 4).contains("past its stated size"));
        assert!(error(&run(0), 6).contains("cut short"));
        assert!(error(&[0xFF; 16], 5).contains("over 32 bits"));
    }
}
