//! The settings that the hardware starts a shader's waves with.

use realgar_ir::Stage;
use realgar_ir::abi::{Abi, Argument, Content, RegisterFile};
use realgar_isa::{Counter, Feature};
use realgar_object::registers::*;

use crate::Compiled;

pub fn of(compiled: &Compiled) -> Registers {
    let (interface, target) = (&compiled.shader.interface, compiled.target);
    let mut all = Registers::default();
    all.set(VGPR_BLOCKS, compiled.vgprs().div_ceil(target.vgpr_field_step()) - 1);
    if target.limits().sgpr_pool.is_some() {
        all.set(SGPR_BLOCKS, compiled.sgprs().div_ceil(SGPR_STEP) - 1);
    }
    all.set(FLOAT_MODE, compiled.binary.float_mode);
    all.set(DX10_CLAMP, target.has(Feature::IEEE_MODE_BITS));
    all.set(SCRATCH_ENABLE, compiled.binary.statistics.scratch > 0);
    let user_data = interface.arguments.values().filter(|argument| argument.content.is_user_data());
    let user_sgprs: u32 = user_data.map(|argument| argument.dwords).sum();
    let shared_vgprs = match compiled.shader.stage.is_graphics() {
        false => {
            all.set(USER_SGPRS, user_sgprs);
            compute(compiled, &mut all);
            SHARED_VGPR_BLOCKS
        }
        true => {
            all.set_graphics_user_sgprs(target, user_sgprs);
            graphics(compiled, &mut all);
            GRAPHICS_SHARED_VGPR_BLOCKS
        }
    };
    if target.has(Feature::SHARED_VGPRS) {
        all.set(shared_vgprs, compiled.binary.shared_vgprs / SHARED_VGPR_STEP);
    }
    all
}

fn compute(compiled: &Compiled, all: &mut Registers) {
    let (interface, target) = (&compiled.shader.interface, compiled.target);
    for argument in interface.arguments.values() {
        match argument.content {
            Content::WorkgroupId(axis) => all.set(WORKGROUP_ID_ENABLE[usize::from(axis)], true),
            Content::WorkgroupIdsYz => {
                WORKGROUP_ID_ENABLE[1..].iter().for_each(|&it| all.set(it, true))
            }
            Content::WorkgroupInfo => {
                all.set(WORKGROUP_INFO_ENABLE, !argument.is_in_trap_register())
            }
            Content::PackedLocalIds(axes) => all.set(EXTRA_LOCAL_IDS, axes - 1),
            Content::LocalId(axis) => all.set(EXTRA_LOCAL_IDS, axis),
            _ => {}
        }
    }
    all.set(WGP_MODE, target.has(Feature::WORKGROUP_PROCESSORS));
    all.set(MEMORY_ORDERED, target.has(Feature::WORKGROUP_PROCESSORS));
    if interface.abi == Abi::Vulkan {
        all.set(LDS_BLOCKS, interface.shared_size.div_ceil(LDS_STEP));
    }
    let blocks = (compiled.binary.size as u32).div_ceil(PREFETCH_STEP);
    all.set(PREFETCH_BLOCKS, blocks.min(target.limits().start_prefetch / PREFETCH_STEP));
}

fn graphics(compiled: &Compiled, all: &mut Registers) {
    let (interface, target) = (&compiled.shader.interface, compiled.target);
    // Where samples have a counter of their own, their order among loads does not matter.
    let is_ordered = target.has(Feature::WORKGROUP_PROCESSORS)
        && target.counter(Counter::Sample) != Counter::Sample;
    if compiled.shader.stage == Stage::Vertex && !interface.is_primitive_shader() {
        all.set(VERTEX_STAGE_MEMORY_ORDERED, is_ordered);
        all.set(
            VERTEX_STAGE_LAST_VGPR,
            interface.registers(RegisterFile::Vector).saturating_sub(1),
        );
        return;
    }
    all.set(GRAPHICS_MEMORY_ORDERED, is_ordered);
    for &Argument { content, register, .. } in interface.arguments.values() {
        match content {
            Content::PrimitiveId => all.set(LAST_PRIMITIVE_VGPR, register),
            Content::InstanceId => all.set(LAST_VERTEX_VGPR, register - first_vertex_vgpr(target)),
            _ => {}
        }
    }
}
