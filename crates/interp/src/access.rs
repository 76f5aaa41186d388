//! Derefs, and the memory that they reach.
//!
//! A deref's value is an offset or an address. In a buffer, its upper half says which of the
//! variable's buffers.

use realgar_ir::{
    Access, AtomicOp, Attribute, Op, Properties, Shader, Spaces, Type, Value, VariableId, generic,
};
use realgar_memory::Memory;
use smallvec::SmallVec;

use crate::guard::Guard;
use crate::launch::Launch;
use crate::subgroup::{Subgroup, ones};
use crate::{BufferRange, Error, Freedom, Report, Resources};

const MAX_BYTES: u64 = 1 << 28;

pub struct Storage<'a> {
    pub shader: &'a Shader,
    pub resources: &'a Resources,
    pub memory: &'a mut Memory,
    pub locals: &'a mut Locals,
    pub report: &'a mut Report,
    pub freedom: Freedom,
}

/// The memory of a shader's own variables.
pub struct Locals {
    /// Of each shared, private or constant variable, in its own memory.
    pub starts: Vec<u64>,
    pub shared: Vec<u8>,
    constants: Vec<u8>,
    /// Each invocation's, one after another.
    private: Vec<u8>,
    private_size: usize,
    pub guard: Option<Guard>,
}

/// One lane's access.
#[derive(Clone, Copy)]
pub struct Place {
    pub spaces: Spaces,
    pub variable: Option<VariableId>,
    pub deref: u64,
    pub invocation: usize,
    pub is_robust: bool,
}

impl Locals {
    pub fn new(shader: &Shader, resources: &Resources) -> Result<Self, Error> {
        let overlaid = shader
            .variables
            .values()
            .filter(|variable| variable.overlaid)
            .map(|variable| u64::from(variable.size));
        let (mut shared, mut private, mut constants) = (overlaid.max().unwrap_or(0), 0, Vec::new());
        let place = |variable: &realgar_ir::Variable| {
            let end = match variable.space {
                Spaces::SHARED if !variable.overlaid => &mut shared,
                Spaces::PRIVATE => &mut private,
                _ => {
                    constants.extend(&variable.contents);
                    return if variable.space == Spaces::CONSTANT {
                        (constants.len() - variable.contents.len()) as u64
                    } else {
                        0
                    };
                }
            };
            let start = end.next_multiple_of(variable.alignment.into());
            *end = start + u64::from(variable.size);
            start
        };
        let starts = shader.variables.values().map(place).collect();
        let all_private = private.saturating_mul(shader.invocations().into());
        if shared.max(all_private).max(u64::from(shader.invocations()) * shader.body.len() as u64)
            > MAX_BYTES
        {
            return Err(Error::TooLarge);
        }
        let (shared, private_size, private) =
            (vec![0; shared as usize], private as usize, vec![0; all_private as usize]);
        let guard = resources.are_guarded.then(|| Guard::new(shader, shared.len()));
        Ok(Self { starts, shared, constants, private, private_size, guard })
    }

    pub fn fill(&mut self, junk: u64) {
        for chunk in self.shared.chunks_mut(8).chain(self.private.chunks_mut(8)) {
            chunk.copy_from_slice(&junk.to_le_bytes()[..chunk.len()]);
        }
    }
}

impl Storage<'_> {
    pub fn buffer(&self, variable: VariableId, deref: u64) -> BufferRange {
        let at = self.shader.variables[variable].binding.expect("a buffer has a binding");
        let bound = self
            .resources
            .buffers
            .get(&(at.set, at.binding))
            .and_then(|array| array.get((deref >> 32) as usize));
        bound.copied().unwrap_or(BufferRange { address: 0, size: 0 })
    }

    /// Robustness does not cover an index past an array of descriptors.
    pub fn check_descriptor(&mut self, subgroup: &Subgroup, deref: Value, lane: usize) {
        let function = &self.shader.body;
        let Attribute::Root { variable, .. } = function[function.deref_root(deref)].attribute
        else {
            return;
        };
        let count = self.shader.variables[variable].binding.map_or(0, |at| at.count);
        self.report.did_undefined |= (1..=subgroup.get(deref, lane) >> 32).contains(&count.into());
    }

    pub fn run(
        &mut self,
        subgroup: &mut Subgroup,
        value: Value,
        launch: Launch,
    ) -> Result<(), Error> {
        let function = &self.shader.body;
        let (instruction, operands) = (&function[value], function.operands(value));
        let deref = if instruction.ty == Type::Deref { value } else { operands[0] };
        let (spaces, variable) = match function[function.deref_root(deref)].attribute {
            Attribute::Root { variable, space } => (space, Some(variable)),
            _ => (function.spaces(deref), None),
        };
        let cast =
            function.operands(function.deref_root(deref)).first().filter(|_| variable.is_none());
        let is_wide = cast.is_some_and(|&address| function[address].ty == Type::B64);
        let is_robust =
            instruction.memory().is_some_and(|memory| memory.access.contains(Access::ROBUST));
        let mut lanes = subgroup.active;
        let space_of = |bits: u64| if is_wide { generic::space_of(bits) } else { spaces };
        if instruction.op.has(Properties::WRITES) && spaces != Spaces::PRIVATE {
            let is_private = |&lane: &usize| space_of(subgroup.get(deref, lane)) == Spaces::PRIVATE;
            let private: u64 = ones(lanes).filter(is_private).map(|lane| 1 << lane).sum();
            lanes = private | subgroup.writers(value);
        }
        let mut lanes = ones(lanes);
        while let Some(lane) = if self.freedom.reversed { lanes.next_back() } else { lanes.next() }
        {
            if instruction.ty != Type::Deref {
                self.check_descriptor(subgroup, deref, lane);
            }
            let own = |index: usize| {
                operands.get(index).map_or(0, |&operand| subgroup.get(operand, lane))
            };
            let moved = |bytes: u64| {
                if is_wide {
                    own(0).wrapping_add(bytes)
                } else {
                    own(0) >> 32 << 32 | u64::from(own(0).wrapping_add(bytes) as u32)
                }
            };
            let spaces = space_of(own(0));
            let tag = if is_wide { generic::tag(spaces) } else { 0 };
            let place = |bytes: u64| Place {
                spaces,
                variable,
                deref: moved(bytes).wrapping_sub(tag),
                invocation: subgroup.invocation(lane) as usize,
                is_robust,
            };
            if self.resources.are_guarded && instruction.memory().is_some() {
                self.guard(subgroup, value, lane, place(0), launch).map_err(Error::Mistake)?;
            }
            let buffer = variable
                .filter(|&id| self.shader.variables[id].binding.is_some())
                .map(|id| self.buffer(id, own(0)));
            let offset = u64::from(own(0) as u32);
            let bits = match (instruction.op, instruction.attribute) {
                (Op::deref_var, Attribute::Root { variable, .. }) => {
                    self.locals.starts[variable.as_u32() as usize]
                }
                (Op::deref_resource, _) => own(0) << 32,
                (Op::deref_cast, _) => own(0),
                (_, Attribute::Offset(bytes)) => moved(bytes.into()),
                (Op::deref_index, Attribute::Array { stride, .. }) => moved(
                    (function[operands[1]].ty.signed(own(1)) as u64).wrapping_mul(stride.into()),
                ),
                (_, Attribute::Array { stride, .. }) => buffer
                    .and_then(|buffer| {
                        buffer.size.saturating_sub(offset).checked_div(stride.into())
                    })
                    .unwrap_or(0),
                (_, Attribute::Spaces(asked)) => asked.may_be(spaces.generic()).into(),
                (Op::deref_address, _) if !is_wide && spaces.may_be(Spaces::LOCAL) => {
                    generic::tag(spaces).wrapping_add_signed(Type::B32.signed(offset))
                        & instruction.ty.mask()
                }
                (Op::deref_address, _) => buffer.map_or(own(0), |buffer| buffer.address + offset),
                (_, Attribute::Atomic(op, _)) => {
                    let old = self.read(place(0), instruction.ty)?;
                    self.write(
                        place(0),
                        instruction.ty,
                        updated(op, instruction.ty, old, [own(1), own(2)]),
                    )?;
                    old
                }
                (Op::store_deref, _) => {
                    let ty = function[operands[1]].ty;
                    (1..operands.len()).try_for_each(|index| {
                        self.write(
                            place((index as u64 - 1) * u64::from(ty.bytes())),
                            ty,
                            own(index),
                        )
                    })?;
                    0
                }
                _ => {
                    let (ty, count) = (instruction.ty, function.results(value).len() as u64);
                    let loaded: Result<SmallVec<[u64; 4]>, Error> = (0..count)
                        .map(|index| self.read(place(index * u64::from(ty.bytes())), ty))
                        .collect();
                    function
                        .results(value)
                        .zip(loaded?)
                        .for_each(|(result, bits)| subgroup.set(result, lane, bits));
                    continue;
                }
            };
            subgroup.set(value, lane, bits);
        }
        Ok(())
    }

    /// The address of an access to device memory, or else where it is in its own memory. `None` if
    /// it is out of bounds.
    pub fn locate(&self, place: Place, size: u32) -> Option<u64> {
        let offset = u64::from(place.deref as u32);
        match place.variable.map(|id| (id, &self.shader.variables[id])) {
            None => Some(place.deref),
            Some((id, variable)) if variable.binding.is_some() => {
                let buffer = self.buffer(id, place.deref);
                (offset + u64::from(size) <= buffer.size).then(|| buffer.address + offset)
            }
            Some((id, variable)) => {
                let within = offset.checked_sub(self.locals.starts[id.as_u32() as usize]);
                within
                    .filter(|within| within + u64::from(size) <= variable.size.into())
                    .map(|_| offset)
            }
        }
    }

    fn local(&mut self, place: Place, offset: u64, size: usize) -> Option<&mut [u8]> {
        let bytes = match place.spaces {
            Spaces::SHARED => &mut self.locals.shared[..],
            Spaces::PRIVATE => {
                &mut self.locals.private[place.invocation * self.locals.private_size..]
                    [..self.locals.private_size]
            }
            _ => &mut self.locals.constants[..],
        };
        bytes.get_mut(offset as usize..offset as usize + size)
    }

    fn read(&mut self, place: Place, ty: Type) -> Result<u64, Error> {
        let junk = if place.is_robust { 0 } else { self.freedom.junk & ty.mask() };
        let (size, mut bytes) = (ty.bytes() as usize, junk.to_le_bytes());
        let found = match self.locate(place, ty.bytes()) {
            Some(address) if place.spaces.may_be(Spaces::DEVICE | Spaces::UNIFORM) => {
                Some(self.memory.bytes(address, size)?)
            }
            Some(offset) if place.spaces == Spaces::PUSH => {
                self.resources.push_constants.get(offset as usize..offset as usize + size)
            }
            Some(offset) => self.local(place, offset, size).map(|bytes| &*bytes),
            None => None,
        };
        found.inspect(|found| bytes[..size].copy_from_slice(found));
        Ok(if ty == Type::B1 { (bytes != [0; 8]).into() } else { u64::from_le_bytes(bytes) })
    }

    fn write(&mut self, place: Place, ty: Type, bits: u64) -> Result<(), Error> {
        let bytes = &bits.to_le_bytes()[..ty.bytes() as usize];
        match self.locate(place, ty.bytes()) {
            Some(address) if place.spaces.may_be(Spaces::DEVICE) => {
                self.memory.write(address, bytes)?
            }
            Some(offset) => self
                .local(place, offset, bytes.len())
                .into_iter()
                .for_each(|found| found.copy_from_slice(bytes)),
            None => self.report.did_undefined |= !place.is_robust,
        }
        Ok(())
    }
}

/// What an atomic leaves in memory.
pub fn updated(op: AtomicOp, ty: Type, old: u64, [value, second]: [u64; 2]) -> u64 {
    let apply = |op, to| {
        crate::evaluate(op, ty, to, [old, value, 0], Default::default())
            .expect("it is always defined")
    };
    let combine = match op {
        AtomicOp::Exchange => return value,
        AtomicOp::CompareSwap => return if old == value { second } else { old },
        AtomicOp::FCompareSwap => {
            return if apply(Op::feq, Type::B1) != 0 { second } else { old };
        }
        AtomicOp::IAdd => Op::iadd,
        AtomicOp::And => Op::iand,
        AtomicOp::Or => Op::ior,
        AtomicOp::Xor => Op::ixor,
        AtomicOp::IMin => Op::imin,
        AtomicOp::UMin => Op::umin,
        AtomicOp::IMax => Op::imax,
        AtomicOp::UMax => Op::umax,
        AtomicOp::FAdd => Op::fadd,
        AtomicOp::FMin => Op::fmin,
        AtomicOp::FMax => Op::fmax,
    };
    apply(combine, ty)
}
