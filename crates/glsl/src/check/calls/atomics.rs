//! Atomics and barriers, with their scopes and semantics.

use spirv::{MemorySemantics as Semantics, Op, Scope};

use super::Nodes;
use crate::Consumer;
use crate::builtins::Overload;
use crate::check::{Checker, Operand};
use crate::diagnostic::{Result, unsupported};
use crate::language::Extension::*;
use crate::language::{features, with};
use crate::program::{Flags, NodeId, Operation, Scalar, Storage, Type};
use crate::source::Span;

const ORDERS: Semantics =
    Semantics::ACQUIRE.union(Semantics::RELEASE).union(Semantics::ACQUIRE_RELEASE);
/// What only Vulkan's memory model has.
const MODERN: Semantics =
    Semantics::MAKE_AVAILABLE.union(Semantics::MAKE_VISIBLE).union(Semantics::VOLATILE);
const MEMORIES: Semantics = Semantics::UNIFORM_MEMORY
    .union(Semantics::WORKGROUP_MEMORY)
    .union(Semantics::IMAGE_MEMORY)
    .union(Semantics::OUTPUT_MEMORY);

impl Checker<'_, '_> {
    pub(super) fn memory_atomic(
        &mut self,
        op: Op,
        overload: &Overload,
        arguments: &[Operand],
        span: Span,
    ) -> Result<Operand> {
        let (place, scalar) = (arguments[0], overload.scalar);
        let gate = match (scalar, op) {
            // The forms with a scope come with their own extension, for all integers.
            (Scalar::I64 | Scalar::U64, _) if arguments.len() <= 3 => {
                with(&[EXT_shader_atomic_int64])
            }
            (Scalar::F32, Op::AtomicCompareExchange) => with(&[INTEL_shader_atomic_float_minmax]),
            (Scalar::F32, Op::AtomicFMinEXT | Op::AtomicFMaxEXT) => {
                with(&[EXT_shader_atomic_float2, INTEL_shader_atomic_float_minmax])
            }
            (Scalar::F32, Op::AtomicExchange) => {
                with(&[EXT_shader_atomic_float, INTEL_shader_atomic_float_minmax])
            }
            (Scalar::F16 | Scalar::F64, Op::AtomicCompareExchange) => features::NOWHERE,
            (Scalar::F16, _) | (_, Op::AtomicFMinEXT | Op::AtomicFMaxEXT) => {
                with(&[EXT_shader_atomic_float2])
            }
            (Scalar::F32 | Scalar::F64, _) => with(&[EXT_shader_atomic_float]),
            _ => features::ALWAYS,
        };
        self.require(gate, span, format_args!("this atomic on `{}`", scalar.name()))?;
        if op == Op::AtomicCompareExchange
            && scalar.is_float()
            && self.context.options.consumer != Consumer::Realgar
        {
            let help = "SPIR-V has no instruction for it; compile to machine code".to_string();
            return self.fail(
                unsupported(span, "writing `atomicCompSwap` of floats as SPIR-V").help(help),
            );
        }
        let pointer = self.pointer(place)?;
        let storage = self
            .program
            .root(place.node)
            .map_or(Storage::Buffer, |id| self.program.variables[id].storage);
        let is_shared = matches!(storage, Storage::Buffer | Storage::Shared | Storage::TaskPayload);
        self.ensure(
            is_shared,
            place.span,
            "an atomic needs a buffer's member or a shared variable",
        )?;
        if op != Op::AtomicLoad {
            self.check_writable(place)?;
        }
        if op != Op::AtomicStore {
            self.check_readable(place)?;
        }
        self.atomic(op, place, pointer, &arguments[1..], overload.result)
    }

    /// `rest` has the values, and then perhaps a scope and semantics.
    pub(super) fn atomic(
        &mut self,
        op: Op,
        place: Operand,
        pointer: NodeId,
        rest: &[Operand],
        ty: Type,
    ) -> Result<Operand> {
        let (count, orderings) = match op {
            Op::AtomicLoad | Op::AtomicIIncrement | Op::AtomicIDecrement => (0, 1),
            Op::AtomicCompareExchange => (2, 2),
            _ => (1, 1),
        };
        let (values, ordering) = rest.split_at(count);
        let mut operands = Nodes::from_slice(&[pointer]);
        operands.push(match ordering.first() {
            Some(&scope) => self.scope(scope)?,
            None => self.program.add(Operation::WidestScope, &[], Type::UINT),
        });
        let is_volatile = self.shader.has_vulkan_memory_model
            && self.program.flags(place.node).contains(Flags::VOLATILE);
        for index in 0..orderings {
            let given = ordering
                .get(1 + 2 * index..3 + 2 * index)
                .map(|it| self.semantics(op, it, index == 1));
            let volatile = if is_volatile { Semantics::VOLATILE } else { Semantics::empty() };
            operands.push(
                self.uint((given.transpose()?.unwrap_or(Semantics::empty()) | volatile).bits()),
            );
        }
        // The instruction takes the new value before the expected one.
        operands.extend(values.iter().rev().map(|it| it.node));
        let atomic = self.program.add(Operation::Core(op), &operands, ty);
        let steps = Nodes::from_iter(
            [pointer].into_iter().chain(values.iter().map(|it| it.node)).chain([atomic]),
        );
        Ok(self.make(Operation::Sequence, &steps, ty, place.span))
    }

    pub(super) fn counter(&mut self, op: Op, arguments: &[Operand], span: Span) -> Result<Operand> {
        let pointer = self.pointer(arguments[0])?;
        let old = self.atomic(op, arguments[0], pointer, &arguments[1..], Type::UINT)?;
        if op != Op::AtomicIDecrement {
            return Ok(old);
        }
        // This one alone gives the new value.
        let one = self.uint(1);
        Ok(self.make(Operation::Core(Op::ISub), &[old.node, one], Type::UINT, span))
    }

    pub(super) fn barrier(&mut self, op: Op, arguments: &[Operand], span: Span) -> Result<Operand> {
        let (scopes, ordering) = arguments.split_at(arguments.len() - 2);
        let mut operands =
            scopes.iter().map(|&scope| self.scope(scope)).collect::<Result<Nodes>>()?;
        let semantics = self.semantics(op, ordering, false)?;
        operands.push(self.uint(semantics.bits()));
        Ok(self.make(Operation::Core(op), &operands, Type::Void, span))
    }

    fn scope(&mut self, scope: Operand) -> Result<NodeId> {
        match self.program.integer(scope.node).map(|it| Scope::from_u32(it as u32)) {
            None => {
                return self.fail(unsupported(scope.span, "a specialisation constant as a scope"));
            }
            Some(None | Some(Scope::CrossDevice)) => {
                return self.refuse(scope.span, "this is not a scope");
            }
            Some(Some(Scope::QueueFamily)) => self.use_vulkan_memory_model(scope.span)?,
            _ => {}
        }
        Ok(scope.node)
    }

    /// From the two arguments for the kinds of memory and for the order.
    fn semantics(&mut self, op: Op, pair: &[Operand], is_on_failure: bool) -> Result<Semantics> {
        let span = pair[0].span.to(pair[1].span);
        let [Some(memory), Some(order)] =
            [0, 1].map(|index| self.program.integer(pair[index].node))
        else {
            return self.fail(unsupported(span, "a specialisation constant as semantics"));
        };
        let [memory, order] = [memory, order].map(|bits| Semantics::from_bits_retain(bits as u32));
        let acquires = order.intersects(Semantics::ACQUIRE | Semantics::ACQUIRE_RELEASE);
        let releases = order.intersects(Semantics::RELEASE | Semantics::ACQUIRE_RELEASE);
        let is_barrier = matches!(op, Op::MemoryBarrier | Op::ControlBarrier);
        let faults = [
            (!MEMORIES.contains(memory), "these are not storage semantics"),
            (!(ORDERS | MODERN).contains(order), "these are not semantics"),
            ((order & ORDERS).bits().count_ones() > 1, "only one order can be given"),
            (acquires && op == Op::AtomicStore, "a store cannot acquire"),
            (releases && (op == Op::AtomicLoad || is_on_failure), "what only loads cannot release"),
            (
                !acquires && !releases && op == Op::MemoryBarrier,
                "a memory barrier must acquire or release",
            ),
            (is_barrier && memory.is_empty() && !order.is_empty(), "the barrier names no storage"),
            (is_barrier && order.contains(Semantics::VOLATILE), "a barrier cannot be volatile"),
            (
                order.contains(Semantics::MAKE_AVAILABLE) && !releases,
                "only a release makes available",
            ),
            (order.contains(Semantics::MAKE_VISIBLE) && !acquires, "only an acquire makes visible"),
        ];
        faults.into_iter().try_for_each(|(is_wrong, why)| self.ensure(!is_wrong, span, why))?;
        if (memory | order).intersects(MODERN | Semantics::OUTPUT_MEMORY) {
            self.use_vulkan_memory_model(span)?;
        }
        // An order and kinds of memory mean nothing apart, and SPIR-V takes both or neither.
        Ok(if (acquires || releases) && !memory.is_empty() {
            memory | order
        } else {
            order & Semantics::VOLATILE
        })
    }
}
