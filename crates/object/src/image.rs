//! Loads a shared object: its segments, its relocations and its symbols.

use object::read::elf::{FileHeader, ProgramHeader, SectionHeader, SectionTable, Sym};
use object::{LittleEndian as Le, SymbolIndex, elf};

use crate::Error;
use crate::container::Flavour;

/// The most memory that a loaded object may take.
const MAX_IMAGE_SIZE: u64 = 1 << 28;

const EF_AMDGPU_MACH: u32 = 0xff;

/// Each relocation that a linked object may have: its number, and the shift and size in bytes of
/// the part of the address that it writes.
const RELOCATIONS: [(u32, u32, usize); 5] = [
    (1, 0, 4),  // R_AMDGPU_ABS32_LO
    (2, 32, 4), // R_AMDGPU_ABS32_HI
    (3, 0, 8),  // R_AMDGPU_ABS64
    (6, 0, 4),  // R_AMDGPU_ABS32
    (13, 0, 8), // R_AMDGPU_RELATIVE64
];

type Header = elf::FileHeader64<Le>;

/// An object's segments at their distances from one another.
#[derive(Clone, Debug)]
pub struct Image {
    /// The processor, as `EF_AMDGPU_MACH` numbers it.
    pub machine: u8,
    /// Before relocation.
    pub bytes: Vec<u8>,
    /// Whether the code may write to it.
    pub has_variables: bool,
    relocations: Vec<Relocation>,
}

/// A place in the image that holds part of the address of another.
#[derive(Clone, Copy, Debug)]
struct Relocation {
    at: usize,
    target: u64,
    shift: u32,
    size: usize,
}

impl Image {
    /// Code and data that need no relocation.
    pub fn flat(machine: u8, bytes: Vec<u8>) -> Self {
        Self { has_variables: false, machine, bytes, relocations: Vec::new() }
    }

    /// Corrects `copy`, a copy of the bytes, for lying at `base`.
    pub fn relocate(&self, copy: &mut [u8], base: u64) {
        for &Relocation { at, target, shift, size } in &self.relocations {
            let part = base.wrapping_add(target) >> shift;
            copy[at..at + size].copy_from_slice(&part.to_le_bytes()[..size]);
        }
    }
}

/// A linked AMDGPU object of some flavour.
pub(crate) struct File<'a> {
    data: &'a [u8],
    header: &'a Header,
    sections: SectionTable<'a, Header>,
    flavour: Flavour,
}

impl<'a> File<'a> {
    pub fn parse(data: &'a [u8], flavour: Flavour) -> Result<Self, Error> {
        let header = Header::parse(data)?;
        if header.e_machine(Le) != elf::EM_AMDGPU || header.e_ident.os_abi != flavour.os_abi {
            return Err(Error(format!("not an AMDGPU code object for {}", flavour.name)));
        }
        if header.e_type(Le) != elf::ET_DYN {
            return Err(Error("the object is not linked: run `ld.lld -shared` on it".into()));
        }
        Ok(Self { data, header, sections: header.sections(Le, data)?, flavour })
    }

    /// The contents of each note that describes code.
    pub fn descriptions(&self) -> Result<Vec<&'a [u8]>, Error> {
        let wanted = (self.flavour.note_owner.as_bytes(), self.flavour.note_type);
        let mut found = Vec::new();
        for segment in self.header.program_headers(Le, self.data)? {
            let Some(mut notes) = segment.notes(Le, self.data)? else { continue };
            while let Some(note) = notes.next()? {
                found.extend(((note.name(), note.n_type(Le)) == wanted).then_some(note.desc()));
            }
        }
        if found.is_empty() {
            return Err(Error("the object has no metadata".into()));
        }
        Ok(found)
    }

    /// Where the symbol `name` lies in the image.
    pub fn symbol(&self, name: &str) -> Result<u64, Error> {
        let symbols = self.sections.symbols(Le, self.data, elf::SHT_DYNSYM)?;
        let found =
            symbols.iter().find(|each| symbols.symbol_name(Le, each) == Ok(name.as_bytes()));
        let found = found.ok_or_else(|| Error(format!("the symbol `{name}` is missing")))?;
        Ok(found.st_value(Le))
    }

    pub fn image(&self) -> Result<Image, Error> {
        let mut bytes = Vec::new();
        let segments = self.header.program_headers(Le, self.data)?;
        for segment in segments.iter().filter(|each| each.p_type(Le) == elf::PT_LOAD) {
            let (start, size) = (segment.p_vaddr(Le), segment.p_memsz(Le));
            let contents = segment.data(Le, self.data).ok().filter(|c| c.len() as u64 <= size);
            let contents = contents.ok_or_else(|| Error("a segment is cut short".into()))?;
            let end = start.checked_add(size).filter(|&end| end <= MAX_IMAGE_SIZE);
            let refusal = || Error(format!("the object needs over {} MiB", MAX_IMAGE_SIZE >> 20));
            bytes.resize(bytes.len().max(end.ok_or_else(refusal)? as usize), 0);
            bytes[start as usize..][..contents.len()].copy_from_slice(contents);
        }
        let machine = (self.header.e_flags(Le) & EF_AMDGPU_MACH) as u8;
        let has_variables = self.sections.iter().any(|each| {
            each.sh_flags(Le) & u64::from(elf::SHF_WRITE) != 0
                && each.sh_type(Le) != elf::SHT_DYNAMIC
        });
        Ok(Image { machine, has_variables, relocations: self.relocations(bytes.len())?, bytes })
    }

    fn relocations(&self, image_size: usize) -> Result<Vec<Relocation>, Error> {
        let symbols = self.sections.symbols(Le, self.data, elf::SHT_DYNSYM)?;
        let loaded =
            |each: &&elf::SectionHeader64<Le>| each.sh_flags(Le) & u64::from(elf::SHF_ALLOC) != 0;
        let mut relocations = Vec::new();
        for section in self.sections.iter().filter(loaded) {
            for entry in section.rela(Le, self.data)?.map_or(&[][..], |(entries, _)| entries) {
                let kind = entry.r_type(Le, false);
                let &(_, shift, size) =
                    (RELOCATIONS.iter().find(|row| row.0 == kind)).ok_or_else(|| {
                        Error(format!("relocations of type {kind} are not supported"))
                    })?;
                let mut target = entry.r_addend.get(Le) as u64;
                if let index @ 1.. = entry.r_sym(Le, false) {
                    let symbol = symbols.symbol(SymbolIndex(index as usize))?;
                    if symbol.is_undefined(Le) {
                        let name = symbols.symbol_name(Le, symbol)?.escape_ascii();
                        return Err(Error(format!("the symbol `{name}` is not defined")));
                    }
                    target = target.wrapping_add(symbol.st_value(Le));
                }
                let at = entry.r_offset.get(Le);
                if at.saturating_add(size as u64) > image_size as u64 {
                    return Err(Error("a relocation lies outside the object".into()));
                }
                relocations.push(Relocation { at: at as usize, target, shift, size });
            }
        }
        Ok(relocations)
    }
}
