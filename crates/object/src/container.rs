//! Writes the shared object that holds one shader.
//!
//! | Segment | Sections |
//! |---|---|
//! | Read-only | `.note`, `.dynsym`, `.hash`, `.dynstr`, and `.rodata` with a kernel descriptor |
//! | Executable | `.text`, and right after it `.rodata.constants` |
//! | Writable | `.dynamic` |
//!
//! Code finds its constants relative to the program counter, so there are no relocations.

use object::write::elf::{FileHeader, ProgramHeader, SectionHeader, Sym, Writer};
use object::{Endianness, elf};

use crate::hsa::KernelDescriptor;

const PAGE: usize = 0x1000;
/// The hardware takes an entry point's address without its low eight bits.
const CODE_ALIGNMENT: usize = 256;
const NOTE_ALIGNMENT: usize = 4;
const PROGRAM_HEADERS: u32 = 5;

/// One shader's machine code.
#[derive(Clone, Copy, Debug)]
pub struct Code<'a> {
    pub name: &'a str,
    /// The processor, as `EF_AMDGPU_MACH` numbers it.
    pub machine: u8,
    /// Instructions, then padding.
    pub text: &'a [u8],
    /// The bytes of `text` that are not padding.
    pub size: usize,
    /// Data that the code expects at the end of `text`.
    pub constants: &'a [u8],
    /// Whether a kernel's variables are among them.
    pub writes_constants: bool,
}

/// What tells one ABI's objects from another's.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Flavour {
    pub name: &'static str,
    pub os_abi: u8,
    pub abi_version: u8,
    pub note_owner: &'static str,
    pub note_type: u32,
}

/// A section that is loaded.
#[derive(Clone, Copy)]
struct Placed {
    offset: usize,
    size: usize,
    /// The number of its segment. Each is a page further on, so that no two share one.
    segment: usize,
}

impl Placed {
    fn address(self) -> u64 {
        (self.offset + self.segment * PAGE) as u64
    }

    /// From the start of this section to the end of `last`.
    fn through(self, last: Self) -> Self {
        Self { size: last.offset + last.size - self.offset, ..self }
    }

    fn program_header(self, p_type: u32, p_flags: u32, alignment: usize) -> ProgramHeader {
        ProgramHeader {
            p_type,
            p_flags,
            p_offset: self.offset as u64,
            p_vaddr: self.address(),
            p_paddr: self.address(),
            p_filesz: self.size as u64,
            p_memsz: self.size as u64,
            p_align: alignment as u64,
        }
    }
}

/// A section whose bytes are ours to write.
struct Section {
    header: SectionHeader,
    index: object::write::elf::SectionIndex,
    place: Placed,
}

impl Section {
    fn reserve(
        writer: &mut Writer,
        (name, sh_type, flags): (&'static str, u32, u32),
        (size, alignment): (usize, usize),
        segment: usize,
    ) -> Self {
        let place = Placed { offset: writer.reserve(size, alignment), size, segment };
        let header = SectionHeader {
            name: Some(writer.add_section_name(name.as_bytes())),
            sh_type,
            sh_flags: (flags | elf::SHF_ALLOC).into(),
            sh_addr: place.address(),
            sh_offset: place.offset as u64,
            sh_size: size as u64,
            sh_link: 0,
            sh_info: 0,
            sh_addralign: alignment as u64,
            sh_entsize: 0,
        };
        Self { header, index: writer.reserve_section_index(), place }
    }

    fn write(&self, writer: &mut Writer, bytes: &[u8]) {
        writer.pad_until(self.place.offset);
        writer.write(bytes);
    }

    /// A symbol, not yet named, for its first `size` bytes.
    fn symbol(&self, kind: u8, size: usize) -> Sym {
        Sym {
            name: None,
            section: Some(self.index),
            st_info: elf::STB_GLOBAL << 4 | kind,
            st_other: elf::STV_PROTECTED,
            st_shndx: 0,
            st_value: self.place.address(),
            st_size: size as u64,
        }
    }
}

fn note(flavour: Flavour, description: &[u8]) -> Vec<u8> {
    let header = [flavour.note_owner.len() as u32 + 1, description.len() as u32, flavour.note_type];
    let mut note = header.map(u32::to_le_bytes).as_flattened().to_vec();
    note.extend(flavour.note_owner.bytes());
    note.resize((note.len() + 1).next_multiple_of(NOTE_ALIGNMENT), 0);
    note.extend(description);
    note.resize(note.len().next_multiple_of(NOTE_ALIGNMENT), 0);
    note
}

/// `settings` are the bits of the header's flags beside the processor's number.
pub(crate) fn write(
    code: &Code,
    flavour: Flavour,
    settings: u32,
    description: &[u8],
    descriptor: Option<KernelDescriptor>,
) -> Vec<u8> {
    let note_bytes = note(flavour, description);
    let descriptor_name = crate::hsa::descriptor_symbol(code.name);
    let names = [code.name.as_bytes(), descriptor_name.as_bytes()];
    let names = &names[..1 + usize::from(descriptor.is_some())];
    let symbol_count = 1 + names.len() as u32;
    let mut file = Vec::new();
    let mut writer = Writer::new(Endianness::Little, true, &mut file);
    let w = &mut writer;

    // First give everything its place.
    w.reserve_file_header();
    w.reserve_program_headers(PROGRAM_HEADERS);
    w.reserve_null_section_index();
    let note =
        Section::reserve(w, (".note", elf::SHT_NOTE, 0), (note_bytes.len(), NOTE_ALIGNMENT), 0);
    let dynamic_names: Vec<_> = names.iter().map(|name| w.add_dynamic_string(name)).collect();
    w.reserve_null_dynamic_symbol_index();
    names.iter().for_each(|_| _ = w.reserve_dynamic_symbol_index());
    w.reserve_dynsym_section_index();
    w.reserve_hash_section_index();
    w.reserve_dynstr_section_index();
    let (dynsym, hash) = (w.reserve_dynsym() as u64, w.reserve_hash(1, symbol_count) as u64);
    let dynstr = w.reserve_dynstr() as u64;
    let rodata = descriptor.map(|_| {
        let extent = (KernelDescriptor::SIZE, KernelDescriptor::SIZE);
        Section::reserve(w, (".rodata", elf::SHT_PROGBITS, 0), extent, 0)
    });
    let read_only = Placed { offset: 0, size: w.reserved_len(), segment: 0 };
    let kind = (".text", elf::SHT_PROGBITS, elf::SHF_EXECINSTR);
    let text = Section::reserve(w, kind, (code.text.len(), CODE_ALIGNMENT), 1);
    let constants = (!code.constants.is_empty()).then(|| {
        let kind = match code.writes_constants {
            true => (".data", elf::SHT_PROGBITS, elf::SHF_WRITE),
            false => (".rodata.constants", elf::SHT_PROGBITS, 0),
        };
        Section::reserve(w, kind, (code.constants.len(), 1), 1)
    });
    let tags = [
        (elf::DT_SYMTAB, dynsym),
        (elf::DT_SYMENT, size_of::<elf::Sym64<Endianness>>() as u64),
        (elf::DT_STRTAB, dynstr),
        (elf::DT_STRSZ, w.dynstr_len() as u64),
        (elf::DT_HASH, hash),
        (elf::DT_NULL, 0),
    ];
    w.reserve_dynamic_section_index();
    let offset = w.reserve_dynamic(tags.len());
    let dynamic = Placed { offset, size: w.reserved_len() - offset, segment: 2 };

    let mut symbols = vec![text.symbol(elf::STT_FUNC, code.size)];
    symbols.extend(rodata.iter().map(|each| each.symbol(elf::STT_OBJECT, KernelDescriptor::SIZE)));
    let static_names: Vec<_> = names.iter().map(|name| w.add_string(name)).collect();
    w.reserve_null_symbol_index();
    symbols.iter().for_each(|symbol| _ = w.reserve_symbol_index(symbol.section));
    w.reserve_symtab_section_index();
    w.reserve_strtab_section_index();
    w.reserve_shstrtab_section_index();
    w.reserve_symtab();
    w.reserve_strtab();
    w.reserve_shstrtab();
    w.reserve_section_headers();

    // Then write it, in the same order.
    let header = FileHeader {
        os_abi: flavour.os_abi,
        abi_version: flavour.abi_version,
        e_type: elf::ET_DYN,
        e_machine: elf::EM_AMDGPU,
        e_entry: 0,
        e_flags: u32::from(code.machine) | settings,
    };
    w.write_file_header(&header).expect("a vector has room for the file");
    w.write_align_program_headers();
    let executable = text.place.through(constants.as_ref().unwrap_or(&text).place);
    let writable = if code.writes_constants { elf::PF_W } else { 0 };
    let segments: [_; PROGRAM_HEADERS as usize] = [
        read_only.program_header(elf::PT_LOAD, elf::PF_R, PAGE),
        executable.program_header(elf::PT_LOAD, elf::PF_R | elf::PF_X | writable, PAGE),
        dynamic.program_header(elf::PT_LOAD, elf::PF_R | elf::PF_W, PAGE),
        dynamic.program_header(elf::PT_DYNAMIC, elf::PF_R | elf::PF_W, size_of::<u64>()),
        note.place.program_header(elf::PT_NOTE, elf::PF_R, NOTE_ALIGNMENT),
    ];
    segments.iter().for_each(|segment| w.write_program_header(segment));
    note.write(w, &note_bytes);
    w.write_null_dynamic_symbol();
    for (symbol, name) in symbols.iter().zip(dynamic_names) {
        w.write_dynamic_symbol(&Sym { name: Some(name), ..*symbol });
    }
    w.write_hash(1, symbol_count, |index| Some(elf::hash(names[index.checked_sub(1)? as usize])));
    w.write_dynstr();
    if let Some((rodata, descriptor)) = rodata.as_ref().zip(descriptor) {
        let entry_offset = (text.place.address() - rodata.place.address()) as i64;
        rodata.write(w, &KernelDescriptor { entry_offset, ..descriptor }.to_bytes());
    }
    text.write(w, code.text);
    w.write(code.constants);
    w.write_align_dynamic();
    tags.iter().for_each(|&(tag, value)| w.write_dynamic(tag, value));
    w.write_null_symbol();
    for (symbol, name) in symbols.iter().zip(static_names) {
        w.write_symbol(&Sym { name: Some(name), ..*symbol });
    }
    w.write_strtab();
    w.write_shstrtab();

    w.write_null_section_header();
    w.write_section_header(&note.header);
    w.write_dynsym_section_header(dynsym, 1);
    w.write_hash_section_header(hash);
    w.write_dynstr_section_header(dynstr);
    for section in [rodata, Some(text), constants].iter().flatten() {
        w.write_section_header(&section.header);
    }
    w.write_dynamic_section_header(dynamic.address());
    w.write_symtab_section_header(1);
    w.write_strtab_section_header();
    w.write_shstrtab_section_header();
    file
}
