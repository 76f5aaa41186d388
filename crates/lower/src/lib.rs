//! Lowers the IR for AMD GPUs and an ABI. Internal to realgar: no stable interface.
//!
//! All the lowerings share one copy, and [`legalize_memory`] is another. Afterwards:
//!
//! - There are no derefs and no system values. The shader's interface says how it is launched.
//! - A load or a store moves one byte, one half or whole dwords, and its offset fits its
//!   instruction.
//! - There is no integer division, and only the arithmetic that [`arithmetic`] leaves.
//! - Values that cross lanes have 32 bits, except in reductions.

mod addresses;
mod arithmetic;
mod atomics;
mod layout;
mod memory;
mod pieces;
mod subgroup;
mod system_values;

use realgar_ir::abi::Abi;
use realgar_ir::{Attribute, Builder, Mode, Op, Properties, Shader, Spaces, Stage, Type, Value};
use realgar_isa::Target;
use realgar_opt::copy::{Copier, Restructure, Rewrite, Source};

use self::layout::Layout;
use self::pieces::TargetPieces;

/// Something that the GPU or the ABI cannot have.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0} is not supported")]
pub struct Unsupported(String);

/// The shader must be closed.
pub fn lower(
    shader: &mut Shader,
    b: &mut Builder,
    target: Target,
    abi: Abi,
    restructure: Restructure,
) -> Result<(), Unsupported> {
    if shader.stage != Stage::Compute {
        return Err(Unsupported(format!("machine code for the {:?} stage", shader.stage)));
    }
    if shader.variables.values().any(|variable| variable.space == Spaces::IMAGE) {
        return Err(Unsupported("machine code for images and samplers".into()));
    }
    if shader.body.values().any(|value| shader.body[value].op.has(Properties::DERIVATIVE)) {
        return Err(Unsupported("machine code for derivatives".into()));
    }
    let source = Source::new(&shader.body);
    let layout = Layout::new(shader, &source.liveness, target, abi)?;
    b.start(Mode::Simplify, shader);
    source.copy(
        b,
        restructure,
        &mut Lowering { shader, layout: &layout, pieces: TargetPieces(target) },
    );
    b.finish(&mut shader.body);
    shader.interface = layout.interface;
    Ok(())
}

/// Cuts each access of a lowered shader into what the GPU has, after merging them if `optimize`.
pub fn legalize_memory(shader: &mut Shader, b: &mut Builder, target: Target, optimize: bool) {
    realgar_opt::memory::run(shader, b, &TargetPieces(target), optimize);
}

struct Lowering<'a> {
    shader: &'a Shader,
    layout: &'a Layout,
    pieces: TargetPieces,
}

impl Rewrite for Lowering<'_> {
    fn start(&mut self, c: &mut Copier) {
        self.layout.preload(c.b);
    }

    fn instruction(&mut self, c: &mut Copier, value: Value) {
        let instruction = c.source[value];
        let (op, ty) = (instruction.op, instruction.ty);
        let result = match instruction.attribute {
            // An access follows its own chain of derefs.
            _ if ty == Type::Deref => return,
            _ if op.info().operands.first() == Some(&realgar_ir::Slot::Exactly(Type::Deref)) => {
                return memory::lower(self, c, value);
            }
            Attribute::System(system, axis) => {
                system_values::lower(c.b, self.shader, self.layout, system, axis)
            }
            _ if op.is_arithmetic() => {
                let operands = c.operands(value);
                arithmetic::lower(c.b, op, ty, &operands)
            }
            attribute if op.has(Properties::CONVERGENT) && ty != Type::Void && op != Op::elect => {
                let operands = c.operands(value);
                subgroup::lower(c.b, self.shader, op, ty, &operands, attribute)
            }
            _ => return c.copy(value),
        };
        c.set(value, result);
    }
}
