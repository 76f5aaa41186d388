//! Vectors and matrices.

use realgar_ir::{Builder, Op, Value};

use super::Scalars;
use super::floats::{self, divide, polynomial, resize};

pub fn dot(b: &mut Builder, x: &[Value], y: &[Value]) -> Value {
    let first = b.fmul(x[0], y[0]);
    x.iter().zip(y).skip(1).fold(first, |sum, (&x, &y)| {
        let product = b.fmul(x, y);
        b.fadd(sum, product)
    })
}

fn scaled(b: &mut Builder, x: &[Value], factor: Value) -> Scalars {
    x.iter().map(|&each| b.fmul(each, factor)).collect()
}

fn difference(b: &mut Builder, x: &[Value], y: &[Value]) -> Scalars {
    x.iter().zip(y).map(|(&x, &y)| b.fsub(x, y)).collect()
}

pub fn transpose(matrix: &[Value], columns: usize) -> Scalars {
    let rows = matrix.len() / columns;
    (0..rows * columns).map(|index| matrix[index % columns * rows + index / columns]).collect()
}

/// Of two matrices, where `x` has `inner` columns and `y` as many rows.
pub fn product(b: &mut Builder, x: &[Value], y: &[Value], inner: usize) -> Scalars {
    let rows = transpose(x, inner);
    let pairs = y.chunks(inner).flat_map(|column| rows.chunks(inner).map(move |row| (row, column)));
    pairs.map(|(row, column)| dot(b, row, column)).collect()
}

pub fn length(b: &mut Builder, x: &[Value]) -> Value {
    if let &[only] = x {
        return floats::absolute(b, only);
    }
    let square = dot(b, x, x);
    b.fsqrt(square)
}

pub fn distance(b: &mut Builder, x: &[Value], y: &[Value]) -> Value {
    let between = difference(b, x, y);
    length(b, &between)
}

pub fn normalize(b: &mut Builder, x: &[Value]) -> Scalars {
    let square = dot(b, x, x);
    let factor = b.frsq(square);
    scaled(b, x, factor)
}

pub fn cross(b: &mut Builder, x: &[Value], y: &[Value]) -> Scalars {
    [(1, 2), (2, 0), (0, 1)]
        .into_iter()
        .map(|(i, j)| determinant(b, &[x[i], x[j], y[i], y[j]], 2))
        .collect()
}

pub fn face_forward(
    b: &mut Builder,
    normal: &[Value],
    incident: &[Value],
    reference: &[Value],
) -> Scalars {
    let cosine = dot(b, reference, incident);
    let faces = b.with_float(Op::flt, cosine, 0.0);
    let orient = |&each: &Value| {
        let each = floats::flushed(b, each);
        let negated = b.fneg(each);
        b.select(faces, each, negated)
    };
    normal.iter().map(orient).collect()
}

pub fn reflect(b: &mut Builder, incident: &[Value], normal: &[Value]) -> Scalars {
    let cosine = dot(b, normal, incident);
    let twice = b.with_float(Op::fmul, cosine, 2.0);
    let change = scaled(b, normal, twice);
    difference(b, incident, &change)
}

pub fn refract(b: &mut Builder, incident: &[Value], normal: &[Value], eta: Value) -> Scalars {
    let cosine = dot(b, normal, incident);
    let eta = resize(b, b.type_of(cosine), eta);
    let (cosine_squared, eta_squared) = (b.fmul(cosine, cosine), b.fmul(eta, eta));
    let sine_squared = polynomial(b, cosine_squared, &[1.0, -1.0]);
    let bent = b.fmul(eta_squared, sine_squared);
    let k = polynomial(b, bent, &[1.0, -1.0]);
    let (along, root) = (b.fmul(eta, cosine), b.fsqrt(k));
    let factor = b.fadd(along, root);
    let (kept, change) = (scaled(b, incident, eta), scaled(b, normal, factor));
    let (reflects, zero) = (b.with_float(Op::flt, k, 0.0), b.float(b.type_of(k), 0.0));
    difference(b, &kept, &change).into_iter().map(|each| b.select(reflects, zero, each)).collect()
}

fn cofactor(b: &mut Builder, matrix: &[Value], side: usize, column: usize, row: usize) -> Value {
    let others = (0..side * side).filter(|index| index / side != column && index % side != row);
    let minor = determinant(b, &others.map(|index| matrix[index]).collect::<Scalars>(), side - 1);
    if (column + row).is_multiple_of(2) { minor } else { b.fneg(minor) }
}

/// By expansion along the first column. Value numbering shares the minors.
pub fn determinant(b: &mut Builder, matrix: &[Value], side: usize) -> Value {
    if side == 1 {
        return matrix[0];
    }
    let cofactors: Scalars = (0..side).map(|row| cofactor(b, matrix, side, 0, row)).collect();
    dot(b, &cofactors, matrix)
}

pub fn inverse(b: &mut Builder, matrix: &[Value], side: usize) -> Scalars {
    let adjugate: Scalars = (0..side * side)
        .map(|index| cofactor(b, matrix, side, index % side, index / side))
        .collect();
    let (one, size) = (b.float(b.type_of(matrix[0]), 1.0), determinant(b, matrix, side));
    let factor = divide(b, one, size);
    scaled(b, &adjugate, factor)
}
