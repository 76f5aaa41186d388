//! Checks the operations of ray tracing.

use super::{Check, require};
use crate::abi::DescriptorKind;
use crate::{Attribute, Op, Shader, Value};

pub fn operation(shader: &Shader, value: Value) -> Check {
    let (function, operands) = (&shader.body, shader.body.operands(value));
    let has_shape = |count: usize| {
        let fits = operands.len() == count && function.results(value).len() == 4;
        require(fits, "the number of operands or of results is wrong")
    };
    match function[value].op {
        Op::acceleration_structure => require(
            matches!(function[operands[0]].attribute, Attribute::Root { variable, .. }
                if shader.variables[variable].opaque
                    == Some(DescriptorKind::AccelerationStructure)),
            "the variable is not of this kind",
        ),
        Op::intersect_node => has_shape(12),
        Op::texture_intersect => has_shape(16),
        Op::trap => require(
            function.constant(operands[0]).is_some_and(|number| number <= u8::MAX.into()),
            "the number is not a constant byte",
        ),
        Op::load_sbt if function.results(value).len() > 4 => Err("there are too many results"),
        Op::load_sbt | Op::sbt_address | Op::call | Op::tail_call | Op::jump => {
            require(shader.stage.is_ray_tracing(), "only a ray-tracing shader can do this")
        }
        _ => Ok(()),
    }
}
