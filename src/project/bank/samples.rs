//! A bank's sample files: their numbers, their order in memory, and their conversion.

use std::path::PathBuf;

use crate::error::Result;
use crate::files;
use crate::gax::write::{MAX_SAMPLE_NUMBER, SPEECH_FRAME_LEN, Stored, check_len};
use crate::image::Image;
use crate::project::fields::{Field, Fields};
use crate::project::folder::Folder;
use crate::project::wav::{self, Loop, Tuning};

/// The longest sample, as stereo floating point at 192 kHz, is smaller.
const MAX_FILE_LEN: u64 = 128 << 20;

pub(super) struct Samples<'a> {
    folder: &'a Folder<'a>,
    max_rate: u32,
    /// In the order of memory.
    entries: Vec<Entry<'a>>,
    /// The bytes converted so far.
    len: usize,
}

struct Entry<'a> {
    /// Filler has none.
    number: Option<u16>,
    content: Content<'a>,
}

enum Content<'a> {
    /// A number that is kept free.
    Deleted,
    Speech(Stored),
    /// It is converted when first needed, because a wave's loop decides the exact rate.
    Wav {
        path: PathBuf,
        named_at: Field<'a>,
        converted: Option<(Vec<i8>, Tuning)>,
    },
}

impl<'a> Samples<'a> {
    pub(super) fn new(folder: &'a Folder<'a>, max_rate: u32) -> Self {
        Self { folder, max_rate, entries: Vec::new(), len: 0 }
    }

    /// Adds an item of the `samples` list. One without a number follows the one before.
    pub(super) fn list(&mut self, item: Field<'a>) -> Result<()> {
        let next = self.entries.iter().rev().find_map(|entry| entry.number).map_or(1, |n| n + 1);
        let entry = if item.value().is_str() {
            Entry { number: Some(next), content: self.wav(item)? }
        } else {
            let fields = item.fields(&["number", "file", "speech", "gate", "filler"])?;
            let number = fields.number_or("number", next)?;
            let (number, content) = match ["file", "speech", "filler"].map(|key| fields.get(key)) {
                [None, None, None] => (Some(number), Content::Deleted),
                [Some(file), None, None] => (Some(number), self.wav(file)?),
                [None, Some(file), None] => (Some(number), self.speech(number, file, fields)?),
                [None, None, Some(file)] => (None, self.wav(file)?),
                _ => return Err(item.expected("only one of file, speech and filler")),
            };
            Entry { number, content }
        };
        // Each sample may have filler before it.
        let is_full = self.entries.len() > 2 * usize::from(MAX_SAMPLE_NUMBER) + 1;
        if is_full || entry.number > Some(MAX_SAMPLE_NUMBER) {
            return Err(
                item.over_limit(format_args!("{MAX_SAMPLE_NUMBER} samples and speech clips"))
            );
        }
        if let Some(number) = entry.number.filter(|&number| self.index_of(number).is_some()) {
            return Err(item.expected(format_args!("a new number, but {number} is taken")));
        }
        self.entries.push(entry);
        Ok(())
    }

    /// The number of the sample that a wave names, and its tuning if it has a file. A file that is
    /// not listed goes last, under the lowest free number.
    pub(super) fn find(
        &mut self,
        name: Field<'a>,
        looped: Option<Loop>,
    ) -> Result<(u8, Option<Tuning>)> {
        let too_many = || name.over_limit("255 samples that instruments can play");
        let number = if name.value().is_integer() {
            name.number::<u8>()?
        } else {
            let wanted = name.parsed(|name| self.folder.file(name))?;
            let is_it = |entry: &&Entry<'_>| matches!(&entry.content, Content::Wav { path, .. } if *path == wanted);
            let listed = self.entries.iter().filter(is_it).find_map(|entry| entry.number);
            let free = || (1..=MAX_SAMPLE_NUMBER).find(|&number| self.index_of(number).is_none());
            let number = listed.or_else(free).ok_or_else(too_many)?;
            if listed.is_none() {
                self.entries.push(Entry { number: Some(number), content: self.wav(name)? });
            }
            number.try_into().map_err(|_| too_many())?
        };
        let index = self.index_of(number.into()).filter(|_| number != 0);
        Ok((number, index.map_or(Ok(None), |index| self.convert(index, looped))?))
    }

    pub(super) fn stored(mut self) -> Result<Vec<Stored>> {
        (0..self.entries.len()).try_for_each(|index| self.convert(index, None).map(drop))?;
        let piece = |entry: Entry<'_>| match (entry.content, entry.number) {
            (Content::Speech(speech), _) => Some(speech),
            (Content::Wav { converted: Some((pcm, _)), .. }, number) => Some(match number {
                Some(number) => Stored::Sample { number, pcm },
                None => Stored::Filler(pcm),
            }),
            _ => None,
        };
        Ok(self.entries.into_iter().filter_map(piece).collect())
    }

    fn index_of(&self, number: u16) -> Option<usize> {
        self.entries.iter().position(|entry| entry.number == Some(number))
    }

    fn wav(&self, named_at: Field<'a>) -> Result<Content<'a>> {
        let path = named_at.parsed(|name| self.folder.file(name))?;
        Ok(Content::Wav { path, named_at, converted: None })
    }

    fn convert(&mut self, index: usize, looped: Option<Loop>) -> Result<Option<Tuning>> {
        let Content::Wav { path, named_at, converted } = &mut self.entries[index].content else {
            return Ok(None);
        };
        if converted.is_none() {
            let file = files::read(path, MAX_FILE_LEN, "a WAV file")?;
            let read = wav::read(&file, self.max_rate, looped).map_err(|it| named_at.blame(it))?;
            count(&mut self.len, read.0.len(), *named_at)?;
            *converted = Some(read);
        }
        Ok(converted.as_ref().map(|(_, tuning)| *tuning))
    }

    fn speech(&mut self, number: u16, name: Field<'a>, fields: Fields<'a>) -> Result<Content<'a>> {
        let path = name.parsed(|name| self.folder.file(name))?;
        let frames = files::read(&path, Image::MAX_LEN as u64, "a speech clip")?;
        let without_pauses = || vec![0xFF; (frames.len() / SPEECH_FRAME_LEN).div_ceil(8)];
        let gate = fields.read("gate", hex_bytes)?.unwrap_or_else(without_pauses);
        let speech = Stored::Speech { number, frames, gate };
        count(&mut self.len, speech.len(), name)?;
        Ok(Content::Speech(speech))
    }
}

fn count(total: &mut usize, len: usize, named_at: Field<'_>) -> Result<()> {
    *total += len;
    check_len(*total).map_err(|error| named_at.blame(error))
}

fn hex_bytes(field: Field<'_>) -> Result<Vec<u8>> {
    let bytes = field.text()?.split_whitespace().map(|byte| u8::from_str_radix(byte, 16));
    bytes
        .collect::<std::result::Result<_, _>>()
        .map_err(|_| field.expected("bytes in hex, like \"FF 0F\""))
}
