//! Loads and stores.

use realgar_ir::{self as ir, Access, Alignment, Attribute, MemoryAccess, Spaces, Value};
use smallvec::SmallVec;
use spirv::{MemoryAccess as Operands, Op};

use super::Translator;
use super::pointers::{Pointer, Root};
use super::types::{Kind, Leaf};
use crate::library::Scalars;
use crate::module::Instruction;
use crate::{Result, invalid};

const LONGEST_RUN: usize = 16;

/// Scalars of one type that lie side by side.
struct Run {
    first: Leaf,
    count: usize,
}

/// Whether memory operands state an alignment.
fn is_aligned(words: &[u32]) -> bool {
    words.first().is_some_and(|mask| mask & Operands::ALIGNED.bits() != 0)
}

/// Applies the memory operands at the start of `words`, and gives the words after them.
pub fn apply_operands<'a>(pointer: &mut Pointer, words: &'a [u32]) -> &'a [u32] {
    let [mask, rest @ ..] = words else { return words };
    let mask = Operands::from_bits_retain(*mask);
    let reaches_others = Operands::MAKE_POINTER_AVAILABLE | Operands::MAKE_POINTER_VISIBLE;
    if let Some(&bytes) = rest.first().filter(|_| mask.contains(Operands::ALIGNED)) {
        pointer.align(bytes);
    }
    for (operands, access) in [
        (Operands::VOLATILE, Access::VOLATILE | Access::COHERENT),
        (Operands::NONTEMPORAL, Access::NON_TEMPORAL),
        (reaches_others | Operands::NON_PRIVATE_POINTER, Access::COHERENT),
    ] {
        pointer.access |= if mask.intersects(operands) { access } else { Access::empty() };
    }
    let arguments = (mask & (Operands::ALIGNED | reaches_others)).bits().count_ones();
    rest.get(arguments as usize..).unwrap_or_default()
}

impl Translator<'_> {
    pub(super) fn access(&mut self, instruction: Instruction) -> Result {
        let [first, second] = instruction.fixed()?;
        if instruction.op == Op::Load {
            let mut source = self.pointer(instruction.word(2)?)?;
            if self.types.is_opaque(source.ty) {
                if let Root::Variable(holder) = source.root {
                    return self.load_held(second, self.ty(first)?, holder);
                }
                let source = self.marked(second, source);
                return self.define_pointer(second, self.ty(first)?, source);
            }
            if self.module.is_kernel() {
                source = Pointer {
                    ty: self.ty(first)?,
                    may_be_unaligned: is_aligned(instruction.rest(3)),
                    ..source
                };
            }
            apply_operands(&mut source, instruction.rest(3));
            let scalars = self.load(source)?;
            return self.define(second, self.ty(first)?, &scalars);
        }
        let mut target = self.pointer(first)?;
        if self.types.is_opaque(target.ty) {
            return self.hold(target, second);
        }
        if self.module.is_kernel() && instruction.op == Op::Store {
            target = Pointer {
                ty: self.type_of(second)?,
                may_be_unaligned: is_aligned(instruction.rest(2)),
                ..target
            };
        }
        let further = apply_operands(&mut target, instruction.rest(2));
        let scalars = match instruction.op {
            Op::Store => self.value(second)?,
            _ => {
                let mut source = self.pointer(second)?;
                apply_operands(
                    &mut source,
                    if further.is_empty() { instruction.rest(2) } else { further },
                );
                self.load(source)?
            }
        };
        self.store(target, &scalars)
    }

    fn runs(&self, pointer: Pointer) -> Result<SmallVec<[Run; 4]>> {
        self.count(pointer.ty)?;
        let mut runs = SmallVec::<[Run; 4]>::new();
        self.types.leaves(pointer.ty, 0, pointer.access, &mut |leaf| match runs.last_mut() {
            Some(Run { first, count })
                if (first.ty, first.access) == (leaf.ty, leaf.access)
                    && first.offset + *count as u32 * leaf.ty.bytes() == leaf.offset
                    && *count < LONGEST_RUN =>
            {
                *count += 1;
            }
            _ => runs.push(Run { first: leaf, count: 1 }),
        });
        Ok(runs)
    }

    /// That one name is only read through does not show that the memory never changes. Where
    /// another name may reach it, lowering decides, which knows all that the shader writes.
    pub(super) fn trusted(&self, pointer: Pointer, access: Access) -> Access {
        let is_alone = access.contains(Access::RESTRICT);
        let traces = self.shader.stage.is_ray_tracing();
        match pointer.root {
            Root::Address(..) if self.addresses_reach_bindings => {
                access - Access::UNCHANGING - Access::RESTRICT
            }
            _ if !access.contains(Access::UNCHANGING) => access,
            _ if access.intersects(Access::VOLATILE | Access::COHERENT) => {
                access - Access::UNCHANGING
            }
            Root::Resource { variable, .. }
                if let Some(at) = self.shader.variables[variable].binding
                    && let names @ 1.. = self.writable_at[&(at.set, at.binding)]
                    && (traces || !is_alone || names > 1) =>
            {
                access - Access::UNCHANGING
            }
            // No binding reaches it, but another address may.
            Root::Address(..) if traces || !(is_alone || self.module.is_kernel()) => {
                (access - Access::UNCHANGING) | Access::RESTRICT
            }
            _ => access,
        }
    }

    /// The deref of a scalar inside what `pointer` points to, and how to reach it.
    pub(super) fn place(&mut self, pointer: Pointer, leaf: Leaf) -> (Value, MemoryAccess) {
        let mut alignment = pointer.alignment.plus(leaf.offset);
        if alignment.bytes() < leaf.ty.bytes() && !pointer.may_be_unaligned {
            alignment = Alignment::of(leaf.ty.bytes());
        }
        let mut access = self.trusted(pointer, leaf.access);
        let place = self.deref(Pointer { offset: pointer.offset + leaf.offset, ..pointer });
        let is_pushed = matches!(pointer.root, Root::Variable(id)
            if self.shader.variables[id].space == Spaces::PUSH);
        access.set(Access::SPECULATABLE, is_pushed && pointer.last_step.is_none());
        (place, MemoryAccess::new(alignment, access))
    }

    pub(super) fn load(&mut self, pointer: Pointer) -> Result<Scalars> {
        match pointer.root {
            Root::BuiltIn(built_in) => return self.load_built_in(built_in, pointer),
            Root::Weights(system) => return self.load_weights(system, pointer),
            Root::Input(_) => return self.load_input(pointer),
            Root::Resource { .. }
                if matches!(self.types[pointer.ty].kind, Kind::AccelerationStructure) =>
            {
                return Ok(self.load_structure(pointer));
            }
            _ => {}
        }
        let mut scalars = Scalars::new();
        for Run { first, count } in self.runs(pointer)? {
            self.check_parts()?;
            let (place, memory) = self.place(pointer, first);
            scalars.extend(self.b.emit_many(
                ir::Op::load_deref,
                first.ty,
                count,
                &[place],
                Attribute::Memory(memory),
            ));
        }
        Ok(scalars)
    }

    pub(super) fn store(&mut self, pointer: Pointer, mut scalars: &[Value]) -> Result {
        self.note_store(pointer);
        for Run { first, count } in self.runs(pointer)? {
            self.check_parts()?;
            let fits = |run: &&[Value]| run.iter().all(|&each| self.b.type_of(each) == first.ty);
            let run = scalars.split_off(..count).filter(fits);
            let run = run.ok_or_else(|| invalid("the value does not fit the pointer's type"))?;
            let (place, mut memory) = self.place(pointer, first);
            memory.access.remove(Access::UNCHANGING);
            self.b.store_deref(place, run, memory);
        }
        Ok(())
    }
}
