//! The state of every VM in every frame, as a table.

use std::fmt::{self, Display, Formatter};
use std::io::{self, Write};

use super::case::Case;
use super::flags::Flag;
use super::machine::geometry::Quad;
use super::machine::vm::Vm;
use super::machine::{List, Machine};
use crate::error::{Error, Result};

#[derive(Debug, Clone, Copy)]
enum Cell {
    Int(i64),
    Float(f32),
    Bits(u32),
    Text(&'static str),
}

impl Display for Cell {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Int(value) => value.fmt(f),
            Self::Float(value) if value.fract() == 0.0 => write!(f, "{value}.0"),
            Self::Float(value) => value.fmt(f),
            Self::Bits(value) => write!(f, "{value:#010x}"),
            Self::Text(text) => f.write_str(text),
        }
    }
}

/// One VM at the end of a frame.
struct Row<'r> {
    frame: u32,
    machine: &'r Machine<'r>,
    vm: &'r Vm,
    quad: Quad,
}

impl<'r> Row<'r> {
    fn new(frame: u32, machine: &'r Machine, vm: &'r Vm) -> Self {
        let quad = machine.quad(vm, vm.turns().then(|| machine.total_rotation(vm)[2]));
        Self { frame, machine, vm, quad }
    }

    fn pc(&self) -> i64 {
        let script = &self.machine.file.scripts[self.vm.script];
        self.vm.pc.map_or(-1, |pc| script.instructions[pc].offset.into())
    }

    fn parent(&self) -> i64 {
        self.vm.parent.map_or(-1, |parent| self.machine.vms[parent].number.cast_signed())
    }
}

type Reader = fn(&Row, usize) -> Cell;

fn int(value: impl Into<i64>) -> Cell {
    Cell::Int(value.into())
}

/// The standard columns, in groups. A reader is told which column of its group is wanted.
const GROUPS: &[(&str, Reader)] = &[
    ("frame", |row, _| int(row.frame)),
    ("vm", |row, _| int(row.vm.number.cast_signed())),
    ("list", |row, _| Cell::Text(if row.vm.list == List::Ui { "ui" } else { "world" })),
    ("script", |row, _| int(row.vm.script as i64)),
    ("parent", |row, _| int(row.parent())),
    ("pc", |row, _| int(row.pc())),
    ("time", |row, _| int(row.vm.time.whole)),
    ("time_f", |row, _| Cell::Float(row.vm.time.exact)),
    ("sprite", |row, _| int(row.vm.sprite)),
    ("layer", |row, _| int(row.vm.layer)),
    ("flags_lo flags_hi", |row, i| Cell::Bits(row.vm.flags.words()[i])),
    ("visible", |row, _| int(row.vm.flags.get(Flag::VISIBLE))),
    ("stopped", |row, _| int(row.vm.flags.get(Flag::STOPPED))),
    ("color_mode", |row, _| int(row.vm.flags.get(Flag::COLOR_MODE))),
    ("pos_x pos_y pos_z", |row, i| Cell::Float(row.vm.pos[i])),
    ("pos2_x pos2_y pos2_z", |row, i| Cell::Float(row.vm.pos2[i])),
    ("owner_x owner_y owner_z", |row, i| Cell::Float(row.vm.owner[i])),
    ("rot_x rot_y rot_z", |row, i| Cell::Float(row.vm.rot[i])),
    ("scale_x scale_y", |row, i| Cell::Float(row.vm.scale[i])),
    ("scale2_x scale2_y", |row, i| Cell::Float(row.vm.scale2[i])),
    ("uv_scale_x uv_scale_y", |row, i| Cell::Float(row.vm.uv_scale[i])),
    ("scroll_x scroll_y", |row, i| Cell::Float(row.vm.scroll[i])),
    ("scroll_vel_x scroll_vel_y", |row, i| Cell::Float(row.vm.scroll_vel[i])),
    ("size_x size_y", |row, i| Cell::Float(row.vm.size[i])),
    ("r g b a r2 g2 b2 a2", |row, i| int(row.vm.colors.as_flattened()[i])),
    ("i0 i1 i2 i3 i4 i5", |row, i| int(row.vm.ints[i])),
    ("f0 f1 f2 f3 f4 f5 f6", |row, i| Cell::Float(row.vm.floats[i])),
    ("rng rng_replay", |row, i| int(row.machine.generators[i].0)),
    ("screen_x screen_y", |row, i| Cell::Float(row.machine.screen_position(row.vm)[i])),
    ("q0_x q0_y q1_x q1_y q2_x q2_y q3_x q3_y", |row, i| Cell::Float(row.quad.as_flattened()[i])),
    ("uv0_x uv0_y uv1_x uv1_y uv2_x uv2_y uv3_x uv3_y", |row, i| {
        Cell::Float(row.vm.uv.as_flattened()[i])
    }),
];

#[derive(Clone, Copy)]
enum Column {
    Standard(Reader, usize),
    Flag(Flag),
}

impl Column {
    fn standard() -> impl Iterator<Item = (&'static str, Self)> {
        GROUPS.iter().flat_map(|&(names, reader)| {
            names.split(' ').enumerate().map(move |(i, name)| (name, Self::Standard(reader, i)))
        })
    }

    fn named(name: &str) -> Option<Self> {
        let standard = Self::standard().find(|(known, _)| known.eq_ignore_ascii_case(name));
        standard.map(|(_, column)| column).or_else(|| Flag::named(name).map(Self::Flag))
    }

    fn chosen<'n>(names: &[&'n str]) -> Result<Vec<(&'n str, Self)>> {
        if names.is_empty() {
            return Ok(Self::standard().map(|(name, column)| (name as &str, column)).collect());
        }
        let unknown = |name: &str| {
            let known = Vec::from_iter(Self::standard().map(|(name, _)| name)).join(", ");
            Error::request(format!("no column is named {name:?}; there are the flags and {known}"))
        };
        let column = |&name| Ok((name, Self::named(name).ok_or_else(|| unknown(name))?));
        names.iter().map(column).collect()
    }

    fn read(self, row: &Row) -> Cell {
        match self {
            Self::Standard(reader, index) => reader(row, index),
            Self::Flag(flag) => int(row.vm.flags.get(flag)),
        }
    }
}

impl Machine<'_> {
    /// What a trace would show for a VM in any numeric column but `frame`, or for a flag.
    pub fn value(&self, vm: u64, column: &str) -> Option<f64> {
        let row = Row::new(0, self, &self.vms[self.vms.find(vm)?]);
        if column.eq_ignore_ascii_case("frame") {
            return None;
        }
        match Column::named(column)?.read(&row) {
            Cell::Int(value) => Some(value as f64),
            Cell::Float(value) => Some(value.into()),
            Cell::Bits(value) => Some(value.into()),
            Cell::Text(_) => None,
        }
    }
}

impl Case {
    /// Runs the case, on a machine as for [`Self::render`], and writes CSV: a row for each VM in
    /// each frame.
    ///
    /// `columns` names columns and flags; with none, all the standard columns are written.
    /// The rows of the frames before a failure are written.
    pub fn trace_csv(
        &self,
        machine: &mut Machine,
        columns: &[&str],
        out: impl Write,
    ) -> Result<()> {
        self.trace(machine, columns, Notation::Csv, out)
    }

    /// As [`Self::trace_csv`], with each row as a JSON object on a line.
    pub fn trace_json(
        &self,
        machine: &mut Machine,
        columns: &[&str],
        out: impl Write,
    ) -> Result<()> {
        self.trace(machine, columns, Notation::Json, out)
    }

    fn trace(
        &self,
        machine: &mut Machine,
        names: &[&str],
        notation: Notation,
        out: impl Write,
    ) -> Result<()> {
        self.check_frames()?;
        let columns = Column::chosen(names)?;
        let mut out = io::BufWriter::new(out);
        let failed = |error| Error::from(error).during("cannot write the trace");
        if notation == Notation::Csv {
            let names: Vec<_> = columns.iter().map(|&(name, _)| name).collect();
            writeln!(out, "{}", names.join(",")).map_err(failed)?;
        }
        let played = self.play(machine, |frame, machine| {
            machine.vms.slots().try_for_each(|slot| {
                let row = Row::new(frame, machine, &machine.vms[slot]);
                notation.write_row(&mut out, &columns, &row).map_err(failed)
            })
        });
        played.and(out.flush().map_err(failed))
    }
}

/// No name or cell needs escaping in either.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Notation {
    Csv,
    Json,
}

impl Notation {
    fn write_row(
        self,
        out: &mut impl Write,
        columns: &[(&str, Column)],
        row: &Row,
    ) -> io::Result<()> {
        let (open, close) = if self == Self::Json { ("{", "}") } else { ("", "") };
        for (index, (name, column)) in columns.iter().enumerate() {
            let before = if index == 0 { open } else { "," };
            match (self, column.read(row)) {
                (Self::Csv, cell) => write!(out, "{before}{cell}"),
                (Self::Json, cell @ Cell::Int(_)) => write!(out, "{before}\"{name}\":{cell}"),
                (Self::Json, cell @ Cell::Float(value)) if value.is_finite() => {
                    write!(out, "{before}\"{name}\":{cell}")
                }
                (Self::Json, cell) => write!(out, "{before}\"{name}\":\"{cell}\""),
            }?;
        }
        writeln!(out, "{close}")
    }
}
