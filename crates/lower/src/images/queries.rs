//! Reads an image's size from its descriptor, which is quicker than asking the sampler.

use realgar_ir::{Builder, Dimension, Flags, ImageAccess, List, Op, Type, Value};
use realgar_isa::{BufferFields, DescriptorField, ImageFields, Target};

use crate::{Lowering, arithmetic};

const CUBE_FACES: u32 = 6;

pub fn field(b: &mut Builder, descriptor: &[Value], field: DescriptorField) -> Value {
    let DescriptorField { dword, shift, bits } = field;
    let own = bits.min(u32::BITS - shift);
    let low = match (shift, shift + own) {
        (0, u32::BITS) => descriptor[dword],
        (0, _) => b.with_constant(Op::iand, descriptor[dword], (1 << own) - 1),
        (_, u32::BITS) => b.with_constant(Op::ushr, descriptor[dword], shift.into()),
        _ => {
            let (shift, own) = (b.u32(shift), b.u32(own));
            b.ubfe(descriptor[dword], shift, own)
        }
    };
    if own == bits {
        return low;
    }
    let high = b.with_constant(Op::iand, descriptor[dword + 1], (1 << (bits - own)) - 1);
    let raised = b.with_constant(Op::ishl, high, own.into());
    b.iadd(raised, low)
}

/// How many there are from `first` to `last`.
fn span(b: &mut Builder, descriptor: &[Value], ends: [DescriptorField; 2]) -> Value {
    let [first, last] = ends.map(|end| field(b, descriptor, end));
    let distance = b.isub(last, first);
    b.with_constant(Op::iadd, distance, 1)
}

fn texels(b: &mut Builder, target: Target, descriptor: &[Value]) -> Value {
    /// Multiplying by this divides a multiple of three by three.
    const THIRD: u32 = 0xaaaa_aaab;
    let fields = BufferFields::of(target);
    let records = field(b, descriptor, fields.records);
    if !fields.counts_bytes {
        return records;
    }
    // A texel's size is a power of two, or 12.
    let stride = field(b, descriptor, fields.stride);
    let (shift, has_three) = (b.find_lsb(stride), b.with_constant(Op::ieq, stride, 12));
    let (third, one) = (b.u32(THIRD), b.u32(1));
    let (shifted, factor) = (b.ushr(records, shift), b.select(has_three, third, one));
    b.imul(shifted, factor)
}

pub fn lower(
    lowering: &Lowering,
    b: &mut Builder,
    op: Op,
    access: ImageAccess,
    descriptor: &[Value],
    lod: Option<Value>,
) -> List {
    b.flags = Flags::empty();
    let (fields, one) = (ImageFields::of(lowering.target), b.u32(1));
    let answer = |b: &mut Builder, component: usize| match (op, access.dimension) {
        (Op::image_size, Dimension::Buffer) => texels(b, lowering.target, descriptor),
        (_, Dimension::Buffer) => one,
        (Op::image_size, _) => size(b, fields, access, descriptor, lod, component),
        (Op::image_levels, _) if !access.multisampled => {
            span(b, descriptor, [fields.base_level, fields.last_level])
        }
        (Op::image_samples, _) if access.multisampled => {
            let logarithm = field(b, descriptor, fields.last_level);
            b.ishl(one, logarithm)
        }
        _ => one,
    };
    let may_be_null = lowering.state.robust && access.dimension != Dimension::Buffer;
    let result = |component| {
        let value = answer(b, component);
        if !may_be_null {
            return value;
        }
        let (is_null, zero) =
            (b.with_constant(Op::ieq, descriptor[fields.kind.dword], 0), b.u32(0));
        b.select(is_null, zero, value)
    };
    access.components().map(result).collect()
}

pub fn size(
    b: &mut Builder,
    fields: &ImageFields,
    access: ImageAccess,
    descriptor: &[Value],
    lod: Option<Value>,
    axis: usize,
) -> Value {
    let is_cube = access.dimension == Dimension::Cube;
    if axis >= access.dimension.coordinates() - usize::from(is_cube) {
        let layers = span(b, descriptor, [fields.base_layer, fields.last_layer]);
        let each = b.u32(if is_cube { CUBE_FACES } else { 1 });
        return arithmetic::lower(b, Op::udiv, Type::B32, &[layers, each]);
    }
    // A cube's faces are square, and the height is the simpler to read.
    let sides = [fields.last_column, fields.last_row, fields.last_slice];
    let last = field(b, descriptor, sides[if is_cube { 1 } else { axis }]);
    let whole = b.with_constant(Op::iadd, last, 1);
    if access.multisampled {
        return whole;
    }
    let base = field(b, descriptor, fields.base_level);
    let level = lod.map_or(base, |lod| {
        let lod = b.resize(Type::B32, lod, false);
        b.iadd(base, lod)
    });
    let shrunk = b.ushr(whole, level);
    b.with_constant(Op::umax, shrunk, 1)
}
