//! A file as JSON.

use std::borrow::Cow;

use serde::{Serialize, Serializer};
use sha2::{Digest, Sha256};

use super::script::Instruction;
use super::{AnmFile, Entry, Header};

#[derive(Serialize)]
struct FileListing<'a> {
    file: Option<Cow<'a, str>>,
    sha256: String,
    entries: Vec<EntryListing<'a>>,
}

#[derive(Serialize)]
struct EntryListing<'a> {
    #[serde(flatten)]
    header: &'a Header,
    sprites: Vec<SpriteListing>,
    scripts: Vec<ScriptListing>,
}

#[derive(Serialize)]
struct SpriteListing {
    index: usize,
    id: u32,
    x: Number,
    y: Number,
    w: Number,
    h: Number,
}

#[derive(Serialize)]
struct ScriptListing {
    index: usize,
    id: i32,
    instructions: Vec<InstructionListing>,
}

#[derive(Serialize)]
struct InstructionListing {
    offset: u32,
    time: i16,
    opcode: i16,
    mask: u16,
    args: Vec<Number>,
}

enum Number {
    Int(i32),
    Float(f32),
}

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Int(value) => serializer.serialize_i32(value),
            Self::Float(value) if value.is_finite() => serializer.serialize_f32(value),
            // JSON has no such numbers.
            Self::Float(value) => serializer.collect_str(&value),
        }
    }
}

impl Serialize for AnmFile {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let listing = FileListing {
            file: self.path.as_ref().map(|path| path.to_string_lossy()),
            sha256: Sha256::digest(&self.bytes).iter().map(|byte| format!("{byte:02x}")).collect(),
            entries: self.entries.iter().map(|entry| list_entry(self, entry)).collect(),
        };
        listing.serialize(serializer)
    }
}

fn list_entry<'a>(file: &AnmFile, entry: &'a Entry) -> EntryListing<'a> {
    let sprites = entry.sprites.clone().map(|index| {
        let sprite = &file.sprites[index];
        let ([x, y], [w, h]) = (sprite.corner.map(Number::Float), sprite.size.map(Number::Float));
        SpriteListing { index, id: sprite.id, x, y, w, h }
    });
    let scripts = entry.scripts.clone().map(|index| {
        let script = &file.scripts[index];
        let instructions = script.body().iter().map(list_instruction).collect();
        ScriptListing { index, id: script.id, instructions }
    });
    EntryListing { header: &entry.header, sprites: sprites.collect(), scripts: scripts.collect() }
}

fn list_instruction(instruction: &Instruction) -> InstructionListing {
    let args = instruction.arguments().map(|(parameter, word)| {
        if parameter.is_float() { Number::Float(word.float()) } else { Number::Int(word.0) }
    });
    let &Instruction { offset, time, number: opcode, mask, .. } = instruction;
    InstructionListing { offset, time, opcode, mask, args: args.collect() }
}
