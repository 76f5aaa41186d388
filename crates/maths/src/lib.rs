//! OpenCL's mathematical functions, at its precision. Internal to realgar: no stable interface.
//!
//! They are written once for both widths, in `glsl/`, which the build turns into IR text.

use std::sync::OnceLock;

use realgar_ir::{Attribute, Builder, Function, List, Op, Shader, Spaces, Type, Value, text};
use realgar_opt::copy::{Copier, Restructure, Source};

/// Each with its name and its width.
const FUNCTIONS: &[(&str, u32, &str)] = &include!(concat!(env!("OUT_DIR"), "/functions.rs"));
/// The bytes from one argument, or one result, to the next.
const SLOT: u32 = 8;

fn find(name: &str, ty: Type) -> Option<&'static Shader> {
    static PARSED: [OnceLock<Shader>; FUNCTIONS.len()] = [const { OnceLock::new() }; _];
    let index = FUNCTIONS.iter().position(|row| (row.0, row.1) == (name, ty.bits()))?;
    Some(
        PARSED[index]
            .get_or_init(|| text::parse(FUNCTIONS[index].2).expect("it was printed from IR")),
    )
}

fn slot(function: &Function, deref: Value) -> usize {
    match function[deref].attribute {
        Attribute::Offset(bytes) => (bytes / SLOT) as usize,
        _ => 0,
    }
}

/// Writes a function of singles or of doubles into `caller`, whose body `b` is building. Gives its
/// result, and then what OpenCL stores through a pointer. `None` if there is no such function.
pub fn call(b: &mut Builder, caller: &mut Shader, name: &str, arguments: &[Value]) -> Option<List> {
    let callee = find(name, b.type_of(*arguments.first()?))?;
    let (line, mut results, mut fits) = (b.line, [None; 2], true);
    let mut inline = |c: &mut Copier, value: Value| {
        let source = &callee.body;
        let (instruction, operands) = (&source[value], source.operands(value));
        let is_own = |deref: Value| source.spaces(deref).may_be(Spaces::PUSH | Spaces::STORAGE);
        c.b.line = line;
        match (instruction.op, instruction.attribute) {
            _ if instruction.ty == Type::Deref && is_own(value) => {}
            (Op::load_deref, _) if is_own(operands[0]) => {
                let given = arguments.get(slot(source, operands[0])).copied();
                let given = given.filter(|&given| c.b.type_of(given) == instruction.ty);
                fits &= given.is_some();
                let given = given.unwrap_or_else(|| c.b.undef(instruction.ty));
                c.set(value, given);
            }
            (Op::store_deref, _) if is_own(operands[0]) => {
                results[slot(source, operands[0])] = Some(c.get(operands[1]))
            }
            (op, Attribute::Root { variable, space }) => {
                let table = &callee.variables[variable];
                let known = caller.variables.iter().find(|each| each.1 == table).map(|each| each.0);
                let variable = known.unwrap_or_else(|| caller.variables.push(table.clone()));
                let root = c.b.emit(op, Type::Deref, &[], Attribute::Root { variable, space });
                c.set(value, root);
            }
            _ => c.copy(value),
        }
    };
    Source::new(&callee.body).copy(b, Restructure::default(), &mut inline);
    b.line = line;
    fits.then(|| results.into_iter().flatten().collect())
}
