//! Private variables that hold an image or a sampler, as unoptimised modules have.
//!
//! Such a variable may hold any element of one binding. The binding is noted here, and the index
//! is kept in memory, for promotion to follow through branches and loops.

use realgar_ir::{Access, Alignment, Attribute, MemoryAccess, Op, Spaces, Type, VariableId};
use rustc_hash::FxHashMap;

use crate::translate::pointers::{Pointer, Root};
use crate::translate::types::TypeId;
use crate::translate::{Entry, Translator};
use crate::{Result, invalid, unsupported};

const INDEX_BYTES: u32 = 4;

/// For each variable: what was last stored in it, and where the index is.
#[derive(Default)]
pub struct Holders(FxHashMap<VariableId, (Pointer, Pointer)>);

fn index_access() -> MemoryAccess {
    MemoryAccess::new(Alignment::of(INDEX_BYTES), Access::empty())
}

impl Translator<'_> {
    /// Stores the image or the sampler `id`.
    pub fn hold(&mut self, target: Pointer, id: u32) -> Result {
        let refusal = |what| Err(unsupported(format_args!("storing {what} in a variable")));
        if let Entry::Sampled(..) = self.entry(id) {
            return refusal("an image that was joined to a sampler");
        }
        let mut stored = self.opaque(id)?;

        let (Root::Variable(holder), Root::Resource { variable, index, non_uniform, .. }) =
            (target.root, &mut stored.root)
        else {
            return Err(invalid("a binding is stored to"));
        };
        let (variable, index) = (*variable, *index);
        let place = match self.holders.0.get(&holder) {
            Some(&(Pointer { root, .. }, place)) => {
                let Root::Resource { variable: before, non_uniform: varied, .. } = root else {
                    unreachable!("only resources are held")
                };
                if before != variable {
                    return refusal("images or samplers of two bindings");
                }
                *non_uniform |= varied;
                place
            }
            None => {
                let own = realgar_ir::Variable::new(Spaces::PRIVATE, INDEX_BYTES, INDEX_BYTES);
                let root = Root::Variable(self.shader.variables.push(own));
                Pointer::new(root, target.ty, INDEX_BYTES, Access::empty())
            }
        };
        self.holders.0.insert(holder, (stored, place));
        let place = self.deref(place);
        self.b.store_deref(place, &[index], index_access());
        Ok(())
    }

    pub fn load_held(&mut self, id: u32, ty: TypeId, holder: VariableId) -> Result {
        let early = || unsupported("reading an image's variable before a store to it");
        let &(mut held, place) = self.holders.0.get(&holder).ok_or_else(early)?;
        if let Root::Resource { index, .. } = &mut held.root {
            let (place, access) = (self.deref(place), Attribute::Memory(index_access()));
            *index = self.b.emit(Op::load_deref, Type::B32, &[place], access);
        }
        self.define_pointer(id, ty, self.marked(id, held))
    }
}
