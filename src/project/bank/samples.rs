//! A bank's sample files: their numbers, their order in memory, and their conversion.

use std::path::PathBuf;

use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::Spanned;

use crate::error::Result;
use crate::gax::write::{MAX_SAMPLE_NUMBER, SPEECH_FRAME_LEN, Stored, check_len};
use crate::project::folder::{Folder, read_sample};
use crate::project::recording::{self, Loop, Recording, Tuning};
use crate::project::text::TextFile;

#[derive(Deserialize, Clone, PartialEq)]
#[serde(
    untagged,
    expecting = "expected a WAV file's name in quotes, or a sample's number up to 255"
)]
pub(super) enum SampleName {
    File(String),
    Number(u8),
}

/// An item of the `samples` list.
#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub(super) enum Item {
    Name(String),
    File {
        number: Option<u16>,
        file: String,
    },
    Speech {
        number: Option<u16>,
        speech: String,
        gate: Option<String>,
    },
    Filler {
        filler: String,
    },
    Deleted {
        number: Option<u16>,
    },
    /// serde would blame the whole list.
    Wrong(IgnoredAny),
}

pub(super) struct Samples<'a> {
    file: &'a TextFile,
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
    Wav(Wav<'a>),
}

struct Wav<'a> {
    path: PathBuf,
    named_at: &'a str,
    /// It is converted when first needed, because a wave's loop decides the exact rate.
    converted: Option<Recording>,
    /// The end of the written loop that reaches furthest, and its text.
    last_loop: Option<(i32, &'a str)>,
}

impl<'a> Samples<'a> {
    pub(super) fn new(file: &'a TextFile, folder: &'a Folder<'a>, max_rate: u32) -> Self {
        Self { file, folder, max_rate, entries: Vec::new(), len: 0 }
    }

    /// Adds an item of the `samples` list. One without a number follows the one before.
    pub(super) fn list(&mut self, item: &Spanned<Item>) -> Result<()> {
        let text = self.file.of(item);
        let next = self.entries.iter().rev().find_map(|entry| entry.number).map_or(1, |n| n + 1);
        let (number, content) = match item.get_ref() {
            Item::Name(name) => (Some(next), Content::Wav(self.wav(name, text)?)),
            Item::File { number, file } => {
                (number.or(Some(next)), Content::Wav(self.wav(file, text)?))
            }
            Item::Filler { filler } => (None, Content::Wav(self.wav(filler, text)?)),
            Item::Deleted { number } => (number.or(Some(next)), Content::Deleted),
            Item::Wrong(_) => {
                let form = "a file's name in quotes, or a table in { } with a number and at most \
                            one of file, speech (with gate) and filler";
                return Err(self.file.expected(item, form));
            }
            Item::Speech { number, speech, gate } => {
                let number = number.unwrap_or(next);
                (Some(number), Content::Speech(self.speech(number, speech, gate.as_deref(), text)?))
            }
        };
        // Each sample may have filler before it.
        let is_full = self.entries.len() > 2 * usize::from(MAX_SAMPLE_NUMBER) + 1;
        if is_full || number > Some(MAX_SAMPLE_NUMBER) {
            let limit = format!("{MAX_SAMPLE_NUMBER} samples and speech clips");
            return Err(self.file.over_limit(text, limit));
        }
        if let Some(number) = number.filter(|&number| self.index_of(number).is_some()) {
            return Err(self
                .file
                .expected(item, format_args!("a new number, but {number} is taken")));
        }
        self.entries.push(Entry { number, content });
        Ok(())
    }

    /// The number of the sample that a wave names, and its tuning if it has a file.
    pub(super) fn find(
        &mut self,
        name: &Spanned<SampleName>,
        looped: Option<Loop>,
    ) -> Result<(u8, Option<Tuning>)> {
        let number = match name.get_ref() {
            SampleName::Number(number) => *number,
            SampleName::File(file) => self.number_of(file, self.file.of(name))?,
        };
        match self.index_of(number.into()) {
            Some(index) if number != 0 => Ok((number, self.convert(index, looped)?)),
            _ => Ok((number, None)),
        }
    }

    /// A file that is not listed goes last, under the lowest free number.
    fn number_of(&mut self, name: &str, text: &'a str) -> Result<u8> {
        let wav = self.wav(name, text)?;
        let is_it =
            |entry: &&Entry<'_>| matches!(&entry.content, Content::Wav(it) if it.path == wav.path);
        let mut number = self.entries.iter().filter(is_it).find_map(|entry| entry.number);
        if number.is_none() {
            number = (1..=MAX_SAMPLE_NUMBER).find(|&number| self.index_of(number).is_none());
            self.entries.push(Entry { number, content: Content::Wav(wav) });
        }
        let number = number.and_then(|number| number.try_into().ok());
        number.ok_or_else(|| self.file.over_limit(text, "255 samples that instruments can play"))
    }

    /// Remembers a loop that the bank's file has, at `text`, for sample `number`.
    pub(super) fn note_loop(&mut self, number: u8, looped: Loop, text: &'a str) {
        if let Some(index) = self.index_of(number.into())
            && let Content::Wav(wav) = &mut self.entries[index].content
            && wav.last_loop.is_none_or(|(end, _)| end < looped.high)
        {
            wav.last_loop = Some((looped.high, text));
        }
    }

    pub(super) fn stored(mut self, warnings: &mut Vec<String>) -> Result<Vec<Stored>> {
        for index in 0..self.entries.len() {
            self.convert(index, None)?;
        }
        let mut stored = Vec::new();
        for entry in self.entries {
            match entry.content {
                Content::Speech(speech) => stored.push(speech),
                Content::Wav(Wav { converted: Some(recording), last_loop, .. }) => {
                    if let Some((end, text)) = last_loop
                        && let Some(doubt) = recording.doubt_about_loop(end)
                    {
                        warnings.push(self.file.fault(text, doubt).to_string());
                    }
                    stored.push(match entry.number {
                        Some(number) => Stored::Sample { number, pcm: recording.pcm },
                        None => Stored::Filler(recording.pcm),
                    });
                }
                _ => {}
            }
        }
        Ok(stored)
    }

    fn index_of(&self, number: u16) -> Option<usize> {
        self.entries.iter().position(|entry| entry.number == Some(number))
    }

    fn wav(&self, name: &str, named_at: &'a str) -> Result<Wav<'a>> {
        let path = self.folder.file(name).map_err(|error| self.file.blame(named_at, error))?;
        Ok(Wav { path, named_at, converted: None, last_loop: None })
    }

    fn convert(&mut self, index: usize, looped: Option<Loop>) -> Result<Option<Tuning>> {
        let Content::Wav(wav) = &mut self.entries[index].content else { return Ok(None) };
        if wav.converted.is_none() {
            let blame = |error| self.file.blame(wav.named_at, error);
            let read =
                recording::read(&read_sample(&wav.path)?, self.max_rate, looped).map_err(blame)?;
            self.len += read.pcm.len();
            check_len(self.len).map_err(blame)?;
            wav.converted = Some(read);
        }
        Ok(wav.converted.as_ref().map(|recording| recording.tuning))
    }

    fn speech(
        &mut self,
        number: u16,
        name: &str,
        gate: Option<&str>,
        text: &str,
    ) -> Result<Stored> {
        let blame = |error| self.file.blame(text, error);
        let frames = read_sample(&self.folder.file(name).map_err(blame)?)?;
        let gate = match gate {
            Some(hex) => hex_bytes(hex).ok_or_else(|| {
                self.file.fault(text, "expected a gate of bytes in hex, like \"FF 0F\"")
            })?,
            None => vec![0xFF; (frames.len() / SPEECH_FRAME_LEN).div_ceil(8)],
        };
        let speech = Stored::Speech { number, frames, gate };
        self.len += speech.len();
        check_len(self.len).map_err(blame)?;
        Ok(speech)
    }
}

fn hex_bytes(text: &str) -> Option<Vec<u8>> {
    text.split_whitespace().map(|byte| u8::from_str_radix(byte, 16).ok()).collect()
}
