//! The words of a SPIR-V module, section by section.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::{Capability, Decoration, Op};

pub type Id = u32;
pub type Words = SmallVec<[u32; 8]>;

/// In the order of the module.
#[derive(Clone, Copy)]
pub enum Section {
    Requirements,
    Imports,
    Entry,
    Strings,
    Names,
    Decorations,
    Globals,
    Functions,
    /// Of the function being written, which then joins the others.
    Locals,
    Code,
}

#[derive(Default)]
pub struct Module {
    sections: [Vec<u32>; Section::Code as usize + 1],
    last_id: Id,
    shared: FxHashMap<Words, Id>,
    pub capabilities: BTreeSet<u32>,
    pub extensions: BTreeSet<String>,
    /// Whether an instruction has had more operands than SPIR-V can count.
    pub has_overflowed: bool,
    /// The words that have been written, or found to be there already.
    pub size: usize,
}

/// A string as operands.
pub fn string(text: &str) -> Words {
    let mut words = Words::from_elem(0, text.len() / 4 + 1);
    text.bytes()
        .enumerate()
        .for_each(|(at, byte)| words[at / 4] |= u32::from(byte) << (at % 4 * 8));
    words
}

impl Module {
    pub fn id(&mut self) -> Id {
        self.last_id += 1;
        self.last_id
    }

    pub fn add(&mut self, section: Section, op: Op, head: &[u32], rest: &[u32]) {
        self.add_raw(section, op as u32, head, rest);
    }

    pub fn add_raw(&mut self, section: Section, opcode: u32, head: &[u32], rest: &[u32]) {
        let (words, count) = (&mut self.sections[section as usize], 1 + head.len() + rest.len());
        self.has_overflowed |= count > u16::MAX.into();
        self.size += count;
        words.push((count as u32) << 16 | opcode & 0xffff);
        words.extend_from_slice(head);
        words.extend_from_slice(rest);
    }

    /// A global with an id of its own. A type has no `ty`.
    pub fn unique(&mut self, op: Op, ty: Option<Id>, operands: &[u32]) -> Id {
        let id = self.id();
        let head: &[u32] = if let Some(ty) = ty { &[ty, id] } else { &[id] };
        self.add(Section::Globals, op, head, operands);
        id
    }

    /// A global that is written once, however often it is asked for.
    pub fn shared(&mut self, op: Op, ty: Option<Id>, operands: &[u32]) -> Id {
        let mut key = Words::from_slice(&[op as u32, ty.unwrap_or(0)]);
        key.extend_from_slice(operands);
        if let Some(&id) = self.shared.get(&key) {
            self.size += 1;
            return id;
        }
        let id = match op {
            Op::String | Op::ExtInstImport => {
                let (id, section) =
                    (self.id(), if op == Op::String { Section::Strings } else { Section::Imports });
                self.add(section, op, &[id], operands);
                id
            }
            _ => self.unique(op, ty, operands),
        };
        self.shared.insert(key, id);
        id
    }

    pub fn need(&mut self, capability: Capability) {
        self.capabilities.insert(capability as u32);
    }

    pub fn name(&mut self, id: Id, name: &str) {
        if !name.is_empty() {
            self.add(Section::Names, Op::Name, &[id], &string(name));
        }
    }

    pub fn decorate(&mut self, id: Id, decoration: Decoration, operands: &[u32]) {
        self.add(Section::Decorations, Op::Decorate, &[id, decoration as u32], operands);
    }

    /// Moves the function that has been written, from its first label on, to the others.
    pub fn end_function(&mut self) {
        let [.., functions, locals, code] = &mut self.sections;
        functions.append(locals);
        functions.append(code);
        self.add(Section::Functions, Op::FunctionEnd, &[], &[]);
    }

    pub fn finish(mut self, minor_version: u8) -> Vec<u8> {
        for capability in std::mem::take(&mut self.capabilities) {
            self.add(Section::Requirements, Op::Capability, &[capability], &[]);
        }
        for extension in std::mem::take(&mut self.extensions) {
            self.add(Section::Requirements, Op::Extension, &string(&extension), &[]);
        }
        let header =
            [spirv::MAGIC_NUMBER, 1 << 16 | u32::from(minor_version) << 8, 0, self.last_id + 1, 0];
        let words = [&header[..], &self.sections.concat()].concat();
        words.into_iter().map(u32::to_le_bytes).collect::<Vec<_>>().into_flattened()
    }
}
