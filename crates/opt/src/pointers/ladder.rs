//! Leaves every access in one space, at an address of that space's own form.
//!
//! One that may be in several becomes a ladder of tests. So what runs later, and splits or merges
//! accesses, never sees one whose space is in doubt.

use realgar_ir::{AtomicOp, Attribute, Builder, List, Op, Shader, Spaces, Type, Value};

use super::is_generic;
use crate::copy::{self, Copier, Restructure};

pub fn resolve(shader: &mut Shader, b: &mut Builder) {
    copy::run(shader, b, Restructure::default(), &mut rewrite);
}

/// A chain that starts at a cast, as if that were to one space.
fn recast(b: &mut Builder, deref: Value, space: Spaces) -> Value {
    let (instruction, mut operands) = (b[deref], List::from_slice(b.operands(deref)));
    if instruction.op == Op::deref_cast {
        let ty = if space == Spaces::GLOBAL { Type::B64 } else { Type::B32 };
        let address = b.resize(ty, operands[0], false);
        return b.deref_cast(address, space);
    }
    operands[0] = recast(b, operands[0], space);
    b.emit(instruction.op, Type::Deref, &operands, instruction.attribute)
}

fn generic_address(b: &mut Builder, place: Value) -> Value {
    let spaces = b.spaces(place);
    if spaces.may_be(Spaces::LOCAL) && !is_generic(b, place) {
        let short = b.deref_address(Type::B32, place);
        return b.tagged(short, spaces);
    }
    // The tag rides along, as part of the address.
    let place = if spaces.may_be(Spaces::LOCAL) { recast(b, place, Spaces::GLOBAL) } else { place };
    b.deref_address(Type::B64, place)
}

/// Does `each` for the space that `address` is in. The last, which is global if that is among
/// them, needs no test.
fn ladder(
    b: &mut Builder,
    address: Value,
    spaces: Spaces,
    each: &dyn Fn(&mut Builder, Spaces) -> List,
) -> List {
    let first = spaces.iter().next().expect("a deref has a space");
    if first == spaces {
        return each(b, first);
    }
    let is_here = b.has_tag(address, first);
    b.if_else(is_here, |b| each(b, first), |b| ladder(b, address, spaces - first, each)).collect()
}

fn rewrite(c: &mut Copier, value: Value) {
    let instruction = c.source[value];
    let is_on_deref = |first: &Value| c.source[*first].ty == Type::Deref;
    if instruction.ty == Type::Deref || !c.source.operands(value).first().is_some_and(is_on_deref) {
        return c.copy(value);
    }
    let (operands, count) = (c.operands(value), c.source.results(value).len());
    let (b, place) = (&mut *c.b, operands[0]);
    let (spaces, is_generic) = (b.spaces(place), is_generic(b, place));
    let perform = |b: &mut Builder, place: Value| -> List {
        let operands: List = [place].iter().chain(&operands[1..]).copied().collect();
        match instruction.attribute {
            Attribute::Atomic(..) if b.spaces(place) == Spaces::PRIVATE => {
                List::from_slice(&[private_atomic(b, instruction.attribute, &operands)])
            }
            attribute if instruction.op == Op::load_deref => {
                b.emit_many(instruction.op, instruction.ty, count, &operands, attribute).collect()
            }
            attribute => {
                let result = b.emit(instruction.op, instruction.ty, &operands, attribute);
                (instruction.ty != Type::Void).then_some(result).into_iter().collect()
            }
        }
    };
    let results = match (instruction.op, instruction.attribute) {
        (Op::deref_address, _) if instruction.ty == Type::B64 => {
            List::from_slice(&[generic_address(b, place)])
        }
        (_, Attribute::Spaces(asked)) => {
            let address = generic_address(b, place);
            let answer = |b: &mut Builder, space| List::from_slice(&[b.bool(asked.may_be(space))]);
            ladder(b, address, spaces.generic(), &answer)
        }
        _ if is_generic => {
            let address = generic_address(b, place);
            ladder(b, address, spaces, &|b, space| {
                let place = recast(b, place, space);
                perform(b, place)
            })
        }
        (_, Attribute::Atomic(..)) => perform(b, place),
        _ => return c.copy(value),
    };
    c.set_all(value, results);
}

/// No other invocation can see it.
fn private_atomic(b: &mut Builder, attribute: Attribute, operands: &[Value]) -> Value {
    let Attribute::Atomic(op, memory) = attribute else { unreachable!("it is an atomic") };
    let (place, given) = (operands[0], operands[1]);
    let old = b.emit(Op::load_deref, b.type_of(given), &[place], Attribute::Memory(memory));
    let combined = op.arithmetic().map(|combine| b.arithmetic(combine, &[old, given]));
    let new = match op {
        AtomicOp::CompareSwap | AtomicOp::FCompareSwap => {
            b.select(combined.expect("it compares"), operands[2], old)
        }
        _ => combined.unwrap_or(given),
    };
    b.store_deref(place, &[new], memory);
    old
}
