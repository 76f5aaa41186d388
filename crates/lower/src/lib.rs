//! Lowers the IR for AMD GPUs and an ABI. Internal to realgar: no stable interface.
//!
//! All the lowerings share one copy, and [`legalize_memory`] is another. Afterwards:
//!
//! - There are no derefs and no system values. The shader's interface says how it is launched.
//! - There are no inputs and no outputs, but loads, parameters and exports.
//! - A load or a store moves one byte, one half or whole dwords, and its offset fits its
//!   instruction.
//! - There is no integer division, and only the arithmetic that [`arithmetic`] leaves.
//! - There are no calls. A ray-tracing shader stores its arguments, and jumps.
//! - Values that cross lanes have 32 bits, except in reductions.

mod addresses;
mod arithmetic;
mod atomics;
pub mod bindings;
mod graphics;
mod images;
mod layout;
mod memory;
mod needs;
mod pieces;
mod rays;
mod state;
mod subgroup;
mod system_values;
mod waterfall;

use realgar_ir::{Attribute, Builder, Mode, Op, Properties, Region, Shader, Stage, Type, Value};
use realgar_isa::Target;
use realgar_opt::copy::{Copier, Restructure, Rewrite, Source};
use realgar_opt::pointers;

use self::graphics::{Slots, colors, fetch, fragment, vertex};
use self::layout::Layout;
use self::needs::Needs;
use self::pieces::TargetPieces;
pub use self::state::{ColorTarget, State, VertexAttribute, VertexBuffer};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// Something that the GPU or the ABI cannot have.
    #[error("{0} is not supported")]
    Unsupported(String),
    /// The state does not fit the shader, or itself.
    #[error("{0}")]
    Mismatch(String),
}

fn refuse_if(exceeds: bool, what: impl FnOnce() -> String) -> Result<(), Error> {
    if exceeds { Err(Error::Unsupported(what())) } else { Ok(()) }
}

/// The shader must be closed.
pub fn lower(
    shader: &mut Shader,
    b: &mut Builder,
    target: Target,
    state: &State,
    restructure: Restructure,
) -> Result<(), Error> {
    if pointers::any_generic(&shader.body) {
        pointers::resolve(shader, b);
    }
    let source = Source::new(&shader.body);
    let needs = Needs::of(shader, &source.liveness);
    let fetches = match shader.stage {
        Stage::Vertex => fetch::Plan::new(shader, state, &needs.inputs)?,
        _ => fetch::Plan::default(),
    };
    let layout = Layout::new(shader, &needs, &fetches, target, state)?;
    b.start(Mode::Simplify, shader);
    let own_region = match shader.stage {
        Stage::Vertex => vertex::begin(b, &layout),
        _ => Region::FUNCTION,
    };
    layout.preload(b);
    let mut lowering = Lowering {
        shader,
        target,
        state,
        layout: &layout,
        needs: &needs,
        pieces: TargetPieces(target),
        own_region,
        attributes: fetches.emit(b, &layout, target),
        outputs: Slots::new(),
        stores_in_region: false,
        frame: shader.stage.is_ray_tracing().then(|| rays::Frame::new(b, &layout)),
    };
    if shader.stage == Stage::Fragment {
        fragment::preload(&lowering, b);
    }
    source.copy(b, restructure, &mut lowering);
    if shader.stage == Stage::RayLaunch && b.is_reachable() {
        rays::launch(&lowering, b);
    }
    refuse_if(lowering.stores_in_region, || "leaving a shader before its outputs".into())?;

    let (outputs, mut exports) = (lowering.outputs, Vec::new());
    match shader.stage {
        Stage::Vertex => vertex::finish(b, &layout, own_region, outputs),
        Stage::Fragment if b.is_reachable() => {
            exports = colors::finish(b, shader, target, state, &outputs, needs.discards)?
        }
        _ => {}
    }
    b.finish(&mut shader.body);
    shader.interface = layout.interface;
    shader.interface.exports.extend(exports);
    if shader.stage.is_ray_tracing() && shader.stage != Stage::RayLaunch {
        rays::split(shader, b)?;
    }
    Ok(())
}

/// Cuts each access of a lowered shader into what the GPU has, after merging them if `optimize`.
pub fn legalize_memory(shader: &mut Shader, b: &mut Builder, target: Target, optimize: bool) {
    realgar_opt::memory::run(shader, b, &TargetPieces(target), optimize);
}

struct Lowering<'a> {
    shader: &'a Shader,
    target: Target,
    state: &'a State,
    layout: &'a Layout<'a>,
    needs: &'a Needs,
    pieces: TargetPieces,
    /// What the shader's top level has become.
    own_region: Region,
    attributes: Slots,
    outputs: Slots,
    stores_in_region: bool,
    frame: Option<rays::Frame>,
}

impl Lowering<'_> {
    /// Whether the index of a `deref_resource` may differ between lanes. After a call, lanes may
    /// meet that would never have been together.
    fn index_varies(&self, resource: &realgar_ir::Instruction) -> bool {
        resource.op == Op::deref_resource
            && (self.needs.calls || resource.flags.contains(realgar_ir::Flags::NON_UNIFORM))
    }
}

impl Rewrite for Lowering<'_> {
    fn instruction(&mut self, c: &mut Copier, value: Value) {
        let instruction = c.source[value];
        let (op, ty) = (instruction.op, instruction.ty);
        let result = match instruction.attribute {
            // An access follows its own chain of derefs.
            _ if ty == Type::Deref => return,
            Attribute::Image(access) if op == op.unlowered() => {
                return images::lower(self, c, value, access);
            }
            Attribute::Table { table, offset } => {
                return rays::table_access(self, c, value, table, offset);
            }
            _ if op == Op::acceleration_structure => rays::structure(self.layout, c, value),
            _ if op == Op::intersect_node => {
                let operands = c.operands(value);
                let found = rays::intersect(c.b, self.target, &operands);
                return c.set_all(value, found);
            }
            _ if op.info().operands.first() == Some(&realgar_ir::Slot::Exactly(Type::Deref)) => {
                return memory::lower(self, c, value);
            }
            Attribute::System(system, axis) => system_values::lower(self, c.b, system, axis),
            Attribute::Io { slot, .. } if op == Op::store_output => {
                if self.needs.outputs.contains(&slot) {
                    self.stores_in_region |= c.b.current_region() != self.own_region;
                    self.outputs.insert(slot, c.operands(value)[0]);
                }
                return;
            }
            Attribute::Io { slot, .. } if self.shader.stage == Stage::Vertex => {
                self.attributes[&slot]
            }
            Attribute::Io { .. } => {
                let weights = c.operands(value);
                fragment::input(self, c.b, value, &weights)
            }
            _ if op == Op::sample_position => {
                let sample = c.operands(value)[0];
                let position = fragment::sample_position(c.b, self.state.samples, sample);
                return c.set_all(value, position);
            }
            _ if op.has(Properties::DERIVATIVE) => return c.copy(value),
            _ if op.is_arithmetic() => {
                let operands = c.operands(value);
                arithmetic::missing::lower(c.b, self.target, op, &operands)
                    .unwrap_or_else(|| arithmetic::lower(c.b, op, ty, &operands))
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
