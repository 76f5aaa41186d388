//! Gathers integers where the sampler takes them to need no filtering, and so picks the four
//! texels that start at the nearest one.
//!
//! Half a texel back, those are the right four. That goes wrong at the edges of a cube's faces,
//! so a cube whose channels a float can stand for is gathered as floats.

use realgar_ir::{Builder, Dimension, Flags, ImageAccess, List, Number, Op, Type};
use realgar_isa::{
    DescriptorField, FormatNumbering, ImageFields, NumberFormat, SamplerFields, Target, TexelFormat,
};

use super::{Operands, emit, queries};
use crate::arithmetic;

pub fn of_integers(
    b: &mut Builder,
    target: Target,
    count: usize,
    mut operands: Operands,
    access: ImageAccess,
) -> List {
    b.flags = Flags::empty();
    let (fields, layout) = (ImageFields::of(target), access.layout(Op::texture_gather));
    let (whole, scaled, to_whole) = match access.number {
        Number::Int => (NumberFormat::Sint, NumberFormat::Sscaled, Op::f2i),
        _ => (NumberFormat::Uint, NumberFormat::Uscaled, Op::f2u),
    };
    let is_scaled = (access.dimension == Dimension::Cube).then(|| {
        let [whole, scaled] = [whole, scaled].map(|number| {
            let mut formats = TexelFormat::of_images(FormatNumbering::of_images(target));
            let row = formats.find(|row| row.0 == TexelFormat { bits: [8; 4], number });
            u64::from(row.expect("every GPU has images of bytes").1)
        });
        let (dword, shift) = (fields.format.dword, fields.format.shift);
        let both = DescriptorField {
            bits: fields.format.bits + fields.number_format.bits,
            ..fields.format
        };
        let format = queries::field(b, &operands, both);
        let has_bytes = b.with_constant(Op::ieq, format, whole);
        let changed = b.with_constant(Op::ixor, operands[dword], (whole ^ scaled) << shift);
        operands[dword] = b.select(has_bytes, changed, operands[dword]);
        has_bytes
    });

    let counts_texels =
        queries::field(b, &operands[layout.image.end..], SamplerFields::of(target).unnormalized);
    let (counts_texels, one) = (b.with_constant(Op::ine, counts_texels, 0), b.u32(1));
    for (axis, index) in layout.coordinates.take(2).enumerate() {
        let side = queries::size(b, fields, access, &operands, None, axis);
        let side = b.select(counts_texels, one, side);
        let side = b.u2f(Type::B32, side);
        let texel = arithmetic::lower(b, Op::frcp, Type::B32, &[side]);
        let back = b.with_float(Op::fmul, texel, -0.5);
        let moved = b.fadd(back, operands[index]);
        operands[index] = is_scaled.map_or(moved, |it| b.select(it, operands[index], moved));
    }

    let mut results = emit(b, Op::texture_gather, (Type::B32, count), operands, access);
    for (texel, is_scaled) in results.iter_mut().take(4).zip(is_scaled.iter().cycle()) {
        let converted = arithmetic::lower(b, to_whole, Type::B32, &[*texel]);
        *texel = b.select(*is_scaled, converted, *texel);
    }
    results
}
