//! Turns a direction into a place on the face of a cube.

use realgar_ir::{Attribute, Builder, Flags, List, Op, Type, Value};

use crate::arithmetic;

/// The sampler takes s and t from 1 to 2.
const FACE_CENTRE: f64 = 1.5;
/// A layer comes with its face, and counts in steps of this.
const LAYER_STEP: f64 = 8.0;
/// Faces come in pairs, along x, y and z.
const FIRST_Y_FACE: f64 = 2.0;
const FIRST_Z_FACE: f64 = 4.0;

/// Two gradients of s and t if there are `gradients` of the direction, then s, t and the face.
pub fn project(
    b: &mut Builder,
    gradients: &[Value],
    direction: &[Value],
    layer: Option<Value>,
) -> List {
    b.flags &= Flags::EXACT;
    let [face, s, t, major] = [Op::cube_face, Op::cube_s, Op::cube_t, Op::cube_major]
        .map(|op| b.emit(op, Type::B32, direction, Attribute::None));
    let span = b.fabs(major);
    let scale = arithmetic::lower(b, Op::frcp, Type::B32, &[span]);
    let mut all = List::new();
    for gradient in gradients.chunks(3) {
        // By the quotient rule, s / span changes by (ds - s / span * dspan) / span.
        let [ds, dt, outward] = along_face(b, face, major, gradient);
        let narrowing = b.with_float(Op::fmul, outward, -2.0);
        for (value, change) in [(s, ds), (t, dt)] {
            let quotient = b.fmul(value, scale);
            let net = b.ffma(quotient, narrowing, change);
            all.push(b.fmul(net, scale));
        }
    }
    let [centre, step] = [FACE_CENTRE, LAYER_STEP].map(|number| b.float(Type::B32, number));
    all.extend([s, t].map(|value| b.ffma(value, scale, centre)));
    all.push(layer.map_or(face, |layer| b.ffma(layer, step, face)));
    all
}

/// `vector` along the s, the t and the outward axis of `face`.
fn along_face(b: &mut Builder, face: Value, major: Value, vector: &[Value]) -> [Value; 3] {
    let (x, y, z) = (vector[0], vector[1], vector[2]);
    let [is_past_x, is_z] =
        [FIRST_Y_FACE, FIRST_Z_FACE].map(|first| b.with_float(Op::fge, face, first));
    let is_negative = b.with_float(Op::flt, major, 0.0);
    let [signed_x, signed_y, signed_z] = [x, y, z].map(|value| {
        let negated = b.fneg(value);
        b.select(is_negative, negated, value)
    });
    let (backward, down) = (b.fneg(signed_z), b.fneg(y));
    [[backward, x, signed_x], [down, signed_z, down], [signed_x, signed_y, signed_z]].map(
        |[on_x, on_y, on_z]| {
            let before_z = b.select(is_past_x, on_y, on_x);
            b.select(is_z, on_z, before_z)
        },
    )
}
