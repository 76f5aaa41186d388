//! Reads a vertex's attributes for the interpreter. Compiled code does this itself.

use realgar_interp::Vertex;
use realgar_ir::{IoDeclaration, Location, Number, Type, float};
use realgar_memory::{Format, Memory, Texel};

use super::Draw;
use super::state::Attribute;
use crate::Error;

const COMPONENTS: usize = 4;

/// Fills the slots of `inputs`. One that has no attribute reads 0, 0, 0, 1.
pub fn attributes(
    draw: &Draw,
    inputs: &[IoDeclaration],
    vertex: &mut Vertex,
    memory: &Memory,
) -> Result<(), Error> {
    for input in inputs {
        let Location::Numbered(location) = input.first.location else { continue };
        let mut dwords = [0; 2 * COMPONENTS];
        let mut first = 0;
        match draw.linkage.attributes.iter().find(|each| each.fills(location.into())) {
            Some(attribute) => {
                let texel = read(draw, attribute, vertex, memory)?;
                first = (usize::from(location) - attribute.location as usize) * COMPONENTS;
                if attribute.format.is_64_bit() {
                    dwords = std::array::from_fn(|at| (texel.0[at / 2] >> (at % 2 * 32)) as u32);
                } else {
                    dwords[..COMPONENTS].copy_from_slice(&texel.dwords());
                }
            }
            None if input.width == Type::B64 => {}
            None => dwords[3] = if input.number == Number::Float { 1f32.to_bits() } else { 1 },
        }
        for slot in input.slots() {
            let dword = dwords[first + usize::from(slot.component)];
            vertex.attributes[slot] = match (input.width, input.number) {
                (Type::B16, Number::Float) => {
                    float::from_host(Type::B16, f32::from_bits(dword).into()) as u32
                }
                _ => dword,
            };
        }
    }
    Ok(())
}

impl Attribute {
    /// Three or four 64-bit components take two locations.
    fn fills(&self, location: u32) -> bool {
        let is_wide = self.format.is_64_bit() && self.format.components() > 2;
        location.checked_sub(self.location).is_some_and(|after| after <= is_wide.into())
    }
}

/// An attribute that is not wholly in its buffer has zeros for its bytes.
fn read(
    draw: &Draw,
    attribute: &Attribute,
    vertex: &Vertex,
    memory: &Memory,
) -> Result<Texel, Error> {
    let Attribute { binding, offset, format, location } = *attribute;
    let (layout, buffer) =
        (draw.linkage.bindings.get(binding).zip(draw.vertex_buffers.get(binding)))
            .ok_or_else(|| Error::Launch(format!("attribute {location} has no buffer")))?;
    let first = draw.call.first_instance;
    let element = layout.divisor.map_or(vertex.index, |divisor| {
        first.wrapping_add(vertex.instance.wrapping_sub(first).checked_div(divisor).unwrap_or(0))
    });
    let start = u64::from(element) * u64::from(layout.stride) + u64::from(offset);
    Ok(format.decode(match buffer.size.saturating_sub(start) >= format.size() as u64 {
        true => memory.bytes(buffer.address + start, format.size())?,
        false => &[0; Format::MAX_SIZE],
    }))
}
