//! What the comparisons compute. Their names are regular, so they are read rather than listed.

use half::f16;

use super::lanewise::{Argument, Operation, Unflushed, op};
use crate::float::Float;
use crate::float::arithmetic::is_in_class;

const LESS: u8 = 1;
const EQUAL: u8 = 2;
const GREATER: u8 = 4;
const UNORDERED: u8 = 8;

/// The orderings for which each condition holds.
const CONDITIONS: [(&str, u8); 18] = [
    ("f", 0),
    ("lt", LESS),
    ("eq", EQUAL),
    ("le", LESS | EQUAL),
    ("gt", GREATER),
    ("lg", LESS | GREATER),
    ("ne", LESS | GREATER),
    ("ge", GREATER | EQUAL),
    ("o", !UNORDERED),
    ("u", UNORDERED),
    ("nge", !(GREATER | EQUAL)),
    ("nlg", !(LESS | GREATER)),
    ("ngt", !GREATER),
    ("nle", !(LESS | EQUAL)),
    ("neq", !EQUAL),
    ("nlt", !LESS),
    ("t", !0),
    ("tru", !0),
];

/// The operation of a `v_cmp` or `v_cmpx` instruction.
pub fn operation(name: &str) -> Option<Operation> {
    let rest = name.strip_prefix("v_cmp_").or_else(|| name.strip_prefix("v_cmpx_"))?;
    let (condition, operands) = rest.split_once('_')?;
    if condition == "class" {
        return match operands {
            "f16" => Some(op(|a: Unflushed<f16>, set: u16| is_in_class(a.0, set.into()))),
            "f32" => Some(class::<f32>()),
            "f64" => Some(class::<f64>()),
            _ => None,
        };
    }
    let &(_, orderings) = CONDITIONS.iter().find(|(each, _)| *each == condition)?;
    Some(match operands {
        "f16" => compare::<f16>(orderings),
        "f32" => compare::<f32>(orderings),
        "f64" => compare::<f64>(orderings),
        "i16" => compare::<i16>(orderings),
        "i32" => compare::<i32>(orderings),
        "i64" => compare::<i64>(orderings),
        "u16" => compare::<u16>(orderings),
        "u32" => compare::<u32>(orderings),
        "u64" => compare::<u64>(orderings),
        _ => return None,
    })
}

fn class<F: Float>() -> Operation {
    op(|a: Unflushed<F>, set: u32| is_in_class(a.0, set))
}

fn compare<T: Argument + PartialOrd + 'static>(orderings: u8) -> Operation {
    // A condition that holds for NaN is the opposite of one that does not.
    let negate = orderings & UNORDERED != 0;
    let [less, equal, greater] =
        [LESS, EQUAL, GREATER].map(|each| (orderings & each != 0) != negate);
    op(move |a: T, b: T| (less & (a < b) | equal & (a == b) | greater & (a > b)) != negate)
}
