//! Writes the IR that reads arguments, push constants and descriptors from where they are.

use super::Layout;
use crate::bindings::{IMAGE_DESCRIPTOR, SMALL_DESCRIPTOR, descriptor_size};
use realgar_ir::abi::{Content, DescriptorKind};
use realgar_ir::{
    Access, Alignment, Attribute, Builder, List, MemoryAccess, Op, Type, Value, VariableId,
};
use std::collections::BTreeSet;

/// Descriptors and push constants are loaded once, at the start, if they take no more SGPRs.
const PRELOADED_DWORDS: usize = 64;

impl Layout<'_> {
    /// Starts the loads that nearly all the rest waits for. Later ones find them by numbering.
    pub fn preload(&self, b: &mut Builder) {
        let mut pieces = BTreeSet::new();
        for &(id, index) in &self.needs.descriptors {
            let (row, kind) = self.rows[&id];
            pieces.insert((row, index, self.piece(row, kind)));
            if kind == DescriptorKind::CombinedImageSampler {
                pieces.insert((row, index, self.piece(row, DescriptorKind::Sampler)));
            }
        }
        let dwords: usize = pieces.iter().map(|(.., piece)| piece.1).sum();
        if dwords + self.needs.push_dwords.len() <= PRELOADED_DWORDS {
            for &dword in self.needs.push_dwords.keys() {
                self.push_dword(b, dword);
            }
            for (row, index, piece) in pieces {
                let index = b.u32(index);
                self.load_piece(b, row, index, piece);
            }
        }
    }

    /// A one-dword argument that the layout is known to have.
    pub fn dword(&self, b: &mut Builder, content: Content) -> Value {
        self.argument(b, content).expect("the layout has what the code needs").at(0)
    }

    pub fn argument(&self, b: &mut Builder, content: Content) -> Option<realgar_ir::Values> {
        Some(b.load_arg(&self.interface, self.interface.find_argument(content)?, None))
    }

    fn widen(&self, b: &mut Builder, short: Value) -> Value {
        let high = b.u32(self.interface.address_high);
        b.pack(Type::B64, short, high)
    }

    /// The address that an argument holds, in either width.
    pub fn pointer(&self, b: &mut Builder, content: Content) -> Option<Value> {
        let dwords = self.argument(b, content)?;
        Some(if dwords.len() == 2 {
            b.pack(Type::B64, dwords.at(0), dwords.at(1))
        } else {
            self.widen(b, dwords.at(0))
        })
    }

    /// Where the push constants are in memory: an address, and an offset from it.
    pub fn push_constants(&self, b: &mut Builder) -> (Value, u32) {
        let base = self
            .pointer(b, Content::PushConstants)
            .or_else(|| self.pointer(b, Content::KernelArguments));
        (
            base.expect("the push constants have an address if they need one"),
            self.interface.push_constant_offset,
        )
    }

    /// `None` if the shader was not seen to load this dword.
    pub fn push_dword(&self, b: &mut Builder, dword: u32) -> Option<Value> {
        self.needs.push_dwords.get(&dword)?;
        Some(
            self.argument(b, Content::InlinePushConstants(dword))
                .map(|inline| inline.at(0))
                .unwrap_or_else(|| {
                    let (base, start) = self.push_constants(b);
                    load_table(b, base, None, start + 4 * dword, 1)[0]
                }),
        )
    }

    /// The dwords that describe one of a variable's buffers or images.
    pub fn descriptor(&self, b: &mut Builder, variable: VariableId, index: Value) -> List {
        let (row, kind) = self.rows[&variable];
        self.load_piece(b, row, index, self.piece(row, kind))
    }

    pub fn sampler(&self, b: &mut Builder, variable: VariableId, index: Value) -> List {
        let (row, _) = self.rows[&variable];
        self.load_piece(b, row, index, self.piece(row, DescriptorKind::Sampler))
    }

    /// Where a `kind` is in each descriptor of a row, and its dwords.
    fn piece(&self, row: usize, kind: DescriptorKind) -> (u32, usize) {
        let is_second =
            kind == DescriptorKind::Sampler && self.interface.bindings[row].kind != kind;
        let size = descriptor_size(kind).min(IMAGE_DESCRIPTOR);
        (if is_second { IMAGE_DESCRIPTOR } else { 0 }, size as usize / 4)
    }

    fn load_piece(
        &self,
        b: &mut Builder,
        row: usize,
        index: Value,
        (within, dwords): (u32, usize),
    ) -> List {
        let row = self.interface.bindings[row];
        let direct = self
            .pointer(b, Content::DescriptorSet(row.set))
            .or_else(|| self.pointer(b, Content::KernelArguments));
        let base = direct.unwrap_or_else(|| {
            let table = self.pointer(b, Content::SetTable).expect("a set is reached somehow");
            let short = load_table(b, table, None, 4 * row.set, 1)[0];
            self.widen(b, short)
        });
        let offset = row.offset + within;
        // Alias analysis takes such a binding to have one descriptor, however it is indexed.
        let index = if row.count == 1 { b.u32(0) } else { index };
        match b.constant(index).filter(|&index| index < row.count.into()) {
            Some(index) => {
                // Saying where images can start keeps merged loads from being cut inside one.
                let has_images =
                    self.interface.bindings.iter().any(|each| each.stride > SMALL_DESCRIPTOR);
                let offset = offset + index as u32 * row.stride;
                let alignment = Alignment::of(if has_images { IMAGE_DESCRIPTOR } else { 4 });
                load_aligned(b, base, None, offset, alignment.plus(offset), dwords)
            }
            None => {
                let moved = b.with_constant(Op::imul, index, row.stride.into());
                load_table(b, base, Some(moved), offset, dwords)
            }
        }
    }
}

/// Loads dwords from a table that the driver has filled.
pub fn load_table(
    b: &mut Builder,
    base: Value,
    variable_offset: Option<Value>,
    offset: u32,
    count: usize,
) -> List {
    load_aligned(b, base, variable_offset, offset, Alignment::of(4), count)
}

fn load_aligned(
    b: &mut Builder,
    base: Value,
    variable_offset: Option<Value>,
    offset: u32,
    alignment: Alignment,
    count: usize,
) -> List {
    let mut access = Access::UNCHANGING;
    access.set(Access::SPECULATABLE, variable_offset.is_none());
    let memory = MemoryAccess { offset, alignment, access };
    let operands = [base, variable_offset.unwrap_or_else(|| b.u32(0))];
    b.emit_many(Op::load_global, Type::B32, count, &operands, Attribute::Memory(memory)).collect()
}
