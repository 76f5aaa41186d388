//! Works out constant expressions. The result of each operation is rounded to its type.

mod instructions;
mod library;

use smallvec::SmallVec;

use crate::program::{Class, Numeric, Operation, Scalar, Type, Types};

pub type Scalars = SmallVec<[u64; 4]>;

/// A constant: its type, and its scalars' bits.
#[derive(Clone, Copy)]
pub struct Constant<'a> {
    pub ty: Type,
    pub bits: &'a [u64],
}

/// The value of an operation on constants, unless it has none before run time.
pub fn fold(
    types: &Types,
    operation: Operation,
    operands: &[Constant],
    ty: Type,
) -> Option<Scalars> {
    let first = *operands.first()?;
    Some(match operation {
        Operation::Construct => operands.iter().flat_map(|it| it.bits).copied().collect(),
        Operation::Splat => Scalars::from_elem(first.bits[0], types.scalars(ty) as usize),
        Operation::Swizzle(it) => {
            it.components().iter().map(|&at| first.bits[at as usize]).collect()
        }
        Operation::Diagonal => matrix(ty.numeric()?, |c, r| if c == r { first.bits[0] } else { 0 }),
        Operation::Resize => {
            let from = first.ty.numeric()?;
            matrix(ty.numeric()?, |column, row| match column < from.columns && row < from.rows {
                true => first.bits[usize::from(column * from.rows + row)],
                false => from.scalar.from_real(f64::from(column == row)),
            })
        }
        Operation::Convert => match (types.scalar_of(first.ty), types.scalar_of(ty)) {
            (Some(from), Some(to)) => first.bits.iter().map(|&it| convert(it, from, to)).collect(),
            _ if first.bits.len() == 1 && types.scalars(ty) == 1 => first.bits.into(),
            _ => return None,
        },
        Operation::Equal | Operation::NotEqual => {
            let are_equal = are_equal(types, first.ty, first.bits, operands[1].bits);
            Scalars::from_elem((are_equal == (operation == Operation::Equal)).into(), 1)
        }
        Operation::And => Scalars::from_elem(first.bits[0] & operands[1].bits[0], 1),
        Operation::Or => Scalars::from_elem(first.bits[0] | operands[1].bits[0], 1),
        Operation::Conditional => operands[if first.bits[0] != 0 { 1 } else { 2 }].bits.into(),
        Operation::Core(op) => instructions::fold(op, &numbers(operands)?, ty.numeric()?)?,
        Operation::Glsl(op) => library::fold(op, &numbers(operands)?, ty.numeric()?)?,
        _ => return None,
    })
}

fn matrix(shape: Numeric, element: impl Fn(u8, u8) -> u64) -> Scalars {
    (0..shape.count()).map(|index| element(index / shape.rows, index % shape.rows)).collect()
}

fn convert(bits: u64, from: Scalar, to: Scalar) -> u64 {
    match (from.class(), to.class()) {
        (Class::Float, Class::Float) => to.from_real(from.to_real(bits)),
        (Class::Float, Class::Bool) => (from.to_real(bits) != 0.0).into(),
        // Out of range it is undefined, and the hardware gives the nearest.
        (Class::Float, class) => {
            let most = i128::from(to.mask() >> u32::from(class == Class::Signed));
            let least = if class == Class::Signed { !most } else { 0 };
            (from.to_real(bits) as i128).clamp(least, most) as u64 & to.mask()
        }
        (_, Class::Bool) => (bits != 0).into(),
        // By way of a double, a wide integer would be rounded twice.
        _ if to == Scalar::F32 => (from.to_whole(bits) as f32).to_bits().into(),
        (_, Class::Float) => to.from_real(from.to_whole(bits) as f64),
        _ => from.to_whole(bits) as u64 & to.mask(),
    }
}

fn are_equal(types: &Types, ty: Type, one: &[u64], other: &[u64]) -> bool {
    let mut start = 0;
    match ty {
        Type::Numeric(Numeric { scalar, .. }) if scalar.is_float() => {
            one.iter().zip(other).all(|(&one, &other)| scalar.to_real(one) == scalar.to_real(other))
        }
        Type::Array(_) | Type::Struct(_) => (0..types.parts(ty)).all(|index| {
            let part = types.part(ty, index);
            let range = start..start + types.scalars(part) as usize;
            start = range.end;
            are_equal(types, part, &one[range.clone()], &other[range])
        }),
        _ => one == other,
    }
}

/// A constant scalar, vector or matrix. A scalar has the same value at every index.
#[derive(Clone, Copy)]
struct Number<'a> {
    shape: Numeric,
    all: &'a [u64],
}

fn numbers<'a>(operands: &[Constant<'a>]) -> Option<SmallVec<[Number<'a>; 4]>> {
    operands.iter().map(|it| Some(Number { shape: it.ty.numeric()?, all: it.bits })).collect()
}

impl Number<'_> {
    fn bits(self, index: usize) -> u64 {
        self.all[index % self.all.len()]
    }

    fn real(self, index: usize) -> f64 {
        self.shape.scalar.to_real(self.bits(index))
    }

    fn whole(self, index: usize) -> i128 {
        self.shape.scalar.to_whole(self.bits(index))
    }

    /// As an instruction that is for signed numbers takes it, whatever its type.
    fn signed(self, index: usize) -> i128 {
        self.shape.scalar.with_class(Class::Signed).to_whole(self.bits(index))
    }

    fn at(self, column: usize, row: usize) -> f64 {
        self.real(column * usize::from(self.shape.rows) + row)
    }

    fn dot(self, other: Self) -> f64 {
        (0..self.all.len()).map(|index| self.real(index) * other.real(index)).sum()
    }
}

/// Makes the components of a result, each from its index.
#[derive(Clone, Copy)]
struct Each(Numeric);

impl Each {
    fn real(self, make: impl Fn(usize) -> f64) -> Option<Scalars> {
        Some((0..self.0.count().into()).map(|index| self.0.scalar.from_real(make(index))).collect())
    }

    fn whole<T: Into<i128>>(self, make: impl Fn(usize) -> T) -> Option<Scalars> {
        let mask = self.0.scalar.mask();
        Some((0..self.0.count().into()).map(|index| make(index).into() as u64 & mask).collect())
    }

    /// From the column and the row.
    fn element(self, make: impl Fn(usize, usize) -> f64) -> Option<Scalars> {
        let rows = usize::from(self.0.rows);
        self.real(|index| make(index / rows, index % rows))
    }
}
