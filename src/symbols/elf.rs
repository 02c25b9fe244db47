//! Linux libraries.
//!
//! `object::File` would read both symbol tables with all their names, which is 17 MB of Node.
//! This reads one table, and only the names that are asked for.

use std::borrow::Cow;

use object::elf::{self, FileHeader32, FileHeader64};
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader, SectionTable, Sym};
use object::{Endian, Endianness, ReadRef};

use super::Library;
use super::binary::{Binary, Data};
use super::lookup::Matcher;

const PAGE_SIZES: [u64; 3] = [4 << 10, 16 << 10, 64 << 10];

pub(super) type Elf32<'d> = Elf<'d, FileHeader32<Endianness>>;
pub(super) type Elf64<'d> = Elf<'d, FileHeader64<Endianness>>;

pub(super) struct Elf<'d, H: FileHeader> {
    data: Data<'d>,
    header: &'d H,
    endian: H::Endian,
    segments: Vec<Segment>,
    sections: SectionTable<'d, H, Data<'d>>,
}

struct Segment {
    address: u64,
    size: u64,
    /// A debug file has no code, so no offsets.
    offset: Option<u64>,
    is_executable: bool,
}

impl<'d, H: FileHeader> Elf<'d, H> {
    pub fn parse(data: Data<'d>) -> Option<Self> {
        let header = H::parse(data).ok()?;
        let endian = header.endian().ok()?;
        let loaded =
            header.program_headers(endian, data).ok()?.iter().filter(|segment| segment.p_type(endian) == elf::PT_LOAD);
        let segments = loaded.map(|segment| Segment {
            address: segment.p_vaddr(endian).into(),
            size: segment.p_memsz(endian).into(),
            offset: Some(segment.file_range(endian)).filter(|(_, size)| *size > 0).map(|(offset, _)| offset),
            is_executable: segment.p_flags(endian).contains(elf::PF_X),
        });
        Some(Self { data, header, endian, segments: segments.collect(), sections: header.sections(endian, data).ok()? })
    }

    fn section(&self, kind: elf::SectionType) -> Option<&'d H::SectionHeader> {
        self.sections.iter().find(|section| section.sh_type(self.endian) == kind)
    }

    pub fn build_id(&self) -> Option<&'d [u8]> {
        let notes = self.sections.iter().filter_map(|section| section.notes(self.endian, self.data).ok()?);
        let mut notes = notes.flat_map(|notes| notes.map_while(Result::ok));
        let note =
            notes.find(|note| note.name() == elf::ELF_NOTE_GNU && note.n_type(self.endian) == elf::NT_GNU_BUILD_ID);
        note.map(|note| note.desc()).filter(|id| id.len() > 1)
    }

    /// The name and checksum of the file that the symbols were moved to.
    pub fn debug_link(&self) -> Option<(Cow<'d, str>, u32)> {
        let (_, section) = self.sections.section_by_name(self.endian, b".gnu_debuglink")?;
        let (name, checksum) = section.data(self.endian, self.data).ok()?.split_last_chunk()?;
        Some((String::from_utf8_lossy(name.split(|byte| *byte == 0).next()?), self.endian.read_u32(*checksum)))
    }

    /// `None` on other processors.
    pub fn x64_code(&self, address: u64, length: u64) -> Option<&'d [u8]> {
        let segment = self.segments.iter().find(|segment| address.wrapping_sub(segment.address) < segment.size)?;
        let offset = segment.offset.filter(|_| self.header.e_machine(self.endian) == elf::EM_X86_64)?;
        self.data.read_bytes_at(offset.checked_add(address - segment.address)?, length).ok()
    }
}

impl<'d, H: FileHeader> Binary<'d> for Elf<'d, H> {
    /// V8 logs a mapping's start less its file offset, so the extent is where it ends in the file.
    fn load_bias(&self, library: &Library) -> Option<u64> {
        let first_address = self.segments.iter().map(|segment| segment.address).min()?;
        self.segments.iter().filter(|segment| segment.is_executable).find_map(|segment| {
            let offset = segment.offset.unwrap_or(segment.address - first_address);
            let end = offset.checked_add(segment.size)?;
            let skipped = PAGE_SIZES.iter().find_map(|page| {
                let skipped = end.checked_next_multiple_of(*page)?.checked_sub(library.extent()?)?;
                // Node 8 and older log the mapping's own start.
                (skipped == 0 || skipped == offset - offset % page).then_some(skipped)
            })?;
            let bias = library.start.wrapping_sub(segment.address.wrapping_sub(offset).wrapping_add(skipped));
            (bias == 0 || self.header.e_type(self.endian) != elf::ET_EXEC).then_some(bias)
        })
    }

    fn offer_symbols(&self, matcher: &mut Matcher<'d>) -> Option<()> {
        let endian = self.endian;
        let table = self.section(elf::SHT_SYMTAB).or_else(|| self.section(elf::SHT_DYNSYM))?;
        let (names, length) = self.sections.section(table.link(endian)).ok()?.file_range(endian)?;
        let names_end = names.checked_add(length)?;
        let symbols: &[H::Sym] = table.data_as_array(endian, self.data).ok()?;
        for symbol in symbols.iter().filter(|symbol| matches!(symbol.st_type(), elf::STT_FUNC | elf::STT_GNU_IFUNC)) {
            matcher.offer(symbol.st_value(endian).into(), symbol.st_size(endian).into(), || {
                let start = names.checked_add(symbol.st_name(endian).into()).filter(|start| *start < names_end)?;
                Some(String::from_utf8_lossy(self.data.read_bytes_at_until(start..names_end, 0).ok()?))
            });
        }
        Some(())
    }

    fn names_every_function(&self) -> bool {
        self.section(elf::SHT_SYMTAB).is_some()
    }
}
