//! ELF files for ARM: the linker objects in which Shin'en delivered music, and linked programs.

use std::collections::HashMap;

use object::elf::{self, FileHeader32};
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader, SectionTable, Sym, SymbolTable};
use object::{LittleEndian as LE, SectionIndex, SymbolIndex};

use super::{Source, too_large};
use crate::error::{Error, Result};
use crate::image::{Address, Image};

/// An object has one for each pointer in its data: a few thousand.
const MAX_RELOCATIONS: usize = 1 << 20;
/// Symbols only name songs, so those past these limits are left out.
const MAX_SYMBOLS: usize = 1 << 17;
const MAX_SYMBOL_LEN: usize = 256;

type Header = FileHeader32<LE>;

pub(super) fn load(bytes: &[u8]) -> Result<Source> {
    let foreign = || Error::unsupported("this is an ELF file, but not one for 32-bit ARM");
    // Class and byte order.
    if bytes.get(4..6).is_some_and(|ident| ident != [1, 1]) {
        return Err(foreign());
    }
    let header = Header::parse(bytes).map_err(damaged)?;
    if header.e_machine(LE) != elf::EM_ARM {
        return Err(foreign());
    }
    if header.e_type(LE) != elf::ET_REL {
        // A program loads without its sections.
        let symbols = Object::parse(header, bytes).map(|object| object.names()).unwrap_or_default();
        return Ok(Source::Object { image: load_segments(header, bytes)?, symbols });
    }
    let mut object = Object::parse(header, bytes)?;
    let mut memory = object.place_sections()?;
    object.relocate(&mut memory)?;
    Ok(Source::Object { image: Image::new(Address::CARTRIDGE, memory), symbols: object.names() })
}

fn damaged(error: object::Error) -> Error {
    Error::malformed(format!("the ELF file is damaged or cut short ({error})"))
}

fn over_limit() -> Error {
    too_large("the ELF file's data", Image::MAX_LEN as u64)
}

struct Object<'a> {
    bytes: &'a [u8],
    sections: SectionTable<'a, Header>,
    symbols: SymbolTable<'a, Header>,
    /// Each placed section's offset in the image. A linked program has none: its symbols are final.
    offsets: HashMap<SectionIndex, usize>,
}

impl<'a> Object<'a> {
    fn parse(header: &Header, bytes: &'a [u8]) -> Result<Self> {
        let sections = header.sections(LE, bytes).map_err(damaged)?;
        let symbols = sections.symbols(LE, bytes, elf::SHT_SYMTAB).map_err(damaged)?;
        Ok(Self { bytes, sections, symbols, offsets: HashMap::new() })
    }

    fn place_sections(&mut self) -> Result<Vec<u8>> {
        let mut memory = Vec::new();
        for (index, section) in self.sections.enumerate() {
            if !section.sh_flags(LE).contains(elf::SHF_ALLOC) {
                continue;
            }
            let start =
                (memory.len() as u64).next_multiple_of(section.sh_addralign(LE).max(1).into());
            let end = start + u64::from(section.sh_size(LE));
            if end > Image::MAX_LEN as u64 {
                return Err(over_limit());
            }
            memory.resize(start as usize, 0);
            memory.extend(section.data(LE, self.bytes).map_err(damaged)?);
            memory.resize(end as usize, 0);
            self.offsets.insert(index, start as usize);
        }
        Ok(memory)
    }

    fn relocate(&self, memory: &mut [u8]) -> Result<()> {
        let mut count = 0;
        for section in self.sections.iter() {
            let Some(&start) = self.offsets.get(&section.info_link(LE)) else { continue };
            let rel =
                section.rel(LE, self.bytes).map_err(damaged)?.map_or(&[][..], |found| found.0);
            let rela =
                section.rela(LE, self.bytes).map_err(damaged)?.map_or(&[][..], |found| found.0);
            count += rel.len() + rela.len();
            if count > MAX_RELOCATIONS {
                return Err(Error::limit(format!(
                    "over the limit of {MAX_RELOCATIONS} relocations"
                )));
            }
            let all = rel.iter().map(|&entry| entry.into()).chain(rela.iter().copied());
            for entry in all.filter(|entry: &elf::Rela32<LE>| entry.r_type(LE) == elf::R_ARM_ABS32)
            {
                let target = self.address(SymbolIndex(entry.r_sym(LE) as usize))?;
                let word = (memory[start..].get_mut(entry.r_offset.get(LE) as usize..))
                    .and_then(<[u8]>::first_chunk_mut)
                    .ok_or_else(|| Error::malformed("an ELF relocation lies outside the data"))?;
                let value = target + u32::from_le_bytes(*word) + entry.r_addend.get(LE) as u32;
                *word = value.0.to_le_bytes();
            }
        }
        Ok(())
    }

    fn address(&self, index: SymbolIndex) -> Result<Address> {
        if index.0 == 0 {
            return Ok(Address(0));
        }
        let symbol = self.symbols.symbol(index).map_err(damaged)?;
        if symbol.is_undefined(LE) {
            // GAX 2 data names the driver's routines. Any distinct Thumb address will do for each.
            return Ok(
                Address::CARTRIDGE + (Image::MAX_LEN as u32 - 1).wrapping_sub(2 * index.0 as u32)
            );
        }
        let section = self.symbols.symbol_section(LE, symbol, index).map_err(damaged)?;
        let offset = section.and_then(|section| self.offsets.get(&section));
        let base = offset.map_or(Address(0), |&offset| Address::CARTRIDGE + offset as u32);
        Ok(base + symbol.st_value(LE))
    }

    fn names(&self) -> HashMap<Address, String> {
        // The crate's own lookup has no bound, so every name could cost the whole table.
        let strings = self.sections.section(self.symbols.string_section());
        let strings = strings.and_then(|table| table.data(LE, self.bytes)).unwrap_or_default();
        let global = self.symbols.enumerate().filter(|(_, symbol)| !symbol.is_local());
        global
            .take(MAX_SYMBOLS)
            .filter_map(|(index, symbol)| {
                let tail = strings.get(symbol.st_name(LE) as usize..)?;
                let len = tail.iter().take(MAX_SYMBOL_LEN + 1).position(|&byte| byte == 0)?;
                Some((self.address(index).ok()?, String::from_utf8_lossy(&tail[..len]).into()))
            })
            .collect()
    }
}

/// The cartridge that a linked program would be, or else the multiboot image.
fn load_segments(header: &Header, bytes: &[u8]) -> Result<Image> {
    let segments = header.program_headers(LE, bytes).map_err(damaged)?;
    let within = |base: Address| {
        let loaded =
            segments.iter().filter(|it| it.p_type(LE) == elf::PT_LOAD && it.p_filesz(LE) > 0);
        loaded
            .map(move |segment| (segment.p_paddr(LE).wrapping_sub(base.0) as usize, segment))
            .filter(|(offset, _)| *offset < Image::MAX_LEN)
    };
    let base = [Address::CARTRIDGE, Address::MULTIBOOT]
        .into_iter()
        .find(|&base| within(base).next().is_some())
        .ok_or_else(|| Error::unsupported("this ELF program was not linked for the GBA"))?;
    let (mut memory, mut total) = (Vec::new(), 0);
    for (offset, segment) in within(base) {
        let data = (segment.data(LE, bytes))
            .map_err(|()| Error::malformed("the ELF file is cut short inside a segment"))?;
        let end = offset + data.len();
        total += data.len();
        if end.max(total) > Image::MAX_LEN {
            return Err(over_limit());
        }
        memory.resize(memory.len().max(end), 0);
        memory[offset..end].copy_from_slice(data);
    }
    Ok(Image::new(base, memory))
}
