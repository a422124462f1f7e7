//! The chunks that WAV and SoundFont files are made of.

/// A chunk: its name, its length, its contents, and a byte to make that even.
pub(crate) fn chunk(name: &[u8; 4], contents: &[u8]) -> Vec<u8> {
    let padding = &[0][..contents.len() % 2];
    [name, &(contents.len() as u32).to_le_bytes(), contents, padding].concat()
}

/// A `LIST` chunk of the given kind.
pub(crate) fn list(kind: &[u8; 4], chunks: &[Vec<u8>]) -> Vec<u8> {
    chunk(b"LIST", &[kind.to_vec(), chunks.concat()].concat())
}
