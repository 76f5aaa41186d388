//! Checks what a shader from outside declares: its variables, its inputs and its outputs.

use super::{Check, require};
use crate::abi::DescriptorKind;
use crate::{IoDeclaration, Location, Shader, Spaces, Stage, Type, Variable};

pub fn verify_declarations(shader: &Shader) -> Result<(), String> {
    for (id, each) in shader.variables.iter() {
        variable(shader, each).map_err(|problem| format!("{problem}, in variable {id}"))?;
    }
    for (rows, is_input) in [(&shader.inputs, true), (&shader.outputs, false)] {
        for row in rows {
            slots(shader.stage, row, is_input).map_err(|problem| {
                let side = if is_input { "input" } else { "output" };
                format!("{problem}, in the {side} {:?}", row.first.location)
            })?;
        }
    }
    Ok(())
}

fn variable(shader: &Shader, variable: &Variable) -> Check {
    let Variable { space, size, alignment, binding, opaque, .. } = *variable;
    require(space.bits().is_power_of_two(), "there is not just one space")?;
    require(alignment.is_power_of_two(), "the alignment is not a power of two")?;
    require(alignment <= 1 << 16, "the alignment is above 65536 bytes")?;
    require(i32::try_from(size).is_ok(), "the size is 2 GiB or more")?;
    let is_buffer =
        matches!(opaque, Some(DescriptorKind::StorageBuffer | DescriptorKind::UniformBuffer));
    require(opaque.is_some() == (space == Spaces::IMAGE) && !is_buffer, "the kind does not fit")?;
    require(
        binding.is_some() == variable.descriptor_kind().is_some(),
        "buffers, images and samplers have bindings, and nothing else has",
    )?;
    require(!variable.overlaid || space == Spaces::SHARED, "only shared memory is overlaid")?;
    let has_contents = space.may_be(Spaces::CONSTANT | Spaces::GLOBAL);
    let least = if shader.kernel.is_some() { size } else { size.max(1) };
    let length = variable.contents.len();
    require(
        if has_contents { length >= least as usize } else { length == 0 },
        "the contents do not fit",
    )
}

fn slots(stage: Stage, row: &IoDeclaration, is_input: bool) -> Check {
    use Location::*;
    let (location, is_vertex) = (row.first.location, stage == Stage::Vertex);
    let exists = match location {
        Numbered(_) => true,
        Position | PointSize => is_vertex && !is_input,
        ClipDistance | CullDistance | Layer | Viewport | PrimitiveId => is_vertex != is_input,
        PointCoord => !is_vertex && is_input,
        SecondColor | Depth | Stencil | SampleMask => !is_vertex && !is_input,
    };
    require(exists && stage.is_graphics(), "the stage has no such slot")?;
    let is_own = matches!(location, Numbered(_) | SecondColor);
    require(row.width == Type::B32 || is_own && row.width.bits() >= 16, "the width is wrong")
}
