//! Finds out where pointers point.
//!
//! A cast of a deref's address is that deref, which may then no longer leak its variable. Any other
//! cast keeps only the spaces that reach it, through selects and regions. Null is in none, and
//! nothing is private unless some private variable's address is taken.

use realgar_ir::{Attribute, Builder, Op, Shader, Spaces, Type, Value};

use crate::copy::{self, Copier, Restructure};

/// For each value that is an address or a deref, the spaces that it may be in.
fn possible_spaces(shader: &Shader) -> Vec<Spaces> {
    let function = &shader.body;
    let leaks = |value: Value| {
        matches!(function.operands(value), &[place] if function[value].op == Op::deref_address
        && function[function.deref_root(place)].op == Op::deref_var
        && function.spaces(place) == Spaces::PRIVATE)
    };
    let mut unknown = Spaces::GENERIC;
    unknown.set(Spaces::PRIVATE, shader.stage.is_ray_tracing() || function.values().any(leaks));
    let mut all = vec![Spaces::empty(); function.len()];
    // Only what a loop carries back needs another walk, and a set can grow three times.
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for value in function.values() {
            let (instruction, operands) = (&function[value], function.operands(value));
            let of = |index: usize| all[operands[index].index()];
            let own = match (instruction.op, instruction.attribute) {
                (Op::undef | Op::parameter | Op::result, _) | (_, Attribute::Bits(0)) => continue,
                (_, Attribute::Root { space, .. }) => space.generic(),
                (_, Attribute::Pointer { spaces, .. }) if function[operands[0]].ty == Type::B64 => {
                    spaces & of(0)
                }
                (_, Attribute::Pointer { spaces, .. }) => spaces,
                (Op::deref_member | Op::deref_index | Op::deref_address, _) => of(0),
                (Op::select, _) => of(1) | of(2),
                (op @ (Op::r#loop | Op::exit | Op::r#continue), _) => {
                    let owner = match op {
                        Op::r#loop => value,
                        Op::exit => function.end(function.target(value)),
                        _ => function.target(value).0,
                    };
                    for (to, from) in function.results(owner).zip(operands) {
                        let given = all[from.index()];
                        has_grown |= owner < value && !given.must_be(all[to.index()]);
                        all[to.index()] |= given;
                    }
                    continue;
                }
                _ => unknown,
            };
            all[value.index()] |= own;
        }
    }
    all
}

/// The deref whose generic address this is. A buffer's has rules that its address has not.
fn addressed(b: &Builder, address: Value, spaces: Spaces) -> Option<Value> {
    let [place] = b.matches(address, Op::deref_address)?;
    let is_same = b[b.deref_root(place)].op != Op::deref_resource
        && b.spaces(place).generic().must_be(spaces)
        && !b.spaces(place).may_be(Spaces::READ_ONLY);
    (b.type_of(address) == Type::B64 && is_same).then_some(place)
}

/// Gives whether any private variable is named that was only pointed to. The shader must be closed.
pub fn narrow(shader: &mut Shader, b: &mut Builder) -> bool {
    let (possible, mut has_found) = (possible_spaces(shader), false);
    let mut rewrite = |c: &mut Copier, value: Value| {
        let made = match c.source[value].attribute {
            Attribute::Pointer { spaces, alignment } => {
                let address = c.operands(value)[0];
                let spaces =
                    Some(possible[value.index()]).filter(|it| !it.is_empty()).unwrap_or(spaces);
                let (named, cast) =
                    (addressed(c.b, address, spaces), Attribute::Pointer { spaces, alignment });
                has_found |= named.is_some_and(|place| {
                    c.b[c.b.deref_root(place)].op == Op::deref_var && spaces == Spaces::PRIVATE
                });
                named.unwrap_or_else(|| c.b.emit(Op::deref_cast, Type::Deref, &[address], cast))
            }
            Attribute::Spaces(asked) => {
                let place = c.operands(value)[0];
                match c.b.spaces(place).generic() {
                    own if own.must_be(asked) || !own.may_be(asked) => c.b.bool(own.may_be(asked)),
                    _ => return c.copy(value),
                }
            }
            _ => return c.copy(value),
        };
        c.set(value, made);
    };
    copy::run(shader, b, Restructure::default(), &mut rewrite);
    has_found
}
