//! Built-in functions that LLVM leaves as calls, and atomic flags.

use realgar_ir::{AtomicOp, Barrier, Op as Ir, Scope, Spaces, Type};
use spirv::Op;

use crate::module::Instruction;
use crate::translate::Translator;
use crate::translate::pointers::Pointer;
use crate::{Result, unsupported};

/// The bits of `cl_mem_fence_flags`.
const LOCAL_FENCE: u32 = 1;
const GLOBAL_FENCE: u32 = 2;

/// A name such as `_Z10atomic_minPU3AS1Vjj`, and the types of its parameters.
fn demangled(mangled: &str) -> Option<(&str, &str)> {
    let rest = mangled.strip_prefix("_Z")?;
    let (length, rest) = rest.split_at(rest.find(|each: char| !each.is_ascii_digit())?);
    rest.split_at_checked(length.parse().ok()?)
}

/// An atomic's operation, any value that it implies, and whether it orders other accesses.
fn atomic_named(name: &str, types: &str) -> Option<(AtomicOp, Option<i64>, bool)> {
    let name = name.strip_prefix("atomic_").or(name.strip_prefix("atom_"))?;
    let (orders, types) = (name.starts_with("fetch_"), types.split("12memory_order").next()?);
    let [min, max] = match types.chars().last()? {
        'i' | 'l' => [AtomicOp::IMin, AtomicOp::IMax],
        'j' | 'm' => [AtomicOp::UMin, AtomicOp::UMax],
        _ => [AtomicOp::FMin, AtomicOp::FMax],
    };
    Some(match name.trim_start_matches("fetch_").trim_end_matches("_explicit") {
        "inc" => (AtomicOp::IAdd, Some(1), false),
        "dec" => (AtomicOp::IAdd, Some(-1), false),
        "xchg" => (AtomicOp::Exchange, None, false),
        "min" => (min, None, orders),
        "max" => (max, None, orders),
        _ => return None,
    })
}

impl Translator<'_> {
    pub(in crate::translate) fn imported(&mut self, mangled: &str, call: Instruction) -> Result {
        self.spend(mangled.len());
        let (name, types) = demangled(mangled).unwrap_or((mangled, ""));
        match name {
            "__to_global" | "__to_local" | "__to_private" => {
                let [ty, id, _, pointer] = call.fixed()?;
                let (op, operands) = (Op::GenericCastToPtrExplicit, &[ty, id, pointer]);
                self.test_space(Instruction { op, operands, ..call })
            }
            "mem_fence" | "read_mem_fence" | "write_mem_fence" => {
                self.fence(true, true);
                Ok(())
            }
            "get_fence" => {
                let ([ty, id], address) = (call.fixed()?, self.scalar(call.word(3)?)?);
                let place = self.b.deref_cast(address, Spaces::GENERIC);
                let is_local = self.b.deref_mode_is(place, Spaces::SHARED);
                let [local, global] = [LOCAL_FENCE, GLOBAL_FENCE].map(|bit| self.b.u32(bit));
                let flags = self.b.select(is_local, local, global);
                self.define(id, self.ty(ty)?, &[flags])
            }
            _ if let Some(atomic) = atomic_named(name, types) => self.imported_atomic(atomic, call),
            _ => Err(unsupported(format_args!("a call of {name:?}, which the module lacks,"))),
        }
    }

    /// The strongest, whatever the call asks for.
    fn fence(&mut self, acquire: bool, release: bool) {
        let (execution, spaces) = (Scope::Invocation, Spaces::SHARED | Spaces::DEVICE);
        self.b.barrier(Barrier { execution, memory: Scope::Device, spaces, acquire, release });
    }

    fn imported_atomic(
        &mut self,
        (op, implied, orders): (AtomicOp, Option<i64>, bool),
        call: Instruction,
    ) -> Result {
        let [ty, id, _, pointer] = call.fixed()?;
        let pointer = Pointer { ty: self.ty(ty)?, ..self.pointer(pointer)? };
        let value = match implied {
            Some(number) => self.b.int(self.types[pointer.ty].scalar.max(Type::B32), number as u64),
            None => self.scalar(call.word(4)?)?,
        };
        self.fence(false, orders);
        let old = self.memory_atomic(pointer, Some(op), &[value]);
        self.fence(orders, false);
        self.define(id, pointer.ty, &[old])
    }

    pub(super) fn atomic_flag(&mut self, instruction: Instruction) -> Result {
        let sets = instruction.op == Op::AtomicFlagTestAndSet;
        let body =
            Instruction { operands: instruction.rest(if sets { 2 } else { 0 }), ..instruction };
        let [pointer, scope, semantics] = body.fixed()?;
        let pointer = Pointer { ty: self.vector_type(Type::B32, 1)?, ..self.pointer(pointer)? };
        let value = self.b.u32(sets.into());
        let ordering = self.atomic_ordering(pointer, scope, semantics)?;
        self.b.barrier(Barrier { acquire: false, ..ordering });
        let old = self.memory_atomic(pointer, Some(AtomicOp::Exchange), &[value]);
        if !sets {
            return Ok(());
        }
        self.b.barrier(Barrier { release: false, ..ordering });
        let was_set = self.b.with_constant(Ir::ine, old, 0);
        self.define(instruction.word(1)?, self.ty(instruction.word(0)?)?, &[was_set])
    }
}
