//! The notation of the tables' types and signatures.
//!
//! A signature is `result(parameter, ...)`. A type is a name of GLSL, or `SCALAR.SHAPE`, or an
//! array of either.
//!
//! | Scalar | | Shape | |
//! |---|---|---|---|
//! | `T` | each of the row's types | `N` | 1 to 4 components |
//! | `S`, `U` | as wide, signed or unsigned | `V`, `C`, `R` | 2 to 4 components |
//! | `W` | `T`, of at least 32 bits | `CR`, `RC`, `CC` | columns and rows |
//!
//! Before a parameter's type may stand `out`, `const` (only a constant), `ref` (memory, passed as a
//! pointer) or `spread` (a scalar that stands for each component).

use std::ops::RangeInclusive;

use super::Overload;
use super::functions::{Group, Row};
use crate::language::type_named;
use crate::program::{Class, Direction, Flags, Length, Numeric, Parameter, Scalar, Type, Types};

/// What the letters stand for.
#[derive(Clone, Copy)]
struct Letters {
    scalar: Scalar,
    /// `N`, `V` or `C`.
    size: u8,
    rows: u8,
}

pub fn instantiate(group: &Group, row: &Row, types: &mut Types, overloads: &mut Vec<Overload>) {
    let &(_, signature, scalars, action) = row;
    let (result, parameters) =
        signature.trim_end_matches(')').split_once('(').expect("a signature has brackets");
    let varies = |shapes: &[&str]| -> RangeInclusive<u8> {
        if shapes.iter().any(|shape| signature.contains(shape)) { 2..=4 } else { 2..=2 }
    };
    let sizes = if signature.contains(".N") { 1..=4 } else { varies(&[".V", ".C"]) };
    for &scalar in scalars {
        for (size, rows) in
            sizes.clone().flat_map(|it| varies(&[".CR"]).map(move |rows| (it, rows)))
        {
            let letters = Letters { scalar, size, rows };
            let parameters =
                parameters.split_terminator(", ").map(|it| letters.parameter(it, types));
            overloads.push(Overload {
                parameters: parameters.collect(),
                result: letters.ty(result, types),
                action,
                scalar,
                gate: group.gate,
                stages: group.stages,
                roles: Default::default(),
            });
        }
    }
}

/// A type that has no letters.
pub fn plain_type(text: &str, types: &mut Types) -> Type {
    Letters { scalar: Scalar::F32, size: 1, rows: 1 }.ty(text, types)
}

impl Letters {
    fn parameter(self, text: &str, types: &mut Types) -> Parameter {
        let (word, ty) = text.split_once(' ').unwrap_or(("", text));
        let flags = match word {
            "const" => Flags::CONSTANT_ARGUMENT,
            "ref" => Flags::BY_REFERENCE,
            "spread" => Flags::SPREAD,
            _ => Flags::empty(),
        };
        let direction = if word == "out" { Direction::Out } else { Direction::In };
        Parameter { ty: self.ty(ty, types), direction, flags }
    }

    fn ty(self, text: &str, types: &mut Types) -> Type {
        if let Some((element, length)) = text.strip_suffix(']').and_then(|it| it.split_once('[')) {
            let element = self.ty(element, types);
            return types.array(element, length.parse().map_or(Length::Unsized, Length::Fixed));
        }
        let (name, shape) = text.split_once('.').unwrap_or((text, ""));
        let base = match name {
            "W" if self.scalar.bits() < 32 => {
                Type::scalar(Scalar::I32.with_class(self.scalar.class()))
            }
            "T" | "W" => Type::scalar(self.scalar),
            "S" => Type::scalar(self.scalar.with_class(Class::Signed)),
            "U" => Type::scalar(self.scalar.with_class(Class::Unsigned)),
            _ => type_named(name).expect("the tables name only types that exist").0,
        };
        let size = |letter: u8| match letter {
            b'N' | b'V' | b'C' => self.size,
            b'R' => self.rows,
            digit => digit - b'0',
        };
        match (base, shape.as_bytes()) {
            (Type::Numeric(it), &[rows]) => Type::vector(it.scalar, size(rows)),
            (Type::Numeric(it), &[columns, rows]) => {
                Type::Numeric(Numeric { columns: size(columns), rows: size(rows), ..it })
            }
            _ => base,
        }
    }
}
