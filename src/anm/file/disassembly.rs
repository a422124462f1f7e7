//! A file as text, in the notation of the community's tools.

use std::collections::HashSet;
use std::fmt::{self, Display, Formatter};

use super::script::{Instruction, Script, Word};
use super::{AnmFile, Entry};
use crate::anm::math::trunc;
use crate::anm::opcodes::Parameter;
use crate::anm::variables::Variable;
use crate::error::Result;
use crate::text::printable;

/// The width that a statement is padded to, so that the offsets line up.
const STATEMENT_WIDTH: usize = 44;

impl AnmFile {
    /// Every entry, sprite and script as text that is safe for a terminal.
    pub fn disassemble(&self) -> String {
        fmt::from_fn(|f| (0..self.entries.len()).try_for_each(|entry| write_entry(f, self, entry)))
            .to_string()
    }

    /// One script as text.
    pub fn disassemble_script(&self, index: u32) -> Result<String> {
        let script = self.script(index.into()).map_err(|error| self.blame(error))?;
        Ok(fmt::from_fn(|f| write_script(f, index as usize, script)).to_string())
    }
}

fn write_entry(f: &mut Formatter, file: &AnmFile, index: usize) -> fmt::Result {
    let Entry { header, sprites, scripts } = &file.entries[index];
    if index > 0 {
        writeln!(f)?;
    }
    writeln!(f, "entry {index} \"{}\" {{", printable(&header.name))?;
    write!(f, "    version {}, {}x{}", header.version, header.width, header.height)?;
    write!(f, ", format {}", header.format)?;
    if (header.x_offset, header.y_offset) != (0, 0) {
        write!(f, ", from {}, {} of its source", header.x_offset, header.y_offset)?;
    }
    writeln!(f, "{}", if header.low_res_scale == 0 { "" } else { ", low-res scale" })?;
    match &header.thtx {
        Some(thtx) => {
            let (width, height, number) = (thtx.width, thtx.height, thtx.format_number);
            writeln!(f, "    pixels: {width}x{height}, format {number} ({:?})", thtx.format)?;
        }
        None => writeln!(f, "    pixels: none ({})", source_of(&header.name))?,
    }
    for index in sprites.clone() {
        let sprite = &file.sprites[index];
        let ([x, y], [width, height]) = (sprite.corner, sprite.size);
        writeln!(f, "    sprite {}: {width}x{height} at {x}, {y}", title(index, sprite.id.into()))?;
    }
    writeln!(f, "}}")?;
    scripts.clone().try_for_each(|index| {
        writeln!(f)?;
        write_script(f, index, &file.scripts[index])
    })
}

/// Where the game finds the pixels of an entry without any.
fn source_of(name: &str) -> &'static str {
    match name.as_bytes() {
        [b'@', b'R', ..] => "a render target",
        [b'@', ..] => "filled in by the game",
        _ => "in a separate file",
    }
}

fn title(index: usize, id: i64) -> String {
    if id == index as i64 { index.to_string() } else { format!("{index} (id {id})") }
}

fn write_script(f: &mut Formatter, index: usize, script: &Script) -> fmt::Result {
    let targets: HashSet<usize> = (script.body().iter().flat_map(Instruction::arguments))
        .filter(|&(parameter, _)| parameter == Parameter::Offset)
        .filter_map(|(_, Word(offset))| script.index_at(offset))
        .collect();
    writeln!(f, "script {} {{", title(index, script.id.into()))?;
    let mut time = 0;
    for (position, instruction) in script.instructions.iter().enumerate() {
        let is_end_marker = position == script.body().len();
        match i32::from(instruction.time) {
            next if next == time || is_end_marker && next == 0 => {}
            next if next > time && time >= 0 => writeln!(f, "+{}: // {next}", next - time)?,
            next => writeln!(f, "{next}:")?,
        }
        time = instruction.time.into();
        if targets.contains(&position) {
            writeln!(f, "offset{}:", instruction.offset)?;
        }
        if !is_end_marker {
            write_instruction(f, script, instruction)?;
        }
    }
    writeln!(f, "}}")
}

fn write_instruction(f: &mut Formatter, script: &Script, instruction: &Instruction) -> fmt::Result {
    let mut remark = if instruction.opcode.is_none() { ", unknown opcode" } else { "" };
    let mut arguments = Vec::new();
    for (index, (parameter, word)) in instruction.arguments().enumerate() {
        arguments.push(match parameter {
            Parameter::Offset if script.index_at(word.0).is_some() => format!("offset{}", word.0),
            Parameter::Offset => {
                remark = ", jumps to no instruction";
                word.0.to_string()
            }
            _ if instruction.names_variable(index) => {
                if parameter.ignores_mask() {
                    remark = ", takes the variable's number, not its value";
                }
                variable(parameter, word, script.version)
            }
            _ => constant(parameter, word).to_string(),
        });
    }
    let arguments = arguments.join(", ");
    let statement = match instruction.opcode {
        Some(opcode) => format!("{}({arguments});", opcode.name),
        None => format!("ins_{}({arguments});", instruction.number),
    };
    writeln!(f, "    {statement:STATEMENT_WIDTH$} // @{}{remark}", instruction.offset)
}

fn variable(parameter: Parameter, word: Word, version: u32) -> String {
    let (sigil, number) =
        if parameter.is_float() { ('%', trunc(word.float())) } else { ('$', word.0) };
    match Variable::name(number, version) {
        Some(name) => format!("{sigil}{name}"),
        None => format!("[{}]", constant(parameter, word)),
    }
}

fn constant(parameter: Parameter, word: Word) -> impl Display {
    fmt::from_fn(move |f| match word.float() {
        _ if !parameter.is_float() => word.0.fmt(f),
        value if value.is_finite() => write!(f, "{value}f"),
        value => value.fmt(f),
    })
}
