//! Scripts, decoded once so that running them needs no further checks of their bytes.

use std::collections::BTreeMap;
use std::fmt;

use crate::anm::action::Action;
use crate::anm::limits::MAX_SCRIPT_BYTES;
use crate::anm::opcodes::{END, Opcode, Parameter};
use crate::error::{Error, Result};
use crate::image::Record;

const HEAD_BYTES: usize = 8;
/// The label that takes an interrupt which has none of its own.
const DEFAULT_LABEL: i32 = -1;

#[derive(Debug)]
pub(in crate::anm) struct Script {
    pub(super) id: i32,
    pub(super) version: u32,
    /// The last one is the end marker.
    pub(in crate::anm) instructions: Vec<Instruction>,
    /// The index of the first `interruptLabel` of each number.
    labels: BTreeMap<i32, usize>,
    last_default_label: Option<usize>,
}

#[derive(Debug)]
pub(in crate::anm) struct Instruction {
    /// In bytes from the start of the script.
    pub(in crate::anm) offset: u32,
    pub(in crate::anm) number: i16,
    pub(in crate::anm) time: i16,
    pub(super) mask: u16,
    pub(in crate::anm) opcode: Option<&'static Opcode>,
    /// One for each argument.
    pub(in crate::anm) words: Box<[Word]>,
}

/// An argument, which its opcode takes as an integer or as a float.
#[derive(Debug, Clone, Copy, Default)]
pub(in crate::anm) struct Word(pub(in crate::anm) i32);

impl Word {
    pub(in crate::anm) fn float(self) -> f32 {
        f32::from_bits(self.0.cast_unsigned())
    }

    pub(in crate::anm) fn low_byte(self) -> u8 {
        self.0 as u8
    }
}

impl From<f32> for Word {
    fn from(value: f32) -> Self {
        Self(value.to_bits().cast_signed())
    }
}

/// How a message names an instruction.
#[derive(Debug, Clone, Copy)]
pub(in crate::anm) struct Place {
    script: usize,
    offset: usize,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "script {}, offset {}", self.script, self.offset)
    }
}

impl Script {
    /// Reads the script at the start of `bytes`, and adds its length to `total_bytes`.
    pub(super) fn read(
        index: usize,
        id: i32,
        version: u32,
        bytes: &[u8],
        total_bytes: &mut usize,
    ) -> Result<Self> {
        let (instructions, labels) = Default::default();
        let mut script = Self { id, version, instructions, labels, last_default_label: None };
        let mut offset = 0;
        loop {
            let place = Place { script: index, offset };
            let (instruction, len) =
                Instruction::read(bytes, offset, version).map_err(|error| error.during(place))?;
            *total_bytes += len;
            if *total_bytes > MAX_SCRIPT_BYTES {
                let limit = MAX_SCRIPT_BYTES >> 20;
                let message = format!("the file is over the limit of {limit} MiB of scripts");
                return Err(Error::limit(message).during(place));
            }
            let ended = instruction.number == END.number;
            script.push(instruction);
            if ended {
                return Ok(script);
            }
            offset += len;
        }
    }

    fn push(&mut self, instruction: Instruction) {
        if instruction.opcode.is_some_and(|opcode| matches!(opcode.action, Action::InterruptLabel))
        {
            let (Word(label), index) = (instruction.words[0], self.instructions.len());
            self.labels.entry(label).or_insert(index);
            if label == DEFAULT_LABEL {
                self.last_default_label = Some(index);
            }
        }
        self.instructions.push(instruction);
    }

    /// The instructions without the end marker.
    pub(super) fn body(&self) -> &[Instruction] {
        &self.instructions[..self.instructions.len() - 1]
    }

    /// The index of the instruction that starts at `offset`.
    pub(in crate::anm) fn index_at(&self, offset: i32) -> Option<usize> {
        let offset = u32::try_from(offset).ok()?;
        self.instructions.binary_search_by_key(&offset, |instruction| instruction.offset).ok()
    }

    /// The index of the label that takes an interrupt.
    pub(in crate::anm) fn label(&self, interrupt: i32) -> Option<usize> {
        self.labels.get(&interrupt).copied().or(self.last_default_label)
    }
}

impl Instruction {
    /// Returns its length too.
    fn read(script: &[u8], offset: usize, version: u32) -> Result<(Self, usize)> {
        let bytes = &script[offset..];
        let head = (bytes.first_chunk::<HEAD_BYTES>().map(Record))
            .ok_or_else(|| Error::malformed("the file ends before the script's end marker"))?;
        let number = head.i16(0);
        let (opcode, len) = match number {
            _ if number == END.number => (Some(&END), HEAD_BYTES),
            _ => (Opcode::find(number, version), usize::from(head.u16(2))),
        };
        let arguments = bytes.get(HEAD_BYTES..len).ok_or_else(|| {
            let fault =
                if len < HEAD_BYTES { "is below 8" } else { "reaches past the end of the file" };
            Error::malformed(format!("the instruction's length, {len}, {fault}"))
        })?;
        let words = match opcode {
            Some(opcode) => read_arguments(opcode, arguments)?,
            None => arguments.chunks(4).map(word).collect(),
        };
        let (time, mask) = (head.i16(4), head.u16(6));
        Ok((Self { offset: offset as u32, number, time, mask, opcode, words }, len))
    }

    pub(in crate::anm) fn names_variable(&self, argument: usize) -> bool {
        argument < u16::BITS as usize && self.mask >> argument & 1 != 0
    }

    /// Each argument with its kind. Those of an unknown opcode are integers.
    pub(super) fn arguments(&self) -> impl Iterator<Item = (Parameter, Word)> {
        self.words.iter().enumerate().map(|(index, &word)| {
            (self.opcode.map_or(Parameter::Int, |opcode| opcode.parameter(index)), word)
        })
    }

    pub(in crate::anm) fn place(&self, script: usize) -> Place {
        Place { script, offset: self.offset as usize }
    }
}

fn read_arguments(opcode: &Opcode, mut bytes: &[u8]) -> Result<Box<[Word]>> {
    let needed: usize = opcode.parameters().map(Parameter::size).sum();
    if bytes.len() < needed {
        let (name, found) = (opcode.name, bytes.len());
        let message = format!("{name} needs {needed} bytes of arguments, but has {found}");
        return Err(Error::malformed(message));
    }
    let read = |parameter: Parameter| {
        let (argument, rest) = bytes.split_at(parameter.size());
        bytes = rest;
        let Word(value) = word(argument);
        Word(if parameter == Parameter::Short { i32::from(value as i16) } else { value })
    };
    Ok(opcode.parameters().map(read).collect())
}

/// Up to four bytes, padded with zeros.
fn word(bytes: &[u8]) -> Word {
    Word(bytes.iter().rfold(0, |value, &byte| value << 8 | i32::from(byte)))
}
