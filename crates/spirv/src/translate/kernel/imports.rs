//! Built-in functions that LLVM leaves as calls, and atomic flags.

use realgar_ir::{AtomicOp, Op as Ir, Type};
use spirv::Op;

use crate::module::Instruction;
use crate::translate::Translator;
use crate::translate::pointers::Pointer;
use crate::{Result, unsupported};

/// The operation of a mangled name such as `_Z10atomic_minPU3AS1Vjj`, and any value that it implies.
fn atomic_named(mangled: &str) -> Option<(AtomicOp, Option<i64>)> {
    let name = mangled.strip_prefix("_Z")?.trim_start_matches(char::is_numeric);
    let (name, types) =
        name.strip_prefix("atomic_").or(name.strip_prefix("atom_"))?.split_once('P')?;
    let is_signed = types.ends_with(['i', 'l']);
    Some(match name {
        "inc" => (AtomicOp::IAdd, Some(1)),
        "dec" => (AtomicOp::IAdd, Some(-1)),
        "xchg" => (AtomicOp::Exchange, None),
        "min" => (if is_signed { AtomicOp::IMin } else { AtomicOp::UMin }, None),
        "max" => (if is_signed { AtomicOp::IMax } else { AtomicOp::UMax }, None),
        _ => return None,
    })
}

impl Translator<'_> {
    pub(in crate::translate) fn imported(&mut self, name: &str, call: Instruction) -> Result {
        if matches!(name, "__to_global" | "__to_local" | "__to_private") {
            let [ty, id, _, pointer] = call.fixed()?;
            let (op, operands) = (Op::GenericCastToPtrExplicit, &[ty, id, pointer]);
            return self.test_space(Instruction { op, operands, ..call });
        }
        let missing = || unsupported(format_args!("a call of {name:?}, which the module lacks,"));
        let (op, implied) = atomic_named(name).ok_or_else(missing)?;
        let [ty, id, _, pointer] = call.fixed()?;
        let pointer = Pointer { ty: self.ty(ty)?, ..self.pointer(pointer)? };
        let value = match implied {
            Some(number) => self.b.int(self.types[pointer.ty].scalar.max(Type::B32), number as u64),
            None => self.scalar(call.word(4)?)?,
        };
        let old = self.memory_atomic(pointer, Some(op), &[value]);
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
        self.b.barrier(realgar_ir::Barrier { acquire: false, ..ordering });
        let old = self.memory_atomic(pointer, Some(AtomicOp::Exchange), &[value]);
        if !sets {
            return Ok(());
        }
        self.b.barrier(realgar_ir::Barrier { release: false, ..ordering });
        let was_set = self.b.with_constant(Ir::ine, old, 0);
        self.define(instruction.word(1)?, self.ty(instruction.word(0)?)?, &[was_set])
    }
}
