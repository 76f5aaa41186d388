//! Selects instructions, in one forward walk.
//!
//! Every live value is emitted where it is defined. An instruction that can absorb the operation
//! that made its operand reads that operation's operands instead, and whatever is then unused goes
//! as dead code. A uniform value runs on the scalar unit if that has the operation; so "uniform"
//! and "in an SGPR" differ, and a uniform float stays in a VGPR until something needs it as a
//! scalar.
//!
//! A boolean is a lane mask, whose bits for inactive lanes mean nothing. A value of 8 or 16 bits is
//! at the bottom of a dword, whose other bits mean nothing.

mod boolean;
mod control;
mod convert;
mod emit;
mod float;
mod graphics;
mod integer;
mod memory;
mod packed;
mod rays;
mod reduce;
mod scalar_float;
mod subgroup;
mod wide;

use realgar_ir::abi::{Argument, RegisterFile};
use realgar_ir::analysis::{Divergence, Jumps, Liveness};
use realgar_ir::float::{Denormals, FloatModes};
use realgar_ir::{Attribute, Flags, Function, Op, Properties, Shader, Slot, Type, Value};
use realgar_isa::{DppPattern, Feature, Opcode, Reg, Target};
use smallvec::SmallVec;

use self::control::Control;
use self::emit::{Emitter, ONES, Pair, Source, UNDEFINED, ZERO};
use crate::mir::{Arg, Bank, Origins, Program};

/// Which lanes run some code.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Lanes {
    /// Every lane of the wave.
    All,
    /// All that will run anything more.
    Together,
    /// Others wait, and have values in VGPRs.
    Parted,
}

struct Selector<'a> {
    shader: &'a Shader,
    f: &'a Function,
    jumps: &'a Jumps,
    liveness: &'a Liveness,
    divergence: Divergence,
    float_modes: FloatModes,
    /// Whether sums of products take `v_mad_f32`.
    uses_mad: bool,
    uniforms: Bank,
    e: Emitter,
    values: Vec<Pair>,
    /// What each argument holds now.
    arguments: Vec<SmallVec<[Arg; 2]>>,
    /// The first instruction of the straight-line code being selected.
    block_start: Value,
    /// The same lanes have been active since this.
    last_lane_change: Value,
    /// The narrow loads of this block, each with its place in the emitter's code.
    narrow_loads: Vec<(Value, usize)>,
    /// The pairs of halves that this block has in one dword.
    packed: rustc_hash::FxHashMap<[Value; 2], Arg>,
    /// The halves that were loaded into the top of a dword.
    high_halves: rustc_hash::FxHashMap<Value, Arg>,
    /// What this block has read from other lanes of the quad.
    quad_reads: rustc_hash::FxHashMap<(Arg, DppPattern), Arg>,
    /// A number for each buffer that no other overlaps, by the place of its descriptor.
    buffers: rustc_hash::FxHashMap<u32, usize>,
}

/// Where `v_mad_f32` has the short forms that `v_fma_f32` lacks, it is worth flushing denormals.
fn prefers_mad(target: Target) -> bool {
    target.has(Opcode::v_madak_f32) && !target.has(Opcode::v_fmaak_f32)
}

/// The modes that the code runs in: the shader's, with a choice made where it leaves one.
pub fn float_modes(shader: &Shader, target: Target) -> FloatModes {
    let (f, mut modes) = (&shader.body, shader.float_modes);
    let may_fuse = |value: Value| {
        matches!((f[value].op, f[value].ty), (Op::fadd | Op::ffma, Type::B32))
            && !f[value].flags.contains(Flags::EXACT)
    };
    if prefers_mad(target) && modes.f32.denormals == Denormals::Any && f.values().any(may_fuse) {
        modes.f32.denormals = Denormals::Flush;
    }
    modes
}

/// `uniforms` is where uniform numbers are kept. The vector bank is the last resort, for more of
/// them than can be spilled to lanes: from there they can be spilled to memory.
pub fn select(
    shader: &Shader,
    target: Target,
    float_modes: FloatModes,
    uniforms: Bank,
    debug: bool,
) -> Program {
    let f = &shader.body;
    let jumps = Jumps::new(f);
    let liveness = Liveness::new(f, &jumps);
    let mut e = Emitter::new(Program::new(target, shader.interface.scratch_size));
    e.program.origins = debug.then(Origins::default);
    let arguments = shader.interface.arguments.values().map(|row| receive(&mut e, row)).collect();
    let mut selector = Selector {
        shader,
        f,
        jumps: &jumps,
        liveness: &liveness,
        divergence: Divergence::new(shader),
        float_modes,
        uses_mad: prefers_mad(target) && float_modes.f32.denormals == Denormals::Flush,
        uniforms,
        e,
        values: vec![UNDEFINED; f.len()],
        arguments,
        block_start: realgar_ir::Region::FUNCTION.0,
        last_lane_change: realgar_ir::Region::FUNCTION.0,
        narrow_loads: Vec::new(),
        packed: Default::default(),
        high_halves: Default::default(),
        quad_reads: Default::default(),
        buffers: Default::default(),
    };
    Control::new(&mut selector).function();
    if let Some(origins) = &mut selector.e.program.origins {
        // Several values can be one temp. One with a name says most, and else the first.
        let (named, unnamed): (Vec<_>, Vec<_>) =
            f.values().partition(|&it| f.name_of(it).is_some());
        for value in named.into_iter().chain(unnamed) {
            for temp in selector.values[value.index()].iter().filter_map(|arg| arg.temp()) {
                origins.values.entry(temp).or_insert(value);
            }
        }
    }
    selector.e.program
}

fn receive(e: &mut Emitter, row: &Argument) -> SmallVec<[Arg; 2]> {
    let (bank, first) = match row.file {
        RegisterFile::Scalar => (Bank::Scalar, Reg::from_index(row.register as usize)),
        RegisterFile::Vector => (Bank::Vector, Reg::vgpr(row.register)),
    };
    let dword = |reg: Reg| {
        // A trap register never changes, so it is read where it is.
        if reg.is_scalar() && !reg.is_sgpr() {
            return Arg::Fixed(reg);
        }
        let temp = e.program.new_temp(bank);
        e.program.arguments.push((temp, reg));
        Arg::Temp(temp)
    };
    (0..row.dwords).map(|index| first.offset(index)).map(dword).collect()
}

impl Selector<'_> {
    fn instruction(&mut self, value: Value, lanes: Lanes) {
        let instruction = &self.f[value];
        let result = match instruction.attribute {
            Attribute::Memory(memory) | Attribute::Atomic(_, memory) => {
                return self.access(value, memory);
            }
            Attribute::Image(image) => return self.image(value, image),
            Attribute::Record { format, memory } => return self.record(value, format, memory),
            Attribute::Export { target, mask, done, packed } => {
                return self.export(value, target, mask, done, packed);
            }
            Attribute::Parameter { .. } => return,
            Attribute::Barrier(barrier) => return self.barrier(barrier),
            Attribute::Argument { argument, .. } => {
                return self.argument(value, argument.as_u32() as usize);
            }
            Attribute::Reduction { op, cluster } => {
                self.reduction(value, op, cluster.into(), lanes == Lanes::All)
            }
            _ if instruction.op == Op::constant_data_address => self.constant_data_address(),
            _ if instruction.op == Op::select => self.select(value),
            _ if let Some([same]) = self.f.matches(value, Op::opaque) => self.get(same),
            _ if !instruction.op.is_arithmetic() => match instruction.op {
                Op::interpolate_parameter | Op::parameter_vertex => {
                    return self.interpolate(value, lanes);
                }
                Op::send_message => return self.send_message(value),
                Op::texture_intersect => return self.intersect(value),
                Op::trap => return self.trap(value),
                Op::jump => return self.jump(value),
                op if op.has(Properties::DERIVATIVE) => self.derivative(value),
                op if let Some((opcode, takes_floats)) = graphics::plain_opcode(op) => {
                    self.plain(value, opcode, takes_floats)
                }
                _ => self.subgroup(value),
            },
            _ if instruction.ty == Type::B1 => self.boolean(value),
            _ if self.e.target.has(Feature::SCALAR_FLOATS)
                && let Some(result) = self.scalar_float(value) =>
            {
                result
            }
            _ if instruction.op.info().is_conversion => self.convert(value),
            _ if instruction.op.info().operands[0] == Slot::Float => self.float(value),
            _ if instruction.ty == Type::B64 => self.wide(value),
            _ => [self.integer(value), Arg::Undefined],
        };
        self.values[value.index()] = result;
    }

    fn argument(&mut self, value: Value, index: usize) {
        let bank =
            if self.f[value].op == Op::store_scalar_arg { Bank::Scalar } else { Bank::Vector };
        for (at, &stored) in self.f.operands(value).iter().enumerate() {
            self.arguments[index][at] = self.e.group(bank, &[self.get(stored)[0]])[0];
        }
        self.f
            .results(value)
            .zip(&self.arguments[index])
            .for_each(|(result, &arg)| self.values[result.index()][0] = arg);
    }

    #[inline]
    fn get(&self, value: Value) -> Pair {
        match (self.f[value].attribute, self.f[value].ty) {
            (Attribute::Bits(truth), Type::B1) => {
                if truth == 0 {
                    ZERO
                } else {
                    ONES
                }
            }
            (Attribute::Bits(bits), _) => [bits as u32, (bits >> 32) as u32].map(Arg::Constant),
            _ => self.values[value.index()],
        }
    }

    fn operands<const N: usize>(&self, value: Value) -> [Value; N] {
        self.f.operands(value).try_into().expect("the operation has this many operands")
    }

    fn dwords(&self, ty: Type) -> usize {
        if ty == Type::B1 { self.e.mask_dwords() } else { 1 + usize::from(ty == Type::B64) }
    }

    fn is_vector(&self, value: Value) -> bool {
        self.get(value).iter().any(|arg| arg.is_vector())
    }

    fn belongs_in_vgprs(&self, value: Value) -> bool {
        self.divergence.is_divergent(value) || self.uniforms == Bank::Vector
    }

    /// Moves what the scalar unit has loaded or worked out, if uniform numbers belong elsewhere.
    #[inline]
    fn settle(&mut self, value: Value) {
        let instruction = &self.f[value];
        if self.uniforms == Bank::Scalar
            || instruction.ty == Type::B1
            || !(instruction.op.is_arithmetic() || instruction.memory().is_some())
        {
            return;
        }
        for result in self.f.results(value) {
            self.values[result.index()] = self.values[result.index()].map(|arg| match arg {
                Arg::Temp(_) if !arg.is_vector() => self.e.copy(Bank::Vector, arg),
                _ => arg,
            });
        }
    }

    /// Whether an integer operation belongs on the scalar unit. It is worth a trip from a VGPR only
    /// for what starts a chain of integer arithmetic.
    fn is_scalar(&self, value: Value) -> bool {
        let starts_chain = |operand: Value| {
            let source = &self.f[self.f.owner(operand).0];
            matches!(source.op, Op::f2u | Op::f2i) || source.memory().is_some()
        };
        !self.belongs_in_vgprs(value)
            && self
                .f
                .operands(value)
                .iter()
                .all(|&operand| !self.is_vector(operand) || starts_chain(operand))
    }

    /// The operands of `value`, if it is an `op` that would be dead once its user absorbed it.
    fn sole<const N: usize>(&self, value: Value, op: Op) -> Option<[Value; N]> {
        self.f.matches(value, op).filter(|_| self.liveness.is_used_once(value))
    }

    /// An operand of an instruction that can read either half of a dword.
    fn half(&self, value: Value) -> Source {
        match self.f.matches(value, Op::high_half) {
            Some([whole]) if self.f[value].ty == Type::B16 => {
                Source { high: true, ..self.get(whole).into() }
            }
            _ if self.f[value].ty == Type::B16
                && let Some(&whole) = self.high_halves.get(&value) =>
            {
                Source { high: true, ..whole.into() }
            }
            _ => self.get(value).into(),
        }
    }

    /// An operand of an instruction that has sign modifiers too.
    fn signed(&self, mut value: Value) -> Source {
        let (mut neg, mut abs) = (false, false);
        while let op @ (Op::fneg | Op::fabs) = self.f[value].op {
            neg ^= op == Op::fneg && !abs;
            abs |= op == Op::fabs;
            value = self.f.operands(value)[0];
        }
        Source { neg, abs, ..self.half(value) }
    }
}
